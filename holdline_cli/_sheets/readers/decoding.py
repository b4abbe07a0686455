"""A source as text, in the encoding that the whole of it bears out."""

import codecs
import contextlib
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import TextIO

from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.input_file import InputFile, wide_encoding
from holdline_cli._support.errors import FileError

_CHUNK_CHARACTERS = 1 << 16
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_WINDOWS_FALLBACK = "holdline-windows-1252"
# Joining files leaves byte-order marks at the start of lines, and DOS ends a file with Ctrl-Z.
_STRAY_MARKS = "\ufeff\x1a"


class TextFile:
    """Text that can be read any number of times, one pass after another."""

    def __init__(self, source: InputFile) -> None:
        self.name = source.name
        self.ending = source.ending
        self._source = source
        self._encoding = wide_encoding(source.head) or _narrow_encoding(source)

    @contextlib.contextmanager
    def open(self) -> Iterator[TextIO]:
        errors = _WINDOWS_FALLBACK if self._encoding in ("utf-8-sig", "cp1252") else "strict"
        with io.TextIOWrapper(self._source.rewound(), self._encoding, errors, "") as stream:
            try:
                yield stream
            except UnicodeError as error:
                raise FileError(
                    f"{self.name} is damaged or cut short: it starts as {self._encoding.upper()} "
                    "text but does not stay so. Save it again"
                ) from error

    def lines(self) -> Iterator[str]:
        """Each line with its ending, whichever that is."""
        with self.open() as stream:
            next_line = partial(stream.readline, limits.LONGEST_ROW + 1)
            for number, line in enumerate(iter(next_line, ""), start=1):
                if len(line) > limits.LONGEST_ROW:
                    raise limits.long_row(self.name)
                if "\0" in line:
                    raise FileError(
                        f"line {number:,} of {self.name} holds a NUL character, so it is damaged "
                        "or is not text: remove that, or save the file again"
                    )
                yield line.lstrip(_STRAY_MARKS)

    def start(self, length: int) -> str:
        """The first characters, less any leading space."""
        with self.open() as stream:
            return stream.read(length).lstrip(_STRAY_MARKS).lstrip()


def _narrow_encoding(source: InputFile) -> str:
    """UTF-8, unless most of what is not ASCII fails to be: then Windows-1252."""
    if source.head.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    not_ascii = not_utf8 = 0
    with io.TextIOWrapper(source.rewound(), "utf-8", "surrogateescape", "") as stream:
        while text := stream.read(_CHUNK_CHARACTERS):
            if not text.isascii():
                not_ascii += len(text) - len(text.encode("ascii", "ignore"))
                not_utf8 += len(_ESCAPED_BYTE.findall(text))
    return "cp1252" if 2 * not_utf8 > not_ascii else "utf-8-sig"


def _as_windows_reads_it(error: UnicodeError) -> tuple[str, int]:
    """Decode a byte that does not fit, as in rows that another program added to a file."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error(_WINDOWS_FALLBACK, _as_windows_reads_it)
