"""The search: can the player to move succeed within so many moves? The easiest child goes first.

It finds winners too, as those who succeed within ANY_LENGTH. `bounds.py` has the terms.

All threads search the same class and share the cache. A thread puts off a child that another is
busy with, unless it is the first, which is too likely to settle the matter for the rest to be
worth starting.
"""

from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.hashing import home_slot
from holdline_cli._engine.instructions import choose, load_shared, store_shared
from holdline_cli._engine.lanes import class_at
from holdline_cli._engine.search.bounds import (
    ANY_LENGTH,
    NOTHING_KNOWN,
    OPEN,
    SOME_WIN,
    finished_note,
    free_dots,
    goal_of,
    joined,
    mover_score,
    note_before,
    other_score,
    result_of,
    thwarts,
    within_after,
)
from holdline_cli._engine.search.cache import NO_NOTE, key_of, note_of, remember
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
from holdline_cli._game.bitboard.rules import TOP_MERIT

# Smaller classes are settled too soon for threads to share them.
SHARED_FROM_DOTS = 18
# A note that took this many nodes is worth keeping on disk.
_DEAR_FROM_NODES = 1 << 10

# An entry in a ply's queue is a child's place under its rank.
PLACE_BITS = 7
PLACE_MASK = (1 << PLACE_BITS) - 1
_UNTRIED, _PUT_OFF = 100 << PLACE_BITS, 1 << 32


@kernel
def search(workspace: Workspace, member: PositionClass, within: int, depth: int) -> int:
    """A note that settles the question, or NO_NOTE if the search is stopped.

    `own` and `theirs` are the least that this class's mover and the other player score a move
    later. With ANY_LENGTH, the ply at `depth` is left with the children.
    """
    if load_shared(workspace.signals, STOP) or workspace.nodes[VISITED] >= workspace.nodes[ALLOWED]:
        return NO_NOTE
    ply, nodes_before = workspace.plies[depth], workspace.nodes[VISITED]
    later, misere = within_after(member, within), workspace.forms.misere
    if later != ANY_LENGTH and _wants_winner_first(workspace, member, within):
        note = search(workspace, member, ANY_LENGTH, depth)
        if note == NO_NOTE or result_of(note, goal_of(within, misere)) != OPEN:
            return note
    goal, size = goal_of(later, misere), _visit(workspace, member, ply, later)
    own, theirs, waiting = _queue_children(workspace, ply, size, goal)
    is_shared, turn = count(member.dots) >= SHARED_FROM_DOTS, 0
    while turn < waiting and not thwarts(own, goal):
        entry = take_easiest(ply, turn, waiting)
        turn += 1
        place = entry & PLACE_MASK
        note, bucket = note_at(ply, place, workspace.cache), ply.bucket[place]
        mark = home_slot(bucket, BUSY_SLOTS)
        if result_of(note, goal) == OPEN:
            if is_shared and turn > 1 and entry < _PUT_OFF and _is_busy(workspace, mark, bucket):
                ply.queue[waiting] = entry + _PUT_OFF
                waiting += 1
                continue
            if is_shared:
                store_shared(workspace.signals, mark, ~bucket)
            note = search(workspace, class_at(ply, place), later, depth + 1)
            if is_shared:
                store_shared(workspace.signals, mark, 0)
            if note == NO_NOTE:
                return NO_NOTE
        own, theirs = max(own, other_score(note)), min(theirs, mover_score(note))
    # A search that ends early has not seen the move that is worst for the other player.
    theirs = 0 if thwarts(own, goal) else theirs
    nodes = workspace.nodes[VISITED] - nodes_before
    note = note_before(member, own, theirs, later, misere, highest(nodes) + 2)
    return _keep(workspace, member, note, nodes)


@inlined
def _wants_winner_first(workspace: Workspace, member: PositionClass, within: int) -> bool:
    """With moves for most of the dots, the winner is the cheaper question, and may settle both."""
    is_long = 4 * within >= 3 * free_dots(member)
    return is_long and result_of(note_of(workspace.cache, member), SOME_WIN) == OPEN


@inlined
def _visit(workspace: Workspace, member: PositionClass, ply: Ply, later: int) -> int:
    """Fill a ply with the simplest games that have the children's answers. Count them."""
    workspace.nodes[VISITED] += 1
    size = take_apart(ply, member, workspace.forms.max_length)
    if later == ANY_LENGTH:  # as they keep the winner, but not the length
        use_stand_ins(ply, size, workspace.forms, workspace.options)
    lay_out(ply, size, workspace.cache)
    return size


@inlined
def child_note(workspace: Workspace, ply: Ply, index: int) -> int:
    """The note on a child, which may be a finished game."""
    noted = max(note_at(ply, index, workspace.cache), NOTHING_KNOWN)
    note: int = choose(not ply.class_dots[index], finished_note(workspace.forms.misere), noted)
    return note


@inlined
def _keep(workspace: Workspace, member: PositionClass, note: int, nodes: int) -> int:
    """Add a note to what is known of a class, and give the whole."""
    note, dear = joined(note, note_of(workspace.cache, member)), workspace.dear_notes
    remember(workspace.cache, key_of(member), note)
    if nodes >= _DEAR_FROM_NODES and workspace.nodes[DEAR] < len(dear):
        write_at(dear[workspace.nodes[DEAR]], 0, (*key_of(member), note))
        workspace.nodes[DEAR] += 1
    return note


@inlined
def _is_busy(workspace: Workspace, mark: int, bucket: int) -> bool:
    return bool(load_shared(workspace.signals, mark) == ~bucket)


@inlined
def _queue_children(workspace: Workspace, ply: Ply, size: int, goal: int) -> tuple[int, int, int]:
    """Queue the children in which the other player is not known to reach their goal.

    Give the mover's best score in any child, the other's worst in the rest, and the queue's length.
    """
    own, theirs, waiting = 0, TOP_MERIT, 0
    # A move that has held out against a shorter question is the likeliest to hold out again.
    untried = _UNTRIED if goal > SOME_WIN else 0
    for index in range(size):
        note = child_note(workspace, ply, index)
        is_open = mover_score(note) < goal
        own = max(own, other_score(note))
        if thwarts(own, goal):
            return own, theirs, 0
        theirs = min(theirs, choose(is_open, TOP_MERIT, mover_score(note)))
        ply.queue[waiting] = index + choose(note == NOTHING_KNOWN, untried, 0)
        waiting += is_open
    if waiting > 1:
        rank(ply, size, workspace.forms.max_length)
        for turn in range(waiting):
            ply.queue[turn] += ply.rank[ply.queue[turn] & PLACE_MASK] << PLACE_BITS
    return own, theirs, waiting


@inlined
def take_easiest(ply: Ply, turn: int, waiting: int) -> int:
    """Take the least entry from `turn` on, leaving the others after it."""
    easiest: int = ply.queue[turn]
    for later in range(turn + 1, waiting):
        other = ply.queue[later]
        ply.queue[later], easiest = max(other, easiest), min(other, easiest)
    return easiest
