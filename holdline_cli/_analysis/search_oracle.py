"""Answers by search, for boards that have no table."""

from collections.abc import Sequence

from holdline_cli._analysis.oracle import Oracle, Verdict
from holdline_cli._engine.ordering import most_stubborn
from holdline_cli._engine.prover import Prover, winning_move
from holdline_cli._game.classes import class_of, free_in_reach
from holdline_cli._game.rules import Move, Position, after, legal_moves, merit

EXACT_UP_TO_DOTS = 16


class SearchOracle(Oracle):
    def __init__(self, prover: Prover) -> None:
        self.variant, self._prover = prover.variant, prover

    def begin_question(self) -> None:
        self._prover.deadline.restart()

    def verdicts(self, positions: Sequence[Position]) -> list[Verdict]:
        with self._prover.showing_progress():
            return [self._verdict(position) for position in positions]

    def best_moves(self, positions: Sequence[Position]) -> list[Move | None]:
        with self._prover.showing_progress():
            return [self._best_move(position) for position in positions]

    def _verdict(self, position: Position) -> Verdict:
        if not position.ends:
            return Verdict.proved(self.variant, winning_move(self._prover, position) is not None)
        if _is_small(position):
            return Verdict.exact(self.variant, *self._prover.exact(class_of(position)))
        return Verdict.proved(self.variant, self._prover.wins(class_of(position)))

    def _best_move(self, position: Position) -> Move | None:
        if _is_small(position):
            moves = legal_moves(position, self.variant.max_length)
            return max(moves, key=lambda move: self._merit(after(position, *move)), default=None)
        return winning_move(self._prover, position) or most_stubborn(position, self.variant)

    def _merit(self, position: Position) -> int:
        return merit(self._prover.exact(class_of(position))[0], self.variant.misere)


def _is_small(position: Position) -> bool:
    return free_in_reach(position) <= EXACT_UP_TO_DOTS
