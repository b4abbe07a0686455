"""Rows with named columns: what a question gives and a format writes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, TypeVar

from holdline_cli._support.errors import HoldlineError

Row = Sequence[Any]
_Item = TypeVar("_Item")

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


class Column(NamedTuple):
    """A column's name and what its cells hold. Any cell may be None, for empty.

    An `integer` fits 64 bits and a `count` may have up to 38 digits. An `input` column is the
    user's own: its cells are whatever their file held. A row stands out, where a format can show
    that, if its cell here is `marked`.
    """

    name: str
    kind: Literal["text", "integer", "count", "flag", "input"] = "text"
    marked: str | None = None


class Sheet(NamedTuple):
    """Rows that may be a stream, to be read once.

    If a search left cells empty, `shortfall` is the error to raise once the rows are delivered.
    A writer holds `rows_at_once` rows in memory, which is fewer where they are huge. The text
    format gives the `outline` in place of the rows, if there is one, between `above` and `below`.
    """

    columns: Sequence[Column]
    rows: Iterable[Row]
    shortfall: HoldlineError | None = None
    rows_at_once: int = ROWS_AT_ONCE
    outline: Iterable[str] | None = None
    above: str = ""
    below: str = ""

    def batches(self) -> Iterator[list[Row]]:
        return batches(self.rows, self.rows_at_once)

    def records(self) -> list[dict[str, Any]]:
        """Every row, by the names of the columns."""
        names = [column.name for column in self.columns]
        return [dict(zip(names, row, strict=True)) for row in self.rows]


class Dialect(NamedTuple):
    """How a text file is written. Without a delimiter, its format picks one."""

    delimiter: str | None = None
    encoding: str = "utf-8"


def format_named_by(file_name: str) -> str | None:
    """The format that a name's ending stands for, if any."""
    return FORMAT_OF_ENDING.get(PurePath(file_name).suffix.lower())


def batches(rows: Iterable[_Item], size: int = ROWS_AT_ONCE) -> Iterator[list[_Item]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield batch
