"""Writing rows as Parquet."""

import contextlib
import tempfile
from collections.abc import Iterable
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from holdline_cli._sheets.cells import encodable
from holdline_cli._sheets.spool import Spool
from holdline_cli._sheets.writers.parquet_types import TypeSurvey, to_array
from holdline_cli._support.tabular import Row, Sheet

_FIXED_TYPES = {"text": pa.string(), "integer": pa.int64(), "flag": pa.bool_()}
_ROW_GROUP_BYTES = 16 << 20


def write_parquet(sheet: Sheet, stream: BinaryIO) -> None:
    surveys = {
        index: TypeSurvey(when_empty=pa.int64() if column.kind == "count" else pa.string())
        for index, column in enumerate(sheet.columns)
        if column.kind not in _FIXED_TYPES
    }
    if not surveys:
        _write(stream, _schema(sheet, surveys), sheet.batches())
        return
    # A file states its types first, and the very last row can change them.
    with tempfile.TemporaryFile() as file:
        spool = Spool(file, sheet.batches())
        for step in (TypeSurvey.propose, TypeSurvey.confirm):
            for batch in spool.batches():
                for index, survey in surveys.items():
                    step(survey, [row[index] for row in batch])
        _write(stream, _schema(sheet, surveys), spool.batches())


def _schema(sheet: Sheet, surveys: dict[int, TypeSurvey]) -> Any:
    return pa.schema(
        (encodable(name), surveys[index].result() if index in surveys else _FIXED_TYPES[kind])
        for index, (name, kind, _) in enumerate(sheet.columns)
    )


def _write(stream: BinaryIO, schema: Any, row_batches: Iterable[list[Row]]) -> None:
    writer = pq.ParquetWriter(stream, schema, compression="zstd", write_page_checksum=True)
    try:
        for group in _row_groups(schema, row_batches):
            writer.write_table(pa.Table.from_batches(group))
    except BaseException:
        # Closing can fail in its turn, and would hide the cause.
        with contextlib.suppress(OSError, pa.ArrowException):
            writer.close()
        raise
    writer.close()


def _row_groups(schema: Any, row_batches: Iterable[list[Row]]) -> Iterable[list[Any]]:
    group, size = [], 0
    for batch in row_batches:
        arrays = list(map(to_array, zip(*batch, strict=True), schema.types))
        group.append(pa.RecordBatch.from_arrays(arrays, schema=schema))
        size += group[-1].nbytes
        if size >= _ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
