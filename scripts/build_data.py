"""Add to the files in data/ whatever boards they lack. Run with --help for the choices.

A file is saved after each board, and searches keep their notes in a work folder, so a run that is
stopped goes on from where it was. To do a board again, delete its rows and that folder.
"""

import contextlib
import csv
import io
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

import click
import psutil

from holdline_cli import Game, LimitError
from holdline_cli._engine.search.local import LocalSearch
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import LONGEST_SIDE, Dot, Move, path_name
from holdline_cli._game.variant import Variant
from holdline_cli._solver.lengths import MOST_DOTS_UNASKED
from holdline_cli._solver.proof_making import prove
from holdline_cli._solver.solver import Solver
from holdline_cli._store.book import BOOK_FILE, write_book
from holdline_cli._store.format_versions import open_file
from holdline_cli._store.proof import Proof
from holdline_cli._support.budget import Budget
from holdline_cli._support.files import replacing
from holdline_cli._support.machine import Resources

ROOT = Path(__file__).parent.parent
# A board and its quarter turn are one game, so only the wider is worked out.
BOARDS = sorted(
    (Variant(w, h) for w in range(2, LONGEST_SIDE + 1) for h in range(1, w + 1)),
    key=lambda board: (board.dot_count, board.width),
)
LONGEST_SIDE_WITH_OPENINGS = 7
# One thread, starting afresh, always finds the same proof. Past this that would take too long.
MOST_DOTS_ON_ONE_THREAD = 64
# Of larger boards, only the openings that are quick get a proof, or a second opinion.
MOST_DOTS_IN_FULL = 36
SECONDS_TO_PROVE_AN_OPENING, SECONDS_FOR_AN_OPINION = 2, 120

Rules = Literal["misere", "normal"]
Row = dict[str, Any]


class Settings(NamedTuple):
    work: Path
    seconds: float | None
    peer: str | None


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


def table_rows(board: Variant, earlier: list[Row], run: Settings) -> list[Row]:
    if earlier or not board.fits_a_table:
        return earlier
    return [table_row(board.size, "misere"), table_row(board.size, "normal")]


def middle_row_rows(board: Variant, earlier: list[Row], run: Settings) -> list[Row]:
    """Search on, adding to the effort that is on record."""
    if earlier and earlier[0]["winner"]:
        return earlier
    middle = (board.height - 1) // 2
    move = Move(Dot(0, middle), Dot(board.width - 1, middle))
    solver, budget, winner = Solver(board), Budget(run.seconds), ""
    with contextlib.suppress(LimitError):
        winner = prove(solver, solver.start.after(move), None, None, budget).winner
    nodes = budget.nodes + sum(int(row["nodes"]) for row in earlier)
    return [{"size": board.size, "move": move.name(), "winner": winner, "nodes": nodes}]


def proof_rows(board: Variant, earlier: list[Row], run: Settings) -> list[Row]:
    """Prove a board, and check the proof. A large one is kept in the work folder."""
    if earlier:
        return earlier
    with tempfile.TemporaryDirectory() as folder:
        is_small = board.dot_count <= MOST_DOTS_ON_ONE_THREAD
        os.environ["HOLDLINE_HOME"] = home = folder if is_small else str(run.work)
        path = Path(home, f"{board.size}.proof")
        if not path.exists():
            threads = 1 if is_small else None
            Game(board.size, threads=threads, time_limit=run.seconds).prove(output=path)
        checked = Game(table=path).verify().iloc[0]
        opening = cast(Proof, open_file(path)).claims[0].opening
    # The same rows prove the quarter turn, as they are classes.
    turned = Variant(board.height, board.width)
    moves = GameState.start(board).play(opening or "").moves
    turned_moves = [Move(*sorted(Dot(*dot[::-1]) for dot in move)) for move in moves]
    return [
        {
            "size": size,
            "rules": checked.rules,
            "winner": checked.winner,
            "winning_opening": path_name(own),
            "proof_rows": checked.rows,
        }
        for size, own in {turned.size: turned_moves, board.size: moves}.items()
    ]


def opening_rows(board: Variant, earlier: list[Row], run: Settings) -> list[Row]:
    if board.width > LONGEST_SIDE_WITH_OPENINGS and board.dot_count > MOST_DOTS_IN_FULL:
        return earlier
    start, rows = GameState.start(board), earlier or winner_rows(board, run)
    lacking = [row["move"] for row in rows if not row["moves_left"]]
    due = [move for move in lacking if start.play(move).dots_in_reach <= MOST_DOTS_UNASKED]
    found = lengths_of(board, due, run) if due else {}
    return [row | found.get(row["move"], {}) for row in rows]


def lengths_of(board: Variant, moves: list[str], run: Settings) -> dict[str, Row]:
    search, budget, found = LocalSearch(board, Resources()), Budget(run.seconds), dict[str, Row]()
    for move in moves:
        opened = GameState.start(board).play(move)
        left = search.moves_left(opened, budget)
        best = search.best_moves(opened, left, budget)
        found[move] = {"moves_left": left, "best_replies": path_name(best)}
    if run.peer:
        command = [run.peer, "length", str(board.width), str(board.height), "27", *moves]
        for move, _, theirs in csv.reader(subprocess.check_output(command, text=True).split()):
            if int(theirs) != found[move]["moves_left"]:
                raise click.ClickException(f"the search and the peer disagree on {move}'s length")
    return found


