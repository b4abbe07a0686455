"""The one decision: of all the ways to read a file, the one that gives the most whole games.

A name that announces the paths comes first. If another good way gives other games, none is chosen.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile

from holdline_cli._finding.choices import Choices
from holdline_cli._finding.header import Fit
from holdline_cli._finding.sheet_layout import SheetLayout
from holdline_cli._finding.weighing import NameRank, Reading, diagrams_alone, readings_of, top_of
from holdline_cli._game.causes import NO_TAGS, TAG
from holdline_cli._game.diagram_text import DIAGRAM, is_like_diagram
from holdline_cli._support.cells import cell_text
from holdline_cli._support.column_names import numbered
from holdline_cli._support.errors import FileError, HoldlineError, OptionError
from holdline_cli._support.inputs import NO_DELIMITER, NumberedRows, RawTable, empty_file, sample
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import counted, quoted


class NoPathColumnError(OptionError):
    """No column holds paths, or none is the one asked for. Another worksheet may."""


def choose(tables: Sequence[RawTable], choices: Choices, listener: Listener) -> SheetLayout:
    """Among equals, the earlier table wins."""
    name, faults = tables[0].name, list[FileError]()
    if tables[0].header is not None and choices.header_row not in (None, 1):
        raise OptionError(f"{name} names its columns itself, so it takes no --header-row")
    samples = {table: _first_rows(table, choices.header_row or 0, faults) for table in tables}
    by_table = [list(readings_of(table, rows, choices)) for table, rows in samples.items()]
    readings = [reading for found in by_table for reading in _best_named(found)]
    if layout := _without_paths(samples, readings, choices):
        return layout
    if not readings:
        raise faults[0] if faults else _no_paths(samples, choices)
    best = max(readings, key=lambda each: (each.shows_the_delimiter, each.weight, each.rank))
    if faults and not best.shows_the_delimiter and not best.legal:
        raise faults[0]
    for number, row in samples[best.table]:
        if re.fullmatch(rf"(?:{TAG}\s*)+", cell_text(row[0])) and not any(row[1:]):
            raise FileError(f"row {number:,} of {name} is {quoted(row[0])}, but {NO_TAGS}")
    layout = _unrivalled(best, readings, choices)
    others = [each for found in by_table for each in found if each is not best]
    if best.top.titles or not _is_plain(best, others, choices):
        listener.say(f"Read {name} with {layout}. If that is wrong, use {_options(best)}.")
    if titles := best.top.titles:
        first = quoted(" ".join(filter(None, map(cell_text, titles[0]))))
        listener.say(f"Left out {counted(len(titles), 'title')} at the top, from {first}.")
    return layout


def _first_rows(table: RawTable, start: int, faults: list[FileError]) -> NumberedRows:
    """Damage ends them, since it may be the delimiter that is wrong."""
    rows: NumberedRows = []
    start = start if table.header is None else 0
    try:
        rows.extend(sample(dropwhile(lambda row: row[0] < start, table.rows())))
    except FileError as fault:
        faults.append(fault)
    return rows if not start or (rows and rows[0][0] == start) else []


def _without_paths(
    samples: dict[RawTable, NumberedRows], readings: list[Reading], choices: Choices
) -> SheetLayout | None:
    """Beside diagrams, moves may as well be solutions, so only a name makes them the paths."""
    has_paths = choices.move_per_row or any(each.rank > NameRank.NONE for each in readings)
    if has_paths and choices.column is None:
        return None
    layouts = (diagrams_alone(table, rows, choices) for table, rows in samples.items())
    if (layout := next(filter(None, layouts), None)) and choices.column is None:
        # Moves under no name are strays, for which their own rows get an error.
        own = (each for each in readings if each.table is layout.table and each.name)
        if columns := sorted({it.layout.columns[0] for it in own if it.legal or it.illegal}):
            raise OptionError(
                f"{layout.table.name} has diagrams, and moves in "
                f"{numbered(layout.top.names(columns[-1]), columns)}. To play those, choose a "
                "column with --column, or add --move-per-row if the rows are the moves of one "
                f"game. For the diagrams as they stand, give `--column {DIAGRAM}`"
            )
    return layout


def _best_named(readings: list[Reading]) -> list[Reading]:
    """Of one table's readings. A likely name does not lift an empty column above a full one."""
    sure = [each for each in readings if each.rank == NameRank.SURE]
    readings = sure or [each for each in readings if each.weight] or readings
    best = max((each.rank for each in readings), default=NameRank.NONE)
    # Beside `move 1` and `move 2`, a column `last move` is still a rival.
    return [e for e in readings if e.rank >= (NameRank.NONE if best == NameRank.MOVES else best)]


