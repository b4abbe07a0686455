"""The cells of each worksheet in an xlsx file, by ECMA-376.

openpyxl refuses workbooks that Excel opens, and python-calamine loses `#N/A`, unsaved formulas and
the zeros of 007, so this reads the XML itself.
"""

import contextlib
import datetime
import io
import math
import posixpath
import re
import sys
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, XMLPullParser

from defusedxml import ElementTree as guarded
from openpyxl.styles import numbers
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils import datetime as excel_time

from holdline_cli._sheets.cells import is_blank
from holdline_cli._sheets.formats.input_file import SAVE_AS, InputFile, damage_errors
from holdline_cli._sheets.inputs import (
    LONGEST_CELL,
    Document,
    FlawedRow,
    RawTable,
    check_room,
    check_width,
    checked_size,
    past_limit,
)
from holdline_cli._sheets.sheet import HELD_CHARACTERS, Row, Spool
from holdline_cli._support.errors import FileError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import in_bytes, quoted

_Cell = tuple[Any, str | None]  # its value, and its flaw if it has one
_Range = tuple[int, int, range]  # its first and last rows' numbers, and its columns

_MOST_ROWS = 1_048_576
_BYTES_PER_THING = 200  # a shared text beside its letters, a style or a merged range
_WHOLE = re.compile(r"\s*[-+]?[0-9]{1,300}\s*")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
# What these look like depends on the language, so openpyxl lacks them.
_EASTERN_DATES = dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 82)], "yyyy-mm-dd")
_BUILT_IN_FORMATS = {**numbers.BUILTIN_FORMATS, **_EASTERN_DATES, 79: "[h]:mm:ss"}
_STRUCK = "has text that is struck out: delete that text, or take the line off it"
_UNSAVED = "is a formula with no saved value: open the file in a spreadsheet and save it"
_COVERED = "is merged into the one on its left: unmerge them"
# What is beyond the cells' values, by its element in a worksheet or by its part's name.
_EXTRA_TAGS = {"hyperlink": "links", "legacyDrawing": "comments", "dataValidation": "entry rules"}
_EXTRA_PARTS = {"charts/": "charts", "media/": "pictures", "embed": "files", "vbaproj": "macros"}

LARGEST_WORKBOOK = 10**9  # bytes, unpacked

_LARGEST_ELEMENT = 3 * LONGEST_CELL  # in bytes of XML, such as a row's
_DEEPEST_ELEMENT = 100
_EXCEL_COLUMNS = 16_384  # of which the empty ones do not count against our limit
_CHUNK_BYTES = 1 << 16
_WRAPPERS = ("AlternateContent", "Fallback")  # whose children stand in their place
_OTHER_ARCHIVES = {
    "content.xml": "an OpenDocument file, such as .ods",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "index/document.iwa": "a Numbers or Pages document",
}


def read_workbook(file: InputFile, listener: Listener) -> Document:
    with damage_errors(file.name, "workbook"), zipfile.ZipFile(file.stream) as archive:
        return _Workbook(Package(archive, file.name), file, listener).document()


