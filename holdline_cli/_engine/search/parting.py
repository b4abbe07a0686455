"""A ply: the children of one class, each taken apart into its regions and then laid out anew.

It is a batch like a table's, and its loops over lanes become vector instructions in the same way.
"""

from typing import Any

import numpy as np

from holdline_cli._engine.batch import (
    BATCH_FIELDS,
    add_moves,
    aligned_zeros,
    class_at,
    first_reach,
    play,
    position_at,
    put_class,
    widen,
)
from holdline_cli._engine.compiler import inlined, subroutine
from holdline_cli._engine.instructions import prefetch
from holdline_cli._engine.search.cache import bucket_of, key_of, recall
from holdline_cli._engine.search.forms import Forms, is_small, stand_in
from holdline_cli._engine.search.ordering import parted_difficulty
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import PositionClass, are_same, bitboard_of, trimmed
from holdline_cli._game.bitboard.regions import each_end_alone, regions_of, set_apart
from holdline_cli._support.arrays import Array

# A class has few moves, so a loop takes no more spare lanes than fill its last vector.
_LANES = 4
_WIDTH = 64  # the most moves, and the few too many that `add_moves` writes
_DEEPEST = 66  # a ply for each dot, and two for a strategy

# A child has a place in each field. Its regions are at that place and at _WIDTH further on.
_PLY = np.dtype(
    [(name, np.int64, _WIDTH) for name in (*BATCH_FIELDS, "far_reach", "key", "bucket", "rank")]
    + [
        (name, np.int64, 2 * _WIDTH)
        for name in ("region_dots", "region_ends", "region_crossed", "queue")
    ]
)

Ply = Any  # one record of _PLY


def new_plies() -> Array:
    """One for each depth of a search."""
    return aligned_zeros(_DEEPEST, _PLY)


@subroutine
def take_apart(ply: Ply, member: PositionClass, max_length: int) -> int:
    """Find the regions after each move of a class, and count the moves."""
    size = add_moves(ply, bitboard_of(member), max_length)
    for index in range(_lanes(size)):
        near, far = each_end_alone(play(ply, index))
        ply.reach[index], ply.far_reach[index] = first_reach(near), first_reach(far)
    unsettled = 1
    while unsettled:
        unsettled = 0
        for index in range(_lanes(size)):
            unsettled |= widen(ply, ply.reach, index) | widen(ply, ply.far_reach, index)
    for index in range(_lanes(size)):
        first, second = regions_of(position_at(ply, index), ply.reach[index], ply.far_reach[index])
        _put_region(ply, index, first)
        _put_region(ply, index + _WIDTH, second)
    return size


@inlined
def use_stand_ins(ply: Ply, size: int, forms: Forms, scratch: Array) -> None:
    # Listing the small regions first spares a branch that the processor cannot foresee.
    small = 0
    for index in range(size):
        for place in (index, index + _WIDTH):
            ply.queue[small] = place
            small += is_small(_region_at(ply, place))
    for turn in range(small):
        place = ply.queue[turn] & (2 * _WIDTH - 1)
        _put_region(ply, place, stand_in(forms, scratch, _region_at(ply, place)))


@subroutine
def lay_out(ply: Ply, size: int, cache: Array) -> None:
    """Give each child the class of its regions set apart, and ask for its bucket of a cache."""
    for index in range(_lanes(size)):
        in_place = trimmed(position_at(ply, index), ply.reach[index] | ply.far_reach[index])
        first, second = _region_at(ply, index), _region_at(ply, index + _WIDTH)
        put_class(ply, index, set_apart(first, second, in_place))
    for index in range(size):
        key = key_of(class_at(ply, index))
        ply.key[index], ply.bucket[index] = key[1], bucket_of(cache, key)
        prefetch(cache, ply.bucket[index])


@inlined
def note_at(ply: Ply, index: int, cache: Array) -> int:
    return recall(cache, ply.bucket[index], (ply.class_dots[index], ply.key[index]))


@subroutine
def rank(ply: Ply, size: int, max_length: int) -> None:
    for index in range(_lanes(size)):
        first, second = _region_at(ply, index), _region_at(ply, index + _WIDTH)
        are_twins, are_joined = are_same(first, second), count(first.ends) == 2
        ply.rank[index] = parted_difficulty(class_at(ply, index), are_twins, are_joined, max_length)


@inlined
def _region_at(ply: Ply, place: int) -> PositionClass:
    return PositionClass(ply.region_dots[place], ply.region_ends[place], ply.region_crossed[place])


@inlined
def _put_region(ply: Ply, place: int, region: PositionClass) -> None:
    ply.region_dots[place], ply.region_ends[place], ply.region_crossed[place] = region


@inlined
def _lanes(size: int) -> int:
    """The mask also shows the compiler that no loop runs from one field into the next."""
    return (size + _LANES - 1) & (_WIDTH - _LANES)
