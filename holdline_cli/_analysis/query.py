"""Questions about a position: `outcome`, `best-move`, `moves`, `openings`, `describe`, `show`."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from holdline_cli._analysis.question import Games, Question
from holdline_cli._analysis.report import Cells, Report, cells_of, report_of
from holdline_cli._analysis.session import Session
from holdline_cli._game.anatomy import class_diagram, regions, table_key
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.notation import Move, path_name, player_after
from holdline_cli._render.board import BoardView, draw_board
from holdline_cli._render.phrases import state_of
from holdline_cli._solver.answer import Answer, PrincipalVariation, Wanted, raise_if_unsettled
from holdline_cli._support.errors import CancelledError, NotCoveredError, OptionError
from holdline_cli._support.machine import PLAIN_MEMORY

_REGIONS = ("region_1", "region_2")
_KEY = ("key_board", "key_ends")
_GRUNDIES = ("grundy", "grundy_1", "grundy_2")
_ODDS = ("replies", "winning_replies", "random_win")


def _answer(question: Question[Any], session: Session, games: Games) -> Report:
    if isinstance(games, ParsedPath):
        return question.report(games, question.ask(session, games))
    from holdline_cli._analysis.batch import Batch  # a single path needs no readers

    return Batch(question, session, games).report()


# ---- outcome


def outcome(session: Session, games: Games) -> Report:
    return _answer(OUTCOME, session, games)


def _find_outcomes(session: Session, positions: Sequence[GameState]) -> list[Answer]:
    answers = session.solver.answers(positions, session.budget, session.wanted)
    raise_if_unsettled(answer for answer in answers if not answer.winner)
    return answers


def _outcome_rows(parsed: ParsedPath, answer: Answer) -> list[Cells]:
    position = parsed.position
    to_move = None if answer.moves_left == 0 else player_after(len(position.moves))
    return [{"path": position.path(parsed.notation), "to_move": to_move, **cells_of(answer)}]


OUTCOME = Question(
    ("path", "to_move", "winner", "moves_left", "grundy"), _find_outcomes, _outcome_rows
)

# ---- best-move

_BestPlay = tuple[Answer, PrincipalVariation]


def best_move(session: Session, games: Games) -> Report:
    if isinstance(games, ParsedPath) and session.writes_text:
        return _best_move_below_its_board(session, games)
    return _answer(BEST_MOVE, session, games)


def _find_best_play(session: Session, positions: Sequence[GameState]) -> list[_BestPlay]:
    # Ask only for the winners here. The lengths come with the lines.
    answers = _find_outcomes(session._replace(wanted=Wanted.WINNER), positions)
    lines = session.solver.principal_variations(positions, session.budget, session.wanted)
    warn = session.listener.say_once
    if not (all(line.is_whole for line in lines) or session.budget.is_cancelled):
        warn("The time limit came before the end of the game, so `line` is empty.")
    if any(line.is_whole and not line.is_perfect for line in lines):
        warn("Where `moves_left` is empty, `line` keeps the winner, but may not be perfect play.")
    return list(zip(map(_with_length_of_line, answers, lines), lines, strict=True))


def _with_length_of_line(answer: Answer, line: PrincipalVariation) -> Answer:
    """Make the answer's `moves_left` agree with the line that the row will show."""
    why = line.why_unsettled
    if not line.is_whole:  # it is not shown, so a length that is known can stay
        is_settled = answer.moves_left is not None and not isinstance(why, CancelledError)
        return answer if is_settled else answer._replace(why_unsettled=why)
    if not line.is_perfect:  # a length beside it would pass it off as perfect play
        return answer._replace(moves_left=None, why_unsettled=why)
    return answer._replace(moves_left=len(line.moves)) if answer.moves_left is None else answer


def _best_move_rows(parsed: ParsedPath, found: _BestPlay) -> list[Cells]:
    answer, line = found
    (row,) = _outcome_rows(parsed, answer)
    if line.moves:
        row["best_move"] = best = line.moves[0].name(parsed.notation)
        row["line"] = path_name(line.moves, parsed.notation) if line.is_whole else None
        row["path_after"] = _joined(str(row["path"]), best)
    return [row]


BEST_MOVE = Question(
    ("path", "to_move", "winner", "moves_left", "best_move", "line", "grundy", "path_after"),
    _find_best_play,
    _best_move_rows,
)


def _best_move_below_its_board(session: Session, parsed: ParsedPath) -> Report:
    is_shown = _show_board_early(session, parsed)
    # This asks for the winner and the move again, which is quick, as a search keeps its results.
    answer, line = BEST_MOVE.ask(session, parsed)
    report = BEST_MOVE.report(parsed, (answer, line))
    if not is_shown:
        board = _board_with_move(session, parsed, answer, next(iter(line.moves), None))
        report.sheet = report.sheet._replace(above=board)
    return report


def _show_board_early(session: Session, parsed: ParsedPath) -> bool:
    """The whole line can take far longer than its first move, so a terminal gets the board first.

    Gives False if it has to wait, as the search for the length may still change the move.
    """
    if session.output is None or session.output.file:
        return False
    answer = OUTCOME.ask(session._replace(wanted=Wanted.WINNER), parsed)
    if answer.lacks_length(parsed.position, session.wanted):
        return False
    with session.cancelling_on_ctrl_c():
        move = session.solver.best_move(parsed.position, session.budget, session.wanted)
    session.output.write_ahead(_board_with_move(session, parsed, answer, move))
    return True


def _board_with_move(
    session: Session, parsed: ParsedPath, answer: Answer, move: Move | None
) -> str:
    style = session.board_style(parsed.notation)
    return draw_board(parsed.position, style, move and (answer, move)) + "\n"


# ---- moves


