"""Sheets to and from pandas data frames."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from holdline_cli._sheets.cells import encodable
from holdline_cli._sheets.inputs import Document, RawTable
from holdline_cli._sheets.sheet import Column, Sheet
from holdline_cli._support.errors import OptionError

_INT64_RANGE = range(-(2**63), 2**63)
_NULLABLE_DTYPES: dict[type, str] = {bool: "boolean", int: "Int64", float: "float64"}


def to_frame(sheet: Sheet) -> pd.DataFrame:
    """The sheet's rows. A column gets a dtype of its own only where that changes no cell."""
    cells = list(zip(*sheet.rows, strict=True)) or [()] * len(sheet.columns)
    frame = pd.DataFrame(dict(enumerate(map(_series, sheet.columns, cells))))
    frame.columns = pd.Index([encodable(column.name) for column in sheet.columns])
    return frame


def read_frame(frame: pd.DataFrame, converted: Callable[[Any], Any]) -> Document:
    """The frame's rows as plain Python values, with None for missing ones."""
    has_labels = any(frame.index.names) or frame.index.inferred_type != "integer"
    if has_labels and len(frame):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.columns.empty:
        raise OptionError("the data frame has no columns: it needs one of paths")
    columns = [[_plain(converted(cell)) for cell in series.tolist()] for _, series in frame.items()]
    rows = list(enumerate(zip(*columns, strict=True), start=1))
    table = RawTable("the data frame", lambda: rows, list(frame.columns), has_objects=True)
    return Document(table.name, [table])


def _series(column: Column, cells: Sequence[Any]) -> "pd.Series[Any]":
    classes = {type(cell) for cell in cells if cell is not None}
    if not classes and column.kind != "input":
        classes = {{"text": str, "float": float, "flag": bool}.get(column.kind, int)}
    series = pd.Series(list(cells), dtype=object)
    if len(classes) != 1:
        return series
    (only_class,) = classes
    if only_class is int and not all(cell is None or cell in _INT64_RANGE for cell in cells):
        return series
    if only_class in _NULLABLE_DTYPES:
        return series.astype(pd.api.types.pandas_dtype(_NULLABLE_DTYPES[only_class]))
    try:
        # Text and dates, in the dtypes that this version of pandas prefers.
        return series.infer_objects()
    except UnicodeEncodeError:
        return series


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.ndarray):
        cell = cell.tolist()
    if isinstance(cell, list):
        return [_plain(item) for item in cell]
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return None
    return cell.item() if isinstance(cell, np.number | np.bool_ | np.str_) else cell