def _unrivalled(best: Reading, readings: list[Reading], choices: Choices) -> SheetLayout:
    table, alike = best.table, [each for each in readings if each.table is best.table]
    rivals = [each.layout for each in readings if each is not best and _is_rival(each, best)]
    columns = {each.columns[0] for each in [best.layout, *rivals] if each.table is table}
    if 2 * best.torn > len(best.games) and best.rank < NameRank.MOVES:
        columns.update(index for each in alike for index in each.layout.columns)
    games = (game for each in alike for game in each.games.values())
    is_scoresheet = len(columns) == 2 and all(len(game) <= 1 for game in games)
    if is_scoresheet and choices.move_per_row and choices.column is None:
        return SheetLayout(table, best.top, sorted(columns), is_exact=True)
    if len(columns) > 1:
        raise OptionError(
            f"{table.name} has more than one column that could hold the paths: "
            f"{numbered(best.top.names(max(columns)), sorted(columns))}. Choose one with --column"
            + ", or `--column move` for all that are so numbered" * (best.rank == NameRank.MOVES)
            + ", or add --move-per-row if the rows are the turns of one game" * is_scoresheet
        )
    if rivals:
        is_by_line = NO_DELIMITER in (table.delimiter, rivals[0].table.delimiter)
        raise OptionError(
            f"{table.name} can be read in ways that give different games: with {best.layout}, or "
            f"with {', or with '.join(map(str, rivals[:3]))}. Choose one with {_options(best)}"
            + ". For one path a line, give --delimiter none"
            * is_by_line
        )
    return best.layout


def _is_rival(other: Reading, best: Reading) -> bool:
    """Whether it is at least half as good, and has a game where the best has another or none."""
    top, legal = best.top, other.legal
    if other.table is not best.table:
        if best.table.header:  # a frame and its transpose, which have no rows in common
            return other.weight == best.weight and {*legal.values()} != {*best.legal.values()}
        # The best has the better header, or one that the other takes for a game.
        is_table = top.header and best.table.delimiter != NO_DELIMITER and top.fit > other.top.fit
        is_surer = best.shows_the_delimiter > other.shows_the_delimiter
        if is_surer or (is_table and top.end in other.games):
            return False
    elif other.illegal and top.header and other.top.header is top.header:
        # A slip in its games does not make another column the right one.
        return 2 * (len(legal) + other.illegal) >= len(best.legal)
    is_good = 2 * other.weight >= best.weight and 2 * len(legal) >= len(best.legal)
    return is_good and any(best.games.get(row, moves) != moves for row, moves in legal.items())


def _is_plain(best: Reading, others: list[Reading], choices: Choices) -> bool:
    """Whether the choice rests on no guess that could matter."""
    has_tabs = any(each.table.delimiter == "\t" for each in others)
    is_list = best.table.delimiter == NO_DELIMITER and not best.top.header and not has_tabs
    is_sure_of_top = best.top.fit > Fit.BY_SHAPE or choices.header_row is not None or is_list
    is_named = best.rank >= NameRank.LIKELY or choices.column is not None
    is_alone = not any(each.table is best.table and each.weight for each in others)
    is_whole = len(best.layout.columns) == 1 or best.rank == NameRank.MOVES
    has_games = 2 * best.weight >= len(best.games)
    return is_sure_of_top and (is_named or (is_alone and is_whole and has_games))


def _options(best: Reading) -> str:
    more = f"{'--delimiter, ' * bool(best.table.delimiter)}--header-row or "
    return "--column" if best.table.header else f"{more}--column"


def _no_paths(samples: dict[RawTable, NumberedRows], choices: Choices) -> HoldlineError:
    """Name the columns of the table that cuts the most rows."""
    table, rows = max(samples.items(), key=lambda item: sum(len(row) > 1 for _, row in item[1]))
    if table.header is None and not rows:
        cause = f"row {choices.header_row} of {table.name} is empty, so it cannot be the header"
        return NoPathColumnError(cause) if choices.header_row else empty_file(table.name)
    names = numbered(top_of(table, rows, 0, choices._replace(column=None)).names())
    lack = "paths such as a1-d4" if choices.column is None else f"column {quoted(choices.column)}"
    advice = f"choose one with --column from {names}"
    if choices.column is None and any(is_like_diagram(cell) for _, row in rows for cell in row):
        advice = f"put its diagrams under the header '{DIAGRAM}'"
    return NoPathColumnError(f"{table.name} has no {lack}: {advice}")
