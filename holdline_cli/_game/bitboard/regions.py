"""Regions: once the path has parted its two ends for good, each plays a game of its own.

It then makes no difference where the two regions lie, or which way up either is. Moving them to
opposite corners of the grid makes many classes one, which spares a search nearly half its work.
"""

from holdline_cli._game.bitboard.bits import least, lowest_alone
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    CanonicalPosition,
    canonicalize,
    half_turned,
    reachable,
    trimmed,
)
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._game.bitboard.rules import Bitboard, neighbours


def each_end_alone(position: Bitboard) -> tuple[Bitboard, Bitboard]:
    """The position with its lower end only, and with its other end only."""
    near = lowest_alone(position.ends)
    return (
        Bitboard(position.free, near, position.crossed),
        Bitboard(position.free, position.ends ^ near, position.crossed),
    )


def decomposed_class(grid: Grid, position: Bitboard) -> CanonicalPosition:
    """The same game as a position, move for move, with its regions set apart."""
    near_reach, far_reach = _reaches(grid, position)
    first, second = regions_of(grid, position, near_reach, far_reach)
    return set_apart(grid, first, second, trimmed(grid, position, near_reach | far_reach))


def separate_regions(grid: Grid, position: Bitboard) -> list[CanonicalPosition]:
    """Each end's class, if both can move and they cannot meet. Otherwise there are none."""
    both = list(regions_of(grid, position, *_reaches(grid, position)))
    return [] if FINISHED in both else both


def _reaches(grid: Grid, position: Bitboard) -> tuple[int, int]:
    near, far = each_end_alone(position)
    return reachable(grid, near), reachable(grid, far)


def regions_of(
    grid: Grid, position: Bitboard, near_reach: int, far_reach: int
) -> tuple[CanonicalPosition, CanonicalPosition]:
    """Each end's class, from what it can reach. If they meet, the first is that of the whole."""
    shared = near_reach | far_reach if near_reach & far_reach else 0
    return (
        canonicalize(grid, _region(grid, position, near_reach | shared)),
        canonicalize(grid, _region(grid, position, far_reach & ~shared)),
    )


def set_apart(
    grid: Grid, first: CanonicalPosition, second: CanonicalPosition, in_place: CanonicalPosition
) -> CanonicalPosition:
    """Two regions in opposite corners, or as they lie `in_place` if they would touch there."""
    lesser = least(first, second)
    greater = _toggled(_toggled(first, second), lesser)
    cornered = half_turned(grid, lesser, grid.last, grid.last)
    touching = (greater.dots | neighbours(grid, greater.dots, grid.nothing)) & cornered.dots
    return in_place if touching else _toggled(greater, cornered)


def _region(grid: Grid, position: Bitboard, reach: int) -> CanonicalPosition:
    return trimmed(grid, Bitboard(position.free, position.ends & reach, position.crossed), reach)


def _toggled(image: CanonicalPosition, other: CanonicalPosition) -> CanonicalPosition:
    """An image with another added to it, or taken out of it again."""
    return CanonicalPosition(
        image.dots ^ other.dots, image.ends ^ other.ends, image.crossed ^ other.crossed
    )
