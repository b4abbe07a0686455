"""Small files that unpack to far more are refused before the memory is spent."""

import io
import json
import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from running import error, rows, run
from workbooks import with_xml, workbook_made_by

from holdline_cli import FileError, HoldlineError, LimitError
from holdline_cli._sheets.inputs import ReadOptions
from holdline_cli._sheets.load import read_sheet
from holdline_cli._support.listener import Listener

ROOM = 50 * 10**6
# An emoji makes each letter of its text take four bytes.
WIDE_ROW = ",".join(["x" * 989_999 + "\U0001f600"] * 10)
TALL_ROW = ",".join(['"' + ("x" * 9000 + "\U0001f600\n") * 100 + '"'] * 10)


def parquet(remarks):
    table = pa.table({"path": ["a1-d4"] * len(remarks), "remark": remarks})
    options = {"store_schema": False, "dictionary_pagesize_limit": 10**8}
    pq.write_table(table, stream := io.BytesIO(), compression="zstd", **options)
    return stream.getvalue()


def repeated(length, times):
    return pa.DictionaryArray.from_arrays(np.zeros(times, np.int32), ["x" * length])


def one_list(items):
    return pa.ListArray.from_arrays([0, len(items)], items)


def shared_strings(xml):
    return with_xml(xml, "xl/sharedStrings.xml", "</sst>")


FILES = {
    "empty cells": ("more columns", lambda: with_xml("<c/>" * 10**7)),
    "huge cell": ("cell or a row", lambda: with_xml(f"<c><v>{'1' * 10**8}</v></c>")),
    "huge shared text": ("cell or a row", lambda: shared_strings(f"<si>{'x' * 10**8}</si>")),
    "shared texts": ("--memory", lambda: shared_strings(f"<si><t>{'x' * 10**5}</t></si>" * 900)),
    "rows": ("more rows", lambda: with_xml('<row r="1048577"/>', before="</sheetData>")),
    "repeated cell": ("cell longer", lambda: parquet(repeated(2 * 10**6, 100))),
    "repeated item": ("--memory", lambda: parquet(one_list(repeated(10**5, 10**4)))),
    "long list": ("--memory", lambda: parquet(one_list(np.zeros(10**7, np.int8)))),
    "json": ("JSON Lines", lambda: json.dumps([{"path": "a1-d4", "x": [{}] * 10**6}]).encode()),
    "json lines": ("--memory", lambda: b'{"path": "a1-d4"}\n[' + b"{}," * 10**6 + b"]"),
    "wide row": ("--memory", lambda: f"path,{WIDE_ROW}\na1-d4,{WIDE_ROW}\n".encode()),
    "row of many lines": ("--memory", lambda: f"path\na1-d4,{TALL_ROW}\n".encode()),
    "commas": ("more columns", lambda: b'name,path\n"Ann",a1-d4' + b",ab" * 10**6),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_refused_within_its_room(tmp_path, name):
    cause, make = FILES[name]
    (file := tmp_path / "games").write_bytes(make())
    tracemalloc.start()
    try:
        with pytest.raises(HoldlineError, match=cause):
            read_sheet(str(file), ReadOptions(), ROOM, Listener())
        assert tracemalloc.get_traced_memory()[1] < 1.3 * ROOM
    finally:
        tracemalloc.stop()


def test_a_large_group_of_ordinary_rows_is_read(tmp_path):
    (file := tmp_path / "games").write_bytes(parquet([f"{n:1000}" for n in range(7000)]))
    assert read_sheet(str(file), ReadOptions(), ROOM // 2, Listener()).length == 7000


def test_json_past_its_limit_points_to_json_lines(tmp_path, monkeypatch):
    games, file = [{"path": "a1-d4"}] * 5000, tmp_path / "games"
    file.write_text(json.dumps(games))
    with pytest.raises(LimitError, match=r"--memory.*JSON Lines"):
        read_sheet(str(file), ReadOptions(), 10**6, Listener())
    monkeypatch.setattr("holdline_cli._sheets.formats.json_values.LARGEST_JSON", 1000)
    with pytest.raises(FileError, match=r"limit of 1 kB.*JSON Lines"):
        read_sheet(str(file), ReadOptions(), ROOM, Listener())
    file.write_text("\n".join(map(json.dumps, games)))
    assert read_sheet(str(file), ReadOptions(), 10**6, Listener()).length == 5000


@pytest.mark.parametrize("failure", [pa.ArrowMemoryError("full"), OSError("std::bad_alloc")])
def test_running_out_of_memory_is_not_called_damage(tmp_path, monkeypatch, failure):
    def fail(*arguments, **options):
        raise failure

    (file := tmp_path / "games.parquet").write_bytes(parquet(["good"]))
    monkeypatch.setattr(pq.ParquetFile, "iter_batches", fail)
    assert "ran out of memory" in error("outcome", "--input", file, status=3)


def test_the_moves_of_many_boards_are_not_all_held_at_once(tmp_path):
    boards = ("".join(".o"[dot == hole] for dot in range(121)) for hole in range(60))
    diagrams = ("/".join(board[y : y + 11] for y in range(0, 121, 11)) for board in boards)
    (file := tmp_path / "boards.csv").write_text("\n".join(["diagram", *diagrams]))
    run("outcome", "--input", "-", input="a1-d4")  # so that the libraries are loaded already
    tracemalloc.start()
    try:
        run("moves", "--legal", "--input", file, "-o", tmp_path / "moves.csv")
        assert tracemalloc.get_traced_memory()[1] < 20e6  # and the rows are 30 MB
    finally:
        tracemalloc.stop()


def test_thousands_of_long_merges_are_read():
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["path", *["a1-d4"] * 3000])
        sheet.merge += [[1, column, 3000, column] for column in range(1, 3001)]

    found = rows("outcome", "--input", "-", input=workbook_made_by(fill))
    assert [each["moves_left"] for each in found] == [5] * 3000


@pytest.mark.parametrize("piece", ["{", "a1(", '[a "', '[a "x"] '])
def test_a_long_run_of_brackets_is_a_bad_path(piece):
    path = piece * (9990 // len(piece)) + "§"
    (found,) = rows("outcome", "--input", "-", input=json.dumps([{"path": path}]), status=1)
    assert found["error"].startswith("cannot read the path")
