"""Starting and stopping, and the bounds on what requests can take."""

import asyncio
import contextlib
import errno
import json
import os
import resource
import signal
import socket
import sys
import threading
import time
import weakref
from types import SimpleNamespace

import psutil
import pytest
import uvicorn
from filelock import FileLock
from running import error, wait_until
from serving import Served
from starlette.datastructures import QueryParams
from starlette.routing import Route

from holdline_cli._commands.serve import _query
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._solver.sources.locator import SourceLocator
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, FileError
from holdline_cli._support.listener import Listener
from holdline_cli._support.machine import Resources
from holdline_cli._web import solver_pool as sharing
from holdline_cli._web.query_string import QueryReader
from holdline_cli._web.routes import Routes
from holdline_cli._web.server import Server, application

HARD = {"size": 8, "path": "c3-d4"}


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = error("serve", "--no-browser", "--port", port, status=1)
    assert f"port {port} is already in use. Choose another with --port" in said


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--size 0", 2, "each side"),
        ("--port 70000", 2, "--port"),
        ("--time-limit 0", 2, "more than 0 seconds"),
        ("--host ..", 2, "no address of this machine"),
        ("--memory 100MB", 3, "the server needs about"),
    ],
)
def test_a_wrong_option_stops_it_before_it_listens(options, status, cause):
    assert cause in error("serve", "--no-browser", *options.split(), status=status)


def test_the_browser_opens_at_the_address_and_a_homeless_table_is_removed(tmp_path):
    (tmp_path / "file").touch()
    opened = tmp_path / "opened"
    settings = {"BROWSER": f"sh -c 'echo $0 > {opened}' %s", "TMPDIR": str(tmp_path)}
    settings |= {"HOLDLINE_HOME": str(tmp_path / "file" / "home")}
    with Served(opens_browser=True, env=os.environ | settings) as server:
        wait_until(lambda: opened.exists() and opened.read_text(), server.process)
        assert opened.read_text().strip() == server.address
        assert server.ask("position", size=3)["moves_left"] == 4
        assert list(tmp_path.glob("holdline-*"))
        server.stop(signal.SIGINT)
    assert not list(tmp_path.glob("holdline-*"))


def test_other_machines_may_use_any_name(monkeypatch):
    listen = socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda place, **_: listen(("127.0.0.1", 0)))
    assert "localhost" in Server("127.0.0.1", 0).own_names
    assert (server := Server("0.0.0.0", 0)).own_names is None
    assert server.address.startswith("http://127.0.0.1:")


def is_busy(server):
    return psutil.Process(server.process.pid).cpu_percent(0.3) > 10


def test_an_endless_search_holds_up_nothing_and_ends_with_its_client_or_with_ctrl_c(home):
    with Served("--time-limit", "inf") as server:
        server.ask("position", time_limit=0.01, **HARD)
        wait_until(lambda: not is_busy(server), server.process)
        hard = server.send("/api/position", **HARD)
        wait_until(lambda: is_busy(server), server.process)
        assert server.ask("position", path="a1-b1")["best_move"] == "b1-d1"
        assert server.ask("position", size=8, path="a4-h4 a4-a3 h4-h3")["winner"]
        hard.close()
        wait_until(lambda: not is_busy(server), server.process)
        hard = server.send("/api/position", **HARD)
        wait_until(lambda: is_busy(server), server.process)
        server.stop(signal.SIGINT)
    assert {file.suffix for file in home.glob("*")} <= {".notes"}


@pytest.mark.parametrize(
    ("is_set", "more", "proved", "goes_on"),
    [
        (False, "", True, False),
        (False, "&in_rounds", False, True),
        (False, "&time_limit=5", False, False),
        (True, "", False, False),
        (True, "&in_rounds", False, False),
    ],
)
def test_a_reply_outlasts_only_the_default_time_limit(home, is_set, more, proved, goes_on):
    async def stays():
        return False

    async def ask():
        while "Retry-After" in (response := await routes._reply(request)).headers:
            pass
        return json.loads(response.body)

    solvers = sharing.SolverPool(Variant(6, 6), Resources(), Listener())
    routes = Routes(QueryReader(_query, {}), solvers, Budget(1e-9, is_users=is_set))
    query = QueryParams(f"size=6&path=b2-c3+c3-f6+b2-a1{more}")
    request = SimpleNamespace(query_params=query, is_disconnected=stays)
    reply = asyncio.run(ask())
    assert (reply["proved"], "go_on_with_seed" in reply) == (proved, goes_on)


