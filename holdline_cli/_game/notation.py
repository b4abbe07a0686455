"""Dots, moves and players, and how they are written."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from holdline_cli._game.bitboard.grid import WIDE

Player = Literal["first", "second"]

PLAYERS: tuple[Player, Player] = ("first", "second")
NOTATIONS = ("a1", "xy", "rc")
LONGEST_SIDE = WIDE.side
# A regular expression for what people type between the two dots of a move.
DASH = r"[-‐-―−]+>?|=?>|[→⇒➔➜➝⟶]"


class Dot(NamedTuple):
    """A place counted from 0 at the top left. Dots sort by column, and then by row."""

    column: int
    row: int

    def name(self, notation: str = "a1") -> str:
        if notation == "xy":
            return f"({self.column},{self.row})"
        if notation == "rc":
            return f"({self.row},{self.column})"
        return f"{column_name(self.column)}{row_name(self.row)}"


class Move(NamedTuple):
    """A line from an end of the path. A first line starts from the dot that sorts first."""

    start: Dot
    stop: Dot

    @lru_cache(maxsize=1 << 13)  # noqa: B019  (a move is a value, and holds on to nothing)
    def name(self, notation: str = "a1") -> str:
        return f"{self.start.name(notation)}-{self.stop.name(notation)}"

    @property
    def across(self) -> int:
        return self.stop.column - self.start.column

    @property
    def down(self) -> int:
        return self.stop.row - self.start.row

    @property
    def steps(self) -> int:
        return max(abs(self.across), abs(self.down))

    @property
    def dots(self) -> list[Dot]:
        """The dots of a straight line, from its start to its stop."""
        column, row = self.start
        steps = self.steps
        across, down = self.across // steps, self.down // steps
        return [Dot(column + step * across, row + step * down) for step in range(steps + 1)]


def column_name(column: int, notation: str = "a1") -> str:
    return chr(ord("a") + column) if notation == "a1" else str(column)


def row_name(row: int, notation: str = "a1") -> str:
    return str(row + 1 if notation == "a1" else row)


def dot_named(name: str) -> Dot:
    """From a letter and a number, such as a1."""
    return Dot(ord(name[0].lower()) - ord("a"), int(name[1:]) - 1)


def path_name(moves: Iterable[Move], notation: str = "a1") -> str:
    return " ".join([move.name(notation) for move in moves])


def describe_ends(ends: Sequence[Dot], notation: str, aside: str = "") -> str:
    names = " and ".join(end.name(notation) for end in ends)
    return f"the ends{aside} are {names}" if len(ends) > 1 else f"the end{aside} is {names}"


def player_after(moves_played: int) -> Player:
    """Whose turn it is after so many moves."""
    return PLAYERS[moves_played % 2]


# A regular expression for the name of a dot that some board has.
DOT_NAME = "[a-{}](?:{})".format(
    column_name(LONGEST_SIDE - 1), "|".join(map(row_name, reversed(range(LONGEST_SIDE))))
)
