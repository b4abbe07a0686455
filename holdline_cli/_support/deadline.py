"""A time limit."""

import math
import time

from holdline_cli._support.errors import LimitError, OptionError


class Deadline:
    """Counts from `restart`. With no seconds, it never comes."""

    def __init__(self, seconds: float | None) -> None:
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise OptionError(f"the time limit must be more than 0 seconds, not {seconds!r}")
        self.seconds = math.inf if seconds is None else seconds
        self.restart()

    def restart(self) -> None:
        self._end = time.monotonic() + self.seconds

    def postpone(self, seconds: float) -> None:
        self._end += seconds

    def check(self) -> None:
        if time.monotonic() > self._end:
            raise LimitError(
                f"the time limit of {self.seconds:g} s came before the answer: "
                "allow more with --time-limit"
            )