def test_with_no_solver_ready_a_reply_is_at_random_and_a_puzzle_waits(home):
    (checkpoint := home / "3x3-misere.parquet.checkpoint").mkdir(parents=True)
    with Served() as server:
        with FileLock(checkpoint / "lock"):  # as another solve of that table would hold
            early = server.get("/api/reply", size=3)
            assert server.get("/page/puzzle", size=3).json == {}
        assert "track" in server.when_ready("/page/puzzle", size=3).json
        assert (early.json["proved"], early.json["at_random"]) == (False, True)
        assert "Retry-After" in early.headers
        assert server.ask("reply", size=3)["proved"]


def test_a_request_cannot_have_more_time_than_the_server_allows(home):
    with Served("--time-limit", 0.05) as server:
        assert server.ask("position", time_limit="inf", **HARD)["winner"] is None
        assert server.ask("position", size=6)["moves_left"] == 16  # from the book, with no solve
    assert not list(home.glob("*.parquet*"))


async def stays():
    return False


def ask(solvers, size, question, seconds=None):
    return solvers.ask(GameState.parse(size), question, Budget(seconds), stays)


@pytest.fixture
def solvers(monkeypatch):
    """Room for two games, whose solvers are ready at once."""
    monkeypatch.setattr(SourceLocator, "source", lambda locator, *_: locator.loaded_source)
    monkeypatch.setattr(sharing, "_SECONDS_TO_WAIT", 60)
    return sharing.SolverPool(Variant.parse(), Resources(memory=460 * 10**6), Listener())


def test_only_a_few_solvers_are_kept_however_many_games_are_asked_for(solvers):
    async def each_size():
        for size in ["4x4", *(f"{side}x8" for side in range(1, 9))]:
            yield (await ask(solvers, size, lambda solver, budget: weakref.ref(solver))).value

    async def listed():
        return [solver async for solver in each_size()]

    kept = [solver() for solver in asyncio.run(listed()) if solver()]
    assert [solver.variant.size for solver in kept] == ["4x4", "8x8"]
    assert {solver.resources.memory for solver in kept} == {365 * 10**6}


@pytest.mark.parametrize(("size", "most_searches"), [("8x7", 32), ("8x8", 1)])
def test_with_no_room_a_request_gets_the_moves_unsettled(solvers, monkeypatch, size, most_searches):
    monkeypatch.setattr(sharing, "_MOST_SEARCHES", most_searches)
    started, done = threading.Event(), threading.Event()

    async def crowded():
        await ask(solvers, "4x4", lambda solver, budget: None)
        first = asyncio.create_task(ask(solvers, "8x8", lambda *_: started.set() or done.wait(200)))
        await asyncio.to_thread(started.wait, 200)
        with monkeypatch.context() as patch:
            patch.setattr(sharing, "_SECONDS_TO_WAIT", 0.1)
            refused = await ask(solvers, size, lambda own, budget: own.moves(own.start, budget))
        done.set()
        await first
        return refused, await ask(solvers, size, lambda solver, budget: None)

    refused, later = asyncio.run(crowded())
    assert (refused.was_ready, later.was_ready) == (False, True)
    assert {answer.winner for answer in refused.value.values()} == {None}


def test_a_build_that_nobody_waits_for_gives_way(solvers, monkeypatch):
    def source(solver, budget):
        for _ in range(10_000 if solver.variant.size == "5x5" else 0):
            budget.check_cancelled()
            time.sleep(0.01)

    async def has_left():
        return True

    async def one_after_another():
        await ask(solvers, "4x4", lambda *_: None)
        left = await solvers.ask(GameState.parse(5), lambda *_: None, Budget(), has_left)
        return left.was_ready, (await ask(solvers, "3x3", lambda *_: None)).was_ready

    monkeypatch.setattr(SourceLocator, "source", source)
    assert asyncio.run(one_after_another()) == (False, True)


def test_work_that_ignores_the_clock_is_cancelled(solvers):
    def endless(solver, budget):
        for _ in range(10_000):
            budget.check_cancelled()
            time.sleep(0.01)

    with pytest.raises(CancelledError):
        asyncio.run(ask(solvers, "8x8", endless, seconds=0.01))


@pytest.mark.parametrize(
    ("hard_limit", "statuses"), [(4096, {200}), (256, {200, 503})], ids=["as on macOS", "for good"]
)
def test_a_class_of_browsers_with_few_open_files(home, hard_limit, statuses):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard_limit))

    routes = ["/", "/static/page.js", "/static/page.css", "/api/position", "/page/track"] * 36
    with Served(before=few_files) as server, contextlib.ExitStack() as stack:
        server.process.send_signal(signal.SIGSTOP)  # so that all the requests come at once
        waiting = [stack.enter_context(contextlib.closing(server.send(r))) for r in routes]
        server.process.send_signal(signal.SIGCONT)
        responses = [connection.getresponse() for connection in waiting]
        assert {response.status for response in responses} <= statuses
        assert all(response.read() for response in responses)
        stack.close()
        wait_until(lambda: server.get("/api/position").status == 200, server.process)


