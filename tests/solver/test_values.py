"""Right answers: known values, and the plain solver on whole boards."""

import json
import random
from collections import Counter
from functools import cache

import pytest
from plain_solver import PlainGame, State
from running import CASES, error, options_of, read_csv, row, rows, run

from holdline_cli._solver.sources import table as table_source

GAMES = json.loads((CASES / "games.json").read_text())
# The larger ones take too long. They are compared with the published results instead.
KNOWN_BOARDS = [
    b for b in read_csv(CASES / "boards.csv") if int(b["size"][0]) * int(b["size"][2]) <= 25
]
CAUSES = {
    "dot already used": "a dot already used",
    "bad direction": "is not straight",
    "not from an end": "does not start from an end",
    "crosses between dots": "crosses the line a1-b2",
}
SMALL_GAMES = [
    (3, 3, "misere", None),
    (3, 3, "normal", None),
    (4, 3, "misere", None),
    (2, 5, "normal", 2),
    (1, 8, "misere", None),
    (7, 1, "normal", 1),
]


@cache  # so that tests share what the plain solver has worked out
def both(width, height, rules, max_length):
    options = options_of({"size": f"{width}x{height}", "rules": rules, "max_length": max_length})
    return options, PlainGame(width, height, rules == "misere", max_length)


@pytest.mark.parametrize("board", KNOWN_BOARDS, ids=lambda b: " ".join(options_of(b)))
def test_known_boards(board, home):
    solved, openings = row("solve", *options_of(board)), rows("openings", *options_of(board))
    found = {
        "openings": len(openings),
        "winning_openings": sum(opening["winner"] == "first" for opening in openings),
        "winner": solved["winner"],
        "moves_left": solved["moves_left"],
        "classes": solved["rows"] if board["classes"] else "",
        "grundy": solved.get("grundy", ""),
    }
    assert {name: str(value) for name, value in found.items()} == {n: board[n] for n in found}
    searched = rows("prove", "--all-openings", *options_of(board))
    assert [(s["path"], s["winner"]) for s in searched] == [
        (o["move"], o["winner"]) for o in openings
    ]


def test_known_openings():
    found = [
        {name: str(opening[name]) for name in list(opening)[:3]} for opening in rows("openings")
    ]
    assert found == read_csv(CASES / "openings-4x4.csv")


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game["case"])
def test_known_games(game):
    if "illegal_move" in game:
        message = error("outcome", "--path", game["path"], status=2)
        assert f"move {game['illegal_move']} (" in message
        assert CAUSES[game["reason"]] in message
    else:
        answer = row("best-move", "--path", game["path"])
        assert (answer["winner"], answer["moves_left"]) == (game["winner"], game["moves_left"])
        assert answer["best_move"] in (game["best"] or [None])


def test_the_reply_to_a1_b1():
    answer = row("best-move", "--path", "a1-b1")
    assert (answer["best_move"], answer["winner"]) == ("b1-d1", "second")


@pytest.mark.parametrize("game", SMALL_GAMES, ids=str)
def test_every_position_of_small_boards(game):
    options, plain = both(*game)
    assert row("solve", *options)["games"] == plain.value(State()).games
    exported = rows("export", "--all", *options)
    assert Counter(plain.play(answer["path"]) for answer in exported) == Counter(list(plain.known))
    for answer in exported:
        assert answer == {"path": answer["path"]} | plain.answer(answer["path"]) | plain.settings


@pytest.mark.parametrize("rules", ["misere", "normal"])
def test_a_sample_of_4x4(rules, monkeypatch):
    (options, plain), rng = both(4, 4, rules, None), random.Random(4)
    paths = [plain.random_path(rng, rng.randint(4, 12)) for _ in range(120)]
    answers = rows("best-move", "--input", "-", *options, input="\n".join(paths))
    for worth_the_engine in (0, 10**9):  # all compiled, and all plain
        monkeypatch.setattr(table_source, "_WORTH_THE_ENGINE", worth_the_engine)
        assert rows("best-move", "--input", "-", *options, input="\n".join(paths)) == answers
    assert [answer["path"] for answer in answers] == paths
    for answer in answers:
        assert answer.items() >= plain.answer(answer["path"]).items()
        path = answer["path"]
        for move in (answer["line"] or "").split():
            assert move == plain.answer(path)["best_move"]
            path += f" {move}"
        assert plain.answer(path)["moves_left"] == 0


@pytest.mark.parametrize("path", ["", "a1-b2", "a2-c2 c2-c3"])
def test_moves_come_best_first(path):
    options, plain = both(3, 3, "misere", None)
    moves, mover = rows("moves", "--path", path, *options), plain.answer(path)["to_move"]
    assert sorted(move["move"] for move in moves) == sorted(plain.moves(plain.play(path)))
    for move in moves:
        expected = plain.answer(f"{path} {move['move']}")
        assert (move["winner"], move["moves_left"]) == (expected["winner"], expected["moves_left"])
        assert move["result"] == ("win" if expected["winner"] == mover else "loss")
    ranks = [(0, m["moves_left"]) if m["result"] == "win" else (1, -m["moves_left"]) for m in moves]
    assert ranks == sorted(ranks)
    assert moves[0]["move"] == plain.answer(path)["best_move"]


def test_a_finished_game_has_no_moves_and_says_who_won():
    result = run("moves", "--path", GAMES[0]["path"], "--format", "json")
    assert json.loads(result.stdout) == []
    assert "over: first wins" in result.stderr


@pytest.mark.parametrize(("size", "turned"), [("5x3", "3x5"), ("8x2", "2x8"), ("6x1", "1x6")])
def test_a_board_and_its_quarter_turn_agree(size, turned):
    expected = [each | {"size": turned} for each in rows("stats", "--size", size)]
    assert rows("stats", "--size", turned) == expected


@pytest.mark.parametrize(
    ("path", "ending"),
    [
        ("a1-b1 b1-d1", "decided at move 1: a1-b1 gave the win to second, where a1-d4 kept it."),
        ("a1-d4", "decided from the start: first had the win and made no blunder."),
        ("", "nothing to review."),
    ],
)
def test_a_review_ends_by_saying_where_the_game_was_decided(path, ending):
    assert run("review", "--path", path, "--format", "text").stdout.endswith(f"{ending}\n")
