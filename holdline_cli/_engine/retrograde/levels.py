"""Counting the sequences of moves that reach each class, one move number at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.retrograde.expand import Scratch, child_keys, opening_keys
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array, run_starts, spans

DEFAULT_MEMORY = 10**9

_MEMORY_PER_CLASS = 120
_MOST_AT_ONCE, _LEAST_AT_ONCE = 1 << 16, 1 << 6
_ROOM_PER_EXPANDED_CLASS = 80  # until the copies among its children are merged
# Counts outgrow a word, so each is a high word and the low bits.
_LOW_BITS = 32


class Level(NamedTuple):
    """The classes after some number of moves, in order, and how many sequences reach each."""

    keys: Array
    ways: Array

    def total(self, which: Array | slice = slice(None)) -> int:
        high, low = self.ways[which].sum(axis=0).tolist()
        return int((high << _LOW_BITS) + low)

    @property
    def is_last(self) -> bool:
        return not self.keys.any()


def levels(variant: Variant, memory: int) -> Iterator[Level]:
    """The levels from move 1 on, to the last or for as long as they fit in `memory` bytes."""
    openings = opening_keys(variant)
    level: Level | None = _merged([Level(openings, np.tile([0, 1], (len(openings), 1)))])
    while level:
        yield level
        room = memory // _MEMORY_PER_CLASS - len(level.keys) // 3
        level = None if level.is_last else _next(level, variant, room)


def _next(level: Level, variant: Variant, room: int) -> Level | None:
    parts = []
    scratch = Scratch()
    at_once = min(max(room // _ROOM_PER_EXPANDED_CLASS, _LEAST_AT_ONCE), _MOST_AT_ONCE)
    for span in spans(len(level.keys), at_once):
        keys, counts = child_keys(level.keys[span], variant, scratch)
        parts.append(_merged([Level(keys, np.repeat(level.ways[span], counts, axis=0))]))
        if sum(len(part.keys) for part in parts) > room:
            parts = [_merged(parts)]
            if len(parts[0].keys) > 0.75 * room:
                return None
    return _merged(parts)


def _merged(parts: list[Level]) -> Level:
    keys, ways = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys)
    firsts = run_starts(keys[order])
    ways = np.add.reduceat(ways.take(order, axis=0), firsts)
    ways[:, 0] += ways[:, 1] >> _LOW_BITS
    ways[:, 1] &= (1 << _LOW_BITS) - 1
    return Level(keys[order[firsts]], ways)
