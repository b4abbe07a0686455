"""Rows with named columns, which an operation gives and a format writes."""

import contextlib
import os
import pickle
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import IO, Any, Literal, NamedTuple

from holdline_cli._support.batches import batches
from holdline_cli._support.files import temporary_file, temporary_file_errors

Row = Sequence[Any]

ROWS_AT_ONCE = 1000

FORMAT_OF_ENDING = {
    ".txt": "text",
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
}
FORMATS = tuple(dict.fromkeys(FORMAT_OF_ENDING.values()))
BINARY_FORMATS = ("xlsx", "parquet")

HELD_CHARACTERS = 200_000
_CHARACTERS_FOR_AN_ITEM = 200


class Column(NamedTuple):
    """A column's name and what its cells hold. Any cell may be None, for empty.

    An `integer` fits 64 bits and a `count` may have up to 38 digits. An `input` column is the
    user's own: its cells are whatever their file held. A row stands out, where a format can show
    that, if its cell here is `marked`.
    """

    name: str
    kind: Literal["text", "integer", "count", "float", "flag", "input"] = "text"
    marked: str | None = None


class Dialect(NamedTuple):
    """How a text file is written. Without a delimiter, its format picks one."""

    delimiter: str | None = None
    encoding: str = "utf-8"


class Sheet(NamedTuple):
    """Rows that may be a stream, to be read once."""

    columns: Sequence[Column]
    rows: Iterable[Row]
    rows_at_once: int = ROWS_AT_ONCE  # how many a writer may hold in memory
    dialect: Dialect = Dialect()
    # For the text format alone.
    above: str = ""
    outline: Iterable[str] | None = None  # lines to show in place of the rows
    below: str = ""

    def batches(self) -> Iterator[list[Row]]:
        return batches(self.rows, self.rows_at_once)

    def records(self) -> list[dict[str, Any]]:
        """Every row, by the names of the columns."""
        names = [column.name for column in self.columns]
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def format_named_by(file_name: str) -> str | None:
    """The format that a name's ending stands for, if any."""
    return FORMAT_OF_ENDING.get(PurePath(file_name).suffix.lower())


class Spool:
    """A list that keeps its items on disk, for rows that must be read more than once.

    Its file is nameless and private, which is why unpickling it is safe.
    """

    def __init__(self, held_characters: float = HELD_CHARACTERS) -> None:
        self.length = self.largest = self._size = 0
        self._held: list[Any] = []
        self._offsets: list[int] = []
        self._most = held_characters

    @cached_property
    def _file(self) -> IO[bytes]:
        stack = contextlib.ExitStack()
        weakref.finalize(self, stack.close)
        return stack.enter_context(temporary_file())

    def add(self, item: Any, characters: int = 0) -> None:
        self._held.append(item)
        self.length += 1
        self.largest = max(self.largest, characters)
        self._size += characters + _CHARACTERS_FOR_AN_ITEM
        if self._size > self._most:
            with temporary_file_errors():
                self._offsets.append(self._file.seek(0, os.SEEK_END))
                pickle.dump(self._held, self._file)
                self._file.flush()
            self._held = []
            self._size = 0

    def __iter__(self) -> Iterator[Any]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
        yield from self._held
