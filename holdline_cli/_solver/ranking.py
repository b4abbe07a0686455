"""Which move is best: the fastest win, else the longest resistance, and then the first by name.

Where lengths are unknown, it is a proved win, else the move that looks the most stubborn.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from random import Random
from typing import TypeVar

import numpy as np

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import Answer
from holdline_cli._support.arrays import Array, reduce_groups

NO_MOVE = -1

_Option = TypeVar("_Option")


@cache
def merits(variant: Variant) -> Array:
    """The merit of a move, at the `moves_left` after it."""
    return np.array([variant.merit(left) for left in range(variant.dot_count)], np.int16)


def best_places(moves_left_after: Array, counts: Array, variant: Variant) -> Array:
    """Where the best move stands, or NO_MOVE, for positions that have `counts` moves each.

    Each position's moves follow those of the one before, in the order of their names.
    """
    total = len(moves_left_after)
    ranks = merits(variant)[moves_left_after].astype(np.int64) * total + np.arange(total)[::-1]
    best = reduce_groups(np.maximum, ranks, counts, 0)
    return np.where(counts > 0, total - 1 - best % max(total, 1), NO_MOVE)


def best_first(
    position: GameState, answers: Mapping[Move, Answer], leader: Move | None = None
) -> dict[Move, Answer]:
    """Wins, then unsettled moves, then losses. An unknown length ranks as the longest game.

    While any is unknown, lengths cannot tell which move is the best, so `leader` goes first.
    """
    variant, mover = position.variant, position.to_move
    if leader and all(answer.moves_left is not None for answer in answers.values()):
        leader = None

    def rank(move: Move) -> tuple[int, bool, int, Move]:
        winner, moves_left = answers[move][:2]
        return (
            0 if winner == mover else 2 if winner else 1,
            move != leader,
            -variant.merit(moves_left),
            move,
        )

    return {move: answers[move] for move in sorted(answers, key=rank)}


def stirred(options: Sequence[_Option], chance: Random | None, spread: float = 4) -> list[_Option]:
    """The options, each sent up to `spread` times as far down the list."""
    keys = [
        (1 + place) * spread ** (chance.random() if chance else 0) for place in range(len(options))
    ]
    return [options[place] for place in sorted(range(len(options)), key=keys.__getitem__)]


def one_of(equals: Sequence[Move], chance: Random | None) -> Move:
    return chance.choice(equals) if chance else equals[0]
