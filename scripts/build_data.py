"""Rebuild the files in data/. Run with --help for the choices."""

import csv
import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Literal

import click
import psutil

from holdline_cli import Game

DATA = Path(__file__).parent.parent / "data"
SIZES = [size for size in product(range(1, 9), repeat=2) if size != (1, 1)]

Rules = Literal["misere", "normal"]
Row = dict[str, object]


def table_row(size: str, rules: Rules) -> Row:
    """Solve a board, verify its table, and check every opening against the search."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        solved = Game(size, rules=rules).solve(path).iloc[0]
        # Verifying is quickest with the whole table in memory.
        table = Game(table=path, memory=psutil.virtual_memory().available * 3 // 4)
        table.verify()
        openings = table.openings()
    if list(Game(size, rules=rules).prove_openings().winner) != list(openings.winner):
        raise click.ClickException(f"the search and the table disagree on {size} {rules}")
    return {
        "size": size,
        "rules": rules,
        "winner": solved.winner,
        "moves_left": solved.moves_left,
        "openings": len(openings),
        "winning_openings": sum(openings.winner == "first"),
        "classes": solved.rows,
        "games": solved.games,
        "grundy": solved.get("grundy", ""),
    }


def proof_row(size: str) -> Row:
    """Prove a board and check the proof. One thread, starting afresh, always finds the same."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof.parquet")
        proved = Game(size, threads=1).prove(output=path).iloc[0]
        checked = Game(table=path).verify().iloc[0]
    return {
        "size": size,
        "rules": checked.rules,
        "winner": checked.winner,
        "winning_opening": proved.best_move if checked.winner == "first" else "",
        "proof_rows": checked.rows,
    }


def table_rows(most_dots: int) -> Iterator[Row]:
    """A board and its quarter turn have the same table, so only the wider is listed."""
    boards = sorted((w * h, w, h) for w, h in SIZES if h <= w and w * h <= min(most_dots, 36))
    both: tuple[Rules, Rules] = ("misere", "normal")
    return (table_row(f"{w}x{h}", rules) for (_, w, h), rules in product(boards, both))


def proof_rows(most_dots: int) -> Iterator[Row]:
    return (proof_row(f"{w}x{h}") for w, h in SIZES if w * h <= most_dots)


def write(path: Path, rows: Iterable[Row]) -> None:
    finished = []
    for row in rows:
        click.echo(",".join(map(str, row.values())), err=True)
        finished.append(row)
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(finished[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(finished)


@click.command()
@click.argument("what", type=click.Choice(["tables", "proofs"]))
@click.option("--most-dots", type=click.IntRange(2), default=64, help="Leave out larger boards.")
@click.option(
    "--folder", type=click.Path(file_okay=False, exists=True, path_type=Path), default=DATA
)
def main(what: str, most_dots: int, folder: Path) -> None:
    """Write tables.csv or proofs.csv, with a row for each board."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOLDLINE_HOME"] = home  # what earlier searches remember would change a proof
        write(folder / f"{what}.csv", (table_rows if what == "tables" else proof_rows)(most_dots))


if __name__ == "__main__":
    main()
