"""Sentences about a game."""

from collections.abc import Iterator, Mapping, Sequence

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, Player, path_name
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import Answer, Reply, ReviewedMove, last_possible_blunder
from holdline_cli._support.text import counted

# The answer after each legal move, best first.
Hints = Mapping[Move, Answer]

_ONLY_THE_WINNER = "only the winner is proved"


def hint_mark(position: GameState, after: Answer) -> str:
    letter = "W" if after.winner == position.to_move else "L" if after.winner else "?"
    return letter + ("" if after.moves_left is None else str(after.moves_left))


def hint_key(hints: Hints) -> str:
    settled = [answer for answer in hints.values() if answer.winner]
    numbered = sum(answer.moves_left is not None for answer in settled)
    numbers = "; the number is the moves left after it" if numbered else ""
    inexact = f" With no number, {_ONLY_THE_WINNER}." if numbered < len(settled) else ""
    unsettled = " ? is unsettled." if len(settled) < len(hints) else ""
    return f"W wins and L loses for the player to move{numbers}.{inexact}{unsettled}"


def advice(position: GameState, winner: Player | None, reply: Reply, notation: str) -> str:
    """A hint. The position's `winner` may be known even if the reply is unproved."""
    name = reply.move.name(notation)
    left, why_unsettled = reply.after.moves_left, reply.after.why_unsettled
    wins = winner == position.to_move
    if winner is None or (wins and reply.after.winner is None):
        known = "Some move wins here. " if wins else ""
        return f"{known}{name} is not shown to lose, but it is unproved, because {why_unsettled}."
    if not reply.is_best:
        outlook = "wins" if wins else "may be hard to answer, but every move loses to perfect play"
        return f"{name} {outlook} ({_ONLY_THE_WINNER})."
    outlook = "wins" if wins else "resists best, though every move loses to perfect play"
    return f"{name} {outlook} ({counted(left or 0, 'move')} left after it)."


def suggestion(position: GameState, answer: Answer, move: str, mark: str) -> str:
    """What a board says of its best move, given the answer for its position."""
    if answer.moves_left is not None:
        return f"Best ({mark}) is {move}."
    if answer.winner == position.to_move:
        return f"A winning move ({mark}) is {move}; {_ONLY_THE_WINNER}."
    return f"Every move loses, and one to try ({mark}) is {move}; {_ONLY_THE_WINNER}."


def goal_of(variant: Variant) -> str:
    return f"The last line {'loses' if variant.misere else 'wins'}."


def state_of(position: GameState) -> str:
    if position.to_move:
        return f"{position.to_move.capitalize()} to move."
    return f"The game is over: {position.winner} wins."


def blunder_note(blunder: ReviewedMove, notation: str) -> str:
    move = blunder.move.name(notation)
    better = blunder.best_move
    line = blunder.refutation
    note = f"Move {blunder.number}, {move} by {blunder.player}, was a blunder"
    note += f": {better.name(notation)} kept the win." if better else "."
    if line is None:
        return note
    if not line:
        return f"{note} {move} was the last line."
    return f"{note} After {move}, {blunder.after.winner} wins by {path_name(line, notation)}."


def review_summary(position: GameState, review: Sequence[ReviewedMove], notation: str) -> list[str]:
    if not review:
        return ["No move has been played, so there is nothing to review."]
    return [_where_decided(position, review, notation), *review_caveats(review)]


def review_caveats(review: Sequence[ReviewedMove]) -> Iterator[str]:
    unsettled = [each.number for each in review if each.why_unsettled]
    inexact = [each.number for each in review if each.best_move and each.before.moves_left is None]
    if len(review) in unsettled:
        yield "The review is not complete, even for the last move."
    elif unsettled:
        yield f"The review is complete from move {unsettled[-1] + 1} on."
    if inexact:
        yield (
            f"Up to move {inexact[-1]}, the length of the game is not known. So the best move "
            "shown there wins if any move does, but may not be the fastest win or the slowest loss."
        )


def _where_decided(position: GameState, review: Sequence[ReviewedMove], notation: str) -> str:
    opening = "The game was decided" if position.is_over else "So far the game was decided"
    if (who := review[-1].after.winner) is None:
        return "Who wins from here is unsettled."
    last = last_possible_blunder(review)
    if last is None:
        return f"{opening} from the start: {who} had the win and made no blunder."
    if not last.is_blunder:
        return f"{opening} by move {last.number} at the latest: {who} had the win from there on."
    kept = f", where {last.best_move.name(notation)} kept it" if last.best_move else ""
    return (
        f"{opening} at move {last.number}: {last.move.name(notation)} gave the win to {who}{kept}."
    )
