"""What a search offers, whether it runs on this machine or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.search.exact import ExactSearch
from holdline_cli._engine.search.proof_rows import distinct_classes
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    PositionClass,
    bitboard_of,
    class_of,
    classes_after,
    twin_move,
)
from holdline_cli._game.bitboard.layout import bit_move_of, longest_line, move_of
from holdline_cli._game.bitboard.ordering import likeliest_first
from holdline_cli._game.bitboard.rules import Bitboard, BitMove, mover_wins
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget


class Decision(NamedTuple):
    """The winning move in the position that stands for a class, if there is one."""

    member: PositionClass
    winning_move: BitMove | None
    nodes: int


class Search(ABC):
    def __init__(self, variant: Variant) -> None:
        self.variant, self.grid, self.exact = variant, variant.grid, ExactSearch(variant)

    def mover_wins(self, position: GameState, budget: Budget) -> bool:
        if not position.moves:
            return self.winning_move(position, budget) is not None
        return self._wins(class_of(self.grid, position.bitboard), budget)

    def winning_move(self, position: GameState, budget: Budget) -> Move | None:
        """The first move in a fixed order that wins, so that it is the same on every run."""
        move = self._winning_move(position.bitboard, budget)
        return move and move_of(self.grid, move)

    def proof_rows(self, winning_moves: Mapping[GameState, Move | None], budget: Budget) -> Array:
        """The strategy from decided positions on: their moves, then one after every reply."""
        longest, first_rows, won = longest_line(self.variant), [], set[PositionClass]()
        for position, move in winning_moves.items():
            lost = position.after(move) if move else position
            won |= set(classes_after(self.grid, lost.bitboard, longest))
            if move and position.moves:
                member = class_of(self.grid, position.bitboard)
                twin = twin_move(
                    self.grid,
                    position.bitboard,
                    bit_move_of(self.grid, move),
                    bitboard_of(member),
                    longest,
                )
                first_rows.append([*self.grid.limbs_of(member), *twin])
        later_rows = self.strategy(sorted(won - {FINISHED}), budget)
        return distinct_classes(self.grid, np.vstack([*first_rows, later_rows]))

    @abstractmethod
    def decide(self, members: Sequence[PositionClass], budget: Budget) -> Generator[Decision]:
        """A decision for each class, in any order. What stops the work is raised."""

    @abstractmethod
    def strategy(self, won: Sequence[PositionClass], budget: Budget) -> Array:
        """Rows of the limbs of a class and its move's two dots, in the order of a proof."""

    @abstractmethod
    def _search(self, member: PositionClass, budget: Budget) -> bool:
        """Whether the player to move wins, in a game that is not over."""

    def _wins(self, member: PositionClass, budget: Budget) -> bool:
        is_over = member == FINISHED
        return mover_wins(0, self.variant.misere) if is_over else self._search(member, budget)

    def _winning_move(self, position: Bitboard, budget: Budget) -> BitMove | None:
        options = likeliest_first(position, self.variant).items()
        return next((moves[0] for child, moves in options if not self._wins(child, budget)), None)
