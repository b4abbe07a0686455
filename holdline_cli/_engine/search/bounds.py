"""What the search asks of a class, and the bounds that an entry of the transposition table holds.

Every question has a number of moves, `within`. The player who would win a game of exactly that
length is the one in a hurry. They succeed if they can win in so many moves or fewer. Otherwise the
other player succeeds.

A loss in n moves scores n, and a win in n moves scores TOP_SCORE - n. So with perfect play the two
players' scores add up to TOP_SCORE. An entry holds a lower bound on each player's score. Its high
bits hold the effort, which is the logarithm of the nodes that it took.
"""

from typing import cast

import numpy as np

from holdline_cli._engine.compiler import inlined
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import CanonicalPosition
from holdline_cli._game.bitboard.rules import LONGEST_GAME, TOP_SCORE, move_score, mover_wins

# The results for the player to move. A search that is stopped leaves its question open.
FAILS, SUCCEEDS, OPEN = 0, 1, 2
# No game is longer, so with this the question is just who wins. It is one of NumPy's numbers,
# as a plain constant would make Numba compile the search again.
ANY_LENGTH = cast(int, np.int64(LONGEST_GAME))
SOME_WIN = TOP_SCORE - LONGEST_GAME
# Whoever loses a game that is not over sees one more move.
LEAST_SCORE = 1

_SCORE_BITS = 8
_MOST_EFFORT = 31


@inlined
def new_entry(mover: int, other: int, effort: int) -> int:
    return (min(effort, _MOST_EFFORT) << _SCORE_BITS | mover) << _SCORE_BITS | other


NOTHING_KNOWN = new_entry(LEAST_SCORE, LEAST_SCORE, 0)


@inlined
def mover_score(entry: int) -> int:
    return entry >> _SCORE_BITS & TOP_SCORE


@inlined
def other_score(entry: int) -> int:
    return entry & TOP_SCORE


@inlined
def joined(one: int, other: int) -> int:
    """Merge two entries for one class, keeping the better of each bound."""
    return new_entry(
        max(mover_score(one), mover_score(other)),
        max(other_score(one), other_score(other)),
        max(one, other) >> 2 * _SCORE_BITS,
    )


@inlined
def finished_entry(misere: bool) -> int:
    return new_entry(TOP_SCORE - move_score(0, misere), move_score(0, misere), 0)


@inlined
def goal_of(within: int, misere: bool) -> int:
    """The least score with which the player to move succeeds."""
    return TOP_SCORE - within if mover_wins(within, misere) else within + 1


@inlined
def thwarts(score: int, others_goal: int) -> bool:
    return score > TOP_SCORE - others_goal


@inlined
def result_of(entry: int, goal: int) -> int:
    if mover_score(entry) >= goal:
        return SUCCEEDS
    return FAILS if thwarts(other_score(entry), goal) else OPEN


@inlined
def free_dots(canonical: CanonicalPosition) -> int:
    return count(canonical.dots ^ canonical.ends)


@inlined
def within_after(canonical: CanonicalPosition, within: int) -> int:
    """The `within` to ask of a class's children.

    A slower win takes two more moves, and each move uses a dot. If there are too few dots for that,
    any win is in time.
    """
    return ANY_LENGTH if within + 2 > free_dots(canonical) else within - 1


@inlined
def entry_before(
    canonical: CanonicalPosition, own: int, theirs: int, later: int, misere: bool, effort: int
) -> int:
    """A class's entry, from lower bounds on both players' scores a move later."""
    free = free_dots(canonical)
    is_any_length = later == ANY_LENGTH
    # No game outlasts its dots, and each player wins those of one parity.
    slowest = (free, free - 1) if mover_wins(free, misere) else (free - 1, free)
    own = _score_before(own, slowest[0], is_any_length)
    return new_entry(own, _score_before(theirs, slowest[1], is_any_length), effort)


@inlined
def _score_before(score: int, slowest_win: int, is_any_length: bool) -> int:
    """A move earlier, a loss in 3 is a loss in 4, and a win in 3 is a win in 4."""
    if is_any_length:  # where the lengths may be those of representatives
        return TOP_SCORE - slowest_win if score >= SOME_WIN else LEAST_SCORE
    if score <= slowest_win:
        return score + 1
    # It is a win, or a promise to last for longer than any loss could.
    return max(score - 1, TOP_SCORE - slowest_win)
