"""Searches that are over so soon that they need no clock, and no turn at the threads."""

import threading

from holdline_cli._engine.machine_words import for_kernel
from holdline_cli._engine.search.bounds import SUCCEEDS, goal_of, result_of
from holdline_cli._engine.search.cache import new_cache
from holdline_cli._engine.search.depth_first import search
from holdline_cli._engine.search.forms import Forms
from holdline_cli._engine.search.workspace import new_signals, new_workspace
from holdline_cli._game.bitboard.classes import PositionClass
from holdline_cli._game.bitboard.grid import Grid

CACHE_BYTES = 4 << 20


class SmallSearch:
    """It runs on the caller's thread. It has a cache of its own, as one that grows has to pause."""

    most_free_dots = 16

    def __init__(self, grid: Grid, forms: Forms) -> None:
        self._grid, self._lock = grid, threading.Lock()
        self._workspace = new_workspace(grid, new_cache(CACHE_BYTES), forms, new_signals())

    def succeeds(self, member: PositionClass, within: int) -> bool:
        with self._lock:
            note = search(self._workspace, for_kernel(self._grid, member), within, 0)
        return result_of(note, goal_of(within, self._workspace.forms.misere)) == SUCCEEDS
