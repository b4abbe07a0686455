"""Sources that settle one position at a time, if they can: the book, a search and a proof.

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
from holdline_cli._solver import ranking
from holdline_cli._solver.answer import Answer, Reply, ReviewedMove
from holdline_cli._solver.sources import Source
from holdline_cli._store.book import Book
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import HoldlineError, LimitError, NotCoveredError
from holdline_cli._support.machine import PLAIN_MEMORY, Resources

if TYPE_CHECKING:
    from holdline_cli._engine.search.base import Search
    from holdline_cli._store.proof import Proof

_Result = TypeVar("_Result")
_Twins = Sequence[Move]  # moves that leave the same game

# With a win in hand, a reply looks no further than this for the win that its seed would pick.
_NODES_FOR_ANOTHER_WIN = 3 * 10**6
_LITTLE_STIRRED_FROM_DOTS = 36


class _SettlingSource(Source):
    def answers(self, positions: Sequence[GameState], budget: Budget) -> list[Answer]:
        answers = dict(self._settle(positions, budget))
        return [answers[place] for place in range(len(positions))]

    def best_moves(self, positions: Sequence[GameState], budget: Budget) -> list[Move | None]:
        with self._working(budget):
            return [self.best_move(p, partial(self._winning_move, p, budget)) for p in positions]

    def best_move(
        self, position: GameState, winning_move: Callable[[], Move | None]
    ) -> Move | None:
        lengths = self._moves_left_after(position)
        return ranking.best_move(position, lengths, winning_move, self._stubborn_move)

    def ranked_moves(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[dict[Move, Answer]]:
        return [self._ranked_moves(position, budget) for position in positions]

    def reviews(self, positions: Sequence[GameState], budget: Budget) -> list[list[ReviewedMove]]:
        return [self._review(position, budget) for position in positions]

    def reply(self, position: GameState, chance: Random | None, budget: Budget) -> Reply:
        """The first win in an order that chance has stirred, so that a seed repeats it.

        Failing a win, it is the first unsettled move: that has withstood the longest search for an
        answer to it. If all lose, it is one that leaves a hard-looking position.
        """
        if self._moves_left_after(position) is not None:
            return super().reply(position, chance, budget)
        options, mover = self._options(position), position.to_move
        # On a large board, a full shuffle would spend the time on moves too hard to prove.
        spread = 2 ** max(_LITTLE_STIRRED_FROM_DOTS - position.dots_in_reach, 2)
        tried = ranking.stirred(options, chance, spread)
        answers = self._until_first_win(position, [twins[0] for twins in tried], budget)
        hopeful = (t for who in (mover, None) for t in tried if answers[t[0]].winner == who)
        twins = next(hopeful, None) or ranking.stirred(options[::-1], chance)[0]
        return Reply(ranking.one_of(twins, chance), answers[twins[0]])

    def _until_first_win(
        self, position: GameState, moves: Sequence[Move], budget: Budget
    ) -> dict[Move, Answer]:
        """Settle moves until one wins and all that stand before it lose."""
        answers, mover = dict.fromkeys(moves, Answer()), position.to_move
        with contextlib.closing(self._settle(list(map(position.after, moves)), budget)) as settled:
            for place, answer in settled:
                answers[moves[place]] = answer
                if answer.winner == mover:
                    budget.cut_to(_NODES_FOR_ANOTHER_WIN)
                not_lost = [each for each in answers.values() if each.winner in (mover, None)]
                if not_lost and not_lost[0].winner == mover:
                    break
        return answers

    def _ranked_moves(self, position: GameState, budget: Budget) -> dict[Move, Answer]:
        options, best = self._options(position), None
        found = self.answers([position.after(twins[0]) for twins in options], budget)
        answers = {
            move: answer for twins, answer in zip(options, found, strict=True) for move in twins
        }
        if any(answer.moves_left is None for answer in found):
            # Lengths cannot tell which move is the best, so lead with that of `best_moves`.
            wins = (move for move in answers if answers[move].winner == position.to_move)
            best = next(wins, None) or self._stubborn_move(position)
        return ranking.best_first(position, dict(sorted(answers.items())), best)

    def _review(self, position: GameState, budget: Budget) -> list[ReviewedMove]:
        """From the end, as later positions are cheaper and their work serves the earlier ones."""
        stages = position.stages()
        answers, best_moves = [Answer()] * len(stages), dict[int, Move | None]()

        def settle(played: int) -> None:
            """The answer comes first, and is kept even if the move is not found."""
            stage = stages[played]
            if not answers[played].winner:
                answers[played] = self._answer(stage, budget)
            if played < len(position.moves):
                is_won = answers[played].winner == stage.to_move
                win = partial(self._winning_move, stage, budget) if is_won else lambda: None
                best_moves[played] = self.best_move(stage, win)

        errors = dict(self._in_rounds(settle, range(len(stages))[::-1], budget))
        for played, stage in enumerate(stages):
            if not answers[played].winner:
                answers[played] = _inferred(stage, answers) or Answer(why_unsettled=errors[played])
        return [
            ReviewedMove(
                played + 1,
                move,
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

    def _moves_left_after(self, position: GameState) -> list[int] | None:
        """The `moves_left` after each legal move, if that is known."""
        return None

    def _answer(self, position: GameState, budget: Budget) -> Answer:
        if position.is_over:
            return Answer.exact(position.variant, len(position.moves), 0, 0)
        return Answer.proved(position, self._winning_move(position, budget) is not None)

    def _options(self, position: GameState) -> list[_Twins]:
        """The legal moves, from the likeliest to win to the one that leaves the hardest game."""
        return [[move] for move in sorted(position.legal_moves, key=partial(_room_after, position))]

    def _stubborn_move(self, position: GameState) -> Move:
        return max(position.legal_moves, key=partial(_room_after, position))

    @abstractmethod
    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        """A move that wins, or None if every move is proved to lose."""


def _inferred(stage: GameState, answers: Sequence[Answer]) -> Answer | None:
    """A stage of a game is won if the stage before it or the stage after it is lost."""
    played = len(stage.moves)
    winners_nearby = [answer.winner for answer in answers[max(played - 1, 0) : played + 2]]
    return Answer.proved(stage, True) if player_after(played) in winners_nearby else None


def _room_after(position: GameState, move: Move) -> int:
    return position.after(move).dots_in_reach


class BookSource(_SettlingSource):
    """Answers for the first two moves with no engine, so that they wait for nothing."""

    def __init__(self, book: Book) -> None:
        self._book = book

    def _answer(self, position: GameState, budget: Budget) -> Answer:
        if winner := self._book.winner(position):
            return Answer.proved(position, winner == position.to_move)
        raise NotCoveredError("the opening book does not cover this position")

    def _options(self, position: GameState) -> list[_Twins]:
        return list(position.options)

    def _stubborn_move(self, position: GameState) -> Move:
        return position.options[-1][0]

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        return self._book.winning_move(position)


class SearchSource(BookSource):
    """Takes the book's answers and its order of moves, and searches for the rest."""

    def __init__(self, search: "Search", book: Book) -> None:
        super().__init__(book)
        self._search, self._exact = search, search.exact
        self.most_dots_with_length = search.exact.most_free_dots

    def _working(self, budget: Budget) -> contextlib.AbstractContextManager[None]:
        return budget.searching()

    def _answer(self, position: GameState, budget: Budget) -> Answer:
        if self._exact.covers(position):
            budget.check_cancelled()
            return Answer.exact(
                position.variant, len(position.moves), *self._exact.values(position)
            )
        if self._book.winner(position):
            return super()._answer(position, budget)
        return Answer.proved(position, self._search.mover_wins(position, budget))

    def _moves_left_after(self, position: GameState) -> list[int] | None:
        if not self._exact.covers(position):
            return None
        return [self._exact.values(position.after(move))[0] for move in position.legal_moves]

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        if self._book.has_best_move(position):
            return super()._winning_move(position, budget)
        return self._search.winning_move(position, budget)


