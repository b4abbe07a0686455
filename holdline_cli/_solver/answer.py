"""What can be asked of the solver, what it answers, and which of several answers is the best."""

import math
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from random import Random
from typing import NamedTuple, TypeVar

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, Player, player_after
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import HoldlineError

_Option = TypeVar("_Option")

# With so many dots in reach, a length takes seconds at the most.
MOST_DOTS_UNASKED = 36


class Wanted(Enum):
    """How much a caller wants to know. A length that comes free is always given."""

    WINNER = auto()
    CHEAP_LENGTH = auto()  # with few dots in reach, and only if the limits allow
    LENGTH = auto()  # in any position. An answer without it is unsettled

    @property
    def most_dots(self) -> float:
        """With up to so many dots in reach, a length is searched for."""
        if self is Wanted.WINNER:
            return 0
        return MOST_DOTS_UNASKED if self is Wanted.CHEAP_LENGTH else math.inf

    def includes_length(self, position: GameState) -> bool:
        return self is not Wanted.WINNER and position.dots_in_reach <= self.most_dots


class Odds(NamedTuple):
    """How a move fares against imperfect play. Its fields are the columns of `--odds`."""

    replies: int
    winning_replies: int | None = None
    random_win: float | None = None
    why_unsettled: HoldlineError | None = None


class Answer(NamedTuple):
    """A position's value with perfect play. Whatever is unsettled is None, and never a guess."""

    winner: Player | None = None
    moves_left: int | None = None
    grundy: int | None = None  # under normal rules only
    why_unsettled: HoldlineError | None = None  # if the winner is missing, or a length that is due
    odds: Odds | None = None  # of the move that leads here, if they were asked for

    def lacks_length(self, position: GameState, wanted: Wanted) -> bool:
        """Whether the winner is known, and a length that is wanted is not."""
        return self.moves_left is None and bool(self.winner) and wanted.includes_length(position)

    @staticmethod
    @cache
    def exact(variant: Variant, moves_played: int, moves_left: int, grundy: int | None) -> "Answer":
        winner = variant.winner_after(moves_played + moves_left)
        return Answer(winner, moves_left, None if variant.misere else grundy)

    @staticmethod
    def proved(position: GameState, mover_wins: bool) -> "Answer":
        """Under normal rules, the lost positions are those whose Grundy value is 0."""
        winner = player_after(len(position.moves) + (not mover_wins))
        return Answer(winner, None, None if mover_wins or position.variant.misere else 0)

    @staticmethod
    def from_moves(position: GameState, best_first: Sequence["Answer"]) -> "Answer":
        """The winner and the length, as far as they follow from the answers after the moves."""
        if not best_first:
            return Answer(position.winner, 0)
        lengths = [answer.moves_left for answer in best_first if answer.moves_left is not None]
        # Unsettled moves rank above losses, so the first is a loss only if all are.
        winner = best_first[0].winner
        return Answer(winner, lengths[0] + 1 if len(lengths) == len(best_first) else None)


class PrincipalVariation(NamedTuple):
    """The `line` of `best-move`: play that keeps the winner, to the end unless time ran out."""

    moves: tuple[Move, ...]
    is_whole: bool
    is_perfect: bool  # each move is the best, so a whole line has `moves_left` moves
    why_unsettled: HoldlineError | None = None  # if it was due to be perfect, or was cancelled


class Reply(NamedTuple):
    """A move to play, and what is known of the position after it."""

    move: Move
    after: Answer
    is_best: bool = False  # no move wins sooner or loses later


class ReviewedMove(NamedTuple):
    number: int
    move: Move
    position_before: GameState
    position: GameState  # after the move
    before: Answer
    after: Answer
    best_move: Move | None
    choices: int  # the number of legal moves
    why_unsettled: HoldlineError | None = None  # if it lacks a verdict, or a length that is due
    refutation: tuple[Move, ...] | None = None  # if refutations were asked for, and it was found
    could_lose: bool | None = None  # whether any move lost, if chances were asked for
    is_refuted_perfectly: bool = False

    @property
    def player(self) -> Player:
        return player_after(self.number - 1)

    @property
    def is_blunder(self) -> bool | None:
        before, after = self.before.winner, self.after.winner
        return before and after and before != after

    @property
    def lacks_verdict(self) -> bool:
        return self.is_blunder is None or self.best_move is None

    @property
    def lacks_refutation(self) -> bool:
        return bool(self.is_blunder) and self.refutation is None

    def lacks_perfect_refutation(self, wanted: Wanted) -> bool:
        is_imperfect = bool(self.is_blunder) and not self.is_refuted_perfectly
        return is_imperfect and wanted.includes_length(self.position)

    def lacks_length(self, wanted: Wanted) -> bool:
        """Whether a search has more to say of its quality, its best move or its refutation."""
        return (
            self.after.lacks_length(self.position, wanted)
            or self.before.lacks_length(self.position_before, wanted)
            or self.lacks_perfect_refutation(wanted)
        )

    @property
    def had_the_win(self) -> bool | None:
        return self.before.winner and self.before.winner == self.player

    @property
    def is_chance(self) -> bool | None:
        """Whether the position was won, and had a move that loses."""
        return self.had_the_win and (self.is_blunder or self.could_lose)

    @property
    def quality(self) -> str | None:
        """The column `quality`, or None where that is not proved."""
        before, after = self.before.moves_left, self.after.moves_left
        if self.choices == 1:
            return "forced"
        if self.is_blunder:
            return "blunder"
        if self.had_the_win is False:
            return "lost"
        if before is None or after is None:
            return None
        return "best" if after == before - 1 else "slower"


Review = list[ReviewedMove]


def last_possible_blunder(review: Sequence[ReviewedMove]) -> ReviewedMove | None:
    """The last move that is a blunder or unsettled. A blunder there decides the game."""
    return next((each for each in reversed(review) if each.is_blunder is not False), None)


def raise_if_unsettled(
    answers: Iterable[Answer | ReviewedMove], by: type[HoldlineError] = HoldlineError
) -> None:
    """Raise the error of the first unsettled answer. With `by`, only errors of that kind count."""
    for answer in answers:
        if isinstance(answer.why_unsettled, by):
            raise answer.why_unsettled


def best_first(
    position: GameState, answers: Mapping[Move, Answer], leader: Move | None = None
) -> dict[Move, Answer]:
    """Wins, fastest first, then unsettled moves, then losses, slowest first. Names break ties.

    An unknown length ranks as the longest game. While any is unknown, lengths cannot tell which
    move is the best, so `leader` goes first.
    """
    variant = position.variant
    mover = position.to_move
    if leader and all(answer.moves_left is not None for answer in answers.values()):
        leader = None

    def rank(move: Move) -> tuple[int, bool, int, Move]:
        winner, moves_left = answers[move][:2]
        return (
            0 if winner == mover else 2 if winner else 1,
            move != leader,
            -variant.move_score(moves_left),
            move,
        )

    return {move: answers[move] for move in sorted(answers, key=rank)}


def loosely_shuffled(
    options: Sequence[_Option], rng: Random | None, spread: float = 4
) -> list[_Option]:
    """The options in a random order, in which none falls more than `spread` times as far down."""
    keys = [(1 + place) * spread ** (rng.random() if rng else 0) for place in range(len(options))]
    return [options[place] for place in sorted(range(len(options)), key=keys.__getitem__)]


def one_of(equals: Sequence[Move], rng: Random | None) -> Move:
    return rng.choice(equals) if rng else equals[0]
