"""Asking one question of every row of a user's sheet."""

import contextlib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from holdline_cli._game.diagram_text import DIAGRAM
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._reports.batch.row_variants import RowVariants
from holdline_cli._reports.batch.sheet_notes import SheetNotes, is_bad
from holdline_cli._reports.columns import WHY_UNSETTLED, Cells, columns_of
from holdline_cli._reports.questions import OUTCOME, Asked, Question
from holdline_cli._reports.reviews import row_of_no_game
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.column_names import columns_named, folded, numbered
from holdline_cli._support.errors import (
    CancelledError,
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
_BATCHES_KEPT = 25

_Request = tuple[str, str | None, tuple[str, ...]]  # a row's path, problem and settings


class AnsweredGame(NamedTuple):
    """A game, its rows, and what they were made from, if it got that far."""

    game: GameRow
    rows: list[Cells]
    asked: Asked | None
    found: Any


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
        keeps_games: bool = False,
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
        self._notes, self._paths_done = SheetNotes(question.is_review, budget.listener), 0
        self.games: list[AnsweredGame] | None = [] if keeps_games else None
        self._found: dict[_Request, tuple[Asked, Any]] = {}

    def sheet(self, keep: str | Sequence[str] | None) -> Sheet:
        """With all the user's columns, or those to `keep` and any that choose a row's game."""
        names = self._given.names
        kept = columns_to_keep(keep, names, self._variants.names)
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
        say, status = self._budget.listener.say, self._notes.tell_failures(has_errors)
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
                if held > _BATCHES_KEPT * self._paths_at_once or self._notes.unsettled.rows:
                    known, held = {}, 0
                requests = [(path, problem, settings_of(cells)) for cells, path, problem in games]
                known |= (fresh := self._answer(dict.fromkeys(filterfalse(known.get, requests))))
                held += sum(map(len, fresh.values()))
                for game, request in zip(games, requests, strict=True):
                    self._note(game, request, answers := known[request])
                    yield game, answers
                self._paths_done += len(games)
                advance(len(games))
                if self._budget.is_cancelled and not self._keeps_every_row:
                    return
        self._notes.tell_doubts()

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
        if self.games is not None:
            self._found |= zip(paths, zip(paths.values(), found, strict=True), strict=True)
        return dict(zip(paths, map(question.rows, paths.values(), found), strict=True))

    def _note(self, game: GameRow, request: _Request, answers: list[Cells]) -> None:
        self._notes.note_rows(answers)
        if answers[0].get("path") == "" and not is_bad(answers[0]):
            has_diagram = self._variants.default_diagram or self._variants.own_diagram(game.cells)
            self._notes.empty_paths += self._question.is_review or not has_diagram
        if self.games is not None:
            self.games.append(AnsweredGame(game, answers, *self._found.get(request, (None, None))))


def _path_alone(asked: Asked, found: object) -> list[Cells]:
    return [{"path": asked.position.path(asked.notation)}]


def columns_to_keep(
    wanted: str | Sequence[str] | None, names: Sequence[str], settings: Container[str] = ()
) -> list[int]:
    """Without its size or its diagram, a row would be another game further down a pipe."""
    if wanted is None:
        return list(range(len(names)))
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
