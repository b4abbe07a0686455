"""A batch of moves that are played and reduced to classes side by side.

Each step is a short loop over LANES moves with no branch in it, which the compiler turns into
vector instructions. The arrays are fields of one record, so it knows that they do not overlap.
"""

from typing import Any

import numpy as np

import holdline_cli._engine.compiled_rules  # noqa: F401
from holdline_cli._engine.compiler import inlined, subroutine
from holdline_cli._game.bitboard.bits import count, highest, lowest
from holdline_cli._game.bitboard.classes import PositionClass, canonical, trimmed, widened
from holdline_cli._game.bitboard.rules import Bitboard, after, starts, stops
from holdline_cli._support.arrays import Array

LANES = 16
MOST_MOVES = 728  # the first lines of the 8x8 board
MOST_LATER_MOVES = 54  # two ends, each with at most 27 dots in line with it
CAPACITY = 2048
_CLASS_FIELDS = ("class_dots", "class_ends", "class_crossed")
BATCH_FIELDS = (*Bitboard._fields, "start", "stop", "reach", *_CLASS_FIELDS)

_LINES_AT_ONCE = 6
_CACHE_LINE = 64

Batch = Any  # a record whose fields are arrays of words, among them free, ends and crossed


def aligned_zeros(length: int, dtype: np.dtype[Any]) -> Array:
    """An array that starts on a cache line."""
    spare = np.zeros(length * dtype.itemsize + _CACHE_LINE, np.uint8)
    first = -spare.ctypes.data % _CACHE_LINE
    return spare[first : first + length * dtype.itemsize].view(dtype)


def new_record(length: int, *fields: str) -> Array:
    """An array of one record, which is how kernels take it."""
    return aligned_zeros(1, np.dtype([(name, np.int64, length) for name in fields]))


def new_batch() -> Array:
    # The spare lanes keep the fields from falling on the same cache sets.
    return new_record(CAPACITY + LANES, *BATCH_FIELDS)


@inlined
def position_at(batch: Batch, index: int) -> Bitboard:
    return Bitboard(batch.free[index], batch.ends[index], batch.crossed[index])


@inlined
def class_at(batch: Batch, index: int) -> PositionClass:
    return PositionClass(
        batch.class_dots[index], batch.class_ends[index], batch.class_crossed[index]
    )


@inlined
def put_position(batch: Batch, index: int, position: Bitboard) -> None:
    batch.free[index] = position.free
    batch.ends[index] = position.ends
    batch.crossed[index] = position.crossed


@inlined
def put_class(batch: Batch, index: int, member: PositionClass) -> None:
    batch.class_dots[index] = member.dots
    batch.class_ends[index] = member.ends
    batch.class_crossed[index] = member.crossed


@inlined
def first_dot(dots: int) -> int:
    """The lowest dot of a set, or any dot if the set is empty."""
    return lowest(dots) & 63


@inlined
def both_ends(position: Bitboard) -> tuple[int, int]:
    """The lower end and the higher. With fewer than two ends, the second is not the greater."""
    return first_dot(position.ends), highest(position.ends | 1)


@inlined
def stops_of_ends(position: Bitboard, max_length: int) -> tuple[int, int]:
    near, far = both_ends(position)
    return stops(position, near, max_length), stops(position, far, max_length) if far > near else 0


@inlined
def add_lines(batch: Batch, size: int, position: Bitboard, start: int, targets: int) -> int:
    """Add the lines from `start` to a batch of `size` moves, and give its new size."""
    total = size + count(targets)
    # Writing a few too many is quicker than a loop whose end the processor cannot foresee.
    while True:
        for _ in range(_LINES_AT_ONCE):
            index = size & (CAPACITY - 1)  # shows the compiler that it is not negative
            put_position(batch, index, position)
            batch.start[index], batch.stop[index] = start, first_dot(targets)
            targets &= targets - 1
            size += 1
        if size >= total:
            return total


@subroutine
def add_moves(batch: Batch, position: Bitboard, max_length: int) -> int:
    """Fill a batch with one position's legal moves, and count them."""
    size, origins = 0, starts(position)
    while origins:
        start = lowest(origins)
        size = add_lines(batch, size, position, start, stops(position, start, max_length))
        origins &= origins - 1
    return size


@inlined
def play(batch: Batch, index: int) -> Bitboard:
    """Replace a position by the one after its move."""
    child = after(position_at(batch, index), batch.start[index], batch.stop[index])
    put_position(batch, index, child)
    return child


@inlined
def first_reach(position: Bitboard) -> int:
    """Three steps from the ends, which is seldom all the way."""
    return widened(position, widened(position, widened(position, position.ends)))


@inlined
def widen(batch: Batch, reach: Array, index: int) -> int:
    """Reach further in a position. The result is 0 if there is no further to go."""
    position = position_at(batch, index)
    nearer = widened(position, widened(position, reach[index]))
    reach[index] = further = widened(position, nearer)
    return further ^ nearer


@subroutine
def play_and_classify(batch: Batch, size: int) -> None:
    """Replace each position by the one after its move, and work out that one's class."""
    for block in range((size + LANES - 1) // LANES):
        # The mask changes nothing, but a loop that may have a negative index is not vectorised.
        first = block * LANES & (CAPACITY - 1)
        for index in range(first, first + LANES):
            batch.reach[index] = first_reach(play(batch, index))
        unsettled = 1
        while unsettled:
            unsettled = 0
            for index in range(first, first + LANES):
                unsettled |= widen(batch, batch.reach, index)
        for index in range(first, first + LANES):
            image = trimmed(position_at(batch, index), batch.reach[index])
            put_class(batch, index, canonical(image))
