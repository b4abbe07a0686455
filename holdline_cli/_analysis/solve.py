"""Solving a whole game into a table: check that it fits, run both passes, write the file."""

import shutil
from pathlib import Path

import numpy as np

from holdline_cli._analysis.estimates import class_estimate, rounded
from holdline_cli._analysis.readable import add_readable_rows
from holdline_cli._engine.solve.checkpoint import FILE_PATTERNS, Checkpoint
from holdline_cli._engine.solve.discover import Discovery
from holdline_cli._engine.solve.evaluate import Evaluation
from holdline_cli._engine.solve.expand import children
from holdline_cli._engine.solve.values import Values
from holdline_cli._game.bitboard.keys import MOST_DOTS
from holdline_cli._game.variant import Variant
from holdline_cli._store.guard import check_replaceable
from holdline_cli._store.table import MOST_READABLE_ROWS, Rows, Summary, writing_table
from holdline_cli._support import machine
from holdline_cli._support.arrays import Array
from holdline_cli._support.errors import FileError, LimitError
from holdline_cli._support.files import reason, remove_drafts
from holdline_cli._support.locking import working_folder
from holdline_cli._support.progress import progress
from holdline_cli._support.text import in_bytes
from holdline_cli._support.version import VERSION
from holdline_cli._support.workers import Workers

_MEMORY_PER_CLASS = 16
_MEMORY_PER_READABLE_CLASS = 400
_DISK_PER_CLASS = 18


def solve(
    variant: Variant,
    target: Path,
    threads: int | None = None,
    memory: str | int | None = None,
    keep_existing: bool = False,
) -> None:
    """Write the table to `target`, resuming from the checkpoint beside it if there is one."""
    limit = machine.memory_limit(memory)
    threads = machine.threads_within(
        threads, _spare_memory(variant, class_estimate(variant), limit)
    )
    check_replaceable(target, by="table")
    if target.exists() and not target.is_file():
        raise FileError(f"cannot write a table to {target}: it is not an ordinary file")
    folder = target.with_name(f"{target.name}.checkpoint")
    try:
        with working_folder(folder, FILE_PATTERNS, f"Waiting for another solve of {target}."):
            if keep_existing and target.exists():
                return
            remove_drafts(target)
            checkpoint = Checkpoint(folder, f"{variant}, holdline {VERSION}")
            _check_disk(variant, folder, checkpoint)
            with Workers(threads) as workers:
                _solve(variant, target, checkpoint, workers, limit)
    except OSError as error:
        raise FileError(f"cannot write {target}: {reason(error)}") from error


def _solve(
    variant: Variant, target: Path, checkpoint: Checkpoint, workers: Workers, limit: int
) -> None:
    openings = children(np.array([variant.empty_board]), variant).keys.copy()
    with progress("1/2 finding classes", rounded(class_estimate(variant)), "classes") as advance:
        rows = Discovery(variant, checkpoint, workers).run(openings, advance)
    _spare_memory(variant, rows, limit)  # again, now that the count is known
    readable = rows <= MOST_READABLE_ROWS
    held: list[Rows] = []  # readable rows wait for the paths, which need every value
    with (
        progress("2/2 solving and writing", rows, "classes") as advance,
        writing_table(target, variant, readable) as writer,
    ):

        def emit(keys: Array, values: Values) -> None:
            (held.append if readable else writer.add)(Rows(keys, values.moves_left, values.grundy))
            advance(len(keys))

        evaluation = Evaluation(variant, checkpoint, workers)
        evaluation.run(emit)
        if readable:
            add_readable_rows(writer, held, variant)
        root = evaluation.before(openings)
        grundy = None if variant.misere else int(root.grundy[0])
        writer.finish(Summary(int(root.moves_left[0]), grundy, root.games(0)))


def _spare_memory(variant: Variant, classes: float, limit: int) -> float:
    """What is left for threads. A board that does not fit with one is refused."""
    per_class = _MEMORY_PER_READABLE_CLASS if classes <= MOST_READABLE_ROWS else _MEMORY_PER_CLASS
    need = machine.BASE_MEMORY + machine.MEMORY_PER_THREAD + per_class * classes
    estimate = f"solving {variant.size} needs about {in_bytes(need)} of memory"
    instead = f"`holdline prove {variant.options}` finds the winner without a table"
    if variant.dot_count > MOST_DOTS:
        raise LimitError(f"{estimate}; tables go up to {MOST_DOTS} dots. {instead}")
    if need > limit:
        raise LimitError(
            f"{estimate}, and the limit is {in_bytes(limit)}. Raise it with --memory, or {instead}"
        )
    return limit - need + machine.MEMORY_PER_THREAD


def _check_disk(variant: Variant, folder: Path, checkpoint: Checkpoint) -> None:
    need = _DISK_PER_CLASS * class_estimate(variant) - checkpoint.size
    if need > (free := shutil.disk_usage(folder).free):
        raise FileError(
            f"solving {variant.size} needs about {in_bytes(need)} more in {folder.parent}, "
            f"which has {in_bytes(free)} free. Make room, or use -o to name a file on another disk"
        )
