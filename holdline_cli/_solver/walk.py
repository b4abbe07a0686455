"""Walking the game move by move, a bundle of positions at a time, with a path to each."""

import pickle
import tempfile
from collections.abc import Callable, Generator, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.retrograde.expand import NO_MOVE_CODE, Children, by_code, children, packed
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import PLAYERS
from holdline_cli._game.variant import Variant
from holdline_cli._solver.sources.table import best_places
from holdline_cli._store.table import ROWS_PER_BLOCK, Table, TableRows, layers_of
from holdline_cli._support.arrays import Array, run_starts, spans
from holdline_cli._support.files import temporary_file_errors

LARGEST_BUNDLE = 1 << 14
_BLOCKS_PER_BUCKET = 8
ROWS_PER_BUCKET = _BLOCKS_PER_BUCKET * ROWS_PER_BLOCK

Identify = Callable[[Children], Array]


class Bundle(NamedTuple):
    moves_played: Array
    positions: Array
    paths: Array
    keys: Array

    def take(self, which: Array | slice) -> "Bundle":
        return Bundle(*(column[which] for column in self))


class Walk:
    def __init__(
        self, variant: Variant, notation: str = "a1", bundle_size: int = LARGEST_BUNDLE
    ) -> None:
        self._variant = variant
        self._bundle_size = bundle_size
        self._names = by_code(lambda move: move.name(notation), variant)
        spaced_names = by_code(lambda move: f" {move.name(notation)}", variant)
        self._first_or_later_names = np.stack([self._names, spaced_names])
        positions, paths = packed([GameState.start(variant)]), np.array([""], object)
        self.empty_board = Bundle(np.zeros(1, np.int8), positions, paths, np.zeros(1, np.int64))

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
        seen = np.array([-1])
        level = [self.empty_board]
        while level:
            parts = [self._unseen_children(bundle, identify, seen) for bundle in level]
            identities = np.concatenate([identities for _, identities in parts])
            fresh = _firsts(identities)
            seen = np.sort(np.concatenate([seen, identities[fresh]]))
            level = list(self._cut(_joined([bundle for bundle, _ in parts]).take(fresh)))
            yield from level

    def classes(self, table: Table) -> Generator[dict[str, Array]]:
        """A path to each class of a table, described, from the fullest board to the finished game.

        Every move leads to a lower layer, so a layer has all its paths once the higher ones are
        done. Keeping to the order of its keys also keeps look-ups near each other.
        """
        with temporary_file_errors():
            temporary = tempfile.TemporaryDirectory(prefix="holdline-")
        with temporary as folder:
            buckets = _Buckets(table, Path(folder))

            def store_children(bundle: Bundle) -> dict[str, Array]:
                moved = children(bundle.positions, self._variant)
                after, row_numbers = table.locate(moved.keys)
                new = buckets.claim(row_numbers)
                buckets.put(self._extended(bundle, moved, new), row_numbers[new])
                return self._described(bundle, moved, after)

            store_children(self.empty_board)
            for bundle in buckets.highest_first():
                yield from map(store_children, self._cut(bundle))

    def _unseen_children(
        self, bundle: Bundle, identify: Identify, seen: Array
    ) -> tuple[Bundle, Array]:
        moved = children(bundle.positions, self._variant)
        identities = identify(moved)
        firsts = _firsts(identities)
        nearest = seen[seen.searchsorted(identities[firsts], "right") - 1]
        unseen = firsts[nearest != identities[firsts]]
        return self._extended(bundle, moved, unseen), identities[unseen]

    def described(self, bundle: Bundle, look_up: Callable[[Array], TableRows]) -> dict[str, Array]:
        """The columns of an answer, for each position."""
        moved = children(bundle.positions, self._variant)
        return self._described(bundle, moved, look_up(moved.keys))

    def _described(self, bundle: Bundle, moved: Children, after: TableRows) -> dict[str, Array]:
        variant = self._variant
        played = bundle.moves_played
        best = best_places(after.moves_left, moved.counts, variant)
        # NO_MOVE, being -1, picks what is appended.
        moves_left = np.append(after.moves_left, -1)[best] + 1
        winners = list(map(variant.winner_after, range(variant.dot_count)))
        columns = {
            "path": bundle.paths,
            "to_move": np.array([None, *PLAYERS])[np.where(moves_left, 1 + played % 2, 0)],
            "winner": np.array(winners, object)[played + moves_left],
            "moves_left": moves_left,
            "best_move": self._names[np.append(moved.codes, NO_MOVE_CODE)[best]],
        }
        return columns if variant.misere else columns | {"grundy": _grundy(after, moved.counts)}

    def _extended(self, bundle: Bundle, moved: Children, which: Array | slice) -> Bundle:
        parents = _parents(moved.counts)[which]
        played = bundle.moves_played[parents]
        names = self._first_or_later_names[np.minimum(played, 1), moved.codes[which]]
        paths = bundle.paths[parents] + names
        return Bundle(played + 1, moved.positions[which], paths, moved.keys[which])

    def _cut(self, bundle: Bundle) -> Iterator[Bundle]:
        return (bundle.take(span) for span in spans(len(bundle.paths), self._bundle_size))


