"""The Parquet file under both tables and proofs: versioned, checksummed and written atomically.

Parquet's own checksums cover the pages only. Ours cover the metadata and the decoded values, so
that no damage to a header or to the footer can change an answer either.
"""

import bisect
import contextlib
import json
import math
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array
from holdline_cli._support.errors import FileError
from holdline_cli._support.files import is_parquet, reason, replacing

_PREFIX = "holdline."
_READ_WHOLE_BELOW = 10**6  # bytes
_LONGEST_FACT = 2 * 10**6  # bytes. Those of the largest table have about a tenth of that
_REMEDY = "make it again with `holdline solve` or `holdline prove`"

Numbers = Mapping[str, Array]
Texts = Mapping[str, Sequence[str | None]]


class Writer:
    """Takes the rows a block at a time. Each block is one row group."""

    def __init__(self, parquet: pq.ParquetWriter) -> None:
        self.facts: dict[str, object] = {}
        self.blocks: list[tuple[int, int]] = []
        self._parquet = parquet

    def add(self, numbers: Numbers, texts: Texts | None = None) -> None:
        columns = {name: _number_array(values) for name, values in numbers.items()}
        columns |= {name: _text_array(values) for name, values in (texts or {}).items()}
        schema = self._parquet.schema
        table = pa.Table.from_arrays([columns[name] for name in schema.names], schema=schema)
        self._parquet.write_table(table)
        self.blocks.append((len(table), _checksum(numbers)))


@contextlib.contextmanager
def writing(
    path: Path, kind: str, version: int, variant: Variant, columns: Mapping[str, str]
) -> Iterator[Writer]:
    """Write a file with these column names and types, whole or not at all."""
    schema = pa.schema([(name, pa.type_for_alias(alias)) for name, alias in columns.items()])
    with (
        replacing(path) as stream,
        pq.ParquetWriter(
            stream,
            schema,
            compression="zstd",
            compression_level=1,
            use_dictionary=[name for name, alias in columns.items() if alias != "int64"],
            write_page_checksum=True,
            write_statistics=False,
            store_schema=False,
        ) as parquet,
    ):
        writer = Writer(parquet)
        yield writer
        header = {
            "kind": kind,
            "format_version": version,
            "size": variant.size,
            "rules": variant.rules,
            "max_length": variant.max_length,
            "columns": list(columns),
        }
        facts = {
            name: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
            for name, value in (header | writer.facts | {"blocks": writer.blocks}).items()
        }
        facts["checksum"] = _facts_checksum(facts)
        parquet.add_key_value_metadata({_PREFIX + name: text for name, text in facts.items()})


