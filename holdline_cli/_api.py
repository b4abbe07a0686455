"""The public Python API. Each method hands its arguments to an operation in `_analysis`."""

import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from holdline_cli._analysis import (
    bots,
    crosscheck,
    export,
    perft,
    playbook,
    puzzles,
    query,
    review,
    score,
    tablebase,
)
from holdline_cli._analysis.bots import Word
from holdline_cli._analysis.report import Report
from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.parsing import is_line
from holdline_cli._render.board import BoardView, Style
from holdline_cli._sheets.detect.evidence import path_text
from holdline_cli._sheets.inputs import Document, ReadOptions, SheetRequest
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._solver.answer import Wanted
from holdline_cli._solver.solver import recent_solvers
from holdline_cli._support.errors import LimitError, OptionError, PathError

if TYPE_CHECKING:
    import pandas as pd

_FileName = str | os.PathLike[str]

_QUESTIONS: dict[str, Callable[..., Report]] = {
    "outcome": query.outcome,
    "best_move": query.best_move,
    "moves": query.moves,
    "review": review.review,
    "describe": query.describe,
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

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        return BoardView(self._inner, self._notation or "a1", {}).png()

    @property
    def diagram(self) -> str | None:
        """The diagram that its path starts from, if any."""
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


@dataclass(frozen=True, repr=False, eq=False)
class Board:
    """What `Game.show` gives: text when it is printed, and a picture in a notebook."""

    _view: BoardView
    _style: Style

    def __repr__(self) -> str:
        return self._view.text(self._style).removesuffix("\n")

    def _repr_png_(self) -> bytes:
        return self._view.png()


_Path = str | list[Any] | Position
_Record = TypeVar("_Record", bound=Outcome)


class Game:
    """One board and its rules. Its arguments and methods are the options and the commands.

    A path is text in any form that `--path` reads, a list of moves or a `Position`. Methods that
    give rows give a pandas data frame with the command's columns, and warnings go to standard
    error. Bad input raises a `HoldlineError`. Threads may share a game, and each call has the whole
    time limit to itself. A method's `diagram` takes the place of the game's own for that call.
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
        self._options: dict[str, Any] = {
            "size": size,
            "rules": rules,
            "max_length": max_length,
            "table": _file(table),
            "notation": notation,
            "time_limit": time_limit,
            "threads": threads,
            "memory": memory,
            "exact": exact,
            "diagram": diagram,
        }
        self._base = Session.open(**self._options)
        self._other_solver = recent_solvers(self._base.solver.resources)  # for other sizes

    def __getstate__(self) -> dict[str, Any]:
        """A copy, as for another process, starts afresh: locks and caches do not travel."""
        return vars(self) | dict.fromkeys(["_base", "_other_solver"])

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Game.__init__(self, **self._options)

    def __repr__(self) -> str:
        parts = filter(None, [self._base.start.variant, self._base.start.diagram])
        return f"<holdline game: {', '.join(map(str, parts))}>"

    def position(self, path: _Path = "", *, diagram: str | None = None) -> Position:
        """The position after a path. This solves nothing."""
        session, parsed = self._parse(path, diagram)
        return Position(parsed.position, session.notation, parsed.is_order_known)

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
        session, parsed = self._parse(path, diagram, exact)
        return bots.reply(session, parsed, level=level, seed=seed).move.name(parsed.notation)

    def outcome(
        self, path: _Path = "", *, exact: bool = False, diagram: str | None = None
    ) -> Outcome:
        """Who wins with perfect play."""
        return self._record(Outcome, query.outcome(*self._parse(path, diagram, exact)))

    def best_move(
        self, path: _Path = "", *, exact: bool = False, diagram: str | None = None
    ) -> BestMove:
        """The fastest win, or else the longest resistance."""
        return self._record(BestMove, query.best_move(*self._parse(path, diagram, exact)))

    def moves(
        self,
        path: _Path = "",
        *,
        legal: bool = False,
        exact: bool = False,
        diagram: str | None = None,
        odds: bool = False,
    ) -> "pd.DataFrame":
        """Every legal move, best first. `legal` only lists them, and `odds` tells more of each."""
        return self._frame(query.moves(*self._parse(path, diagram, exact), legal=legal, odds=odds))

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
        session, parsed = self._parse(path, diagram, exact)
        return self._frame(review.review(session, parsed, summary=summary, plot=_file(plot)))

    def show(
        self,
        path: _Path = "",
        *,
        hints: bool = False,
        plot: _FileName | None = None,
        exact: bool = False,
        diagram: str | None = None,
    ) -> Board:
        """The board. With `hints`, each legal move is marked as a win or a loss."""
        session, parsed = self._parse(path, diagram, exact)
        view, report = query.show(session, parsed, hints=hints, plot=_file(plot))
        self._rows(report)
        return Board(view, session.board_style(parsed.notation))

    def describe(self, path: _Path = "", *, diagram: str | None = None) -> "pd.DataFrame":
        """One row: the position as a diagram, its class, its regions and its key in a table."""
        return self._frame(query.describe(*self._parse(path, diagram)))

    def strategy(
        self,
        path: _Path = "",
        *,
        yes: bool = False,
        exact: bool = False,
        diagram: str | None = None,
        plot: _FileName | None = None,
    ) -> "pd.DataFrame":
        """The smallest playbook that can be found for the winner."""
        session, parsed = self._parse(path, diagram, exact)
        return self._frame(playbook.strategy(session, parsed, yes=yes, plot=_file(plot)))

    def page(
        self,
        output: _FileName,
        *,
        puzzles: int = puzzles.PUZZLES_IN_A_PAGE,
        seed: int | None = None,
    ) -> None:
        """Write the web page for this game as one file, which needs no server."""
        from holdline_cli._web.page import write_page

        if (target := _file(output)) is None:
            raise OptionError("a page needs the name of its file")
        write_page(self._session(), target, puzzles=puzzles, seed=seed)

    def puzzles(
        self,
        count: int = puzzles.PUZZLES,
        *,
        moves_left: int | None = None,
        seed: int | None = None,
        exact: bool = False,
        diagram: str | None = None,
        plot: _FileName | None = None,
    ) -> "pd.DataFrame":
        """Positions in which exactly one of at least three moves wins."""
        session = self._session(diagram, exact)
        return self._frame(
            puzzles.puzzles(session, count, moves_left=moves_left, seed=seed, plot=_file(plot))
        )

    def count(
        self, path: _Path = "", *, depth: int, diagram: str | None = None, by_move: bool = False
    ) -> "pd.DataFrame":
        """The sequences of 1 to `depth` more moves, or those of `depth` split `by_move`."""
        return self._frame(perft.count(*self._parse(path, diagram), depth=depth, by_move=by_move))

    def crosscheck(
        self,
        command: Word | Sequence[Word],
        *,
        depth: int = crosscheck.DEPTH,
        games: int = crosscheck.GAMES,
        seed: int | None = None,
        move_time: float = bots.SECONDS_TO_MOVE,
    ) -> "pd.DataFrame":
        """A program's wrong moves, with an example of each kind, or no rows if it is right."""
        report = crosscheck.crosscheck(
            self._session(), command, depth=depth, games=games, seed=seed, move_time=move_time
        )
        return self._frame(report)

    def match(
        self,
        command: Word | Sequence[Word],
        *,
        games: int = bots.GAMES,
        as_: Literal["first", "second", "both"] = "both",
        level: str = "perfect",
        seed: int | None = None,
        move_time: float = bots.SECONDS_TO_MOVE,
        exact: bool = False,
    ) -> "pd.DataFrame":
        """A row for each game of a program against the solver."""
        session = self._session(exact=exact)
        report = bots.match(
            session, command, games=games, as_=as_, level=level, seed=seed, move_time=move_time
        )
        return self._frame(report)

    def score(
        self,
        command: Word | Sequence[Word],
        *,
        positions: int = score.POSITIONS,
        seed: int = score.SEED,
        summary: bool = False,
        move_time: float = bots.SECONDS_TO_MOVE,
    ) -> "pd.DataFrame":
        """A program's move in each of many won positions. With `summary`, how many wins it kept."""
        report = score.score(
            self._session(),
            command,
            positions=positions,
            seed=seed,
            summary=summary,
            move_time=move_time,
        )
        return self._frame(report)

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
        odds: bool = False,
    ) -> "pd.DataFrame":
        """Answer a file, a data frame or a list of paths. A bad row has `error` filled in."""
        operation = _QUESTIONS.get(str(question).replace("-", "_"))
        if operation is None:
            raise OptionError(f"the question is one of {', '.join(_QUESTIONS)}, not {question!r}")
        if operation is query.moves:
            operation = partial(operation, legal=legal, odds=odds)
        elif legal or odds:
            raise OptionError("`legal` and `odds` go with the question moves")
        if operation is review.review:
            operation = partial(
                operation,
                summary=summary,
                players=_column_pair(players),
                keep_legal=keep_legal,
                plot=_file(plot),
            )
        elif summary or keep_legal or (players, plot) != (None, None):
            raise OptionError(
                "`summary`, `players`, `keep_legal` and `plot` go with the question review"
            )
        session = self._session(diagram, exact)
        options = ReadOptions(column, encoding, delimiter, header_row, move_per_row, game_column)
        return self._frame(operation(session, SheetRequest(_source(paths, session), options, keep)))

    def openings(
        self,
        *,
        distinct: bool = False,
        exact: bool = False,
        diagram: str | None = None,
        plot: _FileName | None = None,
        odds: bool = False,
    ) -> "pd.DataFrame":
        """Every first line, or one for each group of turns and mirrors."""
        session = self._session(diagram, exact)
        return self._frame(query.openings(session, distinct=distinct, odds=odds, plot=_file(plot)))

    def stats(self, *, by: str | None = None, plot: _FileName | None = None) -> "pd.DataFrame":
        """Counts for the whole game, by move number and by `moves_left`, or `by` one kind."""
        from holdline_cli._analysis.stats import stats

        return self._frame(stats(self._session(), by=by, plot=_file(plot)))

    def export(
        self,
        *,
        depth: int | None = None,
        yes: bool = False,
        classes: bool = False,
        moves_left: int | None = None,
        sample: int | None = None,
        seed: int | None = None,
    ) -> "pd.DataFrame":
        """A sample, every sequence of up to `depth` moves, every class, or else every position."""
        report = export.export(
            self._session(),
            depth=depth,
            classes=classes,
            moves_left=moves_left,
            yes=yes,
            sample=sample,
            seed=seed,
        )
        return self._frame(report)

    def solve(self, output: _FileName | None = None) -> "pd.DataFrame":
        """Write the table, to `output` or to where queries find it."""
        return self._frame(tablebase.solve(self._session(), _file(output)))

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
        session, parsed = self._parse(path, diagram, exact)
        report = tablebase.prove(session, parsed, output=_file(output), scheduler=scheduler)
        return self._frame(report)

    def prove_openings(
        self,
        *,
        output: _FileName | None = None,
        scheduler: str | None = None,
        exact: bool = False,
        diagram: str | None = None,
    ) -> "pd.DataFrame":
        """Find the winner of every opening by search."""
        session = self._session(diagram, exact)
        report = tablebase.prove_openings(session, output=_file(output), scheduler=scheduler)
        return self._frame(report)

    def verify(self) -> "pd.DataFrame":
        """Check the table or the proof, and raise `FileError` at the first fault."""
        return self._frame(tablebase.verify(self._session()))

    # ---- Arguments in

    def _session(self, diagram: str | None = None, exact: bool = False) -> Session:
        """The session for one call. Its diagram chooses the size too, unless the game has one."""
        session = self._base.renewed()
        if exact:
            session = session._replace(wanted=Wanted.LENGTH)
        if diagram is None:
            return session
        start = GameState.parse(**session.chosen_settings, diagram=diagram)
        if start.variant != session.solver.variant:
            session = session._replace(solver=self._other_solver(start.variant))
        return session._replace(start=start)

    def _parse(
        self, path: _Path, diagram: str | None, exact: bool = False
    ) -> tuple[Session, ParsedPath]:
        if diagram is None and isinstance(path, Position):
            diagram = path.diagram
        session = self._session(diagram, exact)
        parsed = session.parse_path(path_text(_as_cell(session, path)))
        if isinstance(path, Position):
            parsed = parsed._replace(is_order_known=path._is_order_known)
        return session, parsed

    # ---- Reports out

    def _frame(self, report: Report) -> "pd.DataFrame":
        from holdline_cli._sheets.formats.frames import to_frame

        frame = report.deliver(to_frame, self._base.listener)
        if isinstance(report.deferred_error, LimitError):
            report.deferred_error.partial = frame
        if report.deferred_error:
            raise report.deferred_error
        return frame

    def _rows(self, report: Report) -> list[dict[str, Any]]:
        """Like `_frame`, but pandas is loaded only if an error needs its `partial`."""
        if report.deferred_error:
            self._frame(report)
        return report.deliver(Sheet.records, self._base.listener)

    def _record(self, kind: type[_Record], report: Report) -> _Record:
        (row,) = self._rows(report)
        cells: dict[str, Any] = {each.name: row.get(each.name) for each in fields(kind)}
        return kind(**cells)


