"""Time whole commands, start-up included, and print Markdown tables. Needs Linux or macOS."""

import csv
import os
import random
import re
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from benchmark_page import page_figures
from benchmark_search import cluster, lengths, middle_games, partial, search, wide
from benchmark_server import server_figures
from benchmark_timing import (
    PLAIN_SOLVER,
    ROOT,
    Peers,
    Run,
    built,
    check_agreement,
    compiling_afresh,
    holdline,
    in_turn,
    measure,
    middle,
    plain_game,
    python,
    race,
    report,
    timed,
    times_as_fast,
)


def small(peers: Peers) -> None:
    plain = measure([sys.executable, PLAIN_SOLVER])
    report("plain Python search of 4x4", plain)
    (solve,) = in_turn([holdline("solve")], 7)
    report("`solve`", solve, times_as_fast(solve, plain))


def query(peers: Peers) -> None:
    bare = [sys.executable, "-c", "import click, pyarrow.parquet"]
    asked = holdline("best-move --path a1-b1")
    # Nothing can be made inside a file, even by the superuser, so each of these is a first run.
    nowhere = PLAIN_SOLVER / "nowhere"
    homeless = dict.fromkeys(
        ("HOME", "XDG_CACHE_HOME", "HOLDLINE_HOME", "NUMBA_CACHE_DIR"), nowhere
    )
    rounds = [(measure(bare), measure(asked), measure(asked, homeless)) for _ in range(21)]
    imports, *queries = map(middle, zip(*rounds, strict=True))
    report("`import click, pyarrow.parquet`", imports)
    for job, run in zip(("", ", the first, with no home to write to"), queries, strict=True):
        ratio = f"{run.seconds / imports.seconds:.2f} times as long"
        report(f"`best-move --path a1-b1`{job}", run, ratio)


def write_paths(name: str, side: int, rows: int, lengths: range | None = None) -> None:
    """Seeded random games, cut off after a random number of moves."""
    game, rng = plain_game(side), random.Random(1)
    openings = sorted(game.moves(game.play("")).items())  # slow to list, so listed once
    with Path(name).open("w") as stream:
        stream.write("id,path\n")
        for number in range(rows):
            move, state = rng.choice(openings)
            length = rng.choice(lengths or range(1, side * (side - 1) + 1))
            stream.write(f"{number},{move} {game.random_path(rng, length - 1, state)}\n")


def seconds_to_copy(name: str) -> float:
    began = time.perf_counter()
    with Path(name).open(newline="") as source, Path("copy.csv").open("w", newline="") as copy:
        csv.writer(copy).writerows(csv.reader(source))
    return time.perf_counter() - began


def beside_a_copy(arguments: str, note: str) -> None:
    """The yardstick is the time that the csv module takes to copy the output."""
    command = holdline(f"{arguments} -o out.csv")
    runs, copies = zip(
        *[(measure(command), seconds_to_copy("out.csv")) for _ in range(5)], strict=True
    )
    run, copy = middle(runs), statistics.median(copies)
    report(f"`{arguments}`", run, f"{note}: {run.seconds / copy:.1f} times a copy's {copy:.2f} s")


def sheets(peers: Peers) -> None:
    write_paths("short.csv", 4, 300_000, range(1, 5))
    beside_a_copy("outcome --input short.csv", "300,000 paths of 1 to 4 moves")
    write_paths("whole.csv", 4, 40_000, range(16, 17))
    beside_a_copy("review --input whole.csv", "40,000 whole games")
    timed("review --input whole.csv -o out.xlsx")
    write_paths("class.csv", 4, 30, range(16, 17))
    timed("review --input class.csv -o out.csv --plot out.pdf", 3, note="30 pages")


def more_sheets(peers: Peers) -> None:
    for rows, rounds in ((100_000, 3), (1_000_000, 1)):
        write_paths(f"{rows}.csv", 4, rows)
        timed(f"outcome --input {rows}.csv -o out.csv", rounds)
    # Plain moves are the quickest to read, so time another form too.
    Path("typed.csv").write_text(Path("100000.csv").read_text().replace("-", " to "))
    timed("outcome --input typed.csv -o out.csv", 3, note="100,000 paths such as `a1 to d4`")
    for command in ("best-move", "moves", "review"):
        timed(f"{command} --input 100000.csv -o out.csv", 3)
    timed("export --all -o out.csv")
    awkward_sheets()


