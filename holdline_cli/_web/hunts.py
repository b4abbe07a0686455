"""Puzzles for the page, each found from where the hunt for the one before it stopped."""

import threading
from operator import attrgetter

from holdline_cli._game.game_state import GameState
from holdline_cli._reports import lessons
from holdline_cli._reports.questions import Asked
from holdline_cli._solver.puzzles import PuzzleHunt
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, LimitError, OptionError
from holdline_cli._web.page_data import track_data

_MOST_HUNTS = 100
_MOST_CLASSES = 30_000  # in all of them, which is about 30 MB

_Key = tuple[GameState, int | None, int]  # the start, `moves_left` and the seed


class RecentHunts:
    def __init__(self) -> None:
        self._hunts: dict[_Key, PuzzleHunt] = {}  # the one that was used last comes last
        self._lock = threading.Lock()

    def answer(
        self,
        number: int,
        moves_left: int | None,
        seed: int,
        asked: Asked,
        solver: Solver,
        budget: Budget,
    ) -> dict[str, object]:
        """The puzzle's `track`, or `why_not`, or neither while there is more to search."""
        solver = solver.starting_from(asked.position.origin)
        key = solver.start, moves_left, seed
        with self._lock:  # a request has a hunt to itself
            hunt = self._hunts.pop(key, None) or PuzzleHunt(solver, moves_left, seed)
        try:
            if why := lessons.why_no_puzzles(solver, moves_left, budget):
                return {"why_not": why}
            puzzle = hunt.puzzle(number - 1, solver, budget)
        except OptionError:
            return {"why_not": "puzzles of that length are too hard to find on this board"}
        except (LimitError, CancelledError):
            return {}
        finally:
            self._keep(key, hunt)
        if not puzzle:
            return {"why_not": f"this game has no {'more ' * (number > 1)}such puzzles"}
        return {"track": track_data(puzzle.position)}

    def _keep(self, key: _Key, hunt: PuzzleHunt) -> None:
        """The latest stays however large it is, or else it could never end."""
        with self._lock:
            hunts = self._hunts
            hunts[key] = max(hunt, hunts.pop(key, hunt), key=attrgetter("classes"))
            classes = sum(each.classes for each in hunts.values())
            while len(hunts) > (_MOST_HUNTS if classes <= _MOST_CLASSES else 1):
                classes -= hunts.pop(next(iter(hunts))).classes
