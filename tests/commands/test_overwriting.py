"""What -o would write over, and may not."""

import io
import shutil
from xml.etree.ElementTree import XMLPullParser

import openpyxl
import pytest
from openpyxl.comments import Comment
from running import CASES, error, read_csv, run
from workbooks import workbook_made_by

from holdline_cli._sheets.formats import xlsx_reader, xlsx_writer

GAMES = "name,path\nAnn,a1-d4\n"


def refusal(file, *command):
    before = file.read_bytes()
    said = error(*command, "-o", file, status=2)
    assert file.read_bytes() == before
    return said


@pytest.mark.parametrize("options", [[], ["--header-row", 11]])
def test_a_table_of_marks_above_the_games_is_no_title(tmp_path, options):
    shutil.copy(CASES / "settings" / "marks-above.csv", file := tmp_path / "class.csv")
    assert "rows above the games" in refusal(file, "outcome", "--input", file, *options)


@pytest.mark.parametrize("marks", ["name,mark\nAnn,7", "Marks,Ann,7,Bo,9"])
def test_nor_is_a_small_one(tmp_path, marks):
    (file := tmp_path / "class.csv").write_text(f"{marks}\n{GAMES}")
    assert "rows above the games" in refusal(file, "outcome", "--input", file)


def test_a_line_or_two_of_title_may_go(tmp_path):
    (file := tmp_path / "class.csv").write_text(f"Club night\nTeacher:,Kim\n\n{GAMES}")
    run("outcome", "--input", file, "-o", file)
    assert [(row["name"], row["winner"]) for row in read_csv(file)] == [("Ann", "first")]


def workbook_of(*titles):
    return workbook_made_by(lambda book: [book.add_worksheet(t).write("A1", 7) for t in titles])


@pytest.mark.parametrize(
    "content",
    [
        workbook_of("Marks"),
        workbook_of("Results"),
        workbook_of("Results", "Marks"),
        workbook_of("Marks")[:500],
        b"\xd0\xcf\x11\xe0 as a workbook with a password starts",
    ],
    ids=range(5),
)
def test_a_workbook_of_the_users_is_not_replaced(tmp_path, content):
    (file := tmp_path / "book.xlsx").write_bytes(content)
    (games := tmp_path / "games.csv").write_text(GAMES)
    for command in (["openings"], ["outcome", "--input", games]):
        assert "that holdline did not write" in refusal(file, *command)


@pytest.mark.parametrize(
    "edit",
    [
        lambda book: book.create_sheet("Notes").append(["mine"]),
        lambda book: book.active.cell(2, 9, "A+"),
        lambda book: setattr(book.active["A2"], "comment", Comment("well played", "")),
    ],
    ids=["worksheet", "column", "comment"],
)
def test_our_own_workbook_is_replaced_until_the_user_adds_to_it(tmp_path, monkeypatch, edit):
    monkeypatch.setattr(xlsx_writer, "ROWS_PER_WORKSHEET", 50)
    run("openings", "-o", file := tmp_path / "book.xlsx")
    assert openpyxl.load_workbook(file).sheetnames == ["Results", "Results 2"]
    run("outcome", "-o", file)
    book = openpyxl.load_workbook(file)
    assert book.sheetnames == ["Results"]
    edit(book)
    book.save(file)
    assert "did not write" in refusal(file, "openings")


def test_our_own_workbook_without_rows_is_replaced(tmp_path):
    over = ["moves", "--size", "2x1", "--path", "a1-b1", "-o", tmp_path / "book.xlsx"]
    run(*over)
    run("openings", *over[-2:])
    assert openpyxl.load_workbook(over[-1]).active.max_row == 77


class HoldingBack(XMLPullParser):
    """As Expat does from 2.6, after a very long tag."""

    def __init__(self, events):
        super().__init__(events)
        self.waiting = io.BytesIO()

    def feed(self, data):
        self.waiting.write(data)

    def close(self):
        super().feed(self.waiting.getvalue())
        super().close()


@pytest.mark.parametrize("parser", [XMLPullParser, HoldingBack])
def test_comments_after_a_very_long_tag_are_not_lost(tmp_path, monkeypatch, parser):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["path", *["a1-d4"] * 300])
        sheet.write_comment("A2", "a remark")
        cells = " ".join(f"A{2 * row + 1}" for row in range(20_000))
        sheet.conditional_format(
            "A1", {"type": "formula", "criteria": "TRUE", "multi_range": cells}
        )

    monkeypatch.setattr(xlsx_reader, "XMLPullParser", parser)
    (file := tmp_path / "class.xlsx").write_bytes(workbook_made_by(fill))
    assert "would lose its comments" in refusal(file, "outcome", "--input", file)
