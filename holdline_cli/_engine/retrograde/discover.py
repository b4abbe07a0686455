"""The first pass of retrograde analysis: find every class, a layer at a time from the openings.

The classes found so far wait in hash sets, which grow and which threads share.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from holdline_cli._engine.compiler import inlined, kernel
from holdline_cli._engine.hashing import EMPTY, LOOK_AHEAD, home_slot
from holdline_cli._engine.instructions import prefetch
from holdline_cli._engine.retrograde.checkpoint import Checkpoint
from holdline_cli._engine.retrograde.expand import Scratch, child_keys
from holdline_cli._game.bitboard.keys import DETAIL_BITS, MOST_DOTS, layer_of
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array, spans
from holdline_cli._support.listener import Advance
from holdline_cli._support.workers import Workers

CLASSES_PER_TASK = 1 << 15

# The classes still waiting are saved as often as keeps that to a twentieth of the time.
_WORK_PER_SAVE = 20
_LEAST_SECONDS_PER_SAVE = 2

_FULLEST = 0.6
_GROWTH = 3
_ROOM_ON_RESUMING = 1.5


def keys_name(layer: int) -> str:
    return f"keys-{layer}"


def _waiting_name(layer: int) -> str:
    """The classes below `layer` that it and the layers above it lead to."""
    return f"waiting-{layer}"


class Frontier:
    """The classes that are found, and wait to be expanded."""

    def __init__(self, variant: Variant, workers: Workers) -> None:
        self._workers = workers
        self._waiting = LayerSets(workers.threads)
        self._scratch = Scratch()
        # Single steps can draw whatever a long line can, so they alone reach every class.
        self._in_steps = variant._replace(max_length=1)

    def add(self, keys: Array) -> None:
        self._waiting.add(keys, self._scratch)

    def expand(self, layer: int, collect: Callable[[Array], object]) -> Array:
        """Swap a layer for its children, and give its sorted keys. `collect` gets them in runs.

        A layer is whole once all those above it are expanded.
        """
        keys = self._sorted(self._waiting.take(layer))
        tasks = (keys[span] for span in spans(len(keys), CLASSES_PER_TASK))
        self._workers.run(self._add_children, tasks, collect)
        return keys

    def copies(self) -> Iterator[Array]:
        return self._waiting.copies()

    def restore(self, copies: Callable[[], Iterable[Array]]) -> None:
        self._waiting.expect(copies(), self._scratch)
        self._workers.run(self.add, copies())

    def _sorted(self, keys: Array) -> Array:
        share = max(CLASSES_PER_TASK, -(-len(keys) // self._workers.threads))
        parts = list(spans(len(keys), share))
        for part in parts[:-1]:
            keys[part.start :].partition(share)
        self._workers.run(np.ndarray.sort, (keys[part] for part in parts))
        return keys

    def _add_children(self, keys: Array) -> Array:
        self.add(child_keys(keys, self._in_steps, self._scratch)[0])
        return keys


class Discovery:
    """Leaves the sorted keys of each layer in the checkpoint."""

    def __init__(self, variant: Variant, checkpoint: Checkpoint, workers: Workers) -> None:
        self._variant = variant
        self._checkpoint = checkpoint
        self._frontier = Frontier(variant, workers)
        self._saved_layer = variant.dot_count + 1
        self._next_save = time.monotonic() + _LEAST_SECONDS_PER_SAVE

    def run(self, openings: Array, advance: Advance) -> int:
        """Find the classes that follow from these keys, and count them."""
        layers = self._variant.dot_count + 1
        self._restore(openings)
        for done in range(self._saved_layer, layers):
            advance(self._checkpoint.length(keys_name(done)))
        for layer in reversed(range(self._saved_layer)):
            self._expand_layer(layer, advance)
            if layer == 0 or time.monotonic() > self._next_save:
                self._save(layer)
        return sum(self._checkpoint.length(keys_name(layer)) for layer in range(layers))

    def _restore(self, openings: Array) -> None:
        for layer in range(self._saved_layer):
            if _waiting_name(layer) in self._checkpoint:
                self._saved_layer = layer
                self._frontier.restore(partial(self._checkpoint.chunks, _waiting_name(layer)))
                return
        self._frontier.add(openings)

    def _expand_layer(self, layer: int, advance: Advance) -> None:
        with self._checkpoint.writing(keys_name(layer)) as append:

            def collect(expanded: Array) -> None:
                append(expanded)
                advance(len(expanded))

            self._frontier.expand(layer, collect)

    def _save(self, layer: int) -> None:
        began = time.monotonic()
        outdated = _waiting_name(self._saved_layer)
        with self._checkpoint.writing(_waiting_name(layer), replaces=outdated) as append:
            for keys in self._frontier.copies():
                append(keys)
        self._saved_layer = layer
        now = time.monotonic()
        self._next_save = now + max(_LEAST_SECONDS_PER_SAVE, _WORK_PER_SAVE * (now - began))


class _KeySet:
    def __init__(self) -> None:
        self.size = 0
        self.slots = np.zeros(0, np.int64)
        self._lock = threading.Lock()

    def add(self, keys: Array) -> None:
        with self._lock:
            if self.size + len(keys) > _FULLEST * len(self.slots):
                held = self.take()
                self.make_room(_GROWTH * (len(held) + len(keys)))
                self.size = _insert(held, self.slots)
            self.size += _insert(keys, self.slots)

    def make_room(self, keys: float) -> None:
        """Give an empty set the slots for so many keys."""
        self.slots = np.zeros(math.ceil(keys / _FULLEST), np.int64)

    def take(self) -> Array:
        """Empty the set and give its keys, in the memory that it had."""
        slots = self.slots
        self.slots = np.zeros(0, np.int64)
        self.size = 0
        return slots[: _copy_keys(slots, slots)]

    def copy(self) -> Array:
        keys = np.empty(self.size + 1, np.int64)
        return keys[: _copy_keys(self.slots, keys)]


class LayerSets:
    """Each layer is cut into shards, so that threads seldom wait for the same one."""

    def __init__(self, threads: int) -> None:
        self._shard_bits = min((threads - 1).bit_length(), 4)
        self._shards = [_KeySet() for _ in range((MOST_DOTS + 1) << self._shard_bits)]

    def add(self, keys: Array, scratch: Scratch) -> None:
        grouped, ends = self._grouped(keys, scratch)
        first = 0
        for shard, end in zip(self._shards, ends.tolist(), strict=True):
            if end > first:
                shard.add(grouped[first:end])
            first = end

    def expect(self, copies: Iterable[Array], scratch: Scratch) -> None:
        """Make room in empty sets for all the keys of earlier `copies`.

        Those come in the order of their slots. In a set that grew as they came, each lot would
        crowd into one end, and every key would have to step over all the others.
        """
        ends = np.zeros(len(self._shards), np.int64)
        for keys in copies:
            ends += self._grouped(keys, scratch)[1]
        for shard, keys in zip(self._shards, np.diff(ends, prepend=0).tolist(), strict=True):
            shard.make_room(_ROOM_ON_RESUMING * keys)

    def take(self, layer: int) -> Array:
        """Empty a layer and give its keys, in no order."""
        shards = self._shards[layer << self._shard_bits : (layer + 1) << self._shard_bits]
        return np.concatenate([shard.take() for shard in shards])

    def copies(self) -> Iterator[Array]:
        return (shard.copy() for shard in self._shards)

    def _grouped(self, keys: Array, scratch: Scratch) -> tuple[Array, Array]:
        """The keys in the order of their shards, and where each shard's end."""
        grouped, ends = scratch.array("grouped", len(keys)), np.zeros(len(self._shards), np.int64)
        _group_by_shard(keys, self._shard_bits, grouped, ends)
        return grouped, ends


