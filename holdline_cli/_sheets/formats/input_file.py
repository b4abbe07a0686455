"""A file, a pipe or standard input, as bytes or text that can be read again and again."""

import codecs
import contextlib
import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from holdline_cli._sheets.inputs import LONGEST_ROW, check_room, past_limit
from holdline_cli._support.errors import FileError, HoldlineError
from holdline_cli._support.files import reason, temporary_file, temporary_file_errors
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import printable

SAVE_AS = "save the games as CSV or xlsx"
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # an xlsx file is a zip archive
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"

_FOREIGN = {
    OLD_OFFICE_SIGNATURE: f"an old Excel file (.xls), or one with a password: {SAVE_AS}, with none",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*": f"a picture: {SAVE_AS}",
    rb"%PDF-": f"a PDF document: {SAVE_AS}",
    rb"\{\\rtf": "a rich text document: save it as plain text",
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed: unpack it first",
    rb"SQLite format 3\0": f"a database: {SAVE_AS}",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|svg|table)": f"a web page or XML: {SAVE_AS}",
}
_HEAD_BYTES = 4096
_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_SELF_EVIDENT = (*_MARKED, "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# Left to choose among all encodings, chardet guesses wrong too often.
_CANDIDATES = (*_SELF_EVIDENT, "ascii", "utf-8", "cp1252")
_BLOCK_BYTES = 1 << 16
_COPIES_OF_A_ROW = 12  # from its line, through the search for its games, to its answer
_START_CHARACTERS = 1 << 18
# Joining files leaves byte-order marks at the start of lines, and DOS ends a file with Ctrl-Z.
_STRAY_MARKS = "\ufeff\x1a"


class InputFile(NamedTuple):
    name: str  # fit for a message
    stream: IO[bytes]
    head: bytes
    room: int  # the bytes of memory that reading it may take


@contextlib.contextmanager
def open_input(source: str, room: int) -> Iterator[InputFile]:
    name = "standard input" if source == "-" else printable(source)
    path = Path(source)
    if not source or "\0" in source or (source == "-" and sys.stdin is None):
        raise FileError("--input needs the name of a file, or - and an open standard input")
    if source != "-" and path.is_dir():
        raise FileError(f"{name} is a folder: name a file in it")
    try:
        with contextlib.ExitStack() as stack:
            stream: IO[bytes]
            stream = sys.stdin.buffer if source == "-" else stack.enter_context(path.open("rb"))
            head = stream.read(_HEAD_BYTES)
            for signature, kind in _FOREIGN.items():
                if re.match(signature, head, re.DOTALL):
                    raise FileError(f"{name} is {kind}")
            if source == "-" or not path.is_file():
                stream = stack.enter_context(_copy_of(stream, head))
            yield InputFile(name, stream, head, room)
    except OSError as error:
        advice = ": check its name and folder" if isinstance(error, FileNotFoundError) else ""
        raise FileError(f"cannot read {name}: {reason(error)}{advice}") from error


@contextlib.contextmanager
def _copy_of(pipe: IO[bytes], head: bytes) -> Iterator[IO[bytes]]:
    with temporary_file() as copy:
        with temporary_file_errors():
            copy.write(head)
            if len(head) == _HEAD_BYTES:  # or a terminal would wait for a second end
                shutil.copyfileobj(pipe, copy)
            copy.flush()
        yield copy


@contextlib.contextmanager
def damage_errors(name: str, kind: str) -> Iterator[None]:
    """Report an error in the block as damage, unless the disk or the memory is full.

    Zip, XML and Arrow raise almost any exception for a damaged file.
    """
    try:
        yield
    except (HoldlineError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EMFILE):
            raise
        if re.search("alloc|out of memory", cause := str(error).partition("\n")[0], re.IGNORECASE):
            raise MemoryError from error
        cause = printable(cause.rstrip(". ")[:120])
        raise FileError(f"{name} is a damaged {kind} ({cause}): save or copy it again") from error


class TextFile:
    """Text that can be read any number of times, one pass after another."""

    def __init__(self, file: InputFile, asked: str | None, listener: Listener) -> None:
        import chardet

        name = file.name
        self._stream = file.stream
        self.room = file.room
        self.name = name
        self.size = file.stream.seek(0, os.SEEK_END)
        guess = chardet.detect(_telling_bytes(file.stream), include_encodings=_CANDIDATES)
        found = codecs.lookup(guess["encoding"] or "ascii").name.replace("ascii", "utf-8")
        self.encoding = found.removesuffix("-sig") if found in _SELF_EVIDENT else asked or found
        self.is_guessed = not asked and found == "cp1252"
        if self.is_guessed:
            listener.say(f"Read {name} as Windows-1252. If letters look wrong, use --encoding.")
        elif asked and asked[:5] != self.encoding[:5]:
            listener.say(f"Read {name} as {self.encoding}, as it starts so, not as {asked}.")

    def start(self) -> str:
        with self._opened() as text:
            return text.read(_START_CHARACTERS).lstrip(_STRAY_MARKS)

    def whole(self) -> str:
        return "".join(self._pieces(-1))

    def lines(self) -> Iterator[str]:
        """Each line with its ending, whichever that is."""
        for line in self._pieces(min(LONGEST_ROW, self.room // _COPIES_OF_A_ROW) + 1):
            if len(line) > LONGEST_ROW:
                raise past_limit(self.name, "a row longer", LONGEST_ROW)
            self.check_room_for_row(sys.getsizeof(line))
            yield line

    def check_room_for_row(self, size: int) -> None:
        """Raise if a row of `size` bytes in memory is too large. One letter can take four."""
        check_room(_COPIES_OF_A_ROW * size, self.room, self.name, "shorten its longest rows")

    def _pieces(self, longest: int) -> Iterator[str]:
        """The lines, cut into pieces of at most `longest` characters."""
        with self._opened() as text:
            for number, line in enumerate(iter(partial(text.readline, longest), ""), start=1):
                if "\0" in line:
                    raise FileError(
                        f"line {number:,} of {self.name} holds a NUL character, so it is damaged "
                        f"or is not text: remove that, or {SAVE_AS}"
                    )
                yield line if len(line) == longest else line.lstrip(_STRAY_MARKS)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[IO[str]]:
        os.lseek(descriptor := self._stream.fileno(), 0, os.SEEK_SET)
        try:
            with open(descriptor, encoding=self.encoding, newline="", closefd=False) as text:
                yield text
        except UnicodeError as error:
            raise FileError(
                f"{self.name} is not text, is cut short, or is not all in {self.encoding}: "
                f"name its encoding with --encoding, or {SAVE_AS}"
            ) from error


def _telling_bytes(stream: IO[bytes]) -> bytes:
    """The bytes to guess an encoding from: a byte-order mark, or the first that are not ASCII."""
    stream.seek(0)
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    first = next(blocks, b"")
    odd = (block + next(blocks, b"") for block in chain([first], blocks) if not block.isascii())
    return first[:3] if first.startswith(codecs.BOM_UTF8) else next(odd, first).rstrip(b"\x1a")
