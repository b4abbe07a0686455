"""An opponent to play against."""

import math
import random

from holdline_cli._game.game_state import GameState
from holdline_cli._solver.answer import Answer, Reply
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError, PathError

# A level plays at random until this few dots are in reach, and as well as it can from there.
LEVELS = {"beginner": 0, "easy": 4, "medium": 8, "hard": 12, "perfect": math.inf}


def plays_at_random(level: str, position: GameState) -> bool:
    return position.dots_in_reach > LEVELS[level]


class Opponent:
    def __init__(self, solver: Solver, level: str, seed: int | None) -> None:
        if level not in tuple(LEVELS):
            raise OptionError(f"the level is one of {', '.join(LEVELS)}, not {level!r}")
        self._solver, self._level = solver, level
        self._random = random.Random(seed)

    @property
    def is_always_random(self) -> bool:
        return LEVELS[self._level] == 0

    def reply(self, position: GameState, budget: Budget) -> Reply:
        """Nothing is known of a move that is played at random."""
        if position.is_over:
            raise PathError(f"there is no move to play. The game is over: {position.winner} wins.")
        if plays_at_random(self._level, position):
            return Reply(self._random.choice(position.legal_moves), Answer())
        return self._solver.reply(position, self._random, budget)
