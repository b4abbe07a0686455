"""Names for NumPy arrays, and the steps on them that several layers share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


def spans(length: int, step: int) -> Iterator[slice]:
    return (slice(first, min(first + step, length)) for first in range(0, length, step))


def run_starts(ordered: Array) -> Array:
    """The index of the first of each run of equal values."""
    changes = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def reduce_groups(operation: np.ufunc, values: Array, counts: Array, empty: int) -> Array:
    """Combine consecutive groups of `counts` values each. A group of none gives `empty`."""
    combined = np.full(len(counts), empty, values.dtype)
    filled = counts > 0
    combined[filled] = operation.reduceat(values, (np.cumsum(counts) - counts)[filled])
    return combined
