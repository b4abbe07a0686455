"""Cutting CSV, TSV and files with one path on each line into cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from holdline_cli._game.remarks import is_move_like
from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.choices import NO_DELIMITER
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.evidence import is_attempt
from holdline_cli._sheets.readers.input_file import empty_file
from holdline_cli._sheets.readers.input_sheet import RawTable, cell_at, sample
from holdline_cli._support.errors import FileError
from holdline_cli._support.tabular import Row

_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\s]*', re.IGNORECASE)
# Bare delimiters, or the fence around text that was copied from Markdown.
_NO_CONTENT = re.compile(r'(?:[\s,;|]++|"")*+|```\w*\s*')
_DITTO = '"'


def delimited_tables(file: TextFile, delimiter: str | None) -> list[RawTable]:
    """Paths hold commas and tabs themselves, so counting those tells nothing: each is offered."""
    lines = list(sample(line for line in file.lines() if not _NO_CONTENT.fullmatch(line)))
    hint = _EXCEL_HINT.fullmatch(lines[0]) if lines else None
    if len(lines) <= bool(hint):
        raise empty_file(file.name)
    # The limit is shared by the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_CELL))
    found = [each for each in _DELIMITERS if any(each in line for line in lines)]
    settled = delimiter or (hint and hint[1])
    return [
        _Splitter(file, each, lines[bool(hint) :], has_hint=bool(hint)).table
        for each in ([settled] if settled else [NO_DELIMITER, *found])
    ]


class _NumberedLines(Iterator[tuple[int, str]]):
    """Numbered lines, of which some may be read twice."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._unread, self._again = enumerate(lines, start=1), deque[tuple[int, str]]()

    def __next__(self) -> tuple[int, str]:
        return self._again.popleft() if self._again else next(self._unread)

    def put_back(self, lines: list[tuple[int, str]]) -> None:
        self._again.extendleft(reversed(lines))


class _Splitter:
    """Follows the standard, except where a quotation mark would shift cells or swallow rows."""

    def __init__(self, file: TextFile, delimiter: str, lines: list[str], has_hint: bool) -> None:
        self.table = RawTable(file.name, self._rows, delimiter=delimiter)
        self._file, self._delimiter, self._has_hint = file, delimiter, has_hint
        mark = re.escape(delimiter)
        escaped = r' *"(?:[^"\\]++|\\.)*+" *'
        self._escaped_cell = re.compile(rf'(?:^|{mark})({escaped}(?={mark}|$)|[^"{mark}]*+)')
        self._loose_cell = re.compile(
            rf'(?:^|{mark})(?: *"((?:[^"]++|"")*+)" *(?={mark}|$)|([^{mark}]*))'
        )
        # If most rows have them, spaces around cells are layout, and no part of the cells.
        spaced = re.compile(rf"(?:^|{mark})[ \xa0]|[ \xa0](?:{mark}|$)")
        bare = (re.sub('"[^"]*"', '""', line.rstrip("\r\n")) for line in lines)
        padded = sum(bool(spaced.search(line)) for line in bare)
        self._is_padded = delimiter == NO_DELIMITER or 2 * padded > len(lines)

    def _rows(self) -> Iterator[tuple[int, Row]]:
        lines = _NumberedLines(self._file.lines())
        awaits_hint = self._has_hint
        for number, line in lines:
            if _NO_CONTENT.fullmatch(line):
                continue
            if awaits_hint:
                awaits_hint = False
                continue
            if '"' in line:
                cells = self._quoted_row(number, line, lines)
            else:
                cells = line.rstrip("\r\n").split(self._delimiter, limits.MOST_COLUMNS)
            limits.check_width(len(cells), self._file.name)
            yield number, [(cell.strip() if self._is_padded else cell) or None for cell in cells]

    def _quoted_row(self, number: int, line: str, later: _NumberedLines) -> list[str]:
        if '\\"' in line and (cells := self._with_backslashes(line.rstrip("\r\n"))):
            return cells
        cells, more, is_open = self._by_the_standard(line, later)
        if cells and not is_open:
            return cells
        alone = self._loosely(line)
        strays = [cell for cell in alone if cell.lstrip().startswith('"') and cell.count('"') % 2]
        is_stray = (
            not is_open
            or (_DITTO in alone and not cells)
            or self._are_rows(alone, more, bool(cells))
        )
        if is_stray and not any(map(is_attempt, strays)):
            later.put_back(more)
            if is_open:
                self._doubt("stray", number, "opens a quotation mark, which was taken as text")
            return alone
        if not cells:
            raise FileError(
                f"line {number:,} of {self._file.name} opens a quotation mark that is never "
                "closed: close it or remove it"
            )
        swallowed = (text for cell in cells for text in cell.splitlines()[1:])
        if any(self._delimiter in text and is_move_like(text) for text in swallowed):
            self._doubt(
                "long", number, f"is one row with those up to {more[-1][0]:,}, by its quotes"
            )
        return cells

    def _by_the_standard(
        self, line: str, later: _NumberedLines
    ) -> tuple[list[str] | None, list[tuple[int, str]], bool]:
        """The cells if they are well quoted, the further lines read, and whether any was needed."""
        more, is_open = [], False

        def feed() -> Iterator[str]:
            nonlocal is_open
            yield line
            is_open = True
            for numbered in later:
                more.append(numbered)
                yield numbered[1]

        skips = f'{self._delimiter} "' in line or line.startswith(" ")
        reader = csv.reader(feed(), delimiter=self._delimiter, strict=True, skipinitialspace=skips)
        try:
            return next(reader), more, is_open
        except csv.Error:
            return None, more, is_open

    def _with_backslashes(self, line: str) -> list[str] | None:
        """The cells, if the whole line makes sense with \\" for a quotation mark."""
        cells = self._escaped_cell.findall(line)
        if self._delimiter.join(cells) != line:
            return None
        return [re.sub(r'\\(["\\])', r"\1", c.strip()[1:-1]) if '"' in c else c for c in cells]

    def _loosely(self, line: str) -> list[str]:
        """The cells of this line alone. A mark that does not enclose a cell is part of it."""
        found = islice(self._loose_cell.finditer(line.rstrip("\r\n")), limits.MOST_COLUMNS + 1)
        return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in found]

    def _are_rows(self, first: list[str], more: list[tuple[int, str]], is_closed: bool) -> bool:
        """Whether the lines within the quotes are rows like the first, with games or dittos."""
        places = [index for index, cell in enumerate(first) if is_attempt(cell)]
        rows = [self._loosely(line) for _, line in more if not _NO_CONTENT.fullmatch(line)]
        alike = [row for row in rows if any(is_attempt(cell_at(row, index)) for index in places)]
        dittos = [row for row in rows if _DITTO in row and len(row) >= min(len(first), 2)]
        if not is_closed or dittos:
            return bool(alike or (dittos and _DITTO in first))
        # Well quoted, one such line may be part of a note. But no note starts with a row's path.
        alike = [row for row in alike if len(row) == len(first)]
        opening = next((index for index, cell in enumerate(first) if '"' in cell), 0)
        is_telling = self._delimiter == "\t" or _DITTO in first or max(places, default=0) > opening
        return len(alike) > (0 if is_telling else 1)

    def _doubt(self, kind: str, number: int, what: str) -> None:
        self.table.doubts.setdefault(kind, f"Line {number:,} of {self._file.name} {what}.")
