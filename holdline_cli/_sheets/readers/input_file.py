"""A file, a pipe or standard input, as bytes of a known kind that can be read again and again."""

import codecs
import contextlib
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from holdline_cli._support.errors import FileError
from holdline_cli._support.files import reason
from holdline_cli._support.text import printable

FileKind = Literal["text", "zip", "parquet"]

SAVE_AS = "save the games as CSV or xlsx"

_FOREIGN = {
    rb"\xd0\xcf\x11\xe0": (
        "an old Excel file (.xls), or one with a password",
        f"{SAVE_AS}, with no password",
    ),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*": ("a picture", SAVE_AS),
    rb"%PDF-": ("a PDF document", SAVE_AS),
    rb"\{\\rtf": ("a rich text document", "save it as plain text"),
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": (
        "compressed",
        "unpack it first",
    ),
    rb"SQLite format 3\0": ("a database", SAVE_AS),
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|svg|table)": ("a web page or XML", SAVE_AS),
}
# The mark of UTF-32 starts like that of UTF-16, so it comes first.
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL_CHARACTERS = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
_HEAD_BYTES = 4096


class InputFile(NamedTuple):
    name: str  # Fit for a message.
    ending: str
    head: bytes
    kind: FileKind
    descriptor: int

    def rewound(self) -> BinaryIO:
        """A new reader at the first byte. It moves the position of every earlier one."""
        os.lseek(self.descriptor, 0, os.SEEK_SET)
        return os.fdopen(self.descriptor, "rb", closefd=False)


@contextlib.contextmanager
def open_input(source: str, encoding: str | None, will_be_replaced: bool) -> Iterator[InputFile]:
    name = "standard input" if source == "-" else printable(source)
    with contextlib.ExitStack() as stack:
        with failing_to_read(name):
            stream = _standard_input() if source == "-" else stack.enter_context(_open(source))
            head = stream.read(_HEAD_BYTES)
            kind = _kind_of(head, name, encoding)
            is_regular = source != "-" and stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
            if will_be_replaced or not is_regular:
                copy = stack.enter_context(tempfile.TemporaryFile())
                copy.write(head)
                # A short head was the whole input, and a terminal would wait for a second end.
                if len(head) == _HEAD_BYTES:
                    shutil.copyfileobj(stream, copy)
                copy.flush()
                if is_regular:
                    stream.close()  # Windows cannot replace a file that is open
                stream = copy
        yield InputFile(name, Path(source).suffix.lower(), head, kind, stream.fileno())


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


def _kind_of(head: bytes, file_name: str, encoding: str | None) -> FileKind:
    """The kind of the file that starts with `head`, if it is one that can hold a sheet."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if re.match(rb"PAR1(\x15|$)", head):
        return "parquet"
    for signature, (kind, advice) in _FOREIGN.items():
        if re.match(signature, head, re.DOTALL):
            raise FileError(f"{file_name} is {kind}: {advice}")
    text = head.decode(wide_encoding(head) or "latin-1", "replace")
    if not encoding and len(_CONTROL_CHARACTERS.findall(text)) > max(len(text) // 20, 8):
        raise FileError(f"{file_name} is damaged, or is not text, xlsx or Parquet: {SAVE_AS}")
    return "text"


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark or by the zero bytes that pad its Latin letters."""
    for mark, encoding in _WIDE_MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
