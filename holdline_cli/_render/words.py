"""Sentences about a game."""

from collections.abc import Mapping, Sequence

from holdline_cli._game.notation import Move
from holdline_cli._game.position import Position
from holdline_cli._reports.questions import ReviewedMove
from holdline_cli._solver.answer import Answer
from holdline_cli._support.text import counted

# The answer after each legal move, best first.
Hints = Mapping[Move, Answer]


def hint_mark(position: Position, after: Answer) -> str:
    letter = "W" if after.winner == position.to_move else "L" if after.winner else "?"
    return letter + ("" if after.moves_left is None else str(after.moves_left))


def hint_key(hints: Hints) -> str:
    numbered = any(answer.moves_left is not None for answer in hints.values())
    numbers = "; the number is the moves left after it" if numbered else ""
    return f"W wins and L loses for the player to move{numbers}."


def advice(position: Position, answer: Answer, best: Move, notation: str) -> str:
    wins, left = answer.winner == position.to_move, answer.moves_left
    outlook = "wins" if wins else "resists best, though every move loses to perfect play"
    length = "" if left is None else f" ({counted(left - 1, 'move')} left after it)"
    return f"{best.name(notation)} {outlook}{length}."


def state_of(position: Position) -> str:
    if position.to_move:
        return f"{position.to_move.capitalize()} to move."
    return f"The game is over: {position.winner} wins."


def blunder_notes(review: Sequence[ReviewedMove], notation: str) -> list[str]:
    return [
        f"Move {each.number}, {each.move.name(notation)} by {each.player}, was a blunder: "
        f"{each.best_move.name(notation)} kept the win."
        for each in review
        if each.is_blunder
    ]


def where_decided(position: Position, review: Sequence[ReviewedMove], notation: str) -> str:
    if not review:
        return "No move has been played, so there is nothing to review."
    opening = "The game was decided" if position.is_over else "So far the game was decided"
    who = review[-1].winner_after
    blunders = [each for each in review if each.is_blunder]
    if not blunders:
        return f"{opening} from the start: {who} had the win and made no blunder."
    last = blunders[-1]
    return (
        f"{opening} at move {last.number}: {last.move.name(notation)} gave the win to {who}, "
        f"where {last.best_move.name(notation)} kept it."
    )
