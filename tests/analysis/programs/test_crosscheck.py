"""Faults that are planted in a program are found, at a shortest path."""

import signal

import pexpect
import pytest
from plain_solver import PlainGame
from planted import moves_with
from running import COMMAND, error, finish, planted, rows, run, script, spawn

from holdline_cli import Game, OptionError

PLAIN = PlainGame(4, 3)
CHECK = ["crosscheck", "--size", "4x3"]


def faults_at(fault, path):
    right, listed = set(PLAIN.moves(PLAIN.play(path))), set(moves_with(fault, PLAIN, path))
    return {(m, "illegal") for m in listed - right} | {(m, "missing") for m in right - listed}


def fewest_moves(fault):
    paths = [""]
    while not any(faults_at(fault, path) for path in paths):
        paths = [f"{path} {move}" for path in paths for move in PLAIN.moves(PLAIN.play(path))]
    return len(paths[0].split())


@pytest.mark.parametrize("search", [[], ["--depth", 0, "--games", 60, "--seed", 1]])
@pytest.mark.parametrize(
    ("fault", "moves", "words"),
    [
        ("crossing", 2, "crosses the line"),
        ("overrunning", 1, "a dot already used"),
        ("ending", 2, "is legal, so the game is not over"),
    ],
)
def test_the_usual_faults(fault, moves, words, search):
    found = rows(*CHECK, *search, "--", *planted(4, 3, fault), status=1)
    (path,) = {row["path"] for row in found}
    assert len(path.split()) == moves == fewest_moves(fault)
    assert {(row["move"], row["fault"]) for row in found} == faults_at(fault, path)
    for row in found:
        assert f"move {moves + 1} ({row['move']})" in row["reason"]
        assert words in row["reason"]


def test_a_fault_past_the_depth_is_found_in_games_that_a_seed_repeats():
    asked = [*CHECK, "--depth", 1, "--games", 20, "--seed", 5, "--", *planted(4, 3, "late")]
    (found,) = rows(*asked, status=1)
    assert (len(found["path"].split()), found["fault"]) == (6, "missing")
    again = run(*asked, status=1)
    assert found["path"] in again.stdout
    assert "shortest path found from 20 random games (--seed 5)" in again.stderr


@pytest.mark.parametrize("search", [["--games", 0], ["--depth", 0, "--games", 60, "--seed", 1]])
def test_each_other_kind_of_fault_gets_a_shortest_example(search):
    kinds = {
        "overrunning": "passes through",
        "crossing": "crosses the line",
        "ending": "so the game is not over",
    }
    program = planted(4, 3, "+".join(["angles", *kinds]))
    found = rows(*CHECK, *search, "--", *program, status=1)
    openings, others = found[: -len(kinds)], found[-len(kinds) :]
    assert {(row["move"], row["fault"]) for row in openings} == faults_at("angles", "")
    assert {row["path"] for row in openings} == {""}
    for fault, words in kinds.items():
        (example,) = [row for row in others if words in row["reason"]]
        assert (example["move"], example["fault"]) in faults_at(fault, example["path"])
        assert len(example["path"].split()) == fewest_moves(fault)
    assert [len(row["path"].split()) for row in others] == [1, 2, 2]


@pytest.mark.parametrize("faults", ["endless", "angles+endless"])
def test_playing_on_after_the_end_is_one_kind(faults):
    result = run(*CHECK, "--seed", 1, "--", *planted(4, 3, faults), status=1)
    assert result.stdout.count("comes after the game's end") == 1
    assert ("1 other kind of fault, each at a shortest path" in result.stderr) == ("+" in faults)


def stuck_after_a_fault(then):
    return script(
        f'input(), print("a1-b1", flush=True), input(), print("a1-b1", flush=True), {then}'
    )