class Container:
    """An open file. Call `check_metadata` before reading; blocks are checked as they are read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._parquet: Any = self._open()
        with self.reading():
            self._facts = facts_in(self._parquet.metadata.metadata)
            if not self._facts:
                raise self._foreign("it is a Parquet file without Holdline's metadata")
            self.kind = self._facts.get("kind", "")
            version = self._facts.get("format_version", "")
            self.version = int(version) if version.isdecimal() else 0

    def check_metadata(self) -> None:
        with self.reading():
            if self._facts.pop("checksum", None) != _facts_checksum(self._facts):
                raise self.damaged("its metadata fails its checksum")
            limit = self.fact("max_length", lambda limit: limit is None or is_within(limit, 1))
            self.variant = Variant.parse(self._text("size"), self._text("rules"), limit)
            self.columns = self.fact("columns", lambda names: isinstance(names, list))
            self._blocks = self.fact("blocks", lambda all_: all(is_within(n, 1) for n, _ in all_))
            self.block_starts = [0, *accumulate(length for length, _ in self._blocks)]
            self.rows = self.block_starts[-1]
            self._group_starts = self._checked_layout()
            self.size = self.path.stat().st_size
            self._whole = None
            if self.size < _READ_WHOLE_BELOW:
                self._whole = self._parquet.read(use_threads=False)
                self.close()

    def fact(self, name: str, is_possible: Callable[[Any], bool]) -> Any:
        """A value of the metadata, if it is possible. A right checksum does not show that."""
        with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError):
            if is_possible(value := json.loads(self._text(name))):
                return value
        raise self.damaged(f"its metadata has an impossible `{name}`")

    def check_columns(self, *expected: list[str]) -> None:
        if self.columns not in expected:
            raise self.damaged(f"its columns are not those of a {self.kind} for {self.variant}")

    def close(self) -> None:
        """Let go of the file, which Windows cannot replace while it is open, until it is read."""
        with self._lock:
            if self._parquet:
                self._parquet.close(force=True)
            self._parquet = None

    @property
    def block_count(self) -> int:
        return len(self._blocks)

    def numbers(self, block: int, types: Mapping[str, str]) -> dict[str, Array]:
        """All the columns of numbers of one block."""
        with self.reading():
            rows = self._read(block, list(types))
            numbers = {name: _to_numpy(rows[name], alias) for name, alias in types.items()}
        if _checksum(numbers) != self._blocks[block][1]:
            first, end = self.block_starts[block : block + 2]
            raise self.damaged(f"rows {first + 1:,} to {end:,} fail their checksum")
        return numbers

    def texts(self, block: int, names: Sequence[str]) -> dict[str, list[str | None]]:
        with self.reading():
            rows = self._read(block, list(names))
            texts = {name: rows[name].to_pylist() for name in names}
        if any({*map(type, cells)} - {str, type(None)} for cells in texts.values()):
            raise self.damaged("a column of text holds something else")
        return texts

    @contextlib.contextmanager
    def reading(self, cause: str = "") -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            raise self.damaged(cause or f"it cannot be read ({str(error).strip()})") from error

    def damaged(self, cause: str) -> FileError:
        return FileError(f"{self.path} is damaged: {cause}. Delete it and {_REMEDY}")

    def failed(self, cause: str) -> FileError:
        """An error in logic, in a file that is whole."""
        return FileError(f"{self.path} fails its check: {cause}. Delete it and {_REMEDY}")

    def too_new(self, newest: int) -> FileError:
        return FileError(
            f"{self.path} is newer than this program: found format version {self.version}, "
            f"expected {newest}. Upgrade holdline, or {_REMEDY}"
        )

    def _foreign(self, cause: str) -> FileError:
        return FileError(
            f"{self.path} is not a Holdline table or proof: {cause}. Name another, or {_REMEDY}"
        )

    def _open(self) -> pq.ParquetFile:
        try:
            if not is_parquet(self.path):
                raise self._foreign("it is not a Parquet file, or is damaged")
        except OSError as error:
            raise FileError(f"cannot read {self.path}: {reason(error)}") from error
        with self.reading("it is cut short, or its footer cannot be read"):
            return pq.ParquetFile(
                pa.OSFile(bytes(self.path)),
                page_checksum_verification=True,
                pre_buffer=False,
                thrift_string_size_limit=_LONGEST_FACT,
            )

    def _text(self, name: str) -> str:
        if name not in self._facts:
            raise self.damaged(f"its metadata has no `{name}`")
        return self._facts[name]

    def _checked_layout(self) -> list[int]:
        """Where each row group starts. Another program may have copied the rows into new ones."""
        metadata = self._parquet.metadata
        if metadata.num_rows != self.rows:
            raise self.damaged(f"found {metadata.num_rows:,} rows, expected {self.rows:,}")
        if (names := self._parquet.schema_arrow.names) != self.columns:
            raise self.damaged(f"found the columns {names}, expected {self.columns}")
        groups = range(metadata.num_row_groups)
        return [0, *accumulate(metadata.row_group(group).num_rows for group in groups)]

    def _read(self, block: int, names: list[str]) -> pa.Table:
        first, end = self.block_starts[block : block + 2]
        if self._whole is not None:
            return self._whole.slice(first, end - first)
        low = bisect.bisect_right(self._group_starts, first) - 1
        groups = range(low, bisect.bisect_left(self._group_starts, end))
        with self._lock:
            self._parquet = self._parquet or self._open()
            rows = self._parquet.read_row_groups(groups, names, use_threads=False)
        return rows.slice(first - self._group_starts[low], end - first)


def facts_in(footer: Mapping[bytes, bytes] | None) -> dict[str, str]:
    """Our own keys and values, among those of a Parquet file. A checksum finds any damage."""
    return {
        name.decode(errors="replace").removeprefix(_PREFIX): text.decode(errors="replace")
        for name, text in (footer or {}).items()
        if name.startswith(_PREFIX.encode())
    }


def is_within(value: object, least: int, most: float = math.inf) -> bool:
    """Whether a value from JSON is a whole number in a range."""
    return type(value) is int and least <= value <= most


def _checksum(numbers: Numbers) -> int:
    checksum = 0
    for name in sorted(numbers):
        checksum = zlib.crc32(np.ascontiguousarray(numbers[name]).data, checksum)
    return checksum


def _facts_checksum(facts: Mapping[str, str]) -> str:
    return str(zlib.crc32("".join(f"{name}={facts[name]}\n" for name in sorted(facts)).encode()))


# These three work on buffers, as pyarrow's own conversions import pandas, which is slow to load.


def _to_numpy(column: pa.ChunkedArray, alias: str) -> Array:
    if column.type != pa.type_for_alias(alias) or column.null_count:
        raise ValueError(f"a column is not of {alias} values throughout")
    size = np.dtype(alias).itemsize
    parts = [
        np.frombuffer(chunk.buffers()[1], alias, len(chunk), size * chunk.offset)
        for chunk in column.chunks
    ]
    return np.concatenate(parts)


def _number_array(values: Array) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.type_for_alias(values.dtype.name), len(values), buffers)


def _text_array(values: Sequence[Any]) -> pa.Array:
    """An array of ASCII texts and Nones."""
    present = np.packbits([value is not None for value in values], bitorder="little")
    offsets = np.cumsum([0, *(len(value or "") for value in values)], dtype=np.int32)
    letters = "".join(filter(None, values)).encode("ascii")
    buffers = [pa.py_buffer(buffer) for buffer in (present, offsets, letters)]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)
