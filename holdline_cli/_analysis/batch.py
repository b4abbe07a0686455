"""Asking one question of every row of a user's sheet."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse, islice
from typing import Any, NamedTuple

from holdline_cli._analysis.query import OUTCOME
from holdline_cli._analysis.question import ORDER_OF_MOVES_UNKNOWN, Question
from holdline_cli._analysis.report import (
    WHY_CUT,
    WHY_UNSETTLED,
    Cells,
    Report,
    columns_of,
    illegal_cells,
    unsettled_error,
)
from holdline_cli._analysis.session import Session
from holdline_cli._game.diagram import DIAGRAM
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.variant import Variant
from holdline_cli._sheets.cells import columns_named, numbered
from holdline_cli._sheets.inputs import GameRow, SheetRequest
from holdline_cli._sheets.load import load_games
from holdline_cli._sheets.row_settings import RowSettings, RowStart, SheetSettings
from holdline_cli._sheets.save import is_input
from holdline_cli._sheets.sheet import ROWS_AT_ONCE, Column, Row, Sheet
from holdline_cli._solver.solver import Solver, recent_solvers
from holdline_cli._support.batches import batches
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
from holdline_cli._support.text import counted, listed, quoted

_BATCHES_KEPT = 25
_MOVES_AT_ONCE = 20_000
_MOST_DOUBTS_TOLD = 5
_KEEP_LEGAL = "To review the moves before an illegal one, add --keep-legal"

# All that a row's answer depends on: its path, its problem if it has one, and its settings.
_Key = tuple[str, str | None, RowSettings]


class AnsweredGame(NamedTuple):
    game: GameRow
    rows: list[Cells]
    parsed: ParsedPath | None  # this and `found` are None if the solver was not asked
    found: Any


class Batch:
    """Making one reads the sheet. Its rows are answered later, as they are written.

    Once the budget is cancelled the rows end. If they go to a file they go on without answers
    instead, since that file may also be the input, piped in, and must not lose rows.
    """

    def __init__(
        self,
        question: Question[Any],
        session: Session,
        request: SheetRequest,
        *,
        keep_legal: bool = False,
        keeps_games: bool = False,
    ) -> None:
        """With `keeps_games`, `games` collects each game with its answer."""
        self.input = load_games(request, session.solver.resources.room(), session.listener)
        self.games: list[AnsweredGame] = []
        self._question = question
        self._session = session
        self._request = request
        self._keep_legal = keep_legal
        self._keeps_games = keeps_games
        self._keeps_every_row = bool(session.output and session.output.file)
        self._settings = SheetSettings(
            self.input, session.start, session.chosen_settings, session.listener
        )
        self._other_solver = recent_solvers(session.solver.resources)
        self._tally = _Tally(question.is_review)
        self._paths_done = 0
        self._found: dict[_Key, tuple[ParsedPath, Any]] = {}

    @property
    def setting_columns(self) -> list[str]:
        """The columns that name the rows' games."""
        return self._settings.columns

    def report(self, summarize: Callable[["Batch"], Sheet] | None = None) -> Report:
        """A row for each answer, or else the sheet that `summarize` makes of all the games."""
        session = self._session
        replaces_input = self._check_output(is_summary=summarize is not None)
        # If no source fits in memory, every row would be an error. That must not take the place
        # of the input, nor pass for success in Python, which has no exit status.
        if self._question.needs_winner and (replaces_input or not session.is_command):
            session.solver.prepare(session.budget, session.start)
        if summarize:
            with session.cancelling_on_ctrl_c():
                sheet = summarize(self)
        else:
            sheet = self._sheet()
        if replaces_input:
            sheet = sheet._replace(dialect=self.input.dialect)
        report = Report(sheet, while_writing=session.cancelling_on_ctrl_c())
        report.after_writing.append(partial(self._conclude, report, summarize is None))
        return report

    def answered_games(self) -> Iterator[tuple[GameRow, RowStart, list[Cells]]]:
        """Each game, with where it starts from and its rows of answers."""
        budget = self._session.budget
        at_once = min(self._games_to_read(), self.input.most_rows_held)
        recent: dict[_Key, list[Cells]] = {}  # as long sheets repeat their games
        recent_rows = 0
        with budget.listener.progress("answering", self.input.length, "paths") as advance:
            for games in batches(self.input.games(), at_once):
                if recent_rows > _BATCHES_KEPT * at_once or self._tally.unsettled.rows:
                    recent = {}
                    recent_rows = 0
                keys = list(map(self._key_of, games))
                new_keys = dict.fromkeys(filterfalse(recent.get, keys))
                fresh = self._parse_and_answer(new_keys, at_once)
                recent |= fresh
                recent_rows += sum(map(len, fresh.values()))
                for game, key in zip(games, keys, strict=True):
                    start = self._settings.start_of(key[2])
                    rows = recent[key]
                    self._tally.add(rows, start)
                    if self._keeps_games:
                        parsed, found = self._found.get(key, (None, None))
                        self.games.append(AnsweredGame(game, rows, parsed, found))
                    yield game, start, rows
                self._paths_done += len(games)
                advance(len(games))
                if budget.is_cancelled and not self._keeps_every_row:
                    return

    # ---- The output

    def _sheet(self) -> Sheet:
        """The user's columns, then the answer, the game and `error`."""
        names = self.input.names
        settings = self._settings
        kept = sorted({*columns_to_keep(self._request.keep, names)} - settings.replaced_columns)
        variant = None if settings.has_normal else self._session.start.variant
        ours = columns_of(self._question.columns, variant)
        our_names = [column.name for column in ours]
        setting_names = settings.columns
        error_text = partial(_error_text, self._question.is_review)

        def rows() -> Iterator[Row]:
            for game, start, answers in self.answered_games():
                theirs = [game.cells[index] for index in kept]
                its_game = [start.cells[name] for name in setting_names]
                for cells in answers:
                    yield [*theirs, *map(cells.get, our_names), *its_game, error_text(cells)]

        # A bad row's path and game are the user's text, so they need the same care as theirs.
        ours = [Column("path", "input") if each.name == "path" else each for each in ours]
        ours += [*(Column(name, "input") for name in setting_names), Column("error")]
        overruled = {names[index] for index in settings.overruled_columns}
        columns = [*_renamed([names[index] for index in kept], ours, overruled), *ours]
        return Sheet(columns, rows(), rows_at_once=min(ROWS_AT_ONCE, self.input.most_rows_held))

    def _check_output(self, is_summary: bool) -> bool:
        """Whether the output will replace the input. That is refused if it would lose anything."""
        output = self._session.output
        if not (output and output.file and is_input(output.file, str(self._request.source))):
            return False
        losses = ["games"] if is_summary else []
        if self._request.keep is not None:
            losses.append("other columns")
        losses += self.input.losses
        # Only CSV and TSV are written back in the input's encoding.
        is_unicode = self.input.dialect.encoding.startswith("utf")
        if output.format not in ("csv", "tsv") and not is_unicode:
            losses.append("encoding")
        if output.format == "text":
            losses.append("paths, as text does not read back")
        if losses:
            raise OptionError(
                f"writing the answers over {output.file} would lose its {listed(losses)}: "
                "name another file with -o"
            )
        return True

    def _conclude(self, report: Report, has_error_column: bool) -> None:
        report.warnings += [*self._tally.doubts(), *self._tally.failures(has_error_column)]
        report.status = self._tally.status
        if self._session.budget.is_cancelled:
            extent = f"The output ends after {counted(self._paths_done, 'row')} of the input."
            kept = "Every row is kept." if self._keeps_every_row else extent
            report.warnings.append(f"Interrupted. {kept}")
            report.status = CancelledError.exit_status

    # ---- Asking the solver

    def _games_to_read(self) -> int:
        """Rows of several games come in large batches, so that each solver gets many in a row."""
        session = self._session
        if self._question.needs_winner and self._settings.has_one_start:
            return session.solver.paths_at_once(session.budget, session.start)
        if self._question.lists_moves:
            return _MOVES_AT_ONCE // self._settings.most_moves
        return ROWS_AT_ONCE

    def _key_of(self, game: GameRow) -> _Key:
        problem = game.problem
        if self._question.is_review and self.input.was_list_of_dots(game):
            problem = problem or ORDER_OF_MOVES_UNKNOWN
        return game.path, problem, self._settings.settings_of(game.cells)

    def _parse_and_answer(self, keys: Iterable[_Key], at_once: int) -> dict[_Key, list[Cells]]:
        """Parse each path, and then ask about those of one kind of game together."""
        answers: dict[_Key, list[Cells]] = {}
        groups: dict[tuple[Variant, bool], list[tuple[_Key, ParsedPath]]] = {}
        for key in keys:
            path, problem, _ = key
            try:
                parsed = self._parse(key)
            except (PathError, OptionError) as error:
                # The question mark keeps half a path from being answered when it is read back.
                answers[key] = [{"path": f"? {path}" if problem else path, WHY_UNSETTLED: error}]
                continue
            if self._question.is_review and not parsed.position.moves:
                answers[key] = [_row_without_moves(parsed, path)]
            else:
                kind = parsed.position.variant, parsed.position.is_set_up
                groups.setdefault(kind, []).append((key, parsed))
        for (variant, _), alike in groups.items():
            _, first = alike[0]
            for paths in batches(alike, self._paths_to_ask(first.position, at_once)):
                answers |= self._answer_group(variant, dict(paths))
        return answers

    def _parse(self, key: _Key) -> ParsedPath:
        path, problem, settings = key
        if problem:
            raise UnreadablePathError(problem)
        session = self._session
        start = self._settings.start_of(settings)
        if start.position is None:
            raise OptionError(start.refusal)
        parsed = ParsedPath.parse(
            path, start.position, session.notation, session.writes_text, self._keep_legal
        )
        self._question.check(parsed)
        if parsed.doubt:
            self._tally.add_doubt(parsed.doubt)
        return parsed

    def _paths_to_ask(self, like: GameState, default: int) -> int:
        # If the solver cannot be loaded, the same error comes again when it is asked.
        with contextlib.suppress(LimitError, CancelledError):
            if self._question.needs_winner:
                return self._solver_for(like.variant).paths_at_once(self._session.budget, like)
        return default

    def _answer_group(
        self, variant: Variant, paths: dict[_Key, ParsedPath]
    ) -> dict[_Key, list[Cells]]:
        question = self._question
        try:
            answers = self._find_rows(question, variant, paths)
            # A finished game has no moves to list, so its one row is filled by a simpler question.
            if finished := {key: parsed for key, parsed in paths.items() if not answers[key]}:
                fallback = OUTCOME if question.needs_winner else question._replace(rows=_path_alone)
                answers |= self._find_rows(fallback, variant, finished)
        except (LimitError, CancelledError, NotCoveredError) as error:
            return {key: [{"path": key[0], WHY_UNSETTLED: error}] for key in paths}
        return answers

    def _find_rows(
        self, question: Question[Any], variant: Variant, paths: dict[_Key, ParsedPath]
    ) -> dict[_Key, list[Cells]]:
        session = self._session.renewed()._replace(solver=self._solver_for(variant))
        found = question.find(session, [parsed.position for parsed in paths.values()])
        if self._keeps_games:
            self._found |= zip(paths, zip(paths.values(), found, strict=True), strict=True)
        return dict(zip(paths, map(question.rows, paths.values(), found), strict=True))

    def _solver_for(self, variant: Variant) -> Solver:
        if self._settings.has_one_variant:
            return self._session.solver
        return self._other_solver(variant)


