"""Asking one question of every row of a user's sheet."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from holdline_cli._analysis.query import ORDER_OF_MOVES_UNKNOWN, OUTCOME, ParsedPath, Question
from holdline_cli._analysis.report import WHY_CUT, WHY_UNSETTLED, Cells, columns_of, unsettled
from holdline_cli._analysis.review import row_of_no_game
from holdline_cli._game.diagram import DIAGRAM
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._sheets.cells import columns_named, numbered
from holdline_cli._sheets.inputs import GameRow, InputSheet
from holdline_cli._sheets.row_settings import RowSettings, RowStart, SheetSettings
from holdline_cli._sheets.sheet import ROWS_AT_ONCE, Column, Row, Sheet, batches
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import (
    CancelledError,
    HoldlineError,
    IllegalMoveError,
    LimitError,
    NotCoveredError,
    OptionError,
    PathError,
    UnreadablePathError,
)
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import counted, quoted

_BATCHES_KEPT = 25
_MOVES_AT_ONCE = 20_000

_Request = tuple[str, str | None, RowSettings]  # a row's path, problem and settings

_MOST_DOUBTS_TOLD = 5
_KEEP_LEGAL = "To review the moves before an illegal one, add --keep-legal"


class AnsweredGame(NamedTuple):
    """A game, its rows, and what they were made from, if it got that far."""

    game: GameRow
    rows: list[Cells]
    asked: ParsedPath | None
    found: Any


class AnsweredSheet:
    """The user's columns, then the answer, the game and `error`.

    Once the budget is cancelled the rows end, or with `keeps_every_row`, go on without answers.
    """

    def __init__(
        self,
        solver: Solver,
        question: Question[Any],
        given: InputSheet,
        options: Mapping[str, Any],
        read: Callable[[str, GameState], ParsedPath],
        budget: Budget,
        keeps_every_row: bool = False,
        keeps_games: bool = False,
    ) -> None:
        """`options` has the size, the rules, the longest line and the table as they were given."""
        self._question, self._given, self._read, self._budget = question, given, read, budget
        self._variants = SheetSettings(given, solver, options, budget.listener)
        self._keeps_every_row = keeps_every_row
        self._fallback = OUTCOME if question.is_solved else question._replace(rows=_path_alone)
        self._ours = columns_of(
            question.columns, None if self._variants.has_normal else solver.variant
        )
        self._paths_at_once = min(self._batch_size(solver), given.most_rows_held)
        self._notes, self._paths_done = SheetNotes(question.is_review, budget.listener), 0
        self.games: list[AnsweredGame] | None = [] if keeps_games else None
        self._found: dict[_Request, tuple[ParsedPath, Any]] = {}

    @property
    def settings(self) -> list[str]:
        """The columns that name the rows' games."""
        return self._variants.columns

    def sheet(self, keep: str | Sequence[str] | None) -> Sheet:
        """With all the user's columns, or those to `keep`."""
        names, variants = self._given.names, self._variants
        kept = sorted({*columns_to_keep(keep, names)} - variants.replaced_columns)
        settings, our_names = self.settings, [column.name for column in self._ours]

        def rows() -> Iterator[Row]:
            for game, variant, answers in self.answers():
                theirs = [game.cells[index] for index in kept]
                its_game = [variant.cells[name] for name in settings]
                for cells in answers:
                    yield [*theirs, *map(cells.get, our_names), *its_game, cells.get("error")]

        # A bad row's path and game are the user's text, so they need the same care as theirs.
        ours = [Column("path", "input") if each.name == "path" else each for each in self._ours]
        ours += [*(Column(name, "input") for name in settings), Column("error")]
        overruled = {names[index] for index in variants.overruled_columns}
        columns = [*_renamed([names[index] for index in kept], ours, overruled), *ours]
        return Sheet(columns, rows(), rows_at_once=min(ROWS_AT_ONCE, self._given.most_rows_held))

    def report(self, has_errors: bool = True) -> int:
        """Once the rows are written, say what they lack, and give the exit status."""
        say, status = self._budget.listener.say, self._notes.tell_failures(has_errors)
        if self._budget.is_cancelled:
            extent = f"The output ends after {counted(self._paths_done, 'row')} of the input."
            say(f"Interrupted. {'Every row is kept.' if self._keeps_every_row else extent}")
            status = CancelledError.exit_status
        return status

    def answers(self) -> Iterator[tuple[GameRow, RowStart, list[Cells]]]:
        """Each game with its rows. Long sheets repeat their games, so the latest rows are kept."""
        known, held = dict[_Request, list[Cells]](), 0
        with self._budget.listener.progress("answering", self._given.length, "paths") as advance:
            for games in batches(self._given.games(), self._paths_at_once):
                if held > _BATCHES_KEPT * self._paths_at_once or self._notes.unsettled.rows:
                    known, held = {}, 0
                requests = list(map(self._request, games))
                known |= (fresh := self._answer(dict.fromkeys(filterfalse(known.get, requests))))
                held += sum(map(len, fresh.values()))
                for game, request in zip(games, requests, strict=True):
                    variant = self._variants.start_of(request[2])
                    self._note(game, request, variant, answers := known[request])
                    yield game, variant, answers
                self._paths_done += len(games)
                advance(len(games))
                if self._budget.is_cancelled and not self._keeps_every_row:
                    return
        self._notes.tell_doubts()

    def _batch_size(self, solver: Solver) -> int:
        """Rows of several games come in large batches, so that each solver gets many in a row."""
        if self._question.is_solved and self._variants.has_one_start:
            return solver.paths_at_once(self._budget, solver.start)
        if self._question.lists_moves:
            return _MOVES_AT_ONCE // self._variants.most_moves
        return ROWS_AT_ONCE

    def _request(self, game: GameRow) -> _Request:
        problem = game.problem
        if self._question.is_review and self._given.was_list_of_dots(game):
            problem = problem or ORDER_OF_MOVES_UNKNOWN
        return game.path, problem, self._variants.settings_of(game.cells)

    def _answer(self, requests: Iterable[_Request]) -> dict[_Request, list[Cells]]:
        answers: dict[_Request, list[Cells]] = {}
        groups: dict[tuple[Variant, bool], list[tuple[_Request, ParsedPath]]] = {}
        for request in requests:
            path, problem, settings = request
            try:
                if problem:
                    raise UnreadablePathError(problem)
                asked = self._read(path, self._variants.start(settings))
                self._question.check(asked)
            except (PathError, OptionError) as error:
                # Behind a question mark, half a path is not answered when it is read back.
                answers[request] = [{"path": "? " * bool(problem) + path, WHY_UNSETTLED: error}]
                continue
            self._notes.note_path(asked)
            if self._question.is_review and not asked.position.moves:
                answers[request] = [row_of_no_game(asked, path)]
            else:
                kind = asked.position.variant, asked.position.is_set_up
                groups.setdefault(kind, []).append((request, asked))
        for (variant, _), alike in groups.items():
            for paths in map(dict, batches(alike, self._paths_at_once_like(alike[0][1].position))):
                try:
                    answers |= self._ask(self._question, variant, paths)
                    # A finished game has no moves, but it keeps a row.
                    without_rows = {key: asked for key, asked in paths.items() if not answers[key]}
                    answers |= self._ask(self._fallback, variant, without_rows)
                except (LimitError, CancelledError, NotCoveredError) as error:
                    answers |= {key: [{"path": key[0], WHY_UNSETTLED: error}] for key in paths}
        return answers

    def _paths_at_once_like(self, position: GameState) -> int:
        """A solver that cannot be had says why when it is asked, for all the rows at once."""
        with contextlib.suppress(LimitError, CancelledError):
            if self._question.is_solved:
                return self._variants.solver(position.variant).paths_at_once(self._budget, position)
        return self._paths_at_once

    def _ask(
        self, question: Question[Any], variant: Variant, paths: dict[_Request, ParsedPath]
    ) -> dict[_Request, list[Cells]]:
        solver = self._variants.solver(variant)
        positions = [asked.position for asked in paths.values()]
        found = question.find(solver, positions, self._budget.renewed()) if paths else []
        if self.games is not None:
            self._found |= zip(paths, zip(paths.values(), found, strict=True), strict=True)
        return dict(zip(paths, map(question.rows, paths.values(), found), strict=True))

    def _note(
        self, game: GameRow, request: _Request, variant: RowStart, answers: list[Cells]
    ) -> None:
        self._notes.note_rows(answers)
        if answers[0].get("path") == "" and not is_bad(answers[0]):
            self._notes.empty_paths += self._question.is_review or not variant.cells[DIAGRAM]
        if self.games is not None:
            self.games.append(AnsweredGame(game, answers, *self._found.get(request, (None, None))))


