"""Rows with named columns: what a question gives and a format writes."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

Row = Sequence[Any]


class Column(NamedTuple):
    """A column's name and what its cells hold. Any cell may be None, for empty.

    An `integer` fits 64 bits and a `count` may have up to 38 digits. An `input` column is the
    user's own: its cells are whatever their file held.
    """

    name: str
    kind: Literal["text", "integer", "count", "input"] = "text"


class Sheet(NamedTuple):
    """Rows that may be a stream, to be read once. `length` is their number, if known ahead."""

    columns: Sequence[Column]
    rows: Iterable[Row]
    length: int | None = None
