"""The openings that a long run has decided, kept so that it can resume."""

import contextlib
import json
import zlib
from pathlib import Path

from holdline_cli._engine.search.base import Decision
from holdline_cli._game.bitboard.classes import PositionClass
from holdline_cli._game.bitboard.rules import Move
from holdline_cli._game.variant import Variant
from holdline_cli._store.home import file_stem, home_folder
from holdline_cli._support.files import reason
from holdline_cli._support.progress import say
from holdline_cli._support.text import counted
from holdline_cli._support.version import VERSION


class Journal:
    """One line for each class, with a checksum: a torn or foreign line is passed over."""

    def __init__(self, variant: Variant) -> None:
        self._stamp = f"{variant}, holdline {VERSION}"
        self._path: Path | None = home_folder() / f"{file_stem(variant)}.openings"
        self.decisions: dict[PositionClass, Decision] = {}
        with contextlib.suppress(OSError):
            for line in self._path.read_text("ascii", "replace").splitlines():
                entry, _, checksum = line.rpartition(" ")
                if checksum == self._checksum(entry):
                    words, move, nodes = json.loads(entry)
                    member = PositionClass(*words)
                    self.decisions[member] = Decision(member, move and Move(*move), nodes)
        if self.decisions:
            done = counted(len(self.decisions), "distinct opening")
            say(f"Resuming from {self._path}, with {done} decided.")

    def add(self, decision: Decision) -> None:
        self.decisions[decision.member] = decision
        if self._path is None:
            return
        entry = json.dumps(decision)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as stream:
                stream.write(f"\n{entry} {self._checksum(entry)}")
        except OSError as error:
            say(f"Cannot write {self._path} ({reason(error)}), so this run cannot be resumed.")
            self._path = None

    def discard(self) -> None:
        if self._path:
            with contextlib.suppress(OSError):
                self._path.unlink()

    def _checksum(self, entry: str) -> str:
        return str(zlib.crc32(f"{self._stamp} {entry}".encode()))
