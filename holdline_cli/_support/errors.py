"""The errors that a user can cause, each with the exit status that reports it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class HoldlineError(Exception):
    """The base of every error here. Its message names the cause and is fit to show."""

    exit_status = 1


class FileError(HoldlineError):
    """A file is missing, damaged, for other rules or cannot be written, or it failed a check."""


class NotCoveredError(FileError):
    """A proof was asked about a position that its strategy never meets."""


class NowhereToWriteError(FileError):
    """Neither the home folder nor a temporary one takes a table."""


class ProgramError(HoldlineError):
    """Another person's program does not start, or does not answer as it should."""


class OptionError(HoldlineError, ValueError):
    """A size, a rule or another option makes no sense."""

    exit_status = 2


class PathError(HoldlineError, ValueError):
    """A path cannot be answered."""

    exit_status = 2


class UnreadablePathError(PathError):
    """The text is not a path, or it could mean two different positions."""


class PairOrderError(UnreadablePathError):
    """The path is in number pairs, and on this board their order matters."""


class IllegalMoveError(PathError):
    """A move breaks the rules. `move_number` counts from 1."""

    def __init__(self, message: str, move_number: int, rule: str = "") -> None:
        super().__init__(message, move_number)
        self.move_number = move_number
        self.rule = rule  # the same for all moves that are wrong in the same way

    def __str__(self) -> str:
        return str(self.args[0])


class LimitError(HoldlineError):
    """The time limit or the memory limit came before the answer.

    From a method that gives a data frame, `partial` may hold it, with the unsettled cells missing.
    """

    exit_status = 3
    partial: "pd.DataFrame | None" = None


class CancelledError(HoldlineError):
    """The caller no longer wants the answer, as after Ctrl-C."""

    exit_status = 130
