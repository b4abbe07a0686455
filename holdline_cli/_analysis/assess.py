"""Values and best moves of many positions at once, from the values after their moves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from holdline_cli._game.bitboard.bits import SIDE
from holdline_cli._game.bitboard.rules import Move, grundy_before, merit, moves_left_before
from holdline_cli._store.table import Rows
from holdline_cli._support.arrays import Array, reduce_groups

LookUp = Callable[[Array], Rows]

NO_MOVE = -1

_DOTS = SIDE * SIDE
_CODES = _DOTS * _DOTS


class Assessment(NamedTuple):
    moves_left: Array
    grundy: Array
    best_moves: Array  # as codes, or NO_MOVE


def move_code(start: Array | int, stop: Array | int) -> Array | int:
    """A move as one number. Codes sort as the moves' names do."""
    return start * _DOTS + stop


def move_of(code: int) -> Move | None:
    return None if code == NO_MOVE else Move(*divmod(code, _DOTS))


def assess(codes: Array, after: Rows, counts: Array, misere: bool) -> Assessment:
    """Assess positions that have `counts` moves each, given each move's code and its row."""
    merits = merits_of(after.moves_left, misere).astype(np.int64)
    best = reduce_groups(np.maximum, merits * _CODES + (_CODES - 1 - codes), counts, -1)
    grundies = reduce_groups(np.bitwise_or, grundy_bits(after.grundy), counts, 0)
    return Assessment(
        each(moves_left_before, best // _CODES),
        each(grundy_before, grundies),
        np.where(counts > 0, _CODES - 1 - best % _CODES, NO_MOVE),
    )


def merits_of(moves_left: Array, misere: bool) -> Array:
    merits: Array = np.array([merit(left, misere) for left in range(_DOTS)], np.int8)[moves_left]
    return merits


def grundy_bits(grundy: Array) -> Array:
    bits: Array = 1 << grundy.astype(np.int64)
    return bits


def each(rule: Callable[[int], object], values: Array) -> Array:
    """Apply a rule to an array of few distinct values, calling it once for each."""
    distinct, places = np.unique(values, return_inverse=True)
    results = [rule(value) for value in distinct.tolist()]
    applied: Array = np.array(results, None if _all_numbers(results) else object)[places]
    return applied


def _all_numbers(results: list[object]) -> bool:
    return all(isinstance(result, int) for result in results)
