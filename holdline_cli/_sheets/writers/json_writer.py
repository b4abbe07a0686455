"""Writing JSON and JSON Lines: one object for each row, on a line of its own."""

from collections.abc import Iterator
from typing import BinaryIO

from holdline_cli._sheets.cells import json_text
from holdline_cli._support.tabular import Row, Sheet

# JSON allows these in a string, but some readers of lines split at them.
_UNICODE_LINE_ENDS = "\x85\u2028\u2029"


def write_json(sheet: Sheet, stream: BinaryIO) -> None:
    is_empty = True
    for objects in _object_batches(sheet):
        stream.write(_encoded(("[\n  " if is_empty else ",\n  ") + ",\n  ".join(objects)))
        is_empty = False
    stream.write(b"[]\n" if is_empty else b"\n]\n")


def write_json_lines(sheet: Sheet, stream: BinaryIO) -> None:
    for objects in _object_batches(sheet):
        stream.write(_encoded("\n".join(objects) + "\n"))


def _object_batches(sheet: Sheet) -> Iterator[list[str]]:
    keys = [f"{json_text(column.name)}: " for column in sheet.columns]
    for batch in sheet.batches():
        yield [_object(keys, row) for row in batch]


def _object(keys: list[str], row: Row) -> str:
    members = [key + json_text(cell) for key, cell in zip(keys, row, strict=True)]
    return f"{{{', '.join(members)}}}"


def _encoded(text: str) -> bytes:
    for line_end in _UNICODE_LINE_ENDS:
        text = text.replace(line_end, f"\\u{ord(line_end):04x}")
    # Python's escape for a lone surrogate is also JSON's.
    return text.encode("utf-8", "backslashreplace")
