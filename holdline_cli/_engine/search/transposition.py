"""The transposition table: what the search knows of each class, shared by threads without locks.

A bucket holds a version, the entries of three classes, and their keys of two words each. That is
one cache line on the narrow grid, and two on the wide. Whole keys are compared. A writer makes the
version odd while it works, and a reader trusts a bucket only if its version was even and did not
change. So a collision or a race can lose an entry, which costs time, but can never give one class
the entry of another.

Each grid has a table of its own, so a search of a board past 8x8 has two.
"""

import numpy as np

from holdline_cli._engine.compiler import inlined, kernel, subroutine
from holdline_cli._engine.hashing import home_slot, mixed
from holdline_cli._engine.instructions import (
    choose,
    exchange_if,
    load_shared,
    prefetch,
    store_shared,
)
from holdline_cli._engine.machine_words import for_grid_of, grid_of, limbs_in, read_like
from holdline_cli._engine.search.hand_over import is_handed_over, to_narrow
from holdline_cli._engine.simd_batch import aligned_zeros
from holdline_cli._game.bitboard.bits import highest, lowest
from holdline_cli._game.bitboard.classes import CanonicalPosition
from holdline_cli._game.bitboard.grid import GRIDS, NARROW, Grid
from holdline_cli._support.arrays import Array

# An entry is 21 bits and never 0. In a full bucket, the one with the least effort is replaced.
NO_ENTRY = 0

_LIMBS_PER_LINE = 8
_ENTRIES_PER_BUCKET = 3
_ENTRY_BITS = 21
_ENTRY_MASK = (1 << _ENTRY_BITS) - 1
_VERSION, _ENTRIES, _KEYS = 0, 1, 2
# Multiplying by the one puts a number's six bits, a narrow column apart, under the other.
_BIT_TO_EACH_COLUMN, _BOTTOM_ROW = sum(1 << 7 * place for place in range(1, 7)), 0x808080808080

Key = tuple[int, ...]  # the limbs of two words
Tables = tuple[Array, ...]  # the narrow grid's, and on a board past that, the wide grid's


def key_length(grid: Grid) -> int:
    return 2 * grid.limbs


