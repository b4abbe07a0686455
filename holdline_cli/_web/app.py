"""What holds for every request: who may ask, the headers, and how errors are told."""

import errno
from collections.abc import Collection

import click
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from holdline_cli._support.errors import (
    CancelledError,
    HoldlineError,
    OptionError,
    PairOrderError,
    PathError,
)
from holdline_cli._support.listener import Listener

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


def application(
    routes: list[BaseRoute], hosts: Collection[str] | None, listener: Listener
) -> ASGIApp:
    """With `hosts`, a request for any other is refused: it may be a foreign page's doing."""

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
    return str(error)


def _lacks_files(error: BaseException | None) -> bool:
    """Whether it came of the connections having taken all the files that may be open."""
    if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
        return True
    return error is not None and _lacks_files(error.__cause__)


def _host_of(scope: Scope) -> str:
    host = Request(scope).headers.get("host", "").lower()
    name, _, port = host.rpartition(":")
    return name if port.isdecimal() else host


def _error(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
