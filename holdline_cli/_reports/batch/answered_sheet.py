"""Asking one question of every row of a user's sheet."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Any

from holdline_cli._game.diagram_text import DIAGRAM
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._reports.batch.row_variants import RowVariants
from holdline_cli._reports.columns import WHY_UNSETTLED, Cells, columns_of, unsettled
from holdline_cli._reports.questions import OUTCOME, Asked, Question
from holdline_cli._reports.reviews import ORDER_OF_MOVES_UNKNOWN
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.column_names import columns_named, folded, numbered
from holdline_cli._support.errors import (
    CancelledError,
    HoldlineError,
    LimitError,
    NotCoveredError,
    OptionError,
    PathError,
    UnreadablePathError,
)
from holdline_cli._support.inputs import GameRow, InputSheet
from holdline_cli._support.tabular import ROWS_AT_ONCE, Column, Row, Sheet, batches
from holdline_cli._support.text import counted, quoted

_CHARACTERS_AT_ONCE = 4_000_000
_MOST_DOUBTS_TOLD = 5
_BATCHES_KEPT = 25

_Request = tuple[str, str | None, tuple[str, ...]]  # a row's path, problem and settings


class _Failures:
    rows = 0
    first: HoldlineError | None = None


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
        if solver.variant.misere and self._variants.has_normal:
            self._ours += [each for each in columns_of(question.columns) if each not in self._ours]
        self._ours += columns_of(question.later_columns)
        self._huge_rows_at_once = max(_CHARACTERS_AT_ONCE // max(given.longest_row, 1), 2)
        at_once = self._variants.paths_at_once(budget) if question.is_solved else ROWS_AT_ONCE
        self._paths_at_once = min(at_once, self._huge_rows_at_once)
        self._doubts, self._lists_dots = dict[str, None](), False
        self._paths_done = self._rows_done = self._empty_paths = 0
        self._bad, self._unsettled = _Failures(), _Failures()

    def sheet(self, keep: str | Sequence[str] | None) -> Sheet:
        """With all the user's columns, or those to `keep` and any that choose a row's game."""
        names = self._given.names
        kept = (
            range(len(names))
            if keep is None
            else _columns_to_keep(keep, names, self._variants.names)
        )
        # A bad row's `path` is the user's text, so that column needs the same care as theirs.
        ours = [Column("path", "input") if each.name == "path" else each for each in self._ours]
        our_names, diagram = [column.name for column in ours], self._variants.default_diagram
        ours += [Column(DIAGRAM, "input")] * bool(diagram)

        def rows() -> Iterator[Row]:
            for game, answers in self.answers():
                theirs = game.cells if keep is None else [game.cells[index] for index in kept]
                last = [self._variants.own_diagram(game.cells) or diagram] if diagram else ()
                for cells in answers:
                    yield [*theirs, *map(cells.get, our_names), *last]

        columns = [*_renamed([names[index] for index in kept], ours), *ours]
        return Sheet(columns, rows(), rows_at_once=min(ROWS_AT_ONCE, self._huge_rows_at_once))

    def report(self, has_errors: bool = True) -> int:
        """Once the rows are written, say what they lack, and give the exit status."""
        say, status = self._budget.listener.say, 0
        if why := self._unsettled.first:
            say(f"{unsettled(self._unsettled.rows, self._rows_done, why)}.")
            status = why.exit_status
        if why := self._bad.first:
            advice = f": see the `error` column. The first says: {why}" if has_errors else ""
            say(f"{counted(self._bad.rows, 'row')} had no answer{advice}.")
            status = HoldlineError.exit_status
        if self._budget.is_cancelled:
            extent = f"The output ends after {counted(self._paths_done, 'row')} of the input."
            say(f"Interrupted. {'Every row is kept.' if self._keeps_every_row else extent}")
            status = CancelledError.exit_status
        return status

    def answers(self) -> Iterator[tuple[GameRow, list[Cells]]]:
        """Each game with its rows. Long sheets repeat their games, so the latest rows are kept."""
        known, held, settings_of = dict[_Request, list[Cells]](), 0, self._variants.settings_of
        with self._budget.listener.progress("answering", self._given.length, "paths") as advance:
            for games in batches(self._given.games(), self._paths_at_once):
                if held > _BATCHES_KEPT * self._paths_at_once or self._unsettled.rows:
                    known, held = {}, 0
                requests = [(path, problem, settings_of(cells)) for cells, path, problem in games]
                known |= (fresh := self._answer(dict.fromkeys(filterfalse(known.get, requests))))
                held += sum(map(len, fresh.values()))
                for game, answers in zip(games, map(known.__getitem__, requests), strict=True):
                    self._count(game, answers)
                    yield game, answers
                self._paths_done += len(games)
                advance(len(games))
                if self._budget.is_cancelled and not self._keeps_every_row:
                    return
        self._mention_doubts()

    def _answer(self, requests: Iterable[_Request]) -> dict[_Request, list[Cells]]:
        answers: dict[_Request, list[Cells]] = {}
        groups: dict[tuple[Variant, bool], list[tuple[_Request, Asked]]] = {}
        for request in requests:
            path, problem, settings = request
            try:
                if problem:
                    raise UnreadablePathError(problem)
                asked = self._read(path, self._variants.start(settings))
            except (PathError, OptionError) as error:
                # Behind a question mark, half a path is not answered when it is read back.
                answers[request] = [{"path": "? " * bool(problem) + path, WHY_UNSETTLED: error}]
            else:
                position = asked.position
                groups.setdefault((position.variant, position.is_set_up), []).append(
                    (request, asked)
                )
                self._lists_dots |= asked.lists_dots
                if asked.doubt and len(self._doubts) <= _MOST_DOUBTS_TOLD:
                    self._doubts[asked.doubt] = None
        for (variant, _), alike in groups.items():
            for paths in map(dict, batches(alike, self._paths_at_once_like(alike[0][1].position))):
                try:
                    answers |= self._ask(self._question, variant, paths)
                    # A finished game has no moves and an empty one no review, but each has a row.
                    without_rows = {key: asked for key, asked in paths.items() if not answers[key]}
                    answers |= self._ask(self._stand_in, variant, without_rows)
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
        self, question: Question[Any], variant: Variant, paths: dict[_Request, Asked]
    ) -> dict[_Request, list[Cells]]:
        solver = self._variants.solver(variant)
        positions = [asked.position for asked in paths.values()]
        found = question.find(solver, positions, self._budget.renewed()) if paths else []
        return dict(zip(paths, map(question.rows, paths.values(), found), strict=True))

    def _count(self, game: GameRow, answers: list[Cells]) -> None:
        self._rows_done += len(answers)
        if answers[0].get("path") == "" and not self._variants.default_diagram:
            self._empty_paths += not self._variants.own_diagram(game.cells)
        for cells in answers:
            if isinstance(why := cells.get(WHY_UNSETTLED), HoldlineError):
                cells["error"] = str(why)
                failures = self._bad if is_bad(cells) else self._unsettled
                failures.rows, failures.first = failures.rows + 1, failures.first or why

    def _mention_doubts(self) -> None:
        """About what was answered as it stands, but may not have been meant."""
        say = self._budget.listener.say
        if rows := self._empty_paths:
            say(f"The path is empty in {counted(rows, 'row')}, which stands for the empty board.")
        for doubt in list(self._doubts)[:_MOST_DOUBTS_TOLD]:
            say(doubt)
        if len(self._doubts) > _MOST_DOUBTS_TOLD:
            say("There are doubts like these about more paths.")
        if self._lists_dots and self._question.heeds_order:
            say(ORDER_OF_MOVES_UNKNOWN)


def is_bad(cells: Cells) -> bool:
    """Whether the row's game has no answer, as opposed to one that was not reached."""
    why = cells.get(WHY_UNSETTLED)
    return why is not None and not isinstance(why, LimitError | CancelledError)


def _path_alone(asked: Asked, found: object) -> list[Cells]:
    return [{"path": asked.position.path(asked.notation)}]


def _columns_to_keep(
    wanted: str | Sequence[str], names: Sequence[str], settings: set[str]
) -> list[int]:
    """Without its size or its diagram, a row would be another game further down a pipe."""
    kept = {index for index, name in enumerate(names) if folded(name) in settings}
    for name in filter(None, wanted.split(",")) if isinstance(wanted, str) else wanted:
        if not (matches := columns_named(str(name).strip(), names)):
            raise OptionError(
                f"no column {quoted(str(name))} to keep: the columns are {numbered(names)}"
            )
        kept.update(matches)
    return sorted(kept)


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
