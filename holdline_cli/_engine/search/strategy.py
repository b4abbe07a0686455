"""Turning a finished search into a strategy: a winning move wherever the winner can be to move."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from holdline_cli._engine.batch import (
    MOST_LATER_MOVES,
    Batch,
    add_moves,
    class_at,
    play_and_classify,
)
from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.search.cache import key_of, remember
from holdline_cli._engine.search.depth_first import FREE_LOSS, WON, search
from holdline_cli._engine.search.searcher import Searcher
from holdline_cli._game.bitboard.classes import PositionClass, bitboard_of
from holdline_cli._support.arrays import Array, spans

# Runs a kernel that may search, until it is not stopped.
Supervise = Callable[[Callable[[Searcher], int]], int]

_CLASSES_AT_ONCE = 1 << 13


def strategy_rows(won: Array, supervise: Supervise) -> Iterator[Array]:
    """Rows of a class's three words and its move's two dots, from won classes on."""
    waiting: defaultdict[int, list[Array]] = defaultdict(list)
    _file_by_layer(won, waiting)
    while waiting:
        layer = distinct_classes(np.concatenate(waiting.pop(max(waiting))))
        for span in spans(len(layer), _CLASSES_AT_ONCE):
            rows, replies = _extend(layer[span], supervise)
            _file_by_layer(distinct_classes(replies), waiting)
            yield rows


def distinct_classes(rows: Array) -> Array:
    """One row for each class in the first three columns, in the order of their unsigned words."""
    rows = rows[np.lexsort(rows[:, 2::-1].T.view(np.uint64))]
    is_new = np.ones(len(rows), np.bool_)
    is_new[1:] = (rows[1:, :3] != rows[:-1, :3]).any(axis=1)
    kept: Array = rows[is_new]
    return kept


def _file_by_layer(classes: Array, waiting: defaultdict[int, list[Array]]) -> None:
    layers = np.bitwise_count(classes[:, 0].view(np.uint64))
    for layer in np.unique(layers[layers > 0]).tolist():
        waiting[layer].append(classes[layers == layer])


def _extend(classes: Array, supervise: Supervise) -> tuple[Array, Array]:
    rows = np.zeros((len(classes), 5), np.int64)
    rows[:, :3] = classes
    replies = np.empty((len(classes) * MOST_LATER_MOVES, 3), np.int64)
    reply_count = np.zeros(1, np.int64)
    if supervise(lambda searcher: _choose_moves(searcher, rows, replies, reply_count)) != WON:
        raise AssertionError("a class that was proved won has no winning move")
    return rows, replies[: reply_count[0]]


@kernel
def _choose_moves(searcher: Searcher, rows: Array, replies: Array, reply_count: Array) -> int:
    """Give each row its move, and list the classes after every reply to it."""
    ply, batch, total = searcher.plies[0], searcher.batches[0], 0
    for row in range(len(rows)):
        member = PositionClass(rows[row, 0], rows[row, 1], rows[row, 2])
        # For a plain 0, Numba would compile the search a second time.
        result = search(searcher, member, np.int64(0))  # type: ignore[arg-type]
        if result != WON:
            return result
        chosen = ply.winning_child
        # Other rows that can move here now will, which keeps the proof small.
        if class_at(ply, chosen).dots:
            remember(searcher.cache, key_of(class_at(ply, chosen)), FREE_LOSS)
        _classify_children(batch, member, searcher.max_length)
        rows[row, 3], rows[row, 4] = batch.start[chosen], batch.stop[chosen]
        for index in range(_classify_children(batch, class_at(batch, chosen), searcher.max_length)):
            replies[total, 0], replies[total, 1], replies[total, 2] = class_at(batch, index)
            total += 1
    reply_count[0] = total
    return WON


@inlined
def _classify_children(batch: Batch, member: PositionClass, max_length: int) -> int:
    """A proof holds plain classes, where the search has set their regions apart."""
    size = add_moves(batch, bitboard_of(member), max_length)
    play_and_classify(batch, size)
    return size
