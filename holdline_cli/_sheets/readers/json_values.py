"""Decoding JSON a value at a time, with every digit and every key kept."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any, TextIO

from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.names import unique_names
from holdline_cli._support.errors import FileError

_CHUNK_CHARACTERS = 1 << 16
# This near the end of the buffer, a number or a word may only seem to be whole or damaged.
_MARGIN = 16
_LONGEST_INTEGER = 600  # Python can be set to refuse longer ones.
_SPACE = re.compile(r"[\s\ufeff\x1a]*")

# A comment, or the fence around text that was copied from Markdown.
REMARK = re.compile(r"(?://|```)[^\r\n]*")


def _fraction(text: str) -> float | Decimal | str:
    number = float(text)
    if repr(number) == text:
        return number
    try:
        return Decimal(text)
    except InvalidOperation:
        return text


def _integer(text: str) -> int | Decimal:
    return int(text) if len(text) <= _LONGEST_INTEGER else Decimal(text)


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    by_key = dict(members)
    if len(by_key) == len(members):
        return by_key
    keys, values = zip(*members, strict=True)
    return dict(zip(unique_names(keys), values, strict=True))


_DECODER = json.JSONDecoder(
    parse_float=_fraction, parse_int=_integer, object_pairs_hook=_object, strict=False
)


def decode(text: str, start: int, file_name: str) -> tuple[Any, int]:
    """The value at `start` and where it ends. Raises JSONDecodeError if there is none."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise limits.deep_nesting(file_name) from None
    if end - start > limits.LONGEST_ROW:
        raise limits.long_row(file_name)
    if end - start > 2 * limits.DEEPEST_NESTING:
        _check_inside(value, file_name)
    return value, end


def _check_inside(value: Any, file_name: str) -> None:
    level = [value]
    for _ in range(limits.DEEPEST_NESTING + 1):
        limits.checked_size([item for item in level if isinstance(item, str)], file_name)
        containers = [item for item in level if isinstance(item, list | dict)]
        if not containers:
            return
        level = [
            item
            for container in containers
            for item in (container.values() if isinstance(container, dict) else container)
        ]
    raise limits.deep_nesting(file_name)


class JsonStream:
    """Walks the outer arrays and objects of a document that need not fit in memory."""

    def __init__(self, stream: TextIO, file_name: str) -> None:
        self._stream = stream
        self._file_name = file_name
        self._buffer = ""
        self._at = 0
        self._lines_dropped = 0

    def peek(self) -> str:
        """The next character that is no space or remark, or "" at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._at = space.end()
            remark = REMARK.match(self._buffer, self._at)
            if self._is_near_end(remark.end() if remark else self._at) and self._read_more():
                continue
            if not remark:
                return self._buffer[self._at : self._at + 1]
            self._at = remark.end()

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = decode(self._buffer, self._at, self._file_name)
            except json.JSONDecodeError as error:
                is_cut = self._is_near_end(error.pos) or error.msg.startswith("Unterminated")
                if not (is_cut and self._read_more()):
                    raise self.damaged(error.msg.removesuffix(" starting at"), error.pos) from None
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    self._at = end
                    return value

    def items(self) -> Iterator[Any]:
        """The values of the array that comes next."""
        for _ in self._entries("[", "]"):
            yield self.value()

    def member_names(self) -> Iterator[str]:
        """The keys of the object that comes next. The caller reads the value after each."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise self.damaged("expecting a name in double quotes")
            key = self.value()
            self._expect(":")
            yield key

    def damaged(self, cause: str, at: int | None = None) -> FileError:
        line = self._lines_dropped + self._buffer.count("\n", 0, at or self._at) + 1
        return FileError(
            f"{self._file_name} is not valid JSON at line {line:,} ({cause[0].lower()}{cause[1:]}):"
            " correct it, or save the file again"
        )

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._expect(closing)

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self.damaged(f"expecting '{mark}'" if self.peek() else "it ends too soon")
        self._at += 1

    def _is_near_end(self, at: int) -> bool:
        return at + _MARGIN > len(self._buffer)

    def _read_more(self) -> bool:
        unread = len(self._buffer) - self._at
        if unread > limits.LONGEST_ROW + _MARGIN:
            raise limits.long_row(self._file_name)
        more = self._stream.read(max(_CHUNK_CHARACTERS, unread))
        if more:
            self._lines_dropped += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
