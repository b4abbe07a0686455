"""What each call brings with it: a time limit, a way to cancel it, and a listener."""

import contextlib
import copy
import math
import sys
import threading
import time
from collections.abc import Iterator

from holdline_cli._support.errors import CancelledError, LimitError, OptionError
from holdline_cli._support.listener import Advance, Listener


class Budget:
    """The seconds count from now, and limit searches only. Cancelling stops any work."""

    def __init__(self, seconds: float | None = None, listener: Listener | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise OptionError(f"the time limit must be more than 0 seconds, not {seconds!r}")
        self.seconds = math.inf if seconds is None or seconds > sys.float_info.max else seconds
        self.listener = listener or Listener()
        self.nodes = 0  # searched so far
        self._end = time.monotonic() + self.seconds
        self._cancelled = threading.Event()
        self._show_nodes: Advance = lambda nodes: None

    def renewed(self, at_most: float = math.inf) -> "Budget":
        """The same time again, for the next question. Cancelling either cancels both."""
        fresh = copy.copy(self)
        fresh.seconds, fresh.nodes = min(self.seconds, at_most), 0
        fresh._end = time.monotonic() + fresh.seconds
        return fresh

    def cancel(self) -> None:
        """Stop the call soon. Any thread may do this."""
        self._cancelled.set()

    def check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError("the call was cancelled before the answer")

    def check(self) -> None:
        """Raise if a search should stop."""
        self.check_cancelled()
        if time.monotonic() > self._end:
            raise LimitError(
                f"the time limit of {self.seconds:g} s came before the answer: "
                "allow more with --time-limit"
            )

    def spend(self, nodes: int) -> None:
        self.nodes += nodes
        self._show_nodes(nodes)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for work that is done only once, such as compiling."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._end += time.monotonic() - began

    @contextlib.contextmanager
    def searching(self) -> Iterator[None]:
        """Show the listener the nodes that are spent."""
        with self.listener.progress("searching", None, "nodes") as self._show_nodes:
            yield

    @contextlib.contextmanager
    def progress(self, phase: str, total: int | None, unit: str) -> Iterator[Advance]:
        """The listener's progress. Each step is also where cancelled work stops."""
        with self.listener.progress(phase, total, unit) as show:

            def advance(amount: int) -> None:
                self.check_cancelled()
                show(amount)

            yield advance
