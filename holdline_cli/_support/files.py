"""Writing a file so that it is either whole or as it was before."""

import contextlib
import errno
import glob
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, BinaryIO

from holdline_cli._support.errors import FileError

_DRAFT_SUFFIX = ".part"
_ON_WINDOWS = sys.platform == "win32"


def reason(error: OSError) -> str:
    """The system's own words for a failure, such as "No space left on device"."""
    return os.strerror(error.errno) if error.errno else str(error)


def is_closed_pipe(error: OSError) -> bool:
    """Whether the reader has left. Windows reports that as an invalid argument."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (_ON_WINDOWS and is_invalid)


def check_standard_output() -> None:
    if sys.stdout is None:
        raise FileError("cannot write to standard output: it is closed")


def is_parquet(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1"


def is_same_file(first: Path | str, second: Path | str) -> bool:
    try:
        return Path(first).samefile(second)
    except (OSError, ValueError):
        return False


@contextlib.contextmanager
def write_errors(target: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_closed_pipe(error):
            raise
        raise FileError(f"cannot write {target}: {reason(error)}") from error


@contextlib.contextmanager
def temporary_file_errors() -> Iterator[None]:
    """Blame the temporary folder for a failure in the block, and not the input or the output."""
    try:
        yield
    except OSError as error:
        raise FileError(
            f"cannot write a temporary file: {reason(error)}. Make room in the temporary folder, "
            "or name another in TMPDIR"
        ) from error


@contextlib.contextmanager
def temporary_file() -> Iterator[IO[bytes]]:
    import tempfile

    with temporary_file_errors():
        file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        yield file
    finally:
        with contextlib.suppress(OSError):  # closing tries a failed write again
            file.close()


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """Write a draft beside `target`, and put it in its place only if the block succeeds."""
    with write_errors(target):
        if target.exists() and not target.is_file():
            # A device or a pipe is written to, never replaced.
            with target.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(target))
        with _draft_of(target) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            draft = Path(stream.name)
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            if _ON_WINDOWS:
                stream.close()
            draft.replace(target)


def check_writable(target: Path) -> None:
    """Fail now, and not after a long job, if its result would have nowhere to go."""
    with write_errors(target):
        if target.is_dir():
            raise FileError(f"cannot write {target}: it is a folder")
        if target.exists() and not target.is_file():
            if not os.access(target, os.W_OK):
                raise PermissionError(errno.EACCES, "")
            return
        with _draft_of(real := Path(os.path.realpath(target))):
            if real.exists():
                _check_can_give_way(real)


def _check_can_give_way(file: Path) -> None:
    """Check that the file can be replaced, which even a writable folder may refuse."""
    folder = file.parent.stat()
    if folder.st_mode & stat.S_ISVTX and os.geteuid() not in (0, folder.st_uid, file.stat().st_uid):
        raise PermissionError(errno.EPERM, "")
    try:
        file.open("r+b").close()
    except OSError as error:
        # Only Windows protects a read-only file, or one that a spreadsheet has open.
        if _ON_WINDOWS or error.errno in (errno.EPERM, errno.EROFS):
            raise


@contextlib.contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    """An empty file to become `target`. Drafts that killed runs left behind are removed first."""
    prefix = f".{target.name[:50]}.{zlib.crc32(bytes(target)):08x}."
    for old in target.parent.glob(f"{glob.escape(prefix)}*{_DRAFT_SUFFIX}"):
        with contextlib.suppress(OSError):
            _remove_if_abandoned(old)
    while True:
        draft = target.with_name(f"{prefix}{os.urandom(4).hex()}{_DRAFT_SUFFIX}")
        stream = draft.open("xb")
        try:
            with stream:
                if _locks(stream) and draft.exists():  # unless another run took it for an old one
                    yield stream
                    return
        finally:
            draft.unlink(missing_ok=True)


def _remove_if_abandoned(draft: Path) -> None:
    if _ON_WINDOWS:  # which refuses by itself while the draft is open
        draft.unlink()
        return
    with draft.open("r+b") as stream:
        if _locks(stream):
            draft.unlink()


def _locks(stream: BinaryIO) -> bool:
    """Hold a file until it is closed. False if a living process holds it already."""
    try:
        import fcntl

        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (ImportError, OSError) as error:
        # Where there are no locks, the later of two runs at once takes the other's draft.
        return not isinstance(error, BlockingIOError)
    return True
