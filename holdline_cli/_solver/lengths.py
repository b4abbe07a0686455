"""Finding the lengths of games whose winners are known: a second round of work, in the time left.

Each method takes what a source has found, and gives it back with lengths. Whatever it does not
reach stays as it was, so running out of time here never loses a winner.
"""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from random import Random
from typing import TYPE_CHECKING, TypeVar

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import (
    Answer,
    PrincipalVariation,
    Reply,
    Review,
    ReviewedMove,
    Wanted,
    best_first,
    one_of,
)
from holdline_cli._solver.sources.locator import SourceLocator
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, HoldlineError, LimitError

if TYPE_CHECKING:
    from holdline_cli._engine.search.base import Search
    from holdline_cli._solver.sources.interface import Source


_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")
_Work = Callable[["Search", Budget], _Result]


def without_length(why: HoldlineError) -> HoldlineError:
    """The same kind of error, reworded for a row that has its winner but not its length."""
    return type(why)(f"only the winner is proved, as {why}")


class LengthSearch:
    """It serves one call, with that call's budget."""

    def __init__(self, locator: SourceLocator, budget: Budget, wanted: Wanted) -> None:
        self._locator = locator
        self._budget = budget
        self._wanted = wanted

    def may_improve_move(self, source: "Source", position: GameState) -> bool:
        """Whether a search should look for a better move than the one that the source gives."""
        is_final = source.file or source.knows_length(position)
        return not is_final and self._wanted.includes_length(position)

    def answers(self, positions: Sequence[GameState], answers: Sequence[Answer]) -> list[Answer]:
        """Add the missing lengths, with one search for all the positions of a class."""
        lacking = {
            place: positions[place].class_key
            for place, answer in enumerate(answers)
            if answer.lacks_length(positions[place], self._wanted)
        }
        work = {key: partial(_moves_left, positions[place]) for place, key in lacking.items()}
        found, why = self._run(work)
        filled = list(answers)
        for place, key in lacking.items():
            left = found.get(key)
            filled[place] = answers[place]._replace(
                moves_left=left, why_unsettled=why if left is None else None
            )
        return filled

    def ranked_moves(self, position: GameState, ranked: dict[Move, Answer]) -> dict[Move, Answer]:
        if all(answer.moves_left is not None for answer in ranked.values()):
            return ranked
        found = self.answers(list(map(position.after, ranked)), list(ranked.values()))
        return best_first(position, dict(zip(ranked, found, strict=True)), next(iter(ranked)))

    def best_move(self, position: GameState, move: Move) -> Move:
        found, why = self._run({position: partial(_best_move, position)})
        if why:
            raise why
        return found.get(position, move)

    def reply(self, position: GameState, reply: Reply, rng: Random | None) -> Reply:
        if not reply.after.winner:
            return reply
        found, why = self._run({position: partial(_best_moves, position)})
        if why:  # a reply is never unsettled, so nothing else would tell
            self._budget.listener.say_once(f"A move may not be the best, because {why}.")
        if not found:
            return reply
        moves, left = found[position]
        after = reply.after._replace(moves_left=left - 1)
        return Reply(one_of(moves, rng), after, is_best=True)

    def principal_variations(
        self, positions: Sequence[GameState], lines: Sequence[PrincipalVariation]
    ) -> list[PrincipalVariation]:
        work = {
            place: partial(_perfect_line, positions[place])
            for place, line in enumerate(lines)
            if not line.is_perfect and self._wanted.includes_length(positions[place])
        }
        found, why = self._run(work)
        filled = list(lines)
        for place in work:
            filled[place] = found.get(place) or lines[place]._replace(why_unsettled=why)
        return filled

    def reviews(self, reviews: list[Review]) -> list[Review]:
        if self._wanted is Wanted.WINNER:
            return reviews
        return [self._review(review) if review else review for review in reviews]

    def _review(self, review: Review) -> Review:
        """Work back from the end, as later positions are cheaper and their work serves the rest."""
        source = self._locator.source_or_fallback(self._budget, review[0].position_before)
        if source.most_dots_with_length == math.inf:
            return review  # which spares a long sheet a look at every move
        work = {
            played: partial(_perfect_review, each, self._wanted)
            for played, each in reversed(list(enumerate(review)))
            if each.lacks_length(self._wanted)
        }
        found, why = self._run(work)
        filled = list(review)
        for played in work:
            unsettled = review[played]._replace(why_unsettled=review[played].why_unsettled or why)
            filled[played] = found.get(played, unsettled)
        return filled

    def _run(
        self, work: Mapping[_Key, _Work[_Result]]
    ) -> tuple[dict[_Key, _Result], HoldlineError | None]:
        """Run the jobs. Give the results of those that end, and the error that stopped the rest.

        A limit is an error only if lengths are wanted in any case. Otherwise it is a warning.
        """
        budget = self._budget
        found: dict[_Key, _Result] = {}
        why = None
        try:
            if work and (search := self._search()):
                with budget.searching():
                    for key, result in budget.in_rounds(lambda k: work[k](search, budget), [*work]):
                        if isinstance(result, HoldlineError):
                            why = result
                        else:
                            found[key] = result
        except (LimitError, CancelledError) as error:
            why = error
        if isinstance(why, LimitError) and self._wanted is not Wanted.LENGTH:
            budget.listener.say_once(f"The search for lengths was cut short, because {why}.")
            return found, None
        return found, why and without_length(why)

    def _search(self) -> "Search | None":
        """The search, or None for a proof. If the book gave the winners, it is loaded only now."""
        if not self._locator.proof:
            return self._locator.search_source(self._budget).search
        if self._wanted is Wanted.LENGTH:
            raise LimitError("a proof vouches for no more: leave out --table to search")
        return None


def _moves_left(position: GameState, search: "Search", budget: Budget) -> int:
    return search.moves_left(position, budget)


def _best_move(position: GameState, search: "Search", budget: Budget) -> Move:
    return search.best_move(position, budget)[0]


def _best_moves(position: GameState, search: "Search", budget: Budget) -> tuple[list[Move], int]:
    _, left = search.best_move(position, budget)  # in all, fewer nodes than by `moves_left`
    return search.best_moves(position, left, budget), left


def _perfect_line(position: GameState, search: "Search", budget: Budget) -> PrincipalVariation:
    end = position
    while not end.is_over:
        end = end.after(_best_move(end, search, budget))
    return PrincipalVariation(end.moves[len(position.moves) :], is_whole=True, is_perfect=True)


def _perfect_review(
    move: ReviewedMove, wanted: Wanted, search: "Search", budget: Budget
) -> ReviewedMove:
    if move.after.lacks_length(move.position, wanted):
        left = search.moves_left(move.position, budget)
        move = move._replace(after=move.after._replace(moves_left=left))
    if move.lacks_perfect_refutation(wanted):
        line = _perfect_line(move.position, search, budget)
        move = move._replace(refutation=line.moves, is_refuted_perfectly=True)
    if move.before.lacks_length(move.position_before, wanted):
        best, left = search.best_move(move.position_before, budget)
        before = move.before._replace(moves_left=left)
        move = move._replace(before=before, best_move=best, why_unsettled=move.after.why_unsettled)
    return move
