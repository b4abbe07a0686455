"""Measure how often rules of thumb keep a win. This writes data/advice.csv and its picture."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean

import click
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from holdline_cli import Game
from holdline_cli._game.bitboard.regions import each_end_alone
from holdline_cli._game.game_state import GameState
from holdline_cli._render.canvas import FAINT, PLAYER_COLOURS, own_style
from holdline_cli._solver.answer import Wanted
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget

ROOT = Path(__file__).parent.parent
DATA, PICTURE = Path("data/advice.csv"), Path("docs/advice.png")

EVERY_CLASS = "4x4 classes"
SAMPLES = (EVERY_CLASS, "4x4", "5x5", "6x6")
GAMES = 1000
SEED = 2  # the rules were chosen on other games

# ---- Each tip scores the position that a move leaves, and the highest is the best.

Tip = Callable[[GameState], int]


@cache
def go_on(after: GameState) -> int:
    return not after.is_over


@cache
def look_ahead(after: GameState) -> int:
    """Leave one dot in reach, and do not let your opponent do that."""
    if after.dots_in_reach == 1:
        return 1
    return -any(reply.dots_in_reach == 1 for reply in after.children())


@cache
def cramp(after: GameState) -> int:
    return -len(after.legal_moves)


@cache
def stay_open(after: GameState) -> int:
    return len(after.legal_moves)


@cache
def count(after: GameState) -> int:
    """If each dot in reach takes a move, an odd number gives your opponent the last."""
    return after.dots_in_reach % 2


@cache
def mirror(after: GameState) -> int:
    """Leave each end facing the same shape of dots."""
    one, other = (after._replace(bitboard=alone) for alone in each_end_alone(after.bitboard))
    return one.class_key == other.class_key


@cache
def shorten(after: GameState) -> int:
    """Make the longest reply as short as you can."""
    return -max(reply.steps for reply in after.legal_moves)


# A later tip breaks the ties of those before it.
RULES: dict[str, Sequence[Tip]] = {
    "random": [],
    "look ahead": [look_ahead],
    "cramp": [cramp],
    "stay open": [stay_open],
    "count": [count],
    "look ahead, cramp, count": [look_ahead, cramp, count],
    "mirror": [mirror],
    "shorten": [shorten],
    "look ahead, mirror, shorten, cramp": [look_ahead, mirror, shorten, cramp],
}
DRAWN_RULES = {
    "look ahead, mirror, shorten, cramp": (PLAYER_COLOURS["first"], "-"),
    "look ahead, cramp, count": (PLAYER_COLOURS["second"], "--"),
    "random": (FAINT, ":"),
}


def share_kept(rule: Sequence[Tip], moves: Sequence[tuple[GameState, bool]]) -> float:
    """Of the moves that a rule allows, the share that win. No rule ends the game if it need not."""
    tips: list[Tip] = [go_on, *rule]
    for tip in tips:
        best = max(tip(after) for after, _ in moves)
        moves = [(after, wins) for after, wins in moves if tip(after) == best]
    return fmean(wins for _, wins in moves)


# ---- Measuring


def positions_of(sample: str) -> list[GameState]:
    """One position of each class, or those of random games from the first line on."""
    if sample == EVERY_CLASS:
        return list(map(GameState.parse("4x4").play, Game("4x4").export(classes=True).path))
    rng, start = Random(SEED), GameState.parse(sample)
    openings = start.children()
    positions = []
    for _ in range(GAMES):
        position = rng.choice(openings)
        while not position.is_over:
            positions.append(position)
            position = position.after(rng.choice(position.legal_moves))
    return positions


def wins_kept(sample: str) -> Iterator[dict[str, float]]:
    """Each rule's share, for each position that has both winning and losing moves."""
    positions = positions_of(sample)
    ranked = Solver(positions[0].variant).ranked_moves(positions, Budget(), Wanted.WINNER)
    representatives: dict[Hashable, GameState] = {}  # so that a tip scores each class once
    for position, answers in zip(positions, ranked, strict=True):
        if len({answer.winner for answer in answers.values()}) < 2:
            continue
        moves = []
        for move, answer in answers.items():
            after = position.after(move)
            after = representatives.setdefault(after.class_key, after)
            moves.append((after, answer.winner == position.to_move))
        shares = {name: share_kept(rule, moves) for name, rule in RULES.items()}
        yield {"dots_in_reach": position.dots_in_reach, "positions": 1, **shares}


def totals_of(sample: str) -> pd.DataFrame:
    """For each number of dots in reach, the positions, and in how many each rule keeps the win."""
    totals = pd.DataFrame(wins_kept(sample)).groupby("dots_in_reach", as_index=False).sum()
    totals.insert(0, "sample", sample)
    return totals.round(2)


# ---- Showing


def markdown_rows(totals: pd.DataFrame) -> Iterator[str]:
    sums = totals.groupby("sample")[["positions", *RULES]].sum().loc[list(SAMPLES)]
    for name in RULES:
        shares = (f"{share:.0%}" for share in sums[name] / sums.positions)
        yield f"| {name} | {' | '.join(shares)} |"
    yield f"| *positions* | {' | '.join(f'{count:,}' for count in sums.positions)} |"


@own_style()
def draw(totals: pd.DataFrame, picture: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    for size, axes in zip(("5x5", "6x6"), figure.subplots(1, 2, sharey=True), strict=True):
        own = totals[totals["sample"] == size]
        for name, (colour, dashes) in DRAWN_RULES.items():
            shares = own[name] / own.positions
            axes.plot(own.dots_in_reach, shares, dashes, color=colour, linewidth=2, label=name)
        axes.set(title=size, xlabel="dots in reach, as the game goes on", ylim=(0, 1.02))
        axes.invert_xaxis()
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("wins kept")
    figure.axes[0].legend(frameon=False, loc="upper left")
    # Its bytes vary with Matplotlib's version, so a digest tells which figures it shows.
    digest = hashlib.sha256(totals.to_csv(index=False, lineterminator="\n").encode()).hexdigest()
    figure.savefig(picture, dpi=150, metadata={"Comment": digest})


@click.command()
@click.argument("samples", nargs=-1, type=click.Choice(SAMPLES))
@click.option("--folder", type=Path, default=ROOT, help="Write data/ and docs/ under this folder.")
def main(samples: Sequence[str], folder: Path) -> None:
    """Measure some SAMPLES again, or by default all, and print the rows of the manual's table."""

    def totals_for(sample: str) -> pd.DataFrame:
        if samples and sample not in samples:
            return pd.read_csv(ROOT / DATA).query("sample == @sample")
        return totals_of(sample)

    totals = pd.concat(map(totals_for, SAMPLES))
    totals.to_csv(folder / DATA, index=False, lineterminator="\n")
    draw(totals, folder / PICTURE)
    click.echo("\n".join(markdown_rows(totals)))


if __name__ == "__main__":
    main()
