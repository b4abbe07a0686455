"""The commands that answer or draw a path, or answer a sheet of paths."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from holdline_cli._commands import options
from holdline_cli._commands.options import Output
from holdline_cli._game.notation import Move
from holdline_cli._render.board import Style, draw_board, list_hints
from holdline_cli._render.phrases import Hints, review_caveats, review_summary, state_of
from holdline_cli._reports.description import DESCRIBE
from holdline_cli._reports.questions import BEST_MOVE, MOVES, OUTCOME, Asked, Question
from holdline_cli._reports.reviews import ORDER_OF_MOVES_UNKNOWN, REVIEW, review_question
from holdline_cli._reports.rules_alone import LEGAL_MOVES
from holdline_cli._solver.answer import Answer
from holdline_cli._solver.lengths import lacks_length
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.column_names import option_for
from holdline_cli._support.errors import OptionError
from holdline_cli._support.files import is_same_file
from holdline_cli._support.machine import PLAIN_MEMORY
from holdline_cli._support.text import listed

if TYPE_CHECKING:
    from holdline_cli._support.inputs import InputSheet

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
    _run(OUTCOME, **given)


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
    _run(BEST_MOVE, **given)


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
    _run(LEGAL_MOVES if legal else MOVES, **given)


@click.command()
@click.option("--summary", is_flag=True, help="One row for each game.")
@click.option(
    "--players",
    metavar="A,B",
    help="One row for each player in these two columns of --input. A moved first.",
)
@_query_options
def review(summary: bool, players: str | None, **given: Any) -> None:
    """Go through a game and explain each blunder.

    \b
    Examples:
      holdline review --path "a3-c1 c1-c4 c4-d4 a3-a4 d4-d2"
      holdline review --input games.csv --summary
    """
    if players is not None and given["input_"] is None:
        raise OptionError("--players names columns of --input, which was not given")
    _run(review_question(summary, players, given["keep"]), players=players, **given)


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
    _run(DESCRIBE, **given)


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
    asked, hints = Asked.read(path or "", solver.start, notation, in_kind=True), {}
    position = asked.position
    if asked.doubt:
        budget.listener.say(asked.doubt)
    if picture:
        boards = len(position.legal_moves) if with_hints and not position.ends else 1
        solver.reserve(options.memory_for_picture(boards))
    if with_hints:
        with options.keeping_ready_rows(budget):
            hints = MOVES.ask(solver, position, budget)
    if picture:
        _save_picture(solver, asked, hints, picture)
    else:
        style = options.terminal_style(asked.notation, ascii_only)
        hinted = list_hints(position, hints, asked.notation)
        click.echo(draw_board(position, style) + hinted, nl=False)
    if shortfall := MOVES.sheet(asked, hints).shortfall:
        raise shortfall


def _save_picture(solver: Solver, asked: Asked, hints: Hints, picture: Path) -> None:
    solver.resources.spare_memory(PLAIN_MEMORY / 2, "this picture")  # which needs no Arrow
    from holdline_cli._render.canvas import save
    from holdline_cli._render.charts import openings_chart
    from holdline_cli._render.picture import board_picture

    if hints and not asked.position.ends:
        # First lines lie on top of each other, so each gets a board of its own.
        save(openings_chart(asked.position, hints, asked.notation, "every opening"), picture)
    else:
        save(board_picture(asked.position, asked.notation, hints), picture)


def _run(
    question: Question[Any],
    solver: Solver,
    budget: Budget,
    output: Output,
    path: str | None,
    input_: str | None,
    notation: str | None,
    players: str | None = None,
    **about_input: Any,
) -> None:
    read = partial(Asked.read, notation=notation, in_kind=output.format == "text")
    if input_ is None:
        for name, value in about_input.items():
            if value is not None and value is not False:
                raise OptionError(f"{option_for(name)} is about --input, which was not given")
        _answer_path(question, solver, budget, output, read(path or "", solver.start))
        return
    if path is not None:
        raise OptionError("give --path or --input, not both")
    from holdline_cli._finding.choices import Choices
    from holdline_cli._loading import read_sheet
    from holdline_cli._reports.batch.answered_sheet import AnsweredSheet
    from holdline_cli._reports.batch.player_totals import players_sheet

    keep = about_input.pop("keep")
    choices = Choices(**about_input).checked()
    given = read_sheet(input_, choices, solver.resources.room(), budget.listener)
    if output.file and is_same_file(output.file, "/dev/stdin" if input_ == "-" else input_):
        left_out = ["games"] * (players is not None) + ["other columns"] * (keep is not None)
        _check_nothing_is_lost(given, output, left_out)
        if question.is_solved:
            # If none fits in the memory, the input is left alone.
            solver.locator.source(budget, solver.start)
        output = output._replace(dialect=given.dialect)
    asked_for = click.get_current_context().params
    # A file must never lose rows: it may be the input by another way, such as a pipe.
    to_file = output.file is not None
    answered = AnsweredSheet(solver, question, given, asked_for, read, budget, to_file)
    with options.keeping_ready_rows(budget):
        if players is None:
            output.write(answered.sheet(keep))
        else:
            output.write(players_sheet(answered, given, players, budget))
    click.get_current_context().exit(answered.report(has_errors=players is None))


def _check_nothing_is_lost(given: "InputSheet", output: Output, left_out: list[str]) -> None:
    """For answers that take their input's place. Only CSV and TSV go back in any encoding."""
    losses = [*left_out, *given.losses]
    if output.format not in ("csv", "tsv") and not given.dialect.encoding.startswith("utf"):
        losses.append("encoding")
    if output.format == "text":
        losses.append("paths, as text does not read back")
    if losses:
        raise OptionError(
            f"writing the answers over {output.file} would lose its {listed(losses)}: "
            "name another file with -o"
        )


def _answer_path(
    question: Question[Any], solver: Solver, budget: Budget, output: Output, asked: Asked
) -> None:
    (position, notation, lists_dots, doubt), above, below = asked, "", ""
    if doubt:
        budget.listener.say(doubt)
    if question.heeds_order and lists_dots:
        budget.listener.say(ORDER_OF_MOVES_UNKNOWN)
    draws_best = question is BEST_MOVE and output.format == "text"
    with options.keeping_ready_rows(budget):
        is_drawn = draws_best and not output.file and _draw_at_once(solver, budget, output, asked)
        found = question.ask(solver, position, budget)
    if draws_best and not is_drawn:
        answer, line = found
        above = _best_move_drawing(output, asked, answer, next(iter(line.moves), None))
    if question is REVIEW:
        below = "\n".join(["", *review_summary(position, found, notation), ""])
        for caveat in review_caveats(found) if output.format != "text" else ():
            budget.listener.say(caveat)
    elif question in (MOVES, LEGAL_MOVES) and position.is_over:
        budget.listener.say(state_of(position))
    output.write(question.sheet(asked, found)._replace(above=above, below=below))


def _draw_at_once(solver: Solver, budget: Budget, output: Output, asked: Asked) -> bool:
    """The row's `line` can take far longer than its first move. A length may change that move."""
    with budget.winners_only():
        answer = OUTCOME.ask(solver, asked.position, budget)
    if lacks_length(asked.position, answer, budget):
        return False
    move = solver.best_move(asked.position, budget)
    click.echo(_best_move_drawing(output, asked, answer, move), nl=False)
    return True


def _best_move_drawing(output: Output, asked: Asked, answer: Answer, move: Move | None) -> str:
    style = Style(asked.notation) if output.file else options.terminal_style(asked.notation)
    return draw_board(asked.position, style, move and (answer, move)) + "\n"
