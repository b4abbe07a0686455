"""Running searches on this machine: the threads, the cache's size, the limits and the progress."""

import contextlib
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import NamedTuple, Protocol

import numpy as np

from holdline_cli._engine.cache import BUCKET_BYTES, NOTES_PER_BUCKET, copy_notes, new_cache
from holdline_cli._engine.exact import exact_note, values_in
from holdline_cli._engine.ordering import likeliest_first
from holdline_cli._engine.search import SHARED_FROM_DOTS, STOPPED, WON, search
from holdline_cli._engine.searcher import STOP, Searcher, new_searcher, new_signals, signed
from holdline_cli._engine.strategy import distinct_classes, strategy_rows
from holdline_cli._game.bits import count
from holdline_cli._game.classes import PositionClass, position_of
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
_MEMORY_PER_PROOF_ROW = 200
_SECONDS_PER_TICK = 0.02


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
        return sum(int(searcher.nodes[0]) for searcher in self._searchers)

    @contextlib.contextmanager
    def showing_progress(self) -> Iterator[None]:
        with progress("searching", None, "nodes") as self._advance:
            yield

    def wins(self, member: PositionClass) -> bool:
        if not member.dots:
            return mover_wins(0, self.variant.misere)
        threads = len(self._searchers) if count(member.dots) >= SHARED_FROM_DOTS else 1
        return self._supervise(lambda own: search(own, signed(member), 0), threads) == WON

    def decide(self, members: Sequence[PositionClass]) -> Generator[Decision]:
        for member in members:
            before = self.nodes
            yield Decision(member, winning_move(self, position_of(member)), self.nodes - before)

    def exact(self, member: PositionClass) -> tuple[int, int]:
        """The `moves_left` and the Grundy value of a class of few dots."""
        if not member.dots:
            return 0, 0
        if _is_crowded(self._exact.cache, self._exact.nodes[0]):
            self._exact.cache[:] = self._exact.nodes[0] = 0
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
        self._searchers[0].nodes[0] = 0
        self.deadline.postpone(time.monotonic() - began)

    def _supervise(self, job: Callable[[Searcher], int], threads: int = 1) -> int:
        """Race some threads at a job. Stop them to grow the cache, which keeps their work."""
        while True:
            self.deadline.check()
            if self._should_grow():
                self._grow()
            self._signals[:] = 0
            racing = [self._pool.submit(job, searcher) for searcher in self._searchers[:threads]]
            try:
                while not wait(racing, _SECONDS_PER_TICK, FIRST_COMPLETED).done:
                    self._show_nodes()
                    self.deadline.check()
                    if self._should_grow():
                        break
            finally:
                self._signals[STOP] = 1
                wait(racing)
            if (result := min(thread.result() for thread in racing)) != STOPPED:
                return result

    def _show_nodes(self) -> None:
        shown, self._nodes_shown = self._nodes_shown, self.nodes
        self._advance(self._nodes_shown - shown)

    def _next_size(self) -> int:
        """The old cache stays while the new one is filled, and a proof needs room afterwards."""
        spare = self._memory - machine.BASE_MEMORY - _FIRST_CACHE
        return min(_GROWTH * self._cache.nbytes, spare - self._cache.nbytes, 3 * spare // 4)

    def _should_grow(self) -> bool:
        return _is_crowded(self._cache, self.nodes) and self._next_size() > 1.5 * self._cache.nbytes

    def _grow(self) -> None:
        old, self._cache = self._cache, new_cache(self._next_size())
        copy_notes(old, self._cache)
        self._searchers = [searcher._replace(cache=self._cache) for searcher in self._searchers]

    def _check_memory(self, need: int, what: str) -> None:
        if (need := need + machine.BASE_MEMORY) > self._memory:
            raise LimitError(
                f"{what} needs at least {in_bytes(need)} of memory, and the limit is "
                f"{in_bytes(self._memory)}: raise it with --memory"
            )


def _is_crowded(cache: Array, notes: int) -> bool:
    return notes > 0.75 * NOTES_PER_BUCKET * (cache.nbytes // BUCKET_BYTES)
