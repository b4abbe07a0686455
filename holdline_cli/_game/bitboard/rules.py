"""The rules of Hold That Line: which lines may be drawn, what they change and who wins.

Queries run these functions as they stand, and the engine compiles the same ones. They avoid
branches and tables so that the compiler can apply them to many positions at once.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from holdline_cli._game.bitboard.bits import NOT_BOTTOM_ROW, NOT_TOP_ROW, SIDE, lowest, shift_down

LONGEST_LINE = SIDE - 1
LONGEST_GAME = SIDE * SIDE - 1

# The first seven dots of a line from bit 0, for each slope.
_COLUMN, _RISING, _ROW, _FALLING = (
    sum(1 << step * place for place in range(LONGEST_LINE))
    for step in (1, SIDE - 1, SIDE, SIDE + 1)
)

_TOP_ROW = 0x0101010101010101

_ANY_WIN = 2 * LONGEST_GAME + 1


class Bitboard(NamedTuple):
    """All of a position that matters to the rest of the game. The empty board has no ends."""

    free: int  # the dots that no line has touched
    ends: int  # the path's two ends
    crossed: int  # the cells that a diagonal runs through


class BitMove(NamedTuple):
    """A move as the places of its two bits."""

    start: int
    stop: int


def is_straight(start: int, stop: int) -> bool:
    across, down = abs((start >> 3) - (stop >> 3)), abs((start & 7) - (stop & 7))
    return across == 0 or down == 0 or across == down


def line_between(start: int, stop: int) -> tuple[int, int]:
    """The dots of a straight line, with both of its ends, and the cells that it crosses."""
    left, right = min(start, stop), max(start, stop)
    drop = (right & 7) - (left & 7)
    upright = (left >> 3) == (right >> 3)
    slope = _COLUMN if upright else _ROW if drop == 0 else _FALLING if drop > 0 else _RISING
    leading = (slope << left) & ((1 << right) - 1)
    cells = 0 if upright or drop == 0 else leading if drop > 0 else shift_down(leading, 1)
    return leading | 1 << right, cells


def after(position: Bitboard, start: int, stop: int) -> Bitboard:
    """The position after a legal move."""
    return with_line(position, start, stop, line_between(start, stop))


def with_line(position: Bitboard, start: int, stop: int, line: tuple[int, int]) -> Bitboard:
    """`after`, for a caller that has the move's `line_between` at hand."""
    dots, cells = line
    ends = position.ends ^ (1 << start) ^ (1 << stop)
    return Bitboard(position.free & ~dots, ends, position.crossed | cells)


def neighbours(dots: int, crossed: int) -> int:
    """Every dot that is one step from any of `dots`, by a step that crosses no diagonal."""
    above, below = shift_down(dots & NOT_TOP_ROW, 1), (dots & NOT_BOTTOM_ROW) << 1
    straight = above | below | dots << SIDE | shift_down(dots, SIDE)
    rightwards = (above & ~crossed | below & ~(crossed << 1)) << SIDE
    leftwards = shift_down(above, SIDE) & ~crossed | shift_down(below, SIDE) & ~(crossed << 1)
    return straight | rightwards | leftwards


def starts(position: Bitboard) -> int:
    """The dots that a line may start from: the ends, or any dot for the first line."""
    return position.ends if position.ends else position.free


def stops(position: Bitboard, start: int, max_length: int) -> int:
    """The dots that a line from `start` may stop on. A first line counts in one direction only."""
    free, crossed, dot = position.free, position.crossed, 1 << start
    from_above, from_below = free & NOT_TOP_ROW, free & NOT_BOTTOM_ROW
    found = (
        _slide(dot, 1, from_above)
        | _slide(dot, SIDE - 1, from_below & ~(crossed << SIDE))
        | _slide(dot, SIDE, free)
        | _slide(dot, SIDE + 1, from_above & ~(crossed << SIDE + 1))
    )
    if position.ends:
        found |= (
            _slide(dot, -1, from_below)
            | _slide(dot, -SIDE + 1, from_above & ~(crossed << 1))
            | _slide(dot, -SIDE, free)
            | _slide(dot, -SIDE - 1, from_below & ~crossed)
        )
    return found & _square_around(start, max_length)


def _slide(dot: int, step: int, landings: int) -> int:
    """The dots reached by repeating `step` over `landings`, in strides of one, two and four."""
    reached = dot | _moved(dot, step) & landings
    landings &= _moved(landings, step)
    reached |= _moved(reached, 2 * step) & landings
    landings &= _moved(landings, 2 * step)
    reached |= _moved(reached, 4 * step) & landings
    return reached ^ dot


def _moved(dots: int, step: int) -> int:
    return dots << step if step > 0 else shift_down(dots, -step)


def _square_around(dot: int, steps: int) -> int:
    """The dots at most `steps` from a dot, across and down."""
    column, row = dot >> 3, dot & 7
    rows = (2 << min(row + steps, 7)) - (1 << max(row - steps, 0))
    columns = shift_down(_TOP_ROW, SIDE * max(7 - column - steps, 0))
    return (columns & -1 << SIDE * max(column - steps, 0)) * rows


def each_dot(dots: int) -> Iterator[int]:
    while dots:
        yield lowest(dots)
        dots &= dots - 1


def legal_moves(position: Bitboard, max_length: int) -> list[BitMove]:
    """Every move, in the order of their names, which is also the order that breaks ties."""
    return [
        BitMove(start, stop)
        for start in each_dot(starts(position))
        for stop in each_dot(stops(position, start, max_length))
    ]


def is_over(position: Bitboard) -> bool:
    return not neighbours(starts(position), position.crossed) & position.free


def mover_wins(moves_left: int, misere: bool) -> bool:
    """Under misère rules the last line loses, so the player to move wants an even number."""
    return (moves_left & 1) != misere


def merit(moves_left_after: int, misere: bool) -> int:
    """How good a move is: the fastest win is best, and the fastest loss worst."""
    loses = mover_wins(moves_left_after, misere)
    return moves_left_after if loses else _ANY_WIN - moves_left_after


def moves_left_before(best_merit: int) -> int:
    """The `moves_left` of a position, from the merit of its best move, or -1 if it has none."""
    return 1 + min(best_merit, _ANY_WIN - best_merit)


def grundy_before(grundies_after: int) -> int:
    """The least number that is not in a set of Grundy values, given as one bit for each."""
    return lowest(~grundies_after)


def values_before(
    moves_left: Iterable[int], grundy: Iterable[int], misere: bool
) -> tuple[int, int]:
    """A position's `moves_left` and Grundy value, from those after each of its moves."""
    best = max((merit(left, misere) for left in moves_left), default=-1)
    return moves_left_before(best), grundy_before(sum({1 << value for value in grundy}))
