"""Files as people save them give the same rows as clean ones, or a message with the cause."""

import codecs
import datetime
import gzip
import io
import json
import os
import random
import sys
import threading
import tracemalloc
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from holdline_cli._sheets import inputs
from holdline_cli._sheets.detect.evidence import path_text
from holdline_cli._sheets.inputs import ReadOptions
from holdline_cli._sheets.load import read_sheet
from holdline_cli._sheets.save import write_sheet
from holdline_cli._sheets.sheet import Column, Sheet
from holdline_cli._support.errors import FileError, HoldlineError, OptionError
from holdline_cli._support.listener import Listener

ROOM = 10**9
NAMES = ["id", "name", "path"]
ROWS = [("007", "Zoë", "a1-d4 d4-d2"), ("008", "Lee, Al", None), ("009", "Bo", "A1-D4, D4-D2")]
CLEAN = 'id,name,path\n007,Zoë,a1-d4 d4-d2\n008,"Lee, Al",\n009,Bo,"A1-D4, D4-D2"\n'
SEMICOLONS = "id;name;path\n007;Zoë;a1-d4 d4-d2\n008;Lee, Al;\n009;Bo;A1-D4, D4-D2\n"


def load(source, column=None):
    """The names, the rows and the index of the paths, checked for what every sheet promises."""
    sheet = read_sheet(str(source), ReadOptions(column), ROOM, Listener())
    names, rows = sheet.names, [tuple(game.cells) for game in sheet.games()]
    assert all(names) and len(set(names)) == len(names)
    assert all(len(row) == len(names) for row in rows)
    assert sheet.length == len(rows)
    return names, rows, sheet.path_columns[0]


def paths_of(loaded):
    _, rows, path_index = loaded
    return [path_text(row[path_index]) for row in rows]


@pytest.fixture
def read(tmp_path):
    def read(content, name="games.csv", column=None):
        file = tmp_path / name
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(file, column)

    return read


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        worksheet = book.create_sheet(title)
        for row in rows:
            worksheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), stream := io.BytesIO(), write_page_checksum=True)
    return stream.getvalue()


def archive(part):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as packed:
        packed.writestr(part, "x")
    return stream.getvalue()


OBJECTS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
SAME_SHEET = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "excel hint": "sep=;\r\n" + SEMICOLONS,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "titles": "Games, week 3\nTeacher:,Kim\n\n" + CLEAN,
    "title with other delimiter": "Games, moves and more;;\n;;\n" + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "spaces": SEMICOLONS.replace(";", " ; "),
    "spaces before quotes": CLEAN.replace(',"', ', "'),
    "empty last columns": SEMICOLONS.replace("\n", ";;\n"),
    "short row": SEMICOLONS.replace("Al;", "Al"),
    "path not in quotes": CLEAN.replace('"A1-D4, D4-D2"', "A1-D4, D4-D2"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "cp1252", "utf-16", "utf-32")},
    **{name: CLEAN.encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le")},
    "utf-16-be with mark": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "dos": CLEAN.encode("cp1252") + b"\x1a",
    "fenced": f"```csv\n{CLEAN}```\n",
    "markdown": "## Games\n\n| id | name | path |\n|:--|---|--:|\n"
    + "".join(f"| {line.replace(';', ' | ')} |\n" for line in SEMICOLONS.splitlines()[1:]),
    "markdown without edges": SEMICOLONS.replace(";", " | ").replace(
        "\n", "\n--- | --- | ---\n", 1
    ),
    "json with comments": f"{json.dumps(OBJECTS, indent=2)[:-2]}, /* Week 3 */\n]",
    "json arrays in a row": "\n".join(json.dumps([game], indent=2) for game in OBJECTS),
    "json fenced": f"```json\n// Week 3\n{json.dumps(OBJECTS, indent=2)}\n```",
    "json lines with commas": "// Week 3\n" + ",\n".join(map(json.dumps, OBJECTS)),
    "json": json.dumps(OBJECTS),
    "json indented": json.dumps(OBJECTS, indent=2).encode("utf-16"),
    "json wrapped": json.dumps({"tags": ["x"], "games": OBJECTS, "count": 3}),
    "json arrays": json.dumps([NAMES, *ROWS]),
    "json lines": "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    "json objects in a row": "\n".join(json.dumps(game, indent=2) for game in OBJECTS),
    "xlsx": workbook(Notes=[["Read me"]], Empty=[], Games=[["Week 3"], [], NAMES, *ROWS]),
    "parquet": parquet(**dict(zip(NAMES, zip(*ROWS, strict=True), strict=True))),
}


