"""The public Python API. Everything else in the package is private."""

import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from holdline_cli._game.notation import NOTATIONS
from holdline_cli._game.structures import is_line
from holdline_cli._reports import files, questions
from holdline_cli._reports.questions import (
    BEST_MOVE,
    MOVES,
    OUTCOME,
    QUESTIONS,
    REVIEW,
    Asked,
    Question,
)
from holdline_cli._sheets.answering import AnsweredSheet
from holdline_cli._sheets.cells import path_text
from holdline_cli._sheets.readers.choices import Choices
from holdline_cli._sheets.readers.table import InputSheet
from holdline_cli._sheets.reading import open_sheet, sheet_of_paths, sheet_of_table
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError, OptionError
from holdline_cli._support.listener import Console
from holdline_cli._support.machine import Resources
from holdline_cli._support.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

_FileName = str | os.PathLike[str]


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
    a pandas data frame with the command's columns. Bad input raises a `HoldlineError`. Threads may
    share a game, and each call has the whole time limit to itself.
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
        game = {"rules": rules, "max_length": max_length, "table": table, "notation": notation}
        limits = {"time_limit": time_limit, "threads": threads, "memory": memory}
        self._arguments: dict[str, Any] = game | limits | {"size": size}
        self._notation, self._answer_in = notation, notation or "a1"
        self._budget = Budget(time_limit, Console())
        resources = Resources.parse(threads, memory)
        self._solver = Solver.parse(size, rules, max_length, _path(table), resources)

    def __getstate__(self) -> dict[str, Any]:
        """A copy, as for another process, starts afresh: locks and caches do not travel."""
        return vars(self) | {"_solver": None, "_budget": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Game.__init__(self, **self._arguments)

    def __repr__(self) -> str:
        return f"<holdline game: {self._solver.variant}>"

    def outcome(self, path: str | list[Any] = "") -> Outcome:
        """Who wins with perfect play."""
        return Outcome(**self._row(OUTCOME, path))

    def best_move(self, path: str | list[Any] = "") -> BestMove:
        """The fastest win, or else the longest resistance."""
        return BestMove(**self._row(BEST_MOVE, path))

    def moves(self, path: str | list[Any] = "") -> "pd.DataFrame":
        """Every legal move, best first."""
        return _frame(MOVES.sheet(*self._ask(MOVES, path)))

    def review(self, path: str | list[Any]) -> "pd.DataFrame":
        """Each move played, with the blunders marked."""
        return _frame(REVIEW.sheet(*self._ask(REVIEW, path)))

    def batch(
        self,
        question: Literal["outcome", "best_move", "moves", "review"],
        paths: "_FileName | pd.DataFrame | Iterable[str]",
        *,
        column: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        header_row: int | None = None,
        move_per_row: bool = False,
        game_column: str | None = None,
    ) -> "pd.DataFrame":
        """Answer a file, a data frame or a list of paths. A bad row has `error` filled in."""
        import pandas as pd

        from holdline_cli._sheets.frames import frame_table

        if (asked := QUESTIONS.get(str(question).replace("-", "_"))) is None:
            raise OptionError(f"the question is one of {', '.join(QUESTIONS)}, not {question!r}")
        choices = Choices(column, encoding, delimiter, header_row, bool(move_per_row), game_column)
        listener = self._budget.listener
        if isinstance(paths, str | os.PathLike):
            with open_sheet(os.fspath(paths), choices, listener) as sheet:
                return self._batch(asked, sheet)
        if isinstance(paths, pd.DataFrame):
            return self._batch(asked, sheet_of_table(frame_table(paths), choices, listener))
        return self._batch(asked, sheet_of_paths(_listed(paths), choices, listener))

    def openings(self, *, distinct: bool = False) -> "pd.DataFrame":
        """Every first line, or one for each group of turns and mirrors."""
        _, found = self._ask(MOVES, "")
        return _frame(
            questions.openings_sheet(found, self._solver.variant, distinct, self._answer_in)
        )

    def stats(self) -> "pd.DataFrame":
        """Counts for the whole game, by move number and by `moves_left`."""
        from holdline_cli._reports.stats import stats

        return _frame(stats(self._solver, self._budget.renewed()))

    def export(self, *, depth: int | None = None, yes: bool = False) -> "pd.DataFrame":
        """Every sequence of up to `depth` moves, or with no depth, every distinct position."""
        from holdline_cli._reports.export import export

        return _frame(export(self._solver, depth, self._answer_in, yes, self._budget.renewed()))

    def solve(self, output: _FileName | None = None) -> "pd.DataFrame":
        """Write the table, to `output` or to where queries find it."""
        return _frame(files.solve(self._solver, _path(output), self._budget.renewed()))

    def prove(
        self,
        path: str | list[Any] = "",
        *,
        output: _FileName | None = None,
        scheduler: str | None = None,
    ) -> "pd.DataFrame":
        """Find the winner by search, and write the proof to `output` if it is given."""
        asked, budget = self._read(path_text(path)), self._budget.renewed()
        return _frame(files.prove(self._solver, asked, _path(output), scheduler, budget))

    def prove_openings(
        self, *, output: _FileName | None = None, scheduler: str | None = None
    ) -> "pd.DataFrame":
        """Find the winner of every opening by search."""
        budget, proof = self._budget.renewed(), _path(output)
        with files.prove_openings(self._solver, self._answer_in, proof, scheduler, budget) as sheet:
            return _frame(sheet)

    def verify(self) -> "pd.DataFrame":
        """Check the table or the proof, and raise `FileError` at the first fault."""
        return _frame(files.verify(self._solver, self._budget.renewed()))

    def _read(self, text: str) -> Asked:
        asked = Asked.read(text, self._solver.start, self._notation, in_kind=False)
        if asked.doubt:
            self._budget.listener.say(asked.doubt)
        return asked

    def _ask(self, question: Question[Any], path: str | list[Any]) -> tuple[Asked, Any]:
        asked = self._read(path_text(path))
        return asked, question.ask(self._solver, asked.position, self._budget.renewed())

    def _row(self, question: Question[Any], path: str | list[Any]) -> dict[str, Any]:
        (cells,) = question.rows(*self._ask(question, path))
        return {name: cells[name] for name in question.columns}

    def _batch(self, question: Question[Any], given: InputSheet) -> "pd.DataFrame":
        budget = self._budget.renewed()
        self._solver.source(budget)  # raises if no row could be answered, for want of memory
        read = partial(Asked.read, notation=self._notation, in_kind=False)
        return _frame(
            AnsweredSheet(self._solver, question, given, self._arguments, read, budget).sheet
        )


def _path(name: _FileName | None) -> Path | None:
    if name is not None and not isinstance(name, str | os.PathLike):
        raise OptionError(f"a file is named by text or a Path, not by {name!r}")
    if name is not None and "\0" in str(Path(name)):
        raise OptionError(f"a file's name cannot hold a NUL character, as {name!r} does")
    return None if name is None else Path(name)


def _listed(paths: Iterable[str]) -> list[Any]:
    """Open files and records can be iterated too, but what that gives is not paths."""
    if isinstance(paths, Iterable) and not isinstance(paths, Mapping | io.IOBase | bytes):
        listed: list[Any] = list(paths)
        if not any(isinstance(path, Mapping) and not is_line(path) for path in listed):
            return listed
    raise OptionError(
        "the paths are a file's name, a data frame or a list of paths. "
        "Put records or columns in a pandas.DataFrame first"
    )


def _frame(sheet: Sheet) -> "pd.DataFrame":
    from holdline_cli._sheets.frames import to_frame

    frame = to_frame(sheet)
    if isinstance(sheet.shortfall, LimitError):
        sheet.shortfall.partial = frame
    if sheet.shortfall:
        raise sheet.shortfall
    return frame
