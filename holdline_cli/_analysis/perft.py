"""`count`: perft, the number of move sequences to each depth. It uses the rules alone."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from holdline_cli._analysis.report import WHY_UNSETTLED, Cells, Report, report_of
from holdline_cli._analysis.session import Session, whole_number
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._sheets.sheet import Column
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, LimitError

_DEEPEST = 1000
_MEMORY_PER_CLASS = 700


def count(session: Session, parsed: ParsedPath, *, depth: int, by_move: bool = False) -> Report:
    """If the time or the memory runs out, the later rows are unsettled."""
    start = parsed.position
    depth = whole_number(depth, "the depth", most=_DEEPEST)
    if by_move:
        rows = [Cells(move=move.name(parsed.notation)) for move in start.legal_moves]
    else:
        rows = [Cells(depth=number) for number in range(1, depth + 1)]
    perft = _perft_by_move if by_move else _perft_by_depth
    check_room = session.solver.resources.room_for(_MEMORY_PER_CLASS)
    try:
        with session.cancelling_on_ctrl_c():
            counts = perft(start, depth, check_room, session.budget)
            for row, (sequences, finished) in zip(rows, counts, strict=True):
                row |= {"sequences": sequences, "finished": finished}
    except (LimitError, CancelledError) as error:
        rows = [row if "sequences" in row else row | {WHY_UNSETTLED: error} for row in rows]
    # In a review, `finished` is true or false. Here it is a count.
    columns = ("move" if by_move else "depth", "sequences", Column("finished", "count"))
    return report_of(columns, rows, start)


def _perft_by_depth(
    start: GameState, depth: int, check_room: Callable[[int], None], budget: Budget
) -> Iterator[tuple[int, int]]:
    """Breadth first. Positions of one class have the same counts, so one represents them all."""
    level = [(start, 1)]
    for number in range(1, depth + 1):
        sequences = finished = 0
        representatives: dict[Hashable, GameState] = {}
        ways_to: Counter[Hashable] = Counter()
        with budget.progress(f"depth {number}", len(level), "classes") as advance:
            for position, ways in level:
                budget.check()
                check_room(len(level) + len(representatives))
                for child in position.children():
                    sequences += ways
                    if child.is_over:
                        finished += ways
                    elif number < depth:
                        representatives.setdefault(key := child.class_key, child)
                        ways_to[key] += ways
                advance(1)
        yield sequences, finished
        level = [(representatives[key], ways) for key, ways in ways_to.items()]


def _perft_by_move(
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
