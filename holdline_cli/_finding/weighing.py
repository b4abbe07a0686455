"""Every way to read a table, each weighed by the games that it gives."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from holdline_cli._finding import evidence
from holdline_cli._finding.choices import Choices
from holdline_cli._finding.evidence import PATH, evidence_of, holds_path, only_move, series_in
from holdline_cli._finding.header import MOST_ROWS_AT_THE_TOP, Fit, Top, find_top
from holdline_cli._finding.sheet_layout import DiagramLayout, SheetLayout
from holdline_cli._game.diagram_text import DIAGRAM, is_like_diagram
from holdline_cli._game.notation import Move
from holdline_cli._support.cells import cell_at, cell_text, is_blank
from holdline_cli._support.column_names import column_number, columns_named, folded
from holdline_cli._support.inputs import NO_DELIMITER, NumberedRows, RawTable

_OUR_MOVES = ("move", "best_move", "line", "same_as")
_NEVER_THE_GAME = ("refutation", "path_after")  # ours too, with or without an `error` after them
_MOST_COLUMNS_TRIED = 20


class NameRank(IntEnum):
    """What a column's name says for it."""

    OUR_ANSWER = 0
    NONE = 1
    MOVES = 2  # `move 1`, `move 2` and so on
    LIKELY = 3
    SURE = 4


class Reading:
    """What a layout makes of the first rows."""

    def __init__(self, layout: SheetLayout, rank: NameRank) -> None:
        self.layout, self.table, self.top, self.rank = layout, layout.table, layout.top, rank
        self.games: dict[int, tuple[Move, ...]] = {}  # by row. Empty unless legal and whole
        # These count the rows that break the rules, and those whose cells do not make one game.
        weight, self.illegal, self.torn, column = 0.0, 0, 0, layout.columns[0]
        for number, row in self.top.body:
            cells, path, problem = layout.game(number, row)
            (worth, moves, _), first = evidence_of(path), cell_at(row, column)
            is_joined = len(layout.columns) > 1 or cell_at(cells, column) != first
            weight += worth * (evidence.ILLEGAL if problem else evidence.UNTIDY if is_joined else 1)
            self.games[number] = () if problem else moves
            self.illegal += worth == evidence.ILLEGAL and not problem
            self.torn += bool(problem or (is_joined and not moves and holds_path(first)))
        self.legal = {number: moves for number, moves in self.games.items() if moves}
        self.weight, self.name = round(weight, 6), folded(cell_at(self.top.header, column))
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
            self.weight += evidence.MISTYPED * (self.rank == NameRank.MOVES)
        elif self.top.header and self.rank != NameRank.SURE:
            self.weight *= self.rank == NameRank.MOVES and bool(self.legal)


def readings_of(table: RawTable, rows: NumberedRows, choices: Choices) -> Iterator[Reading]:
    """Those that find anything like a path, or whose column is named for paths."""
    for column in _columns_to_try(table, rows, choices.column):
        top = top_of(table, rows, column, choices)
        is_picked_by_place = top.header is None and bool(column_number(choices.column))
        is_exact = table.header is not None or is_picked_by_place
        for columns, rank in _claims(top, column, choices):
            reading = Reading(SheetLayout(table, top, columns, is_exact), rank)
            is_asked_for = choices.column is not None or reading.name == PATH
            if reading.weight or is_asked_for or (rank == NameRank.LIKELY and not reading.cells):
                yield reading


def diagrams_alone(table: RawTable, rows: NumberedRows, choices: Choices) -> SheetLayout | None:
    """The table with no paths, if it has a column `diagram` of them and no other is chosen."""
    for column in sorted({i for _, row in rows for i, c in enumerate(row) if is_like_diagram(c)}):
        top = top_of(table, rows, column, choices._replace(column=DIAGRAM))
        is_chosen = choices.column is None or column in columns_named(choices.column, top.names())
        if is_chosen and folded(cell_at(top.header, column)) == DIAGRAM:
            return DiagramLayout(table, top, [column], is_exact=True)
    return None


def top_of(table: RawTable, rows: NumberedRows, column: int, choices: Choices) -> Top:
    if table.header is not None:
        return Top(rows, table.header, Fit.PATH)
    if choices.header_row is not None:
        return Top(rows[1:], rows[0][1], Fit.PATH, rows[:1]) if choices.header_row else Top(rows)
    is_name = choices.column is not None and column_number(choices.column) is None
    return find_top(rows, column, folded(choices.column) if is_name else PATH)


def _columns_to_try(table: RawTable, rows: NumberedRows, wanted: str | None) -> list[int]:
    """The first few with paths, those before them, and any whose name announces them."""
    named, with_paths, width = set[int](), set[int](), 0
    for row in [table.header] if table.header else [row for _, row in rows[:MOST_ROWS_AT_THE_TOP]]:
        named.update(i for i, cell in enumerate(row) if folded(cell) in evidence.PATH_NAMES)
        named.update(columns_named(wanted, row) if wanted else ())
        named.update(series[0] for series in series_in(row).values())
    for _, row in rows:
        with_paths |= {i for i, cell in enumerate(row) if i not in with_paths and holds_path(cell)}
        width = max(width, len(row))
    # A path that is cut into fragments starts no later than the first cell that holds one.
    groups = (range(min(with_paths, default=width)), sorted(named), sorted(with_paths))
    return sorted({index for group in groups for index in group[:_MOST_COLUMNS_TRIED]})


def _claims(top: Top, column: int, choices: Choices) -> list[tuple[list[int], NameRank]]:
    """The columns of a path that starts in this one, if it may, and what their names say."""
    names, name = top.names(), folded(cell_at(top.header, column))
    sure = NameRank.SURE if sum(not is_blank(each) for each in names) > 1 else NameRank.LIKELY
    # In a sheet with no header, `path` is the name that the column is about to get.
    if choices.column is not None and (top.header or folded(choices.column) != PATH):
        if matches := columns_named(choices.column, names):
            return [([column], sure)] if column in matches else []
        series = series_in(names).get(folded(choices.column), [])
        return [(series, sure)] if series[:1] == [column] else []
    for stem, series in series_in(names).items():
        rank = NameRank.MOVES if stem.strip("_#.") == "move" else NameRank.NONE
        cells = filter(holds_path, (cell_at(row, i) for _, row in top.body for i in series))
        # Unlike `game 1` and `game 2`, which hold whole games.
        if column in series and (rank == NameRank.MOVES or all(map(only_move, cells))):
            return [(series, rank)] if column == series[0] else []
    if name in evidence.PATH_NAMES or (name == "move" and choices.move_per_row):
        return [([column], sure if name == PATH else NameRank.LIKELY)]
    is_ours = (name in _OUR_MOVES and "error" in names[column:]) or name in _NEVER_THE_GAME
    return [([column], NameRank.OUR_ANSWER if is_ours else NameRank.NONE)]


def _could_be_a_label(cell: Any) -> bool:
    """As g1 or 7 could in a column `game`, and 21-12 in a column of scores."""
    worth, _, is_in_digits = evidence_of(cell)
    return is_in_digits or (worth < evidence.ILLEGAL and cell_text(cell).strip().isalnum())
