"""What the search knows of the mirror strategy, under normal rules."""

import random
from itertools import product

import pytest
from plain_solver import PlainGame
from running import row, run

from holdline_cli import Game
from holdline_cli._engine.search.local import LocalSearch
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import Resources

NORMAL = ["--rules", "normal"]


@pytest.mark.parametrize("max_length", [None, 2])
def test_every_empty_board_is_won_within_a_few_nodes(small_searches, max_length):
    for width, height in product(range(2, 12), range(1, 12)):
        if width >= height or width == 2:
            variant = Variant.parse(f"{width}x{height}", "normal", max_length)
            search = LocalSearch(variant, Resources(threads=1))
            assert search.mover_wins(GameState.start(variant), Budget(most_nodes=100)), variant


def test_two_equal_regions_are_lost_though_no_half_turn_swaps_them():
    """They are too large to be set apart."""
    diagram = "/".join(["E....o....E", *[".....o....."] * 10])
    assert row("prove", "--diagram", diagram, *NORMAL)["winner"] == "second"


def test_following_best_move_wins_on_the_largest_boards(home):
    rng = random.Random(1)
    for width, height in ((11, 11), (10, 10), (11, 10)):
        game, plain = Game(f"{width}x{height}", rules="normal"), PlainGame(width, height)
        path = game.best_move().best_move
        while replies := sorted(plain.moves(plain.play(path))):
            path += f" {rng.choice(replies)}"
            path += f" {game.prove(path).best_move[0]}"
        assert len(path.split()) % 2 == 1


def test_the_winner_comes_with_no_warning(home):
    result = run("outcome", "--size", 11, *NORMAL)
    assert result.stdout.splitlines()[1].startswith(",first,first,")
    assert "mirror" not in result.stderr


@pytest.mark.parametrize("command", ["outcome", "prove"])
def test_a_length_is_said_to_need_a_search(home, command):
    result = run(command, "--size", 11, *NORMAL, "--exact", "--time-limit", 1, status=3)
    assert "first" in result.stdout
    assert "but a length still needs a search" in result.stderr


def test_a_proof_file_is_said_to_need_a_search(home, tmp_path):
    proof = tmp_path / "proof.parquet"
    result = run("prove", "--size", 10, *NORMAL, "-o", proof, "--time-limit", 0.2, status=3)
    assert ("but a proof file still needs a search" in result.stderr, proof.exists()) == (
        True,
        False,
    )


def test_a_proof_file_has_every_row_of_a_mirror_strategy(home, tmp_path):
    proof = tmp_path / "proof.parquet"
    run("prove", "--size", "9x5", *NORMAL, "--path", "a3-i3", "-o", proof)
    checked = row("verify", proof)
    assert (checked["winner"], checked["rows"] > 50) == ("first", True)
