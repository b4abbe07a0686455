"""Building a table: check that it fits, run both passes of retrograde analysis, write the file."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from holdline_cli._engine.code_cache import SOURCE_DIGEST
from holdline_cli._engine.compiler import explaining_compiles
from holdline_cli._engine.retrograde.checkpoint import FILE_PATTERNS, Checkpoint
from holdline_cli._engine.retrograde.discover import Discovery
from holdline_cli._engine.retrograde.evaluate import Evaluation, Values
from holdline_cli._engine.retrograde.expand import opening_keys
from holdline_cli._game.variant import BOARDS_WITH_TABLES, Variant
from holdline_cli._solver.walk import Walk
from holdline_cli._store.places import check_target, make_home_folder, stored_table, temporary_table
from holdline_cli._store.table import (
    MOST_READABLE_ROWS,
    READABLE_COLUMNS,
    Summary,
    TableRows,
    TableWriter,
    writing_table,
)
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, LimitError, NowhereToWriteError
from holdline_cli._support.files import check_writable, write_errors
from holdline_cli._support.locking import working_folder
from holdline_cli._support.machine import ENGINE_MEMORY, MEMORY_PER_THREAD, Resources
from holdline_cli._support.text import in_bytes
from holdline_cli._support.workers import Workers

_MEMORY_PER_CLASS = 16
_MEMORY_PER_READABLE_CLASS = 400
_DISK_PER_CLASS = 18

# The most by which `class_estimate` is out, on boards of 18 to 36 dots that are three or more wide.
ERROR = 0.15


def build_table(
    variant: Variant,
    target: Path,
    resources: Resources,
    budget: Budget,
    keep_existing: bool = False,
) -> None:
    """Write the table to `target`, resuming from the checkpoint beside it if there is one."""
    resources = resources._replace(memory=resources.memory_limit())
    threads = resources.thread_count(_spare_memory(variant, resources))
    with write_errors(target):
        if target.exists() and not target.is_file():
            raise FileError(f"cannot write a table to {target}: it is not an ordinary file")
        check_target(target, "table")
        folder = target.with_name(f"{target.name}.checkpoint")
        waiting = f"Waiting for another solve of {target}."
        with working_folder(folder, FILE_PATTERNS, budget, waiting):
            if keep_existing and target.exists():
                return
            checkpoint = Checkpoint(folder, f"{variant}, engine {SOURCE_DIGEST}", budget.listener)
            _check_disk(variant, folder, checkpoint)
            with Workers(threads) as workers, explaining_compiles(budget.listener):
                estimate = rounded(class_estimate(variant))
                with budget.progress("1/2 finding classes", estimate, "classes") as advance:
                    rows = Discovery(variant, checkpoint, workers).run(
                        opening_keys(variant), advance
                    )
                _spare_memory(variant, resources, rows)  # again, now that the count is known
                _write(variant, target, Evaluation(variant, checkpoint, workers), rows, budget)


def build_table_unasked(
    variant: Variant, resources: Resources, budget: Budget, owner: object
) -> Path:
    """Store a small table, or failing that, put it in a folder that lasts as long as `owner`."""
    target = stored_table(variant)
    _spare_memory(variant, resources)  # refuses before anything is announced
    try:
        make_home_folder()
        check_writable(target)
        budget.listener.say(f"Building the table for {variant}, once, in {target.parent}.")
        build_table(variant, target, resources, budget, keep_existing=True)
    except FileError as refusal:
        budget.listener.say(f"Solving {variant} without keeping its table: {refusal}.")
        try:
            target = temporary_table(variant, owner)
            build_table(variant, target, resources, budget)
        except (OSError, FileError) as error:
            raise NowhereToWriteError(str(refusal)) from error
    return target


def _write(
    variant: Variant, target: Path, evaluation: Evaluation, rows: int, budget: Budget
) -> None:
    readable = rows <= MOST_READABLE_ROWS
    held: list[TableRows] = []  # readable rows wait for the paths, which need every value
    with (
        budget.progress("2/2 solving and writing", rows, "classes") as advance,
        writing_table(target, variant, readable) as writer,
    ):
        keep = held.append if readable else writer.add

        def emit(keys: Array, values: Values) -> None:
            keep(TableRows(keys, values.moves_left, values.grundy))
            advance(len(keys))

        evaluation.run(emit)
        if readable:
            _add_readable_rows(writer, held, variant, budget)
        root = evaluation.before(opening_keys(variant))
        grundy = None if variant.misere else int(root.grundy[0])
        writer.finish(Summary(int(root.moves_left[0]), grundy, root.games(0)))


def _add_readable_rows(
    writer: TableWriter, runs: Sequence[TableRows], variant: Variant, budget: Budget
) -> None:
    """Write a table's rows, each with a path to its class and the answer there."""
    rows = TableRows(*map(np.concatenate, zip(*runs, strict=True)))
    by_key = np.argsort(rows.keys)
    sorted_keys = rows.keys[by_key]

    def places(keys: Array) -> Array:
        found: Array = by_key[sorted_keys.searchsorted(keys)]
        return found

    texts = {name: np.empty(len(by_key), object) for name in READABLE_COLUMNS}
    walk = Walk(variant)
    for bundle in walk.distinct(lambda moved: moved.keys):
        budget.check_cancelled()
        described = walk.described(bundle, lambda keys: rows.take(places(keys)))
        own_places = places(bundle.keys)
        for name, column in texts.items():
            column[own_places] = described[name]
    first = 0
    for run in runs:
        span = slice(first, first + len(run.keys))
        writer.add(run, {name: column[span].tolist() for name, column in texts.items()})
        first = span.stop


