"""The options that commands share, the session that they make, and writing a report."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from holdline_cli._analysis.bots import LEVELS
from holdline_cli._analysis.report import Report
from holdline_cli._analysis.session import Output, Session
from holdline_cli._game.diagram import EXAMPLE_DIAGRAM, parse_diagram
from holdline_cli._game.notation import NOTATIONS
from holdline_cli._game.variant import RULES, SETTINGS, Variant
from holdline_cli._sheets.save import check_holds_no_other_work, choose_format, is_input
from holdline_cli._sheets.sheet import FORMATS, format_named_by
from holdline_cli._store.places import check_target
from holdline_cli._support.text import quoted

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

FILE = click.Path(path_type=Path, readable=False)
SECONDS_TO_SEARCH = 30
# While a person waits. With what a search may overrun, that stays within 3 s.
SECONDS_TO_THINK = 2

# The sections of a command's help, in their order.
COMMON = "Options"
SHEET = "To answer a whole sheet"
ODD_SHEET = "If a sheet is misread"
LIMITS = "Limits"

# The options that go into the session, by the names of their parameters.
_SESSION_OPTIONS = (*SETTINGS, "table", "notation", "exact", "time_limit", "threads", "memory")


class _Option(click.Option):
    def __init__(self, *arguments: Any, section: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section in (COMMON, SHEET, ODD_SHEET, LIMITS):
            own = (it for it in self.get_params(ctx) if getattr(it, "section", COMMON) == section)
            if records := list(filter(None, (option.get_help_record(ctx) for option in own))):
                with formatter.section(section):
                    formatter.write_dl(records)


def command(function: Function) -> click.Command:
    return click.command(cls=_Command)(function)


def option_in(section: str, *names: str, **settings: Any) -> Decorator:
    return click.option(*names, cls=_Option, section=section, **settings)


def stacked(*decorators: Decorator) -> Decorator:
    """Several decorators as one, with their options in the order given."""
    return lambda command: functools.reduce(
        lambda inner, wrap: wrap(inner), decorators[::-1], command
    )


def number(name: str, default: int, help: str) -> Decorator:
    return click.option(name, default=default, show_default=True, metavar="N", help=help)


def seed(help: str) -> Decorator:
    return click.option("--seed", type=int, metavar="N", help=help)


def unaccented(word: str) -> str:
    """So that misère may be typed as it is spelt."""
    return word.replace("è", "e")


def _one_path(
    context: click.Context, option: click.Parameter, paths: tuple[str, ...]
) -> str | None:
    if len(paths) > 1:
        raise click.BadParameter('give it once, with all the moves in quotes: "a1-d4 d4-d2"')
    if paths and format_named_by(paths[0]):
        raise click.BadParameter("it takes moves. For a file of paths, use --input")
    return paths[0] if paths else None


def _given_once(meaning: Callable[[Any], object] = str) -> dict[str, Any]:
    """Settings for an option that must not be given two values. Click would keep the last."""

    def only_value(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(values) > 1 and len(set(map(meaning, values))) > 1:
            given = " and ".join(quoted(str(value)) for value in dict.fromkeys(values))
            raise click.BadParameter(f"give it once, not as {given}")
        return values[0] if values else None

    return {"multiple": True, "callback": only_value}


# ---- The game


variant = stacked(
    click.option(
        "--size",
        metavar="WxH",
        help="Columns by rows of dots.  [default: 4x4]",
        **_given_once(Variant.parse),
    ),
    click.option(
        "--rules",
        type=click.Choice(RULES, case_sensitive=False),
        help="The last line loses (misere) or wins (normal).  [default: misere]",
        **_given_once(),
    ),
    click.option(
        "--max-length",
        type=int,
        metavar="N",
        help="Allow no line longer than N steps.",
        **_given_once(),
    ),
)
diagram = click.option(
    "--diagram",
    metavar="TEXT",
    help=f'A board to start from, such as "{EXAMPLE_DIAGRAM}".',
    **_given_once(parse_diagram),
)
position = stacked(
    click.option(
        "--path",
        multiple=True,
        callback=_one_path,
        metavar="PATH",
        help='The moves so far, such as "a1-d4 d4-d2".',
    ),
    diagram,
)
notation = click.option(
    "--notation",
    type=click.Choice(NOTATIONS, case_sensitive=False),
    help="Write dots as a1, as (x,y) or as (row,column), and read pairs that way.",
    **_given_once(),
)
odds = click.option(
    "--odds",
    is_flag=True,
    help="Add each move's replies, how many of them win, and its chance between random players.",
)
opponent = stacked(
    click.option(
        "--level",
        type=click.Choice(list(LEVELS)),
        default="perfect",
        show_default=True,
        help="How well the solver plays.",
    ),
    seed("Make the solver choose the same moves each time."),
)

# ---- The solver

table = click.option(
    "--table",
    type=FILE,
    metavar="FILE",
    help="Answer from this table or proof, with its size and rules.",
    **_given_once(os.path.realpath),
)
exact = click.option(
    "--exact",
    is_flag=True,
    help="Also find how long the game lasts when over 36 dots are in reach. This can be slow.",
)
resources = stacked(
    option_in(LIMITS, "--threads", type=int, metavar="N", help="Use at most N cores."),
    option_in(LIMITS, "--memory", metavar="AMOUNT", help="A cap on memory, such as 4GB."),
)


def time_limit(default: float | None) -> Decorator:
    return option_in(
        LIMITS,
        "--time-limit",
        type=float,
        default=default,
        show_default=True,
        metavar="SECONDS",
        help="Give up a search after this long.",
    )


def is_time_limit_given() -> bool:
    source = click.get_current_context().get_parameter_source("time_limit")
    return source is not ParameterSource.DEFAULT


# ---- The output

ascii_only = click.option("--ascii", "ascii_only", is_flag=True, help="Draw without Unicode.")
_format = click.option(
    "--format",
    "format_",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="The default is text on a terminal and csv in a pipe.",
)
rows = stacked(
    _format,
    click.option(
        "-o",
        "--output",
        "rows_file",
        type=FILE,
        metavar="FILE",
        help="Write the rows here. The ending picks the format.",
    ),
)


def parquet_output(what: str) -> Decorator:
    """For commands whose -o names a table or a proof. Their rows go to standard output."""
    help = f"Write the {what} here, as Parquet."
    return stacked(_format, click.option("-o", "--output", type=FILE, metavar="FILE", help=help))


def plot(help: str) -> Decorator:
    return click.option("--plot", type=FILE, metavar="FILE", help=help)


def chosen_output(format_: str | None, file: Path | None, input_name: str | None = None) -> Output:
    """Where the rows go. A file that must not be written over is refused now, before any work."""
    file = None if file == Path("-") else file
    output = Output(choose_format(format_, file), file)
    if file:
        check_target(file, "rows")
        if not is_input(file, input_name):
            check_holds_no_other_work(file)
    return output


# ---- From options to an operation, and back


def with_session(*extra: Decorator) -> Decorator:
    """Add the options of the game, any `extra` ones and the limits.

    The command gets a `session` in place of those, and of its options for notation and output.
    """
    return stacked(variant, *extra, resources, _opening_session)


def _opening_session(function: Function) -> Function:
    """Click gives every option by name. Those not taken here go on to the command."""

    @functools.wraps(function)
    def open_and_call(**given: Any) -> Any:
        input_name = given.get("input_")
        if "format_" in given:  # the command writes rows, and the others draw a board
            output = chosen_output(given.pop("format_"), given.pop("rows_file", None), input_name)
        else:
            output = Output("text", ascii_only=given.pop("ascii_only", False))
        opened = Session.open(
            **{name: given.pop(name) for name in _SESSION_OPTIONS if name in given},
            is_users_time_limit=is_time_limit_given(),
            output=output,
        )
        opened.reserve_for_formats(input_name)
        return function(opened, **given)

    return open_and_call


# For the commands that may have to search for an answer.
with_answering_session = with_session(table, exact, time_limit(SECONDS_TO_SEARCH))


def write(session: Session, report: Report) -> None:
    """Write a report's rows where the session's options say, and end the command."""
    assert session.output
    report.deliver(session.output.write, session.listener)
    finish(session, report)


def finish(session: Session, report: Report) -> None:
    """End the command with the report's status. A failure outranks a deferred error."""
    if report.status:
        if report.deferred_error:
            session.listener.say(f"{report.deferred_error}.")
        raise click.exceptions.Exit(report.status)
    if report.deferred_error:
        raise report.deferred_error