def awkward_sheets() -> None:
    """Files that are small in games, and large in something else."""
    import xlsxwriter

    with xlsxwriter.Workbook("far.xlsx") as book:
        worksheet, style = book.add_worksheet(), book.add_format({"bold": True})
        worksheet.write_column("A1", ["path", *["a1-d4 d4-d2"] * 1500])
        for row in (*range(1500), 1_048_575):
            worksheet.write_blank(row, 16_383, None, style)
    timed("outcome --input far.xlsx -o out.csv", 3, note="1,500 rows with a styled cell in XFD")
    Path("huge.csv").write_text("note,path\n" + f"{'x' * 10**6},a1-b2\n" * 14)
    timed("moves --input huge.csv -o out.csv", 3, note="14 rows of a million characters")
    Path("commas.csv").write_text(f"name,path\nAnn,a1-d4{',' * 9_999_000}\n")
    report("refusing ten million commas", measure(holdline("outcome --input commas.csv"), status=1))
    Path("braces.csv").write_text("path\n" + f"{'{' * 9990}\n" * 10)
    report(
        "refusing ten paths of braces", measure(holdline("outcome --input braces.csv"), status=1)
    )
    with xlsxwriter.Workbook("merges.xlsx") as book:
        worksheet = book.add_worksheet()
        worksheet.write_column("A1", ["path", *["a1-d4"] * 3000])
        worksheet.merge += [[1, column, 3000, column] for column in range(1, 3001)]
    timed("outcome --input merges.xlsx -o out.csv", 3, note="3,000 merges of 3,000 rows")


def right_program(side: int) -> str:
    """The command of a program that lists the legal moves, or with --one plays the first."""
    program = shlex.join([sys.executable, str(PLAIN_SOLVER.with_name("planted.py"))])
    return f"{program} {side} {side} no"


def lessons(peers: Peers) -> None:
    measure(holdline("solve --size 5x5"))
    for game in ("--size 4x4", "--size 5x5", "--size 6x6 --time-limit inf"):
        run = measure(holdline(f"strategy {game}"))
        report(f"`strategy {game}`", run, f"{len(run.output.splitlines()) - 1:,} rows")
    for job in ("--plot out.pdf", "--size 8x8 --moves-left 8", "--count 9999"):
        timed(f"puzzles {job} --seed 1", 3)
    for job in ("--depth 3", "--depth 15", "--size 8x8 --depth 3", "--size 8x8 --depth 4"):
        timed(f"count {job} --time-limit inf", 3)
    timed(f"crosscheck --seed 1 -- {right_program(4)}", 3)
    timed(f"match --seed 1 -- {right_program(4)} --one", 3)
    timed("export --classes --size 5x5 -o out.csv", 3)
    measure(holdline("solve --size 6x5"))
    timed("export --classes --size 6x5 --yes --format csv -o /dev/null")
    timed("export --classes --size 6x5 --moves-left 22")


def table(peers: Peers, size: str, slot_bits: int, rounds: int) -> None:
    solves = [f"solve --size {size}", f"solve --size {size} --threads 1"]
    job = f"table {size.replace('x', ' ')} {slot_bits}"
    ours, *theirs = race({"baseline": peers.baseline}, job, solves, rounds)
    report_table(ours)
    check_agreement(measure(holdline(f"openings --size {size}")), theirs, columns=3)


def report_table(solve: Run) -> None:
    (row,) = csv.DictReader(solve.output.splitlines())
    length, classes = Path(row["table"]).stat().st_size, int(row["rows"])
    file = f"{length / 1e6:.1f} MB, {length / classes:.2f} bytes a class"
    click.echo(f"| the {row['size']} table | | | {file}, {solve.busy_cores:.2f} cores busy |")


