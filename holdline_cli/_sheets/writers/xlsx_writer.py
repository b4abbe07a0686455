"""Writing an Excel workbook: a frozen header with filters, on as many sheets as the rows need.

XlsxWriter makes the workbook with its worksheets empty, and the rows are then set into its XML.
Passing each cell through the library takes several times as long as finding the answers.
"""

import io
import math
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, BinaryIO, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from holdline_cli._sheets.cells import cell_text
from holdline_cli._sheets.writers.text_writer import width_of
from holdline_cli._sheets.writers.xlsx_cells import CellTooLongError, CellWriter
from holdline_cli._support.errors import FileError
from holdline_cli._support.tabular import Column, Row, Sheet
from holdline_cli._support.text import quoted

ROWS_PER_WORKSHEET = 1_048_576 - 1  # Excel's limit, less the header.

_MOST_COLUMNS = 16_384
_WIDEST_COLUMN = 80
_WIDEST_WRAPPED_COLUMN = 32
_WIDEST_PAGE = 260  # in characters. A wider sheet would be too small to read on one page's width
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # in points
_WRAPPED = {"text_wrap": True, "valign": "top", "align": "left"}
_MARKED = {"bold": True, "bg_color": "#F8DCD9"}  # a pale fill alone may be lost in black and white
_ROOM_FOR_FILTER_BUTTON = 4
_CHUNK_BYTES = 1 << 20
_QUICK_COMPRESSION = 3
_LARGEST_PLAIN_PART = 10**9  # past 2 GB a part needs the zip64 extension, which some readers lack


class _WorksheetXml(NamedTuple):
    """The XML of a worksheet's rows, as a stretch of a scratch file."""

    start: int
    stop: int
    last_cell: str


class _RowWriter:
    """A sheet that marks some rows is one to print, so its long cells wrap."""

    def __init__(self, workbook: Any, columns: Sequence[Column], first_rows: list[Row]) -> None:
        self._names = [column.name for column in columns]
        self._marks = [(i, column.marked) for i, column in enumerate(columns) if column.marked]
        self._plain = CellWriter(workbook, **_WRAPPED if self._marks else {})
        self._marked = CellWriter(workbook, **_WRAPPED, **_MARKED) if self._marks else self._plain
        most = _WIDEST_WRAPPED_COLUMN if self._marks else _WIDEST_COLUMN
        self.widths = [_width(cells, most) for cells in zip(self._names, *first_rows, strict=True)]

    def write(self, rows: Iterable[Row], file: IO[bytes]) -> _WorksheetXml:
        start, number = file.tell(), 0
        openings = [f'<c r="{xl_col_to_name(index)}' for index in range(len(self._names))]
        for number, row in enumerate(chain([self._names], rows), start=1):
            label, rests = f'{number}"', self._cells(row, number)
            xml = "".join(
                [f"{c}{label}{rest}" for c, rest in zip(openings, rests, strict=True) if rest]
            )
            file.write(f'<row r="{label}{self._height(row)}>{xml}</row>'.encode())
        return _WorksheetXml(start, file.tell(), f"{xl_col_to_name(len(self._names) - 1)}{number}")

    def _cells(self, row: Row, number: int) -> list[str]:
        is_marked = any(row[index] == value for index, value in self._marks)
        writer = self._marked if is_marked else self._plain
        try:
            return list(map(writer.heading if number == 1 else writer.xml, row))
        except CellTooLongError as error:
            longest = max(range(len(row)), key=lambda index: len(cell_text(row[index])))
            raise FileError(
                f"row {number:,} of column {quoted(self._names[longest])} {error}: "
                "write CSV, JSON or Parquet instead"
            ) from None

    def _height(self, row: Row) -> str:
        """LibreOffice does not fit a row to its wrapped cells by itself."""
        if not self._marks:
            return ""
        cells = zip(row, self.widths, strict=True)
        lines = max([_lines(cell, width) for cell, width in cells if isinstance(cell, str)] or [1])
        return f' ht="{min(_LINE_HEIGHT * lines, _TALLEST_ROW)}" customHeight="1"' * (lines > 1)


