"""The games of a reviewed sheet, as they are handed back: each with its row's own cells."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from holdline_cli._reports.batch.answered_sheet import AnsweredSheet, columns_to_keep
from holdline_cli._reports.columns import WHY_UNSETTLED
from holdline_cli._reports.questions import Asked
from holdline_cli._reports.reviews import is_no_game, review_in
from holdline_cli._solver.answer import Review
from holdline_cli._support.cells import cell_text, is_blank
from holdline_cli._support.errors import OptionError
from holdline_cli._support.inputs import InputSheet

_MOST_GAMES = 1000  # as their reviews are all held in memory


class MarkedGame(NamedTuple):
    """Without `asked`, it has no review, and its `error` says why."""

    asked: Asked | None
    review: Review
    cells: Sequence[tuple[str, str]] = ()  # each with its column's name
    typed: str = ""
    error: object = None


def games_to_mark(given: InputSheet) -> int:
    games = sum(bool(game.path.strip() or game.problem) for game in given.games())
    if games > _MOST_GAMES:
        raise OptionError(
            f"--plot draws at most {_MOST_GAMES:,} games, and this sheet has {games:,}"
        )
    return games


def marked_path(asked: Asked, found: Any) -> list[MarkedGame]:
    return [MarkedGame(asked, review_in(found))] if asked.position.moves else []


def marked_games(
    answered: AnsweredSheet, given: InputSheet, keep: str | Sequence[str] | None
) -> Iterator[MarkedGame]:
    shown = [each for each in columns_to_keep(keep, given.names) if each not in given.path_columns]
    for (cells, typed, _), rows, asked, found in answered.games or ():
        if not is_no_game(rows[0]):
            own = [(given.names[i], cell_text(cells[i])) for i in shown if not is_blank(cells[i])]
            why = rows[0].get(WHY_UNSETTLED)
            yield MarkedGame(asked, review_in(found) if asked else [], own, typed, why)
