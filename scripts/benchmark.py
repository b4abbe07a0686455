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
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import click
from benchmark_page import page_figures
from benchmark_server import server_figures

ROOT = Path(__file__).absolute().parent.parent
PLAIN_SOLVER = ROOT / "tests" / "helpers" / "plain_solver.py"


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    messages: str = ""
    busy_cores: float = 0


class Peers(NamedTuple):
    """The commands of the C++ solvers, or None for one that could not be built."""

    baseline: str | None
    wide: str | None


def built(name: str) -> str | None:
    flags = ["-O3", "-march=native", "-std=c++17", "-Wno-psabi"]
    compiler, program = shlex.split(os.environ.get("CXX", "g++")), Path(name).absolute()
    try:
        subprocess.run(
            [*compiler, *flags, ROOT / "scripts" / f"{name}.cpp", "-o", program], check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        click.echo(f"Going on without {name}.cpp, which did not build: {error}", err=True)
        return None
    return shlex.quote(str(program))


def measure(
    command: Sequence[object],
    settings: Mapping[str, object] | None = None,
    *,
    remembering: bool = False,
    status: int = 0,
) -> Run:
    """Run a command, with any further settings in its environment. A search starts afresh."""
    environment = os.environ | {name: str(value) for name, value in (settings or {}).items()}
    if not remembering:
        for kept in [*Path().glob("*.notes"), *Path().glob("*.openings")]:
            kept.unlink()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=messages, env=environment
        )
        _, ending, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - began, ending
        output.seek(0)
        messages.seek(0)
        if os.waitstatus_to_exitcode(ending) != status:
            raise click.ClickException(f"{command} failed: {messages.read()}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        busy_cores = (usage.ru_utime + usage.ru_stime) / seconds
        return Run(seconds, peak / 1e6, output.read(), messages.read(), busy_cores)


def holdline(arguments: str) -> list[str]:
    return [sys.executable, "-m", "holdline_cli", *shlex.split(arguments)]


def compiling_afresh(arguments: str) -> Run:
    return measure(holdline(arguments), {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=".")})


def middle(runs: Sequence[Run]) -> Run:
    seconds = statistics.median(run.seconds for run in runs)
    return runs[0]._replace(seconds=seconds, megabytes=max(run.megabytes for run in runs))


def report(job: str, run: Run, note: str = "") -> None:
    click.echo(f"| {job} | {run.seconds:.2f} s | {run.megabytes:,.0f} MB | {note} |")


def in_turn(commands: Sequence[Sequence[object]], rounds: int) -> list[Run]:
    """Each command's median. They take turns, so that a slow spell of the machine hits them all."""
    runs = [[measure(command) for command in commands] for _ in range(rounds)]
    return [middle(own) for own in zip(*runs, strict=True)]


def timed(arguments: str, rounds: int = 1, note: str = "") -> None:
    report(f"`{arguments}`", in_turn([holdline(arguments)], rounds)[0], note)


def race(theirs: dict[str, str | None], job: str, ours: Sequence[str], rounds: int) -> list[Run]:
    """Time a job of the peers beside our commands. Give our first run, and then theirs."""
    peers = {name: shlex.split(f"{peer} {job}") for name, peer in theirs.items() if peer}
    runs = in_turn([*peers.values(), *map(holdline, ours)], rounds)
    yardsticks = dict(zip(peers, runs, strict=False))
    for name, yardstick in yardsticks.items():
        report(f"`{name} {job}`", yardstick)
    for arguments, run in zip(ours, runs[len(peers) :], strict=True):
        ratios = (f"{times_as_fast(run, each)} as {name}" for name, each in yardsticks.items())
        report(f"`{arguments}`", run, ", ".join(ratios))
    return [runs[len(peers)], *yardsticks.values()]


def times_as_fast(run: Run, yardstick: Run) -> str:
    return f"{yardstick.seconds / run.seconds:.1f} times as fast"


def check_agreement(ours: Run, peers: Sequence[Run], columns: int) -> None:
    """A time is worth comparing only if the answers are the same."""

    def openings(lines: list[str]) -> list[list[str]]:
        rows = [line.split(",") for line in lines]
        return sorted([*sorted(row[0].split("-")), *row[1:columns]] for row in rows)

    for peer in peers:
        if openings(ours.output.splitlines()[1:]) != openings(peer.output.splitlines()):
            raise click.ClickException("a peer gives other answers")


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


