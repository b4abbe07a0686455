"""CSV and TSV, in and out. Markdown tables and plain lines are read in the same way."""

import codecs
import csv
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, tee
from typing import Any, BinaryIO

from holdline_cli._sheets.cells import cell_at, cell_text
from holdline_cli._sheets.formats.input_file import TextFile
from holdline_cli._sheets.inputs import (
    LONGEST_CELL,
    MOST_COLUMNS,
    NO_DELIMITER,
    Document,
    RawTable,
    check_width,
    sample,
)
from holdline_cli._sheets.sheet import Row, Sheet, Spool
from holdline_cli._support.errors import FileError

IsEntry = Callable[[str | None], bool]  # whether a cell is what each row has one of, unlike a note
_Lines = Iterator[tuple[int, str]]

_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\s]*', re.IGNORECASE)
# Bare delimiters, or Markdown's fence around text and its rule in a table.
_RULE = r"(?=[ :-]*+[|+])(?=.*-)[ |:+=-]*+\s*"
_NO_CONTENT = re.compile(rf'(?:[\s,;|\u200e\u200f]++|"")*+|```\w*\s*|{_RULE}')
_QUOTED = re.compile('"[^"]*"')
_DITTO = '"'
# In other encodings, the byte of a no-break space can be the end of a letter.
_NO_SPACE = re.compile(r"[^\0-\x7f]\xa0(?!\w)")
_NEGATIVE_NUMBER = r"-[.,]?[0-9]++(?:[.,][0-9]+)*+(?:[eE][-+]?[0-9]+)?"
_FORMULA = re.compile(rf"(?!{_NEGATIVE_NUMBER}\Z)[-=+@\t\r]")


def read_delimited(file: TextFile, delimiter: str | None, is_entry: IsEntry) -> Document:
    """Offer a table for each possible delimiter. Cells may hold any, so counting would not tell."""
    lines = list(sample(line for line in file.lines() if not _NO_CONTENT.fullmatch(line)))
    hint = _EXCEL_HINT.fullmatch(lines[0]) if lines else None
    # The limit is shared by the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    found = [each for each in _DELIMITERS if any(each in line for line in lines)]
    tried = [settled] if (settled := delimiter or (hint and hint[1])) else [NO_DELIMITER, *found]
    tables = [_Splitter(file, each, lines, int(bool(hint)), is_entry).table for each in tried]
    is_frail = file.is_guessed and any(map(_NO_SPACE.search, file.lines()))
    return Document(file.name, tables, losses=["encoding"] if is_frail else [])


class _Splitter:
    """Follows the standard, except where a quotation mark would shift cells or swallow rows."""

    def __init__(
        self, file: TextFile, delimiter: str, lines: list[str], skip: int, is_entry: IsEntry
    ) -> None:
        self.table = RawTable(file.name, lambda: islice(self._rows(), skip, None), None, delimiter)
        self._file = file
        self._delimiter = delimiter
        self._is_entry = is_entry
        mark = re.escape(delimiter)
        escaped = r' *"(?:[^"\\]++|\\.)*+" *'
        self._escaped_cell = re.compile(rf'(?:^|{mark})({escaped}(?={mark}|$)|[^"{mark}]*+)')
        doubled = r' *"((?:[^"]++|"")*+)" *'
        self._loose_cell = re.compile(rf"(?:^|{mark})(?:{doubled}(?={mark}|$)|([^{mark}]*))")
        # If most rows have them, spaces around cells are layout, and no part of the cells.
        spaced = re.compile(rf"(?:^|{mark})[ \xa0]|[ \xa0](?:{mark}|$)")
        bare = [_QUOTED.sub('""', line.rstrip("\r\n")) for line in lines[skip:]]
        padded = sum(bool(spaced.search(line)) for line in bare)
        self._is_padded = delimiter == NO_DELIMITER or 2 * padded > len(bare)

    def _rows(self) -> Iterator[tuple[int, Row]]:
        lines: _Lines = enumerate(self._file.lines(), start=1)
        while numbered := next(lines, None):
            number, line = numbered
            if _NO_CONTENT.fullmatch(line):
                continue
            if len(line) >= MOST_COLUMNS:
                check_width(_QUOTED.sub("", line).count(self._delimiter) + 1, self._file.name)
            if '"' not in line:
                cells = line.rstrip("\r\n").split(self._delimiter)
            elif not (cells := self._with_backslashes(line.rstrip("\r\n"))):
                cells, lines = self._quoted_row(number, line, lines)
            yield number, [(cell.strip() if self._is_padded else cell) or None for cell in cells]

    def _with_backslashes(self, line: str) -> list[str]:
        """The cells, if the whole line makes sense with \\" for a quotation mark."""
        cells = self._escaped_cell.findall(line) if '\\"' in line else []
        if self._delimiter.join(cells) != line:
            return []
        return [re.sub(r'\\(["\\])', r"\1", c.strip()[1:-1]) if '"' in c else c for c in cells]

    def _quoted_row(self, number: int, line: str, lines: _Lines) -> tuple[list[str], _Lines]:
        """The cells of a row with quotation marks, and the lines that come after it."""
        lines, ahead = tee(lines)
        # An open quote reads the empty line at the end too.
        texts = self._within_room(chain([line], (text for _, text in ahead), [""]))
        skips = f'{self._delimiter} "' in line or line.startswith(" ")
        reader = csv.reader(texts, delimiter=self._delimiter, strict=True, skipinitialspace=skips)
        try:
            cells = next(reader)
        except csv.Error:
            cells = []
        if reader.line_num == 1:
            return cells or self._loosely(line), lines
        alone = self._loosely(line)
        place = f"{number:,} of {self._file.name}"
        opened = [cell for cell in alone if cell.lstrip().startswith('"') and cell.count('"') % 2]
        before, lines = tee(lines)
        doubts = self.table.doubts
        later = [self._loosely(text) for _, text in islice(lines, reader.line_num - 1)]
        if self._are_rows(alone, later, bool(cells)) and not any(map(self._is_entry, opened)):
            doubts.setdefault("stray", f"Line {place} opens a quotation mark, taken as text.")
            self.table.losses.add("quotation marks, which may be stray")
            return alone, before
        if not cells:
            raise FileError(f"line {place} opens a quotation mark that is never closed: close it")
        within = (self._loosely(text) for cell in cells for text in cell.splitlines()[1:])
        if any(len(row) > 1 and any(map(self._is_entry, row)) for row in within):
            doubts.setdefault("long", f"Line {place} is one row with later ones, by its quotes.")
        return cells, lines

    def _within_room(self, lines: Iterator[str]) -> Iterator[str]:
        """Pass on the lines of one row, and raise if they outgrow the memory."""
        size = 0
        for line in lines:
            self._file.check_room_for_row(size := size + sys.getsizeof(line))
            yield line

    def _are_rows(self, first: list[str], later: list[list[str]], is_closed: bool) -> bool:
        """Whether the lines within the quotes are rows like the first, with entries or dittos."""
        places = [index for index, cell in enumerate(first) if self._is_entry(cell)]
        alike = [row for row in later if any(self._is_entry(cell_at(row, i)) for i in places)]
        if not is_closed or (_DITTO in later[-1] and len(later[-1]) >= min(len(first), 2)):
            return bool(alike) or _DITTO in first
        # Well quoted, one such line may be part of a note. But no note starts with a row's entry.
        opening = next((index for index, cell in enumerate(first) if '"' in cell), 0)
        is_telling = self._delimiter == "\t" or _DITTO in first or max(places, default=0) > opening
        return sum(len(row) == len(first) for row in alike) > (0 if is_telling else 1)

    def _loosely(self, line: str) -> list[str]:
        """The cells of this line alone. A mark that does not enclose a cell is part of it."""
        found = islice(self._loose_cell.finditer(line.rstrip("\r\n")), MOST_COLUMNS + 1)
        return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in found]


