"""A game so far: typed lines checked against the rules, with the cause when one is illegal."""

from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from holdline_cli._game.bitboard.bits import count, lowest
from holdline_cli._game.bitboard.rules import (
    Move,
    Position,
    after,
    each_dot,
    is_over,
    is_straight,
    line_between,
)
from holdline_cli._game.notation import Point, dot_name, move_name, point_name
from holdline_cli._game.parsing import Line, TypedPath, parse_path
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import IllegalMoveError, UnreadablePathError

_line_between = cache(line_between)


class History(NamedTuple):
    variant: Variant
    moves: tuple[Move, ...]
    position: Position

    @classmethod
    def empty(cls, variant: Variant) -> "History":
        return cls(variant, (), variant.empty_board)

    def then(self, move: Move) -> "History":
        """The game after a legal move."""
        return History(self.variant, (*self.moves, move), after(self.position, *move))

    def stages(self) -> list["History"]:
        """The game after each number of moves, from none to all."""
        return list(accumulate(self.moves, History.then, initial=History.empty(self.variant)))


def read_path(text: str, variant: Variant, notation: str | None = None) -> History:
    return extended(History.empty(variant), parse_path(text), notation)


def extended(history: History, typed: TypedPath, notation: str | None = None) -> History:
    """The game after the typed lines. Errors name them in the notation they were typed in."""
    typed_in = _pair_order(history.variant, notation) if typed.in_pairs else "a1"
    for start, stop in typed.lines:
        line = (Point(*start[::-1]), Point(*stop[::-1])) if typed_in == "rc" else (start, stop)
        move = _as_move(history, line)
        cause = _fault(history, move, typed_in) if move else _off_board(history.variant, typed_in)
        if cause or not move:
            number = len(history.moves) + 1
            cause = "comes after the game's end" if is_over(history.position) else cause
            name = "-".join(point_name(point, typed_in) for point in line)
            raise IllegalMoveError(f"move {number} ({name}) {cause}", number)
        history = history.then(move)
    return history


def _pair_order(variant: Variant, notation: str | None) -> str:
    if notation in ("xy", "rc"):
        return notation
    if variant.width != variant.height:
        raise UnreadablePathError(
            f"on a {variant.size} board, number pairs could be (x,y) or (row,column): "
            "add --notation xy or --notation rc"
        )
    return "xy"


def _as_move(history: History, line: Line) -> Move | None:
    """The line, turned to run from an end if it was written backwards. None if off the board."""
    move, ends = _on_board(line, history.variant), history.position.ends
    if move and (not ends >> move.start & 1 if ends else move.stop < move.start):
        return Move(move.stop, move.start)
    return move


@lru_cache(maxsize=1 << 13)
def _on_board(line: Line, variant: Variant) -> Move | None:
    if all(0 <= column < variant.width and 0 <= row < variant.height for column, row in line):
        return Move(line[0].dot, line[1].dot)
    return None


def _off_board(variant: Variant, notation: str) -> str:
    origin = "" if notation == "a1" else " and counts from 0"
    return f"goes off the board, which is {variant.size}{origin}"


def _fault(history: History, move: Move, notation: str) -> str | None:
    """Why a line on the board may not be drawn, or None if it may."""
    position, (start, stop) = history.position, move
    if start == stop:
        return "is no line: it starts and stops on the same dot"
    if not is_straight(start, stop):
        return "is not straight: a line is horizontal, vertical or at 45 degrees"
    if position.ends and not position.ends >> start & 1:
        ends = " and ".join(dot_name(end, notation) for end in each_dot(position.ends))
        return f"does not start from an end of the path: the ends are {ends}"
    dots, cells = _line_between(start, stop)
    if used := dots & ~position.free & ~(1 << start):
        if used >> stop & 1:
            return f"lands on {dot_name(stop, notation)}, a dot already used"
        return f"passes through {dot_name(lowest(used), notation)}, a dot already used"
    if crossing := cells & position.crossed:
        drawn = next(drawn for drawn in history.moves if _line_between(*drawn)[1] & crossing)
        return f"crosses the line {move_name(drawn, notation)}"
    if (steps := count(dots) - 1) > history.variant.max_length:
        return f"is {steps} steps long, and the longest line is {history.variant.max_length}"
    return None
