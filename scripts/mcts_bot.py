"""OpenSpiel's Monte Carlo tree search, as a program for `holdline score` and `holdline match`."""

import sys

import click
import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

import holdline_cli.openspiel  # noqa: F401  (which registers the game)

EXPLORATION = 2  # as in OpenSpiel's own examples


@click.command()
@click.argument("size")
@click.argument("simulations", type=click.IntRange(min=2))
def main(size: str, simulations: int) -> None:
    """Answer each path on a board of SIZE with the move that so many SIMULATIONS find."""
    game = pyspiel.load_game("python_hold_that_line", {"size": size})
    rng = np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
    bot = mcts.MCTSBot(game, EXPLORATION, simulations, rollouts, random_state=rng)
    for path in sys.stdin:
        state = game.new_initial_state()
        for move in path.split():
            state.apply_action(state.string_to_action(move))
        click.echo(state.action_to_string(bot.step(state)))


if __name__ == "__main__":
    main()
