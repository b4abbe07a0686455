"""Between the game's values and the words that stand for them."""

from functools import cache

from holdline_cli._game.bitboard.bits import SIDE
from holdline_cli._game.bitboard.rules import LONGEST_LINE, Bitboard, BitMove, each_dot
from holdline_cli._game.notation import Dot, Move
from holdline_cli._game.variant import Variant


def dots_in(word: int) -> list[Dot]:
    return [_dot_at(place) for place in each_dot(word)]


@cache
def move_of(move: BitMove) -> Move:
    return Move(_dot_at(move.start), _dot_at(move.stop))


@cache
def bit_move_of(move: Move) -> BitMove:
    return BitMove(*(SIDE * column + row for column, row in move))


@cache
def empty_board(variant: Variant) -> Bitboard:
    return Bitboard(_rectangle(variant.width, variant.height), 0, 0)


@cache
def frame_of(variant: Variant) -> int:
    """The board stood upright, which holds every class: the least image is the narrowest."""
    return _rectangle(*sorted((variant.width, variant.height)))


def longest_line(variant: Variant) -> int:
    """The `max_length` that the rules take, which is always a number."""
    return variant.max_length or LONGEST_LINE


def _dot_at(place: int) -> Dot:
    return Dot(*divmod(place, SIDE))


def _rectangle(width: int, height: int) -> int:
    return sum(((1 << height) - 1) << SIDE * column for column in range(width))
