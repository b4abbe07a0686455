"""Asking one question of every row of a user's sheet."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from holdline_cli._reports.columns import WHY_UNSETTLED, Cells, columns_of, unsettled
from holdline_cli._reports.questions import OUTCOME, Asked, Question
from holdline_cli._sheets.doubts import SheetDoubts
from holdline_cli._sheets.readers.grid import InputSheet
from holdline_cli._sheets.reading import path_reader
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import (
    CancelledError,
    HoldlineError,
    LimitError,
    NotCoveredError,
    PathError,
)
from holdline_cli._support.sheet import Column, Row, Sheet, batches
from holdline_cli._support.text import counted


class AnsweredSheet:
    """The user's columns, then ours, then `error`.

    Once the budget is cancelled the rows end, or with `keeps_every_row`, go on without answers.
    """

    def __init__(
        self,
        solver: Solver,
        question: Question[Any],
        given: InputSheet,
        column: str | None,
        read: Callable[[str], Asked],
        budget: Budget,
        keeps_every_row: bool = False,
    ) -> None:
        self._solver, self._question, self._budget = solver, question, budget
        self._input, self._text_of, self._read = given.sheet, path_reader(given, column), read
        self._paths_at_once, self._keeps_every_row = solver.paths_at_once(budget), keeps_every_row
        self._ours = columns_of([*question.columns, "error"], solver.variant)
        self._doubts = SheetDoubts(given.sheet.columns, solver.variant, question, budget.listener)
        self._paths_done = self._rows_done = self._bad_rows = self._unsettled_rows = 0
        self._why_unsettled: HoldlineError | None = None

    @property
    def sheet(self) -> Sheet:
        # A bad row's `path` is the user's text, so that column needs the same care as theirs.
        ours = [
            Column("path", "input") if column.name == "path" else column for column in self._ours
        ]
        return Sheet([*_renamed(self._input.columns, ours), *ours], self._rows())

    def report(self) -> int:
        """Once the rows are written, say what they lack, and give the exit status."""
        say, status = self._budget.listener.say, 0
        if why := self._why_unsettled:
            say(f"{unsettled(self._unsettled_rows, self._rows_done, why)}.")
            status = why.exit_status
        if self._bad_rows:
            say(f"{counted(self._bad_rows, 'row')} had no answer: see the `error` column.")
            status = HoldlineError.exit_status
        if self._budget.is_cancelled:
            extent = f"The output ends after {counted(self._paths_done, 'row')} of the input."
            say(f"Interrupted. {'Every row is kept.' if self._keeps_every_row else extent}")
            status = CancelledError.exit_status
        return status

    def _rows(self) -> Iterator[Row]:
        names = [column.name for column in self._ours]
        with self._budget.listener.progress("answering", self._input.length, "paths") as advance:
            for rows in batches(self._input.rows, self._paths_at_once):
                for row, answers in zip(rows, self._answer(rows), strict=True):
                    self._rows_done += len(answers)
                    for cells in answers:
                        if isinstance(why := cells.get(WHY_UNSETTLED), HoldlineError):
                            cells["error"] = self._counted_error(why)
                        yield [*row, *map(cells.get, names)]
                self._paths_done += len(rows)
                advance(len(rows))
                if self._budget.is_cancelled and not self._keeps_every_row:
                    return
        self._doubts.mention(self._read)

    def _answer(self, rows: Sequence[Row]) -> list[list[Cells]]:
        answers: dict[int, list[Cells]] = {}
        paths: dict[int, Asked] = {}
        texts = [""] * len(rows)
        for place, row in enumerate(rows):
            try:
                texts[place] = self._text_of(row)
                paths[place] = self._read(texts[place])
            except PathError as error:
                answers[place] = [{"path": texts[place], WHY_UNSETTLED: error}]
        self._doubts.notice(rows, texts, list(paths.values()))
        try:
            answers |= self._ask(self._question, paths)
            # A finished game has no moves and an empty one no review, but each keeps its row.
            answers |= self._ask(OUTCOME, {p: path for p, path in paths.items() if not answers[p]})
        except (LimitError, CancelledError, NotCoveredError) as error:
            answers |= {place: [{"path": texts[place], WHY_UNSETTLED: error}] for place in paths}
        return [answers[place] for place in range(len(texts))]

    def _ask(self, question: Question[Any], paths: dict[int, Asked]) -> dict[int, list[Cells]]:
        positions = [asked.position for asked in paths.values()]
        found = question.find(self._solver, positions, self._budget.renewed()) if paths else []
        return dict(zip(paths, map(question.rows, paths.values(), found), strict=True))

    def _counted_error(self, error: HoldlineError) -> str:
        if isinstance(error, LimitError | CancelledError):
            self._unsettled_rows += 1
            self._why_unsettled = self._why_unsettled or error
        else:
            self._bad_rows += 1
        return str(error)


def _renamed(theirs: Sequence[Column], ours: Sequence[Column]) -> Iterator[Column]:
    """The user's columns, with `input_` before any name of ours, in any letter case."""
    reserved = {column.name for column in ours}
    taken = reserved | {column.name.lower() for column in theirs}
    for column in theirs:
        name = column.name
        if name.lower() in reserved:
            while name.lower() in taken:
                name = f"input_{name}"
            taken.add(name.lower())
        yield column._replace(name=name)
