"""Running searches on this machine: the threads, the cache's size, the limits and the progress."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from functools import partial

import numpy as np

from holdline_cli._engine.search import exact
from holdline_cli._engine.search.base import Decision, Search
from holdline_cli._engine.search.cache import capacity, copy_notes, new_cache
from holdline_cli._engine.search.depth_first import SHARED_FROM_DOTS, STOPPED, WON, search
from holdline_cli._engine.search.searcher import (
    ALLOWED,
    STOP,
    UNLIMITED,
    VISITED,
    Searcher,
    new_searcher,
    new_signals,
    signed,
)
from holdline_cli._engine.search.strategy import distinct_classes, strategy_rows
from holdline_cli._game.bitboard.bits import count
from holdline_cli._game.bitboard.classes import PositionClass, bitboard_of
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget
from holdline_cli._support.locking import Turns
from holdline_cli._support.machine import ENGINE_MEMORY, Resources

_FIRST_CACHE = 16 << 20
_GROWTH = 4
# The cache forgets the cheapest notes first, so it works well until it has been filled twice.
_FULLEST = 2
_MOST_FOR_CACHE = 0.75  # of the spare memory, as a proof needs room afterwards
_MEMORY_PER_PROOF_ROW = 200
_LEAST_ALLOWANCE = 50_000
_SECONDS_PER_TICK = 0.05


class LocalSearch(Search):
    """Its cache starts small and grows while there is memory. Calls take turns at its threads."""

    def __init__(self, variant: Variant, resources: Resources) -> None:
        super().__init__(variant)
        self._resources, self._base = resources, ENGINE_MEMORY + exact.CACHE_BYTES
        self._spare = resources.spare_memory(self._base + _FIRST_CACHE, "a search") + _FIRST_CACHE
        self._cache, self._signals = new_cache(_FIRST_CACHE), new_signals()
        self._searchers = [
            new_searcher(variant, self._cache, self._signals)
            for _ in range(resources.thread_count())
        ]
        self._pool, self._turns = ThreadPoolExecutor(len(self._searchers)), Turns()
        # Compile or load the search now, as that is no part of the time that it may take.
        search(self._searchers[0], PositionClass(dots=0b11, ends=0b01, crossed=0), 0)
        self._nodes = self._searchers[0].nodes[VISITED] = 0

    def _search(self, member: PositionClass, budget: Budget) -> bool:
        threads = len(self._searchers) if count(member.dots) >= SHARED_FROM_DOTS else 1
        return self._supervise(lambda own: search(own, signed(member), 0), budget, threads) == WON

    def decide(self, members: Sequence[PositionClass], budget: Budget) -> Generator[Decision]:
        for member in members:
            before = budget.nodes
            move = self._winning_move(bitboard_of(member), budget)
            yield Decision(member, move, budget.nodes - before)

    def strategy(self, won: Sequence[PositionClass], budget: Budget) -> Array:
        parts, need, fits = [np.empty((0, 5), np.int64)], 0, True
        roots = np.array([signed(member) for member in won], np.int64).reshape(-1, 3)
        for part in strategy_rows(roots, partial(self._supervise, budget=budget)):
            need += _MEMORY_PER_PROOF_ROW * len(part)
            fits = need + self._cache.nbytes <= self._spare
            # Rows that do not fit are still counted, so as to name a limit that they would fit.
            parts = [*parts, part] if fits else []
        if not fits:
            enough = self._base + _FIRST_CACHE + need / (1 - _MOST_FOR_CACHE)
            raise self._resources.too_little(enough, "the proof", self._resources.memory_limit())
        return distinct_classes(np.concatenate(parts))

    def _supervise(self, job: Callable[[Searcher], int], budget: Budget, threads: int = 1) -> int:
        """Start a job again until it ends. The cache keeps its work whenever it is stopped."""
        while True:
            with self._turns.taken(budget.check):
                budget.check()
                if (result := self._race(job, budget, threads)) != STOPPED:
                    return result

    def _race(self, job: Callable[[Searcher], int], budget: Budget, threads: int) -> int:
        """Run threads until one has the result, the cache has to grow, or another call waits."""
        allowance = self._make_room() // threads + _LEAST_ALLOWANCE
        self._signals[:] = 0
        for searcher in self._searchers:
            searcher.nodes[ALLOWED] = searcher.nodes[VISITED] + allowance
        racing = []
        try:
            for searcher in self._searchers[:threads]:
                racing.append(self._pool.submit(job, searcher))
            while not (
                wait(racing, _SECONDS_PER_TICK, FIRST_COMPLETED).done or self._turns.is_wanted
            ):
                self._count_nodes(budget)
                budget.check()
        finally:
            self._signals[STOP] = 1
            wait(racing)
            self._count_nodes(budget)
        return min(thread.result() for thread in racing)

    def _count_nodes(self, budget: Budget) -> None:
        before, self._nodes = self._nodes, sum(int(own.nodes[VISITED]) for own in self._searchers)
        budget.spend(self._nodes - before)

    def _make_room(self) -> int:
        """Grow the cache if that is due, and give the nodes until it next will be."""
        size = self._cache.nbytes
        # The old cache stays while the new one is filled.
        larger = min(_GROWTH * size, self._spare - size, int(_MOST_FOR_CACHE * self._spare))
        if larger < 1.5 * size:
            return UNLIMITED
        if self._nodes >= _FULLEST * capacity(self._cache):
            old, self._cache = self._cache, new_cache(larger)
            copy_notes(old, self._cache)
            self._searchers = [searcher._replace(cache=self._cache) for searcher in self._searchers]
        return max(_FULLEST * capacity(self._cache) - self._nodes, 0)