def plain_game(side: int) -> Any:
    sys.path.append(str(PLAIN_SOLVER.parent))
    from plain_solver import PlainGame

    return PlainGame(side, side)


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


def lessons(peers: Peers) -> None:
    measure(holdline("solve --size 5x5"))
    for game in ("--size 4x4", "--size 5x5", "--size 6x6 --time-limit inf"):
        run = measure(holdline(f"strategy {game}"))
        report(f"`strategy {game}`", run, f"{len(run.output.splitlines()) - 1:,} rows")
    for job in ("--plot out.pdf", "--size 8x8 --moves-left 8", "--count 9999"):
        timed(f"puzzles {job} --seed 1", 3)
    for job in ("--depth 3", "--depth 15", "--size 8x8 --depth 3", "--size 8x8 --depth 4"):
        timed(f"count {job} --time-limit inf", 3)
    program = shlex.join(
        [sys.executable, str(PLAIN_SOLVER.with_name("planted.py")), "4", "4", "no"]
    )
    timed(f"crosscheck --seed 1 -- {program}", 3)
    timed(f"match --seed 1 -- {program} --one", 3)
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


def largest(peers: Peers) -> None:
    report("`solve --size 6x6`", solve := measure(holdline("solve --size 6x6")))
    report_table(solve)
    timed("best-move --size 6x6", 5)
    timed("verify --size 6x6")
    write_paths("10000.csv", 6, 10_000)
    timed("outcome --size 6x6 --input 10000.csv -o out.csv")


def search(peers: Peers) -> None:
    openings = "prove --size 6x6 --all-openings"
    ours, *theirs = race(peers._asdict(), "prove 6 6 27", [openings, f"{openings} --threads 1"], 3)
    check_agreement(ours, theirs, columns=2)
    proof = "prove --size 8x8 -o proof.parquet"
    race(peers._asdict(), "prove 8 8 28 a4-h4", [f"{proof} --threads 1", proof], 3)
    timed("verify proof.parquet --threads 1", 3)
    timed("verify proof.parquet", 3)
    (alone,) = in_turn([[sys.executable, ROOT / "check_proof.py", "proof.parquet"]], 3)
    report("`check_proof.py proof.parquet`", alone)
    for job in ("prove --size 5x5", proof):
        runs = [compiling_afresh(job) for _ in range(3)]
        report(f"`{job}`", middle(runs), "as a first search, which compiles")


def wide(peers: Peers) -> None:
    """Boards past 8x8, of which only one peer knows."""
    report("`prove --size 9x2`", compiling_afresh("prove --size 9x2"), "which compiles")
    measure(holdline("prove --size 9x2 -o proof.parquet"))
    for size, move in (("9x8", "a4-i4"), ("9x9", "a5-i5")):
        opening = f"prove --size {size} --path {move}"
        job = f"prove {size.replace('x', ' ')} 27 {move}"
        ours, *theirs = race({"wide": peers.wide}, job, [opening, f"{opening} --threads 1"], 3)
        check_agreement(ours, theirs, columns=2)
    timed("prove --size 9x9 -o proof.parquet")
    timed("verify proof.parquet")


def lengths(peers: Peers) -> None:
    """`moves_left` of whole boards, and then of 6x6 with its perfect line."""
    smaller = [length(peers, size, 26, rounds=3) for size in ("7x6", "8x6", "7x7")]
    *theirs, ours, alone = (
        Run(sum(run.seconds for run in runs), max(run.megabytes for run in runs), "")
        for runs in zip(*smaller, strict=True)
    )
    for job, run in (("those three together", ours), ("on one thread", alone)):
        report(job, run, "".join(f"{times_as_fast(run, peer)} as wide" for peer in theirs))
    length(peers, "8x8", 28, rounds=1)
    game, rng, pairs = plain_game(6), random.Random(1), []
    for _ in range(41):
        position = f"--size 6x6 --path '{game.random_path(rng, 2)}'"
        pairs.append(in_turn([holdline(f"{job} {position}") for job in ("prove", "best-move")], 1))
    winner, line = map(middle, zip(*pairs, strict=True))
    ratio = statistics.median(whole.seconds / bare.seconds for bare, whole in pairs)
    longest = max(whole.seconds for _, whole in pairs)
    report("`prove --size 6x6` after two random moves", winner, "the winner alone")
    report("`best-move` there", line, f"{ratio:.2f} times as long, and {longest:.2f} s at most")


