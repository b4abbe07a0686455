"""A working folder that one process at a time may use."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from holdline_cli._support.progress import say

_SECONDS_BETWEEN_TRIES = 0.1


@contextlib.contextmanager
def working_folder(folder: Path, own_files: tuple[str, ...], waiting: str) -> Iterator[None]:
    """Make and hold a folder. Only if the block succeeds are `own_files` and the folder removed."""
    lock_file, said = folder / "lock", False
    lock = FileLock(lock_file)
    while not _acquired(lock, lock_file):
        if not said:
            say(waiting)
        said = True
        time.sleep(_SECONDS_BETWEEN_TRIES)
    try:
        yield
        for pattern in own_files:
            for path in folder.glob(pattern):
                path.unlink()
        # Windows keeps an open file, and a waiting process may have made a new one.
        with contextlib.suppress(OSError):
            lock_file.unlink()
            folder.rmdir()
    finally:
        lock.release()


def _acquired(lock: FileLock, lock_file: Path) -> bool:
    lock_file.parent.mkdir(exist_ok=True)
    try:
        lock.acquire(blocking=False)
    except (Timeout, FileNotFoundError):
        return False
    if not lock_file.exists():  # its last holder has just removed it
        lock.release()
    return lock.is_locked
