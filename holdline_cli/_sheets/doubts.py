"""Warnings about what was answered as it stands, but may not have been meant."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from holdline_cli._game.variant import RULES, Variant
from holdline_cli._reports.questions import REVIEW, Asked, Question
from holdline_cli._support.errors import OptionError, PathError
from holdline_cli._support.listener import Listener
from holdline_cli._support.sheet import Column, Row
from holdline_cli._support.text import counted, quoted

ORDER_OF_MOVES_UNKNOWN = (
    "A list of dots does not tell in what order the lines were drawn, so the review takes "
    "them from end to end. Write the moves as they were played: a1-d4 d4-d2 a1-a3"
)

_PLAIN_SPELLING = str.maketrans("×è", "xe", " ")


class SheetDoubts:
    """Looks at a sheet's rows as they are answered, and speaks once at the end."""

    def __init__(
        self,
        columns: Sequence[Column],
        variant: Variant,
        question: Question[Any],
        listener: Listener,
    ) -> None:
        names = [column.name.strip().lower() for column in columns]
        self._options = {name: names.index(name) for name in ("size", "rules") if name in names}
        self._variant, self._question, self._say = variant, question, listener.say
        self._empty_paths, self._lists_dots = 0, False
        self._first_texts: list[str] = []
        self._other_options: dict[str, str] = {}

    def notice(self, rows: Sequence[Row], texts: Sequence[str], paths: Sequence[Asked]) -> None:
        self._empty_paths += sum(not asked.position.moves for asked in paths)
        self._lists_dots |= any(asked.lists_dots for asked in paths)
        self._first_texts += texts[: self._variant.dot_count - len(self._first_texts)]
        self._other_options = dict(self._disagreements(rows)) | self._other_options

    def mention(self, read: Callable[[str], Asked]) -> None:
        for option, value in self._other_options.items():
            self._say(
                f"The column {quoted(option)} holds {value}, but every row was answered for "
                f"{self._variant}. Ask about those rows with --{option} {value}."
            )
        if self._empty_paths:
            rows = counted(self._empty_paths, "row")
            self._say(f"The path is empty in {rows}, which stands for the empty board.")
        with contextlib.suppress(PathError):
            joined = read(" ".join(self._first_texts)).position
            if len(joined.moves) == len(self._first_texts) > 1 and not self._empty_paths:
                self._say("Each row was taken as a game of one move. A whole game goes in one row.")
        if self._lists_dots and self._question is REVIEW:
            self._say(ORDER_OF_MOVES_UNKNOWN)

    def _disagreements(self, rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
        for option, index in self._options.items():
            for cell in dict.fromkeys(str(row[index]) for row in rows):
                value = cell.lower().translate(_PLAIN_SPELLING)
                if value != getattr(self._variant, option) and _speaks_of_a_game(option, value):
                    yield option, value


def _speaks_of_a_game(option: str, value: str) -> bool:
    """A column of that name may as well hold a class's size or a club's rules."""
    with contextlib.suppress(OptionError):
        return value in RULES if option == "rules" else Variant.parse(value).size == value
    return False
