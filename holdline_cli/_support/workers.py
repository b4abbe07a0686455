"""Sharing work among threads, for code that lets go of the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class Workers:
    """At most `threads` threads at work at a time, the caller's included."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(threads)
        self._turns = threading.Semaphore(threads)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def run(
        self,
        work: Callable[[_Task], _Result],
        tasks: Iterable[_Task],
        collect: Callable[[_Result], object] = lambda result: None,
    ) -> None:
        """Do the tasks side by side, a few ahead, and collect their results in order."""
        if self.threads == 1:
            for task in tasks:
                collect(work(task))
            return
        ahead: deque[Future[_Result]] = deque()
        for task in tasks:
            ahead.append(self._pool.submit(self._in_turn, work, task))
            if len(ahead) > 4 * self.threads:
                self._in_turn(collect, ahead.popleft().result())
        while ahead:
            self._in_turn(collect, ahead.popleft().result())

    def _in_turn(self, action: Callable[[_Task], _Result], argument: _Task) -> _Result:
        with self._turns:
            return action(argument)
