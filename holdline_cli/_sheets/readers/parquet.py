"""Reading rows from Parquet."""

import contextlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from holdline_cli._sheets.readers.input_file import InputFile, empty_file
from holdline_cli._sheets.readers.input_sheet import RawTable
from holdline_cli._support.errors import FileError
from holdline_cli._support.tabular import Row
from holdline_cli._support.text import printable

_BATCH_ROWS = 100  # few, as a small file may hold one huge cell many times


def parquet_table(source: InputFile) -> RawTable:
    with _opened(source) as file:
        names = file.schema_arrow.names
    if not names:
        raise empty_file(source.name)
    return RawTable.of(source.name, lambda: _rows(source), names)


@contextlib.contextmanager
def _opened(source: InputFile) -> Iterator[Any]:
    try:
        with source.rewound() as stream:
            yield pq.ParquetFile(stream, page_checksum_verification=True, pre_buffer=False)
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = printable(str(error).partition("\n")[0].rstrip(". ")[:120])
        raise FileError(
            f"{source.name} is a damaged Parquet file ({cause}): save or copy it again"
        ) from error


def _rows(source: InputFile) -> Iterator[Row]:
    with _opened(source) as file:
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            yield from zip(*map(_cells, batch.columns), strict=True)


def _cells(column: Any) -> list[Any]:
    if column.type == pa.float32():
        # By way of text, so that 0.1 does not become 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    try:
        return list(column.to_pylist())
    except (OverflowError, ValueError):
        # Python's dates stop at the year 9999, and its times at microseconds.
        return list(column.cast(pa.string()).to_pylist())
