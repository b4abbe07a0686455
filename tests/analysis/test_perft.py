"""What people check their own game against: counts, legal moves and positions."""

import pickle
import random
from collections import Counter

import pandas as pd
import pytest
from plain_solver import PlainGame
from running import error, rows, run

from holdline_cli import Game, IllegalMoveError, OptionError, PathError
from holdline_cli._solver.sources.locator import SourceLocator


@pytest.fixture
def nothing_is_solved(monkeypatch):
    monkeypatch.delattr(SourceLocator, "source")


def plain_counts(plain, path, depth):
    level = Counter([plain.play(path)])
    for number in range(1, depth + 1):
        later = Counter()
        for state, ways in level.items():
            for after in plain.moves(state).values():
                later[after] += ways
        level, finished = later, sum(ways for s, ways in later.items() if not plain.moves(s))
        yield {"depth": number, "sequences": level.total(), "finished": finished}


@pytest.mark.parametrize(
    ("size", "limit", "path", "depth"),
    [
        ("4x4", 7, "", 3),
        ("3x3", 7, "", 10),
        ("5x2", 2, "b1-c2", 8),
        ("8x8", 7, "a1-h8 h8-h2", 3),
        ("7x8", 1, "", 2),
        ("2x1", 7, "a1-b1", 2),
    ],
)
def test_counts_match_the_plain_rules(nothing_is_solved, size, limit, path, depth):
    plain = PlainGame(int(size[0]), int(size[2]), max_length=limit)
    found = rows("count", "--size", size, "--max-length", limit, "--path", path, "--depth", depth)
    assert found == [each | plain.settings for each in plain_counts(plain, path, depth)]


@pytest.mark.parametrize(
    ("size", "path", "depth"),
    [
        ("4x4", "", 3),
        ("3x3", "", 6),
        ("3x3", "a1-c3 c3-c2", 1),
        ("9x2", "b1-c2", 4),
        ("2x1", "", 2),
    ],
)
def test_counts_by_move_match_the_plain_rules(nothing_is_solved, size, path, depth):
    plain, expected = PlainGame(int(size[0]), int(size[2])), []
    for move, after in sorted(plain.moves(plain.play(path)).items()):
        alone = {"sequences": 1, "finished": int(not plain.moves(after))}
        *_, last = alone, *plain_counts(plain, f"{path} {move}", depth - 1)
        expected.append((move, last["sequences"], last["finished"]))
    found = rows("count", "--size", size, "--path", path, "--depth", depth, "--by-move")
    assert [(r["move"], r["sequences"], r["finished"]) for r in found] == expected


def test_first_lines_are_those_of_oeis_a144945():
    published = [6, 28, 76, 160, 290, 476, 728, 1056, 1470, 1980]  # from 2x2 on
    assert [Game(side).count(depth=1).sequences[0] for side in range(2, 12)] == published


def test_a_kings_walks_are_those_of_oeis_a272773_and_a323141():
    """Those are on an endless board. From the middle of 11x11, five steps reach the edge."""
    diagram = "/".join(["." * 11] * 5 + [".....E....."] + ["." * 11] * 5)
    found = rows("count", "--diagram", diagram, "--max-length", 1, "--depth", 6)
    assert [row["sequences"] for row in found[:5]] == [8, 56, 360, 2240, 13696]
    assert [row["finished"] / 8 for row in found] == [0, 0, 0, 0, 2, 19]


def test_counts_by_move_of_a_finished_game_and_of_a_diagram():
    assert rows("count", "--size", "2x1", "--path", "a1-b1", "--depth", 1, "--by-move") == []
    found = Game(notation="xy").count(depth=2, diagram="E..", by_move=True)
    assert found.to_numpy().tolist() == [
        ["(0,0)-(1,0)", 1, 1, "3x1", "E.."],
        ["(0,0)-(2,0)", 0, 0, "3x1", "E.."],
    ]


def test_known_counts(nothing_is_solved):
    assert Game().count(depth=3).sequences.sum() == 14_572


@pytest.mark.parametrize("limit", [("--time-limit", 0.3), ("--memory", "1MB")])
def test_counts_that_are_stopped_are_empty_and_never_partial(limit):
    found = [r["sequences"] for r in rows("count", "--size", 8, "--depth", 9, *limit, status=3)]
    known = [number for number in found if number]
    assert found == [*known, *[None] * (9 - len(known))]
    assert known == [728, 26_736, 862_128][: len(known)]
    by_move = rows("count", "--size", 8, "--depth", 9, "--by-move", *limit, status=3)
    assert [r["sequences"] for r in by_move] == [None] * 728


def test_a_wrong_depth():
    assert "1 to 1,000" in error("count", "--depth", 0, status=2)
    assert "1 to 1,000" in error("count", "--depth", 10**30, status=2)


