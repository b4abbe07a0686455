"""Waiting for a turn, among threads or among processes, in a way that can be given up."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from holdline_cli._support.budget import Budget

if TYPE_CHECKING:
    from filelock import BaseFileLock

_SECONDS_BETWEEN_TRIES = 0.05


class Turns:
    """A lock that threads get in the order in which they asked for it."""

    def __init__(self) -> None:
        self._queue: deque[object] = deque()
        self._changed = threading.Condition()

    @property
    def is_wanted(self) -> bool:
        """Whether a thread is waiting."""
        return len(self._queue) > 1

    @contextlib.contextmanager
    def taken(self, check: Callable[[], None]) -> Iterator[None]:
        """Wait for a turn, unless `check` raises first."""
        self._queue.append(ticket := object())
        try:
            with self._changed:
                while self._queue[0] is not ticket:
                    check()
                    self._changed.wait(_SECONDS_BETWEEN_TRIES)
            yield
        finally:
            with self._changed:
                self._queue.remove(ticket)
                self._changed.notify_all()


@contextlib.contextmanager
def working_folder(
    folder: Path, own_files: tuple[str, ...], budget: Budget, waiting: str
) -> Iterator[None]:
    """Make and hold a folder. Only if the block succeeds are `own_files` and the folder removed."""
    from filelock import FileLock

    lock_file = folder / "lock"
    lock = FileLock(lock_file)
    while not _acquired(lock, lock_file):
        budget.listener.say_once(waiting)
        budget.check_cancelled()
        time.sleep(_SECONDS_BETWEEN_TRIES)
    try:
        yield
        for pattern in own_files:
            for path in folder.glob(pattern):
                path.unlink()
        with contextlib.suppress(OSError):  # Windows keeps an open file
            lock_file.unlink()
    finally:
        lock.release()
    with contextlib.suppress(OSError):  # a waiting process may have made a new lock in it
        folder.rmdir()


def _acquired(lock: "BaseFileLock", lock_file: Path) -> bool:
    lock_file.parent.mkdir(exist_ok=True)
    try:
        lock.acquire(blocking=False)
    except (TimeoutError, FileNotFoundError):
        return False
    if not lock_file.exists():  # its last holder has just removed it
        lock.release()
    return lock.is_locked
