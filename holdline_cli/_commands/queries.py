"""The commands that answer a path, or a sheet of paths."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from holdline_cli._analysis import questions
from holdline_cli._analysis.doubts import warn_of_move_order
from holdline_cli._analysis.questions import Answer, Asked, Question, read_asked, sheet_of
from holdline_cli._analysis.source import Source
from holdline_cli._commands import options
from holdline_cli._commands.options import Output
from holdline_cli._game.history import extended
from holdline_cli._game.parsing import is_path, parse_path
from holdline_cli._render.board import Style, draw_board
from holdline_cli._render.words import decision_of, state_of
from holdline_cli._support.errors import OptionError
from holdline_cli._support.progress import say
from holdline_cli._support.text import counted

_query_options = options.stacked(
    options.path,
    click.option(
        "--input",
        "input_",
        type=click.Path(allow_dash=True, readable=False),
        metavar="FILE",
        help="Answer every row of this sheet; - is standard input.",
    ),
    click.option("--column", metavar="NAME", help="The sheet's column of paths."),
    options.notation,
    options.output,
    options.answering_source,
)


@click.command()
@_query_options
def outcome(**given: Any) -> None:
    """Say who wins from a path, and in how many moves.

    \b
    Examples:
      holdline outcome --path "a1-d4 d4-d2"
      holdline outcome --input games.csv -o answers.xlsx
    """
    _run(questions.OUTCOME, **given)


@click.command()
@_query_options
def best_move(**given: Any) -> None:
    """Give the best move, and perfect play to the end.

    \b
    Examples:
      holdline best-move --path a1-b1
      holdline best-move --size 7x7 --path "a4-g4 a4-a7"
    """
    _run(questions.BEST_MOVE, **given)


@click.command()
@_query_options
def moves(**given: Any) -> None:
    """List every legal move, best first.

    \b
    Example:
      holdline moves --path "a1-d4 d4-d2"
    """
    _run(questions.MOVES, **given)


@click.command()
@_query_options
def review(**given: Any) -> None:
    """Go through a game and mark each blunder.

    \b
    Example:
      holdline review --path "a3-c1 c1-c4 c4-d4 a3-a4 d4-d2"
    """
    _run(questions.REVIEW, **given)


def _run(
    question: Question,
    source: Source,
    output: Output,
    path: str | None,
    input_: str | None,
    column: str | None,
    notation: str | None,
) -> None:
    read = partial(
        read_asked, variant=source.variant, notation=notation, as_typed=output.format == "text"
    )
    if input_ is not None and path is not None:
        raise OptionError("give --path or --input, not both")
    if input_ is not None:
        _answer_sheet(question, source, output, input_, column, read)
    elif column is not None:
        raise OptionError("--column names a column of --input, which was not given")
    else:
        asked = read(path or "")
        warn_of_move_order(question, [path or ""])
        _write_answer(question, asked, question.ask(source.oracle, asked), output)


def _write_answer(question: Question, asked: Asked, answers: list[Answer], output: Output) -> None:
    history, above, below = asked.history, "", ""
    if question is questions.BEST_MOVE and output.format == "text":
        style = Style(asked.notation) if output.file else options.terminal_style(asked.notation)
        best = parse_path(str(answers[0]["best_move"] or ""))
        played = extended(history, best, asked.notation).moves[len(history.moves) :]
        above = draw_board(history, style, *played) + "\n"
    elif question is questions.REVIEW:
        below = f"\n{decision_of(history, answers)}\n"
    elif question is questions.MOVES and not answers:
        say(state_of(history))
    output.write(sheet_of(question.names, answers, history.variant), above, below)


def _answer_sheet(
    question: Question,
    source: Source,
    output: Output,
    file: str,
    column: str | None,
    read: Callable[[str], Asked],
) -> None:
    from holdline_cli._analysis.batches import BatchRun
    from holdline_cli._sheets.path_cells import path_reader
    from holdline_cli._sheets.reading import open_sheet

    in_place = output.file is not None and os.path.realpath(output.file) == os.path.realpath(file)
    with open_sheet(file, column, is_path, will_be_replaced=in_place) as given:
        batch = BatchRun(source, question, given.sheet, path_reader(given, column), read)
        output.write(batch.sheet)
    if batch.failures:
        say(f"{counted(batch.failures, 'row')} had no answer: see the `error` column.")
        click.get_current_context().exit(batch.exit_status)
