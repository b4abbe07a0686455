"""The public Python API. Everything else in the package is private."""

import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from holdline_cli._analysis import inventory, questions
from holdline_cli._analysis.batches import BatchRun
from holdline_cli._analysis.openings import openings
from holdline_cli._analysis.questions import Asked, Question, read_asked, sheet_of
from holdline_cli._analysis.source import Source
from holdline_cli._analysis.verify import verify
from holdline_cli._game.notation import NOTATIONS
from holdline_cli._game.parsing import is_path
from holdline_cli._sheets.path_cells import path_reader
from holdline_cli._sheets.reading import InputSheet, open_sheet, path_text
from holdline_cli._support.errors import OptionError
from holdline_cli._support.sheet import Column, Sheet

if TYPE_CHECKING:
    import pandas as pd

_FileName = str | os.PathLike[str]

_QUESTIONS = {
    "outcome": questions.OUTCOME,
    "best_move": questions.BEST_MOVE,
    "moves": questions.MOVES,
    "review": questions.REVIEW,
}


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Who wins from a path. The fields are the columns of `holdline outcome`."""

    path: str
    to_move: Literal["first", "second"] | None
    winner: Literal["first", "second"]
    moves_left: int | None
    grundy: int | None


@dataclass(frozen=True, kw_only=True)
class BestMove(Outcome):
    """An outcome with its best move, and perfect play from there to the end."""

    best_move: str | None
    line: str | None


class Game:
    """One board and its rules. Its arguments and methods are the options and the commands.

    A path is text in any form that `--path` reads, or a list of moves. Methods that give rows give
    a pandas data frame with the command's columns. Bad input raises a `HoldlineError`.
    """

    def __init__(
        self,
        size: str | int | None = None,
        *,
        rules: Literal["misere", "normal"] | None = None,
        max_length: int | None = None,
        table: _FileName | None = None,
        notation: Literal["a1", "xy", "rc"] | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        if notation not in (None, *NOTATIONS):
            raise OptionError(f"the notation is a1, xy or rc, not {notation!r}")
        self._notation, self._answer_in = notation, notation or "a1"
        self._source = Source(size, rules, max_length, _path(table), time_limit, threads, memory)

    def __repr__(self) -> str:
        return f"<holdline game: {self._source.variant}>"

    def outcome(self, path: str | list[Any] = "") -> Outcome:
        """Who wins with perfect play."""
        return Outcome(**self._ask(questions.OUTCOME, path)[0])

    def best_move(self, path: str | list[Any] = "") -> BestMove:
        """The fastest win, or else the longest resistance."""
        return BestMove(**self._ask(questions.BEST_MOVE, path)[0])

    def moves(self, path: str | list[Any] = "") -> "pd.DataFrame":
        """Every legal move, best first."""
        return self._rows(questions.MOVES, path)

    def review(self, path: str | list[Any]) -> "pd.DataFrame":
        """Each move played, with the blunders marked."""
        return self._rows(questions.REVIEW, path)

    def batch(
        self,
        question: Literal["outcome", "best_move", "moves", "review"],
        paths: "_FileName | pd.DataFrame | Iterable[str]",
        *,
        column: str | None = None,
    ) -> "pd.DataFrame":
        """Answer a file, a data frame or a list of paths. A bad row has `error` filled in."""
        import pandas as pd

        from holdline_cli._sheets.frames import from_frame

        if (asked := _QUESTIONS.get(str(question).replace("-", "_"))) is None:
            raise OptionError(f"the question is one of {', '.join(_QUESTIONS)}, not {question!r}")
        if isinstance(paths, str | os.PathLike):
            with open_sheet(os.fspath(paths), column, is_path) as sheet:
                return self._batch(asked, sheet, column)
        if isinstance(paths, pd.DataFrame):
            return self._batch(asked, from_frame(paths, column, is_path), column)
        return self._batch(asked, _sheet_of_paths(paths), column)

    def openings(self, *, distinct: bool = False) -> "pd.DataFrame":
        """Every first line, or one for each group of turns and mirrors."""
        return _frame(openings(self._source.table, distinct, self._answer_in))

    def stats(self) -> "pd.DataFrame":
        """Counts for the whole game, by move number and by `moves_left`."""
        from holdline_cli._analysis.stats import stats

        return _frame(stats(self._source.table, self._source.memory))

    def export(self, *, depth: int | None = None, yes: bool = False) -> "pd.DataFrame":
        """Every sequence of up to `depth` moves, or with no depth, every distinct position."""
        from holdline_cli._analysis.export import export

        return _frame(export(self._source, depth, self._answer_in, yes))

    def solve(self, output: _FileName | None = None) -> "pd.DataFrame":
        """Write the table, to `output` or to where queries find it."""
        return _frame(inventory.solution(self._source.solve(_path(output))))

    def prove(
        self,
        path: str | list[Any] = "",
        *,
        output: _FileName | None = None,
        scheduler: str | None = None,
    ) -> "pd.DataFrame":
        """Find the winner by search, and write the proof to `output` if it is given."""
        from holdline_cli._analysis.prove import prove

        asked = self._read(path_text(path))
        return _frame(prove(self._source, asked, _path(output), scheduler))

    def prove_openings(
        self, *, output: _FileName | None = None, scheduler: str | None = None
    ) -> "pd.DataFrame":
        """Find the winner of every opening by search."""
        from holdline_cli._analysis.prove import proved_openings

        with proved_openings(self._source, self._answer_in, _path(output), scheduler) as sheet:
            return _frame(sheet)

    def verify(self) -> "pd.DataFrame":
        """Check the table or the proof, and raise `FileError` at the first fault."""
        return _frame(verify(self._source))

    def _read(self, text: str) -> Asked:
        return read_asked(text, self._source.variant, self._notation)

    def _ask(self, question: Question, path: str | list[Any]) -> list[Any]:
        asked = self._read(path_text(path))
        return question.ask(self._source.oracle, asked)

    def _rows(self, question: Question, path: str | list[Any]) -> "pd.DataFrame":
        return _frame(sheet_of(question.names, self._ask(question, path), self._source.variant))

    def _batch(self, question: Question, given: InputSheet, column: str | None) -> "pd.DataFrame":
        batch = BatchRun(
            self._source, question, given.sheet, path_reader(given, column), self._read
        )
        return _frame(batch.sheet)


def _path(name: _FileName | None) -> Path | None:
    if name is not None and not isinstance(name, str | os.PathLike):
        raise OptionError(f"a file is named by text or a Path, not by {name!r}")
    return None if name is None else Path(name)


def _sheet_of_paths(paths: Iterable[str]) -> InputSheet:
    """Open files and records can be iterated too, but what that gives is not paths."""
    if isinstance(paths, Iterable) and not isinstance(paths, Mapping | io.IOBase | bytes):
        rows = [[path] for path in paths]
        if not any(isinstance(path, Mapping) for (path,) in rows):
            return InputSheet(Sheet([Column("path", "input")], rows), 0)
    raise OptionError(
        "the paths are a file's name, a data frame or a list of paths. "
        "Put records or columns in a pandas.DataFrame first"
    )


def _frame(sheet: Sheet) -> "pd.DataFrame":
    from holdline_cli._sheets.frames import to_frame

    return to_frame(sheet)
