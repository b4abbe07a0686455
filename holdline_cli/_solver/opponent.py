"""An opponent to play against."""

import math
import random

from holdline_cli._game.notation import Move
from holdline_cli._game.position import Position
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget

# A level plays at random until this few dots are in reach, and perfectly from there.
LEVELS = {"beginner": 0, "easy": 4, "medium": 8, "hard": 12, "perfect": math.inf}


class Opponent:
    def __init__(self, solver: Solver, level: str, seed: int | None) -> None:
        self._solver, self._sight = solver, LEVELS[level]
        self._random = random.Random(seed)

    def move(self, position: Position, budget: Budget) -> Move:
        """A move in a game that is not over."""
        is_in_sight = position.dots_in_reach <= self._sight
        best = self._solver.best_move(position, budget) if is_in_sight else None
        return best or self.any_move(position)

    def any_move(self, position: Position) -> Move:
        return self._random.choice(position.legal_moves)
