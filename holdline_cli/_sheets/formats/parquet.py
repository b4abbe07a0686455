"""Parquet, in and out."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from holdline_cli._sheets.cells import cell_text, encodable, is_missing
from holdline_cli._sheets.formats.input_file import InputFile, damage_errors
from holdline_cli._sheets.inputs import Document, RawTable, check_room, empty_file
from holdline_cli._sheets.sheet import Row, Sheet, Spool

_COPIES = 3  # of a cell: in its page, in Arrow and in Python
_BYTES_PER_ITEM = 30  # of a list, in each copy
_MOST_ROWS_AT_ONCE = 100
_FIXED_TYPES = {
    "text": pa.string(),
    "integer": pa.int64(),
    "float": pa.float64(),
    "flag": pa.bool_(),
}
_DOES_NOT_FIT = (pa.ArrowException, ArithmeticError, TypeError, ValueError)
_MOST_NESTED_TYPES = 30
_ROW_GROUP_BYTES = 16 << 20


def read_parquet(source: InputFile) -> Document:
    def rows() -> Iterator[Row]:
        with damage_errors(source.name, "Parquet file"):
            for group in range(file.num_row_groups):
                at_once = _rows_that_fit(source, file.metadata, group)
                for batch in file.iter_batches(at_once, [group], use_threads=False):
                    yield from zip(*map(_cells, batch.columns), strict=True)

    with damage_errors(source.name, "Parquet file"):
        file = pq.ParquetFile(source.stream, page_checksum_verification=True, pre_buffer=False)
        if not (names := file.schema_arrow.names):
            raise empty_file(source.name)
    table = RawTable(source.name, lambda: enumerate(rows(), start=1), names)
    return Document(source.name, [table], footer=file.metadata.metadata)


def _rows_that_fit(source: InputFile, metadata: Any, group: int) -> int:
    """How many rows to read at once. A small file can repeat one huge value in every row."""
    rows = metadata.row_group(group)
    for_pages = 0
    for_a_row = 1
    for index, chunk in enumerate(map(rows.column, range(rows.num_columns))):
        size = chunk.total_uncompressed_size
        path = chunk.path_in_schema
        items = 1 + chunk.num_values - rows.num_rows  # in one row, at most
        for_pages += _COPIES * (size + items * _BYTES_PER_ITEM)
        check_room(for_pages, source.room, source.name)
        for_a_row += _COPIES * items * max(metadata.schema.column(index).length, 0)
        if "DELTA_BYTE_ARRAY" in chunk.encodings:
            for_a_row += _COPIES * size
        elif chunk.has_dictionary_page and chunk.physical_type == "BYTE_ARRAY" and rows.num_rows:
            coded = pq.ParquetFile(source.stream, metadata=metadata, read_dictionary=[path])
            first = next(coded.iter_batches(1, [group], [path], use_threads=False))
            for_a_row += _COPIES * items * _longest_entry(first.column(0))
    check_room(for_pages + for_a_row, source.room, source.name)
    # A quarter of what fits, as the rows before them are still held.
    return int(min(1 + (source.room - for_pages) // (4 * for_a_row), _MOST_ROWS_AT_ONCE))


def _longest_entry(array: Any) -> int:
    """The length of the longest value in any dictionary within an array."""
    if pa.types.is_dictionary(array.type):
        return int(pc.max(pc.binary_length(array.dictionary)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return max(map(_longest_entry, array.flatten()))
    return _longest_entry(array.values) if pa.types.is_nested(array.type) else 0


def _cells(column: Any) -> list[Any]:
    if column.type == pa.float32():
        # By way of text, so that 0.1 does not become 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    try:
        return list(column.to_pylist())
    except (OverflowError, ValueError):
        # Python's dates stop at the year 9999, and its times at microseconds.
        return list(column.cast(pa.string()).to_pylist())


def write_parquet(sheet: Sheet, stream: BinaryIO) -> None:
    """Write in two passes, as a file states its types first, and the last row can change them."""
    batches = Spool(0)
    kinds = [_FIXED_TYPES.get(each.kind, pa.null()) for each in sheet.columns]
    free = [index for index, kind in enumerate(kinds) if kind == pa.null()]
    for rows in sheet.batches():
        batches.add(columns := list(zip(*rows, strict=True)))
        for index in free:
            kinds[index] = _widened(kinds[index], columns[index])
    for index in [index for index in free if kinds[index] == pa.null()]:
        kinds[index] = pa.int64() if sheet.columns[index].kind == "count" else pa.string()
    for columns in batches:
        for index in [index for index in free if not _holds(kinds[index], columns[index])]:
            kinds[index] = pa.string()
    schema = pa.schema(zip([encodable(each.name) for each in sheet.columns], kinds, strict=True))
    group: list[Any] = []
    with pq.ParquetWriter(stream, schema, compression="zstd", write_page_checksum=True) as writer:
        for number, columns in enumerate(batches, start=1):
            group.append(pa.record_batch(list(map(_array, columns, kinds)), schema=schema))
            if number == batches.length or sum(each.nbytes for each in group) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group.clear()


def _widened(kind: Any, cells: Sequence[Any]) -> Any:
    """A type that may hold these cells too. Text is the last resort."""
    classes = set(map(type, cells)) - {type(None)}
    own = pa.float64() if float in classes and classes <= {int, float, Decimal} else None
    if classes == {int} and any(cell and cell.bit_length() > 63 for cell in cells):
        own = pa.decimal128(38, 0)
    try:
        schemas = [pa.schema({"": each}) for each in (kind, own or pa.array(cells).type)]
        kind = pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except _DOES_NOT_FIT:
        return pa.string()
    # Parquet has no empty structs, and readers refuse very deep types.
    is_storable = "struct<>" not in str(kind) and str(kind).count("<") <= _MOST_NESTED_TYPES
    return kind if is_storable else pa.string()


def _array(cells: Sequence[Any], kind: Any) -> Any:
    if kind == pa.string():
        cells = [None if is_missing(cell) else encodable(cell_text(cell)) for cell in cells]
    elif kind == pa.float64():
        cells = [None if cell is None else float(cell) for cell in cells]
    return pa.array(cells, kind)


def _holds(kind: Any, cells: Sequence[Any]) -> bool:
    try:
        return kind == pa.string() or all(map(_is_same, cells, _array(cells, kind).to_pylist()))
    except _DOES_NOT_FIT:
        return False


def _is_same(cell: Any, stored: Any) -> bool:
    if isinstance(cell, Decimal) and isinstance(stored, float):
        return cell == Decimal(repr(stored))
    return bool(cell == stored) or (is_missing(cell) and is_missing(stored))
