"""No answers, with the reason why."""

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.sources.one_by_one import OneByOneSource, Twins
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError


class NoSource(OneByOneSource):
    """Stands in for a source that cannot be had. It knows only finished games, and is quick."""

    def __init__(self, refusal: LimitError) -> None:
        self._refusal = refusal

    def _options(self, position: GameState) -> list[Twins]:
        return [[move] for move in position.legal_moves]

    def _stubborn_move(self, position: GameState) -> Move:
        return position.legal_moves[0]

    def _winning_move(self, position: GameState, budget: Budget) -> Move | None:
        raise self._refusal.with_traceback(None)
