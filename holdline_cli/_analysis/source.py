"""Finding what will answer: a named file, a stored table, a quick solve or a search.

Each of them is imported when it is needed, as each brings a library that is slow to load.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from holdline_cli._analysis.oracle import Oracle
from holdline_cli._game.bitboard.keys import MOST_DOTS
from holdline_cli._game.variant import Variant
from holdline_cli._store.home import made_home_folder, stored_table
from holdline_cli._support.deadline import Deadline
from holdline_cli._support.errors import FileError
from holdline_cli._support.machine import check_resources
from holdline_cli._support.progress import say

if TYPE_CHECKING:
    from holdline_cli._store.container import Container
    from holdline_cli._store.table import Table

# Boards up to this size take about a second to solve, so a query does it unasked.
_SOLVED_UNASKED_DOTS = 20


class Source:
    """A variant and the limits to work in. Nothing is solved until an answer is needed."""

    def __init__(
        self,
        size: str | int | None = None,
        rules: str | None = None,
        max_length: int | None = None,
        table: Path | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        check_resources(threads, memory)
        self.threads, self.memory, self.deadline = threads, memory, Deadline(time_limit)
        self.variant = Variant.parse(size, rules, max_length)
        self._named = None if table is None else _open(table)
        if self._named:
            own = self._named.variant
            self.variant = Variant.parse(
                size or own.size, rules or own.rules, max_length or own.limit
            )
            self._check_rules(self._named)

    @cached_property
    def oracle(self) -> Oracle:
        if self._named and self._named.kind == "proof":
            from holdline_cli._analysis.proof_oracle import ProofOracle
            from holdline_cli._store.proof import Proof

            return ProofOracle(Proof(self._named))
        if self._has_file or self._is_quick:
            from holdline_cli._analysis.table_oracle import TableOracle

            return TableOracle(self.table)
        from holdline_cli._analysis.search_oracle import SearchOracle
        from holdline_cli._engine.search.local import Prover

        if self.variant.dot_count <= MOST_DOTS:
            say(f"No table for {self.variant}, so searching. {self._how_to_get_a_table}")
        return SearchOracle(Prover(self.variant, self.deadline, self.threads, self.memory))

    @cached_property
    def table(self) -> "Table":
        from holdline_cli._store.table import Table

        if self.file.kind != "table":
            raise FileError(f"{self.file.path} is a proof, and this needs a whole table")
        return Table(self.file)

    @cached_property
    def file(self) -> "Container":
        """The named file, or else the stored table."""
        if self._has_file:
            return self._named or self._check_rules(_open(stored_table(self.variant)))
        if not self._is_quick:
            raise FileError(
                f"there is no table for {self.variant}. {self._how_to_get_a_table} "
                f"`holdline prove {self.variant.options} --all-openings` needs none."
            )
        say(f"Building the table for {self.variant}, once, in {made_home_folder()}.")
        return self.solve(None, keep_existing=True)

    def solve(self, target: Path | None, keep_existing: bool = False) -> "Container":
        """Write the table to `target`, or to where queries find it."""
        from holdline_cli._analysis.solve import solve

        if target is None:
            made_home_folder()
            target = stored_table(self.variant)
        solve(self.variant, target, self.threads, self.memory, keep_existing)
        return self._check_rules(_open(target))

    @property
    def _has_file(self) -> bool:
        return self._named is not None or stored_table(self.variant).exists()

    @property
    def _is_quick(self) -> bool:
        return self.variant.dot_count <= _SOLVED_UNASKED_DOTS

    @property
    def _how_to_get_a_table(self) -> str:
        if self.variant.dot_count > MOST_DOTS:
            return f"`holdline solve` builds tables for boards of up to {MOST_DOTS} dots."
        return f"`holdline solve {self.variant.options}` builds one."

    def _check_rules(self, file: "Container") -> "Container":
        if file.variant != self.variant:
            raise FileError(
                f"{file.path} is for other rules: found {file.variant}, expected {self.variant}. "
                f"Use options that match it, or run `holdline solve {self.variant.options}`"
            )
        return file


def _open(path: Path) -> "Container":
    from holdline_cli._store.container import Container

    return Container(path)
