"""Writing an Excel workbook: a frozen header with filters, on as many sheets as the rows need."""

import contextlib
import datetime
import math
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from holdline_cli._sheets.cells import cell_text, encodable
from holdline_cli._sheets.formats.input_file import damage_errors
from holdline_cli._sheets.sheet import Column, Row, Sheet
from holdline_cli._support.errors import FileError
from holdline_cli._support.files import temporary_file_errors
from holdline_cli._support.text import quoted, width_of

ROWS_PER_WORKSHEET = 1_048_576 - 1  # Excel's limit, less the header

_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_MOST_DIGITS = 15
_MOST_EXPONENT = 307
_FIRST_SAFE_DAY = datetime.date(1900, 3, 1).toordinal()  # Excel takes 1900 for a leap year
_WIDEST_COLUMN = 80
_WIDEST_WRAPPED_COLUMN = 32
_ROOM_FOR_FILTER_BUTTON = 4
_WIDEST_PAGE = 260  # in characters. A wider sheet would be too small to read on one page's width
_LINE_HEIGHT, _TALLEST_ROW = 15, 409  # in points
_ROWS_FITTED = 20_000  # as XlsxWriter keeps each height in memory
_WRAPPED = {"text_wrap": True, "valign": "top", "align": "left"}
_MARKED = {"bold": True, "bg_color": "#F8DCD9"}  # a pale fill alone may be lost in black and white
_NUMBER_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
    bool: "General",
    int: "0",  # or else twelve digits show as 1.23E+11
    object: "General",
}


def write_xlsx(sheet: Sheet, stream: BinaryIO) -> None:
    if len(sheet.columns) > _MOST_COLUMNS:
        raise FileError(f"Excel holds at most {_MOST_COLUMNS:,} columns: write CSV or Parquet")
    first_rows = list(islice(rows := iter(sheet.rows), sheet.rows_at_once))
    rows = chain(first_rows, rows)
    with contextlib.ExitStack() as stack:
        with temporary_file_errors():
            folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
            workbook = Workbook(packed := Path(folder, "rows.xlsx"), options)
            _fill(workbook, _Pages(workbook, sheet.columns, first_rows), rows)
        with packed.open("rb") as whole:
            shutil.copyfileobj(whole, stream)


def is_our_workbook(stream: BinaryIO) -> bool:
    """Whether it has only worksheets such as we write, with nothing added beside their rows."""
    from holdline_cli._sheets.formats.xlsx_reader import Package

    try:
        with damage_errors("it", "workbook"), zipfile.ZipFile(stream) as archive:
            package = Package(archive, "it")
            (main,) = package.linked("", "officeDocument").values()
            titles = [each.get("name") for each in package.elements(main, {"sheet"})]
            filtered = [
                (each.text or "").rpartition("!")[2].replace("$", "")
                for each in package.elements(main, {"definedName"})
                if each.get("name") == "_xlnm._FilterDatabase"
            ]
            worksheets = package.linked(main, "worksheet").values()
            used = [
                next(package.elements(each, {"dimension"})).attrib["ref"] for each in worksheets
            ]
    except FileError:
        return False
    has_drawings = any("drawings/" in part for part in package.parts)  # comments too
    # A user's worksheet may be called Results too, but our filter covers every cell.
    is_all_filtered = sorted(filtered) == sorted(used)
    return titles == list(islice(_titles(), len(titles))) and is_all_filtered and not has_drawings


def _titles() -> Iterator[str]:
    return chain(["Results"], (f"Results {number}" for number in count(2)))


def _fill(workbook: Any, pages: "_Pages", rows: Iterator[Row]) -> None:
    titles = _titles()
    pages.add(next(titles), islice(rows, ROWS_PER_WORKSHEET))
    for first in rows:
        pages.add(next(titles), chain([first], islice(rows, ROWS_PER_WORKSHEET - 1)))
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the system's own error