def _path_alone(asked: ParsedPath, found: object) -> list[Cells]:
    return [{"path": asked.position.path(asked.notation)}]


def columns_to_keep(wanted: str | Sequence[str] | None, names: Sequence[str]) -> list[int]:
    if wanted is None:
        return list(range(len(names)))
    kept = set[int]()
    for name in filter(None, wanted.split(",")) if isinstance(wanted, str) else wanted:
        if not (matches := columns_named(str(name).strip(), names)):
            raise OptionError(
                f"no column {quoted(str(name))} to keep: the columns are {numbered(names)}"
            )
        kept.update(matches)
    return sorted(kept)


def _renamed(
    theirs: Sequence[str], ours: Sequence[Column], overruled: Iterable[str]
) -> Iterator[Column]:
    """The user's columns, with `input_` before those overruled or named like one of ours."""
    reserved = {column.name for column in ours} | set(map(str.lower, overruled))
    taken = reserved | {name.lower() for name in theirs}
    for name in theirs:
        if name.lower() in reserved:
            while name.lower() in taken:
                name = f"input_{name}"
            taken.add(name.lower())
        yield Column(name, "input")


class _Failures:
    rows = 0
    first: HoldlineError | None = None

    def add(self, why: HoldlineError) -> None:
        self.rows, self.first = self.rows + 1, self.first or why


