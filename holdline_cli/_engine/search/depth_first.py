"""The depth-first search: can the player to move succeed within so many moves?

Asked with ANY_LENGTH, that finds the winner. `bounds.py` explains the question and the scores. The
child that looks easiest to prove is tried first.

All threads search the same class and share the transposition table. A thread puts off a child that
another is busy with, as in ABDADA. It never puts off the first child, which is too likely to settle
the question for the rest to be worth starting.
"""

import threading
from typing import NamedTuple, cast

import numpy as np

from holdline_cli._engine.compiler import inlined, kernel, on_narrow_grid
from holdline_cli._engine.hashing import home_slot
from holdline_cli._engine.instructions import choose, load_shared, store_shared
from holdline_cli._engine.machine_words import for_grid_of, for_kernel, grid_of, write_at
from holdline_cli._engine.search.bounds import (
    ANY_LENGTH,
    NOTHING_KNOWN,
    OPEN,
    SOME_WIN,
    SUCCEEDS,
    entry_before,
    finished_entry,
    free_dots,
    goal_of,
    joined,
    mover_score,
    other_score,
    result_of,
    thwarts,
    within_after,
)
from holdline_cli._engine.search.decomposition import (
    Ply,
    decompose,
    lay_out,
    new_plies,
    probe_child,
    rank,
    use_representatives,
)
from holdline_cli._engine.search.forms import Forms, new_scratch
from holdline_cli._engine.search.hand_over import is_handed_over, to_narrow
from holdline_cli._engine.search.transposition import (
    NO_ENTRY,
    Tables,
    key_length,
    key_of,
    new_tables,
    probe_position,
    store,
)
from holdline_cli._engine.simd_batch import class_at
from holdline_cli._game.bitboard.bits import count, highest
from holdline_cli._game.bitboard.classes import CanonicalPosition
from holdline_cli._game.bitboard.grid import GRIDS, Grid
from holdline_cli._game.bitboard.rules import TOP_SCORE
from holdline_cli._support.arrays import Array

# The signals that threads share: marks for the classes that they are busy with, then a stop.
BUSY_SLOTS = STOP = 1 << 12
# A thread's counts of nodes: those that it has visited, those of them on the wide grid, those at
# which it is to stop, and those whose entries wait in `expensive_entries`.
VISITED, VISITED_WIDE, ALLOWED, EXPENSIVE = range(4)
UNLIMITED = 1 << 62
# The smallest game, on which a kernel is run to have it loaded.
ONE_STEP = CanonicalPosition(dots=0b11, ends=0b01, crossed=0)

# Depths start again after a hand-over, as the narrow grid has plies of its own. It is one of
# NumPy's numbers, as a plain constant would make Numba compile the search again.
_FIRST_PLY = cast(int, np.int64(0))
_MOST_EXPENSIVE_ENTRIES = 1 << 14

# Smaller classes are settled too soon for threads to share them.
SHARED_FROM_DOTS = 18
# An entry that took this many nodes is worth keeping on disk.
_EXPENSIVE_FROM_NODES = 1 << 10

# An item of a ply's queue has a child's rank in its high bits, and its place in the low ones.
PLACE_BITS = 7
PLACE_MASK = (1 << PLACE_BITS) - 1
_UNTRIED, _PUT_OFF = 100 << PLACE_BITS, 1 << 32

SMALL_TABLE_BYTES = 4 << 20


class Workspace(NamedTuple):
    tables: Tables
    forms: Forms
    signals: Array
    nodes: Array
    plies: tuple[Array, ...]  # for each grid, as the tables are
    options: Array
    expensive_entries: Array


def new_signals() -> Array:
    return np.zeros(STOP + 1, np.int64)


def new_workspace(grid: Grid, tables: Tables, forms: Forms, signals: Array) -> Workspace:
    # The counts are padded, so that two threads' counts never share a cache line.
    nodes = np.zeros(16, np.int64)
    nodes[ALLOWED] = UNLIMITED
    expensive_entries = np.zeros((_MOST_EXPENSIVE_ENTRIES, key_length(grid) + 1), np.int64)
    plies = tuple(map(new_plies, GRIDS[: grid.limbs]))
    return Workspace(tables, forms, signals, nodes, plies, new_scratch(), expensive_entries)


@kernel
def search(workspace: Workspace, canonical: CanonicalPosition, within: int, depth: int) -> int:
    """An entry that settles the question, or NO_ENTRY if the search is stopped.

    `own` and `theirs` are lower bounds on what this class's mover and the other player score a move
    later.
    """
    if is_handed_over(canonical):
        return _search_narrow(workspace, to_narrow(canonical), within, _FIRST_PLY)
    if load_shared(workspace.signals, STOP) or workspace.nodes[VISITED] >= workspace.nodes[ALLOWED]:
        return NO_ENTRY
    ply = for_grid_of(canonical, workspace.plies)[depth]
    nodes_before = workspace.nodes[VISITED]
    later = within_after(canonical, within)
    misere = workspace.forms.misere
    if later != ANY_LENGTH and _wants_winner_first(workspace, canonical, within):
        entry = search(workspace, canonical, ANY_LENGTH, depth)
        if entry == NO_ENTRY or result_of(entry, goal_of(within, misere)) != OPEN:
            return entry
    goal = goal_of(later, misere)
    size = visit(workspace, canonical, ply, later)
    own, theirs, waiting = _queue_children(workspace, ply, size, goal)
    is_shared = count(canonical.dots) >= SHARED_FROM_DOTS
    turn = 0
    while turn < waiting and not thwarts(own, goal):
        queued = take_easiest(ply, turn, waiting)
        turn += 1
        place = queued & PLACE_MASK
        entry = probe_child(ply, place, workspace.tables)
        bucket = ply.bucket[place]
        mark = home_slot(bucket, BUSY_SLOTS)
        if result_of(entry, goal) == OPEN:
            if is_shared and turn > 1 and queued < _PUT_OFF and _is_busy(workspace, mark, bucket):
                ply.queue[waiting] = queued + _PUT_OFF
                waiting += 1
                continue
            if is_shared:
                store_shared(workspace.signals, mark, ~bucket)
            entry = search(workspace, class_at(ply, place), later, depth + 1)
            if is_shared:
                store_shared(workspace.signals, mark, 0)
            if entry == NO_ENTRY:
                return NO_ENTRY
        own, theirs = max(own, other_score(entry)), min(theirs, mover_score(entry))
    # A search that ends early has not seen the move that is worst for the other player.
    theirs = 0 if thwarts(own, goal) else theirs
    nodes = workspace.nodes[VISITED] - nodes_before
    entry = entry_before(canonical, own, theirs, later, misere, highest(nodes) + 2)
    return _keep(workspace, canonical, entry, nodes)


