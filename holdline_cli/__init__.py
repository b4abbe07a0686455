"""An exact solver for Sid Sackson's pencil game Hold That Line.

The public API is the names in `__all__`, and the module `openspiel`. Every module whose name starts
with `_` is private.
"""

from typing import TYPE_CHECKING

from holdline_cli._support.errors import (
    FileError,
    HoldlineError,
    IllegalMoveError,
    LimitError,
    OptionError,
    PathError,
    UnreadablePathError,
)
from holdline_cli._support.version import VERSION as __version__

__all__ = [
    "BestMove",
    "Board",
    "FileError",
    "Game",
    "HoldlineError",
    "IllegalMoveError",
    "LimitError",
    "OptionError",
    "Outcome",
    "PathError",
    "Position",
    "UnreadablePathError",
    "__version__",
]

if TYPE_CHECKING:
    from holdline_cli._api import BestMove, Board, Game, Outcome, Position
else:

    def __getattr__(name: str) -> object:
        """Load the API on first use, as the command line has no need of it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from holdline_cli import _api

        return getattr(_api, name)
