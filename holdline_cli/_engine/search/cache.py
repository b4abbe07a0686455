"""What the search remembers: a table of fixed size that threads share without locks.

A bucket is one cache line: a version, the notes of three classes, and their keys of two words
each. Whole keys are compared. A writer makes the version odd while it works, and a reader trusts
a bucket only if its version was even and did not change. So a clash or a race can lose a note,
which costs time, but it can never give one class another's.
"""

import numpy as np

from holdline_cli._engine.batch import aligned_zeros
from holdline_cli._engine.compiler import inlined, kernel, subroutine
from holdline_cli._engine.hashing import home_slot, mixed
from holdline_cli._engine.instructions import choose, exchange_if, load_shared, store_shared
from holdline_cli._game.bitboard.bits import highest, lowest
from holdline_cli._game.bitboard.classes import PositionClass
from holdline_cli._support.arrays import Array

# A note is 16 bits and never 0. The lowest in a full bucket is the one to be forgotten.
NO_NOTE = 0
BUCKET_WORDS = 8

_BUCKET_BYTES = 8 * BUCKET_WORDS
_NOTES_PER_BUCKET = 3
_NOTE_BITS = 16
_NOTE_MASK = (1 << _NOTE_BITS) - 1
_VERSION, _NOTES, _KEYS = 0, 1, 2
# Multiplying by the one puts a number's six bits, a column apart, under the other.
_BIT_TO_EACH_COLUMN, _BOTTOM_ROW = sum(1 << 7 * place for place in range(1, 7)), 0x808080808080

Key = tuple[int, int]


def new_cache(size: int) -> Array:
    """A cache of `size` bytes."""
    return aligned_zeros(size // _BUCKET_BYTES * BUCKET_WORDS, np.dtype(np.int64))


def capacity(cache: Array) -> int:
    """How many notes a cache can hold."""
    return cache.nbytes // _BUCKET_BYTES * _NOTES_PER_BUCKET


@inlined
def key_of(member: PositionClass) -> Key:
    """The dots, and the rest. The game must not be over.

    No cell lies in the last column or in the bottom row, so each takes the place of one end.
    """
    bottom_row = highest(member.ends) * _BIT_TO_EACH_COLUMN & _BOTTOM_ROW
    return member.dots, member.crossed | lowest(member.ends) << 56 | bottom_row


@inlined
def bucket_of(cache: Array, key: Key) -> int:
    return 8 * home_slot(mixed(key[0]) + key[1], len(cache) >> 3)


@inlined
def _holds(cache: Array, bucket: int, place: int, key: Key) -> bool:
    first = bucket + _KEYS + 2 * place
    return bool((load_shared(cache, first) == key[0]) & (load_shared(cache, first + 1) == key[1]))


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
    store_shared(cache, bucket + _KEYS + 2 * place, key[0])
    store_shared(cache, bucket + _KEYS + 2 * place + 1, key[1])
    change = (_note_at(notes, place) ^ note) << _NOTE_BITS * place
    store_shared(cache, bucket + _NOTES, notes ^ change)
    store_shared(cache, bucket + _VERSION, version + 2)


@kernel
def note_on(cache: Array, member: PositionClass) -> int:
    return note_of(cache, member)


@kernel
def add_notes(cache: Array, notes: Array) -> None:
    """Each row is a key's two words and a note."""
    for row in range(len(notes)):
        remember(cache, (notes[row, 0], notes[row, 1]), notes[row, 2])


@kernel
def copy_notes(old: Array, new: Array) -> None:
    for bucket in range(0, len(old), BUCKET_WORDS):
        for place in range(_NOTES_PER_BUCKET):
            note, first = _note_at(old[bucket + _NOTES], place), bucket + _KEYS + 2 * place
            if note != NO_NOTE:
                remember(new, (old[first], old[first + 1]), note)
