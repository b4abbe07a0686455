"""Walking the game move by move, a bundle of positions at a time, with a path to each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.solve.expand import NO_MOVE_CODE, Children, by_code, children, packed
from holdline_cli._game.notation import player_after
from holdline_cli._game.position import Position
from holdline_cli._game.variant import Variant
from holdline_cli._solver.choice import best_places
from holdline_cli._store.table import Rows
from holdline_cli._support.arrays import Array, spans

LARGEST_BUNDLE = 1 << 14

Identify = Callable[[Children], Array]


class Bundle(NamedTuple):
    """Positions after the same number of moves."""

    moves_played: int
    positions: Array
    paths: Array
    keys: Array

    def take(self, which: Array | slice) -> "Bundle":
        return Bundle(self.moves_played, self.positions[which], self.paths[which], self.keys[which])


class Walk:
    def __init__(
        self, variant: Variant, notation: str = "a1", bundle_size: int = LARGEST_BUNDLE
    ) -> None:
        self._variant, self._bundle_size = variant, bundle_size
        self._names = by_code(lambda move: move.name(notation), variant)
        self._spaced_names = by_code(lambda move: f" {move.name(notation)}", variant)
        positions, paths = packed([Position.start(variant)]), np.array([""], object)
        self.empty_board = Bundle(0, positions, paths, np.zeros(1, np.int64))

    def sequences(self, moves: int) -> Iterator[Bundle]:
        """Every sequence of exactly so many moves, in the order of their names."""
        if moves == 0:
            yield self.empty_board
            return
        for bundle in self.sequences(moves - 1):
            moved = children(bundle.positions, self._variant)
            yield from self._cut(self._extended(bundle, moved, slice(None)))

    def distinct(self, identify: Identify) -> Iterator[Bundle]:
        """A shortest path to each identity, after one move or more. Identities are numbers."""
        seen, level = np.array([-1]), [self.empty_board]
        while level:
            parts = [self._unseen_children(bundle, identify, seen) for bundle in level]
            identities = np.concatenate([identities for _, identities in parts])
            fresh = _firsts(identities)
            seen = np.sort(np.concatenate([seen, identities[fresh]]))
            level = list(self._cut(_joined([bundle for bundle, _ in parts]).take(fresh)))
            yield from level

    def _unseen_children(
        self, bundle: Bundle, identify: Identify, seen: Array
    ) -> tuple[Bundle, Array]:
        moved = children(bundle.positions, self._variant)
        identities = identify(moved)
        firsts = _firsts(identities)
        nearest = seen[seen.searchsorted(identities[firsts], "right") - 1]
        unseen = firsts[nearest != identities[firsts]]
        return self._extended(bundle, moved, unseen), identities[unseen]

    def described(self, bundle: Bundle, look_up: Callable[[Array], Rows]) -> dict[str, Array]:
        """The columns of an answer, for each position."""
        variant, played = self._variant, bundle.moves_played
        moved = children(bundle.positions, variant)
        after = look_up(moved.keys)
        best = best_places(after.moves_left, moved.counts, variant)
        # NO_MOVE, being -1, picks what is appended.
        moves_left = np.append(after.moves_left, -1)[best] + 1
        winners = [variant.winner_after(played + left) for left in range(variant.dot_count)]
        columns = {
            "path": bundle.paths,
            "to_move": np.array([None, player_after(played)])[np.minimum(moves_left, 1)],
            "winner": np.array(winners, object)[moves_left],
            "moves_left": moves_left,
            "best_move": self._names[np.append(moved.codes, NO_MOVE_CODE)[best]],
        }
        return columns if variant.misere else columns | {"grundy": _grundy(after, moved.counts)}

    def _extended(self, bundle: Bundle, moved: Children, which: Array | slice) -> Bundle:
        names = self._spaced_names if bundle.moves_played else self._names
        paths = bundle.paths[_parents(moved.counts)[which]] + names[moved.codes[which]]
        return Bundle(bundle.moves_played + 1, moved.positions[which], paths, moved.keys[which])

    def _cut(self, bundle: Bundle) -> Iterator[Bundle]:
        return (bundle.take(span) for span in spans(len(bundle.paths), self._bundle_size))


def _parents(counts: Array) -> Array:
    return np.repeat(np.arange(len(counts)), counts)


def _grundy(after: Rows, counts: Array) -> Array:
    """For each position, the least Grundy value that none of its moves leads to."""
    is_reached = np.zeros((len(counts), int(after.grundy.max(initial=0)) + 2), np.bool_)
    is_reached[_parents(counts), after.grundy] = True
    return np.asarray(is_reached.argmin(axis=1))


def _firsts(identities: Array) -> Array:
    """The index of the first of each identity, in order."""
    return np.sort(np.unique(identities, return_index=True)[1])


def _joined(bundles: list[Bundle]) -> Bundle:
    columns = zip(*(bundle[1:] for bundle in bundles), strict=True)
    return Bundle(bundles[0].moves_played, *map(np.concatenate, columns))
