"""What each call brings with it: a limit on its search, a way to cancel it, and a listener."""

import contextlib
import copy
import math
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from holdline_cli._support.errors import (
    CancelledError,
    HoldlineError,
    LimitError,
    NotCoveredError,
    OptionError,
)
from holdline_cli._support.listener import Advance, Listener

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# In nodes. A search that is stopped keeps its work, so a share costs little more than its size.
_FIRST_SHARE = 1 << 15
_LEAST_SHARE = 1 << 11


class _ShareSpentError(BaseException):
    """A task has used its share. That is no failure, so no `except Exception` may catch it."""


class Budget:
    """How much one call may search, and what it has spent. The seconds count from now.

    Seconds and nodes limit searches only, while cancelling stops any work. Messages name the
    seconds only if `is_users`, that is, if the user chose them.
    """

    def __init__(
        self,
        seconds: float | None = None,
        listener: Listener | None = None,
        *,
        most_nodes: float = math.inf,
        is_users: bool = True,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise OptionError(f"the time limit must be more than 0 seconds, not {seconds!r}")
        self.seconds = math.inf if seconds is None or seconds > sys.float_info.max else seconds
        self.listener = listener or Listener()
        self.is_users = is_users
        self._clock = clock
        self.nodes = 0  # searched so far
        self._most_nodes = most_nodes
        self._end_of_share = math.inf
        self._end = self._clock() + self.seconds
        self._cancelled, self._paused = threading.Event(), threading.Event()
        self._show_nodes: Advance = lambda nodes: None

    def renewed(self, at_most: float = math.inf) -> "Budget":
        """A fresh budget with the same limits. Cancelling either one cancels both."""
        fresh = copy.copy(self)
        fresh.seconds = min(self.seconds, at_most)
        fresh.nodes = 0
        fresh.is_users = self.is_users and fresh.seconds == self.seconds
        fresh._end = self._clock() + fresh.seconds
        return fresh

    def without_time_limit(self) -> "Budget":
        """A fresh budget that only cancelling, or its limit on nodes, will stop."""
        endless = copy.copy(self)
        endless.seconds = math.inf
        return endless.renewed()

    @property
    def is_out_of_time(self) -> bool:
        return self._clock() > self._end

    def cancel(self) -> None:
        """Stop the call soon. Any thread may do this."""
        self._cancelled.set()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def check_cancelled(self) -> None:
        if self.is_cancelled:
            raise CancelledError("the work was stopped before the answer")

    def check(self) -> None:
        """Raise if a search should stop."""
        self.check_cancelled()
        is_late = self.is_out_of_time
        if is_late or self.nodes >= self._most_nodes:
            cause = (
                f"the time limit of {self.seconds:g} s came before the answer"
                if is_late and self.is_users
                else "the search ran out of time"
            )
            raise LimitError(f"{cause}: allow more with --time-limit")
        if self.nodes >= self._end_of_share:
            raise _ShareSpentError

    @property
    def nodes_left(self) -> float:
        """How many may be searched before `check` raises."""
        return min(self._most_nodes, self._end_of_share) - self.nodes

    @contextlib.contextmanager
    def cut_to(self, nodes: int) -> Iterator[None]:
        """Allow the block no more than so many nodes."""
        before = self._most_nodes
        self._most_nodes = min(self._most_nodes, self.nodes + nodes)
        try:
            yield
        finally:
            self._most_nodes = before

    @contextlib.contextmanager
    def charging(self, task: _Task, tally: Counter[_Task]) -> Iterator[None]:
        """Add the block's nodes to the task's, even if it is cut short."""
        before = self.nodes
        try:
            yield
        finally:
            tally[task] += self.nodes - before

    def spend(self, nodes: int) -> None:
        self.nodes += nodes
        self._show_nodes(nodes)

    def in_rounds(
        self, work: Callable[[_Task], _Result], tasks: Sequence[_Task]
    ) -> Iterator[tuple[_Task, _Result | HoldlineError]]:
        """Run the tasks in rounds. Give each with its result or its error, as it ends.

        Every round gives each unfinished task a share of nodes, so an expensive one starves no
        other. Shares double from round to round. They shrink along the list, which should start
        with the cheapest-looking: equal shares for many expensive tasks might finish none.
        """
        listener = self.listener if len(tasks) > 1 else Listener()
        with listener.progress("settling", len(tasks), "positions") as advance:
            share = _FIRST_SHARE
            while tasks:
                unfinished: list[_Task] = []
                for task in tasks:
                    try:
                        found = self._attempt(work, task, share // (len(unfinished) + 1))
                    except _ShareSpentError:
                        unfinished.append(task)
                        advance(0)
                    else:
                        advance(1)
                        yield task, found
                tasks = unfinished
                share = 2 * share

    def _attempt(
        self, work: Callable[[_Task], _Result], task: _Task, nodes: int
    ) -> _Result | HoldlineError:
        self._end_of_share = self.nodes + max(nodes, _LEAST_SHARE)
        try:
            return work(task)
        except (LimitError, CancelledError, NotCoveredError) as error:
            return error
        finally:
            self._end_of_share = math.inf

    @property
    def is_paused(self) -> bool:
        return self._paused.is_set()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for work that is done only once, before there is any answer to keep."""
        self._paused.set()
        try:
            with self.off_the_clock():
                yield
        finally:
            self._paused.clear()

    @contextlib.contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Do not count the block's time, as for work that may have to compile."""
        began = self._clock()
        try:
            yield
        finally:
            self._end += self._clock() - began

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
