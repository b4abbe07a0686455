"""How dots, moves and paths are written."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from holdline_cli._game.bitboard.bits import SIDE
from holdline_cli._game.bitboard.rules import Move

NOTATIONS = ("a1", "xy", "rc")
PLAYERS = ("first", "second")


class Point(NamedTuple):
    """A place counted from 0 at the top left, which may be off the board."""

    column: int
    row: int

    @classmethod
    def of(cls, dot: int) -> "Point":
        return cls(*divmod(dot, SIDE))

    @property
    def dot(self) -> int:
        return SIDE * self.column + self.row


def point_name(point: Point, notation: str = "a1") -> str:
    if notation == "xy":
        return f"({point.column},{point.row})"
    if notation == "rc":
        return f"({point.row},{point.column})"
    return f"{chr(ord('a') + point.column)}{point.row + 1}"


def dot_name(dot: int, notation: str = "a1") -> str:
    return point_name(Point.of(dot), notation)


@cache
def move_name(move: Move, notation: str = "a1") -> str:
    return f"{dot_name(move.start, notation)}-{dot_name(move.stop, notation)}"


def path_name(moves: Iterable[Move], notation: str = "a1") -> str:
    return " ".join([move_name(move, notation) for move in moves])


def player(moves_played: int) -> str:
    """Whose turn it is after so many moves."""
    return PLAYERS[moves_played % 2]


def winner(moves_played: int, mover_wins: bool) -> str:
    return player(moves_played + (not mover_wins))
