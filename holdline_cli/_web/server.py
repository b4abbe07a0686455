"""The HTTP server: its port, who may ask, the headers, how errors are told, and stopping."""

import asyncio
import errno
import ipaddress
import mimetypes
import os
import socket
import sys
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any

import click
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from holdline_cli._game.diagram import EXAMPLE_DIAGRAM
from holdline_cli._game.remarks import WHERE_A_DIAGRAM_GOES
from holdline_cli._store.places import remove_temporary_tables
from holdline_cli._support.errors import (
    CancelledError,
    HoldlineError,
    OptionError,
    PairOrderError,
    PathError,
)
from holdline_cli._support.files import reason
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import quoted

_MOST_CONNECTIONS = 1000
_MOST_ON_WINDOWS = 400  # whose `select` takes 512 sockets
_CONNECTIONS_TO_TELL = 100  # past the limit, which get a 503
_FILES_FOR_THE_SOLVERS = 64
# How long a search's Python may keep the event loop waiting, each of the times that it wakes.
_SECONDS_PER_SWITCH = 0.0005

_HEADERS = [
    (
        b"content-security-policy",
        # The page draws its picture from a data address.
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        b"img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-cache"),  # so that an upgrade never mixes old modules with new
]


class _BoundedSocket(socket.socket):
    """Hangs up on connections past a limit. Uvicorn's limit only answers requests with a 503."""

    def __init__(self, listening: socket.socket, most_connections: int) -> None:
        super().__init__(fileno=listening.detach())
        self._most_connections = most_connections
        self._connections: list[socket.socket] = []

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        if len(self._connections) >= self._most_connections:
            self._connections = [each for each in self._connections if each.fileno() >= 0]
        if len(self._connections) >= self._most_connections:
            connection.close()
            raise ConnectionAbortedError  # which the event loop passes over
        self._connections.append(connection)
        return connection, address


class Server:
    """Holds its port from the start, so that a client may connect as soon as it has the address."""

    def __init__(self, host: str, port: int) -> None:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise OptionError(f"the host {quoted(host)} is no address of this machine") from error
        family, *_, place = min(found)  # IPv4 first
        self._host = host
        self._bound = ipaddress.ip_address(place[0])
        try:
            self._socket = socket.create_server(place, family=family, backlog=_MOST_CONNECTIONS)
        except OSError as error:
            advice = "Choose another with --port, or a free one with --port 0"
            if error.errno == errno.EADDRINUSE:
                raise HoldlineError(f"port {port} is already in use. {advice}") from error
            raise HoldlineError(f"cannot listen on {host}, port {port}: {reason(error)}") from error
        # Or else a body would wait 40 ms behind its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    @property
    def address(self) -> str:
        loopback = "127.0.0.1" if self._bound.version == 4 else "::1"
        return self._address_at(loopback if self._bound.is_unspecified else str(self._bound))

    @property
    def addresses_for_others(self) -> list[str]:
        """The addresses at which other machines may reach it, if it listens on every network."""
        if not self._bound.is_unspecified:
            return []
        import psutil

        own = (each for card in psutil.net_if_addrs().values() for each in card)
        found = (ipaddress.ip_address(it.address) for it in own if it.family == self._socket.family)
        return [
            self._address_at(str(it)) for it in found if not (it.is_loopback or it.is_link_local)
        ]

    @property
    def own_names(self) -> list[str] | None:
        """The hosts that a request may name. None for any, as other machines have their own."""
        if not self._bound.is_loopback:
            return None
        names = [str(self._bound), self._host.lower(), "localhost", "127.0.0.1", "::1"]
        return list(dict.fromkeys(map(_bracketed, names)))

    def run(self, app: ASGIApp, on_start: Callable[[], None]) -> None:
        """Serve until a signal ends the process."""

        class Abrupt(uvicorn.Server):
            async def main_loop(self) -> None:
                on_start()  # no sooner, so that Ctrl-C never waits for what it starts
                await super().main_loop()

            def handle_exit(self, sig: int, frame: FrameType | None) -> None:
                # A compile cannot be interrupted, and every file here is made to outlast a kill.
                remove_temporary_tables()
                os._exit(128 + sig)

        sys.setswitchinterval(_SECONDS_PER_SWITCH)
        # The registry of Windows may call them plain text, which browsers will not run.
        mimetypes.add_type("text/javascript", ".js")
        mimetypes.add_type("text/css", ".css")
        room = _room_for_connections()
        self._socket = _BoundedSocket(self._socket, room + _CONNECTIONS_TO_TELL)
        config = uvicorn.Config(
            app,
            http="h11",  # which bounds the length of a request
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            workers=1,
            limit_concurrency=room,
        )
        # The default loop of Windows stops accepting for good once a client resets a connection.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(Abrupt(config).serve([self._socket]))

    def _address_at(self, host: str) -> str:
        return f"http://{_bracketed(host)}:{self._socket.getsockname()[1]}/"


def _room_for_connections() -> int:
    """Raise the limit on open files, which macOS sets at 256. A connection can take two."""
    if sys.platform == "win32":
        return _MOST_ON_WINDOWS
    import resource

    wanted = 2 * _MOST_CONNECTIONS + _FILES_FOR_THE_SOLVERS
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    files, most = (wanted if n == resource.RLIM_INFINITY else min(n, wanted) for n in limits)
    if files < most:
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, limits[1]))
    return max((most - _FILES_FOR_THE_SOLVERS) // 2, 2)


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def application(
    routes: list[BaseRoute], hosts: Collection[str] | None, listener: Listener
) -> ASGIApp:
    """The web app. With `hosts`, other Host headers are refused, which stops DNS rebinding."""

    async def failed(request: Request, error: Exception) -> Response:
        if isinstance(error, OptionError | PathError):
            is_for_page = request.url.path.startswith("/page/")
            return _error(400, _without_flags(error) if is_for_page else str(error))
        if isinstance(error, CancelledError) or _lacks_files(error):
            return _error(503, "the server is too busy to answer in time: ask again")
        # The cause names the server's files, which are no business of a client's.
        listener.say_once(f"Error: {error}")
        return _error(500, "the server cannot answer for this game: its terminal says why")

    inner = Starlette(routes=routes, exception_handlers={HoldlineError: failed, OSError: failed})

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app: ASGIApp = inner
        if hosts is not None and _host_of(scope) not in hosts:
            app = _error(400, f"this server answers only as {' or '.join(hosts)}: see --host")
        await app(scope, receive, send_with_headers)

    return guarded


def _without_flags(error: HoldlineError) -> str:
    if isinstance(error, PairOrderError):
        return "number pairs could be (x,y) or (row,column) on this board: say which, under Path"
    if isinstance(cause := error.__cause__, click.BadParameter) and cause.param:
        return f"for {cause.param.name}, {cause.message}"
    return str(error).replace(WHERE_A_DIAGRAM_GOES, f"under Path by itself: {EXAMPLE_DIAGRAM}")


def _lacks_files(error: BaseException | None) -> bool:
    """Whether the cause is that the connections have used up the limit on open files."""
    if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
        return True
    return error is not None and _lacks_files(error.__cause__)


def _host_of(scope: Scope) -> str:
    host = Request(scope).headers.get("host", "").lower()
    name, _, port = host.rpartition(":")
    return name if port.isdecimal() else host


def _error(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
