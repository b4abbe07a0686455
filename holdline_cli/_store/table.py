"""The table, or tablebase: the value of every class, in order of layer and then of key."""

import contextlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from holdline_cli._game.bitboard.classes import class_of
from holdline_cli._game.bitboard.grid import NARROW
from holdline_cli._game.bitboard.keys import (
    DETAIL_BITS,
    ENDS_BITS,
    MOST_DOTS,
    NO_KEY,
    layer_of,
    pack,
)
from holdline_cli._game.bitboard.layout import frame_of
from holdline_cli._game.bitboard.rules import values_before
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._store import container
from holdline_cli._store.container import Container, Texts, is_within
from holdline_cli._support.arrays import Array, run_starts, spans

FORMAT_VERSION = 1
READABLE_COLUMNS = ("path", "to_move", "winner", "best_move")
MOST_READABLE_ROWS = 10**6
ROWS_PER_BLOCK = 1 << 15

_BLOCKS_IN_MEMORY = 128
_MEMORY_PER_KEPT_ROW = 16
_FOOTER_PER_BLOCK = 4000


class TableRows(NamedTuple):
    """Keys and their values. Under misère rules the Grundy values mean nothing."""

    keys: Array
    moves_left: Array
    grundy: Array

    def take(self, which: Array | slice) -> "TableRows":
        return TableRows(*(column[which] for column in self))


class Summary(NamedTuple):
    """What holds for the empty board, which has no row."""

    moves_left: int
    grundy: int | None
    games: int


class TableWriter:
    def __init__(self, writer: container.Writer, variant: Variant) -> None:
        self._writer = writer
        self._types = _number_types(variant)
        self._first_keys: list[int] = []

    def add(self, rows: TableRows, texts: Texts | None = None) -> None:
        """Add the next rows, which lie in one layer."""
        for span in spans(len(rows.keys), ROWS_PER_BLOCK):
            keys, moves_left, grundy = rows.take(span)
            numbers = {"board": keys >> ENDS_BITS, "ends": keys & (1 << ENDS_BITS) - 1}
            numbers |= {"moves_left": moves_left, "grundy": grundy}
            self._writer.add(
                {name: numbers[name].astype(alias) for name, alias in self._types.items()},
                {name: column[span] for name, column in (texts or {}).items()},
            )
            self._first_keys.append(int(keys[0]))

    def finish(self, summary: Summary) -> None:
        self._writer.facts |= summary._asdict() | {"first_keys": self._first_keys}


@contextlib.contextmanager
def writing_table(path: Path, variant: Variant, readable: bool) -> Iterator[TableWriter]:
    columns = _column_types(variant, readable)
    with container.writing(path, "table", FORMAT_VERSION, variant, columns) as writer:
        yield TableWriter(writer, variant)