@pytest.mark.parametrize("form", SAME_SHEET)
def test_every_form_gives_the_same_sheet_whatever_its_ending(read, form):
    assert read(SAME_SHEET[form]) == (NAMES, ROWS, 2)


@pytest.mark.parametrize("form", ["clean", "utf-16", "json", "xlsx", "parquet"])
def test_standard_input(monkeypatch, form):
    content = SAME_SHEET[form]
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert load("-") == (NAMES, ROWS, 2)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[SAME_SHEET["xlsx"]], daemon=True).start()
    assert load(pipe) == (NAMES, ROWS, 2)


@pytest.mark.parametrize("header", ["", "path\n", "PATH\n", "Moves\n", "Week 3, class B\npath\n"])
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize(
    "path",
    [
        "a1-d4 d4-d2",
        "a1,d4,d2",
        "A1-D4, D4-D2",
        "a1d4;d4d2",
        "a1-d4;d4-d2;",
        "a1-d4\td4-d2",
        "1. a1-d4, 2. d4-d2",
        "(0,0)-(3,3)",
        "(0,0)-(3,3);(3,3)-(3,1)",
        "[0,0]-[3,3]",
        "[[[0,0],[3,3]]]",
        "[[[0, 0], [3, 3]], [[3, 3], [3, 1]]]",
    ],
)
def test_one_path_a_line_is_not_split(read, header, count, path):
    assert read(header + f"{path}\n" * count)[1:] == ([(path,)] * count, 0)


@pytest.mark.parametrize(
    "typo", ["a1-d", "al-d4", "a1-d4 d4-", "a1 to d4", "a1-d4 then d4-d2", "(0,0)-(3,", "11-44"]
)
def test_a_mistyped_first_path_is_a_row(read, typo):
    assert read(f"{typo}\na1-d4\n") == (["path"], [(typo,), ("a1-d4",)], 0)
    assert paths_of(read(f"Ann;{typo}\nBo;a1-d4\n")) == [typo, "a1-d4"]


@pytest.mark.parametrize(
    ("content", "names", "paths"),
    [
        ("Ann,a1-d4,3\nBo,a1-b2,4", ["column_1", "path", "column_3"], ["a1-d4", "a1-b2"]),
        ("Ann,\nBo,a1-b2", ["column_1", "path"], ["", "a1-b2"]),
        ("1,oops\n2,a1-b2", ["column_1", "path"], ["oops", "a1-b2"]),
        ("g1,a1-d4\ng2,a1-b2", ["column_1", "path"], ["a1-d4", "a1-b2"]),
        ("Week 3\nAnn,a1-d4", ["column_1", "path"], ["a1-d4"]),
        ("# my games\na1-d4", ["path"], ["a1-d4"]),
        ("a1,d4\n,,\n", ["path"], ["a1,d4"]),
        ("My games\na1-d4", ["My games"], ["a1-d4"]),
        ("Week 3\n\nMoves\na1-d4", ["Moves"], ["a1-d4"]),
        ("Games\nwho,played\nAnn,oops\nBo,a1-d4", ["who", "played"], ["oops", "a1-d4"]),
        ("Teacher:,Kim\nwho,played\nBo,a1-d4", ["who", "played"], ["a1-d4"]),
        (",played\n0,a1-d4", ["column_1", "played"], ["a1-d4"]),
        ("who,played,2024\nBo,a1-d4,", ["who", "played", "2024"], ["a1-d4"]),
        ("game,played\n1,a1-d4", ["game", "played"], ["a1-d4"]),
        ("q1,q2,Moves\n1,2,a1-d4", ["q1", "q2", "Moves"], ["a1-d4"]),
        ("Q1-Q2,Path\n1,a1-d4", ["Q1-Q2", "Path"], ["a1-d4"]),
        ("id,reply,moves\n1,d4-d2,a1-d4", ["id", "reply", "moves"], ["a1-d4"]),
        ("path,best_move\na1-d4,d4-d2", ["path", "best_move"], ["a1-d4"]),
        ("id,moves\n1,\n2,", ["id", "moves"], ["", ""]),
        ("id,path\n", ["id", "path"], []),
        ("a1-d\nb2-", ["path"], ["a1-d", "b2-"]),
        ("path\na1-d4, oops", ["path"], ["a1-d4, oops"]),
        ('path\n"a1-d4\nd4-d2"', ["path"], ["a1-d4\nd4-d2"]),
        ("id,path,n\n1,(0,0)-(3,3),2", ["id", "path", "n"], ["(0,0)-(3,3)"]),
        ("a,a,a_2,path\n1,2,3,a1-d4", ["a", "a_3", "a_2", "path"], ["a1-d4"]),
        (",path\n1,a1-d4,late", ["column_1", "path", "column_3"], ["a1-d4"]),
    ],
)
def test_headers_and_the_column_of_paths(read, content, names, paths):
    loaded = read(content)
    assert (loaded[0], paths_of(loaded)) == (names, paths)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,before,after\n1,a1-d4,a1-b2", r"'before' \(2\), 'after' \(3\).*--column"),
        ("Ann,a1-d4,a1-b2", r"'column_2' \(2\), 'column_3' \(3\)"),
        ("id,path,Path\n1,a1-d4,a1-b2", r"'path' \(2\), 'Path' \(3\)"),
        ("Games, week 3\nA1-D4, D4-D2\n", "paths in 'Games', or with .*--delimiter none"),
        ("game,score\n1,2", r"no paths.*'game' \(1\), 'score' \(2\)"),
    ],
)
def test_ambiguity_gets_a_message(read, content, cause):
    with pytest.raises(OptionError, match=cause):
        read(content)


