"""Regions: once the path has parted its two ends for good, each plays a game of its own.

It then makes no difference where the two regions lie, or which way up either is. Moving them to
opposite corners of the grid makes many classes one, which spares a search nearly half its work.
"""

from holdline_cli._game.bitboard.bits import SIDE, least
from holdline_cli._game.bitboard.classes import (
    PositionClass,
    canonical,
    half_turned,
    reachable,
    trimmed,
)
from holdline_cli._game.bitboard.rules import Bitboard, neighbours


def each_end_alone(position: Bitboard) -> tuple[Bitboard, Bitboard]:
    """The position with its lower end only, and with its other end only."""
    near = position.ends & -position.ends
    return (
        Bitboard(position.free, near, position.crossed),
        Bitboard(position.free, position.ends ^ near, position.crossed),
    )


def parted_class(position: Bitboard) -> PositionClass:
    """What a search takes a position for."""
    near, far = each_end_alone(position)
    return set_apart(position, reachable(near), reachable(far))


def set_apart(position: Bitboard, near_reach: int, far_reach: int) -> PositionClass:
    """The same game as a position, given what each end can reach.

    It is the position's class unless there are two regions. Those stay where they are if they
    would touch in the corners.
    """
    shared = near_reach | far_reach if near_reach & far_reach else 0
    first = canonical(_region(position, near_reach | shared))
    second = canonical(_region(position, far_reach & ~shared))
    lesser = least(first, second)
    greater = _toggled(_toggled(first, second), lesser)
    cornered = half_turned(lesser, SIDE - 1, SIDE - 1)
    touching = (greater.dots | neighbours(greater.dots, 0)) & cornered.dots
    return _region(position, near_reach | far_reach) if touching else _toggled(greater, cornered)


def _region(position: Bitboard, reach: int) -> PositionClass:
    return trimmed(Bitboard(position.free, position.ends & reach, position.crossed), reach)


def _toggled(image: PositionClass, other: PositionClass) -> PositionClass:
    """An image with another added to it, or taken out of it again."""
    return PositionClass(
        image.dots ^ other.dots, image.ends ^ other.ends, image.crossed ^ other.crossed
    )
