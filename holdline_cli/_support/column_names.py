"""The names of a user's columns."""

import re
from collections.abc import Iterable
from typing import Any

from holdline_cli._support.cells import cell_text
from holdline_cli._support.tabular import Row
from holdline_cli._support.text import listed, quoted, visible


def folded(name: Any) -> str:
    """A name without the letter case, spacing and colon that people vary."""
    return "_".join(visible(cell_text(name)).casefold().rstrip(": ").replace("-", " ").split())


def option_for(name: str) -> str:
    """The command line's spelling of a keyword or a column."""
    return f"--{name.replace('_', '-')}"


def column_number(wanted: str | None) -> int | None:
    """An option's column as a number from 1, if it is one or a name such as `column_2`."""
    number = re.fullmatch(r"(?:column_)?([0-9]{1,9})", folded(wanted))
    return int(number[1]) if number else None


def columns_named(wanted: str, header: Row) -> list[int]:
    """The columns that an option means: by their name, else in any letter case, else by number."""
    names, name, number = unique_names(header), folded(wanted), column_number(wanted)
    if wanted in names:
        return [names.index(wanted)]
    spellings = enumerate(zip(names, header, strict=True))
    matches = [index for index, both in spellings if name and name in map(folded, both)]
    return matches or ([number - 1] if number and number <= len(names) else [])


def unique_names(header: Row) -> list[str]:
    """A name for each column: a blank is named by its place, and a repeat gets a number."""
    given = [cell_text(cell).strip() for cell in header]
    reserved, last_number, names = set(given), dict[str, int](), dict[str, None]()
    for index, own_name in enumerate(given):
        name = stem = own_name or f"column_{index + 1}"
        while name in names or (name != own_name and name in reserved):
            last_number[stem] = last_number.get(stem, 1) + 1
            name = f"{stem}_{last_number[stem]}"
        names[name] = None
    return list(names)


def numbered(header: Row, indexes: Iterable[int] | None = None) -> str:
    """Columns for a message, each with its number."""
    names = unique_names(header)
    return listed([f"{quoted(names[i])} ({i + 1})" for i in indexes or range(len(names))])
