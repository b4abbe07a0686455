"""The commands that help to test another program."""

from typing import Any

import click

from holdline_cli._analysis import bots, perft
from holdline_cli._analysis import crosscheck as crosschecking
from holdline_cli._analysis import score as scoring
from holdline_cli._analysis.session import Session
from holdline_cli._commands import options

_program = options.stacked(
    click.option(
        "--move-time",
        type=float,
        default=bots.SECONDS_TO_MOVE,
        show_default=True,
        metavar="SECONDS",
        help="How long to wait for each answer of your program.",
    ),
    click.argument("command", nargs=-1, required=True, metavar="-- COMMAND..."),
    options.notation,
    options.rows,
)


@options.command
@options.number("--depth", crosschecking.DEPTH, "Ask about every path of up to N moves.")
@options.number("--games", crosschecking.GAMES, "Then ask about each move of N random games.")
@options.seed("Play the same random games each time.")
@_program
@options.with_session()
def crosscheck(session: Session, **given: Any) -> None:
    """Find where your program's legal moves are wrong.

    COMMAND reads a path from each line of its input, such as "a1-d4 d4-d2" or an empty line. It
    answers with a line of every legal move, with spaces between, and flushes it.

    \b
    Examples:
      holdline crosscheck --depth 2 -- python mine.py
    """
    options.write(session, crosschecking.crosscheck(session, **given))


@options.command
@options.number("--games", bots.GAMES, "How many games to play.")
@click.option(
    "--as",
    "as_",
    type=click.Choice(bots.SIDES),
    default="both",
    show_default=True,
    help="Which player your program is.",
)
@options.opponent
@_program
@options.with_answering_session
def match(session: Session, **given: Any) -> None:
    """Play your program against the solver, and count its blunders.

    COMMAND reads a path from each line of its input, such as "a1-d4 d4-d2" or an empty line. It
    answers with a line that holds its move, and flushes it.

    \b
    Examples:
      holdline match --level easy -- python bot.py
    """
    options.write(session, bots.match(session, **given))


@options.command
@options.number("--positions", scoring.POSITIONS, "How many positions to ask about.")
@options.number("--seed", scoring.SEED, "Another number gives another test.")
@click.option("--summary", is_flag=True, help="Give one row: how many of the wins were kept.")
@_program
@options.with_session(options.table)
def score(session: Session, **given: Any) -> None:
    """Test how often your program's move keeps a win.

    It is asked about positions in which it can win, but can also go wrong. The test is the same
    each time, so the accuracy ranks bots.

    COMMAND reads a path from each line of its input, such as "a1-d4 d4-d2" or an empty line. It
    answers with a line that holds its move, and flushes it.

    \b
    Examples:
      holdline score -- python bot.py
      holdline score --positions 100 --summary -- python bot.py
    """
    options.write(session, scoring.score(session, **given))


@options.command
@click.option(
    "--depth", type=int, required=True, metavar="N", help="Count sequences of 1 to N more moves."
)
@click.option(
    "--by-move", is_flag=True, help="Count only those of N moves, with a row for each next move."
)
@options.position
@options.notation
@options.rows
@options.with_session(options.time_limit(options.SECONDS_TO_SEARCH))
def count(session: Session, path: str | None, **given: Any) -> None:
    """Count sequences of moves (perft), to check your own rules against.

    \b
    Examples:
      holdline count --depth 3
      holdline count --size 8x8 --path a1-h8 --depth 2 --by-move
    """
    options.write(session, perft.count(session, session.parse_path(path), **given))
