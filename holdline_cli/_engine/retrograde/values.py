"""The values of the solved classes, one word for each row of the table.

    bit 63     62     57 56        51 50       0
       | wide |  grundy | moves_left |  games  |

The few classes with more games than fit are marked wide, and the rest of their count lies in a
second array, most of which is never touched and so takes no memory.
"""

from typing import NamedTuple

import numpy as np

from holdline_cli._engine.compiler import kernel
from holdline_cli._engine.hashing import LOOK_AHEAD
from holdline_cli._engine.instructions import prefetch
from holdline_cli._game.bitboard.rules import grundy_before, merit, moves_left_before
from holdline_cli._support.arrays import Array

WIDE = -(1 << 63)

_GAMES_BITS = 51
_GAMES_MASK = (1 << _GAMES_BITS) - 1
_GRUNDY_SHIFT = _GAMES_BITS + 6
_SIX_BITS = 63


class Values(NamedTuple):
    words: Array
    high_games: Array

    @classmethod
    def blank(cls, rows: int) -> "Values":
        return cls(np.empty(rows, np.int64), np.empty(rows, np.int64))

    def part(self, rows: slice) -> "Values":
        return Values(self.words[rows], self.high_games[rows])

    @property
    def moves_left(self) -> Array:
        return (self.words >> _GAMES_BITS & _SIX_BITS).astype(np.int8)

    @property
    def grundy(self) -> Array:
        return (self.words >> _GRUNDY_SHIFT & _SIX_BITS).astype(np.int8)

    def games(self, row: int) -> int:
        word = int(self.words[row])
        return (int(self.high_games[row]) << _GAMES_BITS if word < 0 else 0) | word & _GAMES_MASK


@kernel
def combine(solved: Values, children: Array, counts: Array, misere: bool, into: Values) -> None:
    """Work out the values of classes from those in the rows of their children, `counts` each."""
    child = 0
    for parent in range(len(counts)):
        best, grundies, games, high = -1, 0, np.int64(counts[parent] == 0), 0
        for _ in range(counts[parent]):
            prefetch(solved.words, children[min(child + 2 * LOOK_AHEAD, len(children) - 1)])
            word = solved.words[children[child]]
            best = max(best, merit(word >> _GAMES_BITS & _SIX_BITS, misere))
            grundies |= 1 << (word >> _GRUNDY_SHIFT & _SIX_BITS)
            games += word & _GAMES_MASK
            if word & WIDE:
                high += solved.high_games[children[child]]
            child += 1
        value = grundy_before(grundies) << _GRUNDY_SHIFT | moves_left_before(best) << _GAMES_BITS
        into.words[parent] = value | games & _GAMES_MASK
        if high or games > _GAMES_MASK:
            into.words[parent] |= WIDE
            into.high_games[parent] = high + (games >> _GAMES_BITS)
