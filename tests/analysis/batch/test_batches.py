"""Sheets of paths, from the command line to the answers."""

import csv
import io
import json
import os
import random
import tracemalloc

import openpyxl
import pandas as pd
import pexpect
import pytest
import xlsxwriter
from plain_solver import PlainGame
from running import COMMAND, ROOT, error, read_csv, row, rows, run

from holdline_cli import Game
from holdline_cli._solver.sources.table import TableSource

SHEET = 'id,Winner,path\n007,Ann,"A1-B1, B1-D1"\n008,=1+1,a1-b3\n009,,a1d4\n'
FINISHED = "a3-a4 a4-b3 b3-b1 b1-a2 a2-a1"


def test_a_bad_row_keeps_its_place_and_no_column_is_lost(monkeypatch):
    monkeypatch.setattr(TableSource, "paths_at_once", 2)
    good, bad, last = rows("best-move", "--input", "-", input=SHEET, status=1)
    theirs = {"id": "007", "input_Winner": "Ann", "input_path": "A1-B1, B1-D1"}
    assert good == theirs | row("best-move", "--path", "a1-b1 b1-d1") | {"error": None}
    assert (bad["id"], bad["path"], bad["winner"]) == ("008", "a1-b3", None)
    assert bad["error"].startswith("move 1 (a1-b3) is not straight")
    assert (last["id"], last["path"], last["winner"]) == ("009", "a1-d4", "first")


def test_answers_can_be_asked_about_again(tmp_path):
    (sheet := tmp_path / "games.csv").write_text("path\nA1D4\n")
    for _ in range(3):
        run("outcome", "--input", sheet, "-o", sheet)
    (answer,) = read_csv(sheet)
    assert (answer["input_path"], answer["path"], len(answer)) == ("A1D4", "a1-d4", 16)


def test_an_edit_to_an_answered_sheet_is_not_passed_over(tmp_path):
    (sheet := tmp_path / "games.csv").write_text("name,moves\nAnn,A1-B1\nBo,B1-A1\n")
    run("outcome", "--input", sheet, "-o", sheet)
    sheet.write_text(sheet.read_text().replace("A1-B1", "A1-D4") + "Cy,a1-b1\n")
    edited, same, added = rows("outcome", "--input", sheet, status=1)
    assert (edited["winner"], same["winner"], added["winner"]) == (None, "second", None)
    assert "'moves' and 'path' hold different paths" in edited["error"]
    assert rows("outcome", "--input", sheet, "--column", "moves")[0]["winner"] == "first"


def test_a_workbook_is_not_replaced_if_a_worksheet_would_be_lost(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "class.xlsx"
    book.active.append(["a1-d4"])
    book.save(path)
    run("outcome", "--input", path, "-o", path)
    book.create_sheet("Grades").append(["Ann", 7])
    book.save(path)
    assert "would lose its worksheet 'Grades'" in error(
        "outcome", "--input", path, "-o", path, status=2
    )
    assert "Grades" in openpyxl.load_workbook(path).sheetnames


def test_a_stray_quotation_mark_swallows_no_rows():
    sheet = 'name,path,note\nAnn,a1-d4,"said hi\nBob,a1-b1,fine\nCy,a1-c1,"ok"\n'
    assert len(rows("outcome", "--input", "-", input=sheet)) == 3
    # Closed, the same could be a note of two lines.
    closed = sheet.replace("fine", 'fine"')
    assert len(rows("outcome", "--input", "-", input=closed)) == 2
    assert "by its quotes" in run("outcome", "--input", "-", input=closed).stderr


@pytest.mark.parametrize(
    ("sheet", "warning"),
    [("a1-d4\nd4-d2\n", "a game of one move"), ("name,path\nAnn,\nBo,a1-d4\n", "empty in 1 row")],
)
def test_doubtful_sheets_are_answered_with_a_warning(sheet, warning):
    assert warning in run("outcome", "--input", "-", input=sheet).stderr
    assert run("outcome", "--input", "-", input="a1-d4\nb1-c1\n").stderr == ""


@pytest.mark.parametrize("command", ["moves", "review"])
def test_commands_with_many_rows_repeat_the_users_and_drop_none(command):
    sheet = f"game,path\n1,a1-d4 d4-d2\n2,{FINISHED}\n3,\n"
    found = rows(command, "--input", "-", input=sheet)
    for game, path in (("1", "a1-d4 d4-d2"), ("2", FINISHED), ("3", "")):
        expected = [answer["move"] for answer in rows(command, "--path", path)] or [None]
        assert [answer["move"] for answer in found if answer["game"] == game] == expected


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "jsonl", "xlsx", "parquet"])
def test_every_format_goes_out_and_comes_back(tmp_path, ending):
    run("export", "--depth", 1, "-o", tmp_path / f"openings.{ending}")
    found = rows("outcome", "--input", tmp_path / f"openings.{ending}")
    assert len(found) == 76
    assert all(answer["winner"] == answer["input_winner"] for answer in found)


