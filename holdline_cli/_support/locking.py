"""Waiting for a turn, among threads or among processes, in a way that can be given up."""

import contextlib
import errno
import itertools
import math
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError
from holdline_cli._support.files import reason

if TYPE_CHECKING:
    from filelock import BaseFileLock

_SECONDS_BETWEEN_TRIES = 0.05


class RankedLock:
    """A lock that goes to the waiting thread of the lowest rank, and of equals to the earliest."""

    def __init__(self) -> None:
        self._tickets: list[tuple[float, int]] = []  # each a rank and a number
        self._holder: tuple[float, int] | None = None
        self._numbers = itertools.count()
        self._changed = threading.Condition()

    @property
    def lowest_rank_waiting(self) -> float:
        """Infinite if no thread is waiting."""
        with self._changed:
            return min((t[0] for t in self._tickets if t != self._holder), default=math.inf)

    @contextlib.contextmanager
    def taken(self, check: Callable[[], None], rank: float = 0) -> Iterator[None]:
        """Wait for a turn, unless `check` raises first."""
        self._tickets.append(ticket := (rank, next(self._numbers)))
        try:
            with self._changed:
                while self._holder or min(self._tickets) != ticket:
                    check()
                    self._changed.wait(_SECONDS_BETWEEN_TRIES)
                self._holder = ticket
            yield
        finally:
            with self._changed:
                self._tickets.remove(ticket)
                if self._holder == ticket:
                    self._holder = None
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
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        raise FileError(
            f"cannot lock {lock_file}: {reason(error)}. Some network drives have no locks: use a "
            "folder on a local disk, by way of HOLDLINE_HOME or -o"
        ) from error
    if not lock_file.exists():  # its last holder has just removed it
        lock.release()
    return lock.is_locked
