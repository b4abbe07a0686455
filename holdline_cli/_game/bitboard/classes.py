"""Classes: positions that are the same game from here on.

A position's class keeps the free dots that an end can still reach, the ends that can still move
and the diagonals that still block a step. That is shifted to the corner, and the least of its
eight turns and mirrors stands for them all.
"""

from typing import NamedTuple

from holdline_cli._game.bitboard.bits import (
    SIDE,
    count,
    highest,
    least,
    lowest,
    reverse_bits,
    reverse_bytes,
    shift_down,
)
from holdline_cli._game.bitboard.rules import Bitboard, BitMove, after, legal_moves, neighbours

CELLS = 0x007F7F7F7F7F7F7F


class PositionClass(NamedTuple):
    dots: int  # the free dots and the ends, together
    ends: int
    crossed: int


FINISHED = PositionClass(0, 0, 0)


def class_of(position: Bitboard) -> PositionClass:
    """The class of any position but the empty board, which has none."""
    return canonical(trimmed(position, reachable(position)))


def bitboard_of(member: PositionClass) -> Bitboard:
    """The position that stands for a class."""
    return Bitboard(member.dots ^ member.ends, member.ends, member.crossed)


def classes_after(position: Bitboard, max_length: int) -> dict[PositionClass, list[BitMove]]:
    """The classes that a position leads to, each with the moves that do it."""
    found: dict[PositionClass, list[BitMove]] = {}
    for move in legal_moves(position, max_length):
        found.setdefault(class_of(after(position, *move)), []).append(move)
    return found


def twin_move(position: Bitboard, move: BitMove, twin: Bitboard, max_length: int) -> BitMove:
    """A move in `twin` that does what a legal move does in `position`, of the same class."""
    wanted = class_of(after(position, *move))

    def does_it(other: BitMove) -> bool:
        child = after(twin, *other)
        image = trimmed(child, reachable(child))
        return count(image.dots) == count(wanted.dots) and canonical(image) == wanted

    return next(filter(does_it, legal_moves(twin, max_length)))


def reachable(position: Bitboard) -> int:
    """The ends, and the free dots that they can get to."""
    before, reach = 0, position.ends
    while reach != before:
        before, reach = reach, widened(position, reach)
    return reach


def free_in_reach(position: Bitboard) -> int:
    """How many more dots the path could still get to."""
    return count(position.free & reachable(position) if position.ends else position.free)


def widened(position: Bitboard, reach: int) -> int:
    return reach | neighbours(reach, position.crossed) & position.free


def trimmed(position: Bitboard, reach: int) -> PositionClass:
    """What still matters of a position, where it lies."""
    free = position.free & reach
    ends = position.ends & neighbours(free, position.crossed)
    return PositionClass(free | ends, ends, position.crossed & blockable(free | ends, ends))


def blockable(dots: int, ends: int) -> int:
    """The cells where one diagonal could have been drawn and the other could still be wanted."""
    free = dots ^ ends
    falling_free = free | shift_down(free, SIDE + 1)
    rising_free = shift_down(free, 1) | shift_down(free, SIDE)
    falling_whole = dots & shift_down(dots, SIDE + 1)
    rising_whole = shift_down(dots, 1) & shift_down(dots, SIDE)
    falling = falling_whole & falling_free & ~rising_free
    rising = rising_whole & rising_free & ~falling_free
    return (falling | rising) & CELLS


def canonical(image: PositionClass) -> PositionClass:
    """The least of an image's turns and mirrors, each shifted to the corner."""
    outline = image.dots if image.dots else 1
    rows = _rows_of(outline)
    left, top = lowest(outline) >> 3, lowest(rows)
    last_column, last_row = (highest(outline) >> 3) - left, highest(rows) - top
    image = _shifted(image, SIDE * left + top, 0)
    return least(
        _least_mirror(image, last_column, last_row),
        _least_mirror(_transposed(image), last_row, last_column),
    )


def is_symmetric(member: PositionClass) -> bool:
    """Whether a mirror or a half turn leaves a class as it is."""
    last_column, last_row = highest(member.dots | 1) >> 3, highest(_rows_of(member.dots | 1))
    turned = half_turned(member, last_column, last_row)
    return (
        are_same(member, turned)
        | are_same(member, _mirrored(member, last_column))
        | are_same(member, _mirrored(turned, last_column))
    )


def are_same(first: PositionClass, second: PositionClass) -> bool:
    return first.dots ^ second.dots | first.ends ^ second.ends | first.crossed ^ second.crossed == 0


def _rows_of(dots: int) -> int:
    """The rows that hold any of the dots, as a column."""
    dots |= shift_down(dots, 32)
    dots |= shift_down(dots, 16)
    return (dots | shift_down(dots, 8)) & 0xFF


def _least_mirror(image: PositionClass, last_column: int, last_row: int) -> PositionClass:
    turned = half_turned(image, last_column, last_row)
    return least(
        least(image, _mirrored(image, last_column)), least(turned, _mirrored(turned, last_column))
    )


def _shifted(image: PositionClass, places: int, cell_places: int) -> PositionClass:
    """Cells go further after a mirror, which has put their bit on another of their corners."""
    return PositionClass(
        shift_down(image.dots, places),
        shift_down(image.ends, places),
        shift_down(shift_down(image.crossed, places), cell_places),
    )


def _mirrored(image: PositionClass, last_column: int) -> PositionClass:
    mirror = PositionClass(
        reverse_bytes(image.dots), reverse_bytes(image.ends), reverse_bytes(image.crossed)
    )
    return _shifted(mirror, 56 - SIDE * last_column, SIDE)


def half_turned(image: PositionClass, last_column: int, last_row: int) -> PositionClass:
    turned = PositionClass(
        reverse_bits(image.dots), reverse_bits(image.ends), reverse_bits(image.crossed)
    )
    return _shifted(turned, 63 - SIDE * last_column - last_row, SIDE + 1)


def _transposed(image: PositionClass) -> PositionClass:
    return PositionClass(_transpose(image.dots), _transpose(image.ends), _transpose(image.crossed))


def _transpose(word: int) -> int:
    """Swap rows and columns, by swapping corners of squares of side 2, 4 and 8."""
    word = _swap(word, 0x00AA00AA00AA00AA, 7)
    word = _swap(word, 0x0000CCCC0000CCCC, 14)
    return _swap(word, 0x00000000F0F0F0F0, 28)


def _swap(word: int, lower: int, distance: int) -> int:
    differences = (word ^ shift_down(word, distance)) & lower
    return word ^ differences ^ differences << distance
