"""The Python API gives what the commands give."""

import dataclasses
import io
import json
import pickle

import pandas as pd
import pytest
from running import ROOT, row, rows

import holdline_cli
from holdline_cli import Game, IllegalMoveError, OptionError

EXAMPLE = ROOT / "data" / "example-games.csv"


def records(frame):
    return json.loads(frame.to_json(orient="records"))


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda game: game.moves("a1-b1"), ["moves", "--path", "a1-b1"]),
        (lambda game: game.review(["a1-b1", "b1-b3"]), ["review", "--path", "a1-b1 b1-b3"]),
        (lambda game: game.openings(distinct=True), ["openings", "--distinct"]),
        (lambda game: game.export(depth=2), ["export", "--depth", 2]),
        (lambda game: game.stats(), ["stats"]),
        (lambda game: game.stats(by="total"), ["stats", "--by", "total"]),
        (
            lambda game: game.export(classes=True, moves_left=13),
            ["export", "--classes", "--moves-left", 13],
        ),
        (lambda game: game.moves("a1-b1", legal=True), ["moves", "--legal", "--path", "a1-b1"]),
        (
            lambda game: game.batch("moves", EXAMPLE, legal=True),
            ["moves", "--legal", "--input", EXAMPLE],
        ),
        (
            lambda game: game.batch("review", EXAMPLE, summary=True),
            ["review", "--summary", "--input", EXAMPLE],
        ),
        (lambda game: game.strategy(), ["strategy"]),
        (lambda game: game.puzzles(3, seed=4), ["puzzles", "--count", 3, "--seed", 4]),
        (lambda game: game.count("a1-b1", depth=2), ["count", "--path", "a1-b1", "--depth", 2]),
        (lambda game: game.solve(), ["solve"]),
        (lambda game: game.verify(), ["verify"]),
        (lambda game: game.prove("a1-b1"), ["prove", "--path", "a1-b1"]),
        (lambda game: game.prove_openings(), ["prove", "--all-openings"]),
        (lambda game: game.batch("best_move", EXAMPLE), ["best-move", "--input", EXAMPLE]),
    ],
)
def test_frames_hold_the_rows_of_the_commands(call, command):
    assert records(call(Game(rules="normal"))) == rows(*command, "--rules", "normal")


def test_single_answers():
    game = Game("4x4", notation="xy")
    answer = dataclasses.asdict(game.best_move([(0, 0), (1, 0)]))
    assert answer == row("best-move", "--path", "a1-b1", "--notation", "xy") | {"grundy": None}
    assert (game.outcome().winner, game.outcome().moves_left) == ("first", 6)


def test_a_batch_from_a_frame_or_a_list():
    frame = pd.DataFrame({"id": ["007", "008"], "moves": ["a1-d4", "a1-b3"]})
    answers = Game().batch("outcome", frame)
    assert answers[["id", "moves"]].equals(frame)
    assert list(answers.error.notna()) == [False, True]
    assert Game().batch("outcome", frame.set_index("id")).equals(answers)
    assert Game().batch("outcome", list(frame.moves)).winner.equals(answers.winner)


def test_errors_are_typed_and_travel_between_processes():
    with pytest.raises(IllegalMoveError) as caught:
        Game().outcome("a1-b2 b2-b1 b1-a2")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.move_number, str(copy)) == (3, "move 3 (b1-a2) crosses the line a1-b2")
    for bad in (lambda: Game(notation="yx"), lambda: Game().batch("show", []), lambda: Game(12)):
        with pytest.raises(OptionError):
            bad()


def test_a_game_travels_between_processes():
    game = Game(3, rules="normal", notation="xy", time_limit=10**400)
    for _ in ("fresh", "used"):
        assert pickle.loads(pickle.dumps(game.best_move))("a1-b1") == game.best_move("a1-b1")


def test_everything_but_the_api_is_marked_private():
    modules = {path.stem for path in (ROOT / "holdline_cli").iterdir() if path.name != "py.typed"}
    assert all(name.startswith("_") for name in modules)
    manual = (ROOT / "docs" / "python.md").read_text()
    assert all(hasattr(holdline_cli, name) and name in manual for name in holdline_cli.__all__)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Game(time_limit="5"),
        lambda: Game(table=5),
        lambda: Game().count(depth="3"),
        lambda: Game().puzzles(2.5),
        lambda: Game().stats(by="winner"),
        lambda: Game().batch("outcome", [], summary=True),
        lambda: Game().batch("review", [], legal=True),
        lambda: Game(table="a\0b"),
        lambda: Game().batch("outcome", 5),
        lambda: Game().batch("outcome", {"path": ["a1-b1"]}),
        lambda: Game().batch("outcome", [{"path": "a1-b1"}]),
        lambda: Game().batch("outcome", io.StringIO("path,reply\na1-b1,b1-d1\n")),
    ],
)
def test_an_argument_of_the_wrong_kind(call):
    with pytest.raises(OptionError):
        call()


def test_a_question_may_be_spelled_as_its_command():
    assert list(Game().batch("best-move", ["a1-b1"]).best_move) == ["b1-d1"]


def test_no_table_or_proof_is_written_over_a_sheet(tmp_path):
    (sheet := tmp_path / "class.csv").write_text("keep,me\n")
    for call in (Game().solve, Game().prove, Game().prove_openings):
        with pytest.raises(OptionError, match="Parquet"):
            call(output=sheet)
    assert sheet.read_text() == "keep,me\n"
