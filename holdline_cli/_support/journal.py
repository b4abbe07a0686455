"""A file of work already done, which processes can add to at once and whose loss costs only time.

Each entry is a line with a checksum, appended in one write. A line that is torn, damaged or made
under another stamp is passed over, so no lock is needed.
"""

import contextlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from holdline_cli._support.errors import FileError
from holdline_cli._support.files import reason, replacing
from holdline_cli._support.listener import Listener

_LONGEST_LINE = 1 << 22


class Journal:
    def __init__(self, path: Path, stamp: str) -> None:
        self.path, self._seed = path, zlib.crc32(f"{stamp} ".encode())

    @property
    def size(self) -> int:
        with contextlib.suppress(OSError):
            return self.path.stat().st_size
        return 0

    def entries(self) -> Iterator[bytes]:
        """The whole ones, oldest first."""
        if not self.size:  # as for a pipe, which would be waited on
            return
        with contextlib.suppress(OSError), self.path.open("rb") as stream:
            while line := stream.readline(_LONGEST_LINE):
                entry, _, checksum = line.rstrip(b"\n").rpartition(b" ")
                if checksum == self._checksum(entry):
                    yield entry

    def add(self, entry: bytes, listener: Listener) -> None:
        """An entry has no line end in it."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab", buffering=0) as stream:
                stream.write(self._line(entry))
        except OSError as error:
            listener.say_once(
                f"Cannot write {self.path} ({reason(error)}), so this run cannot be resumed."
            )

    def replace(self, entries: Iterable[bytes]) -> None:
        """What others add meanwhile is lost. If this cannot be written, so is all the rest."""
        try:
            with replacing(self.path) as stream:
                stream.writelines(map(self._line, entries))
        except FileError:
            self.discard()

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink()

    def _line(self, entry: bytes) -> bytes:
        """It starts with the line end, which parts it from a torn line."""
        return b"\n%b %b" % (entry, self._checksum(entry))

    def _checksum(self, entry: bytes) -> bytes:
        return b"%d" % zlib.crc32(entry, self._seed)