class Table:
    def __init__(self, file: Container) -> None:
        self.parquet = file
        self.variant = file.variant
        file.check_columns(*(list(_column_types(self.variant, each)) for each in (True, False)))
        if not self.variant.fits_a_table:
            raise file.damaged(f"no table has the size {self.variant.size}")
        self.summary = _summary_of(file)
        self.first_keys = np.array(file.fact("first_keys", self._are_first_keys), np.int64)
        self._block_layers = layers_of(self.first_keys)
        self._layer_starts = self._block_layers.searchsorted(range(MOST_DOTS + 2)).tolist()
        self._cached_block = lru_cache(_BLOCKS_IN_MEMORY)(self.block)

    @property
    def is_readable(self) -> bool:
        return READABLE_COLUMNS[0] in self.parquet.columns

    @property
    def stays_in_memory(self) -> bool:
        """Whether no block is ever read twice."""
        return self.parquet.block_count <= _BLOCKS_IN_MEMORY

    @property
    def memory(self) -> int:
        """The most bytes that look-ups hold: the footer, and the cached blocks after the first."""
        kept = max(min(self.parquet.rows, _BLOCKS_IN_MEMORY * ROWS_PER_BLOCK) - ROWS_PER_BLOCK, 0)
        return _MEMORY_PER_KEPT_ROW * kept + _FOOTER_PER_BLOCK * self.parquet.block_count

    def start_values(self, start: GameState) -> tuple[int, int]:
        """The `moves_left` and the Grundy value before a first line, from the rows after it."""
        _, moves_left, grundy = self.look_up(self.keys_of(start.children()))
        found = values_before(moves_left.tolist(), grundy.tolist(), self.variant.misere)
        stated = found[0], None if self.variant.misere else found[1]
        if not start.is_set_up and self.summary[:2] != stated:
            raise self.parquet.damaged(
                "the value of the empty board does not follow from the openings"
            )
        return found

    def holds(self, position: GameState) -> bool:
        """Whether it has the rows to answer for a position. Then it has all that follow, too."""
        keys = self.keys_of(position.children() if position.awaits_first_line else [position])
        return NO_KEY not in keys and all(
            _places_in(self._cached_block(number), keys[wanted]) is not None
            for number, wanted in self._places_by_block(keys)
        )

    def keys_of(self, positions: Iterable[GameState]) -> Array:
        """The positions' keys, by the uncompiled rules. None may await its first line."""
        frame = frame_of(self.variant)
        return np.array(
            [pack(class_of(NARROW, each.bitboard), frame) for each in positions], np.int64
        )

    def block(self, number: int) -> TableRows:
        numbers = self.parquet.numbers(number, _number_types(self.variant))
        keys = numbers["board"] << ENDS_BITS | numbers["ends"]
        moves_left = numbers["moves_left"]
        # A move uses up a dot, and one of a class's dots is an end.
        most = max(int(self._block_layers[number]) - 1, 0)
        for name, least in (("moves_left", min(most, 1)), ("grundy", 0)):
            values = numbers.get(name, moves_left)
            if (wrong := (values < least) | (values > most)).any():
                row = self.parquet.block_starts[number] + wrong.argmax() + 1
                value = values[wrong][0]
                raise self.parquet.damaged(f"row {row:,} has {name} {value}, which is impossible")
        return TableRows(keys, moves_left, numbers.get("grundy", moves_left))

    def look_up(self, keys: Array) -> TableRows:
        """The rows of any keys, reading each block that they need once."""
        return self.locate(keys)[0]

    def locate(self, keys: Array) -> tuple[TableRows, Array]:
        """`look_up`, with the number of each row."""
        found = TableRows(keys, np.empty(len(keys), np.int8), np.empty(len(keys), np.int8))
        row_numbers = np.empty(len(keys), np.int64)
        for number, wanted in self._places_by_block(keys):
            block = self._cached_block(number)
            if (places := _places_in(block, keys[wanted])) is None:
                raise self.parquet.damaged("a position has no row")
            found.moves_left[wanted] = block.moves_left[places]
            found.grundy[wanted] = block.grundy[places]
            row_numbers[wanted] = self.parquet.block_starts[number] + places
        return found, row_numbers

    def _are_first_keys(self, keys: Any) -> bool:
        """Whether there is a key for each block, in order, from the finished game on."""
        ranks = [(layer_of(key), key) for key in keys if is_within(key, 0, 2**63 - 1)]
        is_whole = len(ranks) == len(keys) == self.parquet.block_count and keys[0] == 0
        fits = is_whole and ranks[-1][0] <= self.variant.dot_count
        return fits and all(first < second for first, second in pairwise(ranks))

    def _places_by_block(self, keys: Array) -> Iterator[tuple[int, Array]]:
        """Each block that is needed, with the places of the keys that would lie in it."""
        layers = layers_of(keys)
        for layer in np.bincount(layers).nonzero()[0].tolist():
            (places,) = (layers == layer).nonzero()
            first, end = self._layer_starts[layer : layer + 2]
            if end - first <= 1:
                yield min(first, self.parquet.block_count - 1), places
                continue
            within = self.first_keys[first + 1 : end].searchsorted(keys[places], "right")
            order = within.argsort(kind="stable")
            for run in np.split(order, run_starts(within[order])[1:]):
                yield first + int(within[run[0]]), places[run]


def _places_in(block: TableRows, keys: Array) -> Array | None:
    """The keys' places in a block, or None if any is missing."""
    places: Array = block.keys.searchsorted(keys, "right") - 1
    return places if (block.keys[places] == keys).all() else None


def layers_of(keys: Array) -> Array:
    """`layer_of`, for an array."""
    layers: Array = np.bitwise_count(keys >> DETAIL_BITS)
    return layers


def _summary_of(file: Container) -> Summary:
    longest = file.variant.dot_count - 1
    misere = file.variant.misere
    return Summary(
        file.fact("moves_left", lambda left: is_within(left, 1, longest)),
        file.fact(
            "grundy", lambda value: value is None if misere else is_within(value, 0, longest)
        ),
        file.fact("games", lambda games: is_within(games, 1, 10**38 - 1)),
    )


def _column_types(variant: Variant, readable: bool) -> dict[str, str]:
    types = _number_types(variant) | dict.fromkeys(READABLE_COLUMNS if readable else (), "string")
    order = ("path", "to_move", "winner", "moves_left", "best_move", "grundy", "board", "ends")
    return {name: types[name] for name in order if name in types}


def _number_types(variant: Variant) -> dict[str, str]:
    types = {"board": "int64", "ends": "int16", "moves_left": "int8"}
    return types if variant.misere else types | {"grundy": "int8"}