@pytest.mark.parametrize("column", ["after", "AFTER", "2"])
def test_a_column_by_name_or_number(read, column):
    assert paths_of(read("before,After\na1-d4,a1-b2", column=column)) == ["a1-b2"]


@pytest.mark.parametrize("column", ["2", "column_2"])
def test_a_column_of_a_file_with_no_header(read, column):
    assert read("a1-d4,a1-b2", column=column) == (["column_1", "path"], [("a1-d4", "a1-b2")], 1)


@pytest.mark.parametrize("column", ["nope", "0", "4", ""])
def test_a_missing_column_lists_the_others(read, column):
    with pytest.raises(OptionError, match=r"has no column .*'id' \(1\), 'name' \(2\)"):
        read(CLEAN, column=column)


def test_spaces_in_an_unpadded_file_are_the_users_own(read):
    assert read("note,path\n  x ,a1-d4\ny,a1-b2\n")[1][0] == ("  x ", "a1-d4")


def test_windows_text_may_start_late(read):
    content = "name,path\n" + "Ann,a1-d4\n" * 10_000 + "„Spaß“ für 5 €,a1-d4\n"
    assert read(content.encode("cp1252"))[1][-1][0] == "„Spaß“ für 5 €"


def test_a_file_in_two_encodings_gets_its_cause(read):
    for games in (0, 50_000):
        content = ("name,path\nŁódź,a1-d4\n" + "Al,a1-d4\n" * games).encode() + b"Zo\xeb,a1-b2\n"
        with pytest.raises(FileError, match=r"not all in .*--encoding"):
            read(content)


def test_a_letter_may_lie_across_the_edge_of_what_is_sampled(read):
    for shift in range(3):
        content = "name,path\n" + "x" * shift + "張偉張偉,a1-d4\n" * 10_000
        assert read(content)[1][-1][0] == "張偉張偉"


@pytest.mark.parametrize(
    ("content", "paths"),
    [
        ('["a1-d4", "", null, "a1-b2"]', ["a1-d4", "", "a1-b2"]),
        ('[["a1-d4", "d4-d2"], [], ["a1-b2"]]', ["a1-d4 d4-d2", "", "a1-b2"]),
        ("[[[[0,0],[3,3]]], [[[0,0],[1,1]]]]", ["[[[0,0],[3,3]]]", "[[[0,0],[1,1]]]"]),
        ("[\n [[0,0],[3,3]],\n [[3,3],[3,1]]\n]", ["[[[0,0],[3,3]],[[3,3],[3,1]]]"]),
        ('[[1, "a1-d4"], [2, "a1-b2"]]', ["a1-d4", "a1-b2"]),
        ('{"paths": ["a1-d4", "a1-b2"]}', ["a1-d4", "a1-b2"]),
        ('{"id": 1, "moves": ["a1-d4", "d4-d2"]}', ["a1-d4 d4-d2"]),
        ('{"tags": ["x"], "path": ""}', [""]),
        ('{"tags": ["x"], "path": []}', [""]),
        ('[{"moves": [{"from": "a1", "to": "d4"}]}]', ["a1-d4"]),
        ('"a1\\u002dd4"\n"a1-b2"\n', ["a1-d4", "a1-b2"]),
        ('{"path": "a1-\n{"path": "a1-b2"}\n', ['{"path": "a1-', "a1-b2"]),
        ('{"path": "a1-b2"}\noops\n{}\n', ["a1-b2", "oops"]),
        ("[]", []),
    ],
)
def test_shapes_of_json(read, content, paths):
    assert paths_of(read(content, "games.json")) == paths


