"""Canonical positions. Those that are the same game from here on form a class, and share one.

A canonical position keeps the free dots that an end can still reach, the ends that can still move
and the diagonals that still block a step. That is shifted to the corner, and the least of its eight
turns and mirrors is taken.
"""

from functools import lru_cache
from typing import NamedTuple

from holdline_cli._game.bitboard.bits import (
    column_and_row,
    count,
    half_turn,
    highest,
    least,
    lowest,
    mirror,
    shift_down,
    transpose,
)
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._game.bitboard.rules import Bitboard, BitMove, after, legal_moves, neighbours


class CanonicalPosition(NamedTuple):
    dots: int  # the free dots and the ends, together
    ends: int
    crossed: int


class Placement(NamedTuple):
    """Where a class lies in a position. It is mirrored, then transposed, and then shifted.

    A mirror is the column or the row that changes places with the first, or 0 for no mirror.
    """

    column_mirror: int
    row_mirror: int
    is_transposed: bool
    left: int
    top: int


FINISHED = CanonicalPosition(0, 0, 0)


def class_of(grid: Grid, position: Bitboard) -> CanonicalPosition:
    """The canonical position. One with no ends is in no table or proof, and no kernel takes it."""
    return canonicalize(grid, trimmed(grid, position, in_play(grid, position)))


def bitboard_of(canonical: CanonicalPosition) -> Bitboard:
    """A canonical position in the form that the rules take."""
    return Bitboard(canonical.dots ^ canonical.ends, canonical.ends, canonical.crossed)


def classes_after(
    grid: Grid, position: Bitboard, max_length: int
) -> dict[CanonicalPosition, list[BitMove]]:
    """The classes that a position leads to, each with the moves that do it."""
    found: dict[CanonicalPosition, list[BitMove]] = {}
    for move in legal_moves(grid, position, max_length):
        found.setdefault(class_of(grid, after(grid, position, *move)), []).append(move)
    return found


def equivalent_move(
    grid: Grid, position: Bitboard, move: BitMove, same_class: Bitboard, max_length: int
) -> BitMove:
    """The move in `same_class` that does what `move` does in `position`."""
    wanted = class_of(grid, after(grid, position, *move))

    def does_it(other: BitMove) -> bool:
        child = after(grid, same_class, *other)
        image = trimmed(grid, child, reachable(grid, child))
        return count(image.dots) == count(wanted.dots) and canonicalize(grid, image) == wanted

    return next(filter(does_it, legal_moves(grid, same_class, max_length)))


def reachable(grid: Grid, position: Bitboard) -> int:
    """The ends, and the free dots that they can get to."""
    before, reach = 0, position.ends
    while reach != before:
        before, reach = reach, widened(grid, position, reach)
    return reach


def in_play(grid: Grid, position: Bitboard) -> int:
    """What is `reachable`, or with no ends yet, the dots that a first line could touch."""
    if position.ends:
        return reachable(grid, position)
    return position.free & neighbours(grid, position.free, position.crossed)


def free_in_reach(grid: Grid, position: Bitboard) -> int:
    """How many more dots the path could still get to."""
    return count(position.free & in_play(grid, position))


def widened(grid: Grid, position: Bitboard, reach: int) -> int:
    return reach | neighbours(grid, reach, position.crossed) & position.free


def trimmed(grid: Grid, position: Bitboard, reach: int) -> CanonicalPosition:
    """What still matters of a position, where it lies."""
    free = position.free & reach
    ends = position.ends & neighbours(grid, free, position.crossed)
    return CanonicalPosition(
        free | ends, ends, position.crossed & blockable(grid, free | ends, ends)
    )


def blockable(grid: Grid, dots: int, ends: int) -> int:
    """The cells where one diagonal could have been drawn and the other could still be wanted."""
    free = dots ^ ends
    falling_free = free | shift_down(free, grid.side + 1)
    rising_free = shift_down(free, 1) | shift_down(free, grid.side)
    falling_whole = dots & shift_down(dots, grid.side + 1)
    rising_whole = shift_down(dots, 1) & shift_down(dots, grid.side)
    falling = falling_whole & falling_free & ~rising_free
    rising = rising_whole & rising_free & ~falling_free
    return (falling | rising) & grid.cells


def canonicalize(grid: Grid, image: CanonicalPosition) -> CanonicalPosition:
    """The least of an image's turns and mirrors, each shifted to the corner."""
    left, top, last_column, last_row = _extent(grid, image)
    image = _shifted(image, grid.side * left + top, 0)
    return least(
        _least_mirror(grid, image, last_column, last_row),
        _least_mirror(grid, _transposed(grid, image), last_row, last_column),
    )


def placed_class(grid: Grid, position: Bitboard) -> tuple[CanonicalPosition, Placement]:
    """The class of a position with ends, and where it lies."""
    image = trimmed(grid, position, reachable(grid, position))
    left, top, last_column, last_row = _extent(grid, image)
    image = _shifted(image, grid.side * left + top, 0)
    canonical, column_mirror, row_mirror, is_transposed = _least_image(
        grid, image, last_column, last_row
    )
    return canonical, Placement(column_mirror, row_mirror, is_transposed, left, top)