class SheetNotes:
    def __init__(self, is_review: bool, listener: Listener) -> None:
        self._is_review, self._say = is_review, listener.say
        self._doubts: dict[str, None] = {}
        self._has_legal_part = False
        self._bad, self._cut, self.unsettled = _Failures(), _Failures(), _Failures()
        self._rows = self.empty_paths = 0

    def note_path(self, asked: ParsedPath) -> None:
        if asked.doubt and len(self._doubts) <= _MOST_DOUBTS_TOLD:
            self._doubts[asked.doubt] = None

    def note_rows(self, rows: list[Cells]) -> None:
        """This also fills in their `error`."""
        self._rows += len(rows)
        for cells in rows:
            if isinstance(why := cells.get(WHY_UNSETTLED), HoldlineError):
                cells["error"] = str(why)
                (self._bad if is_bad(cells) else self.unsettled).add(why)
            if self._is_review and isinstance(why, IllegalMoveError) and why.move_number > 1:
                cells["error"], self._has_legal_part = f"{why}. {_KEEP_LEGAL}", True
            if isinstance(cut := cells.get(WHY_CUT), HoldlineError):
                cells["error"] = f"{cut}; and {why}" if why else str(cut)
                self._cut.add(cut)

    def tell_doubts(self) -> None:
        """About what was answered as it stands, but may not have been meant."""
        if self.empty_paths:
            meaning = "which stands for the empty board"
            if self._is_review:
                meaning = "and a row with no moves is no game"
            self._say(f"The path is empty in {counted(self.empty_paths, 'row')}, {meaning}.")
        for doubt in list(self._doubts)[:_MOST_DOUBTS_TOLD]:
            self._say(doubt)
        if len(self._doubts) > _MOST_DOUBTS_TOLD:
            self._say("There are doubts like these about more paths.")

    def tell_failures(self, has_errors: bool) -> int:
        """Gives the exit status. `has_errors` is whether the rows have that column."""
        status, advice = 0, ": see the `error` column. The first says: {}" * has_errors
        if why := self.unsettled.first:
            self._say(f"{unsettled(self.unsettled.rows, self._rows, why)}.")
            status = why.exit_status
        if why := self._bad.first:
            self._say(f"{counted(self._bad.rows, 'row')} had no answer{advice.format(why)}.")
        if self._has_legal_part:
            self._say(f"{_KEEP_LEGAL}.")
        if why := self._cut.first:
            games = counted(self._cut.rows, "game")
            self._say(f"The review of {games} stops at an illegal move{advice.format(why)}.")
        return HoldlineError.exit_status if self._bad.rows or self._cut.rows else status


def is_bad(cells: Cells) -> bool:
    """Whether the row's game has no answer, as opposed to one that was not reached."""
    why = cells.get(WHY_UNSETTLED)
    return why is not None and not isinstance(why, LimitError | CancelledError)
