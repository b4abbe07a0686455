"""What the readers share: the types of a user's file, the options for it and limits on its size."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from holdline_cli._sheets.cells import is_blank, is_missing, unique_names
from holdline_cli._sheets.sheet import Dialect, Row
from holdline_cli._support.errors import FileError, LimitError, OptionError
from holdline_cli._support.text import in_bytes, quoted

_Item = TypeVar("_Item")
NumberedRows = list[tuple[int, Row]]

NO_DELIMITER = "\0"  # text has no such character, so splitting at it leaves each line whole

_CHARACTERS_AT_ONCE = 1_000_000
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 2_000_000
_CHARACTERS_FOR_A_CELL = 50  # as each costs time, however short

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "none": NO_DELIMITER}

LONGEST_CELL = 1_000_000  # characters
LONGEST_ROW = 10_000_000
MOST_COLUMNS = 10_000


class FlawedRow(list[Any]):
    """A row with cells that may not mean what they hold, such as text that is struck out."""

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


class ReadOptions(NamedTuple):
    column: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    move_per_row: bool = False
    game_column: str | None = None

    def checked(self) -> "ReadOptions":
        """Check the options, and spell the encoding and the delimiter in one way."""
        row = self.header_row
        if row is not None and (type(row) is not int or row < 0):
            raise OptionError(f"the header's row is a number from 1, or 0 for none, not {row!r}")
        if self.game_column is not None and not self.move_per_row:
            raise OptionError("--game-column goes with --move-per-row, which was not given")
        return self._replace(
            encoding=None if self.encoding is None else _encoding(str(self.encoding)),
            delimiter=None if self.delimiter is None else _delimiter(str(self.delimiter)),
        )


class SheetRequest(NamedTuple):
    """A sheet of games that is still to be read."""

    source: str | Document | list[Any]  # a file's name or "-", a data frame's cells, or paths
    options: ReadOptions = ReadOptions()
    keep: str | Sequence[str] | None = None  # the columns to carry into the answer; None is all


def _encoding(name: str) -> str:
    try:
        "a".encode(name)  # which also refuses a codec that is not for text
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise OptionError(f"{quoted(name)} is no encoding, such as utf-8 or cp1250") from None


def _delimiter(name: str) -> str:
    delimiter = _DELIMITER_NAMES.get(name.lower(), name)
    if len(delimiter) != 1 or delimiter in '"\r\n' or delimiter.isalnum():
        raise OptionError(
            f"the delimiter is a character such as ';', or tab, space or none, not {quoted(name)}"
        )
    return delimiter


def past_limit(place: str, what: str, limit: int, unit: str = "characters") -> FileError:
    return FileError(
        f"{place} has {what} than the limit of {limit:,} {unit}: "
        "give each game a row of its own, and remove what you do not need"
    )


def check_room(need: int, room: int, place: str, instead: str = "save the games as CSV") -> None:
    if need > room:
        raise LimitError(
            f"reading {place} could take more than the {in_bytes(room)} that the limit on memory "
            f"leaves: allow more with --memory, or {instead}"
        )


def check_width(columns: int, place: str) -> None:
    if columns > MOST_COLUMNS:
        raise past_limit(place, "more columns", MOST_COLUMNS, "in a row")


def checked_size(row: Row, place: str) -> int:
    """About how many characters the row has."""
    check_width(size := len(row), place)
    for cell in row:
        if isinstance(cell, (str, bytes)):
            size += len(cell)
            if len(cell) > LONGEST_CELL:
                raise past_limit(place, "a cell longer", LONGEST_CELL)
        elif isinstance(cell, (list, dict)):
            size += len(repr(cell))
    if size > LONGEST_ROW:
        raise past_limit(place, "a row longer", LONGEST_ROW)
    return size
