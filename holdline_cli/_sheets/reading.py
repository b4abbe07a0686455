"""Opening a user's file of paths, whatever its format."""

import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator

from holdline_cli._sheets.cells import path_text
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.delimited import read_delimited
from holdline_cli._sheets.readers.json_layout import is_json
from holdline_cli._sheets.readers.json_rows import read_json
from holdline_cli._sheets.readers.path_column import NoPathColumnError
from holdline_cli._sheets.readers.search import Search
from holdline_cli._sheets.readers.signatures import SAVE_AS
from holdline_cli._sheets.readers.source import Source, failing_to_read, open_source
from holdline_cli._sheets.readers.tables import InputSheet
from holdline_cli._support.errors import FileError
from holdline_cli._support.sheet import Row

__all__ = ["InputSheet", "open_sheet", "path_text"]

_BINARY_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet")


@contextlib.contextmanager
def open_sheet(
    source: str, column: str | None, is_path: Callable[[str], bool], will_be_replaced: bool = False
) -> Iterator[InputSheet]:
    """The rows of the file `source`, or of standard input for "-", as a stream.

    `column` names or numbers the column of paths. Without it, that is found by its name or with
    `is_path`. The whole file is checked first, so damage is reported before any row is given.
    """
    with contextlib.ExitStack() as stack:
        opened = stack.enter_context(open_source(source))
        with failing_to_read(opened.name):
            sheet, path_index = _read(
                opened, Search(opened.name, column, is_path, will_be_replaced), stack
            )
        rows = stack.enter_context(contextlib.closing(_streamed(sheet.rows, opened.name)))
        yield InputSheet(sheet._replace(rows=rows), path_index)


def _read(source: Source, search: Search, stack: contextlib.ExitStack) -> InputSheet:
    # These two are imported late: their libraries take longer to load than most files to read.
    if source.container == "zip":
        from holdline_cli._sheets.readers.xlsx import read_xlsx

        return read_xlsx(source, search, stack)
    if source.container == "parquet":
        from holdline_cli._sheets.readers.parquet import read_parquet

        return read_parquet(source, search)
    return _read_text(TextFile(source), search)


def _read_text(file: TextFile, search: Search) -> InputSheet:
    try:
        return read_json(file, search) if is_json(file, search) else read_delimited(file, search)
    except NoPathColumnError as error:
        if file.ending in _BINARY_ENDINGS and search.column is None:
            raise FileError(
                f"{file.name} is damaged, or is not the {file.ending} file that its name says: "
                f"{SAVE_AS}"
            ) from error
        raise


def _streamed(rows: Iterable[Row], file_name: str) -> Generator[Row]:
    # Otherwise the writer that pulls these rows would report a failure to read as its own.
    with failing_to_read(file_name):
        yield from rows
