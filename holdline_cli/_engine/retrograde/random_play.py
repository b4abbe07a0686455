"""The exact chance of winning if both players pick among their legal moves at random.

This takes the two passes of a solve, but in memory. It reads no table, so a diagram will do too.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from holdline_cli._engine.retrograde.discover import CLASSES_PER_TASK, Frontier
from holdline_cli._engine.retrograde.expand import (
    Scratch,
    child_keys,
    keys_of,
    opening_keys,
    packed,
)
from holdline_cli._engine.retrograde.index import RowIndex
from holdline_cli._game.bitboard.rules import mover_wins
from holdline_cli._game.game_state import GameState
from holdline_cli._support.arrays import Array, reduce_groups, spans
from holdline_cli._support.budget import Budget
from holdline_cli._support.workers import Workers


class RandomPlay:
    """For each class that follows from a start, the chance of the player who has just moved."""

    def __init__(self, start: GameState, workers: Workers, budget: Budget) -> None:
        self.start = start
        with budget.progress("1/2 finding classes", None, "classes") as advance:
            frontier = Frontier(start.variant, workers)
            frontier.add(opening_keys(start.variant, start.diagram))
            highest_first = reversed(range(start.variant.dot_count + 1))
            layers = [frontier.expand(n, lambda keys: advance(len(keys))) for n in highest_first]
        rows = sum(map(len, layers))
        self._index = RowIndex(layers, rows)
        self._chances = np.empty(rows)
        with budget.progress("2/2 averaging", rows, "classes") as advance:
            average = partial(self._average, Scratch())
            for keys in reversed(layers):
                tasks = (keys[span] for span in spans(len(keys), CLASSES_PER_TASK))
                workers.run(average, tasks, advance)

    def chances(self, positions: Sequence[GameState]) -> dict[GameState, float]:
        """The chances of some positions that are one move or more from the start."""
        rows = self._index.find(keys_of(packed(positions), self.start.variant), Scratch())
        return dict(zip(positions, self._chances[rows].tolist(), strict=True))

    def _average(self, scratch: Scratch, keys: Array) -> int:
        """Work out the chances of some classes from those of their children, and count them."""
        variant = self.start.variant
        after, counts = child_keys(keys, variant, scratch)
        totals = reduce_groups(np.add, self._chances[self._index.find(after, scratch)], counts, 0)
        after_last_line = not mover_wins(0, variant.misere)
        chances = np.where(counts, 1 - totals / np.maximum(counts, 1), after_last_line)
        self._chances[self._index.find(keys, scratch)] = chances
        return len(keys)
