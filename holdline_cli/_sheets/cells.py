"""Cells of any type as text, and the names of columns."""

import json
import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from holdline_cli._sheets.sheet import Row
from holdline_cli._support.text import listed, quoted, visible

# What people and programs write in a cell that is to be empty.
NO_VALUE = re.compile("[-–—]*|n/?a|nan|null|none", re.IGNORECASE)

_json_string = json.JSONEncoder(ensure_ascii=False).encode


def cell_text(cell: Any) -> str:
    """The cell as a format without types holds it: ISO dates, and JSON for nested values."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool | list | tuple | dict):
        return json_text(cell)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    return "" if is_missing(cell) else str(cell)


def json_text(cell: Any) -> str:
    """The cell as valid JSON. Unlike `json.dumps`, this keeps every digit of a Decimal."""
    if isinstance(cell, str):
        return _json_string(cell)
    if is_missing(cell):
        return "null"
    if isinstance(cell, int):
        return str(cell).lower()  # which spells True too
    if isinstance(cell, float | Decimal) and Decimal(cell).is_finite():
        return str(cell)
    if isinstance(cell, list | tuple):
        return f"[{','.join(map(json_text, cell))}]"
    if isinstance(cell, dict):
        members = (f"{_json_string(cell_text(key))}:{json_text(cell[key])}" for key in cell)
        return f"{{{','.join(members)}}}"
    return _json_string(cell.isoformat() if hasattr(cell, "isoformat") else cell_text(cell))


def is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else is_missing(cell)


def cell_at(row: Row | None, index: int) -> Any:
    return row[index] if row and index < len(row) else None


def encodable(text: str) -> str:
    """The text with lone surrogates spelled out. Python can hold them, but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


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
    names = unique_names(header)
    name = folded(wanted)
    number = column_number(wanted)
    if wanted in names:
        return [names.index(wanted)]
    spellings = enumerate(zip(names, header, strict=True))
    matches = [index for index, both in spellings if name and name in map(folded, both)]
    return matches or ([number - 1] if number and number <= len(names) else [])


def unique_names(header: Row) -> list[str]:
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


def numbered(header: Row, indexes: Iterable[int] | None = None) -> str:
    """Columns for a message, each with its number."""
    names = unique_names(header)
    return listed([f"{quoted(names[i])} ({i + 1})" for i in indexes or range(len(names))])
