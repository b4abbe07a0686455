"""Starting the `holdline` command, quickly: imports cost more than most answers do."""

import gc
import os
import signal
import sys


def run() -> None:
    # NumPy would start a thread for each core, for linear algebra that is never done here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage, and none needs collecting at the exit.
    gc.set_threshold(200_000)
    # Leaving by an exception lets a half-written file be cleared away.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    # A closed stream has nothing to say, and what is said to it goes nowhere.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: PTH123, SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    try:
        from holdline_cli._commands.main import main

        main(prog_name="holdline")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
