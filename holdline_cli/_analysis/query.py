"""The questions about a path. Each finds typed values for many positions, and then makes rows."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Generic, NamedTuple, TypeVar

from holdline_cli._analysis.report import Cells, cells_of, sheet_of, with_game
from holdline_cli._game.anatomy import class_diagram, regions, table_key
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, path_name, player_after
from holdline_cli._game.parsing import TypedPath, parse_path
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._solver.answer import Answer, PrincipalVariation, raise_if_unsettled
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import IllegalMoveError, NotCoveredError, UnreadablePathError
from holdline_cli._support.listener import Listener

_Found = TypeVar("_Found")

ORDER_OF_MOVES_UNKNOWN = (
    "a list of dots does not tell in what order its lines were drawn, so it has no review: "
    "write each move by its two ends, in the order of play, as in a1-d4 d4-d2 a1-a3"
)

_REGIONS = ("region_1", "region_2")
_KEY = ("key_board", "key_ends")
_GRUNDIES = ("grundy", "grundy_1", "grundy_2")
_DESCRIPTION = (
    "path",
    "to_move",
    "position",
    "class",
    "dots_in_reach",
    *_REGIONS,
    *_KEY,
    *_GRUNDIES,
)


class IllegalMove(NamedTuple):
    name: str
    error: IllegalMoveError


class ParsedPath(NamedTuple):
    """A position that a user has typed, and the notation to answer in."""

    position: GameState
    notation: str = "a1"
    is_order_known: bool = True
    doubt: str | None = None
    cut_at: IllegalMove | None = None  # which was typed next

    @classmethod
    def read(
        cls,
        text: str,
        start: GameState,
        notation: str | None,
        in_kind: bool,
        keep_legal: bool = False,
    ) -> "ParsedPath":
        """With `in_kind` and no notation, a path in number pairs is answered in pairs."""
        typed, cut_at = parse_path(text), None
        answer_in = notation or (typed.notation if in_kind else "a1")
        try:
            position = start.play(typed, notation)
        except IllegalMoveError as error:
            if not keep_legal:
                raise
            *legal, illegal = typed.moves[: error.move_number]
            position = start.play(typed._replace(moves=legal), notation)
            cut_at = IllegalMove(illegal.name(typed.notation), error)
        return cls(position, answer_in, _tells_the_order(typed, start), typed.doubt, cut_at)

    @classmethod
    def told(
        cls,
        text: str | None,
        start: GameState,
        notation: str | None,
        in_kind: bool,
        listener: Listener,
    ) -> "ParsedPath":
        """`read` for a single path, with any doubt about it said at once."""
        asked = cls.read(text or "", start, notation, in_kind)
        if asked.doubt:
            listener.say(asked.doubt)
        return asked


def _tells_the_order(typed: TypedPath, start: GameState) -> bool:
    """A list of dots does so only if it runs on, unbroken, from an end that a diagram gives."""
    if not typed.lists_dots:
        return True
    return bool(start.ends) and all(
        move.stop == after.start for move, after in pairwise(typed.moves)
    )


class Question(NamedTuple, Generic[_Found]):
    """If a search is stopped, `find` raises, unless the question has rows to leave unsettled."""

    columns: tuple[str, ...]
    find: Callable[[Solver, Sequence[GameState], Budget], list[_Found]]
    rows: Callable[[ParsedPath, _Found], list[Cells]]
    is_review: bool = False  # of the moves, and not just the position that they lead to
    is_solved: bool = True  # or else it needs no winner
    lists_moves: bool = False  # with a row for each, of which an empty board can have thousands

    def check(self, asked: ParsedPath) -> None:
        """A review of moves in an invented order would find blunders that nobody made."""
        if self.is_review and not asked.is_order_known:
            raise UnreadablePathError(ORDER_OF_MOVES_UNKNOWN)

    def ask(self, solver: Solver, asked: ParsedPath, budget: Budget) -> _Found:
        self.check(asked)
        return self.find(solver, [asked.position], budget)[0]

    def sheet(self, asked: ParsedPath, found: _Found) -> Sheet:
        sheet = sheet_of(self.columns, self.rows(asked, found), asked.position.variant)
        return with_game(sheet, asked.position)


def _outcomes(solver: Solver, positions: Sequence[GameState], budget: Budget) -> list[Answer]:
    answers = solver.answers(positions, budget)
    raise_if_unsettled(answer for answer in answers if not answer.winner)
    return answers


def _outcome_rows(asked: ParsedPath, answer: Answer) -> list[Cells]:
    position = asked.position
    to_move = None if answer.moves_left == 0 else player_after(len(position.moves))
    return [{"path": position.path(asked.notation), "to_move": to_move, **cells_of(answer)}]


def _best_play(
    solver: Solver, positions: Sequence[GameState], budget: Budget
) -> list[tuple[Answer, PrincipalVariation]]:
    with budget.winners_only():  # as a perfect line tells its length
        answers = _outcomes(solver, positions, budget)
    lines, say = solver.lines(positions, budget), budget.listener.say
    if not all(line.is_whole for line in lines):
        say("The time limit came before the end of the game, so `line` is empty.")
    if any(line.is_whole and not line.is_perfect for line in lines):
        budget.listener.say_once(
            "Where `moves_left` is empty, `line` keeps the winner, but may not be perfect play."
        )
    return list(zip(map(_answer_beside, answers, lines), lines, strict=True))


def _answer_beside(answer: Answer, line: PrincipalVariation) -> Answer:
    """A row with a line has a `moves_left` only if that line is perfect."""
    if not line.is_whole:
        return answer if answer.moves_left else answer._replace(why_unsettled=line.why_unsettled)
    if not line.is_perfect:
        return answer._replace(moves_left=None, why_unsettled=line.why_unsettled)
    return answer._replace(moves_left=len(line.moves)) if answer.moves_left is None else answer


def _best_move_rows(asked: ParsedPath, found: tuple[Answer, PrincipalVariation]) -> list[Cells]:
    answer, (moves, is_whole, *_) = found
    (row,) = _outcome_rows(asked, answer)
    if moves:
        row["best_move"] = best = moves[0].name(asked.notation)
        row["line"] = path_name(moves, asked.notation) if is_whole else None
        row["path_after"] = _joined(str(row["path"]), best)
    return [row]


def _moves(
    solver: Solver, positions: Sequence[GameState], budget: Budget
) -> list[dict[Move, Answer]]:
    ranked = solver.ranked_moves(positions, budget)
    raise_if_unsettled(chain.from_iterable(map(dict.values, ranked)), by=NotCoveredError)
    return ranked


def _move_rows(asked: ParsedPath, answers: dict[Move, Answer]) -> list[Cells]:
    path, mover = asked.position.path(asked.notation), asked.position.to_move
    return [
        {
            **move_cells(path, move.name(asked.notation)),
            "result": answer.winner and ("win" if answer.winner == mover else "loss"),
            **cells_of(answer),
        }
        for move, answer in answers.items()
    ]


def move_cells(path: str, move: str) -> Cells:
    return {"path": path, "move": move, "path_after": _joined(path, move)}


def _joined(path: str, move: str) -> str:
    return f"{path} {move}" if path else move


_OUTCOME = ("path", "to_move", "winner", "moves_left")
_BEST_MOVE = (*_OUTCOME, "best_move", "line", "grundy", "path_after")
_MOVES = ("path", "move", "result", "winner", "moves_left", "grundy", "path_after")

OUTCOME = Question((*_OUTCOME, "grundy"), _outcomes, _outcome_rows)
BEST_MOVE = Question(_BEST_MOVE, _best_play, _best_move_rows)
MOVES = Question(_MOVES, _moves, _move_rows, lists_moves=True)


def distinct_openings(openings: dict[Move, Answer], start: GameState) -> dict[Move, Answer]:
    """One for each group of turns and mirrors."""
    standard = start.starting_board.standard_opening
    return {move: openings[move] for move in openings if move == standard(move)}


def openings_sheet(
    openings: dict[Move, Answer], start: GameState, distinct: bool, notation: str
) -> Sheet:
    listed = distinct_openings(openings, start) if distinct else openings
    rows: list[Cells] = [
        {
            "move": move.name(notation),
            "path": move.name(notation),
            "same_as": start.starting_board.standard_opening(move).name(notation),
            **cells_of(listed[move]),
        }
        for move in sorted(listed)
    ]
    names = ("move", "winner", "moves_left", "same_as", "grundy", "path")
    return with_game(sheet_of(names, rows, start.variant), start)


def _parts(solver: Solver, position: GameState, budget: Budget) -> Cells:
    apart = regions(position)
    cells: Cells = {
        "position": str(position.as_diagram()),
        "class": str(class_diagram(position)),
        "dots_in_reach": position.dots_in_reach,
    }
    cells.update(zip(_REGIONS, (str(class_diagram(each)) for each in apart), strict=False))
    cells.update(zip(_KEY, table_key(position) or (), strict=False))
    if not position.variant.misere:
        grundies = (solver.grundy(each, budget) for each in (position, *apart))
        cells.update(zip(_GRUNDIES, grundies, strict=False))
    return cells


def _descriptions(solver: Solver, positions: Sequence[GameState], budget: Budget) -> list[Cells]:
    return [_parts(solver, position, budget) for position in positions]


def _description_rows(asked: ParsedPath, parts: Cells) -> list[Cells]:
    position = asked.position
    return [{"path": position.path(asked.notation), "to_move": position.to_move, **parts}]


DESCRIBE = Question(_DESCRIPTION, _descriptions, _description_rows, is_solved=False)
