"""Where answers come from: a table, a proof or a search."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from holdline_cli._game.notation import Move
from holdline_cli._game.position import Position
from holdline_cli._solver import choice
from holdline_cli._solver.answer import Answer
from holdline_cli._support.arrays import Array, spans
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError, NotCoveredError
from holdline_cli._support.machine import PLAIN_MEMORY, Resources

if TYPE_CHECKING:
    from holdline_cli._engine.search.base import Search
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table

# Loading the engine takes as long as the plain rules take for the moves of this many positions.
_WORTH_THE_ENGINE = 2000
_MOVES_PER_POSITION = 10
_POSITIONS_PER_KERNEL_CALL = 1 << 11
_MOST_PATHS_AT_ONCE = 5000
_MEMORY_WITH_ENGINE = 265 * 10**6  # compiling just the kernels that are needed here
_MEMORY_PER_PATH_AND_DOT = 2500  # for the dearest question, a review of a whole game


class Source(ABC):
    file: "Table | Proof | None" = None

    @property
    def paths_at_once(self) -> int:
        """How many paths are best asked about together. A source that can fail takes one."""
        return 1

    @abstractmethod
    def answers(self, positions: Sequence[Position], budget: Budget) -> list[Answer]: ...

    @abstractmethod
    def best_moves(self, positions: Sequence[Position], budget: Budget) -> list[Move | None]: ...

    @abstractmethod
    def ranked_moves(
        self, positions: Sequence[Position], budget: Budget
    ) -> list[dict[Move, Answer]]: ...


class TableSource(Source):
    """Looks up many positions at once, so that each block of the table is read once for all."""

    def __init__(self, table: "Table", resources: Resources) -> None:
        self._table, self._variant, self._resources = table, table.variant, resources
        self.file, self._positions_asked = table, 0.0
        if resources.memory:
            resources.spare_memory(PLAIN_MEMORY + table.memory, "reading this table")

    @cached_property
    def paths_at_once(self) -> int:
        spare = self._memory - (_MEMORY_WITH_ENGINE if self._has_room_for_engine else PLAIN_MEMORY)
        fitting = spare // (_MEMORY_PER_PATH_AND_DOT * self._variant.dot_count)
        return min(max(fitting, 1), _MOST_PATHS_AT_ONCE)

    def answers(self, positions: Sequence[Position], budget: Budget) -> list[Answer]:
        found = self._table.look_up(self._keys([each for each in positions if each.moves], budget))
        values = zip(found.moves_left.tolist(), found.grundy.tolist(), strict=True)
        at_start = () if len(found.keys) == len(positions) else self._table.start_values()
        return [
            Answer.exact(
                self._variant, len(each.moves), *(next(values) if each.moves else at_start)
            )
            for each in positions
        ]

    def best_moves(self, positions: Sequence[Position], budget: Budget) -> list[Move | None]:
        moves, keys, counts = self._children(positions, budget)
        places = choice.best_places(self._table.look_up(keys).moves_left, counts, self._variant)
        return [None if place == choice.NO_MOVE else moves[place] for place in places.tolist()]

    def ranked_moves(
        self, positions: Sequence[Position], budget: Budget
    ) -> list[dict[Move, Answer]]:
        moves, keys, counts = self._children(positions, budget)
        _, moves_left, grundy = self._table.look_up(keys)
        values = zip(moves, moves_left.tolist(), grundy.tolist(), strict=True)
        ranked = []
        for position, count in zip(positions, counts.tolist(), strict=True):
            answer = partial(Answer.exact, self._variant, len(position.moves) + 1)
            answers = {move: answer(left, value) for move, left, value in islice(values, count)}
            ranked.append(choice.best_first(position, answers, None))
        return ranked

    @cached_property
    def _memory(self) -> int:
        return self._resources.memory_limit() - self._resources.reserved - self._table.memory

    @property
    def _has_room_for_engine(self) -> bool:
        return self._memory > 1.02 * _MEMORY_WITH_ENGINE

    def _keys(self, positions: Sequence[Position], budget: Budget) -> Array:
        budget.check_cancelled()
        if not self._wants_engine(len(positions) / _MOVES_PER_POSITION):
            return self._table.keys_of(positions)
        from holdline_cli._engine.compiler import explaining_compiles
        from holdline_cli._engine.solve.expand import keys_of, packed

        with explaining_compiles(budget.listener):
            return keys_of(packed(positions), self._variant)

    def _wants_engine(self, positions: float) -> bool:
        self._positions_asked += positions
        is_worth_it = positions > 0 and self._positions_asked > _WORTH_THE_ENGINE
        return is_worth_it and self._has_room_for_engine

    def _children(
        self, positions: Sequence[Position], budget: Budget
    ) -> tuple[Sequence[Move] | Array, Array, Array]:
        """Every move of the positions, the key after it, and how many moves each position has."""
        budget.check_cancelled()
        if self._wants_engine(len(positions)):
            return self._compiled_children(positions, budget)
        moves = [position.legal_moves for position in positions]
        after = (p.after(move) for p, own in zip(positions, moves, strict=True) for move in own)
        counts = np.array(list(map(len, moves)), np.int64)
        return [move for own in moves for move in own], self._table.keys_of(after), counts

    def _compiled_children(
        self, positions: Sequence[Position], budget: Budget
    ) -> tuple[Array, Array, Array]:
        from holdline_cli._engine.compiler import explaining_compiles
        from holdline_cli._engine.solve.expand import children, moves_by_code, packed

        parts = []
        with explaining_compiles(budget.listener):
            for span in spans(len(positions), _POSITIONS_PER_KERNEL_CALL):
                moved = children(packed(positions[span]), self._variant)
                # The copy lets go of the much larger array that the keys lie in.
                parts.append(
                    (moves_by_code(self._variant)[moved.codes], moved.keys.copy(), moved.counts)
                )
        moves, keys, counts = map(np.concatenate, zip(*parts, strict=True))
        return moves, keys, counts


class _ProvingSource(Source):
    """Settles one position at a time, if it can, and may know who wins but not how soon."""

    def answers(self, positions: Sequence[Position], budget: Budget) -> list[Answer]:
        answers = []
        with self._working(budget):
            for position in positions:
                try:
                    answers.append(self._answer(position, budget))
                except (LimitError, NotCoveredError) as error:
                    answers.append(Answer(why_unsettled=error))
        return answers

    def best_moves(self, positions: Sequence[Position], budget: Budget) -> list[Move | None]:
        with self._working(budget):
            return [self.best_move(p, partial(self._winning_move, p, budget)) for p in positions]

    def best_move(self, position: Position, winning_move: Callable[[], Move | None]) -> Move | None:
        lengths = self._moves_left_after(position)
        return choice.best_move(position, lengths, winning_move, self._stubborn_move)

    def ranked_moves(
        self, positions: Sequence[Position], budget: Budget
    ) -> list[dict[Move, Answer]]:
        ranked = []
        for position in positions:
            moves, best = position.legal_moves, None
            answers = self.answers([position.after(move) for move in moves], budget)
            if any(answer.moves_left is None for answer in answers):
                # Lengths cannot tell which move is the best, so ask.
                try:
                    (best,) = self.best_moves([position], budget)
                except (LimitError, NotCoveredError):
                    if all(answer.winner for answer in answers):  # nothing would show the doubt
                        raise
            ranked.append(choice.best_first(position, dict(zip(moves, answers, strict=True)), best))
        return ranked

    @contextlib.contextmanager
    def _working(self, budget: Budget) -> Iterator[None]:
        yield

    def _moves_left_after(self, position: Position) -> list[int] | None:
        """The `moves_left` after each legal move, if that is known."""
        return None

    @abstractmethod
    def _answer(self, position: Position, budget: Budget) -> Answer: ...

    @abstractmethod
    def _winning_move(self, position: Position, budget: Budget) -> Move | None:
        """A move that wins, or None if every move is proved to lose."""

    @abstractmethod
    def _stubborn_move(self, position: Position) -> Move: ...


class ProofSource(_ProvingSource):
    """Answers for the positions that a proof's strategy meets."""

    def __init__(self, proof: "Proof", resources: Resources) -> None:
        self.file = self._proof = proof
        if resources.memory:
            resources.spare_memory(PLAIN_MEMORY + proof.memory, "reading this proof")

    def _answer(self, position: Position, budget: Budget) -> Answer:
        if position.is_over:
            return Answer.exact(position.variant, len(position.moves), 0, 0)
        return Answer.proved(position, self._winning_move(position, budget) is not None)

    def _winning_move(self, position: Position, budget: Budget) -> Move | None:
        budget.check_cancelled()
        if move := self._proof.winning_move(position):
            return move
        for after in map(position.after, position.legal_moves):
            if after.winner == position.to_move or not (
                after.is_over or self._proof.has_row(after)
            ):
                raise NotCoveredError(
                    f"the proof {self._proof.file.path} does not cover every position that this "
                    "answer needs, as it follows one winning strategy only. Leave out --table to "
                    "search instead"
                )
        return None

    def _stubborn_move(self, position: Position) -> Move:
        return max(position.legal_moves, key=lambda move: position.after(move).dots_in_reach)


class SearchSource(_ProvingSource):
    def __init__(self, search: "Search") -> None:
        self._search, self._exact = search, search.exact

    @contextlib.contextmanager
    def _working(self, budget: Budget) -> Iterator[None]:
        from holdline_cli._engine.compiler import explaining_compiles

        with explaining_compiles(budget.listener), budget.searching():
            yield

    def _answer(self, position: Position, budget: Budget) -> Answer:
        if self._exact.covers(position):
            budget.check_cancelled()
            return Answer.exact(
                position.variant, len(position.moves), *self._exact.values(position)
            )
        return Answer.proved(position, self._search.mover_wins(position, budget))

    def _moves_left_after(self, position: Position) -> list[int] | None:
        if not self._exact.covers(position):
            return None
        return [self._exact.values(position.after(move))[0] for move in position.legal_moves]

    def _winning_move(self, position: Position, budget: Budget) -> Move | None:
        return self._search.winning_move(position, budget)

    def _stubborn_move(self, position: Position) -> Move:
        return self._search.stubborn_move(position)
