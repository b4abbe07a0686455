"""The game as OpenSpiel sees it, checked by OpenSpiel itself and by the plain solver."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import evaluate_bots, minimax
from open_spiel.python.bots.uniform_random import UniformRandomBot
from plain_solver import PlainGame, name_order
from running import ROOT, row

from holdline_cli import Game, IllegalMoveError, OptionError, PathError
from holdline_cli.openspiel import PerfectBot

RULES = ["misere", "normal"]


def load(**parameters):
    return pyspiel.load_game("python_hold_that_line", parameters)


def after(game, path):
    state = game.new_initial_state()
    for move in path.split():
        state.apply_action(state.string_to_action(move))
    return state


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(
    ("size", "limit"), [("2x1", 0), ("3x3", 0), ("4x4", 0), ("5", 2), ("3x6", 1), ("9x2", 0)]
)
def test_openspiels_own_test(size, limit, rules):
    game = load(size=size, rules=rules, max_length=limit)
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)


@pytest.mark.parametrize("rules", RULES)
def test_alpha_beta_agrees_on_every_3x3_opening(rules):
    game, openings = load(size="3x3", rules=rules), Game(3, rules=rules).openings()
    assert len(openings) == 28
    for opening, winner in zip(openings.move, openings.winner, strict=True):
        value, _ = minimax.alpha_beta_search(game, after(game, opening), maximizing_player_id=0)
        assert value == (1 if winner == "first" else -1)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(("width", "height", "limit"), [(4, 4, 0), (3, 5, 2), (11, 10, 0)])
def test_random_games_are_those_of_the_plain_rules(width, height, limit, rules):
    game = load(size=f"{width}x{height}", rules=rules, max_length=limit)
    plain, rng = PlainGame(width, height, rules == "misere", limit), random.Random(1)
    assert game.observation_tensor_shape() == [4, height, width]
    for _ in range(5):
        state, expected = game.new_initial_state(), plain.start
        while moves := plain.moves(expected):
            player = len(state.history()) % 2
            assert (state.current_player(), state.returns()) == (player, [0, 0])
            names = list(map(state.action_to_string, state.legal_actions()))
            assert names == sorted(moves, key=name_order)
            planes = np.reshape(state.observation_tensor(), (4, height, width))
            assert [{(x, y) for y, x in np.argwhere(plane)} for plane in planes] == [
                plain.dots - expected.used,
                expected.ends,
                {(x // 2, y // 2) for x, y in expected.crossings},
                plain.dots if player else set(),
            ]
            move = rng.choice(names)
            state, expected = state.child(state.string_to_action(move)), moves[move]
        first_wins = plain.answer(state.path)["winner"] == "first"
        assert (state.is_terminal(), state.legal_actions()) == (True, [])
        assert state.returns() == ([1, -1] if first_wins else [-1, 1])


def test_a_states_text_tells_whose_turn_it_is():
    """Some algorithms know a state by its text alone."""
    assert str(after(load(), "a1-c1")) != str(after(load(), "a1-b1 b1-c1"))


def test_an_illegal_action_is_refused_and_changes_nothing():
    state = after(load(size="3x3"), "a1-b2")
    legal = state.legal_actions()
    for action in {-2, *range(state.num_distinct_actions() + 1)} - set(legal):
        with pytest.raises(PathError):
            state.apply_action(action)
    with pytest.raises(IllegalMoveError, match="does not start from an end"):
        state.apply_action(after(load(size="3x3"), "").string_to_action("c1-c3"))
    assert (state.path, len(state.history()), state.legal_actions()) == ("a1-b2", 1, legal)


def test_a_game_and_a_state_travel_to_another_process():
    game = load(size="5x3", rules="normal", max_length=2)
    code = """import pickle, sys
game, state = pickle.load(sys.stdin.buffer)
print(game.new_initial_state().get_game(), state.clone().path, len(state.legal_actions()))"""
    state = after(game, "a1-c3")
    said = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps((game, state)))
    assert said.decode().split() == [str(game), "a1-c3", str(len(state.legal_actions()))]


@pytest.mark.parametrize("wrong", [{"size": "12x1"}, {"rules": "other"}, {"max_length": -1}])
def test_wrong_parameters(wrong):
    with pytest.raises(OptionError):
        load(**wrong)


@pytest.mark.parametrize(
    ("size", "rules", "winner"), [("4x4", "misere", 0), ("2x2", "misere", 1), ("4x3", "normal", 0)]
)
def test_the_perfect_bot_never_lets_a_win_go(size, rules, winner):
    game, rng = load(size=size, rules=rules), np.random.RandomState(1)
    for other in (UniformRandomBot(1 - winner, rng), PerfectBot(game, 1 - winner)):
        bots = [PerfectBot(game, winner), other][:: 1 - 2 * winner]
        for seed in range(10):
            assert evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng)[winner] == 1
            assert pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[winner] == 1


def test_the_perfect_bots_policy_is_the_best_move():
    state, bot = after(load(), "a1-b1"), PerfectBot(load(), 1)
    policy, action = bot.step_with_policy(state)
    assert isinstance(bot, pyspiel.Bot)
    assert (state.action_to_string(action), bot.player_id()) == ("b1-d1", 1)
    assert dict(policy) == dict.fromkeys(state.legal_actions(), 0) | {action: 1}
    assert bot.provides_policy()
    assert bot.get_policy(state) == policy
    with pytest.raises(PathError, match="is of 3x3 misere"):
        bot.step(after(load(size="3x3"), ""))
    with pytest.raises(OptionError, match="and not tic_tac_toe"):
        PerfectBot(pyspiel.load_game("tic_tac_toe"), 0)
    with pytest.raises(OptionError, match="0 or 1"):
        PerfectBot(load(), "first")


def test_without_the_extra_the_import_says_what_to_install():
    code = "import sys; sys.modules['pyspiel'] = None; import holdline_cli.openspiel"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "install holdline with its `openspiel` extra" in said.splitlines()[-1]


@pytest.mark.parametrize("simulations", [10, 100])
def test_the_manuals_figures_for_mcts(simulations):
    """The later rows take minutes. Another OpenSpiel may draw other random numbers."""
    manual = (ROOT / "docs" / "openspiel.md").read_text().splitlines()
    (line,) = [line for line in manual if line.startswith(f"| {simulations} |")]
    for size, cell in zip(["4x4", "5x5"], line.split("|")[2:4], strict=True):
        bot = [sys.executable, ROOT / "scripts" / "mcts_bot.py", size, simulations]
        found = row("score", "--size", size, "--summary", "--move-time", 200, "--", *bot)
        assert 100 * found["accuracy"] == pytest.approx(int(cell.strip(" %")), abs=4)
