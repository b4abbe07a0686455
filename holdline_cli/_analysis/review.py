"""`review`: how a game was played, with a row for each move, each game or each player."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from holdline_cli._analysis.question import Games, Question
from holdline_cli._analysis.report import WHY_CUT, WHY_UNSETTLED, Cells, Report, illegal_cells
from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.notation import PLAYERS, path_name
from holdline_cli._render.phrases import review_caveats, review_summary
from holdline_cli._render.picture_files import check_pages
from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.inputs import InputSheet, SheetRequest
from holdline_cli._solver.answer import Answer, Review, Wanted, last_possible_blunder
from holdline_cli._support.errors import OptionError

if TYPE_CHECKING:
    from holdline_cli._analysis.batch import Batch

_VERDICTS = {True: "blunder", False: "ok", None: None}
_MOVE_COLUMNS = (
    *("number", "player", "move", "winner_before", "winner_after"),
    *("verdict", "best_move", "quality", "refutation"),
)
_GAME_COLUMNS = (
    *("path", "moves", "finished", "winner"),
    *("decided_at", "first_blunders", "second_blunders"),
)
_MOST_GAMES_DRAWN = 1000  # as their reviews are all held in memory


class ReviewedGame(NamedTuple):
    review: Review
    answer: Answer  # after the last move


def review(
    session: Session,
    games: Games,
    *,
    summary: bool = False,
    players: str | None = None,
    keep_legal: bool = False,
    plot: Path | None = None,
) -> Report:
    """`players` names two columns of a sheet, as in "A,B"."""
    if isinstance(games, ParsedPath) and players is not None:
        raise OptionError("--players names columns of --input, which was not given")
    if isinstance(games, ParsedPath) and keep_legal:
        raise OptionError("--keep-legal is about --input, which was not given")
    if summary and players is not None:
        raise OptionError("give --summary or --players, not both")
    if plot:
        session.prepare_picture(plot)
    question = BY_GAME if summary else BY_MOVE
    if isinstance(games, ParsedPath):
        return _review_path(question, session, games, plot)
    return _review_sheet(question, session, games, players, keep_legal, plot)


def _review_path(
    question: Question[ReviewedGame], session: Session, parsed: ParsedPath, plot: Path | None
) -> Report:
    found = question.ask(session, parsed)
    report = question.report(parsed, found)
    if question is BY_MOVE and session.writes_text:
        sentences = review_summary(parsed.position, found.review, parsed.notation)
        report.sheet = report.sheet._replace(below="\n".join(["", *sentences, ""]))
    elif question is BY_MOVE:
        report.warnings += review_caveats(found.review)
    if plot and not session.budget.is_cancelled:
        from holdline_cli._render.review_pages import ReviewPage, save_reviews

        pages = [ReviewPage(parsed, found.review)] if parsed.position.moves else []
        save_reviews(pages, plot, session.listener)
    return report


def _review_sheet(
    question: Question[ReviewedGame],
    session: Session,
    request: SheetRequest,
    players: str | None,
    keep_legal: bool,
    plot: Path | None,
) -> Report:
    # A single path needs no readers, so they are imported late.
    from holdline_cli._analysis.batch import Batch
    from holdline_cli._analysis.players import player_totals

    summarize = None
    if players is not None:
        if request.keep is not None:
            raise OptionError("--players carries on no columns, so it takes no --keep")
        question = WITH_CHANCES
        summarize = partial(player_totals, players=players, budget=session.budget)
    batch = Batch(question, session, request, keep_legal=keep_legal, keeps_games=bool(plot))
    if plot:
        _check_games_fit(batch.input, plot)
    report = batch.report(summarize)
    if plot:
        report.after_writing.append(partial(_draw_sheet, batch, request, session, plot))
    return report


# ---- A row for each move


def _find_explained(session: Session, games: Sequence[GameState]) -> list[ReviewedGame]:
    reviews = session.solver.reviews(games, session.budget, session.wanted, with_refutations=True)
    warn = session.listener.say_once
    for move in chain.from_iterable(reviews):
        if move.lacks_refutation:
            warn("A `refutation` is empty where its end was not reached.")
        if move.refutation and not move.is_refuted_perfectly:
            warn("Where only the winner is proved, a `refutation` wins, but may not be best play.")
        if move.before.moves_left is None and move.is_blunder is False and not move.quality:
            warn("A move that keeps a win of unknown length has no `quality`.")
    return [ReviewedGame(moves, moves[-1].after if moves else Answer()) for moves in reviews]


def _move_rows(parsed: ParsedPath, played: ReviewedGame) -> list[Cells]:
    rows: list[Cells] = [
        {
            "number": each.number,
            "player": each.player,
            "move": each.move.name(parsed.notation),
            "winner_before": each.before.winner,
            "winner_after": each.after.winner,
            "verdict": _VERDICTS[each.is_blunder],
            "best_move": each.best_move and each.best_move.name(parsed.notation),
            "quality": each.quality,
            "refutation": path_name(each.refutation, parsed.notation) if each.refutation else None,
            WHY_UNSETTLED: each.why_unsettled,
        }
        for each in played.review
    ]
    if parsed.cut_at:
        rows.append({**illegal_cells(parsed.cut_at), WHY_CUT: parsed.cut_at.error})
    return rows


BY_MOVE = Question(_MOVE_COLUMNS, _find_explained, _move_rows, is_review=True)

# ---- A row for each game


def _find_verdicts(
    session: Session, games: Sequence[GameState], with_chances: bool = False
) -> list[ReviewedGame]:
    solver = session.solver
    reviews = solver.reviews(games, session.budget, Wanted.WINNER, with_chances=with_chances)
    found = []
    for game, moves in zip(games, reviews, strict=True):
        answer = moves[-1].after if moves else solver.answer(game, session.budget, Wanted.WINNER)
        found.append(ReviewedGame(moves, answer))
    return found


def _game_rows(parsed: ParsedPath, played: ReviewedGame) -> list[Cells]:
    position = parsed.position
    review, answer = played
    last = last_possible_blunder(review)
    unsettled = (each.why_unsettled for each in review if each.is_blunder is None)
    row: Cells = {
        "path": position.path(parsed.notation),
        "moves": len(review),
        "finished": position.is_over,
        "winner": answer.winner,
        "decided_at": last.number if last and last.is_blunder else None,
        WHY_UNSETTLED: next(unsettled, answer.why_unsettled),
        WHY_CUT: parsed.cut_at and parsed.cut_at.error,
    }
    for side, player in enumerate(PLAYERS):
        row[f"{player}_blunders"] = _total([each.is_blunder for each in review[side::2]])
    return [row]


def _chance_rows(parsed: ParsedPath, played: ReviewedGame) -> list[Cells]:
    (row,) = _game_rows(parsed, played)
    unsettled = (each.why_unsettled for each in played.review if each.is_chance is None)
    row[WHY_UNSETTLED] = row[WHY_UNSETTLED] or next(unsettled, None)
    for side, player in enumerate(PLAYERS):
        row[f"{player}_chances"] = _total([each.is_chance for each in played.review[side::2]])
    return [row]


def _total(flags: list[bool | None]) -> int | None:
    return None if None in flags else flags.count(True)


BY_GAME = Question(_GAME_COLUMNS, _find_verdicts, _game_rows, is_review=True)
# Its rows also count each player's chances: the turns at which they could have thrown away a win.
WITH_CHANCES = Question(
    _GAME_COLUMNS, partial(_find_verdicts, with_chances=True), _chance_rows, is_review=True
)

# ---- A page for each game of a sheet


def _check_games_fit(sheet: InputSheet, plot: Path) -> None:
    games = sum(bool(game.path.strip() or game.problem) for game in sheet.games())
    if games > _MOST_GAMES_DRAWN:
        raise OptionError(
            f"--plot draws at most {_MOST_GAMES_DRAWN:,} games, and this sheet has {games:,}"
        )
    check_pages(plot, games)


def _draw_sheet(batch: "Batch", request: SheetRequest, session: Session, plot: Path) -> None:
    if session.budget.is_cancelled:
        return
    from holdline_cli._analysis.batch import columns_to_keep, is_no_game
    from holdline_cli._render.review_pages import ReviewPage, save_reviews

    names = batch.input.names
    shown = [i for i in columns_to_keep(request.keep, names) if i not in batch.input.path_columns]
    pages = []
    for game, rows, parsed, found in batch.games:
        if not is_no_game(rows[0]):
            cells = [
                (names[i], cell_text(game.cells[i])) for i in shown if not is_blank(game.cells[i])
            ]
            moves = found.review if parsed else []
            pages.append(ReviewPage(parsed, moves, cells, game.path, rows[0].get(WHY_UNSETTLED)))
    save_reviews(pages, plot, session.listener)
