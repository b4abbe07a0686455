"""Each compiled routine against the same thing done plainly."""

import os
import random
import re
import threading

import numpy as np
import pytest
from plain_solver import PlainGame
from running import ABOUT_THE_ROWS, finish, run, spawn

from holdline_cli._engine.code_cache import processor
from holdline_cli._engine.compiler import kernel
from holdline_cli._engine.machine_words import for_kernel
from holdline_cli._engine.retrograde.discover import LayerSets
from holdline_cli._engine.retrograde.expand import Scratch, child_keys, children, keys_of
from holdline_cli._engine.retrograde.index import ABSENT, RowIndex
from holdline_cli._engine.search import transposition
from holdline_cli._engine.search.decomposition import decompose, lay_out, new_plies, rank
from holdline_cli._engine.search.depth_first import ONE_STEP
from holdline_cli._engine.search.transposition import NO_ENTRY, key_of, probe, probe_position, store
from holdline_cli._engine.simd_batch import new_batch, play_and_classify
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    CanonicalPosition,
    bitboard_of,
    class_of,
    reachable,
)
from holdline_cli._game.bitboard.grid import NARROW, WIDE
from holdline_cli._game.bitboard.keys import layer_of, pack
from holdline_cli._game.bitboard.layout import frame_of, longest_line
from holdline_cli._game.bitboard.ordering import decomposed_difficulty
from holdline_cli._game.bitboard.regions import decomposed_class, each_end_alone
from holdline_cli._game.bitboard.rules import after, legal_moves
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant


def positions_of(size, max_length=None, games=12):
    variant = Variant.parse(size, None, max_length)
    plain, rng = PlainGame(variant.width, variant.height, True, max_length), random.Random(size)
    paths = [plain.random_path(rng) for _ in range(games)]
    return variant, [
        stage.bitboard for path in paths for stage in GameState.start(variant).play(path).stages()
    ]


def plain_children(position, variant):
    grid, longest = variant.grid, longest_line(variant)
    return [after(grid, position, *move) for move in legal_moves(grid, position, longest)]


def random_keys(count, seed):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 500, count) << 27 + 20 | rng.integers(0, 300, count)


@pytest.mark.parametrize(
    ("size", "max_length"), [("6x6", None), ("4x8", 2), ("7x5", 1), ("8x1", None)]
)
def test_children_of_positions_and_of_keys(size, max_length):
    variant, positions = positions_of(size, max_length)
    moved = children(np.array(positions), variant)
    expected = [child for position in positions for child in plain_children(position, variant)]
    assert moved.positions.tolist() == [list(child) for child in expected]
    assert moved.keys.tolist() == [
        pack(class_of(NARROW, child), frame_of(variant)) for child in expected
    ]
    assert keys_of(np.array(expected), variant).tolist() == moved.keys.tolist()

    canonical_positions = [class_of(NARROW, position) for position in positions if position.ends]
    keys, counts = child_keys(
        np.array([pack(m, frame_of(variant)) for m in canonical_positions]), variant, Scratch()
    )
    groups = [plain_children(bitboard_of(canonical), variant) for canonical in canonical_positions]
    assert counts.tolist() == [len(group) for group in groups]
    assert keys.tolist() == [
        pack(class_of(NARROW, c), frame_of(variant)) for group in groups for c in group
    ]


@kernel
def fill_ply(plies, canonical, max_length, notes):
    size = decompose(plies[0], canonical, max_length)
    lay_out(plies[0], size, notes)
    rank(plies[0], size, max_length)
    return size


@kernel
def put_note(notes, canonical, note):
    store(notes, key_of(canonical), note)


@kernel
def note_on(notes, canonical):
    return probe_position(notes, canonical)


@kernel
def wrong_recalls(notes, first, rounds):
    """Write and read keys whose notes follow from them, as another thread does the same."""
    wrong = 0
    for turn in range(first, first + rounds):
        store(notes, (turn % 7 + 1, turn % 5), 1 + turn % 35)
        other = turn * 3
        note = probe(notes, 0, (other % 7 + 1, other % 5))
        wrong += note != NO_ENTRY and note != 1 + other % 35
    return wrong


