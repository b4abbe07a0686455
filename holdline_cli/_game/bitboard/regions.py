"""Regions: once the path has parted its two ends for good, each plays a game of its own.

It then makes no difference where the two regions lie, or which way up either is. Moving them to
opposite corners of the grid makes many classes one, which spares a search nearly half its work.
"""

from holdline_cli._game.bitboard.bits import least, lowest_alone
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    CanonicalPosition,
    are_same,
    canonicalize,
    half_turned,
    is_copyable_by_half_turn,
    reachable,
    trimmed,
)
from holdline_cli._game.bitboard.grid import NARROW_SIDE, Grid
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
    in_place = trimmed(grid, position, reachable(grid, position))
    return set_apart(grid, *_regions_of(grid, position), in_place)


def separate_regions(grid: Grid, position: Bitboard) -> list[CanonicalPosition]:
    """Each end's class, if both can move and they cannot meet. Otherwise there are none."""
    both = list(_regions_of(grid, position))
    return [] if FINISHED in both else both


def is_lost_by_mirroring(grid: Grid, position: Bitboard) -> bool:
    """Whether the mirror strategy beats the player to move, under normal rules."""
    return bool(position.ends) and can_be_copied(grid, *_regions_of(grid, position))


def can_be_copied(grid: Grid, first: CanonicalPosition, second: CanonicalPosition) -> bool:
    """Whether every move to come can be copied at the other end, given the regions' classes."""
    return are_same(first, second) | is_copyable_by_half_turn(grid, first)


def _regions_of(grid: Grid, position: Bitboard) -> tuple[CanonicalPosition, CanonicalPosition]:
    near, far = each_end_alone(position)
    first, second = regions_in_place(grid, position, reachable(grid, near), reachable(grid, far))
    return canonicalize(grid, first), canonicalize(grid, second)


def regions_in_place(
    grid: Grid, position: Bitboard, near_reach: int, far_reach: int
) -> tuple[CanonicalPosition, CanonicalPosition]:
    """Each end's region where it lies, from what it can reach. If they meet, the first is both."""
    shared = near_reach | far_reach if near_reach & far_reach else 0
    return (
        _region(grid, position, near_reach | shared),
        _region(grid, position, far_reach & ~shared),
    )


def set_apart(
    grid: Grid, first: CanonicalPosition, second: CanonicalPosition, in_place: CanonicalPosition
) -> CanonicalPosition:
    """Two regions in opposite corners of the smallest grid that has room, or else `in_place`."""
    lesser = least(first, second)
    greater = _toggled(_toggled(first, second), lesser)
    taken = greater.dots | neighbours(grid, greater.dots, grid.nothing)
    cornered = half_turned(grid, lesser, grid.last, grid.last)
    if grid.side > NARROW_SIDE:
        nearer = half_turned(grid, lesser, NARROW_SIDE - 1, NARROW_SIDE - 1)
        overhang = (greater.dots | lesser.dots) & ~grid.narrow_corner
        cornered = cornered if overhang | taken & nearer.dots else nearer
    return in_place if taken & cornered.dots else _toggled(greater, cornered)


def _region(grid: Grid, position: Bitboard, reach: int) -> CanonicalPosition:
    return trimmed(grid, Bitboard(position.free, position.ends & reach, position.crossed), reach)


def _toggled(image: CanonicalPosition, other: CanonicalPosition) -> CanonicalPosition:
    """An image with another added to it, or taken out of it again."""
    return CanonicalPosition(
        image.dots ^ other.dots, image.ends ^ other.ends, image.crossed ^ other.crossed
    )
