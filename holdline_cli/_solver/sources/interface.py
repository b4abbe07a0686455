"""What every source of answers offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import Answer, PrincipalVariation, Reply, Review
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, LimitError

if TYPE_CHECKING:
    from holdline_cli._engine.search.base import Search
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table


class Source(ABC):
    file: "Table | Proof | None" = None
    search: "Search | None" = None  # which can go on to find the lengths that are not known
    most_dots_with_length: float = 0  # with up to so many in reach, it knows `moves_left` at once
    is_in_memory = False  # so that every answer is a quick look-up

    @property
    def paths_at_once(self) -> int:
        """How many paths are best asked about together. A source that can fail takes one."""
        return 1

    def load_engine(self, budget: Budget) -> None:  # noqa: B027  (most sources have none to load)
        """Load now the compiled code that would otherwise be loaded once many paths are asked."""

    def takes(self, position: GameState) -> bool:
        """Whether it can answer for a position that is set up, and for all that follow from it."""
        return True

    def grundy(self, position: GameState, budget: Budget) -> int | None:
        """The Grundy value under normal rules, if it is known without a search for the winner."""
        return None

    @abstractmethod
    def answers(self, positions: Sequence[GameState], budget: Budget) -> list[Answer]: ...

    @abstractmethod
    def best_moves(self, positions: Sequence[GameState], budget: Budget) -> list[Move | None]: ...

    @abstractmethod
    def ranked_moves(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[dict[Move, Answer]]: ...

    @abstractmethod
    def reviews(self, positions: Sequence[GameState], budget: Budget) -> list[Review]: ...

    def principal_variations(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[PrincipalVariation]:
        """Play the best move in every position, again and again, until all the games end."""
        ends = list(positions)
        going = list(range(len(positions)))
        why = None
        try:
            while going:
                moves = self.best_moves([ends[place] for place in going], budget)
                played = {place: move for place, move in zip(going, moves, strict=True) if move}
                for place, move in played.items():
                    ends[place] = ends[place].after(move)
                going = list(played)
        except (LimitError, CancelledError) as error:
            if ends == list(positions):
                raise
            why = error if budget.is_cancelled else None  # a line may run out of time
        return [
            PrincipalVariation(
                end.moves[len(start.moves) :], end.is_over, self.knows_every_length(start), why
            )
            for start, end in zip(positions, ends, strict=True)
        ]

    def knows_every_length(self, position: GameState) -> bool:
        """Whether it knows the length of every position from there to the end of the game."""
        return position.dots_in_reach <= self.most_dots_with_length

    def knows_length(self, position: GameState) -> bool:
        """Whether it knows this position's length. If so, the move that it gives is the best."""
        return self.knows_every_length(position)

    @abstractmethod
    def reply(self, position: GameState, rng: Random | None, budget: Budget) -> Reply: ...