class Package:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive = archive
        self._name = name
        self.parts = {_part_name(part.filename): part for part in archive.infolist()}
        for part in _OTHER_ARCHIVES.keys() & self.parts:
            raise FileError(f"{name} is {_OTHER_ARCHIVES[part]}: {SAVE_AS}")
        if not any(part.startswith(("xl/", "_rels/")) for part in self.parts):
            raise FileError(f"{name} is a zip archive, not a workbook: unpack it first")
        # zipfile stops at the size that a part declares, so the sum can be trusted.
        if (size := sum(part.file_size for part in self.parts.values())) > LARGEST_WORKBOOK:
            raise FileError(
                f"{name} unpacks to {in_bytes(size)}, over the limit of "
                f"{in_bytes(LARGEST_WORKBOOK)}: save the games as CSV"
            )

    def linked(self, part: str, kind: str) -> dict[str, str]:
        """The parts of this kind that a part links to, by the names of the links."""
        folder, name = posixpath.split(part)
        links = self.elements(posixpath.join(folder, "_rels", f"{name}.rels"), {"Relationship"})
        return {
            link.attrib["Id"]: _part_name(folder, link.attrib["Target"])
            for link in links
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    def elements(self, part: str, wanted: set[str]) -> Iterator[Element]:
        """The elements named `tag` or `parent/tag`, without namespaces. No other is kept."""
        parser: Any = XMLPullParser(("start", "end"))
        around = [Element("")]  # the open elements, down to the one that is wanted
        is_wanted, held = False, 0  # and the bytes read since the last element was let go
        with self._archive.open(self.parts[part]) as xml:
            # Entities are declared before the first element, so the quick parser can do the rest.
            start = io.BytesIO(first := xml.read(_CHUNK_BYTES))
            next(guarded.iterparse(start, ("start",), forbid_dtd=True))
            for chunk in chain([first], iter(partial(xml.read, _CHUNK_BYTES), b""), [b""]):
                if chunk:
                    parser.feed(chunk)
                else:
                    parser.close()  # from Expat 2.6, some events come no sooner than this
                for event, element in parser.read_events():
                    if event == "start":
                        tag = element.tag = element.tag.rpartition("}")[2]
                        if tag in _WRAPPERS:
                            element.tag = around[-1].tag
                        if not is_wanted:
                            is_wanted = bool({tag, f"{around[-1].tag}/{tag}"} & wanted)
                            around.append(element)
                    elif element is around[-1]:
                        if is_wanted:
                            yield element
                        around.pop()
                        del around[-1][:]
                        is_wanted, held = False, 0
                self._check_open(around, held := held + len(chunk))

    def _check_open(self, around: list[Element], held: int) -> None:
        if len(around[-1]) > _EXCEL_COLUMNS and around[-1].tag == "row":
            check_width(len(around[-1]), self._name)
        if held > _LARGEST_ELEMENT or len(around) > _DEEPEST_ELEMENT:
            raise past_limit(self._name, "a cell or a row longer", _LARGEST_ELEMENT, "bytes of XML")


def _part_name(*steps: str) -> str:
    """A part's name in one spelling, whatever its letter case, escapes or backslashes."""
    name = posixpath.join(*(unquote(step).replace("\\", "/") for step in steps))
    return posixpath.normpath(name).lstrip("/").lower()


class _Workbook:
    def __init__(self, package: Package, file: InputFile, listener: Listener) -> None:
        self._package = package
        self._name = file.name
        self._listener = listener
        self._held = 0
        self._room = file.room
        self._losses: dict[str, None] = {}
        (self._main,) = package.linked("", "officeDocument").values()
        self._texts = list[_Cell]()
        for item in self._linked("sharedStrings", "si"):
            self._texts.append(_text_of(item))
            self._hold(sys.getsizeof(self._texts[-1][0]))
        self._styles = self._read_styles()
        settings = package.elements(self._main, {"workbookPr"})
        is_mac = any(each.get("date1904") in ("1", "true") for each in settings)
        self._epoch = excel_time.MAC_EPOCH if is_mac else excel_time.WINDOWS_EPOCH

    def document(self) -> Document:
        package = self._package
        tables = []
        parts = package.linked(self._main, "worksheet")
        for sheet in package.elements(self._main, {"sheet"}):
            (link,) = [value for key, value in sheet.items() if key.endswith("}id")]
            if link not in parts:  # as for a sheet that is one chart
                continue
            title = f"worksheet {quoted(sheet.attrib['name'])}"
            name = f"{title} of {self._name}"
            rows = self._rows(parts[link])
            if sheet.get("state", "visible") == "visible":
                tables.append(RawTable(name, rows, worksheet=sheet.attrib["name"]))
            elif any(row for _, row in rows()):
                self._listener.say(f"Left out the hidden {name}. To answer it, unhide it.")
                self._losses[title] = None
        for part in package.parts:
            self._losses |= {what: None for mark, what in _EXTRA_PARTS.items() if mark in part}
            is_drawing = re.search(r"drawings/[^/]*\.xml$", part)
            if is_drawing and any(True for _ in package.elements(part, {"sp", "cxnSp"})):
                self._losses["text boxes or shapes"] = None
        return Document(self._name, tables, losses=list(self._losses))

    def _linked(self, kind: str, *tags: str) -> Iterator[Element]:
        """Elements of the linked parts. A missing part is passed over, as no cell may need it."""
        for part in self._package.parts.keys() & self._package.linked(self._main, kind).values():
            yield from self._package.elements(part, {*tags})

    def _hold(self, size: int = 0) -> None:
        self._held += size + _BYTES_PER_THING
        check_room(self._held, self._room, self._name)

    def _read_styles(self) -> list[tuple[str, bool]]:
        """For each style of cells, its format of numbers and whether its font is struck out."""
        codes = dict(_BUILT_IN_FORMATS)
        fonts: dict[int, bool] = {}
        styles = []
        for each in self._linked("styles", "numFmts/numFmt", "fonts/font", "cellXfs/xf", "dxf"):
            self._hold(len(each.get("formatCode", "")))
            number, font = (int(each.get(key) or 0) for key in ("numFmtId", "fontId"))
            if each.tag == "numFmt":
                codes[number] = each.get("formatCode", "")
            elif each.tag == "font":
                fonts[len(fonts)] = _is_struck(each)
            elif each.tag == "xf":
                styles.append((number, font))
            elif _is_struck(each.find("font")):
                self._listener.say_once("Text that a conditional format strikes out is read too.")
        return [(codes.get(number, ""), fonts.get(font, False)) for number, font in styles]

    def _rows(self, part: str) -> Callable[[], Iterator[tuple[int, Row]]]:
        """Parse a worksheet once, and spool its rows, as its merged ranges come after them."""
        number = width = 0
        rows = Spool()
        merges: list[_Range] = []
        for element in self._package.elements(part, {"sheetData/row", "mergeCell", *_EXTRA_TAGS}):
            if element.tag == "row":
                if (number := max(int(float(element.get("r") or 0)), number + 1)) > _MOST_ROWS:
                    raise past_limit(self._name, "more rows", _MOST_ROWS, "in a worksheet")
                if cells := dict(self._cells(element)):
                    check_width(width := max(width, max(cells) + 1), self._name)
                    size = checked_size([value for value, _ in cells.values()], self._name)
                    rows.add((number, cells), size)
            elif element.tag == "mergeCell":
                left, top, right, bottom = range_boundaries(element.attrib["ref"])
                merges.append((top or 1, bottom or _MOST_ROWS, range((left or 1) - 1, right or 1)))
                self._hold()
            else:
                self._losses[_EXTRA_TAGS[element.tag]] = None
        self._hold(min(rows.length * rows.largest, HELD_CHARACTERS))
        return partial(_unmerged, rows, merges, width)

    def _cells(self, row: Element) -> Iterator[tuple[int, _Cell]]:
        """The cells of a row that are not empty, with their columns."""
        column = 0
        for cell in row.findall("c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            if len(cell) and (found := self._cell(cell))[0] not in (None, ""):
                if found[1] == _STRUCK:
                    self._losses["struck-out text"] = None
                yield column - 1, found

    def _cell(self, cell: Element) -> _Cell:
        kind = cell.get("t", "n")
        text = cell.findtext("v")
        formula = cell.findtext("f")
        style = int(cell.get("s") or 0)
        code, is_struck = self._styles[style] if style < len(self._styles) else ("", False)
        if formula is not None:
            self._losses["formulas"] = None
        if (inline := cell.find("is")) is not None:
            value, flaw = _text_of(inline)
        elif not text:
            is_saved = formula is None or (kind == "str" and text == "")
            return (None, None) if is_saved else (f"={formula}", _UNSAVED)
        elif kind == "s":
            value, flaw = self._texts[int(text)]
        else:
            value, flaw = self._value(text, kind, code), None
        return value, _STRUCK if is_struck and not is_blank(value) else flaw

    def _value(self, text: str, kind: str, code: str) -> Any:
        """A cell's value as Excel shows it: a number keeps its leading zeros, or becomes a time."""
        if kind not in ("n", "d"):
            return text.strip() in ("1", "true") if kind == "b" else _unescaped(text)
        value: Any = text
        if kind == "d":
            value = excel_time.from_ISO8601(text)
        elif not math.isfinite(value := int(text) if _WHOLE.fullmatch(text) else float(text)):
            return text  # NaN and INF are no empty cells
        elif code not in ("", "General", "0") and numbers.is_date_format(code):
            with contextlib.suppress(OverflowError, ValueError):
                value = excel_time.from_excel(value, self._epoch, numbers.is_timedelta_format(code))
        elif isinstance(value, int) and re.fullmatch("00+", code):
            return str(value).zfill(len(code))
        is_day = isinstance(value, datetime.datetime) and value.time() == datetime.time()
        return value.date() if is_day and numbers.is_datetime(code.lower()) == "date" else value


def _unmerged(rows: Spool, merges: list[_Range], width: int) -> Iterator[tuple[int, Row]]:
    """The rows, with a merged cell repeated in each that it spans and that has other cells."""
    waiting = sorted(merges, key=lambda merge: -merge[0])
    covered_to = [0] * width  # for each column, the last row of its latest merge
    filled: list[tuple[int, dict[int, _Cell]]] = []  # merges with a value: last row and cells
    for number, cells in rows:
        starts_a_merge = False
        while waiting and waiting[-1][0] <= number:
            top, bottom, columns = waiting.pop()
            columns = range(columns.start, min(columns.stop, width))
            covered_to[columns.start : columns.stop] = [bottom] * len(columns)
            if top == number and columns.start in cells:
                covered = dict.fromkeys(columns, (None, _COVERED))
                filled.append((bottom, covered | {columns.start: cells[columns.start]}))
                starts_a_merge = True
        # Old values may stay under a merge.
        cells = {index: cell for index, cell in cells.items() if covered_to[index] < number}
        if cells or starts_a_merge:
            filled = [merge for merge in filled if merge[0] >= number]
            for _, merged in filled:
                cells |= merged
        yield number, _as_row(cells)


def _as_row(cells: dict[int, _Cell]) -> Row:
    values = {index: value for index, (value, _) in cells.items() if value is not None}
    row = list(map(values.get, range(max(values, default=-1) + 1)))
    flaws = {index: flaw for index, (_, flaw) in cells.items() if flaw}
    return FlawedRow(row, flaws) if flaws else row


def _is_struck(font: Element | None) -> bool:
    strike = None if font is None else font.find("strike")
    return strike is not None and strike.get("val", "1") in ("1", "true")


def _text_of(item: Element) -> _Cell:
    """The text of a cell, plain or in runs of several fonts, without its phonetic guide."""
    runs = [(run.findtext("t", ""), run.find("rPr")) for run in [item, *item.findall("r")]]
    is_struck = any(text.strip() and _is_struck(font) for text, font in runs)
    return _unescaped("".join([text for text, _ in runs])), _STRUCK if is_struck else None


def _unescaped(text: str) -> str:
    """Decode escapes such as _x000D_. Each is one unit of UTF-16, so two may make a character."""
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