def new_table(size: int) -> Array:
    """A table of `size` bytes, rounded down to whole wide buckets."""
    limbs = np.dtype(np.int64)
    return aligned_zeros(size // limbs.itemsize & -2 * _LIMBS_PER_LINE, limbs)


def new_tables(grid: Grid, size: int) -> Tables:
    """The tables for a board on `grid`, which share `size` bytes equally."""
    return tuple(new_table(size // grid.limbs) for _ in range(grid.limbs))


def buckets_in(grid: Grid, table: Array) -> Array:
    return table.reshape(-1, _LIMBS_PER_LINE * grid.limbs)


def capacity(tables: Tables) -> int:
    """How many entries they can hold."""
    return _ENTRIES_PER_BUCKET * sum(map(len, map(buckets_in, GRIDS, tables)))


@inlined
def key_of(canonical: CanonicalPosition) -> Key:
    """Pack a class into two words: its dots, and its crossings with its ends.

    The game must not be over. No cell lies in the last column or in the bottom row, so the places
    of the ends are stored there.
    """
    grid = grid_of(canonical)
    near = lowest(canonical.ends)
    far = highest(canonical.ends)
    if grid.limbs == 1:
        last_column, bottom_row = near, far * _BIT_TO_EACH_COLUMN & _BOTTOM_ROW
    else:
        last_column, bottom_row = near | far << 7, 0
    rest = canonical.crossed | (grid.nothing | last_column) << grid.side * grid.last | bottom_row
    key: Key = limbs_in((canonical.dots, rest))
    return key


@inlined
def _bucket_length(key: Key) -> int:
    return _LIMBS_PER_LINE * len(key) >> 1


@inlined
def bucket_of(table: Array, key: Key) -> int:
    digest = 0
    length = _bucket_length(key)
    for limb in key:
        digest = mixed(digest) + limb
    return length * home_slot(digest, len(table) // length)


@inlined
def prefetch_bucket(table: Array, bucket: int, key: Key) -> None:
    prefetch(table, bucket)
    if _bucket_length(key) > _LIMBS_PER_LINE:
        prefetch(table, bucket + _LIMBS_PER_LINE)


@inlined
def _holds(table: Array, bucket: int, place: int, key: Key) -> bool:
    at = bucket + _KEYS + len(key) * place
    differences = 0
    for limb in key:
        differences |= load_shared(table, at) ^ limb
        at += 1
    return differences == 0


@inlined
def _entry_at(entries: int, place: int) -> int:
    return entries >> _ENTRY_BITS * place & _ENTRY_MASK


@inlined
def probe(table: Array, bucket: int, key: Key) -> int:
    version = load_shared(table, bucket + _VERSION)
    entries = load_shared(table, bucket + _ENTRIES)
    entry = NO_ENTRY
    for place in range(_ENTRIES_PER_BUCKET):
        entry = choose(_holds(table, bucket, place, key), _entry_at(entries, place), entry)
    undisturbed = load_shared(table, bucket + _VERSION) == version & ~1
    return entry if undisturbed else NO_ENTRY


@inlined
def probe_position(table: Array, canonical: CanonicalPosition) -> int:
    key = key_of(canonical)
    return probe(table, bucket_of(table, key), key)


@subroutine
def store(table: Array, key: Key, entry: int) -> None:
    bucket = bucket_of(table, key)
    version = load_shared(table, bucket + _VERSION) & ~1
    if not exchange_if(table, bucket + _VERSION, version, version + 1):
        return
    entries = load_shared(table, bucket + _ENTRIES)
    lowest_rank = _ENTRY_MASK + 1 << 2
    for place in range(_ENTRIES_PER_BUCKET):
        rank = choose(_holds(table, bucket, place, key), 0, _entry_at(entries, place) + 1)
        lowest_rank = min(lowest_rank, rank << 2 | place)
    place = lowest_rank & 3
    at = bucket + _KEYS + len(key) * place
    for limb in key:
        store_shared(table, at, limb)
        at += 1
    change = (_entry_at(entries, place) ^ entry) << _ENTRY_BITS * place
    store_shared(table, bucket + _ENTRIES, entries ^ change)
    store_shared(table, bucket + _VERSION, version + 2)


@kernel
def probe_tables(tables: Tables, canonical: CanonicalPosition) -> int:
    """A class's entry, in the table of the grid that it is searched on."""
    if is_handed_over(canonical):
        return probe_position(tables[0], to_narrow(canonical))
    return probe_position(for_grid_of(canonical, tables), canonical)


@inlined
def store_in_tables(tables: Tables, canonical: CanonicalPosition, entry: int) -> None:
    if is_handed_over(canonical):
        store(tables[0], key_of(to_narrow(canonical)), entry)
    else:
        store(for_grid_of(canonical, tables), key_of(canonical), entry)


def store_entries(tables: Tables, entries: Array) -> None:
    """Each row is a key and then its entry. Among wide keys, a narrow one has zeros before it."""
    is_wide = entries[:, : -key_length(NARROW) - 1].any(axis=1)
    for grid, table, own in zip(GRIDS, tables, (~is_wide, is_wide), strict=False):
        rows = np.ascontiguousarray(entries[own, -key_length(grid) - 1 :])
        _store_rows(table, rows, _any_key(grid))


def copy_entries(grid: Grid, table: Array, buckets: Array) -> None:
    """Store in a table the entries from some buckets of another."""
    _copy_buckets(buckets.ravel(), table, _any_key(grid))


def _any_key(grid: Grid) -> Key:
    """A kernel takes its grid from the type of this."""
    return (0,) * key_length(grid)


@kernel
def _store_rows(table: Array, entries: Array, any_key: Key) -> None:
    for row in range(len(entries)):
        store(table, read_like(entries[row], 0, any_key), entries[row, len(any_key)])


@kernel
def _copy_buckets(old: Array, new: Array, any_key: Key) -> None:
    for bucket in range(0, len(old), _bucket_length(any_key)):
        for place in range(_ENTRIES_PER_BUCKET):
            entry = _entry_at(old[bucket + _ENTRIES], place)
            if entry != NO_ENTRY:
                store(new, read_like(old, bucket + _KEYS + len(any_key) * place, any_key), entry)