def _row_without_moves(parsed: ParsedPath, typed: str) -> Cells:
    """The review of a row that has no legal move. Nobody wins it, and it counts for nobody."""
    if parsed.cut_at:
        return {**illegal_cells(parsed.cut_at), "path": typed, WHY_UNSETTLED: parsed.cut_at.error}
    return {"path": "", "moves": 0}


def is_no_game(row: Cells) -> bool:
    """Whether it is the review of an empty path. It has `moves` even where that is no column."""
    return row.get("moves") == 0


def _error_text(is_review: bool, cells: Cells) -> str | None:
    why = cells.get(WHY_UNSETTLED)
    if cut := cells.get(WHY_CUT):
        return f"{cut}; and {why}" if why else str(cut)
    if why is None:
        return None
    return f"{why}. {_KEEP_LEGAL}" if is_review and _follows_legal_moves(why) else str(why)


def _follows_legal_moves(why: object) -> bool:
    return isinstance(why, IllegalMoveError) and why.move_number > 1


def _path_alone(parsed: ParsedPath, found: object) -> list[Cells]:
    return [{"path": parsed.position.path(parsed.notation)}]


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
        self.rows += 1
        self.first = self.first or why


def is_bad(cells: Cells) -> bool:
    """Whether the row's game has no answer, as opposed to one that was not reached."""
    why = cells.get(WHY_UNSETTLED)
    return why is not None and not isinstance(why, LimitError | CancelledError)


