"""The first pass of a solve: find every class, a layer at a time from the openings down."""

import time

import numpy as np

from holdline_cli._engine.retrograde.checkpoint import Checkpoint
from holdline_cli._engine.retrograde.expand import Scratch, child_keys
from holdline_cli._engine.retrograde.keyset import LayerSets
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array, spans
from holdline_cli._support.listener import Advance
from holdline_cli._support.workers import Workers

_CLASSES_PER_TASK = 1 << 15
# The classes still waiting are saved as often as keeps that to a twentieth of the time.
_WORK_PER_SAVE = 20
_LEAST_SECONDS_PER_SAVE = 2


def keys_name(layer: int) -> str:
    return f"keys-{layer}"


def _waiting_name(layer: int) -> str:
    """The classes below `layer` that it and the layers above it lead to."""
    return f"waiting-{layer}"


class Discovery:
    """Leaves the sorted keys of each layer in the checkpoint."""

    def __init__(self, variant: Variant, checkpoint: Checkpoint, workers: Workers) -> None:
        self._variant, self._checkpoint, self._workers = variant, checkpoint, workers
        self._waiting, self._scratch = LayerSets(workers.threads), Scratch()
        # Single steps can draw whatever a long line can, so they alone reach every class.
        self._in_steps = variant._replace(max_length=1)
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
                self._waiting.expect(self._checkpoint.chunks(_waiting_name(layer)), self._scratch)
                self._workers.run(self._add, self._checkpoint.chunks(_waiting_name(layer)))
                return
        self._add(openings)

    def _expand_layer(self, layer: int, advance: Advance) -> None:
        """A layer is whole once all those above it are expanded."""
        keys = self._sorted(self._waiting.take(layer))
        with self._checkpoint.writing(keys_name(layer)) as append:

            def collect(expanded: Array) -> None:
                append(expanded)
                advance(len(expanded))

            tasks = (keys[span] for span in spans(len(keys), _CLASSES_PER_TASK))
            self._workers.run(self._expand, tasks, collect)

    def _sorted(self, keys: Array) -> Array:
        share = max(_CLASSES_PER_TASK, -(-len(keys) // self._workers.threads))
        parts = list(spans(len(keys), share))
        for part in parts[:-1]:
            keys[part.start :].partition(share)
        self._workers.run(np.ndarray.sort, (keys[part] for part in parts))
        return keys

    def _expand(self, keys: Array) -> Array:
        self._add(child_keys(keys, self._in_steps, self._scratch)[0])
        return keys

    def _add(self, keys: Array) -> None:
        self._waiting.add(keys, self._scratch)

    def _save(self, layer: int) -> None:
        began = time.monotonic()
        outdated = _waiting_name(self._saved_layer)
        with self._checkpoint.writing(_waiting_name(layer), replaces=outdated) as append:
            for keys in self._waiting.copies():
                append(keys)
        self._saved_layer, now = layer, time.monotonic()
        self._next_save = now + max(_LEAST_SECONDS_PER_SAVE, _WORK_PER_SAVE * (now - began))
