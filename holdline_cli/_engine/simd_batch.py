"""A SIMD batch: moves that are played and reduced to their classes side by side.

Each step is a short loop over LANES moves with no branch in it, which the compiler turns into
vector instructions. The arrays are fields of one record, so it knows that they do not overlap.
"""

from typing import Any

import numpy as np

import holdline_cli._engine.compiled_rules  # noqa: F401
from holdline_cli._engine.code_cache import processor
from holdline_cli._engine.compiler import inlined, subroutine
from holdline_cli._engine.machine_words import grid_of, words_field
from holdline_cli._game.bitboard.bits import count, lowest
from holdline_cli._game.bitboard.classes import CanonicalPosition, canonicalize, trimmed, widened
from holdline_cli._game.bitboard.grid import NARROW, Grid
from holdline_cli._game.bitboard.rules import Bitboard, BitMove, after, first_dot, starts, stops
from holdline_cli._support.arrays import Array

LANES = 16
CAPACITY = 2048
_CLASS_FIELDS = ("class_dots", "class_ends", "class_crossed")
WORD_FIELDS = (*Bitboard._fields, "reach", *_CLASS_FIELDS)

# Lanes that fill no whole vector are worked on one by one, each as slowly as a vector.
_LANES_PER_VECTOR = 8 if "+avx512f" in processor()[1] else 4
_LINES_AT_ONCE = 6
_CACHE_LINE = 64

Batch = Any  # a record whose fields are arrays of words, among them free, ends and crossed


def most_later_moves(grid: Grid) -> int:
    """After the first line: two ends, each with a row, a column and two diagonals."""
    return 2 * 4 * grid.last


def aligned_zeros(length: int, dtype: np.dtype[Any]) -> Array:
    """An array that starts on a cache line."""
    spare = np.zeros(length * dtype.itemsize + _CACHE_LINE, np.uint8)
    first = -spare.ctypes.data % _CACHE_LINE
    return spare[first : first + length * dtype.itemsize].view(dtype)


def new_record(length: int, *fields: str) -> Array:
    """An array of one record, which is how kernels take it."""
    return aligned_zeros(1, np.dtype([(name, words_field(NARROW, length)) for name in fields]))


def new_batch() -> Array:
    # The spare lanes keep the fields from falling on the same cache sets.
    return new_record(CAPACITY + LANES, *WORD_FIELDS, *BitMove._fields)


@inlined
def position_at(batch: Batch, index: int) -> Bitboard:
    return Bitboard(batch.free[index], batch.ends[index], batch.crossed[index])


@inlined
def class_at(batch: Batch, index: int) -> CanonicalPosition:
    return CanonicalPosition(
        batch.class_dots[index], batch.class_ends[index], batch.class_crossed[index]
    )


@inlined
def put_position(batch: Batch, index: int, position: Bitboard) -> None:
    batch.free[index] = position.free
    batch.ends[index] = position.ends
    batch.crossed[index] = position.crossed


@inlined
def put_class(batch: Batch, index: int, canonical: CanonicalPosition) -> None:
    batch.class_dots[index] = canonical.dots
    batch.class_ends[index] = canonical.ends
    batch.class_crossed[index] = canonical.crossed


@inlined
def add_lines(batch: Batch, size: int, position: Bitboard, start: int, targets: int) -> int:
    """Add the lines from `start` to a batch of `size` moves, and give its new size."""
    total = size + count(targets)
    # Writing a few too many is quicker than a loop whose end the processor cannot foresee.
    while True:
        for _ in range(_LINES_AT_ONCE):
            put_position(batch, size, position)
            batch.start[size], batch.stop[size] = start, first_dot(grid_of(batch), targets)
            targets &= targets - 1
            size += 1
        if size >= total:
            return total


@subroutine
def add_moves(batch: Batch, position: Bitboard, max_length: int) -> int:
    """Fill a batch with one position's legal moves, and count them."""
    size = 0
    origins = starts(position)
    while origins:
        start = lowest(origins)
        targets = stops(grid_of(batch), position, start, max_length)
        size = add_lines(batch, size, position, start, targets)
        origins &= origins - 1
    return size


@inlined
def play(batch: Batch, index: int) -> Bitboard:
    """Replace a position by the one after its move."""
    child = after(grid_of(batch), position_at(batch, index), batch.start[index], batch.stop[index])
    put_position(batch, index, child)
    return child


@inlined
def first_reach(grid: Grid, position: Bitboard) -> int:
    """The dots within three steps of the ends, which is where the flood fill starts."""
    return widened(grid, position, widened(grid, position, widened(grid, position, position.ends)))


@inlined
def widen(batch: Batch, reach: Array, index: int) -> int:
    """Two more steps of the flood fill. The result is 0 once it is complete."""
    grid = grid_of(batch)
    position = position_at(batch, index)
    nearer = widened(grid, position, widened(grid, position, reach[index]))
    reach[index] = further = widened(grid, position, nearer)
    return further ^ nearer


@inlined
def in_whole_vectors(size: int) -> int:
    """Round up to whole vectors. Spare lanes are quicker to work on than to leave out."""
    return (size + _LANES_PER_VECTOR - 1) & -_LANES_PER_VECTOR


@subroutine
def play_and_classify(batch: Batch, size: int) -> None:
    """Replace each position by the one after its move, and work out that one's class."""
    grid = grid_of(batch)
    for first in range(0, size, LANES):
        # A loop of a fixed length would be unrolled, and then no longer be vectorised.
        lanes = range(first, min(first + LANES, in_whole_vectors(size)))
        for index in lanes:
            batch.reach[index] = first_reach(grid, play(batch, index))
        unsettled = 1
        while unsettled:
            unsettled = 0
            for index in lanes:
                unsettled |= widen(batch, batch.reach, index)
        for index in lanes:
            image = trimmed(grid, position_at(batch, index), batch.reach[index])
            put_class(batch, index, canonicalize(grid, image))
