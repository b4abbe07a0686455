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
from holdline_cli._support.text import quoted

_CHUNK_CHARACTERS = 1 << 16
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_WORD = re.compile(r'[^\s,;"]{1,40}')
_WORDS_JUDGED = 1000
_WINDOWS_FALLBACK = "holdline-windows-1252"
# Joining files leaves byte-order marks at the start of lines, and DOS ends a file with Ctrl-Z.
_STRAY_MARKS = "\ufeff\x1a"

# What other encodings turn into when they are read as Windows-1252, and Western text does not have.
_SIGN = "[†‡ˆ‰˜¢¤¥¦¨¬¯±³¶¸¹¼¾÷]"
_GARBLED = re.compile(
    rf"""
    [\x80-\x9fƒ] | ([^\0-\x7f\xa0„“”‘’«»–—…])(?!\1\1)[^\0-\x7f\xa0„“”‘’«»–—…]{{2}}
    | [a-zà-ÿ][À-ÖØ-ÞŠŒŽŸ‘¡¿] | [a-zA-Z]{{2}}{_SIGN} | (?:{_SIGN}|£)[^\W\d]
    """,
    re.VERBOSE,
)
_OTHER_ENCODINGS = ("cp1250", "cp1251", "mac_roman", "shift_jis", "gbk")


class TextFile:
    """Text that can be read any number of times, one pass after another.

    `doubt` is a message, if the encoding is a guess or not the one asked for.
    """

    def __init__(self, source: InputFile, asked: str | None) -> None:
        self.name, self.ending, self._source = source.name, source.ending, source
        self.doubt: str | None = None
        self.is_guessed = False
        wide = wide_encoding(source.head)
        shown = "utf-8" if source.head.startswith(codecs.BOM_UTF8) else wide
        self.encoding = shown or asked or "utf-8"
        if not asked and not wide:
            self._look_beyond_utf8(is_marked=bool(shown))
        elif asked and asked[:6] != self.encoding[:6] and "utf-8" not in asked:
            self.doubt = f"Read {self.name} as {self.encoding}, as it starts so, not as {asked}."

    @contextlib.contextmanager
    def open(self) -> Iterator[TextIO]:
        errors = _WINDOWS_FALLBACK if self.is_guessed else "strict"
        with io.TextIOWrapper(self._source.rewound(), self.encoding, errors, "") as stream:
            try:
                yield stream
            except UnicodeError as error:
                raise FileError(
                    f"{self.name} is damaged or cut short, or is not {self.encoding} text: "
                    "save it again, or name its encoding with --encoding"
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

    def _look_beyond_utf8(self, is_marked: bool) -> None:
        """Bytes that are not UTF-8 are Windows-1252, unless that makes nonsense of them."""
        not_ascii = not_utf8 = 0
        words: dict[bytes, None] = {}
        with io.TextIOWrapper(self._source.rewound(), "utf-8", "surrogateescape", "") as stream:
            while text := stream.read(_CHUNK_CHARACTERS):
                if not text.isascii():
                    not_ascii += len(text) - len(text.encode("ascii", "ignore"))
                    not_utf8 += len(_ESCAPED_BYTE.findall(text))
                    if not_utf8 and len(words) < _WORDS_JUDGED:
                        odd = filter(_ESCAPED_BYTE.search, _WORD.findall(text))
                        words |= {word.encode("utf-8", "surrogateescape"): None for word in odd}
        if not words:
            return
        garbled = [w for w in words if _GARBLED.search(w.decode("cp1252", _WINDOWS_FALLBACK))]
        if 4 * len(garbled) >= len(words):
            samples = (
                f"{quoted(garbled[0].decode(e, 'replace'))} in {e}" for e in _OTHER_ENCODINGS
            )
            raise FileError(
                f"{self.name} is not UTF-8, and does not look like Windows-1252: name its "
                f"encoding with --encoding. One of its words is {', '.join(samples)}"
            )
        self.is_guessed = True
        self.encoding = "cp1252" if 2 * not_utf8 > not_ascii and not is_marked else "utf-8"
        word = quoted(next(iter(words)).decode("cp1252", _WINDOWS_FALLBACK))
        self.doubt = (
            f"Read what is not UTF-8 in {self.name} as Windows-1252. If {word} is wrong, "
            "name the encoding with --encoding."
        )


def _as_windows_reads_it(error: UnicodeError) -> tuple[str, int]:
    """Decode a byte that does not fit, as in rows that another program added to a file."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error(_WINDOWS_FALLBACK, _as_windows_reads_it)
