"""Every way to read a table, each weighed by the games that it gives."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from holdline_cli._game.notation import Move
from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.readers import evidence
from holdline_cli._sheets.readers.choices import NO_DELIMITER, Choices
from holdline_cli._sheets.readers.evidence import evidence_of, holds_path, only_move
from holdline_cli._sheets.readers.header import MOST_ROWS_AT_THE_TOP, Fit, Top, find_top
from holdline_cli._sheets.readers.input_sheet import RawTable, cell_at
from holdline_cli._sheets.readers.names import (
    PATH,
    PATH_SYNONYMS,
    column_number,
    columns_named,
    folded,
    numbered_series,
)
from holdline_cli._sheets.readers.sheet_layout import SheetLayout
from holdline_cli._support.tabular import Row

_OUR_OTHER_MOVES = ("move", "best_move", "line", "same_as")
_NEVER_THE_GAME = ("refutation", "path_after")  # ours too, and they come after `error`
_MOST_COLUMNS_TRIED = 20

FirstRows = list[tuple[int, Row]]


class NameRank(IntEnum):
    """What a column's name says for it."""

    OUR_ANSWER = 0
    NONE = 1
    MOVES = 2  # `move 1`, `move 2` and so on
    LIKELY = 3
    SURE = 4

    @property
    def shows_the_delimiter(self) -> bool:
        """Whether it is a header beyond doubt, and not a title with a comma in it."""
        return self in (NameRank.MOVES, NameRank.SURE)


class Reading(NamedTuple):
    layout: SheetLayout
    titles: list[Row]
    fit: Fit
    claim: NameRank
    weight: float
    games: dict[int, tuple[Move, ...]]  # by row. Empty unless legal, with no moves left over
    illegal: int  # the number of rows that read as moves, but break the rules
    torn: int  # and of those with moves in several cells, which do not make one game

    @property
    def legal(self) -> dict[int, tuple[Move, ...]]:
        return {number: moves for number, moves in self.games.items() if moves}


def readings_of(table: RawTable, rows: FirstRows, choices: Choices) -> Iterator[Reading]:
    """Those that find anything like a path, or whose column is named for paths."""
    if table.header is None and not rows:
        return
    for column in _columns_to_try(table, rows, choices):
        top = top_of(table, rows, column, choices)
        cells = [
            cell for _, row in rows[top.length :] if not is_blank(cell := cell_at(row, column))
        ]
        is_asked_for = choices.column is not None or _name(top, column) == PATH
        for columns, claim in _claims(top, rows, column, choices):
            reading = _adjusted(_weighed(table, rows, top, columns, claim, choices), cells)
            if reading.weight or is_asked_for or (claim == NameRank.LIKELY and not cells):
                yield reading


def top_of(table: RawTable, rows: FirstRows, column: int, choices: Choices) -> Top:
    if table.header is not None:
        return Top(0, table.header, Fit.PATH)
    if choices.header_row is not None:
        return Top(1, rows[0][1], Fit.PATH) if choices.header_row else Top()
    is_name = choices.column is not None and column_number(choices.column) is None
    return find_top([row for _, row in rows], column, folded(choices.column) if is_name else PATH)


def names_under(top: Top, rows: FirstRows) -> Row:
    """The header, as wide as the rows below it."""
    header = top.header or ()
    width = max([len(header), *(len(row) for _, row in rows[top.length :])])
    return [cell_at(header, index) for index in range(width)]


def _name(top: Top, column: int) -> str:
    return folded(cell_at(top.header or (), column))


def _columns_to_try(table: RawTable, rows: FirstRows, choices: Choices) -> list[int]:
    """The first few with paths, those before them, and any whose name announces them."""
    named, with_paths = set[int](), set[int]()
    top = (
        [row for _, row in rows[:MOST_ROWS_AT_THE_TOP]] if table.header is None else [table.header]
    )
    for row in top:
        named.update(i for i, cell in enumerate(row) if folded(cell) in {PATH, *PATH_SYNONYMS})
        named.update(columns_named(choices.column, row) if choices.column else ())
        named.update(series[0] for series in numbered_series(row).values())
    for _, row in rows:
        with_paths |= {i for i, cell in enumerate(row) if i not in with_paths and holds_path(cell)}
    width = max(map(len, [*top, *(row for _, row in rows)]))
    # A path that is cut into fragments starts no later than the first cell that holds one.
    groups = (range(min(with_paths, default=width)), sorted(named), sorted(with_paths))
    return sorted({index for group in groups for index in group[:_MOST_COLUMNS_TRIED]})


