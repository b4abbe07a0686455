"""Positions from seeded random games, each of another class, and the value of their every move."""

from collections.abc import Hashable, Iterator
from itertools import chain
from random import Random
from typing import NamedTuple

from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._solver.answer import MOST_DOTS_UNASKED, Answer, Wanted, raise_if_unsettled
from holdline_cli._support.batches import batches
from holdline_cli._support.text import counted

MEMORY_PER_CLASS = 1000  # that the random runs have been through

# Enough for dozens of games, so that even a small sample has all stages and many openings.
_SHUFFLED_TOGETHER = 1000


class Labelled(NamedTuple):
    position: GameState
    answer: Answer
    moves: dict[Move, Answer]  # the answer after each, with the best first

    @property
    def winning_moves(self) -> list[Move]:
        """In the order of their names."""
        mover = self.position.to_move
        return sorted(move for move, after in self.moves.items() if after.winner == mover)


def labelled_sample(session: Session, seed: int, wanted: Wanted, about: int) -> Iterator[Labelled]:
    """A seed's positions, each with its length. `wanted` is what to find after its moves.

    They go on until the game has no more, and `about` is how many the caller expects to take.
    If the solver cannot answer at all, this raises now.
    """
    session.refuse_proof("a sample needs")
    solver = session.solver
    solver.prepare(session.budget)
    at_once = min(solver.paths_at_once(session.budget, session.start), about)
    parts = batches(_shuffled_classes(session, Random(seed)), at_once)
    return chain.from_iterable(_labelled(session.renewed(), part, wanted) for part in parts)


def how_few_exist(session: Session, number: int, what: str) -> str:
    """The start of a message, for a sample that went through the whole game."""
    start = session.start
    classes = f"only {counted(number, 'class')}" if number else "no class"
    return f"{start.variant} has {classes} {what}{within_reach(start, MOST_DOTS_UNASKED)}"


def within_reach(start: GameState, most_dots: float) -> str:
    """The end of such a message, if the larger positions were passed over."""
    return f", with {most_dots} dots or fewer in reach" if most_dots < start.dots_in_reach else ""


def _labelled(session: Session, positions: list[GameState], wanted: Wanted) -> Iterator[Labelled]:
    """A limit raises, as to pass over a position would change what the seed gives."""
    answers = session.solver.answers(positions, session.budget, Wanted.LENGTH)
    ranked = session.solver.ranked_moves(positions, session.budget, wanted)
    raise_if_unsettled(chain(answers, *(moves.values() for moves in ranked)))
    return map(Labelled, positions, answers, ranked)


def _shuffled_classes(session: Session, rng: Random) -> Iterator[GameState]:
    """In the end, one position of every class that is small enough to be labelled in seconds."""
    check_room = session.solver.resources.room_for(MEMORY_PER_CLASS)

    def small_enough() -> Iterator[GameState]:
        classes = 0
        for run in random_runs(session.start, 1, rng):
            session.budget.check_cancelled()
            check_room(classes := classes + len(run))
            yield from (each for each in run if each.dots_in_reach <= MOST_DOTS_UNASKED)

    for positions in batches(small_enough(), _SHUFFLED_TOGETHER):
        rng.shuffle(positions)
        yield from positions


def random_runs(start: GameState, least_dots: int, rng: Random) -> Iterator[list[GameState]]:
    """Runs of random play, which between them meet each class with so many dots exactly once.

    Each branches off an earlier one, as near the start as still leads to something new.
    """
    seen: set[Hashable] = set()
    unfinished: dict[int, list[Iterator[GameState]]] = {}

    def new_children(position: GameState) -> Iterator[GameState]:
        moves = position.legal_moves
        for child in map(position.after, rng.sample(moves, len(moves))):
            if (key := child.class_key) not in seen and child.dots_in_reach >= least_dots:
                seen.add(key)
                yield child

    def run_from(position: GameState | None) -> Iterator[GameState]:
        while position:
            yield position
            children = new_children(position)
            unfinished.setdefault(len(position.moves), []).append(children)
            position = next(children, None)

    yield list(run_from(start))
    while unfinished:
        branches = unfinished[played := min(unfinished)]
        place = rng.randrange(len(branches))
        if child := next(branches[place], None):
            yield list(run_from(child))
        else:
            del branches[place]
            if not branches:
                del unfinished[played]
