"""Answers from a table."""

from collections.abc import Sequence

import numpy as np

from holdline_cli._analysis.assess import Assessment, assess, move_code, move_of
from holdline_cli._analysis.oracle import Oracle, Verdict
from holdline_cli._game.bitboard.classes import class_of
from holdline_cli._game.bitboard.keys import pack
from holdline_cli._game.bitboard.rules import Move, Position, after, legal_moves
from holdline_cli._store.table import Table
from holdline_cli._support.arrays import Array

# Loading the engine takes as long as the plain rules take for this many positions.
_WORTH_THE_ENGINE = 2000


class TableOracle(Oracle):
    paths_at_once = 5000

    def __init__(self, table: Table) -> None:
        self.variant, self._table = table.variant, table
        self._positions_asked = 0

    def verdicts(self, positions: Sequence[Position]) -> list[Verdict]:
        if self._wants_engine(positions) or not all(position.ends for position in positions):
            moves_left, grundy, _ = self._assess(positions)
        else:
            _, moves_left, grundy = self._table.look_up(self._plain_keys(positions))
        values = zip(moves_left.tolist(), grundy.tolist(), strict=True)
        return [Verdict.exact(self.variant, *value) for value in values]

    def best_moves(self, positions: Sequence[Position]) -> list[Move | None]:
        return [move_of(code) for code in self._assess(positions).best_moves.tolist()]

    def _wants_engine(self, positions: Sequence[Position]) -> bool:
        return self._positions_asked + len(positions) > _WORTH_THE_ENGINE

    def _assess(self, positions: Sequence[Position]) -> Assessment:
        expand = self._compiled_moves if self._wants_engine(positions) else self._plain_moves
        self._positions_asked += len(positions)
        codes, keys, counts = expand(positions)
        return assess(codes, self._table.look_up(keys), counts, self.variant.misere)

    def _compiled_moves(self, positions: Sequence[Position]) -> tuple[Array, Array, Array]:
        from holdline_cli._engine.solve.expand import children

        moved = children(np.array(positions, np.int64).reshape(-1, 3), self.variant)
        return np.asarray(move_code(moved.starts, moved.stops)), moved.keys, moved.counts

    def _plain_moves(self, positions: Sequence[Position]) -> tuple[Array, Array, Array]:
        moves = [legal_moves(position, self.variant.max_length) for position in positions]
        played = [(p, move) for p, own in zip(positions, moves, strict=True) for move in own]
        return (
            np.array([move_code(*move) for _, move in played], np.int64),
            self._plain_keys([after(position, *move) for position, move in played]),
            np.array([len(own) for own in moves], np.int64),
        )

    def _plain_keys(self, positions: Sequence[Position]) -> Array:
        frame = self.variant.frame
        return np.array([pack(class_of(position), frame) for position in positions], np.int64)
