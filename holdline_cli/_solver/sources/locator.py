"""Finding where a game's answers come from, and making a table where that is the best source.

Tables, engines and NumPy are imported when they are needed, as each is slow to load.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import BOARDS_WITH_TABLES, Variant
from holdline_cli._solver.sources.interface import Source
from holdline_cli._solver.sources.one_by_one import (
    BookSource,
    ProofSource,
    SearchSource,
    UnavailableSource,
)
from holdline_cli._store.book import Book, book_for
from holdline_cli._store.places import open_file, saved_entries_file, shipped_table, stored_table
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, LimitError, NowhereToWriteError
from holdline_cli._support.files import is_same_file
from holdline_cli._support.locking import RankedLock
from holdline_cli._support.machine import Resources

if TYPE_CHECKING:
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table

BookTest = Callable[[Book, GameState], object]  # whether the book has what is asked of a position

# Boards up to this size take a few seconds to solve, so a query does it unasked.
_SOLVED_UNASKED_DOTS = 25
_MEMORY_OF_A_REFUSAL = 150 * 10**6  # the libraries that are loaded by then


class SourceLocator:
    """Picks the source of answers for one variant, and loads it once. Threads may share it."""

    def __init__(
        self, variant: Variant, resources: Resources, file: "Table | Proof | None" = None
    ) -> None:
        self.variant = variant
        self.resources = resources
        self._is_named = file is not None
        self._file = file and self._checked(file)
        self.loaded_source: Source | None = None  # for games on the whole board, once it is found
        self._loaded_search: Source | None = None
        self._file_lock, self._source_lock = RankedLock(), RankedLock()

    def source(self, budget: Budget, position: GameState | None = None) -> Source:
        """The named file, else a table, else a search. The clock is stopped while it loads.

        It serves `position` and all that follow, or without one, every game on the whole board. No
        table is built for a position that is set up, since the table might not hold it.
        """
        if position is None or not position.is_set_up:
            return self._whole_boards_source(budget)
        has_file = self._file or self._existing_table()
        if has_file and (source := self._whole_boards_source(budget)).takes(position):
            return source
        return self.search_source(budget)

    def search_source(self, budget: Budget) -> Source:
        if self._loaded_search:
            return self._loaded_search
        with budget.paused(), self._source_lock.taken(budget.check_cancelled):
            return self._loaded_search or self._load_search(budget)

    def refuse(self, why: LimitError) -> None:
        """Look for no source, and leave unsettled whatever would need one."""
        self.loaded_source = self._loaded_search = UnavailableSource(why)

    @property
    def proof(self) -> "Proof | None":
        """The named file, if it is a proof."""
        if not self._is_named:
            return None
        from holdline_cli._store.proof import Proof

        return self._file if isinstance(self._file, Proof) else None

    def file(self, budget: Budget) -> "Table | Proof":
        """The named file, else the stored or the shipped table, else one solved on the spot."""
        with self._file_lock.taken(budget.check_cancelled):
            self._file = self._file or self._checked(open_file(self._table_path(budget)))
            return self._file

    def table(self, budget: Budget) -> "Table":
        from holdline_cli._store.table import Table

        if not isinstance(file := self.file(budget), Table):
            raise FileError(f"{file.parquet.path} is a proof, and this needs a whole table")
        return file

    @contextlib.contextmanager
    def replacing(self, target: Path) -> Iterator[None]:
        """If `target` is the solver's own file, let go of it for the block, and read it anew."""
        own = self._file.parquet if self._file else None
        if is_own := own is not None and is_same_file(own.path, target):
            own.close()
        yield
        if is_own or (not self._is_named and is_same_file(stored_table(self.variant), target)):
            self._file = self._checked(open_file(target))
            self._file.parquet.close()

    def is_in_book(self, positions: Sequence[GameState], test: BookTest) -> bool:
        """Whether the book will answer. A table tells more, so it is always preferred."""
        if self._file or self._is_quick:
            return False
        book = book_for(self.variant)
        return all(test(book, position) for position in positions) and not self._existing_table()

    def sources_for(
        self, positions: Sequence[GameState], test: BookTest | None, budget: Budget
    ) -> list[Source]:
        """The book, if every position passes the test. Otherwise each position's own source."""
        if test and self.is_in_book(positions, test):
            return [BookSource(book_for(self.variant))] * len(positions)
        usual = cache(partial(self.source_or_fallback, budget))
        return [
            self.source_or_fallback(budget, each) if each.is_set_up else usual()
            for each in positions
        ]

    def source_or_fallback(self, budget: Budget, position: GameState | None = None) -> Source:
        """Like `source`. If memory is too short for one, give one that settles nothing.

        The error is raised only if there is no room even for the caller to write its rows.
        """
        try:
            return self.source(budget, position)
        except LimitError as refusal:
            reserved = self.resources.reserved
            if reserved and _MEMORY_OF_A_REFUSAL + reserved > self.resources.memory_limit():
                raise
            return UnavailableSource(refusal)

    def _whole_boards_source(self, budget: Budget) -> Source:
        if (source := self.loaded_source) and source.file is self._file:
            return source
        with budget.paused(), self._source_lock.taken(budget.check_cancelled):
            if self.loaded_source is None or self.loaded_source.file is not self._file:
                self.loaded_source = self._find_source(budget)
            return self.loaded_source

    def _find_source(self, budget: Budget) -> Source:
        if not (self._file or self._existing_table() or self._try_to_build_table(budget)):
            return self._loaded_search or self._load_search(budget)
        from holdline_cli._solver.sources.table import TableSource

        if proof := self.proof:
            return ProofSource(proof, self.resources)
        return TableSource(self.table(budget), self.resources)

    def _load_search(self, budget: Budget) -> Source:
        """On a small board the search finds every Grundy value, as a table would have them all."""
        from holdline_cli._engine.compiler import explaining_compiles
        from holdline_cli._engine.search.grundy import GrundySearch
        from holdline_cli._engine.search.local import LocalSearch

        resources = self.resources.reserving(self._file.memory if self._file else 0)
        with explaining_compiles(budget.listener):
            search = LocalSearch(self.variant, resources, saved_entries_file(self.variant))
            grundy = None
            if not self.variant.misere:
                most_dots = self.variant.dot_count if self._is_quick else 0
                grundy = GrundySearch(self.variant, max(most_dots, search.most_dots_while_small))
            self._loaded_search = SearchSource(search, grundy, book_for(self.variant))
        return self._loaded_search

    def _try_to_build_table(self, budget: Budget) -> bool:
        """Build the table if that is quick and it fits, or else say that a search answers."""
        if self._is_quick:
            try:
                self.file(budget)
            except LimitError as error:
                budget.listener.say_once(f"No table for {self.variant}, so searching: {error}.")
            except NowhereToWriteError:
                budget.listener.say_once("There is no temporary folder either, so searching.")
        elif self.variant.fits_a_table:
            budget.listener.say_once(
                f"No table for {self.variant}, so searching. {self._how_to_solve}"
            )
        return self._file is not None

    def _existing_table(self) -> Path | None:
        for path in (stored_table(self.variant), shipped_table(self.variant)):
            with contextlib.suppress(OSError):  # as for a home that cannot even be entered
                if path.exists():
                    return path
        return None

    def _table_path(self, budget: Budget) -> Path:
        if existing := self._existing_table():
            return existing
        if not self._is_quick:
            raise FileError(
                f"there is no table for {self.variant}. {self._how_to_solve} "
                f"`holdline openings {self.variant.options}` needs none."
            )
        from holdline_cli._solver.build import build_table_unasked

        return build_table_unasked(self.variant, self.resources, budget, owner=self)

    @property
    def _is_quick(self) -> bool:
        return self.variant.fits_a_table and self.variant.dot_count <= _SOLVED_UNASKED_DOTS

    @property
    def _how_to_solve(self) -> str:
        if not self.variant.fits_a_table:
            return (
                f"Tables are for {BOARDS_WITH_TABLES}. "
                f"`holdline prove {self.variant.options}` finds the winner without one."
            )
        return f"`holdline solve {self.variant.options}` builds one."

    def _checked(self, file: "Table | Proof") -> "Table | Proof":
        if file.variant != self.variant:
            raise FileError(
                f"{file.parquet.path} is for other rules: found {file.variant}, expected "
                f"{self.variant}. Use options that match it, or run "
                f"`holdline solve {self.variant.options}`"
            )
        return file
