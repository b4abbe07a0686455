"""The children of many classes or positions at once."""

import threading
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.simd_batch import (
    Batch,
    add_lines,
    add_moves,
    class_at,
    most_later_moves,
    new_batch,
    new_record,
    play_and_classify,
    position_at,
    put_position,
)
from holdline_cli._game.bitboard.classes import bitboard_of, class_of
from holdline_cli._game.bitboard.grid import NARROW
from holdline_cli._game.bitboard.keys import NO_KEY, pack, unpack
from holdline_cli._game.bitboard.layout import bit_move_of, frame_of, longest_line
from holdline_cli._game.bitboard.rules import Bitboard, both_ends, stops_of_ends
from holdline_cli._game.diagram import Diagram
from holdline_cli._game.game_state import GameState, every_move
from holdline_cli._game.notation import Move
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array

_PARENTS = 32  # as many as a batch has room for the moves of

MOST_DOTS_FOR_IDENTITIES = 25  # so that a position fits in a word
NO_MOVE_CODE = 0

_PLACES = NARROW.bits
_MOST_MOVES = 728  # the first lines of the 8x8 board
_MOST_LATER_MOVES = most_later_moves(NARROW)

Records = tuple[Array, Array]


class Children(NamedTuple):
    """Every move of some positions, with the key and the position after it."""

    codes: Array  # the moves, which `by_code` tells
    keys: Array
    positions: Array
    counts: Array  # how many of the moves belong to each position

    def identities(self, variant: Variant) -> Array:
        """Each position as one number: its ends, and then its dots and cells, column by column."""
        free, ends, crossed = self.positions.T
        near = ends & -ends
        identities: Array = np.bitwise_count(near - 1).astype(np.int64) << 6
        identities |= np.bitwise_count((ends ^ near) - 1)
        for word, less in ((free, 0), (crossed, 1)):
            height = variant.height - less
            for column in range(variant.width - less):
                identities = identities << height | word >> NARROW.side * column & (1 << height) - 1
        return identities


class Scratch(threading.local):
    """Each thread's own working arrays, kept because fresh memory is slow to touch."""

    def __init__(self) -> None:
        self.records = (
            new_record(_PARENTS, *Bitboard._fields, "near_stops", "far_stops"),
            new_batch(),
        )
        self._arrays: dict[str, Array] = {}

    def array(self, name: str, length: int) -> Array:
        if len(self._arrays.get(name, ())) <= length:
            self._arrays[name] = np.empty(length + 1, np.int64)
        return self._arrays[name][:length]


_OWN_SCRATCH = Scratch()  # making a batch takes longer than the moves of one position do


def child_keys(keys: Array, variant: Variant, scratch: Scratch) -> tuple[Array, Array]:
    """The keys after every move of each class, and how many moves each has, in scratch arrays."""
    found = scratch.array("children", len(keys) * _MOST_LATER_MOVES)
    counts = scratch.array("counts", len(keys))
    total = _child_keys(keys, *_rules_of(variant), scratch.records, found, counts)
    if found[:total].min(initial=0) == NO_KEY:
        raise OverflowError("a class has more crossings than its key can hold")
    return found[:total], counts


def children(positions: Array, variant: Variant) -> Children:
    """The moves of positions, as `packed` or an earlier call gives them."""
    room = _MOST_LATER_MOVES * len(positions) + _MOST_MOVES * int((positions[:, 1] == 0).sum())
    found, counts = np.empty((room, 6), np.int64), np.empty(len(positions), np.int64)
    positions = np.ascontiguousarray(positions)
    _, batch = _OWN_SCRATCH.records
    total = _children(positions, *_rules_of(variant), batch, found, counts)
    starts, stops, keys = found[:total, :3].T
    return Children(starts * _PLACES + stops, keys, found[:total, 3:], counts)


def packed(positions: Iterable[GameState]) -> Array:
    """Positions as rows of three words."""
    words = chain.from_iterable([position.bitboard for position in positions])
    return np.fromiter(words, np.int64).reshape(-1, 3)


def keys_of(positions: Array, variant: Variant) -> Array:
    """The key of each position. None may await its first line."""
    keys = np.empty(len(positions), np.int64)
    _keys_of(positions, frame_of(variant), keys)
    return keys


def opening_keys(variant: Variant, diagram: Diagram | None = None) -> Array:
    return children(packed([GameState.start(variant, diagram)]), variant).keys.copy()


def by_code(label: Callable[[Move], object], variant: Variant) -> Array:
    """An array that has the label of each move at its code, and None at NO_MOVE_CODE."""
    labels = np.full(_PLACES * _PLACES, None)
    for move in every_move(variant):
        start, stop = bit_move_of(NARROW, move)
        labels[start * _PLACES + stop] = label(move)
    return labels


@cache
def moves_by_code(variant: Variant) -> Array:
    return by_code(lambda move: move, variant)


def _rules_of(variant: Variant) -> tuple[int, int]:
    return frame_of(variant), longest_line(variant)


@kernel
def _keys_of(positions: Array, frame: int, keys: Array) -> None:
    for index in range(len(positions)):
        position = Bitboard(positions[index, 0], positions[index, 1], positions[index, 2])
        keys[index] = pack(class_of(NARROW, position), frame)


@kernel
def _child_keys(
    keys: Array, frame: int, max_length: int, records: Records, found: Array, counts: Array
) -> int:
    parents = records[0][0]
    batch = records[1][0]
    total = 0
    for first in range(0, len(keys), _PARENTS):
        parent_count = min(_PARENTS, len(keys) - first)
        for index in range(parent_count):
            put_position(parents, index, bitboard_of(unpack(keys[first + index], frame)))
        _find_stops(parents, max_length)
        size = 0
        for index in range(parent_count):
            grown = _add_parent(batch, size, parents, index)
            counts[first + index] = grown - size
            size = grown
        play_and_classify(batch, size)
        for index in range(size):
            found[np.uint64(total + index)] = pack(class_at(batch, index), frame)
        total += size
    return total


@inlined
def _find_stops(parents: Batch, max_length: int) -> None:
    for index in range(_PARENTS):
        found = stops_of_ends(NARROW, position_at(parents, index), max_length)
        parents.near_stops[index], parents.far_stops[index] = found


@inlined
def _add_parent(batch: Batch, size: int, parents: Batch, index: int) -> int:
    position = position_at(parents, index)
    near, far = both_ends(NARROW, position)
    size = add_lines(batch, size, position, near, parents.near_stops[index])
    return add_lines(batch, size, position, far, parents.far_stops[index])


@kernel
def _children(
    positions: Array, frame: int, max_length: int, batches: Array, found: Array, counts: Array
) -> int:
    batch = batches[0]
    total = 0
    for parent in range(len(positions)):
        position = Bitboard(positions[parent, 0], positions[parent, 1], positions[parent, 2])
        counts[parent] = size = add_moves(batch, position, max_length)
        play_and_classify(batch, size)
        for index in range(size):
            found[total, 0], found[total, 1] = batch.start[index], batch.stop[index]
            found[total, 2] = pack(class_at(batch, index), frame)
            found[total, 3], found[total, 4], found[total, 5] = position_at(batch, index)
            total += 1
    return total
