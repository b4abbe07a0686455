"""A program's games against the solver, checked by the plain solver."""

import json
import signal
from functools import partial

import pytest
from plain_solver import PlainGame
from running import finish, planted, rows, run, script, spawn

from holdline_cli import Game, OptionError
from holdline_cli._support.budget import Budget

PLAYERS = ("first", "second")
BOT = planted(3, 3, None, "--one")


def plain_marks(plain, path, side):
    chances = blunders = 0
    for played in range(side, len(moves := path.split()), 2):
        after = plain.moves(plain.play(" ".join(moves[:played])))
        wins = [move for move in after if not plain.value(after[move]).mover_wins]
        assert moves[played] == min(after)
        chances += 0 < len(wins) < len(after)
        blunders += bool(wins) and moves[played] not in wins
    return chances, blunders


@pytest.mark.parametrize("rules", ["misere", "normal"])
def test_games_are_marked_as_the_plain_solver_would(rules):
    plain, game = PlainGame(3, 3, rules == "misere"), ["--size", 3, "--rules", rules]
    asked = ["match", *game, "--level", "beginner", "--seed", 2, "--", *BOT]
    found = rows(*asked)
    assert [(row["game"], row["plays"]) for row in found] == list(enumerate(PLAYERS * 10, 1))
    for row in found:
        end = plain.answer(row["path"])
        assert (end["to_move"], end["winner"], row["error"]) == (None, row["winner"], None)
        assert row["result"] == ("win" if row["winner"] == row["plays"] else "loss")
        marks = plain_marks(plain, row["path"], PLAYERS.index(row["plays"]))
        assert (row["chances"], row["blunders"]) == marks
    assert {row["result"] for row in found} == {"win", "loss"}
    frame = Game(3, rules=rules).match(BOT, level="beginner", seed=2)
    assert json.loads(frame.to_json(orient="records")) == found
    reviewed = rows("review", "--summary", "--input", "-", input=run(*asked).stdout)
    assert [row[f"{row['plays']}_blunders"] for row in reviewed] == [r["blunders"] for r in found]


def test_the_rows_name_any_game_but_the_default():
    columns = ["game", "plays", "path", "winner", "result", "chances", "blunders", "error"]
    assert list(Game().match(script(""), games=1)) == columns
    limited = Game(3, max_length=1).match(script(""), games=1)
    assert limited.drop(columns=columns).to_dict("records") == [{"size": "3x3", "max_length": 1}]


def test_the_solver_never_lets_a_win_go():
    found = Game(3).match(BOT, as_="second", games=8)
    assert set(zip(found.plays, found.result, found.chances, strict=True)) == {
        ("second", "loss", 0)
    }


def test_repeated_games_are_told():
    asked = ["match", "--size", 3, "--seed", 1]
    result = run(*asked, "--", *BOT)
    games = [line.split(",")[1:3] for line in result.stdout.splitlines()[1:]]
    repeats = sum(game in games[:place] for place, game in enumerate(games))
    assert f"{repeats} games only repeated an earlier one" in result.stderr
    assert "`holdline score`" in result.stderr
    assert "repeated" not in run(*asked, "--games", 2, "--", *BOT).stderr


def test_a_bad_answer_loses_its_game_alone(tmp_path):
    """The program is started anew unless its answer was a move."""
    (turns := tmp_path / "turns").write_text("")
    program = script(f"""
for number, path in enumerate(sys.stdin):
    with open({str(turns)!r}, "a") as file:
        turn, _ = file.tell(), file.write(str(number))
    time.sleep(9 * (turn == 2))
    if turn == 4:
        sys.exit(1)
    print(["a1-c1", "=1+1;=2 \\x1b[2J", "late", "", "dead", "a1 b1"][turn], flush=True)
""")
    asked = ["--size", "2x1", "--rules", "normal", "--as", "first", "--games", 6, "--move-time", 1]
    result = run("match", *asked, "--", *program, status=1)
    lines = result.stdout.splitlines()[1:]
    causes = [
        "off the board",
        r"wrote '=1+1;'=2 \x1b[2J'",
        "silent",
        "an empty line, and",
        "status 1",
    ]
    for game, cause in enumerate(causes):
        assert lines[game].startswith(f"{game + 1},first,,second,loss,0,0,")
        assert cause in lines[game]
    assert lines[5:] == ["6,first,a1-b1,first,win,0,0,2x1,normal,"]
    assert turns.read_text() == "010000"
    assert "won 1 of 6 games. It lost 5 by an error" in result.stderr


def test_marks_that_are_unsettled_are_empty(home, monkeypatch):
    monkeypatch.setattr("holdline_cli._analysis.session.Budget", partial(Budget, most_nodes=100))
    asked = ["--size", 8, "--games", 1, "--level", "beginner", "--seed", 1]
    (found,) = rows("match", *asked, "--", *planted(8, 8, None, "--one"), status=3)
    assert (found["chances"], found["blunders"], found["error"]) == (None, None, None)
    assert found["winner"] == PLAYERS[len(found["path"].split()) % 2]


def test_ctrl_c_keeps_the_finished_games():
    program = script("""
input(), print("a1-b1", flush=True), input(), print("stuck", file=sys.stderr), time.sleep(60)
""")
    run("solve", "--size", "2x1")
    process = spawn("match", "--size", "2x1", "--as", "first", "--", *program)
    assert process.stderr.readline() == "stuck\n"
    process.send_signal(signal.SIGINT)
    output, messages = finish(process, status=130)
    assert output.splitlines()[1:] == ["1,first,a1-b1,second,loss,0,0,2x1,"]
    assert "1 of 20 games" in messages


@pytest.mark.parametrize("wrong", [{"as_": "third"}, {"games": 0}, {"level": "best"}])
def test_wrong_arguments(wrong):
    with pytest.raises(OptionError):
        Game().match(script(""), **wrong)
