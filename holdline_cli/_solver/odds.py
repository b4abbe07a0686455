"""How a move fares against people who err: the replies that beat it, and its chance at random."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import Answer, Odds, Wanted, raise_if_unsettled
from holdline_cli._support.batches import batches
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, LimitError, NotCoveredError
from holdline_cli._support.locking import RankedLock
from holdline_cli._support.machine import ENGINE_MEMORY, MEMORY_PER_THREAD, Resources

if TYPE_CHECKING:
    from holdline_cli._engine.retrograde.random_play import RandomPlay
    from holdline_cli._solver.solver import Solver

_MOST_DOTS = 25
_MEMORY_PER_CLASS = 40  # which leaves room for the board's table
# No path lies between the ends of a diagram, so it can lead to more classes than its board has.
_MOST_TIMES_THE_CLASSES = 6


def add_odds(
    solver: "Solver",
    random_wins: "RandomWins",
    positions: Sequence[GameState],
    ranked: Sequence[Mapping[Move, Answer]],
    budget: Budget,
) -> list[dict[Move, Answer]]:
    """Give the answer after each move its odds. A limit leaves some of those unsettled."""
    winners = {
        position.after(move): answer.winner
        for position, answers in zip(positions, ranked, strict=True)
        for move, answer in answers.items()
    }
    chances: dict[GameState, float] = {}
    why_no_chances = None
    try:
        chances = random_wins.after(winners, solver.resources, budget)
    except (LimitError, CancelledError) as error:
        why_no_chances = error
    after_a_loss = [each for each, winner in winners.items() if winner and winner == each.to_move]
    counted = _count_replies(solver, after_a_loss, budget)

    def odds(after: GameState) -> Odds:
        # No reply beats a winning move, so that needs no search.
        found = counted.get(after) or Odds(len(after.legal_moves), 0 if winners[after] else None)
        why = found.why_unsettled or why_no_chances
        return found._replace(random_win=chances.get(after), why_unsettled=why)

    return [
        {move: answer._replace(odds=odds(position.after(move))) for move, answer in answers.items()}
        for position, answers in zip(positions, ranked, strict=True)
    ]


def _count_replies(
    solver: "Solver", positions: Sequence[GameState], budget: Budget
) -> dict[GameState, Odds]:
    """Count once for each class. The smallest go first, so that a limit leaves most rows whole."""
    classes = {position: position.class_key for position in positions}
    representatives = {key: position for position, key in classes.items()}
    smallest_first = sorted(representatives.values(), key=lambda each: each.dots_in_reach)
    at_once = solver.paths_at_once(budget, positions[0]) if positions else 1
    counted: dict[Hashable, Odds] = {}
    with budget.listener.progress("counting replies", len(smallest_first), "moves") as advance:
        for batch in batches(smallest_first, at_once):
            ranked = solver.ranked_moves(batch, budget, Wanted.WINNER)
            for position, replies in zip(batch, ranked, strict=True):
                counted[classes[position]] = _counted(position, list(replies.values()))
            advance(len(batch))
    return {position: counted[key] for position, key in classes.items()}


def _counted(position: GameState, replies: Sequence[Answer]) -> Odds:
    raise_if_unsettled(replies, by=NotCoveredError)
    if unsettled := [reply for reply in replies if not reply.winner]:
        return Odds(len(replies), why_unsettled=unsettled[0].why_unsettled)
    return Odds(len(replies), [reply.winner for reply in replies].count(position.to_move))


class RandomWins:
    """Works out the chances of a whole game when first asked, and keeps those of the last game."""

    def __init__(self) -> None:
        self._kept: RandomPlay | None = None
        self._lock = RankedLock()

    def after(
        self, positions: Iterable[GameState], resources: Resources, budget: Budget
    ) -> dict[GameState, float]:
        """The chance of the player who made each position's last move. A large board has none."""
        chances: dict[GameState, float] = {}
        for start, of_one_game in groupby(positions, lambda position: position.origin):
            if start.variant.fits_a_table and start.variant.dot_count <= _MOST_DOTS:
                chances |= self._of_one_game(start, list(of_one_game), resources, budget)
            else:
                budget.listener.say_once(
                    f"`random_win` is empty: it is for boards of up to {_MOST_DOTS} dots, and 8 on "
                    "a side."
                )
        return chances

    def _of_one_game(
        self, start: GameState, positions: Sequence[GameState], resources: Resources, budget: Budget
    ) -> dict[GameState, float]:
        from holdline_cli._solver.sources.table import using_engine

        with using_engine(budget), self._lock.taken(budget.check_cancelled):
            if self._kept is None or self._kept.start != start:
                self._kept = None  # to free its memory first
                self._kept = _random_play(start, resources, budget)
            return self._kept.chances(positions)


def _random_play(start: GameState, resources: Resources, budget: Budget) -> "RandomPlay":
    from holdline_cli._engine.retrograde.random_play import RandomPlay
    from holdline_cli._solver.build import class_estimate
    from holdline_cli._support.workers import Workers

    classes = class_estimate(start.variant) * (_MOST_TIMES_THE_CLASSES if start.is_set_up else 1)
    need = ENGINE_MEMORY + MEMORY_PER_THREAD + _MEMORY_PER_CLASS * classes
    spare = resources.spare_memory(need, "`random_win`")
    with Workers(resources.thread_count(spare + MEMORY_PER_THREAD)) as workers:
        return RandomPlay(start, workers, budget)
