"""One cell of a workbook: a number or a date where Excel can hold it exactly, else text."""

import datetime
import html
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from holdline_cli._sheets.cells import cell_text, encodable, is_missing

_LONGEST_TEXT = 32_767
_MOST_DIGITS = 15
_MOST_EXPONENT = 307
# Excel counts days from 1900, which it takes for a leap year.
_FIRST_SAFE_DAY = datetime.date(1900, 3, 1).toordinal()
_DAY_ZERO = datetime.datetime(1899, 12, 30)
_SHORT_TEXT = 200
# Excel's own escape spells these, and the underscore of text that looks like one.
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class CellTooLongError(Exception):
    """Excel would cut this text short."""


class CellWriter:
    """Gives the XML of a cell from after its place. No text is ever a formula or a link."""

    def __init__(self, workbook: Any, **shared_look: Any) -> None:
        def style(**look: Any) -> str:
            return f' s="{workbook.add_format(shared_look | look)._get_xf_index()}"'

        self._plain = style() if shared_look else ""
        self._empty = f"{self._plain}/>" if "bg_color" in shared_look else ""
        self._heading = style(bold=True, bottom=1)
        self._whole_number = style(num_format="0")  # or else twelve digits show as 1.23E+11
        self._times = {kind: style(num_format=code) for kind, code in _TIME_FORMATS.items()}

    def heading(self, name: str) -> str:
        return self._heading + _text_xml(name)

    def xml(self, cell: Any) -> str:
        """Nothing for an empty cell, unless it is shaded."""
        if isinstance(cell, str) and cell:
            return self._plain + (_short_text_xml if len(cell) < _SHORT_TEXT else _text_xml)(cell)
        if isinstance(cell, str) or is_missing(cell):
            return self._empty
        if isinstance(cell, bool):
            return f'{self._plain} t="b"><v>{cell:d}</v></c>'
        if isinstance(cell, int) and abs(cell) < 10**_MOST_DIGITS:
            return f"{self._whole_number}><v>{cell}</v></c>"
        if _is_exact_fraction(cell):
            return f"{self._plain}><v>{float(cell)!r}</v></c>"
        if _is_exact_time(cell):
            style = next(style for kind, style in self._times.items() if isinstance(cell, kind))
            return f"{style}><v>{_days(cell)!r}</v></c>"
        return self._plain + _text_xml(cell_text(cell))


def _text_xml(text: str) -> str:
    text = encodable(text)
    length = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
    if length > _LONGEST_TEXT:
        raise CellTooLongError(
            f"has {length:,} characters, and a cell in Excel holds {_LONGEST_TEXT:,}"
        )
    text = _NOT_IN_XML.sub(lambda char: f"_x{ord(char[0]):04X}_", html.escape(text, quote=False))
    spacing = ' xml:space="preserve"' if text != text.strip() else ""
    return f' t="inlineStr"><is><t{spacing}>{text}</t></is></c>'


_short_text_xml = lru_cache(maxsize=1 << 12)(_text_xml)  # most of the answers' words recur


def _days(cell: datetime.date | datetime.time | datetime.timedelta) -> float:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(_DAY_ZERO, cell)
    if isinstance(cell, datetime.date):
        cell = cell - (_DAY_ZERO if isinstance(cell, datetime.datetime) else _DAY_ZERO.date())
    return cell / datetime.timedelta(days=1)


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
