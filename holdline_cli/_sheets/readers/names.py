"""The names of columns, and what they announce."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from holdline_cli._sheets.cells import cell_text
from holdline_cli._support.tabular import Row
from holdline_cli._support.text import quoted

PATH = "path"
# These often head a column of paths, but `game` may as well number the games.
PATH_SYNONYMS = frozenset(
    {"paths", "input_path", "moves", "move_list", "game", "games", "position", "sequence"}
)
VARIANT_COLUMNS = ("size", "rules", "max_length")

_NUMBERED = re.compile(r"(\D*?)_?([0-9]{1,3})(?:st|nd|rd|th)?_?(\D*)")
_MOST_LISTED = 20


def folded(name: Any) -> str:
    """A name without the letter case, spacing and colon that people vary."""
    return "_".join(cell_text(name).casefold().rstrip(": ").replace("-", " ").split())


def column_number(wanted: str | None) -> int | None:
    """An option's column as a number from 1, if it is one or a name such as `column_2`."""
    number = re.fullmatch(r"(?:column_)?([0-9]{1,9})", folded(wanted))
    return int(number[1]) if number else None


def columns_named(wanted: str, header: Row) -> list[int]:
    """The columns that an option means: by their name, else in any letter case, else by number."""
    names, number = unique_names(header), column_number(wanted)
    if wanted in names:
        return [names.index(wanted)]
    matches = [
        index
        for index, name in enumerate(names)
        if folded(wanted) and folded(wanted) in (folded(name), folded(header[index]))
    ]
    return matches or ([number - 1] if number and number <= len(names) else [])


def numbered_series(header: Row) -> dict[str, list[int]]:
    """Columns such as `move 1`, `move 2`, in order, by what their names share."""
    found: dict[str, list[tuple[int, int]]] = {}
    for index, name in enumerate(header):
        if match := _NUMBERED.fullmatch(folded(name)):
            found.setdefault(match[1] + match[3], []).append((int(match[2]), index))
    series = {}
    for stem, members in found.items():
        numbers, indexes = zip(*sorted(members), strict=True)
        if len(numbers) > 1 and numbers[0] <= 1 and numbers[-1] - numbers[0] == len(members) - 1:
            series[stem] = list(indexes)
    return series


def unique_names(header: Sequence[Any]) -> list[str]:
    """A name for each column: a blank is named by its place, and a repeat gets a number."""
    given = [cell_text(cell).strip() for cell in header]
    reserved = set(given)
    last_number: dict[str, int] = {}
    names: dict[str, None] = {}
    for index, own_name in enumerate(given):
        name = stem = own_name or f"column_{index + 1}"
        while name in names or (name != own_name and name in reserved):
            last_number[stem] = last_number.get(stem, 1) + 1
            name = f"{stem}_{last_number[stem]}"
        names[name] = None
    return list(names)


def listed(header: Row, indexes: Iterable[int] | None = None) -> str:
    """Columns for a message, each with its number."""
    names = unique_names(header)
    entries = [f"{quoted(names[index])} ({index + 1})" for index in indexes or range(len(names))]
    more = len(entries) - _MOST_LISTED
    return ", ".join(entries[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