class ProofSource(_SettlingSource):
    """Answers for the positions that a proof's strategy meets."""

    file: "Proof"

    def __init__(self, proof: "Proof", resources: Resources) -> None:
        self.file = proof
        if resources.memory:
            resources.spare_memory(PLAIN_MEMORY + proof.memory, "reading this proof")

    def _options(self, position: GameState) -> list[_Twins]:
        own = self.file.winning_move(position)
        return sorted(super()._options(position), key=lambda twins: own not in twins)

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        budget.check_cancelled()
        if move := self.file.winning_move(position):
            return move
        for after in position.children():
            if after.winner == position.to_move or not (after.is_over or self.file.has_row(after)):
                raise NotCoveredError(
                    f"{self.file.file.path} is a proof, and does not cover every position that "
                    "this answer needs, as it follows one winning strategy only. Leave out --table "
                    "to search instead"
                )
        return None


class NoSource(_SettlingSource):
    """Stands in for a source that cannot be had. It knows only finished games, and is quick."""

    def __init__(self, refusal: LimitError) -> None:
        self._refusal = refusal

    def _options(self, position: GameState) -> list[_Twins]:
        return [[move] for move in position.legal_moves]

    def _stubborn_move(self, position: GameState) -> Move:
        return position.legal_moves[0]

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        raise self._refusal.with_traceback(None)
