"""The page in one file gives the table's answers and the server's, and makes no request."""

import json
import random
import re
from itertools import groupby, product
from urllib.parse import urlencode

import pytest
from browsing import FINISHED
from plain_solver import PlainGame
from playwright.sync_api import expect
from running import error, rows, run

from holdline_cli import Game, IllegalMoveError, OptionError
from holdline_cli._analysis.bots import LEVELS
from holdline_cli._game.game_state import GameState

OF_A_MOVE = ("move", "result", "moves_left")


@pytest.fixture
def ask(node):
    def ask_file(file, kind, queries):
        questions = json.dumps([[kind, urlencode(query)] for query in queries])
        return json.loads(node("ask_embedded.js", file, questions))

    return ask_file


@pytest.mark.parametrize(
    "game", [{"size": "4x4"}, {"size": "3x4", "rules": "normal", "max_length": 2}], ids=str
)
def test_every_class_has_the_tables_moves_and_values(ask, page_file, tmp_path, game):
    """Each is reached by every move that leads to it, so that every placement is followed."""
    table, file = Game(**game), page_file
    if game["size"] != "4x4":
        table.page(file := tmp_path / "game.html", puzzles=0)
    to_classes = ["", *table.export(classes=True)["path"]]
    paths = ["", *table.batch("moves", to_classes, legal=True)["path_after"].dropna()]
    moves = table.batch("moves", paths).dropna(subset="move")
    listed = zip(*(moves[name].tolist() for name in ("path", *OF_A_MOVE)), strict=True)
    expected = {path: [m[1:] for m in own] for path, own in groupby(listed, lambda m: m[0])}
    outcomes = table.batch("outcome", paths)
    found = ask(file, "values", [{"path": path} for path in paths])
    assert len(paths) > len(to_classes) > 300
    assert [each["winner"] for each in found] == outcomes["winner"].tolist()
    assert [each["moves_left"] for each in found] == outcomes["moves_left"].tolist()
    for path, each in zip(paths, found, strict=True):
        assert [tuple(move.values()) for move in each["moves"]] == expected.get(path, []), path


def test_a_board_that_is_too_long_for_a_table(ask, tmp_path):
    run("page", "-o", file := tmp_path / "long.html", "--size", "2x9", "--puzzles", 0)
    game, rng = PlainGame(2, 9), random.Random(1)
    paths = [game.random_path(rng, rng.randrange(3, 9)) for _ in range(50)]
    for path, found in zip(paths, ask(file, "values", [{"path": p} for p in paths]), strict=True):
        lengths = {m: game.answer(f"{path} {m}")["moves_left"] for m in game.moves(game.play(path))}
        assert {move["move"]: move["moves_left"] for move in found["moves"]} == lengths


@pytest.mark.parametrize("kind", ["track", "review"])
def test_it_answers_as_the_server_does(ask, page_file, server, kind):
    game, rng = PlainGame(4, 4), random.Random(1)
    paths = [game.random_path(rng, rng.randrange(1, 16)) for _ in range(80)]
    queries = [{"path": path} for path in [*paths, "D4-A1, d2-d4"]]
    served = [server.when_ready(f"/page/{kind}", **query).json for query in queries]
    assert ask(page_file, kind, queries) == served


def test_each_level_thinks_where_the_solver_does(ask, page_file, server):
    game, rng = PlainGame(4, 4), random.Random(2)
    paths = [game.random_path(rng, rng.randrange(9)) for _ in range(40)]
    going = [path for path in paths if game.moves(game.play(path))]
    queries = [{"path": path, "level": level} for path in going for level in LEVELS]
    for query, reply in zip(queries, ask(page_file, "reply", queries), strict=True):
        assert reply | {"move": ""} == server.ask("reply", **query) | {"move": ""}
        values = server.ask("position", path=query["path"])["moves"]
        lengths = {each["move"]: each["moves_left"] for each in values}
        assert lengths[reply["move"]] == values[0]["moves_left"] or reply["at_random"]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"size": "5x5"}, "this page plays only 4x4, with misere rules"),
        ({"rules": "normal"}, "this page plays only"),
        ({"max_length": "1"}, "this page plays only"),
        ({"path": "a1-d4 d4-b3"}, "move 2 (d4-b3) is not straight"),
        ({"path": f"{FINISHED} b3-b2"}, "move 8 (b3-b2) comes after the game's end"),
        ({"path": "a1-h8"}, "move 1 (a1-h8) goes off the board, which is 4x4"),
        ({"path": "a1 b1 c1"}, "cannot read the path at 'a1'"),
    ],
)
def test_what_it_cannot_answer_is_refused(ask, page_file, query, said):
    (refusal,) = ask(page_file, "track", [query])
    assert refusal.startswith(said)


