"""The notes that took long to find, kept on disk so that a later search carries on from them."""

import base64
from pathlib import Path

import numpy as np

from holdline_cli._engine.code_cache import SOURCE_DIGEST
from holdline_cli._engine.search.cache import key_length
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array, spans
from holdline_cli._support.journal import Journal
from holdline_cli._support.listener import Listener

_MOST_BYTES = 8 * 10**6
_NOTES_PER_ENTRY = 1 << 10  # which is the most that one damaged byte can lose
_BYTES_PER_CHECKSUM = 12  # with the space and the line end
_WORD = "<i8"


class Notebook:
    """Its notes are rows of a key and the note, as in the cache."""

    def __init__(self, path: Path, variant: Variant) -> None:
        self._row_length = key_length(variant.grid) + 1
        self._can_cut = True  # a failure is remembered, as each try reads the whole file
        # Another engine may mean something else by a key.
        self._journal = Journal(path, f"{variant}, engine {SOURCE_DIGEST}")

    def notes(self) -> Array:
        """Oldest first."""
        words = b"".join(map(base64.b64decode, self._journal.entries()))
        return np.frombuffer(words, _WORD).astype(np.int64).reshape(-1, self._row_length)

    def add(self, notes: Array, listener: Listener) -> None:
        """The file is cut before it is added to, so that one that cannot be cut stays small."""
        for entry in _entries(notes):
            if self._journal.size + len(entry) + _BYTES_PER_CHECKSUM > _MOST_BYTES:
                self._can_cut = self._can_cut and self._cut(listener)
                if not self._can_cut:
                    return
            self._journal.add(entry, listener)

    def _cut(self, listener: Listener) -> bool:
        return self._journal.replace(_entries(_worth_keeping(self.notes())), listener)


def _entries(notes: Array) -> list[bytes]:
    parts = (notes[span].astype(_WORD) for span in spans(len(notes), _NOTES_PER_ENTRY))
    return [base64.b64encode(part.tobytes()) for part in parts]


def _worth_keeping(notes: Array) -> Array:
    """Half a notebook: the latest notes, for the question in hand, and the dearest of the rest."""
    quarter = _MOST_BYTES // len(base64.b64encode(bytes(notes.itemsize * notes.shape[1]))) // 4
    older = np.unique(notes[:-quarter], axis=0)
    return np.concatenate([older[np.argsort(older[:, -1])[-quarter:]], notes[-quarter:]])