@inlined
def _shard_of(key: int, shard_bits: int) -> int:
    scrambled = (key >> DETAIL_BITS) * 0x2545F491 >> 24
    return layer_of(key) << shard_bits | scrambled & ((1 << shard_bits) - 1)


@kernel
def _group_by_shard(keys: Array, shard_bits: int, grouped: Array, ends: Array) -> None:
    for index in range(len(keys)):
        ends[_shard_of(keys[index], shard_bits)] += 1
    total = 0
    for shard in range(len(ends)):
        ends[shard], total = total, total + ends[shard]
    for index in range(len(keys)):
        shard = _shard_of(keys[index], shard_bits)
        grouped[ends[shard]] = keys[index]
        ends[shard] += 1


@kernel
def _insert(keys: Array, slots: Array) -> int:
    """Add keys to a table with room for them, and count the new ones."""
    added = 0
    for index in range(len(keys)):
        prefetch(slots, home_slot(keys[min(index + LOOK_AHEAD, len(keys) - 1)], len(slots)))
        stored = ~keys[index]
        slot = home_slot(keys[index], len(slots))
        while min(np.uint64(slots[slot] ^ stored), np.uint64(slots[slot])) != EMPTY:
            slot = slot + 1 if slot + 1 < len(slots) else 0
        added += slots[slot] == EMPTY
        slots[slot] = stored
    return added


@kernel
def _copy_keys(slots: Array, keys: Array) -> int:
    size = 0
    for slot in range(len(slots)):
        stored = slots[slot]
        keys[size] = ~stored
        size += stored != EMPTY
    return size
