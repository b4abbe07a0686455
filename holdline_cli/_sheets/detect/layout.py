"""One way to read a table: where its games start, and which cells of a row make the path.

A path with commas or tabs in it may have been split over several cells, which are joined again.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice, takewhile
from typing import Any

from holdline_cli._game.diagram import is_like_diagram
from holdline_cli._game.notation import DOT_NAME
from holdline_cli._game.parsing import is_in_digits, move_numbers
from holdline_cli._game.remarks import has_word
from holdline_cli._game.variant import SETTINGS
from holdline_cli._sheets.cells import NO_VALUE, cell_at, cell_text, folded, is_blank, unique_names
from holdline_cli._sheets.detect.evidence import (
    ILLEGAL,
    PATH,
    evidence_of,
    holds_path,
    is_attempt,
    path_text,
)
from holdline_cli._sheets.detect.header import Top
from holdline_cli._sheets.inputs import (
    NO_DELIMITER,
    FlawedRow,
    GameRow,
    InputSheet,
    RawTable,
    checked_size,
    sample,
)
from holdline_cli._sheets.sheet import Dialect, Row, Spool
from holdline_cli._support.errors import FileError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import quoted

_NAME_OF_A_REPLY = re.compile("(best_|next_)?(reply|response|move|line)|best|solution")
_MOST_TITLES_TO_DROP = 2
_MOST_CELLS_OF_A_TITLE = 3  # as its commas may cut it
_PLAIN_MOVE = re.compile(r"[a-z][0-9]+-[a-z][0-9]+", re.IGNORECASE)

_MOST_PIECES = 300


class SheetLayout:
    """Reads the game from each row of a table.

    `columns` is one column of paths, or one for each move. A split path may fill the nameless cells
    after its own, or push the rest of its row along. With `is_exact`, cells are never joined.
    """

    def __init__(self, table: RawTable, top: Top, columns: Sequence[int], is_exact: bool) -> None:
        self.table = table
        self.top = top
        self.columns = columns
        self._doubts: dict[str, str] = {}  # one of each kind
        self._is_exact = is_exact
        self._last = max(columns)
        named = _without_padding(top.header or (), least=self._last + 1)
        self._width = len(named)
        self._is_padded = len(named) < len(top.header or ())
        self._named = {index for index, name in enumerate(named) if not is_blank(name)}
        self._has_gaps = top.header is None or len(self._named) < self._width
        self._nameless = len(list(takewhile(is_blank, named[self._last + 1 :])))
        self._next_name = cell_text(cell_at(named, self._last + 1)).strip()
        self._announces_moves = bool(_NAME_OF_A_REPLY.fullmatch(folded(self._next_name)))
        self._next_has_moves = bool(self._next_name) and self._has_moves_next()

    def game(self, number: int, row: Row) -> GameRow:
        if self._is_exact or (len(row) == self._width and not self._has_gaps):
            return game_in(row, self.columns)
        pieces = pieces_of_path(row[self._last :], self._nameless + self._surplus(row))
        row, problem = self._mended(number, row, pieces) if len(pieces) > 1 else (row, None)
        game = game_in(row, self.columns)
        problem = problem or self._left_over(row, game.path, pieces)
        return game._replace(problem=problem) if problem else game

    def sheet(self, listener: Listener) -> InputSheet:
        """Read the whole table, once. A column with no name and no cell is left out."""
        table = self.table
        top = self.top
        spool = Spool(math.inf) if table.has_objects else Spool()
        used = {*self.columns, *self._named, *range(len(table.header or ()))}
        watches_next = self._next_name and not (self._is_exact or self._announces_moves)
        headings = self._names_of_the_paths()
        for number, row in dropwhile(lambda numbered: numbered[0] <= top.end, table.rows()):
            size = checked_size(row, table.name)
            if headings and not headings.isdisjoint(row) and self._repeats_the_header(number, row):
                continue
            cells, path, problem = self.game(number, row)
            if isinstance(row, FlawedRow):
                problem = self._flaw_in(row, cells) or problem
            if watches_next:
                self._notice_next(number, cells, path)
            if self._has_gaps or len(cells) > self._width:
                used.update([index for index, cell in enumerate(cells) if not is_blank(cell)])
            spool.add((cells, path, problem), size)
        if isinstance(top.header, FlawedRow) and (flaw := self._flaw_in(top.header, top.header)):
            listener.say(f"Took the header as it stands, though {flaw}.")
        for doubt in (table.doubts | self._doubts).values():
            listener.say(doubt)
        kept = sorted(used)
        header = [cell_at(top.header, i) for i in range(max(used) + 1)]
        header[self._last] = header[self._last] if top.header else PATH

        def games() -> Iterator[GameRow]:
            for cells, path, problem in spool:
                if not len(cells) == len(kept) == len(header):
                    cells = [cell_at(cells, index) for index in kept]
                yield GameRow(cells, path, problem)

        names = [name for index, name in enumerate(unique_names(header)) if index in used]
        dialect = Dialect(None if table.delimiter == NO_DELIMITER else table.delimiter)
        columns = tuple(map(kept.index, self.columns))
        titles = self._titles()
        losses = sorted({*table.losses, *_lost_with(titles)})
        sheet = InputSheet(names, games, spool.length, spool.largest, columns, losses, dialect)
        return sheet._replace(captions=list(self._captions(titles)))

    def _names_of_the_paths(self) -> set[str]:
        """The spellings of the path column's name that would mark a second header further down."""
        if not (self.top.header and (self.table.delimiter or self.table.worksheet)):
            return set()
        names = {PATH, cell_text(cell_at(self.top.header, self.columns[0]))} - {""}
        return {each for name in names for each in (name, name.lower(), name.title(), name.upper())}

    def _repeats_the_header(self, number: int, row: Row) -> bool:
        """Whether a row repeats the header, as in joined files. A different header is refused."""
        if is_attempt(cell_at(row, self.columns[0])):
            return False
        theirs, first = (_without_padding(each or ()) for each in (row, self.top.header))
        if list(map(folded, theirs)) != list(map(folded, first)):
            raise FileError(
                f"row {number:,} of {self.table.name} is a second header, with other columns: "
                "put all the games under one header, or each part in a file of its own"
            )
        return True

    def _titles(self) -> list[Row]:
        """The filled cells of each row above the header, or above the games if there is none."""
        last = self.top.end - bool(self.top.header)
        above = takewhile(lambda numbered: numbered[0] <= last, self.table.rows() if last else ())
        return [[cell for cell in row if not is_blank(cell)] for _, row in sample(above)]

    def _captions(self, titles: list[Row]) -> Iterator[tuple[str, str]]:
        yield "worksheet", self.table.worksheet
        yield "header", cell_text(cell_at(self.top.header, self.columns[0]))
        for cells in titles:
            yield "title", " ".join(map(cell_text, cells))
            if len(cells) == 2:  # a label and its value
                yield cell_text(cells[0]), cell_text(cells[1])

    def _flaw_in(self, row: FlawedRow, mended: Row) -> str | None:
        """The flaw of a cell that the game depends on: the path, a piece of it, or a setting."""
        for index, flaw in row.flaws.items():
            name = cell_text(cell_at(self.top.header, index))
            cell = cell_at(row, index)
            is_piece = cell != cell_at(mended, index) and is_attempt(cell)
            if index in self.columns or is_piece or folded(name) in SETTINGS:
                return f"the cell in column {quoted(name) if name else index + 1} {flaw}"
        return None

    def _has_moves_next(self) -> bool:
        """Whether the column after the path has moves of its own, by the rows that fit."""
        fitting = (row[self._last :] for _, row in self.top.body if not self._surplus(row))
        filled = [cells for cells in fitting if not is_blank(cell_at(cells, 1))]
        moves = sum(is_attempt(cells[1]) and could_join(cells[1], cells[0]) for cells in filled)
        return 2 * moves > len(filled) if filled else self._announces_moves

    def _surplus(self, row: Row) -> int:
        return max(len(_without_padding(row) if self._is_padded else row) - self._width, 0)

    def _mended(self, number: int, row: Row, pieces: list[str]) -> tuple[Row, str | None]:
        """Join the cells of a split path, or give the reason why the row is refused.

        Otherwise `Ann,a1-d4,d4-d2` under `name,path` would be answered for its first move.
        """
        if self._next_has_moves and holds_path(pieces[0]):
            # As `reply` has one move or none, two cells of moves in a longer row are not ours.
            if len(pieces) == 2 and not is_blank(cell_at(row, self._last + 2)):
                self._notice_next(number, row, pieces[0])
                return row, None
            return row, (
                f"the row has more cells than the header, so {quoted(pieces[1])} could be part "
                f"of the path or of {quoted(self._next_name)}: put the path in quotes"
            )
        doubt = f"Joined the cells that a path is spread over, first in row {number:,}."
        self._doubts.setdefault("spill", doubt)
        delimiter = self.table.delimiter or ","
        path = (delimiter if delimiter in ",;|\t " else " ").join(pieces)
        emptied = [None] * min(self._nameless, len(pieces) - 1)
        return [*row[: self._last], path, *emptied, *row[self._last + len(pieces) :]], None

    def _left_over(self, row: Row, path: str, pieces: list[str]) -> str | None:
        """An error if the row has stray moves: in no named column, or slipped out of the path's."""
        first = min(self.columns)
        has_surplus = self._surplus(row) > 0
        for index, cell in enumerate(row):
            if index in self.columns or is_blank(cell):
                continue
            if index in self._named:
                has_slipped = not path and len(row) < self._width and index < first
                is_cut_off = has_surplus and is_like_diagram(row[max(index - 1, 0)])
                is_stray = (has_slipped or is_cut_off) and evidence_of(cell).worth > 0
            else:
                is_after = index == self._last + 1 and bool(self.top.header)
                is_stray = is_left_over(cell, path, pieces, index == first - 1, is_after)
            if is_stray:
                return (
                    f"{quoted(cell_text(cell))} is in the row's other cells, and could be part of "
                    "the game: put a whole path or diagram in one cell, under a header"
                )
        if self.table.delimiter and len(row) <= min([first, *self._named]):
            return f"the row has too few cells to have a path in column {first + 1}"
        return None

    def _notice_next(self, number: int, row: Row, path: str) -> None:
        cell = None if "next" in self._doubts else cell_at(row, self._last + 1)
        if is_attempt(cell) and evidence_of(f"{path} {path_text(cell)}").moves:
            self._doubts["next"] = (
                f"In row {number:,}, {quoted(self._next_name)} holds a move that could carry on "
                "the path. It was not taken as part of it."
            )

    def __str__(self) -> str:
        delimiter = self.table.delimiter
        header = self.top.header
        mark = "tabs" if delimiter == "\t" else repr(delimiter)
        parts = [] if delimiter in (None, NO_DELIMITER) else [f"{mark} between cells"]
        if self.table.header is None:
            parts.append(f"the header in row {self.top.end:,}" if header else "no header")
        first, *others = (quoted(cell_text(cell_at(header, index))) for index in self.columns)
        paths = f"the paths in {first if header else f'column {self._last + 1}'}"
        if others or delimiter == NO_DELIMITER:
            paths = f"the moves in {first} to {others[-1]}" if others else "one path a line"
        return " and ".join(filter(None, [", ".join(parts), paths]))


