"""Each format holds every cell, opens cleanly, and never half replaces a file."""

import codecs
import csv
import datetime
import io
import json
import random
import subprocess
import sys
import tempfile
import tracemalloc
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from holdline_cli._sheets.formats import xlsx_writer
from holdline_cli._sheets.inputs import ReadOptions
from holdline_cli._sheets.load import read_sheet
from holdline_cli._sheets.save import choose_format, write_sheet
from holdline_cli._sheets.sheet import FORMATS, Column, Sheet
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.listener import Listener

COLUMNS = [Column("path"), Column("moves_left", "integer")]
ROWS = [("a1-d4", 9), ("a1-d4 d4-d2", None), (None, 10)]
FORMULAS = ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1", "{=1}", "https://example.com/"]


def users(cells, name="cell"):
    return Sheet([Column(name, "input")], ((cell,) for cell in cells))


@pytest.fixture
def write(tmp_path):
    def write(sheet, format):
        write_sheet(sheet._replace(rows=iter(sheet.rows)), format, tmp_path / f"out.{format}")
        return tmp_path / f"out.{format}"

    return write


def csv_rows(file, delimiter=","):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, delimiter=delimiter))


def run_python(code, **streams):
    prelude = (
        "import sys\n"
        "from holdline_cli._sheets.save import write_sheet\n"
        "from holdline_cli._sheets.sheet import Column, Sheet\n"
        "sheet = Sheet([Column('path', 'input')], [('a1-d4',)])\n"
    )
    command = [sys.executable, "-c", prelude + code]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **streams)


@pytest.mark.parametrize(
    ("requested", "output", "on_terminal", "chosen"),
    [
        (None, None, True, "text"),
        (None, None, False, "csv"),
        ("json", None, True, "json"),
        ("parquet", None, False, "parquet"),
        (None, Path("a.XLSX"), True, "xlsx"),
        ("tsv", Path("a.tsv"), True, "tsv"),
        ("jsonl", Path("a.log"), True, "jsonl"),
    ],
)
def test_choosing_a_format(monkeypatch, requested, output, on_terminal, chosen):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    assert choose_format(requested, output) == chosen


@pytest.mark.parametrize(
    ("requested", "output", "cause"),
    [
        ("json", Path("a.csv"), "conflicts"),
        (None, Path("a.xls"), "names no format"),
        ("xlsx", None, "terminal"),
    ],
)
def test_a_format_that_cannot_be_chosen(monkeypatch, requested, output, cause):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with pytest.raises(OptionError, match=cause):
        choose_format(requested, output)


@pytest.mark.parametrize(
    ("format", "rows", "expected"),
    [
        ("csv", ROWS, "path,moves_left\na1-d4,9\na1-d4 d4-d2,\n,10\n"),
        ("tsv", ROWS, "path\tmoves_left\na1-d4\t9\na1-d4 d4-d2\t\n\t10\n"),
        ("text", ROWS, f"path         moves_left\na1-d4{9:18}\na1-d4 d4-d2\n{10:23}\n"),
        ("text", ROWS[:1], "path: a1-d4\nmoves_left: 9\n"),
        ("json", ROWS[:1], '[\n  {"path": "a1-d4", "moves_left": 9}\n]\n'),
        ("jsonl", ROWS[2:], '{"path": null, "moves_left": 10}\n'),
        ("csv", [], "path,moves_left\n"),
        ("text", [], "path  moves_left\n"),
        ("json", [], "[]\n"),
        ("jsonl", [], ""),
    ],
)
def test_a_file_and_standard_output_get_the_same_text(write, capsysbinary, format, rows, expected):
    write_sheet(Sheet(COLUMNS, iter(rows)), format, None)
    assert capsysbinary.readouterr().out == expected.encode()
    assert write(Sheet(COLUMNS, rows), format).read_bytes() == expected.encode()


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_any_text_survives_quoting(write, format, delimiter):
    rng = random.Random(1)
    cells = ["", *("x" + "".join(rng.choices(',"\t\r\n é', k=3)) for _ in range(2500))]
    assert csv_rows(write(users(cells), format), delimiter)[1:] == [[cell] for cell in cells]