@pytest.mark.parametrize(("number", "status"), [(errno.EMFILE, 503), (errno.EIO, 500)])
def test_running_out_of_open_files_is_being_busy(number, status):
    async def route(request):
        raise FileError("cannot read a table") from OSError(number, "")

    async def send(message):
        sent.append(message)

    app, sent = application([Route("/", route)], None, Listener()), []
    asyncio.run(app({"type": "http", "method": "GET", "path": "/", "headers": []}, None, send))
    assert sent[0]["status"] == status


def test_it_never_takes_the_default_event_loop_which_on_windows_stops_accepting(monkeypatch):
    class Selector(asyncio.SelectorEventLoop):
        pass

    async def serve(server, sockets):
        loops.append(type(asyncio.get_running_loop()))
        sockets[0].close()

    monkeypatch.setattr(asyncio, "SelectorEventLoop", Selector)
    monkeypatch.setattr(uvicorn.Server, "serve", serve)
    monkeypatch.setattr(sys, "setswitchinterval", lambda seconds: None)
    loops = []
    Server("127.0.0.1", 0).run(None, on_start=None)
    assert loops == [Selector]


def test_clients_that_ask_the_same_share_the_work_until_the_last_leaves():
    async def leaves():
        return True

    async def work(has_left):
        started.append(has_left)
        await asyncio.sleep(0)
        return await has_left()

    async def asking(*clients):
        return await asyncio.gather(*(shared.result(key, work, client) for key, client in clients))

    shared, started = sharing.SharedWork(), []
    assert asyncio.run(asking((1, leaves), (1, stays), (2, leaves))) == [False, False, True]
    assert len(started) == 2
    assert asyncio.run(asking((1, leaves), (1, leaves))) == [True, True]


def test_work_that_all_have_left_takes_no_new_client():
    async def leaves():
        return True

    async def work(has_left):
        is_given_up = await has_left()
        await asyncio.sleep(0.01)
        return is_given_up

    async def one_after_the_other():
        first = asyncio.create_task(shared.result(1, work, leaves))
        for _ in range(3):
            await asyncio.sleep(0)
        return await shared.result(1, work, stays), await first

    shared = sharing.SharedWork()
    assert asyncio.run(one_after_the_other()) == (False, True)


def test_a_class_that_asks_for_one_hard_position_starts_one_search(solvers, monkeypatch):
    async def class_asks():
        return await asyncio.gather(*(routes._position(request) for _ in range(30)))

    asked = []
    monkeypatch.setattr(
        "holdline_cli._web.routes._position_with_moves",
        lambda *_: asked.append(1) or {"moves_left": None},
    )
    routes = Routes(QueryReader(_query, {}), solvers, Budget(2))
    request = SimpleNamespace(query_params=QueryParams("size=9"), is_disconnected=stays)
    assert [each.body for each in asyncio.run(class_asks())] == [b'{"moves_left":null}'] * 30
    assert asked == [1]


def test_no_more_sockets_are_open_than_windows_can_wait_for():
    """Uvicorn counts only the connections that ask, and `select` fails past 512."""
    imitation = (
        "from holdline_cli import __main__; from holdline_cli._web import server; "
        "server._room_for_connections = lambda: server._MOST_ON_WINDOWS; __main__.run()"
    )
    with Served(command=[sys.executable, "-c", imitation]) as server:
        with contextlib.ExitStack() as stack:
            address = ("127.0.0.1", server.port)
            idle = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(530)]
            assert idle[-1].recv(1) == b""  # so it has been through them all
            assert 400 < len(psutil.Process(server.process.pid).net_connections("all")) < 512
        wait_until(
            lambda: len(psutil.Process(server.process.pid).net_connections()) < 9, server.process
        )
        assert server.get("/").status == 200


def test_the_solvers_threads_have_the_servers_priority(home):
    with Served("--size", 3) as server:
        server.ask("position")
        threads = psutil.Process(server.process.pid).threads()
        assert len(threads) > 1
        priorities = {os.getpriority(os.PRIO_PROCESS, thread.id) for thread in threads}
        assert priorities == {os.getpriority(os.PRIO_PROCESS, 0)}
