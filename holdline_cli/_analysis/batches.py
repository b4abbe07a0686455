"""Asking one question of every row of a user's sheet."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from holdline_cli._analysis.doubts import SheetDoubts
from holdline_cli._analysis.questions import OUTCOME, Answer, Asked, Question, columns_of
from holdline_cli._analysis.source import Source
from holdline_cli._support.errors import HoldlineError, LimitError, NotCoveredError, PathError
from holdline_cli._support.progress import progress
from holdline_cli._support.sheet import Column, Row, Sheet


class BatchRun:
    """The user's columns, then ours, then `error`. `failures` grows as the rows are read."""

    def __init__(
        self,
        source: Source,
        question: Question,
        sheet: Sheet,
        text_of: Callable[[Row], str],
        read: Callable[[str], Asked],
    ) -> None:
        self._oracle, self._question, self._input = source.oracle, question, sheet
        self._text_of, self._read = text_of, read
        self._ours = columns_of([*question.names, "error"], source.variant)
        self.failures = 0
        self.exit_status = 0
        self._doubts = SheetDoubts(sheet.columns, source.variant)

    @property
    def sheet(self) -> Sheet:
        # A bad row's `path` is the user's text, so that column needs the same care as theirs.
        ours = [
            Column("path", "input") if column.name == "path" else column for column in self._ours
        ]
        return Sheet([*_renamed(self._input.columns, ours), *ours], self._rows())

    def _rows(self) -> Iterator[Row]:
        names, rows = [column.name for column in self._ours], iter(self._input.rows)
        with progress("answering", self._input.length, "paths") as advance:
            while bundle := list(islice(rows, self._oracle.paths_at_once)):
                for row, answers in zip(bundle, self._answer(bundle), strict=True):
                    yield from ([*row, *map(answer.get, names)] for answer in answers)
                advance(len(bundle))
        self._doubts.mention(self._question, self._read)

    def _answer(self, rows: Sequence[Row]) -> list[list[Answer]]:
        answers: dict[int, list[Answer]] = {}
        paths: dict[int, Asked] = {}
        texts = [""] * len(rows)
        for place, row in enumerate(rows):
            try:
                texts[place] = self._text_of(row)
                paths[place] = self._read(texts[place])
            except PathError as error:
                answers[place] = [self._failure(texts[place], error)]
        self._doubts.notice(rows, texts, paths.values())
        try:
            answers |= self._ask(self._question, paths)
            # A finished game has no moves and an empty one no review, but each keeps its row.
            answers |= self._ask(OUTCOME, {p: path for p, path in paths.items() if not answers[p]})
        except (LimitError, NotCoveredError) as error:
            answers |= {place: [self._failure(texts[place], error)] for place in paths}
        return [answers[place] for place in range(len(texts))]

    def _ask(self, question: Question, paths: dict[int, Asked]) -> dict[int, list[Answer]]:
        if not paths:
            return {}
        self._oracle.begin_question()
        return dict(zip(paths, question.answer(self._oracle, list(paths.values())), strict=True))

    def _failure(self, text: str, error: HoldlineError) -> Answer:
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