def _claims(
    top: Top, rows: FirstRows, column: int, choices: Choices
) -> Iterator[tuple[list[int], NameRank]]:
    """The columns of a path that starts in this one, if it may."""
    names, name = names_under(top, rows), _name(top, column)
    sure = NameRank.SURE if sum(not is_blank(each) for each in names) > 1 else NameRank.LIKELY
    # In a sheet with no header, `path` is the name that the column is about to get.
    if choices.column is not None and (top.header or folded(choices.column) != PATH):
        series = numbered_series(names).get(folded(choices.column), [])
        if column in (matches := columns_named(choices.column, names)):
            yield [column], sure
        elif not matches and series[:1] == [column]:
            yield series, sure
        return
    for stem, series in numbered_series(names).items():
        are_moves = stem.strip("_#.") == "move"
        cells = (cell_at(row, index) for _, row in rows[top.length :] for index in series)
        # Unlike `game 1` and `game 2`, which hold whole games.
        if column in series and (are_moves or all(map(only_move, filter(holds_path, cells)))):
            if column == series[0]:
                yield series, NameRank.MOVES if are_moves else NameRank.NONE
            return
    if name == PATH:
        yield [column], sure
    elif name in PATH_SYNONYMS or (name == "move" and choices.move_per_row):
        yield [column], NameRank.LIKELY
    else:
        is_ours = name in _OUR_OTHER_MOVES and "error" in names[column:]
        yield [column], NameRank.OUR_ANSWER if is_ours or name in _NEVER_THE_GAME else NameRank.NONE


def _weighed(
    table: RawTable,
    rows: FirstRows,
    top: Top,
    columns: list[int],
    claim: NameRank,
    choices: Choices,
) -> Reading:
    above, body = rows[top.length - 1][0] if top.length else 0, rows[top.length :]
    is_picked_by_place = top.header is None and bool(column_number(choices.column))
    is_exact = table.header is not None or is_picked_by_place
    layout = SheetLayout(table, above, top.header, columns, [row for _, row in body], is_exact)
    weight, games, illegal, torn = 0.0, {}, 0, 0
    for number, row in body:
        cells, path, problem = layout.game(number, row)
        (worth, moves, _), first = evidence_of(path), cell_at(row, columns[0])
        is_joined = len(columns) > 1 or cell_at(cells, columns[0]) != first
        weight += worth * (evidence.ILLEGAL if problem else evidence.UNTIDY if is_joined else 1)
        games[number] = () if problem else moves
        illegal += worth == evidence.ILLEGAL and not problem
        torn += bool(problem or (is_joined and not moves and holds_path(first)))
    titles = [row for _, row in rows[: top.length - bool(top.header)]] if top.length else []
    return Reading(layout, titles, top.fit, claim, round(weight, 6), games, illegal, torn)


def _adjusted(reading: Reading, cells: list[Any]) -> Reading:
    """By what the column's cells say of its name."""
    layout, claim, legal = reading.layout, reading.claim, reading.legal
    if layout.table.delimiter == NO_DELIMITER:
        # Above mostly games, `path` alone on its line is no title.
        is_list = folded(cell_at(layout.header or (), 0)) == PATH
        is_sure = is_list and 2 * len(legal) > len(reading.games)
        return reading._replace(claim=NameRank.SURE) if is_sure else reading
    if not all(map(_could_be_a_label, cells)) or any(len(moves) > 1 for moves in legal.values()):
        # Columns of moves count even if commas inside the moves have shifted every cell.
        return reading._replace(
            weight=reading.weight + evidence.MISTYPED * (claim == NameRank.MOVES)
        )
    is_meant = not layout.header or claim == NameRank.SURE or (claim == NameRank.MOVES and legal)
    return reading if is_meant else reading._replace(weight=0)


def _could_be_a_label(cell: Any) -> bool:
    """As g1 or 7 could in a column `game`, and 21-12 in a column of scores."""
    worth, _, is_in_digits = evidence_of(cell)
    return is_in_digits or (worth < evidence.ILLEGAL and cell_text(cell).strip().isalnum())
