"""The public Python API. Everything else in the package is private."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from holdline_cli._analysis import bots as matches
from holdline_cli._analysis import crosscheck as checking
from holdline_cli._analysis import perft as rules_alone
from holdline_cli._analysis import puzzles as lessons
from holdline_cli._analysis import query as questions
from holdline_cli._analysis import tablebase as file_rows
from holdline_cli._analysis.batch import AnsweredSheet
from holdline_cli._analysis.bots import Opponent
from holdline_cli._analysis.perft import LEGAL_MOVES
from holdline_cli._analysis.players import players_sheet
from holdline_cli._analysis.program import SECONDS_TO_MOVE, Program, Word
from holdline_cli._analysis.puzzles import chosen_seed
from holdline_cli._analysis.query import BEST_MOVE, DESCRIBE, MOVES, OUTCOME, ParsedPath, Question
from holdline_cli._analysis.report import KINDS_OF_STATS, WHY_UNSETTLED
from holdline_cli._analysis.review import (
    REVIEW,
    MarkedGame,
    games_to_mark,
    marked_games,
    marked_path,
    review_question,
)
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import NOTATIONS
from holdline_cli._game.parsing import is_line
from holdline_cli._render.picture_files import check_pages, check_picture
from holdline_cli._sheets.detect.evidence import path_text
from holdline_cli._sheets.inputs import InputSheet, ReadOptions
from holdline_cli._sheets.load import find_games, games_in_list
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._solver.solver import Solver, recent_solvers
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError, OptionError, PathError
from holdline_cli._support.listener import Console
from holdline_cli._support.machine import Resources

if TYPE_CHECKING:
    import pandas as pd

_FileName = str | os.PathLike[str]

_QUESTIONS: dict[str, Question[Any]] = {
    "outcome": OUTCOME,
    "best_move": BEST_MOVE,
    "moves": MOVES,
    "review": REVIEW,
    "describe": DESCRIBE,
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
    """An outcome with its best move, and a line to the end: perfect play if it has `moves_left`."""

    best_move: str | None
    line: str | None
    path_after: str | None = None


@dataclass(frozen=True, repr=False)
class Position:
    """A game so far, by the rules alone. `Game.position` makes one, and it never changes.

    Two are equal if the same moves were played from the same start under the same rules.
    """

    _inner: GameState
    _notation: str | None = field(compare=False)
    _is_order_known: bool = field(default=True, compare=False)

    def __repr__(self) -> str:
        parts = ", ".join(filter(None, [self.diagram, self.path])) or "the empty board"
        return f"<holdline position: {self._inner.variant}, {parts}>"

    @property
    def diagram(self) -> str | None:
        """The one that its path starts from, if any."""
        return self._inner.diagram and str(self._inner.diagram)

    @property
    def path(self) -> str:
        return self._inner.path(self._notation or "a1")

    @property
    def to_move(self) -> Literal["first", "second"] | None:
        """None when the game is over."""
        return self._inner.to_move

    @property
    def is_over(self) -> bool:
        return self._inner.is_over

    @property
    def legal_moves(self) -> tuple[str, ...]:
        return tuple(move.name(self._notation or "a1") for move in self._inner.legal_moves)

    def play(self, move: str | Sequence[Any]) -> "Position":
        """The position after one move. An illegal one raises `IllegalMoveError`."""
        after = self._inner.play(path_text(move), self._notation)
        if (played := len(after.moves) - len(self._inner.moves)) != 1:
            raise PathError(f"`play` takes one move, and {move!r} is {played}")
        return Position(after, self._notation, self._is_order_known)


_Path = str | list[Any] | Position


class Game:
    """One board and its rules. Its arguments and methods are the options and the commands.

    A path is text in any form that `--path` reads, a list of moves or a `Position`. Methods that
    give rows give a pandas data frame with the command's columns. Bad input raises a
    `HoldlineError`. Threads may share a game, and each call has the whole time limit to itself.
    A method's `diagram` takes the place of the game's own for that call.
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
        exact: bool = False,
        diagram: str | None = None,
    ) -> None:
        if notation not in (None, *NOTATIONS):
            raise OptionError(f"the notation is a1, xy or rc, not {notation!r}")
        game = {"rules": rules, "max_length": max_length, "table": table, "notation": notation}
        limits = {"time_limit": time_limit, "threads": threads, "memory": memory, "exact": exact}
        self._arguments: dict[str, Any] = game | limits | {"size": size, "diagram": diagram}
        self._notation, self._answer_in = notation, notation or "a1"
        self._budget = Budget(time_limit, Console(), is_exact=bool(exact))
        resources = Resources.parse(threads, memory)
        self._solver = Solver.parse(size, rules, max_length, diagram, _path(table), resources)
        self._other_solver = recent_solvers(resources)  # for diagrams of other sizes

    def __getstate__(self) -> dict[str, Any]:
        """A copy, as for another process, starts afresh: locks and caches do not travel."""
        return vars(self) | dict.fromkeys(["_solver", "_other_solver", "_budget"])

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Game.__init__(self, **self._arguments)

    def __repr__(self) -> str:
        parts = filter(None, [self._solver.variant, self._solver.start.diagram])
        return f"<holdline game: {', '.join(map(str, parts))}>"

    def position(self, path: _Path = "", *, diagram: str | None = None) -> Position:
        """The position after a path. This solves nothing."""
        _, asked = self._read(path, diagram)
        return Position(asked.position, self._notation, asked.is_order_known)

    def reply(
        self,
        path: _Path = "",
        *,
        level: str = "perfect",
        seed: int | None = None,
        exact: bool = False,
        diagram: str | None = None,
    ) -> str:
        """The solver's move at a level of `holdline play`."""
        (solver, asked), budget = self._read(path, diagram), self._renewed(exact)
        move, after, _ = Opponent(solver, level, chosen_seed(seed)).reply(asked.position, budget)
        name = move.name(self._answer_in)
        if after.why_unsettled:
            budget.listener.say(f"The reply {name} is unproved, because {after.why_unsettled}.")
        return name

    def outcome(
        self, path: _Path = "", *, exact: bool = False, diagram: str | None = None
    ) -> Outcome:
        """Who wins with perfect play."""
        return Outcome(**_row(OUTCOME, *self._ask(OUTCOME, path, diagram, exact)))

    def best_move(
        self, path: _Path = "", *, exact: bool = False, diagram: str | None = None
    ) -> BestMove:
        """The fastest win, or else the longest resistance."""
        return BestMove(**_row(BEST_MOVE, *self._ask(BEST_MOVE, path, diagram, exact)))

    def moves(
        self,
        path: _Path = "",
        *,
        legal: bool = False,
        exact: bool = False,
        diagram: str | None = None,
    ) -> "pd.DataFrame":
        """Every legal move, best first. With `legal`, they are only listed."""
        question: Question[Any] = LEGAL_MOVES if legal else MOVES
        return _frame(question.sheet(*self._ask(question, path, diagram, exact)))

    def review(
        self,
        path: _Path,
        *,
        summary: bool = False,
        exact: bool = False,
        diagram: str | None = None,
        plot: _FileName | None = None,
    ) -> "pd.DataFrame":
        """Each move played, with the blunders explained. With `summary`, one row."""
        question = review_question(summary)
        if picture := _path(plot):
            check_picture(picture)
        asked, found = self._ask(question, path, diagram, exact)
        if picture:
            self._draw(marked_path(asked, found), picture)
        return _frame(question.sheet(asked, found))

    def describe(self, path: _Path = "", *, diagram: str | None = None) -> "pd.DataFrame":
        """One row: the position as a diagram, its class, its regions and its key in a table."""
        return _frame(DESCRIBE.sheet(*self._ask(DESCRIBE, path, diagram, exact=False)))

    def strategy(
        self,
        path: _Path = "",
        *,
        yes: bool = False,
        exact: bool = False,
        diagram: str | None = None,
    ) -> "pd.DataFrame":
        """The smallest playbook that can be found for the winner."""
        solver, asked = self._read(path, diagram)
        book = lessons.playbook(solver, asked.position, yes, self._renewed(exact))
        return _frame(lessons.playbook_sheet(book, self._answer_in))

    def puzzles(
        self,
        count: int = lessons.PUZZLES,
        *,
        moves_left: int | None = None,
        seed: int | None = None,
        exact: bool = False,
        diagram: str | None = None,
    ) -> "pd.DataFrame":
        """Positions in which exactly one of at least three moves wins."""
        solver, budget = self._solver_for(diagram), self._renewed(exact)
        found, stopped_by = lessons.puzzles(solver, count, moves_left, chosen_seed(seed), budget)
        return _frame(lessons.puzzles_sheet(found, solver.start, self._answer_in, stopped_by))

    def page(
        self,
        output: _FileName,
        *,
        puzzles: int = lessons.PUZZLES_IN_A_PAGE,
        seed: int | None = None,
    ) -> None:
        """Write the web page for this game as one file, which needs no server."""
        from holdline_cli._web.page import write_page

        if (target := _path(output)) is None:
            raise OptionError("a page needs the name of its file")
        write_page(
            self._whole_board("a page"), target, puzzles, chosen_seed(seed), self._budget.renewed()
        )

    def count(
        self, path: _Path = "", *, depth: int, diagram: str | None = None, by_move: bool = False
    ) -> "pd.DataFrame":
        """The sequences of 1 to `depth` more moves, or those of `depth` split `by_move`."""
        (solver, asked), budget = self._read(path, diagram), self._budget.renewed()
        return _frame(rules_alone.count(asked, depth, by_move, solver.resources, budget))

    def crosscheck(
        self,
        command: Word | Sequence[Word],
        *,
        depth: int = checking.DEPTH,
        games: int = checking.GAMES,
        seed: int | None = None,
        move_time: float = SECONDS_TO_MOVE,
    ) -> "pd.DataFrame":
        """A program's wrong moves at the shortest path found, or no rows if it is right."""
        start, budget = self._whole_board("`crosscheck`").start, self._budget.renewed()
        seed = chosen_seed(seed)
        with Program(command, move_time, self._answer_in, budget) as program:
            found = checking.crosscheck(program, start, depth, games, seed, budget)
        budget.listener.say(found.verdict)
        return _frame(found.sheet)

    def match(
        self,
        command: Word | Sequence[Word],
        *,
        games: int = matches.GAMES,
        as_: Literal["first", "second", "both"] = "both",
        level: str = "perfect",
        seed: int | None = None,
        move_time: float = SECONDS_TO_MOVE,
        exact: bool = False,
    ) -> "pd.DataFrame":
        """A row for each game of a program against the solver."""
        solver, budget = self._whole_board("`match`"), self._renewed(exact)
        opponent = Opponent(solver, level, chosen_seed(seed))
        with Program(command, move_time, self._answer_in, budget) as program:
            return _frame(matches.match(program, solver, opponent, games, as_, budget))

    def batch(
        self,
        question: Literal["outcome", "best_move", "moves", "review", "describe"],
        paths: "_FileName | pd.DataFrame | Iterable[_Path]",
        *,
        column: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        header_row: int | None = None,
        move_per_row: bool = False,
        game_column: str | None = None,
        legal: bool = False,
        summary: bool = False,
        players: str | tuple[str, str] | None = None,
        keep: str | Sequence[str] | None = None,
        exact: bool = False,
        diagram: str | None = None,
        keep_legal: bool = False,
        plot: _FileName | None = None,
    ) -> "pd.DataFrame":
        """Answer a file, a data frame or a list of paths. A bad row has `error` filled in."""
        import pandas as pd

        from holdline_cli._sheets.formats.frames import read_frame
        from holdline_cli._sheets.load import read_sheet

        if (asked := _QUESTIONS.get(str(question).replace("-", "_"))) is None:
            raise OptionError(f"the question is one of {', '.join(_QUESTIONS)}, not {question!r}")
        if legal and asked is not MOVES:
            raise OptionError("`legal` goes with the question moves")
        if (summary or keep_legal or (players, plot) != (None, None)) and asked is not REVIEW:
            raise OptionError(
                "`summary`, `players`, `keep_legal` and `plot` go with the question review"
            )
        if asked is REVIEW or legal:
            asked = LEGAL_MOVES if legal else review_question(summary, players, keep)
        choices = ReadOptions(
            column, encoding, delimiter, header_row, bool(move_per_row), game_column
        )
        choices, listener = choices.checked(), self._budget.listener
        solver = self._solver_for(diagram)
        as_cell = partial(self._cell, solver.start)
        if isinstance(paths, str | os.PathLike):
            given = read_sheet(os.fspath(paths), choices, solver.resources.room(), listener)
        elif isinstance(paths, pd.DataFrame):
            given = find_games(read_frame(paths, as_cell), choices, listener)
        else:
            given = games_in_list(list(map(as_cell, _listed(paths))), choices, listener)
        return self._batch(
            solver, asked, given, players, keep, keep_legal, _path(plot), self._renewed(exact)
        )

    def openings(
        self, *, distinct: bool = False, exact: bool = False, diagram: str | None = None
    ) -> "pd.DataFrame":
        """Every first line, or one for each group of turns and mirrors."""
        asked, found = self._ask(MOVES, "", diagram, exact)
        return _frame(questions.openings_sheet(found, asked.position, distinct, self._answer_in))

    def stats(self, *, by: str | None = None) -> "pd.DataFrame":
        """Counts for the whole game, by move number and by `moves_left`, or `by` one kind."""
        from holdline_cli._analysis.stats import only, stats

        if by not in (None, *KINDS_OF_STATS):
            raise OptionError(f"`by` is one of {', '.join(KINDS_OF_STATS)}, not {by!r}")
        return _frame(only(stats(self._whole_board("`stats`"), self._budget.renewed()), by))

    def export(
        self,
        *,
        depth: int | None = None,
        yes: bool = False,
        classes: bool = False,
        moves_left: int | None = None,
    ) -> "pd.DataFrame":
        """Every sequence of up to `depth` moves, every class, or else every position."""
        from holdline_cli._analysis.export import export

        notation, budget = self._answer_in, self._budget.renewed()
        solver = self._whole_board("`export`")
        return _frame(export(solver, depth, classes, moves_left, notation, yes, budget))

    def solve(self, output: _FileName | None = None) -> "pd.DataFrame":
        """Write the table, to `output` or to where queries find it."""
        return _frame(file_rows.solve(self._solver, _path(output), self._budget.renewed()))

    def prove(
        self,
        path: _Path = "",
        *,
        output: _FileName | None = None,
        scheduler: str | None = None,
        exact: bool = False,
        diagram: str | None = None,
    ) -> "pd.DataFrame":
        """Find the winner by search, and write the proof to `output` if it is given."""
        (solver, asked), budget = self._read(path, diagram), self._renewed(exact)
        return _frame(file_rows.prove(solver, asked, _path(output), scheduler, budget))

    def prove_openings(
        self,
        *,
        output: _FileName | None = None,
        scheduler: str | None = None,
        exact: bool = False,
        diagram: str | None = None,
    ) -> "pd.DataFrame":
        """Find the winner of every opening by search."""
        solver, budget, proof = self._solver_for(diagram), self._renewed(exact), _path(output)
        with file_rows.prove_openings(solver, self._answer_in, proof, scheduler, budget) as sheet:
            return _frame(sheet)

    def verify(self) -> "pd.DataFrame":
        """Check the table or the proof, and raise `FileError` at the first fault."""
        return _frame(file_rows.verify(self._whole_board("`verify`"), self._budget.renewed()))

    def _whole_board(self, work: str) -> Solver:
        file_rows.check_whole_board(self._solver.start, work)
        return self._solver

    def _solver_for(self, diagram: str | None) -> Solver:
        """A diagram chooses the size too, unless the game was given one or a table."""
        own, given = self._solver, self._arguments
        if diagram is None:
            return own
        size, limit = given["size"], given["max_length"]
        if given["table"] is not None:
            size, limit = own.variant.size, own.variant.max_length
        start = GameState.parse(size, own.variant.rules, limit, diagram)
        solver = own if start.variant == own.variant else self._other_solver(start.variant)
        return solver.starting_from(start)

    def _cell(self, start: GameState, given: Any) -> Any:
        """A position as its path from `start`, and anything else as it is."""
        if not isinstance(given, Position):
            return given
        if given._inner.variant != start.variant:
            raise PathError(
                f"the position is of {given._inner.variant}, and this game is {start.variant}"
            )
        if (own := given._inner.starting_board) != start.starting_board:
            raise PathError(f"the position starts from {own}, and not from {start.starting_board}")
        return given._inner.path(self._answer_in)

    def _read(self, path: _Path, diagram: str | None) -> tuple[Solver, ParsedPath]:
        """A position brings its own diagram."""
        if diagram is None and isinstance(path, Position):
            diagram = path.diagram
        solver = self._solver_for(diagram)
        text = path_text(self._cell(solver.start, path))
        asked = ParsedPath.told(text, solver.start, self._notation, False, self._budget.listener)
        if isinstance(path, Position):
            asked = asked._replace(is_order_known=path._is_order_known)
        return solver, asked

    def _renewed(self, exact: bool) -> Budget:
        budget = self._budget.renewed()
        budget.is_exact |= bool(exact)
        return budget

    def _ask(
        self, question: Question[Any], path: _Path, diagram: str | None, exact: bool
    ) -> tuple[ParsedPath, Any]:
        solver, asked = self._read(path, diagram)
        return asked, question.ask(solver, asked, self._renewed(exact))

    def _batch(
        self,
        solver: Solver,
        question: Question[Any],
        given: InputSheet,
        players: object,
        keep: str | Sequence[str] | None,
        keep_legal: bool,
        picture: Path | None,
        budget: Budget,
    ) -> "pd.DataFrame":
        if picture:
            check_picture(picture)
            check_pages(picture, games_to_mark(given))
        if question.is_solved:
            # This raises if no row could be answered, for want of memory.
            solver.locator.source(budget, solver.start)
        read = partial(
            ParsedPath.read, notation=self._notation, in_kind=False, keep_legal=keep_legal
        )
        answered = AnsweredSheet(
            solver, question, given, self._arguments, read, budget, keeps_games=bool(picture)
        )
        if players is None:
            frame = _frame(answered.sheet(keep))
        else:
            names = ",".join(map(str, players)) if isinstance(players, tuple | list) else players
            frame = _frame(players_sheet(answered, given, str(names), budget))
            answered.report(has_errors=False)
        if picture:
            self._draw(marked_games(answered, given, keep), picture)
        return frame

    def _draw(self, games: Iterable[MarkedGame], picture: Path) -> None:
        from holdline_cli._render.review_pages import save_reviews

        save_reviews(games, picture, self._budget.listener)


def _row(question: Question[Any], asked: ParsedPath, found: Any) -> dict[str, Any]:
    cells: Mapping[str, Any] = question.rows(asked, found)[0]
    if cells.get(WHY_UNSETTLED):
        _frame(question.sheet(asked, found))  # which raises, with the row as `partial`
    return {name: cells.get(name) for name in question.columns}


def _path(name: _FileName | None) -> Path | None:
    if name is not None and not isinstance(name, str | os.PathLike):
        raise OptionError(f"a file is named by text or a Path, not by {name!r}")
    if name is not None and "\0" in str(Path(name)):
        raise OptionError(f"a file's name cannot hold a NUL character, as {name!r} does")
    return None if name is None else Path(name)


def _listed(paths: Iterable[_Path]) -> list[Any]:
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
    from holdline_cli._sheets.formats.frames import to_frame

    frame = to_frame(sheet)
    if isinstance(sheet.shortfall, LimitError):
        sheet.shortfall.partial = frame
    if sheet.shortfall:
        raise sheet.shortfall
    return frame
