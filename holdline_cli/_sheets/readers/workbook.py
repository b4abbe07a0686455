"""The cells of each worksheet in an xlsx file."""

import contextlib
import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice, repeat
from typing import Any, BinaryIO

import openpyxl
from openpyxl.styles.numbers import is_datetime

from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.input_file import SAVE_AS, InputFile
from holdline_cli._support.errors import FileError, HoldlineError
from holdline_cli._support.sheet import Row
from holdline_cli._support.text import in_bytes

_EXCEL_ROWS = 1_048_576
_CHUNK_BYTES = 1 << 20
_TAGS = {"formulas": b"f", "links": b"hyperlink", "comments": b"legacyDrawing"}
_FOLDERS = {"charts": "xl/charts/", "pictures": "xl/media/"}
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F]|005F)_")
_OTHER_ARCHIVES = {
    "content.xml": "an OpenDocument file, such as .ods",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "word/document.xml": "a Word document",
    "Index/Document.iwa": "a Numbers or Pages document",
}


def worksheets(source: InputFile) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each worksheet's name and rows. Read the rows before asking for the next worksheet."""
    with source.rewound() as stream:
        with _parsing(source):
            has_formulas = _inspect(stream, source.name)
            values = _load(stream, formulas=False)
            formulas = _load(stream, formulas=True) if has_formulas else None
        for worksheet in values:
            twin = formulas[worksheet.title] if formulas else None
            yield worksheet.title, _rows(worksheet, twin, source)


def beyond_values(source: InputFile) -> str:
    """What a workbook holds that its cells' values do not, in words. Empty if there is nothing."""
    with source.rewound() as stream, _parsing(source), zipfile.ZipFile(stream) as archive:
        kinds = [kind for kind, tag in _TAGS.items() if _has_tag(archive, tag)]
        for kind, folder in _FOLDERS.items():
            if any(part.startswith(folder) for part in archive.namelist()):
                kinds.append(kind)
    return " and ".join(kinds)


@contextlib.contextmanager
def _parsing(source: InputFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # They concern styles and extensions, which do not matter here.
            warnings.simplefilter("ignore")
            yield
    except (HoldlineError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets damage through as almost any exception.
        raise FileError(
            f"{source.name} is a damaged workbook: open it in a spreadsheet and save it again"
        ) from error


def _inspect(stream: BinaryIO, file_name: str) -> bool:
    """Refuse an archive that is too large or no workbook. Return whether it has formulas."""
    with zipfile.ZipFile(stream) as archive:
        parts = archive.namelist()
        for part, kind in _OTHER_ARCHIVES.items():
            if part in parts:
                raise FileError(f"{file_name} is {kind}: {SAVE_AS}")
        if not any(part.startswith("xl/") for part in parts):
            raise FileError(f"{file_name} is a zip archive, not a workbook: unpack it first")
        # zipfile stops at the size that a part declares, so the sum can be trusted.
        size = sum(part.file_size for part in archive.infolist())
        if size > limits.LARGEST_WORKBOOK:
            raise FileError(
                f"{file_name} unpacks to {in_bytes(size)}, over the limit of "
                f"{in_bytes(limits.LARGEST_WORKBOOK)}: save the games as CSV"
            )
        return _has_tag(archive, _TAGS["formulas"])


def _has_tag(archive: zipfile.ZipFile, tag: bytes) -> bool:
    """Whether any worksheet has an XML element of this name."""
    opening = re.compile(b"[<:]" + tag + b"[ >]")
    for part in (part for part in archive.namelist() if "worksheets/" in part):
        with archive.open(part) as xml:
            overlap = b""
            while chunk := xml.read(_CHUNK_BYTES):
                if opening.search(overlap + chunk):
                    return True
                overlap = chunk[-len(tag) - 1 :]
    return False


def _load(stream: BinaryIO, formulas: bool) -> Any:
    return openpyxl.load_workbook(stream, read_only=True, data_only=not formulas, keep_links=False)


def _rows(worksheet: Any, with_formulas: Any, source: InputFile) -> Iterator[Row]:
    with _parsing(source):
        rows = _cell_rows(worksheet)
        twins = _cell_rows(with_formulas) if with_formulas else repeat(repeat(None))
        for row, twin in zip(islice(rows, _EXCEL_ROWS), twins, strict=False):
            values = list(map(_value, row, twin))
            while values and values[-1] is None:
                values.pop()
            limits.check_cells(values, source.name)
            yield values
        if next(rows, None) is not None:
            raise FileError(f"{source.name} has more rows than Excel allows: save it as CSV")


def _cell_rows(worksheet: Any) -> Iterator[Any]:
    # Some programs declare a wrong size, which would cut the rows short.
    worksheet.reset_dimensions()
    yield from worksheet.iter_rows()


def _value(cell: Any, with_formula: Any) -> Any:
    """The cell's value, with the leading zeros or the bare date that Excel shows."""
    value = cell.value
    if value is None:
        # A formula that was never calculated is not an empty cell.
        if with_formula is not None and cell.data_type == "n":
            return getattr(with_formula.value, "text", with_formula.value)
    elif isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
    elif type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    elif isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date() if is_datetime(cell.number_format.lower()) == "date" else value
    return value
