"""The one decision: of all the ways to read a file, the one that gives the most whole games.

A name that announces the paths comes first. If another good way gives other games, nothing is
chosen.
"""

from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from holdline_cli._sheets.cells import cell_text
from holdline_cli._sheets.readers.choices import NO_DELIMITER, Choices
from holdline_cli._sheets.readers.evidence import holds_path
from holdline_cli._sheets.readers.header import Fit
from holdline_cli._sheets.readers.input_file import empty_file
from holdline_cli._sheets.readers.input_sheet import InputSheet, RawTable, cell_at, sample
from holdline_cli._sheets.readers.names import listed
from holdline_cli._sheets.readers.sheet_layout import SheetLayout
from holdline_cli._sheets.readers.weighing import (
    FirstRows,
    NameRank,
    Reading,
    names_under,
    readings_of,
    top_of,
)
from holdline_cli._support.errors import FileError, HoldlineError, OptionError
from holdline_cli._support.tabular import Dialect
from holdline_cli._support.text import counted, quoted


class NoPathColumnError(OptionError):
    """No column holds paths, or none is the one asked for. Another worksheet may."""


class Verdict(NamedTuple):
    layout: SheetLayout
    messages: list[str]  # about the guesses that could matter

    def read(self) -> tuple[InputSheet, list[str]]:
        """The games, and the messages with the doubts that going through them has raised."""
        sheet, table = self.layout.sheet(), self.layout.table
        doubts = table.doubts | self.layout.doubts
        delimiter = None if table.delimiter == NO_DELIMITER else table.delimiter
        return sheet._replace(dialect=Dialect(delimiter)), [*self.messages, *doubts.values()]


def choose(tables: Sequence[RawTable], choices: Choices) -> Verdict:
    """Among equals, the earlier table wins."""
    faults: list[FileError] = []
    samples = {table: _first_rows(table, choices, faults) for table in tables}
    by_table = [list(readings_of(table, rows, choices)) for table, rows in samples.items()]
    readings = [reading for found in by_table for reading in _best_named(found)]
    if not readings:
        raise faults[0] if faults else _no_paths(samples, choices)
    best = max(readings, key=lambda each: (each.claim.shows_the_delimiter, each.weight, each.claim))
    if faults and not best.claim.shows_the_delimiter and not best.legal:
        raise faults[0]
    _check_is_alone(best, [each for each in readings if each is not best])
    if choices.replaced_by and any(holds_path(cell) for row in best.titles for cell in row):
        raise would_lose(best.layout.table.name, "path above the header")
    others = [each for found in by_table for each in found if each is not best]
    return Verdict(best.layout, list(_guesses(best, others, choices)))


def would_lose(file_name: str, what: str) -> OptionError:
    return OptionError(
        f"writing the answers over {file_name} would lose its {what}: name another file with -o"
    )


def _first_rows(table: RawTable, choices: Choices, faults: list[FileError]) -> FirstRows:
    """Damage ends them, since it may be the delimiter that is wrong."""
    rows: FirstRows = []
    start = (choices.header_row or 0) if table.header is None else 0
    try:
        rows.extend(sample(dropwhile(lambda row: row[0] < start, table.rows())))
    except FileError as fault:
        faults.append(fault)
    return rows if not start or (rows and rows[0][0] == start) else []


def _best_named(readings: list[Reading]) -> list[Reading]:
    """Of one table's readings. A likely name does not lift an empty column above a full one."""
    sure = [each for each in readings if each.claim == NameRank.SURE]
    readings = sure or [each for each in readings if each.weight] or readings
    best = max((each.claim for each in readings), default=NameRank.NONE)
    # Beside `move 1` and `move 2`, a column `last move` is still a rival.
    least = NameRank.NONE if best == NameRank.MOVES else best
    return [each for each in readings if each.claim >= least]


