"""Proving who wins by search, whatever tables there are, and writing the winner's strategy."""

import contextlib
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from holdline_cli._engine.code_cache import SOURCE_DIGEST
from holdline_cli._engine.compiler import explaining_compiles
from holdline_cli._engine.search.base import Search, decide_openings
from holdline_cli._engine.search.local import LocalSearch
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, Player, player_after
from holdline_cli._solver.answer import Wanted
from holdline_cli._solver.lengths import without_length
from holdline_cli._solver.sources.locator import SourceLocator
from holdline_cli._store.places import check_target, saved_entries_file, stored_table
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, HoldlineError, LimitError, OptionError
from holdline_cli._support.journal import Journal

_MEMORY_FOR_A_WIDE_PROOF = 90 * 10**6  # to compile both grids' search again, inside its kernel


class Proved(NamedTuple):
    position: GameState
    winner: Player
    best_move: Move | None
    nodes: int
    moves_left: int | None = None  # only for `Wanted.LENGTH`
    why_unsettled: HoldlineError | None = None

    @property
    def winning_move(self) -> Move | None:
        return self.best_move if self.winner == self.position.to_move else None

    @property
    def opening(self) -> str | None:
        """The first line that wins the empty board."""
        is_first = self.position.awaits_first_line
        return self.winning_move.name() if self.winning_move and is_first else None


class Prover:
    """Each call starts a search of its own. With `proof`, the winning strategy is saved there."""

    def __init__(self, locator: SourceLocator, proof: Path | None, scheduler: str | None) -> None:
        self._locator = locator
        self._variant = locator.variant
        self._proof = proof
        self._scheduler = scheduler

    def prove(self, position: GameState, budget: Budget, wanted: Wanted) -> Proved:
        with self._new_search(budget) as search:
            before = budget.nodes
            with budget.searching():
                find = search.winning_move_for_proof if self._proof else search.winning_move
                move = find(position, budget)
            with budget.off_the_clock():
                proved = _proved(search, position, move, budget.nodes - before, budget)
            self._write_proof(search, [proved], budget)
            return _with_lengths(search, [proved], budget, wanted)[0]

    def prove_openings(
        self, start: GameState, budget: Budget, wanted: Wanted
    ) -> tuple[list[Proved], HoldlineError | None]:
        """The first lines that are proved, and what stopped the work or the proof, if anything.

        Each is saved as it is decided, for a later call to resume from, until `forget_openings`.
        """
        openings: list[Proved] = []
        try:
            with self._new_search(budget) as search:
                decided, stopped_by = decide_openings(search, start, self._journal(start), budget)
                with budget.off_the_clock():
                    openings = [_proved(search, *opening, budget) for opening in decided]
                if stopped_by:
                    raise stopped_by
                if self._proof:
                    wins = (each.position.moves[0] for each in openings if each.winner == "first")
                    whole = _proved(search, start, next(wins, None), 0, budget)
                    self._write_proof(search, [whole, *openings], budget)
                return _with_lengths(search, openings, budget, wanted), None
        except (LimitError, CancelledError) as error:
            return openings, error

    def forget_openings(self, start: GameState) -> None:
        self._journal(start).discard()

    def _journal(self, start: GameState) -> Journal:
        diagram = f".{zlib.crc32(str(start.diagram).encode()):08x}" if start.is_set_up else ""
        path = stored_table(self._variant).with_suffix(f"{diagram}.openings")
        return Journal(path, f"{self._variant}, engine {SOURCE_DIGEST}")

    @contextlib.contextmanager
    def _new_search(self, budget: Budget) -> Iterator[Search]:
        with explaining_compiles(budget.listener), contextlib.ExitStack() as stack:
            if self._proof:
                stack.enter_context(self._locator.replacing(self._proof))
                check_target(self._proof, "proof")
            with budget.paused():
                if self._scheduler is None:
                    search: Search = self._local_search()
                else:
                    search = stack.enter_context(self._cluster_search(self._scheduler, budget))
            yield search

    def _local_search(self) -> LocalSearch:
        resources = self._locator.resources
        if self._proof and self._variant.grid.limbs > 1:
            resources = resources.reserving(_MEMORY_FOR_A_WIDE_PROOF)
        return LocalSearch(self._variant, resources, saved_entries_file(self._variant))

    def _cluster_search(
        self, scheduler: str, budget: Budget
    ) -> contextlib.AbstractContextManager[Search]:
        try:
            from holdline_cli._engine.search.cluster import connected
        except ImportError as error:
            raise OptionError(
                "--scheduler needs Dask: install holdline with its `cluster` extra"
            ) from error
        return connected(scheduler, self._variant, self._locator.resources, budget.listener)

    def _write_proof(self, search: Search, proved: Sequence[Proved], budget: Budget) -> None:
        if self._proof is None:
            return
        with budget.searching():
            rows = search.proof_rows({each.position: each.winning_move for each in proved}, budget)
        from holdline_cli._store.proof import Claim, write_proof  # only a proof needs Arrow

        claims = [Claim(each.position.path(), each.winner, each.opening) for each in proved]
        write_proof(self._proof, self._variant, claims, rows)


def _proved(
    search: Search, position: GameState, winning_move: Move | None, nodes: int, budget: Budget
) -> Proved:
    if position.winner:
        return Proved(position, position.winner, None, nodes)
    best_move = winning_move or position.moves_by_class[-1][0]
    if search.is_small(position):
        best_move, _ = search.best_move(position, budget)
    winner = player_after(len(position.moves) + (not winning_move))
    return Proved(position, winner, best_move, nodes)


def _with_lengths(
    search: Search, proved: list[Proved], budget: Budget, wanted: Wanted
) -> list[Proved]:
    """Lengths are found after the proof, so that it keeps to the wins that were easiest to find."""
    if wanted is not Wanted.LENGTH:
        return proved
    nodes = Counter[Proved]()

    def with_length(each: Proved) -> Proved:
        if each.position.is_over:
            return each._replace(moves_left=0)
        with budget.charging(each, nodes):
            best_move, moves_left = search.best_move(each.position, budget)
        return each._replace(best_move=best_move, moves_left=moves_left)

    rows = {}
    with budget.searching():
        for each, found in budget.in_rounds(with_length, proved):
            if isinstance(found, HoldlineError):
                found = each._replace(why_unsettled=without_length(found))
            rows[each] = found._replace(nodes=each.nodes + nodes[each])
    return [rows[each] for each in proved]
