"""What a search offers, whether it runs on this machine or on a cluster."""

import json
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from holdline_cli._engine.search.bounds import (
    ANY_LENGTH,
    NOTHING_KNOWN,
    OPEN,
    SUCCEEDS,
    finished_entry,
    free_dots,
    goal_of,
    result_of,
)
from holdline_cli._engine.search.depth_first import SmallSearch
from holdline_cli._engine.search.forms import new_forms
from holdline_cli._engine.search.proof_rows import distinct_classes
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    CanonicalPosition,
    bitboard_of,
    class_of,
    classes_after,
    equivalent_move,
)
from holdline_cli._game.bitboard.layout import bit_move_of, longest_line, move_of
from holdline_cli._game.bitboard.ordering import likeliest_first, mirror_wins_first
from holdline_cli._game.bitboard.regions import is_lost_by_mirroring
from holdline_cli._game.bitboard.rules import Bitboard, BitMove, mover_wins
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, HoldlineError, LimitError
from holdline_cli._support.journal import Journal
from holdline_cli._support.text import counted

_LONG_SEARCH_FROM_DOTS = 37  # with fewer in reach, a length or a proof takes seconds at the most


class Decision(NamedTuple):
    """The winning move in a canonical position, if there is one."""

    canonical: CanonicalPosition
    winning_move: BitMove | None
    nodes: int


class Search(ABC):
    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.grid = variant.grid
        self._forms = new_forms(variant)
        self._small = SmallSearch(self.grid, self._forms)

    @property
    def most_dots_while_small(self) -> int:
        return self._small.most_free_dots

    def is_small(self, position: GameState) -> bool:
        """Whether its length and its best moves are found at once, whatever the budget."""
        return position.dots_in_reach <= self.most_dots_while_small

    def mover_wins(self, position: GameState, budget: Budget) -> bool:
        if position.awaits_first_line:
            return self.winning_move(position, budget) is not None
        return self.succeeds(class_of(self.grid, position.bitboard), ANY_LENGTH, budget)

    def winning_move(self, position: GameState, budget: Budget) -> Move | None:
        """The first move in a fixed order that wins, so that it is the same on every run."""
        move = self._winning_move(position.bitboard, budget)
        return move and move_of(self.grid, move)

    def winning_move_for_proof(self, position: GameState, budget: Budget) -> Move | None:
        """The same, in an order that gives a mirror strategy no head start."""
        self._warn_if_mirror_is_no_help(position, "a proof file", budget)
        move = self._first_win(likeliest_first(position.bitboard, self.variant), budget)
        return move and move_of(self.grid, move)

    def moves_left(self, position: GameState, budget: Budget) -> int:
        self._warn_if_mirror_is_no_help(position, "a length", budget)
        if position.awaits_first_line:
            return self.best_move(position, budget)[1]
        return self._length(class_of(self.grid, position.bitboard), budget)

    def best_move(self, position: GameState, budget: Budget) -> tuple[Move, int]:
        """The move that a table would give, and the `moves_left` before it.

        The game must not be over. One move's length is found, and the others are only asked whether
        they beat it.
        """
        self._warn_if_mirror_is_no_help(position, "a length", budget)
        options = likeliest_first(position.bitboard, self.variant)
        win = next((child for child in options if self._is_lost(child, budget)), None)
        # A better win is two moves shorter, and a better loss two moves longer.
        best, better = (list(options)[-1], +2) if win is None else (win, -2)
        left = self._length(best, budget)
        for child, moves in options.items():
            wins_a_tie = moves[0] < options[best][0]
            to_match = left if wins_a_tie else left + better
            if child != best and self._is_as_good(child, to_match, budget):
                best, left = child, self._length(child, budget)
        return move_of(self.grid, options[best][0]), left + 1

    def best_moves(self, position: GameState, moves_left: int, budget: Budget) -> list[Move]:
        """Every move that achieves the position's `moves_left`, in the order of their names."""
        options = likeliest_first(position.bitboard, self.variant).items()
        best = (own for child, own in options if self._is_as_good(child, moves_left - 1, budget))
        return sorted(move_of(self.grid, move) for own in best for move in own)

    def succeeds(self, canonical: CanonicalPosition, within: int, budget: Budget) -> bool:
        """The one question that is searched, for the player to move. `bounds.py` explains it."""
        misere = self.variant.misere
        known = finished_entry(misere) if canonical == FINISHED else NOTHING_KNOWN
        if (result := result_of(known, goal_of(within, misere))) != OPEN:
            return result == SUCCEEDS
        if within != ANY_LENGTH and free_dots(canonical) <= self.most_dots_while_small:
            return self._small.succeeds(canonical, within)
        return self._search(canonical, within, budget)

    def proof_rows(self, winning_moves: Mapping[GameState, Move | None], budget: Budget) -> Array:
        """The strategy from decided positions on: their moves, then one after every reply."""
        longest = longest_line(self.variant)
        first_rows = []
        won: set[CanonicalPosition] = set()
        for position, move in winning_moves.items():
            lost = position.after(move) if move else position
            won |= set(classes_after(self.grid, lost.bitboard, longest))
            if move and not position.awaits_first_line:
                canonical = class_of(self.grid, position.bitboard)
                played = bit_move_of(self.grid, move)
                equivalent = equivalent_move(
                    self.grid, position.bitboard, played, bitboard_of(canonical), longest
                )
                first_rows.append([*self.grid.limbs_of(canonical), *equivalent])
        later_rows = self.strategy(sorted(won - {FINISHED}), budget)
        return distinct_classes(self.grid, np.vstack([*first_rows, later_rows]))

    @abstractmethod
    def decide(self, classes: Sequence[CanonicalPosition], budget: Budget) -> Generator[Decision]:
        """A decision for each class, in any order. What stops the work is raised."""

    @abstractmethod
    def strategy(self, won: Sequence[CanonicalPosition], budget: Budget) -> Array:
        """Rows of the limbs of a class and its move's two dots, in the order of a proof."""

    @abstractmethod
    def _search(self, canonical: CanonicalPosition, within: int, budget: Budget) -> bool:
        """Whether the player to move succeeds, in a game that is not over."""

    def _winning_move(self, position: Bitboard, budget: Budget) -> BitMove | None:
        return self._first_win(mirror_wins_first(position, self.variant), budget)

    def _first_win(
        self, options: Mapping[CanonicalPosition, list[BitMove]], budget: Budget
    ) -> BitMove | None:
        lost = (child for child in options if not self.succeeds(child, ANY_LENGTH, budget))
        return next((options[child][0] for child in lost), None)

    def _warn_if_mirror_is_no_help(self, position: GameState, wanted: str, budget: Budget) -> None:
        """Whoever has had the winner of a large board at once would expect the rest as soon."""
        if self.variant.misere or position.dots_in_reach < _LONG_SEARCH_FROM_DOTS:
            return
        likeliest = next(iter(mirror_wins_first(position.bitboard, self.variant)))
        positions = position.bitboard, bitboard_of(likeliest)
        if any(is_lost_by_mirroring(self.grid, each) for each in positions):
            budget.listener.say_once(
                f"A mirror strategy tells the winner at once, but {wanted} still needs a search, "
                "which may be long."
            )

    def _is_lost(self, canonical: CanonicalPosition, budget: Budget) -> bool:
        """Whether the player to move loses. Asked as a length, a small class spends no budget."""
        return not self.succeeds(canonical, free_dots(canonical), budget)

    def _length(self, canonical: CanonicalPosition, budget: Budget) -> int:
        """Iterative deepening, over the lengths of the winner's parity."""
        wins = not self._is_lost(canonical, budget)
        misere = self.variant.misere
        lengths = (n for n in range(free_dots(canonical) + 1) if mover_wins(n, misere) == wins)
        return next(left for left in lengths if self.succeeds(canonical, left, budget) == wins)

    def _is_as_good(self, child: CanonicalPosition, left: int, budget: Budget) -> bool:
        """Whether a move to `child` is at least as good as one that leaves so many moves.

        To match a win, it must win within as many. To match a loss, it must not lose any sooner.
        """
        is_loss = mover_wins(left, self.variant.misere)
        return not self.succeeds(child, left - 2 if is_loss else left, budget)


