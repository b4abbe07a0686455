"""What the solver says of a position."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from holdline_cli._game.notation import Move, Player, player_after
from holdline_cli._game.position import Position
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import HoldlineError


class Answer(NamedTuple):
    """A position's value with perfect play. Whatever is unsettled is None, and never a guess."""

    winner: Player | None = None
    moves_left: int | None = None
    grundy: int | None = None  # under normal rules only
    why_unsettled: HoldlineError | None = None  # if not even the winner is known

    @staticmethod
    @cache
    def exact(variant: Variant, moves_played: int, moves_left: int, grundy: int | None) -> "Answer":
        winner = variant.winner_after(moves_played + moves_left)
        return Answer(winner, moves_left, None if variant.misere else grundy)

    @staticmethod
    def proved(position: Position, mover_wins: bool) -> "Answer":
        """Under normal rules, the lost positions are those whose Grundy value is 0."""
        winner = player_after(len(position.moves) + (not mover_wins))
        return Answer(winner, None, None if mover_wins or position.variant.misere else 0)


class Line(NamedTuple):
    """Best play by both, to the end of the game unless the time ran out."""

    moves: tuple[Move, ...]
    is_whole: bool


def require_settled(answers: Iterable[Answer]) -> None:
    """For a caller that has no use for part of an answer."""
    for answer in answers:
        if answer.why_unsettled:
            raise answer.why_unsettled
