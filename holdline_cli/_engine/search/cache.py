"""What the search remembers: a table of fixed size that threads share without locks.

A bucket holds a version, the notes of three classes, and their keys of two words each. That is one
cache line on the narrow grid, and two on the wide. Whole keys are compared. A writer makes the
version odd while it works, and a reader trusts a bucket only if its version was even and did not
change. So a clash or a race can lose a note, which costs time, but it can never give one class
another's.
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
from holdline_cli._engine.lanes import aligned_zeros
from holdline_cli._engine.machine_words import grid_of
from holdline_cli._engine.word_arrays import limbs_in, read_like
from holdline_cli._game.bitboard.bits import highest, lowest
from holdline_cli._game.bitboard.classes import PositionClass
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._support.arrays import Array

# A note is 21 bits and never 0. The lowest in a full bucket is the one to be forgotten.
NO_NOTE = 0

_LIMBS_PER_LINE = 8
_NOTES_PER_BUCKET = 3
_NOTE_BITS = 21
_NOTE_MASK = (1 << _NOTE_BITS) - 1
_VERSION, _NOTES, _KEYS = 0, 1, 2
# Multiplying by the one puts a number's six bits, a narrow column apart, under the other.
_BIT_TO_EACH_COLUMN, _BOTTOM_ROW = sum(1 << 7 * place for place in range(1, 7)), 0x808080808080

Key = tuple[int, ...]  # the limbs of two words


def key_length(grid: Grid) -> int:
    return 2 * grid.limbs


def new_cache(size: int) -> Array:
    """A cache of `size` bytes, less what would not fill a wide bucket."""
    limbs = np.dtype(np.int64)
    return aligned_zeros(size // limbs.itemsize & -2 * _LIMBS_PER_LINE, limbs)


def buckets_in(grid: Grid, cache: Array) -> Array:
    return cache.reshape(-1, _LIMBS_PER_LINE * grid.limbs)


def capacity(grid: Grid, cache: Array) -> int:
    """How many notes a cache can hold."""
    return len(buckets_in(grid, cache)) * _NOTES_PER_BUCKET


@inlined
def key_of(member: PositionClass) -> Key:
    """The dots, and the rest. The game must not be over.

    No cell lies in the last column or in the bottom row, which leaves room for the ends' places.
    """
    grid, near, far = grid_of(member), lowest(member.ends), highest(member.ends)
    if grid.limbs == 1:
        last_column, bottom_row = near, far * _BIT_TO_EACH_COLUMN & _BOTTOM_ROW
    else:
        last_column, bottom_row = near | far << 7, 0
    rest = member.crossed | (grid.nothing | last_column) << grid.side * grid.last | bottom_row
    key: Key = limbs_in((member.dots, rest))
    return key


@inlined
def _bucket_length(key: Key) -> int:
    return _LIMBS_PER_LINE * len(key) >> 1


@inlined
def bucket_of(cache: Array, key: Key) -> int:
    digest, length = 0, _bucket_length(key)
    for limb in key:
        digest = mixed(digest) + limb
    return length * home_slot(digest, len(cache) // length)


@inlined
def ask_for(cache: Array, bucket: int, key: Key) -> None:
    """Have a bucket on its way from memory."""
    prefetch(cache, bucket)
    if _bucket_length(key) > _LIMBS_PER_LINE:
        prefetch(cache, bucket + _LIMBS_PER_LINE)


@inlined
def _holds(cache: Array, bucket: int, place: int, key: Key) -> bool:
    at, differences = bucket + _KEYS + len(key) * place, 0
    for limb in key:
        differences |= load_shared(cache, at) ^ limb
        at += 1
    return differences == 0


@inlined
def _note_at(notes: int, place: int) -> int:
    return notes >> _NOTE_BITS * place & _NOTE_MASK


@inlined
def recall(cache: Array, bucket: int, key: Key) -> int:
    version = load_shared(cache, bucket + _VERSION)
    notes, note = load_shared(cache, bucket + _NOTES), NO_NOTE
    for place in range(_NOTES_PER_BUCKET):
        note = choose(_holds(cache, bucket, place, key), _note_at(notes, place), note)
    undisturbed = load_shared(cache, bucket + _VERSION) == version & ~1
    return note if undisturbed else NO_NOTE


@inlined
def note_of(cache: Array, member: PositionClass) -> int:
    key = key_of(member)
    return recall(cache, bucket_of(cache, key), key)


@subroutine
def remember(cache: Array, key: Key, note: int) -> None:
    bucket = bucket_of(cache, key)
    version = load_shared(cache, bucket + _VERSION) & ~1
    if not exchange_if(cache, bucket + _VERSION, version, version + 1):
        return
    notes, lowest_rank = load_shared(cache, bucket + _NOTES), _NOTE_MASK + 1 << 2
    for place in range(_NOTES_PER_BUCKET):
        rank = choose(_holds(cache, bucket, place, key), 0, _note_at(notes, place) + 1)
        lowest_rank = min(lowest_rank, rank << 2 | place)
    place = lowest_rank & 3
    at = bucket + _KEYS + len(key) * place
    for limb in key:
        store_shared(cache, at, limb)
        at += 1
    change = (_note_at(notes, place) ^ note) << _NOTE_BITS * place
    store_shared(cache, bucket + _NOTES, notes ^ change)
    store_shared(cache, bucket + _VERSION, version + 2)


@kernel
def note_on(cache: Array, member: PositionClass) -> int:
    return note_of(cache, member)


@kernel
def add_notes(cache: Array, notes: Array, any_key: Key) -> None:
    """Each row is a key and a note."""
    for row in range(len(notes)):
        remember(cache, read_like(notes[row], 0, any_key), notes[row, len(any_key)])


@kernel
def copy_notes(old: Array, new: Array, any_key: Key) -> None:
    for bucket in range(0, len(old), _bucket_length(any_key)):
        for place in range(_NOTES_PER_BUCKET):
            note = _note_at(old[bucket + _NOTES], place)
            if note != NO_NOTE:
                remember(new, read_like(old, bucket + _KEYS + len(any_key) * place, any_key), note)
