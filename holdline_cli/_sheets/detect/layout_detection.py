"""Layout detection: of all the ways to read a file, choose the one that gives the most whole games.

A column that is named for paths comes first. If another good layout gives other games, the file is
refused.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import dropwhile
from typing import Any

from holdline_cli._game.diagram import DIAGRAM, is_like_diagram
from holdline_cli._game.notation import Move
from holdline_cli._game.remarks import NO_TAGS, TAG
from holdline_cli._sheets.cells import (
    cell_at,
    cell_text,
    column_number,
    columns_named,
    folded,
    is_blank,
    numbered,
)
from holdline_cli._sheets.detect import evidence
from holdline_cli._sheets.detect.evidence import PATH, evidence_of, holds_path, only_move, series_in
from holdline_cli._sheets.detect.header import MOST_ROWS_AT_THE_TOP, Fit, Top, find_top
from holdline_cli._sheets.detect.layout import DiagramLayout, SheetLayout
from holdline_cli._sheets.inputs import (
    NO_DELIMITER,
    NumberedRows,
    RawTable,
    ReadOptions,
    empty_file,
    sample,
)
from holdline_cli._support.errors import FileError, HoldlineError, OptionError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import counted, quoted

_OUR_MOVES = ("move", "best_move", "line", "same_as")
_NEVER_THE_GAME = ("refutation", "path_after")  # ours too, with or without an `error` after them
_MOST_COLUMNS_TRIED = 20
_TORN = 0.2  # the share of its worth that a game keeps if its cells do not fit together


class NameRank(IntEnum):
    """How strongly a column's name suggests that it holds the paths."""

    OUR_ANSWER = 0
    NONE = 1
    MOVES = 2  # `move 1`, `move 2` and so on
    LIKELY = 3
    SURE = 4


class Candidate:
    """One possible layout, weighed by the games that it finds in the first rows."""

    def __init__(self, layout: SheetLayout, rank: NameRank) -> None:
        self.layout = layout
        self.table = layout.table
        self.top = layout.top
        self.rank = rank
        self.games: dict[int, tuple[Move, ...]] = {}  # by row. Empty unless legal and whole
        self.illegal = 0  # how many rows break the rules
        self.torn = 0  # how many rows have cells that do not make one game
        weight = 0.0
        column = layout.columns[0]
        for number, row in self.top.body:
            cells, path, problem = layout.game(number, row)
            worth, moves, _ = evidence_of(path)
            first = cell_at(row, column)
            is_joined = len(layout.columns) > 1 or cell_at(cells, column) != first
            weight += worth * (_TORN if problem else evidence.UNTIDY if is_joined else 1)
            self.games[number] = () if problem else moves
            self.illegal += worth == evidence.ILLEGAL and not problem
            self.torn += bool(problem or (is_joined and not moves and holds_path(first)))
        self.legal = {number: moves for number, moves in self.games.items() if moves}
        self.weight = round(weight, 6)
        self.name = folded(cell_at(self.top.header, column))
        self.cells = [c for _, row in self.top.body if not is_blank(c := cell_at(row, column))]
        self._heed_the_name()

    @property
    def shows_the_delimiter(self) -> bool:
        """Whether its header is one beyond doubt, and not a title with a comma in it."""
        return self.rank in (NameRank.MOVES, NameRank.SURE)

    def _heed_the_name(self) -> None:
        has_games = any(len(moves) > 1 for moves in self.legal.values())
        if self.table.delimiter == NO_DELIMITER:
            if self.name == PATH and 2 * len(self.legal) > len(self.games):
                self.rank = NameRank.SURE  # above mostly games, `path` alone is no title
        elif has_games or not all(map(_could_be_a_label, self.cells)):
            # Columns of moves count even if commas inside the moves have shifted every cell.
            if self.rank == NameRank.MOVES:
                self.weight += evidence.MISTYPED
        elif self.top.header and self.rank != NameRank.SURE:
            # Every cell could be a label, such as a seat. Only `move 1`, `move 2` say otherwise.
            self.weight = self.weight if self.rank == NameRank.MOVES and self.legal else 0


