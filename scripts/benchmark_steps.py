"""Print the steps a second of random games, for the benchmark. It needs the `openspiel` extra."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

import click
import open_spiel.python.games.tic_tac_toe  # noqa: F401  (which registers the game)
import pyspiel

import holdline_cli.openspiel  # noqa: F401
from holdline_cli import Game, Position

GAMES = 2000
ROUNDS = 7
SIZES = ("4x4", "5x5", "8x8")


def steps_in_openspiel(game: Any, rng: Random) -> int:
    """Each state is cloned, as in a tree search."""
    state = game.new_initial_state()
    steps = 0
    while not state.is_terminal():
        state = state.clone()
        state.apply_action(rng.choice(state.legal_actions()))
        steps += 1
    return steps


def steps_from(position: Position, rng: Random) -> int:
    steps = 0
    while not position.is_over:
        position = position.play(rng.choice(position.legal_moves))
        steps += 1
    return steps


def rate(play_a_game: Callable[[Random], int], rng: Random) -> float:
    began = time.perf_counter()
    steps = sum(play_a_game(rng) for _ in range(GAMES))
    return steps / (time.perf_counter() - began)


def main() -> None:
    names = ["python_tic_tac_toe", *(f"python_hold_that_line(size={size})" for size in SIZES)]
    jobs = {f"`{name}`": partial(steps_in_openspiel, pyspiel.load_game(name)) for name in names}
    jobs |= {f"`Position` on {size}": partial(steps_from, Game(size).position()) for size in SIZES}
    # Each round plays new games, so that no cache holds them.
    rng = Random(1)
    rounds = [[rate(job, rng) for job in jobs.values()] for _ in range(ROUNDS)]
    rates = list(map(statistics.median, zip(*rounds, strict=True)))
    for name, own in zip(jobs, rates, strict=True):
        click.echo(f"| {name} | | | {own:,.0f} steps a second: {own / rates[0]:.2f} times |")


if __name__ == "__main__":
    main()
