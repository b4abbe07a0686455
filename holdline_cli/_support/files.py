"""Writing a file so that it is either whole or as it was before."""

import contextlib
import glob
import os
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from holdline_cli._support.errors import FileError

_DRAFT_SUFFIX = ".part"


def reason(error: OSError) -> str:
    """The system's own words for a failure, such as "No space left on device"."""
    return os.strerror(error.errno) if error.errno else str(error)


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """Write a draft beside `target`, and put it in its place only if the block succeeds."""
    try:
        if target.exists() and not target.is_file():
            # A device or a pipe is written to, never replaced.
            with target.open("wb") as stream:
                yield stream
        else:
            with _draft_of(Path(os.path.realpath(target))) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"cannot write {target}: {reason(error)}") from error


@contextlib.contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    draft = _new_draft(target)
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(target: Path | None) -> None:
    """Fail now, and not after a long job, if its result would have nowhere to go."""
    if target is None or (target.exists() and not target.is_file() and not target.is_dir()):
        return
    if target.is_dir():
        raise FileError(f"cannot write {target}: it is a folder")
    try:
        draft = _new_draft(Path(os.path.realpath(target)))
        draft.touch(exist_ok=False)
        draft.unlink()
    except OSError as error:
        raise FileError(f"cannot write {target}: {reason(error)}") from error


def remove_drafts(target: Path) -> None:
    """Remove what killed runs left beside `target`. The caller must be its only writer."""
    target = Path(os.path.realpath(target))
    for draft in target.parent.glob(f"{glob.escape(_draft_prefix(target))}*{_DRAFT_SUFFIX}"):
        draft.unlink(missing_ok=True)


def _new_draft(target: Path) -> Path:
    return target.with_name(f"{_draft_prefix(target)}{os.urandom(4).hex()}{_DRAFT_SUFFIX}")


def _draft_prefix(target: Path) -> str:
    return f".{target.name[:50]}.{zlib.crc32(bytes(target)):08x}."
