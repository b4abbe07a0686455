"""Writing rows for people to read: aligned columns, or `name: value` lines for a single row."""

import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from holdline_cli._support.cells import cell_text
from holdline_cli._support.tabular import Row, Sheet, batches
from holdline_cli._support.text import printable

_GAP = "  "
# A longer cell is shown whole, but does not push every other row's cells to the right.
_WIDEST_COLUMN = 120


def write_text(sheet: Sheet, stream: BinaryIO, encoding: str) -> None:
    lines = _lines(sheet, encoding) if sheet.outline is None else sheet.outline
    stream.write(sheet.above.encode(encoding, "backslashreplace"))
    for batch in batches(lines, sheet.rows_at_once):
        stream.write("".join(f"{line.rstrip()}\n" for line in batch).encode(encoding))
    stream.write(sheet.below.encode(encoding, "backslashreplace"))


def width_of(text: str) -> int:
    """The room that text takes, in widths of a Latin letter."""
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def _lines(sheet: Sheet, encoding: str) -> Iterator[str]:
    names = [column.name for column in sheet.columns]
    rows = (_shown(row, encoding) for row in chain([names], sheet.rows))
    if len(top := list(islice(rows, 1 + sheet.rows_at_once))) == 2:
        yield from map(": ".join, zip(*top, strict=True))
        return
    widths = [min(max(map(width_of, texts)), _WIDEST_COLUMN) for texts in zip(*top, strict=True)]
    to_right = [column.kind in ("integer", "count") for column in sheet.columns]
    for row in chain(top, rows):
        yield _GAP.join(map(_padded, row, widths, to_right))


def _shown(row: Row, encoding: str) -> list[str]:
    """The row as the terminal will show it, escapes and all, so that widths come out right."""
    texts = (printable(cell_text(cell)) for cell in row)
    return [text.encode(encoding, "backslashreplace").decode(encoding) for text in texts]


def _padded(text: str, width: int, is_to_right: bool) -> str:
    padding = " " * (width - width_of(text))
    return padding + text if is_to_right else text + padding
