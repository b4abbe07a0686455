"""The commands that answer or draw a path, or answer a sheet of paths."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from holdline_cli._analysis.perft import LEGAL_MOVES
from holdline_cli._analysis.query import BEST_MOVE, DESCRIBE, MOVES, OUTCOME, ParsedPath
from holdline_cli._analysis.review import review_question
from holdline_cli._commands import options
from holdline_cli._commands.asking import ask
from holdline_cli._render.board import draw_board, list_hints
from holdline_cli._render.phrases import Hints
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError
from holdline_cli._support.machine import PLAIN_MEMORY

_asking = options.stacked(
    options.position,
    click.option(
        "--input",
        "input_",
        type=click.Path(allow_dash=True, readable=False),
        metavar="FILE",
        help="Answer every row of this sheet; - is standard input.",
    ),
    click.option("--column", metavar="NAME", help="The sheet's column of paths."),
    click.option("--encoding", metavar="NAME", help="The sheet's encoding, such as cp1250."),
    click.option("--delimiter", metavar="CHAR", help="What is between cells: ';', tab, none..."),
    click.option("--header-row", type=int, metavar="N", help="The header's row; 0 is none."),
    click.option("--move-per-row", is_flag=True, help="The rows are the moves of one game."),
    click.option("--game-column", metavar="NAME", help="The column that tells such games apart."),
    click.option("--keep", metavar="A,B", help="Carry on only these of the sheet's columns."),
    options.notation,
    options.output,
)
_query_options = options.stacked(_asking, options.answering_solver)


@click.command()
@_query_options
def outcome(**given: Any) -> None:
    """Say who wins from a path, and in how many moves.

    \b
    Examples:
      holdline outcome --path "a1-d4 d4-d2"
      holdline outcome --input games.csv -o answers.xlsx
    """
    ask(OUTCOME, **given)


@click.command()
@_query_options
def best_move(**given: Any) -> None:
    """Give the best move, and a line of play to the end.

    The line is perfect play wherever its row has a moves_left. Without a table, that is with 36
    dots or fewer in reach, or with --exact.

    \b
    Examples:
      holdline best-move --path a1-b1
      holdline best-move --size 7x7 --path "a4-g4 a4-a7"
    """
    ask(BEST_MOVE, **given)


@click.command()
@click.option("--legal", is_flag=True, help="Only list them, by the rules alone.")
@_query_options
def moves(legal: bool, **given: Any) -> None:
    """List every legal move, best first.

    \b
    Examples:
      holdline moves --path "a1-d4 d4-d2"
      holdline moves --legal --size 8x8 --path a1-h8
    """
    ask(LEGAL_MOVES if legal else MOVES, **given)


@click.command()
@click.option("--summary", is_flag=True, help="One row for each game.")
@click.option(
    "--players",
    metavar="A,B",
    help="One row for each player in these two columns of --input. A moved first.",
)
@click.option(
    "--keep-legal", is_flag=True, help="Review a game of --input up to its first illegal move."
)
@options.picture("--plot", help="Also draw a page for each game, to print: PDF, or PNG or SVG.")
@_query_options
def review(summary: bool, players: str | None, **given: Any) -> None:
    """Go through a game and explain each blunder.

    \b
    Examples:
      holdline review --path "a3-c1 c1-c4 c4-d4 a3-a4 d4-d2"
      holdline review --input games.csv --summary
      holdline review --input games.csv --keep-legal --plot marked.pdf
    """
    if players is not None and given["input_"] is None:
        raise OptionError("--players names columns of --input, which was not given")
    if given["picture"]:
        given["solver"].reserve(options.memory_for_picture())
    ask(review_question(summary, players, given["keep"]), players=players, **given)


@click.command()
@_asking
@options.solver(options.table)
def describe(**given: Any) -> None:
    """Give a position's diagram, class, regions and key in a table.

    \b
    Examples:
      holdline describe --path "a1-d4 d4-d2"
      holdline describe --diagram "E../.../ooo/..E" --rules normal
    """
    ask(DESCRIBE, **given)


@click.command()
@options.position
@click.option(
    "--hints", "with_hints", is_flag=True, help="Mark each legal move as a win or a loss."
)
@options.picture("-o", "--output", "--plot", help="Write a picture: PNG, SVG or PDF.")
@options.ascii_only
@options.notation
@options.answering_solver
def show(
    solver: Solver,
    budget: Budget,
    path: str | None,
    with_hints: bool,
    picture: Path | None,
    ascii_only: bool,
    notation: str | None,
) -> None:
    """Draw the board, in the terminal or as a picture.

    \b
    Examples:
      holdline show --path "a1-d4 d4-d2"
      holdline show --path "a1-d4 d4-d2" --hints --plot lesson.png
    """
    asked = ParsedPath.told(path, solver.start, notation, in_kind=True, listener=budget.listener)
    position, hints = asked.position, {}
    if picture:
        boards = len(position.legal_moves) if with_hints and not position.ends else 1
        solver.reserve(options.memory_for_picture(boards))
    if with_hints:
        with options.keeping_ready_rows(budget):
            hints = MOVES.ask(solver, asked, budget)
    if picture:
        _save_picture(solver, asked, hints, picture)
    else:
        style = options.terminal_style(asked.notation, ascii_only)
        hinted = list_hints(position, hints, asked.notation)
        click.echo(draw_board(position, style) + hinted, nl=False)
    if shortfall := MOVES.sheet(asked, hints).shortfall:
        raise shortfall


def _save_picture(solver: Solver, asked: ParsedPath, hints: Hints, picture: Path) -> None:
    solver.resources.spare_memory(PLAIN_MEMORY / 2, "this picture")  # which needs no Arrow
    from holdline_cli._render.canvas import save
    from holdline_cli._render.charts import board_picture, openings_chart

    if hints and not asked.position.ends:
        # First lines lie on top of each other, so each gets a board of its own.
        save(
            partial(openings_chart, asked.position, hints, asked.notation, "every opening"), picture
        )
    else:
        save(partial(board_picture, asked.position, asked.notation, hints), picture)
