"""A file, a pipe or standard input, as bytes that can be read from the start again and again."""

import contextlib
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from holdline_cli._sheets.readers.signatures import Container, container_of
from holdline_cli._support.errors import FileError
from holdline_cli._support.files import reason
from holdline_cli._support.text import printable

_HEAD_BYTES = 4096


class Source(NamedTuple):
    name: str  # Fit for a message.
    ending: str
    head: bytes
    container: Container
    descriptor: int

    def rewound(self) -> BinaryIO:
        """A new reader at the first byte. It moves the position of every earlier one."""
        os.lseek(self.descriptor, 0, os.SEEK_SET)
        return os.fdopen(self.descriptor, "rb", closefd=False)


@contextlib.contextmanager
def open_source(source: str) -> Iterator[Source]:
    name = "standard input" if source == "-" else printable(source)
    with contextlib.ExitStack() as stack:
        with failing_to_read(name):
            stream = _standard_input() if source == "-" else stack.enter_context(_open(source))
            head = stream.read(_HEAD_BYTES)
            container = container_of(head, name)
            if source == "-" or not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                copy = stack.enter_context(tempfile.TemporaryFile())
                copy.write(head)
                # A short head was the whole input, and a terminal would wait for a second end.
                if len(head) == _HEAD_BYTES:
                    shutil.copyfileobj(stream, copy)
                copy.flush()
                stream = copy
        yield Source(name, Path(source).suffix.lower(), head, container, stream.fileno())


@contextlib.contextmanager
def failing_to_read(file_name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = ": check its name and folder" if isinstance(error, FileNotFoundError) else ""
        raise FileError(f"cannot read {file_name}: {reason(error)}{advice}") from error


def empty_file(file_name: str) -> FileError:
    return FileError(f"{file_name} is empty: it needs a path on each line, or a column of paths")


def _open(source: str) -> BinaryIO:
    if not source or "\0" in source:
        raise FileError("--input needs the name of a file, or - for standard input")
    if Path(source).is_dir():
        raise FileError(f"{printable(source)} is a folder: name a file in it")
    return Path(source).open("rb")


def _standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise FileError("cannot read standard input: it is closed")
    return sys.stdin.buffer
