"""Add to the files in data/ whatever boards they lack. Run with --help for the choices.

A file is saved after each result, and searches keep their notes in a work folder, so a run that is
stopped goes on from where it was. To do a board again, delete its rows and that folder.
"""

import contextlib
import csv
import io
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, cast

import click
import psutil

from holdline_cli import Game, LimitError
from holdline_cli._engine.search.local import LocalSearch
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import LONGEST_SIDE, Dot, Move, path_name
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import MOST_DOTS_UNASKED, Wanted
from holdline_cli._solver.solver import Solver
from holdline_cli._store.book import BOOK_FILE, write_book
from holdline_cli._store.places import open_file, saved_entries_file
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
# Of larger boards, only the openings that are quick get a proof.
MOST_DOTS_IN_FULL = 36
SECONDS_TO_PROVE_AN_OPENING = 2
MOST_SLOT_BITS = 29  # of the peer's cache, which then takes 4 GB

Rules = Literal["misere", "normal"]
Row = dict[str, Any]
Drafts = Iterator[list[Row]]  # all of a board's rows, each time that they gain a result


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


def table_rows(board: Variant, earlier: list[Row], run: Settings) -> Drafts:
    if not earlier and board.fits_a_table:
        yield [table_row(board.size, "misere"), table_row(board.size, "normal")]


def middle_row_rows(board: Variant, earlier: list[Row], run: Settings) -> Drafts:
    """Search on, adding to the effort that is on record."""
    if earlier and earlier[0]["winner"]:
        return
    middle = (board.height - 1) // 2
    move = Move(Dot(0, middle), Dot(board.width - 1, middle))
    solver, budget, winner = Solver(board), Budget(run.seconds), ""
    with contextlib.suppress(LimitError):
        winner = (
            solver.prover(None, None).prove(solver.start.after(move), budget, Wanted.WINNER).winner
        )
    nodes = budget.nodes + sum(int(row["nodes"]) for row in earlier)
    yield [{"size": board.size, "move": move.name(), "winner": winner, "nodes": nodes}]


def length_rows(board: Variant, earlier: list[Row], run: Settings) -> Drafts:
    """The peer has to find the same length, and one move fewer after our best move."""
    if not earlier:
        found = Game(board.size, time_limit=run.seconds).prove(exact=True).iloc[0]
        own = {name: found[name] for name in ("winner", "moves_left", "best_move")}
        yield (earlier := [{"size": board.size, **own, "second_opinion": ""}])
    (row,) = earlier
    if run.peer and not row["second_opinion"]:
        with peer_working(run.peer, "length", board, ["", row["best_move"]]) as confirm:
            confirm("", row["winner"], row["moves_left"])
            confirm(row["best_move"], row["winner"], int(row["moves_left"]) - 1)
        yield [row | {"second_opinion": "agrees"}]


def proof_rows(board: Variant, earlier: list[Row], run: Settings) -> Drafts:
    """Prove a board, and check the proof. A large one is kept in the work folder."""
    if earlier:
        return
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
    yield [
        {
            "size": size,
            "rules": checked.rules,
            "winner": checked.winner,
            "winning_opening": path_name(own),
            "proof_rows": checked.rows,
        }
        for size, own in {turned.size: turned_moves, board.size: moves}.items()
    ]


def opening_rows(board: Variant, earlier: list[Row], run: Settings) -> Drafts:
    if board.width > LONGEST_SIDE_WITH_OPENINGS and board.dot_count > MOST_DOTS_IN_FULL:
        return
    if not (rows := earlier):
        yield (rows := winner_rows(board, run))
    for step in (confirm_winners, add_lengths):
        for _ in step(board, rows, run):
            yield rows


def confirm_winners(board: Variant, rows: list[Row], run: Settings) -> Iterator[None]:
    lacking = [row for row in rows if not row["second_opinion"] and row["moves_left"] == ""]
    if run.peer and (due := twins_by_move(board, lacking)):
        with peer_working(run.peer, "prove", board, list(due)) as confirm:
            for move, twins in due.items():
                confirm(move, twins[0]["winner"])
                for row in twins:
                    row["second_opinion"] = "agrees"
                yield


def add_lengths(board: Variant, rows: list[Row], run: Settings) -> Iterator[None]:
    """A second opinion covers the whole row, so a row that gains a length needs a new one."""
    lacking = [r for r in rows if r["moves_left"] == "" or (run.peer and not r["second_opinion"])]
    if not (due := twins_by_move(board, lacking)):
        return
    search, budget = LocalSearch(board, Resources(), saved_entries_file(board)), Budget(run.seconds)
    with peer_working(run.peer, "length", board, list(due)) as confirm:
        for move, twins in due.items():
            left = search.moves_left(GameState.start(board).play(move), budget)
            for row in twins:
                best = search.best_moves(GameState.start(board).play(row["move"]), left, budget)
                row.update(moves_left=left, best_replies=path_name(best))
                row["second_opinion"] = "agrees" if run.peer else ""
            confirm(move, twins[0]["winner"], left)
            yield


