"""Writing CSV and TSV.

Cells are joined a column at a time rather than by the csv module. That is faster, and before
Python 3.13 the module leaves a carriage return unquoted when lines end in a line feed.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, BinaryIO

from holdline_cli._sheets.cells import cell_text
from holdline_cli._support.tabular import Column, Sheet

_NEGATIVE_NUMBER = r"-[.,]?[0-9]++(?:[.,][0-9]+)*+(?:[eE][-+]?[0-9]+)?"
_FORMULA = re.compile(rf"(?!{_NEGATIVE_NUMBER}\Z)[-=+@\t\r]")
_MOST_HELD_IN_MEMORY = 1 << 20


def write_delimited(
    sheet: Sheet, stream: BinaryIO, delimiter: str, encoding: str, *, for_excel: bool
) -> None:
    chunks = codecs.iterencode(_texts(sheet, delimiter), encoding, "backslashreplace")
    is_marked = for_excel and encoding == "utf-8"
    stream.writelines(_marked_unless_ascii(chunks) if is_marked else chunks)


def _texts(sheet: Sheet, delimiter: str) -> Iterator[str]:
    yield _lines([[_defused(column.name)] for column in sheet.columns], delimiter)
    for batch in sheet.batches():
        columns = zip(sheet.columns, zip(*batch, strict=True), strict=True)
        yield _lines([_column_texts(column, cells) for column, cells in columns], delimiter)


def _column_texts(column: Column, cells: Sequence[Any]) -> list[str]:
    if column.kind == "input":
        return [_defused(cell_text(cell)) for cell in cells]
    if column.kind == "flag":
        return list(map(cell_text, cells))
    return ["" if cell is None else f"{cell}" for cell in cells]


def _defused(text: str) -> str:
    """The text behind an apostrophe, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


@cache
def _inner_formula(delimiter: str) -> re.Pattern[str]:
    """A spreadsheet that splits at another delimiter heeds no quotes, and starts cells here."""
    start = "[{}]".format(",;\t\r\n".replace(delimiter, ""))
    number = rf"{_NEGATIVE_NUMBER}[\]}}]*(?:{start}|\Z)"
    # One apostrophe will do for a cell with a leading tab, as its closing quote spoils the rest.
    is_defused = r"""(?<=\A'[\t\r])[^,;"\t\r\n]*\Z"""
    return re.compile(rf'{start}(?="*(?!{number})[-=+@])(?!{is_defused})')


def _lines(columns: list[list[str]], delimiter: str) -> str:
    fields = [_fields(texts, delimiter) for texts in columns]
    if len(fields) == 1:
        # Readers skip an empty line.
        fields = [[field or '""' for field in fields[0]]]
    return "\n".join(map(delimiter.join, zip(*fields, strict=True))) + "\n"


def _fields(texts: list[str], delimiter: str) -> list[str]:
    whole, inner_formula = "\0".join(texts), _inner_formula(delimiter)
    if inner_formula.search(whole):
        defused = (inner_formula.subn(r"\g<0>'", text) for text in texts)
        return [
            _in_quotes(t) if found or _needs_quotes(t, delimiter) else t for t, found in defused
        ]
    if not _needs_quotes(whole, delimiter):
        return texts
    return [_in_quotes(text) if _needs_quotes(text, delimiter) else text for text in texts]


def _needs_quotes(text: str, delimiter: str) -> bool:
    return delimiter in text or '"' in text or "\n" in text or "\r" in text or "\t" in text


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
