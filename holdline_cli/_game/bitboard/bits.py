"""Sets of dots as words, and the operations on them that Python's operators lack.

The engine compiles the rules with a few instructions in place of each function here. Its words are
signed, so the rules call `shift_down` and `least` where they would write `>>` and `min`.
"""

from typing import TypeVar

from holdline_cli._game.bitboard.grid import NARROW, Grid, Swaps

_REVERSED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

_Words = TypeVar("_Words", bound=tuple[int, int, int])


def count(word: int) -> int:
    return word.bit_count()


def lowest(word: int) -> int:
    """The place of the lowest set bit. There must be one."""
    return (word & -word).bit_length() - 1


def lowest_alone(word: int) -> int:
    """A word with all but its lowest set bit cleared."""
    return word & -word


def highest(word: int) -> int:
    """The place of the highest set bit. There must be one."""
    return word.bit_length() - 1


def shift_down(word: int, places: int) -> int:
    return word >> places


def column_and_row(grid: Grid, place: int) -> tuple[int, int]:
    return divmod(place, grid.side)


def mirror(grid: Grid, word: int) -> int:
    """The whole grid with its columns in reverse."""
    if grid is NARROW:  # where each is a byte
        return int.from_bytes(word.to_bytes(8, "little"), "big")
    return _swapped(word, grid.mirroring)


def half_turn(grid: Grid, word: int) -> int:
    reverse = word.to_bytes(grid.bytes, "little").translate(_REVERSED_BYTES)
    return int.from_bytes(reverse, "big") >> grid.spare_bits


def transpose(grid: Grid, word: int) -> int:
    return _swapped(word, grid.transposing)


def _swapped(word: int, swaps: Swaps) -> int:
    for distance, lower in swaps:
        differences = (word ^ word >> distance) & lower
        word ^= differences ^ differences << distance
    return word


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
