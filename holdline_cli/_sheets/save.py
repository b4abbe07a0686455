"""Choosing a format for rows, and writing them to a file or to standard output."""

import contextlib
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from holdline_cli._sheets.cells import cell_text
from holdline_cli._sheets.formats.delimited import write_delimited
from holdline_cli._sheets.formats.input_file import OLD_OFFICE_SIGNATURE, ZIP_SIGNATURES
from holdline_cli._sheets.sheet import BINARY_FORMATS, FORMAT_OF_ENDING, Row, Sheet, format_named_by
from holdline_cli._support.batches import batches
from holdline_cli._support.errors import OptionError
from holdline_cli._support.files import check_standard_output, is_same_file, replacing, write_errors
from holdline_cli._support.text import printable, width_of

_GAP = "  "
# A longer cell is shown whole, but does not push every other row's cells to the right.
_WIDEST_COLUMN = 120


def choose_format(requested: str | None, output: Path | None) -> str:
    """The format that `--format` and `-o` ask for between them."""
    if output is None:
        check_standard_output()
        if sys.stdout.isatty() and requested in BINARY_FORMATS:
            raise OptionError(f"a terminal cannot show {requested}: add -o FILE.{requested}")
        return requested or ("text" if sys.stdout.isatty() else "csv")
    by_ending = format_named_by(output.name)
    name = printable(str(output))
    if by_ending and requested and by_ending != requested:
        raise OptionError(
            f"--format {requested} conflicts with -o {name}, whose ending means {by_ending}: "
            "drop --format or change the ending"
        )
    if chosen := by_ending or requested:
        return chosen
    advice = f"use one of {', '.join(FORMAT_OF_ENDING)}, or add --format"
    raise OptionError(f"the ending of {name} names no format: {advice}")


def is_input(output: Path, input_name: str | None) -> bool:
    if input_name is None:
        return False
    return is_same_file(output, "/dev/stdin" if input_name == "-" else input_name)


def check_holds_no_other_work(output: Path) -> None:
    """Refuse to replace someone's workbook. They may expect it to gain a worksheet instead."""
    if not output.is_file():
        return
    with write_errors(output), output.open("rb") as stream:
        if not stream.read(4).startswith((*ZIP_SIGNATURES, OLD_OFFICE_SIGNATURE)):
            return
        from holdline_cli._sheets.formats.xlsx_writer import is_our_workbook

        if not is_our_workbook(stream):
            raise OptionError(
                f"-o would write over {output}, a workbook with worksheets or cells that holdline "
                "did not write: name another file, or delete it"
            )


def write_sheet(sheet: Sheet, format: str, output: Path | None) -> None:
    """Write the rows to `output`, whole or not at all, or to standard output if it is None."""
    with _standard_output() if output is None else replacing(output) as stream:
        match format:
            case "text":
                write_text(sheet, stream, "utf-8" if output else sys.stdout.encoding)
            case "csv" | "tsv":
                delimiter = sheet.dialect.delimiter or ("," if format == "csv" else "\t")
                is_file = output is not None and stream.seekable()
                sheet = _harmless(sheet) if stream.isatty() else sheet
                write_delimited(sheet, stream, delimiter, for_excel=is_file)
            # The rest are imported late: their libraries take longer to load than a query.
            case "json" | "jsonl":
                from holdline_cli._sheets.formats.json_values import write_json

                write_json(sheet, stream, as_lines=format == "jsonl")
            case "xlsx":
                from holdline_cli._sheets.formats.xlsx_writer import write_xlsx

                write_xlsx(sheet, stream)
            case "parquet":
                from holdline_cli._sheets.formats.parquet import write_parquet

                write_parquet(sheet, stream)


def _harmless(sheet: Sheet) -> Sheet:
    """The same rows with control characters spelled out, as a terminal would obey them."""
    columns = [column._replace(name=printable(column.name)) for column in sheet.columns]
    rows = ([printable(cell_text(cell)) for cell in row] for row in sheet.rows)
    return sheet._replace(columns=columns, rows=rows)


@contextlib.contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    with write_errors("to standard output"):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()


def write_text(sheet: Sheet, stream: BinaryIO, encoding: str) -> None:
    lines = _lines(sheet, encoding) if sheet.outline is None else sheet.outline
    stream.write(sheet.above.encode(encoding, "backslashreplace"))
    for batch in batches(lines, sheet.rows_at_once):
        stream.write("".join(f"{line.rstrip()}\n" for line in batch).encode(encoding))
    stream.write(sheet.below.encode(encoding, "backslashreplace"))


def _lines(sheet: Sheet, encoding: str) -> Iterator[str]:
    names = [column.name for column in sheet.columns]
    rows = (_shown(row, encoding) for row in chain([names], sheet.rows))
    if len(top := list(islice(rows, 1 + sheet.rows_at_once))) == 2:
        yield from map(": ".join, zip(*top, strict=True))
        return
    widths = [min(max(map(width_of, texts)), _WIDEST_COLUMN) for texts in zip(*top, strict=True)]
    to_right = [column.kind in ("integer", "count") for column in sheet.columns]
    for row in chain(top, rows):
        yield _GAP.join(map(_padded, row, widths, to_right))


def _shown(row: Row, encoding: str) -> list[str]:
    """The row as the terminal will show it, escapes and all, so that widths come out right."""
    texts = (printable(cell_text(cell)) for cell in row)
    return [text.encode(encoding, "backslashreplace").decode(encoding) for text in texts]


def _padded(text: str, width: int, is_to_right: bool) -> str:
    padding = " " * (width - width_of(text))
    return padding + text if is_to_right else text + padding