def test_formulas_stay_text_in_csv(write):
    rows = csv_rows(write(users([*FORMULAS[:6], "-5", -5, "-1.5e3", "007"], "=name"), "csv"))
    expected = ["'=name", *(f"'{cell}" for cell in FORMULAS[:6]), "-5", "-5", "-1.5e3", "007"]
    assert [cell for (cell,) in rows] == expected


def test_only_a_file_gets_a_mark_for_excel_however_late_it_needs_one(write, capsysbinary):
    cells = ["x" * 500] * 3000 + ["Zoë"] + ["y"] * 3000
    write_sheet(users(cells), "csv", None)
    piped = capsysbinary.readouterr().out
    assert piped == "\n".join(["cell", *cells, ""]).encode()
    assert write(users(cells), "csv").read_bytes() == codecs.BOM_UTF8 + piped


def test_json_is_valid_and_keeps_every_digit(write):
    cells = [float("nan"), [float("inf")], Decimal("0.12345678901234567890"), 10**30, "\ud800"]
    text = write(users([*cells, datetime.date(2024, 1, 5)]), "json").read_text("utf-8")
    rows = json.loads(text, parse_float=Decimal, parse_constant=pytest.fail)
    assert [row["cell"] for row in rows] == [None, ["inf"], *cells[2:], "2024-01-05"]


def test_text_on_an_ascii_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    write_sheet(users(["Zoë\x1b[2J\n"]), "text", None)
    assert sys.stdout.buffer.getvalue() == b"cell: Zo\\xeb\\x1b[2J\\n\n"


def test_a_workbook_is_ready_to_use(write):
    worksheet = openpyxl.load_workbook(write(Sheet(COLUMNS, ROWS), "xlsx")).active
    assert list(worksheet.values) == [("path", "moves_left"), *ROWS]
    assert (worksheet.freeze_panes, worksheet.auto_filter.ref) == ("A2", "A1:B4")
    assert worksheet.column_dimensions["A"].width > len("a1-d4 d4-d2")


def test_workbook_cells_are_exact_and_never_run(write):
    kept = [*FORMULAS[:5], *FORMULAS[6:], "<r>&</r>", "007", -5, 0.1 + 0.2, True, 10**15 - 1]
    kept += [datetime.datetime(2024, 1, 5, 9, 30), datetime.time(9, 30), datetime.timedelta(2, 60)]
    as_text = [10**15 + 1, Decimal("0.1234567890123456789"), datetime.date(1850, 1, 1), [1]]
    worksheet = openpyxl.load_workbook(write(users(kept + as_text, "=name"), "xlsx")).active
    assert [cell.value for cell in worksheet["A"]] == ["=name", *kept, *map(str, as_text)]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in worksheet["A"])


@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (6, [3, 3]), (7, [3, 3, 1])])
def test_rows_go_on_to_further_worksheets(write, monkeypatch, count, sizes):
    monkeypatch.setattr(xlsx_writer, "ROWS_PER_WORKSHEET", 3)
    pages = [
        list(page.values) for page in openpyxl.load_workbook(write(users(range(count)), "xlsx"))
    ]
    assert [(page[0], len(page) - 1) for page in pages] == [(("cell",), size) for size in sizes]
    assert [cell for page in pages for (cell,) in page[1:]] == list(range(count))


def test_a_workbook_spells_out_what_xml_cannot_hold(write):
    cells = [" x ", "a\x01\r\nb", "_x000D_", "\uffff", "<&>"]
    file = write(
        Sheet([Column("note", "input"), Column("path")], [(c, "a1-d4") for c in cells]), "xlsx"
    )
    sheet = read_sheet(str(file), ReadOptions(), 10**9, Listener())
    assert [game.cells[0] for game in sheet.games()] == cells
    assert openpyxl.load_workbook(file, read_only=True).active.calculate_dimension() == "A1:B6"


def test_a_workbook_is_written_in_constant_memory(write, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "_ROWS_FITTED", 100)

    def peak_memory(count):
        rows = ((f"game {number} " * 9, "blunder") for number in range(count))
        tracemalloc.start()
        try:
            write(Sheet([Column("note"), Column("verdict", marked="blunder")], rows), "xlsx")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_memory(6000) < 1.3 * peak_memory(1500)


