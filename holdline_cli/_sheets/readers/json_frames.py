"""The layouts in which pandas writes a data frame or a series as one JSON object."""

from collections.abc import Iterable, Iterator
from typing import Any

from holdline_cli._game.structures import is_line
from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.input_sheet import RawTable
from holdline_cli._sheets.readers.json_layout import wrapped_items
from holdline_cli._sheets.readers.names import PATH
from holdline_cli._support.errors import FileError
from holdline_cli._support.tabular import Row

_Rows = dict[str, dict[str, Any]]


def frame_tables(file: TextFile, members: dict[str, Any]) -> list[RawTable]:
    """None, if the outer object is no frame. One of objects has its columns or its rows outside."""
    if {"columns", "data"} <= members.keys() <= {"columns", "data", "index"}:
        return [_split(file)]
    are_objects = [isinstance(value, dict) and not is_line(value) for value in members.values()]
    if members and all(map(str.isdecimal, members)) and not any(are_objects):
        return list(_keyed(file.name, {key: {PATH: path} for key, path in members.items()}))
    if not all(are_objects) or is_line(members):
        return []
    by_inner_key: _Rows = {}
    for key, cells in members.items():
        for inner_key, cell in cells.items():
            by_inner_key.setdefault(inner_key, {})[key] = cell
    tables = [*_keyed(file.name, by_inner_key), *_keyed(file.name, members)]
    # Numbers label rows, unless they label both.
    return [each for each in tables if not (each.header or "")[-1].isdecimal()] or tables


def _split(file: TextFile) -> RawTable:
    header, labels = (list(wrapped_items(file, key)) for key in ("columns", "index"))
    has_labels = not _are_row_numbers(labels)

    def rows() -> Iterator[Row]:
        for index, row in enumerate(wrapped_items(file, "data")):
            if not isinstance(row, list) or len(row) != len(header):
                raise FileError(f"row {index + 1:,} of {file.name} has no cell for each column")
            yield [*(labels[index : index + 1] or [None]), *row] if has_labels else row

    return RawTable.of(file.name, rows, ["index", *header] if has_labels else header)


def _keyed(name: str, by_label: _Rows) -> Iterator[RawTable]:
    header = list({key: None for row in by_label.values() for key in row})
    has_labels = not _are_row_numbers(by_label)

    def rows() -> Iterator[Row]:
        for label, row in by_label.items():
            yield [*[label] * has_labels, *map(row.get, header)]

    if 0 < len(header) < limits.MOST_COLUMNS:
        yield RawTable.of(name, rows, ["index", *header] if has_labels else header)


def _are_row_numbers(labels: Iterable[Any]) -> bool:
    return all(str(label) == str(number) for number, label in enumerate(labels))
