"""Answers by search, against tables."""

import random
from pathlib import Path

import pytest
from plain_solver import PlainGame
from running import error, finish, row, rows, run, spawn

from holdline_cli import Game
from holdline_cli._engine.search import local
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._support.journal import Journal


@pytest.fixture(scope="module", params=["misere", "normal"])
def table_5x5(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("5x5") / "table.parquet"
    run("solve", "--size", "5x5", "--rules", request.param, "-o", path)
    return request.param, Game(table=path)


def test_search_agrees_with_the_table(table_5x5, searching, without_lengths):
    rules, table = table_5x5
    search, plain, rng = Game("5x5", rules=rules), PlainGame(5, 5), random.Random(6)
    exact = 0
    for path in ["", *(plain.random_path(rng, rng.randint(1, 9)) for _ in range(60))]:
        found, expected = search.best_move(path), table.best_move(path)
        if GameState.start(Variant(5, 5)).play(path).dots_in_reach <= 16:
            assert found == expected
            exact += 1
            continue
        assert (found.winner, found.moves_left) == (expected.winner, None)
        assert found.grundy in (None, expected.grundy)
        line = found.line.split()
        stages = [table.outcome([path, *line[:played]]) for played in range(len(line) + 1)]
        assert {stage.winner for stage in stages} == {expected.winner}
        assert stages[-1].moves_left == 0
    assert 10 < exact < 55


@pytest.mark.parametrize("path", ["a3-e3", "a1-e5 e5-e3", "b2-c2"])
def test_moves_by_search(table_5x5, searching, without_lengths, path):
    rules, table = table_5x5
    search = Game("5x5", rules=rules)
    found, expected = search.moves(path), table.moves(path)
    assert found.set_index("move").result.to_dict() == expected.set_index("move").result.to_dict()
    assert list(found.result) == list(expected.result)
    assert found.move[0] == search.best_move(path).best_move


def test_a_search_names_the_solve_that_would_replace_it(home):
    assert (
        "`holdline solve --size 6x6`"
        in run("outcome", "--size", 6, "--path", "a3-f3 a3-a1 f3-f1").stderr
    )


def test_boards_of_25_dots_are_solved_unasked(home):
    assert row("outcome", "--size", 5)["moves_left"] == 8
    assert [path.name for path in home.iterdir()] == ["5x5-misere.parquet"]


def test_a_search_answers_where_that_table_does_not_fit(home):
    result = run("outcome", "--size", "8x3", "--memory", "360MB")
    assert result.stdout.splitlines()[1] == ",first,first,6,8x3"
    assert "so searching: solving 8x3 needs" in result.stderr


def test_following_best_move_wins_on_a_large_board():
    game, plain, rng = Game("7x7"), PlainGame(7, 7), random.Random(7)
    for _ in range(3):
        path = ""
        while (answer := game.best_move(path)).to_move:
            replies = sorted(plain.moves(plain.play(path)))
            path += f" {answer.best_move if answer.to_move == 'first' else rng.choice(replies)}"
        assert not plain.moves(plain.play(path))
        assert len(path.split()) % 2 == 0


@pytest.mark.parametrize(
    ("command", "winning", "openings"),
    [("openings --size 6 --time-limit inf", 38, 290), ("prove --size 8x4 --all-openings", 32, 236)],
)
def test_known_counts_of_winning_openings(
    home, without_book, without_lengths, command, winning, openings
):
    winners = [opening["winner"] for opening in rows(*command.split())]
    assert (winners.count("first"), len(winners)) == (winning, openings)


def answers(*options):
    return [{**found, "nodes": None} for found in rows("prove", "--all-openings", *options)]


@pytest.mark.parametrize("threads", [1, 4])
def test_a_tiny_cache_and_any_threads_give_the_same_answers(home, many_cores, monkeypatch, threads):
    monkeypatch.setattr(local, "_WORTH_A_FILE", local.UNLIMITED)
    expected = answers("--size", "6x4")
    monkeypatch.setattr(local, "_FIRST_TABLE_BYTES", 1 << 16)
    assert answers("--size", "6x4", "--threads", threads) == expected
    monkeypatch.setattr(local, "_GROWTH", 1)
    assert answers("--size", "6x4", "--threads", threads) == expected


@pytest.mark.parametrize("size", ["4x4", "5x4"])
def test_the_replies_to_the_openings(home, size):
    table = Game(size)
    for opening in rows("prove", "--size", size, "--all-openings"):
        assert table.outcome([opening["path"], opening["best_move"]]).winner == opening["winner"]
        assert size != "4x4" or opening["best_move"] == table.best_move(opening["path"]).best_move


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_decided_openings_are_kept_until_their_rows_are_written(home):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in finish(spawn("prove", "--all-openings", stdout=full), 1)[1]
    assert "15 distinct openings decided" in run("prove", "--all-openings").stderr


def test_a_run_over_all_openings_resumes(home, monkeypatch):
    monkeypatch.setattr(local, "_WORTH_A_FILE", local.UNLIMITED)
    expected, add = answers("--size", "5x5"), Journal.add

    def stop_after_five(self, *arguments):
        if len(list(self.entries())) == 5:
            raise KeyboardInterrupt
        add(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "add", stop_after_five)
        run("prove", "--size", "5x5", "--all-openings", status=130)
    (kept,) = home.iterdir()
    lines = kept.read_text().splitlines()
    lines[1] = lines[1].replace("[[", "[[1", 1)
    kept.write_text("\n".join(lines)[:-3])
    assert (
        "3 distinct openings decided"
        in run("prove", "--size", "5x5", "--all-openings", "--time-limit", 1e-9, status=3).stderr
    )
    assert answers("--size", "5x5") == expected
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("command", ["prove", "outcome", "best-move"])
@pytest.mark.parametrize("limit", [["--time-limit", "0.2"], ["--memory", "50MB"]], ids=str)
def test_a_limit_ends_a_search_with_no_winner(command, limit):
    message = error(command, "--size", "8x8", "--path", "b2-c2", *limit, status=3)
    assert limit[0] in message
    assert "first" not in message
    assert "second" not in message


def test_a_row_that_runs_out_of_time_does_not_stop_the_others():
    paths = "b2-c2\na1-h1 h1-h2 h2-b2 b2-a2\n"
    slow, quick = rows(
        "outcome", "--size", 8, "--input", "-", "--time-limit", 0.2, input=paths, status=3
    )
    assert (slow["winner"], "time limit" in slow["error"]) == (None, True)
    assert (quick["path"], quick["error"]) == (paths.split("\n")[1], None)


def test_a_finished_game_needs_no_search():
    found = row("prove", "--size", "2x1", "--path", "a1-b1")
    assert (found["winner"], found["best_move"], found["nodes"]) == ("second", None, 0)