def test_json_values_and_late_keys_are_kept(read):
    late = '{"path": "a1-b2", "n": 1.10, "n": 12345678901234567890123, "x": {"y": [0.5, true]}}'
    names, rows, _ = read('{"path": "a1-d4"}\n' * 1500 + late)
    assert names == ["path", "n", "n_2", "x"]
    assert rows[0] == ("a1-d4", None, None, None)
    assert rows[-1] == ("a1-b2", Decimal("1.10"), 12345678901234567890123, {"y": [0.5, True]})


def test_floats_and_escapes_in_json_come_back_exactly(read):
    rng = random.Random(1)
    rows = [("a1-d4", rng.random(), 'é"' * rng.randrange(200)) for _ in range(1500)]
    games = [dict(zip(["path", "x", "y"], row, strict=True)) for row in rows]
    assert read(json.dumps({"games": games}))[1] == rows


def test_workbook_cells_keep_their_types(read):
    day, moment = datetime.date(2024, 1, 5), datetime.datetime(2024, 1, 5, 9, 30)
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["path", "n", "x", "ok", "id", "day", "at", "sum"])
        sheet.write_row(3, 1, ["a1-d4", 3, 0.5, True])
        for index, cell, pattern in [(5, 7, "000"), (6, day, "d/m/yy"), (7, moment, "d/m/yy h:mm")]:
            sheet.write(3, index, cell, book.add_format({"num_format": pattern}))
        sheet.write_formula(3, 8, "=1+1", None, 2)
    assert read(stream.getvalue())[1] == [("a1-d4", 3, 0.5, True, "007", day, moment, 2)]


def test_a_formula_without_a_value_is_not_the_empty_board(read):
    assert paths_of(read(workbook(Games=[["id", "path"], [1, "=C2&D2"]]))) == ["=C2&D2"]


def test_worksheets_with_the_same_columns_are_all_read(read):
    loaded = read(workbook(A=[["path"], ["a1-d4"]], B=[["Path"], ["a1-b2"]]))
    assert loaded == (["path", "worksheet"], [("a1-d4", "A"), ("a1-b2", "B")], 0)


def test_worksheets_with_other_columns_need_a_choice(read):
    content = workbook(A=[["path"], ["a1-d4"]], B=[["id", "moves"], [1, "a1-b2"]])
    with pytest.raises(FileError, match="'A', 'B'"):
        read(content)
    assert paths_of(read(content, column="moves")) == ["a1-b2"]


def test_parquet_cells_keep_their_types(read):
    moves, price = [[[0, 0], [3, 3]]], Decimal("1.50")
    content = parquet(played=[moves], price=[price], x=pa.array([0.1], pa.float32()))
    assert read(content) == (["played", "price", "x"], [(moves, price, 0.1)], 0)


@pytest.mark.parametrize("format", ["csv", "tsv", "json", "jsonl", "xlsx", "parquet"])
def test_our_own_output_reads_back(tmp_path, format):
    names = ["input_path", "note", "path", "best_move", "line"]
    rows = [("A1,D4", 'é "x"\r\n\t;', "a1-d4", "d4-d2", "d4-d2 a1-d1")]
    write_sheet(Sheet([Column(name) for name in names], rows), format, tmp_path / "out")
    assert load(tmp_path / "out") == (names, rows, 2)


