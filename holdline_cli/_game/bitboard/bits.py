"""Sets of dots as 64-bit words, and the word operations that processors have built in.

Every board lies in the top left of one 8x8 grid. Bits run down each column, so that dots sort as
their names do. The square between four dots, a cell, has the bit of its top left dot.

         a   b   c  ...  h
    1    0   8  16      56
    2    1   9  17      57
    ...
    8    7  15  23      63

The engine compiles the rules with an instruction in place of each function here. Its words are
signed, so the rules call `shift_down` and `least` where they would write `>>` and `min`.
"""

from typing import TypeVar

SIDE = 8
NOT_TOP_ROW = 0xFEFEFEFEFEFEFEFE
NOT_BOTTOM_ROW = 0x7F7F7F7F7F7F7F7F

_REVERSED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

_Words = TypeVar("_Words", bound=tuple[int, int, int])


def count(word: int) -> int:
    return word.bit_count()


def lowest(word: int) -> int:
    """The place of the lowest set bit. There must be one."""
    return (word & -word).bit_length() - 1


def highest(word: int) -> int:
    """The place of the highest set bit. There must be one."""
    return word.bit_length() - 1


def shift_down(word: int, places: int) -> int:
    return word >> places


def reverse_bytes(word: int) -> int:
    return int.from_bytes(word.to_bytes(8, "little"), "big")


def reverse_bits(word: int) -> int:
    return int.from_bytes(word.to_bytes(8, "little").translate(_REVERSED_BYTES), "big")


def least(first: _Words, second: _Words) -> _Words:
    return first if first < second else second


def gather(word: int, mask: int) -> int:
    """The bits of `word` that lie under `mask`, closed up at the low end."""
    gathered = 0
    word &= mask
    while word:
        gathered |= 1 << count(mask & ((word & -word) - 1))
        word &= word - 1
    return gathered


def scatter(word: int, mask: int) -> int:
    """The low bits of `word`, spread out under `mask`: the inverse of `gather`."""
    scattered = 0
    while word and mask:
        scattered |= (mask & -mask) * (word & 1)
        mask &= mask - 1
        word = shift_down(word, 1)
    return scattered
