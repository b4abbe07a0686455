"""`puzzles`: positions in which exactly one of at least three moves wins."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from holdline_cli._analysis.report import Cells, Report, report_of
from holdline_cli._analysis.sample import MEMORY_PER_CLASS, random_runs, within_reach
from holdline_cli._analysis.session import Session, chosen_seed, whole_number
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._render.phrases import goal_of
from holdline_cli._solver.answer import Wanted, raise_if_unsettled
from holdline_cli._support.errors import LimitError, OptionError
from holdline_cli._support.text import counted

if TYPE_CHECKING:
    from holdline_cli._render.canvas import Page

_COLUMNS = ("number", "path", "to_move", "moves_left", "solution", "choices")
_LETTERS_PER_LINE = 105
_LEAST_CHOICES = 3
# Small positions are far quicker to go through, and have puzzles enough up to this length.
_LONGEST_WHILE_SMALL = 14

PUZZLES = 12  # fill two pages, and their answers one
PUZZLES_IN_A_PAGE = 60


class Puzzle(NamedTuple):
    position: GameState
    solution: Move
    moves_left: int
    choices: int


def puzzles(
    session: Session,
    count: int = PUZZLES,
    *,
    moves_left: int | None = None,
    seed: int | None = None,
    plot: Path | None = None,
) -> Report:
    if plot:
        session.prepare_picture(plot)
    used_seed = chosen_seed(seed)
    found, stopped_by = find_puzzles(session, count, moves_left, used_seed)
    found.sort(key=lambda puzzle: puzzle.moves_left)
    notation = session.answer_notation
    rows: list[Cells] = [
        {
            "number": number,
            "path": puzzle.position.path(notation),
            "to_move": puzzle.position.to_move,
            "moves_left": puzzle.moves_left,
            "solution": puzzle.solution.name(notation),
            "choices": puzzle.choices,
        }
        for number, puzzle in enumerate(found, 1)
    ]
    report = report_of(_COLUMNS, rows, session.start)
    report.deferred_error = stopped_by
    if found and seed is None:
        report.warnings.append(f"For the same puzzles again, add --seed {used_seed}.")
    if plot:
        from holdline_cli._render.canvas import save_pages

        flags = _flags_to_repeat(session.start, count, moves_left, used_seed)
        save_pages(puzzle_pages(found, flags, notation), plot, session.listener)
    return report


# ---- The handout


def _flags_to_repeat(start: GameState, count: int, moves_left: int | None, seed: int) -> str:
    length = f" --moves-left {moves_left}" if moves_left else ""
    diagram = f' --diagram "{start.diagram}"' if start.diagram else ""
    return f"{start.variant.options} --count {count}{length} --seed {seed}{diagram}"


def puzzle_pages(found: Sequence[Puzzle], flags: str, notation: str) -> "list[Page]":
    """The puzzles, and then their answers on pages of their own."""
    from holdline_cli._render.canvas import with_page_numbers
    from holdline_cli._render.handouts import PrintedBoard, board_pages

    if not found:
        return []
    questions = []
    answers = []
    for number, (position, solution, moves_left, choices) in enumerate(found, 1):
        title = f"{number}. Only one of your {choices} moves wins."
        length = f"With best play, the game ends in {counted(moves_left, 'move')}."
        questions.append(PrintedBoard(position, title, length))
        answers.append(PrintedBoard(position, f"{number}. {solution.name(notation)}", "", solution))
    variant = found[0].position.variant
    limit = f" of up to {counted(variant.max_length, 'step')}" if variant.max_length else ""
    or_holes = ", or a missing dot (×)" if found[0].position.starting_board.holes else ""
    rules = (
        f"It is your turn. Draw a straight line{limit} from a ringed end: level, upright or at "
        f"45°.\nNever touch or cross the path{or_holes}. {goal_of(variant)}"
    )
    recipe = textwrap.fill(
        f"Made by: holdline puzzles {flags}", _LETTERS_PER_LINE, max_lines=2, break_on_hyphens=False
    )
    key = f"The arrow is the only move that wins.\n{recipe}"
    name = f"Hold That Line, {variant.title}"
    pages = board_pages(f"{name}: puzzles", rules, questions, 2, 3, notation)
    pages += board_pages(f"{name}: answers", key, answers, 3, 4, notation)
    return with_page_numbers(pages)


# ---- Finding puzzles


def find_puzzles(
    session: Session, count: int, moves_left: int | None, seed: int
) -> tuple[list[Puzzle], LimitError | None]:
    """The puzzles in their seed's order, and any limit that stopped the search for more."""
    whole_number(count, "the number of puzzles")
    if moves_left is not None:
        whole_number(moves_left, "the number of moves left")
    if why := why_no_puzzles(session, moves_left):
        session.listener.say(f"There are no such puzzles: {why}.")
        return [], None
    session.refuse_proof("puzzles need")
    search = PuzzleSearch(session, moves_left, seed)
    found: list[Puzzle] = []
    stopped_by = None
    try:
        with session.budget.progress("finding", count, "puzzles") as advance:
            while len(found) < count and (puzzle := search.puzzle(len(found), session)):
                found.append(puzzle)
                advance(1)
    except LimitError as error:
        found += search.put_off[: count - len(found)]
        if len(found) < count:
            stopped_by = LimitError(f"only {len(found):,} of {count:,} were found, because {error}")
    if len(found) < count and not stopped_by:
        session.listener.say(_how_few_exist(len(found), session, moves_left))
    return found, stopped_by


