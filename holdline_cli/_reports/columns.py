"""The columns that reports share, and sheets made of them."""

from collections.abc import Sequence

from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import Answer
from holdline_cli._support.errors import HoldlineError
from holdline_cli._support.sheet import Column, Sheet
from holdline_cli._support.text import counted

# One row, by the names of its columns. A cell that is left out is empty. Under WHY_UNSETTLED,
# which is no column, is the error that kept a search from filling the row.
Cells = dict[str, str | int | HoldlineError | None]
WHY_UNSETTLED = "why_unsettled"

_NUMBERS = ("moves_left", "grundy", "number", "nodes", "rows", "max_length", "bytes")


def columns_of(names: Sequence[str], variant: Variant | None = None) -> list[Column]:
    """The columns with these names. Grundy values belong to normal rules alone."""
    return [
        Column(name, "integer" if name in _NUMBERS else "count" if name == "games" else "text")
        for name in names
        if not (name == "grundy" and variant and variant.misere)
    ]


def sheet_of(names: Sequence[str], rows: Sequence[Cells], variant: Variant | None = None) -> Sheet:
    columns = columns_of(names, variant)
    cells = [[row.get(column.name) for column in columns] for row in rows]
    errors = [why for row in rows if isinstance(why := row.get(WHY_UNSETTLED), HoldlineError)]
    shortfall = unsettled(len(errors), len(rows), errors[0]) if errors else None
    return Sheet(columns, cells, len(rows), shortfall)


def unsettled(number: int, total: int, why: HoldlineError) -> HoldlineError:
    """An error of the same kind as `why`, which says how many rows it has cost."""
    verb = "is" if number == 1 else "are"
    return type(why)(f"{number:,} of {counted(total, 'row')} {verb} unsettled, because {why}")


def cells_of(answer: Answer) -> Cells:
    winner, moves_left, grundy, why = answer
    return {"winner": winner, "moves_left": moves_left, "grundy": grundy, WHY_UNSETTLED: why}
