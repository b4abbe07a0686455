"""From a key to its row in the table, in memory.

A hash table leads from a shape to its run of rows, which is short, and is searched for the key.
Classes that are near each other in the table have children with the same few shapes, so most
look-ups land in memory that is already in the cache. One hash table of keys has no such order.
"""

from collections.abc import Iterable

import numpy as np

from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.hashing import EMPTY, LOOK_AHEAD, home_slot
from holdline_cli._engine.instructions import MATCH_WIDTH, choose, matches, prefetch
from holdline_cli._engine.retrograde.expand import Scratch
from holdline_cli._game.bitboard.bits import lowest
from holdline_cli._game.bitboard.keys import DETAIL_BITS, DETAIL_MASK
from holdline_cli._support.arrays import Array, run_starts

ABSENT = -1

_KEYS_AT_ONCE = 256
_SLOTS_PER_SHAPE = 2.5
# A run is one word: its first row above its length.
_LENGTH_BITS = DETAIL_BITS + 1
_LENGTH_MASK = (1 << _LENGTH_BITS) - 1


class RowIndex:
    def __init__(self, sorted_keys: Iterable[Array], rows: int) -> None:
        self._details = np.zeros(rows + MATCH_WIDTH, np.int32)
        shape_parts = []
        first_parts = []
        row = 0
        for keys in sorted_keys:
            self._details[row : row + len(keys)] = keys & DETAIL_MASK
            firsts = run_starts(keys >> DETAIL_BITS)
            shape_parts.append(keys[firsts] >> DETAIL_BITS)
            first_parts.append(firsts + row)
            row += len(keys)
        shapes = np.concatenate(shape_parts)
        whole = run_starts(shapes)  # joins the runs that were cut between two arrays
        firsts = np.concatenate(first_parts)[whole]
        self._slots = np.zeros(2 * int(_SLOTS_PER_SHAPE * len(whole) + 1), np.int64)
        _fill(shapes[whole], firsts << _LENGTH_BITS | np.diff(firsts, append=rows), self._slots)

    def find(self, keys: Array, scratch: Scratch) -> Array:
        """The row of each key, or ABSENT, in a scratch array."""
        rows = scratch.array("rows", len(keys))
        _find(keys, self._slots, self._details, rows)
        return rows


@inlined
def _slot_of(shape: int, slots: Array) -> int:
    """The slot that holds a shape, or the empty one where it would go."""
    slot = 2 * home_slot(shape, len(slots) >> 1)
    while slots[slot] != ~shape and slots[slot] != EMPTY:
        slot = slot + 2 if slot + 2 < len(slots) else 0
    return slot


@inlined
def _prefetch_slot(shape: int, slots: Array) -> None:
    prefetch(slots, 2 * home_slot(shape, len(slots) >> 1))


@kernel
def _fill(shapes: Array, runs: Array, slots: Array) -> None:
    for index in range(len(shapes)):
        _prefetch_slot(shapes[min(index + LOOK_AHEAD, len(shapes) - 1)], slots)
        slot = _slot_of(shapes[index], slots)
        slots[slot], slots[slot + 1] = ~shapes[index], runs[index]


@inlined
def _search(details: Array, run: int, detail: int) -> int:
    row, length = run >> _LENGTH_BITS, run & _LENGTH_MASK
    while length > MATCH_WIDTH:
        half = length >> 1
        row, length = choose(details[row + half] <= detail, row + half, row), length - half
    place = lowest(matches(details, row, detail))
    found: int = choose(place < length, row + place, ABSENT)
    return found


@kernel
def _find(keys: Array, slots: Array, details: Array, rows: Array) -> None:
    """Each loop asks for the memory that the next will need."""
    for first in range(0, len(keys), _KEYS_AT_ONCE):
        some = range(np.uint64(first), np.uint64(min(first + _KEYS_AT_ONCE, len(keys))))
        for index in some:
            _prefetch_slot(keys[index] >> DETAIL_BITS, slots)
        for index in some:
            rows[index] = run = slots[_slot_of(keys[index] >> DETAIL_BITS, slots) + 1]
            row, length = run >> _LENGTH_BITS, run & _LENGTH_MASK
            prefetch(details, row)
            prefetch(details, row + (length >> 1))
            prefetch(details, row + length)
        for index in some:
            rows[index] = _search(details, rows[index], keys[index] & DETAIL_MASK)
