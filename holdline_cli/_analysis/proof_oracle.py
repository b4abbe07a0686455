"""Answers from a proof, for the positions that it covers."""

from collections.abc import Sequence

from holdline_cli._analysis.oracle import Oracle, Verdict
from holdline_cli._game.bitboard.classes import class_of, free_in_reach, position_of, twin_move
from holdline_cli._game.bitboard.rules import (
    Move,
    Position,
    after,
    is_over,
    legal_moves,
    mover_wins,
)
from holdline_cli._game.history import read_path
from holdline_cli._store.proof import Proof
from holdline_cli._support.errors import NotCoveredError


class ProofOracle(Oracle):
    def __init__(self, proof: Proof) -> None:
        self.variant, self._proof = proof.variant, proof

    def verdicts(self, positions: Sequence[Position]) -> list[Verdict]:
        return [
            Verdict.exact(self.variant, 0, 0)
            if is_over(position)
            else Verdict.proved(self.variant, self._play(position)[0])
            for position in positions
        ]

    def best_moves(self, positions: Sequence[Position]) -> list[Move | None]:
        return [None if is_over(position) else self._play(position)[1] for position in positions]

    def _play(self, position: Position) -> tuple[bool, Move]:
        """Whether the player to move wins, and a move: for the loser, one that leaves most room."""
        if move := self._winning_move(position):
            return True, move
        moves = legal_moves(position, self.variant.max_length)
        if all(self._is_won(after(position, *move)) for move in moves):
            return False, max(moves, key=lambda move: free_in_reach(after(position, *move)))
        raise NotCoveredError(
            f"the proof {self._proof.file.path} does not cover every position that this answer "
            "needs, as it follows one winning strategy only. Leave out --table to search instead"
        )

    def _is_won(self, position: Position) -> bool:
        if is_over(position):
            return mover_wins(0, self.variant.misere)
        return self._proof.move_for(class_of(position)) is not None

    def _winning_move(self, position: Position) -> Move | None:
        if not position.ends:
            openings = (claim.opening for claim in self._proof.claims if claim.opening)
            return next((read_path(name, self.variant).moves[0] for name in openings), None)
        member = class_of(position)
        if (stored := self._proof.move_for(member)) is None:
            return None
        if stored not in legal_moves(position_of(member), self.variant.max_length):
            raise self._proof.file.failed("it holds a move that is not legal")
        return twin_move(position_of(member), stored, position, self.variant.max_length)
