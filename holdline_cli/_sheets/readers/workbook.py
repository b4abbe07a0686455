"""The cells of each worksheet in an xlsx file.

This reads the XML itself. openpyxl refuses workbooks that Excel opens, for their styles, the
spelling of their parts' names or the Strict namespaces, and it fills in every empty cell of a row.
python-calamine drops number formats, and with them the zeros of 007.
"""

import contextlib
import datetime
import errno
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, iterparse

from defusedxml import ElementTree as guarded
from openpyxl.styles import numbers
from openpyxl.utils import column_index_from_string
from openpyxl.utils import datetime as excel_time

from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.input_file import SAVE_AS, InputFile
from holdline_cli._support.errors import FileError, HoldlineError
from holdline_cli._support.tabular import Row
from holdline_cli._support.text import in_bytes

_CHUNK_BYTES = 1 << 20
_ESCAPED = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")
_OTHER_ARCHIVES = {
    "content.xml": "an OpenDocument file, such as .ods",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "word/document.xml": "a Word document",
    "index/document.iwa": "a Numbers or Pages document",
}
# What is beyond the cells' values: the parts that hold it, and the element that shows it, if any.
_BEYOND_VALUES = {
    "formulas": ("worksheets/", "f"),
    "links": ("worksheets/", "hyperlink"),
    "comments": ("worksheets/", "legacyDrawing"),
    "rules for entries": ("worksheets/", "dataValidation"),
    "text boxes or shapes": ("drawings/", "(?:sp|cxnSp)"),
    "charts": ("charts/", None),
    "pictures": ("media/", None),
    "embedded files": ("embeddings/", None),
    "macros": ("vbaproject", None),
}


class Worksheet(NamedTuple):
    title: str
    is_hidden: bool
    rows: Iterator[tuple[int, Row]]  # with their numbers. Empty ones are left out


