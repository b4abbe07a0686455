"""Writing an Excel workbook: a frozen header with filters, on as many sheets as the rows need."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from holdline_cli._sheets.cells import cell_text
from holdline_cli._sheets.writers.text import width_of
from holdline_cli._sheets.writers.xlsx_cells import CellTooLongError, CellWriter
from holdline_cli._support.errors import FileError
from holdline_cli._support.sheet import Row, Sheet
from holdline_cli._support.text import quoted

ROWS_PER_WORKSHEET = 1_048_576 - 1  # Excel's limit, less the header.

_MOST_COLUMNS = 16_384
_ROWS_MEASURED = 1000
_WIDEST_COLUMN = 80
_ROOM_FOR_FILTER_BUTTON = 4


def write_xlsx(sheet: Sheet, stream: BinaryIO) -> None:
    names = [column.name for column in sheet.columns]
    if len(names) > _MOST_COLUMNS:
        raise FileError(f"Excel holds at most {_MOST_COLUMNS:,} columns: write CSV or Parquet")
    rows = iter(sheet.rows)
    first_rows = list(islice(rows, _ROWS_MEASURED))
    widths = [_width(cells) for cells in zip(names, *first_rows, strict=True)]
    with _workbook(stream) as workbook:
        cells = CellWriter(workbook)
        for number, page in enumerate(_pages(chain(first_rows, rows)), start=1):
            worksheet = workbook.add_worksheet("Results" if number == 1 else f"Results {number}")
            for index, width in enumerate(widths):
                worksheet.set_column(index, index, width)
            _fill(worksheet, cells, names, page)


@contextlib.contextmanager
def _workbook(stream: BinaryIO) -> Iterator[Any]:
    """A workbook that keeps its rows on disk, and reaches the stream only once it is whole."""
    with tempfile.TemporaryDirectory(prefix="holdline-") as folder:
        file = Path(folder, "results.xlsx")
        workbook = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            yield workbook
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError that it wraps.
        finally:
            for worksheet in workbook.worksheets():
                worksheet.row_data_fh.close()
        with file.open("rb") as packed:
            shutil.copyfileobj(packed, stream)


def _pages(rows: Iterator[Row]) -> Iterator[Iterable[Row]]:
    """The rows of each worksheet in turn. Only the first can be empty."""
    yield islice(rows, ROWS_PER_WORKSHEET)
    for first in rows:
        yield chain([first], islice(rows, ROWS_PER_WORKSHEET - 1))


def _fill(worksheet: Any, cells: CellWriter, names: list[str], rows: Iterable[Row]) -> None:
    row_index = index = 0
    try:
        for index, name in enumerate(names):
            cells.write_heading(worksheet, index, name)
        for row_index, row in enumerate(rows, start=1):
            for index, cell in enumerate(row):
                cells.write(worksheet, row_index, index, cell)
    except CellTooLongError as error:
        raise FileError(
            f"row {row_index + 1:,} of column {quoted(names[index])} {error}: "
            "write CSV, JSON or Parquet instead"
        ) from None
    worksheet.freeze_panes(1, 0)
    worksheet.autofilter(0, 0, row_index, len(names) - 1)


def _width(cells: Row) -> int:
    widest = max(width_of(cell_text(cell)[:_WIDEST_COLUMN]) for cell in cells)
    return min(widest + _ROOM_FOR_FILTER_BUTTON, _WIDEST_COLUMN)