def candidates_for(
    table: RawTable, rows: NumberedRows, options: ReadOptions
) -> Iterator[Candidate]:
    """The layouts that find anything like a path, or whose column is named for paths."""
    for column in _columns_to_try(table, rows, options.column):
        top = top_of(table, rows, column, options)
        is_picked_by_place = top.header is None and bool(column_number(options.column))
        is_exact = table.header is not None or is_picked_by_place
        for columns, rank in _claims(top, column, options):
            candidate = Candidate(SheetLayout(table, top, columns, is_exact), rank)
            is_asked_for = options.column is not None or candidate.name == PATH
            is_named_but_empty = rank == NameRank.LIKELY and not candidate.cells
            if candidate.weight or is_asked_for or is_named_but_empty:
                yield candidate


def diagrams_alone(table: RawTable, rows: NumberedRows, options: ReadOptions) -> SheetLayout | None:
    """The table with no paths, if it has a column `diagram` of them and no other is chosen."""
    for column in sorted({i for _, row in rows for i, c in enumerate(row) if is_like_diagram(c)}):
        top = top_of(table, rows, column, options._replace(column=DIAGRAM))
        is_chosen = options.column is None or column in columns_named(options.column, top.names())
        if is_chosen and folded(cell_at(top.header, column)) == DIAGRAM:
            return DiagramLayout(table, top, [column], is_exact=True)
    return None


def top_of(table: RawTable, rows: NumberedRows, column: int, options: ReadOptions) -> Top:
    if table.header is not None:
        return Top(rows, table.header, Fit.PATH)
    if options.header_row is not None:
        return Top(rows[1:], rows[0][1], Fit.PATH, rows[:1]) if options.header_row else Top(rows)
    is_name = options.column is not None and column_number(options.column) is None
    return find_top(rows, column, folded(options.column) if is_name else PATH)


def _columns_to_try(table: RawTable, rows: NumberedRows, wanted: str | None) -> list[int]:
    """The first few columns with paths, those before them, and any that are named for paths."""
    named: set[int] = set()
    with_paths: set[int] = set()
    for row in [table.header] if table.header else [row for _, row in rows[:MOST_ROWS_AT_THE_TOP]]:
        named.update(i for i, cell in enumerate(row) if folded(cell) in evidence.PATH_NAMES)
        named.update(columns_named(wanted, row) if wanted else ())
        named.update(series[0] for series in series_in(row).values())
    for _, row in rows:
        with_paths |= {i for i, cell in enumerate(row) if i not in with_paths and holds_path(cell)}
    width = max((len(row) for _, row in rows), default=0)
    # A path that is cut into fragments starts no later than the first cell that holds one.
    groups = (range(min(with_paths, default=width)), sorted(named), sorted(with_paths))
    return sorted({index for group in groups for index in group[:_MOST_COLUMNS_TRIED]})


def _claims(top: Top, column: int, options: ReadOptions) -> list[tuple[list[int], NameRank]]:
    """The columns that a path starting in this one may span, with the rank of their name."""
    names = top.names()
    name = folded(cell_at(top.header, column))
    sure = NameRank.SURE if sum(not is_blank(each) for each in names) > 1 else NameRank.LIKELY
    # In a sheet with no header, `path` is the name that the column is about to get.
    if options.column is not None and (top.header or folded(options.column) != PATH):
        if matches := columns_named(options.column, names):
            return [([column], sure)] if column in matches else []
        series = series_in(names).get(folded(options.column), [])
        return [(series, sure)] if series[:1] == [column] else []
    for stem, series in series_in(names).items():
        rank = NameRank.MOVES if stem.strip("_#.") == "move" else NameRank.NONE
        cells = filter(holds_path, (cell_at(row, i) for _, row in top.body for i in series))
        # Unlike `game 1` and `game 2`, which hold whole games.
        if column in series and (rank == NameRank.MOVES or all(map(only_move, cells))):
            return [(series, rank)] if column == series[0] else []
    if name in evidence.PATH_NAMES or (name == "move" and options.move_per_row):
        return [([column], sure if name == PATH else NameRank.LIKELY)]
    is_ours = (name in _OUR_MOVES and "error" in names[column:]) or name in _NEVER_THE_GAME
    return [([column], NameRank.OUR_ANSWER if is_ours else NameRank.NONE)]


