"""The columns that reports share, and sheets made of them."""

from collections.abc import Sequence

from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import Answer
from holdline_cli._support.sheet import Column, Sheet

# One row, by the names of its columns. A cell that is left out is empty.
Cells = dict[str, str | int | None]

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
    return Sheet(columns, [[row.get(column.name) for column in columns] for row in rows], len(rows))


def cells_of(answer: Answer) -> Cells:
    return {"winner": answer.winner, "moves_left": answer.moves_left, "grundy": answer.grundy}