class _AllDigits(float):
    """XlsxWriter formats numbers to 16 digits, and a float may need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self))


class _Pages:
    """Writes the worksheets. A review is meant for printing, so its long cells wrap."""

    def __init__(self, workbook: Any, columns: Sequence[Column], first_rows: list[Row]) -> None:
        def styles(look: dict[str, Any]) -> dict[type, Any]:
            codes = _NUMBER_FORMATS.items()
            return {kind: workbook.add_format(look | {"num_format": code}) for kind, code in codes}

        self._workbook = workbook
        self._names = [column.name for column in columns]
        self._marks = [(i, column.marked) for i, column in enumerate(columns) if column.marked]
        look = _WRAPPED if self._marks else {}
        self._plain, self._marked = styles(look), styles(look | _MARKED)
        self._heading = styles(look | {"bold": True, "bottom": 1})
        most = _WIDEST_WRAPPED_COLUMN if self._marks else _WIDEST_COLUMN
        self._widths = [_width(cells, most) for cells in zip(self._names, *first_rows, strict=True)]

    def add(self, title: str, rows: Iterable[Row]) -> None:
        page = self._workbook.add_worksheet(title)
        for place, row in enumerate(chain([self._names], rows)):
            # LibreOffice does not fit a row to its wrapped cells by itself.
            is_fitted = self._marks and place < _ROWS_FITTED
            if is_fitted and (lines := max(map(_lines, row, self._widths))) > 1:
                page.set_row(place, min(_LINE_HEIGHT * lines, _TALLEST_ROW))
            is_marked = any(row[index] == value for index, value in self._marks)
            styles = self._heading if not place else self._marked if is_marked else self._plain
            for index, cell in enumerate(row):
                if cell is not None or is_marked:
                    self._write(page, (place, index), cell, styles)
        for index, width in enumerate(self._widths):
            page.set_column(index, index, width)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, place, len(self._names) - 1)
        page.set_landscape()
        page.set_margins(left=0.4, right=0.4, top=0.5, bottom=0.7)
        page.repeat_rows(0)
        page.hide_gridlines(0)  # which means that they are printed too
        page.set_footer("&CPage &P of &N")
        if sum(self._widths) <= _WIDEST_PAGE:
            page.fit_to_pages(1, 0)

    def _write(self, page: Any, at: tuple[int, int], cell: Any, styles: dict[type, Any]) -> None:
        """Write one cell. Text never becomes a formula or a link."""
        if not isinstance(cell, str) and _excel_holds(cell):
            style = next(styles[kind] for kind in styles if isinstance(cell, kind))
            page.write(*at, _AllDigits(cell) if isinstance(cell, float) else cell, style)
        elif not (text := encodable(cell_text(cell))):
            page.write_blank(*at, None, styles[object])
        elif (length := len(text.encode("utf-16-le")) // 2) > _LONGEST_TEXT:
            raise FileError(
                f"row {at[0] + 1:,} of column {quoted(self._names[at[1]])} has {length:,} "
                f"characters, and Excel holds {_LONGEST_TEXT:,}: write CSV, JSON or Parquet"
            )
        else:
            page.write_string(*at, text, styles[object])


def _excel_holds(cell: Any) -> bool:
    """Whether it is a number or a time that need not become text to stay as it is."""
    if isinstance(cell, int | float):
        return bool(abs(cell) < 10 ** (_MOST_DIGITS if isinstance(cell, int) else _MOST_EXPONENT))
    if isinstance(cell, Decimal) and cell.is_finite():
        digits = "".join(map(str, cell.as_tuple().digits)).rstrip("0")
        return len(digits) <= _MOST_DIGITS and abs(cell.adjusted()) < _MOST_EXPONENT
    if getattr(cell, "tzinfo", None) is not None:
        return False
    if isinstance(cell, datetime.date):
        return cell.toordinal() >= _FIRST_SAFE_DAY
    return cell.days >= 0 if isinstance(cell, datetime.timedelta) else type(cell) is datetime.time


def _width(cells: Row, most: int) -> int:
    widest = max(width_of(cell_text(cell)[:most]) for cell in cells)
    return min(widest + _ROOM_FOR_FILTER_BUTTON, most)


def _lines(cell: Any, width: int) -> int:
    """How many lines a wrapped cell needs, allowing for breaks between words."""
    room = max(width - _ROOM_FOR_FILTER_BUTTON, 1)
    lines = cell if isinstance(cell, str) else ""
    return sum(max(math.ceil(width_of(line) / room), 1) for line in lines.split("\n"))
