"""Decomposition: each child of a class is split into its regions, which are then laid out anew.

A region is an independent component of the game: one end and the dots that only it can reach. The
children of one class lie in a ply, which is a SIMD batch with some more fields.
"""

from typing import Any

import numpy as np

from holdline_cli._engine.compiler import inlined, subroutine
from holdline_cli._engine.machine_words import (
    for_grid_of,
    grid_of,
    limbs_in,
    read_like,
    words_field,
    write_at,
)
from holdline_cli._engine.search.forms import Forms, is_small, representative
from holdline_cli._engine.search.hand_over import (
    fits_narrow,
    from_narrow,
    is_handed_over,
    to_narrow,
)
from holdline_cli._engine.search.transposition import (
    Key,
    Tables,
    bucket_of,
    key_length,
    key_of,
    prefetch_bucket,
    probe,
)
from holdline_cli._engine.simd_batch import (
    WORD_FIELDS,
    add_moves,
    aligned_zeros,
    class_at,
    first_reach,
    in_whole_vectors,
    play,
    position_at,
    put_class,
    widen,
)
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import (
    CanonicalPosition,
    are_same,
    bitboard_of,
    canonicalize,
    trimmed,
)
from holdline_cli._game.bitboard.grid import NARROW, Grid
from holdline_cli._game.bitboard.ordering import decomposed_difficulty
from holdline_cli._game.bitboard.regions import (
    can_be_copied,
    each_end_alone,
    regions_in_place,
    set_apart,
)
from holdline_cli._support.arrays import Array

_WIDTH = 88  # the most moves, and the few too many that `add_moves` writes
_REGION_FIELDS = ("region_dots", "region_ends", "region_crossed")

Ply = Any  # one record of `new_plies`


def new_plies(grid: Grid) -> Array:
    """One for each depth of a search, which is one for each dot, and two for a strategy.

    A child has a place in each field. Its regions are at that place and at _WIDTH further on.
    """
    fields = [
        *((name, words_field(grid, _WIDTH)) for name in (*WORD_FIELDS, "far_reach")),
        *((name, words_field(NARROW, _WIDTH)) for name in ("start", "stop", "bucket", "rank")),
        *((name, words_field(grid, 2 * _WIDTH)) for name in _REGION_FIELDS),
        ("queue", words_field(NARROW, 2 * _WIDTH)),
        ("keys", np.int64, (_WIDTH, key_length(grid))),
    ]
    return aligned_zeros(grid.side**2 + 2, np.dtype(fields))


@subroutine
def decompose(ply: Ply, canonical: CanonicalPosition, max_length: int) -> int:
    """Find the regions after each move of a class, and count the moves."""
    grid = grid_of(ply)
    size = add_moves(ply, bitboard_of(canonical), max_length)
    for index in range(_lanes(size)):
        near, far = each_end_alone(play(ply, index))
        ply.reach[index], ply.far_reach[index] = first_reach(grid, near), first_reach(grid, far)
    while _reach_further(ply, size):
        pass
    second_dots = grid.nothing
    for index in range(_lanes(size)):
        first, second = regions_in_place(
            grid, position_at(ply, index), ply.reach[index], ply.far_reach[index]
        )
        _put_region(ply, index, first)
        _put_region(ply, index + _WIDTH, second)
        second_dots |= second.dots if index < size else grid.nothing
    # Where the ends meet in every child, there are no second regions to turn.
    for offset in range(0, 2 * _WIDTH if second_dots else _WIDTH, _WIDTH):
        for place in range(offset, offset + _lanes(size)):
            _put_region(ply, place, canonicalize(grid, _region_at(ply, place)))
    return size


@inlined
def _reach_further(ply: Ply, size: int) -> bool:
    """Widen what both ends reach in every child, and say whether there may be further to go.

    Within its caller's loop, the compiler would make one of the two, and vectorise neither.
    """
    unsettled = 0
    for index in range(_lanes(size)):
        unsettled |= widen(ply, ply.reach, index) | widen(ply, ply.far_reach, index)
    return bool(unsettled)


