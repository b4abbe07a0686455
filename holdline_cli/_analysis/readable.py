"""The columns that let a person read a table: a path to each class, and the answer there."""

from collections.abc import Sequence

import numpy as np

from holdline_cli._analysis.walk import Walk
from holdline_cli._game.variant import Variant
from holdline_cli._store.table import READABLE_COLUMNS, Rows, TableWriter
from holdline_cli._support.arrays import Array


def add_readable_rows(writer: TableWriter, runs: Sequence[Rows], variant: Variant) -> None:
    """Write all the rows of a table, which come in runs in the table's order."""
    rows = Rows(*map(np.concatenate, zip(*runs, strict=True)))
    by_key = np.argsort(rows.keys)
    sorted_keys = rows.keys[by_key]

    def places(keys: Array) -> Array:
        found: Array = by_key[sorted_keys.searchsorted(keys)]
        return found

    texts = {name: np.empty(len(by_key), object) for name in READABLE_COLUMNS}
    walk = Walk(variant)
    for bundle in walk.distinct(lambda moved: moved.keys):
        described = walk.described(bundle, lambda keys: rows.take(places(keys)))
        own_places = places(bundle.keys)
        for name, column in texts.items():
            column[own_places] = described[name]
    first = 0
    for run in runs:
        span = slice(first, first + len(run.keys))
        writer.add(run, {name: column[span].tolist() for name, column in texts.items()})
        first = span.stop
