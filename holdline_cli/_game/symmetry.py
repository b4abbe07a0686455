"""The turns and mirrors of a whole board."""

from itertools import product

from holdline_cli._game.bitboard.rules import Move
from holdline_cli._game.notation import Point
from holdline_cli._game.variant import Variant


def standard_opening(move: Move, variant: Variant) -> Move:
    """Of a first line's turns and mirrors, the one whose name sorts first."""
    images = zip(_images(move.start, variant), _images(move.stop, variant), strict=True)
    return min(Move(*sorted(image)) for image in images)


def _images(dot: int, variant: Variant) -> list[int]:
    column, row = Point.of(dot)
    points = list(product((column, variant.width - 1 - column), (row, variant.height - 1 - row)))
    if variant.width == variant.height:
        points += [(row, column) for column, row in points]
    return [Point(*point).dot for point in points]
