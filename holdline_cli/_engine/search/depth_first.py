"""The search: does the player to move win? Depth first, with the easiest child tried first.

All threads search the same class and share the cache. A thread puts off a child that another is
busy with, unless it is the first, which is too likely to settle the matter for the rest to be
worth starting.

A note in the cache is the result, under the logarithm of the nodes that it took.
"""

from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.hashing import home_slot
from holdline_cli._engine.instructions import choose, load_shared, store_shared
from holdline_cli._engine.lanes import class_at
from holdline_cli._engine.search.cache import NO_NOTE, Key, key_of, remember
from holdline_cli._engine.search.parting import (
    Ply,
    lay_out,
    note_at,
    rank,
    take_apart,
    use_stand_ins,
)
from holdline_cli._engine.search.workspace import (
    ALLOWED,
    BUSY_SLOTS,
    DEAR,
    STOP,
    VISITED,
    Workspace,
)
from holdline_cli._engine.word_arrays import write_at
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
PLACE_BITS = 7
PLACE_MASK = (1 << PLACE_BITS) - 1
_PUT_OFF = 1 << 32


@kernel
def search(workspace: Workspace, member: PositionClass, depth: int) -> int:
    """WON, LOST or STOPPED. The ply at `depth` is left with the children."""
    if load_shared(workspace.signals, STOP) or workspace.nodes[VISITED] >= workspace.nodes[ALLOWED]:
        return STOPPED
    ply, nodes_before = workspace.plies[depth], workspace.nodes[VISITED]
    wins, waiting = _queue_children(workspace, ply, visit(workspace, member, ply))
    is_shared, turn = count(member.dots) >= SHARED_FROM_DOTS, 0
    while turn < waiting and not wins:
        entry = take_easiest(ply, turn, waiting)
        turn += 1
        place = entry & PLACE_MASK
        note, bucket = note_at(ply, place, workspace.cache), ply.bucket[place]
        mark = home_slot(bucket, BUSY_SLOTS)
        if note != NO_NOTE:
            result = note & 1
        elif is_shared and turn > 1 and entry < _PUT_OFF and _is_busy(workspace, mark, bucket):
            ply.queue[waiting] = entry + _PUT_OFF
            waiting += 1
            continue
        else:
            if is_shared:
                store_shared(workspace.signals, mark, ~bucket)
            result = search(workspace, class_at(ply, place), depth + 1)
            if is_shared:
                store_shared(workspace.signals, mark, 0)
        if result == STOPPED:
            return STOPPED
        wins = result == LOST
    result = WON if wins else LOST
    _note_result(workspace, key_of(member), result, workspace.nodes[VISITED] - nodes_before)
    return result


@inlined
def visit(workspace: Workspace, member: PositionClass, ply: Ply) -> int:
    """Fill a ply with the simplest games that are won or lost as the children are. Count them."""
    workspace.nodes[VISITED] += 1
    size = take_apart(ply, member, workspace.forms.max_length)
    use_stand_ins(ply, size, workspace.forms, workspace.options)
    lay_out(ply, size, workspace.cache)
    return size


@inlined
def result_at(workspace: Workspace, ply: Ply, index: int) -> int:
    """The note on a child, which may be a finished game."""
    finished = FREE_LOSS | mover_wins(0, workspace.forms.misere)
    note: int = choose(not ply.class_dots[index], finished, note_at(ply, index, workspace.cache))
    return note


@inlined
def _note_result(workspace: Workspace, key: Key, result: int, nodes: int) -> None:
    note, dear = highest(nodes) + 2 << 1 | result, workspace.dear_notes
    remember(workspace.cache, key, note)
    if nodes >= _DEAR_FROM_NODES and workspace.nodes[DEAR] < len(dear):
        write_at(dear[workspace.nodes[DEAR]], 0, (*key, note))
        workspace.nodes[DEAR] += 1


@inlined
def _is_busy(workspace: Workspace, mark: int, bucket: int) -> bool:
    return bool(load_shared(workspace.signals, mark) == ~bucket)


@inlined
def _queue_children(workspace: Workspace, ply: Ply, size: int) -> tuple[bool, int]:
    """Whether any child is known to be lost, and how many of unknown result are in the queue."""
    wins, waiting = False, 0
    for index in range(size):
        note = result_at(workspace, ply, index)
        wins |= (note != NO_NOTE) & (note & 1 == LOST)
        ply.queue[waiting] = index
        waiting += note == NO_NOTE
    if waiting > 1 and not wins:
        rank(ply, size, workspace.forms.max_length)
        for turn in range(waiting):
            ply.queue[turn] |= ply.rank[ply.queue[turn]] << PLACE_BITS
    return wins, waiting


@inlined
def take_easiest(ply: Ply, turn: int, waiting: int) -> int:
    """Take the least entry from `turn` on, leaving the others after it."""
    easiest: int = ply.queue[turn]
    for later in range(turn + 1, waiting):
        other = ply.queue[later]
        ply.queue[later], easiest = max(other, easiest), min(other, easiest)
    return easiest
