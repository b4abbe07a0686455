"""Which move is best: the fastest win, else the longest resistance, and then the first by name.

Where lengths are unknown, it is a proved win, else the move that looks the most stubborn.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import Answer

_Option = TypeVar("_Option")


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
