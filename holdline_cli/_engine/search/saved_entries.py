"""The entries that were expensive to find, saved on disk for a later search to start from."""

import base64
from pathlib import Path

import numpy as np

from holdline_cli._engine.code_cache import SOURCE_DIGEST
from holdline_cli._engine.search.transposition import key_length
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array, spans
from holdline_cli._support.journal import Journal
from holdline_cli._support.listener import Listener

_MOST_BYTES = 8 * 10**6
_ENTRIES_PER_LINE = 1 << 10  # which is the most that one damaged byte can lose
_BYTES_PER_CHECKSUM = 12  # with the space and the line end
_WORD = "<i8"


class SavedEntries:
    """The expensive entries of one variant, in a file. Each is a row of its key and the entry."""

    def __init__(self, path: Path, variant: Variant) -> None:
        self._row_length = key_length(variant.grid) + 1
        self._can_cut = True  # a failure is remembered, as each try reads the whole file
        # Another engine may mean something else by a key.
        self._journal = Journal(path, f"{variant}, engine {SOURCE_DIGEST}")

    def entries(self) -> Array:
        """Oldest first."""
        words = b"".join(map(base64.b64decode, self._journal.entries()))
        return np.frombuffer(words, _WORD).astype(np.int64).reshape(-1, self._row_length)

    def add(self, entries: Array, listener: Listener) -> None:
        """Append entries. A full file is cut down first, and if that fails, it grows no further."""
        for line in _lines(entries):
            if self._journal.size + len(line) + _BYTES_PER_CHECKSUM > _MOST_BYTES:
                self._can_cut = self._can_cut and self._cut(listener)
                if not self._can_cut:
                    return
            self._journal.add(line, listener)

    def _cut(self, listener: Listener) -> bool:
        return self._journal.replace(_lines(_worth_keeping(self.entries())), listener)


def _lines(entries: Array) -> list[bytes]:
    parts = (entries[span].astype(_WORD) for span in spans(len(entries), _ENTRIES_PER_LINE))
    return [base64.b64encode(part.tobytes()) for part in parts]


def _worth_keeping(entries: Array) -> Array:
    """Half a file's worth: the latest entries, and the most expensive of the older ones."""
    quarter = _MOST_BYTES // len(base64.b64encode(bytes(entries.itemsize * entries.shape[1]))) // 4
    older = np.unique(entries[:-quarter], axis=0)
    return np.concatenate([older[np.argsort(older[:, -1])[-quarter:]], entries[-quarter:]])