class DiagramLayout(SheetLayout):
    """A sheet that asks about its diagrams as they stand. `columns` is just theirs."""

    def game(self, number: int, row: Row) -> GameRow:
        return GameRow(row, "", self._left_over(row, "", []))


def _lost_with(titles: list[Row]) -> Iterator[str]:
    """What writing over the input would lose. A title may go, but not a table or a game."""
    is_table = sum(len(cells) > 1 for cells in titles) > 1
    is_wide = any(len(cells) > _MOST_CELLS_OF_A_TITLE for cells in titles)
    if len(titles) > _MOST_TITLES_TO_DROP or is_table or is_wide:
        yield "rows above the games"
    if any(holds_path(cell) for cells in titles for cell in cells):
        yield "path above the header"


def game_in(row: Row, columns: Sequence[int]) -> GameRow:
    if len(columns) == 1:
        return GameRow(row, path_text(cell_at(row, columns[0])))
    return game_of_moves(row, [cell_at(row, index) for index in columns])


def game_of_moves(row: Row, cells: Sequence[Any]) -> GameRow:
    """One game from cells of one move each. They are numbered, as one may list several dots."""
    moves = ["" if NO_VALUE.fullmatch(text) else text for text in map(path_text, cells)]
    moves = list(_without_padding(moves))
    if all(map(_PLAIN_MOVE.fullmatch, moves)):
        return GameRow(row, " ".join(moves))
    numbered = (f"{number}. {move}" for number, move in enumerate(moves, start=1))
    path = " ".join(moves if move_numbers(moves[0])[:1] == [1] else numbered)
    # Going on without it would give the later moves to the wrong players.
    for number, move in enumerate(moves[:-1], start=1):
        if not re.search("[0-9]", move):
            return GameRow(row, path, f"move {number} is missing, but later ones are not")
    return GameRow(row, path)


