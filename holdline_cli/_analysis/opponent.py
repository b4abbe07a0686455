"""An opponent to play against."""

import random

from holdline_cli._analysis.source import Source
from holdline_cli._game.bitboard.classes import free_in_reach
from holdline_cli._game.bitboard.rules import Move, Position, legal_moves

# A level plays at random until this few dots are in reach, and perfectly from there.
LEVELS = {"beginner": 0, "easy": 4, "medium": 8, "hard": 12, "perfect": 64}


class Opponent:
    def __init__(self, source: Source, level: str, seed: int | None) -> None:
        self._source, self._sight = source, LEVELS[level]
        self._random = random.Random(seed)

    def move(self, position: Position) -> Move:
        """A move in a game that is not over."""
        best = None
        if free_in_reach(position) <= self._sight:
            self._source.oracle.begin_question()
            (best,) = self._source.oracle.best_moves([position])
        return best or self.any_move(position)

    def any_move(self, position: Position) -> Move:
        return self._random.choice(legal_moves(position, self._source.variant.max_length))