@pytest.mark.parametrize(("size", "limit"), [((4, 4), None), ((3, 4), 2), ((2, 10), 3)], ids=str)
def test_every_illegal_line_gets_the_reason_that_python_gives(ask, tmp_path, size, limit):
    (width, height), rng = size, random.Random(3)
    game = {"size": f"{width}x{height}", "max_length": limit}
    Game(**game).page(file := tmp_path / "game.html", puzzles=0)
    plain, start = PlainGame(width, height, True, limit), GameState.parse(**game)
    dots = [dot.name() for dot in start.variant.dots] + ["a0", "z9"]
    expected, rules = {}, set()
    for path in ["a1-b2 b2-b1", *(plain.random_path(rng, length) for length in [*range(8), 30])]:
        for line in map("-".join, product(dots, dots)):
            try:
                start.play(tried := f"{path} {line}")
            except IllegalMoveError as refusal:
                expected[tried] = str(refusal)
                rules.add(refusal.rule)
    found = ask(file, "track", [{"path": path} for path in expected])
    assert dict(zip(expected, found, strict=True)) == expected
    always = {"board", "two dots", "angle", "ends", "lands on", "passes through", "crossing"}
    assert rules == always | ({"length"} if limit else set())


def test_a_game_is_played_from_the_disk(visit, page_file):
    asked, game = [], PlainGame(4, 4)
    at = visit(page_file.as_uri(), before=lambda page: page.on("request", asked.append))
    expect(at["other-games"]).to_be_hidden()
    expect(at["path"]).not_to_have_attribute("placeholder", re.compile("diagram"))
    at.click("a1-b3")
    expect(at["message"]).to_contain_text("45 degrees")
    at.click("a1")
    at["shows-values"].check()
    expect(at["verdict"]).to_have_text("First wins in 6 moves.")
    at.click("a1-b1")
    at.after_moves(2)
    at.press("Undo")
    at.press("Redo")
    while moves := game.moves(game.play(path := at["path"].input_value())):
        at.click(min(moves))
        at.is_at(re.compile(f"{path} {min(moves)}"))
        expect(at["headline"]).not_to_contain_text("(solver) to move")
    expect(at["headline"]).to_have_text("Second (solver) wins")
    expect(at.drawn(".mistaken")).to_have_text(["1??"])
    assert at.saved("Save review")[1].read_text() == run("review", "--path", path).stdout
    assert [request.url for request in asked if not request.url.startswith("data:")] == [
        f"{page_file.as_uri()}?"
    ]
    visit(page_file.as_uri(), **at.query).is_at(path)


def test_its_puzzles_are_those_of_the_seed_in_the_servers_order(visit, page_file, server):
    at, puzzles = visit(page_file.as_uri()), rows("puzzles", "--count", 9, "--seed", 1)
    lengths = dict.fromkeys(f"{puzzle['moves_left']} moves" for puzzle in puzzles)
    expect(at["puzzle-length"].locator("option")).to_have_text([*lengths, "Any number of moves"])
    solutions = {puzzle["path"]: puzzle["solution"] for puzzle in puzzles}
    served = [server.when_ready("/page/puzzle", puzzle=n, seed=1).json for n in range(1, 10)]
    paths = [" ".join(line["name"] for line in each["track"]["lines"]) for each in served]
    assert paths != list(solutions), "the command lists the shortest first"
    at["puzzle-length"].select_option("")
    for button, path in zip(["Start puzzles"] + ["Next puzzle"] * 8, paths, strict=True):
        at.press(button)
        at.is_at(path)
        at.click(solutions.pop(path))
        expect(at["badge"]).to_have_text("✓ Right")
    expect(at["next-puzzle"]).to_be_disabled()
    beyond = visit(page_file.as_uri(), puzzle=10)
    expect(beyond["prompt"]).to_have_text("This page has no more such puzzles.")
    other = visit(page_file.as_uri(), puzzle=1, seed=2)
    expect(other["prompt"]).to_contain_text("This page has only the puzzles of seed 1.")


def test_the_last_puzzle_of_a_length_promises_no_next(visit, tmp_path):
    run("page", "-o", file := tmp_path / "one.html", "--size", 3, "--seed", 1, "--puzzles", 1)
    at, game = visit(file.as_uri()), PlainGame(3, 3)
    at.press("Start puzzles")
    expect(at["detail"]).to_contain_text("Puzzle 1")
    expect(at["next-puzzle"]).to_be_disabled()
    at.play_to_the_end(game)
    expect(at["prompt"]).to_have_text(re.compile("^Solved! .* the last of these puzzles.$"))


def test_a_page_without_puzzles_offers_none(visit, tmp_path):
    run("page", "-o", file := tmp_path / "Café #1.HTML", "--size", "2x1", "--puzzles", 0)
    at = visit(file.as_uri(), **{"as": "second"})
    expect(at["headline"]).to_have_text("Second wins")
    expect(at["puzzles"]).to_be_hidden()


def test_the_file_is_small_and_the_same_for_a_seed(page_file, tmp_path):
    Game().page(tmp_path / "again.html", puzzles=9, seed=1)
    assert (tmp_path / "again.html").read_bytes() == page_file.read_bytes()
    assert page_file.stat().st_size < 10**6


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        (["--size", "7x3"], 2, "up to 20 dots, and 7x3 has 21. `holdline serve --size 7x3`"),
        (["--puzzles", -1], 2, "the number of puzzles must be a whole number, 0 or more"),
        (["-o", "class.csv"], 2, "a page's name ends in .html"),
        (["-o", "nowhere/game.html"], 1, "cannot write nowhere/game.html"),
        (["--puzzles", 0, "--memory", "20MB"], 3, "this page needs about 112 MB"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, monkeypatch, options, status, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.html").write_text("old")
    assert said in error("page", "-o", "game.html", *options, status=status)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_the_method_needs_a_name():
    with pytest.raises(OptionError, match="name"):
        Game().page(None)
