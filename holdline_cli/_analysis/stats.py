"""Counts for the whole game, by move number and by `moves_left`."""

from collections import Counter, defaultdict

import numpy as np

from holdline_cli._analysis.report import with_game
from holdline_cli._engine.compiler import explaining_compiles
from holdline_cli._engine.retrograde.levels import DEFAULT_MEMORY, levels
from holdline_cli._game.variant import Variant
from holdline_cli._sheets.sheet import Column, Row, Sheet
from holdline_cli._solver.solver import Solver
from holdline_cli._store.table import Table
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import ENGINE_MEMORY
from holdline_cli._support.text import in_bytes

_COUNTS = ("positions", "first_wins", "second_wins", "games", "first_games", "second_games")
_COLUMNS = [Column("by"), Column("number", "integer"), Column("classes", "integer")]
_COLUMNS += [Column(name, "count") for name in _COUNTS]


class _Tally:
    """A position counts once for each sequence of moves that reaches it."""

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self.by_move: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.by_moves_left: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.total: Counter[str] = Counter()

    def add(self, move_number: int, moves_left: int, sequences: int) -> None:
        who = self._variant.winner_after(move_number + moves_left)
        names = ["positions", f"{who}_wins"] + ([] if moves_left else ["games", f"{who}_games"])
        for counts in (self.by_move[move_number], self.by_moves_left[moves_left], self.total):
            counts.update(dict.fromkeys(names, sequences))


def only(sheet: Sheet, by: str | None) -> Sheet:
    """Each kind of row counts the whole game, so a sum should take one."""
    return sheet._replace(rows=[row for row in sheet.rows if by in (None, row[0])])


def stats(solver: Solver, budget: Budget) -> Sheet:
    table, resources = solver.locator.table(budget), solver.resources
    spare = resources.spare_memory(ENGINE_MEMORY + table.memory, "counting", DEFAULT_MEMORY)
    tally, classes_by_move = _Tally(table.variant), {}
    tally.add(0, table.summary.moves_left, 1)
    with (
        explaining_compiles(budget.listener),
        budget.progress("counting", None, "moves") as advance,
    ):
        for move_number, level in enumerate(levels(table.variant, spare), 1):
            classes_by_move[move_number] = len(level.keys)
            moves_left = table.look_up(level.keys).moves_left
            for left in np.flatnonzero(np.bincount(moves_left)).tolist():
                tally.add(move_number, left, level.total(moves_left == left))
            advance(1)
    rows = [_row("move_number", n, classes_by_move.get(n), c) for n, c in tally.by_move.items()]
    whole, classes = level.is_last, classes_by_moves_left(table, budget)
    for left in sorted({*classes, table.summary.moves_left}):
        rows.append(_row("moves_left", left, classes[left], tally.by_moves_left[left], whole))
    if whole:
        rows.append(_row("total", None, table.file.rows, tally.total))
    else:
        rows.append(
            ["total", None, table.file.rows, None, None, None, table.summary.games, None, None]
        )
        limit = resources.memory_limit(DEFAULT_MEMORY)
        budget.listener.say(
            f"Positions are counted up to move {move_number}, as the next needs more than "
            f"{in_bytes(limit)}. Counts that depend on later moves are empty; --memory allows more."
        )
    return with_game(Sheet(_COLUMNS, rows), solver.start)


def _row(
    by: str, number: int | None, classes: int | None, counts: Counter[str], known: bool = True
) -> Row:
    return [by, number, classes, *(counts[name] if known else None for name in _COUNTS)]


def classes_by_moves_left(table: Table, budget: Budget) -> Counter[int]:
    classes: Counter[int] = Counter()
    with budget.progress("reading", table.file.rows, "rows") as advance:
        for number in range(table.file.block_count):
            moves_left = table.block(number).moves_left
            classes += Counter(dict(enumerate(np.bincount(moves_left).tolist())))
            advance(len(moves_left))
    return classes
