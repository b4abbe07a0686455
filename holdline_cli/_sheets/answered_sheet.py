"""Asking one question of every row of a user's sheet."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._reports.columns import WHY_UNSETTLED, Cells, columns_of, unsettled
from holdline_cli._reports.questions import OUTCOME, Asked, Question
from holdline_cli._sheets.doubts import SheetDoubts
from holdline_cli._sheets.readers.input_sheet import GameRow, InputSheet
from holdline_cli._sheets.row_variants import RowVariants
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import (
    CancelledError,
    HoldlineError,
    LimitError,
    NotCoveredError,
    OptionError,
    PathError,
    UnreadablePathError,
)
from holdline_cli._support.tabular import ROWS_AT_ONCE, Column, Row, Sheet, batches
from holdline_cli._support.text import counted

_CHARACTERS_AT_ONCE = 4_000_000


class AnsweredSheet:
    """The user's columns, then ours, `error`, and those of ours that came later.

    Once the budget is cancelled the rows end, or with `keeps_every_row`, go on without answers.
    """

    def __init__(
        self,
        solver: Solver,
        question: Question[Any],
        given: InputSheet,
        options: Mapping[str, Any],
        read: Callable[[str, GameState], Asked],
        budget: Budget,
        keeps_every_row: bool = False,
    ) -> None:
        """`options` has the size, the rules, the longest line and the table as they were given."""
        self._question, self._given, self._read, self._budget = question, given, read, budget
        self._variants = RowVariants(given, solver, options, budget.listener)
        self._keeps_every_row = keeps_every_row
        self._stand_in = OUTCOME if question.is_solved else question._replace(rows=_path_alone)
        self._ours = columns_of([*question.columns, "error"], solver.variant)
        if solver.variant.misere and self._variants.has_normal and "grundy" in question.columns:
            self._ours += columns_of(["grundy"])
        self._ours += columns_of(question.later_columns)
        self._huge_rows_at_once = max(_CHARACTERS_AT_ONCE // max(given.longest_row, 1), 2)
        at_once = self._variants.paths_at_once(budget) if question.is_solved else ROWS_AT_ONCE
        self._paths_at_once = min(at_once, self._huge_rows_at_once)
        self._doubts = SheetDoubts(question, budget.listener)
        self._paths_done = self._rows_done = self._bad_rows = self._unsettled_rows = 0
        self._why_unsettled: HoldlineError | None = None

    @property
    def sheet(self) -> Sheet:
        # A bad row's `path` is the user's text, so that column needs the same care as theirs.
        ours = [
            Column("path", "input") if column.name == "path" else column for column in self._ours
        ]
        columns = [*_renamed(self._given.names, ours), *ours]
        return Sheet(columns, self._rows(), rows_at_once=min(ROWS_AT_ONCE, self._huge_rows_at_once))

    def report(self, has_errors: bool = True) -> int:
        """Once the rows are written, say what they lack, and give the exit status."""
        say, status = self._budget.listener.say, 0
        if why := self._why_unsettled:
            say(f"{unsettled(self._unsettled_rows, self._rows_done, why)}.")
            status = why.exit_status
        if self._bad_rows:
            advice = ": see the `error` column" if has_errors else ""
            say(f"{counted(self._bad_rows, 'row')} had no answer{advice}.")
            status = HoldlineError.exit_status
        if self._budget.is_cancelled:
            extent = f"The output ends after {counted(self._paths_done, 'row')} of the input."
            say(f"Interrupted. {'Every row is kept.' if self._keeps_every_row else extent}")
            status = CancelledError.exit_status
        return status

    def _rows(self) -> Iterator[Row]:
        names = [column.name for column in self._ours]
        for game, answers, _ in self.answers():
            for cells in answers:
                yield [*game.cells, *map(cells.get, names)]

    def answers(self) -> Iterator[tuple[GameRow, list[Cells], bool]]:
        """Each game with its rows, and whether it is bad, as opposed to unsettled."""
        with self._budget.listener.progress("answering", self._given.length, "paths") as advance:
            for games in batches(self._given.games(), self._paths_at_once):
                for game, answers in zip(games, self._answer(games), strict=True):
                    self._rows_done += len(answers)
                    bad_rows = self._bad_rows
                    for cells in answers:
                        if isinstance(why := cells.get(WHY_UNSETTLED), HoldlineError):
                            cells["error"] = self._counted_error(why)
                    yield game, answers, self._bad_rows > bad_rows
                self._paths_done += len(games)
                advance(len(games))
                if self._budget.is_cancelled and not self._keeps_every_row:
                    return
        self._doubts.mention()

    def _answer(self, games: Sequence[GameRow]) -> list[list[Cells]]:
        answers: dict[int, list[Cells]] = {}
        by_variant: dict[Variant, list[tuple[int, Asked]]] = {}
        for place, (cells, path, problem) in enumerate(games):
            try:
                if problem:
                    raise UnreadablePathError(problem)
                asked = self._read(path, self._variants.start_of(cells))
            except (PathError, OptionError) as error:
                # Behind a question mark, half a path is not answered when it is read back.
                answers[place] = [{"path": f"? {path}" if problem else path, WHY_UNSETTLED: error}]
            else:
                by_variant.setdefault(asked.position.variant, []).append((place, asked))
                self._doubts.notice(asked)
        for variant, alike in by_variant.items():
            for paths in map(dict, batches(alike, self._paths_at_once_in(variant))):
                try:
                    answers |= self._ask(self._question, variant, paths)
                    # A finished game has no moves and an empty one no review, but each has a row.
                    without_rows = {p: asked for p, asked in paths.items() if not answers[p]}
                    answers |= self._ask(self._stand_in, variant, without_rows)
                except (LimitError, CancelledError, NotCoveredError) as error:
                    answers |= {p: [{"path": games[p].path, WHY_UNSETTLED: error}] for p in paths}
        return [answers[place] for place in range(len(games))]

    def _paths_at_once_in(self, variant: Variant) -> int:
        """A solver that cannot be had says why when it is asked, for all the rows at once."""
        with contextlib.suppress(LimitError, CancelledError):
            if self._question.is_solved:
                return self._variants.solver(variant).paths_at_once(self._budget)
        return self._paths_at_once

    def _ask(
        self, question: Question[Any], variant: Variant, paths: dict[int, Asked]
    ) -> dict[int, list[Cells]]:
        solver = self._variants.solver(variant)
        positions = [asked.position for asked in paths.values()]
        found = question.find(solver, positions, self._budget.renewed()) if paths else []
        return dict(zip(paths, map(question.rows, paths.values(), found), strict=True))

    def _counted_error(self, error: HoldlineError) -> str:
        if isinstance(error, LimitError | CancelledError):
            self._unsettled_rows += 1
            self._why_unsettled = self._why_unsettled or error
        else:
            self._bad_rows += 1
        return str(error)


def _path_alone(asked: Asked, found: object) -> list[Cells]:
    return [{"path": asked.position.path(asked.notation)}]


def _renamed(theirs: Sequence[str], ours: Sequence[Column]) -> Iterator[Column]:
    """The user's columns, with `input_` before any name of ours, in any letter case."""
    reserved = {column.name for column in ours}
    taken = reserved | {name.lower() for name in theirs}
    for name in theirs:
        if name.lower() in reserved:
            while name.lower() in taken:
                name = f"input_{name}"
            taken.add(name.lower())
        yield Column(name, "input")
