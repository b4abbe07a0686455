"""Putting a path back together where it has spilled into the cells to its right.

Otherwise `Ann,a1-d4,d4-d2` under `name,path` would get the answer for its first move alone.
"""

from itertools import takewhile

from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.readers.finder import Finder, resembles_path
from holdline_cli._support.sheet import Row


class Spills:
    """A path may fill the nameless columns after its own, or push the rest of its row along."""

    def __init__(self, header: Row, path_index: int, delimiter: str, finder: Finder) -> None:
        self._first, self._delimiter, self._search = path_index, delimiter, finder
        named = _without_padding(header, path_index + 1)
        self._width, self._is_padded = len(named), len(named) < len(header)
        self._nameless = len(list(takewhile(is_blank, named[path_index + 1 :])))

    def mended(self, row: Row) -> Row:
        length = len(_without_padding(row, self._width) if self._is_padded else row)
        room = self._nameless + max(length - self._width, 0)
        if not room:
            return row
        cells = _without_padding(row[self._first : self._first + 1 + room], 1)
        pieces = [cell_text(cell) for cell in cells]
        if len(pieces) < 2 or not self._are_one_path(pieces):
            return row
        emptied = [None] * min(self._nameless, len(pieces) - 1)
        before, after = row[: self._first], row[self._first + len(pieces) :]
        return [*before, self._delimiter.join(pieces), *emptied, *after]

    def _are_one_path(self, pieces: list[str]) -> bool:
        return all(map(resembles_path, pieces)) or (
            all(pieces) and self._search.holds_path(self._delimiter.join(pieces))
        )


def _without_padding(cells: Row, least: int) -> Row:
    """The cells less the blank ones at their end, with which a spreadsheet evens out its rows."""
    length = len(cells)
    while length > least and is_blank(cells[length - 1]):
        length -= 1
    return cells[:length]
