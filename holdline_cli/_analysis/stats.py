"""`stats`: counts for the whole game, by move number and by `moves_left`."""

from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from holdline_cli._analysis.report import KINDS_OF_STATS, Report, with_game
from holdline_cli._analysis.session import Session
from holdline_cli._engine.compiler import explaining_compiles
from holdline_cli._engine.retrograde.levels import DEFAULT_MEMORY, levels
from holdline_cli._game.variant import Variant
from holdline_cli._render.picture_files import check_picture
from holdline_cli._sheets.sheet import Column, Row, Sheet
from holdline_cli._solver.solver import Solver
from holdline_cli._store.table import Table
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError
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


def stats(session: Session, *, by: str | None = None, plot: Path | None = None) -> Report:
    """Each kind of row counts the whole game. `by` keeps one kind, so that the rows add up."""
    session.refuse_diagram("`stats`")
    if by not in (None, *KINDS_OF_STATS):
        raise OptionError(f"`by` is one of {', '.join(KINDS_OF_STATS)}, not {by!r}")
    if plot:
        check_picture(plot)  # it needs no memory of its own, as counting gives its memory back
    sheet = with_game(Sheet(_COLUMNS, _count(session.solver, session.budget)), session.start)
    if plot:
        from holdline_cli._render.canvas import save
        from holdline_cli._render.charts import stats_chart

        save(partial(stats_chart, session.start.variant, sheet), plot)
    return Report(sheet._replace(rows=[row for row in sheet.rows if by in (None, row[0])]))


def _count(solver: Solver, budget: Budget) -> list[Row]:
    table = solver.table(budget)
    resources = solver.resources
    spare = resources.spare_memory(ENGINE_MEMORY + table.memory, "counting", DEFAULT_MEMORY)
    tally = _Tally(table.variant)
    classes_by_move = {}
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
    whole = level.is_last
    classes = classes_by_moves_left(table, budget)
    for left in sorted({*classes, table.summary.moves_left}):
        rows.append(_row("moves_left", left, classes[left], tally.by_moves_left[left], whole))
    if whole:
        rows.append(_row("total", None, table.parquet.rows, tally.total))
    else:
        rows.append(
            ["total", None, table.parquet.rows, None, None, None, table.summary.games, None, None]
        )
        limit = resources.memory_limit(DEFAULT_MEMORY)
        budget.listener.say(
            f"Positions are counted up to move {move_number}, as the next needs more than "
            f"{in_bytes(limit)}. Counts that depend on later moves are empty; --memory allows more."
        )
    return rows


def _row(
    by: str, number: int | None, classes: int | None, counts: Counter[str], known: bool = True
) -> Row:
    return [by, number, classes, *(counts[name] if known else None for name in _COUNTS)]


def classes_by_moves_left(table: Table, budget: Budget) -> Counter[int]:
    classes: Counter[int] = Counter()
    with budget.progress("reading", table.parquet.rows, "rows") as advance:
        for number in range(table.parquet.block_count):
            moves_left = table.block(number).moves_left
            classes += Counter(dict(enumerate(np.bincount(moves_left).tolist())))
            advance(len(moves_left))
    return classes