class Opening(NamedTuple):
    """The position after a first line. Of several in one class, only the first has `nodes`."""

    position: GameState
    winning_move: Move | None
    nodes: int


def decide_openings(
    search: Search, start: GameState, journal: Journal, budget: Budget
) -> tuple[list[Opening], HoldlineError | None]:
    """The openings that are decided, and what stopped the work if any is not."""
    stopped_by = None
    decisions = {decision.canonical: decision for decision in map(_decision, journal.entries())}
    if decisions:
        done = counted(len(decisions), "distinct opening")
        budget.listener.say(f"Resuming from {journal.path}, with {done} decided.")
    classes = likeliest_first(start.bitboard, search.variant)
    try:
        with budget.searching():
            for decision in search.decide([m for m in classes if m not in decisions], budget):
                decisions[decision.canonical] = decision
                journal.add(json.dumps(decision).encode(), budget.listener)
    except (LimitError, CancelledError) as error:
        stopped_by = error
    return _openings(start, decisions), stopped_by


def _decision(entry: bytes) -> Decision:
    words, move, nodes = json.loads(entry)
    return Decision(CanonicalPosition(*words), move and BitMove(*move), nodes)


def _openings(start: GameState, decisions: dict[CanonicalPosition, Decision]) -> list[Opening]:
    openings = []
    seen = set()
    grid = start.variant.grid
    longest = longest_line(start.variant)
    for position in start.children():
        if decision := decisions.get(class_of(grid, position.bitboard)):
            canonical, move, nodes = decision
            equivalent = move and equivalent_move(
                grid, bitboard_of(canonical), move, position.bitboard, longest
            )
            winning_move = equivalent and move_of(grid, equivalent)
            openings.append(Opening(position, winning_move, 0 if canonical in seen else nodes))
            seen.add(canonical)
    return openings