def length(peers: Peers, size: str, slot_bits: int, rounds: int) -> list[Run]:
    """The peer's run if there is one, and ours on all threads and on one."""
    job, proof = f"length {size.replace('x', ' ')} {slot_bits} ''", f"prove --size {size} --exact"
    theirs = [shlex.split(f"{peers.wide} {job}")] if peers.wide else []
    ours = [proof, f"{proof} --threads 1"]
    runs = in_turn([*theirs, *map(holdline, ours)], rounds)
    for peer in runs[:-2]:
        report(f"`wide {job}`", peer, f"{int(peer.messages.split()[0]):,} nodes")
    for arguments, run in zip(ours, runs[-2:], strict=True):
        (row,) = csv.DictReader(run.output.splitlines())
        if any(
            peer.output.strip() != f",{row['winner']},{row['moves_left']}" for peer in runs[:-2]
        ):
            raise click.ClickException("a peer gives another length")
        ratios = "".join(f", {times_as_fast(run, peer)} as wide" for peer in runs[:-2])
        report(f"`{arguments}`", run, f"{int(row['nodes']):,} nodes{ratios}")
    return runs


def partial(peers: Peers) -> None:
    """What a cut-off search gives, what it leaves to the next, and the opponent's pace."""
    timed("openings --size 7x7", 3, note="from the book")
    for number in range(3):
        run = measure(holdline("openings --size 8x8 --distinct"), remembering=number > 0, status=3)
        winners = [line.split(",")[1] for line in run.output.splitlines()[1:]]
        note = f"{sum(map(bool, winners))} of {len(winners)} rows settled"
        report("the same again" if number else "`openings --size 8x8 --distinct`", run, note)
    for side in (7, 8):
        waits = [wait for seed in range(5) for wait in replies_in_a_game(side, seed)]
        click.echo(
            f"| `play --size {side}` | {max(waits):.2f} s | | the longest of {len(waits)} replies |"
        )


def replies_in_a_game(side: int, seed: int) -> Iterator[float]:
    """How long each takes, against single steps, which keep the board large."""
    import pexpect

    game, rng, move = plain_game(side), random.Random(seed), "c3-d4"
    program, *arguments = holdline(f"play --size {side} --seed {seed}")
    terminal, state = (
        pexpect.spawn(program, arguments, encoding="utf-8", timeout=300),
        game.play(""),
    )
    while terminal.expect(["first> ", pexpect.EOF]) == 0:
        terminal.sendline(move)
        began, state = time.perf_counter(), game.moves(state)[move]
        if terminal.expect([r"[a-h]\d-[a-h]\d(?=\.)", "game is over"]) == 0:
            yield time.perf_counter() - began
            after = game.moves(state := game.moves(state)[str(terminal.after)])
            steps = sorted(name for name in after if len(after[name].used - state.used) == 1)
            move = rng.choice(steps or [""])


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
    ("export --depth 4 -o out.csv", 300),
    ("export --depth 4 -o out.parquet", 450),
    ("export --classes -o out.csv", 1),
    ("strategy --plot out.pdf", 1),
    ("puzzles --plot out.png", 1),
    ("stats --plot out.png", 300),
    ("stats", 500),
    ("verify", 1),
    ("prove -o proof.parquet", 1),
    ("solve -o table.parquet", 1),
    ("prove --size 9x2 -o proof.parquet", 1),
    ("prove --size 9x7 -o proof.parquet", 380),
    ("prove --size 9x9 --path a5-i5 --threads 1024", 400),
    ("outcome --size 9x7 --path a4-i4", 1),
]

Part = Callable[[Peers], None]
IN_THE_MANUAL: list[Part] = [query, tables, search, wide, lengths, sheets, serve, largest]
OTHERS: list[Part] = [small, more_sheets, lessons, partial, page, resume, caps]
PARTS = {part.__name__: part for part in IN_THE_MANUAL + OTHERS}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--peer", metavar="COMMAND", help="Time this in place of baseline.cpp.")
def main(parts: Sequence[str], peer: str | None) -> None:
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
        peers = Peers(peer or built("baseline"), built("wide"))
        click.echo("| job | time | peak memory | note |\n|---|---:|---:|---|")
        timed("solve", note="the first run, which compiles")
        # This compiles the search, so that no part has to.
        measure(holdline("prove --size 4x4 -o proof.parquet"))
        for part in [PARTS[name] for name in parts] or IN_THE_MANUAL:
            part(peers)


if __name__ == "__main__":
    main()
