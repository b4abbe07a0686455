"""Starting the `holdline` command, quickly: imports cost more than most answers do."""

import contextlib
import gc
import io
import os
import signal
import sys
from typing import Any


def run() -> None:
    # NumPy would start a thread for each core, for linear algebra that is never done here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Numba would load SciPy for the same, if it is installed, and so go over a tight --memory.
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]
    # Imports make many objects and little garbage, and none needs collecting at the exit.
    gc.set_threshold(200_000)
    # Leaving by an exception clears away a half-written file, or a program that is being tested.
    signal.signal(signal.SIGTERM, _leave)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # by nohup
        signal.signal(signal.SIGHUP, _leave)
    # A closed stream has nothing to say, and what is said to it goes nowhere.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: PTH123, SIM115
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: PTH123, SIM115
    elif not sys.stderr.isatty():
        lossy = _Lossy(sys.stderr.fileno(), "w", closefd=False)
        encoding = sys.stderr.encoding
        sys.stderr = io.TextIOWrapper(lossy, encoding, "backslashreplace", write_through=True)
    try:
        from holdline_cli._commands.main import main

        main(prog_name="holdline")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()
        _drop_unwritable_output()


def _leave(signal_number: int, frame: object) -> None:
    sys.exit(128 + signal_number)


class _Lossy(io.FileIO):
    """Standard error that ignores failed writes, so that they cost neither answer nor status."""

    def write(self, message: Any) -> int:
        with contextlib.suppress(OSError):
            super().write(message)
        return len(message)


def _drop_unwritable_output() -> None:
    """Discard output that cannot be written, or Python would print a traceback as it exits."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    run()
