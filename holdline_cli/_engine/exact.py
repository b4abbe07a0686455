"""The exact value of a small class, by looking at every move.

A note in its cache holds the class's dots, so that the largest are kept, then its Grundy value
and its `moves_left`, in five bits each.
"""

from holdline_cli._engine.batch import class_at
from holdline_cli._engine.cache import NO_NOTE, key_of, recall, remember
from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.searcher import Searcher, visit
from holdline_cli._game.bits import count
from holdline_cli._game.classes import PositionClass
from holdline_cli._game.rules import grundy_before, merit, moves_left_before


@inlined
def values_in(note: int) -> tuple[int, int]:
    """The `moves_left` and the Grundy value."""
    return note & 31, note >> 5 & 31


@kernel
def exact_note(searcher: Searcher, member: PositionClass, depth: int) -> int:
    frame, best, grundies = searcher.frames[depth], -1, 0
    for index in range(visit(searcher, member, frame)):
        child = class_at(frame, index)
        note = recall(searcher.cache, frame.bucket[index], key_of(child))
        if note == NO_NOTE and child.dots:
            note = exact_note(searcher, child, depth + 1)
        moves_left, grundy = values_in(note)
        best = max(best, merit(moves_left, searcher.misere))
        grundies |= 1 << grundy
    note = count(member.dots) << 10 | grundy_before(grundies) << 5 | moves_left_before(best)
    remember(searcher.cache, key_of(member), note)
    return note