REFUSED = {
    "is empty": [b"", b"\xef\xbb\xbf", " \n\n", ",,\n", "[[null, null]]", workbook(A=[])],
    "old Excel": [b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"],
    "picture": [b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff\xe0"],
    "OpenDocument": [archive("content.xml")],
    "zip archive": [archive("games.csv")],
    "compressed": [gzip.compress(b"a1-d4")],
    "web page": ["<!DOCTYPE html><html>"],
    "is not text": [random.Random(2).randbytes(3000), "a1-d4\n" * 2000 + "\0"],
    "damaged workbook": [SAME_SHEET["xlsx"][:-100], archive("xl/workbook.xml")],
    "damaged Parquet": [SAME_SHEET["parquet"][:-9], SAME_SHEET["parquet"].replace(b"007", b"707")],
    "cut short": [CLEAN.encode("utf-16")[:-1]],
    "not all in utf-8": [codecs.BOM_UTF8 + CLEAN.encode("cp1252")],
    "bare tab": ['[{"path": "a1-d4\td4-d2"}]'],
    "line 3 .* never closed": ['id,path\n1,a1-d4\n2,"a1-b2\n3,a1-a2\n'],
    "not valid JSON at line 2": ['[{"path": "a1-d4"},\n{"path": }]', '[\n{"path": "a1-d4"},'],
    "curly": ["{“path”: “a1-d4”}", '[{"name": "Zoë",\n "path": "a1-d4”}]'],
    "more than one array": ['{"won": ["a1-d4"], "lost": ["a1-b2"]}'],
    "could be columns": ['{"id": [1, 2], "path": ["a1-d4", "a1-b2"]}'],
    "cell longer than": [
        "id,path\n" + "x" * (inputs.LONGEST_CELL + 1) + ",a1-d4",
        json.dumps([{"path": "a1-d4", "x": ["x" * (inputs.LONGEST_CELL + 1)]}]),
    ],
    "row longer than": ["x" * (inputs.LONGEST_ROW + 1), json.dumps([{"path": ["x" * 10**6] * 11}])],
    "more columns than": ["path" + ",x" * inputs.MOST_COLUMNS],
    "nested deeper": ["[" * 100_000, '[{"path": ' + "[" * 101 + "]" * 101 + "}]"],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_cannot_be_read_gets_its_cause(read, cause):
    for content in REFUSED[cause]:
        with pytest.raises(FileError, match=cause):
            read(content)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(FileError, match="No such file"):
        load(tmp_path / "missing.csv")
    with pytest.raises(FileError, match="is a folder"):
        load(tmp_path)


def test_text_that_is_named_like_a_workbook(read):
    with pytest.raises(FileError, match=r"not the \.xlsx file"):
        read("Access denied", "games.xlsx")


def test_a_workbook_that_unpacks_too_far(read, monkeypatch):
    monkeypatch.setattr("holdline_cli._sheets.formats.xlsx_reader.LARGEST_WORKBOOK", 1000)
    with pytest.raises(FileError, match="over the limit of 1 kB"):
        read(SAME_SHEET["xlsx"])


@pytest.mark.parametrize("form", ["clean", "json wrapped", "json lines", "xlsx", "parquet"])
def test_random_damage_is_read_or_refused(read, form):
    rng = random.Random(3)
    content = SAME_SHEET[form]
    refusals = []
    for _ in range(40):
        damaged = bytearray(content.encode() if isinstance(content, str) else content)
        damaged[rng.randrange(len(damaged))] = rng.choice(b'\0"[{,\n\xff')
        try:
            read(damaged)
        except HoldlineError as error:
            refusals.append(str(error))
    assert refusals
    assert all("games.csv" in refusal and refusal.isprintable() for refusal in refusals)


@pytest.mark.parametrize("row", ["{},a1-d4\n", '{{"note": "{}", "path": "a1-d4"}}\n'])
def test_text_is_read_in_constant_memory(tmp_path, row):
    def peak_memory(count):
        (tmp_path / "games").write_text(row.format("note " * 400) * count)
        tracemalloc.start()
        try:
            sheet = read_sheet(str(tmp_path / "games"), ReadOptions(), ROOM, Listener())
            assert sum(1 for _ in sheet.games()) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak_memory(1)  # which loads the libraries
    assert peak_memory(5000) < 1.3 * peak_memory(1200)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (None, ""),
        (float("nan"), ""),
        (" a1-d4 ", "a1-d4"),
        (12, "12"),
        (b"a1-d4", "a1-d4"),
        ([["a1", "d4"], ["d4", "d2"]], "a1-d4 d4-d2"),
        ([((0, 0), (3, 3))], "[[[0,0],[3,3]]]"),
        (["a1-d4", None], '["a1-d4",null]'),
    ],
)
def test_path_text(cell, text):
    assert path_text(cell) == text
