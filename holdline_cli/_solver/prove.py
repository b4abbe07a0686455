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
from holdline_cli._solver.lengths import without_length
from holdline_cli._solver.solver import Solver
from holdline_cli._store.places import check_target, saved_entries_file, stored_table
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, HoldlineError, LimitError, OptionError
from holdline_cli._support.journal import Journal

_MEMORY_FOR_A_WIDE_PROOF = 40 * 10**6  # to compile the search once more, inside its kernel


class Proved(NamedTuple):
    position: GameState
    winner: Player
    best_move: Move | None
    nodes: int
    moves_left: int | None = None  # these two only if the budget `is_exact`
    why_unsettled: HoldlineError | None = None

    @property
    def winning_move(self) -> Move | None:
        return self.best_move if self.winner == self.position.to_move else None

    @property
    def opening(self) -> str | None:
        """The first line that wins the empty board."""
        is_first = self.position.awaits_first_line
        return self.winning_move.name() if self.winning_move and is_first else None


def prove(
    solver: Solver, position: GameState, proof: Path | None, scheduler: str | None, budget: Budget
) -> Proved:
    with _new_search(solver, proof, scheduler, budget) as search:
        before = budget.nodes
        with budget.searching():
            move = search.winning_move(position, budget)
        with budget.off_the_clock():
            proved = _proved(search, position, move, budget.nodes - before, budget)
        if proof:
            _write(solver, search, [proved], proof, budget)
        return _with_lengths(search, [proved], budget)[0]


@contextlib.contextmanager
def prove_openings(
    solver: Solver, proof: Path | None, scheduler: str | None, budget: Budget
) -> Iterator[tuple[list[Proved], HoldlineError | None]]:
    """The first lines that are proved, and what stopped the work or the proof, if anything did.

    The work is kept until the block has delivered all of it.
    """
    start = solver.start
    own = f".{zlib.crc32(str(start.diagram).encode()):08x}" if start.is_set_up else ""
    kept_in = stored_table(solver.variant).with_suffix(f"{own}.openings")
    journal = Journal(kept_in, f"{solver.variant}, engine {SOURCE_DIGEST}")
    openings: list[Proved] = []
    try:
        with _new_search(solver, proof, scheduler, budget) as search:
            decided, stopped_by = decide_openings(search, start, journal, budget)
            with budget.off_the_clock():
                openings = [_proved(search, *opening, budget) for opening in decided]
            if stopped_by:
                raise stopped_by
            if proof:
                wins = (each.position.moves[0] for each in openings if each.winner == "first")
                whole = _proved(search, start, next(wins, None), 0, budget)
                _write(solver, search, [whole, *openings], proof, budget)
            openings = _with_lengths(search, openings, budget)
    except (LimitError, CancelledError) as error:
        yield openings, error
    else:
        yield openings, None
        journal.discard()


@contextlib.contextmanager
def _new_search(
    solver: Solver, proof: Path | None, scheduler: str | None, budget: Budget
) -> Iterator[Search]:
    with explaining_compiles(budget.listener), contextlib.ExitStack() as stack:
        if proof:
            stack.enter_context(solver.locator.replacing(proof))
            check_target(proof, "proof")
        with budget.paused():
            if scheduler is None:
                is_wide_proof = proof is not None and solver.variant.grid.limbs > 1
                resources = solver.resources.reserving(is_wide_proof * _MEMORY_FOR_A_WIDE_PROOF)
                search: Search = LocalSearch(
                    solver.variant, resources, saved_entries_file(solver.variant)
                )
            else:
                search = stack.enter_context(_cluster(solver, scheduler, budget))
        yield search


def _cluster(
    solver: Solver, scheduler: str, budget: Budget
) -> contextlib.AbstractContextManager[Search]:
    try:
        from holdline_cli._engine.search.cluster import connected
    except ImportError as error:
        raise OptionError(
            "--scheduler needs Dask: install holdline with its `cluster` extra"
        ) from error
    return connected(scheduler, solver.variant, solver.resources, budget.listener)


def _proved(
    search: Search, position: GameState, winning_move: Move | None, nodes: int, budget: Budget
) -> Proved:
    if position.winner:
        return Proved(position, position.winner, None, nodes)
    best_move = winning_move or position.moves_by_class[-1][0]
    if search.is_small(position):
        best_move, _ = search.best_move(position, budget)
    return Proved(
        position, player_after(len(position.moves) + (not winning_move)), best_move, nodes
    )


def _with_lengths(search: Search, proved: list[Proved], budget: Budget) -> list[Proved]:
    """They come after the proof, which keeps to the wins that were the easiest to find."""
    if not budget.is_exact:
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


def _write(
    solver: Solver, search: Search, proved: Sequence[Proved], proof: Path, budget: Budget
) -> None:
    with budget.searching():
        rows = search.proof_rows({each.position: each.winning_move for each in proved}, budget)
    from holdline_cli._store.proof import Claim, write_proof  # Arrow, which most runs do without

    claims = [Claim(each.position.path(), each.winner, each.opening) for each in proved]
    write_proof(proof, solver.variant, claims, rows)
