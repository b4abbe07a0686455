"""The table: the value of every class, in order of layer and then of key."""

import contextlib
import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from holdline_cli._game.bitboard.keys import DETAIL_BITS, ENDS_BITS
from holdline_cli._game.variant import Variant
from holdline_cli._store import container
from holdline_cli._store.container import Container, Texts
from holdline_cli._support.arrays import Array, run_starts, spans

READABLE_COLUMNS = ("path", "to_move", "winner", "best_move")
MOST_READABLE_ROWS = 10**6
ROWS_PER_BLOCK = 1 << 15

_BLOCKS_IN_MEMORY = 128


class Rows(NamedTuple):
    """Keys and their values. Under misère rules the Grundy values mean nothing."""

    keys: Array
    moves_left: Array
    grundy: Array

    def take(self, which: Array | slice) -> "Rows":
        return Rows(*(column[which] for column in self))


class Summary(NamedTuple):
    """What holds for the empty board, which has no row."""

    moves_left: int
    grundy: int | None
    games: int


class TableWriter:
    def __init__(self, writer: container.Writer, variant: Variant) -> None:
        self._writer, self._types = writer, _number_types(variant)
        self._first_keys: list[int] = []

    def add(self, rows: Rows, texts: Texts | None = None) -> None:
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
    types = _number_types(variant) | dict.fromkeys(READABLE_COLUMNS if readable else (), "string")
    order = ("path", "to_move", "winner", "moves_left", "best_move", "grundy", "board", "ends")
    columns = {name: types[name] for name in order if name in types}
    with container.writing(path, "table", variant, columns) as writer:
        yield TableWriter(writer, variant)


class Table:
    def __init__(self, file: Container) -> None:
        self.file, self.variant = file, file.variant
        self.summary = Summary(*(json.loads(file.facts[name]) for name in Summary._fields))
        self.first_keys = np.array(json.loads(file.facts["first_keys"]), np.int64)
        self._block_layers = layers_of(self.first_keys)
        self._cached_block = lru_cache(_BLOCKS_IN_MEMORY)(self.block)

    @property
    def is_readable(self) -> bool:
        return READABLE_COLUMNS[0] in self.file.columns

    def block(self, number: int) -> Rows:
        numbers = self.file.numbers(number, _number_types(self.variant))
        keys, moves_left = numbers["board"] << ENDS_BITS | numbers["ends"], numbers["moves_left"]
        return Rows(keys, moves_left, numbers.get("grundy", moves_left))

    def look_up(self, keys: Array) -> Rows:
        """The rows of any keys, reading each block that they need once."""
        found = Rows(keys, np.empty(len(keys), np.int8), np.empty(len(keys), np.int8))
        blocks = self._blocks_of(keys)
        order = np.argsort(blocks, kind="stable")
        for wanted in np.split(order, run_starts(blocks[order]))[1:]:
            block = self._cached_block(int(blocks[wanted[0]]))
            rows = block.take(np.searchsorted(block.keys, keys[wanted], side="right") - 1)
            if (rows.keys != keys[wanted]).any():
                raise self.file.damaged("a position has no row")
            found.moves_left[wanted], found.grundy[wanted] = rows.moves_left, rows.grundy
        return found

    def _blocks_of(self, keys: Array) -> Array:
        blocks, layers = np.zeros(len(keys), np.int32), layers_of(keys)
        for layer in np.flatnonzero(np.bincount(layers)):
            first, end = np.searchsorted(self._block_layers, [layer, layer + 1])
            within = np.searchsorted(self.first_keys[first:end], keys[layers == layer], "right")
            blocks[layers == layer] = np.maximum(first + within - 1, 0)
        return blocks


def layers_of(keys: Array) -> Array:
    """`layer_of`, for an array."""
    layers: Array = np.bitwise_count(keys >> DETAIL_BITS)
    return layers


def _number_types(variant: Variant) -> dict[str, str]:
    types = {"board": "int64", "ends": "int16", "moves_left": "int8"}
    return types if variant.misere else types | {"grundy": "int8"}