def winner_rows(board: Variant, run: Settings) -> list[Row]:
    if not (searched := run.work / f"{board.size}-openings.csv").exists():
        frame = Game(board.size, time_limit=run.seconds).prove_openings()
        save(searched, cast(list[Row], frame.to_dict("records")))
    start, rows = GameState.start(board), []
    for found in read(searched):
        opened = start.play(found["path"])
        is_refuted = found["winner"] == "second" and not opened.is_over
        rows.append(
            {
                "size": board.size,
                "move": found["path"],
                "winner": found["winner"],
                "winning_reply": found["best_move"] if is_refuted else "",
                "same_as": start.starting_board.standard_opening(opened.moves[0]).name(),
            }
        )
    distinct = {row["move"]: row for row in rows if row["move"] == row["same_as"]}
    proved = agreeing(distinct, proved_winners(board, distinct), "a proof")
    compared = agreeing(distinct, peers_winners(board, run.peer), "the peer")
    for row in rows:
        row["evidence"] = "proof" if row["same_as"] in proved else "search"
        row["second_opinion"] = "agrees" if row["same_as"] in compared else ""
        row["moves_left"] = row["best_replies"] = ""
    return rows


def agreeing(rows: dict[str, Row], winners: Iterator[tuple[str, str]], source: str) -> set[str]:
    """The moves for which a source gives a winner, which has to be ours."""
    theirs = {move: winner for move, winner in winners if move in rows}
    if wrong := [move for move, winner in theirs.items() if winner != rows[move]["winner"]]:
        raise click.ClickException(f"the search and {source} disagree on {', '.join(wrong)}")
    return set(theirs)


def proved_winners(board: Variant, rows: dict[str, Row]) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof.parquet")
        if board.dot_count <= MOST_DOTS_IN_FULL:
            proved = Game(board.size).prove_openings(output=path)
            Game(table=path).verify()
            yield from zip(proved.path, proved.winner, strict=True)
            return
        for move in rows:
            with contextlib.suppress(LimitError):
                Game(board.size, time_limit=SECONDS_TO_PROVE_AN_OPENING).prove(move, output=path)
                yield move, Game(table=path).verify().winner[0]


def peers_winners(board: Variant, peer: str | None) -> Iterator[tuple[str, str]]:
    """The peer takes the longest lines first, and prints each winner as it is found."""
    if peer:
        command = [peer, "prove", str(board.width), str(board.height), "27"]
        is_small = board.dot_count <= MOST_DOTS_IN_FULL
        try:
            seconds = None if is_small else SECONDS_FOR_AN_OPINION
            printed = subprocess.run(
                command, capture_output=True, check=True, timeout=seconds
            ).stdout
        except subprocess.TimeoutExpired as late:
            printed = late.stdout or b""
        for line in printed.decode().split():
            names, winner = line.split(",")
            opened = GameState.start(board).play(names)
            yield opened.starting_board.standard_opening(opened.moves[0]).name(), winner


def book_rows(openings: list[Row]) -> list[Row]:
    """A board of one row is left out, as it has openings that leave no reply to name."""
    return [
        row | {"reply": row["winning_reply"]}
        for row in openings
        if row["move"] == row["same_as"] and not row["size"].endswith("x1")
    ]


def board_of(row: Row) -> Variant:
    return Variant.parse(row["size"]).laid_flat


def read(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def save(path: Path, rows: list[Row]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    with replacing(path) as stream:
        stream.write(text.getvalue().encode())


FILES: dict[str, Callable[[Variant, list[Row], Settings], list[Row]]] = {
    "tables": table_rows,
    "proofs": proof_rows,
    "middle-rows": middle_row_rows,
    "openings": opening_rows,
}
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("what", type=click.Choice(list(FILES)))
@click.argument("sizes", nargs=-1, type=click.Choice([b.size for b in BOARDS]), metavar="[SIZES]")
@click.option("--most-dots", type=int, default=LONGEST_SIDE**2, help="Leave out larger boards.")
@click.option("--time-limit", "seconds", type=float, help="The seconds for each board's search.")
@click.option("--peer", help="A built scripts/wide.cpp, for a second opinion on openings.")
@click.option("--folder", type=FOLDER, default=ROOT / "data", help="Where the files are.")
@click.option("--work", type=FOLDER, default=ROOT / "build" / "data", help="Where work is kept.")
def main(what: str, sizes: tuple[str, ...], most_dots: int, folder: Path, **options: Any) -> None:
    """Add the boards that WHAT.csv lacks, or only those of SIZES, the smallest first."""
    path, run = folder / f"{what}.csv", Settings(**options)
    run.work.mkdir(parents=True, exist_ok=True)
    for board in BOARDS:
        if board.dot_count > most_dots or (sizes and board.size not in sizes):
            continue
        os.environ["HOLDLINE_HOME"] = str(run.work)
        earlier = [row for row in read(path) if board_of(row) == board]
        try:
            own = FILES[what](board, earlier, run)
        except LimitError as error:
            click.echo(f"{board.size} is left out: {error}", err=True)
            continue
        if own != earlier:
            click.echo(",".join(map(str, own[-1].values())), err=True)
            others = [row for row in read(path) if board_of(row) != board]
            save(path, sorted(others + own, key=lambda row: BOARDS.index(board_of(row))))
    if what == "openings" and (book := book_rows(read(path))):
        is_published = folder.resolve() == (ROOT / "data").resolve()
        write_book(BOOK_FILE if is_published else folder / BOOK_FILE.name, book)


if __name__ == "__main__":
    main()