def tables(peers: Peers) -> None:
    table(peers, "5x5", 22, rounds=5)
    table(peers, "6x5", 27, rounds=3)
    # They share nothing, so this shows how much the machine's second core is worth.
    apart = [holdline(f"solve --size 6x5 --threads 1 -o {name}.parquet") for name in "ab"]
    with ThreadPoolExecutor() as pool:
        report("two such solves at once", middle(list(pool.map(measure, apart))), "one thread each")


def odds(peers: Peers) -> None:
    solve, asked = holdline("solve --size 5x5"), holdline("openings --size 5x5 --odds")
    measure(asked)  # which compiles its kernels
    rounds = []
    for _ in range(7):
        Path("5x5-misere.parquet").unlink()
        rounds.append((measure(asked), measure(solve), measure(asked)))
    without_table, solved, with_table = map(middle, zip(*rounds, strict=True))
    report("`solve --size 5x5`", solved)
    for job, run in (("", with_table), (", building the table first", without_table)):
        ratio = f"{run.seconds / solved.seconds:.2f} times as long"
        report(f"`openings --size 5x5 --odds`{job}", run, ratio)
    timed("openings --size 6x6 --odds --time-limit inf", 3, note="by search")


def bots(peers: Peers) -> None:
    """The last of its figures need the `openspiel` extra."""
    measure(holdline("export --sample 10000"))  # which compiles its kernels
    timed("export --sample 10000 --seed 1 -o out.csv", 7)
    timed("export --sample 1000 --size 7x7 --seed 1 -o out.csv", 3)
    for side in (4, 7):
        timed(f"score --size {side} -- {right_program(side)} --one", 3)
    click.echo(measure([*python(), ROOT / "scripts" / "benchmark_steps.py"]).output, nl=False)


def largest(peers: Peers) -> None:
    report("`solve --size 6x6`", solve := measure(holdline("solve --size 6x6")))
    report_table(solve)
    timed("best-move --size 6x6", 5)
    timed("verify --size 6x6")
    write_paths("10000.csv", 6, 10_000)
    timed("outcome --size 6x6 --input 10000.csv -o out.csv")


def serve(peers: Peers) -> None:
    measure(holdline("solve --size 5x5"))
    for job, note in server_figures(holdline("serve --no-browser --port 0"), plain_game):
        click.echo(f"| `serve`: {job} | | | {note} |")


def page(peers: Peers) -> None:
    measure(holdline("solve --size 5x4"))
    files = [Path(f"{size}.html").absolute() for size in ("4x4", "5x4")]
    for file in files:
        timed(f"page --size {file.stem} --seed 1 -o {file.name}")
        click.echo(f"| {file.name} | | | {file.stat().st_size / 10**6:.2f} MB |")
    for job, note in page_figures(holdline("serve --no-browser --port 0"), files):
        click.echo(f"| the page: {job} | | | {note} |")


def resume(peers: Peers) -> None:
    """Stop a solve in each of its passes, and time the run that finishes it."""
    arguments = "solve --size 6x5 --memory 900MB -o resumed.parquet"
    report(f"`{arguments}`", fresh := measure(holdline(arguments)))
    whole = Path("resumed.parquet").read_bytes()
    for share in (0.1, 0.25, 0.7):
        stopped = subprocess.Popen(holdline(arguments), stdout=subprocess.DEVNULL)
        time.sleep(share * fresh.seconds)
        stopped.send_signal(signal.SIGKILL)
        if stopped.wait() == 0:
            raise click.ClickException("the solve ended before it could be stopped")
        run = measure(holdline(arguments))
        if Path("resumed.parquet").read_bytes() != whole:
            raise click.ClickException("a resumed solve wrote another table")
        note = f"{run.seconds / fresh.seconds:.2f} times as long"
        report(f"the same, resumed after a kill at {share:.0%} of that time", run, note)


