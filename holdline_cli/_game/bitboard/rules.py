"""The rules of Hold That Line: which lines may be drawn, what they change and who wins.

Queries run these functions as they stand, and the engine compiles the same ones. They avoid
branches and tables so that the compiler can apply them to many positions at once.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from holdline_cli._game.bitboard.bits import column_and_row, highest, lowest, shift_down
from holdline_cli._game.bitboard.grid import Grid

LONGEST_GAME = 127  # more moves than any board has dots
TOP_SCORE = 2 * LONGEST_GAME + 1


class Bitboard(NamedTuple):
    """All of a position that matters to the rest of the game. A first line makes the ends."""

    free: int  # the dots that no line has touched
    ends: int  # the path's two ends. A diagram may have just one
    crossed: int  # the cells that a diagonal runs through


class BitMove(NamedTuple):
    """A move as the places of its two bits."""

    start: int
    stop: int


def is_straight(grid: Grid, start: int, stop: int) -> bool:
    across, down = _across_and_down(grid, start, stop)
    return across == 0 or down == 0 or abs(across) == abs(down)


def _across_and_down(grid: Grid, start: int, stop: int) -> tuple[int, int]:
    first, last = column_and_row(grid, start), column_and_row(grid, stop)
    return last[0] - first[0], last[1] - first[1]


def line_between(grid: Grid, start: int, stop: int) -> tuple[int, int]:
    """The dots of a straight line, with both of its ends, and the cells that it crosses."""
    left, right = min(start, stop), max(start, stop)
    across, down = _across_and_down(grid, left, right)
    slanting = grid.falling if down > 0 else grid.rising
    slope = grid.upright if across == 0 else grid.level if down == 0 else slanting
    leading = (slope << left) & ((grid.one << right) - 1)
    cells = 0 if across == 0 or down == 0 else leading if down > 0 else shift_down(leading, 1)
    return leading | grid.one << right, cells


def after(grid: Grid, position: Bitboard, start: int, stop: int) -> Bitboard:
    """The position after a legal move."""
    return with_line(grid, position, start, stop, line_between(grid, start, stop))


def with_line(
    grid: Grid, position: Bitboard, start: int, stop: int, line: tuple[int, int]
) -> Bitboard:
    """`after`, for a caller that has the move's `line_between` at hand."""
    dots, cells = line
    ends = position.ends ^ (grid.one << start) ^ (grid.one << stop)
    return Bitboard(position.free & ~dots, ends, position.crossed | cells)


def neighbours(grid: Grid, dots: int, crossed: int) -> int:
    """Every dot that is one step from any of `dots`, by a step that crosses no diagonal."""
    above, below = shift_down(dots & grid.not_top_row, 1), (dots & grid.not_bottom_row) << 1
    side = grid.side
    open_below = ~(crossed << 1)
    rightwards = (dots | above & ~crossed | below & open_below) << side
    leftwards = shift_down(dots | above & ~(crossed << side) | below & ~(crossed << side + 1), side)
    return above | below | rightwards | leftwards


def starts(position: Bitboard) -> int:
    """The dots that a line may start from: the ends, or any dot for the first line."""
    return position.ends if position.ends else position.free


def stops(grid: Grid, position: Bitboard, start: int, max_length: int) -> int:
    """The dots that a line from `start` may stop on. A first line counts in one direction only."""
    free = position.free
    crossed = position.crossed
    dot = grid.one << start
    side = grid.side
    from_above, from_below = free & grid.not_top_row, free & grid.not_bottom_row
    found = (
        _slide(grid, dot, 1, from_above)
        | _slide(grid, dot, side - 1, from_below & ~(crossed << side))
        | _slide(grid, dot, side, free)
        | _slide(grid, dot, side + 1, from_above & ~(crossed << side + 1))
    )
    if position.ends:
        found |= (
            _slide(grid, dot, -1, from_below)
            | _slide(grid, dot, -side + 1, from_above & ~(crossed << 1))
            | _slide(grid, dot, -side, free)
            | _slide(grid, dot, -side - 1, from_below & ~crossed)
        )
    return found if max_length >= grid.last else found & _square_around(grid, start, max_length)


