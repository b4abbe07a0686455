"""Deciding every opening, with a journal from which a long run can resume, on a cluster too."""

import json
from typing import NamedTuple

from holdline_cli._engine.search.base import Decision, Search
from holdline_cli._game.bitboard.classes import PositionClass, bitboard_of, class_of, twin_move
from holdline_cli._game.bitboard.layout import longest_line, move_of
from holdline_cli._game.bitboard.ordering import likeliest_first
from holdline_cli._game.bitboard.rules import BitMove
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, HoldlineError, LimitError
from holdline_cli._support.journal import Journal
from holdline_cli._support.text import counted


class Opening(NamedTuple):
    """The position after a first line. A class's nodes are counted with the first of its lines."""

    position: GameState
    winning_move: Move | None
    nodes: int


def decide_openings(
    search: Search, start: GameState, journal: Journal, budget: Budget
) -> tuple[list[Opening], HoldlineError | None]:
    """The openings that are decided, and what stopped the work if any is not."""
    stopped_by = None
    decisions = {decision.member: decision for decision in map(_decision, journal.entries())}
    if decisions:
        done = counted(len(decisions), "distinct opening")
        budget.listener.say(f"Resuming from {journal.path}, with {done} decided.")
    members = likeliest_first(start.bitboard, search.variant)
    try:
        with budget.searching():
            for decision in search.decide([m for m in members if m not in decisions], budget):
                decisions[decision.member] = decision
                journal.add(json.dumps(decision).encode(), budget.listener)
    except (LimitError, CancelledError) as error:
        stopped_by = error
    return _openings(start, decisions), stopped_by


def _decision(entry: bytes) -> Decision:
    words, move, nodes = json.loads(entry)
    return Decision(PositionClass(*words), move and BitMove(*move), nodes)


def _openings(start: GameState, decisions: dict[PositionClass, Decision]) -> list[Opening]:
    openings, seen, grid, longest = [], set(), start.variant.grid, longest_line(start.variant)
    for position in start.children():
        if decision := decisions.get(class_of(grid, position.bitboard)):
            member, move, nodes = decision
            twin = move and twin_move(grid, bitboard_of(member), move, position.bitboard, longest)
            openings.append(
                Opening(position, twin and move_of(grid, twin), 0 if member in seen else nodes)
            )
            seen.add(member)
    return openings
