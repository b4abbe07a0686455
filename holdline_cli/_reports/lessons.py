"""The rows of a playbook and of puzzles."""

import random
from itertools import islice
from numbers import Integral

from holdline_cli._game.game_state import GameState
from holdline_cli._reports.columns import Cells, columns_of, sheet_of, whole_number, with_game
from holdline_cli._solver.playbook import Playbook, find_playbook
from holdline_cli._solver.puzzles import Puzzle, find_puzzles, most_dots
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError, OptionError
from holdline_cli._support.tabular import Sheet
from holdline_cli._support.text import counted

PUZZLES = 12  # fill two pages, and their answers one
PUZZLES_IN_A_PAGE = 60

_MOST_ROWS_UNCONFIRMED = 100_000
_PUZZLE = ("number", "path", "to_move", "moves_left", "solution", "choices")


def playbook(solver: Solver, start: GameState, confirmed: bool, budget: Budget) -> Playbook:
    book = find_playbook(solver, start, budget)
    if book.rows > _MOST_ROWS_UNCONFIRMED and not confirmed:
        raise OptionError(f"this playbook has {book.rows:,} rows: add --yes if you mean it")
    return book


def playbook_sheet(book: Playbook, notation: str) -> Sheet:
    rows = ((at.path(notation), move.name(notation), left) for at, move, left in book.steps())
    why = book.why_inexact
    shortfall = why and type(why)(f"some rows have no `moves_left`, because {why}")
    columns = columns_of(("path", "move", "moves_left"))
    return with_game(Sheet(columns, rows, shortfall), book.start)


def chosen_seed(given: object) -> int:
    """Unless one is given, one that is short enough to type again."""
    if given is None:
        return random.randrange(10_000)
    if not isinstance(given, Integral):
        raise OptionError(f"the seed is a whole number, not {given!r}")
    return int(given)


def puzzles(
    solver: Solver, count: int, moves_left: int | None, seed: int, budget: Budget
) -> tuple[list[Puzzle], LimitError | None]:
    """The puzzles, easiest first, and what stopped the hunt for more, if anything did."""
    whole_number(count, "the number of puzzles")
    if moves_left is not None:
        whole_number(moves_left, "the number of moves left")
    found: list[Puzzle] = []
    stopped_by, say = None, budget.listener.say
    if why := why_no_puzzles(solver, moves_left, budget):
        say(f"There are no such puzzles: {why}.")
        return found, None
    try:
        with budget.progress("finding", count, "puzzles") as advance:
            for puzzle in islice(find_puzzles(solver, moves_left, seed, budget), min(count, 10**9)):
                found.append(puzzle)
                advance(1)
    except LimitError as error:
        stopped_by = LimitError(f"only {len(found):,} of {count:,} were found, because {error}")
    if len(found) < count and not stopped_by:
        exist = f"Only {counted(len(found), 'such puzzle')} exist{'s' * (len(found) == 1)}"
        say(f"{exist if found else 'No such puzzle exists'} {_scope(solver, moves_left, budget)}.")
    return sorted(found, key=lambda puzzle: puzzle.moves_left), stopped_by


def why_no_puzzles(solver: Solver, moves_left: int | None, budget: Budget) -> str | None:
    """What rules them out before any is looked for."""
    variant, most = solver.variant, most_dots(solver, moves_left, budget)
    if moves_left is None:
        return None
    if variant.winner_after(moves_left) != "first":
        parity = "an even" if variant.misere else "an odd"
        return (
            f"under {variant.rules} rules, a player who can win has {parity} number of moves left"
        )
    if 0 < most < moves_left < solver.start.dots_in_reach:
        raise OptionError(f"without a table or --exact, puzzles have at most {most} moves left")
    return None


def puzzles_sheet(
    found: list[Puzzle], start: GameState, notation: str, stopped_by: LimitError | None
) -> Sheet:
    rows: list[Cells] = [
        {
            "number": number,
            "path": position.path(notation),
            "to_move": position.to_move,
            "moves_left": moves_left,
            "solution": solution.name(notation),
            "choices": choices,
        }
        for number, (position, solution, moves_left, choices) in enumerate(found, 1)
    ]
    return with_game(sheet_of(_PUZZLE, rows)._replace(shortfall=stopped_by), start)


def _scope(solver: Solver, moves_left: int | None, budget: Budget) -> str:
    start, most = solver.start, most_dots(solver, moves_left, budget)
    within = f", with {most} dots or fewer in reach" if most < start.dots_in_reach else ""
    return f"on {'this diagram' if start.is_set_up else start.variant}{within}"
