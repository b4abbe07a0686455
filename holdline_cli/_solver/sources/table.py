"""Answers from a table, which knows the length of the game after every move."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import (
    Answer,
    PrincipalVariation,
    Reply,
    ReviewedMove,
    best_first,
    one_of,
)
from holdline_cli._solver.sources.interface import Source
from holdline_cli._support.arrays import Array, reduce_groups, spans
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import PLAIN_MEMORY, Resources

if TYPE_CHECKING:
    from holdline_cli._store.table import Table

# Loading the engine takes as long as the plain rules take for the moves of this many positions.
_WORTH_THE_ENGINE = 2000
_MOVES_PER_POSITION = 10
_POSITIONS_PER_KERNEL_CALL = 1 << 11
_MOST_PATHS_AT_ONCE = 2000  # larger batches keep the garbage collector busy
_MEMORY_WITH_ENGINE = 240 * 10**6  # compiling just the kernels that are needed here
_MEMORY_PER_PATH_AND_DOT = 2500  # for the most expensive question, a review of a whole game

NO_MOVE = -1


class TableSource(Source):
    """Looks up many positions at once, so that each block of the table is read once for all."""

    file: "Table"
    most_dots_with_length = math.inf

    def __init__(self, table: "Table", resources: Resources) -> None:
        self.file = table
        self._variant = table.variant
        self._resources = resources
        self.is_in_memory = table.stays_in_memory
        self._work_asked = 0.0  # in positions whose moves were listed
        self._is_loading_engine = False
        if resources.memory:
            resources.spare_memory(PLAIN_MEMORY + table.memory, "reading this table")

    @cached_property
    def paths_at_once(self) -> int:
        spare = self._memory - (_MEMORY_WITH_ENGINE if self._has_room_for_engine else PLAIN_MEMORY)
        fitting = spare // (_MEMORY_PER_PATH_AND_DOT * self._variant.dot_count)
        return min(max(fitting, 1), _MOST_PATHS_AT_ONCE)

    def takes(self, position: GameState) -> bool:
        return self.file.holds(position)

    def grundy(self, position: GameState, budget: Budget) -> int | None:
        return self.answers([position], budget)[0].grundy

    def answers(self, positions: Sequence[GameState], budget: Budget) -> list[Answer]:
        opened = [each for each in positions if not each.awaits_first_line]
        found = self.file.look_up(self._keys(opened, budget))
        start_values = cache(self.file.start_values)  # a sheet of reviews has many empty boards
        values = zip(found.moves_left.tolist(), found.grundy.tolist(), strict=True)
        return [
            Answer.exact(
                self._variant,
                len(each.moves),
                *(start_values(each) if each.awaits_first_line else next(values)),
            )
            for each in positions
        ]

    def best_moves(self, positions: Sequence[GameState], budget: Budget) -> list[Move | None]:
        return self._best_of_how_many(positions, budget)[0]

    def _best_of_how_many(
        self, positions: Sequence[GameState], budget: Budget
    ) -> tuple[list[Move | None], list[int]]:
        moves, keys, counts = self._children(positions, budget)
        places = best_places(self.file.look_up(keys).moves_left, counts, self._variant)
        best = [None if place == NO_MOVE else moves[place] for place in places.tolist()]
        return best, counts.tolist()

    def principal_variations(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[PrincipalVariation]:
        """For many positions, play all the lines side by side in the engine's arrays."""
        if not self._count_and_choose_engine(len(positions)):
            return super().principal_variations(positions, budget)
        lines: list[list[Move]] = [[] for _ in positions]
        with using_engine(budget):
            from holdline_cli._engine.retrograde.expand import children, moves_by_code, packed

            boards = packed(positions)
            going = np.arange(len(positions))
            variant = self._variant
            while len(going):
                budget.check_cancelled()
                codes, keys, after, counts = children(boards, variant)
                best = best_places(self.file.look_up(keys).moves_left, counts, variant)
                going = going[counts > 0]
                best = best[counts > 0]
                moves = moves_by_code(variant)[codes[best]]
                for place, move in zip(going.tolist(), moves, strict=True):
                    lines[place].append(move)
                boards = after[best]
        return [PrincipalVariation(tuple(line), is_whole=True, is_perfect=True) for line in lines]

    def ranked_moves(
        self, positions: Sequence[GameState], budget: Budget
    ) -> list[dict[Move, Answer]]:
        moves, keys, counts = self._children(positions, budget)
        _, moves_left, grundy = self.file.look_up(keys)
        values = zip(moves, moves_left.tolist(), grundy.tolist(), strict=True)
        ranked = []
        for position, count in zip(positions, counts.tolist(), strict=True):
            answer = partial(Answer.exact, self._variant, len(position.moves) + 1)
            answers = {move: answer(left, value) for move, left, value in islice(values, count)}
            ranked.append(best_first(position, answers))
        return ranked

    def reply(self, position: GameState, rng: Random | None, budget: Budget) -> Reply:
        (answers,) = self.ranked_moves([position], budget)
        best = next(iter(answers.values()))
        equals = [move for move, answer in answers.items() if answer.moves_left == best.moves_left]
        move = one_of(equals, rng)
        return Reply(move, answers[move], is_best=True)

    def reviews(self, positions: Sequence[GameState], budget: Budget) -> list[list[ReviewedMove]]:
        """Look up the positions of all the games at once, and then hand each game its share."""
        games = [position.stages() for position in positions]
        answers = iter(self.answers([stage for game in games for stage in game], budget))
        turns = [stage for game in games for stage in game[:-1]]
        best_of_each_turn = zip(*self._best_of_how_many(turns, budget), strict=True)
        reviews = []
        for game in games:
            review = []
            before = next(answers)
            for number, move in enumerate(game[-1].moves, 1):
                after = next(answers)
                best, choices = next(best_of_each_turn)
                old, new = game[number - 1 : number + 1]
                review.append(ReviewedMove(number, move, old, new, before, after, best, choices))
                before = after
            reviews.append(review)
        return reviews

    def load_engine(self, budget: Budget) -> None:
        """Load it now, so that no question waits for it. Other threads do without meanwhile."""
        self._is_loading_engine = True
        if self._has_room_for_engine:
            from holdline_cli._engine.retrograde.expand import keys_of, packed

            start = GameState.start(self._variant)
            opened = [start.after(start.legal_moves[0])]
            self._compiled_children(opened, budget)
            keys_of(packed(opened), self._variant)
            self._work_asked += _WORTH_THE_ENGINE
        self._is_loading_engine = False

    @cached_property
    def _memory(self) -> int:
        return self._resources.memory_limit() - self._resources.reserved - self.file.memory

    @property
    def _has_room_for_engine(self) -> bool:
        return self._memory > 1.01 * _MEMORY_WITH_ENGINE

    def _keys(self, positions: Sequence[GameState], budget: Budget) -> Array:
        budget.check_cancelled()
        # A key is less work than a list of moves. But a full batch is the start of a long sheet.
        share = 1 if len(positions) > _MOST_PATHS_AT_ONCE / 2 else 1 / _MOVES_PER_POSITION
        if not self._count_and_choose_engine(len(positions) * share):
            return self.file.keys_of(positions)
        with using_engine(budget):
            from holdline_cli._engine.retrograde.expand import keys_of, packed

            return keys_of(packed(positions), self._variant)

    def _count_and_choose_engine(self, work: float) -> bool:
        """Add `work` to all that was asked before, and say whether the engine should do it."""
        self._work_asked += work
        is_worth_it = work > 0 and self._work_asked > _WORTH_THE_ENGINE
        return is_worth_it and self._has_room_for_engine and not self._is_loading_engine

    def _children(
        self, positions: Sequence[GameState], budget: Budget
    ) -> tuple[Sequence[Move] | Array, Array, Array]:
        """Every move of the positions, the key after it, and how many moves each position has."""
        budget.check_cancelled()
        if self._count_and_choose_engine(len(positions)):
            return self._compiled_children(positions, budget)
        moves = [position.legal_moves for position in positions]
        after = (p.after(move) for p, own in zip(positions, moves, strict=True) for move in own)
        counts = np.array(list(map(len, moves)), np.int64)
        return [move for own in moves for move in own], self.file.keys_of(after), counts

    def _compiled_children(
        self, positions: Sequence[GameState], budget: Budget
    ) -> tuple[Array, Array, Array]:
        parts = []
        with using_engine(budget):
            from holdline_cli._engine.retrograde.expand import children, moves_by_code, packed

            for span in spans(len(positions), _POSITIONS_PER_KERNEL_CALL):
                moved = children(packed(positions[span]), self._variant)
                moves = moves_by_code(self._variant)[moved.codes]
                # The copy lets go of the much larger array that the keys lie in.
                parts.append((moves, moved.keys.copy(), moved.counts))
        moves, keys, counts = map(np.concatenate, zip(*parts, strict=True))
        return moves, keys, counts


@contextlib.contextmanager
def using_engine(budget: Budget) -> Iterator[None]:
    """The engine may have to load or compile, so stop the clock, and say why there is a wait."""
    with budget.off_the_clock():
        from holdline_cli._engine.compiler import explaining_compiles

        with explaining_compiles(budget.listener):
            yield


@cache
def move_scores(variant: Variant) -> Array:
    """The score of a move, indexed by the `moves_left` after it."""
    return np.array([variant.move_score(left) for left in range(variant.dot_count)], np.int16)


def best_places(moves_left_after: Array, counts: Array, variant: Variant) -> Array:
    """Where the best move stands, or NO_MOVE, for positions that have `counts` moves each.

    Each position's moves follow those of the one before, in the order of their names.
    """
    total = len(moves_left_after)
    # A rank is score * total + the place from the end, so of equal scores the first name wins.
    ranks = move_scores(variant)[moves_left_after].astype(np.int64) * total + np.arange(total)[::-1]
    best = reduce_groups(np.maximum, ranks, counts, 0)
    return np.where(counts > 0, total - 1 - best % max(total, 1), NO_MOVE)
