"""The commands about a whole game: solving and proving it, studying it, and learning to win it."""

import functools
from pathlib import Path
from typing import Any

import click

from holdline_cli._analysis import export as exporting
from holdline_cli._analysis import playbook, query, tablebase
from holdline_cli._analysis import puzzles as puzzling
from holdline_cli._analysis.report import KINDS_OF_STATS
from holdline_cli._analysis.session import Session
from holdline_cli._commands import options
from holdline_cli._support.errors import OptionError


@options.command
@click.option("--diagram", hidden=True)  # so that it is refused with the reason
@options.parquet_output("table")
@options.with_session()
def solve(session: Session, output: Path | None) -> None:
    """Work through the whole game, and write a table of every outcome.

    A row is a class: all the positions that play alike. `export` writes a row for each position.

    Without -o, the table goes where the other commands find it. A solve that was stopped resumes
    when you run the same command again.

    \b
    Examples:
      holdline solve
      holdline solve --size 5x5 --rules normal -o 5x5.parquet
    """
    options.write(session, tablebase.solve(session, output))


@options.command
@options.position
@click.option(
    "--all-openings", is_flag=True, help="Give a row for each first line. A stopped run resumes."
)
@click.option("--scheduler", metavar="ADDRESS", help="Spread the work over this Dask cluster.")
@options.notation
@options.parquet_output("proof")
@options.with_session(
    click.option("--exact", is_flag=True, help="Also find moves_left, and the fastest win."),
    options.time_limit(None),
)
def prove(session: Session, path: str | None, all_openings: bool, **given: Any) -> None:
    """Find the winner by search, with a proof to check.

    \b
    Examples:
      holdline prove --size 7x7 -o 7x7-proof.parquet
      holdline prove --size 5x4 --all-openings
      holdline prove --size 6x6 --exact
    """
    if all_openings and path is not None:
        raise OptionError("give --path or --all-openings, not both")
    if all_openings:
        options.write(session, tablebase.prove_openings(session, **given))
    else:
        options.write(session, tablebase.prove(session, session.parse_path(path), **given))


def _file_is_table(function: options.Function) -> options.Function:
    @functools.wraps(function)
    def with_table(file: Path | None, table: Path | None, **given: Any) -> Any:
        if file and table:
            raise OptionError("give FILE or --table, not both")
        return function(table=file or table, **given)

    return with_table


@options.command
@click.argument("file", type=options.FILE, required=False)
@options.rows
@options.with_session(options.table, _file_is_table)
def verify(session: Session) -> None:
    """Check a table or a proof, for damage and for logic.

    Without FILE, it checks the stored table for the size and the rules.

    \b
    Example:
      holdline verify --size 4x4
    """
    options.write(session, tablebase.verify(session))


@options.command
@options.rows
@options.variant
def tables(format_: str | None, rows_file: Path | None, **game: Any) -> None:
    """List the stored tables, with their rules and files.

    They lie in $HOLDLINE_HOME, or else in your data folder. With --size, --rules or --max-length,
    only the table for that game is listed.

    \b
    Example:
      holdline tables
    """
    session = Session.open(**game, output=options.chosen_output(format_, rows_file))
    options.write(session, tablebase.tables(session))


@options.command
@click.option(
    "--distinct", is_flag=True, help="Leave out the rotations and reflections of each opening."
)
@options.odds
@options.diagram
@options.plot("Also draw the distinct openings, as PNG, SVG or PDF.")
@options.notation
@options.rows
@options.with_answering_session
def openings(session: Session, **given: Any) -> None:
    """List the first lines, and who wins after each.

    \b
    Examples:
      holdline openings --distinct --plot openings.png
      holdline openings --distinct --odds
      holdline openings --size 7x4 --time-limit 600
    """
    options.write(session, query.openings(session, **given))


@options.command
@click.option(
    "--by",
    type=click.Choice(KINDS_OF_STATS),
    help="Give only this kind of row, so that a column adds up to the whole game.",
)
@options.plot("Also draw the counts, as PNG, SVG or PDF.")
@options.rows
@options.with_session(options.table)
def stats(session: Session, **given: Any) -> None:
    """Count positions, wins and games.

    A position counts once for each sequence of moves that reaches it, so a share of the games is
    not a chance of winning. On 4x4 the first player wins 49.99% of the sequences, but 49.69% of
    games between random players, who draw a short sequence more often than a long one. For
    chances, use `holdline openings --odds`.

    On boards past 25 dots, counting by move number stops at the --memory cap, which is 1GB unless
    you set it.

    \b
    Examples:
      holdline stats --plot stats.png
      holdline stats --by move_number
    """
    from holdline_cli._analysis.stats import stats  # which loads the engine

    options.write(session, stats(session, **given))


@options.command
@click.option("--depth", type=int, metavar="N", help="Write every sequence of 1 to N moves.")
@click.option("--all", "everything", is_flag=True, help="Write every distinct position.")
@click.option(
    "--classes",
    is_flag=True,
    help="Write one position for each group of those that play alike: a row of the table.",
)
@click.option(
    "--moves-left",
    type=int,
    metavar="K",
    help="With --classes, keep only the positions where perfect play lasts K more moves.",
)
@click.option(
    "--sample",
    type=int,
    metavar="N",
    help="Write N positions from random games, on any board, each with every move that wins.",
)
@options.seed("With --sample, get the same positions each time.")
@click.option("--yes", is_flag=True, help="Go ahead with more than ten million rows.")
@options.notation
@options.rows
@options.with_session(options.table)
def export(session: Session, everything: bool, **given: Any) -> None:
    """Write many positions with their answers.

    \b
    Examples:
      holdline export --depth 2 -o two-moves.xlsx
      holdline export --all --size 3x3 -o positions.csv
      holdline export --classes --moves-left 12
      holdline export --sample 1000 --seed 1 -o labelled.csv
    """
    numbers = sum(given[name] is not None for name in ("depth", "sample"))
    if everything + given["classes"] + numbers != 1:
        raise OptionError("give one of --sample N, --classes, --depth N or --all")
    options.write(session, exporting.export(session, **given))


@options.command
@options.position
@options.plot("Also draw the boards, to print: PDF, or else PNG or SVG.")
@click.option("--yes", is_flag=True, help="Go ahead with more than 100,000 rows.")
@options.notation
@options.rows
@options.with_answering_session
def strategy(session: Session, path: str | None, **given: Any) -> None:
    """Write the winner's playbook: an answer to every reply.

    \b
    Examples:
      holdline strategy --plot playbook.pdf
      holdline strategy --path a1-a4
    """
    options.write(session, playbook.strategy(session, session.parse_path(path), **given))


@options.command
@options.number("--count", puzzling.PUZZLES, "How many puzzles.")
@click.option(
    "--moves-left",
    type=int,
    metavar="K",
    help="How many more moves perfect play lasts: 2, 4, 6..., or 1, 3, 5... under normal rules. "
    "More is harder.  [default: any]",
)
@options.seed("Get the same puzzles each time.")
@options.diagram
@options.plot("Also draw a handout and its answers: PDF, or else PNG or SVG.")
@options.notation
@options.rows
@options.with_answering_session
def puzzles(session: Session, **given: Any) -> None:
    """Find positions in which only one move wins.

    \b
    Examples:
      holdline puzzles --count 6 --moves-left 4 --plot handout.pdf
      holdline puzzles --size 5x4 --seed 1
    """
    options.write(session, puzzling.puzzles(session, **given))
