"""Finding puzzles: positions in which exactly one of at least three moves wins."""

import math
from collections.abc import Hashable, Iterator
from itertools import count
from random import Random
from typing import NamedTuple

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import require_settled
from holdline_cli._solver.lengths import MOST_DOTS_UNASKED
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, LimitError

_LEAST_CHOICES = 3
_MEMORY_PER_CLASS = 1000
# Small positions are far quicker to go through, and have puzzles enough up to this length.
_LONGEST_WHILE_SMALL = 14


class Puzzle(NamedTuple):
    position: GameState
    solution: Move
    moves_left: int
    choices: int


def most_dots(solver: Solver, moves_left: int | None, budget: Budget) -> float:
    """How many dots a puzzle may have in reach."""
    source = solver.locator.source(budget, solver.start)
    if source.search and budget.is_exact:
        return math.inf
    if source.search and (moves_left or 0) > _LONGEST_WHILE_SMALL:
        return MOST_DOTS_UNASKED
    return source.most_dots_with_length


class PuzzleHunt:
    """A seed's puzzles: one of each class that the solver knows the `moves_left` of.

    Those of one game look alike, so all but one of them are put off until there are no others.
    A call that runs out of time leaves its work for the next, which may bring another solver.
    """

    def __init__(self, solver: Solver, moves_left: int | None, seed: int) -> None:
        self._moves_left, self._chance = moves_left, Random(seed)
        self._check_room = solver.resources.room_for(_MEMORY_PER_CLASS)
        self._stretches = _stretches(solver.start, moves_left or 1, self._chance)
        self._stretch = next(self._stretches)
        self._found: list[Puzzle] = []
        self.put_off: list[Puzzle] = []
        self.classes = 0  # that it has been through, and has to remember

    def puzzle(self, place: int, solver: Solver, budget: Budget) -> Puzzle | None:
        """The one that has so many before it, or None if there are fewer."""
        while place >= len(self._found) and self._stretch:
            self._go_through_stretch(solver, budget)
        if place < len(self._found):
            return self._found[place]
        place -= len(self._found)
        return self.put_off[place] if place < len(self.put_off) else None

    def _go_through_stretch(self, solver: Solver, budget: Budget) -> None:
        budget.check()
        self._check_room(self.classes + len(self._stretch))
        most = most_dots(solver, self._moves_left, budget)
        known = [each for each in self._stretch if each.dots_in_reach <= most]
        found = list(_puzzles_among(known, solver, self._moves_left, budget))
        self._chance.shuffle(found)
        self._found += found[:1]
        self.put_off += found[1:]
        self.classes += len(self._stretch)
        self._stretch = next(self._stretches, [])


def find_puzzles(
    solver: Solver, moves_left: int | None, seed: int, budget: Budget
) -> Iterator[Puzzle]:
    """If a limit is reached, those that were put off come before its error."""
    source, hunt = solver.locator.source(budget, solver.start), PuzzleHunt(solver, moves_left, seed)
    if source.file and not source.most_dots_with_length:
        raise FileError(f"{source.file.file.path} is a proof, and puzzles need a table or a search")
    try:
        for place in count():
            if not (puzzle := hunt.puzzle(place, solver, budget)):
                return
            yield puzzle
    except LimitError:
        yield from hunt.put_off
        raise


def _puzzles_among(
    positions: list[GameState], solver: Solver, moves_left: int | None, budget: Budget
) -> Iterator[Puzzle]:
    answers = solver.answers(positions, budget)
    for position, (winner, left, *_) in zip(positions, answers, strict=True):
        if left is None:  # to pass over it would change what the seed gives
            budget.check()
        if left and moves_left in (None, left) and winner == position.to_move:
            with budget.winners_only():
                moves = solver.moves(position, budget)
            require_settled(moves.values())
            wins = [move for move, after in moves.items() if after.winner == winner]
            if len(wins) == 1 and len(moves) >= _LEAST_CHOICES:
                yield Puzzle(position, wins[0], left, len(moves))


def _stretches(start: GameState, least_dots: int, chance: Random) -> Iterator[list[GameState]]:
    """Stretches of random games, which between them meet each class with so many dots once.

    Each branches off an earlier one, as near the start as still leads to something new.
    """
    seen: set[Hashable] = set()
    unfinished: dict[int, list[Iterator[GameState]]] = {}

    def new_children(position: GameState) -> Iterator[GameState]:
        moves = position.legal_moves
        for child in map(position.after, chance.sample(moves, len(moves))):
            if child.dots_in_reach >= least_dots and (key := child.class_key) not in seen:
                seen.add(key)
                yield child

    def stretch_from(position: GameState | None) -> Iterator[GameState]:
        while position:
            yield position
            children = new_children(position)
            unfinished.setdefault(len(position.moves), []).append(children)
            position = next(children, None)

    yield list(stretch_from(start))
    while unfinished:
        branches = unfinished[played := min(unfinished)]
        place = chance.randrange(len(branches))
        if child := next(branches[place], None):
            yield list(stretch_from(child))
        else:
            del branches[place]
            if not branches:
                del unfinished[played]
