"""The commands that list or count the whole game."""

from functools import partial
from pathlib import Path

import click

from holdline_cli._analysis import perft as rules_alone
from holdline_cli._analysis import query as questions
from holdline_cli._analysis.query import ParsedPath
from holdline_cli._analysis.report import KINDS_OF_STATS
from holdline_cli._commands import options
from holdline_cli._commands.options import Output
from holdline_cli._render.phrases import state_of
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError

_table_options = options.stacked(options.output, options.solver(options.table))


@click.command()
@click.option("--distinct", is_flag=True, help="Only one of each group of turns and mirrors.")
@options.diagram
@options.picture("--plot", help="Also draw the distinct openings, as PNG, SVG or PDF.")
@options.notation
@options.output
@options.answering_solver
def openings(
    solver: Solver,
    budget: Budget,
    output: Output,
    distinct: bool,
    picture: Path | None,
    notation: str | None,
) -> None:
    """List the first lines, and who wins after each.

    \b
    Examples:
      holdline openings --distinct --plot openings.png
      holdline openings --size 7x4 --time-limit 600
    """
    start, notation = solver.start, notation or "a1"
    if picture:
        standard = set(map(start.starting_board.standard_opening, start.legal_moves))
        solver.reserve(options.memory_for_picture(len(standard)))
    with options.keeping_ready_rows(budget):
        found = questions.MOVES.ask(solver, ParsedPath(start), budget)
    sheet = questions.openings_sheet(found, start, distinct, notation)
    if start.is_over:
        budget.listener.say(state_of(start) + f" So {picture} was not written." * bool(picture))
    elif picture:
        from holdline_cli._render.canvas import save
        from holdline_cli._render.charts import openings_chart

        drawn = questions.distinct_openings(found, start)
        save(partial(openings_chart, start, drawn, notation, "the distinct openings"), picture)
    output.write(sheet)


@click.command()
@click.option(
    "--by",
    type=click.Choice(KINDS_OF_STATS),
    help="Only this kind of row. Each kind counts the whole game.",
)
@options.picture("--plot", help="Also draw the counts, as PNG, SVG or PDF.")
@_table_options
def stats(
    solver: Solver, budget: Budget, output: Output, by: str | None, picture: Path | None
) -> None:
    """Count positions, wins and games.

    A position counts once for each sequence of moves that reaches it. On boards past 25 dots,
    counting by move number stops at the --memory cap, which is 1GB unless you set it.

    \b
    Examples:
      holdline stats --plot stats.png
      holdline stats --by move_number
    """
    from holdline_cli._analysis.stats import only, stats

    sheet = stats(solver, budget)
    if picture:  # drawn in the memory that counting has given back
        from holdline_cli._render.canvas import save
        from holdline_cli._render.charts import stats_chart

        save(partial(stats_chart, solver.variant, sheet), picture)
    output.write(only(sheet, by))


@click.command()
@click.option("--depth", type=int, required=True, metavar="N", help="Count 1 to N more moves.")
@click.option("--by-move", is_flag=True, help="Count N moves only, split by the next move.")
@options.position
@options.notation
@options.output
@options.solver(options.time_limit(options.SECONDS_TO_SEARCH))
def count(
    solver: Solver,
    budget: Budget,
    output: Output,
    depth: int,
    by_move: bool,
    path: str | None,
    notation: str | None,
) -> None:
    """Count sequences of moves, to check your own rules against.

    \b
    Examples:
      holdline count --depth 3
      holdline count --size 8x8 --path a1-h8 --depth 2 --by-move
    """
    asked = ParsedPath.told(path, solver.start, notation, output.format == "text", budget.listener)
    with options.keeping_ready_rows(budget):
        sheet = rules_alone.count(asked, depth, by_move, solver.resources, budget)
    output.write(sheet)


@click.command()
@click.option("--depth", type=int, metavar="N", help="Every sequence of 1 to N moves.")
@click.option("--all", "everything", is_flag=True, help="Every distinct position.")
@click.option("--classes", is_flag=True, help="One path for each row of the table.")
@click.option("--moves-left", type=int, metavar="K", help="Only the classes with so many.")
@click.option("--yes", is_flag=True, help="Go ahead with more than ten million rows.")
@options.notation
@_table_options
def export(
    solver: Solver,
    budget: Budget,
    output: Output,
    depth: int | None,
    everything: bool,
    classes: bool,
    moves_left: int | None,
    yes: bool,
    notation: str | None,
) -> None:
    """Write many positions with their answers.

    \b
    Examples:
      holdline export --depth 2 -o two-moves.xlsx
      holdline export --all --size 3x3 -o positions.csv
      holdline export --classes --moves-left 12
    """
    if everything + classes + (depth is not None) != 1:
        raise OptionError("give one of --classes, --depth N or --all")
    from holdline_cli._analysis.export import export

    output.write(export(solver, depth, classes, moves_left, notation or "a1", yes, budget))
