"""The benchmark's part `serve`: clients on the loopback address, and how long they wait."""

import asyncio
import contextlib
import random
import re
import signal
import statistics
import subprocess
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from itertools import product
from typing import Any
from urllib.parse import urlsplit

import psutil

Figure = tuple[str, str]

HARD = "size=8&path=c3-d4"
LIFETIME = 900  # in seconds, in case the benchmark is killed


@contextlib.contextmanager
def serving(command: Sequence[str]) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """The server's process, and its port."""
    server = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.alarm(LIFETIME),
    )
    try:
        assert server.stdout
        yield server, urlsplit(server.stdout.readline().strip()).port or 0
    finally:
        server.kill()


def server_figures(command: Sequence[str], plain_game: Callable[[int], Any]) -> Iterator[Figure]:
    with serving(command) as (server, port):
        yield from asyncio.run(waits_for_answers(port, plain_game))
        yield asyncio.run(whole_class(port))
        yield from asyncio.run(every_game(port, psutil.Process(server.pid)))
        yield asyncio.run(stopping(port, server))


async def waits_for_answers(port: int, plain_game: Callable[[int], Any]) -> list[Figure]:
    rng = random.Random(1)

    def positions(side: int, count: int, start: str = "") -> list[str]:
        """Random ones, and all different, as the server keeps its latest answers."""
        game, paths = plain_game(side), dict[str, None]()
        while len(paths) < count:
            rest = game.random_path(rng, rng.randint(1, 6), game.play(start))
            paths[f"{start} {rest}".strip().replace(" ", "+")] = None
        return [f"size={side}&path={path}" for path in paths]

    await clients(port, ["size=4", "size=5", HARD, HARD, HARD], 1)  # while the engines load
    figures = []
    for hard, beside in ((0, ""), (1, ", beside a hard search"), (24, ", beside 24 of them")):
        jobs = [
            ("4x4, one client", positions(4, 1000), 1),
            ("4x4, eight clients", positions(4, 4000), 8),
            ("5x5, eight clients", positions(5, 4000), 8),
            ("an easy search of 8x8", positions(8, 40, "a4-h4 a4-a3 h4-h3"), 1),
        ]
        async with hard_searches(port, hard):
            for job, queries, count in jobs:
                figures.append((job + beside, summary(await clients(port, queries, count))))
    return figures


async def whole_class(port: int) -> Figure:
    waits = await clients(port, ["size=9"] * 30, 30)
    return "30 clients ask for 9x9 at once, before its engine is loaded", summary(waits)


async def every_game(port: int, server: psutil.Process) -> list[Figure]:
    """The empty board has the most moves, and on a large board it is a hard search."""
    games = product(range(1, 9), range(1, 9), ("misere", "normal"))
    queries = [f"size={w}x{h}&rules={rules}" for w, h, rules in games if w * h > 1]
    random.Random(1).shuffle(queries)
    asking, memory, threads = asyncio.create_task(clients(port, queries * 3, 16)), 0, 0
    while not asking.done():
        memory, threads = max(memory, server.memory_info().rss), max(threads, server.num_threads())
        await asyncio.sleep(0.05)
    note = f"{summary(asking.result())}; at most {memory / 1e6:,.0f} MB and {threads} threads"
    return [(f"{len(queries)} games three times over, 16 clients", note)]


async def stopping(port: int, server: "subprocess.Popen[str]") -> Figure:
    async with hard_searches(port, 1):
        await asyncio.sleep(1)
        began = time.perf_counter()
        server.send_signal(signal.SIGINT)
        server.wait()
        return "Ctrl-C during a search", f"{time.perf_counter() - began:.2f} s"


@contextlib.asynccontextmanager
async def hard_searches(port: int, count: int) -> AsyncIterator[None]:
    # Limits beyond the server's own keep it from taking them for one question.
    queries = [f"{HARD}&time_limit={100 + number}" for number in range(1000 * count)]
    searching = asyncio.create_task(clients(port, queries, count))
    yield
    if count and searching.done():
        raise RuntimeError(f"the hard searches ended early: {searching.exception()}")
    searching.cancel()


async def clients(port: int, queries: Sequence[str], count: int) -> list[float]:
    """The seconds that each answer took. Each client asks again as soon as it has its answer."""
    waiting, waits = iter(queries), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with contextlib.closing(writer):
            for query in waiting:
                began = time.perf_counter()
                writer.write(
                    f"GET /api/position?{query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
                )
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"content-length: (\d+)", head)
                if not (length and head.startswith(b"HTTP/1.1 200")):
                    raise RuntimeError(f"{query} was refused: {head!r}")
                await reader.readexactly(int(length[1]))
                waits.append(time.perf_counter() - began)

    await asyncio.gather(*(client() for _ in range(count)))
    return waits


def summary(waits: Sequence[float]) -> str:
    times = [1000 * wait for wait in waits]
    median, most = (
        statistics.median(times),
        statistics.quantiles(times, n=20, method="inclusive")[-1],
    )
    return f"median {median:,.1f} ms, 95% {most:,.1f} ms, longest {max(times):,.0f} ms"
