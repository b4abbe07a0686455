"""Answers from a proof, for the positions that its strategy meets."""

from functools import partial
from typing import TYPE_CHECKING

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.sources.one_by_one import OneByOneSource, Twins
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import NotCoveredError
from holdline_cli._support.machine import PLAIN_MEMORY, Resources

if TYPE_CHECKING:
    from holdline_cli._store.proof import Proof


class ProofSource(OneByOneSource):
    file: "Proof"

    def __init__(self, proof: "Proof", resources: Resources) -> None:
        self.file = proof
        if resources.memory:
            resources.spare_memory(PLAIN_MEMORY + proof.memory, "reading this proof")

    def _options(self, position: GameState) -> list[Twins]:
        own = self.file.winning_move(position)
        moves = sorted(position.legal_moves, key=lambda m: (m != own, _room_after(position, m)))
        return [[move] for move in moves]

    def _stubborn_move(self, position: GameState) -> Move:
        return max(position.legal_moves, key=partial(_room_after, position))

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        budget.check_cancelled()
        if move := self.file.winning_move(position):
            return move
        for after in position.children():
            if after.winner == position.to_move or not (after.is_over or self.file.has_row(after)):
                raise NotCoveredError(
                    f"{self.file.file.path} is a proof, and does not cover every position that "
                    "this answer needs, as it follows one winning strategy only. Leave out --table "
                    "to search instead"
                )
        return None


def _room_after(position: GameState, move: Move) -> int:
    return position.after(move).dots_in_reach
