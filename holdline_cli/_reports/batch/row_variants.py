"""Each row's own game, from the columns `size`, `rules`, `max_length` and `diagram`."""

import contextlib
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import Any

from holdline_cli._game.diagram_text import (
    DIAGRAM,
    EXAMPLE_DIAGRAM,
    LONGEST_DIAGRAM,
    is_like_diagram,
)
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import LONGEST_SIDE
from holdline_cli._game.variant import RULES, SETTINGS, Variant
from holdline_cli._solver.solver import Solver, recent_solvers
from holdline_cli._support.budget import Budget
from holdline_cli._support.cells import cell_text
from holdline_cli._support.column_names import folded, option_for
from holdline_cli._support.errors import OptionError
from holdline_cli._support.inputs import InputSheet, sample
from holdline_cli._support.listener import Listener
from holdline_cli._support.tabular import ROWS_AT_ONCE, Row
from holdline_cli._support.text import quoted, visible

# A column of one of these names may as well hold a class's size or a club's rules.
_VALUES = {
    "size": re.compile("([0-9]{1,9}x[0-9]{1,9})"),
    "rules": re.compile(f"({'|'.join(RULES)})"),
    "max_length": re.compile(r"([0-9]{1,9})(?:\.0+)?"),
}
_EXAMPLES = {
    "size": "5x5",
    "rules": "misere or normal",
    "max_length": "2",
    DIAGRAM: EXAMPLE_DIAGRAM,
}
_PLAIN_SPELLING = str.maketrans("×*è", "xxe", " ")
_NEAR_NAME = re.compile("^(?!size$|rules$).*(size|board|grid|rule|variant)")
_LONGEST_SETTING = LONGEST_DIAGRAM + 1  # so that one that is cut short is refused
_MOST_WARNINGS = 5


class RowVariants:
    """An option that was given, or a table that was named, holds for every row.

    Only a diagram gives way to a row's own, as that row's path would make no sense on it.
    """

    def __init__(
        self, sheet: InputSheet, solver: Solver, options: Mapping[str, Any], listener: Listener
    ) -> None:
        self._default, self._listener, self._warned = solver, listener, set[tuple[str, str]]()
        self._given = {name: options[name] for name in _VALUES if options[name] is not None}
        if options["table"] is not None:
            self._given = {name: getattr(solver.variant, name) for name in _VALUES}
        self.default_diagram = solver.start.diagram and str(solver.start.diagram)
        names = list(map(folded, sheet.names))
        self._columns = {name: names.index(name) for name in SETTINGS if name in names}
        self.start = lru_cache(maxsize=1024)(self._start_for)
        self._solver_for = recent_solvers(solver.resources)
        variants, self._has_diagrams = set(), False
        for game in sheet.games() if self._columns else ():
            self._has_diagrams = self._has_diagrams or bool(self.own_diagram(game.cells))
            with contextlib.suppress(OptionError):
                variants.add(self.start(self.settings_of(game.cells)).variant)
        self._notice_near_names(sheet, names)
        self.has_normal = not all(variant.misere for variant in variants)
        self._are_all_default = variants <= {solver.variant}

    @property
    def names(self) -> set[str]:
        """Those of the columns that choose a row's game."""
        return {name for name in self._columns if name != DIAGRAM or self._has_diagrams}

    def settings_of(self, row: Row) -> tuple[str, ...]:
        """The cells that `start` takes."""
        return tuple([cell_text(row[index])[:_LONGEST_SETTING] for index in self._columns.values()])

    def own_diagram(self, row: Row) -> str | None:
        if DIAGRAM not in self._columns:
            return None
        return _diagram_in(cell_text(row[self._columns[DIAGRAM]]))

    def paths_at_once(self, budget: Budget) -> int:
        """Rows of several games come in large batches, so that each solver gets many in a row."""
        if self._has_diagrams or not self._are_all_default:
            return ROWS_AT_ONCE
        return self._default.paths_at_once(budget, self._default.start)

    def solver(self, variant: Variant) -> Solver:
        return self._default if self._are_all_default else self._solver_for(variant)

    def _start_for(self, settings: tuple[str, ...]) -> GameState:
        texts = dict(zip(self._columns, settings, strict=True))
        values = {name: _value_in(name, text) for name, text in texts.items()}
        if self.default_diagram and not values.get(DIAGRAM):
            values |= {DIAGRAM: self.default_diagram, "size": None}
        start = GameState.parse(**values | self._given)
        for name, text in texts.items():
            is_new = len(self._warned) < _MOST_WARNINGS and (name, text) not in self._warned
            if is_new and _is_passed_over(name, text, start.variant):
                self._warn(name, text, start)
        return start

    def _notice_near_names(self, sheet: InputSheet, names: list[str]) -> None:
        near = [i for i, each in enumerate(names) if _NEAR_NAME.search(each)]
        # The rows of `describe` have diagrams of where their paths lead.
        could_have_diagrams = not (self._has_diagrams or "dots_in_reach" in names)
        for game in sample(sheet.games()):
            for index, name in product(near, {"size", "rules"} - self._columns.keys()):
                value = _value_in(name, cell_text(game.cells[index]))
                if value and value != getattr(self._default.variant, name):
                    self._say_unused(sheet.names[index], name)
            for index, cell in enumerate(game.cells if could_have_diagrams else ()):
                if "/" in str(cell) and index not in sheet.path_columns and is_like_diagram(cell):
                    self._say_unused(sheet.names[index], DIAGRAM)

    def _say_unused(self, column: str, name: str) -> None:
        self._listener.say_once(
            f"The column {quoted(column)} was not used. "
            f"To give each row its own game, name it '{name}'."
        )

    def _warn(self, name: str, text: str, start: GameState) -> None:
        self._warned.add((name, text))
        value, option = _value_in(name, text), option_for(name)
        advice = f"Ask about those rows with {option} {value}."
        if value is None:
            advice = f"Write it like {_EXAMPLES[name]} if it is meant as {option}."
        elif name == "size" and start.diagram:
            advice = "Give those rows a diagram of their own, or leave out --diagram."
        self._listener.say(
            f"The column {quoted(name)} holds {quoted(text)}, but such rows were answered for "
            f"{'their diagram' if start.diagram else start.variant}. {advice}"
        )


def _diagram_in(text: str) -> str | None:
    return text if is_like_diagram(text) else None


def _value_in(name: str, text: str) -> Any:
    if name == DIAGRAM:
        return _diagram_in(text)
    match = _VALUES[name].fullmatch(visible(text).strip().lower().translate(_PLAIN_SPELLING))
    return match and (int(match[1]) if name == "max_length" else match[1])


def _is_passed_over(name: str, text: str, variant: Variant) -> bool:
    """Whether the cell may speak of another game than the one that is answered."""
    value, text = _value_in(name, text), text.strip()
    if value is not None:
        is_no_limit = name == "max_length" and value >= max(variant.width, variant.height) - 1
        return name != DIAGRAM and bool(getattr(variant, name) != (None if is_no_limit else value))
    if name == "size" and text.isdecimal():
        return int(text) <= LONGEST_SIDE and variant.size != f"{text}x{text}"
    return bool(text) and (name != "size" or bool(re.search(r"\d\D+\d", text)))
