"""Which move to try first. This decides how long a search takes, and never its answer."""

from collections.abc import Mapping
from functools import lru_cache

from holdline_cli._engine.batch import stops_of_ends
from holdline_cli._engine.compiler import inlined
from holdline_cli._game.bitboard.bits import count, shift_down
from holdline_cli._game.bitboard.classes import (
    PositionClass,
    bitboard_of,
    classes_after,
    is_symmetric,
)
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._game.bitboard.layout import longest_line, move_of
from holdline_cli._game.bitboard.rules import Bitboard, BitMove
from holdline_cli._game.variant import Variant


@inlined
def difficulty(grid: Grid, member: PositionClass, max_length: int) -> int:
    """How hard it looks to prove a class lost. It picks the best moves shown, and those of proofs.

    A symmetric class is left by a mirror reply, which wins more often than other moves do.
    """
    near, far = stops_of_ends(grid, bitboard_of(member), max_length)
    return (
        _room(grid, member, near | far)
        + count(near & far)
        + (0 if is_symmetric(grid, member) else 20)
    )


@inlined
def parted_difficulty(
    grid: Grid, member: PositionClass, are_twins: bool, are_joined: bool, max_length: int
) -> int:
    """The same within a search, which knows whether the ends are parted, and into twins."""
    near, far = stops_of_ends(grid, bitboard_of(member), max_length)
    unparted = are_joined * (-10 if is_symmetric(grid, member) else 10)
    return _room(grid, member, near | far) + unparted + (10 if are_twins else 60)


@inlined
def _room(grid: Grid, member: PositionClass, replies: int) -> int:
    """Few dots, few replies and little open space make short proofs. The weights are fitted."""
    pairs = member.dots & shift_down(member.dots, 1)
    squares = pairs & shift_down(pairs, grid.side)
    return 3 * count(member.dots ^ member.ends) + 4 * count(replies) + 2 * count(squares)


@lru_cache(maxsize=256)  # a search in rounds comes back to its positions
def likeliest_first(position: Bitboard, variant: Variant) -> Mapping[PositionClass, list[BitMove]]:
    """Each class after a move with its moves, in an order that depends on the position alone."""
    grid, longest = variant.grid, longest_line(variant)
    options = classes_after(grid, position, longest)
    if position.ends:
        order = sorted(options, key=lambda child: difficulty(grid, child, longest))
    else:
        order = sorted(options, key=lambda child: _opening_rank(options[child][0], variant))
    return {child: options[child] for child in order}


def _opening_rank(move: BitMove, variant: Variant) -> tuple[int, bool, int]:
    """Long, level and central lines first: they cut the board into two small halves."""
    start, stop = move_of(variant.grid, move)
    across, down = abs(start.column - stop.column), abs(start.row - stop.row)
    off_centre = abs(start.column + stop.column - variant.width + 1)
    off_centre += abs(start.row + stop.row - variant.height + 1)
    return -max(across, down), down > 0, off_centre
