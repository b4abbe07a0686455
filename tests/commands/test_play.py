"""Playing: the opponent's strength, and whole games through a pseudo-terminal."""

import re
import shlex
from functools import partial

import pexpect
import pytest
from plain_solver import PlainGame
from running import COMMAND, FakeClock, run

from holdline_cli._analysis.bots import LEVELS, Opponent
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import Wanted
from holdline_cli._solver.solver import Solver
from holdline_cli._solver.sources.locator import SourceLocator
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
        path += " " + opponent.reply(solver.start.play(path), Budget()).move.name()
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
    solver = Solver(Variant(5, 5))  # on a smaller board, `expert` is perfect

    def first_wins(levels, seed):
        position, players = solver.start, [Opponent(solver, level, seed) for level in levels]
        while not position.is_over:
            position = position.play(
                players[len(position.moves) % 2].reply(position, Budget()).move
            )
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
    assert re.search("Path: (a1-d4|a4-d1)", ending(game))


def test_two_people_in_number_pairs():
    arguments = ["--two-players", "--size", "3x1", "--notation", "rc"]
    output = run("play", *arguments, input="(0,0)-(0,1)\n(0,1)-(0,2)\n").stdout
    assert "solver plays" not in output
    assert "The game is over: first wins" in output
    assert "Path: (0,0)-(0,1) (0,1)-(0,2)" in output


def test_the_solver_picks_any_of_the_best_moves_and_no_other():
    solver, plain = Solver(Variant(4, 3)), PlainGame(4, 3)
    for path in ("", "a1-b1", "a2-d2", "b2-c2 b2-a1"):
        state, position = plain.play(path), solver.start.play(path)
        left = plain.value(state).moves_left - 1
        best = {m for m, after in plain.moves(state).items() if plain.value(after)[1] == left}
        replies = (
            Opponent(solver, "perfect", seed).reply(position, Budget()) for seed in range(99)
        )
        assert {reply.move.name() for reply in replies} == best


def test_a_seed_repeats_a_searched_reply_whatever_was_searched_before(home, without_lengths):
    def replies(seeds):
        solver = Solver(Variant(6, 5))
        position = solver.start.play("a1-e5 e5-e3")
        opponents = {seed: Opponent(solver, "perfect", seed) for seed in seeds}
        return {
            seed: each.reply(position, Budget()).move.name() for seed, each in opponents.items()
        }

    found = replies(range(20))
    assert found == replies(range(20)[::-1])
    assert {"a1-e1"} < set(found.values()) <= {"a1-e1", "a1-a4", "e3-e2", "e3-f2", "e3-f4"}


def test_a_solver_that_runs_out_of_time_says_so_and_names_only_a_limit_that_was_set(monkeypatch):
    monkeypatch.setattr("holdline_cli._commands.options.SECONDS_TO_THINK", 0.01)
    script = {"input": "b2-c2\nhint\nquit\n"}
    output = run("play", "--size", 8, "--time-limit", 0.05, **script).stdout
    assert "That move is unproved, because the time limit of 0.05 s" in output
    assert "is not shown to lose, but it is unproved" in output
    assert "The review is not complete" in output
    assert set(re.findall("time limit of (.*?) s", output)) == {"0.05"}
    monkeypatch.setattr("holdline_cli._analysis.session.Budget", partial(Budget, most_nodes=100))
    output = run("play", "--size", 8, **script).stdout
    assert ("That move is unproved" in output, "time limit of" in output) == (True, False)


class RacingClock(FakeClock):
    """Any time limit is over before a search can start."""

    def __call__(self):
        self.skip(100)
        return self.now


@pytest.fixture
def racing_clock(monkeypatch):
    monkeypatch.setattr(
        "holdline_cli._analysis.session.Budget", partial(Budget, clock=RacingClock())
    )


@pytest.mark.parametrize(
    ("options", "is_proved"),
    [
        ("--size 7 --path 'b2-c3 c3-f6 b2-a1'", True),
        ("--size 7 --path 'b2-c3 c3-f6 b2-a1' --time-limit 2", False),
        ("--size 10x6 --path 'a3-j3 a3-a2'", True),  # with 49 dots in reach
        ("--size 10x6 --path a3-j3", False),
    ],
)
def test_only_a_limit_that_was_set_or_a_large_position_makes_perfect_guess(
    home, racing_clock, options, is_proved
):
    arguments = shlex.split(options)
    waiting = "second" if len(arguments[3].split()) % 2 == 0 else "first"
    played = run("play", *arguments, "--as", waiting, "--seed", 1, input="quit\n")
    assert ("That move is unproved" not in played.stdout) == is_proved
    assert ("The solver is thinking" in played.stderr) == is_proved


def test_ctrl_c_makes_a_solver_that_is_thinking_move_now(home):
    game = terminal("--size", "7", "--max-length", "1", "--path", "c3-d4", "--as", "first")
    game.expect("thinking until its move is proved")
    game.sendintr()
    game.expect("The solver plays .*That move is unproved.*first> ")
    game.close()


def test_a_reply_that_took_more_time_keeps_the_win_and_its_seed(home):
    def reply(seed, budget):
        solver = Solver(Variant(6, 6))
        opponent = Opponent(solver, "perfect", seed, Wanted.WINNER, is_patient=True)
        return opponent.reply(solver.start.play("b2-c3 c3-f6"), budget)

    for seed in range(3):
        late = reply(seed, Budget(2, clock=RacingClock()))
        assert (late.move, late.after.winner) == (reply(seed, Budget()).move, "first")


def test_a_hint_claims_the_longest_resistance_only_where_it_is_known(searching, without_lengths):
    def hint():
        arguments = ["--size", 5, "--path", "b2-c3 c3-c4", "--two-players", "--time-limit", "inf"]
        return re.search("Hint: (.*)", run("play", *arguments, input="hint\n").stdout)[1]

    assert hint().endswith("every move loses to perfect play (only the winner is proved).")
    assert "best" not in hint()
    run("solve", "--size", 5)
    assert "resists best, though every move loses to perfect play (18 moves left" in hint()


def test_a_solver_that_was_interrupted_is_not_started_again(home, monkeypatch):
    attempts = []

    def interrupted(*arguments, **options):
        attempts.append(arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(SourceLocator, "source", interrupted)
    output = run("play", "--path", "a1-b1", "--as", "first").stdout
    assert (output.endswith("Stopped.\n\nPath: a1-b1\n"), len(attempts)) == (True, 1)
