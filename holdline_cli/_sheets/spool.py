"""A place on disk for a stream of rows that must be read more than once."""

import contextlib
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

from holdline_cli._support.sheet import Row, batches


class Spool:
    """Rows in a nameless temporary file, which is why unpickling them is safe."""

    def __init__(self, file: IO[bytes], rows: Iterable[Row]) -> None:
        self._file = file
        self._offsets = []
        for batch in batches(rows):
            self._offsets.append(file.tell())
            pickle.dump(batch, file)

    def batches(self) -> Iterator[list[Row]]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)

    def rows(self) -> Iterator[Row]:
        for batch in self.batches():
            yield from batch


@contextlib.contextmanager
def spooled(rows: Iterable[Row]) -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        yield Spool(file, rows)