def _as_cell(session: Session, given: Any) -> Any:
    """A position as its path from the session's start, and anything else as it is."""
    if not isinstance(given, Position):
        return given
    position = given._inner
    start = session.start
    if position.variant != start.variant:
        raise PathError(f"the position is of {position.variant}, and this game is {start.variant}")
    if (own := position.starting_board) != start.starting_board:
        raise PathError(f"the position starts from {own}, and not from {start.starting_board}")
    return position.path(session.answer_notation)


def _source(
    paths: "_FileName | pd.DataFrame | Iterable[_Path]", session: Session
) -> str | Document | list[Any]:
    import pandas as pd

    from holdline_cli._sheets.formats.frames import read_frame

    if isinstance(paths, str | os.PathLike):
        return os.fspath(paths)
    if isinstance(paths, pd.DataFrame):
        return read_frame(paths, partial(_as_cell, session))
    return [_as_cell(session, path) for path in _listed(paths)]


def _column_pair(players: object) -> str | None:
    if isinstance(players, tuple | list):
        return ",".join(map(str, players))
    return None if players is None else str(players)


def _file(name: _FileName | None) -> Path | None:
    if name is not None and not isinstance(name, str | os.PathLike):
        raise OptionError(f"a file is named by text or a Path, not by {name!r}")
    if name is not None and "\0" in str(Path(name)):
        raise OptionError(f"a file's name cannot hold a NUL character, as {name!r} does")
    return None if name is None else Path(name)


def _listed(paths: Iterable[_Path]) -> list[Any]:
    """Open files and dicts are iterable too, but they do not give paths, so they are refused."""
    if isinstance(paths, Iterable) and not isinstance(paths, Mapping | io.IOBase | bytes):
        listed: list[Any] = list(paths)
        if not any(isinstance(path, Mapping) and not is_line(path) for path in listed):
            return listed
    raise OptionError(
        "the paths are a file's name, a data frame or a list of paths. "
        "Put records or columns in a pandas.DataFrame first"
    )
