"""Where a key belongs in a hash table. The tables hold whole keys, so a clash costs only time."""

from holdline_cli._engine.compiler import inlined
from holdline_cli._game.bitboard.bits import shift_down

# A slot holds the complement of its key, so that fresh memory reads as empty.
EMPTY = 0
# How many keys ahead a loop asks for memory, to have it in the cache in time.
LOOK_AHEAD = 32

_ODD_NOISE = 0x5851F42D4C957F2D


@inlined
def mixed(word: int) -> int:
    """A word whose high bits depend on all the bits of `word`."""
    return (word ^ shift_down(word, 29)) * _ODD_NOISE


@inlined
def home_slot(key: int, slots: int) -> int:
    """The first slot to try, of fewer than 2**32."""
    return shift_down(shift_down(mixed(key), 32) * slots, 32)