def moves(session: Session, games: Games, *, legal: bool = False, odds: bool = False) -> Report:
    if legal and odds:
        raise OptionError("give --legal or --odds, not both")
    report = _answer(LEGAL_MOVES if legal else MOVES_WITH_ODDS if odds else MOVES, session, games)
    if isinstance(games, ParsedPath) and games.position.is_over:
        report.warnings.append(state_of(games.position))
    return report


def _find_moves(
    session: Session, positions: Sequence[GameState], odds: bool = False
) -> list[dict[Move, Answer]]:
    ranked = session.solver.ranked_moves(positions, session.budget, session.wanted, with_odds=odds)
    raise_if_unsettled(chain.from_iterable(map(dict.values, ranked)), by=NotCoveredError)
    return ranked


def _move_rows(parsed: ParsedPath, answers: dict[Move, Answer]) -> list[Cells]:
    path = parsed.position.path(parsed.notation)
    mover = parsed.position.to_move
    return [
        {
            **_move_cells(path, move.name(parsed.notation)),
            "result": answer.winner and ("win" if answer.winner == mover else "loss"),
            **cells_of(answer),
        }
        for move, answer in answers.items()
    ]


def _find_legal_moves(session: Session, positions: Sequence[GameState]) -> list[list[Move]]:
    return [position.legal_moves for position in positions]


def _legal_move_rows(parsed: ParsedPath, legal: list[Move]) -> list[Cells]:
    path = parsed.position.path(parsed.notation)
    return [_move_cells(path, move.name(parsed.notation)) for move in legal]


def _move_cells(path: str, move: str) -> Cells:
    return {"path": path, "move": move, "path_after": _joined(path, move)}


def _joined(path: str, move: str) -> str:
    return f"{path} {move}" if path else move


MOVES = Question(
    ("path", "move", "result", "winner", "moves_left", "grundy", "path_after"),
    _find_moves,
    _move_rows,
    lists_moves=True,
)
MOVES_WITH_ODDS = MOVES._replace(
    columns=(*MOVES.columns, *_ODDS), find=partial(_find_moves, odds=True)
)
LEGAL_MOVES = Question(
    ("path", "move", "path_after"),
    _find_legal_moves,
    _legal_move_rows,
    needs_winner=False,
    lists_moves=True,
)

# ---- openings


def openings(
    session: Session, *, distinct: bool = False, odds: bool = False, plot: Path | None = None
) -> Report:
    start = session.start
    notation = session.answer_notation
    same_as = start.starting_board.standard_opening
    if plot:
        session.prepare_picture(plot, boards=len(set(map(same_as, start.legal_moves))))
    found = (MOVES_WITH_ODDS if odds else MOVES).ask(session, ParsedPath(start))
    distinct_ones = distinct_openings(found, start)
    rows: list[Cells] = [
        {
            "move": move.name(notation),
            "path": move.name(notation),
            "same_as": same_as(move).name(notation),
            **cells_of(found[move]),
        }
        for move in sorted(distinct_ones if distinct else found)
    ]
    columns = ("move", "winner", "moves_left", "same_as", "grundy", "path")
    report = report_of((*columns, *_ODDS) if odds else columns, rows, start)
    if start.is_over:
        report.warnings.append(state_of(start) + (f" So {plot} was not written." if plot else ""))
    elif plot:
        from holdline_cli._render.canvas import save
        from holdline_cli._render.charts import openings_chart

        save(partial(openings_chart, start, distinct_ones, notation, "the distinct openings"), plot)
    return report


def distinct_openings(answers: dict[Move, Answer], start: GameState) -> dict[Move, Answer]:
    """One opening for each group of turns and mirrors."""
    same_as = start.starting_board.standard_opening
    return {move: answer for move, answer in answers.items() if move == same_as(move)}


# ---- describe


def describe(session: Session, games: Games) -> Report:
    """What a position is made of. This never searches for a winner."""
    return _answer(DESCRIBE, session, games)


def _find_parts(session: Session, positions: Sequence[GameState]) -> list[Cells]:
    return [_parts_of(position, session) for position in positions]


def _parts_of(position: GameState, session: Session) -> Cells:
    apart = regions(position)
    cells: Cells = {
        "position": str(position.as_diagram()),
        "class": str(class_diagram(position)),
        "dots_in_reach": position.dots_in_reach,
    }
    cells.update(zip(_REGIONS, (str(class_diagram(each)) for each in apart), strict=False))
    cells.update(zip(_KEY, table_key(position) or (), strict=False))
    if not position.variant.misere:
        grundies = (session.solver.grundy(each, session.budget) for each in (position, *apart))
        cells.update(zip(_GRUNDIES, grundies, strict=False))
    return cells


def _description_rows(parsed: ParsedPath, parts: Cells) -> list[Cells]:
    position = parsed.position
    return [{"path": position.path(parsed.notation), "to_move": position.to_move, **parts}]


DESCRIBE = Question(
    ("path", "to_move", "position", "class", "dots_in_reach", *_REGIONS, *_KEY, *_GRUNDIES),
    _find_parts,
    _description_rows,
    needs_winner=False,
)

# ---- show


def show(
    session: Session, parsed: ParsedPath, *, hints: bool = False, plot: Path | None = None
) -> tuple[BoardView, Report]:
    """The board to show, and a report whose rows are its hints."""
    position = parsed.position
    if plot:
        draws_each_opening = hints and not position.ends
        session.prepare_picture(plot, len(position.legal_moves) if draws_each_opening else 1)
    answers = MOVES.ask(session, parsed) if hints else {}
    board = BoardView(position, parsed.notation, answers)
    if plot:
        session.solver.resources.spare_memory(PLAIN_MEMORY / 2, "this picture")  # without Arrow
        board.save(plot)
    return board, MOVES.report(parsed, answers)
