"""Answers by search, for boards that have no table."""

from collections.abc import Sequence

from holdline_cli._analysis.oracle import Oracle, Verdict
from holdline_cli._engine.search.exact import is_small
from holdline_cli._engine.search.local import Prover
from holdline_cli._engine.search.ordering import most_stubborn
from holdline_cli._game.bitboard.classes import class_of
from holdline_cli._game.bitboard.rules import Move, Position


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
            return Verdict.proved(self.variant, self._prover.winning_move(position) is not None)
        if is_small(position):
            return Verdict.exact(self.variant, *self._prover.exact.values(position))
        return Verdict.proved(self.variant, self._prover.wins(class_of(position)))

    def _best_move(self, position: Position) -> Move | None:
        if is_small(position):
            return self._prover.exact.best_move(position)
        return self._prover.winning_move(position) or most_stubborn(position, self.variant)