@inlined
def use_representatives(ply: Ply, size: int, forms: Forms, scratch: Array) -> None:
    # Listing the small regions first spares a branch that the processor cannot foresee.
    small = 0
    for index in range(size):
        for place in (index, index + _WIDTH):
            ply.queue[small] = place
            region = _region_at(ply, place)
            small += is_small(region) & fits_narrow(region)
    for turn in range(small):
        place = ply.queue[turn]
        region = representative(forms, scratch, to_narrow(_region_at(ply, place)))
        _put_region(ply, place, from_narrow(grid_of(ply), region))
    if not forms.misere:
        _finish_mirrored(ply, size)


@inlined
def _finish_mirrored(ply: Ply, size: int) -> None:
    """Under normal rules, the finished game represents any that the mirror strategy wins."""
    grid = grid_of(ply)
    finished = CanonicalPosition(grid.nothing, grid.nothing, grid.nothing)
    for index in range(_lanes(size)):
        first, second = regions_at(ply, index)
        is_lost = can_be_copied(grid, first, second)
        _put_region(ply, index, finished if is_lost else first)
        _put_region(ply, index + _WIDTH, finished if is_lost else second)


@subroutine
def lay_out(ply: Ply, size: int, tables: Tables) -> None:
    """Give each child the class of its regions set apart, and prefetch its bucket."""
    grid = grid_of(ply)
    for index in range(_lanes(size)):
        in_place = trimmed(grid, position_at(ply, index), ply.reach[index] | ply.far_reach[index])
        first, second = regions_at(ply, index)
        put_class(ply, index, set_apart(grid, first, second, in_place))
    for index in range(size):
        child = class_at(ply, index)
        if is_handed_over(child):
            _find_bucket(ply, index, tables[0], key_of(to_narrow(child)))
        else:
            _find_bucket(ply, index, for_grid_of(ply, tables), key_of(child))


@inlined
def _find_bucket(ply: Ply, index: int, table: Array, key: Key) -> None:
    ply.bucket[index] = bucket_of(table, key)
    prefetch_bucket(table, ply.bucket[index], key)
    write_at(ply.keys[index], 0, key)


@inlined
def probe_child(ply: Ply, index: int, tables: Tables) -> int:
    if is_handed_over(class_at(ply, index)):
        return _probe_bucket(ply, index, tables[0], NARROW)
    return _probe_bucket(ply, index, for_grid_of(ply, tables), grid_of(ply))


@inlined
def _probe_bucket(ply: Ply, index: int, table: Array, grid: Grid) -> int:
    key = read_like(ply.keys[index], 0, limbs_in((grid.nothing, grid.nothing)))
    return probe(table, ply.bucket[index], key)


@subroutine
def rank(ply: Ply, size: int, max_length: int) -> None:
    for index in range(_lanes(size)):
        first, second = regions_at(ply, index)
        twin_dots = count(first.dots) if are_same(first, second) else 0
        shared_dots = count(ply.reach[index] & ply.far_reach[index])
        ply.rank[index] = decomposed_difficulty(
            grid_of(ply), class_at(ply, index), twin_dots, shared_dots, max_length
        )


@inlined
def regions_at(ply: Ply, index: int) -> tuple[CanonicalPosition, CanonicalPosition]:
    return _region_at(ply, index), _region_at(ply, index + _WIDTH)


@inlined
def _region_at(ply: Ply, place: int) -> CanonicalPosition:
    return CanonicalPosition(
        ply.region_dots[place], ply.region_ends[place], ply.region_crossed[place]
    )


@inlined
def _put_region(ply: Ply, place: int, region: CanonicalPosition) -> None:
    ply.region_dots[place], ply.region_ends[place], ply.region_crossed[place] = region


@inlined
def _lanes(size: int) -> int:
    """The mask and the limit change nothing, but show the compiler that a loop keeps to a field."""
    return min(in_whole_vectors(size) & 0xFF, _WIDTH)