_search_narrow = on_narrow_grid(search)


@inlined
def _wants_winner_first(workspace: Workspace, canonical: CanonicalPosition, within: int) -> bool:
    """If `within` is near the number of dots, the winner is cheaper to find, and may settle it."""
    is_long = 4 * within >= 3 * free_dots(canonical)
    table = for_grid_of(canonical, workspace.tables)
    return is_long and result_of(probe_position(table, canonical), SOME_WIN) == OPEN


@inlined
def visit(workspace: Workspace, canonical: CanonicalPosition, ply: Ply, later: int) -> int:
    """Fill a ply with the children, simplified as far as the question allows, and count them."""
    workspace.nodes[VISITED] += 1
    if grid_of(ply).limbs > 1:
        workspace.nodes[VISITED_WIDE] += 1
    size = decompose(ply, canonical, workspace.forms.max_length)
    if later == ANY_LENGTH:  # as they keep the winner, but not the length
        use_representatives(ply, size, workspace.forms, workspace.options)
    lay_out(ply, size, workspace.tables)
    return size


@inlined
def child_entry(workspace: Workspace, ply: Ply, index: int) -> int:
    """The entry of a child, which may be a finished game."""
    known = max(probe_child(ply, index, workspace.tables), NOTHING_KNOWN)
    entry: int = choose(not ply.class_dots[index], finished_entry(workspace.forms.misere), known)
    return entry


@inlined
def _keep(workspace: Workspace, canonical: CanonicalPosition, entry: int, nodes: int) -> int:
    """Merge an entry with what is known of a class, store the result and give it."""
    table = for_grid_of(canonical, workspace.tables)
    key = key_of(canonical)
    entry = joined(entry, probe_position(table, canonical))
    store(table, key, entry)
    expensive = workspace.expensive_entries
    if nodes >= _EXPENSIVE_FROM_NODES and workspace.nodes[EXPENSIVE] < len(expensive):
        row = expensive[workspace.nodes[EXPENSIVE]]
        # On a wide board, a narrow key fills only the end of its row, and zeros mark it as narrow.
        row[0] = row[1] = 0
        write_at(row, len(row) - len(key) - 1, (*key, entry))
        workspace.nodes[EXPENSIVE] += 1
    return entry


@inlined
def _is_busy(workspace: Workspace, mark: int, bucket: int) -> bool:
    return bool(load_shared(workspace.signals, mark) == ~bucket)


@inlined
def _queue_children(workspace: Workspace, ply: Ply, size: int, goal: int) -> tuple[int, int, int]:
    """Queue the children in which the other player is not known to reach their goal.

    Give the mover's best score in any child, the other's worst in the rest, and the queue's length.
    """
    own = 0
    theirs = TOP_SCORE
    waiting = 0
    # A move that has held out against a shorter question is the likeliest to hold out again.
    untried = _UNTRIED if goal > SOME_WIN else 0
    for index in range(size):
        entry = child_entry(workspace, ply, index)
        is_open = mover_score(entry) < goal
        own = max(own, other_score(entry))
        if thwarts(own, goal):
            return own, theirs, 0
        theirs = min(theirs, choose(is_open, TOP_SCORE, mover_score(entry)))
        ply.queue[waiting] = index + choose(entry == NOTHING_KNOWN, untried, 0)
        waiting += is_open
    if waiting > 1:
        rank(ply, size, workspace.forms.max_length)
        for turn in range(waiting):
            ply.queue[turn] += ply.rank[ply.queue[turn] & PLACE_MASK] << PLACE_BITS
    return own, theirs, waiting


@inlined
def take_easiest(ply: Ply, turn: int, waiting: int) -> int:
    """One step of a selection sort: take the least item of the queue from `turn` on."""
    easiest: int = ply.queue[turn]
    for later in range(turn + 1, waiting):
        other = ply.queue[later]
        ply.queue[later], easiest = max(other, easiest), min(other, easiest)
    return easiest


class SmallSearch:
    """For positions so small that their search needs no clock, and no turn at the threads.

    It runs on the caller's thread, with a transposition table of its own, as the main one has to
    pause to grow.
    """

    most_free_dots = 16

    def __init__(self, grid: Grid, forms: Forms) -> None:
        self._grid = grid
        self._lock = threading.Lock()
        self._workspace = new_workspace(
            grid, new_tables(grid, SMALL_TABLE_BYTES), forms, new_signals()
        )

    def succeeds(self, canonical: CanonicalPosition, within: int) -> bool:
        with self._lock:
            entry = search(self._workspace, for_kernel(self._grid, canonical), within, 0)
        return result_of(entry, goal_of(within, self._workspace.forms.misere)) == SUCCEEDS
