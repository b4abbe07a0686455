"""The one decision: of all the ways to read a file, the one that gives the most whole games.

A name that announces the paths comes first. If another good way gives other games, nothing is
chosen.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import dropwhile
from typing import Any, NamedTuple

from holdline_cli._game.notation import Move
from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.readers.choices import NO_DELIMITER, Choices
from holdline_cli._sheets.readers.evidence import (
    ILLEGAL,
    MISTYPED,
    UNTIDY,
    evidence_of,
    holds_path,
    only_move,
)
from holdline_cli._sheets.readers.header import MOST_ROWS_AT_THE_TOP, Fit, Top, find_top
from holdline_cli._sheets.readers.layout import Layout
from holdline_cli._sheets.readers.names import (
    PATH,
    PATH_SYNONYMS,
    column_number,
    columns_named,
    folded,
    listed,
    numbered_series,
)
from holdline_cli._sheets.readers.table import InputSheet, Table, cell_at, sample
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.sheet import Dialect, Row
from holdline_cli._support.text import counted, quoted

_OUR_OTHER_MOVES = ("move", "best_move", "line", "same_as")
_MOST_COLUMNS_TRIED = 20

_Rows = list[tuple[int, Row]]


class NoPathColumnError(OptionError):
    """No column holds paths, or none is the one asked for. Another worksheet may."""


class _Claim(IntEnum):
    """What a column's name says for it."""

    OUR_ANSWER = 0
    NONE = 1
    MOVES = 2  # `move 1`, `move 2` and so on
    LIKELY = 3
    SURE = 4

    @property
    def shows_the_delimiter(self) -> bool:
        """Whether it is a header beyond doubt, and not a title with a comma in it."""
        return self in (_Claim.MOVES, _Claim.SURE)


class _Reading(NamedTuple):
    layout: Layout
    titles: list[Row]
    fit: Fit
    claim: _Claim
    weight: float
    games: dict[int, tuple[Move, ...]]  # by row. Empty unless legal, with no moves left over
    illegal: int  # the number of rows that read as moves, but break the rules
    is_torn: bool  # most rows have moves in several cells, which do not make one game


class Verdict(NamedTuple):
    layout: Layout
    messages: list[str]  # about the guesses that could matter

    def sheet(self) -> InputSheet:
        """The games. Going through them adds the doubts that single rows raise."""
        sheet, table = self.layout.sheet(), self.layout.table
        self.messages.extend((table.doubts | self.layout.doubts).values())
        delimiter = None if table.delimiter == NO_DELIMITER else table.delimiter
        return sheet._replace(dialect=Dialect(delimiter))


def choose(tables: Sequence[Table], choices: Choices) -> Verdict:
    """Among equals, the earlier table wins."""
    samples, faults = {}, list[FileError]()
    for table in tables:
        samples[table] = _first_rows(table, choices, faults)
    by_table = [list(_readings(table, rows, choices)) for table, rows in samples.items()]
    readings = [reading for found in by_table for reading in _best_named(found)]
    if not readings:
        raise faults[0] if faults else _no_paths(samples, choices)
    best = max(readings, key=lambda each: (each.claim.shows_the_delimiter, round(each.weight, 6)))
    if faults and not best.claim.shows_the_delimiter and not any(best.games.values()):
        raise faults[0]
    _check_is_alone(best, readings)
    if choices.replaced_by and any(holds_path(cell) for row in best.titles for cell in row):
        raise would_lose(best.layout.table.name, "path above the header")
    others = [each for found in by_table for each in found if each is not best]
    return Verdict(best.layout, list(_guesses(best, others, choices)))


def would_lose(file_name: str, what: str) -> OptionError:
    return OptionError(
        f"writing the answers over {file_name} would lose its {what}: name another file with -o"
    )


def _first_rows(table: Table, choices: Choices, faults: list[FileError]) -> _Rows:
    """Damage ends them, since it may be the delimiter that is wrong."""
    rows: _Rows = []
    start = (choices.header_row or 0) if table.header is None else 0
    try:
        rows.extend(sample(dropwhile(lambda row: row[0] < start, table.rows())))
    except FileError as fault:
        faults.append(fault)
    return rows if not start or (rows and rows[0][0] == start) else []


def _readings(table: Table, rows: _Rows, choices: Choices) -> Iterator[_Reading]:
    if table.header is None and not rows:
        return
    for column in _columns_to_try(table, rows, choices):
        top = _top(table, rows, column, choices)
        for columns, claim in _claims(top, rows, column, choices):
            reading = _weighed(table, rows, top, columns, claim, choices)
            is_unfilled = all(is_blank(cell_at(row, column)) for _, row in rows[top.length :])
            is_asked_for = (
                choices.column is not None or folded(cell_at(top.header or (), column)) == PATH
            )
            if reading.weight or is_asked_for or (claim == _Claim.LIKELY and is_unfilled):
                yield reading