def twins_by_move(board: Variant, rows: list[Row]) -> dict[str, list[Row]]:
    """The rows under the line that stands for them. Long lines are quickest, so they come first."""
    start, twins = GameState.start(board), dict[str, list[Row]]()
    for row in sorted(rows, key=lambda row: start.play(row["same_as"]).dots_in_reach):
        twins.setdefault(row["same_as"], []).append(row)
    return twins


@contextlib.contextmanager
def peer_working(
    peer: str | None, task: str, board: Variant, paths: Sequence[str]
) -> Iterator[Callable[..., None]]:
    """Start the peer on some paths. Gives a check that its next line has the cells given."""
    if peer is None:
        yield lambda *cells: None
        return
    slot_bits = min(8 + board.dot_count // 2, MOST_SLOT_BITS)
    command = [peer, task, *map(str, (board.width, board.height, slot_bits)), *paths]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:

        def confirm(*cells: object) -> None:
            ours, theirs = ",".join(map(str, cells)), cast(IO[str], process.stdout).readline()
            if ours != theirs.strip():
                raise click.ClickException(
                    f"on {board.size} the search gives {ours!r}, and the peer {theirs.strip()!r}"
                )

        try:
            yield confirm
        finally:
            process.kill()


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
    distinct = [row["move"] for row in rows if row["move"] == row["same_as"]]
    proved = dict(proved_winners(board, distinct))
    if wrong := [
        row["move"] for row in rows if proved.get(row["move"]) not in (None, row["winner"])
    ]:
        raise click.ClickException(f"the search and a proof disagree on {', '.join(wrong)}")
    for row in rows:
        row["evidence"] = "proof" if row["same_as"] in proved else "search"
        row["second_opinion"] = row["moves_left"] = row["best_replies"] = ""
    return rows


def proved_winners(board: Variant, moves: list[str]) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof.parquet")
        if board.dot_count <= MOST_DOTS_IN_FULL:
            proved = Game(board.size).prove_openings(output=path)
            Game(table=path).verify()
            yield from zip(proved.path, proved.winner, strict=True)
            return
        for move in moves:
            with contextlib.suppress(LimitError):
                Game(board.size, time_limit=SECONDS_TO_PROVE_AN_OPENING).prove(move, output=path)
                yield move, Game(table=path).verify().winner[0]


def book_rows(openings: list[Row]) -> list[Row]:
    """A board of one row is left out, as it has openings that leave no reply to name.

    So is a length that the search would not play out unasked, as a `line` has to match it.
    """
    rows = []
    for row in openings:
        if row["move"] == row["same_as"] and not row["size"].endswith("x1"):
            opened = GameState.start(board_of(row)).play(row["move"])
            is_played_out = opened.dots_in_reach <= MOST_DOTS_UNASKED
            no_length = {} if is_played_out else {"moves_left": "", "best_replies": ""}
            rows.append(row | no_length | {"reply": row["winning_reply"]})
    return rows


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


FILES: dict[str, Callable[[Variant, list[Row], Settings], Drafts]] = {
    "tables": table_rows,
    "proofs": proof_rows,
    "middle-rows": middle_row_rows,
    "openings": opening_rows,
    "lengths": length_rows,
}
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("what", type=click.Choice(list(FILES)))
@click.argument("sizes", nargs=-1, type=click.Choice([b.size for b in BOARDS]), metavar="[SIZES]")
@click.option("--most-dots", type=int, default=LONGEST_SIDE**2, help="Leave out larger boards.")
@click.option("--time-limit", "seconds", type=float, help="The seconds for each board's search.")
@click.option("--peer", help="A built scripts/wide.cpp, for second opinions.")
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
            for own in FILES[what](board, earlier, run):
                others = [row for row in read(path) if board_of(row) != board]
                save(path, sorted(others + own, key=lambda row: BOARDS.index(board_of(row))))
                click.echo(f"{board.size}: saved", err=True)
        except LimitError as error:
            click.echo(f"{board.size} is left unfinished: {error}", err=True)
    if what == "openings" and (book := book_rows(read(path))):
        is_published = folder.resolve() == (ROOT / "data").resolve()
        write_book(BOOK_FILE if is_published else folder / BOOK_FILE.name, book)


if __name__ == "__main__":
    main()
