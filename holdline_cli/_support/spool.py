"""A list that keeps its items on disk, for rows that must be read more than once."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any

HELD_CHARACTERS = 200_000
_CHARACTERS_FOR_AN_ITEM = 200


class Spool:
    """Its file is nameless and its own, which is why unpickling it is safe."""

    def __init__(self, held_characters: float = HELD_CHARACTERS) -> None:
        self.length = self.largest = self._size = 0
        self._held, self._offsets, self._most = list[Any](), list[int](), held_characters

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def add(self, item: Any, characters: int = 0) -> None:
        self._held.append(item)
        self.length += 1
        self.largest = max(self.largest, characters)
        self._size += characters + _CHARACTERS_FOR_AN_ITEM
        if self._size > self._most:
            self._offsets.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(self._held, self._file)
            self._held, self._size = [], 0

    def __iter__(self) -> Iterator[Any]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
        yield from self._held
