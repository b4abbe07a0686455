"""Rows name their game, and none is answered for another than the one that it names."""

import json
import random
import re
from itertools import product

import pandas as pd
import pytest
from plain_solver import PlainGame, PrunedGame
from running import CASES, error, planted, row, rows, run
from workbooks import workbook_made_by

from holdline_cli import Game, UnreadablePathError

SETTINGS = CASES / "settings"
FORMATS = ["csv", "tsv", "json", "jsonl", "xlsx", "parquet"]
RING = ".../.o./..."
GAMES = [
    ({}, PrunedGame(4, 4)),
    ({"size": "4x3"}, PrunedGame(4, 3)),
    ({"rules": "normal"}, PrunedGame(4, 4, False)),
    ({"size": "3x3", "rules": "normal", "max_length": 1}, PlainGame(3, 3, False, 1)),
    ({"size": "5x2", "max_length": 2}, PlainGame(5, 2, True, 2)),
    ({"size": "3x3", "diagram": RING}, PlainGame.from_diagram(RING)),
]
# The commands whose rows have a path. PATH and SHEET stand for a random one, and a file of some.
COMMANDS = [
    *(f"{name} --path PATH" for name in ("outcome", "best-move", "moves", "describe", "prove")),
    *(f"{name} --input SHEET" for name in ("outcome", "best-move", "moves", "describe", "review")),
    "moves --legal --path PATH",
    "review --summary --path PATH",
    "review --summary --input SHEET --keep name",
    "strategy --path PATH",
    "openings",
    "prove --all-openings",
    "puzzles --count 2 --seed 1",
    "export --depth 1",
]


