"""What an operation gives: rows, warnings and a status. Also the columns that operations share."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from holdline_cli._game.game_state import GameState, IllegalMove
from holdline_cli._game.notation import player_after
from holdline_cli._game.variant import Variant
from holdline_cli._sheets.sheet import Column, Sheet
from holdline_cli._solver.answer import Answer
from holdline_cli._support.errors import HoldlineError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import counted

_Written = TypeVar("_Written")

# One row, by the names of its columns. A cell that is left out is empty.
Cells = dict[str, str | int | float | HoldlineError | None]
# Two keys of such a row are not columns, and hold errors.
WHY_UNSETTLED = "why_unsettled"  # what kept the row from being answered in full
WHY_CUT = "why_cut"  # the illegal move before which a game's review stops


KINDS_OF_STATS = ("move_number", "moves_left", "total")
EXPORTED = ("path", "to_move", "winner", "moves_left", "best_move", "grundy")

_NUMBERS = """moves_left grundy number nodes rows max_length bytes choices depth moves decided_at
first_blunders second_blunders wins chances blunders unfinished dots_in_reach key_board key_ends
grundy_1 grundy_2 game replies winning_replies positions kept"""
_COLUMNS = {
    **{name: Column(name, "integer") for name in _NUMBERS.split()},
    **{name: Column(name, "count") for name in ("games", "sequences")},
    **{name: Column(name, "float") for name in ("random_win", "accuracy", "by_chance")},
    "finished": Column("finished", "flag"),
    "verdict": Column("verdict", marked="blunder"),
}


@dataclass
class Report:
    """The result of an operation, for the command line, `Game` or a web route.

    Long sheets are answered while they are written, so `warnings` and `status` are final only
    after `deliver`. Messages that cannot wait, such as "Building the table", go to the listener.
    """

    sheet: Sheet
    # What left cells empty. The caller raises it once the rows are delivered.
    deferred_error: HoldlineError | None = None
    warnings: list[str] = field(default_factory=list)
    status: int = 0  # the exit status, for failures that the rows or the warnings describe
    while_writing: contextlib.AbstractContextManager[object] = field(
        default_factory=contextlib.nullcontext
    )
    after_writing: list[Callable[[], object]] = field(default_factory=list)

    def deliver(self, write: Callable[[Sheet], _Written], listener: Listener) -> _Written:
        """Write the rows, do the work that had to wait for that, and say the warnings."""
        with self.while_writing:
            written = write(self.sheet)
        try:
            for step in self.after_writing:
                step()
        finally:
            for warning in self.warnings:
                listener.say(warning)
        return written


def report_of(
    columns: Sequence[str | Column], rows: Sequence[Cells], game: GameState | None = None
) -> Report:
    """A report of rows that are all at hand. With `game`, they gain the columns that name it."""
    typed = columns_of(columns, game and game.variant)
    sheet = Sheet(typed, [[row.get(column.name) for column in typed] for row in rows])
    errors = [why for row in rows if isinstance(why := row.get(WHY_UNSETTLED), HoldlineError)]
    error = unsettled_error(len(errors), len(rows), errors[0]) if errors else None
    return Report(with_game(sheet, game) if game else sheet, error)


def columns_of(names: Sequence[str | Column], variant: Variant | None = None) -> list[Column]:
    """The columns with these names. Under misère rules, those of Grundy values are left out."""
    columns = [_COLUMNS.get(it, Column(it)) if isinstance(it, str) else it for it in names]
    is_misere = variant is not None and variant.misere
    return [column for column in columns if not (is_misere and column.name.startswith("grundy"))]


def with_game(sheet: Sheet, position: GameState) -> Sheet:
    """Add the columns that name the game. Without them, rows would read back as 4x4 misère."""
    if not (settings := position.unusual_settings):
        return sheet
    place = len(sheet.columns) - (sheet.columns[-1].name == "error")
    columns = [*sheet.columns[:place], *columns_of(list(settings)), *sheet.columns[place:]]
    cells = list(settings.values())
    rows = ([*row[:place], *cells, *row[place:]] for row in sheet.rows)
    is_stream = not isinstance(sheet.rows, list)
    return sheet._replace(columns=columns, rows=rows if is_stream else list(rows))


def unsettled_error(number: int, total: int, why: HoldlineError) -> HoldlineError:
    """An error of the same kind as `why`, which says how many rows it has cost."""
    verb = "is" if number == 1 else "are"
    return type(why)(f"{number:,} of {counted(total, 'row')} {verb} unsettled, because {why}")


def cells_of(answer: Answer) -> Cells:
    winner, moves_left, grundy, why, odds = answer
    cells: Cells = {"winner": winner, "moves_left": moves_left, "grundy": grundy}
    if odds:
        cells |= odds._asdict() | {"random_win": odds.random_win and round(odds.random_win, 6)}
        why = why or odds.why_unsettled
    return cells | {WHY_UNSETTLED: why}


def illegal_cells(move: IllegalMove) -> Cells:
    number = move.error.move_number
    return {"number": number, "player": player_after(number - 1), "move": move.name}
