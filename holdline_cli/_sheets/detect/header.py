"""Telling titles, the header and the first game apart, at the top of a grid of cells."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import takewhile, zip_longest
from typing import Any, NamedTuple

from holdline_cli._game.remarks import is_move_like
from holdline_cli._sheets.cells import cell_at, cell_text, folded, is_blank
from holdline_cli._sheets.detect.evidence import (
    PATH_NAMES,
    evidence_of,
    holds_path,
    is_attempt,
    series_in,
)
from holdline_cli._sheets.inputs import NumberedRows
from holdline_cli._sheets.sheet import Row

MOST_ROWS_AT_THE_TOP = 100

_USUAL_NAMES = PATH_NAMES | {
    *("name", "id", "player", "student", "class", "date", "move", "move_1", "played"),
    *("opening", "note", "notes", "result", "winner", "size", "turn"),
}
_EXAMPLE = re.compile(r"\b(?:example|sample|format|like|e\.g)\b", re.IGNORECASE)


class Fit(IntEnum):
    """How surely a row names the columns."""

    NONE = 0
    NARROW = 1  # `path` alone above wider rows, which may be a title
    BY_SHAPE = 2
    USUAL_NAMES = 3
    PATH_SYNONYM = 4
    PATH = 5


class Top(NamedTuple):
    body: NumberedRows  # the first games
    header: Row | None = None
    fit: Fit = Fit.NONE
    above: Sequence[tuple[int, Row]] = ()  # the titles and the header

    @property
    def end(self) -> int:
        return self.above[-1][0] if self.above else 0

    @property
    def titles(self) -> list[Row]:
        return [row for _, row in (self.above[:-1] if self.header else self.above)]

    def names(self, last: int = 0) -> Row:
        """The header, as wide as the rows below it."""
        width = max(last + 1, len(self.header or ()), *(len(row) for _, row in self.body))
        return [cell_at(self.header, index) for index in range(width)]


def find_top(numbered: NumberedRows, column: int, wanted: str) -> Top:
    """Find the titles and the header, supposing that the paths are in `column`.

    `wanted` is the name to look for. In doubt, a row is taken for a game.
    """
    rows = [row for _, row in numbered[:MOST_ROWS_AT_THE_TOP]]
    games = [row for row in rows if evidence_of(cell_at(row, column)).worth]
    widths = sorted(len(_filled(row)) for row in games or rows)
    best = Top(numbered)
    examples: list[Row] = []
    for index, row in enumerate(rows):
        fit = _fit(row, column, widths[len(widths) // 2], wanted, is_first=not index)
        if fit > best.fit and all(_is_example(each, row, fit, examples) for each in examples):
            if not examples or any(_has_moves(below, column) for below in rows[index + 1 :]):
                best = Top(numbered[index + 1 :], row, fit, numbered[: index + 1])
        elif best.fit > Fit.BY_SHAPE and index == len(best.above) and _repeats(row, best, column):
            names = [upper or lower for upper, lower in zip_longest(best.header or (), row)]
            best = Top(numbered[index + 1 :], names, best.fit, numbered[: index + 1])
        elif not fit and _has_moves(row, column):
            examples.append(row)
            if len(examples) > 3 or (best.fit > Fit.BY_SHAPE and not _is_caption(row)):
                break
    # With no header, a title is a comment, or stops short of the paths.
    titles = len(list(takewhile(lambda row: _is_comment(row) or _is_short(row, column), rows[:-1])))
    return best if best.header else Top(numbered[titles:], above=numbered[:titles])


def _fit(row: Row, column: int, width: int, wanted: str, is_first: bool) -> Fit:
    cells = _filled(row)
    own = cell_at(row, column)
    names = {folded(cell) for cell in cells if isinstance(cell, str) and len(cell) < 1000}
    is_wide = len(cells) > 1 or width == 1 or is_blank(row[0])
    has_path = any(map(_is_game, cells))
    if wanted in names and (is_first or not has_path):
        return Fit.PATH if is_wide else Fit.NARROW
    mentions_moves = is_move_like(cell_text(own)) and not _EXAMPLE.search(cell_text(own))
    is_remark = _is_comment(row) and 1 in (width, len(cells))
    if is_attempt(own) or mentions_moves or is_remark or has_path:
        return Fit.NONE
    if not _is_label(own):
        starts_series = any(series[0] == column for series in series_in(row).values())
        return Fit.BY_SHAPE if starts_series else Fit.NONE
    if is_wide and names & _USUAL_NAMES:
        return Fit.PATH_SYNONYM if folded(own) in PATH_NAMES else Fit.USUAL_NAMES
    labels = sum(map(_is_label, cells))
    has_index = is_blank(row[0]) and labels == width - 1  # which pandas and R leave unnamed
    is_caption = len(cells) == 2 and cell_text(cells[0]).rstrip().endswith(":")
    is_full = width == 1 or has_index or (labels > 1 and 2 * len(cells) > width and not is_caption)
    return Fit.BY_SHAPE if is_full and not any(map(holds_path, cells)) else Fit.NONE


def _repeats(row: Row, top: Top, column: int) -> bool:
    """Whether a row continues a header, as it does where a cell is merged over two rows."""
    return _is_label(name := cell_at(row, column)) and name == cell_at(top.header, column)


def _is_example(row: Row, header: Row, fit: Fit, alike: list[Row]) -> bool:
    """Whether a row with moves is a title above this header, and not a game."""
    if _is_caption(row):
        return fit > Fit.BY_SHAPE or not _is_caption(header)
    if len(_filled(row)) == 1 < len(_filled(header)):
        return True
    if not any(map(holds_path, row)):
        return fit > Fit.BY_SHAPE
    return alike == [row] and sum(folded(cell) in _USUAL_NAMES for cell in header) > 1


def _has_moves(row: Row, column: int) -> bool:
    is_path = evidence_of(cell_at(row, column)).worth > 0
    return is_path or is_move_like(",".join(map(cell_text, row[:50])))


def _is_short(row: Row, column: int) -> bool:
    return len(row) == 1 and column > 0 and not _has_moves(row, column)


def _is_game(cell: Any) -> bool:
    return bool((found := evidence_of(cell)).moves) and not found.is_in_digits


def _is_caption(row: Row) -> bool:
    first = cell_text(_filled(row)[0])
    is_marked = _EXAMPLE.search(first) or re.match(r"[^\d:]+:", first) or _is_comment(row)
    return bool(is_marked) and not holds_path(first)


def _filled(row: Row) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def _is_label(cell: Any) -> bool:
    """Whether a cell is words, and not a mistyped path in digits."""
    is_text = isinstance(cell, str) and any(map(str.isalpha, cell))
    return is_text and not evidence_of(cell).is_in_digits


def _is_comment(row: Row) -> bool:
    return cell_text(row[0]).startswith("# ")
