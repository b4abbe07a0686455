"""The columns that reports share, and sheets made of them."""

import math
from collections.abc import Sequence
from numbers import Integral

from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._sheets.sheet import Column, Sheet
from holdline_cli._solver.answer import Answer
from holdline_cli._support.errors import HoldlineError, OptionError
from holdline_cli._support.text import counted

# One row, by the names of its columns. A cell that is left out is empty. Under WHY_UNSETTLED,
# which is no column, is the error that kept a search from filling the row. Under WHY_CUT is that
# of an illegal move, where the rows are of the game before it.
Cells = dict[str, str | int | HoldlineError | None]
WHY_UNSETTLED, WHY_CUT = "why_unsettled", "why_cut"

KINDS_OF_STATS = ("move_number", "moves_left", "total")

_NUMBERS = """moves_left grundy number nodes rows max_length bytes choices depth moves decided_at
first_blunders second_blunders wins chances blunders unfinished dots_in_reach key_board key_ends
grundy_1 grundy_2 game"""
_COLUMNS = {
    **{name: Column(name, "integer") for name in _NUMBERS.split()},
    **{name: Column(name, "count") for name in ("games", "sequences")},
    "finished": Column("finished", "flag"),
    "verdict": Column("verdict", marked="blunder"),
}


def columns_of(names: Sequence[str], variant: Variant | None = None) -> list[Column]:
    """The columns with these names. Grundy values belong to normal rules alone."""
    return [
        _COLUMNS.get(name) or Column(name)
        for name in names
        if not (name.startswith("grundy") and variant and variant.misere)
    ]


def sheet_of(names: Sequence[str], rows: Sequence[Cells], variant: Variant | None = None) -> Sheet:
    columns = columns_of(names, variant)
    cells = [[row.get(column.name) for column in columns] for row in rows]
    errors = [why for row in rows if isinstance(why := row.get(WHY_UNSETTLED), HoldlineError)]
    shortfall = unsettled(len(errors), len(rows), errors[0]) if errors else None
    return Sheet(columns, cells, shortfall)


def with_game(sheet: Sheet, position: GameState) -> Sheet:
    """Rows name their game, or their paths would be read back as those of the default one."""
    if not (settings := position.unusual_settings):
        return sheet
    place = len(sheet.columns) - (sheet.columns[-1].name == "error")
    columns = [*sheet.columns[:place], *columns_of(list(settings)), *sheet.columns[place:]]
    cells = list(settings.values())
    rows = ([*row[:place], *cells, *row[place:]] for row in sheet.rows)
    is_stream = not isinstance(sheet.rows, list)
    return sheet._replace(columns=columns, rows=rows if is_stream else list(rows))


def unsettled(number: int, total: int, why: HoldlineError) -> HoldlineError:
    """An error of the same kind as `why`, which says how many rows it has cost."""
    verb = "is" if number == 1 else "are"
    return type(why)(f"{number:,} of {counted(total, 'row')} {verb} unsettled, because {why}")


def whole_number(given: object, what: str, least: int = 1, most: float = math.inf) -> int:
    if isinstance(given, Integral) and not isinstance(given, bool) and least <= int(given) <= most:
        return int(given)
    allowed = "or more" if most == math.inf else f"to {most:,}"
    raise OptionError(f"{what} must be a whole number, {least} {allowed}, not {given!r}")


def cells_of(answer: Answer) -> Cells:
    winner, moves_left, grundy, why = answer
    return {"winner": winner, "moves_left": moves_left, "grundy": grundy, WHY_UNSETTLED: why}
