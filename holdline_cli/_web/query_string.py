"""Reading a request's query with the command line's own options, so that both say the same."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import click

from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.variant import SETTINGS
from holdline_cli._solver.answer import Wanted
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import quoted


class Query(NamedTuple):
    parsed: ParsedPath
    level: str
    seed: int | None
    budget: Budget
    wanted: Wanted

    def session(self, solver: Solver, budget: Budget) -> Session:
        return Session(solver, self.parsed.position.origin, budget, self.wanted)


class QueryReader:
    """A query may hold the options of `command`. `defaults` are the server's own, as typed."""

    def __init__(self, command: click.Command, defaults: Mapping[str, str | int | None]) -> None:
        self._command = command
        self._defaults = defaults
        self._flags = {str(option.name): option.opts[0] for option in command.params}
        self._recent_options = lru_cache(64)(self._options)  # Click takes as long as a look-up
        self.variant = self.read([]).parsed.position.variant

    def knows(self, name: str) -> bool:
        return name in self._flags

    def read(self, pairs: Sequence[tuple[str, str]]) -> Query:
        paths = [text for name, text in pairs if name == "path"]
        # Click has nothing to say of one path, and the other options seldom change.
        others = (pair for pair in pairs if pair[0] != "path" or len(paths) > 1)
        given = self._recent_options(tuple(others))
        start = GameState.parse(**{name: given[name] for name in SETTINGS})
        parsed = ParsedPath.parse("".join(paths), start, given["notation"])
        wanted = Wanted.LENGTH if given["exact"] else Wanted.CHEAP_LENGTH
        return Query(parsed, given["level"], given["seed"], Budget(given["time_limit"]), wanted)

    def _options(self, pairs: tuple[tuple[str, str], ...]) -> dict[str, Any]:
        """An empty option is left out, except that an empty `max_length` lifts the limit."""
        # Click takes the default of an option that it lets be repeated as a list.
        defaults = {
            name: [value] if name in SETTINGS else value
            for name, value in self._defaults.items()
            if value is not None
        }
        arguments = []
        for name, text in pairs:
            # A misspelt name would otherwise get the answer for another game.
            if not self.knows(name):
                raise OptionError(f"a query takes {', '.join(self._flags)}, not {quoted(name)}")
            if text:
                arguments.append(f"{self._flags[name]}={text}")
            elif name == "max_length":
                defaults.pop(name, None)
            if text and name == "diagram":
                defaults.pop("size", None)  # as it has its own
        try:
            return self._command.make_context(None, arguments, default_map=defaults).params
        except click.UsageError as error:
            raise OptionError(error.format_message()) from error
