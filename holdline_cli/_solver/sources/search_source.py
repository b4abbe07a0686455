"""Answers from a search, which the opening book spares the first moves."""

import contextlib
from typing import TYPE_CHECKING

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import Answer
from holdline_cli._solver.sources.one_by_one import OneByOneSource
from holdline_cli._store.book import Book
from holdline_cli._support.budget import Budget

if TYPE_CHECKING:
    from holdline_cli._engine.search.base import Search


class SearchSource(OneByOneSource):
    def __init__(self, search: "Search", book: Book) -> None:
        self._search, self._exact, self._book = search, search.exact, book
        self.most_dots_with_length = search.exact.most_free_dots

    def _working(self, budget: Budget) -> contextlib.AbstractContextManager[None]:
        return budget.searching()

    def _answer(self, position: GameState, budget: Budget) -> Answer:
        if self._exact.covers(position):
            budget.check_cancelled()
            return Answer.exact(
                position.variant, len(position.moves), *self._exact.values(position)
            )
        if winner := self._book.winner(position):
            return Answer.proved(position, winner == position.to_move)
        return Answer.proved(position, self._search.mover_wins(position, budget))

    def _moves_left_after(self, position: GameState) -> list[int] | None:
        if not self._exact.covers(position):
            return None
        return [self._exact.values(position.after(move))[0] for move in position.legal_moves]

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        if self._book.has_best_move(position):
            return self._book.winning_move(position)
        return self._search.winning_move(position, budget)
