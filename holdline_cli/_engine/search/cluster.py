"""Running searches on a Dask cluster. Each task is one class, and each worker keeps its cache."""

import contextlib
import logging
import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, TypeVar

import distributed
import numpy as np

from holdline_cli._engine.search.base import Decider, Decision
from holdline_cli._engine.search.local import Prover
from holdline_cli._engine.search.ordering import likeliest_first
from holdline_cli._engine.search.strategy import distinct_classes
from holdline_cli._game.bitboard.classes import FINISHED, PositionClass, position_of
from holdline_cli._game.variant import Variant
from holdline_cli._support import machine
from holdline_cli._support.arrays import Array
from holdline_cli._support.deadline import Deadline
from holdline_cli._support.errors import HoldlineError, LimitError
from holdline_cli._support.progress import say
from holdline_cli._support.text import quoted
from holdline_cli._support.version import VERSION

_Result = TypeVar("_Result")

_SECONDS_TO_CONNECT = 10
_SECONDS_PER_TICK = 0.02


@contextlib.contextmanager
def connected(
    address: str,
    variant: Variant,
    deadline: Deadline,
    threads: int | None,
    memory: str | int | None,
) -> Iterator["Cluster"]:
    limit = None if memory is None else machine.memory_limit(memory)
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors come back as ours
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HoldlineError(
            f"cannot reach a Dask scheduler at {quoted(address)}: {error}"
        ) from error
    with client:
        if not client.nthreads():
            say("The scheduler has no workers yet, so the search waits for one.")
        yield Cluster(client, _Order(variant, threads, limit), deadline)


class _Order:
    """What a worker needs to know of a run. It is no tuple, as Dask takes those apart."""

    def __init__(self, variant: Variant, threads: int | None, memory: int | None) -> None:
        self.variant, self.threads, self.memory, self.version = variant, threads, memory, VERSION


class Cluster(Decider):
    """A decider that hands out tasks. Dask gives a lost worker's tasks to another."""

    def __init__(self, client: distributed.Client, order: _Order, deadline: Deadline) -> None:
        super().__init__(order.variant, deadline)
        self._client, self._order = client, order

    def _search(self, member: PositionClass) -> bool:
        """Decided from the class's children, so that there is work for many."""
        children = [child for child, _ in likeliest_first(position_of(member), self.variant)]
        if FINISHED in children and not self.wins(FINISHED):
            return True
        with contextlib.closing(self.decide([c for c in children if c != FINISHED])) as decisions:
            return not all(decision.winning_move for decision in decisions)

    def decide(self, members: Sequence[PositionClass]) -> Generator[Decision]:
        with contextlib.closing(self._spread(_decide, members)) as decisions:
            for decision in decisions:
                self._count(decision.nodes)
                yield decision

    def strategy(self, won: Sequence[PositionClass]) -> Array:
        """Any row of any part will do, as each part answers the replies to its own moves."""
        rows = np.empty((0, 5), np.int64)
        for part in self._spread(_strategy, won):
            rows = distinct_classes(np.concatenate([rows, part]))
        return rows

    def _spread(
        self, work: Callable[[Prover, PositionClass], _Result], members: Sequence[PositionClass]
    ) -> Generator[_Result]:
        waiting = [
            self._client.submit(
                _run, work, self._order, [*member], key=f"holdline-{uuid.uuid4()}", priority=-place
            )
            for place, member in enumerate(members)
        ]
        try:
            while waiting:
                self.deadline.check()
                if self._client.status != "running":
                    raise HoldlineError("the connection to the Dask scheduler was lost")
                for task in [task for task in waiting if task.done()]:
                    waiting.remove(task)
                    yield _result_of(task)
                time.sleep(_SECONDS_PER_TICK)
        finally:
            for task in waiting:
                task.release()


def _result_of(task: Any) -> Any:
    try:
        return task.result()
    except HoldlineError:
        raise
    except Exception as error:
        raise HoldlineError(
            f"a task failed on the cluster ({type(error).__name__}: {error}). "
            f"Check that the scheduler and every worker have holdline {VERSION}"
        ) from error


# What follows runs on the workers.


class _WhileWanted(Deadline):
    """Ends a worker's search once its task is dropped, as Dask cannot interrupt a thread."""

    def __init__(self) -> None:
        super().__init__(None)
        self._worker = distributed.get_worker()
        self._key = self._worker.get_current_task()

    def check(self) -> None:
        task = self._worker.state.tasks.get(self._key)
        if task is None or task.state == "cancelled":
            raise LimitError("the task is no longer wanted")


_one_task_at_a_time = threading.Lock()
_provers: dict[object, Prover] = {}


def _run(
    work: Callable[[Prover, PositionClass], _Result], order: _Order, words: list[int]
) -> _Result:
    if order.version != VERSION:
        raise HoldlineError(f"a worker has holdline {VERSION}, expected {order.version}")
    with _one_task_at_a_time:
        settings = order.variant, order.threads, order.memory
        if settings not in _provers:
            _provers.clear()
            # Stay under the share of its limit at which Dask pauses a worker.
            own_limit = int(0.7 * (distributed.get_worker().memory_manager.memory_limit or 0))
            memory = order.memory or own_limit or None
            _provers[settings] = Prover(order.variant, Deadline(None), order.threads, memory)
        prover = _provers[settings]
        prover.deadline = _WhileWanted()
        return work(prover, PositionClass(*words))


def _decide(prover: Prover, member: PositionClass) -> Decision:
    return next(prover.decide([member]))


def _strategy(prover: Prover, member: PositionClass) -> Array:
    return prover.strategy([member])
