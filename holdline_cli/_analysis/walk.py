"""Walking the game move by move, a bundle of positions at a time, with a path to each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from holdline_cli._analysis.assess import LookUp, assess, each, move_code, move_of
from holdline_cli._engine.solve.expand import Children, children
from holdline_cli._game.bitboard.rules import mover_wins
from holdline_cli._game.notation import move_name, player, winner
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array, spans

_POSITIONS_PER_BUNDLE = 1 << 14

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
    def __init__(self, variant: Variant, notation: str = "a1") -> None:
        self._variant, self._notation = variant, notation
        positions, paths = np.array([variant.empty_board]), np.array([""], object)
        self.empty_board = Bundle(0, positions, paths, np.zeros(1, np.int64))

    def sequences(self, moves: int) -> Iterator[Bundle]:
        """Every sequence of exactly so many moves, in the order of their names."""
        if moves == 0:
            yield self.empty_board
            return
        for bundle in self.sequences(moves - 1):
            moved = children(bundle.positions, self._variant)
            yield from _cut(self._extended(bundle, moved, slice(None)))

    def distinct(self, identify: Identify) -> Iterator[Bundle]:
        """A shortest path to each identity, after one move or more. Identities are numbers."""
        seen, level = np.array([-1]), [self.empty_board]
        while level:
            parts = [self._unseen_children(bundle, identify, seen) for bundle in level]
            identities = np.concatenate([identities for _, identities in parts])
            fresh = _firsts(identities)
            seen = np.sort(np.concatenate([seen, identities[fresh]]))
            level = list(_cut(_joined([bundle for bundle, _ in parts]).take(fresh)))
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

    def described(self, bundle: Bundle, look_up: LookUp) -> dict[str, Array]:
        """The columns of an answer, for each position."""
        misere, played = self._variant.misere, bundle.moves_played
        moved = children(bundle.positions, self._variant)
        found = assess(_codes(moved), look_up(moved.keys), moved.counts, misere)
        return {
            "path": bundle.paths,
            "to_move": each(lambda left: player(played) if left else None, found.moves_left),
            "winner": each(lambda left: winner(played, mover_wins(left, misere)), found.moves_left),
            "moves_left": found.moves_left,
            "best_move": each(self._name, found.best_moves),
            "grundy": found.grundy,
        }

    def _extended(self, bundle: Bundle, moved: Children, which: Array | slice) -> Bundle:
        parents = np.repeat(np.arange(len(moved.counts)), moved.counts)[which]
        gap = " " if bundle.moves_played else ""
        names = each(lambda code: f"{gap}{self._name(code)}", _codes(moved)[which])
        paths = bundle.paths[parents] + names.astype(object)
        return Bundle(bundle.moves_played + 1, moved.positions[which], paths, moved.keys[which])

    def _name(self, code: int) -> str | None:
        move = move_of(code)
        return move_name(move, self._notation) if move else None


def _codes(moved: Children) -> Array:
    return np.asarray(move_code(moved.starts, moved.stops))


def _firsts(identities: Array) -> Array:
    """The index of the first of each identity, in order."""
    return np.sort(np.unique(identities, return_index=True)[1])


def _joined(bundles: list[Bundle]) -> Bundle:
    columns = zip(*(bundle[1:] for bundle in bundles), strict=True)
    return Bundle(bundles[0].moves_played, *map(np.concatenate, columns))


def _cut(bundle: Bundle) -> Iterator[Bundle]:
    return (bundle.take(span) for span in spans(len(bundle.paths), _POSITIONS_PER_BUNDLE))
