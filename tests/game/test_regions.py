"""Setting regions apart changes no game, and joins classes that differ only in their layout."""

import random
import re

import pytest
from plain_solver import PlainGame
from running import ROOT

from holdline_cli._engine.search.grundy import GrundySearch
from holdline_cli._game.bitboard.classes import bitboard_of, class_of, reachable
from holdline_cli._game.bitboard.grid import NARROW
from holdline_cli._game.bitboard.keys import unpack
from holdline_cli._game.bitboard.layout import frame_of
from holdline_cli._game.bitboard.regions import (
    decomposed_class,
    each_end_alone,
    is_lost_by_mirroring,
)
from holdline_cli._game.bitboard.rules import Bitboard, after, legal_moves
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget

ROWS, A1, A3, C3 = 0x050505, 0x000001, 0x000004, 0x040000


def regions_of(grid, position):
    """Each end's own class if the ends are parted, and otherwise the class of the whole."""
    near, far = each_end_alone(position)
    parts = [position] if reachable(grid, near) & reachable(grid, far) else [near, far]
    return sorted(member for part in parts if part.ends and (member := class_of(grid, part)).dots)


def regions_after_each_move(grid, position):
    moves = legal_moves(grid, position, grid.last)
    return sorted(regions_of(grid, after(grid, position, *move)) for move in moves)


@pytest.mark.parametrize("side", [4, 6, 8, 11])
def test_a_position_set_apart_has_the_same_regions_and_moves(side):
    plain, rng, moved = PlainGame(side, side), random.Random(side), 0
    start = GameState.start(Variant(side, side))
    grid = start.variant.grid
    for _ in range(15):
        for _, _, stage, _ in start.play(plain.random_path(rng)).stages()[1:-1]:
            twin = bitboard_of(decomposed_class(grid, stage))
            assert regions_of(grid, twin) == regions_of(grid, stage)
            assert regions_after_each_move(grid, twin) == regions_after_each_move(grid, stage)
            moved += class_of(grid, twin) != class_of(grid, stage)
    assert moved > 10


def test_the_layout_of_two_regions_makes_no_difference():
    # One end has the top row to itself, and the other the bottom row, from either side.
    positions = [Bitboard(ROWS ^ ends, ends, 0) for ends in (A1 | A3, A1 | C3)]
    assert len({class_of(NARROW, each) for each in positions}) == 2
    assert len({decomposed_class(NARROW, each) for each in positions}) == 1


def test_regions_that_would_touch_in_the_corners_stay_where_they_are():
    position = GameState.start(Variant(8, 8)).play("a1-h8 a1-b1 h8-g8").bitboard
    assert len(regions_of(NARROW, position)) == 2
    assert decomposed_class(NARROW, position).dots == reachable(NARROW, position)


@pytest.mark.parametrize(
    ("size", "max_length"), [("5x4", None), ("8x2", None), ("5x3", 2), ("4x4", 1)]
)
def test_whatever_is_lost_by_mirroring_is_lost_in_a_table(size, max_length):
    table = Solver(Variant.parse(size, "normal", max_length)).table(Budget())
    frame = frame_of(table.variant)
    values = [
        grundy
        for block in map(table.block, range(table.parquet.block_count))
        for key, grundy in zip(block.keys.tolist(), block.grundy.tolist(), strict=True)
        if is_lost_by_mirroring(NARROW, bitboard_of(unpack(key, frame)))
    ]
    assert (set(values), len(values) > 20) == ({0}, True)


@pytest.mark.parametrize(
    ("diagram", "is_lost"),
    [
        ("E../.o./..E", True),
        ("E../.../..E", False),  # a line can stop on the centre
        ("Eo./.o./.oE", True),  # two equal regions
        ("EoE/.o./.o.", True),  # which no half turn need swap
        (".EE./....", False),  # a mirror image is no half turn
        ("E../..E", False),  # a step can pass the centre
        ("Eo./.oE", True),
        (".E../..E.", False),  # a diagonal can pass it
        (".E../..E. b1-c2", True),
        (".../.E./...", False),
        (".../.../...", False),
    ],
)
def test_mirroring_needs_two_ends_and_a_centre_that_no_line_can_reach(diagram, is_lost):
    assert is_lost_by_mirroring(NARROW, GameState.parse(diagram=diagram).bitboard) == is_lost


@pytest.mark.parametrize(("size", "max_length"), [("4x4", None), ("8x2", None), ("4x4", 2)])
def test_every_row_of_a_table_keeps_its_grundy_value(size, max_length):
    table = Solver(Variant.parse(size, "normal", max_length)).table(Budget())
    search = GrundySearch(table.variant, 16)
    for block in map(table.block, range(table.parquet.block_count)):
        members = [unpack(key, frame_of(table.variant)) for key in block.keys.tolist()]
        assert list(map(search.class_value, members)) == block.grundy.tolist()


def test_the_drawings_in_the_manual():
    drawings = re.findall(r"```text\n(.*)", (ROOT / "docs" / "solver.md").read_text())
    sizes = iter([(4, 4), (3, 4), (4, 4), (4, 5)])
    one, twin, decomposed, other = (
        GameState.start(Variant(*next(sizes))).play(path).bitboard
        for heading in drawings
        for path in re.split("  +", heading)[:2]
    )
    assert class_of(NARROW, one) == class_of(NARROW, twin)
    assert class_of(NARROW, decomposed) != class_of(NARROW, other)
    assert decomposed_class(NARROW, decomposed) == decomposed_class(NARROW, other)
