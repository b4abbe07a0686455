"""The commands that teach the win."""

from pathlib import Path

import click

from holdline_cli._analysis import puzzles as lessons
from holdline_cli._analysis.query import ParsedPath
from holdline_cli._commands import options
from holdline_cli._commands.options import Output
from holdline_cli._render.phrases import playbook_outline, playbook_rule, playbook_title, state_of
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError

_MOST_BOARDS = 2000


@click.command()
@options.position
@options.picture("--plot", help="Also draw the boards, to print: PDF, or else PNG or SVG.")
@click.option("--yes", is_flag=True, help="Go ahead with more than 100,000 rows.")
@options.notation
@options.output
@options.answering_solver
def strategy(
    solver: Solver,
    budget: Budget,
    output: Output,
    path: str | None,
    picture: Path | None,
    yes: bool,
    notation: str | None,
) -> None:
    """Write the winner's playbook: an answer to every reply.

    \b
    Examples:
      holdline strategy --plot playbook.pdf
      holdline strategy --path a1-a4
    """
    asked = ParsedPath.told(path, solver.start, notation, output.format == "text", budget.listener)
    if picture:
        solver.reserve(options.memory_for_picture())
    book = lessons.playbook(solver, asked.position, yes, budget)
    if picture and book.rows > _MOST_BOARDS:
        raise OptionError(
            f"this playbook has {book.rows:,} rows, and --plot draws at most {_MOST_BOARDS:,}"
        )
    if asked.position.is_over:
        budget.listener.say(state_of(asked.position))
    elif output.format != "text" or output.file:
        budget.listener.say(f"This is {playbook_title(book)}.{playbook_rule(book)}")
    if picture:
        from holdline_cli._render.canvas import save_pages
        from holdline_cli._render.handouts import playbook_pages

        save_pages(playbook_pages(book, asked.notation), picture, budget.listener)
    sheet = lessons.playbook_sheet(book, asked.notation)
    output.write(sheet._replace(outline=playbook_outline(book, asked.notation)))


@click.command()
@click.option(
    "--count", type=int, default=lessons.PUZZLES, show_default=True, metavar="N", help="How many."
)
@click.option(
    "--moves-left",
    type=int,
    metavar="K",
    help="The difficulty: 2, 4, 6... or 1, 3, 5... under normal rules.  [default: any]",
)
@click.option("--seed", type=int, metavar="N", help="Repeat a set of puzzles.")
@options.diagram
@options.picture("--plot", help="Also draw a handout and its answers: PDF, or else PNG or SVG.")
@options.notation
@options.output
@options.answering_solver
def puzzles(
    solver: Solver,
    budget: Budget,
    output: Output,
    count: int,
    moves_left: int | None,
    seed: int | None,
    picture: Path | None,
    notation: str | None,
) -> None:
    """Find positions in which only one move wins.

    \b
    Examples:
      holdline puzzles --count 6 --moves-left 4 --plot handout.pdf
      holdline puzzles --size 5x4 --seed 1
    """
    if picture:
        solver.reserve(options.memory_for_picture())
    chosen_seed = lessons.chosen_seed(seed)
    found, stopped_by = lessons.puzzles(solver, count, moves_left, chosen_seed, budget)
    if found and seed is None:
        budget.listener.say(f"For the same puzzles again, add --seed {chosen_seed}.")
    if picture:
        from holdline_cli._render.canvas import save_pages
        from holdline_cli._render.handouts import puzzle_pages

        length = f" --moves-left {moves_left}" if moves_left else ""
        recipe = f"{solver.variant.options} --count {count}{length} --seed {chosen_seed}"
        recipe += f' --diagram "{solver.start.diagram}"' * bool(solver.start.diagram)
        save_pages(puzzle_pages(found, recipe, notation or "a1"), picture, budget.listener)
    output.write(lessons.puzzles_sheet(found, solver.start, notation or "a1", stopped_by))