def _slide(grid: Grid, dot: int, step: int, landings: int) -> int:
    """The dots reached by repeating `step` over `landings`, in strides that double."""
    reached = dot | _moved(dot, step) & landings
    landings &= _moved(landings, step)
    reached |= _moved(reached, 2 * step) & landings
    landings &= _moved(landings, 2 * step)
    reached |= _moved(reached, 4 * step) & landings
    if grid.last > 1 + 2 + 4:
        reached |= _moved(reached, 4 * step) & landings
    return reached ^ dot


def _moved(dots: int, step: int) -> int:
    return dots << step if step > 0 else shift_down(dots, -step)


def _square_around(grid: Grid, dot: int, steps: int) -> int:
    """The dots at most `steps` from a dot, across and down."""
    column, row = column_and_row(grid, dot)
    return _band(grid, grid.top_row, 1, row, steps) & _band(
        grid, grid.one, grid.side, column, steps
    )


def _band(grid: Grid, first: int, stride: int, middle: int, steps: int) -> int:
    """The rows or the columns that are near one, from the first bits of the first of them."""
    low, high = max(middle - steps, 0), min(middle + steps, grid.last)
    return (first << stride * high << stride) - (first << stride * low)


def first_dot(grid: Grid, dots: int) -> int:
    """The lowest dot of a set, or any dot if the set is empty."""
    return lowest(dots) & grid.bits - 1


def both_ends(grid: Grid, position: Bitboard) -> tuple[int, int]:
    """The lower end and the higher. With fewer than two ends, the second is not the greater."""
    return first_dot(grid, position.ends), highest(position.ends | 1)


def stops_of_ends(grid: Grid, position: Bitboard, max_length: int) -> tuple[int, int]:
    near, far = both_ends(grid, position)
    far_stops = stops(grid, position, far, max_length) if far > near else grid.nothing
    return stops(grid, position, near, max_length), far_stops


def each_dot(dots: int) -> Iterator[int]:
    while dots:
        yield lowest(dots)
        dots &= dots - 1


def legal_moves(grid: Grid, position: Bitboard, max_length: int) -> list[BitMove]:
    """Every move, in the order of their names, which is also the order that breaks ties."""
    return [
        BitMove(start, stop)
        for start in each_dot(starts(position))
        for stop in each_dot(stops(grid, position, start, max_length))
    ]


def is_over(grid: Grid, position: Bitboard) -> bool:
    return not neighbours(grid, starts(position), position.crossed) & position.free


def mover_wins(moves_left: int, misere: bool) -> bool:
    """Under misère rules the last line loses, so the player to move wants an even number."""
    return (moves_left & 1) != misere


def move_score(moves_left_after: int, misere: bool) -> int:
    """How good a move is: the fastest win is best, and the fastest loss worst."""
    loses = mover_wins(moves_left_after, misere)
    return moves_left_after if loses else TOP_SCORE - moves_left_after


def moves_left_before(best_score: int) -> int:
    """A position's `moves_left`, from the score of its best move, or from -1 if it has none."""
    return 1 + min(best_score, TOP_SCORE - best_score)


def grundy_before(grundies_after: int) -> int:
    """The least number that is not in a set of Grundy values, given as one bit for each."""
    return lowest(~grundies_after)


def values_before(
    moves_left: Iterable[int], grundy: Iterable[int], misere: bool
) -> tuple[int, int]:
    """A position's `moves_left` and Grundy value, from those after each of its moves."""
    best = max((move_score(left, misere) for left in moves_left), default=-1)
    return moves_left_before(best), grundy_before(sum({1 << value for value in grundy}))
