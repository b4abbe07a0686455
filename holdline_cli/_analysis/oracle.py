"""What the questions ask of a table, a proof or a search."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from holdline_cli._game.bitboard.rules import Move, Position, mover_wins
from holdline_cli._game.variant import Variant


class Verdict(NamedTuple):
    """A position's value for the player to move. What has not been worked out is None."""

    mover_wins: bool
    moves_left: int | None
    grundy: int | None

    @classmethod
    def exact(cls, variant: Variant, moves_left: int, grundy: int | None) -> "Verdict":
        wins = mover_wins(moves_left, variant.misere)
        return cls(wins, moves_left, None if variant.misere else grundy)

    @classmethod
    def proved(cls, variant: Variant, wins: bool) -> "Verdict":
        """Under normal rules, the lost positions are those whose Grundy value is 0."""
        return cls(wins, None, None if wins or variant.misere else 0)


class Oracle(ABC):
    variant: Variant
    # How many paths to ask about at once. An oracle that can fail on one takes them singly.
    paths_at_once = 1

    def begin_question(self) -> None:  # noqa: B027  (only a search has a clock to start)
        """Called before each question, or each bundle of them."""

    @abstractmethod
    def verdicts(self, positions: Sequence[Position]) -> list[Verdict]: ...

    @abstractmethod
    def best_moves(self, positions: Sequence[Position]) -> list[Move | None]:
        """A move for each position, or None where the game is over."""
