"""The solver: the one place that the commands and the API ask."""

import copy
import gc
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, TypeVar

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import Answer, PrincipalVariation, Reply, ReviewedMove
from holdline_cli._solver.lengths import Lengths, leaves_to_search
from holdline_cli._solver.sources.interface import Source
from holdline_cli._solver.sources.locator import SourceLocator
from holdline_cli._store.book import Book
from holdline_cli._store.places import open_file
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError
from holdline_cli._support.machine import Resources

if TYPE_CHECKING:
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table

_Found = TypeVar("_Found")

_MOST_KEPT = 8


class Solver:
    """Answers for one variant, from the source that its `locator` finds.

    The source finds the winners, and `lengths` adds what a search finds in the time that is left.
    It does no work until asked, and threads may share it. Each call brings its own `Budget`. What
    is asked of many positions at once is much quicker from a table than asking of each.
    """

    def __init__(
        self,
        variant: Variant,
        resources: Resources | None = None,
        file: "Table | Proof | None" = None,
    ) -> None:
        self.variant, self.start = variant, GameState.start(variant)
        self.locator = SourceLocator(variant, resources or Resources(), file)
        self.lengths = Lengths(self.locator)

    @classmethod
    def parse(
        cls,
        size: str | int | None,
        rules: str | None,
        max_length: int | None,
        diagram: str | None,
        table: Path | None,
        resources: Resources,
    ) -> "Solver":
        """Read the options as users give them. A named file fills in those that are left out."""
        start, file = GameState.parse(size, rules, max_length, diagram), None
        if table is not None:
            own = (file := open_file(table)).variant
            if start.diagram and (drawn := start.variant.size) != own.size:
                raise OptionError(f"the diagram is {drawn}, but {table} is for {own.size}")
            filled = size or own.size, rules or own.rules, max_length or own.max_length
            start = GameState.parse(*filled, diagram)
        return cls(start.variant, resources, file).starting_from(start)

    def starting_from(self, start: GameState) -> "Solver":
        """The same sources and caches, for games from another start of its variant."""
        other = copy.copy(self)
        other.start = start
        return other

    @property
    def resources(self) -> Resources:
        return self.locator.resources

    def reserve(self, memory: int) -> None:
        """Leave some of the cap on memory to the caller. Do so before asking anything."""
        self.locator.resources = self.resources.reserving(memory)

    def answers(self, positions: Sequence[GameState], budget: Budget) -> list[Answer]:
        """What the budget, the memory or a proof does not reach is unsettled."""
        sources = self.locator.sources_for(positions, Book.winner, budget)
        found = _each_from(sources, positions, lambda source, own: source.answers(own, budget))
        return self.lengths.answers(positions, found, budget)

    def answer(self, position: GameState, budget: Budget) -> Answer:
        return self.answers([position], budget)[0]

    def grundy(self, position: GameState, budget: Budget) -> int | None:
        """Under normal rules, if it is known without a search for the winner."""
        budget.check_cancelled()
        return self.locator.source(budget, position).grundy(position, budget)

    def ranked_moves(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[dict[Move, Answer]]:
        """For each position, the answer after each legal move, with the best move first."""
        sources = self.locator.sources_for(positions, Book.has_every_move, budget)
        found = _each_from(sources, positions, lambda source, own: source.ranked_moves(own, budget))
        ranked = zip(positions, found, strict=True)
        return [self.lengths.ranked_moves(position, own, budget) for position, own in ranked]

    def moves(self, position: GameState, budget: Budget) -> dict[Move, Answer]:
        return self.ranked_moves([position], budget)[0]

    def reviews(self, positions: Sequence[GameState], budget: Budget) -> list[list[ReviewedMove]]:
        """For each position, the moves that led to it, with no work spent on lengths."""
        sources = self.locator.sources_for([each.origin for each in positions], None, budget)
        return _each_from(sources, positions, lambda source, own: source.reviews(own, budget))

    def reply(self, position: GameState, rng: Random | None, budget: Budget) -> Reply:
        """A move in a game that is not over, proved or not. Chance picks among equals."""
        (source,) = self.locator.sources_for([position], Book.has_best_move, budget)
        if not leaves_to_search(source, position, budget):
            return source.reply(position, rng, budget)
        # Chance is kept for the best moves, among which it picks as it would from a table.
        return self.lengths.reply(position, source.reply(position, None, budget), rng, budget)

    def best_move(self, position: GameState, budget: Budget) -> Move | None:
        """None where the game is over. A move is never guessed: what prevents it is raised."""
        (source,) = self.locator.sources_for([position], Book.has_best_move, budget)
        (move,) = source.best_moves([position], budget)
        if move and leaves_to_search(source, position, budget):
            return self.lengths.best_move(position, move, budget)
        return move

    def lines(self, positions: Sequence[GameState], budget: Budget) -> list[PrincipalVariation]:
        """Play from each position on. Only running out before a first move raises."""
        sources = [self.locator.source(budget, position) for position in positions]
        lines = _each_from(sources, positions, lambda source, own: source.lines(own, budget))
        return self.lengths.lines(positions, lines, budget)

    def paths_at_once(self, budget: Budget, like: GameState) -> int:
        """Each position that is set up may need a search, and so a time limit of its own."""
        return 1 if like.is_set_up else self.locator.any_source(budget).paths_at_once


def recent_solvers(resources: Resources) -> Callable[[Variant], Solver]:
    """The solver of any variant. Each counts on all of a cap, so under a cap only one is kept."""
    kept = lru_cache(1 if resources.memory else _MOST_KEPT)(partial(Solver, resources=resources))

    def solver_for(variant: Variant) -> Solver:
        made, solver = kept.cache_info().misses, kept(variant)
        if resources.memory and 0 < made < kept.cache_info().misses:
            gc.collect()  # the last one's memory is held in cycles
        return solver

    return solver_for


def _each_from(
    sources: Sequence[Source],
    positions: Sequence[GameState],
    ask: Callable[[Source, Sequence[GameState]], list[_Found]],
) -> list[_Found]:
    """Each source is asked once, about all of its positions."""
    shares = defaultdict[Source, list[GameState]](list)
    for source, position in zip(sources, positions, strict=True):
        shares[source].append(position)
    found = {source: iter(ask(source, own)) for source, own in shares.items()}
    return [next(found[source]) for source in sources]
