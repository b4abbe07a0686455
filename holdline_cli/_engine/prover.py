"""Running searches on this machine: the threads, the cache's size, the limits and the progress."""

import contextlib
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import NamedTuple, Protocol

import numpy as np

from holdline_cli._engine.cache import capacity, copy_notes, new_cache
from holdline_cli._engine.exact import exact_note, values_in
from holdline_cli._engine.ordering import likeliest_first
from holdline_cli._engine.search import SHARED_FROM_DOTS, STOPPED, WON, search
from holdline_cli._engine.searcher import (
    ALLOWED,
    STOP,
    UNLIMITED,
    VISITED,
    Searcher,
    new_searcher,
    new_signals,
    signed,
)
from holdline_cli._engine.strategy import distinct_classes, strategy_rows
from holdline_cli._game.bits import count
from holdline_cli._game.classes import FINISHED, PositionClass, position_of
from holdline_cli._game.rules import Move, Position, mover_wins
from holdline_cli._game.variant import Variant
from holdline_cli._support import machine
from holdline_cli._support.arrays import Array
from holdline_cli._support.deadline import Deadline
from holdline_cli._support.errors import LimitError
from holdline_cli._support.progress import Advance, progress
from holdline_cli._support.text import in_bytes

_FIRST_CACHE = 16 << 20
_GROWTH = 4
# The cache forgets the cheapest notes first, so it works well until it has been filled twice.
_FULLEST = 2
_MEMORY_PER_PROOF_ROW = 200
_LEAST_ALLOWANCE = 50_000
_SECONDS_PER_TICK = 0.05


class Decision(NamedTuple):
    """The winning move in the position that stands for a class, if there is one."""

    member: PositionClass
    winning_move: Move | None
    nodes: int


class Decider(Protocol):
    """What proves classes won or lost: this machine, or a cluster."""

    variant: Variant

    @property
    def nodes(self) -> int: ...

    def wins(self, member: PositionClass) -> bool: ...

    def decide(self, members: Sequence[PositionClass]) -> Generator[Decision]:
        """A decision for each class, in any order."""

    def strategy(self, won: Sequence[PositionClass]) -> Array:
        """Rows of a class's three words and its move's two dots, in the order of a proof."""

    def showing_progress(self) -> contextlib.AbstractContextManager[None]: ...


def winning_move(decider: Decider, position: Position) -> Move | None:
    """The first move in a fixed order that wins, so that it is the same on every run."""
    options = likeliest_first(position, decider.variant)
    return next((move for child, move in options if not decider.wins(child)), None)


class Prover:
    """A decider that uses threads. Its cache starts small and grows while it has the memory."""

    def __init__(
        self, variant: Variant, deadline: Deadline, threads: int | None, memory: str | int | None
    ) -> None:
        self.variant, self.deadline = variant, deadline
        self._memory = machine.memory_limit(memory)
        self._check_memory(2 * _FIRST_CACHE, "a search")
        self._cache, self._signals = new_cache(_FIRST_CACHE), new_signals()
        self._searchers = [
            new_searcher(variant, self._cache, self._signals)
            for _ in range(machine.thread_count(threads))
        ]
        self._exact = new_searcher(variant, new_cache(_FIRST_CACHE), self._signals)
        self._pool = ThreadPoolExecutor(len(self._searchers))
        self._advance: Advance = lambda nodes: None
        self._nodes_shown = 0
        self._compile()

    @property
    def nodes(self) -> int:
        return sum(int(searcher.nodes[VISITED]) for searcher in self._searchers)

    @contextlib.contextmanager
    def showing_progress(self) -> Iterator[None]:
        with progress("searching", None, "nodes") as self._advance:
            yield

    def wins(self, member: PositionClass) -> bool:
        if member == FINISHED:
            return mover_wins(0, self.variant.misere)
        threads = len(self._searchers) if count(member.dots) >= SHARED_FROM_DOTS else 1
        return self._supervise(lambda own: search(own, signed(member), 0), threads) == WON

    def decide(self, members: Sequence[PositionClass]) -> Generator[Decision]:
        for member in members:
            before = self.nodes
            yield Decision(member, winning_move(self, position_of(member)), self.nodes - before)

    def exact(self, member: PositionClass) -> tuple[int, int]:
        """The `moves_left` and the Grundy value of a class of few dots."""
        if member == FINISHED:
            return 0, 0
        if self._exact.nodes[VISITED] > capacity(self._exact.cache) // 2:
            self._exact.cache[:] = self._exact.nodes[VISITED] = 0
        return values_in(exact_note(self._exact, signed(member), 0))

    def strategy(self, won: Sequence[PositionClass]) -> Array:
        parts, rows = [np.empty((0, 5), np.int64)], 0
        roots = np.array([signed(member) for member in won], np.int64).reshape(-1, 3)
        for part in strategy_rows(roots, self._supervise):
            parts.append(part)
            rows += len(part)
            self._check_memory(self._cache.nbytes + _MEMORY_PER_PROOF_ROW * rows, "the proof")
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
                    self._show_nodes()
                    self.deadline.check()
            finally:
                self._signals[STOP] = 1
                wait(racing)
            self._show_nodes()
            if (result := min(thread.result() for thread in racing)) != STOPPED:
                return result

    def _show_nodes(self) -> None:
        shown, self._nodes_shown = self._nodes_shown, self.nodes
        self._advance(self._nodes_shown - shown)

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

    def _check_memory(self, need: int, what: str) -> None:
        if (need := need + machine.BASE_MEMORY) > self._memory:
            raise LimitError(
                f"{what} needs at least {in_bytes(need)} of memory, and the limit is "
                f"{in_bytes(self._memory)}: raise it with --memory"
            )
