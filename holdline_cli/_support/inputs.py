"""A user's file on its way: the cells that its format gives, and the games that are found there."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from holdline_cli._support.cells import is_blank, is_missing
from holdline_cli._support.column_names import unique_names
from holdline_cli._support.errors import FileError
from holdline_cli._support.tabular import Dialect, Row

_Item = TypeVar("_Item")
NumberedRows = list[tuple[int, Row]]

NO_DELIMITER = "\0"  # text has no such character, so splitting at it leaves each line whole

_CHARACTERS_AT_ONCE = 1_000_000
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 2_000_000
_CHARACTERS_FOR_A_CELL = 50  # as each costs time, however short


class FlawedRow(list[Any]):
    """Cells of which some may not mean what they hold. No game may rest on one of those."""

    def __init__(self, cells: Iterable[Any], flaws: dict[int, str]) -> None:
        super().__init__(cells)
        self.flaws = flaws  # by column, in words that go on from "the cell"


@dataclass(eq=False)
class RawTable:
    """One way to cut a file or a worksheet into cells. Each call of `passes` starts anew."""

    name: str  # fit for a message
    passes: Callable[[], Iterable[tuple[int, Row]]]  # the rows with their numbers
    header: Row | None = None  # where the format itself names the columns
    delimiter: str | None = None
    worksheet: str = ""
    has_objects: bool = False  # any of Python's, which cannot be kept on disk
    doubts: dict[str, str] = field(default_factory=dict)  # one of each kind, met in the passes
    losses: set[str] = field(default_factory=set)  # what writing its rows over the file would lose

    def rows(self) -> Iterator[tuple[int, Row]]:
        for number, row in self.passes():
            # Alone in a record, an empty string is a value.
            is_alone = self.header is not None and len(row) == 1
            if not (is_missing(row[0]) if is_alone else all(map(is_blank, row))):
                yield number, row


class Document(NamedTuple):
    """What a file holds: tables to choose from, or else `values`, which nest.

    A list or a dict there is the file's only value. Anything else gives its values in turn.
    """

    name: str
    tables: Sequence[RawTable] = ()
    values: Iterable[Any] | None = None
    losses: Sequence[str] = ()
    footer: Mapping[bytes, bytes] | None = None  # a Parquet file's keys and values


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
    losses: Sequence[str] = ()
    dialect: Dialect = Dialect()
    has_worksheets: bool = False  # several, which the last column tells apart
    captions: Sequence[tuple[str, str]] = ()  # named text beside the rows, such as a title
    # In our own output, whether a row's path was written out from a list of dots.
    was_list_of_dots: Callable[[GameRow], bool] = lambda game: False

    @property
    def most_rows_held(self) -> int:
        """How many of its rows may be in memory at once, which is few where they are huge."""
        return max(_CHARACTERS_AT_ONCE // max(self.longest_row, 1), 2)

    def with_columns(self, constants: Mapping[str, Any]) -> "InputSheet":
        """With more columns, each of which has the same cell in every row."""

        def games() -> Iterator[GameRow]:
            for game in self.games():
                yield game._replace(cells=[*game.cells, *constants.values()])

        names = unique_names([*self.names, *constants])
        return self._replace(names=names, games=games) if constants else self


def sample(items: Iterable[_Item]) -> Iterator[_Item]:
    """The first rows or lines: enough to learn a file's layout, and fewer if they are large."""
    characters = 0
    for count, item in enumerate(items, start=1):
        yield item
        text = repr(item)
        characters += len(text) + _CHARACTERS_FOR_A_CELL * text.count(",")
        if count == _SAMPLE_ROWS or characters > _SAMPLE_CHARACTERS:
            return


def empty_file(name: str) -> FileError:
    return FileError(f"{name} is empty: it has no rows")
