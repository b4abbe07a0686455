"""Which game is played: the size of the board, who wins at the end and the longest line."""

import re
from itertools import product
from typing import NamedTuple

from holdline_cli._game.bitboard import keys
from holdline_cli._game.bitboard.grid import NARROW, WIDE, Grid
from holdline_cli._game.bitboard.rules import LONGEST_GAME, move_score, mover_wins
from holdline_cli._game.notation import LONGEST_SIDE, Dot, Player, player_after
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import quoted

RULES = ("misere", "normal")
# What a path is played on, as options and as columns.
SETTINGS = ("size", "rules", "max_length", "diagram")
BOARDS_WITH_TABLES = f"boards of up to {keys.MOST_DOTS} dots, and {NARROW.side} on a side"

_SIZE = re.compile(r"\s*([0-9]{1,9})\s*(?:[xX×]\s*([0-9]{1,9})\s*)?")


class Variant(NamedTuple):
    width: int
    height: int
    misere: bool = True
    max_length: int | None = None  # in steps. None where the board is the only limit

    @classmethod
    def parse(
        cls, size: str | int | None = None, rules: str | None = None, max_length: int | None = None
    ) -> "Variant":
        """Read the options as users give them. None stands for the default."""
        width, height = _parse_size("4x4" if size is None else str(size))
        rules = "misere" if rules is None else rules
        if rules not in RULES:
            raise OptionError(f"the rules are misere or normal, not {quoted(str(rules))}")
        if max_length is not None and (not isinstance(max_length, int) or max_length < 1):
            raise OptionError(f"the longest line must be 1 step or more, not {max_length!r}")
        is_binding = max_length is not None and max_length < max(width, height) - 1
        return cls(width, height, rules == "misere", max_length if is_binding else None)

    @property
    def size(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def rules(self) -> str:
        return "misere" if self.misere else "normal"

    @property
    def dot_count(self) -> int:
        return self.width * self.height

    @property
    def grid(self) -> Grid:
        return WIDE if self.width > NARROW.side or self.height > NARROW.side else NARROW

    @property
    def fits_a_table(self) -> bool:
        return self.dot_count <= keys.MOST_DOTS and self.grid is NARROW

    @property
    def laid_flat(self) -> "Variant":
        """The wider of a board and its quarter turn, which are the same game."""
        height, width = sorted((self.width, self.height))
        return self._replace(width=width, height=height)

    @property
    def dots(self) -> list[Dot]:
        return [Dot(*place) for place in product(range(self.width), range(self.height))]

    @property
    def options(self) -> str:
        """The command-line options that choose this variant."""
        rules = "" if self.misere else " --rules normal"
        limit = f" --max-length {self.max_length}" if self.max_length else ""
        return f"--size {self.size}{rules}{limit}"

    def __str__(self) -> str:
        limit = f", max length {self.max_length}" if self.max_length else ""
        return f"{self.size} {self.rules}{limit}"

    @property
    def title(self) -> str:
        """For pictures, where nobody has to type it."""
        return str(self).replace("misere", "misère")

    def winner_after(self, moves: int) -> Player:
        """Who has won a game that ended after so many moves."""
        return player_after(not mover_wins(moves, self.misere))

    def move_score(self, moves_left: int | None) -> int:
        """How good a move is that leaves so many moves: the fastest win is best.

        An unknown length scores below every win and above every loss.
        """
        return LONGEST_GAME if moves_left is None else move_score(moves_left, self.misere)


def _parse_size(text: str) -> tuple[int, int]:
    match = _SIZE.fullmatch(text)
    if not match:
        raise OptionError(f"the size {quoted(text)} is not columns by rows, such as 5x4")
    width, height = int(match[1]), int(match[2] or match[1])
    if not (1 <= width <= LONGEST_SIDE and 1 <= height <= LONGEST_SIDE):
        raise OptionError(
            f"each side of the board has 1 to {LONGEST_SIDE} dots, not {width}x{height}"
        )
    if width == height == 1:
        raise OptionError("a 1x1 board has no game: a line needs two dots")
    return width, height
