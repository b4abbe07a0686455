"""The later steps of a review: how each blunder is punished, and where a blunder was possible."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from holdline_cli._solver.answer import Review, ReviewedMove, Wanted
from holdline_cli._support.batches import batches
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, LimitError, NotCoveredError

if TYPE_CHECKING:
    from holdline_cli._solver.solver import Solver

_Place = tuple[int, int]  # of a game among the reviews, and of a move in it


def add_refutations(solver: "Solver", reviews: Sequence[Review], budget: Budget) -> list[Review]:
    """The latest blunders are the cheapest, so they go first. A limit leaves the rest without."""
    found = list(map(list, reviews))
    blunders = {at: each.position for at, each in _moves(reviews) if each.is_blunder}
    at_once = solver.paths_at_once(budget, next(iter(blunders.values()))) if blunders else 1
    for batch in map(dict, batches(reversed(blunders.items()), at_once)):
        try:
            lines = solver.principal_variations(list(batch.values()), budget, Wanted.WINNER)
        except (LimitError, CancelledError, NotCoveredError):
            continue
        for (game, move), line in zip(batch, lines, strict=True):
            if line.is_whole:
                found[game][move] = found[game][move]._replace(
                    refutation=line.moves, is_refuted_perfectly=line.is_perfect
                )
    return found


def add_chances(solver: "Solver", reviews: Sequence[Review], budget: Budget) -> list[Review]:
    """Find out which won positions had a losing move. Each round tries one more move in each."""
    found = list(map(list, reviews))
    won = {
        place: move.position_before
        for place, move in _moves(reviews)
        if move.is_chance is None and move.had_the_win
    }
    untried = {place: stage.legal_moves for place, stage in won.items()}
    errors = {}
    while untried:
        tried = {place: won[place].after(moves.pop()) for place, moves in untried.items()}
        answers = solver.answers(list(tried.values()), budget, Wanted.WINNER)
        for place, answer in zip(tried, answers, strict=True):
            game, move = place
            reviewed = found[game][move]
            if answer.why_unsettled:
                errors[place] = answer.why_unsettled
            if answer.winner not in (None, reviewed.player):
                found[game][move] = reviewed._replace(could_lose=True)
            elif untried[place]:
                continue
            elif isinstance(errors.get(place), NotCoveredError):
                budget.listener.say_once(
                    "A proof does not cover every move, so `chances` has gaps."
                )
            elif place in errors:
                found[game][move] = reviewed._replace(why_unsettled=errors[place])
            else:
                found[game][move] = reviewed._replace(could_lose=False)
            del untried[place]
    return found


def _moves(reviews: Sequence[Review]) -> Iterator[tuple[_Place, ReviewedMove]]:
    for game, review in enumerate(reviews):
        for played, move in enumerate(review):
            yield (game, played), move
