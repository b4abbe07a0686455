"""A file of work already done, which processes can add to at once and whose loss costs only time.

Each entry is a line with a checksum, appended in one write. A line that is torn, damaged or made
under another stamp is passed over, so no lock is needed.
"""

import contextlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from holdline_cli._support.errors import FileError
from holdline_cli._support.files import replacing, write_errors
from holdline_cli._support.listener import Listener

_MOST_BYTES_READ = 16 * 10**6  # twice what any journal grows to


class Journal:
    def __init__(self, path: Path, stamp: str) -> None:
        self.path = path
        self._seed = zlib.crc32(f"{stamp} ".encode())

    @property
    def size(self) -> int:
        with contextlib.suppress(OSError):
            return self.path.stat().st_size
        return 0

    def entries(self) -> Iterator[bytes]:
        """The undamaged entries, oldest first."""
        with contextlib.suppress(OSError), self._open("rb") as stream:
            while line := stream.readline(_MOST_BYTES_READ - stream.tell()):
                entry, _, checksum = line.rstrip(b"\n").rpartition(b" ")
                if checksum == self._checksum(entry):
                    yield entry

    def add(self, entry: bytes, listener: Listener) -> None:
        """Append an entry, which must not hold a line end."""
        try:
            with write_errors(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with self._open("ab") as stream:
                    stream.write(self._line(entry))
        except FileError as error:
            listener.say_once(_not_kept(error))

    def replace(self, entries: Iterable[bytes], listener: Listener) -> bool:
        """Rewrite the file, and say if that worked. What others add meanwhile is lost."""
        try:
            with replacing(self.path) as stream:
                stream.writelines(map(self._line, entries))
        except FileError as error:
            listener.say_once(_not_kept(error))
            return False
        return True

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink()

    def _open(self, mode: str) -> IO[bytes]:
        if self.path.exists() and not self.path.is_file():  # a pipe would be waited on
            raise OSError("it is not an ordinary file")
        return self.path.open(mode)

    def _line(self, entry: bytes) -> bytes:
        """The line end comes first, to keep the entry apart from a torn line before it."""
        return b"\n%b %b" % (entry, self._checksum(entry))

    def _checksum(self, entry: bytes) -> bytes:
        return b"%d" % zlib.crc32(entry, self._seed)


def _not_kept(error: FileError) -> str:
    return f"This run cannot be resumed: {error}."
