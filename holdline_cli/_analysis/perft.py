"""What a move generator can be checked against. Nothing here asks the solver."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from holdline_cli._analysis.query import ParsedPath, Question, move_cells
from holdline_cli._analysis.report import WHY_UNSETTLED, Cells, sheet_of, whole_number, with_game
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._sheets.sheet import Column, Sheet
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, LimitError
from holdline_cli._support.machine import Resources

_DEEPEST = 1000
_MEMORY_PER_CLASS = 700


def _legal_moves(
    solver: Solver, positions: Sequence[GameState], budget: Budget
) -> list[list[Move]]:
    return [position.legal_moves for position in positions]


def _legal_rows(asked: ParsedPath, moves: list[Move]) -> list[Cells]:
    path = asked.position.path(asked.notation)
    return [move_cells(path, move.name(asked.notation)) for move in moves]


LEGAL_MOVES = Question(
    ("path", "move", "path_after"), _legal_moves, _legal_rows, is_solved=False, lists_moves=True
)


def count(
    asked: ParsedPath, depth: int, by_move: bool, resources: Resources, budget: Budget
) -> Sheet:
    """If the time or the memory runs out, the later rows are unsettled."""
    start, depth = asked.position, whole_number(depth, "the depth", most=_DEEPEST)
    if by_move:
        by, counting = "move", _counts_by_move
        rows = [Cells(move=move.name(asked.notation)) for move in start.legal_moves]
    else:
        by, counting = "depth", _counts_by_depth
        rows = [Cells(depth=number) for number in range(1, depth + 1)]
    counts = counting(start, depth, resources.room_for(_MEMORY_PER_CLASS), budget)
    try:
        for row, (sequences, finished) in zip(rows, counts, strict=True):
            row |= {"sequences": sequences, "finished": finished}
    except (LimitError, CancelledError) as error:
        rows = [row if "sequences" in row else row | {WHY_UNSETTLED: error} for row in rows]
    sheet = sheet_of((by, "sequences", "finished"), rows)
    # Of one game, `finished` is true or false. Here it counts them.
    columns = [*sheet.columns[:-1], Column("finished", "count")]
    return with_game(sheet._replace(columns=columns), start)


def _counts_by_depth(
    start: GameState, depth: int, check_room: Callable[[int], None], budget: Budget
) -> Iterator[tuple[int, int]]:
    """Positions of one class have the same counts, so one stands for all the ways to reach it."""
    level = [(start, 1)]
    for number in range(1, depth + 1):
        sequences = finished = 0
        members: dict[Hashable, GameState] = {}
        ways_to: Counter[Hashable] = Counter()
        with budget.progress(f"depth {number}", len(level), "classes") as advance:
            for position, ways in level:
                budget.check()
                check_room(len(level) + len(members))
                for child in position.children():
                    sequences += ways
                    if child.is_over:
                        finished += ways
                    elif number < depth:
                        members.setdefault(key := child.class_key, child)
                        ways_to[key] += ways
                advance(1)
        yield sequences, finished
        level = [(members[key], ways) for key, ways in ways_to.items()]


def _counts_by_move(
    start: GameState, depth: int, check_room: Callable[[int], None], budget: Budget
) -> Iterator[tuple[int, int]]:
    """Depth first, so that the moves share the counts of the classes that they meet."""
    known: dict[Hashable, tuple[int, int]] = {}

    def counts(position: GameState, moves: int) -> tuple[int, int]:
        if moves == 0:
            return 1, int(position.is_over)
        if (key := (position.class_key, moves)) not in known:
            budget.check()
            check_room(len(known))
            later = [counts(child, moves - 1) for child in position.children()]
            known[key] = sum(each[0] for each in later), sum(each[1] for each in later)
        return known[key]

    with budget.progress("counting", len(start.legal_moves), "moves") as advance:
        for child in start.children():
            yield counts(child, depth - 1)
            advance(1)
