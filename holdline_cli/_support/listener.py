"""Where a call sends its messages and its progress."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

from holdline_cli._support.text import printable

Advance = Callable[[int], object]


class Listener:
    """Keeps the messages for the caller to read, and ignores progress."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        self._said_once: set[str] = set()

    def say(self, message: str) -> None:
        self.messages.append(message)

    def say_once(self, message: str) -> None:
        if message not in self._said_once:
            self._said_once.add(message)
            self.say(message)

    @contextlib.contextmanager
    def progress(self, phase: str, total: int | None, unit: str) -> Iterator[Advance]:
        """Gives a function to call with each amount of work done."""
        yield lambda amount: None


class Console(Listener):
    """Prints the messages, and on a terminal shows progress as a bar."""

    def say(self, message: str) -> None:
        if sys.stderr is None:
            return
        # A message that cannot be shown must not cost the answer.
        with contextlib.suppress(OSError, ValueError):
            if "tqdm" in sys.modules:
                from tqdm import tqdm

                tqdm.write(printable(message), file=sys.stderr)  # steps around an open bar
            else:
                print(printable(message), file=sys.stderr)

    @contextlib.contextmanager
    def progress(self, phase: str, total: int | None, unit: str) -> Iterator[Advance]:
        if sys.stderr is None or sys.stderr.closed or not sys.stderr.isatty():
            yield lambda amount: None
            return
        from tqdm import tqdm

        scaled = total is None or total >= 10_000
        # Most work is over at once, and a bar for each would only flicker.
        look: dict[str, Any] = {"unit_scale": scaled, "leave": False, "delay": 0.2, "miniters": 0}
        with tqdm(desc=phase, total=total, unit=f" {unit}", **look) as bar:
            yield bar.update
