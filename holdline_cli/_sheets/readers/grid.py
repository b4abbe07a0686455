"""From rows that can be read again and again to a sheet with its column of paths."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from holdline_cli._sheets.cells import is_blank, is_missing
from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.finder import PATH, Finder, sample, unique_names
from holdline_cli._sheets.readers.header import find_top
from holdline_cli._sheets.readers.input_file import empty_file
from holdline_cli._sheets.readers.path_column import choose_path_column
from holdline_cli._sheets.readers.spills import Spills
from holdline_cli._support.sheet import Column, Row, Sheet

# Each call starts a new pass over the same rows.
Passes = Callable[[], Iterable[Row]]


class InputSheet(NamedTuple):
    """The user's own rows, and the index of the column that holds their paths."""

    sheet: Sheet
    path_index: int


def from_records(header: Row, passes: Passes, finder: Finder) -> InputSheet:
    """The sheet of a format that names its columns, and has a cell for each in every row."""
    limits.check_width(len(header), finder.file_name)
    path_index = choose_path_column(header, sample(filter(has_content, passes())), finder)
    length = 0
    for row in filter(has_content, passes()):
        limits.check_cells(row, finder.file_name)
        length += 1

    def rows() -> Iterator[Row]:
        yield from map(tuple, filter(has_content, passes()))

    return input_sheet(header, rows(), length, path_index)


def from_grid(passes: Passes, finder: Finder, delimiter: str = ",") -> InputSheet:
    """The sheet in bare rows of cells, which may have titles, a header and ragged ends."""
    first_rows = sample(_filled_rows(passes, finder))
    if not first_rows:
        raise empty_file(finder.file_name)
    header, first_game = find_top(first_rows, finder)
    games = first_rows[first_game:]
    names = _padded(header or (), max(map(len, [header or (), *games])))
    path_index = choose_path_column(names, games, finder)

    def game_rows() -> Iterator[Row]:
        rows = islice(_filled_rows(passes, finder), first_game, None)
        return map(Spills(header, path_index, delimiter, finder).mended, rows) if header else rows

    used, length = _measure(game_rows(), finder)
    used.update(index for index, name in enumerate(names) if not is_blank(name))
    kept = sorted({*used, path_index})
    names = _padded(names, kept[-1] + 1)
    if header is None:
        names[path_index] = PATH
    kept_names = list(map(unique_names(names).__getitem__, kept))
    return input_sheet(kept_names, _picked(game_rows(), kept), length, kept.index(path_index))


def input_sheet(header: Row, rows: Iterable[Row], length: int, path_index: int) -> InputSheet:
    columns = [Column(name, "input") for name in unique_names(header)]
    return InputSheet(Sheet(columns, rows, length), path_index)


def has_content(row: Row) -> bool:
    """Whether a typed row counts. Alone in its row, an empty string is the empty board."""
    return not is_missing(row[0]) if len(row) == 1 else not all(map(is_blank, row))


def _filled_rows(passes: Passes, finder: Finder) -> Iterator[Row]:
    for row in passes():
        if not all(map(is_blank, row)):
            limits.check_width(len(row), finder.file_name)
            yield row


def _measure(rows: Iterable[Row], finder: Finder) -> tuple[set[int], int]:
    """The indexes of the columns that hold anything, and the number of rows."""
    used: set[int] = set()
    length = 0
    for row in rows:
        limits.check_cells(row, finder.file_name)
        used.update([index for index, cell in enumerate(row) if not is_blank(cell)])
        length += 1
    return used, length


def _picked(rows: Iterable[Row], indexes: list[int]) -> Iterator[Row]:
    for row in rows:
        cells = _padded(row, indexes[-1] + 1)
        yield tuple([cells[index] for index in indexes])


def _padded(row: Row, width: int) -> list[object]:
    return [*row, *[None] * (width - len(row))]
