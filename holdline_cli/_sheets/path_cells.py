"""The path of each row, taking care over a sheet that holdline has answered before."""

from collections.abc import Callable

from holdline_cli._game.notation import Point
from holdline_cli._game.parsing import parse_path
from holdline_cli._sheets.cells import path_text
from holdline_cli._sheets.readers.names import PATH
from holdline_cli._sheets.readers.tables import InputSheet
from holdline_cli._support.errors import UnreadablePathError
from holdline_cli._support.sheet import Row
from holdline_cli._support.text import quoted


def path_reader(given: InputSheet, column: str | None) -> Callable[[Row], str]:
    """In an answered sheet, `path` is a copy of an earlier column, and either may be edited."""
    names, own = [each.name for each in given.sheet.columns], given.path_index
    is_answered = column is None and names[own] == PATH and "error" in names[own:]

    def read(row: Row) -> str:
        text = path_text(row[own])
        for earlier in range(own if is_answered else 0):
            if (lines := _lines_in(path_text(row[earlier]))) and lines != _lines_in(text):
                raise UnreadablePathError(
                    f"the columns {quoted(names[earlier])} and 'path' hold different paths: "
                    "choose one with --column"
                )
        return text

    return read


def _lines_in(text: str) -> list[set[Point]]:
    try:
        return [set(line) for line in parse_path(text).lines]
    except UnreadablePathError:
        return []
