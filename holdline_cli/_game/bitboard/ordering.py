"""Which move to try first. This decides how long a search takes, and never its answer."""

from collections.abc import Mapping
from functools import lru_cache

from holdline_cli._game.bitboard.bits import count, shift_down
from holdline_cli._game.bitboard.classes import (
    CanonicalPosition,
    bitboard_of,
    classes_after,
    is_symmetric,
)
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._game.bitboard.layout import longest_line, move_of
from holdline_cli._game.bitboard.regions import is_lost_by_mirroring
from holdline_cli._game.bitboard.rules import Bitboard, BitMove, stops_of_ends
from holdline_cli._game.variant import Variant


def difficulty(grid: Grid, canonical: CanonicalPosition, max_length: int) -> int:
    """How hard it looks to prove a class lost. It picks the best moves shown, and those of proofs.

    A symmetric class is left by a mirror reply, which wins more often than other moves do.
    """
    near, far = stops_of_ends(grid, bitboard_of(canonical), max_length)
    room = 3 * count(canonical.dots ^ canonical.ends) + 2 * _squares(grid, canonical.dots)
    replies = 4 * count(near | far) + count(near & far)
    return room + replies + (0 if is_symmetric(grid, canonical) else 20)


def decomposed_difficulty(
    grid: Grid, canonical: CanonicalPosition, twin_dots: int, shared_dots: int, max_length: int
) -> int:
    """`difficulty` for use inside a search, with weights that are fitted to its counts of nodes.

    `twin_dots` is the size of each region if the two are equal, and `shared_dots` counts the dots
    that both ends can reach.
    """
    near, far = stops_of_ends(grid, bitboard_of(canonical), max_length)
    free = count(canonical.dots ^ canonical.ends)
    squares = _squares(grid, canonical.dots)
    room = 5 * free + 10 * squares + 9 * count(near | far)
    joined = (0 if is_symmetric(grid, canonical) else 34) - 3 * (free - shared_dots)
    # Mirroring wins more often than not, but to prove it takes every position of the region.
    twins = 40 * max(twin_dots - 25, 0) - 4 * squares - 76
    kind = (
        joined if shared_dots else twins if twin_dots else -42 if count(canonical.ends) == 1 else 0
    )
    return 100 + room + kind


def _squares(grid: Grid, dots: int) -> int:
    """The number of 2x2 blocks of dots, as a measure of open space."""
    pairs = dots & shift_down(dots, 1)
    return count(pairs & shift_down(pairs, grid.side))


@lru_cache(maxsize=256)  # a search in rounds comes back to its positions
def likeliest_first(
    position: Bitboard, variant: Variant
) -> Mapping[CanonicalPosition, list[BitMove]]:
    """Each class after a move with its moves, in an order that depends on the position alone."""
    grid, longest = variant.grid, longest_line(variant)
    options = classes_after(grid, position, longest)
    if position.ends:
        order = sorted(options, key=lambda child: difficulty(grid, child, longest))
    else:
        order = sorted(options, key=lambda child: _opening_rank(options[child][0], variant))
    return {child: options[child] for child in order}


@lru_cache(maxsize=256)
def mirror_wins_first(
    position: Bitboard, variant: Variant
) -> Mapping[CanonicalPosition, list[BitMove]]:
    """The order for finding a winner. A mirror win needs no search, but its proof may be long."""
    options = likeliest_first(position, variant)
    if variant.misere:
        return options
    wins = [child for child in options if is_lost_by_mirroring(variant.grid, bitboard_of(child))]
    return {child: options[child] for child in (*wins, *options)}


def _opening_rank(move: BitMove, variant: Variant) -> tuple[int, bool, int]:
    """Long, level and central lines first: they cut the board into two small halves."""
    start, stop = move_of(variant.grid, move)
    across, down = abs(start.column - stop.column), abs(start.row - stop.row)
    off_centre = abs(start.column + stop.column - variant.width + 1)
    off_centre += abs(start.row + stop.row - variant.height + 1)
    return -max(across, down), down > 0, off_centre
