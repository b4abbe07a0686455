"""What the parts of the benchmark share: running commands in turn, and reporting their times."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

ROOT = Path(__file__).absolute().parent.parent
PLAIN_SOLVER = ROOT / "tests" / "helpers" / "plain_solver.py"


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    messages: str = ""
    busy_cores: float = 0


class Peers(NamedTuple):
    """What holdline is timed beside. A C++ solver that could not be built has no command."""

    baseline: str | None
    wide: str | None
    other_checkout: str | None = None

    @property
    def solvers(self) -> dict[str, str | None]:
        return {"baseline": self.baseline, "wide": self.wide}

    @property
    def checkouts(self) -> dict[str, str]:
        """The folders of holdline by their names in the report, with this one last."""
        other = {"the other checkout": self.other_checkout} if self.other_checkout else {}
        return other | {"holdline": str(ROOT)}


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


def python(checkout: object = ROOT) -> list[str]:
    return ["env", f"PYTHONPATH={checkout}", sys.executable]


def holdline(arguments: str, checkout: object = ROOT) -> list[str]:
    return [*python(checkout), "-m", "holdline_cli", *shlex.split(arguments)]


def compiling_afresh(arguments: str, checkout: object = ROOT) -> Run:
    return measure(holdline(arguments, checkout), {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=".")})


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


def plain_game(width: int, height: int | None = None) -> Any:
    sys.path.append(str(PLAIN_SOLVER.parent))
    from plain_solver import PlainGame

    return PlainGame(width, height or width)
