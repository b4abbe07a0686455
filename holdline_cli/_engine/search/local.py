"""Running searches on this machine: the threads, the transposition table's size and the limits."""

import math
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from holdline_cli._engine.machine_words import for_kernel
from holdline_cli._engine.search import grundy
from holdline_cli._engine.search.base import Decision, Search
from holdline_cli._engine.search.bounds import ANY_LENGTH, OPEN, SUCCEEDS, goal_of, result_of
from holdline_cli._engine.search.depth_first import (
    ALLOWED,
    EXPENSIVE,
    ONE_STEP,
    SHARED_FROM_DOTS,
    SMALL_TABLE_BYTES,
    STOP,
    UNLIMITED,
    VISITED,
    VISITED_WIDE,
    Workspace,
    new_signals,
    new_workspace,
    search,
)
from holdline_cli._engine.search.proof_rows import distinct_classes, no_rows, strategy_rows
from holdline_cli._engine.search.saved_entries import SavedEntries
from holdline_cli._engine.search.transposition import (
    buckets_in,
    capacity,
    copy_entries,
    new_table,
    new_tables,
    probe_tables,
    store_entries,
)
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import CanonicalPosition, bitboard_of
from holdline_cli._game.bitboard.grid import GRIDS, NARROW, Grid
from holdline_cli._game.bitboard.regions import decomposed_class
from holdline_cli._game.bitboard.rules import BitMove
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import HoldlineError
from holdline_cli._support.listener import Listener
from holdline_cli._support.locking import RankedLock
from holdline_cli._support.machine import ENGINE_MEMORY, Resources

_BASE_MEMORY = ENGINE_MEMORY + SMALL_TABLE_BYTES + grundy.TABLE_BYTES
_FIRST_TABLE_BYTES = 16 << 20
_GROWTH = 3
# A small transposition table grows before it loses much. A large one replaces its cheapest entries
# first, and makes do until it has been filled three times.
_LARGE_TABLE_BYTES = 128 << 20
_FULLEST_WHILE_SMALL, _FULLEST = 0.5, 3
_LEAST_SHARE = 0.15  # of the tables' memory for each grid, as a search's mix of nodes changes
_MOST_FOR_TABLE = 0.75  # of the spare memory, as a proof needs room afterwards
_MOST_FOR_THREADS = 0.5
_MEMORY_PER_THREAD = 5 * 10**6
_COPIES_OF_A_PROOF = 5
_LEAST_ALLOWANCE = 50_000
_MOST_ALLOWANCE = 4 * 10**6  # so that a kill loses only seconds of work
_WORTH_A_FILE = 200_000  # in nodes
_SECONDS_PER_TURN = 0.05
_SECONDS_OF_FIRST_TICK = 0.002
_WELL_SERVED = 10**6  # in nodes. Calls that have had fewer go first, so that none starves for long


def _rank(budget: Budget) -> int:
    return min(budget.nodes, _WELL_SERVED)


@lru_cache(maxsize=1024)  # a search in rounds comes back to its classes
def _decomposed(grid: Grid, canonical: CanonicalPosition) -> CanonicalPosition:
    return for_kernel(grid, decomposed_class(grid, bitboard_of(canonical)))


