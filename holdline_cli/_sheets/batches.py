"""A stream of rows, a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice

from holdline_cli._support.sheet import Row


def batches(rows: Iterable[Row], size: int = 1000) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield batch