def _columns_to_try(table: Table, rows: _Rows, choices: Choices) -> list[int]:
    """The first few with paths, those before them, and any whose name announces them."""
    named, with_paths = set[int](), set[int]()
    names = {PATH, *PATH_SYNONYMS, folded(choices.column)} - {""}
    top = (
        [row for _, row in rows[:MOST_ROWS_AT_THE_TOP]] if table.header is None else [table.header]
    )
    for row in top:
        named.update(index for index, cell in enumerate(row) if folded(cell) in names)
        named.update(columns_named(choices.column, row) if choices.column else ())
        named.update(series[0] for series in numbered_series(row).values())
    for _, row in rows:
        with_paths.update(
            [i for i, cell in enumerate(row) if i not in with_paths and holds_path(cell)]
        )
    width = max(map(len, [*top, *(row for _, row in rows)]))
    # A path that is cut into fragments starts no later than the first cell that holds one.
    groups = (range(min(with_paths, default=width)), sorted(named), sorted(with_paths))
    return sorted({index for group in groups for index in group[:_MOST_COLUMNS_TRIED]})


def _top(table: Table, rows: _Rows, column: int, choices: Choices) -> Top:
    if table.header is not None:
        return Top(0, table.header, Fit.PATH)
    if choices.header_row is not None:
        return Top(1, rows[0][1], Fit.PATH) if choices.header_row else Top()
    is_name = choices.column is not None and column_number(choices.column) is None
    return find_top([row for _, row in rows], column, folded(choices.column) if is_name else PATH)


def _names(top: Top, rows: _Rows) -> Row:
    """The header, as wide as the rows below it."""
    header = top.header or ()
    width = max([len(header), *(len(row) for _, row in rows[top.length :])])
    return [cell_at(header, index) for index in range(width)]


def _claims(
    top: Top, rows: _Rows, column: int, choices: Choices
) -> Iterator[tuple[list[int], _Claim]]:
    """The columns of a path that starts in this one, if it may."""
    names = _names(top, rows)
    name = folded(cell_at(names, column))
    is_wide = sum(not is_blank(each) for each in names) > 1
    # In a sheet with no header, `path` is the name that the column is about to get.
    if choices.column is not None and (top.header or folded(choices.column) != PATH):
        series = numbered_series(names).get(folded(choices.column), [])
        if column in (matches := columns_named(choices.column, names)):
            yield [column], _Claim.SURE if is_wide else _Claim.LIKELY
        elif not matches and series[:1] == [column]:
            yield series, _Claim.SURE
        return
    for stem, series in numbered_series(names).items():
        are_moves = stem.strip("_#-.") == "move"
        cells = (cell_at(row, index) for _, row in rows[top.length :] for index in series)
        # Unlike `game 1` and `game 2`, which hold whole games.
        if column in series and (are_moves or all(map(only_move, filter(holds_path, cells)))):
            if column == series[0]:
                yield series, _Claim.MOVES if are_moves else _Claim.NONE
            return
    if name == PATH and is_wide:
        yield [column], _Claim.SURE
    elif name in (PATH, *PATH_SYNONYMS) or (name == "move" and choices.move_per_row):
        yield [column], _Claim.LIKELY
    else:
        is_ours = name in _OUR_OTHER_MOVES and "error" in names[column:]
        yield [column], _Claim.OUR_ANSWER if is_ours else _Claim.NONE


def _weighed(
    table: Table, rows: _Rows, top: Top, columns: list[int], claim: _Claim, choices: Choices
) -> _Reading:
    above, body = rows[top.length - 1][0] if top.length else 0, rows[top.length :]
    is_exact = table.header is not None or (
        top.header is None and bool(column_number(choices.column))
    )
    layout = Layout(table, above, top.header, columns, [row for _, row in body], is_exact)
    weight, games, illegal, torn = 0.0, {}, 0, 0
    for number, row in body:
        cells, path, problem = layout.game(number, row)
        worth, moves, _ = evidence_of(path)
        is_joined = len(columns) > 1 or cell_at(cells, columns[0]) != cell_at(row, columns[0])
        torn += bool(problem or (is_joined and not moves and holds_path(cell_at(row, columns[0]))))
        illegal += worth == ILLEGAL and not problem
        weight += worth * (ILLEGAL if problem else UNTIDY if is_joined else 1)
        games[number] = () if problem else moves
    own = [cell for _, row in body if not is_blank(cell := cell_at(row, columns[0]))]
    has_long_games = any(len(moves) > 1 for moves in games.values())
    if all(map(_could_be_a_label, own)) and not has_long_games:
        weight *= claim.shows_the_delimiter or not top.header or table.delimiter == NO_DELIMITER
    elif claim == _Claim.MOVES:
        weight += MISTYPED  # even if commas inside the moves have shifted every cell
    is_list = table.delimiter == NO_DELIMITER and folded(cell_at(top.header or (), 0)) == PATH
    if is_list and 2 * sum(map(bool, games.values())) > len(games):
        claim = _Claim.SURE  # and not a title, as `path` alone on its line might have been
    titles = [row for _, row in rows[: top.length - bool(top.header)]] if top.length else []
    return _Reading(layout, titles, top.fit, claim, weight, games, illegal, 2 * torn > len(body))


