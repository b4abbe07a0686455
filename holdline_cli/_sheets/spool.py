"""A place on disk for a stream of rows that must be read more than once."""

import os
import pickle
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Generic, TypeVar

_Row = TypeVar("_Row")


class Spool(Generic[_Row]):
    """Rows at the end of a nameless temporary file, which is why unpickling them is safe."""

    def __init__(self, file: IO[bytes], batches: Iterable[list[_Row]]) -> None:
        self._file = file
        self._offsets = []
        for batch in batches:
            self._offsets.append(file.seek(0, os.SEEK_END))
            pickle.dump(batch, file)

    def batches(self) -> Iterator[list[_Row]]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)

    def rows(self) -> Iterator[_Row]:
        return chain.from_iterable(self.batches())
