"""Checking a table: every row must follow from the rows of its children.

To keep within a memory limit, the rows are cut into windows. Each window's classes are expanded
once for every window that their children may lie in.
"""

from typing import NamedTuple

import numpy as np

from holdline_cli._analysis.assess import assess, each, grundy_bits, merits_of
from holdline_cli._analysis.verify_readable import verify_readable
from holdline_cli._engine.expand import Scratch, child_keys, children
from holdline_cli._engine.index import RowIndex
from holdline_cli._game.rules import grundy_before, moves_left_before
from holdline_cli._support import machine
from holdline_cli._support.arrays import Array, reduce_groups, spans
from holdline_cli._support.errors import FileError
from holdline_cli._support.progress import Advance, progress
from holdline_cli._support.workers import Workers
from holdline_cli._table.table import ROWS_PER_BLOCK, Table, layers_of

_DEFAULT_MEMORY = 2 * 10**9
_MEMORY_PER_ROW = {"misere": 14, "normal": 23}


class _Evidence(NamedTuple):
    """What the children seen so far say about each row of one block."""

    best_merit: Array
    children_found: Array
    grundies: Array


def verify_table(table: Table, threads: int | None, memory: str | int | None) -> None:
    limit = machine.memory_limit(memory, _DEFAULT_MEMORY)
    per_block = ROWS_PER_BLOCK * _MEMORY_PER_ROW[table.variant.rules]
    machine.check_memory(per_block + machine.MEMORY_PER_THREAD, limit, "checking a table")
    spare = limit - machine.BASE_MEMORY
    threads = machine.threads_within(threads, (spare - per_block) / 4)
    blocks_at_once = (spare - threads * machine.MEMORY_PER_THREAD) // per_block
    _verify_order(table)
    blocks = range(table.file.block_count)
    windows = [blocks[span] for span in spans(len(blocks), blocks_at_once)]
    work = sum(place * _row_count(table, window) for place, window in enumerate(windows, 1))
    with (
        Workers(threads) as workers,
        progress("checking logic", work, "rows") as advance,
    ):
        for place, window in enumerate(windows, 1):
            _WindowCheck(table, window, workers).run(windows[:place], advance)
    _verify_summary(table)
    if table.is_readable:
        verify_readable(table)


def _row_count(table: Table, window: range) -> int:
    return table.file.block_starts[window.stop] - table.file.block_starts[window.start]


def _verify_order(table: Table) -> None:
    last = (-1, -1)
    with progress("checking for damage", table.file.rows, "rows") as advance:
        for number, first_key in enumerate(table.first_keys):
            keys, moves_left, grundy = table.block(number)
            layers = layers_of(keys)
            in_order = last < (layers[0], keys[0]) and (np.diff(keys) > 0).all()
            if not in_order or keys[0] != first_key or (layers != layers[0]).any():
                raise table.file.failed(f"the rows of block {number + 1} are out of order")
            if keys[0] < 0 or ((moves_left | grundy).view(np.uint8) > 63).any():
                raise table.file.failed(f"block {number + 1} holds numbers out of range")
            last = (layers[0], keys[-1])
            advance(len(keys))


def _verify_summary(table: Table) -> None:
    moved = children(np.array([table.variant.empty_board]), table.variant)
    found = assess(moved.starts, table.look_up(moved.keys), moved.counts, table.variant.misere)
    grundy = None if table.variant.misere else found.grundy[0]
    if (found.moves_left[0], grundy) != (table.summary.moves_left, table.summary.grundy):
        raise table.file.failed("the value of the empty board does not follow from the openings")


class _WindowCheck:
    def __init__(self, table: Table, window: range, workers: Workers) -> None:
        self._table, self._window, self._workers = table, window, workers
        self._scratch = Scratch()
        self._evidence: dict[int, _Evidence] = {}

    def run(self, windows_below: list[range], advance: Advance) -> None:
        """The last of the windows is this one."""
        for below in windows_below:
            self._gather_from(below, advance)

    def _gather_from(self, below: range, advance: Advance) -> None:
        table, moves_left, grundy = self._table, [], []

        def keys_of(number: int) -> Array:
            block = table.block(number)
            moves_left.append(block.moves_left)
            grundy.append(block.grundy)
            return block.keys

        index = RowIndex(map(keys_of, below), _row_count(table, below))
        # An absent child's row is -1, so it takes the last entry, which changes nothing.
        merits = np.concatenate(
            [*(merits_of(left, table.variant.misere) for left in moves_left), [np.int8(-1)]]
        )
        grundies = None if table.variant.misere else np.concatenate([*grundy, [np.int8(63)]])
        del moves_left[:], grundy[:]

        def gather(number: int) -> int:
            keys, counts = child_keys(table.block(number).keys, table.variant, self._scratch)
            rows = index.find(keys, self._scratch)
            self._add(number, _evidence(rows, counts, merits, grundies))
            if below == self._window:
                self._conclude(number, counts)
            return len(counts)

        self._workers.run(gather, self._window, advance)

    def _add(self, number: int, new: _Evidence) -> None:
        old = self._evidence.setdefault(number, new)
        if old is not new:
            np.maximum(old.best_merit, new.best_merit, out=old.best_merit)
            old.children_found[:] += new.children_found
            old.grundies[:] |= new.grundies

    def _conclude(self, number: int, counts: Array) -> None:
        block, evidence = self._table.block(number), self._evidence.pop(number)
        if (lacking := evidence.children_found != counts).any():
            raise self._fault(number, lacking.argmax(), "leads to a position that has no row")
        expected = {"moves_left": each(moves_left_before, evidence.best_merit)}
        if not self._table.variant.misere:
            expected["grundy"] = each(grundy_before, evidence.grundies)
        for name, values in expected.items():
            if (wrong := values != getattr(block, name)).any():
                row = wrong.argmax()
                cause = (
                    f"has {name} {getattr(block, name)[row]}, but its children give {values[row]}"
                )
                raise self._fault(number, row, cause)

    def _fault(self, number: int, row: np.intp, cause: str) -> FileError:
        return self._table.file.failed(
            f"row {self._table.file.block_starts[number] + row + 1:,} {cause}"
        )


def _evidence(rows: Array, counts: Array, merits: Array, grundies: Array | None) -> _Evidence:
    bits = np.zeros(0, np.int64)
    if grundies is not None:
        bits = reduce_groups(np.bitwise_or, grundy_bits(grundies[rows]), counts, 0)
    return _Evidence(
        reduce_groups(np.maximum, merits[rows], counts, -1),
        reduce_groups(np.add, (rows >= 0).view(np.int8), counts, 0),
        bits,
    )
