"""What the readers look for: cells that are paths, and the names that announce them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from holdline_cli._game.notation import DOT_NAME
from holdline_cli._game.parsing import is_path
from holdline_cli._sheets.cells import cell_text, is_blank, path_text

PATH = "path"
# These often head a column of paths, but `game` may as well number the games.
PATH_SYNONYMS = frozenset(
    {"paths", "input_path", "moves", "move_list", "game", "games", "position", "sequence"}
)

_Item = TypeVar("_Item")

_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 2_000_000
_LONGEST_PARSED = 10_000

_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d_]{3}")
_DOT = re.compile(r"[a-z]\d|\d[a-z]\W+\d[a-z]|[(\[]\s*\d+\s*,", re.IGNORECASE)
_MOVE = re.compile(rf"\b{DOT_NAME}\s*[-–—>→]+\s*{DOT_NAME}\b", re.IGNORECASE)


class Finder(NamedTuple):
    """The file's name for messages, and the user's `--column`."""

    file_name: str
    column: str | None
    will_be_replaced: bool = False  # by the answers, so all of it has to be read

    def holds_path(self, cell: Any) -> bool:
        text = path_text(cell)
        if len(text) > _LONGEST_PARSED:
            return resembles_path(text)
        return bool(_DIGIT.search(text)) and is_path(text)

    def meant_as_path(self, cell: Any) -> bool:
        return resembles_path(cell) or self.holds_path(cell)

    def column_number(self) -> int | None:
        """`--column` as a number from 1, if it is one or a name such as `column_2`."""
        number = re.fullmatch(r"(?:column_)?([0-9]{1,9})", folded(self.column))
        return int(number[1]) if number else None

    def is_sure_name(self, cell: Any) -> bool:
        """Whether the cell is `path`, or the name that the user gave."""
        if not isinstance(cell, str) or is_blank(cell):
            return False
        name = folded(cell)
        return name == PATH or (name == folded(self.column) and self.column_number() is None)

    def is_likely_name(self, cell: Any) -> bool:
        return self.is_sure_name(cell) or folded(cell) in PATH_SYNONYMS


def resembles_path(cell: Any) -> bool:
    """Whether the cell holds a move, or dots and no words, as a mistyped path does."""
    text = path_text(cell)[:200]
    return bool(_MOVE.search(text) or (_DOT.search(text) and not _WORD.search(text)))


def sample(items: Iterable[_Item]) -> list[_Item]:
    """The first rows or lines: enough to learn a file's layout, and fewer if they are huge."""
    taken, characters = [], 0
    for item in items:
        taken.append(item)
        characters += len(cell_text(item))
        if len(taken) == _SAMPLE_ROWS or characters > _SAMPLE_CHARACTERS:
            break
    return taken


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
