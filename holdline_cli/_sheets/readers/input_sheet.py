"""What a format's reader offers, and what the answers are made from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from holdline_cli._sheets.cells import is_blank, is_missing
from holdline_cli._sheets.readers import limits
from holdline_cli._support.tabular import Dialect, Row

_Item = TypeVar("_Item")

_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 2_000_000
_CHARACTERS_FOR_A_CELL = 50  # as each costs time, however short


@dataclass(eq=False)
class RawTable:
    """One way to cut a file into cells. Each call of `passes` starts anew on its numbered rows."""

    name: str  # fit for a message
    passes: Callable[[], Iterable[tuple[int, Row]]]
    header: Row | None = None  # where the format itself names the columns
    delimiter: str | None = None
    doubts: dict[str, str] = field(default_factory=dict)  # one of each kind, met in the passes

    @classmethod
    def of(cls, name: str, rows: Callable[[], Iterable[Row]], header: Row | None) -> "RawTable":
        """For rows with no numbers of their own."""
        return cls(name, lambda: enumerate(rows(), start=1), header)

    def rows(self) -> Iterator[tuple[int, Row]]:
        for number, row in self.passes():
            limits.check_width(len(row), self.name)
            # Alone in a record, an empty string is the empty board.
            is_alone = self.header is not None and len(row) == 1
            if not (is_missing(row[0]) if is_alone else all(map(is_blank, row))):
                yield number, row


class GameRow(NamedTuple):
    """A row's own cells, and its path. With a `problem`, the row is not to be answered."""

    cells: Row
    path: str
    problem: str | None = None


class InputSheet(NamedTuple):
    """The user's games. Each call of `games` starts a new pass."""

    names: list[str]
    games: Callable[[], Iterator[GameRow]]
    length: int
    longest_row: int  # in characters
    path_columns: tuple[int, ...]
    dialect: Dialect = Dialect()
    has_worksheets: bool = False  # several, which the last column tells apart


def sample(items: Iterable[_Item]) -> Iterator[_Item]:
    """The first rows or lines: enough to learn a file's layout, and fewer if they are large."""
    characters = 0
    for count, item in enumerate(items, start=1):
        yield item
        text = repr(item)
        characters += len(text) + _CHARACTERS_FOR_A_CELL * text.count(",")
        if count == _SAMPLE_ROWS or characters > _SAMPLE_CHARACTERS:
            return


def cell_at(row: Row, index: int) -> Any:
    return row[index] if index < len(row) else None
