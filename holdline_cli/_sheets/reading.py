"""Opening a user's file of paths, whatever its format."""

import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator

from holdline_cli._game.notation import Dot
from holdline_cli._game.parsing import parse_path
from holdline_cli._sheets.cells import path_text
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.delimited import read_delimited
from holdline_cli._sheets.readers.finder import PATH, Finder
from holdline_cli._sheets.readers.grid import InputSheet
from holdline_cli._sheets.readers.input_file import SAVE_AS, InputFile, failing_to_read, open_input
from holdline_cli._sheets.readers.json_layout import is_json
from holdline_cli._sheets.readers.json_rows import read_json
from holdline_cli._sheets.readers.path_column import NoPathColumnError
from holdline_cli._support.errors import FileError, UnreadablePathError
from holdline_cli._support.listener import Listener
from holdline_cli._support.sheet import BINARY_FORMATS, FORMAT_OF_ENDING, Row
from holdline_cli._support.text import quoted

_OTHER_WORKBOOK_ENDINGS = (".xlsm", ".xls", ".ods")


@contextlib.contextmanager
def open_sheet(
    source: str, column: str | None, listener: Listener, will_be_replaced: bool = False
) -> Iterator[InputSheet]:
    """The rows of the file `source`, or of standard input for "-", as a stream.

    `column` names or numbers the column of paths. Without it, that is found by its name or its
    cells. The whole file is checked first, so damage is reported before any row is given.
    """
    with contextlib.ExitStack() as stack:
        opened = stack.enter_context(open_input(source, will_be_replaced))
        with failing_to_read(opened.name):
            sheet, path_index = _read(
                opened, Finder(opened.name, column, will_be_replaced), stack, listener
            )
        rows = stack.enter_context(contextlib.closing(_streamed(sheet.rows, opened.name)))
        yield InputSheet(sheet._replace(rows=rows), path_index)


def _read(
    source: InputFile, finder: Finder, stack: contextlib.ExitStack, listener: Listener
) -> InputSheet:
    # These two are imported late: their libraries take longer to load than most files to read.
    if source.kind == "zip":
        from holdline_cli._sheets.readers.xlsx import read_xlsx

        return read_xlsx(source, finder, stack, listener)
    if source.kind == "parquet":
        from holdline_cli._sheets.readers.parquet import read_parquet

        return read_parquet(source, finder)
    return _read_text(TextFile(source), finder)


def _read_text(file: TextFile, finder: Finder) -> InputSheet:
    try:
        return read_json(file, finder) if is_json(file, finder) else read_delimited(file, finder)
    except NoPathColumnError as error:
        is_named_binary = FORMAT_OF_ENDING.get(file.ending) in BINARY_FORMATS
        if (is_named_binary or file.ending in _OTHER_WORKBOOK_ENDINGS) and finder.column is None:
            raise FileError(
                f"{file.name} is damaged, or is not the {file.ending} file that its name says: "
                f"{SAVE_AS}"
            ) from error
        raise


def _streamed(rows: Iterable[Row], file_name: str) -> Generator[Row]:
    # Otherwise the writer that pulls these rows would report a failure to read as its own.
    with failing_to_read(file_name):
        yield from rows


def path_reader(given: InputSheet, column: str | None) -> Callable[[Row], str]:
    """In an answered sheet, `path` is a copy of an earlier column, and either may be edited."""
    names, own = [each.name for each in given.sheet.columns], given.path_index
    is_answered = column is None and names[own] == PATH and "error" in names[own:]

    def read(row: Row) -> str:
        text = path_text(row[own])
        for earlier in range(own if is_answered else 0):
            if (lines := _lines_in(path_text(row[earlier]))) and lines != _lines_in(text):
                raise UnreadablePathError(
                    f"the columns {quoted(names[earlier])} and 'path' hold different paths: "
                    "choose one with --column"
                )
        return text

    return read


def _lines_in(text: str) -> list[set[Dot]]:
    try:
        return [set(line) for line in parse_path(text).moves]
    except UnreadablePathError:
        return []
