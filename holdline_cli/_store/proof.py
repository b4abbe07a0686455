"""The proof: a winning move for every class in which the winner can be brought to move."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from holdline_cli._game.bitboard.classes import PositionClass
from holdline_cli._game.bitboard.rules import Move
from holdline_cli._game.variant import Variant
from holdline_cli._store import container
from holdline_cli._store.container import Container
from holdline_cli._support.arrays import Array, spans

_TYPES = {"dots": "int64", "ends": "int64", "crossed": "int64", "start": "int8", "stop": "int8"}
_ROWS_PER_BLOCK = 1 << 16


class Claim(NamedTuple):
    """That `winner` wins after `path`. For the empty board, `opening` is the line that does it."""

    path: str
    winner: str
    opening: str | None = None


def write_proof(path: Path, variant: Variant, claims: Sequence[Claim], strategy: Array) -> None:
    """Write a strategy: rows of a class's three words and the two dots of its move."""
    with container.writing(path, "proof", variant, _TYPES) as writer:
        for span in spans(len(strategy), _ROWS_PER_BLOCK):
            columns = zip(_TYPES.items(), strategy[span].T, strict=True)
            writer.add({name: values.astype(alias) for (name, alias), values in columns})
        writer.facts["claims"] = [claim._asdict() for claim in claims]


class Proof:
    def __init__(self, file: Container) -> None:
        self.file, self.variant = file, file.variant
        self.claims = [Claim(**claim) for claim in json.loads(file.facts["claims"])]
        if not self.claims:
            raise file.failed("it claims nothing")

    def rows(self) -> Iterator[tuple[PositionClass, Move]]:
        for dots, ends, crossed, start, stop in zip(*map(_listed, self._columns), strict=True):
            yield PositionClass(dots, ends, crossed), Move(start, stop)

    def move_for(self, member: PositionClass) -> Move | None:
        """The winning move in the position that stands for a class, if the proof has one."""
        first, end = 0, self.file.rows
        for column, word in zip(self._columns, map(np.uint64, member), strict=False):
            run = column[first:end]
            end = first + int(run.searchsorted(word, "right"))
            first += int(run.searchsorted(word))
        return Move(*(int(column[first]) for column in self._columns[3:])) if first < end else None

    @cached_property
    def _columns(self) -> list[Array]:
        """Each column whole, with the words unsigned as the rules have them."""
        blocks = [self.file.numbers(block, _TYPES) for block in range(self.file.block_count)]
        whole = [
            np.concatenate([np.empty(0, alias), *(block[name] for block in blocks)])
            for name, alias in _TYPES.items()
        ]
        return [column.view(np.uint64) for column in whole[:3]] + whole[3:]


def _listed(column: Array) -> Iterator[int]:
    for span in spans(len(column), _ROWS_PER_BLOCK):
        yield from column[span].tolist()
