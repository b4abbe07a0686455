"""Puzzles for the page, each found from where the hunt for the one before it stopped."""

import threading
from operator import attrgetter

from holdline_cli._analysis import puzzles as lessons
from holdline_cli._analysis.puzzles import PuzzleSearch
from holdline_cli._analysis.query import ParsedPath
from holdline_cli._game.game_state import GameState
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, LimitError, OptionError
from holdline_cli._web.page import track_data

_MOST_SEARCHES = 100
_MOST_CLASSES = 30_000  # in all of them, which is about 30 MB

_Key = tuple[GameState, int | None, int]  # the start, `moves_left` and the seed


class PuzzleCache:
    def __init__(self) -> None:
        self._searches: dict[_Key, PuzzleSearch] = {}  # the one that was used last comes last
        self._lock = threading.Lock()

    def answer(
        self,
        number: int,
        moves_left: int | None,
        seed: int,
        asked: ParsedPath,
        solver: Solver,
        budget: Budget,
    ) -> dict[str, object]:
        """The puzzle's `track`, or `why_not`, or neither while there is more to search."""
        solver = solver.starting_from(asked.position.origin)
        key = solver.start, moves_left, seed
        with self._lock:  # a request has a hunt to itself
            search = self._searches.pop(key, None) or PuzzleSearch(solver, moves_left, seed)
        try:
            if why := lessons.why_no_puzzles(solver, moves_left, budget):
                return {"why_not": why}
            puzzle = search.puzzle(number - 1, solver, budget)
        except OptionError:
            return {"why_not": "puzzles of that length are too hard to find on this board"}
        except (LimitError, CancelledError):
            return {}
        finally:
            self._keep(key, search)
        if not puzzle:
            return {"why_not": f"this game has no {'more ' * (number > 1)}such puzzles"}
        return {"track": track_data(puzzle.position)}

    def _keep(self, key: _Key, search: PuzzleSearch) -> None:
        """The latest stays however large it is, or else it could never end."""
        with self._lock:
            searches = self._searches
            searches[key] = max(search, searches.pop(key, search), key=attrgetter("classes"))
            classes = sum(each.classes for each in searches.values())
            while len(searches) > (_MOST_SEARCHES if classes <= _MOST_CLASSES else 1):
                classes -= searches.pop(next(iter(searches))).classes
