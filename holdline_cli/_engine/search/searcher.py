"""What one thread of a search works with, and the step from a class to its children."""

from typing import Any, NamedTuple

import numpy as np

from holdline_cli._engine.batch import (
    CLASS_FIELDS,
    MOST_LATER_MOVES,
    add_moves,
    class_at,
    new_batch,
    put_class,
)
from holdline_cli._engine.compiler import subroutine
from holdline_cli._engine.instructions import prefetch
from holdline_cli._engine.search.cache import bucket_of, key_of
from holdline_cli._engine.search.parting import play_and_set_apart
from holdline_cli._game.bitboard.classes import PositionClass, bitboard_of
from holdline_cli._game.bitboard.layout import longest_line
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array

# The signals that threads share: marks for the classes that they are busy with, then a stop.
BUSY_SLOTS = STOP = 1 << 12
# A searcher's counts of nodes: those that it has visited, those at which it is to stop, and
# those whose notes wait in `dear_notes`.
VISITED, ALLOWED, DEAR = 0, 1, 2
UNLIMITED = 1 << 62

_DEEPEST = 65
_MOST_DEAR_NOTES = 1 << 14
_CHILD_FIELDS = (*CLASS_FIELDS, "bucket")
_PLY = np.dtype(
    [(name, np.int64, MOST_LATER_MOVES) for name in _CHILD_FIELDS]
    + [("queue", np.int64, 2 * MOST_LATER_MOVES), ("winning_child", np.int64)]
)

Ply = Any  # one record of _PLY: the children of the class at one depth


class Searcher(NamedTuple):
    cache: Array
    signals: Array
    nodes: Array
    batches: Array
    plies: Array
    dear_notes: Array
    max_length: int
    misere: bool


def new_signals() -> Array:
    return np.zeros(STOP + 1, np.int64)


def new_searcher(variant: Variant, cache: Array, signals: Array) -> Searcher:
    # The counts are padded, so that two threads' counts never share a cache line.
    nodes = np.zeros(16, np.int64)
    nodes[ALLOWED] = UNLIMITED
    own = nodes, new_batch(), np.zeros(_DEEPEST, _PLY), np.zeros((_MOST_DEAR_NOTES, 3), np.int64)
    return Searcher(cache, signals, *own, longest_line(variant), variant.misere)


def signed(member: PositionClass) -> PositionClass:
    """A class with its words as kernels have them."""
    return PositionClass(*(word - (word >> 63 << 64) for word in member))


@subroutine
def visit(searcher: Searcher, member: PositionClass, ply: Ply) -> int:
    """Put the children, set apart, in the ply and the batch. Ask for their buckets; count them."""
    batch = searcher.batches[0]
    searcher.nodes[VISITED] += 1
    size = add_moves(batch, bitboard_of(member), searcher.max_length)
    play_and_set_apart(batch, size, searcher.max_length)
    for index in range(size):
        child = class_at(batch, index)
        put_class(ply, index, child)
        ply.bucket[index] = bucket_of(searcher.cache, key_of(child))
        prefetch(searcher.cache, ply.bucket[index])
    return size
