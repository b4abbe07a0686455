"""Writing rows for people to read: aligned columns, or `name: value` lines for a single row."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from holdline_cli._sheets.cells import cell_text
from holdline_cli._support.tabular import Row, Sheet, batches
from holdline_cli._support.text import printable

_GAP = "  "
# A longer cell is shown whole, but does not push every other row's cells to the right.
_WIDEST_COLUMN = 120


def write_text(sheet: Sheet, stream: BinaryIO, encoding: str) -> None:
    if sheet.outline is not None:
        stream.writelines(_encoded(lines, encoding) for lines in batches(sheet.outline))
        return
    shown = ([_shown(row, encoding) for row in batch] for batch in sheet.batches())
    names = _shown([column.name for column in sheet.columns], encoding)
    first_rows = next(shown, [])
    if len(first_rows) == 1:
        stream.write(_encoded(_labelled(names, first_rows[0]), encoding))
        return
    top = [names, *first_rows]
    widths = [min(max(map(width_of, texts)), _WIDEST_COLUMN) for texts in zip(*top, strict=True)]
    to_right = [column.kind in ("integer", "count") for column in sheet.columns]
    for rows in chain([top], shown):
        stream.write(_encoded((_aligned(row, widths, to_right) for row in rows), encoding))


def width_of(text: str) -> int:
    """The room that text takes, in widths of a Latin letter."""
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def _shown(row: Row, encoding: str) -> list[str]:
    """The row as the terminal will show it, escapes and all, so that widths come out right."""
    texts = (printable(cell_text(cell)) for cell in row)
    return [
        text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)
        for text in texts
    ]


def _labelled(names: list[str], texts: list[str]) -> Iterator[str]:
    for name, text in zip(names, texts, strict=True):
        yield f"{name}: {text}"


def _aligned(texts: list[str], widths: list[int], to_right: list[bool]) -> str:
    cells = []
    for text, width, right in zip(texts, widths, to_right, strict=True):
        padding = " " * (width - width_of(text))
        cells.append(padding + text if right else text + padding)
    return _GAP.join(cells)


def _encoded(lines: Iterable[str], encoding: str) -> bytes:
    return "".join(f"{line.rstrip()}\n" for line in lines).encode(encoding)
