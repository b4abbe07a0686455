"""The best moves of many positions at once, from arrays of the lengths after their moves."""

from functools import cache

import numpy as np

from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array, reduce_groups

NO_MOVE = -1


@cache
def merits(variant: Variant) -> Array:
    """The merit of a move, at the `moves_left` after it."""
    return np.array([variant.merit(left) for left in range(variant.dot_count)], np.int16)


def best_places(moves_left_after: Array, counts: Array, variant: Variant) -> Array:
    """Where the best move stands, or NO_MOVE, for positions that have `counts` moves each.

    Each position's moves follow those of the one before, in the order of their names.
    """
    total = len(moves_left_after)
    ranks = merits(variant)[moves_left_after].astype(np.int64) * total + np.arange(total)[::-1]
    best = reduce_groups(np.maximum, ranks, counts, 0)
    return np.where(counts > 0, total - 1 - best % max(total, 1), NO_MOVE)
