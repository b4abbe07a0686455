"""Column names: those that announce paths, and making any header's names unique."""

from collections.abc import Sequence
from typing import Any

from holdline_cli._sheets.cells import cell_text

PATH = "path"
# These often head a column of paths, but `game` may as well number the games.
PATH_SYNONYMS = frozenset(
    {"paths", "input_path", "moves", "move_list", "game", "games", "position", "sequence"}
)


def folded(name: Any) -> str:
    """A name without the letter case and spacing that people vary."""
    return "_".join(cell_text(name).casefold().split())


def placeholder(index: int) -> str:
    return f"column_{index + 1}"


def unique_names(header: Sequence[Any]) -> list[str]:
    """A name for each column: a blank is named by its place, and a repeat gets a number."""
    given = [cell_text(cell).strip() for cell in header]
    reserved = set(given)
    last_number: dict[str, int] = {}
    names: dict[str, None] = {}
    for index, own_name in enumerate(given):
        name = stem = own_name or placeholder(index)
        while name in names or (name != own_name and name in reserved):
            last_number[stem] = last_number.get(stem, 1) + 1
            name = f"{stem}_{last_number[stem]}"
        names[name] = None
    return list(names)
