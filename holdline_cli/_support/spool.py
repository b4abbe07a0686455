"""A list that keeps its items on disk, for rows that must be read more than once."""

import contextlib
import os
import pickle
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any

from holdline_cli._support.files import failing_to_keep_aside, temporary_file

HELD_CHARACTERS = 200_000
_CHARACTERS_FOR_AN_ITEM = 200


class Spool:
    """Its file is nameless and its own, which is why unpickling it is safe."""

    def __init__(self, held_characters: float = HELD_CHARACTERS) -> None:
        self.length = self.largest = self._size = 0
        self._held, self._offsets, self._most = list[Any](), list[int](), held_characters

    @cached_property
    def _file(self) -> IO[bytes]:
        stack = contextlib.ExitStack()
        weakref.finalize(self, stack.close)
        return stack.enter_context(temporary_file())

    def add(self, item: Any, characters: int = 0) -> None:
        self._held.append(item)
        self.length += 1
        self.largest = max(self.largest, characters)
        self._size += characters + _CHARACTERS_FOR_AN_ITEM
        if self._size > self._most:
            with failing_to_keep_aside():
                self._offsets.append(self._file.seek(0, os.SEEK_END))
                pickle.dump(self._held, self._file)
                self._file.flush()
            self._held, self._size = [], 0

    def __iter__(self) -> Iterator[Any]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
        yield from self._held
