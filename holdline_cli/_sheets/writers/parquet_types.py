"""The Parquet type that holds every cell of a column without loss. Text is the last resort."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from holdline_cli._sheets.cells import cell_text, encodable, is_missing

_DOES_NOT_FIT = (pa.ArrowException, ArithmeticError, TypeError, ValueError)
_WIDE_INTEGER = pa.decimal128(38, 0)
_MOST_NESTED_TYPES = 30


class TypeSurvey:
    """Sees a column twice, in batches: first to propose types, then to try them on each cell."""

    def __init__(self, when_empty: Any) -> None:
        self._when_empty = when_empty
        self._classes: set[type] = set()
        self._inferred = pa.null()  # None once Arrow has failed to find a common type.
        self._refuted: set[Any] = set()

    def propose(self, cells: Sequence[Any]) -> None:
        self._classes.update(type(cell) for cell in cells if cell is not None)
        if self._inferred is None:
            return
        try:
            schemas = [pa.schema({"": kind}) for kind in (self._inferred, pa.array(cells).type)]
            self._inferred = pa.unify_schemas(schemas, promote_options="permissive").types[0]
        except _DOES_NOT_FIT:
            self._inferred = None

    def confirm(self, cells: Sequence[Any]) -> None:
        self._refuted.update([kind for kind in self._candidates() if not _holds(kind, cells)])

    def result(self) -> Any:
        if not self._classes:
            return self._when_empty
        return next(iter(self._candidates()), pa.string())

    def _candidates(self) -> list[Any]:
        if self._classes <= {str} or (bool in self._classes and len(self._classes) > 1):
            kinds = []
        elif self._classes == {int}:
            kinds = [pa.int64(), _WIDE_INTEGER]
        elif float in self._classes:
            kinds = [pa.float64()] if self._classes <= {int, float, Decimal} else []
        else:
            kinds = [self._inferred] if _is_storable(self._inferred) else []
        return [kind for kind in kinds if kind not in self._refuted]


def to_array(cells: Sequence[Any], kind: Any) -> Any:
    if kind == pa.string():
        cells = [None if is_missing(cell) else encodable(cell_text(cell)) for cell in cells]
    elif kind == pa.float64():
        cells = [None if cell is None else float(cell) for cell in cells]
    return pa.array(cells, kind)


def _is_storable(kind: Any) -> bool:
    # Parquet has no empty structs, and readers refuse very deep types.
    name = str(kind)
    return kind is not None and "struct<>" not in name and name.count("<") <= _MOST_NESTED_TYPES


def _holds(kind: Any, cells: Sequence[Any]) -> bool:
    try:
        return all(map(_is_same, cells, to_array(cells, kind).to_pylist()))
    except _DOES_NOT_FIT:
        return False


def _is_same(cell: Any, stored: Any) -> bool:
    if isinstance(cell, Decimal) and isinstance(stored, float):
        return cell == Decimal(repr(stored))
    return bool(cell == stored) or (is_missing(cell) and is_missing(stored))
