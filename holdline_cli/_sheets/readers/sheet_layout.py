"""One way to read a table: where its games start, and which cells of a row make the path."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from holdline_cli._sheets.cells import cell_text, is_blank, path_text
from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.choices import NO_DELIMITER
from holdline_cli._sheets.readers.evidence import (
    ILLEGAL,
    could_join,
    evidence_of,
    holds_path,
    is_attempt,
)
from holdline_cli._sheets.readers.input_sheet import GameRow, InputSheet, RawTable, cell_at
from holdline_cli._sheets.readers.names import PATH, folded, unique_names
from holdline_cli._sheets.readers.spills import is_label, leads_into, pieces_of_path
from holdline_cli._support.tabular import Row
from holdline_cli._support.text import quoted

_NAME_OF_A_REPLY = re.compile("(best_|next_)?(reply|response|move|line)|best|solution")
_NO_MOVE = re.compile("[-–—]*|n/?a|nan|null|none", re.IGNORECASE)
_PLAIN_MOVE = re.compile(r"[a-z][0-9]+-[a-z][0-9]+", re.IGNORECASE)


class SheetLayout:
    """A path may fill the nameless cells after its own, or push the rest of its row along.

    `columns` is one column of paths, or one for each move. With `is_exact`, it never does either.
    """

    def __init__(
        self,
        table: RawTable,
        above: int,
        header: Row | None,
        columns: Sequence[int],
        first_games: Sequence[Row],
        is_exact: bool,
    ) -> None:
        self.table, self.above, self.header, self.columns = table, above, header, columns
        self.doubts: dict[str, str] = {}  # one of each kind
        self._is_exact, self._last = is_exact, max(columns)
        named = _without_padding(header or (), self._last + 1)
        self._width, self._is_padded = len(named), len(named) < len(header or ())
        self._named = {index for index, name in enumerate(named) if not is_blank(name)}
        self._has_gaps = header is None or len(self._named) < self._width
        self._nameless = len(list(takewhile(is_blank, named[self._last + 1 :])))
        self._next_name = cell_text(cell_at(named, self._last + 1)).strip()
        self._announces_moves = bool(_NAME_OF_A_REPLY.fullmatch(folded(self._next_name)))
        self._next_has_moves = bool(self._next_name) and self._has_moves_next(first_games)

    def game(self, number: int, row: Row) -> GameRow:
        if self._is_exact or (len(row) == self._width and not self._has_gaps):
            return game_in(row, self.columns)
        surplus = max(self._length(row) - self._width, 0)
        pieces = pieces_of_path(row[self._last :], self._nameless + surplus)
        row, problem = self._mended(number, row, pieces) if len(pieces) > 1 else (row, None)
        game = game_in(row, self.columns)
        problem = problem or self._left_over(row, game.path, all(map(holds_path, pieces)))
        return game._replace(problem=problem) if problem else game

    def sheet(self) -> InputSheet:
        """Go through the whole table, so that damage is reported before any row is given."""
        used, length, longest_row = {*self.columns, *self._named}, 0, 0
        if self.table.header is not None:
            used.update(range(len(self.table.header)))
        watches_next = self._next_name and not (self._is_exact or self._announces_moves)
        for number, (cells, path, _) in self._games():
            if watches_next:
                self._notice_next(number, cells, path)
            longest_row = max(longest_row, limits.checked_size(cells, self.table.name))
            if self._has_gaps or len(cells) > self._width:
                used.update([index for index, cell in enumerate(cells) if not is_blank(cell)])
            length += 1
        kept = sorted(used)
        header = [cell_at(self.header or (), index) for index in range(kept[-1] + 1)]
        if self.header is None:
            header[self._last] = PATH
        names = unique_names(header)

        def games() -> Iterator[GameRow]:
            for _, (cells, path, problem) in self._games():
                if not len(cells) == len(kept) == len(names):
                    cells = [cell_at(cells, index) for index in kept]
                yield GameRow(cells, path, problem)

        path_columns = tuple(map(kept.index, self.columns))
        return InputSheet(
            [names[index] for index in kept], games, length, longest_row, path_columns
        )

    def _games(self) -> Iterator[tuple[int, GameRow]]:
        for number, row in self.table.rows():
            if number > self.above:
                yield number, self.game(number, row)

    def _has_moves_next(self, rows: Sequence[Row]) -> bool:
        """Whether the column after the path has moves of its own, by the rows that fit."""
        fitting = (row[self._last :] for row in rows if self._length(row) <= self._width)
        filled = [cells for cells in fitting if not is_blank(cell_at(cells, 1))]
        moves = sum(is_attempt(cells[1]) and could_join(cells[1], cells[0]) for cells in filled)
        return 2 * moves > len(filled) if filled else self._announces_moves

    def _length(self, row: Row) -> int:
        return len(_without_padding(row, self._width) if self._is_padded else row)

    def _mended(self, number: int, row: Row, pieces: list[str]) -> tuple[Row, str | None]:
        """Otherwise `Ann,a1-d4,d4-d2` under `name,path` would be answered for its first move."""
        if self._next_has_moves and holds_path(pieces[0]):
            # As `reply` has one move or none, two cells of moves in a longer row are not ours.
            if len(pieces) == 2 and not is_blank(cell_at(row, self._last + 2)):
                self._notice_next(number, row, pieces[0])
                return row, None
            return row, (
                f"the row has more cells than the header, so {quoted(pieces[1])} could be part "
                f"of the path or of {quoted(self._next_name)}: put the path in quotes"
            )
        self.doubts.setdefault(
            "spill", f"Joined the cells that a path is spread over, first in row {number:,}."
        )
        delimiter = self.table.delimiter or ","
        path = (delimiter if delimiter in ",;|\t " else " ").join(pieces)
        emptied = [None] * min(self._nameless, len(pieces) - 1)
        return [*row[: self._last], path, *emptied, *row[self._last + len(pieces) :]], None

    def _left_over(self, row: Row, path: str, is_in_moves: bool) -> str | None:
        """Moves that are in no named column, or that may have slipped out of the path's."""
        first = min(self.columns)
        for index, cell in enumerate(row):
            if index in self.columns or is_blank(cell):
                continue
            worth = evidence_of(cell).worth
            if index in self._named:
                is_left_over = worth and not path and len(row) < self._width and index < first
            elif index == first - 1 and path:
                is_left_over = leads_into(cell, path, is_in_moves)
            elif index == self._last + 1 and self.header:
                is_left_over = could_join(cell, path) and not is_label(cell, path)
            else:
                is_left_over = worth >= ILLEGAL or (worth and not path and not is_label(cell, "-"))
            if is_left_over:
                return (
                    f"{quoted(cell_text(cell))} is in the row's other cells, and could be part of "
                    "the path: put the whole path in one cell, under a header"
                )
        if self.header is None and self.table.delimiter and len(row) <= first:
            return f"the row has too few cells to have a path in column {first + 1}"
        return None

    def _notice_next(self, number: int, row: Row, path: str) -> None:
        cell = cell_at(row, self._last + 1)
        is_first = "next" not in self.doubts
        if is_first and is_attempt(cell) and evidence_of(f"{path} {path_text(cell)}").moves:
            self.doubts["next"] = (
                f"In row {number:,}, {quoted(self._next_name)} holds a move that could carry on "
                "the path. It was not taken as part of it."
            )

    def __str__(self) -> str:
        delimiter = self.table.delimiter
        mark = "tabs" if delimiter == "\t" else repr(delimiter)
        parts = [] if delimiter in (None, NO_DELIMITER) else [f"{mark} between cells"]
        if self.table.header is None:
            parts.append(f"the header in row {self.above:,}" if self.header else "no header")
        names = [quoted(cell_text(cell_at(self.header or (), index))) for index in self.columns]
        if delimiter == NO_DELIMITER:
            paths = "one path a line"
        elif len(names) > 1:
            paths = f"the moves in {names[0]} to {names[-1]}"
        else:
            paths = f"the paths in {names[0] if self.header else f'column {self._last + 1}'}"
        return " and ".join(filter(None, [", ".join(parts), paths]))


