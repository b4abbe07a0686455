"""Finding the shortest path at which a program lists the wrong moves."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from random import Random
from typing import NamedTuple

from holdline_cli._analysis.program import Listing, Program
from holdline_cli._analysis.report import Cells, sheet_of, whole_number, with_game
from holdline_cli._game.game_state import GameState
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import IllegalMoveError
from holdline_cli._support.text import counted

DEPTH, GAMES = 3, 200

_COLUMNS = ("path", "move", "fault", "reason")


class Examination(NamedTuple):
    sheet: Sheet
    wrong_at: GameState | None
    verdict: str  # a sentence, which says how far it went


class _Disagreement(NamedTuple):
    position: GameState
    rows: list[Cells]


def crosscheck(
    program: Program, start: GameState, depth: int, games: int, seed: int, budget: Budget
) -> Examination:
    depth, games = whole_number(depth, "the depth", 0), whole_number(games, "the games", 0)
    examiner, size = _Examiner(program, start, budget), start.variant.size
    found = examiner.first_to_depth(depth) or examiner.shortest_in_games(depth, games, Random(seed))
    at_random = f"{counted(games, 'random game')} (--seed {seed})"
    if found is None:
        extent = f"every path of up to {counted(depth, 'move')}"
        extent += f", and {at_random}" * bool(games)
        verdict = f"No fault on {size} in {counted(examiner.questions, 'answer')}: {extent}."
        return Examination(with_game(sheet_of(_COLUMNS, []), start), None, verdict)
    program.check_by_asking_again()
    if (moves := len(found.position.moves)) == 0:
        where = "about the first line"
    elif moves <= depth + 1:
        where = f"after {counted(moves, 'move')}, and right on every shorter path"
    else:
        where = f"after {moves} moves, which is the shortest path found from {at_random}"
    verdict = f"On {size}, the program is wrong {where}."
    return Examination(with_game(sheet_of(_COLUMNS, found.rows), start), found.position, verdict)


class _Examiner:
    def __init__(self, program: Program, start: GameState, budget: Budget) -> None:
        self._program, self._start, self._budget = program, start, budget
        self.questions, self._has_repeated = 0, False

    def first_to_depth(self, depth: int) -> _Disagreement | None:
        """Every order of the moves is asked, as a program may keep them and not just the board."""
        for length in range(min(depth, self._start.variant.dot_count - 1) + 1):
            with self._budget.progress(f"depth {length}", None, "paths") as advance:
                for position in _paths(self._start, length):
                    if found := self._ask(position):
                        return found
                    advance(1)
        return None

    def shortest_in_games(self, depth: int, games: int, rng: Random) -> _Disagreement | None:
        """Past the depth. Once a fault is found, the other games look for a shorter path."""
        found = None
        with self._budget.progress("playing", games, "games") as advance:
            for _ in range(games):
                position, longest = self._start, len(found.position.moves) if found else math.inf
                while not position.is_over and len(position.moves) + 1 < longest:
                    position = position.after(rng.choice(position.legal_moves))
                    if len(position.moves) > depth and (wrong := self._ask(position)):
                        found = self._shortened(wrong)
                        break
                advance(1)
        return found

    def _shortened(self, found: _Disagreement) -> _Disagreement:
        """Take out moves for as long as the program stays wrong."""
        while shorter := next(filter(None, map(self._ask, _less_one(found.position))), None):
            found = shorter
        return found

    def _ask(self, position: GameState) -> _Disagreement | None:
        self.questions += 1
        listing, notation = self._program.listed_moves(position), self._program.notation
        if not self._has_repeated and len(set(listing.legal)) < len(listing.legal):
            self._has_repeated, ((move, _),) = True, Counter(listing.legal).most_common(1)
            self._budget.listener.say(
                f"The program lists some moves more than once, such as {move.name(notation)}. "
                "That is no fault here, but it would raise a count."
            )
        if listing.illegal or listing.missing:
            return _Disagreement(position, _fault_rows(position, listing, notation))
        return None


def _fault_rows(position: GameState, listing: Listing, notation: str) -> list[Cells]:
    (legal, illegal, missing), path = listing, position.path(notation)
    faults = [(name, "illegal", why) for name, why in illegal.items()]
    outcome = "but was not listed" if legal or illegal else "so the game is not over"
    for name in missing:
        why = f"move {len(position.moves) + 1} ({name}) is legal, {outcome}"
        faults.append((name, "missing", why))
    return [Cells(path=path, move=name, fault=kind, reason=why) for name, kind, why in faults]


def _paths(position: GameState, length: int) -> Iterator[GameState]:
    if length == 0:
        yield position
    else:
        for child in position.children():
            yield from _paths(child, length - 1)


def _less_one(position: GameState) -> Iterator[GameState]:
    """The paths that are left by taking a move off either end."""
    for place in range(len(position.moves)):
        others = position.moves[:place] + position.moves[place + 1 :]
        with contextlib.suppress(IllegalMoveError):
            yield reduce(GameState.play, others, position.origin)