class LocalSearch(Search):
    """Its transposition table grows while there is memory. Calls take turns at its threads."""

    def __init__(
        self, variant: Variant, resources: Resources, saved_in: Path | None = None
    ) -> None:
        super().__init__(variant)
        self._resources = resources
        spare = resources.spare_memory(_BASE_MEMORY + _FIRST_TABLE_BYTES, "a search")
        threads = resources.thread_count(_MOST_FOR_THREADS * spare, _MEMORY_PER_THREAD)
        self._spare = _FIRST_TABLE_BYTES + spare - (threads - 1) * _MEMORY_PER_THREAD
        self._tables = new_tables(self.grid, _FIRST_TABLE_BYTES)
        self._signals = new_signals()
        shared = self._tables, self._forms, self._signals
        self._workspaces = [new_workspace(self.grid, *shared) for _ in range(threads)]
        self._pool = ThreadPoolExecutor(threads)
        self._turns = RankedLock()
        self._load_kernels()
        self._nodes = self._workspaces[0].nodes[VISITED] = 0
        self._saved = saved_in and SavedEntries(saved_in, variant)
        if self._saved:
            store_entries(self._tables, self._saved.entries())

    def _load_kernels(self) -> None:
        """Compile or load them now, as that is no part of the time that a search may take."""
        one_step = for_kernel(self.grid, ONE_STEP)
        search(self._workspaces[0], one_step, ANY_LENGTH, 0)
        probe_tables(self._tables, one_step)
        for grid, table in zip(GRIDS, self._tables, strict=False):
            copy_entries(grid, table, table[:0])

    @property
    def _table_bytes(self) -> int:
        return sum(table.nbytes for table in self._tables)

    def _search(self, canonical: CanonicalPosition, within: int, budget: Budget) -> bool:
        decomposed = _decomposed(self.grid, canonical)
        goal = goal_of(within, self.variant.misere)
        if (result := result_of(probe_tables(self._tables, decomposed), goal)) == OPEN:
            threads = len(self._workspaces) if count(canonical.dots) >= SHARED_FROM_DOTS else 1
            result = self._supervise(
                lambda own: result_of(search(own, decomposed, within, 0), goal), budget, threads
            )
        return result == SUCCEEDS

    def decide(self, classes: Sequence[CanonicalPosition], budget: Budget) -> Generator[Decision]:
        nodes = Counter[CanonicalPosition]()

        def winning_move(canonical: CanonicalPosition) -> BitMove | None:
            with budget.charging(canonical, nodes):
                return self._winning_move(bitboard_of(canonical), budget)

        for canonical, found in budget.in_rounds(winning_move, classes):
            if isinstance(found, HoldlineError):
                raise found
            yield Decision(canonical, found, nodes[canonical])

    def strategy(self, won: Sequence[CanonicalPosition], budget: Budget) -> Array:
        parts = [no_rows(self.grid)]
        need = 0
        fits = True
        supervise = partial(self._supervise, budget=budget, threads=len(self._workspaces))
        for part in strategy_rows(self.grid, won, supervise):
            need += _COPIES_OF_A_PROOF * part.nbytes
            fits = need + self._table_bytes <= self._spare
            # Rows that do not fit are still counted, so as to name a limit that they would fit.
            parts = [*parts, part] if fits else []
        if not fits:
            enough = _BASE_MEMORY + _FIRST_TABLE_BYTES + need / (1 - _MOST_FOR_TABLE)
            enough += (self._resources.thread_count() - 1) * _MEMORY_PER_THREAD
            raise self._resources.too_little(enough, "the proof", self._resources.memory_limit())
        return distinct_classes(self.grid, np.concatenate(parts))

    def _supervise(self, job: Callable[[Workspace], int], budget: Budget, threads: int) -> int:
        """Start a job again and again until it ends. The transposition table keeps its work."""
        while True:
            with self._turns.taken(budget.check, _rank(budget)):
                budget.check()
                if (result := self._race(job, budget, threads)) != OPEN:
                    return result

    def _race(self, job: Callable[[Workspace], int], budget: Budget, threads: int) -> int:
        """Run a job on several threads, until one has the result or it is time to stop.

        That is when a thread has used its allowance of nodes, or another call is waiting.
        """
        until_full = self._make_room() // threads + _LEAST_ALLOWANCE
        allowance = int(min(until_full, _MOST_ALLOWANCE, budget.nodes_left))
        self._signals[:] = 0
        for workspace in self._workspaces:
            workspace.nodes[ALLOWED] = workspace.nodes[VISITED] + allowance
        racing = []
        try:
            for workspace in self._workspaces[:threads]:
                racing.append(self._pool.submit(job, workspace))
            self._watch(racing, budget)
        finally:
            self._signals[STOP] = 1
            wait(racing)
            self._count_nodes(budget)
            self._save_expensive_entries(budget.listener)
        return min(thread.result() for thread in racing)

    def _watch(self, racing: list[Future[int]], budget: Budget) -> None:
        """Wait for the threads, but give way to another call that is waiting for them.

        Any call is let in after a whole turn. One that has searched much less is let in sooner, and
        as it asks again a moment after each of its small searches, the first ticks are short.
        """
        tick = _SECONDS_OF_FIRST_TICK
        while not wait(racing, tick, FIRST_COMPLETED).done:
            self._count_nodes(budget)
            budget.check()
            tick *= 2
            is_turn_over = tick > _SECONDS_PER_TURN
            if self._turns.lowest_rank_waiting < (math.inf if is_turn_over else _rank(budget) / 2):
                return
            tick = min(tick, _SECONDS_PER_TURN)

    def _save_expensive_entries(self, listener: Listener) -> None:
        if self._saved and self._nodes >= _WORTH_A_FILE:
            for own in self._workspaces:
                self._saved.add(own.expensive_entries[: own.nodes[EXPENSIVE]], listener)
                own.nodes[EXPENSIVE] = 0

    def _count_nodes(self, budget: Budget) -> None:
        before = self._nodes
        self._nodes = sum(int(own.nodes[VISITED]) for own in self._workspaces)
        budget.spend(self._nodes - before)

    def _make_room(self) -> int:
        """Grow the transposition table if that is due, and give the nodes until it next will be."""
        size = self._table_bytes
        # The old table stays while the new one is filled.
        larger = min(_GROWTH * size, self._spare - size, int(_MOST_FOR_TABLE * self._spare))
        if larger < 1.5 * size:
            return UNLIMITED
        if self._nodes >= self._due_to_grow():
            for place, share in enumerate(self._shares_of_memory()):
                self._replace_table(place, new_table(int(share * larger)))
        return max(self._due_to_grow() - self._nodes, 0)

    def _shares_of_memory(self) -> list[float]:
        """For each grid's table, by its nodes so far. A wide entry is twice as large."""
        if self.grid is NARROW:
            return [1]
        wide_nodes = sum(int(own.nodes[VISITED_WIDE]) for own in self._workspaces)
        wide = 2 * wide_nodes / (self._nodes + wide_nodes)
        wide = min(max(wide, _LEAST_SHARE), 1 - _LEAST_SHARE)
        return [1 - wide, wide]

    def _replace_table(self, place: int, table: Array) -> None:
        grid = GRIDS[place]
        parts = np.array_split(buckets_in(grid, self._tables[place]), len(self._workspaces))
        list(self._pool.map(partial(copy_entries, grid, table), parts))
        self._tables = (*self._tables[:place], table, *self._tables[place + 1 :])
        self._workspaces = [own._replace(tables=self._tables) for own in self._workspaces]

    def _due_to_grow(self) -> int:
        is_large = self._table_bytes >= _LARGE_TABLE_BYTES
        fullest = _FULLEST if is_large else _FULLEST_WHILE_SMALL
        return int(fullest * capacity(self._tables))
