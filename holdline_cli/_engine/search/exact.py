"""The exact value of a small class, by looking at every move.

A note in its cache holds the class's dots, so that the largest are kept, then its Grundy value
and its `moves_left`, in five bits each.
"""

import threading

from holdline_cli._engine.batch import class_at
from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.search.cache import NO_NOTE, capacity, key_of, new_cache, recall, remember
from holdline_cli._engine.search.searcher import (
    VISITED,
    Searcher,
    new_searcher,
    new_signals,
    signed,
    visit,
)
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import FINISHED, PositionClass, class_of
from holdline_cli._game.bitboard.rules import grundy_before, merit, moves_left_before, values_before
from holdline_cli._game.position import Position
from holdline_cli._game.variant import Variant

CACHE_BYTES = 16 << 20


class ExactSearch:
    """Gives small positions the answers that a table would."""

    most_free_dots = 16

    def __init__(self, variant: Variant) -> None:
        self._searcher = new_searcher(variant, new_cache(CACHE_BYTES), new_signals())
        self._lock = threading.Lock()

    def covers(self, position: Position) -> bool:
        return position.dots_in_reach <= self.most_free_dots

    def values(self, position: Position) -> tuple[int, int]:
        """The `moves_left` and the Grundy value of a position that it covers."""
        if position.moves:
            return self.class_values(class_of(position.bitboard))
        after = [self.values(position.after(move)) for move in position.legal_moves]
        moves_left, grundy = zip(*after, strict=True)
        return values_before(moves_left, grundy, position.variant.misere)

    def class_values(self, member: PositionClass) -> tuple[int, int]:
        if member == FINISHED:
            return 0, 0
        with self._lock:
            # A crowded cache would forget what this search is about to need.
            if self._searcher.nodes[VISITED] > capacity(self._searcher.cache) // 2:
                self._searcher.cache[:] = self._searcher.nodes[VISITED] = 0
            return _values_in(_exact_note(self._searcher, signed(member), 0))


@inlined
def _values_in(note: int) -> tuple[int, int]:
    """The `moves_left` and the Grundy value."""
    return note & 31, note >> 5 & 31


@kernel
def _exact_note(searcher: Searcher, member: PositionClass, depth: int) -> int:
    ply, best, grundies = searcher.plies[depth], -1, 0
    for index in range(visit(searcher, member, ply)):
        child = class_at(ply, index)
        note = recall(searcher.cache, ply.bucket[index], key_of(child))
        if note == NO_NOTE and child.dots:
            note = _exact_note(searcher, child, depth + 1)
        moves_left, grundy = _values_in(note)
        best = max(best, merit(moves_left, searcher.misere))
        grundies |= 1 << grundy
    note = count(member.dots) << 10 | grundy_before(grundies) << 5 | moves_left_before(best)
    remember(searcher.cache, key_of(member), note)
    return note
