"""How much a cell looks like a game, and what a column's name announces."""

import contextlib
import re
from functools import lru_cache
from typing import Any, NamedTuple

from holdline_cli._game.diagram import is_like_diagram
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import DOT_NAME, LONGEST_SIDE, Move
from holdline_cli._game.parsing import LONGEST_PATH, is_in_digits, parse_path, structure_text
from holdline_cli._game.remarks import LINKING_WORD, is_move_like
from holdline_cli._game.variant import Variant
from holdline_cli._sheets.cells import cell_text, folded
from holdline_cli._sheets.sheet import Row
from holdline_cli._support.errors import IllegalMoveError, UnreadablePathError

PATH = "path"
# The others often head a column of paths, but `game` may as well number the games.
_OTHER_NAMES = "paths input_path moves move_list game games position sequence"
PATH_NAMES = {PATH, *_OTHER_NAMES.split()}

# What a cell is worth. Ways to read a file are weighed by the sum of this.
LEGAL = 1.0
UNTIDY = 0.9  # with a remark, or put together from pieces
ILLEGAL = 0.2
IN_DIGITS = 0.1  # legal, but so are some dates and scores
MISTYPED = 0.01

# What is legal on any board is legal on the largest, so a file's layout owes nothing to --size.
ANY_BOARD = GameState.start(Variant(LONGEST_SIDE, LONGEST_SIDE))

_NUMBERED = re.compile(r"(\D*?)_?([0-9]{1,3})(?:st|nd|rd|th)?_?(\D*)")
_DOT = re.compile(rf"{DOT_NAME}|[(\[]", re.IGNORECASE)
_COULD_BE_MOVES = re.compile(r"[\d-]")
_SIDE = f"(?:{'|'.join(map(str, range(1, LONGEST_SIDE + 1)))})"
# Three digits with no more than slips among them, and not those of a size, a time, a decimal or
# a year.
_DIGIT_PAIRS = re.compile(
    rf"(?!{_SIDE} ?x ?{_SIDE}$)"
    r"(?!\S*\d(?:\d\d|[:.]\d))(?:\d\. ?)?(?:[-,;/ ]{0,3}(?:[a-z][-,; ]{0,2})?\d){3}"
)
_LABEL_THEN_DOTS = re.compile(r"\w\d\d?[,;|\t] ?\w\d\d? \w\d[^,;|\t]*")  # as in g1,a1 d4 d2
_STARTS_WITH_WORD = re.compile(rf"\W*(?!{LINKING_WORD})[^\W\d_]{{3,}}+(?!\d)", re.IGNORECASE)


class Evidence(NamedTuple):
    worth: float = 0
    moves: tuple[Move, ...] = ()  # if they are legal
    is_in_digits: bool = False


_NONE = Evidence()


def path_text(path: Any) -> str:
    """A cell of any type as the text of a path. A list of moves or of pairs is one path."""
    if isinstance(path, str):
        return path.strip()
    path = path.tolist() if hasattr(path, "tolist") else path
    is_nested = isinstance(path, list | tuple | dict)
    return structure_text(path) if is_nested else cell_text(path).strip()


def evidence_of(cell: Any) -> Evidence:
    text = path_text(cell)[: LONGEST_PATH + 1]
    is_worth_parsing = _COULD_BE_MOVES.search(text, 0, 200)
    return _weighed(text) if is_worth_parsing and not text.isdecimal() else _NONE


def holds_path(cell: Any) -> bool:
    """Whether the cell reads as moves, legal or not."""
    return evidence_of(cell).worth > MISTYPED


def is_attempt(cell: Any) -> bool:
    """Whether the cell was meant as moves, unlike a note that mentions one."""
    worth = evidence_of(cell).worth
    return worth > MISTYPED or (worth > 0 and not _STARTS_WITH_WORD.match(path_text(cell)))


def only_move(cell: Any) -> Move | None:
    """The move, if the cell holds just one."""
    text = path_text(cell)
    with contextlib.suppress(UnreadablePathError):
        for form in (text, f"1. {text}"):  # a number makes one move of all the dots of a line
            if len(moves := parse_path(form).moves) == 1:
                return moves[0]
    return None


def series_in(header: Row) -> dict[str, list[int]]:
    """Columns such as `move 1`, `move 2`, in order, by what their names share."""
    found: dict[str, list[tuple[int, int]]] = {}
    for index, name in enumerate(header):
        if match := _NUMBERED.fullmatch(folded(name)):
            found.setdefault(match[1] + match[3], []).append((int(match[2]), index))
    series = {}
    for stem, members in found.items():
        numbers, indexes = zip(*sorted(members), strict=True)
        if len(numbers) > 1 and numbers[0] <= 1 and numbers[-1] - numbers[0] == len(members) - 1:
            series[stem] = list(indexes)
    return series


@lru_cache(maxsize=2048)
def _weighed(text: str) -> Evidence:
    try:
        typed = parse_path(text)
        moves = ANY_BOARD.play(typed).moves
    except UnreadablePathError:
        return _mistyped(text)
    except IllegalMoveError:
        is_on_a_board = _DOT.match(text) if text.isalnum() else _DOT.search(text)  # unlike R2D2
        return Evidence(ILLEGAL) if is_on_a_board else _mistyped(text)
    if not moves:
        return _NONE
    if _LABEL_THEN_DOTS.fullmatch(text):
        return Evidence(ILLEGAL)
    is_untidy = typed.doubt or text != text.strip(',;|"')
    worth = IN_DIGITS if is_in_digits(text) else LEGAL
    return Evidence(worth * UNTIDY if is_untidy else worth, moves, worth == IN_DIGITS)


def _mistyped(text: str) -> Evidence:
    if is_like_diagram(text):
        return _NONE
    if is_move_like(text):
        return Evidence(MISTYPED)
    return Evidence(MISTYPED, is_in_digits=True) if _DIGIT_PAIRS.match(text) else _NONE
