"""The opening book: who wins after each first line, and on the smaller boards how soon.

It is the result of searches, so what proves or checks anything never reads it.
"""

import csv
import zlib
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, Player
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import FileError
from holdline_cli._support.files import reason, replacing

# A row for one of each opening's turns and mirrors, on the wider of a board and its quarter turn.
# Its `reply` wins for the second player, and is empty if none does. Where it has a `moves_left`,
# `best_replies` are all that keep to it. The last line is a checksum.
BOOK_FILE = Path(__file__).with_name("book.csv")
_COLUMNS = ("size", "move", "reply", "moves_left", "best_replies")


class _Entry(NamedTuple):
    opened: GameState
    refuted: Hashable  # the class after its reply, if it has one
    moves_left: int | None
    best_replies: list[str]


class Book:
    def __init__(self, rows: Mapping[GameState, Mapping[str, str]]) -> None:
        self._entries = {
            opened.class_key: _Entry(
                opened,
                opened.play(row["reply"]).class_key if row["reply"] else None,
                int(row["moves_left"]) if row["moves_left"] else None,
                row["best_replies"].split(),
            )
            for opened, row in rows.items()
        }

    def winner(self, position: GameState) -> Player | None:
        """Known for the empty board, for each opening, and for what follows from those results.

        After a winning opening, every reply loses. After the book's refutation of a losing one, so
        does every third move.
        """
        if not self._covers(position, most_moves=3):
            return None
        if not position.moves:
            return "second" if all(entry.refuted for entry in self._entries.values()) else "first"
        _, opened, *later = position.stages()
        if (refuted := self._entries[opened.class_key].refuted) is None:
            return "first" if len(later) <= 1 else None
        return "second" if not later or later[0].class_key == refuted else None

    def moves_left(self, position: GameState) -> int | None:
        if not self.has_best_move(position):
            return None
        if position.moves:
            return self._entries[position.class_key].moves_left
        lengths = [e.moves_left for e in self._entries.values() if e.moves_left is not None]
        is_known = len(lengths) == len(self._entries)
        return 1 + max(lengths, key=position.variant.move_score) if is_known else None

    def best_moves(self, position: GameState) -> list[Move]:
        """Every move that achieves its `moves_left`, by name, or none if that is not known."""
        if (left := self.moves_left(position)) is None:
            return []
        if position.moves:
            entry = self._entries[position.class_key]
            best = {entry.opened.play(reply).class_key for reply in entry.best_replies}
        else:
            best = {key for key, entry in self._entries.items() if entry.moves_left == left - 1}
        return [child.moves[-1] for child in position.children() if child.class_key in best]

    def has_best_move(self, position: GameState) -> bool:
        return self._covers(position, most_moves=1)

    def has_every_move(self, position: GameState) -> bool:
        is_refuted = position.moves and self.winner(position) == "second"
        return self.has_best_move(position) and not is_refuted

    def winning_move(self, position: GameState) -> Move | None:
        moves = (equivalent[0] for equivalent in position.moves_by_class)
        return next((m for m in moves if self.winner(position.after(m)) == position.to_move), None)

    def _covers(self, position: GameState, most_moves: int) -> bool:
        return bool(self._entries) and not position.is_set_up and len(position.moves) <= most_moves


NO_BOOK = Book({})


@cache
def book_for(variant: Variant) -> Book:
    if not variant.misere or variant.max_length:
        return NO_BOOK
    start = GameState.start(variant.laid_flat)
    rows = [row for row in csv.DictReader(_whole_lines()) if row["size"] == start.variant.size]
    return Book({start.play(row["move"]): row for row in rows})


def write_book(path: Path, rows: Sequence[Mapping[str, str]]) -> None:
    lines = [",".join(_COLUMNS), *(",".join(row[name] for name in _COLUMNS) for row in rows)]
    with replacing(path) as stream:
        stream.write("".join(f"{line}\n" for line in [*lines, _checksum_line(lines)]).encode())


def _whole_lines() -> list[str]:
    remedy = "Install holdline again"
    try:
        lines = BOOK_FILE.read_text("ascii", "replace").splitlines()
    except OSError as error:
        raise FileError(f"cannot read {BOOK_FILE}: {reason(error)}. {remedy}") from error
    if lines[-1:] != [_checksum_line(lines[:-1])]:
        raise FileError(f"{BOOK_FILE} is damaged: it fails its checksum. {remedy}")
    return lines[:-1]


def _checksum_line(lines: list[str]) -> str:
    """The checksum ignores line ends, which Git may change."""
    return f"checksum,{zlib.crc32(';'.join(lines).encode())},"
