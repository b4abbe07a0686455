"""The opening book: who wins after each first line, on the boards for which the package says.

It is the result of searches, so what proves or checks anything never reads it.
"""

import csv
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, Player
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import FileError
from holdline_cli._support.files import reason, replacing

# A row for one of each opening's turns and mirrors, on the wider of a board and its quarter turn.
# Its `reply` wins for the second player, and is empty if none does. The last line is a checksum.
BOOK_FILE = Path(__file__).with_name("book.csv")
_COLUMNS = ("size", "move", "reply")


class Book:
    def __init__(self, replies: Mapping[GameState, str]) -> None:
        # For the class after each opening, the class after the reply that beats it.
        self._refuted = {
            opened.class_key: opened.play(reply).class_key if reply else None
            for opened, reply in replies.items()
        }

    def winner(self, position: GameState) -> Player | None:
        """It knows the empty board, each opening, and those replies whose result follows."""
        if not self._refuted or len(position.moves) > 2:
            return None
        if not position.moves:
            return "second" if all(self._refuted.values()) else "first"
        if (refuted := self._refuted[position.stages()[1].class_key]) is None:
            return "first"
        return "second" if len(position.moves) == 1 or position.class_key == refuted else None

    def has_best_move(self, position: GameState) -> bool:
        return bool(self._refuted) and len(position.moves) < 2

    def has_every_move(self, position: GameState) -> bool:
        is_refuted = position.moves and self.winner(position) == "second"
        return self.has_best_move(position) and not is_refuted

    def winning_move(self, position: GameState) -> Move | None:
        moves = (twins[0] for twins in position.options)
        return next((m for m in moves if self.winner(position.after(m)) == position.to_move), None)


NO_BOOK = Book({})


@cache
def book_for(variant: Variant) -> Book:
    if not variant.misere or variant.max_length:
        return NO_BOOK
    start = GameState.start(variant.laid_flat)
    rows = [row for row in csv.DictReader(_whole_lines()) if row["size"] == start.variant.size]
    return Book({start.play(row["move"]): row["reply"] for row in rows})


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
    """It leaves out the line ends, which Git may change."""
    return f"checksum,{zlib.crc32(';'.join(lines).encode())},"
