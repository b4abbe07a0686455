"""The options that commands share, gathered into the objects that their work needs."""

import contextlib
import functools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from holdline_cli._analysis.bots import LEVELS
from holdline_cli._game.diagram import EXAMPLE_DIAGRAM, parse_diagram
from holdline_cli._game.notation import NOTATIONS
from holdline_cli._game.variant import RULES, SETTINGS, Variant
from holdline_cli._render.board import Style, can_show_unicode
from holdline_cli._render.picture_files import check_picture
from holdline_cli._sheets.save import check_holds_no_other_work, choose_format, write_sheet
from holdline_cli._sheets.sheet import BINARY_FORMATS, FORMATS, Dialect, Sheet, format_named_by
from holdline_cli._solver.solver import Solver
from holdline_cli._store.places import check_target
from holdline_cli._support.budget import Budget
from holdline_cli._support.files import check_standard_output, is_same_file
from holdline_cli._support.listener import Console
from holdline_cli._support.machine import Resources
from holdline_cli._support.text import quoted

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(path_type=Path, readable=False)
SECONDS_TO_SEARCH = 30
# While a person waits. With what a search may overrun, that stays within 3 s.
SECONDS_TO_THINK = 2

# Mostly for the libraries of these formats, and for the models with which chardet decodes text.
_MEMORY_FOR_LIBRARY = {"parquet": 90 * 10**6, "xlsx": 20 * 10**6, "decoding": 35 * 10**6}


def stacked(*decorators: Decorator) -> Decorator:
    """Several decorators as one, with their options in the order given."""
    return lambda command: functools.reduce(
        lambda inner, wrap: wrap(inner), decorators[::-1], command
    )


def unaccented(word: str) -> str:
    """So that misère may be typed as it is spelt."""
    return word.replace("è", "e")


def _word_of(words: tuple[str, ...]) -> click.Choice[str]:
    return click.Choice(words, case_sensitive=False)


def time_limit(default: float | None) -> Decorator:
    return click.option(
        "--time-limit",
        type=float,
        default=default,
        show_default=True,
        metavar="SECONDS",
        help="Give up a search after this long.",
    )


def _one_path(
    context: click.Context, option: click.Parameter, paths: tuple[str, ...]
) -> str | None:
    if len(paths) > 1:
        raise click.BadParameter('give it once, with all the moves in quotes: "a1-d4 d4-d2"')
    if paths and format_named_by(paths[0]):
        raise click.BadParameter("it takes moves. For a file of paths, use --input")
    return paths[0] if paths else None


_path = click.option(
    "--path",
    multiple=True,
    callback=_one_path,
    metavar="PATH",
    help='The moves so far, such as "a1-d4 d4-d2".',
)


