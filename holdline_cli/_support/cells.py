"""A cell of any type as text."""

import json
import math
import re
from decimal import Decimal
from typing import Any

from holdline_cli._support.tabular import Row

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
