"""Asking one question of every row of a user's sheet."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from holdline_cli._reports.columns import Cells, columns_of
from holdline_cli._reports.questions import OUTCOME, Asked, Question
from holdline_cli._sheets.doubts import SheetDoubts
from holdline_cli._sheets.readers.grid import InputSheet
from holdline_cli._sheets.reading import path_reader
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import HoldlineError, LimitError, NotCoveredError, PathError
from holdline_cli._support.sheet import Column, Row, Sheet, batches


class AnsweredSheet:
    """The user's columns, then ours, then `error`. `failures` grows as the rows are read."""

    def __init__(
        self,
        solver: Solver,
        question: Question[Any],
        given: InputSheet,
        column: str | None,
        read: Callable[[str], Asked],
        budget: Budget,
    ) -> None:
        self._solver, self._question, self._budget = solver, question, budget
        self._input, self._text_of, self._read = given.sheet, path_reader(given, column), read
        self._paths_at_once = solver.source(budget).paths_at_once
        self._ours = columns_of([*question.columns, "error"], solver.variant)
        self._doubts = SheetDoubts(given.sheet.columns, solver.variant, question, budget.listener)
        self.failures = 0
        self.exit_status = 0

    @property
    def sheet(self) -> Sheet:
        # A bad row's `path` is the user's text, so that column needs the same care as theirs.
        ours = [
            Column("path", "input") if column.name == "path" else column for column in self._ours
        ]
        return Sheet([*_renamed(self._input.columns, ours), *ours], self._rows())

    def _rows(self) -> Iterator[Row]:
        names = [column.name for column in self._ours]
        with self._budget.progress("answering", self._input.length, "paths") as advance:
            for rows in batches(self._input.rows, self._paths_at_once):
                for row, answers in zip(rows, self._answer(rows), strict=True):
                    yield from ([*row, *map(cells.get, names)] for cells in answers)
                advance(len(rows))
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
                answers[place] = [self._failure(texts[place], error)]
        self._doubts.notice(rows, texts, list(paths.values()))
        try:
            answers |= self._ask(self._question, paths)
            # A finished game has no moves and an empty one no review, but each keeps its row.
            answers |= self._ask(OUTCOME, {p: path for p, path in paths.items() if not answers[p]})
        except (LimitError, NotCoveredError) as error:
            answers |= {place: [self._failure(texts[place], error)] for place in paths}
        return [answers[place] for place in range(len(texts))]

    def _ask(self, question: Question[Any], paths: dict[int, Asked]) -> dict[int, list[Cells]]:
        positions = [asked.position for asked in paths.values()]
        found = question.find(self._solver, positions, self._budget.renewed()) if paths else []
        return dict(zip(paths, map(question.rows, paths.values(), found), strict=True))

    def _failure(self, text: str, error: HoldlineError) -> Cells:
        self.failures += 1
        only_limits = isinstance(error, LimitError) and self.exit_status != 1
        self.exit_status = error.exit_status if only_limits else 1
        return {"path": text, "error": str(error)}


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