def write_xlsx(sheet: Sheet, stream: BinaryIO) -> None:
    if len(sheet.columns) > _MOST_COLUMNS:
        raise FileError(f"Excel holds at most {_MOST_COLUMNS:,} columns: write CSV or Parquet")
    rows = iter(sheet.rows)
    first_rows = list(islice(rows, sheet.rows_at_once))
    workbook = Workbook(empty := io.BytesIO(), {"in_memory": True})
    writer, pages = _RowWriter(workbook, sheet.columns, first_rows), {}
    with tempfile.TemporaryFile() as scratch, tempfile.TemporaryFile() as packed:
        for number, page_rows in enumerate(_pages(chain(first_rows, rows)), start=1):
            page = writer.write(page_rows, scratch)
            pages[f"xl/worksheets/sheet{number}.xml"] = page
            _lay_out(
                workbook.add_worksheet("Results" if number == 1 else f"Results {number}"),
                writer.widths,
                page,
            )
        workbook.close()
        _pack(empty, pages, scratch, packed)
        packed.seek(0)  # the workbook reaches the stream only once it is whole
        shutil.copyfileobj(packed, stream)


def _pages(rows: Iterator[Row]) -> Iterator[Iterable[Row]]:
    """The rows of each worksheet in turn. Only the first can be empty."""
    yield islice(rows, ROWS_PER_WORKSHEET)
    for first in rows:
        yield chain([first], islice(rows, ROWS_PER_WORKSHEET - 1))


def _lay_out(worksheet: Any, widths: list[int], page: _WorksheetXml) -> None:
    for index, width in enumerate(widths):
        worksheet.set_column(index, index, width)
    worksheet.freeze_panes(1, 0)
    worksheet.autofilter(f"A1:{page.last_cell}")
    worksheet.set_landscape()
    worksheet.set_margins(left=0.4, right=0.4, top=0.5, bottom=0.7)
    worksheet.repeat_rows(0)
    worksheet.hide_gridlines(0)  # which means that they are printed too
    worksheet.set_footer("&CPage &P of &N")
    if sum(widths) <= _WIDEST_PAGE:
        worksheet.fit_to_pages(1, 0)


def _pack(
    empty: IO[bytes], pages: dict[str, _WorksheetXml], scratch: IO[bytes], packed: IO[bytes]
) -> None:
    with (
        zipfile.ZipFile(empty) as parts,
        zipfile.ZipFile(
            packed, "w", zipfile.ZIP_DEFLATED, compresslevel=_QUICK_COMPRESSION
        ) as full,
    ):
        for name in parts.namelist():
            if not (page := pages.get(name)):
                full.writestr(name, parts.read(name))
                continue
            before, after = parts.read(name).decode().split("<sheetData/>")
            before = re.sub('(?<=<dimension ref=")[^"]*', f"A1:{page.last_cell}", before)
            with full.open(
                name, "w", force_zip64=page.stop - page.start > _LARGEST_PLAIN_PART
            ) as part:
                part.write(f"{before}<sheetData>".encode())
                for place in range(scratch.seek(page.start), page.stop, _CHUNK_BYTES):
                    part.write(scratch.read(min(_CHUNK_BYTES, page.stop - place)))
                part.write(f"</sheetData>{after}".encode())


def _width(cells: Row, most: int) -> int:
    widest = max(width_of(cell_text(cell)[:most]) for cell in cells)
    return min(widest + _ROOM_FOR_FILTER_BUTTON, most)


def _lines(text: str, width: int) -> int:
    """Enough for wrapped text, which breaks between words and so leaves some of each line empty."""
    room = max(width - _ROOM_FOR_FILTER_BUTTON, 1)
    if len(text) <= room and text.isascii() and "\n" not in text:
        return 1
    return sum(max(math.ceil(width_of(line) / room), 1) for line in text.split("\n"))
