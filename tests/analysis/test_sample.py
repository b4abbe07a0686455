"""`export --sample`: positions of distinct classes, labelled as the plain solver would."""

import json
import shutil
import signal
from collections import Counter
from functools import partial

import pexpect
import pytest
from plain_solver import PrunedGame, name_order
from running import COMMAND, error, rows, run, spawn

from holdline_cli import Game, LimitError, OptionError
from holdline_cli._game.game_state import GameState
from holdline_cli._support.budget import Budget


def plain_row(plain, path):
    moves = plain.moves(plain.play(path))
    wins = sorted((m for m in moves if not plain.value(moves[m]).mover_wins), key=name_order)
    return {"path": path, **plain.answer(path), "winning_moves": " ".join(wins), **plain.settings}


@pytest.mark.parametrize("source", ["home", "searching"])
@pytest.mark.parametrize(
    ("width", "height", "rules", "limit"),
    [(3, 3, "misere", 2), (5, 2, "normal", 4), (5, 2, "misere", 2)],
)
def test_a_small_game_gives_every_class_once(request, home, source, width, height, rules, limit):
    plain = PrunedGame(width, height, rules == "misere", limit)
    game = ["--size", f"{width}x{height}", "--rules", rules, "--max-length", limit]
    every = [row["path"] for row in rows("export", *game, "--classes") if row["moves_left"]]
    shutil.rmtree(home)
    request.getfixturevalue(source)
    result = run("export", *game, "--sample", 10**30, "--seed", 1, "--format", "json")
    found = json.loads(result.stdout)
    assert found == [plain_row(plain, row["path"]) for row in found]
    start = GameState.parse(f"{width}x{height}")
    classes = Counter(start.play(row["path"]).class_key for row in found)
    assert classes == Counter(start.play(path).class_key for path in ["", *every])
    assert f"has only {len(found)} classes in which the game is not over" in result.stderr


def test_all_of_4x4_is_the_tables_classes_and_the_empty_board():
    game = Game()
    sample, classes = game.export(sample=10_000, seed=1), game.export(classes=True)
    assert list(sample) == [*classes, "winning_moves"]
    expected = [*classes.moves_left[classes.moves_left > 0], game.outcome().moves_left]
    assert sorted(sample.moves_left) == sorted(expected)
    plain = PrunedGame(4, 4)
    late = sample[sample.path.str.count("-") > 4].head(100).to_dict("records")
    assert late == [plain_row(plain, row["path"]) for row in late]


@pytest.mark.parametrize(("size", "most"), [("4x4", 16), ("7x7", 36), ("11x11", 36)])
def test_even_a_small_sample_is_spread_over_games_and_their_stages(size, most):
    found = rows("export", "--size", size, "--sample", 40, "--seed", 1)
    positions = [GameState.parse(size).play(row["path"]) for row in found]
    assert len({position.class_key for position in positions}) == 40
    assert len({position.moves[:2] for position in positions}) > 20
    thirds = Counter((position.dots_in_reach - 1) * 3 // most for position in positions)
    assert sorted(thirds) == [0, 1, 2]
    assert max(thirds.values()) <= 24
    plain = PrunedGame(*map(int, size.split("x")))
    small = [row for row, it in zip(found, positions, strict=True) if it.dots_in_reach <= 9]
    assert small
    assert small == [plain_row(plain, row["path"]) for row in small]
    for row in found:
        assert row["moves_left"] > 0
        assert (row["best_move"] in row["winning_moves"].split()) == (
            row["winner"] == row["to_move"]
        )


def test_a_seed_repeats_a_sample_and_a_longer_one_goes_on_from_it():
    first = run("export", "--sample", 30)
    seed = first.stderr.removesuffix(".\n").split("add --seed ")[1]
    again = run("export", "--sample", 1500, "--seed", seed)
    assert again.stdout.startswith(first.stdout)
    assert "--seed" not in again.stderr
    assert run("export", "--sample", 30, "--seed", int(seed) + 1).stdout != first.stdout


def test_the_rows_read_back_in_any_notation():
    game = ["--size", "4x3", "--notation", "rc"]
    written = run("export", *game, "--sample", 20, "--seed", 1).stdout
    for row in rows("best-move", "--input", "-", "--notation", "rc", input=written):
        assert row["best_move"] == row["input_best_move"]
        assert row["best_move"] in (row["winning_moves"] or row["best_move"]).split()


def test_a_limit_keeps_the_rows_that_are_ready(home, monkeypatch):
    whole = Game(7).export(sample=10, seed=1)
    monkeypatch.setenv("HOLDLINE_HOME", str(home / "without saved entries"))
    monkeypatch.setattr("holdline_cli._analysis.session.Budget", partial(Budget, most_nodes=100))
    with pytest.raises(LimitError, match="the sample has only 1 of 10 positions") as caught:
        Game(7).export(sample=10, seed=1)
    assert caught.value.partial.equals(whole.head(1))


def test_ctrl_c_keeps_the_rows_that_are_ready():
    process = spawn("export", "--size", 5, "--sample", 10**6, "--seed", 1, bufsize=0, text=False)
    lines = [process.stdout.readline(), process.stdout.readline()]
    process.send_signal(signal.SIGINT)
    output, messages = process.communicate(timeout=300)
    lines += output.splitlines()
    assert process.returncode == 130
    assert f"only {len(lines) - 1:,} of 1,000,000 positions" in messages.decode()


def test_a_terminal_gets_a_progress_bar(tmp_path):
    asked = ["export", "--size", "7", "--sample", "1000", "-o", str(tmp_path / "rows.csv")]
    with pexpect.spawn(COMMAND[0], COMMAND[1:] + asked, encoding="utf-8", timeout=300) as terminal:
        terminal.expect(r"labelling.*/1000")


def test_what_cannot_be_answered_leaves_an_old_file_alone(tmp_path):
    (old := tmp_path / "old.csv").write_text("kept")
    run("prove", "--size", 3, "-o", proof := tmp_path / "proof.parquet")
    asked = ["export", "--sample", 5, "-o", old]
    assert "is a proof" in error(*asked, "--table", proof, status=1)
    assert "--memory" in error(*asked, "--size", 7, "--memory", "50MB", status=3)
    assert old.read_text() == "kept"


@pytest.mark.parametrize(
    "wrong",
    [
        {"sample": 0},
        {"sample": 2.5},
        {"sample": 5, "seed": "one"},
        {"sample": 5, "depth": 1},
        {"sample": 5, "classes": True},
        {"sample": 5, "moves_left": 2},
        {"depth": 1, "seed": 1},
    ],
)
def test_wrong_arguments(wrong):
    with pytest.raises(OptionError):
        Game().export(**wrong)