def _could_be_a_label(cell: Any) -> bool:
    """As g1 or 7 could in a column `game`, and 21-12 in a column of scores."""
    worth, _, is_in_digits = evidence_of(cell)
    return is_in_digits or (worth < ILLEGAL and cell_text(cell).strip().isalnum())


def _best_named(readings: list[_Reading]) -> list[_Reading]:
    """Of one table's readings. A likely name does not lift an empty column above a full one."""
    sure = [each for each in readings if each.claim == _Claim.SURE]
    readings = sure or [each for each in readings if each.weight] or readings
    # Beside `move 1` and `move 2`, a column `last move` is still a rival.
    claim = max((each.claim for each in readings), default=_Claim.NONE)
    return [
        each for each in readings if each.claim >= (_Claim.NONE if claim == _Claim.MOVES else claim)
    ]


def _check_is_alone(best: _Reading, readings: list[_Reading]) -> None:
    layout, name = best.layout, best.layout.table.name
    peers = [
        each
        for each in readings
        if each.claim.shows_the_delimiter == best.claim.shows_the_delimiter
        or each.layout.table is layout.table
    ]
    rivals = [each.layout for each in peers if _is_rival(each, best)]
    columns = {each.columns[0] for each in [layout, *rivals] if each.table is layout.table}
    if best.is_torn and best.claim < _Claim.MOVES:
        alike = [each.layout for each in readings if each.layout.table is layout.table]
        columns.update(index for each in alike for index in each.columns)
    if len(columns) > 1:
        header = [cell_at(layout.header or (), index) for index in range(max(columns) + 1)]
        raise OptionError(
            f"{name} has more than one column that could hold the paths: "
            f"{listed(header, sorted(columns))}. Choose one with --column"
            + ", or `--column move` for all that are so numbered"
            * (best.claim == _Claim.MOVES)
        )
    if rivals:
        options = "--column" if layout.table.header else "--delimiter, --header-row or --column"
        if NO_DELIMITER in (layout.table.delimiter, rivals[0].table.delimiter):
            options = "--column, or --delimiter none for one path a line"
        raise OptionError(
            f"{name} can be read in ways that give different games: with {layout}, or "
            f"with {', or with '.join(map(str, rivals[:3]))}. Choose one with {options}"
        )


def _is_rival(other: _Reading, best: _Reading) -> bool:
    """Whether it is at least half as good, and has a game where the best has another or none."""
    legal = {number: moves for number, moves in other.games.items() if moves}
    count = sum(map(bool, best.games.values()))
    if other.illegal and other is not best and other.layout.table is best.layout.table:
        is_beside = other.layout.header is not None and other.layout.header is best.layout.header
        if is_beside and 2 * (len(legal) + other.illegal) >= count:
            return True  # a slip in its games does not make another column the right one
    if 2 * other.weight < best.weight or 2 * len(legal) < count:
        return False
    if other.layout.table is not best.layout.table and best.layout.table.header:
        # A frame and its transpose have no rows in common.
        own = set(filter(None, best.games.values()))
        return other.weight == best.weight and set(legal.values()) != own
    return any(best.games.get(number, moves) != moves for number, moves in legal.items())


def _guesses(best: _Reading, others: list[_Reading], choices: Choices) -> Iterator[str]:
    layout, table = best.layout, best.layout.table
    is_named = best.claim >= _Claim.LIKELY or choices.column is not None
    has_others = any(each.layout.table is table and each.weight for each in others)
    is_clear = best.weight >= len(best.games) / 2 and (
        len(layout.columns) == 1 or best.claim == _Claim.MOVES
    )
    has_tabs = any(each.layout.table.delimiter == "\t" for each in others)
    is_plain_list = table.delimiter == NO_DELIMITER and not layout.header and not has_tabs
    is_sure_of_top = best.fit > Fit.BY_SHAPE or choices.header_row is not None or is_plain_list
    if best.titles or not (is_sure_of_top and (is_named or (is_clear and not has_others))):
        options = ["--delimiter"] * bool(table.delimiter) + ["--header-row"] * (not table.header)
        advice = " or ".join(filter(None, [", ".join(options), "--column"]))
        yield f"Read {table.name} with {layout}. If that is wrong, use {advice}."
    if best.titles:
        first = quoted(" ".join(filter(None, map(cell_text, best.titles[0]))))
        yield f"Left out {counted(len(best.titles), 'title')} at the top, from {first}."


def _no_paths(samples: dict[Table, _Rows], choices: Choices) -> OptionError:
    """Name the columns of the table that most rows agree on."""
    table, rows = max(samples.items(), key=lambda item: sum(len(row) > 1 for _, row in item[1]))
    if table.header is None and not rows:
        return NoPathColumnError(
            f"row {choices.header_row} of {table.name} is empty, so it cannot be the header"
        )
    names = _names(_top(table, rows, 0, choices._replace(column=None)), rows)
    if choices.column is not None:
        return NoPathColumnError(
            f"{table.name} has no column {quoted(choices.column)}: its columns are {listed(names)}"
        )
    return NoPathColumnError(
        f"found no paths such as a1-d4 d4-d2 in {table.name}. Its columns are {listed(names)}: "
        "name the one with the paths with --column"
    )