def game_in(row: Row, columns: Sequence[int]) -> GameRow:
    if len(columns) == 1:
        return GameRow(row, path_text(cell_at(row, columns[0])))
    return game_of_moves(row, [cell_at(row, index) for index in columns])


def game_of_moves(row: Row, cells: Sequence[Any]) -> GameRow:
    """Cells of one move each. Numbers keep them apart, as one may list all the dots of its line."""
    moves = ["" if _NO_MOVE.fullmatch(text) else text for text in map(path_text, cells)]
    moves = list(_without_padding(moves, 0))
    if all(map(_PLAIN_MOVE.fullmatch, moves)):
        return GameRow(row, " ".join(moves))
    path = " ".join(f"{number}. {move}" for number, move in enumerate(moves, start=1))
    # Going on without it would give the later moves to the wrong players.
    gaps = [place for place, move in enumerate(moves[:-1]) if not re.search("[0-9]", move)]
    return GameRow(
        row, path, f"move {gaps[0] + 1} is missing, but later ones are not" if gaps else None
    )


def _without_padding(cells: Row, least: int) -> Row:
    """The cells less the blank ones at their end, with which a spreadsheet evens out its rows."""
    length = len(cells)
    while length > least and is_blank(cells[length - 1]):
        length -= 1
    return cells[:length]
