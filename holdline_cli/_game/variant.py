"""Which game is played: the size of the board, who wins at the end and the longest line."""

import re
from functools import cache
from typing import NamedTuple

from holdline_cli._game.bitboard.bits import SIDE
from holdline_cli._game.bitboard.rules import LONGEST_LINE, Position
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import quoted

RULES = ("misere", "normal")

_SIZE = re.compile(r"\s*([0-9]{1,9})\s*(?:[xX×]\s*([0-9]{1,9})\s*)?")


class Variant(NamedTuple):
    width: int
    height: int
    misere: bool = True
    max_length: int = LONGEST_LINE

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
        if max_length is None or max_length >= max(width, height) - 1:
            max_length = LONGEST_LINE
        return cls(width, height, rules == "misere", max_length)

    @property
    def size(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def rules(self) -> str:
        return "misere" if self.misere else "normal"

    @property
    def limit(self) -> int | None:
        """The longest line, or None where the board is the only limit."""
        return None if self.max_length == LONGEST_LINE else self.max_length

    @property
    def dot_count(self) -> int:
        return self.width * self.height

    @property
    def empty_board(self) -> Position:
        return Position(_rectangle(self.width, self.height), 0, 0)

    @property
    def frame(self) -> int:
        """The board stood upright, which holds every class: the least image is the narrowest."""
        return _rectangle(*sorted((self.width, self.height)))

    @property
    def options(self) -> str:
        """The command-line options that choose this variant."""
        rules = "" if self.misere else " --rules normal"
        limit = f" --max-length {self.limit}" if self.limit else ""
        return f"--size {self.size}{rules}{limit}"

    def __str__(self) -> str:
        return f"{self.size} {self.rules}" + (f", max length {self.limit}" if self.limit else "")


def _parse_size(text: str) -> tuple[int, int]:
    match = _SIZE.fullmatch(text)
    if not match:
        raise OptionError(f"the size {quoted(text)} is not columns by rows, such as 5x4")
    width, height = int(match[1]), int(match[2] or match[1])
    if not (1 <= width <= SIDE and 1 <= height <= SIDE):
        raise OptionError(f"each side of the board has 1 to {SIDE} dots, not {width}x{height}")
    if width == height == 1:
        raise OptionError("a 1x1 board has no game: a line needs two dots")
    return width, height


@cache
def _rectangle(width: int, height: int) -> int:
    return sum(((1 << height) - 1) << SIDE * column for column in range(width))
