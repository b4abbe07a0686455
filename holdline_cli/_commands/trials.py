"""The commands that test another program."""

import click

from holdline_cli._analysis import bots as matches
from holdline_cli._analysis import crosscheck as checking
from holdline_cli._analysis.bots import Opponent
from holdline_cli._analysis.program import SECONDS_TO_MOVE, Program
from holdline_cli._analysis.puzzles import chosen_seed
from holdline_cli._commands import options
from holdline_cli._commands.options import Output
from holdline_cli._render.board import draw_board
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import ProgramError
from holdline_cli._support.text import counted

_talking = options.stacked(
    click.option(
        "--move-time",
        type=float,
        default=SECONDS_TO_MOVE,
        show_default=True,
        metavar="SECONDS",
        help="The longest wait for an answer.",
    ),
    click.argument("command", nargs=-1, required=True, metavar="-- COMMAND..."),
    options.notation,
    options.output,
)


def _number(name: str, default: int, help: str) -> options.Decorator:
    return click.option(name, default=default, show_default=True, metavar="N", help=help)


@click.command()
@_number("--depth", checking.DEPTH, "Ask about every path of up to N moves.")
@_number("--games", checking.GAMES, "Then ask along N random games.")
@click.option("--seed", type=int, metavar="N", help="Repeat those games.")
@_talking
@options.solver()
def crosscheck(
    solver: Solver,
    budget: Budget,
    output: Output,
    command: tuple[str, ...],
    depth: int,
    games: int,
    seed: int | None,
    move_time: float,
    notation: str | None,
) -> None:
    """Find where your program's legal moves are wrong.

    COMMAND reads a path from each line of its input, such as "a1-d4 d4-d2" or an empty line. It
    answers with a line of every legal move, with spaces between, and flushes it.

    \b
    Examples:
      holdline crosscheck --depth 2 -- python mine.py
    """
    with Program(command, move_time, notation or "a1", budget) as program:
        found = checking.crosscheck(program, solver.start, depth, games, chosen_seed(seed), budget)
    if found.wrong_at:
        board = draw_board(found.wrong_at, output.style(program.notation))
        output.write(found.sheet._replace(above=f"{board}\n"))
    else:
        output.write(found.sheet._replace(outline=[]))
    budget.listener.say(found.verdict)
    click.get_current_context().exit(ProgramError.exit_status if found.wrong_at else 0)


@click.command()
@_number("--games", matches.GAMES, "How many to play.")
@click.option(
    "--as",
    "side",
    type=click.Choice(matches.SIDES),
    default="both",
    show_default=True,
    help="Which player your program is.",
)
@options.opponent
@_talking
@options.answering_solver
def match(
    solver: Solver,
    budget: Budget,
    output: Output,
    command: tuple[str, ...],
    games: int,
    side: str,
    level: str,
    seed: int | None,
    move_time: float,
    notation: str | None,
) -> None:
    """Play your program against the solver, and mark its games.

    COMMAND reads a path from each line of its input, such as "a1-d4 d4-d2" or an empty line. It
    answers with a line that holds its move, and flushes it.

    \b
    Examples:
      holdline match --level easy -- python bot.py
    """
    opponent = Opponent(solver, level, seed)
    with (
        Program(command, move_time, notation or "a1", budget) as program,
        options.keeping_ready_rows(budget),
    ):
        sheet = matches.match(program, solver, opponent, games, side, budget)
    played = sheet.records()
    wins = sum(game["result"] == "win" for game in played)
    errors = sum(game["error"] is not None for game in played)
    lost = f" It lost {errors:,} by an error: see that column." * bool(errors)
    output.write(sheet._replace(shortfall=None))
    budget.listener.say(f"The program won {wins:,} of {counted(len(played), 'game')}.{lost}")
    if errors and not budget.is_cancelled:
        if sheet.shortfall:
            budget.listener.say(f"{sheet.shortfall}.")
        click.get_current_context().exit(ProgramError.exit_status)
    if sheet.shortfall:
        raise sheet.shortfall
