"""What one thread of a search works with."""

from typing import NamedTuple

import numpy as np

from holdline_cli._engine.search.cache import key_length
from holdline_cli._engine.search.forms import Forms, new_scratch
from holdline_cli._engine.search.parting import new_plies
from holdline_cli._game.bitboard.classes import PositionClass
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._support.arrays import Array

# The signals that threads share: marks for the classes that they are busy with, then a stop.
BUSY_SLOTS = STOP = 1 << 12
# A thread's counts of nodes: those that it has visited, those at which it is to stop, and
# those whose notes wait in `dear_notes`.
VISITED, ALLOWED, DEAR = 0, 1, 2
UNLIMITED = 1 << 62
# The smallest game, on which a kernel is run to have it loaded.
ONE_STEP = PositionClass(dots=0b11, ends=0b01, crossed=0)

_MOST_DEAR_NOTES = 1 << 14


class Workspace(NamedTuple):
    cache: Array
    forms: Forms
    signals: Array
    nodes: Array
    plies: Array
    options: Array
    dear_notes: Array


def new_signals() -> Array:
    return np.zeros(STOP + 1, np.int64)


def new_workspace(grid: Grid, cache: Array, forms: Forms, signals: Array) -> Workspace:
    # The counts are padded, so that two threads' counts never share a cache line.
    nodes = np.zeros(16, np.int64)
    nodes[ALLOWED] = UNLIMITED
    dear_notes = np.zeros((_MOST_DEAR_NOTES, key_length(grid) + 1), np.int64)
    return Workspace(cache, forms, signals, nodes, new_plies(grid), new_scratch(), dear_notes)
