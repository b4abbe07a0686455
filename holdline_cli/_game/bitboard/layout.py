"""Between the game's values and the words that stand for them."""

from collections.abc import Iterable
from functools import cache, lru_cache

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


@lru_cache(maxsize=1 << 13)
def why_misshapen(variant: Variant, move: Move, notation: str) -> str | None:
    """Why a line could not be drawn even on the empty board, whatever its length."""
    if not all(0 <= column < variant.width and 0 <= row < variant.height for column, row in move):
        origin = "" if notation == "a1" else " and counts from 0"
        return f"goes off the board, which is {variant.size}{origin}"
    if move.start == move.stop:
        return "is no line: it starts and stops on the same dot"
    if not is_straight(variant.grid, *bit_move_of(variant.grid, move)):
        return "is not straight: a line is horizontal, vertical or at 45 degrees"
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
