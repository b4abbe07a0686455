"""How much an input may hold. Each limit is far above what a sheet of games needs."""

from holdline_cli._support.errors import FileError
from holdline_cli._support.tabular import Row

LONGEST_CELL = 1_000_000  # characters
LONGEST_ROW = 10_000_000  # characters in a line of text, or in one row of JSON
MOST_COLUMNS = 10_000
DEEPEST_NESTING = 100
LARGEST_WORKBOOK = 1_000_000_000  # bytes, unpacked


def checked_size(row: Row, file_name: str) -> int:
    """About how many characters the row has."""
    size = len(row)
    for cell in row:
        if isinstance(cell, str | bytes):
            size += len(cell)
            if len(cell) > LONGEST_CELL:
                raise long_cell(file_name)
        elif isinstance(cell, list | dict):
            size += len(repr(cell))
    return size


def check_width(columns: int, file_name: str) -> None:
    if columns > MOST_COLUMNS:
        raise FileError(
            f"{file_name} has more columns than the limit of {MOST_COLUMNS:,}: "
            "give each game a row of its own, and remove the columns that you do not need"
        )


def long_cell(place: str) -> FileError:
    return FileError(
        f"{place} has a cell longer than the limit of {LONGEST_CELL:,} characters: "
        "shorten it, or look for a quotation mark that is never closed"
    )


def long_row(place: str) -> FileError:
    return FileError(
        f"{place} has a row longer than the limit of {LONGEST_ROW:,} characters: "
        "give each game a row of its own"
    )


def deep_nesting(place: str) -> FileError:
    return FileError(
        f"{place} is nested deeper than the limit of {DEEPEST_NESTING} levels: "
        "give each game as one object in an array"
    )
