"""Lengths by search: they are a table's, and never cost a winner. Budgets are counted in nodes."""

import json
import os
import random
import signal
from functools import partial

import pytest
from pandas.testing import assert_frame_equal
from plain_solver import PlainGame
from running import CASES, FakeClock, read_csv, row, rows, run

from holdline_cli import Game, LimitError
from holdline_cli._engine.search import depth_first, local
from holdline_cli._engine.search.bounds import ANY_LENGTH, free_dots
from holdline_cli._engine.search.local import LocalSearch
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._solver import lengths
from holdline_cli._support.budget import Budget


def without_grundy(frame):
    """A search has it for small positions only."""
    return frame.drop(columns="grundy", errors="ignore")


@pytest.mark.parametrize("rules", ["misere", "normal"])
@pytest.mark.parametrize(("size", "max_length"), [("5x5", None), ("6x4", None), ("5x4", 2)])
def test_every_answer_is_a_tables(searching, tmp_path, size, rules, max_length):
    search, rng = Game(size, rules=rules, max_length=max_length), random.Random(6)
    search.solve(tmp_path / "table.parquet")
    table = Game(table=tmp_path / "table.parquet")
    plain = PlainGame(*Variant.parse(size, rules, max_length))
    paths = ["", *(plain.random_path(rng, rng.randint(1, 5)) for _ in range(12))]
    for question in ("outcome", "best_move", "moves", "review"):
        found, expected = (without_grundy(game.batch(question, paths)) for game in (search, table))
        assert_frame_equal(found, expected)
        assert found.error.isna().all()
    for seed, path in enumerate(path for path in paths if table.outcome(path).to_move):
        assert search.reply(path, seed=seed) == table.reply(path, seed=seed)
        assert search.outcome(path).grundy in (None, table.outcome(path).grundy)


def test_playbooks_and_puzzles_are_a_tables(searching, tmp_path, monkeypatch):
    monkeypatch.setattr(depth_first.SmallSearch, "most_free_dots", 6)
    search = Game("4x4", rules="normal")
    search.solve(tmp_path / "table.parquet")
    table = Game(table=tmp_path / "table.parquet")
    assert_frame_equal(search.strategy(), table.strategy())
    assert_frame_equal(search.puzzles(seed=1, exact=True), table.puzzles(seed=1))


def test_a_long_puzzle_needs_no_table(home):
    (puzzle,) = rows("puzzles", "--size", "7x4", "--moves-left", 18, "--count", 1, "--seed", 1)
    moves = rows("moves", "--size", "7x4", "--path", puzzle["path"])
    wins = [(move["move"], move["moves_left"]) for move in moves if move["result"] == "win"]
    assert wins == [(puzzle["solution"], 17)]


def test_a_search_for_puzzles_passes_over_no_position_for_want_of_its_length(
    at_lengths, use_up_the_time
):
    at_lengths(use_up_the_time)
    asked = ["puzzles", "--size", "6x5", "--moves-left", 20, "--time-limit", 1000]
    assert "only 0 of 12 were found" in run(*asked, status=3).stderr


@pytest.mark.parametrize("has_book", [True, False])
def test_every_6x5_opening_has_the_length_and_the_best_reply_of_its_table(request, home, has_book):
    has_book or request.getfixturevalue("without_book")
    expected, game = read_csv(CASES / "openings-6x5.csv"), Game("6x5")
    found = game.openings()
    assert list(zip(found.move, found.moves_left, strict=True)) == [
        (each["path"], int(each["moves_left"])) for each in expected
    ]
    for each in expected[::5]:
        assert game.best_move(each["path"]).line == each["line"]


def test_known_middle_games(home):
    known = read_csv(CASES / "lengths.csv")
    sheet = "".join(f"{each['size']},{each['path']}\n" for each in known)
    found = rows("outcome", "--exact", "--input", "-", input=f"size,path\n{sheet}")
    assert [(each["winner"], each["moves_left"]) for each in found] == [
        (each["winner"], int(each["moves_left"])) for each in known
    ]


def test_the_line_on_6x6_is_perfect(home):
    result = run("best-move", "--size", 6, "--format", "json")
    (found,) = json.loads(result.stdout)
    assert found["moves_left"] == len(found["line"].split()) == 16
    assert "perfect" not in result.stderr


def test_past_36_dots_it_takes_exact(home):
    asked = ["best-move", "--size", "7x6", "--path", "a3-d3"]
    assert GameState.start(Variant(7, 6)).play("a3-d3").dots_in_reach == 38
    result = run(*asked, "--format", "json")
    assert json.loads(result.stdout)[0]["moves_left"] is None
    assert "may not be perfect play" in result.stderr
    found = row(*asked, "--exact")
    assert found["moves_left"] == len(found["line"].split())
    assert f"Best (*) is {found['best_move']}" in run(*asked, "--exact", "--format", "text").stdout
    assert Game("7x6", exact=True).outcome("a3-d3").moves_left == found["moves_left"]


@pytest.fixture
def at_lengths(home, without_book, monkeypatch):
    """Does something to the budget whenever a search has a length to look for."""

    def set_action(action):
        search = LocalSearch._search

        def act_first(self, canonical, within, budget):
            if within not in (ANY_LENGTH, free_dots(canonical)):
                action(budget)
            return search(self, canonical, within, budget)

        monkeypatch.setattr(LocalSearch, "_search", act_first)

    return set_action


