"""The two grids that boards lie in: a narrow one in words of 64 bits, and a wide one in 128.

A board lies in the top left of its grid. Bits run down each column, so that dots sort as their
names do. The square between four dots, a cell, has the bit of its top left dot.

         a   b   c  ...  h               a   b   c  ...  k
    1    0   8  16      56          1    0  11  22     110
    2    1   9  17      57          2    1  12  23     111
    ...                            ...
    8    7  15  23      63         11   10  21  32     120

The rules take a grid as their first argument. In a kernel, its attributes are constants.
"""

from collections import Counter
from collections.abc import Iterable

LIMB_BITS = 64
NARROW_SIDE = 8

# Each is a distance, and the bits that change places with those so much higher.
Swaps = list[tuple[int, int]]


class Grid:
    # Its other attributes are words, so that `grid.one << place` has the grid's width.
    NUMBERS = ("side", "last", "limbs", "bits", "bytes", "spare_bits")

    def __init__(self, side: int, transposing: Swaps | None = None) -> None:
        self.side, self.last = side, side - 1
        self.limbs = -(-side * side // LIMB_BITS)  # the int64s that hold a word
        self.bits = self.limbs * LIMB_BITS
        self.bytes = self.bits // 8
        self.spare_bits = self.bits - side * side
        self.nothing, self.one = 0, 1

        self.top_row = _word_of(range(0, side * side, side))
        self.not_top_row = self.rectangle(side, side) ^ self.top_row
        self.not_bottom_row = self.rectangle(side, side - 1)
        self.cells = self.rectangle(side - 1, side - 1)
        self.narrow_corner = self.rectangle(NARROW_SIDE, NARROW_SIDE)
        # All but the last dot of the longest line from bit 0, for each slope.
        self.upright, self.rising, self.level, self.falling = (
            _word_of(range(0, step * self.last, step)) for step in (1, side - 1, side, side + 1)
        )

        self.mirroring = _reversing(range(row, side * side, side) for row in range(side))
        self.transposing = transposing or _reversing(map(self._rising_line, range(2 * side - 1)))

    def rectangle(self, width: int, height: int) -> int:
        return sum(((1 << height) - 1) << self.side * column for column in range(width))

    def limbs_of(self, words: Iterable[int]) -> list[int]:
        """Words as the int64s that stand for them in an array, each word's highest first."""
        sign = 1 << LIMB_BITS - 1
        shifts = range(self.bits - LIMB_BITS, -1, -LIMB_BITS)
        return [((word >> shift) + sign) % (2 * sign) - sign for word in words for shift in shifts]

    def _rising_line(self, total: int) -> range:
        """The places whose column and row add up to `total`."""
        first, last = max(total - self.last, 0), min(total, self.last)
        return range(total + self.last * first, total + self.last * last + 1, self.last)


def _word_of(places: Iterable[int]) -> int:
    return sum(1 << place for place in places)


def _reversing(lines: Iterable[range]) -> Swaps:
    """Reverse each line of places: swap its two halves, and then reverse each half."""
    lower = Counter[int]()
    waiting = list(lines)
    for line in waiting:
        if half := len(line) // 2:
            lower[line[-half] - line[0]] += _word_of(line[:half])
            waiting += [line[:half], line[-half:]]
    return sorted(lower.items(), reverse=True)


# Swapping the corners of squares of side 2, 4 and 8 takes a step less than reversing lines.
NARROW = Grid(NARROW_SIDE, [(7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0xF0F0F0F0)])
WIDE = Grid(11)
GRIDS = (NARROW, WIDE)  # in the order of their numbers of limbs