def test_a_cell_too_long_for_excel_is_refused(write):
    with pytest.raises(FileError, match="row 3 of column 'cell' has 32,768 characters"):
        write(users(["x" * 32_767, "x" * 32_768]), "xlsx")


def test_parquet_opens_in_other_tools(write):
    columns = [*COLUMNS, Column("small", "count"), Column("large", "count")]
    rows = [("a1-d4", None, 1, 10**38 - 1), (None, 3, None, 2)]
    file = write(Sheet(columns, rows), "parquet")
    assert pq.read_schema(file).types == [pa.string(), pa.int64(), pa.int64(), pa.decimal128(38, 0)]
    assert polars.read_parquet(file).rows() == duckdb.read_parquet(str(file)).fetchall() == rows


def test_parquet_pages_have_checksums(write):
    file = write(Sheet(COLUMNS, ROWS), "parquet")
    file.write_bytes(file.read_bytes().replace(b"d4-d2", b"d4-d3", 1))
    with pytest.raises(OSError, match="checksum"):
        pq.read_table(file, page_checksum_verification=True)


@pytest.mark.parametrize(
    ("early", "late", "stored"),
    [
        (None, 7, [None, 7]),
        (1, 0.5, [1.0, 0.5]),
        (1, 10**20, [Decimal(1), Decimal(10**20)]),
        (0.5, Decimal("1.10"), [0.5, 1.1]),
        (Decimal("1.5"), Decimal("100.25"), [Decimal("1.5"), Decimal("100.25")]),
        ([], [1, 2], [[], [1, 2]]),
        ({"a": 1}, {"a": 2}, [{"a": 1}, {"a": 2}]),
        (datetime.date(2024, 1, 5), None, [datetime.date(2024, 1, 5), None]),
        (1, "007", ["1", "007"]),
        (1, True, ["1", "true"]),
        (1, 10**40, ["1", str(10**40)]),
        (2**53 + 1, 0.5, [str(2**53 + 1), "0.5"]),
        ({"a": 1}, {"b": 2}, ['{"a":1}', '{"b":2}']),
        ({}, {}, ["{}", "{}"]),
        ("x", "\ud800", ["x", "\\ud800"]),
    ],
)
def test_parquet_finds_a_type_for_the_whole_column(write, early, late, stored):
    cells = pq.read_table(write(users([early] * 1000 + [late]), "parquet"))["cell"].to_pylist()
    assert cells == [stored[0]] * 1000 + [stored[1]]
    assert type(cells[-1]) is type(stored[1])


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_run_leaves_the_file_as_it_was(tmp_path, monkeypatch, format):
    def rows():
        yield from ROWS * 500
        raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (file := tmp_path / "out").write_text("before")
    with pytest.raises(KeyboardInterrupt):
        write_sheet(Sheet(COLUMNS, rows()), format, file)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "before")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("failure", "raised"), [(BrokenPipeError(), BrokenPipeError), (OSError("full"), FileError)]
)
def test_failures_of_standard_output(monkeypatch, format, failure, raised):
    class Failing(io.RawIOBase):
        def writable(self):
            return True

        def write(self, data):
            raise failure

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Failing()))
    with pytest.raises(raised):
        write_sheet(Sheet(COLUMNS, ROWS), format, None)


def test_text_formats_import_nothing_heavy():
    code = (
        "from holdline_cli._sheets.load import ReadOptions, read_sheet\n"
        "for format in 'text', 'csv', 'tsv', 'json', 'jsonl': write_sheet(sheet, format, None)\n"
        "list(read_sheet('-', ReadOptions(), 10**9, None).games())\n"
        "heavy = {'numpy', 'openpyxl', 'pandas', 'pyarrow', 'xlsxwriter'}\n"
        "print(heavy.intersection(sys.modules), file=sys.stderr)"
    )
    assert run_python(code, input="id,path\n1,a1-d4", stdout=subprocess.PIPE).stderr == "set()\n"
