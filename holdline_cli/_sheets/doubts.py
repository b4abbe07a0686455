"""Warnings about what was answered as it stands, but may not have been meant."""

from typing import Any

from holdline_cli._reports.questions import Asked, Question
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import counted

ORDER_OF_MOVES_UNKNOWN = (
    "A list of dots does not tell in what order the lines were drawn, so the review takes "
    "them from end to end. Write the moves as they were played: a1-d4 d4-d2 a1-a3"
)

_MOST_TOLD = 5


class SheetDoubts:
    """Looks at a sheet's paths as they are answered, and speaks once at the end."""

    def __init__(self, question: Question[Any], listener: Listener) -> None:
        self._question, self._say = question, listener.say
        self._empty_paths, self._untold, self._lists_dots = 0, 0, False
        self._doubts: dict[str, None] = {}

    def notice(self, asked: Asked) -> None:
        self._empty_paths += not asked.position.moves
        self._lists_dots |= asked.lists_dots
        if asked.doubt and asked.doubt not in self._doubts:
            if len(self._doubts) < _MOST_TOLD:
                self._doubts[asked.doubt] = None
            else:
                self._untold += 1

    def mention(self) -> None:
        if self._empty_paths:
            rows = counted(self._empty_paths, "row")
            self._say(f"The path is empty in {rows}, which stands for the empty board.")
        for doubt in self._doubts:
            self._say(doubt)
        if self._untold:
            self._say(f"There are doubts like these about {counted(self._untold, 'more path')}.")
        if self._lists_dots and self._question.heeds_order:
            self._say(ORDER_OF_MOVES_UNKNOWN)
