"""A program that is asked about positions: a path goes in, and moves come out."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Dot, Move
from holdline_cli._game.parsing import TypedPath, parse_path
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import (
    IllegalMoveError,
    OptionError,
    ProgramError,
    UnreadablePathError,
)
from holdline_cli._support.text import quoted

SECONDS_TO_MOVE = 10

Word = str | os.PathLike[str]
_EXAMPLE = Move(Dot(0, 0), Dot(1, 1))
_ONE_MOVE = "one move"
_EVERY_MOVE = "the moves with spaces between, or an empty line if the game is over"


class Listing(NamedTuple):
    """A program's moves for a position, held against the rules."""

    legal: list[Move]  # each as often as it was listed
    illegal: dict[str, str]  # by name, each with its fault
    missing: list[str]


class Contestant:
    """It runs for a `with` block. If it fails to answer, the next question starts it anew."""

    def __init__(
        self, command: Word | Sequence[Word], move_time: float, notation: str, budget: Budget
    ) -> None:
        words: Any = command if isinstance(command, list | tuple) else [command]
        if not words or not all(map(_is_word, words)):
            raise OptionError(f"the command is a list of words, not {command!r}")
        if not (isinstance(move_time, int | float) and move_time > 0):
            raise OptionError(f"the move time must be more than 0 seconds, not {move_time!r}")
        self.notation, self._seconds, self._budget = notation, move_time, budget
        self._command, self._path, self._answer = list(map(os.fspath, words)), "", ""
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._child.stop(in_haste=error is not None or self._budget.is_cancelled)

    def move(self, position: GameState) -> GameState:
        """The position after its move. An illegal one raises."""
        typed = self._move_in(self._ask(position), _ONE_MOVE)
        try:
            return position.play(typed, self.notation)
        except IllegalMoveError:
            self._check_in_step()
            raise

    def listed_moves(self, position: GameState) -> Listing:
        named = {move.name(self.notation): move for move in position.legal_moves}
        legal, illegal = [], {}
        for word in self._ask(position).split():
            if word in named:
                legal.append(named[word])
                continue
            typed = self._move_in(word, _EVERY_MOVE)
            try:
                legal.append(position.play(typed, self.notation).moves[-1])
            except IllegalMoveError as error:
                illegal[typed.moves[0].name(typed.notation)] = str(error)
        listed = set(legal)
        return Listing(legal, illegal, [name for name in named if named[name] not in listed])

    def _check_in_step(self) -> None:
        """Call this before an answer is called wrong, as it may be that to another question."""
        with self._naming_the_question():
            self._child.check_in_step(self._answer)

    def check_by_asking_again(self) -> None:
        """Call this before the program's rules are called wrong."""
        with self._naming_the_question():
            self._child.check_by_asking_again(self._path, self._answer, self._seconds, self._budget)

    def _start(self) -> None:
        from holdline_cli._support.child_process import ChildProcess

        self._child = ChildProcess(self._command)

    def _ask(self, position: GameState) -> str:
        if self._child.is_stopped:
            self._start()
        self._path = position.path(self.notation)
        with self._naming_the_question():
            self._answer = self._child.ask(self._path, self._seconds, self._budget)
        return self._answer

    def _move_in(self, text: str, wanted: str) -> TypedPath:
        """Pairs need a notation, which says in what order they are."""
        with contextlib.suppress(UnreadablePathError):
            typed = parse_path(text)
            is_doubtful = typed.doubt or (typed.in_pairs and self.notation == "a1")
            if len(typed.moves) == 1 and not is_doubtful:
                return typed
        self._check_in_step()
        self._child.stop(in_haste=True)  # as its real answer may be still to come
        example = _EXAMPLE.name(self.notation)
        advice = f"Write {wanted}, and anything else to standard error"
        if self.notation == "a1" and "(" in text:
            advice += ". For pairs of numbers, add --notation"
        written = f"{quoted(text)}, which is" if text else "an empty line, and"
        with self._naming_the_question():
            raise ProgramError(f"wrote {written} not a move such as {example}. {advice}")

    @contextlib.contextmanager
    def _naming_the_question(self) -> Iterator[None]:
        try:
            yield
        except ProgramError as error:
            asked = self._path or "the empty board (an empty line)"
            raise ProgramError(f"asked about {asked}, the program {error}") from error


def _is_word(word: object) -> bool:
    return isinstance(word, str | os.PathLike) and "\0" not in os.fspath(word)
