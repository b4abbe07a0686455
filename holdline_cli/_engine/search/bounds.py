"""What the search asks of a class, and what its cache notes of one.

Every question has a number of moves, `within`. The player who would win a game of just that length
hurries: they succeed if they can win in so many moves or fewer, and otherwise the other does.

A score is a `merit`: n for a loss in n moves and TOP_MERIT - n for a win, so with perfect play the
two players' scores add up to TOP_MERIT. A note holds the least that each is known to score, under
the logarithm of the nodes that it took.
"""

from typing import cast

import numpy as np

from holdline_cli._engine.compiler import inlined
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import PositionClass
from holdline_cli._game.bitboard.rules import LONGEST_GAME, TOP_MERIT, merit, mover_wins

# For the player to move. A search that is stopped leaves its question open.
FAILS, SUCCEEDS, OPEN = 0, 1, 2
# No game is longer, so to hurry is only to win. A plain number would make Numba compile anew.
ANY_LENGTH = cast(int, np.int64(LONGEST_GAME))
SOME_WIN = TOP_MERIT - LONGEST_GAME
# Whoever loses a game that is not over sees one more move.
LEAST_SCORE = 1

_SCORE_BITS = 8
_MOST_EFFORT = 31


@inlined
def new_note(mover: int, other: int, effort: int) -> int:
    return (min(effort, _MOST_EFFORT) << _SCORE_BITS | mover) << _SCORE_BITS | other


NOTHING_KNOWN = new_note(LEAST_SCORE, LEAST_SCORE, 0)


@inlined
def mover_score(note: int) -> int:
    return note >> _SCORE_BITS & TOP_MERIT


@inlined
def other_score(note: int) -> int:
    return note & TOP_MERIT


@inlined
def joined(one: int, other: int) -> int:
    """All that two notes on a class say."""
    return new_note(
        max(mover_score(one), mover_score(other)),
        max(other_score(one), other_score(other)),
        max(one, other) >> 2 * _SCORE_BITS,
    )


@inlined
def finished_note(misere: bool) -> int:
    return new_note(TOP_MERIT - merit(0, misere), merit(0, misere), 0)


@inlined
def goal_of(within: int, misere: bool) -> int:
    """The least score with which the player to move succeeds."""
    return TOP_MERIT - within if mover_wins(within, misere) else within + 1


@inlined
def thwarts(score: int, others_goal: int) -> bool:
    return score > TOP_MERIT - others_goal


@inlined
def result_of(note: int, goal: int) -> int:
    if mover_score(note) >= goal:
        return SUCCEEDS
    return FAILS if thwarts(other_score(note), goal) else OPEN


@inlined
def free_dots(member: PositionClass) -> int:
    return count(member.dots ^ member.ends)


@inlined
def within_after(member: PositionClass, within: int) -> int:
    """The question for the children. A slower win takes two more moves, and each move a dot."""
    return ANY_LENGTH if within + 2 > free_dots(member) else within - 1


@inlined
def note_before(
    member: PositionClass, own: int, theirs: int, later: int, misere: bool, effort: int
) -> int:
    """A class's note, from the least that its mover and the other player score a move later."""
    free, is_any_length = free_dots(member), later == ANY_LENGTH
    # No game outlasts its dots, and each player wins those of one parity.
    slowest = (free, free - 1) if mover_wins(free, misere) else (free - 1, free)
    own = _score_before(own, slowest[0], is_any_length)
    return new_note(own, _score_before(theirs, slowest[1], is_any_length), effort)


@inlined
def _score_before(score: int, slowest_win: int, is_any_length: bool) -> int:
    """A move earlier, a loss in 3 is a loss in 4, and a win in 3 is a win in 4."""
    if is_any_length:  # where the lengths may be those of stand-ins
        return TOP_MERIT - slowest_win if score >= SOME_WIN else LEAST_SCORE
    if score <= slowest_win:
        return score + 1
    # It is a win, or a promise to last for longer than any loss could.
    return max(score - 1, TOP_MERIT - slowest_win)
