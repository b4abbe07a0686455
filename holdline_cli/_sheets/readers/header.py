"""Telling titles, the header and the first game apart, at the top of a grid of cells."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import islice, takewhile
from typing import Any, NamedTuple

from holdline_cli._game.remarks import is_move_like
from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.readers.evidence import UNTIDY, evidence_of, holds_path, is_attempt
from holdline_cli._sheets.readers.input_sheet import cell_at
from holdline_cli._sheets.readers.names import PATH, PATH_SYNONYMS, folded, numbered_series
from holdline_cli._support.tabular import Row

_USUAL_NAMES = PATH_SYNONYMS | {
    *(PATH, "name", "id", "player", "student", "class", "date", "move", "move_1", "played"),
    *("opening", "note", "notes", "result", "winner", "size", "turn"),
}
_EXAMPLE = re.compile(r"\b(?:example|sample|format|like|e\.g)\b", re.IGNORECASE)
_MOST_EXAMPLES = 3

MOST_ROWS_AT_THE_TOP = 100


class Fit(IntEnum):
    """How surely a row names the columns."""

    NONE = 0
    NARROW = 1  # `path` alone above wider rows, which may be a title
    BY_SHAPE = 2
    USUAL_NAMES = 3
    PATH_SYNONYM = 4
    PATH = 5


class Top(NamedTuple):
    length: int = 0  # the number of rows above the games
    header: Row | None = None
    fit: Fit = Fit.NONE


def find_top(rows: Sequence[Row], column: int, wanted: str) -> Top:
    """The top, if the paths are in this column. In doubt a row is a game, so that none is lost.

    `wanted` is the name that settles it: `path`, or the one that the user gave.
    """
    games = [row for row in rows[:MOST_ROWS_AT_THE_TOP] if evidence_of(cell_at(row, column)).worth]
    widths = sorted(len(_filled(row)) for row in games or rows)
    best, passed = Top(), list[Row]()
    for index, row in enumerate(rows[:MOST_ROWS_AT_THE_TOP]):
        fit = _fit(row, column, widths[len(widths) // 2], wanted, is_first=not index)
        if fit > best.fit and all(_is_example(above, row, fit, len(passed)) for above in passed):
            below = islice(rows, index + 1, None)
            if not passed or any(_has_moves(each, column) for each in below):
                best = Top(index + 1, row, fit)
        elif not fit and _has_moves(row, column):
            passed.append(row)
            if len(passed) > _MOST_EXAMPLES or (best.fit > Fit.BY_SHAPE and not _is_caption(row)):
                break
    if best.header:
        return best
    return Top(len(list(takewhile(lambda row: _is_sure_title(row, column), rows[:-1]))))


def _fit(row: Row, column: int, width: int, wanted: str, is_first: bool) -> Fit:
    cells, own = _filled(row), cell_at(row, column)
    names = {folded(cell) for cell in cells if isinstance(cell, str) and len(cell) < 1000}
    is_wide = len(cells) > 1 or width == 1 or is_blank(row[0])
    if wanted in names and (is_first or not any(map(_is_game, cells))):
        return Fit.PATH if is_wide else Fit.NARROW
    mentions_moves = is_move_like(cell_text(own)) and not _EXAMPLE.search(cell_text(own))
    if is_attempt(own) or mentions_moves or (_is_comment(row) and 1 in (width, len(cells))):
        return Fit.NONE
    if not _is_label(own):
        starts_series = any(series[0] == column for series in numbered_series(row).values())
        return Fit.BY_SHAPE if starts_series else Fit.NONE
    if any(map(_is_game, cells)):
        return Fit.NONE
    if is_wide and names & _USUAL_NAMES:
        return Fit.PATH_SYNONYM if folded(own) in PATH_SYNONYMS else Fit.USUAL_NAMES
    if any(map(holds_path, cells)):
        return Fit.NONE
    labels = sum(map(_is_label, cells))
    if width == 1 or (is_blank(row[0]) and labels == width - 1):
        return Fit.BY_SHAPE  # pandas and R leave the column of row numbers without a name
    is_caption = len(cells) == 2 and cell_text(cells[0]).rstrip().endswith(":")
    return Fit.BY_SHAPE if labels > 1 and 2 * len(cells) > width and not is_caption else Fit.NONE


def _is_example(row: Row, header: Row, fit: Fit, count: int) -> bool:
    """Whether one of `count` rows with moves is a title above this header, and not a game."""
    if _is_caption(row):
        return fit > Fit.BY_SHAPE or not _is_caption(header)
    if len(_filled(row)) == 1 < len(_filled(header)):
        return True
    if not any(map(holds_path, row)):
        return fit > Fit.BY_SHAPE
    return count == 1 and sum(folded(cell) in _USUAL_NAMES for cell in header) > 1


def _is_sure_title(row: Row, column: int) -> bool:
    """Whether a row above games with no header is a comment, or stops short of the paths."""
    return _is_comment(row) or (len(row) == 1 and column > 0 and not _has_moves(row, column))


def _has_moves(row: Row, column: int) -> bool:
    return bool(evidence_of(cell_at(row, column)).worth) or is_move_like(
        ",".join(map(cell_text, row[:50]))
    )


def _is_game(cell: Any) -> bool:
    return evidence_of(cell).worth >= UNTIDY


def _is_caption(row: Row) -> bool:
    first = cell_text(_filled(row)[0])
    is_marked = _EXAMPLE.search(first) or re.match(r"[^\d:]+:", first) or _is_comment(row)
    return bool(is_marked) and not holds_path(first)


def _filled(row: Row) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def _is_label(cell: Any) -> bool:
    """Words, and not a mistyped path in digits."""
    is_text = isinstance(cell, str) and any(map(str.isalpha, cell))
    return is_text and not evidence_of(cell).is_in_digits


def _is_comment(row: Row) -> bool:
    return cell_text(row[0]).startswith("# ")
