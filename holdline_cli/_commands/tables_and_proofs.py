"""The commands that make, check and list tables and proofs."""

import functools
from pathlib import Path
from typing import Any

import click

from holdline_cli._analysis.query import ParsedPath
from holdline_cli._commands import options
from holdline_cli._commands.options import Output
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError


@click.command()
@click.option("--diagram", hidden=True)  # so that it is refused with the reason
@options.parquet_output("table")
@options.solver()
def solve(solver: Solver, budget: Budget, output: Output, target: Path | None) -> None:
    """Work through the whole game and write its table.

    Without -o, the table goes where queries find it. A solve that was stopped resumes when you run
    the same command again.

    \b
    Examples:
      holdline solve
      holdline solve --size 5x5 --rules normal -o 5x5.parquet
    """
    from holdline_cli._analysis import tablebase as file_rows

    output.write(file_rows.solve(solver, target, budget))


@click.command()
@options.position
@click.option("--all-openings", is_flag=True, help="One row for each first line. Resumes.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the work over this Dask cluster.")
@options.notation
@options.parquet_output("proof")
@options.solver(
    click.option("--exact", is_flag=True, help="Also find moves_left, and the best move for it."),
    options.time_limit(None),
)
def prove(
    solver: Solver,
    budget: Budget,
    output: Output,
    path: str | None,
    all_openings: bool,
    scheduler: str | None,
    notation: str | None,
    target: Path | None,
) -> None:
    """Find the winner by search, with a proof to check.

    \b
    Examples:
      holdline prove --size 7x7 -o 7x7-proof.parquet
      holdline prove --size 5x4 --all-openings
      holdline prove --size 6x6 --exact
    """
    if all_openings and path is not None:
        raise OptionError("give --path or --all-openings, not both")
    asked = ParsedPath.told(path, solver.start, notation, output.format == "text", budget.listener)
    from holdline_cli._analysis import tablebase as file_rows

    if all_openings:
        with (
            options.keeping_ready_rows(budget),
            file_rows.prove_openings(solver, asked.notation, target, scheduler, budget) as sheet,
        ):
            output.write(sheet)
    else:
        with options.keeping_ready_rows(budget):
            sheet = file_rows.prove(solver, asked, target, scheduler, budget)
        output.write(sheet)


def _file_is_table(command: options.Command) -> options.Command:
    @functools.wraps(command)
    def with_table(file: Path | None, table: Path | None, **given: Any) -> Any:
        if file and table:
            raise OptionError("give FILE or --table, not both")
        return command(table=file or table, **given)

    return with_table


@click.command()
@click.argument("file", type=options.FILE, required=False)
@options.output
@options.solver(options.table, _file_is_table)
def verify(solver: Solver, budget: Budget, output: Output) -> None:
    """Check a table or a proof, for damage and for logic.

    Without FILE, it checks the table that queries use for the size and the rules.

    \b
    Example:
      holdline verify --size 4x4
    """
    from holdline_cli._analysis import tablebase as file_rows

    output.write(file_rows.verify(solver, budget))


@click.command()
@options.output
@options.variant
def tables(output: Output, size: str | None, rules: str | None, max_length: int | None) -> None:
    """List the stored tables, with their rules and places.

    They lie in $HOLDLINE_HOME, or else in your data folder. With --size, --rules or --max-length,
    only the table for that game is listed.

    \b
    Example:
      holdline tables
    """
    from holdline_cli._analysis import tablebase as file_rows

    is_chosen = (size, rules, max_length) != (None, None, None)
    output.write(file_rows.tables(Variant.parse(size, rules, max_length) if is_chosen else None))
