"""Answers from a search, which the opening book spares the first moves."""

import contextlib

from holdline_cli._engine.search.base import Search
from holdline_cli._engine.search.grundy import GrundySearch
from holdline_cli._engine.search.small import SmallSearch
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import Answer
from holdline_cli._solver.sources.one_by_one import OneByOneSource
from holdline_cli._store.book import Book
from holdline_cli._support.budget import Budget


class SearchSource(OneByOneSource):
    """Of a small position it knows all that a table does, and of any other only the winner."""

    search: Search

    def __init__(self, search: Search, book: Book, dots_with_grundy: int = 0) -> None:
        """It finds the Grundy values of small regions, and of any of `dots_with_grundy`."""
        self.search, self._book, variant = search, book, search.variant
        self.most_dots_with_length = small = SmallSearch.most_free_dots
        self._grundy = (
            None if variant.misere else GrundySearch(variant, max(dots_with_grundy, small))
        )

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
        return self.search.winning_move(position, budget)
