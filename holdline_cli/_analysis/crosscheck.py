"""`crosscheck`: finding the shortest path at which a program lists the wrong moves."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from holdline_cli._analysis.bots import SECONDS_TO_MOVE, Word
from holdline_cli._analysis.report import Cells, Report, report_of
from holdline_cli._analysis.session import Session, chosen_seed, whole_number
from holdline_cli._game.game_state import GameState
from holdline_cli._render.board import draw_board
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import IllegalMoveError, ProgramError
from holdline_cli._support.text import counted

if TYPE_CHECKING:
    from holdline_cli._analysis.program import Listing, Program

DEPTH = 3
GAMES = 200

_COLUMNS = ("path", "move", "fault", "reason")


class _Disagreement(NamedTuple):
    position: GameState
    rows: list[Cells]


def crosscheck(
    session: Session,
    command: Word | Sequence[Word],
    *,
    depth: int = DEPTH,
    games: int = GAMES,
    seed: int | None = None,
    move_time: float = SECONDS_TO_MOVE,
) -> Report:
    """A row for each wrong move at the shortest path found, or no rows if the program is right."""
    from holdline_cli._analysis.program import Program  # which is slow to load

    session.refuse_diagram("`crosscheck`")
    depth = whole_number(depth, "the depth", least=0)
    games = whole_number(games, "the games", least=0)
    seed = chosen_seed(seed)
    with Program(command, move_time, session.answer_notation, session.budget) as program:
        examiner = _Examiner(program, session.start, session.budget)
        found = examiner.first_to_depth(depth)
        found = found or examiner.shortest_in_games(depth, games, Random(seed))
        if found:
            program.check_by_asking_again()
    report = report_of(_COLUMNS, found.rows if found else [], session.start)
    size = session.start.variant.size
    at_random = f"{counted(games, 'random game')} (--seed {seed})"
    if found is None:
        extent = f"every path of up to {counted(depth, 'move')}"
        extent += f", and {at_random}" if games else ""
        answers = counted(examiner.questions, "answer")
        report.warnings.append(f"No fault on {size} in {answers}: {extent}.")
        report.sheet = report.sheet._replace(outline=[])
        return report
    where = _where(len(found.position.moves), depth, at_random)
    report.warnings.append(f"On {size}, the program is wrong {where}.")
    report.status = ProgramError.exit_status
    board = draw_board(found.position, session.board_style(program.notation))
    report.sheet = report.sheet._replace(above=f"{board}\n")
    return report


def _where(moves: int, depth: int, at_random: str) -> str:
    if moves == 0:
        return "about the first line"
    if moves <= depth + 1:
        return f"after {counted(moves, 'move')}, and right on every shorter path"
    return f"after {moves} moves, which is the shortest path found from {at_random}"


class _Examiner:
    def __init__(self, program: "Program", start: GameState, budget: Budget) -> None:
        self._program = program
        self._start = start
        self._budget = budget
        self.questions = 0
        self._has_repeated = False

    def first_to_depth(self, depth: int) -> _Disagreement | None:
        """Ask about every path up to a depth, in every order, as a program may depend on that."""
        for length in range(min(depth, self._start.variant.dot_count - 1) + 1):
            with self._budget.progress(f"depth {length}", None, "paths") as advance:
                for position in _paths(self._start, length):
                    if found := self._ask(position):
                        return found
                    advance(1)
        return None

    def shortest_in_games(self, depth: int, games: int, rng: Random) -> _Disagreement | None:
        """Look past the depth, in random games. After a fault, the rest look for a shorter path."""
        found = None
        with self._budget.progress("playing", games, "games") as advance:
            for _ in range(games):
                position = self._start
                longest = len(found.position.moves) if found else math.inf
                while not position.is_over and len(position.moves) + 1 < longest:
                    position = position.after(rng.choice(position.legal_moves))
                    if len(position.moves) > depth and (wrong := self._ask(position)):
                        found = self._shortened(wrong)
                        break
                advance(1)
        return found

    def _shortened(self, found: _Disagreement) -> _Disagreement:
        """Take out moves for as long as the program stays wrong."""
        while shorter := next(filter(None, map(self._ask, _less_one(found.position))), None):
            found = shorter
        return found

    def _ask(self, position: GameState) -> _Disagreement | None:
        self.questions += 1
        listing = self._program.listed_moves(position)
        notation = self._program.notation
        if not self._has_repeated and len(set(listing.legal)) < len(listing.legal):
            self._has_repeated = True
            ((move, _),) = Counter(listing.legal).most_common(1)
            self._budget.listener.say(
                f"The program lists some moves more than once, such as {move.name(notation)}. "
                "That is no fault here, but it would raise a count."
            )
        if listing.illegal or listing.missing:
            return _Disagreement(position, _fault_rows(position, listing, notation))
        return None


def _fault_rows(position: GameState, listing: "Listing", notation: str) -> list[Cells]:
    legal, illegal, missing = listing
    path = position.path(notation)
    faults = [(name, "illegal", why) for name, why in illegal.items()]
    outcome = "but was not listed" if legal or illegal else "so the game is not over"
    for name in missing:
        why = f"move {len(position.moves) + 1} ({name}) is legal, {outcome}"
        faults.append((name, "missing", why))
    return [Cells(path=path, move=name, fault=kind, reason=why) for name, kind, why in faults]


def _paths(position: GameState, length: int) -> Iterator[GameState]:
    if length == 0:
        yield position
    else:
        for child in position.children():
            yield from _paths(child, length - 1)


def _less_one(position: GameState) -> Iterator[GameState]:
    """The paths that are left by taking a move off either end."""
    for place in range(len(position.moves)):
        others = position.moves[:place] + position.moves[place + 1 :]
        with contextlib.suppress(IllegalMoveError):
            yield reduce(GameState.play, others, position.origin)