class Workbook:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._name = archive, name
        self._parts = {_part_name(part.filename): part for part in archive.infolist()}
        self._check_archive()
        (self._main,) = self._related("", "officeDocument").values()
        self._texts = [
            _text_of(item)
            for part in self._related(self._main, "sharedStrings").values()
            for item in self._elements(part, "si")
        ]
        self._formats = self._number_formats()
        is_mac = any(
            each.get("date1904") in ("1", "true")
            for each in self._elements(self._main, "workbookPr")
        )
        self._epoch = excel_time.MAC_EPOCH if is_mac else excel_time.WINDOWS_EPOCH

    def worksheets(self) -> Iterator[Worksheet]:
        parts = self._related(self._main, "worksheet")
        for sheet in self._elements(self._main, "sheet"):
            (link,) = [value for key, value in sheet.items() if key.endswith("}id")]
            if link in parts:  # unlike a sheet that is one chart
                is_hidden = sheet.get("state", "visible") != "visible"
                yield Worksheet(sheet.attrib["name"], is_hidden, self._rows(parts[link]))

    def beyond_values(self) -> str:
        """What the workbook holds that its cells' values do not, in words. It may be nothing."""
        return " and ".join(
            kind
            for kind, (folder, tag) in _BEYOND_VALUES.items()
            if any(folder in part and (not tag or self._has_tag(part, tag)) for part in self._parts)
        )

    def _check_archive(self) -> None:
        for part, kind in _OTHER_ARCHIVES.items():
            if part in self._parts:
                raise FileError(f"{self._name} is {kind}: {SAVE_AS}")
        if not any(part.startswith("xl/") for part in self._parts):
            raise FileError(f"{self._name} is a zip archive, not a workbook: unpack it first")
        # zipfile stops at the size that a part declares, so the sum can be trusted.
        size = sum(part.file_size for part in self._parts.values())
        if size > limits.LARGEST_WORKBOOK:
            raise FileError(
                f"{self._name} unpacks to {in_bytes(size)}, over the limit of "
                f"{in_bytes(limits.LARGEST_WORKBOOK)}: save the games as CSV"
            )

    def _elements(self, part: str, tag: str) -> Iterator[Element]:
        """A part's elements of this name in any namespace, each emptied after its turn."""
        with self._archive.open(self._parts[part]) as xml:
            # Entities are declared before the first element, so the quick parser can do the rest.
            next(guarded.iterparse(xml, ("start",), forbid_dtd=True))
            xml.seek(0)
            for _, element in iterparse(xml):
                if element.tag.endswith(tag) and _local(element) == tag:
                    yield element
                    element.clear()

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of this kind that a part links to, by the names of the links."""
        folder, name = posixpath.split(part)
        return {
            link.attrib["Id"]: _part_name(
                posixpath.join(folder, unquote(link.attrib["Target"]).replace("\\", "/"))
            )
            for link in self._elements(
                posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"
            )
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    def _number_formats(self) -> list[str]:
        """For each style of cells."""
        codes, formats = dict(numbers.BUILTIN_FORMATS), list[str]()
        for part in self._parts.keys() & self._related(self._main, "styles").values():
            for own in self._elements(part, "numFmts"):
                codes |= {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in own}
            for styles in self._elements(part, "cellXfs"):
                formats += [codes.get(int(style.get("numFmtId") or 0), "") for style in styles]
        return formats

    def _rows(self, part: str) -> Iterator[tuple[int, Row]]:
        number = 0
        for row in self._elements(part, "row"):
            number, column = int(float(row.get("r") or number + 1)), 0
            values: dict[int, Any] = {}
            for cell in row:
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                if len(cell) and (value := self._value(cell)) not in (None, ""):
                    values[column] = value
            if values:
                limits.check_width(max(values), self._name)
                yield number, list(map(values.get, range(1, max(values) + 1)))

    def _value(self, cell: Element) -> Any:
        parts = {_local(part): part for part in cell}
        kind, text = cell.get("t", "n"), parts["v"].text if "v" in parts else None
        if "is" in parts:
            return _text_of(parts["is"])
        if not text:
            # A formula that was never calculated is not an empty cell.
            return f"={parts['f'].text or ''}" if "f" in parts and kind == "n" else None
        if kind == "s":
            return self._texts[int(text)]
        if kind == "b":
            return text.strip() in ("1", "true")
        if kind not in ("n", "d"):
            return _unescaped(text)
        style = int(cell.get("s") or 0)
        code = self._formats[style] if style < len(self._formats) else ""
        value = excel_time.from_ISO8601(text) if kind == "d" else self._number(text, code)
        if isinstance(value, datetime.datetime) and value.time() == datetime.time():
            return value.date() if numbers.is_datetime(code.lower()) == "date" else value
        return value

    def _number(self, text: str, code: str) -> Any:
        """With the leading zeros, or as the time, that Excel shows."""
        number = float(text) if re.search("[.eE]", text) else int(text)
        if code not in ("", "General", "0") and numbers.is_date_format(code):
            with contextlib.suppress(OverflowError, ValueError):
                return excel_time.from_excel(number, self._epoch, numbers.is_timedelta_format(code))
        is_padded = isinstance(number, int) and re.fullmatch("00+", code)
        return str(number).zfill(len(code)) if is_padded else number

    def _has_tag(self, part: str, tag: str) -> bool:
        opening, overlap = re.compile(f"<(?:\\w+:)?{tag}[ >]".encode()), b""
        with self._archive.open(self._parts[part]) as xml:
            while chunk := xml.read(_CHUNK_BYTES):
                if opening.search(overlap + chunk):
                    return True
                overlap = chunk[-100:]
        return False


@contextlib.contextmanager
def open_workbook(source: InputFile) -> Iterator[Workbook]:
    try:
        with source.rewound() as stream, zipfile.ZipFile(stream) as archive:
            yield Workbook(archive, source.name)
    except (HoldlineError, MemoryError):
        raise
    except Exception as error:  # damage comes through zip and XML as almost any exception
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EMFILE):
            raise
        raise FileError(
            f"{source.name} is a damaged workbook: open it in a spreadsheet and save it again"
        ) from error


def _part_name(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/").lower()


def _local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text_of(item: Element) -> str:
    """Plain or in runs of different styles, without the guide to its pronunciation."""
    runs = [piece for part in item for piece in (part if _local(part) == "r" else [part])]
    return _unescaped("".join([piece.text or "" for piece in runs if _local(piece) == "t"]))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text
