"""Time whole commands, start-up included, and print Markdown tables. Needs Linux or macOS."""

import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import click

ROOT = Path(__file__).parent.parent
PLAIN_SOLVER = ROOT / "tests" / "plain_solver.py"


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(command: Sequence[object]) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, status
        output.seek(0)
        messages.seek(0)
        if status:
            raise click.ClickException(f"{command} failed: {messages.read()}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(seconds, peak / 1e6, output.read())


def holdline(arguments: str) -> list[str]:
    return [sys.executable, "-m", "holdline_cli", *shlex.split(arguments)]


def middle(runs: Sequence[Run]) -> Run:
    seconds = statistics.median(run.seconds for run in runs)
    return Run(seconds, max(run.megabytes for run in runs), runs[0].output)


def report(job: str, run: Run, note: str = "") -> None:
    click.echo(f"| {job} | {run.seconds:.2f} s | {run.megabytes:,.0f} MB | {note} |")


def in_turn(commands: Sequence[Sequence[object]], rounds: int) -> list[Run]:
    """Each command's median. They take turns, so that a slow spell of the machine hits them all."""
    runs = [[measure(command) for command in commands] for _ in range(rounds)]
    return [middle(own) for own in zip(*runs, strict=True)]


def timed(arguments: str, rounds: int = 1, note: str = "") -> None:
    report(f"`{arguments}`", in_turn([holdline(arguments)], rounds)[0], note)


def race(peer: str | None, theirs: str, ours: Sequence[str], rounds: int) -> tuple[Run | None, Run]:
    """Time the peer's command beside ours, and give its run and that of the first of ours."""
    commands = [shlex.split(f"{peer} {theirs}")] if peer else []
    runs = in_turn([*commands, *map(holdline, ours)], rounds)
    yardstick = runs.pop(0) if peer else None
    if yardstick:
        report(f"peer: `{theirs}`", yardstick)
    for arguments, run in zip(ours, runs, strict=True):
        report(f"`{arguments}`", run, times_as_fast(run, yardstick) if yardstick else "")
    return yardstick, runs[0]


def times_as_fast(run: Run, yardstick: Run) -> str:
    return f"{yardstick.seconds / run.seconds:.1f} times as fast"


def check_agreement(ours: Run, peer: Run | None, columns: int) -> None:
    """A time is worth comparing only if the answers are the same."""

    def openings(lines: list[str]) -> list[list[str]]:
        rows = [line.split(",") for line in lines]
        return sorted([*sorted(row[0].split("-")), *row[1:columns]] for row in rows)

    if peer and openings(ours.output.splitlines()[1:]) != openings(peer.output.splitlines()):
        raise click.ClickException("the peer gives other answers")


def small(peer: str | None) -> None:
    plain = measure([sys.executable, PLAIN_SOLVER])
    report("plain Python search of 4x4", plain)
    (solve,) = in_turn([holdline("solve")], 7)
    report("`solve`", solve, times_as_fast(solve, plain))
    bare = [sys.executable, "-c", "import click, pyarrow.parquet"]
    imports, query = in_turn([bare, holdline("best-move --path a1-b1")], 21)
    report("`import click, pyarrow.parquet`", imports)
    report(
        "`best-move --path a1-b1`", query, f"{query.seconds / imports.seconds:.2f} times as long"
    )


def write_paths(name: str, side: int, rows: int) -> None:
    """Seeded random games, cut off after a random number of moves."""
    sys.path.append(str(PLAIN_SOLVER.parent))
    from plain_solver import PlainGame

    game, chance = PlainGame(side, side), random.Random(1)
    openings = sorted(game.moves(game.play("")).items())  # slow to list, so listed once
    with Path(name).open("w") as stream:
        stream.write("id,path\n")
        for number in range(rows):
            move, state = chance.choice(openings)
            rest = game.random_path(chance, chance.randrange(side * (side - 1)), state)
            stream.write(f"{number},{move} {rest}\n")


def sheets(peer: str | None) -> None:
    for rows, rounds in ((100_000, 3), (1_000_000, 1)):
        write_paths(f"{rows}.csv", 4, rows)
        timed(f"outcome --input {rows}.csv -o out.csv", rounds)
    # Paths in holdline's own form are the quickest to read, so time another form too.
    Path("typed.csv").write_text(Path("100000.csv").read_text().upper().replace(" ", "; "))
    timed("outcome --input typed.csv -o out.csv", 3, note="100,000 paths such as `A1-D4; D4-D2`")
    for command in ("best-move", "moves", "review"):
        timed(f"{command} --input 100000.csv -o out.csv", 3)
    timed("export --all -o out.csv")


def table(peer: str | None, size: str, slot_bits: int, rounds: int) -> None:
    solves = [f"solve --size {size}", f"solve --size {size} --threads 1"]
    theirs, ours = race(peer, f"table {size.replace('x', ' ')} {slot_bits}", solves, rounds)
    solved = ours.output.splitlines()[1].split(",")
    length, classes = Path(solved[6]).stat().st_size, int(solved[4])
    click.echo(
        f"| the {size} file | | | {length / 1e6:.1f} MB, {length / classes:.2f} bytes a class |"
    )
    check_agreement(measure(holdline(f"openings --size {size}")), theirs, columns=3)


def tables(peer: str | None) -> None:
    table(peer, "5x5", 22, rounds=5)
    table(peer, "6x5", 27, rounds=1)


def largest(peer: str | None) -> None:
    table(peer, "6x6", 30, rounds=1)
    timed("best-move --size 6x6", 5)
    for command in ("openings", "stats", "verify"):
        timed(f"{command} --size 6x6")
    write_paths("10000.csv", 6, 10_000)
    timed("outcome --size 6x6 --input 10000.csv -o out.csv")


def search(peer: str | None) -> None:
    openings = "prove --size 6x6 --all-openings"
    theirs, ours = race(peer, "prove 6 6 27", [openings, f"{openings} --threads 1"], 3)
    check_agreement(ours, theirs, columns=2)
    race(peer, "prove 8 8 28 a4-h4", ["prove --size 8x8 -o proof.parquet"], 3)
    timed("verify proof.parquet")


PARTS: dict[str, Callable[[str | None], None]] = {
    part.__name__: part for part in (small, sheets, tables, search, largest)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--peer", metavar="COMMAND", help="Another solver to time: see docs/performance.md.")
def main(parts: Sequence[str], peer: str | None) -> None:
    """Run some PARTS of the benchmark: by default, all but `largest`, which solves 6x6."""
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
        click.echo("| job | time | peak memory | note |\n|---|---:|---:|---|")
        timed("solve", note="the first run, which compiles")
        timed("prove --size 6x6 -o proof.parquet", note="the first search, which compiles")
        measure(holdline("prove --size 8x8"))  # compiles what a growing cache needs
        for name in parts or list(PARTS)[:-1]:
            PARTS[name](peer)


if __name__ == "__main__":
    main()
