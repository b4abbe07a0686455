"""Classes in terms of dots and moves, for `describe` and for the page in one file."""

from typing import NamedTuple

from holdline_cli._game.bitboard import rules
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    CanonicalPosition,
    Placement,
    bitboard_of,
    class_of,
    free_in_reach,
    placed_class,
)
from holdline_cli._game.bitboard.grid import NARROW
from holdline_cli._game.bitboard.keys import ENDS_BITS, NO_KEY, pack
from holdline_cli._game.bitboard.layout import dots_in, empty_board, frame_of, longest_line, move_of
from holdline_cli._game.bitboard.regions import each_end_alone, separate_regions
from holdline_cli._game.diagram import USED, Diagram
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Dot, Move
from holdline_cli._game.variant import Variant
from holdline_cli._support.listener import Advance

# The class of a finished game has no dots, and the smallest board has two.
_NOTHING_LEFT = Diagram((2 * USED,))


def class_diagram(position: GameState) -> Diagram:
    grid = position.variant.grid
    if (canonical := class_of(grid, position.bitboard)) == FINISHED:
        return _NOTHING_LEFT
    free, ends, crossed = (dots_in(grid, word) for word in bitboard_of(canonical))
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
    if not separate_regions(variant.grid, position.bitboard):
        return []
    alone = (position._replace(bitboard=own) for own in each_end_alone(position.bitboard))
    return [GameState.start(variant, each.as_diagram()) for each in alone]


def table_key(position: GameState) -> tuple[int, int] | None:
    """The `board` and the `ends` of its row, unless no table of its size could have one."""
    if position.awaits_first_line or not position.variant.fits_a_table:
        return None
    key = pack(class_of(NARROW, position.bitboard), frame_of(position.variant))
    return None if key == NO_KEY else divmod(key, 1 << ENDS_BITS)


class ClassGraph(NamedTuple):
    """A small game as a graph of its classes, which a program that knows no rules can follow.

    Each class is a row of numbers, and the empty board comes last. A row has `moves_left` and the
    dots in reach. Then it has two numbers for each move: that of its step, and that of the class
    that follows. A step is a line in the class's own columns and rows, and where in those the next
    class lies.
    """

    classes: list[list[int]]
    steps: list[tuple[Move, Placement]]


def class_graph(variant: Variant, advance: Advance) -> ClassGraph:
    grid, longest = variant.grid, longest_line(variant)
    rows: list[list[int]] = []
    numbers: dict[CanonicalPosition, int] = {}
    steps: dict[tuple[Move, Placement], int] = {}

    def add(position: rules.Bitboard) -> int:
        edges: list[int] = []
        lengths = []
        for move in rules.legal_moves(grid, position, longest):
            canonical, placement = placed_class(grid, rules.after(grid, position, *move))
            if canonical not in numbers:
                numbers[canonical] = add(bitboard_of(canonical))
            step = steps.setdefault((move_of(grid, move), placement), len(steps))
            edges += [step, numbers[canonical]]
            lengths.append(rows[numbers[canonical]][0])
        moves_left, _ = rules.values_before(lengths, (), variant.misere)
        rows.append([moves_left, free_in_reach(grid, position), *edges])
        advance(1)
        return len(rows) - 1

    add(empty_board(variant))
    return ClassGraph(rows, list(steps))