def caps(peers: Peers) -> None:
    """Run each job under a low cap, or the one that its refusal names, and compiling afresh."""
    measure(holdline("solve --size 5x5"))
    for rows in (5, 500, 10_000):
        write_paths(f"{rows}.csv", 5, rows)
    with Path("wide.csv").open("w", encoding="utf-8") as wide_rows:
        wide_rows.write("note,path\n")
        wide_rows.writelines(f"{'x' * 10**5}\U0001f600,a1-d4\n" for _ in range(300))
    boards = ("." * hole + "o" + "." * (120 - hole) for hole in range(121))
    diagrams = ("/".join(re.findall(".{11}", board)) for board in boards)
    Path("boards.csv").write_text("\n".join(["diagram", *diagrams]))
    for job, cap in CAPPED_JOBS:
        arguments = f"{job}{'' if '--size' in job else ' --size 5x5'} --memory"
        try:
            run = compiling_afresh(f"{arguments} {cap}MB")
        except click.ClickException as refusal:
            if not (figure := re.search("needs about ([0-9]+) MB", refusal.message)):
                raise
            cap = int(figure[1])
            run = compiling_afresh(f"{arguments} {cap}MB")
        report(f"`{arguments} {cap}MB`", run, "kept" if run.megabytes <= cap else "NOT KEPT")


CAPPED_JOBS = [
    ("best-move", 1),
    ("show --hints -o out.png", 1),
    ("review --input 500.csv -o out.csv", 1),
    ("review --input 10000.csv -o out.csv", 300),
    ("review --input 5.csv --plot out.png", 260),
    ("outcome --input wide.csv -o out.csv", 200),
    ("moves --legal --size 11 --input boards.csv -o out.csv", 150),
    ("moves --input 500.csv -o out.parquet", 1),
    ("moves --input 10000.csv -o out.parquet", 400),
    ("moves --input 10000.csv -o out.xlsx", 320),
    ("openings --odds", 200),
    ("moves --odds --input 10000.csv -o out.csv", 370),
    ("moves --odds --diagram E..../....E/...../...../.....", 370),
    ("export --depth 4 -o out.csv", 300),
    ("export --depth 4 -o out.parquet", 450),
    ("export --classes -o out.csv", 1),
    ("export --sample 1000 -o out.csv", 130),
    ("export --sample 10000 -o out.csv", 300),
    ("export --sample 200 --size 7x7 -o out.csv", 1),
    ("strategy --plot out.pdf", 1),
    ("puzzles --plot out.png", 1),
    ("stats --plot out.png", 300),
    ("stats", 500),
    ("verify", 1),
    ("prove -o proof.parquet", 1),
    ("solve -o table.parquet", 1),
    ("prove --size 9x2 -o proof.parquet", 1),
    ("prove --size 9x7 -o proof.parquet", 430),
    ("prove --size 9x9 --path a5-i5 --threads 1024", 400),
    ("outcome --size 9x7 --path a4-i4", 1),
]

Part = Callable[[Peers], None]
IN_THE_MANUAL: list[Part] = [
    query,
    tables,
    odds,
    search,
    wide,
    middle_games,
    lengths,
    cluster,
    sheets,
    bots,
    serve,
    largest,
]
OTHERS: list[Part] = [small, more_sheets, lessons, partial, page, resume, caps]
PARTS = {part.__name__: part for part in IN_THE_MANUAL + OTHERS}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--peer", metavar="COMMAND", help="Time this in place of baseline.cpp.")
@click.option(
    "--other",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="Another checkout of holdline, to take turns with this one in searches.",
)
def main(parts: Sequence[str], peer: str | None, other: str | None) -> None:
    """Run some PARTS of the benchmark: by default, those whose figures are in the manual."""
    if peer:
        words = [
            str(Path(word).absolute()) if Path(word).is_file() else word
            for word in shlex.split(peer)
        ]
        peer = shlex.join(words)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(HOLDLINE_HOME=folder, NUMBA_CACHE_DIR=folder)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        peers = Peers(peer or built("baseline"), built("wide"), other)
        click.echo("| job | time | peak memory | note |\n|---|---:|---:|---|")
        timed("solve", note="the first run, which compiles")
        # This compiles the search, so that no part has to.
        for checkout in peers.checkouts.values():
            measure(holdline("prove --size 4x4 -o proof.parquet", checkout))
        for part in [PARTS[name] for name in parts] or IN_THE_MANUAL:
            part(peers)


if __name__ == "__main__":
    main()
