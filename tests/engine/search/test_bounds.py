"""The search within so many moves, against whole tables."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from holdline_cli._engine.search.bounds import (
    ANY_LENGTH,
    OPEN,
    free_dots,
    goal_of,
    mover_score,
    other_score,
    result_of,
)
from holdline_cli._engine.search.depth_first import new_signals, new_workspace, search
from holdline_cli._engine.search.forms import new_forms
from holdline_cli._engine.search.local import LocalSearch
from holdline_cli._engine.search.transposition import new_tables
from holdline_cli._game.bitboard.classes import CanonicalPosition, bitboard_of, classes_after
from holdline_cli._game.bitboard.grid import NARROW, WIDE
from holdline_cli._game.bitboard.keys import unpack
from holdline_cli._game.bitboard.layout import frame_of
from holdline_cli._game.bitboard.rules import TOP_SCORE, move_score
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import Resources

each_rule = pytest.mark.parametrize("rules", ["misere", "normal"])


@cache
def lengths_of(variant):
    """For every row of a table but the finished game's, the largest first."""
    table = Solver(variant).table(Budget())
    return [
        (unpack(key, frame_of(variant)), moves_left)
        for block in map(table.block, range(1, table.parquet.block_count))
        for key, moves_left in zip(block.keys.tolist(), block.moves_left.tolist(), strict=True)
    ][::-1]


def check_notes(workspace, rows, rng):
    """Each class gets the two questions that fix its length, and one at random."""
    misere = workspace.forms.misere
    for canonical, left in rows:
        other = rng.choice([ANY_LENGTH, *range(1, free_dots(canonical) + 2)])
        for within in rng.sample([left, max(left - 2, 1), other], 3):
            note = search(workspace, canonical, within, 0)
            assert other_score(note) <= move_score(left, misere) <= TOP_SCORE - mover_score(note)
            assert result_of(note, goal_of(within, misere)) != OPEN


@each_rule
@pytest.mark.parametrize(("size", "max_length"), [("4x4", None), ("8x2", 3), ("4x4", 1)])
def test_a_note_on_any_row_of_a_table_is_true_and_settles_its_question(size, rules, max_length):
    variant = Variant.parse(size, rules, max_length)
    workspace = new_workspace(
        NARROW, new_tables(NARROW, 1 << 20), new_forms(variant), new_signals()
    )
    check_notes(workspace, lengths_of(variant), random.Random(1))


@each_rule
@pytest.mark.parametrize("cache_bytes", [1 << 12, 1 << 17])
def test_threads_that_share_a_full_cache_change_no_value(rules, cache_bytes):
    variant = Variant.parse("5x4", rules)
    shared, rows = (
        (new_tables(NARROW, cache_bytes), new_forms(variant), new_signals()),
        lengths_of(variant),
    )

    def work(seed):
        check_notes(new_workspace(NARROW, *shared), rows[:2000:8], random.Random(seed))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


@each_rule
def test_a_game_of_more_than_63_moves(rules):
    """A winding corridor, drawn a step at a time. A corner can be cut."""
    variant = Variant.parse(11, rules, 1)
    columns = sum(WIDE.rectangle(1, 11) << 22 * pair for pair in range(6))
    links = sum(1 << 22 * pair + 11 + 10 * (pair % 2 == 0) for pair in range(5))
    corridor = CanonicalPosition(columns | links, 1 | 1 << 110, 0)

    @cache
    def plain(canonical):
        after = classes_after(WIDE, bitboard_of(canonical), 1)
        return 1 + max(map(plain, after), key=variant.move_score, default=-1)

    position = GameState(variant, (None,), bitboard_of(corridor))
    assert LocalSearch(variant, Resources()).moves_left(position, Budget()) == plain(corridor) > 63
