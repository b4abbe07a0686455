"""What every operation starts from: a solver, the game, the user's options and a budget."""

import contextlib
import math
import os
import random
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from numbers import Integral
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.notation import NOTATIONS
from holdline_cli._render.board import Style, can_show_unicode
from holdline_cli._render.picture_files import check_picture
from holdline_cli._sheets.save import write_sheet
from holdline_cli._sheets.sheet import BINARY_FORMATS, Sheet, format_named_by
from holdline_cli._solver.answer import Wanted
from holdline_cli._solver.solver import Solver
from holdline_cli._store.places import open_file
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.files import check_standard_output
from holdline_cli._support.listener import Console, Listener
from holdline_cli._support.machine import Resources

# Mostly for the libraries of these formats, and for the models with which chardet decodes text.
_MEMORY_FOR_LIBRARY = {"parquet": 90 * 10**6, "xlsx": 20 * 10**6, "decoding": 35 * 10**6}
_MEMORY_FOR_MATPLOTLIB = 45 * 10**6
_MEMORY_PER_DRAWN_BOARD = 600_000
_BOARDS_ON_PAGES = 100  # an image has a few pages, and a PDF draws one at a time


class Output(NamedTuple):
    """Where the command line will write the rows."""

    format: str
    file: Path | None = None  # None is standard output
    ascii_only: bool = False

    def write(self, sheet: Sheet) -> None:
        write_sheet(sheet, self.format, self.file)

    def write_ahead(self, text: str) -> None:
        """Show some text on standard output now, before the rows are ready."""
        self.write(Sheet([], [], above=text, outline=[]))

    def board_style(self, notation: str) -> Style:
        if self.file:
            return Style(notation)
        check_standard_output()
        has_unicode = not self.ascii_only and can_show_unicode(sys.stdout.encoding)
        is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        return Style(notation, has_unicode, colour=sys.stdout.isatty() and not is_plain)


