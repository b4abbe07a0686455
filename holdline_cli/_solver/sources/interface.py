"""What every source of answers offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver import ranking
from holdline_cli._solver.answer import Answer, Line, Reply, ReviewedMove, require_settled
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError

if TYPE_CHECKING:
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table


class Source(ABC):
    file: "Table | Proof | None" = None
    most_dots_with_length: float = 0  # with up to so many in reach, it knows `moves_left`

    @property
    def paths_at_once(self) -> int:
        """How many paths are best asked about together. A source that can fail takes one."""
        return 1

    @abstractmethod
    def answers(self, positions: Sequence[GameState], budget: Budget) -> list[Answer]: ...

    @abstractmethod
    def best_moves(self, positions: Sequence[GameState], budget: Budget) -> list[Move | None]: ...

    @abstractmethod
    def ranked_moves(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[dict[Move, Answer]]: ...

    @abstractmethod
    def reviews(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[list[ReviewedMove]]: ...

    def lines(self, positions: Sequence[GameState], budget: Budget) -> list[Line]:
        ends, going = list(positions), list(range(len(positions)))
        try:
            while going:
                moves = self.best_moves([ends[place] for place in going], budget)
                for place, move in zip(going, moves, strict=True):
                    ends[place] = ends[place].after(move) if move else ends[place]
                going = [place for place, move in zip(going, moves, strict=True) if move]
        except LimitError:
            if ends == list(positions):
                raise
        return [
            Line(end.moves[len(start.moves) :], end.is_over)
            for start, end in zip(positions, ends, strict=True)
        ]

    def reply(self, position: GameState, chance: Random | None, budget: Budget) -> Reply:
        """One of the best moves, where the length after each is known."""
        (answers,) = self.ranked_moves([position], budget)
        require_settled(answers.values())
        best = next(iter(answers.values()))
        equals = [move for move, answer in answers.items() if answer.moves_left == best.moves_left]
        move = ranking.one_of(equals, chance)
        return Reply(move, answers[move], is_best=True)
