"""The second pass of a solve: give every class its value, from the finished game up.

A value is one word for each row of the table:

    bit 63     62     57 56        51 50       0
       | wide |  grundy | moves_left |  games  |

The few classes with more games than fit are marked wide, and the rest of their count lies in a
second array, most of which is never touched and so takes no memory.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.compiler import kernel
from holdline_cli._engine.hashing import LOOK_AHEAD
from holdline_cli._engine.instructions import prefetch
from holdline_cli._engine.retrograde.checkpoint import Checkpoint
from holdline_cli._engine.retrograde.discover import keys_name
from holdline_cli._engine.retrograde.expand import Scratch, child_keys
from holdline_cli._engine.retrograde.index import ABSENT, RowIndex
from holdline_cli._game.bitboard.rules import grundy_before, move_score, moves_left_before
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array, spans
from holdline_cli._support.workers import Workers

WIDE = -(1 << 63)

_GAMES_BITS = 51
_GAMES_MASK = (1 << _GAMES_BITS) - 1
_GRUNDY_SHIFT = _GAMES_BITS + 6
_SIX_BITS = 63

# A block of the table. With shorter tasks, the threads wait more often for Python's lock.
_CLASSES_PER_TASK = 1 << 15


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
        best = -1
        grundies = 0
        games = np.int64(counts[parent] == 0)
        high = 0
        for _ in range(counts[parent]):
            prefetch(solved.words, children[min(child + 2 * LOOK_AHEAD, len(children) - 1)])
            word = solved.words[children[child]]
            best = max(best, move_score(word >> _GAMES_BITS & _SIX_BITS, misere))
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


Emit = Callable[[Array, Values], None]


class Evaluation:
    """Starts from the keys that a discovery left in the checkpoint."""

    def __init__(self, variant: Variant, checkpoint: Checkpoint, workers: Workers) -> None:
        self._variant = variant
        self._checkpoint = checkpoint
        self._workers = workers
        names = [keys_name(layer) for layer in range(variant.dot_count + 1)]
        self._bounds = np.cumsum([0, *map(checkpoint.length, names)]).tolist()
        chunks = (keys for name in names for keys in checkpoint.chunks(name))
        self._index = RowIndex(chunks, self._bounds[-1])
        self._values = Values.blank(self._bounds[-1])
        self._scratch = Scratch()

    def run(self, emit: Emit) -> None:
        """Emit runs of keys with their values, in the table's order."""
        for layer in range(self._variant.dot_count + 1):
            if _words_name(layer) in self._checkpoint:
                self._run_layer(layer, emit, save=lambda words: None)
            else:
                with self._checkpoint.writing(_words_name(layer)) as append:
                    self._run_layer(layer, emit, save=append)

    def before(self, children: Array) -> Values:
        """The value of a position whose moves lead to these keys."""
        value = Values.blank(1)
        self._combine(children, np.array([len(children)]), value)
        return value

    def _run_layer(self, layer: int, emit: Emit, save: Callable[[Array], None]) -> None:
        def collect(solved: tuple[Array, Values]) -> None:
            save(solved[1].words)
            emit(*solved)

        tasks = spans(self._checkpoint.length(keys_name(layer)), _CLASSES_PER_TASK)
        self._workers.run(partial(self._solve, layer), tasks, collect)

    def _solve(self, layer: int, span: slice) -> tuple[Array, Values]:
        keys = self._checkpoint.read(keys_name(layer), span)
        values = self._values.part(slice(*self._bounds[layer : layer + 2])).part(span)
        if _words_name(layer) in self._checkpoint:
            values.words[:] = self._checkpoint.read(_words_name(layer), span)
            # Wide counts are too few to be worth saving.
            if not (values.words & WIDE).any():
                return keys, values
        self._combine(*child_keys(keys, self._variant, self._scratch), values)
        return keys, values

    def _combine(self, children: Array, counts: Array, into: Values) -> None:
        rows = self._index.find(children, self._scratch)
        if rows.min(initial=0) == ABSENT:
            raise LookupError("a move leads to a class that the first pass did not find")
        combine(self._values, rows, counts, self._variant.misere, into)


def _words_name(layer: int) -> str:
    return f"words-{layer}"