def _parents(counts: Array) -> Array:
    return np.repeat(np.arange(len(counts)), counts)


def _grundy(after: TableRows, counts: Array) -> Array:
    """For each position, the least Grundy value that none of its moves leads to."""
    is_reached = np.zeros((len(counts), int(after.grundy.max(initial=0)) + 2), np.bool_)
    is_reached[_parents(counts), after.grundy] = True
    return np.asarray(is_reached.argmin(axis=1))


def _firsts(identities: Array) -> Array:
    """The index of the first of each identity, in order."""
    return np.sort(np.unique(identities, return_index=True)[1])


def _joined(bundles: list[Bundle]) -> Bundle:
    return Bundle(*map(np.concatenate, zip(*bundles, strict=True)))


class _Buckets:
    """Keeps one position for each row of a table on disk, until it is wanted.

    A bucket takes a few blocks of one layer. The more it takes, the fewer times each block of their
    children has to be read.
    """

    def __init__(self, table: Table, folder: Path) -> None:
        layers = layers_of(table.first_keys)
        in_layer = np.arange(len(layers)) - layers.searchsorted(layers)
        self._starts = np.array(table.parquet.block_starts[:-1])[in_layer % _BLOCKS_PER_BUCKET == 0]
        self._folder = folder
        self._has_position = np.zeros(table.parquet.rows // 8 + 1, np.uint8)  # a bit for each row

    def claim(self, row_numbers: Array) -> Array:
        """The place of the first of each row that has no position yet, in the table's order."""
        (new,) = np.nonzero(~self._has_position[row_numbers >> 3] >> (row_numbers & 7) & 1)
        rows, firsts = np.unique(row_numbers[new], return_index=True)
        np.bitwise_or.at(self._has_position, rows >> 3, (1 << (rows & 7)).astype(np.uint8))
        return np.asarray(new[firsts])

    def put(self, bundle: Bundle, row_numbers: Array) -> None:
        buckets = self._starts.searchsorted(row_numbers, "right") - 1
        for first, end in pairwise([*run_starts(buckets).tolist(), len(buckets)]):
            with temporary_file_errors(), self._file(buckets[first]).open("ab") as stream:
                pickle.dump(bundle.take(slice(first, end)), stream)

    def highest_first(self) -> Iterator[Bundle]:
        """The buckets from the highest layer down. Each is read only when its turn comes."""
        for file in map(self._file, reversed(range(len(self._starts)))):
            if file.exists():
                bundle = _joined(list(_unpickled(file)))
                file.unlink()
                yield bundle.take(bundle.keys.argsort())

    def _file(self, bucket: int) -> Path:
        return self._folder / str(bucket)


def _unpickled(file: Path) -> Iterator[Bundle]:
    with file.open("rb") as stream:
        while stream.peek(1):
            yield pickle.load(stream)
