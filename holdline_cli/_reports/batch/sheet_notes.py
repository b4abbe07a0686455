"""What is said about a whole sheet, once its rows are answered."""

from holdline_cli._reports.columns import WHY_CUT, WHY_UNSETTLED, Cells, unsettled
from holdline_cli._reports.questions import Asked
from holdline_cli._support.errors import (
    CancelledError,
    HoldlineError,
    IllegalMoveError,
    LimitError,
)
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import counted

_MOST_DOUBTS_TOLD = 5
_KEEP_LEGAL = "To review the moves before an illegal one, add --keep-legal"


class _Failures:
    rows = 0
    first: HoldlineError | None = None

    def add(self, why: HoldlineError) -> None:
        self.rows, self.first = self.rows + 1, self.first or why


class SheetNotes:
    def __init__(self, is_review: bool, listener: Listener) -> None:
        self._is_review, self._say = is_review, listener.say
        self._doubts: dict[str, None] = {}
        self._has_legal_part = False
        self._bad, self._cut, self.unsettled = _Failures(), _Failures(), _Failures()
        self._rows = self.empty_paths = 0

    def note_path(self, asked: Asked) -> None:
        if asked.doubt and len(self._doubts) <= _MOST_DOUBTS_TOLD:
            self._doubts[asked.doubt] = None

    def note_rows(self, rows: list[Cells]) -> None:
        """This also fills in their `error`."""
        self._rows += len(rows)
        for cells in rows:
            if isinstance(why := cells.get(WHY_UNSETTLED), HoldlineError):
                cells["error"] = str(why)
                (self._bad if is_bad(cells) else self.unsettled).add(why)
            if self._is_review and isinstance(why, IllegalMoveError) and why.move_number > 1:
                cells["error"], self._has_legal_part = f"{why}. {_KEEP_LEGAL}", True
            if isinstance(cut := cells.get(WHY_CUT), HoldlineError):
                cells["error"] = f"{cut}; and {why}" if why else str(cut)
                self._cut.add(cut)

    def tell_doubts(self) -> None:
        """About what was answered as it stands, but may not have been meant."""
        if self.empty_paths:
            meaning = "which stands for the empty board"
            if self._is_review:
                meaning = "and a row with no moves is no game"
            self._say(f"The path is empty in {counted(self.empty_paths, 'row')}, {meaning}.")
        for doubt in list(self._doubts)[:_MOST_DOUBTS_TOLD]:
            self._say(doubt)
        if len(self._doubts) > _MOST_DOUBTS_TOLD:
            self._say("There are doubts like these about more paths.")

    def tell_failures(self, has_errors: bool) -> int:
        """Gives the exit status. `has_errors` is whether the rows have that column."""
        status, advice = 0, ": see the `error` column. The first says: {}" * has_errors
        if why := self.unsettled.first:
            self._say(f"{unsettled(self.unsettled.rows, self._rows, why)}.")
            status = why.exit_status
        if why := self._bad.first:
            self._say(f"{counted(self._bad.rows, 'row')} had no answer{advice.format(why)}.")
        if self._has_legal_part:
            self._say(f"{_KEEP_LEGAL}.")
        if why := self._cut.first:
            games = counted(self._cut.rows, "game")
            self._say(f"The review of {games} stops at an illegal move{advice.format(why)}.")
        return HoldlineError.exit_status if self._bad.rows or self._cut.rows else status


def is_bad(cells: Cells) -> bool:
    """Whether the row's game has no answer, as opposed to one that was not reached."""
    why = cells.get(WHY_UNSETTLED)
    return why is not None and not isinstance(why, LimitError | CancelledError)
