"""Checking a proof with the plain rules. Nothing here loads or trusts the engine.

A class is won if it has a row, and lost if every move from it leads to a won one. Each row's move
must be legal and lead to a lost class. Every move uses up a dot, so the argument has no circle.
"""

from functools import cache

from holdline_cli._game.bitboard.classes import PositionClass, class_of, position_of
from holdline_cli._game.bitboard.rules import Position, after, is_over, legal_moves, mover_wins
from holdline_cli._game.history import History, read_path
from holdline_cli._game.notation import PLAYERS, player
from holdline_cli._store.proof import Claim, Proof
from holdline_cli._support.errors import PathError
from holdline_cli._support.machine import check_memory, memory_limit
from holdline_cli._support.progress import progress

_MEMORY_PER_ROW = 500


def verify_proof(proof: Proof, memory: str | int | None) -> None:
    check_memory(_MEMORY_PER_ROW * proof.file.rows, memory_limit(memory), "checking this proof")
    checker = _Checker(proof)
    for claim in proof.claims:
        checker.check_claim(claim)
    checker.check_rows()


class _Checker:
    def __init__(self, proof: Proof) -> None:
        self._proof, self._variant, self._failed = proof, proof.variant, proof.file.failed
        self._class_is_lost = cache(self._check_replies)
        self._won: set[PositionClass] = set()
        previous = None
        for member, _ in proof.rows():
            if previous is not None and member <= previous:
                raise self._failed("its rows are out of order")
            self._won.add(previous := member)

    def check_claim(self, claim: Claim) -> None:
        history = self._replayed(claim.path)
        if claim.winner not in PLAYERS:
            holds = False
        elif claim.winner != player(len(history.moves)):
            holds = not claim.opening and self._is_lost(history.position)
        elif history.moves:
            holds = not claim.opening and self._is_won(history.position)
        else:
            opened = self._replayed(claim.opening or "")
            holds = len(opened.moves) == 1 and self._is_lost(opened.position)
        if not holds:
            where = f"after {claim.path}" if history.moves else "from the empty board"
            raise self._failed(
                f"it claims that {claim.winner} wins {where}, but does not answer every reply"
            )

    def check_rows(self) -> None:
        with progress("replaying the proof", len(self._won), "rows") as advance:
            for row, (member, move) in enumerate(self._proof.rows(), 1):
                position = position_of(member)
                if not member.ends or move not in legal_moves(position, self._variant.max_length):
                    raise self._failed(f"the move of row {row:,} is not legal")
                if not self._class_is_lost(class_of(after(position, *move))):
                    raise self._failed(
                        f"the move of row {row:,} loses, or a reply to it has no row"
                    )
                advance(1)

    def _check_replies(self, member: PositionClass) -> bool:
        return self._is_lost(position_of(member))

    def _is_lost(self, position: Position) -> bool:
        moves = legal_moves(position, self._variant.max_length)
        if not moves:
            return not mover_wins(0, self._variant.misere)
        return all(self._is_won(after(position, *move)) for move in moves)

    def _is_won(self, position: Position) -> bool:
        if is_over(position):
            return mover_wins(0, self._variant.misere)
        return class_of(position) in self._won

    def _replayed(self, path: str) -> History:
        try:
            return read_path(path, self._variant)
        except PathError as error:
            raise self._failed(f"a claim has a wrong path: {error}") from error