def _spare_memory(variant: Variant, resources: Resources, classes: int | None = None) -> float:
    """The bytes that are left for threads. A board that does not fit with one thread is refused."""
    instead = f"`holdline prove {variant.options}` finds the winner without a table"
    if not variant.fits_a_table:
        raise LimitError(f"tables are for {BOARDS_WITH_TABLES}, not {variant.size}. {instead}")
    estimate = class_estimate(variant)
    limit = resources.memory_limit() - resources.reserved
    need = _memory_for(classes or estimate)
    if need <= limit:
        return limit - need + MEMORY_PER_THREAD
    enough = max(need, _memory_for(estimate * (1 + ERROR)))  # even if the estimate is too low
    job = f"solving {variant.size}"
    raise LimitError(f"{resources.too_little(enough, job, resources.memory_limit())}, or {instead}")


def _memory_for(classes: float) -> float:
    per_class = _MEMORY_PER_READABLE_CLASS if classes <= MOST_READABLE_ROWS else _MEMORY_PER_CLASS
    return ENGINE_MEMORY + MEMORY_PER_THREAD + per_class * classes


def _check_disk(variant: Variant, folder: Path, checkpoint: Checkpoint) -> None:
    need = _DISK_PER_CLASS * class_estimate(variant) - checkpoint.size
    if need > (free := shutil.disk_usage(folder).free):
        raise FileError(
            f"solving {variant.size} needs about {in_bytes(need, math.ceil)} more in "
            f"{folder.parent}, which has {in_bytes(free, math.floor)} free. Make room, or use -o "
            "to name a file on another disk"
        )


def class_estimate(variant: Variant) -> float:
    # A square board has twice the symmetry.
    return _fit(variant, 0.7247, 0.9535, 6.057) / (2 if variant.width == variant.height else 1)


def position_estimate(variant: Variant) -> float:
    return _fit(variant, 1.175, 0.97, 3.37)


def rounded(estimate: float) -> int:
    """An estimate to two digits, so that it does not pass for a count."""
    return round(round(estimate), 1 - int(math.log10(max(estimate, 1))))


def _fit(variant: Variant, per_dot: float, per_side: float, base: float) -> float:
    sides = variant.width + variant.height
    return math.exp(per_dot * variant.dot_count - per_side * sides + base)
