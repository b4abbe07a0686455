"""Turning a finished search into a strategy: a winning move wherever the winner can be to move."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.machine_words import for_grid_of, grid_of, read_like, write_at
from holdline_cli._engine.search.bounds import (
    ANY_LENGTH,
    FAILS,
    LEAST_SCORE,
    OPEN,
    SOME_WIN,
    SUCCEEDS,
    new_entry,
    result_of,
)
from holdline_cli._engine.search.depth_first import (
    PLACE_BITS,
    PLACE_MASK,
    STOP,
    Workspace,
    child_entry,
    search,
    take_easiest,
    visit,
)
from holdline_cli._engine.search.transposition import probe_tables, store_in_tables
from holdline_cli._engine.simd_batch import (
    Batch,
    add_moves,
    class_at,
    most_later_moves,
    play_and_classify,
)
from holdline_cli._game.bitboard.classes import CanonicalPosition, bitboard_of
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._game.bitboard.ordering import difficulty
from holdline_cli._support.arrays import Array, spans

# Runs a job that may search on every thread, until one of them is not stopped.
Supervise = Callable[[Callable[[Workspace], int]], int]

_CLASSES_AT_ONCE = 1 << 13
_CLASSES_PER_CHUNK = 1 << 8
_SECONDS_PER_NAP = 0.001
# The plies that hold a row's children, as the search takes them and as a proof does.
# They are NumPy's numbers, as for each plain constant Numba would compile the search again.
_REDUCED, _PLAIN = cast(list[int], np.arange(2))
# The entry of a lost class that costs nothing more, as it is already part of the proof.
_FREE_LOSS = new_entry(LEAST_SCORE, SOME_WIN, effort=1)
# The counts of what is done, from which work that was stopped goes on.
_ROWS, _REPLIES = 0, 1


def no_rows(grid: Grid) -> Array:
    return np.empty((0, 3 * grid.limbs + 2), np.int64)


def strategy_rows(
    grid: Grid, won: Sequence[CanonicalPosition], supervise: Supervise
) -> Iterator[Array]:
    """Rows of a class's limbs and its move's two dots, from won classes on."""
    waiting: defaultdict[int, list[Array]] = defaultdict(list)
    roots = np.array([grid.limbs_of(canonical) for canonical in won], np.int64)
    _file_by_layer(grid, roots.reshape(-1, 3 * grid.limbs), waiting)
    while waiting:
        layer = distinct_classes(grid, np.concatenate(waiting.pop(max(waiting))))
        for span in spans(len(layer), _CLASSES_AT_ONCE):
            rows, replies = _extend(grid, layer[span], supervise)
            _file_by_layer(grid, distinct_classes(grid, replies), waiting)
            yield rows


def distinct_classes(grid: Grid, rows: Array) -> Array:
    """One row for each class in the first columns, in the order of their unsigned words."""
    limbs = 3 * grid.limbs
    names = rows[:, :limbs].astype(">i8").view(f"S{8 * limbs}")
    kept: Array = rows[np.unique(names, return_index=True)[1]]
    return kept


def _file_by_layer(grid: Grid, classes: Array, waiting: defaultdict[int, list[Array]]) -> None:
    layers = np.bitwise_count(classes[:, : grid.limbs].view(np.uint64)).sum(axis=1)
    for layer in np.unique(layers[layers > 0]).tolist():
        waiting[layer].append(classes[layers == layer])


class _Chunk(NamedTuple):
    """Rows for one thread to fill, with room for the replies to their moves."""

    rows: Array
    replies: Array
    done: Array


def _extend(grid: Grid, classes: Array, supervise: Supervise) -> tuple[Array, Array]:
    """The classes with their moves, and the classes after the replies."""
    rows = np.pad(classes, [(0, 0), (0, 2)])
    chunks = []
    for span in spans(len(rows), _CLASSES_PER_CHUNK):
        room = len(rows[span]) * most_later_moves(grid), classes.shape[1]
        chunks.append(_Chunk(rows[span], np.empty(room, np.int64), np.zeros(2, np.int64)))
    supervise(partial(_fill_chunks, chunks, deque(chunks)))
    return rows, np.concatenate([chunk.replies[: chunk.done[_REPLIES]] for chunk in chunks])


def _fill_chunks(chunks: list[_Chunk], waiting: deque[_Chunk], workspace: Workspace) -> int:
    """A thread with no chunk to take waits, since its return would stop the others."""
    while any(chunk.done[_ROWS] < len(chunk.rows) for chunk in chunks):
        try:
            chunk = waiting.popleft()
        except IndexError:
            if workspace.signals[STOP]:
                return OPEN
            time.sleep(_SECONDS_PER_NAP)
            continue
        if (result := _choose_moves(workspace, *chunk)) == OPEN:
            waiting.appendleft(chunk)
            return OPEN
        if result == FAILS:
            raise AssertionError("a class that was proved won has no winning move")
    return SUCCEEDS


@kernel
def _choose_moves(workspace: Workspace, rows: Array, replies: Array, done: Array) -> int:
    """Give each row its move, and list the classes after every reply to it."""
    plies = workspace.plies[-1]
    batch = plies[_PLAIN]
    longest = workspace.forms.max_length
    total = done[_REPLIES]
    nothing = grid_of(batch).nothing
    for row in range(done[_ROWS], len(rows)):
        canonical = read_like(rows[row], 0, CanonicalPosition(nothing, nothing, nothing))
        result, chosen = _easiest_win(workspace, canonical)
        if result != SUCCEEDS:
            return result
        # Other rows that can move here now will, which keeps the proof small.
        if class_at(batch, chosen).dots:
            store_in_tables(workspace.tables, class_at(batch, chosen), _FREE_LOSS)
        rows[row, -2], rows[row, -1] = batch.start[chosen], batch.stop[chosen]
        for index in range(_classify_children(batch, class_at(batch, chosen), longest)):
            write_at(replies[total], 0, class_at(batch, index))
            total += 1
        done[_ROWS], done[_REPLIES] = row + 1, total
    return SUCCEEDS


@inlined
def _easiest_win(workspace: Workspace, canonical: CanonicalPosition) -> tuple[int, int]:
    """A class's result, and the place of the winning move that looks to add fewest rows.

    The search's own move will not do. It treats a region as its representative, however many rows
    the region would need, which makes some proofs over ten times as long.
    """
    plies = for_grid_of(canonical, workspace.plies)
    reduced, batch = plies[_REDUCED], plies[_PLAIN]
    visit(workspace, canonical, reduced, ANY_LENGTH)
    size = _classify_children(batch, canonical, workspace.forms.max_length)
    for index in range(size):
        child = class_at(batch, index)
        is_free = not child.dots or probe_tables(workspace.tables, child) == _FREE_LOSS
        rank = 0 if is_free else difficulty(grid_of(batch), child, workspace.forms.max_length)
        batch.queue[index] = rank << PLACE_BITS | index
    for turn in range(size):
        index = take_easiest(batch, turn, size) & PLACE_MASK
        entry = child_entry(workspace, reduced, index)
        if result_of(entry, SOME_WIN) == OPEN:
            entry = search(workspace, class_at(reduced, index), ANY_LENGTH, _PLAIN + 1)
        result = result_of(entry, SOME_WIN)
        if result != SUCCEEDS:
            return SUCCEEDS if result == FAILS else OPEN, index
    return FAILS, 0


@inlined
def _classify_children(batch: Batch, canonical: CanonicalPosition, max_length: int) -> int:
    """A proof holds plain classes, with no decomposition and no representatives."""
    size = add_moves(batch, bitboard_of(canonical), max_length)
    play_and_classify(batch, size)
    return size
