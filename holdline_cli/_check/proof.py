"""Checking a proof with the plain rules. Nothing here loads or trusts the engine.

A class is won if it has a row, and lost if every move from it leads to a won one. Each row's move
must be legal and lead to a lost class. Every move uses up a dot, so the argument has no circle.
"""

from functools import cache

from holdline_cli._game.bitboard.classes import PositionClass, bitboard_of, class_of
from holdline_cli._game.bitboard.layout import longest_line
from holdline_cli._game.bitboard.rules import Bitboard, after, is_over, legal_moves, mover_wins
from holdline_cli._game.notation import player_after
from holdline_cli._game.position import Position
from holdline_cli._store.proof import Claim, Proof
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import PLAIN_MEMORY, Resources

_MEMORY_PER_ROW = 700


def check_proof(proof: Proof, resources: Resources, budget: Budget) -> None:
    resources.spare_memory(PLAIN_MEMORY + _MEMORY_PER_ROW * proof.file.rows, "checking this proof")
    checker = _Checker(proof)
    for claim in proof.claims:
        checker.check_claim(claim)
    checker.check_rows(budget)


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
        position = Position.start(self._variant).play(claim.path).play(claim.opening or "")
        is_to_move = claim.winner == player_after(len(position.moves))
        if not (self._is_won if is_to_move else self._is_lost)(position.bitboard):
            where = f"after {claim.path}" if claim.path else "from the empty board"
            raise self._failed(
                f"it claims that {claim.winner} wins {where}, but does not answer every reply"
            )

    def check_rows(self, budget: Budget) -> None:
        with budget.progress("replaying the proof", len(self._won), "rows") as advance:
            for row, (member, move) in enumerate(self._proof.rows(), 1):
                position = bitboard_of(member)
                if not member.ends or move not in legal_moves(
                    position, longest_line(self._variant)
                ):
                    raise self._failed(f"the move of row {row:,} is not legal")
                if not self._class_is_lost(class_of(after(position, *move))):
                    raise self._failed(
                        f"the move of row {row:,} loses, or a reply to it has no row"
                    )
                advance(1)

    def _check_replies(self, member: PositionClass) -> bool:
        return self._is_lost(bitboard_of(member))

    def _is_lost(self, position: Bitboard) -> bool:
        moves = legal_moves(position, longest_line(self._variant))
        if not moves:
            return not mover_wins(0, self._variant.misere)
        return all(self._is_won(after(position, *move)) for move in moves)

    def _is_won(self, position: Bitboard) -> bool:
        if is_over(position):
            return mover_wins(0, self._variant.misere)
        return class_of(position) in self._won
