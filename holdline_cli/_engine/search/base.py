"""What proves classes won or lost, whether on this machine or on a cluster."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from holdline_cli._engine.search.exact import ExactSearch
from holdline_cli._engine.search.ordering import likeliest_first
from holdline_cli._game.bitboard.classes import FINISHED, PositionClass
from holdline_cli._game.bitboard.rules import Move, Position, mover_wins
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array
from holdline_cli._support.deadline import Deadline
from holdline_cli._support.progress import Advance, progress


class Decision(NamedTuple):
    """The winning move in the position that stands for a class, if there is one."""

    member: PositionClass
    winning_move: Move | None
    nodes: int


class Decider(ABC):
    def __init__(self, variant: Variant, deadline: Deadline) -> None:
        self.variant, self.deadline, self.nodes = variant, deadline, 0
        self.exact = ExactSearch(variant)
        self._advance: Advance = lambda nodes: None

    @contextlib.contextmanager
    def showing_progress(self) -> Iterator[None]:
        with progress("searching", None, "nodes") as self._advance:
            yield

    def wins(self, member: PositionClass) -> bool:
        """Whether the player to move wins."""
        return mover_wins(0, self.variant.misere) if member == FINISHED else self._search(member)

    def winning_move(self, position: Position) -> Move | None:
        """The first move in a fixed order that wins, so that it is the same on every run."""
        options = likeliest_first(position, self.variant)
        return next((move for child, move in options if not self.wins(child)), None)

    @abstractmethod
    def decide(self, members: Sequence[PositionClass]) -> Generator[Decision]:
        """A decision for each class, in any order."""

    @abstractmethod
    def strategy(self, won: Sequence[PositionClass]) -> Array:
        """Rows of a class's three words and its move's two dots, in the order of a proof."""

    @abstractmethod
    def _search(self, member: PositionClass) -> bool:
        """`wins`, for a game that is not over."""

    def _count(self, nodes: int) -> None:
        self.nodes += nodes
        self._advance(nodes)