def _without_padding(cells: Row, least: int = 0) -> Row:
    """The cells less the blank ones at their end, with which a spreadsheet evens out its rows."""
    length = len(cells)
    while length > least and is_blank(cells[length - 1]):
        length -= 1
    return cells[:length]


def pieces_of_path(cells: Row, room: int) -> list[str]:
    """The pieces of a split path: the first cell, and those after it that continue it.

    Only the next `room` cells may be fragments of moves. Later ones must be whole moves.
    """
    if not room or len(cells) < 2 or is_blank(cells[1]) or is_blank(cells[0]):
        return []
    pieces = [cell_text(cells[0])]
    is_whole = holds_path(cells[0]) and not is_in_digits(pieces[0])
    if not is_whole and (has_word(pieces[0]) or not re.search("[0-9]", pieces[0])):
        return []
    for cell in islice(cells, 1, _MOST_PIECES):
        could_be_fragment = not is_whole and len(pieces) <= room
        path = ",".join(pieces)
        is_seat = is_whole and _is_label(cell, path) and cell_text(cell).isupper() != path.isupper()
        is_move = is_attempt(cell) and could_join(cell, path) and not is_seat
        if not (is_move or (could_be_fragment and _is_fragment(cell, path))):
            break
        pieces.append(cell_text(cell))
    return pieces