def why_no_puzzles(session: Session, moves_left: int | None) -> str | None:
    """What rules them out before any is looked for."""
    variant = session.start.variant
    most = _most_dots(session, moves_left)
    if moves_left is None:
        return None
    if variant.winner_after(moves_left) != "first":
        parity = "an even" if variant.misere else "an odd"
        return (
            f"under {variant.rules} rules, a player who can win has {parity} number of moves left"
        )
    if 0 < most < moves_left < session.start.dots_in_reach:
        raise OptionError(f"without a table or --exact, puzzles have at most {most} moves left")
    return None


def _how_few_exist(number: int, session: Session, moves_left: int | None) -> str:
    start = session.start
    within = within_reach(start, _most_dots(session, moves_left))
    scope = f"on {'this diagram' if start.is_set_up else start.variant}{within}"
    if not number:
        return f"No such puzzle exists {scope}."
    return f"Only {counted(number, 'such puzzle')} {'exists' if number == 1 else 'exist'} {scope}."


def _most_dots(session: Session, moves_left: int | None) -> float:
    """How many dots a puzzle may have in reach."""
    wanted = session.wanted
    if wanted is Wanted.CHEAP_LENGTH and (moves_left or 0) <= _LONGEST_WHILE_SMALL:
        wanted = Wanted.WINNER  # so only positions whose lengths come free
    return session.solver.most_dots_with_length(session.start, session.budget, wanted)


class PuzzleSearch:
    """Goes through a seed's puzzles in a fixed order, with at most one from each class.

    Puzzles from one game look alike, so all but one of them are put off until there are no others.
    A call that runs out of time leaves its work for the next, which may bring another session.
    """

    def __init__(self, session: Session, moves_left: int | None, seed: int) -> None:
        self.put_off: list[Puzzle] = []
        self.classes = 0  # that it has been through, and has to remember
        self._found: list[Puzzle] = []
        self._moves_left = moves_left
        self._rng = Random(seed)
        self._check_room = session.solver.resources.room_for(MEMORY_PER_CLASS)
        self._runs = random_runs(session.start, moves_left or 1, self._rng)
        self._run = next(self._runs)

    def puzzle(self, index: int, session: Session) -> Puzzle | None:
        """The puzzle at an index from 0, or None if there are not so many."""
        while index >= len(self._found) and self._run:
            self._go_through_run(session)
        if index < len(self._found):
            return self._found[index]
        index -= len(self._found)
        return self.put_off[index] if index < len(self.put_off) else None

    def _go_through_run(self, session: Session) -> None:
        session.budget.check()
        self._check_room(self.classes + len(self._run))
        most = _most_dots(session, self._moves_left)
        candidates = [position for position in self._run if position.dots_in_reach <= most]
        found = list(_puzzles_among(candidates, session, self._moves_left))
        self._rng.shuffle(found)
        self._found += found[:1]
        self.put_off += found[1:]
        self.classes += len(self._run)
        self._run = next(self._runs, [])


def _puzzles_among(
    positions: list[GameState], session: Session, moves_left: int | None
) -> Iterator[Puzzle]:
    answers = session.solver.answers(positions, session.budget, session.wanted)
    for position, (winner, left, *_) in zip(positions, answers, strict=True):
        if left is None:  # to pass over it would change what the seed gives
            session.budget.check()
        if left and moves_left in (None, left) and winner == position.to_move:
            moves = session.solver.moves(position, session.budget, Wanted.WINNER)
            raise_if_unsettled(moves.values())
            wins = [move for move, after in moves.items() if after.winner == winner]
            if len(wins) == 1 and len(moves) >= _LEAST_CHOICES:
                yield Puzzle(position, wins[0], left, len(moves))
