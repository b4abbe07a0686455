"""Checking a table: every row must follow from the rows of its children.

To keep within a memory limit, the rows are cut into windows. Each window's classes are expanded
once for every window that their children may lie in.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from holdline_cli._analysis.assess import assess, each, grundy_bits, merits_of
from holdline_cli._analysis.verify_readable import verify_readable
from holdline_cli._engine.solve.expand import Scratch, child_keys, children
from holdline_cli._engine.solve.index import ABSENT, RowIndex
from holdline_cli._game.bitboard.rules import LONGEST_GAME, grundy_before, moves_left_before
from holdline_cli._store.table import ROWS_PER_BLOCK, Rows, Table, layers_of
from holdline_cli._support import machine
from holdline_cli._support.arrays import Array, reduce_groups, spans
from holdline_cli._support.errors import FileError
from holdline_cli._support.progress import Advance, progress
from holdline_cli._support.workers import Workers

_DEFAULT_MEMORY = 2 * 10**9
_MEMORY_PER_ROW = {"misere": 14, "normal": 23}


class _Evidence(NamedTuple):
    """What the children seen so far say about each row of one block."""

    best_merit: Array
    children_found: Array
    grundies: Array

    def joined(self, other: "_Evidence | None") -> "_Evidence":
        if other is None:
            return self
        return _Evidence(
            np.maximum(self.best_merit, other.best_merit),
            self.children_found + other.children_found,
            self.grundies | other.grundies,
        )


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
        for place in range(1, len(windows) + 1):
            _verify_window(table, windows[:place], workers, advance)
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
            if keys[0] < 0 or ((moves_left | grundy).view(np.uint8) > LONGEST_GAME).any():
                raise table.file.failed(f"block {number + 1} holds numbers out of range")
            last = (layers[0], keys[-1])
            advance(len(keys))


def _verify_summary(table: Table) -> None:
    moved = children(np.array([table.variant.empty_board]), table.variant)
    found = assess(moved.starts, table.look_up(moved.keys), moved.counts, table.variant.misere)
    grundy = None if table.variant.misere else found.grundy[0]
    if (found.moves_left[0], grundy) != (table.summary.moves_left, table.summary.grundy):
        raise table.file.failed("the value of the empty board does not follow from the openings")


class _Window:
    """Some consecutive blocks, held in memory to be looked up as children."""

    def __init__(self, table: Table, blocks: range) -> None:
        self._misere, rows = table.variant.misere, _row_count(table, blocks)
        # An absent child's row is -1, so it gets these last entries, which change nothing.
        self._merits = np.full(rows + 1, -1, np.int8)
        self._grundies = np.full(1 if self._misere else rows + 1, LONGEST_GAME, np.int8)
        self._index = RowIndex(self._load(table, blocks), rows)

    def _load(self, table: Table, blocks: range) -> Iterator[Array]:
        """Keep each block's values, and give its keys."""
        span = slice(0, 0)
        for keys, moves_left, grundy in map(table.block, blocks):
            span = slice(span.stop, span.stop + len(keys))
            self._merits[span] = merits_of(moves_left, self._misere)
            if not self._misere:
                self._grundies[span] = grundy
            yield keys

    def evidence(self, children: Array, counts: Array, scratch: Scratch) -> _Evidence:
        rows, grundies = self._index.find(children, scratch), np.zeros(0, np.int64)
        if not self._misere:
            grundies = reduce_groups(np.bitwise_or, grundy_bits(self._grundies[rows]), counts, 0)
        return _Evidence(
            reduce_groups(np.maximum, self._merits[rows], counts, -1),
            reduce_groups(np.add, (rows != ABSENT).view(np.int8), counts, 0),
            grundies,
        )


def _verify_window(table: Table, windows: list[range], workers: Workers, advance: Advance) -> None:
    """Check the last of the windows, whose children may lie in any of them."""
    evidence: dict[int, _Evidence] = {}
    scratch = Scratch()

    def gather(window: _Window, is_last: bool, number: int) -> int:
        block = table.block(number)
        keys, counts = child_keys(block.keys, table.variant, scratch)
        evidence[number] = window.evidence(keys, counts, scratch).joined(evidence.get(number))
        if is_last:
            _conclude(table, number, block, evidence.pop(number), counts)
        return len(counts)

    for blocks in windows:
        is_last = blocks == windows[-1]
        workers.run(partial(gather, _Window(table, blocks), is_last), windows[-1], advance)


def _conclude(table: Table, number: int, block: Rows, evidence: _Evidence, counts: Array) -> None:
    def fault(row: np.intp, cause: str) -> FileError:
        return table.file.failed(f"row {table.file.block_starts[number] + row + 1:,} {cause}")

    if (lacking := evidence.children_found != counts).any():
        raise fault(lacking.argmax(), "leads to a position that has no row")
    expected = {"moves_left": each(moves_left_before, evidence.best_merit)}
    if not table.variant.misere:
        expected["grundy"] = each(grundy_before, evidence.grundies)
    for name, values in expected.items():
        stored = getattr(block, name)
        if (wrong := values != stored).any():
            row = wrong.argmax()
            raise fault(row, f"has {name} {stored[row]}, but its children give {values[row]}")
