"""A path that a program gives as lists and objects, turned into text that the parser reads."""

import json
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

from holdline_cli._game.notation import Dot
from holdline_cli._support.cells import cell_text

_KEYS_OF_A_LINE = (("from", "to"), ("start", "end"), ("start", "stop"))
_KEYS_OF_A_DOT = (("x", "y"), ("column", "row"), ("col", "row"))


def path_text(path: Any) -> str:
    """A value of any type. A list of moves or of pairs is one path."""
    if isinstance(path, str):
        return path.strip()
    path = path.tolist() if hasattr(path, "tolist") else path
    is_nested = isinstance(path, list | tuple | dict)
    return structure_text(path) if is_nested else cell_text(path).strip()


def structure_text(path: Sequence[Any] | dict[Any, Any]) -> str:
    """What is no dot, line or list of them stays JSON, for an error to quote."""
    given = [path] if isinstance(path, dict) else path
    steps = list(map(_plain, given))
    if all(isinstance(step, str) for step in steps):
        return " ".join(steps)
    # A line keeps its brackets beside others that have theirs, or they would look like variations.
    steps = [
        [s] if isinstance(s, str) and s is not g else s for s, g in zip(steps, given, strict=True)
    ]
    return json.dumps(steps, ensure_ascii=False, separators=(",", ":"), default=str, skipkeys=True)


def is_line(value: Any) -> bool:
    """Whether this is an object with the two ends of a line."""
    return _members(value, _KEYS_OF_A_LINE) is not None


def _plain(step: Any) -> Any:
    """One item of a path as text, or else as nested lists."""
    if hasattr(step, "tolist"):
        step = step.tolist()
    match _members(step, _KEYS_OF_A_DOT):
        # The keys tell which number is which, so unlike a pair this needs no --notation.
        case [int(column), int(row)] if 0 <= column < len(ascii_lowercase) and row >= 0:
            return Dot(column, row).name()
    step = _members(step, _KEYS_OF_A_LINE) or step
    if not isinstance(step, list | tuple):
        return step
    parts = [_plain(part) for part in step]
    if len(parts) == 2 and all(isinstance(part, str) for part in parts):
        return "-".join(parts)
    return parts


def _members(value: Any, spellings: Sequence[tuple[str, str]]) -> list[Any] | None:
    if not isinstance(value, dict):
        return None
    members = {str(key).lower(): member for key, member in value.items()}
    for keys in spellings:
        if all(key in members for key in keys):
            return [members[key] for key in keys]
    return None
