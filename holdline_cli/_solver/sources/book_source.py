"""Answers from the opening book. They need no engine, so the first moves wait for nothing."""

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import Answer
from holdline_cli._solver.sources.one_by_one import OneByOneSource
from holdline_cli._store.book import Book
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import NotCoveredError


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
