"""Between the game's values and the words that stand for them."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from holdline_cli._game.bitboard import rules
from holdline_cli._game.bitboard.bits import column_and_row
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._game.bitboard.rules import Bitboard, BitMove, each_dot, is_straight
from holdline_cli._game.notation import Dot, Move
from holdline_cli._game.variant import Variant


def dots_in(grid: Grid, word: int) -> list[Dot]:
    return [Dot(*column_and_row(grid, place)) for place in each_dot(word)]


def word_of(grid: Grid, dots: Iterable[Dot]) -> int:
    return sum(1 << grid.side * column + row for column, row in dots)


@cache
def move_of(grid: Grid, move: BitMove) -> Move:
    return Move(*(Dot(*column_and_row(grid, place)) for place in move))


@cache
def bit_move_of(grid: Grid, move: Move) -> BitMove:
    return BitMove(*(grid.side * column + row for column, row in move))


def legal_moves(variant: Variant, position: Bitboard) -> list[Move]:
    """The moves of `rules.legal_moves`, found sooner in plain Python.

    The moves from a dot depend only on what lies along its rays, which many positions share.
    """
    free, ends, crossed = position
    moves: list[Move] = []
    for start in each_dot(rules.starts(position)):
        dots, cells = _rays(variant, start)
        moves += _moves_from(variant, start, free & dots, ends & 1 << start, crossed & cells)
    return moves


@lru_cache(maxsize=1 << 10)
def _rays(variant: Variant, start: int) -> tuple[int, int]:
    """The dots and the cells of all the lines that could ever start from a dot."""
    dots = cells = 0
    for move in _moves_from(variant, start, empty_board(variant).free, 1 << start, 0):
        line = rules.line_between(variant.grid, *bit_move_of(variant.grid, move))
        dots |= line[0]
        cells |= line[1]
    return dots, cells


@lru_cache(maxsize=1 << 13)
def _moves_from(
    variant: Variant, start: int, free: int, ends: int, crossed: int
) -> tuple[Move, ...]:
    grid = variant.grid
    stops = rules.stops(grid, Bitboard(free, ends, crossed), start, longest_line(variant))
    return tuple([move_of(grid, BitMove(start, stop)) for stop in each_dot(stops)])


class BrokenRule(NamedTuple):
    name: str
    cause: str  # which goes on from the name of the move


@lru_cache(maxsize=1 << 13)
def why_misshapen(variant: Variant, move: Move, notation: str) -> BrokenRule | None:
    """Why a line could not be drawn even on the empty board, whatever its length."""
    if not all(0 <= column < variant.width and 0 <= row < variant.height for column, row in move):
        origin = "" if notation == "a1" else " and counts from 0"
        return BrokenRule("board", f"goes off the board, which is {variant.size}{origin}")
    if move.start == move.stop:
        return BrokenRule("two dots", "is no line: it starts and stops on the same dot")
    if not is_straight(variant.grid, *bit_move_of(variant.grid, move)):
        cause = "is not straight: a line is horizontal, vertical or at 45 degrees"
        return BrokenRule("angle", cause)
    return None


@cache
def empty_board(variant: Variant) -> Bitboard:
    return Bitboard(variant.grid.rectangle(variant.width, variant.height), 0, 0)


@cache
def frame_of(variant: Variant) -> int:
    """The board stood upright, which holds every class: the least image is the narrowest."""
    return variant.grid.rectangle(*sorted((variant.width, variant.height)))


def longest_line(variant: Variant) -> int:
    """The `max_length` that the rules take, which is always a number."""
    return variant.max_length or variant.grid.last