each_grid = pytest.mark.parametrize("grid", [NARROW, WIDE], ids=["narrow", "wide"])


def classes_of_the_whole(grid, max_length=2):
    variant, positions = positions_of(f"{grid.side}", max_length)
    canonical_positions = dict.fromkeys(
        class_of(grid, position) for position in positions if position.ends
    )
    return variant, [canonical for canonical in canonical_positions if canonical != FINISHED]


def laid_out_classes(ply, size):
    fields = [ply[f"class_{name}"] for name in CanonicalPosition._fields]
    limbs = [field[half] for field in fields for half in field.dtype.names]
    return np.transpose(limbs)[:size].tolist()


@each_grid
@pytest.mark.parametrize("max_length", [2, None])
def test_children_in_a_search_where_every_bit_counts(grid, max_length):
    variant, canonical_positions = classes_of_the_whole(grid, max_length)
    assert any(canonical.dots >> grid.side**2 - 1 for canonical in canonical_positions)
    # With both ends in the middle, a class has as many moves as any.
    middle, whole = (grid.side + 1) * (grid.last // 2), grid.rectangle(grid.side, grid.side)
    canonical_positions.append(
        CanonicalPosition(whole, 1 << middle | 1 << middle + grid.side + 2, 0)
    )
    plies, notes, longest = (
        new_plies(grid),
        transposition.new_tables(grid, 256),
        longest_line(variant),
    )
    for canonical in canonical_positions:
        size, ply = fill_ply(plies, for_kernel(grid, canonical), longest, notes), plies[0]
        expected = plain_children(bitboard_of(canonical), variant)
        apart = [decomposed_class(grid, child) for child in expected]
        assert laid_out_classes(ply, size) == list(map(grid.limbs_of, apart))
        for child, laid_out, found in zip(expected, apart, ply["rank"]["low"], strict=False):
            near, far = each_end_alone(child)
            shared = (reachable(grid, near) & reachable(grid, far)).bit_count()
            are_twins = not shared and class_of(grid, near) == class_of(grid, far)
            twin_dots = are_twins * class_of(grid, near).dots.bit_count()
            assert 0 <= found == decomposed_difficulty(grid, laid_out, twin_dots, shared, longest)


@kernel
def classify(batches, size):
    play_and_classify(batches[0], size)


@pytest.mark.skipif("+avx2" not in processor()[1], reason="needs a processor with AVX2")
def test_the_loops_over_moves_become_vector_instructions():
    """A harmless-looking change can stop that, and triple the time with no other sign."""
    check_vectors(classify.version_for(new_batch(), 0), turns=2 * 3)
    for grid in (NARROW, WIDE):
        arguments = (
            new_plies(grid),
            for_kernel(grid, ONE_STEP),
            7,
            transposition.new_tables(grid, 256),
        )
        # Two for the regions, one to set them apart and one for the rank.
        check_vectors(fill_ply.version_for(*arguments), turns=4 * 3 * grid.limbs)


def check_vectors(compiled, turns):
    """Each kind of loop is known by an instruction that no other has."""
    code = compiled.inspect_llvm(compiled.signatures[0])
    assert re.search(r"@llvm.smin.v\w+\(<[^>]*> %\S+, <[^>]*> %", code), "playing"
    assert re.search(r"= phi <\d+ x i64>", code), "reaching further"
    assert len(re.findall(r"call <.*> @llvm.bitreverse", code)) >= turns, "turning images"


@kernel
def key_in_cache(canonical):
    return key_of(canonical)


@each_grid
def test_no_two_classes_share_a_key_in_a_cache(grid):
    dots, places = grid.rectangle(grid.side, grid.side), range(grid.side**2)
    crossings = (0, grid.cells, 1 << grid.cells.bit_length() - 1)
    ends = {1 << near | 1 << far for near in places for far in places}
    canonical_positions = [
        CanonicalPosition(dots, each, cells) for each in ends for cells in crossings
    ]
    assert len(
        {key_in_cache(for_kernel(grid, canonical)) for canonical in canonical_positions}
    ) == len(canonical_positions)


@each_grid
def test_a_tiny_cache_forgets_but_never_confuses(grid):
    canonical_positions = [
        for_kernel(grid, canonical) for canonical in classes_of_the_whole(grid)[1]
    ]
    notes = transposition.new_table(128)
    for note, canonical in enumerate(canonical_positions, 1):
        assert note_on(notes, canonical) == NO_ENTRY
        put_note(notes, canonical, note)
        assert note_on(notes, canonical) == note
    larger = transposition.new_table(1 << 16)
    transposition.copy_entries(grid, larger, notes)
    found = [note_on(larger, canonical) for canonical in canonical_positions]
    kept = [(place, note) for place, note in enumerate(found, 1) if note != NO_ENTRY]
    assert len(kept) == 3 * len(transposition.buckets_in(grid, notes))
    assert all(place == note for place, note in kept)
    assert found[-3:] == [*range(len(canonical_positions) - 2, len(canonical_positions) + 1)]


def test_threads_that_fight_over_one_bucket_never_read_a_wrong_note():
    notes, wrong = transposition.new_table(128)[:8], []
    assert wrong_recalls(notes, 0, 1) == 0
    threads = [
        threading.Thread(
            target=lambda first=first: wrong.append(wrong_recalls(notes, first, 3_000_000))
        )
        for first in (0, 11, 23)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == [0, 0, 0]


@pytest.mark.parametrize("threads", [1, 5])
def test_layer_sets_hold_each_key_once(threads):
    sets, added = LayerSets(threads), set()
    for seed in range(8):
        sets.add(random_keys(20_000, seed), Scratch())
        added |= set(random_keys(20_000, seed).tolist())
    assert sorted(np.concatenate(list(sets.copies())).tolist()) == sorted(added)
    for layer in range(11):
        assert sorted(sets.take(layer).tolist()) == sorted(k for k in added if layer_of(k) == layer)


def test_the_index_finds_each_row_and_no_other():
    keys, wanted = np.unique(random_keys(30_000, 1)), random_keys(30_000, 2)
    wanted[::9] |= 1 << 27
    expected = {key: row for row, key in enumerate(keys.tolist())}
    found = RowIndex(np.array_split(keys, 7), len(keys)).find(wanted, Scratch())
    assert found.tolist() == [expected.get(key, ABSENT) for key in wanted.tolist()]


def test_a_processor_with_no_special_instructions_writes_the_same_bytes(tmp_path):
    generic = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    _, messages = finish(spawn("solve", "-o", tmp_path / "generic.parquet", env=generic))
    run("solve", "-o", tmp_path / "native.parquet")
    assert "Compiling" in messages
    assert (tmp_path / "generic.parquet").read_bytes() == (tmp_path / "native.parquet").read_bytes()
    _, messages = finish(spawn("solve", "-o", tmp_path / "generic.parquet", env=generic))
    assert re.fullmatch(ABOUT_THE_ROWS, messages)


@pytest.mark.parametrize(("threads", "threads_later"), [(2, 2), (1, 5), (5, 1)])
def test_resumed_sets_never_grow_while_their_keys_come_back(threads, threads_later):
    """Keys come back in the order of their slots, which crowds a set that is still small."""
    saved, resumed = LayerSets(threads), LayerSets(threads_later)
    saved.add(random_keys(100_000, 3), Scratch())
    chunks = np.array_split(np.concatenate(list(saved.copies())), 50)
    resumed.expect(chunks, Scratch())
    slots = [shard.slots for shard in resumed._shards]
    for keys in chunks:
        resumed.add(keys, Scratch())
    assert all(shard.slots is own for shard, own in zip(resumed._shards, slots, strict=True))
    assert set(np.concatenate(list(resumed.copies()))) == set(random_keys(100_000, 3))
