"""Sentences about a game."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from holdline_cli._game.bitboard.rules import Move, is_over, mover_wins
from holdline_cli._game.history import History
from holdline_cli._game.notation import player, winner


class Hint(NamedTuple):
    """A legal move, whether it wins, and the `moves_left` after it if that is known."""

    move: Move
    wins: bool
    moves_left: int | None

    @property
    def mark(self) -> str:
        return ("W" if self.wins else "L") + (
            "" if self.moves_left is None else str(self.moves_left)
        )


def hint_key(hints: Sequence[Hint]) -> str:
    numbered = any(hint.moves_left is not None for hint in hints)
    numbers = "; the number is the moves left after it" if numbered else ""
    return f"W wins and L loses for the player to move{numbers}."


def state_of(history: History) -> str:
    played = len(history.moves)
    if is_over(history.position):
        return f"The game is over: {winner(played, mover_wins(0, history.variant.misere))} wins."
    return f"{player(played).capitalize()} to move."


def blunder_notes(review: Sequence[Mapping[str, object]]) -> list[str]:
    return [
        f"Move {row['number']}, {row['move']} by {row['player']}, was a blunder: "
        f"{row['best_move']} kept the win."
        for row in review
        if row["verdict"] == "blunder"
    ]


def decision_of(history: History, review: Sequence[Mapping[str, object]]) -> str:
    """Where a game was decided, from the rows of its review."""
    if not review:
        return "No move has been played, so there is nothing to review."
    opening = "The game was decided" if is_over(history.position) else "So far the game was decided"
    who = review[-1]["winner_after"]
    blunders = [row for row in review if row["verdict"] == "blunder"]
    if not blunders:
        return f"{opening} from the start: {who} had the win and made no blunder."
    last = blunders[-1]
    return (
        f"{opening} at move {last['number']}: {last['move']} gave the win to {who}, "
        f"where {last['best_move']} kept it."
    )
