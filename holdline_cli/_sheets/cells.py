"""A cell of any type as text: for a text format, for JSON, and for the parser of paths."""

import json
import math
from typing import Any

from holdline_cli._game.structures import structure_text

_json_string = json.JSONEncoder(ensure_ascii=False).encode


def cell_text(cell: Any) -> str:
    """The cell as a format without types holds it: ISO dates, and JSON for nested values."""
    if isinstance(cell, str):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, bool | list | tuple | dict):
        return json_text(cell)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    return str(cell)


def json_text(cell: Any) -> str:
    """The cell as valid JSON. Unlike `json.dumps`, this keeps every digit of a Decimal."""
    if isinstance(cell, str):
        return _json_string(cell)
    if is_missing(cell):
        return "null"
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, int) or _is_finite_fraction(cell):
        return str(cell)
    if isinstance(cell, list | tuple):
        return f"[{','.join(map(json_text, cell))}]"
    if isinstance(cell, dict):
        members = (f"{_json_string(cell_text(key))}:{json_text(cell[key])}" for key in cell)
        return f"{{{','.join(members)}}}"
    return _json_string(cell.isoformat() if hasattr(cell, "isoformat") else cell_text(cell))


def path_text(cell: Any) -> str:
    """A cell of the column of paths as text. A list of moves or of pairs is one path."""
    if isinstance(cell, str):
        return cell.strip()
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    return (
        structure_text(cell) if isinstance(cell, list | tuple | dict) else cell_text(cell).strip()
    )


def is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else is_missing(cell)


def encodable(text: str) -> str:
    """The text with lone surrogates spelled out. JSON can hold them, but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def _is_finite_fraction(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    # A Decimal, known by its method so that writing need not import the module.
    return hasattr(cell, "is_finite") and bool(cell.is_finite())
