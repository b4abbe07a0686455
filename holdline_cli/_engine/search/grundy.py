"""The Grundy value of a small class, which takes a look at every move.

A note in its cache holds the class's dots, so that the largest are kept, and then the value.
"""

import threading
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.compiler import kernel
from holdline_cli._engine.lanes import class_at
from holdline_cli._engine.machine_words import for_kernel
from holdline_cli._engine.search.cache import NO_NOTE, capacity, key_of, new_cache, remember
from holdline_cli._engine.search.parting import lay_out, new_plies, note_at, take_apart
from holdline_cli._engine.search.workspace import ONE_STEP
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import FINISHED, PositionClass, class_of
from holdline_cli._game.bitboard.layout import longest_line
from holdline_cli._game.bitboard.rules import grundy_before
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array

CACHE_BYTES = 12 << 20

_VALUE_BITS = 6
_VALUE_MASK = (1 << _VALUE_BITS) - 1


class _GrundyWork(NamedTuple):
    cache: Array
    plies: Array
    nodes: Array  # one count, of the notes written since the cache was last empty
    max_length: int


class GrundySearch:
    def __init__(self, variant: Variant) -> None:
        self._grid, self._lock = variant.grid, threading.Lock()
        arrays = new_cache(CACHE_BYTES), new_plies(self._grid), np.zeros(1, np.int64)
        self._work = _GrundyWork(*arrays, longest_line(variant))
        self.class_value(ONE_STEP)  # which compiles or loads the kernel

    def value(self, position: GameState) -> int:
        if position.moves:
            return self.class_value(class_of(self._grid, position.bitboard))
        return grundy_before(sum({1 << self.value(child) for child in position.children()}))

    def class_value(self, member: PositionClass) -> int:
        if member == FINISHED:
            return 0
        with self._lock:
            # A crowded cache would forget what this search is about to need.
            if self._work.nodes[0] > capacity(self._grid, self._work.cache) // 2:
                self._work.cache[:] = self._work.nodes[0] = 0
            return _grundy_note(self._work, for_kernel(self._grid, member), 0) & _VALUE_MASK


@kernel
def _grundy_note(work: _GrundyWork, member: PositionClass, depth: int) -> int:
    ply, grundies = work.plies[depth], 0
    size = take_apart(ply, member, work.max_length)
    lay_out(ply, size, work.cache)
    for index in range(size):
        child = class_at(ply, index)
        note = note_at(ply, index, work.cache)
        if note == NO_NOTE and child.dots:
            note = _grundy_note(work, child, depth + 1)
        grundies |= 1 << (note & _VALUE_MASK)
    note = count(member.dots) << _VALUE_BITS | grundy_before(grundies)
    remember(work.cache, key_of(member), note)
    work.nodes[0] += 1
    return note
