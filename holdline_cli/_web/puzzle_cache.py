"""Puzzles for the page, each found from where the search for the one before it stopped."""

import threading
from operator import attrgetter

from holdline_cli._analysis.puzzles import PuzzleSearch, why_no_puzzles
from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState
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
        self, number: int, moves_left: int | None, seed: int, session: Session
    ) -> dict[str, object]:
        """The puzzle's `track`, or `why_not`, or neither while there is more to search."""
        key = session.start, moves_left, seed
        with self._lock:  # a request has a search to itself
            search = self._searches.pop(key, None) or PuzzleSearch(session, moves_left, seed)
        try:
            if why := why_no_puzzles(session, moves_left):
                return {"why_not": why}
            puzzle = search.puzzle(number - 1, session)
        except OptionError:
            return {"why_not": "puzzles of that length are too hard to find on this board"}
        except (LimitError, CancelledError):
            return {}
        finally:
            self._keep(key, search)
        if not puzzle:
            return {"why_not": f"this game has no {'more ' if number > 1 else ''}such puzzles"}
        return {"track": track_data(puzzle.position)}

    def _keep(self, key: _Key, search: PuzzleSearch) -> None:
        """Drop old searches to make room. The latest always stays, or it could never finish."""
        with self._lock:
            searches = self._searches
            searches[key] = max(search, searches.pop(key, search), key=attrgetter("classes"))
            classes = sum(each.classes for each in searches.values())
            while len(searches) > (_MOST_SEARCHES if classes <= _MOST_CLASSES else 1):
                classes -= searches.pop(next(iter(searches))).classes
