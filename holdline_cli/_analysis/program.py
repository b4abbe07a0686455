"""Another person's program, which is asked about positions: a path goes in, and moves come out.

Threads work its pipes, as Windows has no other way to wait for one with a time limit.
"""

import atexit
import contextlib
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import psutil

from holdline_cli._analysis.bots import Word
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
from holdline_cli._support.files import reason
from holdline_cli._support.text import quoted

_EXAMPLE = Move(Dot(0, 0), Dot(1, 1))
_ONE_MOVE = "one move"
_EVERY_MOVE = "the moves with spaces between, or an empty line if the game is over"

_LONGEST_LINE = 100_000  # in bytes. The 11x11 board's first lines take a quarter of that
_MOST_LINES_UNREAD = 100
_DO_NOT_SKIP = "An empty line is a question too: answer it, and do not skip it or stop at it"
# In seconds.
_TO_LEAVE, _TO_LEAVE_IN_HASTE = 2.0, 0.3
_GLANCE = 0.1  # between looks at the budget, and the wait for a line too many


class Listing(NamedTuple):
    """A program's moves for a position, held against the rules."""

    legal: list[Move]  # each as often as it was listed
    illegal: dict[str, IllegalMoveError]  # by name
    missing: list[str]


class Program:
    """The program runs for a `with` block. If it fails to answer, the next question restarts it."""

    def __init__(
        self, command: Word | Sequence[Word], move_time: float, notation: str, budget: Budget
    ) -> None:
        words: Any = command if isinstance(command, list | tuple) else [command]
        if not words or not all(map(_is_word, words)):
            raise OptionError(f"the command is a list of words, not {command!r}")
        if not (isinstance(move_time, int | float) and move_time > 0):
            raise OptionError(f"the move time must be more than 0 seconds, not {move_time!r}")
        self.notation = notation
        self._seconds = move_time
        self._budget = budget
        self._command = list(map(os.fspath, words))
        self._path = ""
        self._answer = ""
        self._child = ChildProcess(self._command)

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
        legal = []
        illegal = {}
        for word in self._ask(position).split():
            if word in named:
                legal.append(named[word])
                continue
            typed = self._move_in(word, _EVERY_MOVE)
            try:
                legal.append(position.play(typed, self.notation).moves[-1])
            except IllegalMoveError as error:
                illegal[typed.moves[0].name(typed.notation)] = error.with_traceback(None)
        listed = set(legal)
        return Listing(legal, illegal, [name for name in named if named[name] not in listed])

    def _check_in_step(self) -> None:
        """Check that the last answer was to the last question, before calling it wrong."""
        with self._naming_the_question():
            self._child.check_in_step(self._answer)

    def check_by_asking_again(self) -> None:
        """Call this before the program's rules are called wrong."""
        with self._naming_the_question():
            self._child.check_by_asking_again(self._path, self._answer, self._seconds, self._budget)

    def _ask(self, position: GameState) -> str:
        if self._child.is_stopped:
            self._child = ChildProcess(self._command)
        self._path = position.path(self.notation)
        with self._naming_the_question():
            self._answer = self._child.ask(self._path, self._seconds, self._budget)
        return self._answer

    def _move_in(self, text: str, wanted: str) -> TypedPath:
        """Parse one move. Number pairs are taken only if a notation says in what order they are."""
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
            question = self._path or "the empty board (an empty line)"
            raise ProgramError(f"asked about {question}, the program {error}") from error


def _is_word(word: object) -> bool:
    return isinstance(word, str | os.PathLike) and "\0" not in os.fspath(word)


