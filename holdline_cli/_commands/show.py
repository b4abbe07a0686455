"""The command that draws a position."""

from pathlib import Path

import click

from holdline_cli._analysis.questions import ranked_moves, read_asked
from holdline_cli._analysis.source import Source
from holdline_cli._commands import options
from holdline_cli._game.history import History
from holdline_cli._render.board import draw_board, list_hints
from holdline_cli._render.words import Hint


@click.command()
@options.path
@click.option(
    "--hints", "with_hints", is_flag=True, help="Mark each legal move as a win or a loss."
)
@options.picture("-o", "--output", help="Write a picture: PNG, SVG or PDF.")
@options.ascii_only
@options.notation
@options.answering_source
def show(
    source: Source,
    path: str | None,
    with_hints: bool,
    output: Path | None,
    ascii_only: bool,
    notation: str | None,
) -> None:
    """Draw the board, in the terminal or as a picture.

    \b
    Examples:
      holdline show --path "a1-d4 d4-d2"
      holdline show --path "a1-d4 d4-d2" --hints -o lesson.png
    """
    history, notation = read_asked(path or "", source.variant, notation, as_typed=True)
    hints = hints_for(source, history) if with_hints else []
    if output is None:
        board = draw_board(history, options.terminal_style(notation, ascii_only))
        click.echo(board + list_hints(hints, notation), nl=False)
        return
    from holdline_cli._render import canvas, charts, picture

    if hints and not history.moves:
        # First lines lie on top of each other, so each gets a board of its own.
        canvas.save(charts.openings_chart(source.variant, hints, notation, "every opening"), output)
    else:
        canvas.save(picture.board_picture(history, notation, hints), output)


def hints_for(source: Source, history: History) -> list[Hint]:
    """Each legal move, best first."""
    source.oracle.begin_question()
    (verdicts,) = ranked_moves(source.oracle, [history])
    return [Hint(move, not after.mover_wins, after.moves_left) for move, after in verdicts.items()]
