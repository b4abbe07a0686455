"""What separates the cells of a text file, if anything does.

Paths hold commas, semicolons and tabs themselves, so counting those tells nothing. A delimiter
is believed when it sets a path apart from something that is no part of a path.
"""

import csv
import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from holdline_cli._sheets.cells import is_blank
from holdline_cli._sheets.readers.finder import Finder, resembles_path
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import quoted

# Text has no such character, so splitting at it leaves each line whole.
NO_DELIMITER = "\0"

_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\s]*', re.IGNORECASE)
_LABEL_LIKE_A_DOT = re.compile(r"[A-Za-z]\d+")

_Rows = list[list[str]]


class Dialect(NamedTuple):
    delimiter: str
    is_padded: bool  # Spaces around cells are layout, and no part of them.
    has_spaces_before_quotes: bool
    lines_to_skip: int


def find_dialect(lines: list[str], finder: Finder) -> Dialect:
    """The dialect that the first lines of a file show."""
    hint = _EXCEL_HINT.fullmatch(lines[0]) if lines else None
    if hint:
        lines = lines[1:]
    delimiter = hint[1] if hint else _find_delimiter(lines, finder)
    rows = _split(lines, delimiter, skip_spaces=False)
    padded = sum(any(cell != cell.strip(" \xa0") for cell in row) for row in rows)
    is_padded = delimiter == NO_DELIMITER or 2 * padded > len(rows)
    spaced_quotes = any(re.match(' +"', cell) for row in rows for cell in row)
    return Dialect(delimiter, is_padded, spaced_quotes, lines_to_skip=1 if hint else 0)


def _find_delimiter(lines: list[str], finder: Finder) -> str:
    whole = _split(lines, NO_DELIMITER)
    tables = {delimiter: _split(lines, delimiter) for delimiter in _DELIMITERS}
    tables = {delimiter: rows for delimiter, rows in tables.items() if _width(rows) > 1}
    if not tables:
        return NO_DELIMITER
    named = [delimiter for delimiter, rows in tables.items() if _names_paths(rows, finder, 2)]
    if not named and _names_paths(whole, finder, 1):
        return NO_DELIMITER
    votes = {delimiter: _table_rows(tables[delimiter], finder) for delimiter in named or tables}
    best = max(votes, key=lambda delimiter: (votes[delimiter], _evenness(tables[delimiter])))
    if named or 2 * votes[best] > _rows_with_paths(tables[best], whole, finder):
        return best
    if _is_headed(tables[best], best, finder) or (finder.column_number() or 1) > 1:
        return best
    return NO_DELIMITER


def _split(lines: list[str], delimiter: str, skip_spaces: bool = True) -> _Rows:
    """The rows that are not empty. Damage ends them, and is reported when the file is read."""
    rows = []
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=skip_spaces):
            if not all(map(is_blank, row)):
                rows.append(row)
    except csv.Error:
        return rows
    return rows


def _width(rows: _Rows) -> int:
    return max(map(len, rows), default=0)


def _evenness(rows: _Rows) -> tuple[int, int]:
    """How many rows share the commonest number of cells above one, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max((count, width) for width, count in widths.items())


def _above_paths(rows: _Rows, finder: Finder) -> _Rows:
    return list(takewhile(lambda row: not any(map(finder.holds_path, row)), rows))


def _names_paths(rows: _Rows, finder: Finder, least_cells: int) -> bool:
    top = rows[:1] + _above_paths(rows, finder)
    return any(len(row) >= least_cells and any(map(finder.is_sure_name, row)) for row in top)


def _table_rows(rows: _Rows, finder: Finder) -> int:
    return sum(_sets_path_apart(row, finder) for row in rows if len(row) > 1)


def _sets_path_apart(row: list[str], finder: Finder) -> bool:
    first = next((index for index, cell in enumerate(row) if finder.holds_path(cell)), None)
    if first is None:
        return False
    if any(is_blank(cell) or _LABEL_LIKE_A_DOT.fullmatch(cell.strip()) for cell in row[:first]):
        return True
    others = (cell for cell in row if not is_blank(cell))
    return not all(map(finder.meant_as_path, others)) or row[-2:] == ["", ""]


def _rows_with_paths(rows: _Rows, whole: _Rows, finder: Finder) -> int:
    split = sum(any(map(finder.holds_path, row)) for row in rows)
    return max(split, sum(finder.holds_path(line) for (line,) in whole))


def _is_headed(rows: _Rows, delimiter: str, finder: Finder) -> bool:
    """Whether a row of words has as many cells as each row below it."""
    words = takewhile(lambda row: not resembles_path(delimiter.join(row)), rows)
    width = len(rows[-1])
    index = next((index for index, row in enumerate(words) if len(row) == width), None)
    if width == 1 or index is None or any(len(row) != width for row in rows[index:]):
        return False
    header, games = rows[index], rows[index + 1 :]
    lines_are_paths = bool(games) and all(finder.holds_path(delimiter.join(row)) for row in games)
    if not lines_are_paths:
        return True
    if not any(finder.holds_path(cell) for row in games for cell in row):
        return False
    if finder.column is None and all(not is_blank(cell) for row in games for cell in row):
        raise OptionError(
            f"in {finder.file_name}, {quoted(delimiter.join(header))} could be a title above one "
            f"path a line, or the names of {width} columns of paths. Change that line to 'path', "
            f"or choose one of {', '.join(map(quoted, header[:10]))} with --column"
        )
    return True