@pytest.mark.parametrize(
    "content",
    [
        "a1,d4,d2\nA1-D4, D4-D2\n",
        "path\n(0,0)-(3,3) (3,3)-(3,1)\na1d4;d4d2\n",
        "[[[0,0],[3,3]],[[3,3],[3,1]]]\n[[[0,0],[3,3]],[[3,3],[3,1]]]\n",
        '[{"moves": ["a1-d4", "d4-d2"]}, {"moves": [[0, 0], [3, 3], [3, 1]]}]',
        "Club night;;\n\nName ; PATH ;\nZoë; a1–d4 d4–d2 ;\n;;\nJo;a1 d4 d2;\n".encode("cp1252"),
        "name\tgame\r\nZoë\ta1 → d4 → d2\r\nJo\t1. a1-d4 2. d4-d2\r\n".encode("utf-16"),
    ],
    ids=range(6),
)
def test_files_as_people_save_them(content):
    found = rows("outcome", "--input", "-", input=content)
    assert [answer["path"] for answer in found] == ["a1-d4 d4-d2"] * 2


def test_two_columns_of_paths_need_a_choice():
    sheet = "mine,yours\na1-d4 d4-d2,a1-b1 b1-d1\n"
    message = run("outcome", "--input", "-", input=sheet, status=2).stderr
    assert "mine" in message
    assert "yours" in message
    assert (
        rows("outcome", "--input", "-", "--column", "YOURS", input=sheet)[0]["winner"] == "second"
    )


