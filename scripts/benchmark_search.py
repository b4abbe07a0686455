"""The benchmark's parts that time the search."""

import contextlib
import csv
import logging
import random
import shlex
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator

import click
from benchmark_timing import (
    ROOT,
    Peers,
    Run,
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

# It prints the seconds of the search alone, after a first one has loaded the engine.
_TIME_ONE_SEARCH = """
import sys, time
from holdline_cli import Game

Game("9x1").prove()
began = time.perf_counter()
found = Game(sys.argv[1]).prove(sys.argv[2])
print(time.perf_counter() - began, found.nodes[0], found.winner[0])
"""


def search(peers: Peers) -> None:
    first_search(peers, "prove --size 5x5")
    openings = "prove --size 6x6 --all-openings"
    ours, *theirs = race(peers.solvers, "prove 6 6 27", [openings, f"{openings} --threads 1"], 3)
    check_agreement(ours, theirs, columns=2)
    proof = "prove --size 8x8 -o proof.parquet"
    race(peers.solvers, "prove 8 8 28 a4-h4", [f"{proof} --threads 1", proof], 3)
    timed("verify proof.parquet --threads 1", 3)
    timed("verify proof.parquet", 3)
    (alone,) = in_turn([[sys.executable, ROOT / "check_proof.py", "proof.parquet"]], 3)
    report("`check_proof.py proof.parquet`", alone)
    first_search(peers, proof)
    if peers.other_checkout:
        for job in (openings, proof):
            searches(peers, job, None, rounds=5)


def wide(peers: Peers) -> None:
    """Boards past 8x8, of which only one peer knows."""
    first_search(peers, "prove --size 9x2")
    for checkout in peers.checkouts.values():
        measure(holdline("prove --size 9x2 -o proof.parquet", checkout))
    for size, move in (("9x8", "a4-i4"), ("9x9", "a5-i5")):
        job = f"prove {size.replace('x', ' ')} 27 {move}"
        searches(peers, f"prove --size {size} --path {move}", job, rounds=3)
    # Wide does not finish this one in half an hour.
    searches(peers, "prove --size 10x8 --path a4-j4", None, rounds=3)
    timed("prove --size 9x9 -o proof.parquet")
    timed("verify proof.parquet")


def lengths(peers: Peers) -> None:
    """`moves_left` of whole boards, and then of 6x6 with its perfect line."""
    for checkout in peers.checkouts.values():
        measure(holdline("prove --size 9x2", checkout))
    for size, slot_bits, rounds in (("7x6", 26, 3), ("7x7", 26, 3), ("9x7", 27, 3), ("8x8", 28, 1)):
        job = f"length {size.replace('x', ' ')} {slot_bits} ''"
        searches(peers, f"prove --size {size} --exact", job, rounds)
    game, rng, pairs = plain_game(6), random.Random(1), []
    for _ in range(41):
        position = f"--size 6x6 --path '{game.random_path(rng, 2)}'"
        pairs.append(in_turn([holdline(f"{job} {position}") for job in ("prove", "best-move")], 1))
    winner, line = map(middle, zip(*pairs, strict=True))
    ratio = statistics.median(whole.seconds / bare.seconds for bare, whole in pairs)
    longest = max(whole.seconds for _, whole in pairs)
    report("`prove --size 6x6` after two random moves", winner, "the winner alone")
    report("`best-move` there", line, f"{ratio:.2f} times as long, and {longest:.2f} s at most")


def first_search(peers: Peers, arguments: str) -> None:
    checkouts = peers.checkouts
    rounds = [[compiling_afresh(arguments, each) for each in checkouts.values()] for _ in range(3)]
    for name, runs in zip(checkouts, zip(*rounds, strict=True), strict=True):
        report(f"{name}: `{arguments}`", middle(runs), "as a first search, which compiles")


def searches(peers: Peers, arguments: str, job_of_wide: str | None, rounds: int) -> None:
    """Time a search by each checkout and by wide, and compare their winners and lengths."""
    commands = {name: holdline(arguments, folder) for name, folder in peers.checkouts.items()}
    if job_of_wide:
        commands["on one thread"] = holdline(f"{arguments} --threads 1")
    if job_of_wide and peers.wide:
        commands["wide"] = shlex.split(f"{peers.wide} {job_of_wide}")
    runs = dict(zip(commands, in_turn(list(commands.values()), rounds), strict=True))
    answers = set()
    for name, run in runs.items():
        answer, nodes = found_by_wide(run) if name == "wide" else found_by_holdline(run)
        answers.add(answer)
        ratio = f", and holdline is {times_as_fast(runs['holdline'], run)}"
        report(
            f"{name}: `{arguments}`", run, f"{nodes:,} nodes{'' if name == 'holdline' else ratio}"
        )
    if len(answers) > 1:
        raise click.ClickException(f"the answers to `{arguments}` differ")


def found_by_holdline(run: Run) -> tuple[str, int]:
    """Its answers as wide writes them, and its nodes."""
    rows = list(csv.DictReader(run.output.splitlines()))
    columns = [name for name in ("path", "winner", "moves_left") if name in rows[0]]
    answers = "\n".join(",".join(row[name] for name in columns) for row in rows)
    return answers, sum(int(row["nodes"]) for row in rows)


def found_by_wide(run: Run) -> tuple[str, int]:
    return run.output.strip(), int(run.messages.split()[0])


def middle_games(peers: Peers) -> None:
    """The searching time of 30 random positions with 40 to 55 dots in reach, past 8x8."""
    runs: dict[str, list[Run]] = {name: [] for name in peers.checkouts}
    nodes = Counter[str]()
    rng = random.Random(1)
    for _ in range(30):
        size, path = random_middle_game(rng)
        winners = set()
        for name, folder in peers.checkouts.items():
            run = measure([*python(folder), "-c", _TIME_ONE_SEARCH, size, path])
            seconds, searched, winner = run.output.split()
            runs[name].append(run._replace(seconds=float(seconds)))
            nodes[name] += int(searched)
            winners.add(winner)
        if len(winners) > 1:
            raise click.ClickException(f"the winners of {size} after {path} differ")
    for name, own in runs.items():
        total = Run(sum(run.seconds for run in own), max(run.megabytes for run in own), "")
        report(f"{name}: 30 middle games", total, f"{nodes[name]:,} nodes")


def random_middle_game(rng: random.Random) -> tuple[str, str]:
    while True:
        width, height, most_dots = rng.randint(9, 11), rng.randint(6, 11), rng.randint(40, 55)
        game = plain_game(width, height)
        moves = game.random_path(rng).split()
        for played in range(1, len(moves)):
            path = " ".join(moves[:played])
            dots = sum(kind == "free" for *_, kind in game.what_matters(game.play(path)))
            if 40 <= dots <= most_dots:
                return f"{width}x{height}", path


def cluster(peers: Peers) -> None:
    """One worker against two, each with one thread, as both are on this machine."""
    for arguments in ("prove --size 6x6 --all-openings", "prove --size 9x8 --path a4-i4"):
        measure(holdline(arguments))  # so that no worker has to compile
        runs: dict[int, list[Run]] = {1: [], 2: []}
        for workers in (1, 2) * 3:
            with dask_cluster(workers) as address:
                command = holdline(f"{arguments} --threads 1 --scheduler {address}")
                runs[workers].append(measure(command))
        for workers, own in runs.items():
            nodes = found_by_holdline(middle(own))[1]
            report(f"`{arguments}`, workers: {workers}", middle(own), f"{nodes:,} nodes")


@contextlib.contextmanager
def dask_cluster(workers: int) -> Iterator[str]:
    """The address of a new cluster on the loopback address, whose workers know nothing yet."""
    import distributed

    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    ) as local:
        yield local.scheduler_address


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
