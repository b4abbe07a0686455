"""Positions on each side of the hand-over to the narrow grid, against the plain solver."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import product

import numpy as np
import pytest
from diagrams import written
from plain_solver import PlainGame

from holdline_cli import Game
from holdline_cli._engine.compiler import kernel
from holdline_cli._engine.machine_words import for_kernel, limbs_in
from holdline_cli._engine.search import local
from holdline_cli._engine.search.bounds import (
    ANY_LENGTH,
    OPEN,
    goal_of,
    mover_score,
    other_score,
    result_of,
)
from holdline_cli._engine.search.depth_first import (
    VISITED,
    VISITED_WIDE,
    new_signals,
    new_workspace,
    search,
)
from holdline_cli._engine.search.forms import new_forms
from holdline_cli._engine.search.hand_over import from_narrow, to_narrow
from holdline_cli._engine.search.transposition import new_tables, probe_tables, store_entries
from holdline_cli._game.bitboard.classes import CanonicalPosition, class_of
from holdline_cli._game.bitboard.grid import NARROW, WIDE
from holdline_cli._game.bitboard.layout import dots_in, word_of
from holdline_cli._game.bitboard.regions import decomposed_class
from holdline_cli._game.bitboard.rules import TOP_SCORE, Bitboard, move_score
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import Resources

each_rule = pytest.mark.parametrize("rules", ["misere", "normal"])


def winding_diagram(rng, span):
    """A thin strip that spans so many columns or rows of 11x11, with two ends on it."""
    left, row, strip = rng.randint(0, 11 - span), rng.randrange(11), set()
    for column in range(left, left + span):
        row = min(max(row + rng.choice([-1, 0, 0, 1]), 0), 10)
        strip.add((column, row))
    strip |= {(x, min(y + 1, 10)) for x, y in rng.sample(sorted(strip), 5)}
    if rng.random() < 0.5:
        strip = {dot[::-1] for dot in strip}
    ends = rng.sample(sorted(strip), 2)
    signs = dict.fromkeys(product(range(11), repeat=2), "o")
    signs |= dict.fromkeys(strip, ".") | dict.fromkeys(ends, "E")
    steps = (((x, y), (x + 1, y + down)) for x, y in sorted(signs) for down in (-1, 1))
    used = [step for step in steps if all(signs.get(dot) == "o" for dot in step)]
    return written(signs, [step for step in used if step[1][1] > step[0][1] and rng.random() < 0.3])


@cache
def solved_diagrams(rules, max_length):
    """Each with the plain solver's answer. Eight dots across fit, and nine do not."""
    rng = random.Random(4)
    diagrams = [winding_diagram(rng, span) for span in (7, 8, 9, 10, 11) * 8]
    return {
        diagram: PlainGame.from_diagram(diagram, rules == "misere", max_length).answer("")
        for diagram in diagrams
    }


@kernel
def there_and_back(canonical):
    narrow = to_narrow(canonical)
    return limbs_in(narrow), limbs_in(from_narrow(WIDE, narrow))


def test_a_game_is_set_apart_alike_on_both_grids():
    plain, rng, compared = PlainGame(8, 8), random.Random(2), 0
    for path in (plain.random_path(rng) for _ in range(20)):
        for small in GameState.start(Variant(8, 8)).play(path).stages()[1:-1]:
            large = Bitboard(*(word_of(WIDE, dots_in(NARROW, word)) for word in small.bitboard))
            wide = decomposed_class(WIDE, large)
            if not wide.dots & ~WIDE.rectangle(8, 8):
                narrow, back = there_and_back(for_kernel(WIDE, wide))
                assert list(narrow) == NARROW.limbs_of(decomposed_class(NARROW, small.bitboard))
                assert list(back) == WIDE.limbs_of(wide)
                compared += 1
    assert compared > 200


@each_rule
@pytest.mark.parametrize("max_length", [None, 2])
def test_diagrams_that_just_fit_and_just_do_not(small_searches, rules, max_length):
    game = Game("11x11", rules=rules, max_length=max_length)
    for diagram, expected in solved_diagrams(rules, max_length).items():
        found = game.best_move(diagram=diagram)
        assert {name: getattr(found, name) for name in expected} == expected


@each_rule
@pytest.mark.parametrize("table_bytes", [1 << 8, 1 << 11, 1 << 20])
def test_threads_that_share_full_tables_change_no_value(rules, table_bytes):
    variant = Variant.parse(11, rules)
    shared = new_tables(WIDE, table_bytes), new_forms(variant), new_signals()

    def work(seed):
        workspace = new_workspace(WIDE, *shared)
        solved = list(solved_diagrams(rules, None).items())
        for diagram, expected in random.Random(seed).sample(solved, len(solved)):
            canonical = for_kernel(WIDE, class_of(WIDE, GameState.parse(diagram=diagram).bitboard))
            left = expected["moves_left"]
            for within in (ANY_LENGTH, left, max(left - 2, 1)):
                entry = search(workspace, canonical, within, 0)
                score = move_score(left, variant.misere)
                assert other_score(entry) <= score <= TOP_SCORE - mover_score(entry)
                assert result_of(entry, goal_of(within, variant.misere)) != OPEN
        return workspace.nodes

    solved_diagrams(rules, None)
    with ThreadPoolExecutor(3) as pool:
        nodes = sum(pool.map(work, range(3)))
    assert 100 < nodes[VISITED_WIDE] < nodes[VISITED] - 100


def test_a_saved_entry_goes_back_to_the_table_of_its_grid():
    tables = new_tables(WIDE, 1 << 12)
    short, long = (CanonicalPosition((1 << dots) - 1, 1, 0) for dots in (8, 9))
    store_entries(tables, np.array([[0, 0, short.dots, 0, 5], [0, long.dots, 0, 0, 6]]))
    assert [probe_tables(tables, for_kernel(WIDE, each)) for each in (short, long)] == [5, 6]
    assert [np.count_nonzero(table) for table in tables] == [3, 3]


def test_growing_tables_share_the_memory_by_their_nodes(monkeypatch):
    monkeypatch.setattr(local, "_FIRST_TABLE_BYTES", 1 << 14)
    engine = local.LocalSearch(Variant(9, 7), Resources(threads=1))
    assert engine.moves_left(GameState.start(engine.variant).play("a4-i4 a4-a1"), Budget()) <= 18
    narrow, wide = (table.nbytes for table in engine._tables)
    assert 1 << 14 < wide < narrow