class _Tally:
    """Counts what went wrong in a sheet's rows, for the warnings and the exit status."""

    def __init__(self, is_review: bool) -> None:
        self.unsettled = _Failures()  # a limit came before their answer
        self._bad = _Failures()  # they can have no answer
        self._cut = _Failures()  # their review stops at an illegal move
        self._is_review = is_review
        self._doubts: dict[str, None] = {}
        self._has_legal_part = False
        self._rows = 0
        self._empty_paths = 0

    def add_doubt(self, doubt: str) -> None:
        if len(self._doubts) <= _MOST_DOUBTS_TOLD:
            self._doubts[doubt] = None

    def add(self, rows: list[Cells], start: RowStart) -> None:
        """Count one game's rows."""
        self._rows += len(rows)
        for cells in rows:
            if isinstance(why := cells.get(WHY_UNSETTLED), HoldlineError):
                (self._bad if is_bad(cells) else self.unsettled).add(why)
                self._has_legal_part |= self._is_review and _follows_legal_moves(why)
            if isinstance(cut := cells.get(WHY_CUT), HoldlineError):
                self._cut.add(cut)
        if rows[0].get("path") == "" and not is_bad(rows[0]):
            self._empty_paths += self._is_review or not start.cells[DIAGRAM]

    def doubts(self) -> Iterator[str]:
        """Warnings about what was answered as it stands, but may not have been meant."""
        if self._empty_paths:
            meaning = "which stands for the empty board"
            if self._is_review:
                meaning = "and a row with no moves is no game"
            yield f"The path is empty in {counted(self._empty_paths, 'row')}, {meaning}."
        yield from islice(self._doubts, _MOST_DOUBTS_TOLD)
        if len(self._doubts) > _MOST_DOUBTS_TOLD:
            yield "There are doubts like these about more paths."

    def failures(self, has_error_column: bool) -> Iterator[str]:
        advice = ": see the `error` column. The first says: {}" if has_error_column else ""
        if why := self.unsettled.first:
            yield f"{unsettled_error(self.unsettled.rows, self._rows, why)}."
        if why := self._bad.first:
            yield f"{counted(self._bad.rows, 'row')} had no answer{advice.format(why)}."
        if self._has_legal_part:
            yield f"{_KEEP_LEGAL}."
        if why := self._cut.first:
            games = counted(self._cut.rows, "game")
            yield f"The review of {games} stops at an illegal move{advice.format(why)}."

    @property
    def status(self) -> int:
        if self._bad.rows or self._cut.rows:
            return HoldlineError.exit_status
        return self.unsettled.first.exit_status if self.unsettled.first else 0
