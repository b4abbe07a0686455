"""A position as the solver sees it: its class, its regions and its key in a table."""

from holdline_cli._game.bitboard.classes import FINISHED, bitboard_of, class_of
from holdline_cli._game.bitboard.grid import NARROW
from holdline_cli._game.bitboard.keys import ENDS_BITS, NO_KEY, pack
from holdline_cli._game.bitboard.layout import dots_in, frame_of
from holdline_cli._game.bitboard.regions import each_end_alone, parted_regions
from holdline_cli._game.diagram import USED, Diagram
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Dot, Move

# The class of a finished game has no dots, and the smallest board has two.
_NOTHING_LEFT = Diagram((2 * USED,))


def class_diagram(position: GameState) -> Diagram:
    grid = position.variant.grid
    if (member := class_of(grid, position.bitboard)) == FINISHED:
        return _NOTHING_LEFT
    free, ends, crossed = (dots_in(grid, word) for word in bitboard_of(member))
    width, height = (1 + max(places) for places in zip(*free, *ends, strict=True))
    return Diagram.of(width, height, free, ends, [_drawn_across(cell, free) for cell in crossed])


def _drawn_across(cell: Dot, free: list[Dot]) -> Move:
    """A class keeps a crossed cell only if the diagonal that is not drawn has a free dot."""
    column, row = cell
    falling = Move(cell, Dot(column + 1, row + 1))
    rising = Move(Dot(column, row + 1), Dot(column + 1, row))
    return rising if any(dot in free for dot in falling) else falling


def regions(position: GameState) -> list[GameState]:
    """Each end's own game, in the order of their names, if both can move and they are parted."""
    variant = position.variant
    if not parted_regions(variant.grid, position.bitboard):
        return []
    alone = (position._replace(bitboard=own) for own in each_end_alone(position.bitboard))
    return [GameState.start(variant, each.as_diagram()) for each in alone]


def table_key(position: GameState) -> tuple[int, int] | None:
    """The `board` and the `ends` of its row, unless no table of its size could have one."""
    if position.awaits_first_line or not position.variant.fits_a_table:
        return None
    key = pack(class_of(NARROW, position.bitboard), frame_of(position.variant))
    return None if key == NO_KEY else divmod(key, 1 << ENDS_BITS)