class ChildProcess:
    """A running program that answers each line with one line. Any failure to answer stops it."""

    def __init__(self, command: Sequence[str]) -> None:
        self._flood = ""
        self._killed = threading.Event()
        self._questions: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # an empty one ends each
        # A signal raises in the main thread alone, so it cannot cut this start short.
        with ThreadPoolExecutor() as starter:
            starter.submit(self._start, command).result()
        threading.Thread(target=self._write, args=[self._process.stdin], daemon=True).start()
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()

    def _start(self, command: Sequence[str]) -> None:
        name, *arguments = command
        try:
            # In a group of its own, it hears no Ctrl-C, and can be ended with all that it started.
            self._process = subprocess.Popen(
                # Windows would look beside the base interpreter first, and so leave an environment.
                [shutil.which(name) or name, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            cause = f"{reason(error)}. {_how_to_start(name)}"
            raise ProgramError(f"cannot start {quoted(name)}: {cause}") from error
        atexit.register(self.stop, in_haste=True)  # in case a signal comes before `stop` is due

    @property
    def is_stopped(self) -> bool:
        return self._killed.is_set()

    def ask(self, question: str, seconds: float, budget: Budget) -> str:
        """Its answer to a line. Otherwise a `ProgramError` says what it did instead."""
        if line := self._line_after(question, seconds, budget):
            return _text(line)
        # What it has started may keep its output open after its end.
        is_late = line is None and self._process.poll() is None
        status = self.stop(in_haste=True)
        raise ProgramError(
            self._why_late(question, seconds) if is_late else self._why_ended(question, status)
        )

    def check_in_step(self, answer: str) -> None:
        """Raise if it wrote a line too many, since its answers are then to other questions."""
        extra = self._next_line(_GLANCE)
        if extra == b"":
            self._lines.put(extra)  # the end of its output is for the next question to meet
        if extra:
            raise self._out_of_step(answer, extra)

    def check_by_asking_again(
        self, question: str, answer: str, seconds: float, budget: Budget
    ) -> None:
        """A surer check, for the last question. The line too many may take any time to come.

        A program that is in step now writes one more line, and one that is not at least two.
        """
        self.check_in_step(answer)
        asked_at = time.monotonic()
        again = self._line_after(question, seconds, budget)
        if again and self._awaited_line(_GLANCE + 2 * (time.monotonic() - asked_at), budget):
            raise self._out_of_step(answer, again)

    def _out_of_step(self, answer: str, extra: bytes) -> ProgramError:
        self.stop(in_haste=True)
        return ProgramError(
            f"{self._flood or 'wrote too many lines'}: {quoted(answer)}, and then "
            f"{quoted(_text(extra))}. Write one line for each question, and anything else to "
            "standard error"
        )

    def stop(self, in_haste: bool = False) -> int | None:
        """End its input, and soon kill what is left. Gives its exit status, if it ended itself."""
        if self.is_stopped:
            return None
        family = []
        try:
            with contextlib.suppress(psutil.Error):
                family = psutil.Process(self._process.pid).children(recursive=True)
            self._questions.put(b"")
            return self._process.wait(_TO_LEAVE_IN_HASTE if in_haste else _TO_LEAVE)
        except subprocess.TimeoutExpired:
            return None
        finally:
            self._kill(family)

    def _kill(self, family: list[psutil.Process]) -> None:
        if sys.platform != "win32":  # this also finds those whose parent has died
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        for member in family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        self._process.wait()
        self._killed.set()
        atexit.unregister(self.stop)

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # the reader finds out if it has died
            for question in iter(self._questions.get, b""):
                pipe.write(question)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._flood and (line := pipe.readline(_LONGEST_LINE)):
                if len(line) == _LONGEST_LINE:
                    self._flood = f"flooded its output, with a line of {_LONGEST_LINE:,} bytes"
                elif self._lines.qsize() == _MOST_LINES_UNREAD:
                    self._flood = "flooded its output with lines"
                else:
                    self._lines.put(line)
            self._lines.put(b"")
            self._killed.wait()  # as a pipe that closed under it would be a second fault

    def _line_after(self, question: str, seconds: float, budget: Budget) -> bytes | None:
        self._questions.put(f"{question}\n".encode())
        return self._awaited_line(seconds, budget)

    def _awaited_line(self, seconds: float, budget: Budget) -> bytes | None:
        give_up = time.monotonic() + seconds
        line = None
        while line is None and (left := give_up - time.monotonic()) > 0:
            budget.check_cancelled()
            line = self._next_line(min(left, _GLANCE))
        return line

    def _next_line(self, seconds: float) -> bytes | None:
        try:
            return self._lines.get(timeout=seconds)
        except queue.Empty:
            return None

    def _why_late(self, question: str, seconds: float) -> str:
        """Explain a late answer. Stop the program first, as that makes it flush its output."""
        if line := self._next_line(_GLANCE):
            return (
                f"held back {quoted(_text(line))} for over {seconds:g} s. End each answer with a "
                "line break and flush it, or if it needs longer, allow more with --move-time"
            )
        advice = "Write and flush one line for each question" if question else _DO_NOT_SKIP
        return f"stayed silent for {seconds:g} s. {advice}, or allow more with --move-time"

    def _why_ended(self, question: str, status: int | None) -> str:
        if self._flood:
            return self._flood
        if status is None:
            return "closed its output without an answer"
        if status < 0:
            return f"died of signal {-status} ({signal.strsignal(-status)}) without an answer"
        ended = f"exited with status {status} without an answer"
        advice = "Keep reading questions until the input ends" if question else _DO_NOT_SKIP
        return f"{ended}. {advice}" if status == 0 else ended


def _how_to_start(name: str) -> str:
    if Path(name).name == name and os.path.isfile(name):  # noqa: PTH113  (Path raises if it is long)
        return (
            f"A program in this folder needs ./ in front, as in `./{name}`, and a script its "
            "interpreter, as in `python mine.py`"
        )
    return (
        "Give the command word by word, and a script after its interpreter: `./bot`, "
        "`python mine.py`, `sh bot.sh`"
    )


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", "backslashreplace").strip()