def as_options(settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def assert_answers_are_those_of(plain, settings, found):
    assert found
    for each in found:
        expected = plain.answer(each["path"]) | settings | {"error": None}
        del expected["best_move"]
        assert expected.items() <= each.items()
        assert list(each)[-len(settings) - 1 :] == [*settings, "error"]
        assert not [name for name in settings if f"input_{name}" in each]


@pytest.mark.parametrize("command", COMMANDS)
def test_any_rows_read_back_to_the_same_answers_with_no_options(tmp_path, command):
    rng = random.Random(command)
    for (settings, plain), format in zip(GAMES, rng.sample(FORMATS, 6), strict=True):
        if "diagram" in settings and command.startswith("export"):
            continue
        paths = [plain.random_path(rng, 2) for _ in range(3)]
        (sheet := tmp_path / "games.csv").write_text("name,path\nAnn," + "\nBo,".join(paths))
        words = [{"PATH": paths[0], "SHEET": sheet}.get(word, word) for word in command.split()]
        written = run(*words, *as_options(settings), "--format", format).stdout_bytes
        assert_answers_are_those_of(plain, settings, rows("outcome", "--input", "-", input=written))


@pytest.mark.parametrize(("settings", "plain"), GAMES[1:], ids=range(1, len(GAMES)))
def test_any_frame_reads_back_to_the_same_answers(settings, plain):
    game, path = Game(**settings), plain.random_path(random.Random(1), 1)
    frames = [game.moves(path), game.openings(), game.strategy(path), game.batch("outcome", [path])]
    for frame in frames:
        answers = Game().batch("outcome", frame)
        assert_answers_are_those_of(plain, settings, json.loads(answers.to_json(orient="records")))


@pytest.mark.parametrize(
    "command",
    [
        ["stats"],
        ["count", "--depth", 1],
        ["review", "--path", "a1-b1"],
        ["crosscheck", "--depth", 0, "--games", 0],
        ["match", "--games", 1],
    ],
    ids=lambda command: command[0],
)
def test_other_rows_name_their_game_too(command):
    programs = {"crosscheck": planted(3, 3), "match": planted(3, 3, None, "--one")}
    program = ["--", *programs[command[0]]] if command[0] in programs else []
    header = run(*command, "--size", 3, "--rules", "normal", *program).stdout.splitlines()[0]
    assert header.removesuffix(",error").endswith(",size,rules")


@pytest.mark.parametrize("command", [["count", "--depth", 1, "--by-move"], ["review"]])
def test_moves_without_their_paths_are_not_read_back_as_openings(command):
    written = run(*command, "--path", "a1-d4").stdout
    assert "--column" in run("outcome", "--input", "-", input=written, status=2).stderr


def test_the_openings_of_a_solved_board_pipe_into_best_move(home):
    run("solve", "--size", "4x3")
    found = rows("best-move", "--input", "-", input=run("openings", "--size", "4x3").stdout)
    assert len(found) == 46
    assert all(each["winner"] == each["input_winner"] for each in found)


@pytest.mark.parametrize("settings", [each for each, _ in GAMES[1:-1]], ids=str)
def test_one_of_our_tables_is_answered_for_the_game_in_its_footer(tmp_path, settings):
    run("solve", *as_options(settings), "-o", table := tmp_path / "table.parquet")
    found = Game().batch("outcome", table)
    assert found.winner.equals(found.input_winner)
    assert list(found)[-len(settings) - 1 :] == [*settings, "error"]


# These are answered. The others are refused.
ANSWERED = {
    "size-in-words.csv",
    "joined-sheets.csv",
    "table-misere.parquet",
    "table-normal.parquet",
}


@pytest.mark.parametrize(
    "case",
    json.loads((SETTINGS / "expected.json").read_text()),
    ids=lambda case: case["options"][1],
)
def test_known_cases(case, monkeypatch):
    monkeypatch.chdir(SETTINGS)
    if case["options"][1] in ANSWERED:
        found = rows("outcome", *case["options"])
        assert [{"winner": r["winner"], "moves_left": str(r["moves_left"])} for r in found] == case[
            "rows"
        ]
    else:
        result = run("outcome", *case["options"], status=1 if "--input" in case["options"] else 2)
        assert re.search(case["or_message"], result.stderr)
        assert not re.search("first|second", result.stdout)


def one_row(**cells):
    return json.dumps([{"path": "a1-b1"} | cells])


OF_ANOTHER_GAME = [
    *(one_row(size=cell) for cell in (5, "5", "five by five", "large", "3,3", [3, 3], '"')),
    *(one_row(rules=cell) for cell in ("nromal", "last line wins", "not misere")),
    *(one_row(max_length=cell) for cell in ("two", "1.5", "2 steps")),
    one_row(diagram="xxx/xxx"),
    *(one_row(**{name: "3×3"}) for name in ("Board", "game", "Größe", "input_size")),
    one_row(board="3 by 3"),
    one_row(board=[3, 3]),
    one_row(board_size=3),
    one_row(width=3, height=3),
    one_row(size="4x4", Size="3x3"),
    one_row(size="4x4", board="3x3"),
    one_row(note="played on a 5x5 board"),
    one_row(note="normal rules"),
    one_row(variant="Normal"),
    one_row(misere=False),
    one_row(settings={"rules": "normal"}),
    *(one_row(**{name: 1}) for name in ("maxLength", "longest line", "max_steps", "limit")),
    one_row(start=RING),
    one_row(settings={"size": 3}),
    one_row(**{"What size was your board?": 3}),
    one_row(note="last to move wins"),
    "path\na1-b1 (on 5x5)\n",
    "name,moves on 5x5\nAnn,a1-b1\n",
    "Club night, 5x5\nname,path\nAnn,a1-b1\n",
    "Rules: normal\nname,path\nAnn,a1-b1\n",
    "max_len,1,\nname,path,note\nAnn,a1-b1,\n",
    '{"board": "3x3", "games": ["a1-b1"]}',
    workbook_made_by(lambda book: book.add_worksheet("5x5").write_column("A1", ["path", "a1-b1"])),
]


@pytest.mark.parametrize("sheet", OF_ANOTHER_GAME, ids=lambda sheet: str(sheet)[:60])
def test_a_row_that_may_be_of_another_game_is_refused_all_down_a_pipe(sheet):
    for _ in range(2):
        found = rows("outcome", "--input", "-", "--keep", "", input=sheet, status=1)
        assert [(each["winner"], bool(each["error"])) for each in found] == [(None, True)]
        sheet = json.dumps(found)


@pytest.mark.parametrize(
    "cells",
    [
        {"size": 28},
        {"size": 4, "rules": "NA", "max_length": "-"},
        {"board": 2, "class size": 8, "time_limit": 2, "max_score": 1, "difficulty": "normal"},
        {"board": "4x4", "variant": "misère", "max_len": 3, "width": 4},
        {"players": "Joe/Bo", "result": "w/o", "date": "1/2/2026", "screen": "1920x1080"},
        {"class": "7x1", "diagram": "https://example.com/open?id=1"},
        {"size": "4x4", "note": "harder than 3x3"},
    ],
    ids=str,
)
def test_cells_that_name_no_other_game_are_carried_on_in_silence(cells):
    result = run("outcome", "--input", "-", "--format", "json", input=one_row(**cells))
    (found,) = json.loads(result.stdout)
    assert (found["moves_left"], result.stderr) == (8, "")
    for name in cells.keys() - {"rules", "max_length"}:
        assert found.get(f"input_{name}", found.get(name)) == cells[name]


def test_one_odd_cell_far_down_costs_only_its_own_row():
    sheet = "path,note\n" + "a1-b1,\n" * 2500 + "a1-b1,on 3x3\n"
    found = rows("outcome", "--input", "-", input=sheet, status=1)
    assert [each["moves_left"] for each in found] == [8] * 2500 + [None]


@pytest.mark.parametrize(
    ("name", "cell", "settings"),
    [
        ("size", "3x3", {"size": "4x4"}),
        ("size", "large", {"size": "3x3"}),
        ("board", "3x3", {"size": "4x4"}),
        ("max length", 1, {"max_length": 2}),
        ("max_len", 1, {"max_length": 9}),
        ("rules", "normal", {"rules": "misere"}),
    ],
)
def test_an_overruled_cell_goes_on_and_is_not_read_back(name, cell, settings):
    expected = row("outcome", "--path", "a1-b1", *as_options(settings))
    sheet, options = one_row(**{name: cell}), as_options(settings)
    for _ in range(2):
        (found,) = rows("outcome", "--input", "-", *options, input=sheet)
        assert (expected | {f"input_{name}": cell}).items() <= found.items()
        sheet, options = json.dumps([found]), []


def test_the_columns_are_the_users_then_the_answer_the_game_and_error():
    sheet = f"diagram,Rules,game,name\n{RING},normal,a1-b1,Ann\n,,a1-b1,Bo\n"
    ann, bo = rows("best-move", "--input", "-", input=sheet)
    answer = [
        "path",
        "to_move",
        "winner",
        "moves_left",
        "best_move",
        "line",
        "grundy",
        "path_after",
    ]
    assert list(ann) == ["game", "name", *answer, "size", "rules", "diagram", "error"]
    assert list(bo.values())[-4:] == ["4x4", "misere", None, None]


def test_a_size_that_is_not_that_of_the_diagram_is_refused():
    (found,) = rows(
        "outcome", "--input", "-", "--diagram", RING, input=one_row(size="5x5"), status=1
    )
    assert found["error"] == "the diagram is 3x3, but the size is 5x5"


def test_settings_beside_a_list_of_games_are_used():
    (found,) = rows("outcome", "--input", "-", input='{"Size": "3x3", "games": ["a1-b1"]}')
    assert row("outcome", "--size", 3, "--path", "a1-b1").items() <= found.items()


def test_a_log_does_not_drop_the_cell_that_names_its_game():
    log = "board,move\n3x3,a1-b1\n,b1-c1\n"
    (found,) = rows("outcome", "--input", "-", "--move-per-row", input=log, status=1)
    assert "'board' says '3x3'" in found["error"]


def test_joined_outputs_of_two_games_are_not_read_under_one_header():
    default, other = (
        run("outcome", "--path", "a1-b1", *o).stdout for o in ([], ["--max-length", 1])
    )
    assert len(rows("outcome", "--input", "-", input=other + other)) == 2
    for joined in (default + other, other + default):
        assert "second header" in run("outcome", "--input", "-", input=joined, status=1).stderr


def test_pairs_need_a_notation_unless_the_start_is_its_own_transpose():
    """Every board of 2x2 with holes and ends, and some with a line."""
    grids = [f"{a}{b}/{c}{d}" for a, b, c, d in product(".oE", repeat=4)]
    diagrams = {grid: grid[1] == grid[3] for grid in grids if grid.count("E") < 3}
    diagrams |= {"o../.o./... a1-b2": True, ".o./ooo/.o. b1-c2": False, "../../..": False}
    for diagram, is_own_transpose in diagrams.items():
        with pytest.raises(ValueError, match=r"move 1|--notation") as raised:
            Game().position("(0,0)-(9,9)", diagram=diagram)
        assert isinstance(raised.value, UnreadablePathError) != is_own_transpose, diagram


@pytest.mark.parametrize(
    ("option", "same", "other"),
    [
        ("--size", ["3", "3X3"], "4x4"),
        ("--rules", ["misere", "Misère"], "normal"),
        ("--max-length", [1, 1], 2),
        ("--diagram", [RING, RING.upper()], "E../.../..."),
        ("--notation", ["xy", "xy"], "rc"),
        ("--table", [SETTINGS / "table-misere.parquet"] * 2, SETTINGS / "table-normal.parquet"),
    ],
)
def test_an_option_that_chooses_the_game_has_one_value(option, same, other):
    assert row("outcome", option, same[0], option, same[1]) == row("outcome", option, same[0])
    said = error("outcome", option, same[0], option, other, status=2)
    assert f"'{option}': give it once" in said


@pytest.mark.parametrize("path", ["1... a1-b2", "1…a1-b2 2. b2-c3", "2... a1-b2", "1... 00-11"])
def test_a_reply_is_no_first_move(path):
    assert "missing" in error("outcome", "--path", path, status=2)
    assert pd.isna(Game().batch("outcome", [path]).winner[0])
