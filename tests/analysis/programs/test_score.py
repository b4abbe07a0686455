"""`score` marks a program's moves as the plain solver would, and so ranks bots."""

import json
import signal
from itertools import groupby
from statistics import fmean

import pexpect
import pytest
from plain_solver import PrunedGame, name_order
from running import COMMAND, ROOT, finish, planted, row, rows, run, script, spawn

from holdline_cli import Game, OptionError

BOT = planted(3, 3, None, "--one")


def looking_ahead(depth):
    """A 4x4 bot that sees so many moves ahead, and picks at random among those that look best."""
    return script(f"""
sys.path.append({str(ROOT / "tests" / "helpers")!r})
import random, plain_solver
game, depth, rng = plain_solver.PrunedGame(4, 4), {depth}, random.Random(1)

def value(state, depth):
    if depth is None:
        return game.value(state).mover_wins
    later = game.moves(state).values()
    if depth < 0 or (later and depth == 0):
        return 0
    return max((-value(after, depth - 1) for after in later), default=1)

for path in sys.stdin:
    moves = game.moves(game.play(path))
    worth = {{m: value(moves[m], None if depth is None else depth - 1) for m in sorted(moves)}}
    print(rng.choice([m for m in worth if worth[m] == min(worth.values())]), flush=True)
""")


def test_it_ranks_a_random_bot_one_that_looks_two_moves_ahead_and_a_perfect_one():
    random, two_moves, perfect = (
        row("score", "--summary", "--move-time", 200, "--", *looking_ahead(depth))
        for depth in (0, 2, None)
    )
    assert random["by_chance"] == two_moves["by_chance"] == perfect["by_chance"]
    assert random["accuracy"] == pytest.approx(random["by_chance"], abs=0.05)
    assert random["accuracy"] + 0.1 < two_moves["accuracy"] < 0.7
    assert (perfect["positions"], perfect["kept"], perfect["accuracy"]) == (500, 500, 1)


@pytest.mark.parametrize("rules", ["misere", "normal"])
def test_rows_and_summary_are_the_plain_solvers(rules):
    plain, game = PrunedGame(3, 3, rules == "misere"), ["--size", 3, "--rules", rules]
    found = rows("score", *game, "--positions", 20, "--", *BOT)
    for each in found:
        state = plain.play(each["path"])
        moves = plain.moves(state)
        wins = sorted((m for m in moves if not plain.value(moves[m]).mover_wins), key=name_order)
        assert 0 < len(wins) < len(moves)
        assert each == plain.settings | {
            "path": each["path"],
            "moves_left": plain.value(state).moves_left,
            "choices": len(moves),
            "winning_moves": " ".join(wins),
            "move": min(moves),
            "result": "win" if min(moves) in wins else "loss",
            "error": None,
        }
    kept = sum(each["result"] == "win" for each in found)
    by_chance = fmean(len(each["winning_moves"].split()) / each["choices"] for each in found)
    total = {"positions": 20, "kept": kept, "accuracy": kept / 20, "by_chance": round(by_chance, 6)}
    assert 0 < kept < 20
    assert row("score", *game, "--positions", 20, "--summary", "--", *BOT) == total | plain.settings
    frame = Game(3, rules=rules).score(BOT, positions=20)
    assert json.loads(frame.to_json(orient="records")) == found


def test_the_test_is_the_seeds_whatever_answers(request):
    def paths(**options):
        return Game(3).score(BOT, positions=10, **options).path.tolist()

    usual = paths()
    assert usual == paths(seed=0) != paths(seed=1)
    request.getfixturevalue("searching")
    assert paths() == usual


def test_a_small_game_gives_all_that_it_has():
    every = Game(3).export(sample=1000, seed=1)
    choices = [len(Game(3).position(path).legal_moves) for path in every.path]
    wins = every.winning_moves.str.split().str.len()
    expected = ((wins > 0) & (wins < choices)).sum()
    result = run("score", "--size", 3, "--summary", "--", *BOT)
    assert result.stdout.splitlines()[1].startswith(f"{expected},")
    assert f"3x3 misere has only {expected} classes in which" in result.stderr
    nothing = row("score", "--size", "2x1", "--summary", "--", *BOT)
    assert nothing == {
        "positions": 0,
        "kept": 0,
        "accuracy": None,
        "by_chance": None,
        "size": "2x1",
    }


def test_a_bad_answer_is_a_loss_with_an_error(tmp_path):
    (turns := tmp_path / "turns").write_text("")
    program = script(f"""
for path in sys.stdin:
    with open({str(turns)!r}, "a") as file:
        turn, _ = file.tell(), file.write(".")
    time.sleep(9 * (turn == 2))
    print(["a1-k9", "pass", "late"][turn], flush=True)
""")
    asked = ["score", "--positions", 4, "--move-time", 1, "--format", "json", "--", *program]
    result = run(*asked, status=1)
    causes = ["off the board", "wrote 'pass'", "silent", "exited with status 1"]
    for each, cause in zip(json.loads(result.stdout), causes, strict=True):
        assert (each["move"], each["result"]) == (None, "loss")
        assert cause in each["error"]
    assert "Position 1 is lost" in result.stderr
    assert "kept 0 of 4 wins" in result.stderr
    assert "It lost 4 by an error" in result.stderr


def test_moves_come_in_the_notation_and_from_either_end():
    program = script('input(), print("(0,1)-(0,0)", flush=True)')
    found = row("score", "--size", "3x1", "--notation", "rc", "--", *program)
    assert found["winning_moves"] == "(0,0)-(0,1) (0,1)-(0,2)"
    assert (found["move"], found["result"]) == ("(0,0)-(0,1)", "win")


def test_a_terminal_gets_the_accuracy_by_moves_left():
    asked = ["score", "--size", "3", "--", *map(str, BOT)]
    shown = pexpect.spawn(COMMAND[0], COMMAND[1:] + asked, encoding="utf-8").read()
    lines = [line.split() for line in shown.splitlines()]
    assert ["moves_left", "positions", "kept", "accuracy", "by_chance"] in lines
    found = sorted(rows(*asked), key=lambda each: each["moves_left"])
    assert found[0]["moves_left"] < found[-1]["moves_left"]
    for moves_left, group in groupby(found, lambda each: each["moves_left"]):
        own = list(group)
        kept = sum(each["result"] == "win" for each in own)
        chance = fmean(len(each["winning_moves"].split()) / each["choices"] for each in own)
        assert f"{moves_left} {len(own)} {kept} {kept / len(own):.0%} {chance:.0%}".split() in lines


def test_ctrl_c_keeps_what_was_answered():
    program = script("""
input(), print("a1-a1", flush=True), input(), print("stuck", file=sys.stderr), time.sleep(60)
""")
    process = spawn("score", "--summary", "--", *program)
    while (said := process.stderr.readline()) != "stuck\n":
        assert said
    process.send_signal(signal.SIGINT)
    output, messages = finish(process, status=130)
    assert output.splitlines()[1].startswith("1,0,0.0,")
    assert "1 of 500 positions" in messages


@pytest.mark.parametrize("wrong", [{"positions": 0}, {"seed": "one"}, {"move_time": 0}])
def test_wrong_arguments(wrong):
    with pytest.raises(OptionError):
        Game().score(script(""), **wrong)
