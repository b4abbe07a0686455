"""Playing: the opponent's strength, and whole games through a pseudo-terminal."""

import re

import pexpect
import pytest
from plain_solver import PlainGame
from running import COMMAND, run

from holdline_cli._game.variant import Variant
from holdline_cli._solver.opponent import LEVELS, Opponent
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget


def terminal(*arguments):
    return pexpect.spawn(
        COMMAND[0], [*COMMAND[1:], "play", *arguments], encoding="utf-8", timeout=120
    )


def ending(game):
    game.expect(pexpect.EOF)
    game.close()
    assert game.exitstatus == 0
    assert "Traceback" not in game.before
    return game.before


@pytest.mark.parametrize("rules", ["misere", "normal"])
def test_the_perfect_level_wins_every_won_game_against_every_reply(rules):
    solver, plain = Solver(Variant.parse("3x3", rules)), PlainGame(3, 3, rules == "misere")
    opponent = Opponent(solver, "perfect", None)

    def solver_wins(path):
        if not plain.moves(plain.play(path)):
            return plain.misere
        path += " " + opponent.move(solver.start.play(path), Budget()).name()
        replies = plain.moves(plain.play(path))
        return (
            all(solver_wins(f"{path} {reply}") for reply in replies)
            if replies
            else not plain.misere
        )

    starts = ["", *plain.moves(plain.play(""))]
    assert [solver_wins(path) for path in starts] == [
        plain.value(plain.play(p)).mover_wins for p in starts
    ]


def test_each_level_beats_the_one_below():
    solver = Solver(Variant(4, 4))

    def first_wins(levels, seed):
        position, players = solver.start, [Opponent(solver, level, seed) for level in levels]
        while not position.is_over:
            position = position.play(players[len(position.moves) % 2].move(position, Budget()))
        return position.winner == "first"

    for weaker, stronger in zip(LEVELS, list(LEVELS)[1:], strict=False):
        wins = sum(
            first_wins((stronger, weaker), s) + (not first_wins((weaker, stronger), s))
            for s in range(25)
        )
        assert wins > 25


def test_a_seed_repeats_a_game():
    def opening(seed):
        return run("play", "--as", "second", "--level", "beginner", "--seed", seed, input="").stdout

    assert opening(1) == opening(1)
    assert len({opening(seed) for seed in range(4)}) > 1


def test_following_the_hints_beats_the_solver():
    game = terminal()
    while game.expect(["first> ", "The game is over: first wins"]) == 0:
        game.sendline("hint")
        game.expect(r"Hint: (\S+) wins")
        move = game.match[1]
        game.expect("first> ")
        game.sendline(move)
    summary = ending(game)
    assert len(re.search(r"Path: (.*)", summary)[1].split()) == 6
    assert "decided from the start" in summary


def test_illegal_moves_undo_and_quit():
    game = terminal("--path", "a1-b1")
    for typed, answer in [
        ("undo", "no move of yours"),
        ("b1-c3", r"move 2 \(b1-c3\) is not straight"),
        ("hello", "cannot read"),
        ("b1-c1-c2", "One move at a time"),
        ("B1 D1", "The solver plays"),
        ("undo", "are a1 and b1"),
    ]:
        game.expect("second> ")
        game.sendline(typed)
        game.expect(answer)
    game.sendline("quit")
    assert "Path: a1-b1\r\nMove 1, a1-b1 by first, was a blunder: a1-d4 kept" in ending(game)


@pytest.mark.parametrize("stop", ["sendintr", "sendeof"])
def test_ctrl_c_and_the_end_of_input_stop_cleanly(stop):
    game = terminal("--as", "second")
    game.expect("second> ")
    getattr(game, stop)()
    assert "Path: a1-d4" in ending(game)


def test_two_people_in_number_pairs():
    options = ["--two-players", "--size", "3x1", "--notation", "rc"]
    output = run("play", *options, input="(0,0)-(0,1)\n(0,1)-(0,2)\n").stdout
    assert "solver plays" not in output
    assert "The game is over: first wins" in output
    assert "Path: (0,0)-(0,1) (0,1)-(0,2)" in output


def test_a_solver_that_runs_out_of_time_says_that_it_guesses():
    output = run("play", "--size", 8, "--time-limit", 0.05, input="b2-c2\nquit\n").stdout
    assert "The solver has to guess" in output
    assert "No review" in output


def test_a_solver_that_was_interrupted_is_not_started_again(home, monkeypatch):
    attempts = []

    def interrupted(*arguments, **options):
        attempts.append(arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(Solver, "source", interrupted)
    output = run("play", "--path", "a1-b1", "--as", "first").stdout
    assert (output.endswith("Stopped.\n\nPath: a1-b1\n"), len(attempts)) == (True, 1)
