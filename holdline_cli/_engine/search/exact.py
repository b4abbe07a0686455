"""The exact value of a small class, by looking at every move.

It uses no stand-ins, as they do not keep the length of a game.

A note in its cache holds the class's dots, so that the largest are kept, then its Grundy value
and its `moves_left`, in five bits each.
"""

import threading
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.lanes import class_at
from holdline_cli._engine.machine_words import for_kernel
from holdline_cli._engine.search.cache import NO_NOTE, capacity, key_of, new_cache, remember
from holdline_cli._engine.search.parting import lay_out, new_plies, note_at, take_apart
from holdline_cli._engine.search.workspace import ONE_STEP
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import FINISHED, PositionClass, class_of
from holdline_cli._game.bitboard.layout import longest_line
from holdline_cli._game.bitboard.rules import grundy_before, merit, moves_left_before, values_before
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array

CACHE_BYTES = 16 << 20


class _ExactWork(NamedTuple):
    cache: Array
    plies: Array
    nodes: Array  # one count, of the notes written since the cache was last empty
    max_length: int
    misere: bool


class ExactSearch:
    """Gives small positions the answers that a table would."""

    most_free_dots = 16

    def __init__(self, variant: Variant) -> None:
        self._grid = variant.grid
        arrays = new_cache(CACHE_BYTES), new_plies(self._grid), np.zeros(1, np.int64)
        self._work = _ExactWork(*arrays, longest_line(variant), variant.misere)
        self._lock = threading.Lock()

    def load(self) -> None:
        """Compile or load its kernel now."""
        self.class_values(ONE_STEP)

    def covers(self, position: GameState) -> bool:
        return position.dots_in_reach <= self.most_free_dots

    def values(self, position: GameState) -> tuple[int, int]:
        """The `moves_left` and the Grundy value of a position that it covers."""
        if position.moves:
            return self.class_values(class_of(self._grid, position.bitboard))
        after = [self.values(position.after(move)) for move in position.legal_moves]
        moves_left, grundy = zip(*after, strict=True)
        return values_before(moves_left, grundy, position.variant.misere)

    def class_values(self, member: PositionClass) -> tuple[int, int]:
        if member == FINISHED:
            return 0, 0
        with self._lock:
            # A crowded cache would forget what this search is about to need.
            if self._work.nodes[0] > capacity(self._grid, self._work.cache) // 2:
                self._work.cache[:] = self._work.nodes[0] = 0
            return _values_in(_exact_note(self._work, for_kernel(self._grid, member), 0))


@inlined
def _values_in(note: int) -> tuple[int, int]:
    """The `moves_left` and the Grundy value."""
    return note & 31, note >> 5 & 31


@kernel
def _exact_note(work: _ExactWork, member: PositionClass, depth: int) -> int:
    ply, best, grundies = work.plies[depth], -1, 0
    size = take_apart(ply, member, work.max_length)
    lay_out(ply, size, work.cache)
    for index in range(size):
        child = class_at(ply, index)
        note = note_at(ply, index, work.cache)
        if note == NO_NOTE and child.dots:
            note = _exact_note(work, child, depth + 1)
        moves_left, grundy = _values_in(note)
        best = max(best, merit(moves_left, work.misere))
        grundies |= 1 << grundy
    note = count(member.dots) << 10 | grundy_before(grundies) << 5 | moves_left_before(best)
    remember(work.cache, key_of(member), note)
    work.nodes[0] += 1
    return note
