"""Reading CSV, TSV and files with one path on each line."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, tee

from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.dialect import Dialect, find_dialect
from holdline_cli._sheets.readers.finder import Finder, sample
from holdline_cli._sheets.readers.grid import InputSheet, from_grid
from holdline_cli._sheets.readers.input_file import empty_file
from holdline_cli._support.errors import FileError
from holdline_cli._support.sheet import Row

# A line fed in after the last. A quotation mark that is still open swallows it.
_END = "\0"
# Bare delimiters, or the fence around text that was copied from Markdown.
_NO_CONTENT = re.compile(r'[\s,;|"]*|```\w*\s*')


def read_delimited(file: TextFile, finder: Finder) -> InputSheet:
    if all(map(_NO_CONTENT.fullmatch, file.lines())):
        raise empty_file(file.name)
    # The limit is shared by the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_CELL))
    first_lines = [line for line in sample(file.lines()) if not line.startswith("```")]
    dialect = find_dialect(first_lines, finder)
    return from_grid(partial(_rows, file, dialect), finder, dialect.delimiter)


def _rows(file: TextFile, dialect: Dialect) -> Iterator[Row]:
    lines, same_lines = tee(chain(islice(file.lines(), dialect.lines_to_skip, None), [_END]))
    split = partial(
        csv.reader, delimiter=dialect.delimiter, skipinitialspace=dialect.has_spaces_before_quotes
    )
    reader = split(lines)
    line = first_line = dialect.lines_to_skip + 1
    try:
        for row in reader:
            own_lines = list(islice(same_lines, first_line + reader.line_num - line))
            if len(own_lines) > 1 and not _is_well_quoted(split(own_lines, strict=True)):
                raise FileError(
                    f"line {line:,} of {file.name} opens a quotation mark that is never closed: "
                    "close it or remove it"
                )
            if len(row) != 1 or not (row[0] == _END or _NO_CONTENT.fullmatch(row[0])):
                yield [(cell.strip() if dialect.is_padded else cell) or None for cell in row]
            line = first_line + reader.line_num
    except csv.Error as error:
        raise limits.long_cell(f"line {line:,} of {file.name}") from error


def _is_well_quoted(strict_reader: Iterable[list[str]]) -> bool:
    """A stray quotation mark swallows lines until the file ends or another cell's mark opens."""
    try:
        list(strict_reader)
    except csv.Error:
        return False
    return True
