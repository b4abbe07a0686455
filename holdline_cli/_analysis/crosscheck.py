"""`crosscheck`: where a program lists the wrong moves, with a shortest path to each fault."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import reduce
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from holdline_cli._analysis.bots import SECONDS_TO_MOVE, Word
from holdline_cli._analysis.report import Cells, Report, report_of
from holdline_cli._analysis.session import Session, chosen_seed, whole_number
from holdline_cli._game.game_state import GameState
from holdline_cli._render.board import draw_board
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, IllegalMoveError, ProgramError
from holdline_cli._support.listener import Advance
from holdline_cli._support.text import counted

if TYPE_CHECKING:
    from holdline_cli._analysis.program import Listing, Program

DEPTH = 3
GAMES = 200

_COLUMNS = ("path", "move", "fault", "reason")
_AFTER_THE_END = "after the end"


class _Fault(NamedTuple):
    """One move that is wrongly listed, or wrongly left out."""

    rule: str  # that it breaks, or else the way in which it is missing
    position: GameState
    row: Cells

    @property
    def kind(self) -> str:
        return _AFTER_THE_END if self.position.is_over else self.rule


def crosscheck(
    session: Session,
    command: Word | Sequence[Word],
    *,
    depth: int = DEPTH,
    games: int = GAMES,
    seed: int | None = None,
    move_time: float = SECONDS_TO_MOVE,
) -> Report:
    """A row for each wrong move at the shortest path found, then one for each other kind of fault.

    Once a fault is found, it is kept even if the program fails to answer, and after Ctrl-C.
    """
    from holdline_cli._analysis.program import Program  # which is slow to load

    session.refuse_diagram("`crosscheck`")
    depth = whole_number(depth, "the depth", least=0)
    games = whole_number(games, "the games", least=0)
    seed = chosen_seed(seed)
    stopped_by = None
    with Program(command, move_time, session.answer_notation, session.budget) as program:
        examiner = _Examiner(program, session.start, session.budget)
        try:
            with session.cancelling_on_ctrl_c():
                examiner.ask_to_depth(depth)
                examiner.ask_along_games(depth, games, Random(seed))
        except (ProgramError, CancelledError) as error:
            if not examiner.at_shortest_path:
                raise
            stopped_by = error
    at_random = f"{counted(games, 'random game')} (--seed {seed})"
    if not examiner.at_shortest_path:
        extent = f"every path of up to {counted(depth, 'move')}"
        extent += f", and {at_random}" if games else ""
        return _report_of_no_fault(session, f"{counted(examiner.questions, 'answer')}: {extent}")
    report = _report_of_faults(session, examiner, depth, at_random)
    if stopped_by:
        report.warnings.append(f"There may be more, as the check ended early: {stopped_by}.")
    return report


def _report_of_no_fault(session: Session, extent: str) -> Report:
    report = report_of(_COLUMNS, [], session.start)
    report.warnings.append(f"No fault on {session.start.variant.size} in {extent}.")
    report.sheet = report.sheet._replace(outline=[])
    return report


def _report_of_faults(
    session: Session, examiner: "_Examiner", depth: int, at_random: str
) -> Report:
    first, others = examiner.at_shortest_path, examiner.other_kinds()
    report = report_of(_COLUMNS, [fault.row for fault in first + others], session.start)
    report.status = ProgramError.exit_status
    where = _where(_length(first[0]), depth, at_random)
    report.warnings.append(f"On {session.start.variant.size}, the program is wrong {where}.")
    if others:
        is_sure = _length(others[-1]) <= depth + 1
        path = "a shortest path" if is_sure else f"the shortest path found from {at_random}"
        kinds = counted(len(others), "other kind")
        report.warnings.append(f"The rows end with {kinds} of fault, each at {path}.")
    style = session.board_style(session.answer_notation)
    report.sheet = report.sheet._replace(
        above=f"{draw_board(first[0].position, style)}\n",
        below="".join(f"\n{it.row['reason']}:\n{draw_board(it.position, style)}" for it in others),
    )
    return report


def _where(moves: int, depth: int, at_random: str) -> str:
    if moves == 0:
        return "about the first line"
    if moves <= depth + 1:
        return f"after {counted(moves, 'move')}, and right on every shorter path"
    return f"after {moves} moves, which is the shortest path found from {at_random}"


def _length(fault: _Fault) -> int:
    return len(fault.position.moves)


class _Examiner:
    """Asks a program about paths, and keeps the shortest example of each kind of fault."""

    def __init__(self, program: "Program", start: GameState, budget: Budget) -> None:
        self._program = program
        self._start = start
        self._budget = budget
        self.questions = 0
        self.at_shortest_path: list[_Fault] = []
        self._examples: dict[tuple[str, str], _Fault] = {}  # by kind and rule
        self._has_repeated = False

    def other_kinds(self) -> list[_Fault]:
        """An example of each kind that the shortest path does not show, shortest first.

        A move after the end is no news if it breaks a rule that the program breaks before the end.
        """
        kinds = {example.kind for example in self._examples.values()}
        shown = {fault.kind for fault in self.at_shortest_path}
        others = []
        for example in sorted(self._examples.values(), key=_length):
            is_old_news = example.kind == _AFTER_THE_END and example.rule in kinds
            if example.kind not in shown and not is_old_news:
                shown.add(example.kind)
                others.append(example)
        return others

    def ask_to_depth(self, depth: int) -> None:
        """Ask about every path up to a depth, in every order, as a program may depend on that."""
        for length in range(min(depth, self._start.variant.dot_count - 1) + 1):
            with self._progress(f"depth {length}", None, "paths") as advance:
                for position in _paths(self._start, length):
                    self._ask(position)
                    advance(1)

    def ask_along_games(self, depth: int, games: int, rng: Random) -> None:
        """Look past the depth, in random games."""
        with self._progress("playing", games, "games") as advance:
            for _ in range(games):
                position = self._start
                while not position.is_over:
                    position = position.after(rng.choice(position.legal_moves))
                    if len(position.moves) > depth:
                        self._ask_and_shorten(position)
                advance(1)

    def _progress(
        self, phase: str, total: int | None, unit: str
    ) -> AbstractContextManager[Advance]:
        """The rest may take minutes, so whoever waits is told that there is something to show."""
        found = " (a fault is found, and Ctrl-C shows it)" if self._examples else ""
        return self._budget.progress(phase + found, total, unit)

    def _ask_and_shorten(self, position: GameState) -> None:
        """Take out moves for as long as that gives a shorter example."""
        if self._ask(position):
            for shorter in _less_one(position):
                self._ask_and_shorten(shorter)

    def _ask(self, position: GameState) -> bool:
        """Whether the answer has a new kind of fault, or a known one at a shorter path."""
        self.questions += 1
        listing = self._program.listed_moves(position)
        self._note_repeats(listing)
        if not (listing.illegal or listing.missing):
            return False
        faults = list(_faults_in(listing, position, self._program.notation))
        better = list(filter(self._is_better_example, faults))
        if not better:
            return False
        self._program.check_by_asking_again()
        self._examples |= {(it.kind, it.rule): it for it in reversed(better)}  # the first of each
        if not self.at_shortest_path or len(position.moves) < _length(self.at_shortest_path[0]):
            self.at_shortest_path = faults
        return True

    def _is_better_example(self, fault: _Fault) -> bool:
        known = self._examples.get((fault.kind, fault.rule))
        return known is None or _length(fault) < _length(known)

    def _note_repeats(self, listing: "Listing") -> None:
        if not self._has_repeated and len(set(listing.legal)) < len(listing.legal):
            self._has_repeated = True
            ((move, _),) = Counter(listing.legal).most_common(1)
            name = move.name(self._program.notation)
            self._budget.listener.say(
                f"The program lists some moves more than once, such as {name}. "
                "That is no fault here, but it would raise a count."
            )


def _faults_in(listing: "Listing", position: GameState, notation: str) -> Iterator[_Fault]:
    legal, illegal, missing = listing
    path = position.path(notation)
    for name, error in illegal.items():
        row = Cells(path=path, move=name, fault="illegal", reason=str(error))
        yield _Fault(error.rule, position, row)
    outcome = "but was not listed" if legal or illegal else "so the game is not over"
    for name in missing:
        why = f"move {len(position.moves) + 1} ({name}) is legal, {outcome}"
        yield _Fault(outcome, position, Cells(path=path, move=name, fault="missing", reason=why))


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
        with suppress(IllegalMoveError):
            yield reduce(GameState.play, others, position.origin)
