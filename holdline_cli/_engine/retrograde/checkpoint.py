"""The folder where a solve keeps its finished work, to spare memory and to resume from."""

import contextlib
import json
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from holdline_cli._support.arrays import Array, spans
from holdline_cli._support.listener import Listener

_MANIFEST = "manifest.json"
_SUFFIX = ".words"
_WORDS_PER_READ = 1 << 16

FILE_PATTERNS = (f"{_MANIFEST}*", f"*{_SUFFIX}")


class Checkpoint:
    """Named arrays of words. An array counts once the manifest lists it, with its checksum.

    Nothing is flushed to disk: what a power cut tears fails its checksum and is worked out again.
    """

    def __init__(self, folder: Path, stamp: str, listener: Listener) -> None:
        self._folder = folder
        self._stamp = stamp
        self._saved: dict[str, tuple[int, int]] = {}
        if (folder / _MANIFEST).exists():
            self._resume(listener)
        self._remove_unlisted()

    def __contains__(self, name: str) -> bool:
        return name in self._saved

    @property
    def size(self) -> int:
        """The bytes saved."""
        return 8 * sum(map(self.length, self._saved))

    def length(self, name: str) -> int:
        return self._saved[name][0]

    def read(self, name: str, span: slice) -> Array:
        words = np.empty(span.stop - span.start, np.int64)
        with self._path(name).open("rb") as stream:
            stream.seek(words.itemsize * span.start)
            if stream.readinto(words.data) != words.nbytes:
                raise OSError(f"{self._path(name)} is cut short")
        return words

    def chunks(self, name: str) -> Iterator[Array]:
        return (self.read(name, span) for span in spans(self.length(name), _WORDS_PER_READ))

    @contextlib.contextmanager
    def writing(self, name: str, replaces: str = "") -> Iterator[Callable[[Array], None]]:
        """Give a function that appends words to an array, and list the array at the end."""
        length = checksum = 0

        def append(words: Array) -> None:
            nonlocal length, checksum
            stream.write(words.data)
            length, checksum = length + words.size, zlib.crc32(words.data, checksum)

        if self._saved.pop(name, None):
            self._write_manifest()  # or a stop while it is written again would look like damage
        with self._path(name).open("wb") as stream:
            yield append
        self._saved[name] = length, checksum
        self._saved.pop(replaces, None)
        self._write_manifest()
        self._path(replaces).unlink(missing_ok=True)

    def _write_manifest(self) -> None:
        draft = self._folder / f"{_MANIFEST}.draft"
        draft.write_text(json.dumps({"stamp": self._stamp, "saved": self._saved}))
        draft.replace(self._folder / _MANIFEST)

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}{_SUFFIX}"

    def _resume(self, listener: Listener) -> None:
        try:
            manifest = json.loads((self._folder / _MANIFEST).read_text())
            self._saved = {name: (n, checksum) for name, (n, checksum) in manifest["saved"].items()}
            usable = manifest["stamp"] == self._stamp and all(map(self._is_intact, self._saved))
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            usable = False
        if usable:
            listener.say(f"Resuming from the checkpoint in {self._folder}.")
        else:
            listener.say(
                "The checkpoint is damaged or from another solve, so this one starts afresh."
            )
            self._saved = {}

    def _is_intact(self, name: str) -> bool:
        checksum = 0
        for words in self.chunks(name):
            checksum = zlib.crc32(words.data, checksum)
        return checksum == self._saved[name][1]

    def _remove_unlisted(self) -> None:
        for path in self._folder.glob(f"*{_SUFFIX}"):
            if path.stem not in self._saved:
                path.unlink()
