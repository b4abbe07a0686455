"""The solver: the one door to tables, proofs, the opening book and the search."""

import gc
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, TypeVar

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import (
    Answer,
    PrincipalVariation,
    Reply,
    Review,
    Wanted,
    raise_if_unsettled,
)
from holdline_cli._solver.lengths import LengthSearch
from holdline_cli._solver.odds import RandomWins, add_odds
from holdline_cli._solver.review import add_chances, add_refutations
from holdline_cli._solver.sources.interface import Source
from holdline_cli._solver.sources.locator import SourceLocator
from holdline_cli._store.book import Book, book_for
from holdline_cli._store.places import make_home_folder, open_file, stored_table
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError, NotCoveredError
from holdline_cli._support.machine import Resources

if TYPE_CHECKING:
    from holdline_cli._solver.prove import Prover
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table

_Found = TypeVar("_Found")

_MOST_KEPT = 8


class Solver:
    """Answers questions about the positions of one variant.

    A question is answered in two steps. The locator picks a source, which finds the winners. Then
    a search adds the lengths that are `wanted` and that the source did not know.

    It does no work until asked, and threads may share it. Each call brings its own `Budget`. From
    a table, asking about many positions at once is much quicker than asking about each.
    """

    def __init__(
        self,
        variant: Variant,
        resources: Resources | None = None,
        file: "Table | Proof | None" = None,
    ) -> None:
        self.variant = variant
        self._locator = SourceLocator(variant, resources or Resources(), file)
        self._random_wins = RandomWins()

    @classmethod
    def unavailable(cls, variant: Variant, why: LimitError) -> "Solver":
        """One that loads nothing, and leaves unsettled whatever the book does not know."""
        solver = cls(variant)
        solver._locator.refuse(why)
        return solver

    @property
    def start(self) -> GameState:
        """The empty board."""
        return GameState.start(self.variant)

    @property
    def resources(self) -> Resources:
        return self._locator.resources

    def reserve(self, memory: int) -> None:
        """Leave some of the cap on memory to the caller. Do so before asking anything."""
        self._locator.resources = self.resources.reserving(memory)

    # ---- Questions

    def answers(
        self, positions: Sequence[GameState], budget: Budget, wanted: Wanted = Wanted.CHEAP_LENGTH
    ) -> list[Answer]:
        """Each position's value. What the budget, memory or a proof does not reach is unsettled."""
        sources = self._locator.sources_for(positions, Book.winner, budget)
        found = _each_from(sources, positions, lambda source, own: source.answers(own, budget))
        return self._lengths(budget, wanted).answers(positions, found)

    def answer(
        self, position: GameState, budget: Budget, wanted: Wanted = Wanted.CHEAP_LENGTH
    ) -> Answer:
        return self.answers([position], budget, wanted)[0]

    def grundy(self, position: GameState, budget: Budget) -> int | None:
        """The Grundy value under normal rules, if it is known without a search for the winner."""
        budget.check_cancelled()
        return self._locator.source(budget, position).grundy(position, budget)

    def ranked_moves(
        self,
        positions: Sequence[GameState],
        budget: Budget,
        wanted: Wanted = Wanted.CHEAP_LENGTH,
        *,
        with_odds: bool = False,
    ) -> list[dict[Move, Answer]]:
        """For each position, the answer after each legal move, with the best move first."""
        sources = self._locator.sources_for(positions, Book.has_every_move, budget)
        found = _each_from(sources, positions, lambda source, own: source.ranked_moves(own, budget))
        if with_odds:
            found = add_odds(self, self._random_wins, positions, found, budget)
        return list(map(self._lengths(budget, wanted).ranked_moves, positions, found))

    def moves(
        self, position: GameState, budget: Budget, wanted: Wanted = Wanted.CHEAP_LENGTH
    ) -> dict[Move, Answer]:
        return self.ranked_moves([position], budget, wanted)[0]

    def best_move(
        self, position: GameState, budget: Budget, wanted: Wanted = Wanted.CHEAP_LENGTH
    ) -> Move | None:
        """None if the game is over. It never guesses: if the move is not found, it raises."""
        (source,) = self._locator.sources_for([position], Book.has_best_move, budget)
        (move,) = source.best_moves([position], budget)
        lengths = self._lengths(budget, wanted)
        if move and lengths.may_improve_move(source, position):
            return lengths.best_move(position, move)
        return move

    def reply(
        self,
        position: GameState,
        rng: Random | None,
        budget: Budget,
        wanted: Wanted = Wanted.CHEAP_LENGTH,
    ) -> Reply:
        """A move to play, proved or not, in a game that is not over. `rng` picks among equals."""
        (source,) = self._locator.sources_for([position], Book.has_best_move, budget)
        lengths = self._lengths(budget, wanted)
        if not lengths.may_improve_move(source, position):
            return source.reply(position, rng, budget)
        # The rng is kept for the second step, so that a seed picks the move that a table would.
        return lengths.reply(position, source.reply(position, None, budget), rng)

    def principal_variations(
        self, positions: Sequence[GameState], budget: Budget, wanted: Wanted = Wanted.CHEAP_LENGTH
    ) -> list[PrincipalVariation]:
        """Best play from each position on. It raises only if not even a first move is found."""
        # Unlike the other questions, this never goes to the book, which has only two moves.
        sources = [self._locator.source(budget, position) for position in positions]
        found = _each_from(
            sources, positions, lambda source, own: source.principal_variations(own, budget)
        )
        return self._lengths(budget, wanted).principal_variations(positions, found)

    def reviews(
        self,
        games: Sequence[GameState],
        budget: Budget,
        wanted: Wanted = Wanted.CHEAP_LENGTH,
        *,
        with_refutations: bool = False,
        with_chances: bool = False,
    ) -> list[Review]:
        """For each game, a verdict on each move. A proof that does not cover a game raises."""
        sources = self._locator.sources_for([game.origin for game in games], None, budget)
        reviews = _each_from(sources, games, lambda source, own: source.reviews(own, budget))
        raise_if_unsettled(chain.from_iterable(reviews), by=NotCoveredError)
        if with_refutations:
            reviews = add_refutations(self, reviews, budget)
        if with_chances:
            reviews = add_chances(self, reviews, budget)
        return self._lengths(budget, wanted).reviews(reviews)

    def _lengths(self, budget: Budget, wanted: Wanted) -> LengthSearch:
        return LengthSearch(self._locator, budget, wanted)

    # ---- What it can answer, and at what cost

    def paths_at_once(self, budget: Budget, like: GameState) -> int:
        """How many positions like this one are best asked about together."""
        # Each position that is set up may need a search, and so a time limit of its own.
        return 1 if like.is_set_up else self._locator.source_or_fallback(budget).paths_at_once

    def most_dots_with_length(self, start: GameState, budget: Budget, wanted: Wanted) -> float:
        """From `start` on, a position gets its length if it has up to so many dots in reach."""
        source = self._locator.source(budget, start)
        return max(source.most_dots_with_length, wanted.most_dots if source.search else 0)

    def has_reply_in_book(self, position: GameState, wanted: Wanted) -> bool:
        """Whether `reply` needs nothing but the opening book."""
        is_in_book = self._locator.is_in_book([position], Book.has_best_move)
        return is_in_book and self._has_length_in_book(position, wanted)

    def has_moves_in_book(self, position: GameState, wanted: Wanted) -> bool:
        """Whether `moves` needs nothing but the opening book."""
        return self._locator.is_in_book([position], Book.has_every_move) and (
            wanted is Wanted.WINNER
            or all(self._has_length_in_book(child, wanted) for child in position.children())
        )

    def _has_length_in_book(self, position: GameState, wanted: Wanted) -> bool:
        is_known = book_for(self.variant).moves_left(position) is not None
        return is_known or not wanted.includes_length(position)

    @property
    def proof_file(self) -> Path | None:
        """The proof that it answers from, if it was given one."""
        proof = self._locator.proof
        return proof.parquet.path if proof else None

    @property
    def answers_from_memory(self) -> bool:
        """Whether it has opened a table that is small enough to stay in memory."""
        source = self._locator.loaded_source
        return source is not None and source.is_in_memory

    # ---- Getting ready, for callers that would rather wait or fail now than later

    def prepare(self, budget: Budget, position: GameState | None = None) -> None:
        """Open or build the table, or load the search. It raises if neither fits in memory."""
        self._locator.source(budget, position)

    def prepare_search(self, budget: Budget) -> None:
        self._locator.search_source(budget)

    def prepare_for_many_paths(self, budget: Budget) -> None:
        """After `prepare`, load the compiled code that speeds up many look-ups in a table."""
        if source := self._locator.loaded_source:
            source.load_engine(budget)

    # ---- Tables and proofs. Making or checking one loads large libraries, so imports are late.

    def table(self, budget: Budget) -> "Table":
        return self._locator.table(budget)

    def solve(self, target: Path | None, budget: Budget) -> Path:
        """Write the table to `target`, or to where queries find it, and say where that is."""
        from holdline_cli._solver.build import build_table

        if target is None:
            make_home_folder()
            target = stored_table(self.variant)
        with self._locator.replacing(target):
            build_table(self.variant, target, self.resources, budget)
        return target

    def prover(self, proof: Path | None, scheduler: str | None) -> "Prover":
        """For finding winners by search alone, perhaps on a cluster, and writing their proof."""
        from holdline_cli._solver.prove import Prover

        return Prover(self._locator, proof, scheduler)

    def verify(self, budget: Budget) -> "Table | Proof":
        """Check the table or the proof as it now is on disk, and give it. A fault raises."""
        from holdline_cli._store.proof import Proof

        opened = open_file(self._locator.file(budget).parquet.path)
        # Each check is imported alone, so that checking a proof never loads the engine.
        if isinstance(opened, Proof):
            from holdline_cli._solver.verify_proof import check_proof

            check_proof(opened, self.resources, budget)
        else:
            from holdline_cli._solver.verify_table import check_table

            check_table(opened, self.resources, budget)
        return opened


def recent_solvers(resources: Resources) -> Callable[[Variant], Solver]:
    """Gives a solver for any variant, and keeps the last few.

    Each solver may use all of a cap on memory, so under a cap only one is kept.
    """
    kept = lru_cache(1 if resources.memory else _MOST_KEPT)(partial(Solver, resources=resources))

    def solver_for(variant: Variant) -> Solver:
        made = kept.cache_info().misses
        solver = kept(variant)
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
