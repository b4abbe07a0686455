"""Checking a table: every row must follow from the rows of its children.

To keep within a memory limit, the rows are cut into windows. Each window's classes are expanded
once for every window that their children may lie in.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.compiler import explaining_compiles
from holdline_cli._engine.retrograde.expand import Scratch, child_keys
from holdline_cli._engine.retrograde.index import ABSENT, RowIndex
from holdline_cli._game.bitboard.rules import grundy_before, moves_left_before
from holdline_cli._game.game_state import GameState
from holdline_cli._solver.sources.table import TableSource, move_scores
from holdline_cli._store.table import READABLE_COLUMNS, ROWS_PER_BLOCK, Table, TableRows, layers_of
from holdline_cli._support.arrays import Array, reduce_groups, spans
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, PathError
from holdline_cli._support.listener import Advance
from holdline_cli._support.machine import ENGINE_MEMORY, MEMORY_PER_THREAD, Resources
from holdline_cli._support.workers import Workers

_DEFAULT_MEMORY = 2 * 10**9
_NO_GRUNDY = 63  # the last bit of a set of values, which no class is large enough to have
_MEMORY_PER_ROW = {"misere": 14, "normal": 23}


class _FromChildren(NamedTuple):
    """What the children seen so far say about each row of one block."""

    best_score: Array
    children_found: Array
    grundies: Array

    def joined(self, other: "_FromChildren | None") -> "_FromChildren":
        if other is None:
            return self
        return _FromChildren(
            np.maximum(self.best_score, other.best_score),
            self.children_found + other.children_found,
            self.grundies | other.grundies,
        )


def check_table(table: Table, resources: Resources, budget: Budget) -> None:
    per_block = ROWS_PER_BLOCK * _MEMORY_PER_ROW[table.variant.rules]
    least = ENGINE_MEMORY + table.memory + MEMORY_PER_THREAD + per_block
    spare = resources.spare_memory(least, "checking this table", _DEFAULT_MEMORY)
    threads = resources.thread_count((spare + MEMORY_PER_THREAD) / 4)
    blocks_at_once = 1 + (spare - (threads - 1) * MEMORY_PER_THREAD) // per_block
    _check_order(table, budget)
    blocks = range(table.parquet.block_count)
    windows = [blocks[span] for span in spans(len(blocks), blocks_at_once)]
    work = sum(place * _row_count(table, window) for place, window in enumerate(windows, 1))
    with (
        explaining_compiles(budget.listener),
        Workers(threads) as workers,
        budget.progress("checking logic", work, "rows") as advance,
    ):
        for place in range(1, len(windows) + 1):
            _check_window(table, windows[:place], workers, advance)
    table.start_values(GameState.start(table.variant))  # which checks them
    if table.is_readable:
        _check_readable(table, resources, budget)


def _row_count(table: Table, window: range) -> int:
    return table.parquet.block_starts[window.stop] - table.parquet.block_starts[window.start]


def _check_order(table: Table, budget: Budget) -> None:
    last = (-1, -1)
    with budget.progress("checking for damage", table.parquet.rows, "rows") as advance:
        for number, first_key in enumerate(table.first_keys):
            keys = table.block(number).keys
            layers = layers_of(keys)
            in_order = last < (layers[0], keys[0]) and (keys[1:] > keys[:-1]).all()
            if not in_order or keys[0] != first_key or (layers != layers[0]).any():
                raise table.parquet.failed(f"the rows of block {number + 1} are out of order")
            last = (layers[0], keys[-1])
            advance(len(keys))


class _Window:
    """Some consecutive blocks, held in memory to be looked up as children."""

    def __init__(self, table: Table, blocks: range) -> None:
        self._misere = table.variant.misere
        rows = _row_count(table, blocks)
        # An absent child's row is -1, so it gets these last entries, which change nothing.
        self._move_scores = np.append(move_scores(table.variant), np.int16(-1))
        self._moves_left = np.full(rows + 1, -1, np.int8)
        self._grundies = np.full(1 if self._misere else rows + 1, _NO_GRUNDY, np.int8)
        self._index = RowIndex(self._load(table, blocks), rows)

    def _load(self, table: Table, blocks: range) -> Iterator[Array]:
        """Keep each block's values, and give its keys."""
        span = slice(0, 0)
        for keys, moves_left, grundy in map(table.block, blocks):
            span = slice(span.stop, span.stop + len(keys))
            self._moves_left[span] = moves_left
            if not self._misere:
                self._grundies[span] = grundy
            yield keys

    def evidence(self, children: Array, counts: Array, scratch: Scratch) -> _FromChildren:
        rows = self._index.find(children, scratch)
        grundies = np.zeros(0, np.int64)
        if not self._misere:
            reached = self._grundies[rows]
            grundies = reduce_groups(np.bitwise_or, 1 << reached.astype(np.int64), counts, 0)
        return _FromChildren(
            reduce_groups(np.maximum, self._move_scores[self._moves_left[rows]], counts, -1),
            reduce_groups(np.add, (rows != ABSENT).view(np.int8), counts, 0),
            grundies,
        )


