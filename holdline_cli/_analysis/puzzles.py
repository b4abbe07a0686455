"""Finding puzzles: positions in which exactly one of at least three moves wins."""

import math
import random
from collections.abc import Hashable, Iterator
from itertools import count, islice
from numbers import Integral
from random import Random
from typing import NamedTuple

from holdline_cli._analysis.playbook import Playbook, find_playbook
from holdline_cli._analysis.report import Cells, columns_of, sheet_of, whole_number, with_game
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._solver.answer import raise_if_unsettled
from holdline_cli._solver.lengths import MOST_DOTS_UNASKED
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, LimitError, OptionError
from holdline_cli._support.text import counted

_LEAST_CHOICES = 3
_MEMORY_PER_CLASS = 1000
# Small positions are far quicker to go through, and have puzzles enough up to this length.
_LONGEST_WHILE_SMALL = 14

PUZZLES = 12  # fill two pages, and their answers one
PUZZLES_IN_A_PAGE = 60

_MOST_ROWS_UNCONFIRMED = 100_000
_PUZZLE = ("number", "path", "to_move", "moves_left", "solution", "choices")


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


class PuzzleSearch:
    """A seed's puzzles: one of each class that the solver knows the `moves_left` of.

    Those of one game look alike, so all but one of them are put off until there are no others.
    A call that runs out of time leaves its work for the next, which may bring another solver.
    """

    def __init__(self, solver: Solver, moves_left: int | None, seed: int) -> None:
        self._moves_left, self._rng = moves_left, Random(seed)
        self._check_room = solver.resources.room_for(_MEMORY_PER_CLASS)
        self._stretches = _stretches(solver.start, moves_left or 1, self._rng)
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
        self._rng.shuffle(found)
        self._found += found[:1]
        self.put_off += found[1:]
        self.classes += len(self._stretch)
        self._stretch = next(self._stretches, [])


def find_puzzles(
    solver: Solver, moves_left: int | None, seed: int, budget: Budget
) -> Iterator[Puzzle]:
    """If a limit is reached, those that were put off come before its error."""
    source, search = (
        solver.locator.source(budget, solver.start),
        PuzzleSearch(solver, moves_left, seed),
    )
    if source.file and not source.most_dots_with_length:
        raise FileError(f"{source.file.file.path} is a proof, and puzzles need a table or a search")
    try:
        for place in count():
            if not (puzzle := search.puzzle(place, solver, budget)):
                return
            yield puzzle
    except LimitError:
        yield from search.put_off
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
            raise_if_unsettled(moves.values())
            wins = [move for move, after in moves.items() if after.winner == winner]
            if len(wins) == 1 and len(moves) >= _LEAST_CHOICES:
                yield Puzzle(position, wins[0], left, len(moves))


def _stretches(start: GameState, least_dots: int, rng: Random) -> Iterator[list[GameState]]:
    """Stretches of random games, which between them meet each class with so many dots once.

    Each branches off an earlier one, as near the start as still leads to something new.
    """
    seen: set[Hashable] = set()
    unfinished: dict[int, list[Iterator[GameState]]] = {}

    def new_children(position: GameState) -> Iterator[GameState]:
        moves = position.legal_moves
        for child in map(position.after, rng.sample(moves, len(moves))):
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
        place = rng.randrange(len(branches))
        if child := next(branches[place], None):
            yield list(stretch_from(child))
        else:
            del branches[place]
            if not branches:
                del unfinished[played]


def playbook(solver: Solver, start: GameState, confirmed: bool, budget: Budget) -> Playbook:
    book = find_playbook(solver, start, budget)
    if book.rows > _MOST_ROWS_UNCONFIRMED and not confirmed:
        raise OptionError(f"this playbook has {book.rows:,} rows: add --yes if you mean it")
    return book


def playbook_sheet(book: Playbook, notation: str) -> Sheet:
    rows = ((at.path(notation), move.name(notation), left) for at, move, left in book.steps())
    why = book.why_inexact
    shortfall = why and type(why)(f"some rows have no `moves_left`, because {why}")
    columns = columns_of(("path", "move", "moves_left"))
    return with_game(Sheet(columns, rows, shortfall), book.start)


def chosen_seed(given: object) -> int:
    """Unless one is given, one that is short enough to type again."""
    if given is None:
        return random.randrange(10_000)
    if not isinstance(given, Integral):
        raise OptionError(f"the seed is a whole number, not {given!r}")
    return int(given)


def puzzles(
    solver: Solver, count: int, moves_left: int | None, seed: int, budget: Budget
) -> tuple[list[Puzzle], LimitError | None]:
    """The puzzles, easiest first, and what stopped the hunt for more, if anything did."""
    whole_number(count, "the number of puzzles")
    if moves_left is not None:
        whole_number(moves_left, "the number of moves left")
    found: list[Puzzle] = []
    stopped_by, say = None, budget.listener.say
    if why := why_no_puzzles(solver, moves_left, budget):
        say(f"There are no such puzzles: {why}.")
        return found, None
    try:
        with budget.progress("finding", count, "puzzles") as advance:
            for puzzle in islice(find_puzzles(solver, moves_left, seed, budget), min(count, 10**9)):
                found.append(puzzle)
                advance(1)
    except LimitError as error:
        stopped_by = LimitError(f"only {len(found):,} of {count:,} were found, because {error}")
    if len(found) < count and not stopped_by:
        exist = f"Only {counted(len(found), 'such puzzle')} exist{'s' * (len(found) == 1)}"
        say(f"{exist if found else 'No such puzzle exists'} {_scope(solver, moves_left, budget)}.")
    return sorted(found, key=lambda puzzle: puzzle.moves_left), stopped_by


def why_no_puzzles(solver: Solver, moves_left: int | None, budget: Budget) -> str | None:
    """What rules them out before any is looked for."""
    variant, most = solver.variant, most_dots(solver, moves_left, budget)
    if moves_left is None:
        return None
    if variant.winner_after(moves_left) != "first":
        parity = "an even" if variant.misere else "an odd"
        return (
            f"under {variant.rules} rules, a player who can win has {parity} number of moves left"
        )
    if 0 < most < moves_left < solver.start.dots_in_reach:
        raise OptionError(f"without a table or --exact, puzzles have at most {most} moves left")
    return None


def puzzles_sheet(
    found: list[Puzzle], start: GameState, notation: str, stopped_by: LimitError | None
) -> Sheet:
    rows: list[Cells] = [
        {
            "number": number,
            "path": position.path(notation),
            "to_move": position.to_move,
            "moves_left": moves_left,
            "solution": solution.name(notation),
            "choices": choices,
        }
        for number, (position, solution, moves_left, choices) in enumerate(found, 1)
    ]
    return with_game(sheet_of(_PUZZLE, rows)._replace(shortfall=stopped_by), start)


def _scope(solver: Solver, moves_left: int | None, budget: Budget) -> str:
    start, most = solver.start, most_dots(solver, moves_left, budget)
    within = f", with {most} dots or fewer in reach" if most < start.dots_in_reach else ""
    return f"on {'this diagram' if start.is_set_up else start.variant}{within}"
