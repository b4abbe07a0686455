"""A small game as a graph of its classes, which a program that knows no rules can follow."""

from typing import NamedTuple

from holdline_cli._game.bitboard import rules
from holdline_cli._game.bitboard.classes import (
    Placement,
    PositionClass,
    bitboard_of,
    free_in_reach,
    placed_class,
)
from holdline_cli._game.bitboard.layout import empty_board, longest_line, move_of
from holdline_cli._game.notation import Move
from holdline_cli._game.variant import Variant
from holdline_cli._support.listener import Advance


class ClassGraph(NamedTuple):
    """Each class is a row of numbers, and the empty board comes last.

    A row has `moves_left` and the dots in reach. Then it has two numbers for each move: that of its
    step, and that of the class that follows. A step is a line in the class's own columns and rows,
    and where in those the next class lies.
    """

    classes: list[list[int]]
    steps: list[tuple[Move, Placement]]


def class_graph(variant: Variant, advance: Advance) -> ClassGraph:
    grid, longest = variant.grid, longest_line(variant)
    rows: list[list[int]] = []
    numbers: dict[PositionClass, int] = {}
    steps: dict[tuple[Move, Placement], int] = {}

    def add(position: rules.Bitboard) -> int:
        edges, lengths = list[int](), []
        for move in rules.legal_moves(grid, position, longest):
            member, placement = placed_class(grid, rules.after(grid, position, *move))
            if member not in numbers:
                numbers[member] = add(bitboard_of(member))
            edges += steps.setdefault((move_of(grid, move), placement), len(steps)), numbers[member]
            lengths.append(rows[numbers[member]][0])
        moves_left, _ = rules.values_before(lengths, (), variant.misere)
        rows.append([moves_left, free_in_reach(grid, position), *edges])
        advance(1)
        return len(rows) - 1

    add(empty_board(variant))
    return ClassGraph(rows, list(steps))
