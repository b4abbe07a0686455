"""Stand-ins, and the search that uses them, against plain game trees and whole tables."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

from holdline_cli._engine.compiler import kernel
from holdline_cli._engine.search import forms
from holdline_cli._engine.search.bounds import ANY_LENGTH, SOME_WIN, mover_score
from holdline_cli._engine.search.depth_first import new_signals, new_workspace, search
from holdline_cli._engine.search.forms import representative
from holdline_cli._engine.search.transposition import new_tables
from holdline_cli._game.bitboard.classes import CanonicalPosition, bitboard_of, classes_after
from holdline_cli._game.bitboard.grid import NARROW
from holdline_cli._game.bitboard.keys import unpack
from holdline_cli._game.bitboard.layout import frame_of, longest_line
from holdline_cli._game.bitboard.rules import mover_wins
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget

each_rule = pytest.mark.parametrize("rules", ["misere", "normal"])
OVER = frozenset()
unpacked = cache(unpack)  # as the tables of one board share most of their keys


@cache
def winners_of(variant):
    """Whether the player to move wins, for every row of a table but the finished game's."""
    table = Solver(variant).table(Budget())
    frame = frame_of(variant)
    return {
        unpacked(key, frame): mover_wins(moves_left, variant.misere)
        for block in map(table.block, range(1, table.parquet.block_count))
        for key, moves_left in zip(block.keys.tolist(), block.moves_left.tolist(), strict=True)
    }


@each_rule
@pytest.mark.parametrize(
    ("size", "max_length", "room"),
    [("5x4", None, None), ("5x4", 2, None), ("6x3", 1, None), ("8x2", 3, None), ("4x4", None, 4)],
)
def test_the_search_gives_every_row_of_a_table_its_winner(
    monkeypatch, size, rules, max_length, room
):
    variant = Variant.parse(size, rules, max_length)
    monkeypatch.setattr(forms, "_MOST_ROWS", room or forms._MOST_ROWS)
    shared = forms.new_forms(variant)
    workspace, expected = (
        new_workspace(NARROW, new_tables(NARROW, 1 << 20), shared, new_signals()),
        winners_of(variant),
    )
    # The largest go first, so that the cache does not hold the answers of their children.
    notes = {each: search(workspace, each, ANY_LENGTH, 0) for each in reversed(expected)}
    assert {each: mover_score(note) >= SOME_WIN for each, note in notes.items()} == expected


@kernel
def put_stand_ins(shared, scratch, regions):
    for row in range(len(regions)):
        region = CanonicalPosition(regions[row, 0], regions[row, 1], regions[row, 2])
        regions[row, 0], regions[row, 1], regions[row, 2] = representative(shared, scratch, region)


def stand_ins(shared, regions):
    found = np.array(regions)
    put_stand_ins(shared, forms.new_scratch(), found)
    return [CanonicalPosition(*words) for words in found.tolist()]


def small_regions(variant):
    """The smallest first, so that each form's stand-in is as small as any of its regions."""
    return list(filter(forms.is_small, winners_of(variant)))


@cache
def tree_of(region, longest):
    return frozenset(
        tree_of(each, longest) for each in classes_after(NARROW, bitboard_of(region), longest)
    )


@cache
def wins_the_sum(one, other, misere):
    after = [*((each, other) for each in one), *((one, each) for each in other)]
    return not all(wins_the_sum(*each, misere) for each in after) if after else misere


@cache
def form_of(tree, misere):
    options = frozenset(form_of(each, misere) for each in tree)
    if not misere:
        return min(set(range(len(options) + 1)) - options)
    for simpler in frozenset().union(*options):
        is_reversible = simpler <= options and all(simpler in each for each in options - simpler)
        if is_reversible and (simpler or wins_the_sum(options, OVER, True)):
            return simpler
    return options


@each_rule
@pytest.mark.parametrize("max_length", [None, 2])
def test_regions_share_a_stand_in_just_if_they_have_one_form(rules, max_length):
    variant = Variant.parse("5x4", rules, max_length)
    regions, longest, misere = small_regions(variant), longest_line(variant), variant.misere
    found = stand_ins(forms.new_forms(variant), regions)
    pairs = {
        (tree_of(a, longest), tree_of(b, longest)) for a, b in zip(regions, found, strict=True)
    }
    assert all(form_of(own, misere) == form_of(other, misere) for own, other in pairs)
    assert len(set(found)) == len({form_of(own, misere) for own, _ in pairs}) < len(regions) / 4
    # That owes something to Conway's theorem. This does not.
    beside = [tree_of(region, longest) for region in dict.fromkeys(found)][:12]
    for own, other in pairs:
        assert all(wins_the_sum(own, t, misere) == wins_the_sum(other, t, misere) for t in beside)


def test_a_stand_in_never_has_more_dots_than_its_region():
    regions = small_regions(variant := Variant(5, 4))[::-1]
    found = stand_ins(forms.new_forms(variant), regions)
    fewer = [a.dots.bit_count() - b.dots.bit_count() for a, b in zip(regions, found, strict=True)]
    assert (min(fewer), max(fewer)) == (0, forms.MOST_FREE_DOTS + 1)


@pytest.mark.parametrize("cache_bytes", [1 << 12, 1 << 22])
def test_threads_and_a_cache_that_forgets_give_each_form_one_stand_in(monkeypatch, cache_bytes):
    monkeypatch.setattr(forms, "TABLE_BYTES", cache_bytes)
    regions = small_regions(variant := Variant(5, 4))
    expected = len(set(stand_ins(forms.new_forms(variant), regions)))
    for shared in (forms.new_forms(variant) for _ in range(5)):
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(stand_ins, [shared] * 4, [regions] * 4))
        assert len(set().union(*results)) == expected