def _could_be_a_label(cell: Any) -> bool:
    """Whether a cell could be a label, as g1 or 7 in a column `game`, or a score such as 21-12."""
    worth, _, is_in_digits = evidence_of(cell)
    return is_in_digits or (worth < evidence.ILLEGAL and cell_text(cell).strip().isalnum())


class NoPathColumnError(OptionError):
    """No column holds paths, or none is the one asked for. Another worksheet may."""


def detect_layout(
    tables: Sequence[RawTable], options: ReadOptions, listener: Listener
) -> SheetLayout:
    """Choose among all the layouts of all the tables. Among equals, the earlier table wins."""
    name = tables[0].name
    faults: list[FileError] = []
    if tables[0].header is not None and options.header_row not in (None, 1):
        raise OptionError(f"{name} names its columns itself, so it takes no --header-row")
    samples = {table: _first_rows(table, options.header_row or 0, faults) for table in tables}
    by_table = [list(candidates_for(table, rows, options)) for table, rows in samples.items()]
    candidates = [candidate for found in by_table for candidate in _best_named(found)]
    if layout := _without_paths(samples, candidates, options):
        return layout
    if not candidates:
        raise faults[0] if faults else _no_paths(samples, options)
    best = max(candidates, key=lambda each: (each.shows_the_delimiter, each.weight, each.rank))
    if faults and not best.shows_the_delimiter and not best.legal:
        raise faults[0]
    for number, row in samples[best.table]:
        if re.fullmatch(rf"(?:{TAG}\s*)+", cell_text(row[0])) and not any(row[1:]):
            raise FileError(f"row {number:,} of {name} is {quoted(row[0])}, but {NO_TAGS}")
    layout = _unrivalled(best, candidates, options)
    others = [each for found in by_table for each in found if each is not best]
    if best.top.titles or not _is_plain(best, others, options):
        listener.say(f"Read {name} with {layout}. If that is wrong, use {_flags_to_use(best)}.")
    if titles := best.top.titles:
        first = quoted(" ".join(filter(None, map(cell_text, titles[0]))))
        listener.say(f"Left out {counted(len(titles), 'title')} at the top, from {first}.")
    return layout


def _first_rows(table: RawTable, start: int, faults: list[FileError]) -> NumberedRows:
    """A sample of rows. A fault ends it and is noted, since the delimiter may be to blame."""
    rows: NumberedRows = []
    start = start if table.header is None else 0
    try:
        rows.extend(sample(dropwhile(lambda row: row[0] < start, table.rows())))
    except FileError as fault:
        faults.append(fault)
    return rows if not start or (rows and rows[0][0] == start) else []


def _without_paths(
    samples: dict[RawTable, NumberedRows], candidates: list[Candidate], options: ReadOptions
) -> SheetLayout | None:
    """The layout of a sheet of diagrams alone, if this is one.

    Moves beside a diagram may be its solution, so they count as paths only if their column says so.
    """
    has_paths = options.move_per_row or any(each.rank > NameRank.NONE for each in candidates)
    if has_paths and options.column is None:
        return None
    layouts = (diagrams_alone(table, rows, options) for table, rows in samples.items())
    if (layout := next(filter(None, layouts), None)) and options.column is None:
        # Moves under no name are strays, for which their own rows get an error.
        own = (each for each in candidates if each.table is layout.table and each.name)
        if columns := sorted({it.layout.columns[0] for it in own if it.legal or it.illegal}):
            raise OptionError(
                f"{layout.table.name} has diagrams, and moves in "
                f"{numbered(layout.top.names(columns[-1]), columns)}. To play those, choose a "
                "column with --column, or add --move-per-row if the rows are the moves of one "
                f"game. For the diagrams as they stand, give `--column {DIAGRAM}`"
            )
    return layout