def _is_fragment(cell: Any, path: str) -> bool:
    """Whether a cell could be a bit of a path that has commas inside its moves, or of its typo."""
    text = path_text(cell)
    if not text or has_word(text) or (len(text) > 1 and text.isalpha() and text.istitle()):
        return False
    is_open = sum(map(path.count, "([")) > sum(map(path.count, ")]"))
    return (
        not text.isdecimal() or is_open or (path.strip()[0].isdigit() and is_in_digits(path[:40]))
    )


def could_join(cell: Any, path: Any) -> bool:
    """Whether the cell could be more of this path. Beside names, digits are a date or a score."""
    worth, _, has_only_digits = evidence_of(cell)
    return worth > 0 and (not has_only_digits or is_in_digits(path_text(path)[:40]))


def is_left_over(cell: Any, path: str, pieces: list[str], is_before: bool, is_after: bool) -> bool:
    """Whether a cell with no name could be a part of the path. One beside it is the likeliest."""
    if is_before and path and not all(map(holds_path, pieces)):  # it may be cut between its dots
        ends_in_a_dot = re.search(rf"\W{DOT_NAME}\W*$", path_text(cell)[-20:], re.IGNORECASE)
        return could_join(cell, path) or _is_fragment(cell, path) or bool(ends_in_a_dot)
    if (is_before and path) or is_after:
        return could_join(cell, path) and not _is_label(cell, path)
    worth = evidence_of(cell).worth
    return worth >= ILLEGAL or (worth > 0 and not path and not _is_label(cell, "-"))


def _is_label(cell: Any, path: str) -> bool:
    """Whether a cell is a label such as g1. So is R2D2, unless the path has no dashes either."""
    text = path_text(cell)
    return text.isalnum() and (len(text) < 4 or not path[:4].isalnum())
