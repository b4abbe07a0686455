"""Perfect play where only the winners are known: a second round of work, in the time that is left.

Each method takes what a source has found, and gives it back with lengths. Whatever it does not
reach stays as it was, so that no winner is ever lost to a length.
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
    best_first,
    one_of,
)
from holdline_cli._solver.sources.locator import SourceLocator
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, HoldlineError, LimitError

if TYPE_CHECKING:
    from holdline_cli._engine.search.base import Search
    from holdline_cli._solver.sources.interface import Source

# With so many dots in reach, a length takes seconds at the most.
MOST_DOTS_UNASKED = 36

_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")
_Work = Callable[["Search", Budget], _Result]


def wants_length(position: GameState, budget: Budget) -> bool:
    if not budget.wants_lengths:
        return False
    return budget.is_exact or position.dots_in_reach <= MOST_DOTS_UNASKED


def lacks_length(position: GameState, answer: Answer, budget: Budget) -> bool:
    """Whether its winner is known, and its length is still to come."""
    return answer.moves_left is None and bool(answer.winner) and wants_length(position, budget)


def leaves_to_search(source: "Source", position: GameState, budget: Budget) -> bool:
    """Whether the move that a source gives may not be the best, and a search should find that."""
    return not source.file and not source.knows_length(position) and wants_length(position, budget)


def review_lacks_length(move: ReviewedMove, budget: Budget) -> bool:
    """Whether a search has more to say of the move's quality, its best move or its refutation."""
    return (
        lacks_length(move.position, move.after, budget)
        or lacks_length(move.position_before, move.before, budget)
        or _lacks_perfect_refutation(move, budget)
    )


def _lacks_perfect_refutation(move: ReviewedMove, budget: Budget) -> bool:
    is_imperfect = bool(move.is_blunder) and not move.is_refuted_perfectly
    return is_imperfect and wants_length(move.position, budget)


def without_length(why: HoldlineError) -> HoldlineError:
    """An error of the same kind, for a row that has its winner."""
    return type(why)(f"only the winner is proved, as {why}")


class Lengths:
    def __init__(self, locator: SourceLocator) -> None:
        self._locator = locator

    def answers(
        self, positions: Sequence[GameState], answers: Sequence[Answer], budget: Budget
    ) -> list[Answer]:
        """One search serves all the positions of a class."""
        lacking = {
            place: positions[place].class_key
            for place, answer in enumerate(answers)
            if lacks_length(positions[place], answer, budget)
        }
        work = {key: partial(_moves_left, positions[place]) for place, key in lacking.items()}
        (found, why), filled = self._found(work, budget), list(answers)
        for place, key in lacking.items():
            left = found.get(key)
            filled[place] = answers[place]._replace(
                moves_left=left, why_unsettled=why if left is None else None
            )
        return filled

    def ranked_moves(
        self, position: GameState, ranked: dict[Move, Answer], budget: Budget
    ) -> dict[Move, Answer]:
        if all(answer.moves_left is not None for answer in ranked.values()):
            return ranked
        found = self.answers(list(map(position.after, ranked)), list(ranked.values()), budget)
        return best_first(position, dict(zip(ranked, found, strict=True)), next(iter(ranked)))

    def best_move(self, position: GameState, move: Move, budget: Budget) -> Move:
        found, why = self._found({position: partial(_best_move, position)}, budget)
        if why:
            raise why
        return found.get(position, move)

    def reply(self, position: GameState, reply: Reply, rng: Random | None, budget: Budget) -> Reply:
        if not reply.after.winner:
            return reply
        found, why = self._found({position: partial(_best_moves, position)}, budget)
        if why:  # a reply is never unsettled, so nothing else would tell
            budget.listener.say_once(f"A move may not be the best, because {why}.")
        if not found:
            return reply
        moves, left = found[position]
        after = reply.after._replace(moves_left=left - 1)
        return Reply(one_of(moves, rng), after, is_best=True)

    def lines(
        self, positions: Sequence[GameState], lines: Sequence[PrincipalVariation], budget: Budget
    ) -> list[PrincipalVariation]:
        work = {
            place: partial(_perfect_line, positions[place])
            for place, line in enumerate(lines)
            if not line.is_perfect and wants_length(positions[place], budget)
        }
        (found, why), filled = self._found(work, budget), list(lines)
        for place in work:
            filled[place] = found.get(place) or lines[place]._replace(why_unsettled=why)
        return filled

    def reviews(self, reviews: list[Review], budget: Budget) -> list[Review]:
        return [self._review(review, budget) if review else review for review in reviews]

    def _review(self, review: Review, budget: Budget) -> Review:
        """From the end, as later positions are cheaper and their work serves the earlier ones."""
        source = self._locator.any_source(budget, review[0].position_before)
        if source.most_dots_with_length == math.inf:
            return review  # which spares a long sheet a look at every move
        work = {
            played: partial(_perfect_review, each)
            for played, each in reversed(list(enumerate(review)))
            if review_lacks_length(each, budget)
        }
        (found, why), filled = self._found(work, budget), list(review)
        for played in work:
            unsettled = review[played]._replace(why_unsettled=review[played].why_unsettled or why)
            filled[played] = found.get(played, unsettled)
        return filled

    def _found(
        self, work: Mapping[_Key, _Work[_Result]], budget: Budget
    ) -> tuple[dict[_Key, _Result], HoldlineError | None]:
        """The results of the jobs that end, and the error that leaves the other rows unsettled.

        A limit leaves none unsettled unless the budget `is_exact`. The listener is told instead.
        """
        found, why = dict[_Key, _Result](), None
        try:
            if work and (search := self._search(budget)):
                with budget.searching():
                    for key, result in budget.in_rounds(lambda k: work[k](search, budget), [*work]):
                        if isinstance(result, HoldlineError):
                            why = result
                        else:
                            found[key] = result
        except (LimitError, CancelledError) as error:
            why = error
        if isinstance(why, LimitError) and not budget.is_exact:
            budget.listener.say_once(f"The search for lengths was cut short, because {why}.")
            return found, None
        return found, why and without_length(why)

    def _search(self, budget: Budget) -> "Search | None":
        """Where the winners came from the book, it is loaded only now, and may not fit."""
        if not self._locator.proof:
            return self._locator.search_source(budget).search
        if budget.is_exact:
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


def _perfect_review(move: ReviewedMove, search: "Search", budget: Budget) -> ReviewedMove:
    if lacks_length(move.position, move.after, budget):
        left = search.moves_left(move.position, budget)
        move = move._replace(after=move.after._replace(moves_left=left))
    if _lacks_perfect_refutation(move, budget):
        line = _perfect_line(move.position, search, budget)
        move = move._replace(refutation=line.moves, is_refuted_perfectly=True)
    if lacks_length(move.position_before, move.before, budget):
        best, left = search.best_move(move.position_before, budget)
        before = move.before._replace(moves_left=left)
        move = move._replace(before=before, best_move=best, why_unsettled=move.after.why_unsettled)
    return move
