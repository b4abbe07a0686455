"""Sharing work among threads."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_TASKS_AHEAD_PER_THREAD = 4


class Workers:
    """A thread pool in which the caller works too, so that no core waits for a handover."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(max(threads - 1, 1))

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
        ahead: deque[_Job[_Result]] = deque()
        for task in tasks:
            ahead.append(_Job(partial(work, task), self._pool))
            if len(ahead) > _TASKS_AHEAD_PER_THREAD * self.threads:
                collect(_first_result(ahead))
        while ahead:
            collect(_first_result(ahead))


class _Job(Generic[_Result]):
    def __init__(self, work: Callable[[], _Result], pool: ThreadPoolExecutor) -> None:
        self._work = work
        self.future = pool.submit(work)

    def do_here_unless_begun(self) -> None:
        if self.future.cancel():
            self.future = Future()
            try:
                self.future.set_result(self._work())
            except Exception as error:  # it waits its turn, so the first fault is the one told
                self.future.set_exception(error)


def _first_result(ahead: deque[_Job[_Result]]) -> _Result:
    """Wait for the oldest job, and meanwhile do any that no thread has begun."""
    for job in ahead:
        if ahead[0].future.done():
            break
        job.do_here_unless_begun()
    return ahead.popleft().future.result()