def test_a_fault_is_kept_if_the_program_then_dies():
    result = run("crosscheck", "--size", "3x1", "--", *stuck_after_a_fault("input()"), status=1)
    assert result.stdout.count("missing") == 2
    assert "ended early: asked about a1-b1, the program exited" in result.stderr


def test_a_fault_is_kept_after_ctrl_c():
    program = stuck_after_a_fault('input(), print("stuck", file=sys.stderr), time.sleep(60)')
    process = spawn("crosscheck", "--size", "3x1", "--", *program)
    assert process.stderr.readline() == "stuck\n"
    process.send_signal(signal.SIGINT)
    output, messages = finish(process, status=1)
    assert output.count("missing") == 2
    assert "There may be more" in messages


def test_a_right_program_is_asked_every_path_and_has_no_rows():
    result = run("crosscheck", "--size", "3x2", "--depth", 99, "--", *planted(3, 2))
    paths = 1 + sum(row["sequences"] for row in rows("count", "--size", "3x2", "--depth", 6))
    assert result.stdout == "path,move,fault,reason,size\n"
    assert f"No fault on 3x2 in {paths:,} answers" in result.stderr


def answering(answers):
    """On a board of three dots in a row."""
    return script(f"for path in sys.stdin: print({answers}.get(path.strip(), ''), flush=True)")


@pytest.mark.parametrize(
    ("notation", "a", "b", "c"),
    [
        ("a1", "a1", "b1", "c1"),
        ("xy", "(0,0)", "(1,0)", "(2,0)"),
        ("rc", "(0,0)", "(0,1)", "(0,2)"),
    ],
)
def test_moves_come_in_the_notation_and_from_either_end(notation, a, b, c):
    answers = {"": f"{c}-{b} {a}-{b}  {b}-{a} {a}-{c}\r".upper(), f"{a}-{b}": f"{c}-{b}"}
    asked = ["crosscheck", "--size", "3x1", "--notation", notation, "--"]
    (found,) = rows(*asked, *answering(answers), status=1)
    assert (found["path"], found["move"], found["fault"]) == (f"{b}-{c}", f"{b}-{a}", "missing")
    result = run(*asked, *answering(answers | {f"{b}-{c}": f"{b}-{a}"}))
    assert f"more than once, such as {a}-{b}" in result.stderr


def test_pairs_need_their_notation():
    said = error("crosscheck", "--", *answering({"": "(0,0)-(1,0)"}), status=1)
    assert "'(0,0)-(1,0)', which is not a move such as a1-b2" in said
    assert "add --notation" in said


def test_a_move_after_the_end_or_off_the_board():
    found = Game("2x1").crosscheck(answering({"": "a1-b1", "a1-b1": "b1-a1"}))
    assert found.reason.tolist() == ["move 2 (b1-a1) comes after the game's end"]
    found = Game("2x1").crosscheck(answering({"": "a1-b1 a0-a1"}))
    assert found.reason.tolist() == ["move 1 (a0-a1) goes off the board, which is 2x1"]


def test_a_terminal_gets_the_board_of_each_example():
    command = map(str, [*COMMAND[1:], *CHECK, "--", *planted(4, 3, "overrunning+crossing")])
    with pexpect.spawn(COMMAND[0], list(command), encoding="utf-8") as terminal:
        terminal.expect("a   b   c   d.*Second to move.*crosses the line.*:.*First to move")


@pytest.mark.parametrize(
    "wrong",
    [
        {"command": []},
        {"command": ["python", 3]},
        {"command": "a\0b"},
        {"depth": -1},
        {"games": 1.5},
        {"seed": "one"},
        {"move_time": float("nan")},
    ],
)
def test_wrong_arguments(wrong):
    with pytest.raises(OptionError):
        Game().crosscheck(**{"command": script("")} | wrong)


def test_a_program_cannot_be_told_of_a_diagram():
    game = Game(diagram="E..")
    for method in (game.crosscheck, game.match, game.score):
        with pytest.raises(OptionError, match="takes no diagram"):
            method(script(""))
