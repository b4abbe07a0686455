"""Deciding every opening, with a journal from which a long run can resume."""

import contextlib
import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from holdline_cli._engine.search.base import Decision, Search
from holdline_cli._engine.search.ordering import likeliest_first
from holdline_cli._game.bitboard.classes import PositionClass, bitboard_of, class_of, twin_move
from holdline_cli._game.bitboard.layout import longest_line, move_of
from holdline_cli._game.bitboard.rules import BitMove
from holdline_cli._game.notation import Move
from holdline_cli._game.position import Position
from holdline_cli._game.variant import Variant
from holdline_cli._support.budget import Budget
from holdline_cli._support.files import reason
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import counted
from holdline_cli._support.version import VERSION


class Journal:
    """One line for each class, with a checksum: a torn or foreign line is passed over."""

    def __init__(self, path: Path, variant: Variant, listener: Listener) -> None:
        self._path, self._listener = path, listener
        self._stamp = f"{variant}, holdline {VERSION}"
        self.decisions: dict[PositionClass, Decision] = {}
        with contextlib.suppress(OSError):
            for line in path.read_text("ascii", "replace").splitlines():
                entry, _, checksum = line.rpartition(" ")
                if checksum == self._checksum(entry):
                    words, move, nodes = json.loads(entry)
                    member = PositionClass(*words)
                    self.decisions[member] = Decision(member, move and BitMove(*move), nodes)
        if self.decisions:
            done = counted(len(self.decisions), "distinct opening")
            listener.say(f"Resuming from {path}, with {done} decided.")

    def add(self, decision: Decision) -> None:
        self.decisions[decision.member], entry = decision, json.dumps(decision)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as stream:
                stream.write(f"\n{entry} {self._checksum(entry)}")
        except OSError as error:
            self._listener.say_once(
                f"Cannot write {self._path} ({reason(error)}), so this run cannot be resumed."
            )

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()

    def _checksum(self, entry: str) -> str:
        return str(zlib.crc32(f"{self._stamp} {entry}".encode()))


def decide_openings(
    search: Search, journal: Journal, budget: Budget
) -> Iterator[tuple[Position, Move | None, int]]:
    """The position after each first line, its winning move, and the nodes that it took.

    A class's nodes are counted with the first of its lines.
    """
    start, longest = Position.start(search.variant), longest_line(search.variant)
    members = [child for child, _ in likeliest_first(start.bitboard, search.variant)]
    waiting = [member for member in members if member not in journal.decisions]
    with budget.progress("deciding", len(waiting), "openings") as advance, budget.searching():
        for decision in search.decide(waiting, budget):
            journal.add(decision)
            advance(1)
    seen = set()
    for position in map(start.after, start.legal_moves):
        member, move, nodes = journal.decisions[class_of(position.bitboard)]
        twin = move and move_of(twin_move(bitboard_of(member), move, position.bitboard, longest))
        yield position, twin, 0 if member in seen else nodes
        seen.add(member)
