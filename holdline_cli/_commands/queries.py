"""The commands that answer or draw a path, or answer a sheet of paths."""

from pathlib import Path
from typing import Any

import click

from holdline_cli._analysis import query
from holdline_cli._analysis import review as reviewing
from holdline_cli._analysis.question import Games
from holdline_cli._analysis.session import Session
from holdline_cli._commands import options
from holdline_cli._commands.options import ODD_SHEET, SHEET, option_in
from holdline_cli._sheets.cells import option_for
from holdline_cli._sheets.inputs import ReadOptions, SheetRequest
from holdline_cli._support.errors import OptionError

_path_or_sheet = options.stacked(
    options.position,
    option_in(
        SHEET,
        "--input",
        "input_",
        type=click.Path(allow_dash=True, readable=False),
        metavar="FILE",
        help="Answer every row of this CSV, xlsx, JSON or Parquet file. - is standard input.",
    ),
    option_in(SHEET, "--keep", metavar="A,B", help="Copy only these columns to the answer."),
    option_in(ODD_SHEET, "--column", metavar="NAME", help="The column that holds the paths."),
    option_in(ODD_SHEET, "--encoding", metavar="NAME", help="Its encoding, such as cp1250."),
    option_in(
        ODD_SHEET, "--delimiter", metavar="CHAR", help="What is between cells: ';', tab, none..."
    ),
    option_in(
        ODD_SHEET, "--header-row", type=int, metavar="N", help="The header's row, or 0 for none."
    ),
    option_in(ODD_SHEET, "--move-per-row", is_flag=True, help="Each row is one move of a game."),
    option_in(
        ODD_SHEET,
        "--game-column",
        metavar="NAME",
        help="With --move-per-row, the column that says which game a move is from.",
    ),
    options.notation,
    options.rows,
)


def _games(session: Session, path: str | None, input_: str | None, **about_input: Any) -> Games:
    """The path of --path, or the sheet of --input. `about_input` is --keep and `ReadOptions`."""
    if input_ is None:
        for name, value in about_input.items():
            if value is not None and value is not False:
                raise OptionError(f"{option_for(name)} is about --input, which was not given")
        return session.parse_path(path)
    if path is not None:
        raise OptionError("give --path or --input, not both")
    keep = about_input.pop("keep")
    return SheetRequest(input_, ReadOptions(**about_input), keep)


@options.command
@_path_or_sheet
@options.with_answering_session
def outcome(session: Session, **given: Any) -> None:
    """Say who wins from a path, and in how many moves.

    \b
    Examples:
      holdline outcome --path "a1-d4 d4-d2"
      holdline outcome --input games.csv -o answers.xlsx
    """
    options.write(session, query.outcome(session, _games(session, **given)))


@options.command
@_path_or_sheet
@options.with_answering_session
def best_move(session: Session, **given: Any) -> None:
    """Give the best move, and a line of play to the end.

    \b
    Examples:
      holdline best-move --path a1-b1
      holdline best-move --size 7x7 --path "a4-g4 a4-a7"
    """
    options.write(session, query.best_move(session, _games(session, **given)))


@options.command
@click.option("--legal", is_flag=True, help="Only list the moves, and do not solve them.")
@options.odds
@_path_or_sheet
@options.with_answering_session
def moves(session: Session, legal: bool, odds: bool, **given: Any) -> None:
    """List every legal move, best first.

    \b
    Examples:
      holdline moves --path "a1-d4 d4-d2"
      holdline moves --path a1-d4 --odds
      holdline moves --legal --size 8x8 --path a1-h8
    """
    options.write(session, query.moves(session, _games(session, **given), legal=legal, odds=odds))


@options.command
@click.option("--summary", is_flag=True, help="Give one row for each game, not for each move.")
@options.plot("Also draw a page for each game, to print: PDF, or else PNG or SVG.")
@_path_or_sheet
@option_in(
    SHEET,
    "--players",
    metavar="A,B",
    help="Give one row for each player. Column A names who moved first, and B who moved second.",
)
@option_in(SHEET, "--keep-legal", is_flag=True, help="Review a game up to its first illegal move.")
@options.with_answering_session
def review(
    session: Session,
    summary: bool,
    players: str | None,
    keep_legal: bool,
    plot: Path | None,
    **given: Any,
) -> None:
    """Go through a game and explain each blunder.

    \b
    Examples:
      holdline review --path "a3-c1 c1-c4 c4-d4 a3-a4 d4-d2"
      holdline review --input games.csv --summary
      holdline review --input games.csv --keep-legal --plot marked.pdf
    """
    games = _games(session, **given)
    report = reviewing.review(
        session, games, summary=summary, players=players, keep_legal=keep_legal, plot=plot
    )
    options.write(session, report)


@options.command
@_path_or_sheet
@options.with_session(options.table)
def describe(session: Session, **given: Any) -> None:
    """Turn a path into a diagram, and show what the position is made of.

    \b
    Examples:
      holdline describe --path "a1-d4 d4-d2"
      holdline describe --diagram "E../.../ooo/..E" --rules normal
    """
    options.write(session, query.describe(session, _games(session, **given)))


@options.command
@options.position
@click.option("--hints", is_flag=True, help="Mark each legal move as a win or a loss.")
@click.option(
    "-o",
    "--output",
    "--plot",
    "plot",
    type=options.FILE,
    metavar="FILE",
    help="Write a picture: PNG, SVG or PDF.",
)
@options.ascii_only
@options.notation
@options.with_answering_session
def show(session: Session, path: str | None, hints: bool, plot: Path | None) -> None:
    """Draw the board, in the terminal or as a picture.

    \b
    Examples:
      holdline show --path "a1-d4 d4-d2"
      holdline show --path "a1-d4 d4-d2" --hints --plot lesson.png
    """
    board, report = query.show(session, session.parse_path(path), hints=hints, plot=plot)
    if not plot:
        click.echo(board.text(session.board_style(board.notation)), nl=False)
    options.finish(session, report)