class Session(NamedTuple):
    """A command makes one. A `Game` keeps one, and renews it for each call."""

    solver: Solver
    start: GameState  # the empty board, or a diagram
    budget: Budget
    wanted: Wanted = Wanted.CHEAP_LENGTH
    notation: str | None = None  # if the user chose one
    # The size, rules and longest line, where the user chose them. They overrule a sheet's own.
    chosen_settings: Mapping[str, Any] = MappingProxyType({})
    output: Output | None = None  # only a command has one

    @classmethod
    def open(
        cls,
        *,
        size: str | int | None = None,
        rules: str | None = None,
        max_length: int | None = None,
        diagram: str | None = None,
        table: Path | None = None,
        notation: str | None = None,
        exact: bool = False,
        time_limit: float | None = None,
        is_users_time_limit: bool = True,
        threads: int | None = None,
        memory: str | int | None = None,
        output: Output | None = None,
    ) -> "Session":
        """Read the options as users give them. A `table` supplies any settings left out."""
        if notation not in (None, *NOTATIONS):
            raise OptionError(f"the notation is a1, xy or rc, not {notation!r}")
        budget = Budget(time_limit, Console(), is_users=is_users_time_limit)
        resources = Resources.parse(threads, memory)
        start = GameState.parse(size, rules, max_length, diagram)
        # The longest line is kept as given. It may be no limit on this board, but one on a row's.
        given = {"size": size and start.variant.size, "rules": rules, "max_length": max_length}
        chosen: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        file = None if table is None else open_file(table)
        if file is not None:
            own = file.variant
            if start.diagram and start.variant.size != own.size:
                drawn = start.variant.size
                raise OptionError(f"the diagram is {drawn}, but {table} is for {own.size}")
            start = GameState.parse(
                size or own.size, rules or own.rules, max_length or own.max_length, diagram
            )
            chosen = {name: start.settings[name] for name in given}
        wanted = Wanted.LENGTH if exact else Wanted.CHEAP_LENGTH
        solver = Solver(start.variant, resources, file)
        return cls(solver, start, budget, wanted, notation, chosen, output)

    def renewed(self) -> "Session":
        """The same, with the whole time limit again."""
        return self._replace(budget=self.budget.renewed())

    @property
    def listener(self) -> Listener:
        return self.budget.listener

    @property
    def answer_notation(self) -> str:
        return self.notation or "a1"

    @property
    def is_command(self) -> bool:
        """A command is the whole process, so it handles Ctrl-C and counts all the memory."""
        return self.output is not None

    @property
    def writes_text(self) -> bool:
        """Whether the rows are for a person to read, and not for a program."""
        return self.output is not None and self.output.format == "text"

    def board_style(self, notation: str) -> Style:
        if self.output:
            return self.output.board_style(notation)
        return Style(notation, can_show_unicode(getattr(sys.stdout, "encoding", None)))

    def parse_path(self, text: str | None) -> ParsedPath:
        """Parse a single path, and warn if it may have been misread."""
        parsed = ParsedPath.parse(text or "", self.start, self.notation, self.writes_text)
        if parsed.doubt:
            self.listener.say(parsed.doubt)
        return parsed

    def refuse_diagram(self, work: str, advice: str = "") -> None:
        if self.start.diagram:
            raise OptionError(f"{work} is for a whole board, and takes no diagram{advice}")

    def refuse_proof(self, work_needs: str) -> None:
        if proof := self.solver.proof_file:
            raise FileError(f"{proof} is a proof, and {work_needs} a table or a search")

    def reserve_for_formats(self, input_name: str | None) -> None:
        """Set memory aside for the libraries that will read the input and write the rows."""
        used = {self.output.format} if self.output else set()
        if input_name:
            read = format_named_by(input_name)
            used.add(read if read in BINARY_FORMATS else "decoding")
        self.solver.reserve(sum(_MEMORY_FOR_LIBRARY.get(name, 0) for name in used))

    def prepare_picture(self, plot: Path, boards: int = _BOARDS_ON_PAGES) -> None:
        """Before any work, check the picture's file and set memory aside for drawing it."""
        check_picture(plot)
        if self.is_command:
            self.solver.reserve(_MEMORY_FOR_MATPLOTLIB + _MEMORY_PER_DRAWN_BOARD * boards)

    def cancelling_on_ctrl_c(self) -> contextlib.AbstractContextManager[None]:
        """In a command, Ctrl-C cancels the block's budget, so the rows that are ready are kept."""
        return _handling_ctrl_c(self.budget) if self.is_command else contextlib.nullcontext()


@contextlib.contextmanager
def _handling_ctrl_c(budget: Budget) -> Iterator[None]:
    """A second Ctrl-C ends the command at once. So does a first while the solver is loading."""

    def interrupt(number: int, frame: object) -> None:
        if budget.is_cancelled or budget.is_paused:
            raise KeyboardInterrupt
        budget.cancel()
        with contextlib.suppress(OSError):  # not through sys.stderr, which may be in mid-write
            os.write(2, b"\nStopping, with the rows that are ready. Ctrl-C again gives them up.\n")

    is_heard = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with contextlib.ExitStack() as stack:
        if is_heard and threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGINT, interrupt)
            stack.callback(signal.signal, signal.SIGINT, previous)
        yield


def whole_number(given: object, what: str, least: int = 1, most: float = math.inf) -> int:
    if isinstance(given, Integral) and not isinstance(given, bool) and least <= int(given) <= most:
        return int(given)
    allowed = "or more" if most == math.inf else f"to {most:,}"
    raise OptionError(f"{what} must be a whole number, {least} {allowed}, not {given!r}")


def chosen_seed(given: object) -> int:
    """The seed that was given, or else a new one that is short enough to type again."""
    if given is None:
        return random.randrange(10_000)
    if not isinstance(given, Integral):
        raise OptionError(f"the seed is a whole number, not {given!r}")
    return int(given)