def _given_once(meaning: Callable[[Any], object] = str) -> dict[str, Any]:
    """For an option that chooses the game. Click would keep the last of two values, in silence."""

    def only_value(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(values) > 1 and len(set(map(meaning, values))) > 1:
            given = " and ".join(quoted(str(value)) for value in dict.fromkeys(values))
            raise click.BadParameter(f"give it once, not as {given}")
        return values[0] if values else None

    return {"multiple": True, "callback": only_value}


diagram = click.option(
    "--diagram",
    metavar="TEXT",
    help=f'A board to start from, such as "{EXAMPLE_DIAGRAM}".',
    **_given_once(parse_diagram),
)
position = stacked(_path, diagram)
notation = click.option(
    "--notation",
    type=_word_of(NOTATIONS),
    help="Write dots as a1, as (x,y) or as (row,column), and read pairs that way.",
    **_given_once(),
)
table = click.option(
    "--table",
    type=FILE,
    metavar="FILE",
    help="Use this table or proof, with its size and rules.",
    **_given_once(os.path.realpath),
)
exact = click.option(
    "--exact", is_flag=True, help="Find how long the game lasts, even with over 36 dots in reach."
)
ascii_only = click.option("--ascii", "ascii_only", is_flag=True, help="Draw without Unicode.")
format_ = click.option(
    "--format",
    "format_",
    type=_word_of(FORMATS),
    help="The default is text on a terminal and csv in a pipe.",
)


def _gather_solver(command: Command) -> Command:
    @functools.wraps(command)
    def with_solver(threads: int | None, memory: str | None, **options: Any) -> Any:
        resources, seconds = Resources.parse(threads, memory), options.pop("time_limit", None)
        size, rules, limit, board = (options.pop(name, None) for name in SETTINGS)
        solver = Solver.parse(size, rules, limit, board, options.pop("table", None), resources)
        solver.reserve(_memory_for_sheets(options))
        source = click.get_current_context().get_parameter_source("time_limit")
        is_users, is_exact = source is not ParameterSource.DEFAULT, options.pop("exact", False)
        budget = Budget(seconds, Console(), is_users=is_users, is_exact=is_exact)
        return command(solver=solver, budget=budget, **options)

    return with_solver


@contextlib.contextmanager
def keeping_ready_rows(budget: Budget) -> Iterator[None]:
    """Let Ctrl-C cancel the budget, so that the block ends with what it has.

    A second one ends the command at once, as does the first while there is nothing to keep.
    """

    def interrupt(number: int, frame: object) -> None:
        if budget.is_cancelled or budget.is_paused:
            raise KeyboardInterrupt
        budget.cancel()
        with contextlib.suppress(OSError):  # not through sys.stderr, which may be in mid-write
            os.write(2, b"\nStopping, with the rows that are ready. Ctrl-C again gives them up.\n")

    is_heard = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with contextlib.ExitStack() as stack:
        if is_heard and threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        yield


def _memory_for_sheets(options: dict[str, Any]) -> int:
    used = {options["output"].format} if "output" in options else set()
    if source := options.get("input_"):
        read = format_named_by(source)
        used.add(read if read in BINARY_FORMATS else "decoding")
    return sum(size for name, size in _MEMORY_FOR_LIBRARY.items() if name in used)


def memory_for_picture(boards: int = 100) -> int:
    """Pages take the default, as an image has a few, and a PDF draws one at a time."""
    return 45 * 10**6 + 600_000 * boards


variant = stacked(
    click.option(
        "--size",
        metavar="WxH",
        help="Columns by rows of dots.  [default: 4x4]",
        **_given_once(Variant.parse),
    ),
    click.option(
        "--rules",
        type=_word_of(RULES),
        help="The last line loses (misere) or wins (normal).  [default: misere]",
        **_given_once(),
    ),
    click.option(
        "--max-length", type=int, metavar="N", help="The longest line, in steps.", **_given_once()
    ),
)
resources = stacked(
    click.option("--threads", type=int, metavar="N", help="Use fewer than all the cores."),
    click.option("--memory", metavar="AMOUNT", help="A cap on memory, such as 4GB."),
)
opponent = stacked(
    click.option(
        "--level",
        type=click.Choice(list(LEVELS)),
        default="perfect",
        show_default=True,
        help="How well the solver plays.",
    ),
    click.option(
        "--seed", type=int, metavar="N", help="Repeat the solver's choices among its moves."
    ),
)


def solver(*extra: Decorator) -> Decorator:
    """The variant's options and any extra ones of a solver, passed on as `solver` and `budget`."""
    return stacked(variant, *extra, resources, _gather_solver)


answering_solver = solver(table, exact, time_limit(SECONDS_TO_SEARCH))


class Output(NamedTuple):
    format: str
    file: Path | None = None
    dialect: Dialect = Dialect()

    def write(self, sheet: Sheet) -> None:
        """Write every row, and then raise if some are unsettled."""
        write_sheet(sheet, self.format, self.file, self.dialect)
        if sheet.shortfall:
            raise sheet.shortfall

    def style(self, notation: str) -> Style:
        """How to draw a board above the rows."""
        return Style(notation) if self.file else terminal_style(notation)


def is_input(file: Path, input_: str | None) -> bool:
    return input_ is not None and is_same_file(file, "/dev/stdin" if input_ == "-" else input_)


def _gather_output(command: Command) -> Command:
    @functools.wraps(command)
    def with_output(format_: str | None, output: Path | None = None, **options: Any) -> Any:
        output = None if output == Path("-") else output
        chosen = Output(choose_format(format_, output), output)
        if output:
            check_target(output, "rows")
            if not is_input(output, options.get("input_")):
                check_holds_no_other_work(output)
        return command(output=chosen, **options)

    return with_output


output = stacked(
    format_,
    click.option(
        "-o",
        "--output",
        type=FILE,
        metavar="FILE",
        help="Write the rows here. The ending picks the format.",
    ),
    _gather_output,
)


def parquet_output(what: str) -> Decorator:
    """For commands whose -o names a table or a proof, passed on as `target`."""
    target = click.option(
        "-o",
        "--output",
        "target",
        type=FILE,
        metavar="FILE",
        help=f"Write the {what} here, as Parquet.",
    )
    return stacked(format_, target, _gather_output)


def picture(*names: str, help: str) -> Decorator:
    def check(context: click.Context, option: click.Parameter, file: Path | None) -> Path | None:
        if file:
            check_picture(file)
        return file

    return click.option(*names, "picture", type=FILE, metavar="FILE", callback=check, help=help)


def terminal_style(notation: str, ascii_only: bool = False) -> Style:
    """How to draw a board on standard output."""
    check_standard_output()
    colour = (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return Style(notation, not ascii_only and can_show_unicode(sys.stdout.encoding), colour)
