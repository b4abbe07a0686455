"""The smallest playbook that can be found: a move wherever the winner can be brought to move.

A playbook is a tree, and its size depends only on the classes in it. A first pass takes the
solver's best move at every turn. Each later pass tries more of the winning moves, and gives one up
as soon as it cannot beat what is in hand. A pass that has tried them all has found the least.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, Player
from holdline_cli._solver.answer import Answer, raise_if_unsettled
from holdline_cli._solver.lengths import wants_length
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, HoldlineError, LimitError
from holdline_cli._support.listener import Advance
from holdline_cli._support.text import counted

_WIDTHS = (2, 4, None)  # how many of the winning moves each later pass tries at a turn
# A limit on work, unlike one on time, gives the same playbook on every run.
_MOST_POSITIONS_TO_IMPROVE = 150_000
_MEMORY_PER_CLASS = 1000
_NO_BOUND = 10**200
_OVERTIME = 0.1


class Step(NamedTuple):
    position: GameState
    move: Move
    moves_left: int | None  # in the position, with perfect play


class Playbook(NamedTuple):
    start: GameState
    winner: Player
    rows: int
    is_least: bool  # no playbook from there has fewer rows
    choices: dict[Hashable, tuple[Hashable, int | None]]  # by class: the next, and `moves_left`
    why_inexact: HoldlineError | None = None  # if a `moves_left` is missing that was asked for

    def steps(self) -> Iterator[Step]:
        """Each step is followed by those that come of it."""
        is_turn = self.start.to_move == self.winner
        for position in [self.start] if is_turn else _turns_after(self.start):
            key, moves_left = self.choices[position.class_key]
            after = next(each for each in position.children() if each.class_key == key)
            yield Step(position, after.moves[-1], moves_left)
            yield from self._replace(start=after).steps()


def find_playbook(solver: Solver, start: GameState, budget: Budget) -> Playbook:
    """Where lengths are due, it is that of a table, if they come in time."""
    source = solver.locator.source(budget, start)
    needs_lengths = (
        source.search and wants_length(start, budget) and not source.knows_every_length(start)
    )
    with budget.progress("planning", None, "positions") as advance:
        with budget.winners_only():
            answer = solver.answer(start, budget)
            raise_if_unsettled([answer])
            assert answer.winner
            new_planner = partial(_Planner, solver, start, answer.winner, budget, advance)
            planner = new_planner()
            is_least = not needs_lengths and planner.improve()
        if needs_lengths:
            try:
                planner = new_planner()
                is_least = planner.improve()
            except LimitError as error:
                budget.listener.say(f"There may be a smaller playbook, but {error}.")
    return planner.playbook(is_least)


def _turns_after(position: GameState) -> list[GameState]:
    return [child for child in position.children() if not child.is_over]


@dataclass(eq=False, slots=True)
class _WinnerTurn:
    """A class in which the winner is to move."""

    position: GameState
    choice: "_LoserTurn | None" = None  # the best so far
    wins: "list[_LoserTurn] | None" = None  # all that there are, the most promising first
    rows: int = _NO_BOUND  # `choice` needs no more
    floor: int = 1  # the pass in hand can find no fewer

    @property
    def chosen(self) -> "_LoserTurn":
        assert self.choice, "the first pass chooses a move at every turn that it meets"
        return self.choice


@dataclass(eq=False, slots=True)
class _LoserTurn:
    """A class that the loser is left with."""

    position: GameState
    turns: Counter[_WinnerTurn] | None = None


class _WorkSpentError(Exception):
    """The later passes have had their share."""


class _Planner:
    """Making one is the first pass."""

    def __init__(
        self, solver: Solver, start: GameState, winner: Player, budget: Budget, advance: Advance
    ) -> None:
        self._solver, self._winner, self._budget, self._advance = solver, winner, budget, advance
        self._winner_turns: dict[Hashable, _WinnerTurn] = {}
        self._loser_turns: dict[Hashable, _LoserTurn] = {}
        self._check_room = solver.resources.room_for(_MEMORY_PER_CLASS)
        self._width: int | None = 0
        self._positions_left, self._knows_every_win = math.inf, True
        self._root = _LoserTurn(
            start, Counter([self._winner_turn(start)]) if start.to_move == winner else None
        )
        try:
            self._fewest_after(self._root, _NO_BOUND)
        except LimitError as error:
            rows = max(
                [len(self._winner_turns), *(turn.floor for turn in self._winner_turns.values())]
            )
            so_far = f"the playbook had reached {counted(rows, 'row')}"
            raise LimitError(f"{so_far} when {error}") from error

    def playbook(self, is_least: bool) -> Playbook:
        sizes: dict[_WinnerTurn, int] = {}
        rows = self._size_after(self._root, sizes)
        # Improving may have taken all the time, and most of the lengths are in the cache by now.
        budget = self._budget.renewed(at_most=_OVERTIME * self._budget.seconds)
        answers = self._solver.answers([turn.position for turn in sizes], budget)
        choices = {
            turn.position.class_key: (turn.chosen.position.class_key, answer.moves_left)
            for turn, answer in zip(sizes, answers, strict=True)
        }
        stopped = (each.why_unsettled for each in answers if each.why_unsettled)
        shortfall = next(stopped, None) if budget.is_exact else None
        return Playbook(self._root.position, self._winner, rows, is_least, choices, shortfall)

    def improve(self) -> bool:
        """Whether every winning move got its chance."""
        self._positions_left = _MOST_POSITIONS_TO_IMPROVE
        try:
            for self._width in _WIDTHS:
                for turn in self._winner_turns.values():
                    turn.floor = 1
                self._fewest_after(self._root, _NO_BOUND)
        except _WorkSpentError:
            return False
        except LimitError as error:
            self._budget.listener.say(f"There may be a smaller playbook, but {error}.")
            return False
        return self._knows_every_win

    def _lower_rows(self, turn: _WinnerTurn, bound: int) -> None:
        """Raise a turn's floor until it meets its rows, or the bound."""
        if turn.floor >= min(bound, turn.rows):
            return
        for after in self._candidates(turn):
            to_beat = min(bound, turn.rows)
            if (rows := 1 + self._fewest_after(after, to_beat - 1)) < to_beat:
                turn.rows, turn.choice = rows, after
        turn.floor = min(bound, turn.rows)

    def _fewest_after(self, after: _LoserTurn, bound: int) -> int:
        """The fewest rows, if that is below the bound. Or else a number that is not."""
        turns = self._turns_of(after)
        for turn, times in turns.items():
            if (spare := bound - _floor_of(turns)) <= 0:
                break
            self._lower_rows(turn, turn.floor + (spare + times - 1) // times)
        return _floor_of(turns)

    def _candidates(self, turn: _WinnerTurn) -> list[_LoserTurn]:
        if self._width == 0:
            move = self._solver.best_move(turn.position, self._budget)
            return [self._loser_turn(turn.position.after(move))] if move else []
        if turn.wins is None:
            turn.wins = self._wins(turn.position)
        return list(dict.fromkeys(filter(None, [turn.choice, *turn.wins[: self._width]])))

    def _wins(self, position: GameState) -> list[_LoserTurn]:
        options = list(dict.fromkeys(map(self._loser_turn, self._charge(position.children()))))
        found = self._solver.answers([after.position for after in options], self._budget)
        raise_if_unsettled(found, by=LimitError)
        self._knows_every_win &= all(answer.winner for answer in found)
        wins = {w: a for w, a in zip(options, found, strict=True) if a.winner == self._winner}
        return sorted(wins, key=lambda after: _estimated_size(after.position, wins[after]))

    def _turns_of(self, after: _LoserTurn) -> Counter[_WinnerTurn]:
        if after.turns is None:
            children = self._charge(after.position.children())
            # So a file that is wrong cannot give a playbook that loses.
            for end in (each for each in [after.position, *children] if each.is_over):
                if end.winner != self._winner:
                    raise FileError(f"the answers are wrong, as {end.path()} shows: run `verify`")
            after.turns = Counter(self._winner_turn(each) for each in children if not each.is_over)
        return after.turns

    def _size_after(self, after: _LoserTurn, sizes: dict[_WinnerTurn, int]) -> int:
        """Counted anew, as later turns may have shrunk since an earlier one was chosen."""
        turns = self._turns_of(after)
        for turn in turns:
            if turn not in sizes:
                sizes[turn] = 1 + self._size_after(turn.chosen, sizes)
        return sum(times * sizes[turn] for turn, times in turns.items())

    def _winner_turn(self, position: GameState) -> _WinnerTurn:
        return self._winner_turns.setdefault(position.class_key, _WinnerTurn(position))

    def _loser_turn(self, position: GameState) -> _LoserTurn:
        return self._loser_turns.setdefault(position.class_key, _LoserTurn(position))

    def _charge(self, positions: list[GameState]) -> list[GameState]:
        self._budget.check()
        self._check_room(len(self._winner_turns) + len(self._loser_turns))
        self._advance(len(positions))
        self._positions_left -= len(positions)
        if self._positions_left < 0:
            raise _WorkSpentError
        return positions


def _floor_of(turns: Counter[_WinnerTurn]) -> int:
    return sum(times * turn.floor for turn, times in turns.items())


def _estimated_size(position: GameState, answer: Answer) -> int:
    """A short game with few replies is likely to have a small playbook."""
    length = position.dots_in_reach if answer.moves_left is None else answer.moves_left
    return length + len(position.legal_moves)
