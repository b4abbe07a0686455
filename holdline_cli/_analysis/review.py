"""The questions about how a game was played: a row for each move, each game or each player."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from holdline_cli._analysis.batch import AnsweredSheet, columns_to_keep
from holdline_cli._analysis.query import IllegalMove, ParsedPath, Question
from holdline_cli._analysis.report import WHY_CUT, WHY_UNSETTLED, Cells, columns_of
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import PLAYERS, Player, path_name, player_after
from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.inputs import InputSheet
from holdline_cli._sheets.sheet import Column, Sheet
from holdline_cli._solver.answer import Answer, Review, last_possible_blunder, raise_if_unsettled
from holdline_cli._solver.review import with_chances, with_refutations
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import NotCoveredError, OptionError

_VERDICTS = {True: "blunder", False: "ok", None: None}
_MOVE = ("number", "player", "move", "winner_before", "winner_after", "verdict", "best_move")
_GAME = ("path", "moves", "finished", "winner", "decided_at", "first_blunders", "second_blunders")
_PLAYER = ("games", "wins", "chances", "blunders", "unfinished")

_MOST_GAMES = 1000  # as their reviews are all held in memory


def _reviews(solver: Solver, positions: Sequence[GameState], budget: Budget) -> list[Review]:
    reviews = solver.reviews(positions, budget)
    raise_if_unsettled(chain.from_iterable(reviews), by=NotCoveredError)
    return reviews


def explained(solver: Solver, positions: Sequence[GameState], budget: Budget) -> list[Review]:
    reviews = with_refutations(solver, _reviews(solver, positions, budget), budget)
    return solver.lengths.reviews(reviews, budget)


def _with_remarks(solver: Solver, positions: Sequence[GameState], budget: Budget) -> list[Review]:
    reviews, say = explained(solver, positions, budget), budget.listener.say_once
    for each in chain.from_iterable(reviews):
        if each.lacks_refutation:
            say("A `refutation` is empty where its end was not reached.")
        if each.refutation and not each.is_refuted_perfectly:
            say("Where only the winner is proved, a `refutation` wins, but may not be best play.")
        if each.before.moves_left is None and each.is_blunder is False and not each.quality:
            say("A move that keeps a win of unknown length has no `quality`.")
    return reviews


def _move_rows(asked: ParsedPath, review: Review) -> list[Cells]:
    rows: list[Cells] = [
        {
            "number": each.number,
            "player": each.player,
            "move": each.move.name(asked.notation),
            "winner_before": each.before.winner,
            "winner_after": each.after.winner,
            "verdict": _VERDICTS[each.is_blunder],
            "best_move": each.best_move and each.best_move.name(asked.notation),
            "quality": each.quality,
            "refutation": path_name(each.refutation, asked.notation) if each.refutation else None,
            WHY_UNSETTLED: each.why_unsettled,
        }
        for each in review
    ]
    if asked.cut_at:
        rows.append({**_illegal_cells(asked.cut_at), WHY_CUT: asked.cut_at.error})
    return rows


def _illegal_cells(move: IllegalMove) -> Cells:
    number = move.error.move_number
    return {"number": number, "player": player_after(number - 1), "move": move.name}


def row_of_no_game(asked: ParsedPath, typed: str) -> Cells:
    """For a row of a sheet that has no legal move. Nobody wins it, and it counts for nobody."""
    if asked.cut_at:
        return {**_illegal_cells(asked.cut_at), "path": typed, WHY_UNSETTLED: asked.cut_at.error}
    return {"path": "", "moves": 0}


def is_no_game(row: Cells) -> bool:
    return row.get("moves") == 0


class _Played(NamedTuple):
    review: Review
    answer: Answer  # after the last move


def _games(solver: Solver, positions: Sequence[GameState], budget: Budget) -> list[_Played]:
    with budget.winners_only():
        return [
            _Played(review, review[-1].after if review else solver.answer(position, budget))
            for position, review in zip(positions, _reviews(solver, positions, budget), strict=True)
        ]


def _games_with_chances(
    solver: Solver, positions: Sequence[GameState], budget: Budget
) -> list[_Played]:
    reviews, answers = zip(*_games(solver, positions, budget), strict=True)
    return list(map(_Played, with_chances(solver, reviews, budget), answers))


def _game_rows(asked: ParsedPath, played: _Played) -> list[Cells]:
    position, (review, answer) = asked.position, played
    last = last_possible_blunder(review)
    unsettled = (each.why_unsettled for each in review if each.is_blunder is None)
    row: Cells = {
        "path": position.path(asked.notation),
        "moves": len(review),
        "finished": position.is_over,
        "winner": answer.winner,
        "decided_at": last.number if last and last.is_blunder else None,
        WHY_UNSETTLED: next(unsettled, answer.why_unsettled),
        WHY_CUT: asked.cut_at and asked.cut_at.error,
    }
    for side, player in enumerate(PLAYERS):
        row[f"{player}_blunders"] = _total([each.is_blunder for each in review[side::2]])
    return [row]


def _chance_rows(asked: ParsedPath, played: _Played) -> list[Cells]:
    (row,) = _game_rows(asked, played)
    unsettled = (each.why_unsettled for each in played.review if each.is_chance is None)
    row[WHY_UNSETTLED] = row[WHY_UNSETTLED] or next(unsettled, None)
    for side, player in enumerate(PLAYERS):
        row[f"{player}_chances"] = _total([each.is_chance for each in played.review[side::2]])
    return [row]


def _total(flags: list[bool | None]) -> int | None:
    return None if None in flags else flags.count(True)


REVIEW = Question((*_MOVE, "quality", "refutation"), _with_remarks, _move_rows, is_review=True)
SUMMARY = Question(_GAME, _games, _game_rows, is_review=True)
CHANCES = Question(_GAME, _games_with_chances, _chance_rows, is_review=True)


def review_in(found: Review | _Played) -> Review:
    """From what any of those three has found."""
    return found.review if isinstance(found, _Played) else found


def review_question(summary: bool, players: object = None, keep: object = None) -> Question[Any]:
    if players is not None and keep is not None:
        raise OptionError("--players carries on no columns, so it takes no --keep")
    if summary and players is not None:
        raise OptionError("give --summary or --players, not both")
    return SUMMARY if summary else REVIEW if players is None else CHANCES


class PlayerTally:
    """Adds up the rows of CHANCES. A total is empty if any of its parts is unsettled."""

    def __init__(self) -> None:
        self._totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unsettled: set[tuple[str, str]] = set()
        self._settings: dict[str, Mapping[str, Any]] = {}  # those that all a player's games share

    def add(self, name: str, side: Player, game: Cells, settings: Mapping[str, Any]) -> None:
        self._settings[name] = dict(self._settings.get(name, settings).items() & settings.items())
        totals, is_finished = self._totals[name], game.get("finished")
        parts = {
            "games": 1,
            "wins": is_finished and game["winner"] == side,
            "chances": game.get(f"{side}_chances"),
            "blunders": game.get(f"{side}_blunders"),
            "unfinished": None if is_finished is None else not is_finished,
        }
        for column, part in parts.items():
            if isinstance(part, int):
                totals[column] += part
            else:
                self._unsettled.add((name, column))

    def sheet(self, settings: Sequence[str]) -> Sheet:
        rows = [
            [name, *self._counts(name), *map(self._settings[name].get, settings)]
            for name in sorted(self._totals, key=_for_sorting)
        ]
        return Sheet([Column("player", "input"), *columns_of([*_PLAYER, *settings])], rows)

    def _counts(self, name: str) -> list[int | None]:
        totals = self._totals[name]
        return [None if (name, each) in self._unsettled else totals[each] for each in _PLAYER]


def _for_sorting(name: str) -> str:
    """So that Émile comes before Farah."""
    return unicodedata.normalize("NFKD", name.casefold())


class MarkedGame(NamedTuple):
    """Without `asked`, it has no review, and its `error` says why."""

    asked: ParsedPath | None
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


def marked_path(asked: ParsedPath, found: Any) -> list[MarkedGame]:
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
