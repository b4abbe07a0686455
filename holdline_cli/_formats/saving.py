"""Choosing a format for rows, and writing them to a file or to standard output."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from holdline_cli._formats.delimited import write_delimited
from holdline_cli._formats.text_writer import write_text
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.files import failing_to_write, replacing
from holdline_cli._support.tabular import (
    BINARY_FORMATS,
    FORMAT_OF_ENDING,
    Dialect,
    Sheet,
    format_named_by,
)
from holdline_cli._support.text import printable

_PLAIN = Dialect()


def choose_format(requested: str | None, output: Path | None) -> str:
    """The format that `--format` and `-o` ask for between them."""
    if output is None:
        check_standard_output()
        if sys.stdout.isatty() and requested in BINARY_FORMATS:
            raise OptionError(f"a terminal cannot show {requested}: add -o FILE.{requested}")
        return requested or ("text" if sys.stdout.isatty() else "csv")
    by_ending, name = format_named_by(output.name), printable(str(output))
    if by_ending and requested and by_ending != requested:
        raise OptionError(
            f"--format {requested} conflicts with -o {name}, whose ending means {by_ending}: "
            "drop --format or change the ending"
        )
    if chosen := by_ending or requested:
        return chosen
    advice = f"use one of {', '.join(FORMAT_OF_ENDING)}, or add --format"
    raise OptionError(f"the ending of {name} names no format: {advice}")


def write_sheet(sheet: Sheet, format: str, output: Path | None, dialect: Dialect = _PLAIN) -> None:
    """Write the rows to `output`, whole or not at all, or to standard output if it is None."""
    with _standard_output() if output is None else replacing(output) as stream:
        match format:
            case "text":
                write_text(sheet, stream, "utf-8" if output else sys.stdout.encoding)
            case "csv" | "tsv":
                delimiter = dialect.delimiter or ("," if format == "csv" else "\t")
                is_file = output is not None and stream.seekable()
                write_delimited(sheet, stream, Dialect(delimiter, dialect.encoding), is_file)
            # The rest are imported late: their libraries take longer to load than a query.
            case "json" | "jsonl":
                from holdline_cli._formats.json_values import write_json

                write_json(sheet, stream, as_lines=format == "jsonl")
            case "xlsx":
                from holdline_cli._formats.xlsx_writer import write_xlsx

                write_xlsx(sheet, stream)
            case "parquet":
                from holdline_cli._formats.parquet import write_parquet

                write_parquet(sheet, stream)


def check_standard_output() -> None:
    if sys.stdout is None:
        raise FileError("cannot write to standard output: it is closed")


@contextlib.contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    with failing_to_write("to standard output"):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
