"""The full listings of `export`, from a table: every sequence, every position or every class."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from holdline_cli._analysis.report import EXPORTED, columns_of
from holdline_cli._analysis.session import Session, whole_number
from holdline_cli._analysis.stats import classes_by_moves_left
from holdline_cli._engine.compiler import explaining_compiles
from holdline_cli._engine.retrograde.expand import MOST_DOTS_FOR_IDENTITIES
from holdline_cli._engine.retrograde.levels import DEFAULT_MEMORY, levels
from holdline_cli._sheets.sheet import Row, Sheet
from holdline_cli._solver.build import position_estimate, rounded
from holdline_cli._solver.walk import LARGEST_BUNDLE, ROWS_PER_BUCKET, Walk
from holdline_cli._store.table import Table
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError, OptionError
from holdline_cli._support.machine import ENGINE_MEMORY, MEMORY_PER_THREAD
from holdline_cli._support.text import in_bytes

_MOST_ROWS_UNCONFIRMED = 10**7
_CSV_BYTES_PER_ROW = 60
_MEMORY_PER_POSITION = 250
# A walk holds the children of one bundle at each depth, and of one more to describe the last.
_MEMORY_PER_BUNDLED_POSITION = 6000
_SMALLEST_BUNDLE = 128
_MEMORY_PER_STORED_POSITION = 400


def every_class(session: Session, moves_left: int | None, confirmed: bool) -> Sheet:
    solver = session.solver
    budget = session.budget
    if moves_left is not None:
        whole_number(moves_left, "the number of moves left", least=0)
    table = solver.table(budget)
    classes = table.parquet.rows
    bucket = _MEMORY_PER_STORED_POSITION * min(classes, ROWS_PER_BUCKET)
    least = ENGINE_MEMORY + table.memory + classes // 8 + bucket
    spare = solver.resources.spare_memory(least, "this export")
    rows = classes if moves_left is None else classes_by_moves_left(table, budget)[moves_left]
    _confirm(rows, "", confirmed, budget)
    bundle_size = min(_SMALLEST_BUNDLE + spare // _MEMORY_PER_BUNDLED_POSITION, ROWS_PER_BUCKET)

    def chosen() -> Iterator[dict[str, Array]]:
        parts = Walk(table.variant, session.answer_notation, bundle_size).classes(table)
        missing = rows
        with contextlib.closing(parts), budget.progress("walking", classes, "classes") as advance:
            while missing and (part := next(parts, None)):
                advance(len(part["path"]))
                if moves_left is not None:
                    part = {name: part[name][part["moves_left"] == moves_left] for name in part}
                missing -= len(part["path"])
                yield part

    return _sheet(table, chosen(), rows, budget)


def every_sequence(session: Session, depth: int, confirmed: bool) -> Sheet:
    solver = session.solver
    budget = session.budget
    table = solver.table(budget)
    per_position = (depth + 1) * _MEMORY_PER_BUNDLED_POSITION
    least = ENGINE_MEMORY + table.memory + _SMALLEST_BUNDLE * per_position
    spare = solver.resources.spare_memory(least, "this export", DEFAULT_MEMORY)
    rows = 0
    is_exact = False
    with explaining_compiles(budget.listener):
        for number, level in enumerate(islice(levels(table.variant, spare), depth), 1):
            budget.check_cancelled()
            rows += level.total()
            is_exact = level.is_last or number == depth
    _confirm(rows, "" if is_exact else "more than ", confirmed, budget)
    bundle_size = min(_SMALLEST_BUNDLE + spare // per_position, LARGEST_BUNDLE)
    walk = Walk(table.variant, session.answer_notation, bundle_size)
    bundles = chain.from_iterable(map(walk.sequences, range(1, depth + 1)))
    described = (walk.described(bundle, table.look_up) for bundle in bundles)
    return _sheet(table, described, rows if is_exact else None, budget)


def every_position(session: Session, confirmed: bool) -> Sheet:
    solver = session.solver
    budget = session.budget
    variant = solver.variant
    rows = rounded(position_estimate(variant))
    many = f"{variant.size} has about {rows:,} positions"
    if variant.dot_count > MOST_DOTS_FOR_IDENTITIES:
        instead = "--depth" if variant.fits_a_table else f"`holdline prove {variant.options}`"
        raise LimitError(f"{many}, which is too many to list. Use {instead} instead")
    try:
        need = ENGINE_MEMORY + 2 * MEMORY_PER_THREAD + _MEMORY_PER_POSITION * rows
        solver.resources.spare_memory(need, "listing them")
    except LimitError as error:
        raise LimitError(f"{many}, and {error}, or use --depth instead") from error
    _confirm(rows, "about ", confirmed, budget)
    table = solver.table(budget)
    walk = Walk(variant, session.answer_notation)
    bundles = chain([walk.empty_board], walk.distinct(lambda moved: moved.identities(variant)))
    return _sheet(table, (walk.described(each, table.look_up) for each in bundles), rows, budget)


def _confirm(rows: int, qualifier: str, confirmed: bool, budget: Budget) -> None:
    if rows <= _MOST_ROWS_UNCONFIRMED:
        return
    size = f"{qualifier}{rows:,} rows ({in_bytes(rows * _CSV_BYTES_PER_ROW)} or so as CSV)"
    if not confirmed:
        raise OptionError(f"this export has {size}: add --yes if you mean it")
    budget.listener.say(f"Exporting {size}.")


def _sheet(
    table: Table, parts: Iterable[dict[str, Array]], about: int | None, budget: Budget
) -> Sheet:
    columns = columns_of(EXPORTED, table.variant)

    def rows() -> Iterator[Row]:
        with (
            explaining_compiles(budget.listener),
            budget.progress("exporting", about, "rows") as advance,
        ):
            for part in parts:
                yield from zip(*(part[column.name].tolist() for column in columns), strict=True)
                advance(len(part["path"]))

    return Sheet(columns, rows())
