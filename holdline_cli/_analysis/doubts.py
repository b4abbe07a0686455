"""Warnings about what was answered as it stands, but may not have been meant."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from holdline_cli._analysis.questions import REVIEW, Asked, Question
from holdline_cli._game.bitboard.rules import LONGEST_GAME
from holdline_cli._game.parsing import parse_path
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import PathError
from holdline_cli._support.progress import say
from holdline_cli._support.sheet import Column, Row
from holdline_cli._support.text import counted, quoted

# What a cell looks like if it speaks of the game, and not of a class's size or a club's rules.
_OPTION_VALUES = {
    "size": re.compile("[1-8]x[1-8]"),
    "rules": re.compile("misere|normal"),
}
_PLAIN_SPELLING = str.maketrans("×è", "xe", " ")


def warn_of_move_order(question: Question, texts: Iterable[str]) -> None:
    if question is REVIEW and any(map(_lists_dots, texts)):
        say(
            "A list of dots does not tell in what order the lines were drawn, so the review takes "
            "them from end to end. Write the moves as they were played: a1-d4 d4-d2 a1-a3"
        )


def _lists_dots(text: str) -> bool:
    with contextlib.suppress(PathError):
        return parse_path(text).lists_dots
    return False


class SheetDoubts:
    """Looks at a sheet's rows as they are answered, and speaks once at the end."""

    def __init__(self, columns: Sequence[Column], variant: Variant) -> None:
        names = [column.name.strip().lower() for column in columns]
        self._options = {name: names.index(name) for name in _OPTION_VALUES if name in names}
        self._variant, self._empty_paths = variant, 0
        self._first_texts: list[str] = []
        self._other_options: dict[str, str] = {}

    def notice(self, rows: Sequence[Row], texts: Sequence[str], paths: Iterable[Asked]) -> None:
        self._empty_paths += sum(not asked.history.moves for asked in paths)
        self._first_texts += texts[: LONGEST_GAME + 1 - len(self._first_texts)]
        self._other_options = dict(self._disagreements(rows)) | self._other_options

    def mention(self, question: Question, read: Callable[[str], Asked]) -> None:
        for option, value in self._other_options.items():
            say(
                f"The column {quoted(option)} holds {value}, but every row was answered for "
                f"{self._variant}. Ask about those rows with --{option} {value}."
            )
        if self._empty_paths:
            rows = counted(self._empty_paths, "row")
            say(f"The path is empty in {rows}, which stands for the empty board.")
        with contextlib.suppress(PathError):
            joined = read(" ".join(self._first_texts)).history
            if len(joined.moves) == len(self._first_texts) > 1 and not self._empty_paths:
                say("Each row was taken as a game of one move. A whole game goes in one row.")
        warn_of_move_order(question, self._first_texts)

    def _disagreements(self, rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
        for option, index in self._options.items():
            for cell in dict.fromkeys(str(row[index]) for row in rows):
                value = cell.lower().translate(_PLAIN_SPELLING)
                is_option = _OPTION_VALUES[option].fullmatch(value)
                if is_option and value != getattr(self._variant, option):
                    yield option, value
