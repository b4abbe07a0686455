"""Which cells beside a path are more of it, where its commas or tabs have cut it apart."""

import re
from itertools import islice
from typing import Any

from holdline_cli._finding.evidence import ILLEGAL, evidence_of, holds_path, is_attempt
from holdline_cli._game.notation import DOT_NAME
from holdline_cli._game.parsing import is_in_digits
from holdline_cli._game.remarks import has_word
from holdline_cli._game.structures import path_text
from holdline_cli._support.cells import cell_text, is_blank
from holdline_cli._support.tabular import Row

_MOST_PIECES = 300


def pieces_of_path(cells: Row, room: int) -> list[str]:
    """The first cell, and those after it that carry it on. Only moves go on past the room."""
    if not room or len(cells) < 2 or is_blank(cells[1]) or is_blank(cells[0]):
        return []
    pieces = [cell_text(cells[0])]
    is_whole = holds_path(cells[0]) and not is_in_digits(pieces[0])
    if not is_whole and (has_word(pieces[0]) or not re.search("[0-9]", pieces[0])):
        return []
    for cell in islice(cells, 1, _MOST_PIECES):
        could_be_fragment = not is_whole and len(pieces) <= room
        path = ",".join(pieces)
        is_seat = is_whole and _is_label(cell, path) and cell_text(cell).isupper() != path.isupper()
        is_move = is_attempt(cell) and could_join(cell, path) and not is_seat
        if not (is_move or (could_be_fragment and _is_fragment(cell, path))):
            break
        pieces.append(cell_text(cell))
    return pieces


def _is_fragment(cell: Any, path: str) -> bool:
    """Whether a cell could be a bit of a path that has commas inside its moves, or of its typo."""
    text = path_text(cell)
    if not text or has_word(text) or (len(text) > 1 and text.isalpha() and text.istitle()):
        return False
    is_open = sum(map(path.count, "([")) > sum(map(path.count, ")]"))
    return (
        not text.isdecimal() or is_open or (path.strip()[0].isdigit() and is_in_digits(path[:40]))
    )


def could_join(cell: Any, path: Any) -> bool:
    """Whether the cell could be more of this path. Beside names, digits are a date or a score."""
    worth, _, has_only_digits = evidence_of(cell)
    return worth > 0 and (not has_only_digits or is_in_digits(path_text(path)[:40]))


def is_left_over(cell: Any, path: str, pieces: list[str], is_before: bool, is_after: bool) -> bool:
    """Whether a cell with no name could be a part of the path. One beside it is the likeliest."""
    if is_before and path and not all(map(holds_path, pieces)):  # it may be cut between its dots
        ends_in_a_dot = re.search(rf"\W{DOT_NAME}\W*$", path_text(cell)[-20:], re.IGNORECASE)
        return could_join(cell, path) or _is_fragment(cell, path) or bool(ends_in_a_dot)
    if (is_before and path) or is_after:
        return could_join(cell, path) and not _is_label(cell, path)
    worth = evidence_of(cell).worth
    return worth >= ILLEGAL or (worth > 0 and not path and not _is_label(cell, "-"))


def _is_label(cell: Any, path: str) -> bool:
    """Such as g1, or R2D2 unless the path's moves are written without dashes too."""
    text = path_text(cell)
    return text.isalnum() and (len(text) < 4 or not path[:4].isalnum())
