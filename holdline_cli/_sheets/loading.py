"""Opening a user's file of paths, whatever its format."""

import contextlib
import tempfile
from collections.abc import Generator, Iterator, Sequence
from typing import Any

from holdline_cli._sheets.cells import path_text
from holdline_cli._sheets.readers.choices import Choices
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.delimited import delimited_tables
from holdline_cli._sheets.readers.input_file import SAVE_AS, InputFile, failing_to_read, open_input
from holdline_cli._sheets.readers.input_sheet import GameRow, InputSheet, RawTable
from holdline_cli._sheets.readers.json_layout import is_json
from holdline_cli._sheets.readers.json_rows import read_json
from holdline_cli._sheets.readers.logs import check_is_no_log, joined_moves
from holdline_cli._sheets.readers.names import PATH
from holdline_cli._sheets.readers.own_output import checked_for_edits, checked_for_gaps
from holdline_cli._sheets.readers.verdict import NoPathColumnError, Verdict, choose, would_lose
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.listener import Listener
from holdline_cli._support.tabular import BINARY_FORMATS, FORMAT_OF_ENDING

_OTHER_WORKBOOK_ENDINGS = (".xlsm", ".xls", ".ods")


@contextlib.contextmanager
def open_sheet(source: str, choices: Choices, listener: Listener) -> Iterator[InputSheet]:
    """The games of the file `source`, or of standard input for "-", as a stream.

    The whole file is checked first, so damage is reported before any row is given.
    """
    choices = choices.checked()
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(open_input(source, choices.encoding, bool(choices.replaced_by)))
        if choices.replaced_by and choices.move_per_row:
            raise would_lose(file.name, "row for each move")
        if choices.replaced_by == "text":
            raise would_lose(file.name, "paths, as text does not read back")
        with failing_to_read(file.name):
            sheet = _finished(*_read(file, choices, stack), file.name, choices, listener)

        def games() -> Iterator[GameRow]:
            return stack.enter_context(contextlib.closing(_streamed(sheet, file.name)))

        yield sheet._replace(games=games)


def sheet_of_table(table: RawTable, choices: Choices, listener: Listener) -> InputSheet:
    choices = choices.checked()
    return _finished(*_sheet_of(choose([table], choices), choices), table.name, choices, listener)


def sheet_of_paths(paths: Sequence[Any], choices: Choices, listener: Listener) -> InputSheet:
    """There is nothing to work out in a list, and even None keeps its row."""
    sheet = InputSheet(
        [PATH], lambda: (GameRow([p], path_text(p)) for p in paths), len(paths), 0, (0,)
    )
    return _finished(sheet, [], "the list", choices.checked(), listener)


def _read(
    file: InputFile, choices: Choices, stack: contextlib.ExitStack
) -> tuple[InputSheet, list[str]]:
    # These two are imported late: their libraries take longer to load than most files to read.
    if file.kind == "zip":
        from holdline_cli._sheets.readers.xlsx import read_xlsx

        return read_xlsx(file, choices, stack.enter_context(tempfile.TemporaryFile()))
    if file.kind == "parquet":
        from holdline_cli._sheets.readers.parquet import parquet_table

        return _sheet_of(choose([parquet_table(file)], choices), choices)
    text = TextFile(file, choices.encoding)
    # Bytes go back as they came only to CSV or TSV, and only if one encoding has read them all.
    keeps_bytes = choices.replaced_by in ("csv", "tsv") and not (
        text.is_guessed and text.encoding == "utf-8"
    )
    if choices.replaced_by and not keeps_bytes and (text.is_guessed or text.encoding[:3] != "utf"):
        raise would_lose(file.name, "encoding")
    sheet, messages = _sheet_of(_weigh_text(text, choices), choices)
    dialect = sheet.dialect._replace(encoding=text.encoding)
    return sheet._replace(dialect=dialect), [*filter(None, [text.doubt]), *messages]


def _weigh_text(file: TextFile, choices: Choices) -> Verdict:
    try:
        if is_json(file):
            return read_json(file, choices)
        return choose(delimited_tables(file, choices.delimiter), choices)
    except NoPathColumnError as error:
        is_named_binary = FORMAT_OF_ENDING.get(file.ending) in BINARY_FORMATS
        if (is_named_binary or file.ending in _OTHER_WORKBOOK_ENDINGS) and choices.column is None:
            raise FileError(
                f"{file.name} is damaged, or is not the {file.ending} file that its name says: "
                f"{SAVE_AS}"
            ) from error
        raise


def _sheet_of(verdict: Verdict, choices: Choices) -> tuple[InputSheet, list[str]]:
    table = verdict.layout.table
    if table.header is not None and choices.header_row not in (None, 1):
        raise OptionError(f"{table.name} names its columns itself, so it takes no --header-row")
    sheet, messages = verdict.read()
    if choices.replaced_by and "stray" in table.doubts:
        raise would_lose(table.name, "quotation marks, which may be stray")
    return sheet, messages


def _finished(
    sheet: InputSheet, messages: list[str], name: str, choices: Choices, listener: Listener
) -> InputSheet:
    for message in messages:
        listener.say(message)
    if choices.move_per_row:
        return joined_moves(sheet, choices, name, listener)
    check_is_no_log(sheet, choices, name, listener)
    return checked_for_gaps(checked_for_edits(sheet) if choices.column is None else sheet)


def _streamed(sheet: InputSheet, file_name: str) -> Generator[GameRow]:
    # Otherwise the writer that pulls these rows would report a failure to read as its own.
    with failing_to_read(file_name):
        yield from sheet.games()