@pytest.fixture
def use_up_the_time(monkeypatch):
    """An action for `at_lengths`, which moves the clock of every budget past its time limit."""
    clock = FakeClock()
    monkeypatch.setattr("holdline_cli._analysis.session.Budget", partial(Budget, clock=clock))
    return lambda budget: clock.skip(10**6)


@pytest.mark.parametrize("command", ["outcome", "best-move", "moves", "review", "strategy"])
def test_if_the_time_runs_out_the_rows_are_those_of_the_winners(
    at_lengths, use_up_the_time, monkeypatch, command
):
    asked = [command, "--size", "6x5", "--path", "a1-e5 e5-e3", "--format", "json"]
    with monkeypatch.context() as patch:
        patch.setattr("holdline_cli._solver.answer.MOST_DOTS_UNASKED", 0)
        winners = json.loads(run(*asked).stdout) if command != "strategy" else None
    at_lengths(use_up_the_time)
    result = run(*asked, "--time-limit", 1000)
    assert "The search for lengths was cut short, because" in result.stderr
    assert command == "strategy" or json.loads(result.stdout) == winners
    exact = run(*asked, "--exact", "--time-limit", 1000, status=3)
    assert json.loads(exact.stdout) == json.loads(result.stdout)
    cause = "the search ran out of time" if command == "strategy" else "the time limit"
    assert f"because only the winner is proved, as {cause}" in exact.stderr


def test_a_length_from_the_book_never_stands_beside_another_line(home, monkeypatch):
    def out_of_time(*arguments):
        raise LimitError("the search ran out of time")

    monkeypatch.setattr(lengths, "_perfect_line", out_of_time)
    found = row("best-move", "--size", 6)
    assert (found["moves_left"], bool(found["line"])) == (None, True)
    found = row("best-move", "--size", 6, "--time-limit", 1e-9)
    assert (found["moves_left"], found["best_move"], found["line"]) == (16, "a3-f3", None)


def test_a_sheet_and_the_api_keep_the_winner_of_a_row_with_no_length(at_lengths, use_up_the_time):
    at_lengths(use_up_the_time)
    ask = partial(rows, "outcome", "--size", "6x5", "--input", "-", input="b2-c3\na1-d1\n")
    found = [(each["winner"], each["moves_left"], each["error"]) for each in ask()]
    assert found == [("second", None, None)] * 2
    found = [(each["winner"], bool(each["error"])) for each in ask("--exact", status=3)]
    assert found == [("second", True)] * 2
    with pytest.raises(LimitError) as raised:
        Game("6x5", time_limit=1000).best_move("b2-c3", exact=True)
    assert list(raised.value.partial.winner) == ["second"]
    game = Game("6x5", time_limit=1000)
    assert game.reply("b2-c3") in game.moves("b2-c3").query("result == 'win'").move.array


@pytest.mark.parametrize("options", [[], ["--exact"]], ids=str)
def test_play_says_when_it_has_no_time_to_hurry(at_lengths, use_up_the_time, options):
    at_lengths(use_up_the_time)
    asked = ["play", "--size", "6x5", "--path", "b2-c3", "--as", "first", "--time-limit", 1000]
    result = run(*asked, *options, input="")
    assert ("The solver plays" in result.stdout, "unproved" in result.stdout) == (True, False)
    assert ("may not be the best" if options else "lengths was cut short") in result.stderr


@pytest.mark.parametrize("command", ["outcome", "moves", "prove --exact"])
def test_ctrl_c_keeps_the_winners(at_lengths, command):
    at_lengths(lambda budget: budget.is_cancelled or os.kill(os.getpid(), signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    found = rows(*command.split(), "--size", "6x5", "--path", "b2-c3", status=130)
    signal.signal(signal.SIGINT, before)
    assert all(each["winner"] for each in found)
    assert None in [each["moves_left"] for each in found]


def test_the_book_gives_its_winner_where_no_search_fits(home):
    result = run("outcome", "--size", 6, "--path", "a3-f3 a3-a1", "--memory", "150MB")
    assert result.stdout.splitlines()[1] == "a3-f3 a3-a1,first,first,,6x6"
    assert "--memory" in result.stderr


def test_asking_again_carries_on(home, monkeypatch):
    monkeypatch.setattr(local, "_WORTH_A_FILE", 1)
    first, again = (row("prove", "--size", 6, "--exact", "--threads", 1) for _ in range(2))
    assert (first["moves_left"], again["moves_left"]) == (16, 16)
    assert again["nodes"] < first["nodes"] / 2


def test_prove_searches_for_the_length_and_its_proof_has_only_the_winner(home, tmp_path):
    assert "moves_left" not in row("prove", "--size", "5x4")
    proof, table = tmp_path / "proof.parquet", Game("5x4")
    found, best = row("prove", "--size", "5x4", "--exact", "-o", proof), table.best_move()
    assert (found["moves_left"], found["best_move"]) == (best.moves_left, best.best_move)
    assert found["nodes"] > 0
    assert row("verify", proof)["result"] == "ok"
    assert row("outcome", "--table", proof)["moves_left"] is None
    assert (
        "a proof vouches for no more"
        in run("outcome", "--table", proof, "--exact", status=3).stderr
    )
    for size in ("5x4", "3x1"):
        openings = Game(size).prove_openings(exact=True)
        expected = Game(size).batch("best_move", openings.path)
        columns = ["winner", "moves_left", "best_move"]
        assert_frame_equal(openings[columns], expected[columns])
