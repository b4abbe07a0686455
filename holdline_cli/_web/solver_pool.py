"""Sharing solvers among requests, within bounds on time, memory and threads.

Small tables answer on the event loop, as a look-up is quicker than a change of thread. Whatever may
take long has a thread, and only the loop gives out slots and counts their users.
"""

import asyncio
import gc
import math
import time
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar

from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import HoldlineError, LimitError
from holdline_cli._support.listener import Listener
from holdline_cli._support.machine import ENGINE_MEMORY, Resources

_Found = TypeVar("_Found")
HasLeft = Callable[[], Awaitable[bool]]  # whether the client no longer waits
Job = Callable[[Solver, Budget], _Found]

_MOST_GAMES = 8
_MOST_SEARCHES = 32
_DEFAULT_MEMORY = 2 * 10**9
_SERVER_MEMORY = ENGINE_MEMORY + 30 * 10**6
_LEAST_MEMORY_PER_GAME = 60 * 10**6
_SECONDS_TO_WAIT = 3  # for a solver to be ready
_SECONDS_OF_GRACE = 0.5  # for the work that never looks at the clock
_SECONDS_PER_TICK = 0.02


class Found(NamedTuple, Generic[_Found]):
    value: _Found
    was_ready: bool  # or else no solver was asked, and nearly all is unsettled


class _SlotKey(NamedTuple):
    """Diagrams have a slot of their own, so that whole boards never wait for their search."""

    variant: Variant
    is_set_up: bool = False


class _Slot:
    """One game's place in the pool."""

    def __init__(self, solver: Solver, preparing: Budget) -> None:
        self.solver = solver
        self.preparing = preparing
        self.users = 0
        self.is_ready = self.is_quick = False


def _slot_key(position: GameState) -> _SlotKey:
    return _SlotKey(position.variant, position.is_set_up)


class SharedWork(Generic[_Found]):
    """Clients that ask the same at the same time, as pupils do, wait for one answer."""

    def __init__(self) -> None:
        self._under_way: dict[Hashable, tuple[asyncio.Future[_Found], list[HasLeft]]] = {}

    async def result(
        self, key: Hashable, work: Callable[[HasLeft], Awaitable[_Found]], has_left: HasLeft
    ) -> _Found:
        if key not in self._under_way:
            clients: list[HasLeft] = []
            self._under_way[key] = asyncio.ensure_future(self._do(key, work, clients)), clients
        task, clients = self._under_way[key]
        clients.append(has_left)
        return await asyncio.shield(task)

    async def _do(
        self, key: Hashable, work: Callable[[HasLeft], Awaitable[_Found]], clients: list[HasLeft]
    ) -> _Found:
        def take_no_more_clients() -> None:
            if key in self._under_way and self._under_way[key][1] is clients:
                del self._under_way[key]

        async def have_all_left() -> bool:
            if is_given_up := all([await has_left() for has_left in clients]):
                take_no_more_clients()
            return is_given_up

        try:
            return await work(have_all_left)
        finally:
            take_no_more_clients()


class SolverPool:
    """Keeps the solvers of the default game and of the last few others, in equal shares."""

    def __init__(self, default: Variant, resources: Resources, listener: Listener) -> None:
        # The default game never gives up its slot, so there have to be two.
        need = _SERVER_MEMORY + 2 * _LEAST_MEMORY_PER_GAME
        spare = resources.spare_memory(need, "the server", _DEFAULT_MEMORY) + need - _SERVER_MEMORY
        self._most_games = min(spare // _LEAST_MEMORY_PER_GAME, _MOST_GAMES)
        self._share = Resources(resources.threads, ENGINE_MEMORY + spare // self._most_games)
        self._default = _SlotKey(default)
        self._listener = listener
        self._slots: dict[_SlotKey, _Slot] = {}  # the one that was used last comes last
        self._searches = 0
        self._preparing = ThreadPoolExecutor(self._most_games)
        self._searching = ThreadPoolExecutor(_MOST_SEARCHES)

    def open(self, position: GameState | None = None) -> None:
        """Start on a game, or the default one, that a request is likely to ask about."""
        self._slot(_slot_key(position) if position else self._default)

    async def ask(
        self,
        position: GameState,
        question: Job[_Found],
        budget: Budget,
        has_left: HasLeft,
        is_long: bool = False,
        fallback: Job[_Found] | None = None,
        may_overrun: bool = False,
    ) -> Found[_Found]:
        """The budget's clock starts once a solver is ready. Work stops if the client leaves.

        A question that `is_long` gets a thread even if a small table answers it. If no solver is
        ready in time, the question or its `fallback` goes to one that settles nothing. Unless it
        `may_overrun`, it is cancelled soon after its time limit.
        """
        seconds = math.inf if may_overrun else budget.seconds + _SECONDS_OF_GRACE
        give_up = time.monotonic() + _SECONDS_TO_WAIT
        slot = None
        try:
            while True:
                if slot is None and (slot := self._slot(_slot_key(position))):
                    slot.users += 1
                if slot and slot.is_quick and not is_long:
                    return Found(question(slot.solver, budget), True)
                if slot and slot.is_ready and self._searches < _MOST_SEARCHES:
                    found = await self._search(slot, question, budget, has_left, seconds)
                    return Found(found, True)
                if time.monotonic() > give_up or await has_left():
                    why = LimitError("the solver for this game is not ready")
                    unready = Solver.unavailable(position.variant, why)
                    return Found((fallback or question)(unready, budget), False)
                await asyncio.sleep(_SECONDS_PER_TICK)
        finally:
            if slot:
                slot.users -= 1

    async def _search(
        self, slot: _Slot, question: Job[_Found], budget: Budget, has_left: HasLeft, seconds: float
    ) -> _Found:
        give_up = time.monotonic() + seconds
        work = asyncio.wrap_future(self._searching.submit(question, slot.solver, budget.renewed()))
        self._searches += 1
        try:
            while not work.done():
                await asyncio.wait([work], timeout=_SECONDS_PER_TICK)
                if time.monotonic() > give_up or await has_left():
                    budget.cancel()
            return work.result()
        finally:
            self._searches -= 1

    def _slot(self, key: _SlotKey) -> _Slot | None:
        """The game's slot, which is made if need be. None while every slot is in use."""
        slot = self._slots.pop(key, None)
        if slot is None:
            is_full = len(self._slots) == self._most_games
            if is_full and not self._free_a_slot():
                return None
            slot = _Slot(Solver(key.variant, self._share), Budget(listener=self._listener))
            self._preparing.submit(self._prepare, slot, key, is_full)
        self._slots[key] = slot
        return slot

    def _free_a_slot(self) -> bool:
        for key, slot in self._slots.items():
            if not slot.users and key != self._default:
                self._slots.pop(key).preparing.cancel()
                return True
        return False

    def _prepare(self, slot: _Slot, key: _SlotKey, follows_another: bool) -> None:
        """Open or build a table, or load the search. An error comes again when a request asks."""
        if slot.preparing.is_cancelled:
            return
        if follows_another:
            gc.collect()  # a stopped search's errors hold on to its memory, in cycles
        try:
            if key.is_set_up:
                slot.solver.prepare_search(slot.preparing)
            else:
                slot.solver.prepare(slot.preparing)
            slot.is_quick = slot.solver.answers_from_memory
        except HoldlineError:
            return
        finally:
            slot.is_ready = True
        slot.solver.prepare_for_many_paths(slot.preparing)
