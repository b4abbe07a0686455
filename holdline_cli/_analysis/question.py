"""A question that can be asked of one path or of a whole sheet of paths."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from holdline_cli._analysis.report import Cells, Report, report_of
from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._sheets.inputs import SheetRequest
from holdline_cli._support.errors import UnreadablePathError

_Found = TypeVar("_Found")

# What a question is asked of.
Games = ParsedPath | SheetRequest

ORDER_OF_MOVES_UNKNOWN = (
    "a list of dots does not tell in what order its lines were drawn, so it has no review: "
    "write each move by its two ends, in the order of play, as in a1-d4 d4-d2 a1-a3"
)


class Question(NamedTuple, Generic[_Found]):
    """`find` asks the solver about many positions, and `rows` turns one result into rows.

    If a search is stopped, `find` raises, unless its result can show what is unsettled.
    """

    columns: tuple[str, ...]
    find: Callable[[Session, Sequence[GameState]], list[_Found]]
    rows: Callable[[ParsedPath, _Found], list[Cells]]
    is_review: bool = False  # it is about the moves, and not just the position that they lead to
    needs_winner: bool = True
    lists_moves: bool = False  # with a row for each, of which an empty board can have thousands

    def check(self, parsed: ParsedPath) -> None:
        """A review of moves in an invented order would find blunders that nobody made."""
        if self.is_review and not parsed.is_order_known:
            raise UnreadablePathError(ORDER_OF_MOVES_UNKNOWN)

    def ask(self, session: Session, parsed: ParsedPath) -> _Found:
        self.check(parsed)
        with session.cancelling_on_ctrl_c():
            return self.find(session, [parsed.position])[0]

    def report(self, parsed: ParsedPath, found: _Found) -> Report:
        return report_of(self.columns, self.rows(parsed, found), parsed.position)