def _check_is_alone(best: Reading, others: list[Reading]) -> None:
    layout, table = best.layout, best.layout.table
    rivals = [each.layout for each in others if _is_rival(each, best)]
    columns = {each.columns[0] for each in [layout, *rivals] if each.table is table}
    if 2 * best.torn > len(best.games) and best.claim < NameRank.MOVES:
        alike = [each.layout for each in [best, *others] if each.layout.table is table]
        columns.update(index for each in alike for index in each.columns)
    if len(columns) > 1:
        header = [cell_at(layout.header or (), index) for index in range(max(columns) + 1)]
        raise OptionError(
            f"{table.name} has more than one column that could hold the paths: "
            f"{listed(header, sorted(columns))}. Choose one with --column"
            + ", or `--column move` for all that are so numbered"
            * (best.claim == NameRank.MOVES)
        )
    if rivals:
        options = _options_for(table)
        if NO_DELIMITER in (table.delimiter, rivals[0].table.delimiter):
            options = "--column, or --delimiter none for one path a line"
        raise OptionError(
            f"{table.name} can be read in ways that give different games: with {layout}, or "
            f"with {', or with '.join(map(str, rivals[:3]))}. Choose one with {options}"
        )


def _is_rival(other: Reading, best: Reading) -> bool:
    """Whether it is at least half as good, and has a game where the best has another or none."""
    ours, theirs, legal = best.layout, other.layout, other.legal
    if theirs.table is not ours.table:
        if ours.table.header:  # a frame and its transpose, which have no rows in common
            return other.weight == best.weight and {*legal.values()} != {*best.legal.values()}
        # The best has the better header, or one that the other takes for a game.
        is_table = ours.header and ours.table.delimiter != NO_DELIMITER
        if best.claim.shows_the_delimiter > other.claim.shows_the_delimiter or (
            is_table and best.fit > other.fit and ours.above in other.games
        ):
            return False
    elif other.illegal and ours.header and theirs.header is ours.header:
        # A slip in its games does not make another column the right one.
        return 2 * (len(legal) + other.illegal) >= len(best.legal)
    is_good = 2 * other.weight >= best.weight and 2 * len(legal) >= len(best.legal)
    return is_good and any(best.games.get(row, moves) != moves for row, moves in legal.items())


def _guesses(best: Reading, others: list[Reading], choices: Choices) -> Iterator[str]:
    layout, table = best.layout, best.layout.table
    has_others = any(each.layout.table is table and each.weight for each in others)
    has_tabs = any(each.layout.table.delimiter == "\t" for each in others)
    is_plain_list = table.delimiter == NO_DELIMITER and not layout.header and not has_tabs
    is_sure_of_top = best.fit > Fit.BY_SHAPE or choices.header_row is not None or is_plain_list
    is_named = best.claim >= NameRank.LIKELY or choices.column is not None
    is_only_one = not has_others and 2 * best.weight >= len(best.games)
    is_only_one &= len(layout.columns) == 1 or best.claim == NameRank.MOVES
    if best.titles or not (is_sure_of_top and (is_named or is_only_one)):
        yield f"Read {table.name} with {layout}. If that is wrong, use {_options_for(table)}."
    if best.titles:
        first = quoted(" ".join(filter(None, map(cell_text, best.titles[0]))))
        yield f"Left out {counted(len(best.titles), 'title')} at the top, from {first}."


def _options_for(table: RawTable) -> str:
    if table.header:
        return "--column"
    return f"{'--delimiter, ' * bool(table.delimiter)}--header-row or --column"


def _no_paths(samples: dict[RawTable, FirstRows], choices: Choices) -> HoldlineError:
    """Name the columns of the table that cuts the most rows."""
    table, rows = max(samples.items(), key=lambda item: sum(len(row) > 1 for _, row in item[1]))
    if table.header is None and not rows:
        if not choices.header_row:
            return empty_file(table.name)
        return NoPathColumnError(
            f"row {choices.header_row} of {table.name} is empty, so it cannot be the header"
        )
    names = listed(names_under(top_of(table, rows, 0, choices._replace(column=None)), rows))
    if choices.column is not None:
        return NoPathColumnError(
            f"{table.name} has no column {quoted(choices.column)}: its columns are {names}"
        )
    return NoPathColumnError(
        f"found no paths such as a1-d4 d4-d2 in {table.name}. Its columns are {names}: "
        "name the one with the paths with --column"
    )
