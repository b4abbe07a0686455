"""The proof: a winning move for every class in which the winner can be brought to move."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from holdline_cli._game.bitboard.classes import (
    CanonicalPosition,
    bitboard_of,
    class_of,
    equivalent_move,
)
from holdline_cli._game.bitboard.grid import NARROW, WIDE, Grid
from holdline_cli._game.bitboard.layout import longest_line, move_of
from holdline_cli._game.bitboard.rules import BitMove, legal_moves
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import PLAYERS, Move
from holdline_cli._game.variant import Variant
from holdline_cli._store import container
from holdline_cli._store.container import Container
from holdline_cli._support.arrays import Array, spans

# Each grid has a format. Its columns are the limbs of a class, and then a move.
_FORMAT_VERSIONS = {NARROW: 1, WIDE: 2}
_LIMB_SUFFIXES = {NARROW: [""], WIDE: ["_high", "_low"]}
_ROWS_PER_BLOCK = 1 << 16
_MEMORY_PER_ROW_AND_LIMB = 60


class Claim(NamedTuple):
    """That `winner` wins after `path`. For the empty board, `opening` is the line that does it."""

    path: str
    winner: str
    opening: str | None = None


def _column_types(grid: Grid) -> dict[str, str]:
    limbs = [word + suffix for word in CanonicalPosition._fields for suffix in _LIMB_SUFFIXES[grid]]
    return dict.fromkeys(limbs, "int64") | dict.fromkeys(BitMove._fields, "int8")


def write_proof(path: Path, variant: Variant, claims: Sequence[Claim], strategy: Array) -> None:
    """Write a strategy: rows of a class's limbs and the two dots of its move."""
    version = _FORMAT_VERSIONS[variant.grid]
    types = _column_types(variant.grid)
    with container.writing(path, "proof", version, variant, types) as writer:
        for span in spans(len(strategy), _ROWS_PER_BLOCK):
            columns = zip(types.items(), strategy[span].T, strict=True)
            writer.add({name: values.astype(alias) for (name, alias), values in columns})
        writer.facts["claims"] = [claim._asdict() for claim in claims]


class Proof:
    def __init__(self, file: Container) -> None:
        self.parquet = file
        self.variant = file.variant
        self._grid = file.variant.grid
        self._types = _column_types(self._grid)
        if file.version != _FORMAT_VERSIONS[self._grid]:
            raise file.damaged(f"format {file.version} is not that of a proof for {self.variant}")
        file.check_columns(list(self._types))
        self.claims = [Claim(**claim) for claim in file.fact("claims", self._are_claims)]

    @property
    def memory(self) -> int:
        """The most bytes that look-ups hold."""
        return _MEMORY_PER_ROW_AND_LIMB * self._grid.limbs * self.parquet.rows

    def check_for_damage(self) -> None:
        for block in range(self.parquet.block_count):
            self.parquet.numbers(block, self._types)

    def has_row(self, position: GameState) -> bool:
        return self._move_for(class_of(self._grid, position.bitboard)) is not None

    def winning_move(self, position: GameState) -> Move | None:
        """The strategy's move, if it has one here."""
        if not position.moves and not position.is_set_up:
            openings = (claim.opening for claim in self.claims if claim.opening)
            return next((position.play(opening).moves[0] for opening in openings), None)
        grid, longest = self._grid, longest_line(self.variant)
        canonical = class_of(grid, position.bitboard)
        if (stored := self._move_for(canonical)) is None:
            return None
        if stored not in legal_moves(grid, bitboard_of(canonical), longest):
            raise self.parquet.failed("it holds a move that is not legal")
        move = equivalent_move(grid, bitboard_of(canonical), stored, position.bitboard, longest)
        return move_of(grid, move)

    def _are_claims(self, claims: Any) -> bool:
        """Whether each could be true. An illegal path raises a ValueError."""
        start = GameState.start(self.variant)
        for path, winner, opening in (Claim(**claim) for claim in claims):
            are_texts = isinstance(path, str) and isinstance(opening, str | None)
            if winner not in PLAYERS or not are_texts:
                return False
            has_opening = not start.play(path).moves and winner == "first"
            if len(start.play(opening or "").moves) != has_opening:
                return False
        return bool(claims)

    def _move_for(self, canonical: CanonicalPosition) -> BitMove | None:
        """The winning move in a canonical position, if there is one."""
        first, end = 0, self.parquet.rows
        limbs = np.array(self._grid.limbs_of(canonical)).view(np.uint64)
        for column, limb in zip(self._columns, limbs, strict=False):
            run = column[first:end]
            end = first + int(run.searchsorted(limb, "right"))
            first += int(run.searchsorted(limb))
        starts, stops = self._columns[-2:]
        return BitMove(int(starts[first]), int(stops[first])) if first < end else None

    @cached_property
    def _columns(self) -> list[Array]:
        """Each column whole, with the limbs unsigned as the rules have them."""
        parquet = self.parquet
        blocks = [parquet.numbers(block, self._types) for block in range(parquet.block_count)]
        whole = [
            np.concatenate([np.empty(0, alias), *(block[name] for block in blocks)])
            for name, alias in self._types.items()
        ]
        return [column.view(np.uint64) for column in whole[:-2]] + whole[-2:]
