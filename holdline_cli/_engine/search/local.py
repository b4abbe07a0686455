"""Running searches on this machine: the threads, the cache's size, the limits and the progress."""

import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import numpy as np

from holdline_cli._engine.search.base import Decider, Decision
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
from holdline_cli._game.bitboard.classes import PositionClass, position_of
from holdline_cli._game.variant import Variant
from holdline_cli._support import machine
from holdline_cli._support.arrays import Array
from holdline_cli._support.deadline import Deadline

_FIRST_CACHE = 16 << 20
_GROWTH = 4
# The cache forgets the cheapest notes first, so it works well until it has been filled twice.
_FULLEST = 2
_MEMORY_PER_PROOF_ROW = 200
_LEAST_ALLOWANCE = 50_000
_SECONDS_PER_TICK = 0.05


class Prover(Decider):
    """A decider that uses threads. Its cache starts small and grows while it has the memory."""

    def __init__(
        self, variant: Variant, deadline: Deadline, threads: int | None, memory: str | int | None
    ) -> None:
        super().__init__(variant, deadline)
        self._memory = machine.memory_limit(memory)
        machine.check_memory(2 * _FIRST_CACHE, self._memory, "a search")
        self._cache, self._signals = new_cache(_FIRST_CACHE), new_signals()
        self._searchers = [
            new_searcher(variant, self._cache, self._signals)
            for _ in range(machine.thread_count(threads))
        ]
        self._pool = ThreadPoolExecutor(len(self._searchers))
        self._compile()

    def _search(self, member: PositionClass) -> bool:
        threads = len(self._searchers) if count(member.dots) >= SHARED_FROM_DOTS else 1
        return self._supervise(lambda own: search(own, signed(member), 0), threads) == WON

    def decide(self, members: Sequence[PositionClass]) -> Generator[Decision]:
        for member in members:
            before = self.nodes
            yield Decision(member, self.winning_move(position_of(member)), self.nodes - before)

    def strategy(self, won: Sequence[PositionClass]) -> Array:
        parts, rows = [np.empty((0, 5), np.int64)], 0
        roots = np.array([signed(member) for member in won], np.int64).reshape(-1, 3)
        for part in strategy_rows(roots, self._supervise):
            parts.append(part)
            rows += len(part)
            need = self._cache.nbytes + _MEMORY_PER_PROOF_ROW * rows
            machine.check_memory(need, self._memory, "the proof")
        return distinct_classes(np.concatenate(parts))

    def _compile(self) -> None:
        """Compile or load the search now, as that is no part of the time that it may take."""
        began = time.monotonic()
        search(self._searchers[0], PositionClass(dots=0b11, ends=0b01, crossed=0), 0)
        self._searchers[0].nodes[VISITED] = 0
        self.deadline.postpone(time.monotonic() - began)

    def _supervise(self, job: Callable[[Searcher], int], threads: int = 1) -> int:
        """Race some threads at a job. They pause for the cache to grow, and it keeps their work."""
        while True:
            self.deadline.check()
            allowance = self._make_room() // threads + _LEAST_ALLOWANCE
            self._signals[:] = 0
            for searcher in self._searchers:
                searcher.nodes[ALLOWED] = searcher.nodes[VISITED] + allowance
            racing = []
            try:
                for searcher in self._searchers[:threads]:
                    racing.append(self._pool.submit(job, searcher))
                while not wait(racing, _SECONDS_PER_TICK, FIRST_COMPLETED).done:
                    self._count_nodes()
                    self.deadline.check()
            finally:
                self._signals[STOP] = 1
                wait(racing)
            self._count_nodes()
            if (result := min(thread.result() for thread in racing)) != STOPPED:
                return result

    def _count_nodes(self) -> None:
        self._count(sum(int(searcher.nodes[VISITED]) for searcher in self._searchers) - self.nodes)

    def _make_room(self) -> int:
        """Grow the cache if that is due, and give the nodes until it next will be."""
        # The old cache stays while the new one is filled, and a proof needs room afterwards.
        spare, size = self._memory - machine.BASE_MEMORY - _FIRST_CACHE, self._cache.nbytes
        larger = min(_GROWTH * size, spare - size, 3 * spare // 4)
        if larger < 1.5 * size:
            return UNLIMITED
        if self.nodes >= _FULLEST * capacity(self._cache):
            old, self._cache = self._cache, new_cache(larger)
            copy_notes(old, self._cache)
            self._searchers = [searcher._replace(cache=self._cache) for searcher in self._searchers]
        return max(_FULLEST * capacity(self._cache) - self.nodes, 0)
