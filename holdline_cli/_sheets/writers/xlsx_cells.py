"""One cell of a workbook: a number or a date where Excel can hold it exactly, else text."""

import datetime
from decimal import Decimal
from typing import Any

from holdline_cli._sheets.cells import cell_text, encodable, is_missing

_LONGEST_TEXT = 32_767
_MOST_DIGITS = 15
_MOST_EXPONENT = 307
# Excel counts days from 1900, which it takes for a leap year.
_FIRST_SAFE_DAY = datetime.date(1900, 3, 1).toordinal()
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class CellTooLongError(Exception):
    """Excel would cut this text short."""


class CellWriter:
    """Writes each cell by its type, so that no text is ever taken for a formula or a link."""

    def __init__(self, workbook: Any) -> None:
        self._heading = workbook.add_format({"bold": True, "bottom": 1})
        # Without this, twelve digits show as 1.23E+11.
        self._whole_number = workbook.add_format({"num_format": "0"})
        self._times = {
            kind: workbook.add_format({"num_format": pattern})
            for kind, pattern in _TIME_FORMATS.items()
        }

    def write_heading(self, worksheet: Any, column: int, name: str) -> None:
        _write_text(worksheet, 0, column, name, self._heading)

    def write(self, worksheet: Any, row: int, column: int, cell: Any) -> None:
        if isinstance(cell, str):
            _write_text(worksheet, row, column, cell)
        elif isinstance(cell, bool):
            worksheet.write_boolean(row, column, cell)
        elif isinstance(cell, int) and abs(cell) < 10**_MOST_DIGITS:
            worksheet.write_number(row, column, cell, self._whole_number)
        elif _is_exact_fraction(cell):
            worksheet.write_number(row, column, float(cell))
        elif _is_exact_time(cell):
            style = next(style for kind, style in self._times.items() if isinstance(cell, kind))
            worksheet.write_datetime(row, column, cell, style)
        elif not is_missing(cell):
            _write_text(worksheet, row, column, cell_text(cell))


def _write_text(worksheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    text = encodable(text)
    length = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
    if length > _LONGEST_TEXT:
        raise CellTooLongError(
            f"has {length:,} characters, and a cell in Excel holds {_LONGEST_TEXT:,}"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, unless it comes in pieces.
        worksheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    elif text:
        worksheet.write_string(row, column, text, *style)


def _is_exact_fraction(cell: Any) -> bool:
    if isinstance(cell, float):
        return abs(cell) < 10.0**_MOST_EXPONENT
    if not isinstance(cell, Decimal) or not cell.is_finite():
        return False
    digits = "".join(map(str, cell.as_tuple().digits)).rstrip("0")
    return len(digits) <= _MOST_DIGITS and abs(cell.adjusted()) < _MOST_EXPONENT


def _is_exact_time(cell: Any) -> bool:
    if getattr(cell, "tzinfo", None) is not None:
        return False
    if isinstance(cell, datetime.date):
        return cell.toordinal() >= _FIRST_SAFE_DAY
    if isinstance(cell, datetime.timedelta):
        return cell.days >= 0
    return isinstance(cell, datetime.time)
