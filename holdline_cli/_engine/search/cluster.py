"""Running searches on a Dask cluster. A task is one class, and each worker keeps its entries."""

import concurrent.futures
import contextlib
import importlib
import itertools
import logging
import threading
import time
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import distributed
import numpy as np

from holdline_cli._engine.code_cache import SOURCE_DIGEST
from holdline_cli._engine.search.base import Decision, Search
from holdline_cli._engine.search.bounds import within_after
from holdline_cli._engine.search.local import LocalSearch
from holdline_cli._engine.search.proof_rows import distinct_classes, no_rows
from holdline_cli._game.bitboard.classes import CanonicalPosition, bitboard_of
from holdline_cli._game.bitboard.ordering import likeliest_first
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, HoldlineError, LimitError
from holdline_cli._support.listener import Listener
from holdline_cli._support.machine import Resources
from holdline_cli._support.text import counted, in_bytes, quoted
from holdline_cli._support.version import VERSION


class _Finding(NamedTuple):
    succeeds: bool
    nodes: int


_Result = TypeVar("_Result")
_Counted = TypeVar("_Counted", Decision, _Finding)
_Work = Callable[[LocalSearch, CanonicalPosition, Budget], _Result]

_SECONDS_TO_CONNECT = 10
_SECONDS_PER_TICK = 0.02
_TICKS_PER_ROLL_CALL = 50
_LOGGERS = ("distributed", "distributed.client", "tornado.application", "asyncio")
_SHARE_OF_DASKS_LIMIT = 0.7  # Dask pauses a worker that goes much further

_SAME_VERSIONS = (
    "Check that the scheduler and every worker have the same versions of Python, Dask and "
    "holdline as this machine"
)
_NO_WORKERS = "The scheduler has no workers, so the search waits for one."
_NO_DASK_LIMIT = "start the workers with `--memory-limit 0`"


@contextlib.contextmanager
def connected(
    address: str, variant: Variant, resources: Resources, listener: Listener
) -> Iterator["ClusterSearch"]:
    with _without_logs():
        client = _connect(address, listener)
        try:
            with _on_the_cluster():
                _check_workers(client, listener)
            yield ClusterSearch(client, _Order(variant, resources))
        finally:
            with contextlib.suppress(Exception):
                client.close()


@contextlib.contextmanager
def _without_logs() -> Iterator[None]:
    """Dask's errors come back as ours, and their logs would repeat them as tracebacks."""
    with contextlib.ExitStack() as stack, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Mismatched versions")
        for logger in map(logging.getLogger, _LOGGERS):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield


def _connect(address: str, listener: Listener) -> distributed.Client:
    with _on_the_cluster(), warnings.catch_warnings(record=True, action="always") as caught:
        try:
            client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise HoldlineError(
                f"cannot reach a Dask scheduler at {quoted(address)}: {error}"
            ) from error
    if any("VersionMismatch" in warning.category.__name__ for warning in caught):
        listener.say(f"Dask reports mismatched versions. {_SAME_VERSIONS}.")
    return client


def _check_workers(client: distributed.Client, listener: Listener) -> None:
    """Check versions before any task is sent, as one that a worker cannot unpickle kills it."""

    def describe(dask_worker: Any, module: str) -> Any:  # nested, so that it travels as code
        return importlib.import_module(module)._describe(dask_worker)

    allowed: Counter[tuple[str, int]] = Counter()
    for address, found in client.run(describe, module=__name__, on_error="return").items():
        if isinstance(found, OSError):  # it has just left
            continue
        if isinstance(found, Exception) or found[0] != _version():
            raise HoldlineError(
                f"the worker {address} lacks holdline {_version()}. {_SAME_VERSIONS}"
            )
        _, host, whole, limit = found
        allowed[host, whole] += limit or whole
    # Unless told otherwise, Dask gives a worker a share of the memory for each of its threads.
    for (host, whole), limit in allowed.items():
        if limit < 0.75 * whole:
            listener.say(
                f"Dask keeps the workers on {host} to {in_bytes(limit)} of its {in_bytes(whole)}. "
                f"To let the search use it all, {_NO_DASK_LIMIT}."
            )


class _Order:
    """What a worker needs to know of a run. It is no tuple, as Dask takes those apart."""

    def __init__(self, variant: Variant, resources: Resources) -> None:
        self.variant = variant
        self.resources = resources
        self.version = _version()


