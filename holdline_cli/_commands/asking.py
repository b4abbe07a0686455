"""Putting a command's question to a path, or to a sheet of paths, and writing the rows."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from holdline_cli._analysis.perft import LEGAL_MOVES
from holdline_cli._analysis.query import BEST_MOVE, MOVES, OUTCOME, ParsedPath, Question
from holdline_cli._analysis.review import REVIEW
from holdline_cli._commands import options
from holdline_cli._commands.options import Output
from holdline_cli._game.notation import Move
from holdline_cli._render.board import draw_board
from holdline_cli._render.phrases import review_caveats, review_summary, state_of
from holdline_cli._render.picture_files import check_pages
from holdline_cli._sheets.cells import option_for
from holdline_cli._solver.answer import Answer
from holdline_cli._solver.lengths import lacks_length
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import listed

if TYPE_CHECKING:
    from holdline_cli._sheets.inputs import InputSheet


def ask(
    question: Question[Any],
    solver: Solver,
    budget: Budget,
    output: Output,
    path: str | None,
    input_: str | None,
    notation: str | None,
    players: str | None = None,
    picture: Path | None = None,
    **about_input: Any,
) -> None:
    in_kind = output.format == "text"
    if input_ is None:
        for name, value in about_input.items():
            if value is not None and value is not False:
                raise OptionError(f"{option_for(name)} is about --input, which was not given")
        asked = ParsedPath.told(path, solver.start, notation, in_kind, budget.listener)
        _answer_path(question, solver, budget, output, asked, picture)
        return
    if path is not None:
        raise OptionError("give --path or --input, not both")
    from holdline_cli._analysis.batch import AnsweredSheet
    from holdline_cli._analysis.players import players_sheet
    from holdline_cli._analysis.review import games_to_mark, marked_games
    from holdline_cli._sheets.inputs import ReadOptions
    from holdline_cli._sheets.load import read_sheet

    keep, keep_legal = about_input.pop("keep"), about_input.pop("keep_legal", False)
    read = partial(ParsedPath.read, notation=notation, in_kind=in_kind, keep_legal=keep_legal)
    choices = ReadOptions(**about_input).checked()
    given = read_sheet(input_, choices, solver.resources.room(), budget.listener)
    if output.file and options.is_input(output.file, input_):
        left_out = ["games"] * (players is not None) + ["other columns"] * (keep is not None)
        _check_nothing_is_lost(given, output, left_out)
        if question.is_solved:
            # If none fits in the memory, the input is left alone.
            solver.locator.source(budget, solver.start)
        output = output._replace(dialect=given.dialect)
    if picture:
        check_pages(picture, games_to_mark(given))
    asked_for = click.get_current_context().params
    # A file must never lose rows: it may be the input by another way, such as a pipe.
    to_file = output.file is not None
    answered = AnsweredSheet(
        solver, question, given, asked_for, read, budget, to_file, bool(picture)
    )
    with options.keeping_ready_rows(budget):
        if players is None:
            output.write(answered.sheet(keep))
        else:
            output.write(players_sheet(answered, given, players, budget))
    status = answered.report(has_errors=players is None)
    if picture and not budget.is_cancelled:
        from holdline_cli._render.review_pages import save_reviews

        save_reviews(marked_games(answered, given, keep), picture, budget.listener)
    click.get_current_context().exit(status)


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
    question: Question[Any],
    solver: Solver,
    budget: Budget,
    output: Output,
    asked: ParsedPath,
    picture: Path | None,
) -> None:
    position, notation = asked.position, asked.notation
    above = below = ""
    draws_best = question is BEST_MOVE and output.format == "text"
    with options.keeping_ready_rows(budget):
        is_drawn = draws_best and not output.file and _draw_at_once(solver, budget, output, asked)
        found = question.ask(solver, asked, budget)
    if draws_best and not is_drawn:
        answer, line = found
        above = _best_move_drawing(output, asked, answer, next(iter(line.moves), None))
    if question is REVIEW:
        below = "\n".join(["", *review_summary(position, found, notation), ""])
        for caveat in review_caveats(found) if output.format != "text" else ():
            budget.listener.say(caveat)
    elif question in (MOVES, LEGAL_MOVES) and position.is_over:
        budget.listener.say(state_of(position))
    if picture and not budget.is_cancelled:
        from holdline_cli._analysis.review import marked_path
        from holdline_cli._render.review_pages import save_reviews

        save_reviews(marked_path(asked, found), picture, budget.listener)
    output.write(question.sheet(asked, found)._replace(above=above, below=below))


def _draw_at_once(solver: Solver, budget: Budget, output: Output, asked: ParsedPath) -> bool:
    """The row's `line` can take far longer than its first move. A length may change that move."""
    with budget.winners_only():
        answer = OUTCOME.ask(solver, asked, budget)
    if lacks_length(asked.position, answer, budget):
        return False
    move = solver.best_move(asked.position, budget)
    click.echo(_best_move_drawing(output, asked, answer, move), nl=False)
    return True


def _best_move_drawing(output: Output, asked: ParsedPath, answer: Answer, move: Move | None) -> str:
    return draw_board(asked.position, output.style(asked.notation), move and (answer, move)) + "\n"
