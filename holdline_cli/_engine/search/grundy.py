"""The Grundy value of a small region, which takes a look at every move.

That of two regions side by side is the exclusive or of theirs. An entry of its transposition table
holds the class's number of dots, so that the largest are kept, and then the value.
"""

import threading
from functools import reduce
from operator import xor
from typing import NamedTuple

from holdline_cli._engine.compiler import kernel
from holdline_cli._engine.machine_words import for_kernel
from holdline_cli._engine.search.bounds import free_dots
from holdline_cli._engine.search.decomposition import decompose, new_plies, regions_at
from holdline_cli._engine.search.depth_first import ONE_STEP, SmallSearch
from holdline_cli._engine.search.transposition import (
    NO_ENTRY,
    key_of,
    new_table,
    probe_position,
    store,
)
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import FINISHED, CanonicalPosition, class_of
from holdline_cli._game.bitboard.layout import longest_line
from holdline_cli._game.bitboard.regions import separate_regions
from holdline_cli._game.bitboard.rules import grundy_before
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array

TABLE_BYTES = 12 << 20
# For all that follows from 25 dots. It fits in the memory that is allowed for compiling.
_LARGE_TABLE_BYTES = 48 << 20

_VALUE_BITS = 6
_VALUE_MASK = (1 << _VALUE_BITS) - 1


class _GrundyWork(NamedTuple):
    transpositions: Array
    plies: Array
    max_length: int


class GrundySearch:
    def __init__(self, variant: Variant, most_free_dots: int) -> None:
        self._grid = variant.grid
        self._most_free_dots = most_free_dots
        self._lock = threading.Lock()
        is_large = most_free_dots > SmallSearch.most_free_dots
        transpositions = new_table(_LARGE_TABLE_BYTES if is_large else TABLE_BYTES)
        self._work = _GrundyWork(transpositions, new_plies(self._grid), longest_line(variant))
        self.class_value(ONE_STEP)  # which compiles or loads the kernel

    def value(self, position: GameState) -> int | None:
        """None if a region has too many free dots."""
        grid = self._grid
        bitboard = position.bitboard
        if position.awaits_first_line:
            return self._value_from_moves(position)
        regions = separate_regions(grid, bitboard) or [class_of(grid, bitboard)]
        if max(map(free_dots, regions)) > self._most_free_dots:
            return None
        return reduce(xor, map(self.class_value, regions))

    def _value_from_moves(self, position: GameState) -> int | None:
        grundies = 0
        for value in map(self.value, position.children()):
            if value is None:
                return None
            grundies |= 1 << value
        return grundy_before(grundies)

    def class_value(self, canonical: CanonicalPosition) -> int:
        if canonical == FINISHED:
            return 0
        with self._lock:
            return _grundy_entry(self._work, for_kernel(self._grid, canonical), 0) & _VALUE_MASK


@kernel
def _grundy_entry(work: _GrundyWork, canonical: CanonicalPosition, depth: int) -> int:
    ply = work.plies[depth]
    grundies = 0
    for index in range(decompose(ply, canonical, work.max_length)):
        value = 0
        for region in regions_at(ply, index):
            if region.dots:
                entry = probe_position(work.transpositions, region)
                if entry == NO_ENTRY:
                    entry = _grundy_entry(work, region, depth + 1)
                value ^= entry & _VALUE_MASK
        grundies |= 1 << value
    entry = count(canonical.dots) << _VALUE_BITS | grundy_before(grundies)
    store(work.transpositions, key_of(canonical), entry)
    return entry