def _best_named(candidates: list[Candidate]) -> list[Candidate]:
    """One table's best-named candidates. A likely name does not help an empty column."""
    sure = [each for each in candidates if each.rank == NameRank.SURE]
    candidates = sure or [each for each in candidates if each.weight] or candidates
    best = max((each.rank for each in candidates), default=NameRank.NONE)
    # Beside `move 1` and `move 2`, a column `last move` is still a rival.
    return [e for e in candidates if e.rank >= (NameRank.NONE if best == NameRank.MOVES else best)]


def _unrivalled(best: Candidate, candidates: list[Candidate], options: ReadOptions) -> SheetLayout:
    table = best.table
    alike = [each for each in candidates if each.table is table]
    rivals = [each.layout for each in candidates if each is not best and _is_rival(each, best)]
    columns = {each.columns[0] for each in [best.layout, *rivals] if each.table is table}
    if 2 * best.torn > len(best.games) and best.rank < NameRank.MOVES:
        columns.update(index for each in alike for index in each.layout.columns)
    games = (game for each in alike for game in each.games.values())
    is_scoresheet = len(columns) == 2 and all(len(game) <= 1 for game in games)
    if is_scoresheet and options.move_per_row and options.column is None:
        return SheetLayout(table, best.top, sorted(columns), is_exact=True)
    if len(columns) > 1:
        advice = "Choose one with --column"
        if best.rank == NameRank.MOVES:
            advice += ", or `--column move` for all that are so numbered"
        if is_scoresheet:
            advice += ", or add --move-per-row if the rows are the turns of one game"
        raise OptionError(
            f"{table.name} has more than one column that could hold the paths: "
            f"{numbered(best.top.names(max(columns)), sorted(columns))}. {advice}"
        )
    if rivals:
        advice = f"Choose one with {_flags_to_use(best)}"
        if NO_DELIMITER in (table.delimiter, rivals[0].table.delimiter):
            advice += ". For one path a line, give --delimiter none"
        raise OptionError(
            f"{table.name} can be read in ways that give different games: with {best.layout}, or "
            f"with {', or with '.join(map(str, rivals[:3]))}. {advice}"
        )
    return best.layout


def _is_rival(other: Candidate, best: Candidate) -> bool:
    """Whether another candidate is at least half as good as the best, and gives other games."""
    top = best.top
    legal = other.legal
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


def _is_plain(best: Candidate, others: list[Candidate], options: ReadOptions) -> bool:
    """Whether the choice rests on no guess that could matter."""
    has_tabs = any(each.table.delimiter == "\t" for each in others)
    is_list = best.table.delimiter == NO_DELIMITER and not best.top.header and not has_tabs
    is_sure_of_top = best.top.fit > Fit.BY_SHAPE or options.header_row is not None or is_list
    is_named = best.rank >= NameRank.LIKELY or options.column is not None
    is_alone = not any(each.table is best.table and each.weight for each in others)
    is_whole = len(best.layout.columns) == 1 or best.rank == NameRank.MOVES
    has_games = 2 * best.weight >= len(best.games)
    return is_sure_of_top and (is_named or (is_alone and is_whole and has_games))


def _flags_to_use(best: Candidate) -> str:
    more = "--delimiter, --header-row or " if best.table.delimiter else "--header-row or "
    return "--column" if best.table.header else f"{more}--column"


def _no_paths(samples: dict[RawTable, NumberedRows], options: ReadOptions) -> HoldlineError:
    """The error for a file with no paths. It lists the columns of the likeliest table."""
    table, rows = max(samples.items(), key=lambda item: sum(len(row) > 1 for _, row in item[1]))
    if table.header is None and not rows:
        cause = f"row {options.header_row} of {table.name} is empty, so it cannot be the header"
        return NoPathColumnError(cause) if options.header_row else empty_file(table.name)
    names = numbered(top_of(table, rows, 0, options._replace(column=None)).names())
    lack = "paths such as a1-d4" if options.column is None else f"column {quoted(options.column)}"
    advice = f"choose one with --column from {names}"
    if options.column is None and any(is_like_diagram(cell) for _, row in rows for cell in row):
        advice = f"put its diagrams under the header '{DIAGRAM}'"
    return NoPathColumnError(f"{table.name} has no {lack}: {advice}")
