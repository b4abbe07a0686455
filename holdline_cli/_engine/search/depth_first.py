"""The search: does the player to move win? Depth first, with the easiest child tried first.

All threads search the same class and share the cache. A thread puts off a child that another is
busy with, unless it is the first, which is too likely to settle the matter for the rest to be
worth starting.

A note in the cache is the result, under the logarithm of the nodes that it took.
"""

from holdline_cli._engine.batch import class_at
from holdline_cli._engine.compiler import inlined, kernel, subroutine
from holdline_cli._engine.instructions import choose, load_shared, store_shared
from holdline_cli._engine.search.cache import NO_NOTE, Key, key_of, recall, remember
from holdline_cli._engine.search.searcher import (
    ALLOWED,
    BUSY_SLOTS,
    DEAR,
    STOP,
    VISITED,
    Ply,
    Searcher,
    visit,
)
from holdline_cli._game.bitboard.bits import count, highest
from holdline_cli._game.bitboard.classes import PositionClass
from holdline_cli._game.bitboard.rules import mover_wins

LOST, WON, STOPPED = 0, 1, 2
# The note of a lost class that costs nothing more: it is over, or already part of a proof.
FREE_LOSS = 1 << 1 | LOST

# Smaller classes are settled too soon for threads to share them.
SHARED_FROM_DOTS = 18
# A note that took this many nodes is worth keeping on disk.
_DEAR_FROM_NODES = 1 << 10

# An entry in a ply's queue is a child's place under its rank.
_PLACE_BITS = 6
_PLACE_MASK = (1 << _PLACE_BITS) - 1
_PUT_OFF = 1 << 32


@kernel
def search(searcher: Searcher, member: PositionClass, depth: int) -> int:
    """WON, LOST or STOPPED. After a win, the ply at `depth` names the child that is lost."""
    if load_shared(searcher.signals, STOP) or searcher.nodes[VISITED] >= searcher.nodes[ALLOWED]:
        return STOPPED
    ply, nodes_before = searcher.plies[depth], searcher.nodes[VISITED]
    waiting = _queue_children(searcher, ply, visit(searcher, member, ply))
    is_shared, turn = count(member.dots) >= SHARED_FROM_DOTS, 0
    while turn < waiting and ply.winning_child < 0:
        entry = _take_easiest(ply, turn, waiting)
        turn += 1
        child, bucket = class_at(ply, entry & _PLACE_MASK), ply.bucket[entry & _PLACE_MASK]
        note, mark = recall(searcher.cache, bucket, key_of(child)), (bucket >> 3) % BUSY_SLOTS
        if note != NO_NOTE:
            result = note & 1
        elif is_shared and turn > 1 and entry < _PUT_OFF and _is_busy(searcher, mark, bucket):
            ply.queue[waiting] = entry + _PUT_OFF
            waiting += 1
            continue
        else:
            if is_shared:
                store_shared(searcher.signals, mark, ~bucket)
            result = search(searcher, child, depth + 1)
            if is_shared:
                store_shared(searcher.signals, mark, 0)
        if result == STOPPED:
            return STOPPED
        if result == LOST:
            ply.winning_child = entry & _PLACE_MASK
    result = LOST if ply.winning_child < 0 else WON
    _note_result(searcher, key_of(member), result, searcher.nodes[VISITED] - nodes_before)
    return result


@inlined
def _note_result(searcher: Searcher, key: Key, result: int, nodes: int) -> None:
    note, dear = highest(nodes) + 2 << 1 | result, searcher.dear_notes
    remember(searcher.cache, key, note)
    if nodes >= _DEAR_FROM_NODES and searcher.nodes[DEAR] < len(dear):
        row = searcher.nodes[DEAR]
        dear[row, 0], dear[row, 1], dear[row, 2] = key[0], key[1], note
        searcher.nodes[DEAR] += 1


@inlined
def _is_busy(searcher: Searcher, mark: int, bucket: int) -> bool:
    return bool(load_shared(searcher.signals, mark) == ~bucket)


@subroutine
def _queue_children(searcher: Searcher, ply: Ply, size: int) -> int:
    """Queue the children of unknown result, and name the cheapest that is known to be lost."""
    batch = searcher.batches[0]
    finished = FREE_LOSS | mover_wins(0, searcher.misere)
    waiting, cheapest_loss = 0, _PUT_OFF
    for index in range(size):
        child = class_at(ply, index)
        note = recall(searcher.cache, ply.bucket[index], key_of(child))
        note = choose(child.dots == 0, finished, note)
        is_lost = (note != NO_NOTE) & (note & 1 == LOST)
        cheapest_loss = min(cheapest_loss, choose(is_lost, note << _PLACE_BITS | index, _PUT_OFF))
        ply.queue[waiting] = batch.rank[index] << _PLACE_BITS | index
        waiting += note == NO_NOTE
    ply.winning_child = cheapest_loss & _PLACE_MASK if cheapest_loss < _PUT_OFF else -1
    return waiting


@inlined
def _take_easiest(ply: Ply, turn: int, waiting: int) -> int:
    """Take the least entry from `turn` on, leaving the others after it."""
    easiest: int = ply.queue[turn]
    for later in range(turn + 1, waiting):
        other = ply.queue[later]
        ply.queue[later], easiest = max(other, easiest), min(other, easiest)
    return easiest