def _check_window(table: Table, windows: list[range], workers: Workers, advance: Advance) -> None:
    """Check the last of the windows, whose children may lie in any of them."""
    evidence: dict[int, _FromChildren] = {}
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


def _conclude(
    table: Table, number: int, block: TableRows, evidence: _FromChildren, counts: Array
) -> None:
    if (lacking := evidence.children_found != counts).any():
        raise _fault(table, number, lacking.argmax(), "leads to a position that has no row")
    expected = {"moves_left": _each(moves_left_before, evidence.best_score)}
    if not table.variant.misere:
        expected["grundy"] = _each(grundy_before, evidence.grundies)
    for name, values in expected.items():
        stored = getattr(block, name)
        if (wrong := values != stored).any():
            row = wrong.argmax()
            cause = f"has {name} {stored[row]}, but its children give {values[row]}"
            raise _fault(table, number, row, cause)


def _fault(table: Table, block: int, row: int | np.intp, cause: str) -> FileError:
    return table.parquet.failed(f"row {table.parquet.block_starts[block] + row + 1:,} {cause}")


def _each(rule: Callable[[int], int], values: Array) -> Array:
    """Apply a rule to an array of few distinct values, calling it once for each."""
    distinct, places = np.unique(values, return_inverse=True)
    applied: Array = np.array([rule(value) for value in distinct.tolist()])[places]
    return applied


def _check_readable(table: Table, resources: Resources, budget: Budget) -> None:
    """Replay the path of each row with the plain rules, and compare what people would read."""
    source = TableSource(table, resources)
    with budget.progress("replaying paths", table.parquet.rows, "rows") as advance:
        for number in range(table.parquet.block_count):
            block = table.block(number)
            texts = table.parquet.texts(number, READABLE_COLUMNS)
            for span in spans(len(block.keys), source.paths_at_once):
                positions = [_replayed(table, path) for path in texts["path"][span]]
                found = positions, table.keys_of(positions), source.best_moves(positions, budget)
                for row, (position, key, best) in enumerate(zip(*found, strict=True), span.start):
                    length = len(position.moves) + int(block.moves_left[row])
                    expected = {
                        "path": texts["path"][row] if key == block.keys[row] else None,
                        "to_move": position.to_move,
                        "winner": table.variant.winner_after(length),
                        "best_move": best and best.name(),
                    }
                    for name, text in expected.items():
                        if texts[name][row] != text:
                            raise _fault(table, number, row, f"has a wrong {name}")
                advance(len(positions))


def _replayed(table: Table, path: str | None) -> GameState:
    try:
        position = GameState.start(table.variant).play(path or "")
    except PathError as error:
        raise table.parquet.failed(f"a row has a wrong path: {error}") from error
    if not position.moves:
        raise table.parquet.failed("a row has no path")
    return position