class ClusterSearch(Search):
    """A search that hands out tasks. Dask gives a lost worker's tasks to another."""

    def __init__(self, client: distributed.Client, order: _Order) -> None:
        super().__init__(order.variant)
        self._client = client
        self._order = order

    def _search(self, canonical: CanonicalPosition, within: int, budget: Budget) -> bool:
        """Hand out the class's children as tasks, so that there is work for many."""
        children = list(likeliest_first(bitboard_of(canonical), self.variant))
        ask = partial(_ask, within_after(canonical, within))
        with contextlib.closing(self._settle(ask, children, budget)) as findings:
            return not all(finding.succeeds for finding in findings)

    def decide(self, classes: Sequence[CanonicalPosition], budget: Budget) -> Generator[Decision]:
        return self._settle(_decide, classes, budget)

    def _settle(
        self, work: _Work[_Counted], classes: Sequence[CanonicalPosition], budget: Budget
    ) -> Generator[_Counted]:
        with (
            budget.listener.progress("settling", len(classes), "positions") as advance,
            contextlib.closing(self._spread(work, classes, budget)) as results,
        ):
            for result in results:
                budget.spend(result.nodes)
                advance(1)
                yield result

    def strategy(self, won: Sequence[CanonicalPosition], budget: Budget) -> Array:
        """Where two parts have a row for one class, either will do, as each part is complete."""
        rows = no_rows(self.grid)
        for part in self._spread(_strategy, won, budget):
            rows = distinct_classes(self.grid, np.concatenate([rows, part]))
        return rows

    def _spread(
        self, work: _Work[_Result], classes: Sequence[CanonicalPosition], budget: Budget
    ) -> Generator[_Result]:
        waiting = []
        try:
            with _on_the_cluster():
                for place, canonical in enumerate(classes):
                    options: Any = {"key": f"holdline-{uuid.uuid4()}", "priority": -place}
                    task = self._client.submit(_run, work, self._order, [*canonical], **options)
                    waiting.append(task)
                ticks = itertools.count()
                while waiting:
                    budget.check()
                    if self._client.status != "running":
                        raise ConnectionError("no answer")
                    if next(ticks) % _TICKS_PER_ROLL_CALL == 0 and not self._client.nthreads():
                        budget.listener.say_once(_NO_WORKERS)
                    for task in [task for task in waiting if task.done()]:
                        waiting.remove(task)
                        yield task.result()
                    time.sleep(_SECONDS_PER_TICK)
        finally:
            for task in waiting:
                task.release()


@contextlib.contextmanager
def _on_the_cluster() -> Iterator[None]:
    try:
        yield
    except HoldlineError:
        raise
    except distributed.KilledWorker as error:
        raise HoldlineError(
            f"Dask gave up a task after {counted(error.allowed_failures + 1, 'worker')} died with "
            "it. If they ran out of memory, set a lower --memory. Otherwise run the command "
            "again: --all-openings resumes"
        ) from error
    except Exception as error:  # Dask passes on whatever went wrong, wherever it did
        is_lost = isinstance(error, OSError | concurrent.futures.CancelledError)
        event = "the connection to the Dask scheduler was lost" if is_lost else "the cluster failed"
        first_line = str(error).strip().partition("\n")[0]
        cause = f"{type(error).__name__}: {first_line}"
        raise HoldlineError(f"{event} ({cause}). {_SAME_VERSIONS}") from error


def _version() -> str:
    return f"{VERSION} (engine {SOURCE_DIGEST})"


# What follows runs on the workers.


class _WhileWanted(Budget):
    """Ends a worker's search once its task is dropped, as Dask cannot interrupt a thread."""

    def __init__(self) -> None:
        super().__init__()
        self._worker = distributed.get_worker()
        self._key = self._worker.get_current_task()

    def check(self) -> None:
        task = self._worker.state.tasks.get(self._key)
        if task is None or task.state == "cancelled":
            raise CancelledError("the task is no longer wanted")
        super().check()


_one_task_at_a_time = threading.Lock()
_searches: dict[tuple[Variant, Resources], LocalSearch] = {}


def _describe(worker: Any) -> tuple[str, str, int, int | None]:
    """Its holdline, its machine, that machine's memory, and what Dask allows it."""
    allowed = worker.memory_manager.memory_limit
    return _version(), worker.ip, distributed.system.MEMORY_LIMIT, allowed


def _run(work: _Work[_Result], order: _Order, words: list[int]) -> _Result:
    if order.version != _version():
        raise HoldlineError(f"a worker has holdline {_version()}, expected {order.version}")
    dasks = int(_SHARE_OF_DASKS_LIMIT * (distributed.get_worker().memory_manager.memory_limit or 0))
    memory = min(filter(None, (order.resources.memory, dasks)), default=None)
    settings = order.variant, Resources(order.resources.threads, memory)
    with _one_task_at_a_time:
        try:
            if settings not in _searches:
                _searches.clear()
                _searches[settings] = LocalSearch(*settings)
            return work(_searches[settings], CanonicalPosition(*words), _WhileWanted())
        except LimitError as error:
            if memory != dasks:
                raise
            raise LimitError(f"{error}, and first {_NO_DASK_LIMIT}") from error


def _ask(
    within: int, search: LocalSearch, canonical: CanonicalPosition, budget: Budget
) -> _Finding:
    return _Finding(search.succeeds(canonical, within, budget), budget.nodes)


def _decide(search: LocalSearch, canonical: CanonicalPosition, budget: Budget) -> Decision:
    return next(search.decide([canonical], budget))


def _strategy(search: LocalSearch, canonical: CanonicalPosition, budget: Budget) -> Array:
    return search.strategy([canonical], budget)
