"""Keys: a class of a board of up to 36 dots on the narrow grid, packed without loss into 63 bits.

    bit 62             27 26         10 9      0
       |      shape      |  crossings  |  ends  |
                         |        detail        |

The shape has a bit for each dot of the frame. The crossings have a bit for each blockable cell.
The ends are numbered by their places among the shape's dots. `unpack` undoes `pack`, so no two
classes share a key.
"""

import math

from holdline_cli._game.bitboard.bits import count, gather, highest, lowest, scatter
from holdline_cli._game.bitboard.classes import CanonicalPosition, blockable
from holdline_cli._game.bitboard.grid import NARROW

MOST_DOTS = 36
ENDS_BITS = 10
DETAIL_BITS = 27
DETAIL_MASK = (1 << DETAIL_BITS) - 1
NO_KEY = -1

_CROSSING_BITS = DETAIL_BITS - ENDS_BITS


def pack(canonical: CanonicalPosition, frame: int) -> int:
    """The key of a class whose dots lie in `frame`, or NO_KEY if it has too many crossings."""
    places = gather(canonical.ends, canonical.dots) if canonical.ends else 1
    far = highest(places)
    ends = (far * (far + 1) >> 1) + lowest(places)
    crossings = gather(canonical.crossed, blockable(NARROW, canonical.dots, canonical.ends))
    key = gather(canonical.dots, frame) << DETAIL_BITS | crossings << ENDS_BITS | ends
    return NO_KEY if crossings >> _CROSSING_BITS else key


def unpack(key: int, frame: int) -> CanonicalPosition:
    dots = scatter(key >> DETAIL_BITS, frame)
    number = key & ((1 << ENDS_BITS) - 1)
    far = (int(math.sqrt(8 * number + 1)) - 1) >> 1
    ends = scatter(1 << far | 1 << number - (far * (far + 1) >> 1), dots)
    crossings = key >> ENDS_BITS & ((1 << _CROSSING_BITS) - 1)
    return CanonicalPosition(dots, ends, scatter(crossings, blockable(NARROW, dots, ends)))


def layer_of(key: int) -> int:
    """The number of dots in a class. Every move leads to a lower layer."""
    return count(key >> DETAIL_BITS)
