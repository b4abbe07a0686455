"""`strategy`: the smallest playbook that can be found, with a move wherever the winner is to move.

A playbook is a tree, and its size depends only on the classes in it. It is found by branch and
bound. A first pass takes the solver's best move at every turn. Each later pass tries more of the
winning moves, and gives one up as soon as it cannot beat the best so far. A pass that has tried
them all has found the smallest.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from holdline_cli._analysis.report import Report, columns_of, with_game
from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.notation import Move, Player
from holdline_cli._game.variant import Variant
from holdline_cli._render.phrases import goal_of, state_of
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._solver.answer import Answer, Wanted, raise_if_unsettled
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, HoldlineError, LimitError, OptionError
from holdline_cli._support.listener import Advance, Listener
from holdline_cli._support.text import counted

if TYPE_CHECKING:
    from holdline_cli._render.canvas import Page

_WIDTHS = (2, 4, None)  # how many of the winning moves each later pass tries at a turn
# A limit on work, unlike one on time, gives the same playbook on every run.
_MOST_POSITIONS_TO_IMPROVE = 150_000
_MEMORY_PER_CLASS = 1000
_NO_BOUND = 10**200
_OVERTIME = 0.1  # of the time limit, for the lengths in the rows
_MOST_ROWS_UNCONFIRMED = 100_000
_MOST_BOARDS_DRAWN = 2000


class Step(NamedTuple):
    position: GameState
    move: Move
    moves_left: int | None  # in the position, with perfect play


class Playbook(NamedTuple):
    start: GameState
    winner: Player
    rows: int
    is_least: bool  # no playbook from there has fewer rows
    choices: dict[Hashable, tuple[Hashable, int | None]]  # by class: the next, and `moves_left`
    why_inexact: HoldlineError | None = None  # if a `moves_left` is missing that was asked for

    def steps(self) -> Iterator[Step]:
        """The rows, depth first."""
        is_turn = self.start.to_move == self.winner
        for position in [self.start] if is_turn else _turns_after(self.start):
            key, moves_left = self.choices[position.class_key]
            after = next(each for each in position.children() if each.class_key == key)
            yield Step(position, after.moves[-1], moves_left)
            yield from self._replace(start=after).steps()


def strategy(
    session: Session, parsed: ParsedPath, *, yes: bool = False, plot: Path | None = None
) -> Report:
    if plot:
        session.prepare_picture(plot)
    book = find_playbook(session.solver, parsed.position, session.budget, session.wanted)
    if book.rows > _MOST_ROWS_UNCONFIRMED and not yes:
        raise OptionError(f"this playbook has {book.rows:,} rows: add --yes if you mean it")
    notation = parsed.notation
    if plot:
        _draw(book, notation, plot, session.listener)
    rows = ((at.path(notation), move.name(notation), left) for at, move, left in book.steps())
    columns = columns_of(("path", "move", "moves_left"))
    sheet = Sheet(columns, rows, outline=_outline(book, notation))
    report = Report(with_game(sheet, book.start))
    if why := book.why_inexact:
        report.deferred_error = type(why)(f"some rows have no `moves_left`, because {why}")
    shows_outline = session.output is not None and session.writes_text and not session.output.file
    if book.start.is_over:
        report.warnings.append(state_of(book.start))
    elif not shows_outline:
        report.warnings.append(f"This is {_title(book)}.{_rule(book)}")
    return report


# ---- Showing a playbook


def _title(book: Playbook) -> str:
    which = "the smallest playbook" if book.is_least else "a playbook"
    return f"{which} for {book.winner}, in {counted(book.rows, 'row')}"


def _rule(book: Playbook) -> str:
    """A sentence that sums up the playbook of 4x4, or nothing for any other."""
    if book.start != GameState.start(Variant(4, 4)):
        return ""
    return (
        " The rule: if you can draw a line after which every reply ends the game, draw it. "
        "Otherwise mirror your opponent's line in the diagonal a4-d1."
    )


def _outline(book: Playbook, notation: str) -> Iterator[str]:
    start = book.start
    title = _title(book)
    board = f" from {start.diagram}" if start.diagram else ""
    yield f"{f'After {start.path(notation)}' if start.moves else start.variant}{board}: {title}."
    if start.variant.misere:
        yield f"A line that is not listed ends the game, and loses it.{_rule(book)}"
    yield ""
    for position, move, _ in book.steps():
        later = len(position.moves) - len(start.moves)
        cue = f"if {position.moves[-1].name(notation)}, play" if later else "play"
        yield f"{'    ' * (later // 2)}{cue} {move.name(notation)}"


def _draw(book: Playbook, notation: str, plot: Path, listener: Listener) -> None:
    if book.rows > _MOST_BOARDS_DRAWN:
        raise OptionError(
            f"this playbook has {book.rows:,} rows, and --plot draws at most {_MOST_BOARDS_DRAWN:,}"
        )
    from holdline_cli._render.canvas import save_pages

    save_pages(playbook_pages(book, notation), plot, listener)


def playbook_pages(book: Playbook, notation: str) -> "list[Page]":
    from holdline_cli._render.canvas import with_page_numbers
    from holdline_cli._render.handouts import PrintedBoard, board_pages

    boards = []
    numbers: dict[tuple[Move, ...], int] = {}  # of the boards, by the path after their move
    for number, (position, move, _) in enumerate(book.steps(), 1):
        numbers[(*position.moves, move)] = number
        is_reply = position != book.start
        title = f"{number}."
        if is_reply:
            earlier = numbers.get(position.moves[:-1])
            cue = f"After {earlier}, if" if earlier else "If"
            title += f" {cue} {position.moves[-1].name(notation)},"
        caption = f"{'play' if is_reply else 'Play'} {move.name(notation)}."
        boards.append(PrintedBoard(position, title, caption, move, is_reply))
    variant = book.start.variant
    key = f"{goal_of(variant)} The dashed line is your opponent’s, and the arrow is your answer.\n"
    if variant.misere:
        key += "A line that has no board here ends the game, and you win."
    across = 4 if max(variant.width, variant.height) <= 6 and notation == "a1" else 3
    heading = f"{variant.title}: {_title(book)}"
    return with_page_numbers(board_pages(heading, key, boards, across, across + 1, notation))


# ---- Finding a playbook


def find_playbook(solver: Solver, start: GameState, budget: Budget, wanted: Wanted) -> Playbook:
    """Where lengths have to be searched for, a playbook from the winners alone is found first.

    It is the fallback if time runs out. With the lengths, the result is the same as from a table.
    """
    known_at_once = solver.most_dots_with_length(start, budget, Wanted.WINNER)
    searched_for = solver.most_dots_with_length(start, budget, wanted)
    needs_lengths = known_at_once < start.dots_in_reach <= searched_for
    with budget.progress("planning", None, "positions") as advance:
        answer = solver.answer(start, budget, Wanted.WINNER)
        raise_if_unsettled([answer])
        assert answer.winner
        new_planner = partial(_Planner, solver, start, answer.winner, budget, advance)
        planner = new_planner(Wanted.WINNER)
        is_least = not needs_lengths and planner.improve()
        if needs_lengths:
            try:
                planner = new_planner(wanted)
                is_least = planner.improve()
            except LimitError as error:
                budget.listener.say(f"There may be a smaller playbook, but {error}.")
    return planner.playbook(is_least, wanted)


def _turns_after(position: GameState) -> list[GameState]:
    return [child for child in position.children() if not child.is_over]


@dataclass(eq=False, slots=True)
class _WinnerTurn:
    """A class in which the winner is to move."""

    position: GameState
    choice: "_LoserTurn | None" = None  # the best so far
    wins: "list[_LoserTurn] | None" = None  # all that there are, the most promising first
    rows: int = _NO_BOUND  # an upper bound: the rows with `choice`
    floor: int = 1  # a lower bound, for the current pass

    @property
    def chosen(self) -> "_LoserTurn":
        assert self.choice, "the first pass chooses a move at every turn that it meets"
        return self.choice


@dataclass(eq=False, slots=True)
class _LoserTurn:
    """A class in which the loser is to move."""

    position: GameState
    turns: Counter[_WinnerTurn] | None = None


class _WorkSpentError(Exception):
    """The later passes have had their share."""


class _Planner:
    """The constructor runs the first pass, and `improve` the later ones."""

    def __init__(
        self,
        solver: Solver,
        start: GameState,
        winner: Player,
        budget: Budget,
        advance: Advance,
        wanted: Wanted,
    ) -> None:
        self._wanted = wanted
        self._solver = solver
        self._winner = winner
        self._budget = budget
        self._advance = advance
        self._winner_turns: dict[Hashable, _WinnerTurn] = {}
        self._loser_turns: dict[Hashable, _LoserTurn] = {}
        self._check_room = solver.resources.room_for(_MEMORY_PER_CLASS)
        self._width: int | None = 0
        self._positions_left = math.inf
        self._knows_every_win = True
        self._root = _LoserTurn(
            start, Counter([self._winner_turn(start)]) if start.to_move == winner else None
        )
        try:
            self._fewest_after(self._root, _NO_BOUND)
        except LimitError as error:
            turns = self._winner_turns.values()
            rows = max([len(turns), *(turn.floor for turn in turns)])
            so_far = f"the playbook had reached {counted(rows, 'row')}"
            raise LimitError(f"{so_far} when {error}") from error

    def playbook(self, is_least: bool, wanted: Wanted) -> Playbook:
        """The best that has been found, with the lengths that are wanted."""
        sizes: dict[_WinnerTurn, int] = {}
        rows = self._size_after(self._root, sizes)
        # Improving may have taken all the time, and most of the lengths are known by now.
        budget = self._budget.renewed(at_most=_OVERTIME * self._budget.seconds)
        answers = self._solver.answers([turn.position for turn in sizes], budget, wanted)
        choices = {
            turn.position.class_key: (turn.chosen.position.class_key, answer.moves_left)
            for turn, answer in zip(sizes, answers, strict=True)
        }
        stopped = (each.why_unsettled for each in answers if each.why_unsettled)
        why_inexact = next(stopped, None) if wanted is Wanted.LENGTH else None
        return Playbook(self._root.position, self._winner, rows, is_least, choices, why_inexact)

    def improve(self) -> bool:
        """Run the later passes. Gives whether every winning move was tried."""
        self._positions_left = _MOST_POSITIONS_TO_IMPROVE
        try:
            for self._width in _WIDTHS:
                for turn in self._winner_turns.values():
                    turn.floor = 1
                self._fewest_after(self._root, _NO_BOUND)
        except _WorkSpentError:
            return False
        except LimitError as error:
            self._budget.listener.say(f"There may be a smaller playbook, but {error}.")
            return False
        return self._knows_every_win

    def _lower_rows(self, turn: _WinnerTurn, bound: int) -> None:
        """Raise a turn's floor until it meets its rows, or the bound."""
        if turn.floor >= min(bound, turn.rows):
            return
        for after in self._candidates(turn):
            to_beat = min(bound, turn.rows)
            if (rows := 1 + self._fewest_after(after, to_beat - 1)) < to_beat:
                turn.rows, turn.choice = rows, after
        turn.floor = min(bound, turn.rows)

    def _fewest_after(self, after: _LoserTurn, bound: int) -> int:
        """The fewest rows after a move if that is below the bound, and otherwise at least that."""
        turns = self._turns_of(after)
        for turn, times in turns.items():
            if (spare := bound - _floor_of(turns)) <= 0:
                break
            self._lower_rows(turn, turn.floor + (spare + times - 1) // times)
        return _floor_of(turns)

    def _candidates(self, turn: _WinnerTurn) -> list[_LoserTurn]:
        if self._width == 0:
            move = self._solver.best_move(turn.position, self._budget, self._wanted)
            return [self._loser_turn(turn.position.after(move))] if move else []
        if turn.wins is None:
            turn.wins = self._wins(turn.position)
        return list(dict.fromkeys(filter(None, [turn.choice, *turn.wins[: self._width]])))

    def _wins(self, position: GameState) -> list[_LoserTurn]:
        options = list(dict.fromkeys(map(self._loser_turn, self._charge(position.children()))))
        children = [after.position for after in options]
        found = self._solver.answers(children, self._budget, self._wanted)
        raise_if_unsettled(found, by=LimitError)
        self._knows_every_win &= all(answer.winner for answer in found)
        wins = {
            after: answer
            for after, answer in zip(options, found, strict=True)
            if answer.winner == self._winner
        }
        return sorted(wins, key=lambda after: _estimated_size(after.position, wins[after]))

    def _turns_of(self, after: _LoserTurn) -> Counter[_WinnerTurn]:
        if after.turns is None:
            children = self._charge(after.position.children())
            # So a file that is wrong cannot give a playbook that loses.
            for end in (each for each in [after.position, *children] if each.is_over):
                if end.winner != self._winner:
                    raise FileError(f"the answers are wrong, as {end.path()} shows: run `verify`")
            after.turns = Counter(self._winner_turn(each) for each in children if not each.is_over)
        return after.turns

    def _size_after(self, after: _LoserTurn, sizes: dict[_WinnerTurn, int]) -> int:
        """Counted anew, as later turns may have shrunk since an earlier one was chosen."""
        turns = self._turns_of(after)
        for turn in turns:
            if turn not in sizes:
                sizes[turn] = 1 + self._size_after(turn.chosen, sizes)
        return sum(times * sizes[turn] for turn, times in turns.items())

    def _winner_turn(self, position: GameState) -> _WinnerTurn:
        return self._winner_turns.setdefault(position.class_key, _WinnerTurn(position))

    def _loser_turn(self, position: GameState) -> _LoserTurn:
        return self._loser_turns.setdefault(position.class_key, _LoserTurn(position))

    def _charge(self, positions: list[GameState]) -> list[GameState]:
        self._budget.check()
        self._check_room(len(self._winner_turns) + len(self._loser_turns))
        self._advance(len(positions))
        self._positions_left -= len(positions)
        if self._positions_left < 0:
            raise _WorkSpentError
        return positions


def _floor_of(turns: Counter[_WinnerTurn]) -> int:
    return sum(times * turn.floor for turn, times in turns.items())


def _estimated_size(position: GameState, answer: Answer) -> int:
    """A short game with few replies is likely to have a small playbook."""
    length = position.dots_in_reach if answer.moves_left is None else answer.moves_left
    return length + len(position.legal_moves)
