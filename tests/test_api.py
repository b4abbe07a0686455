"""The Python API gives what the commands give."""

import dataclasses
import inspect
import io
import json
import pickle
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from running import CASES, ROOT, finish, planted, row, rows, run, spawn

import holdline_cli
from holdline_cli import Game, IllegalMoveError, LimitError, OptionError
from holdline_cli._commands.main import main

EXAMPLE = ROOT / "data" / "example-games.csv"
FINISHED = json.loads((CASES / "games.json").read_text())[0]["path"]
LARGE, BLANK = "a4-g4", "/".join(["." * 7] * 7)
BAD_ROWS = CASES / "bad-rows.csv"
BOT = planted(4, 4, None, "--one")


def records(frame):
    return json.loads(frame.to_json(orient="records"))


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda game: game.moves("a1-b1"), ["moves", "--path", "a1-b1"]),
        (lambda game: game.review(["a1-b1", "b1-b3"]), ["review", "--path", "a1-b1 b1-b3"]),
        (lambda game: game.openings(distinct=True), ["openings", "--distinct"]),
        (lambda game: game.openings(odds=True), ["openings", "--odds"]),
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


# Commands that have no method, and options that only make sense for a terminal or a file of rows.
WITHOUT_A_METHOD = {"play", "serve", "tables", "help", "completion"}
FOR_THE_COMMAND_LINE = {"format_", "rows_file", "ascii_only"}
# What Python says in another way: `batch(paths)`, `prove_openings()`, `export()` and `table=`.
SAID_OTHERWISE = {"input_", "all_openings", "everything", "file"}
GAME_KEYWORDS = set(inspect.signature(Game).parameters)


def keywords_of(name):
    return dict(list(inspect.signature(getattr(Game, name)).parameters.items())[1:])


def options_of(command):
    return {option.name: option for option in main.commands[command].params}


@pytest.mark.parametrize("command", sorted(main.commands.keys() - WITHOUT_A_METHOD))
def test_a_commands_options_are_its_methods_keywords(command):
    options, own = options_of(command), keywords_of(command.replace("-", "_"))
    of_sheets = keywords_of("batch") if "input_" in options else {}
    unmatched = options.keys() - own.keys() - of_sheets.keys() - GAME_KEYWORDS
    assert unmatched <= FOR_THE_COMMAND_LINE | SAID_OTHERWISE
    assert own.keys() <= options.keys()
    for name, keyword in own.items():
        if keyword.default not in (keyword.empty, None, "", False):
            assert options[name].default == keyword.default, name


def test_every_keyword_of_batch_is_an_option():
    asking = [options_of(name) for name in main.commands if "input_" in options_of(name)]
    assert keywords_of("batch").keys() - set().union(*asking) == {"question", "paths"}
    assert keywords_of("prove_openings").keys() <= options_of("prove").keys()


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda game: game.moves(FINISHED), ["moves", "--path", FINISHED]),
        (lambda game: game.outcome("a1-a2-a3"), ["outcome", "--path", "a1-a2-a3"]),
        (lambda game: game.strategy(), ["strategy"]),
        (lambda game: game.openings(diagram="oo/oo"), ["openings", "--diagram", "oo/oo"]),
        (lambda game: game.puzzles(moves_left=3), ["puzzles", "--moves-left", 3]),
        (lambda game: game.batch("review", BAD_ROWS), ["review", "--input", BAD_ROWS]),
        (lambda game: game.review(LARGE, diagram=BLANK), ["review", "--size", 7, "--path", LARGE]),
        (
            lambda game: game.match(BOT, games=2, seed=1),
            ["match", "--games", 2, "--seed", 1, "--", *BOT],
        ),
    ],
)
def test_python_gets_the_warnings_of_the_commands(call, command, capsys):
    call(Game())  # so that neither has to say that it compiles
    capsys.readouterr()
    call(Game())
    said = capsys.readouterr().err
    assert said
    assert said == CliRunner().invoke(main, list(map(str, command))).stderr


@pytest.mark.parametrize(
    ("call", "command"),
    [
        (lambda game, plot: game.strategy(plot=plot), "strategy --size 3"),
        (
            lambda game, plot: game.puzzles(2, seed=1, plot=plot),
            "puzzles --size 3 --count 2 --seed 1",
        ),
        (lambda game, plot: game.openings(plot=plot), "openings --size 3"),
        (lambda game, plot: game.stats(plot=plot), "stats --size 3"),
        (
            lambda game, plot: game.show("a1-b2", hints=True, plot=plot),
            "show --size 3 --path a1-b2 --hints",
        ),
    ],
)
def test_python_draws_the_pictures_of_the_commands(call, command, tmp_path):
    call(Game(3), tmp_path / "python.svg")
    run(*command.split(), "--plot", tmp_path / "command.svg")
    assert (tmp_path / "python.svg").read_bytes() == (tmp_path / "command.svg").read_bytes()
    with pytest.raises(OptionError, match="a picture's name"):
        call(Game(3), tmp_path / "picture.txt")


def test_a_board_is_text_when_printed_and_a_picture_in_a_notebook(tmp_path, capsys):
    game, show = Game(), ["show", "--path", "a1-d4 d4-d2"]
    print(board := game.show("a1-d4 d4-d2", hints=True))
    assert capsys.readouterr().out == run(*show, "--hints").stdout
    for shown, hints in ((board, ["--hints"]), (game.position("a1-d4 d4-d2"), [])):
        run(*show, *hints, "--plot", tmp_path / "board.png")
        assert shown._repr_png_() == (tmp_path / "board.png").read_bytes()


def test_hints_that_are_cut_short_raise_with_the_moves(home):
    with pytest.raises(LimitError) as raised:
        Game(8, time_limit=1e-9).show("b2-c2", hints=True)
    assert raised.value.partial.result.isna().all()


def test_a_single_answer_loads_neither_pandas_nor_numba():
    code = "import sys, holdline_cli; game = holdline_cli.Game(); game.best_move(); game.show()"
    code += "; print({'pandas', 'numba', 'matplotlib'} & set(sys.modules))"
    assert finish(spawn(command=[sys.executable, "-c", code]))[0] == "set()\n"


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
    assert [name for name in modules if not name.startswith("_")] == ["openspiel"]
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
