"""Between the game's values and the words that stand for them."""

from functools import cache

from holdline_cli._game.bitboard.bits import column_and_row
from holdline_cli._game.bitboard.grid import Grid
from holdline_cli._game.bitboard.rules import Bitboard, BitMove, each_dot
from holdline_cli._game.notation import Dot, Move
from holdline_cli._game.variant import Variant


def dots_in(grid: Grid, word: int) -> list[Dot]:
    return [Dot(*column_and_row(grid, place)) for place in each_dot(word)]


@cache
def move_of(grid: Grid, move: BitMove) -> Move:
    return Move(*(Dot(*column_and_row(grid, place)) for place in move))


@cache
def bit_move_of(grid: Grid, move: Move) -> BitMove:
    return BitMove(*(grid.side * column + row for column, row in move))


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
