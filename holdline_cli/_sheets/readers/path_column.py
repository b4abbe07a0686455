"""Which column holds the paths."""

from collections.abc import Iterable, Sequence
from typing import Any

from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.readers.finder import (
    PATH,
    PATH_SYNONYMS,
    Finder,
    folded,
    resembles_path,
    unique_names,
)
from holdline_cli._support.errors import OptionError
from holdline_cli._support.sheet import Row
from holdline_cli._support.text import quoted

_MOST_LISTED = 20


class NoPathColumnError(OptionError):
    """No column holds paths, or none is the one asked for. Another worksheet may."""


def choose_path_column(header: Row, rows: Sequence[Row], finder: Finder) -> int:
    """The index of the column of paths, judging by the header and a sample of the rows."""
    names = unique_names(header)
    if finder.column is not None:
        asked = _asked_for(header, names, finder)
        # In a sheet with no header, `path` is the name that the column is about to get.
        if not asked and (folded(finder.column) != PATH or not all(map(is_blank, header))):
            raise NoPathColumnError(
                f"{finder.file_name} has no column {quoted(finder.column)}: "
                f"its columns are {_listed(names, range(len(names)))}"
            )
    else:
        asked = [index for index, name in enumerate(header) if folded(name) == PATH]
    if len(asked) == 1:
        return asked[0]
    columns = {index: _filled_cells(rows, index) for index in asked or range(len(names))}
    candidates = _by_content(columns, header, finder) or asked
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise OptionError(
            f"{finder.file_name} has more than one column that could hold the paths: "
            f"{_listed(names, candidates)}. Choose one with --column"
        )
    raise NoPathColumnError(
        f"found no paths such as a1-d4 d4-d2 in {finder.file_name}. Its columns are "
        f"{_listed(names, range(len(names)))}: name the one with the paths with --column"
    )


def _asked_for(header: Row, names: list[str], finder: Finder) -> list[int]:
    if finder.column in names:
        return [names.index(finder.column)]
    wanted = folded(finder.column)
    matches = [
        index
        for index, name in enumerate(names)
        if wanted == folded(name) or (wanted and wanted == folded(header[index]))
    ]
    number = finder.column_number()
    if not matches and number is not None and 1 <= number <= len(names):
        return [number - 1]
    return matches


def _by_content(columns: dict[int, list[Any]], header: Row, finder: Finder) -> list[int]:
    """The columns with the best claim to hold paths."""
    named = [index for index in columns if folded(header[index]) in PATH_SYNONYMS]
    counts = {index: sum(map(finder.holds_path, cells)) for index, cells in columns.items()}
    with_paths = [index for index, count in counts.items() if count]
    return (
        [index for index in named if counts[index]]
        or [index for index in with_paths if 2 * counts[index] >= len(columns[index])]
        or with_paths
        or [index for index in named if _could_be_paths(columns[index])]
        or [index for index, cells in columns.items() if _are_only_attempts(cells, len(columns))]
    )


def _could_be_paths(cells: list[Any]) -> bool:
    return not cells or any(map(resembles_path, cells))


def _are_only_attempts(cells: list[Any], column_count: int) -> bool:
    """Whether this is a list of paths that are all mistyped. Each then gets its own message."""
    return column_count == 1 and any(map(resembles_path, cells))


def _filled_cells(rows: Sequence[Row], index: int) -> list[Any]:
    return [row[index] for row in rows if index < len(row) and not is_blank(row[index])]


def _listed(names: Sequence[Any], indexes: Iterable[int]) -> str:
    entries = [f"{quoted(cell_text(names[index]))} ({index + 1})" for index in indexes]
    more = len(entries) - _MOST_LISTED
    return ", ".join(entries[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