def write_delimited(sheet: Sheet, stream: BinaryIO, delimiter: str, for_excel: bool) -> None:
    """Excel needs a byte-order mark unless all is ASCII, so rows wait until that is known."""
    texts = _texts(sheet, delimiter)
    waiting = Spool()
    chunks = codecs.iterencode(texts, sheet.dialect.encoding, "backslashreplace")
    for chunk in chunks if for_excel and sheet.dialect.encoding == "utf-8" else ():
        waiting.add(chunk, len(chunk))
        if not chunk.isascii():
            stream.write(codecs.BOM_UTF8)
            break
    stream.writelines(chain(waiting, chunks))


def _texts(sheet: Sheet, delimiter: str) -> Iterator[str]:
    """The lines of the file. The csv module leaves a tab unquoted, and on 3.11 a return too."""
    yield _lines([_column_texts("input", [column.name]) for column in sheet.columns], delimiter)
    for batch in sheet.batches():
        columns = zip(sheet.columns, zip(*batch, strict=True), strict=True)
        yield _lines([_column_texts(column.kind, cells) for column, cells in columns], delimiter)


def _column_texts(kind: str, cells: Sequence[Any]) -> list[str]:
    """The user's text goes behind an apostrophe, if a spreadsheet would run it as a formula."""
    if kind in ("input", "flag"):
        return [f"'{text}" if _FORMULA.match(text) else text for text in map(cell_text, cells)]
    return ["" if cell is None else f"{cell}" for cell in cells]


@cache
def _inner_formula(delimiter: str) -> re.Pattern[str]:
    """Finds where a formula would start if a spreadsheet split the line at another delimiter."""
    start = "[{}]".format(",;\t\r\n".replace(delimiter, ""))
    number = rf"{_NEGATIVE_NUMBER}[\]}}]*(?:{start}|\Z)"
    # One apostrophe will do for a cell with a leading tab, as its closing quote spoils the rest.
    is_defused = r"""(?<=\A'[\t\r])[^,;"\t\r\n]*\Z"""
    return re.compile(rf'{start}(?="*(?!{number})[-=+@])(?!{is_defused})')


def _lines(columns: list[list[str]], delimiter: str) -> str:
    rows = map(delimiter.join, zip(*(_fields(texts, delimiter) for texts in columns), strict=True))
    return "".join([f"{row}\n" if row else '""\n' for row in rows])  # readers skip an empty line


def _fields(texts: list[str], delimiter: str) -> list[str]:
    signs = f'{delimiter}"\t\r\n'
    whole = "".join(texts)
    if not any(sign in whole for sign in f",;{signs}"):
        return texts
    defused = (_inner_formula(delimiter).subn(r"\g<0>'", text) for text in texts)
    return [
        '"' + text.replace('"', '""') + '"' if found or any(map(text.__contains__, signs)) else text
        for text, found in defused
    ]
