"""The sources that settle one position at a time: a search, the opening book and a proof.

They may know who wins but not how soon. What they cannot settle, they leave empty.
"""

import contextlib
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from random import Random
from typing import TYPE_CHECKING, TypeVar

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, player_after
from holdline_cli._solver.answer import (
    Answer,
    Reply,
    ReviewedMove,
    best_first,
    loosely_shuffled,
    one_of,
)
from holdline_cli._solver.sources.interface import Source
from holdline_cli._store.book import Book
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import HoldlineError, LimitError, NotCoveredError
from holdline_cli._support.machine import PLAIN_MEMORY, Resources

_Result = TypeVar("_Result")
EquivalentMoves = Sequence[Move]  # moves that leave the same game

# With a win in hand, a reply looks no further than this for the win that its seed would pick.
_NODES_FOR_ANOTHER_WIN = 3 * 10**6
_LITTLE_SHUFFLED_FROM_DOTS = 36


if TYPE_CHECKING:
    from holdline_cli._engine.search.base import Search
    from holdline_cli._engine.search.grundy import GrundySearch
    from holdline_cli._store.proof import Proof


class OneByOneSource(Source):
    def answers(self, positions: Sequence[GameState], budget: Budget) -> list[Answer]:
        answers = dict(self._settle(positions, budget))
        return [answers[place] for place in range(len(positions))]

    def best_moves(self, positions: Sequence[GameState], budget: Budget) -> list[Move | None]:
        with self._working(budget):
            return [self._best_move(position, budget) for position in positions]

    def _best_move(self, position: GameState, budget: Budget, may_win: bool = True) -> Move | None:
        if position.is_over:
            return None
        if perfect := self._perfect_moves(position, budget):
            return perfect[0]
        win = self._winning_move(position, budget) if may_win else None
        return win or self._hardest_move(position)

    def ranked_moves(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[dict[Move, Answer]]:
        return [self._ranked_moves(position, budget) for position in positions]

    def reviews(self, positions: Sequence[GameState], budget: Budget) -> list[list[ReviewedMove]]:
        return [self._review(position, budget) for position in positions]

    def reply(self, position: GameState, rng: Random | None, budget: Budget) -> Reply:
        """The first win in a loosely shuffled order, so that a seed repeats it.

        Failing a win, it is the first unsettled move, which has withstood the longest search for a
        refutation. If all lose, it is one that leaves a hard-looking position.
        """
        if perfect := self._perfect_moves(position, budget):
            winner, left, *_ = self._answer(position, budget)
            after = Answer(winner, None if left is None else left - 1)
            return Reply(one_of(perfect, rng), after, is_best=True)
        options = self._options(position)
        mover = position.to_move
        # On a large board, a full shuffle would spend the time on moves too hard to prove.
        spread = 2 ** max(_LITTLE_SHUFFLED_FROM_DOTS - position.dots_in_reach, 2)
        tried = loosely_shuffled(options, rng, spread)
        answers = self._until_first_win(position, [equivalent[0] for equivalent in tried], budget)
        hopeful = (t for who in (mover, None) for t in tried if answers[t[0]].winner == who)
        equivalent = next(hopeful, None) or loosely_shuffled(options[::-1], rng)[0]
        return Reply(one_of(equivalent, rng), answers[equivalent[0]])

    def _until_first_win(
        self, position: GameState, moves: Sequence[Move], budget: Budget
    ) -> dict[Move, Answer]:
        """Settle moves until one wins and all that stand before it lose."""
        answers = dict.fromkeys(moves, Answer())
        mover = position.to_move
        with contextlib.ExitStack() as stack:
            settled = self._settle(list(map(position.after, moves)), budget)
            for place, answer in stack.enter_context(contextlib.closing(settled)):
                answers[moves[place]] = answer
                if answer.winner == mover:
                    stack.enter_context(budget.cut_to(_NODES_FOR_ANOTHER_WIN))
                not_lost = [each for each in answers.values() if each.winner in (mover, None)]
                if not_lost and not_lost[0].winner == mover:
                    break
        return answers

    def _ranked_moves(self, position: GameState, budget: Budget) -> dict[Move, Answer]:
        if position.is_over:
            return {}
        options = self._options(position)
        found = self.answers([position.after(equivalent[0]) for equivalent in options], budget)
        answers = {
            move: answer
            for equivalent, answer in zip(options, found, strict=True)
            for move in equivalent
        }
        wins = (move for move in answers if answers[move].winner == position.to_move)
        leader = next(wins, None) or self._hardest_move(position)  # as in `best_moves`
        return best_first(position, answers, leader)

    def _review(self, position: GameState, budget: Budget) -> list[ReviewedMove]:
        """Work back from the end, as later positions are cheaper and their work serves the rest."""
        stages = position.stages()
        answers = [Answer()] * len(stages)
        best_moves: dict[int, Move | None] = {}

        def settle(played: int) -> None:
            """The answer comes first, and is kept even if the move is not found."""
            stage = stages[played]
            if not answers[played].winner:
                answers[played] = self._answer(stage, budget)
            if played < len(position.moves):
                is_won = answers[played].winner == stage.to_move
                best_moves[played] = self._best_move(stage, budget, may_win=is_won)

        errors = dict(self._in_rounds(settle, range(len(stages))[::-1], budget))
        for played, stage in enumerate(stages):
            if not answers[played].winner:
                answers[played] = _inferred(stage, answers) or Answer(why_unsettled=errors[played])
        return [
            ReviewedMove(
                played + 1,
                move,
                stages[played],
                stages[played + 1],
                answers[played],
                answers[played + 1],
                best_moves.get(played),
                len(stages[played].legal_moves),
                errors[played] or answers[played + 1].why_unsettled,
            )
            for played, move in enumerate(position.moves)
        ]

    def _settle(
        self, positions: Sequence[GameState], budget: Budget
    ) -> Generator[tuple[int, Answer]]:
        """Each position's place and its answer, as it comes."""
        for place, found in self._in_rounds(
            lambda place: self._answer(positions[place], budget), range(len(positions)), budget
        ):
            yield place, found if isinstance(found, Answer) else Answer(why_unsettled=found)

    def _in_rounds(
        self, work: Callable[[int], _Result], places: Sequence[int], budget: Budget
    ) -> Iterator[tuple[int, _Result | HoldlineError]]:
        with self._working(budget):
            yield from budget.in_rounds(work, places)

    def _working(self, budget: Budget) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def _perfect_moves(self, position: GameState, budget: Budget) -> list[Move]:
        """The best moves by name, if they are known at once. Then so is the position's length."""
        return []

    def _answer(self, position: GameState, budget: Budget) -> Answer:
        if position.is_over:
            return Answer.exact(position.variant, len(position.moves), 0, 0)
        return Answer.proved(position, self._winning_move(position, budget) is not None)

    def _options(self, position: GameState) -> list[EquivalentMoves]:
        """The legal moves, from the likeliest to win to the one that leaves the hardest game."""
        return list(position.moves_by_class)

    def _hardest_move(self, position: GameState) -> Move:
        return position.moves_by_class[-1][0]

    @abstractmethod
    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        """A move that wins, or None if every move is proved to lose."""


def _inferred(stage: GameState, answers: Sequence[Answer]) -> Answer | None:
    """Infer a win: a position is won if the one before it or the one after it is lost."""
    played = len(stage.moves)
    winners_nearby = [answer.winner for answer in answers[max(played - 1, 0) : played + 2]]
    return Answer.proved(stage, True) if player_after(played) in winners_nearby else None


class SearchSource(OneByOneSource):
    """The search, helped by the book. It knows small positions in full, and others' winners."""

    search: "Search"

    def __init__(self, search: "Search", grundy: "GrundySearch | None", book: Book) -> None:
        self.search = search
        self.most_dots_with_length = search.most_dots_while_small
        self._grundy = grundy
        self._book = book

    def grundy(self, position: GameState, budget: Budget) -> int | None:
        if not self._grundy:
            return None
        budget.check_cancelled()
        return self._grundy.value(position)

    def knows_length(self, position: GameState) -> bool:
        return self.knows_every_length(position) or self._book.moves_left(position) is not None

    def _working(self, budget: Budget) -> contextlib.AbstractContextManager[None]:
        return budget.searching()

    def _answer(self, position: GameState, budget: Budget) -> Answer:
        grundy = self.grundy(position, budget)
        if self.knows_every_length(position):
            budget.check_cancelled()
            left = self.search.moves_left(position, budget)
            return Answer.exact(position.variant, len(position.moves), left, grundy)
        if grundy is not None:
            return Answer.proved(position, grundy != 0)._replace(grundy=grundy)
        if winner := self._book.winner(position):
            return Answer(winner, self._book.moves_left(position))
        return Answer.proved(position, self.search.mover_wins(position, budget))

    def _perfect_moves(self, position: GameState, budget: Budget) -> list[Move]:
        if not self.knows_every_length(position):
            return self._book.best_moves(position)
        return self.search.best_moves(position, self.search.moves_left(position, budget), budget)

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        if self._book.has_best_move(position):
            return self._book.winning_move(position)
        if self._book.winner(position) not in (None, position.to_move):
            return None
        return self.search.winning_move(position, budget)


class BookSource(OneByOneSource):
    def __init__(self, book: Book) -> None:
        self._book = book

    def knows_length(self, position: GameState) -> bool:
        return self._book.moves_left(position) is not None

    def _answer(self, position: GameState, budget: Budget) -> Answer:
        if winner := self._book.winner(position):
            return Answer(winner, self._book.moves_left(position))
        raise NotCoveredError("the opening book does not cover this position")

    def _perfect_moves(self, position: GameState, budget: Budget) -> list[Move]:
        return self._book.best_moves(position)

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        return self._book.winning_move(position)


class ProofSource(OneByOneSource):
    file: "Proof"

    def __init__(self, proof: "Proof", resources: Resources) -> None:
        self.file = proof
        if resources.memory:
            resources.spare_memory(PLAIN_MEMORY + proof.memory, "reading this proof")

    def _options(self, position: GameState) -> list[EquivalentMoves]:
        own = self.file.winning_move(position)
        moves = sorted(position.legal_moves, key=lambda m: (m != own, _room_after(position, m)))
        return [[move] for move in moves]

    def _hardest_move(self, position: GameState) -> Move:
        return max(position.legal_moves, key=partial(_room_after, position))

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        budget.check_cancelled()
        if move := self.file.winning_move(position):
            return move
        for after in position.children():
            if after.winner == position.to_move or not (after.is_over or self.file.has_row(after)):
                raise NotCoveredError(
                    f"{self.file.parquet.path} is a proof, and does not cover every position that "
                    "this answer needs, as it follows one winning strategy only. Leave out --table "
                    "to search instead"
                )
        return None


def _room_after(position: GameState, move: Move) -> int:
    return position.after(move).dots_in_reach


class UnavailableSource(OneByOneSource):
    """The fallback if no source can be loaded. It settles only finished games, and is quick."""

    def __init__(self, refusal: LimitError) -> None:
        self._refusal = refusal

    def _options(self, position: GameState) -> list[EquivalentMoves]:
        return [[move] for move in position.legal_moves]

    def _hardest_move(self, position: GameState) -> Move:
        return position.legal_moves[0]

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        raise self._refusal.with_traceback(None)