def test_legal_moves_of_a_path_and_of_a_sheet(nothing_is_solved):
    plain, rng = PlainGame(8, 7), random.Random(1)
    paths = [plain.random_path(rng, most) for most in (0, 1, 5, 12, 99)]
    expected = [
        [(path, move, f"{path} {move}".strip()) for move in sorted(plain.moves(plain.play(path)))]
        for path in paths
    ]
    ask = ["moves", "--legal", "--size", "8x7"]
    assert [[tuple(r.values())[:3] for r in rows(*ask, "--path", p)] for p in paths] == expected
    sheet = "".join(f"{number},{path}\n" for number, path in enumerate(paths))
    found = rows(*ask, "--input", "-", input=f"id,game\n{sheet}")
    listed = [each for own in expected for each in own or [(paths[-1], None, None)]]
    assert [(r["path"], r["move"], r["path_after"]) for r in found] == listed


def test_a_position_plays_by_the_plain_rules(nothing_is_solved):
    plain, position, rng = PlainGame(8, 8), Game(8).position(), random.Random(2)
    while moves := sorted(plain.moves(plain.play(position.path))):
        mover = ("first", "second")[len(position.path.split()) % 2]
        assert (position.legal_moves, position.to_move) == (tuple(moves), mover)
        assert not position.is_over
        position = position.play(rng.choice(moves))
    assert (position.is_over, position.to_move, position.legal_moves) == (True, None, ())


def test_a_position_is_a_value():
    start = Game().position()
    after = start.play("D4 A1")
    alike = [after, Game(notation="rc").position("a1-d4"), pickle.loads(pickle.dumps(after))]
    assert (len(set(alike)), start.path, after.path) == (1, "", "a1-d4")
    assert after != Game(rules="normal").position("a1-d4")
    with pytest.raises(AttributeError):
        after.path = ""
    with pytest.raises(IllegalMoveError):
        after.play("b1-c1")
    for not_one_move in ("", "d4-d2 a1-a3"):
        with pytest.raises(PathError, match="one move"):
            after.play(not_one_move)


@pytest.mark.parametrize("notation", [None, "xy", "rc"])
def test_every_method_that_takes_a_path_takes_a_position(notation):
    game, path = Game("4x3", notation=notation), "a1-b1 b1-b3"
    position = Game("4x3", notation="rc").position("a1-b1").play([(0, 1), (2, 1)])
    calls = [game.moves, game.review, game.strategy, lambda p: game.count(p, depth=2)]
    calls += [lambda p: game.prove(p).drop(columns="nodes")]
    calls += [lambda p: game.batch("outcome", [p]).iloc[:, 1:]]
    calls += [lambda p: game.batch("outcome", pd.DataFrame({"game": [p]})).iloc[:, 1:]]
    assert all(call(position).equals(call(path)) for call in calls)
    for call in (game.outcome, game.best_move, game.position, lambda p: game.reply(p, seed=1)):
        assert call(position) == call(path)
    for call in (Game().outcome, lambda p: Game().batch("outcome", [p])):
        with pytest.raises(PathError, match="of 4x3 misere, and this game is 4x4"):
            call(position)


def test_replies():
    game, plain = Game(3), PlainGame(3, 3)
    perfect = {game.reply("a1-b1", seed=seed) for seed in range(30)}
    assert {plain.value(plain.play(f"a1-b1 {move}"))[:2] for move in perfect} == {
        plain.value(plain.play(f"a1-b1 {plain.answer('a1-b1')['best_move']}"))[:2]
    }
    at_random = {game.reply("a1-b1", level="beginner", seed=seed) for seed in range(99)}
    assert at_random == set(game.position("a1-b1").legal_moves)
    with pytest.raises(PathError, match="game is over"):
        Game("2x1").reply("a1-b1")
    for wrong in ({"level": "grandmaster"}, {"seed": "one"}):
        with pytest.raises(OptionError):
            game.reply(**wrong)


def test_a_reply_that_is_unproved_says_so(capsys, home):
    Game(8, time_limit=0.01).reply("b2-c2")
    assert "is unproved" in capsys.readouterr().err


def test_pipes_compose():
    def piped(output, *command, **options):
        return run(*command, "--input", "-", input=output, **options).stdout

    replies = piped(run("openings").stdout, "best-move")
    found = rows("outcome", "--input", "-", "--column", "path_after", input=replies)
    best = [rows("best-move", "--path", opening["move"])[0] for opening in rows("openings")]
    assert [r["path"] for r in found] == [f"{r['path']} {r['best_move']}" for r in best]
    level = run("moves", "--legal", "--size", 3).stdout
    for _ in range(2):
        level = piped(level, "moves", "--legal", "--size", 3, "--column", "path_after")
    assert len(level.splitlines()) - 1 == rows("count", "--size", 3, "--depth", 3)[2]["sequences"]


def test_no_move_to_play_is_not_piped_on_as_the_empty_board():
    over = run("best-move", "--size", "2x1", "--path", "a1-b1").stdout
    (found,) = rows("outcome", "--input", "-", "--column", "path_after", input=over, status=1)
    assert (found["winner"], "no move to play" in found["error"]) == (None, True)


def test_a_refutation_is_never_taken_for_the_game():
    review = run("review", "--input", "-", input="name,played\nAnn,a1-b1\nBo,a1-a2\n").stdout
    assert [r["path"] for r in rows("outcome", "--input", "-", input=review)] == ["a1-b1", "a1-a2"]
    alone = run("review", "--path", "a1-b1").stdout
    assert "--column" in run("outcome", "--input", "-", input=alone, status=2).stderr
