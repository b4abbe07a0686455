"""Proving who wins by search, and writing the winner's strategy."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from holdline_cli._analysis.journal import Journal
from holdline_cli._analysis.questions import Answer, Asked, sheet_of
from holdline_cli._analysis.source import Source
from holdline_cli._engine.search.base import Decider, Decision
from holdline_cli._engine.search.exact import is_small
from holdline_cli._engine.search.local import Prover
from holdline_cli._engine.search.ordering import likeliest_first, most_stubborn
from holdline_cli._engine.search.searcher import signed
from holdline_cli._engine.search.strategy import distinct_classes
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    PositionClass,
    class_of,
    classes_after,
    position_of,
    twin_move,
)
from holdline_cli._game.bitboard.rules import Move, after, is_over, legal_moves
from holdline_cli._game.history import History
from holdline_cli._game.notation import move_name, path_name, winner
from holdline_cli._store.guard import check_replaceable
from holdline_cli._store.proof import Claim, write_proof
from holdline_cli._support.arrays import Array
from holdline_cli._support.errors import OptionError
from holdline_cli._support.files import check_writable
from holdline_cli._support.progress import progress
from holdline_cli._support.sheet import Sheet

_NAMES = ("path", "winner", "best_move", "nodes", "proof")


class _Finding(NamedTuple):
    history: History
    mover_wins: bool
    best_move: Move | None
    nodes: int

    @property
    def winner(self) -> str:
        return winner(len(self.history.moves), self.mover_wins)

    @property
    def winning_move(self) -> Move | None:
        return self.best_move if self.mover_wins else None

    @property
    def claim(self) -> Claim:
        opening = None if self.history.moves else self.winning_move
        return Claim(path_name(self.history.moves), self.winner, opening and move_name(opening))


def prove(source: Source, asked: Asked, proof: Path | None, scheduler: str | None) -> Sheet:
    with _open_decider(source, proof, scheduler) as decider:
        with decider.showing_progress():
            move = decider.winning_move(asked.history.position)
        finding = _finding(decider, asked.history, move, decider.nodes)
        if proof:
            _write(decider, [finding], proof)
    return _report([finding], asked.notation, proof)


@contextlib.contextmanager
def proved_openings(
    source: Source, notation: str, proof: Path | None, scheduler: str | None
) -> Iterator[Sheet]:
    """A row for each first line. The work is kept until the block has delivered them."""
    variant, journal = source.variant, Journal(source.variant)
    members = [child for child, _ in likeliest_first(variant.empty_board, variant)]
    waiting = [member for member in members if member not in journal.decisions]
    with _open_decider(source, proof, scheduler) as decider:
        with progress("deciding", len(waiting), "openings") as advance, decider.showing_progress():
            for decision in decider.decide(waiting):
                journal.add(decision)
                advance(1)
        findings = list(_openings(decider, journal.decisions))
        if proof:
            wins = (finding.history.moves[0] for finding in findings if not finding.mover_wins)
            start = _finding(decider, History.empty(variant), next(wins, None), 0)
            _write(decider, [start, *findings], proof)
    yield _report(findings, notation, proof)
    journal.discard()


@contextlib.contextmanager
def _open_decider(source: Source, proof: Path | None, scheduler: str | None) -> Iterator[Decider]:
    if proof:
        check_writable(proof)
        check_replaceable(proof, by="proof")
    source.deadline.restart()
    settings = source.variant, source.deadline, source.threads, source.memory
    if scheduler is None:
        yield Prover(*settings)
        return
    try:
        from holdline_cli._engine.search.cluster import connected
    except ImportError as error:
        raise OptionError(
            "--scheduler needs Dask: install holdline with its `cluster` extra"
        ) from error
    with connected(scheduler, *settings) as cluster:
        yield cluster


def _openings(decider: Decider, decisions: dict[PositionClass, Decision]) -> Iterator[_Finding]:
    """A finding for each first line. A class's nodes are counted with the first of its lines."""
    variant, counted = decider.variant, set()
    for opening in legal_moves(variant.empty_board, variant.max_length):
        history = History.empty(variant).then(opening)
        member, move, nodes = decisions[class_of(history.position)]
        move = move and twin_move(position_of(member), move, history.position, variant.max_length)
        yield _finding(decider, history, move, 0 if member in counted else nodes)
        counted.add(member)


def _finding(decider: Decider, history: History, winning_move: Move | None, nodes: int) -> _Finding:
    position = history.position
    if is_over(position):
        return _Finding(history, decider.wins(FINISHED), None, nodes)
    if is_small(position):
        return _Finding(history, bool(winning_move), decider.exact.best_move(position), nodes)
    best_move = winning_move or most_stubborn(position, decider.variant)
    return _Finding(history, bool(winning_move), best_move, nodes)


def _write(decider: Decider, findings: Sequence[_Finding], proof: Path) -> None:
    with decider.showing_progress():
        strategy = _strategy(decider, findings)
    write_proof(proof, decider.variant, [finding.claim for finding in findings], strategy)


def _strategy(decider: Decider, findings: Sequence[_Finding]) -> Array:
    """The moves found, and then a move after every reply to them."""
    max_length = decider.variant.max_length
    first_rows, won = [], set[PositionClass]()
    for finding in findings:
        position, move = finding.history.position, finding.winning_move
        won |= set(classes_after(after(position, *move) if move else position, max_length))
        if move and finding.history.moves:
            member = class_of(position)
            twin = twin_move(position, move, position_of(member), max_length)
            first_rows.append([*signed(member), *twin])
    later_rows = decider.strategy(sorted(won - {FINISHED}))
    return distinct_classes(np.vstack([*first_rows, later_rows]))


def _report(findings: Sequence[_Finding], notation: str, proof: Path | None) -> Sheet:
    answers: list[Answer] = [
        {
            "path": path_name(finding.history.moves, notation),
            "winner": finding.winner,
            "best_move": finding.best_move and move_name(finding.best_move, notation),
            "nodes": finding.nodes,
            "proof": str(proof) if proof else None,
        }
        for finding in findings
    ]
    return sheet_of(_NAMES, answers)