@lru_cache(maxsize=1 << 16)  # most moves lead to a few small classes
def _least_image(
    grid: Grid, image: CanonicalPosition, last_column: int, last_row: int
) -> tuple[CanonicalPosition, int, int, bool]:
    images = []
    for is_transposed in (False, True):
        turned = half_turned(grid, image, last_column, last_row)
        images += [
            (image, 0, 0, is_transposed),
            (_mirrored(grid, image, last_column), last_column, 0, is_transposed),
            (turned, last_column, last_row, is_transposed),
            (_mirrored(grid, turned, last_column), 0, last_row, is_transposed),
        ]
        image, last_column, last_row = _transposed(grid, image), last_row, last_column
    return min(images)


def _extent(grid: Grid, image: CanonicalPosition) -> tuple[int, int, int, int]:
    """Its first column and row, and its last ones counted from those."""
    outline = image.dots if image.dots else grid.one
    rows = _rows_of(grid, outline)
    left, top = column_and_row(grid, lowest(outline))[0], lowest(rows)
    return left, top, column_and_row(grid, highest(outline))[0] - left, highest(rows) - top


def is_symmetric(grid: Grid, canonical: CanonicalPosition) -> bool:
    """Whether a mirror or a half turn leaves a class as it is."""
    last_column = column_and_row(grid, highest(canonical.dots | 1))[0]
    turned = half_turned(grid, canonical, last_column, highest(_rows_of(grid, canonical.dots | 1)))
    return (
        are_same(canonical, turned)
        | are_same(canonical, _mirrored(grid, canonical, last_column))
        | are_same(canonical, _mirrored(grid, turned, last_column))
    )


def is_copyable_by_half_turn(grid: Grid, canonical: CanonicalPosition) -> bool:
    """Whether a half turn leaves a class as it is, and no line can reach its centre.

    The turned image of any line can then be drawn from the other end, which restores the symmetry.
    """
    _, _, last_column, last_row = _extent(grid, canonical)
    turned = half_turned(grid, canonical, last_column, last_row)
    # The dots nearest to the centre are the corners of a cell, two neighbours, or a single one.
    corner = grid.one << grid.side * (last_column >> 1) + (last_row >> 1)
    nearest = corner | corner << (last_row & 1)
    nearest |= nearest << grid.side * (last_column & 1)
    is_crossed = bool(last_column & last_row & 1) & bool(canonical.crossed & corner)
    is_shut = is_crossed | (not nearest & (canonical.dots ^ canonical.ends))
    return (count(canonical.ends) == 2) & is_shut & are_same(canonical, turned)


def are_same(first: CanonicalPosition, second: CanonicalPosition) -> bool:
    return not first.dots ^ second.dots | first.ends ^ second.ends | first.crossed ^ second.crossed


def _rows_of(grid: Grid, dots: int) -> int:
    """The rows that hold any of the dots, as a column."""
    side = grid.side
    if side > 8:
        dots |= shift_down(dots, 8 * side)
    dots |= shift_down(dots, 4 * side)
    dots |= shift_down(dots, 2 * side)
    return (dots | shift_down(dots, side)) & (1 << side) - 1


def _least_mirror(
    grid: Grid, image: CanonicalPosition, last_column: int, last_row: int
) -> CanonicalPosition:
    turned = half_turned(grid, image, last_column, last_row)
    return least(
        least(image, _mirrored(grid, image, last_column)),
        least(turned, _mirrored(grid, turned, last_column)),
    )


def _shifted(image: CanonicalPosition, places: int, cell_places: int) -> CanonicalPosition:
    """Shift an image. Cells need `cell_places` more after a mirror, which moves their corner."""
    return CanonicalPosition(
        shift_down(image.dots, places),
        shift_down(image.ends, places),
        shift_down(shift_down(image.crossed, places), cell_places),
    )


def _mirrored(grid: Grid, image: CanonicalPosition, last_column: int) -> CanonicalPosition:
    mirrored = CanonicalPosition(
        mirror(grid, image.dots), mirror(grid, image.ends), mirror(grid, image.crossed)
    )
    return _shifted(mirrored, grid.side * (grid.last - last_column), grid.side)


def half_turned(
    grid: Grid, image: CanonicalPosition, last_column: int, last_row: int
) -> CanonicalPosition:
    turned = CanonicalPosition(
        half_turn(grid, image.dots), half_turn(grid, image.ends), half_turn(grid, image.crossed)
    )
    places = grid.side * (grid.last - last_column) + grid.last - last_row
    return _shifted(turned, places, grid.side + 1)


def _transposed(grid: Grid, image: CanonicalPosition) -> CanonicalPosition:
    return CanonicalPosition(
        transpose(grid, image.dots), transpose(grid, image.ends), transpose(grid, image.crossed)
    )
