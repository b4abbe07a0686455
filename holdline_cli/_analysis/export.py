"""Every sequence of moves to some depth, or every position, with its answer."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from holdline_cli._analysis.estimates import position_estimate, rounded
from holdline_cli._analysis.levels import DEFAULT_MEMORY, levels
from holdline_cli._analysis.questions import columns_of
from holdline_cli._analysis.source import Source
from holdline_cli._analysis.walk import Bundle, Walk
from holdline_cli._engine.solve.expand import Children
from holdline_cli._game.bitboard.bits import SIDE
from holdline_cli._game.variant import Variant
from holdline_cli._store.table import Table
from holdline_cli._support.arrays import Array
from holdline_cli._support.errors import LimitError, OptionError
from holdline_cli._support.machine import BASE_MEMORY, memory_limit
from holdline_cli._support.progress import progress, say
from holdline_cli._support.sheet import Row, Sheet
from holdline_cli._support.text import in_bytes

MOST_ROWS_UNCONFIRMED = 10**7

_NAMES = ("path", "to_move", "winner", "moves_left", "best_move", "grundy")
_CSV_BYTES_PER_ROW = 60
_MEMORY_PER_POSITION = 250
_MOST_DOTS_FOR_ALL = 25  # so that a position fits in a word


def export(source: Source, depth: int | None, notation: str, confirmed: bool) -> Sheet:
    """Every sequence of up to `depth` moves, or with no depth, every distinct position."""
    if depth is None:
        return _positions(source, notation, confirmed)
    return _sequences(source, depth, notation, confirmed)


def _sequences(source: Source, depth: int, notation: str, confirmed: bool) -> Sheet:
    if not isinstance(depth, int) or depth < 1:
        raise OptionError(f"the depth must be 1 or more, not {depth!r}")
    table, limit = source.table, memory_limit(source.memory, DEFAULT_MEMORY)
    rows, counted, ended = 0, 0, False
    for level in islice(levels(table.variant, limit), min(depth, SIDE * SIDE)):
        rows, counted, ended = rows + level.total(), counted + 1, level.is_last
    exact = ended or counted == depth
    _confirm(rows, "" if exact else "more than ", confirmed)
    walk = Walk(table.variant, notation)
    depths = range(1, min(depth, table.variant.dot_count - 1) + 1)
    bundles = chain.from_iterable(map(walk.sequences, depths))
    return _sheet(table, walk, bundles, rows if exact else None)


def _positions(source: Source, notation: str, confirmed: bool) -> Sheet:
    variant = source.variant
    rows = rounded(position_estimate(variant))
    need, limit = BASE_MEMORY + _MEMORY_PER_POSITION * rows, memory_limit(source.memory)
    if need > limit or variant.dot_count > _MOST_DOTS_FOR_ALL:
        raise LimitError(
            f"{variant.size} has about {rows:,} positions. Listing them needs about "
            f"{in_bytes(need)} of memory, and the limit is {in_bytes(limit)}. Use --depth instead"
        )
    _confirm(rows, "about ", confirmed)
    walk = Walk(variant, notation)
    bundles = chain([walk.empty_board], walk.distinct(lambda moved: _identities(moved, variant)))
    return _sheet(source.table, walk, bundles, rows)


def _confirm(rows: int, qualifier: str, confirmed: bool) -> None:
    if rows <= MOST_ROWS_UNCONFIRMED:
        return
    size = f"{qualifier}{rows:,} rows ({in_bytes(rows * _CSV_BYTES_PER_ROW)} or so as CSV)"
    if not confirmed:
        raise OptionError(f"this export has {size}: add --yes if you mean it")
    say(f"Exporting {size}.")


def _sheet(table: Table, walk: Walk, bundles: Iterable[Bundle], about: int | None) -> Sheet:
    columns = columns_of(_NAMES, table.variant)

    def rows() -> Iterator[Row]:
        with progress("exporting", about, "rows") as advance:
            for bundle in bundles:
                described = walk.described(bundle, table.look_up)
                yield from zip(
                    *(described[column.name].tolist() for column in columns), strict=True
                )
                advance(len(bundle.paths))

    return Sheet(columns, rows())


def _identities(moved: Children, variant: Variant) -> Array:
    """Each position as one number: its ends, and then its dots and cells, column by column."""
    free, ends, crossed = moved.positions.T
    near = ends & -ends
    identities: Array = np.bitwise_count(near - 1).astype(np.int64) << 6
    identities |= np.bitwise_count((ends ^ near) - 1)
    for word, less in ((free, 0), (crossed, 1)):
        height = variant.height - less
        for column in range(variant.width - less):
            identities = identities << height | word >> SIDE * column & (1 << height) - 1
    return identities
