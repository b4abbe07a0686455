"""The commands that serve the web page, and write it as one file."""

import threading
from pathlib import Path
from typing import Any

import click

from holdline_cli._analysis.puzzles import PUZZLES_IN_A_PAGE
from holdline_cli._analysis.session import Session
from holdline_cli._commands import options
from holdline_cli._support.budget import Budget
from holdline_cli._support.files import check_standard_output
from holdline_cli._support.listener import Console
from holdline_cli._support.machine import Resources


@click.command(add_help_option=False, context_settings={"token_normalize_func": options.unaccented})
@options.variant
@options.position
@options.notation
@options.opponent
@click.option("--exact", type=bool, default=False)
@options.time_limit(None)
def _query() -> None:
    """The options that a request may hold. None of them names a file."""


@options.command
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Listen here. 0.0.0.0 lets in other machines.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="Listen on this port. 0 takes any free one.",
)
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
@options.variant
@options.exact
@options.time_limit(options.SECONDS_TO_THINK)
@options.resources
def serve(
    host: str,
    port: int,
    no_browser: bool,
    time_limit: float,
    threads: int | None,
    memory: str | None,
    **game: Any,
) -> None:
    """Play and explore in a web browser.

    The options that choose a game, and --exact, are the page's defaults. Ctrl-C stops the server.
    The solver's replies keep to --time-limit as in `play`.

    \b
    Example:
      holdline serve --size 5x5
    """
    import webbrowser

    from holdline_cli._web.query_string import QueryReader
    from holdline_cli._web.routes import Routes
    from holdline_cli._web.server import Server, application
    from holdline_cli._web.solver_pool import SolverPool

    check_standard_output()
    reader = QueryReader(_query, game)
    limit = Budget(time_limit, is_users=options.is_time_limit_given())
    console = Console()
    solvers = SolverPool(reader.variant, Resources.parse(threads, memory), console)
    server = Server(host, port)
    click.echo(server.address)
    for address in server.addresses_for_others:
        console.say(f"On other machines, try {address}")
    console.say("Ctrl-C stops the server.")
    if not no_browser:  # a browser in the terminal would not return
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    app = application(Routes(reader, solvers, limit).all(), server.own_names, console)
    server.run(app, on_start=solvers.open)


@options.command
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    required=True,
    metavar="FILE",
    help="Write it here. The name ends in .html.",
)
@options.number("--puzzles", PUZZLES_IN_A_PAGE, "How many puzzles to put in.")
@options.seed("Get the same puzzles each time.")
@options.with_session()
def page(session: Session, output: Path, puzzles: int, seed: int | None) -> None:
    """Write the web page as one file, which needs no server.

    It plays one board, of up to 20 dots. Open it from a disk, or put it on any website.

    \b
    Example:
      holdline page -o game.html
    """
    from holdline_cli._web.page import write_page

    write_page(session, output, puzzles=puzzles, seed=seed)