@pytest.mark.parametrize("format", ["csv", "tsv"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_formula_starts_wherever_a_spreadsheet_splits(format, delimiter):
    cells = [f"x{mark}{start}1+1{mark}" for mark in ",;\t\n" for start in ("=", '"=', "@", "-")]
    sheet = json.dumps([{cell: cell, "path": cell} for cell in cells])
    written = run("outcome", "--input", "-", "--format", format, input=sheet, status=1).stdout
    found = [
        cell for line in csv.reader(io.StringIO(written), delimiter=delimiter) for cell in line
    ]
    assert len(found) > len(cells)
    assert [cell for cell in found if cell.startswith(("=", "@", "-"))] == []


def test_a_formula_stays_text_even_as_a_bad_path(tmp_path):
    sheet = "path,note\na1-d4,@home\n=cmd|x,ok\n"
    written = run("outcome", "--input", "-", input=sheet, status=1).stdout
    assert not any(
        cell.startswith(("=", "@")) for line in csv.reader(io.StringIO(written)) for cell in line
    )
    run("outcome", "--input", "-", "-o", tmp_path / "out.xlsx", input=sheet, status=1)
    cells = [cell for line in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in line]
    assert [cell.data_type for cell in cells if cell.value == "=cmd|x"] == ["s", "s"]
    assert pd.read_excel(tmp_path / "out.xlsx").moves_left[0] == 5


def test_control_characters_never_reach_a_terminal():
    assert "\\x1b[2J" in error("outcome", "\x1b[2J", status=2)
    sheet = "path,note\na1-d4,\x1b[2J\n\x1b]0;x\x07,ok\n"
    assert (
        "\x1b"
        not in run("outcome", "--input", "-", "--format", "text", input=sheet, status=1).output
    )


def test_a_failed_run_leaves_its_input_as_it_was(tmp_path):
    (sheet := tmp_path / "games.csv").write_text(SHEET)
    error("outcome", "--input", sheet, "-o", sheet, "--size", 8, "--memory", "1MB", status=3)
    assert sheet.read_text() == SHEET
    assert list(tmp_path.iterdir()) == [sheet]


@pytest.mark.parametrize(
    "sheet",
    [
        "name,path\nAnn,a1-d4,d4-d2,d2-d1\nBo,a1-b1\n",
        "name,path,,\nAnn,a1-d4,d4-d2,d2-d1\nBo,a1-b1,,\n",
        "name;moves;;;;note\nAnn;a1-d4;d4-d2;d2-d1;;good\nBo;a1-b1;;;;good\n",
        "name,path,note,,\nAnn,a1-d4,d4-d2,d2-d1,good\nBo,a1-b1,good,,\n",
    ],
)
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_game_spread_over_cells_is_answered_whole(tmp_path, sheet, ending):
    if ending == "csv":
        (tmp_path / "games.csv").write_text(sheet)
    else:
        book = openpyxl.Workbook()
        for line in sheet.replace(";", ",").splitlines():
            book.active.append([cell or None for cell in line.split(",")])
        book.save(tmp_path / "games.xlsx")
    found = rows("outcome", "--input", tmp_path / f"games.{ending}")
    assert [answer["path"] for answer in found] == ["a1-d4 d4-d2 d2-d1", "a1-b1"]
    assert {answer.get("note") for answer in found} == {"good" if "note" in sheet else None}


def test_a_named_column_of_moves_is_no_part_of_the_path():
    (found,) = rows("outcome", "--input", "-", input="path,reply,,\na1-d4,d4-d2,,\n")
    assert (found["path"], found["reply"]) == ("a1-d4", "d4-d2")


def test_no_worksheet_is_passed_over_in_silence(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "class.xlsx"
    for title, lines in {
        "7B": [["name", "path"], ["Ann", "a1-d4"]],
        "7C": [["Path", "Name"], ["a1-b1", "Bo"]],
        "7D": [["name", "path"], ["Di", "1a-4d"]],
        "Grades": [["Ann", 7]],
    }.items():
        worksheet = book.create_sheet(title)
        for line in lines:
            worksheet.append(line)
    book.save(path)
    found = rows("outcome", "--input", path, status=1)
    winners = {(answer["worksheet"], answer["name"]): answer["winner"] for answer in found}
    assert winners == {("7B", "Ann"): "first", ("7C", "Bo"): "second", ("7D", "Di"): None}
    assert "worksheet 'Grades'" in run("outcome", "--input", path, status=1).stderr


@pytest.mark.parametrize(
    ("lost", "put"),
    [
        ("formulas", lambda worksheet: worksheet.write_formula("B2", "=1+1", None, 2)),
        ("links", lambda worksheet: worksheet.write_url("B2", "https://example.com")),
        ("comments", lambda worksheet: worksheet.write_comment("A2", "well played")),
        ("text boxes", lambda worksheet: worksheet.insert_textbox("D1", "week 3")),
        ("pictures", lambda worksheet: worksheet.insert_image("D1", ROOT / "docs" / "hints.png")),
    ],
)
def test_a_workbook_with_more_than_values_is_not_replaced(tmp_path, lost, put):
    with xlsxwriter.Workbook(path := tmp_path / "class.xlsx") as book:
        worksheet = book.add_worksheet()
        worksheet.write_column("A1", ["path", "a1-d4"])
        put(worksheet)
    before = path.read_bytes()
    assert f"would lose its {lost}" in error("outcome", "--input", path, "-o", path, status=2)
    assert path.read_bytes() == before
    run("outcome", "--input", path, "-o", tmp_path / "answers.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "lost"),
    [
        ("games.json", '{"class": "7B", "games": ["a1-d4"]}', "key 'class'"),
        ("games.json", '[{"name": "Zoë", "path": "a1-d4"}]'.encode("cp1252"), "encoding"),
        ("games.csv", "name, path\nまあ, a1-d4\n".encode("shift_jis"), "encoding"),
        ("games.csv", "Example:,a1-c3\nname,path\nAnn,a1-d4\n", "path above the header"),
        ("games.csv", 'path,note\na1-d4,"\na1-b1,"\n', "quotation marks"),
        ("games.json", '[{"path": "a1-d4"} /* late */]', "comments"),
        ("games.txt", "a1-d4\nb1-c1\n", "paths"),
    ],
)
def test_a_file_that_would_lose_something_is_not_replaced(tmp_path, name, content, lost):
    before = content.encode() if isinstance(content, str) else content
    (file := tmp_path / name).write_bytes(before)
    assert f"would lose its {lost}" in error("outcome", "--input", file, "-o", file, status=2)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("encoding", "name", "options"),
    [
        ("cp1250", "Plzeň", []),
        ("gbk", "张伟", []),
        ("shift_jis", "あ", ["--encoding", "sjis"]),
        ("utf-16", "Zoë", []),
    ],
)
def test_a_replaced_file_keeps_its_delimiter_and_encoding(tmp_path, encoding, name, options):
    (file := tmp_path / "games.csv").write_bytes(
        f"name;n;moves\n{name};2,5;a1d4\n".encode(encoding)
    )
    for _ in range(2):
        run("outcome", "--input", file, "-o", file, *options)
        assert file.read_text(encoding).splitlines()[1].startswith(f"{name};2,5;a1d4;a1-d4;second;")


@pytest.mark.parametrize("command", ["outcome", "best-move", "moves", "review"])
@pytest.mark.parametrize(
    "sheet",
    [
        "opening,path\na1-d4,a1-d4 d4-d2\n",
        "player,played\nR2D2,a1-d4 d4-d2\n",
        "move 1,move 2\na1-d4,d4-d2\na1-d4 d4-d2,\n",
    ],
)
def test_our_own_output_reads_back_beside_other_paths(command, sheet):
    written = run(command, "--input", "-", input=sheet).stdout
    assert {found["path"] for found in rows("outcome", "--input", "-", input=written)} == {
        "a1-d4 d4-d2"
    }


def test_our_own_output_reads_back_in_pairs():
    written = run("outcome", "--input", "-", "--notation", "rc", input="moves\na1-b1\n").stdout
    (found,) = rows("outcome", "--input", "-", "--notation", "rc", input=written)
    assert found["path"] == "(0,0)-(0,1)"


def test_only_the_columns_to_keep_go_down_a_pipe(tmp_path):
    sheet = "name,class,size,path\nAnn,7B,3x3,a1-c3\n"
    for options in ([], ["--column", "path_after"]):
        sheet = run("best-move", "--input", "-", "--keep", "Name", *options, input=sheet).stdout
    (found,) = rows("outcome", "--input", "-", "--keep", "name", input=sheet)
    alone = row("outcome", "--size", 3, "--path", Game(3).best_move("a1-c3").path_after)
    assert found == {"name": "Ann", "size": "3x3"} | alone | {"error": None}
    (file := tmp_path / "games.csv").write_text(SHEET)
    assert list(Game().batch("outcome", file, keep=["id"]).columns[:2]) == ["id", "path"]
    assert list(Game().batch("outcome", file, keep="").columns[:1]) == ["path"]
    assert "no column 'nom'" in error("outcome", "--input", file, "--keep", "nom", status=2)
    assert "would lose" in error("outcome", "--input", file, "--keep", "id", "-o", file, status=2)
    assert file.read_text() == SHEET


@pytest.mark.parametrize("command", ["outcome", "best-move", "review"])
def test_a_long_sheet_with_repeats_has_the_rows_of_each_game_alone(command, monkeypatch):
    """It is answered by the engine, and from the rows that were kept."""
    rng, plain = random.Random(25), PlainGame(4, 4)
    paths = [plain.random_path(rng, rng.randint(1, 12)) for _ in range(60)]
    games = [(path, rules) for path in paths for rules in ("misere", "normal")]
    alone = {game: rows(command, "--path", game[0], "--rules", game[1]) for game in games}
    monkeypatch.setattr(TableSource, "paths_at_once", 7)
    monkeypatch.setattr(
        TableSource, "_count_and_choose_engine", lambda self, positions: positions > 0
    )
    asked = rng.choices(games, k=1500)
    sheet = "played,rules\n" + "".join(f"{path},{rules}\n" for path, rules in asked)
    expected = [each for game in asked for each in alone[game]]
    for found, wanted in zip(rows(command, "--input", "-", input=sheet), expected, strict=True):
        assert wanted.items() <= found.items()


def test_every_repeat_of_a_bad_row_is_counted():
    said = run("outcome", "--input", "-", input="id,path\n" + "1,a1-b3\n2,\n" * 3, status=1).stderr
    assert "3 rows had no answer" in said
    assert "empty in 3 rows" in said
    assert "(a1-b3) is not straight" in said


def test_huge_rows_are_written_a_few_at_a_time(tmp_path):
    (file := tmp_path / "games.csv").write_text("note,path\n" + f"{'x' * 10**6},a1-d4\n" * 8)
    run("moves", "--path", "a1-d4")  # so that the table is loaded already
    tracemalloc.start()
    try:
        run("moves", "--input", file, "-o", os.devnull, "--format", "csv")
        assert tracemalloc.get_traced_memory()[1] < 60e6  # and the rows are 96 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("format", ["csv", "tsv", "json", "jsonl"])
def test_no_format_passes_a_cells_escape_codes_to_a_terminal(tmp_path, format):
    codes = "\x1b[2J\x9b2J\u202e"
    (file := tmp_path / "games.json").write_text(json.dumps([{"path": "a1-d4", codes: codes}]))
    arguments = [*COMMAND[1:], "outcome", "--input", str(file), "--format", format]
    with pexpect.spawn(COMMAND[0], arguments, encoding="utf-8") as terminal:
        shown = terminal.read()
    assert shown.count("2J") == 4
    assert not {"\x1b", "\x9b", "\u202e"} & set(shown)
