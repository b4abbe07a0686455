"""How much an input may hold. Each limit is far above what a sheet of games needs."""

from holdline_cli._support.errors import FileError, LimitError
from holdline_cli._support.tabular import Row
from holdline_cli._support.text import in_bytes

LONGEST_CELL = 1_000_000  # characters
LONGEST_ROW = 10_000_000
MOST_COLUMNS = 10_000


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
