"""Telling titles, the header and the first game apart, at the top of a grid of cells."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.readers.finder import Finder
from holdline_cli._support.sheet import Row


class Top(NamedTuple):
    header: Row | None
    first_game: int  # The number of rows above the games.


def find_top(rows: Sequence[Row], finder: Finder) -> Top:
    """Read the top of a sample without empty rows. In doubt a row is a game, so none is lost."""
    above = list(takewhile(lambda row: not any(map(finder.holds_path, row)), rows))
    games = rows[len(above) :]
    index = _header_by_name(rows[: len(above) + 1], finder)
    if index is None:
        index = _header_by_shape(above, games, finder)
    if index is not None:
        return Top(rows[index], index + 1)
    titles = takewhile(lambda row: _is_sure_title(row, games, finder), above)
    return Top(None, len(list(titles)))


def _header_by_name(rows: Sequence[Row], finder: Finder) -> int | None:
    named = [
        index
        for index, row in enumerate(rows)
        # A header can hold something like a path, such as Q1-Q2, but only above a game.
        if any(map(finder.is_sure_name, row)) and not _is_game_named_path(rows, index, finder)
    ]
    # A title may be the one word "Path", too.
    wide = [index for index in named if len(_filled(rows[index])) > 1]
    return next(iter(wide or named), None)


def _is_game_named_path(rows: Sequence[Row], index: int, finder: Finder) -> bool:
    return index > 0 and any(map(finder.holds_path, rows[index]))


def _header_by_shape(above: list[Row], games: Sequence[Row], finder: Finder) -> int | None:
    path_index = _first_path_index(games, finder)
    width = _usual_width(games or above)
    headers = []
    for index, row in enumerate(above):
        cells = row if path_index is None else row[path_index : path_index + 1]
        if any(map(finder.meant_as_path, cells)) and (games or width == 1):
            break
        if any(map(_is_label, cells)) and _spans_the_table(row, width, finder):
            headers.append(index)
    likely = [index for index in headers if any(map(finder.is_likely_name, above[index]))]
    if likely:
        return max(likely, key=lambda index: len(_filled(above[index])))
    return next(iter(headers), None)


def _spans_the_table(row: Row, width: int, finder: Finder) -> bool:
    """Whether the row names columns, unlike a title, "Teacher:,Kim" or a numbered game."""
    cells = _filled(row)
    if width == 1:
        return not _is_comment(row)
    if any(map(finder.is_likely_name, cells)):
        return len(cells) > 1 or is_blank(row[0])
    labels = [cell for cell in cells if _is_label(cell)]
    if is_blank(row[0]) and len(labels) == width - 1:
        return True  # pandas and R leave the column of row numbers without a name.
    is_caption = len(cells) == 2 and cell_text(cells[0]).rstrip().endswith(":")
    return len(labels) > 1 and 2 * len(cells) > width and not is_caption


def _is_sure_title(row: Row, games: Sequence[Row], finder: Finder) -> bool:
    """Whether a row above games with no header is a comment, or stops short of the paths."""
    if any(map(finder.meant_as_path, row)):
        return False
    path_index = _first_path_index(games, finder) or 0
    return _is_comment(row) or (len(row) == 1 and path_index > 0)


def _first_path_index(games: Sequence[Row], finder: Finder) -> int | None:
    if not games:
        return None
    return next(index for index, cell in enumerate(games[0]) if finder.holds_path(cell))


def _usual_width(rows: Sequence[Row]) -> int:
    widths = sorted(len(_filled(row)) for row in rows)
    return widths[len(widths) // 2]


def _filled(row: Row) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def _is_label(cell: Any) -> bool:
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def _is_comment(row: Row) -> bool:
    return cell_text(row[0]).startswith("# ")
