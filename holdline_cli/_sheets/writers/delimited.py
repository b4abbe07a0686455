"""Writing CSV and TSV.

Cells are joined a column at a time rather than by the csv module. That is faster, and before
Python 3.13 the module leaves a carriage return unquoted when lines end in a line feed.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO

from holdline_cli._sheets.cells import cell_text
from holdline_cli._support.sheet import Column, Sheet, batches

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEGATIVE_NUMBER = re.compile(r"-[.,]?[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?")
_MOST_HELD_IN_MEMORY = 1 << 20


def write_delimited(sheet: Sheet, stream: BinaryIO, delimiter: str, *, for_excel: bool) -> None:
    chunks = (text.encode("utf-8", "backslashreplace") for text in _texts(sheet, delimiter))
    stream.writelines(_marked_unless_ascii(chunks) if for_excel else chunks)


def _texts(sheet: Sheet, delimiter: str) -> Iterator[str]:
    yield _lines([[_defused(column.name)] for column in sheet.columns], delimiter)
    for batch in batches(sheet.rows):
        columns = zip(sheet.columns, zip(*batch, strict=True), strict=True)
        yield _lines([_column_texts(column, cells) for column, cells in columns], delimiter)


def _column_texts(column: Column, cells: Sequence[Any]) -> list[str]:
    if column.kind == "input":
        return [_defused(cell_text(cell)) for cell in cells]
    return ["" if cell is None else f"{cell}" for cell in cells]


def _defused(text: str) -> str:
    """The text behind an apostrophe, if a spreadsheet would run it as a formula."""
    if text.startswith(_FORMULA_STARTS) and not _NEGATIVE_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def _lines(columns: list[list[str]], delimiter: str) -> str:
    fields = [_fields(texts, delimiter) for texts in columns]
    if len(fields) == 1:
        # Readers skip an empty line.
        fields = [[field or '""' for field in fields[0]]]
    return "\n".join(map(delimiter.join, zip(*fields, strict=True))) + "\n"


def _fields(texts: list[str], delimiter: str) -> list[str]:
    if not _needs_quotes("".join(texts), delimiter):
        return texts
    return [_in_quotes(text) if _needs_quotes(text, delimiter) else text for text in texts]


def _needs_quotes(text: str, delimiter: str) -> bool:
    return delimiter in text or '"' in text or "\n" in text or "\r" in text


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _marked_unless_ascii(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The chunks, after the byte-order mark that Excel needs if any of them is not ASCII."""
    import tempfile  # Slow to import, and output to a pipe never needs it.

    with tempfile.SpooledTemporaryFile(_MOST_HELD_IN_MEMORY) as held_back:
        for chunk in chunks:
            held_back.write(chunk)
            if not chunk.isascii():
                yield codecs.BOM_UTF8
                break
        held_back.seek(0)
        yield from chain(iter(lambda: held_back.read(_MOST_HELD_IN_MEMORY), b""), chunks)
