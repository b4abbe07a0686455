"""A workbook is read as ECMA-376 says, and as it looks."""

import datetime

import pytest
from running import error, rows, run
from workbooks import SHEET, packed, parts_of, with_xml, workbook_made_by


def answers(content, status=0):
    return rows("outcome", "--input", "-", input=content, status=status)


def sheet_of(*lines, merges=(), struck=()):
    """What a merged range covers keeps its value, as some programs leave it."""

    def fill(book):
        worksheet, style = book.add_worksheet(), book.add_format({"font_strikeout": True})
        for merge in merges:
            worksheet.merge_range(merge, None)
        for number, line in enumerate(lines):
            for index, cell in enumerate(line):
                if cell is not None:
                    worksheet.write(number, index, cell, style if cell in struck else None)

    return workbook_made_by(fill)


@pytest.mark.parametrize(
    ("xml", "value"),
    [
        ('<c t="str"><v>_x0041__x00e9_ _x005F_x0041_</v></c>', "Aé _x0041_"),
        ('<c t="inlineStr"><is><t>_xD83D__xDE00_</t></is></c>', "😀"),
        ('<c t="inlineStr"><is><t>漢</t><rPh sb="0" eb="1"><t>かん</t></rPh></is></c>', "漢"),
        ("<c><v>NaN</v></c>", "NaN"),
        ("<c><v>-INF</v></c>", "-INF"),
        ("<c><v> 1E+3 </v></c>", 1000),
        ('<c t="e"><v>#N/A</v></c>', "#N/A"),
        ('<c t="str"><f>""</f><v></v></c>', None),
        ('<c t="str"><f>A1</f></c>', "=A1"),
        ('<c t="d"><v>2024-01-05T09:30:00</v></c>', "2024-01-05T09:30:00"),
        ("<extLst><ext><v>7</v></ext></extLst>", None),
    ],
)
def test_a_cell(xml, value):
    assert answers(with_xml(xml))[0]["note"] == value


@pytest.mark.parametrize("number", [27, 31, 36, 50, 58, 71, 81])
def test_the_dates_of_eastern_languages(number):
    parts = parts_of(with_xml('<c s="1"><v>45296</v></c>'))
    styles = parts["xl/styles.xml"].replace("</cellXfs>", f'<xf numFmtId="{number}"/></cellXfs>')
    (found,) = answers(packed(parts | {"xl/styles.xml": styles}))
    assert found["note"] == str(datetime.date(2024, 1, 5))


@pytest.mark.parametrize("stored", ["my%20sheet.xml", "my sheet.xml"])
def test_a_space_in_the_name_of_a_part(stored):
    parts, links = parts_of(with_xml("")), "xl/_rels/workbook.xml.rels"
    parts[f"xl/worksheets/{stored}"] = parts.pop(SHEET)
    parts[links] = parts[links].replace("sheet1.xml", "my%20sheet.xml")
    assert answers(packed(parts))[0]["path"] == "a1-d4"


def test_the_shared_strings_may_be_missing_unless_a_cell_needs_them():
    parts = parts_of(with_xml(""))
    del parts["xl/sharedStrings.xml"]
    assert "damaged" in run("outcome", "--input", "-", input=packed(parts), status=1).stderr
    for index, text in enumerate(["path", "note", "a1-d4"]):
        inline = f't="inlineStr"><is><t>{text}</t></is>'
        parts[SHEET] = parts[SHEET].replace(f't="s"><v>{index}</v>', inline)
    assert answers(packed(parts))[0]["path"] == "a1-d4"


@pytest.mark.parametrize("kind", ["", ' t="str"', ' t="e"'])
def test_no_game_rests_on_a_formula_with_no_saved_value(kind):
    xml = f'<row><c{kind}><f>A2</f></c><c t="str"><v>x</v></c></row>'
    good, bad = answers(with_xml(xml, before="</sheetData>"), status=1)
    assert (good["error"], bad["winner"]) == (None, None)
    assert "no saved value" in bad["error"]


def test_a_merged_cell_holds_for_each_of_its_rows_that_has_more():
    lines = [["name", "path", "size"], ["Ann", "a1-c3", "3x3"], [None, "a1-b1", "4x4"], [], ["Bo"]]
    found = answers(sheet_of(*lines, merges=["A2:A4", "B3:B5", "C2:C3"]))
    assert [(row["name"], row["path"], row["size"]) for row in found] == [
        ("Ann", "a1-c3", "3x3"),
        ("Ann", "a1-b1", "3x3"),
        ("Bo", "a1-b1", "4x4"),
    ]


def test_merged_titles_and_headers_are_no_games():
    lines = [["Week 3"], ["name", "path", "marks"], [None, None, "a", "b"], ["Ann", "a1-d4", 1, 2]]
    for merges in (["A1:D1", "A2:A3", "B2:B3", "C2:D2"], ["B2:B3"]):
        (found,) = answers(sheet_of(*lines, merges=merges))
        assert list(found.values())[:5] == ["Ann", "a1-d4", 1, 2, "a1-d4"]
        assert list(found)[:4] == ["name", "input_path", "marks", "b"]


def test_a_path_that_another_cell_covers_is_not_the_empty_board():
    content = sheet_of(["name", "path"], ["Class 7B", "a1-b1"], ["Ann", "a1-d4"], merges=["A2:B2"])
    covered, game = answers(content, status=1)
    assert ("merged" in covered["error"], game["winner"]) == (True, "first")


@pytest.mark.parametrize(
    ("struck", "is_bad"),
    [("Ann", False), ("3x3", True), (2, True), ("a1-c3", True), ("c3-c2", True), ("late", False)],
)
def test_no_game_rests_on_text_that_is_struck_out(struck, is_bad, tmp_path):
    header = ["name", "size", "max_length", "path", None, "note"]
    content = sheet_of(header, ["Ann", "3x3", 2, "a1-c3", "c3-c2", "late"], struck=[struck])
    (found,) = answers(content, status=int(is_bad))
    assert (found["name"], "struck out" in str(found["error"])) == ("Ann", is_bad)
    (file := tmp_path / "games.xlsx").write_bytes(content)
    assert "lose its struck-out text" in error("outcome", "--input", file, "-o", file, status=2)


def test_a_font_with_a_fallback_keeps_the_numbers_of_the_others():
    parts = parts_of(sheet_of(["path"], ["a1-d4"], struck=["a1-d4"]))
    choice = "<AlternateContent><Choice><font/></Choice><Fallback><font>"
    styles = parts["xl/styles.xml"].replace("<font>", choice, 1)
    parts["xl/styles.xml"] = styles.replace("</font>", "</font></Fallback></AlternateContent>", 1)
    assert "struck out" in answers(packed(parts), status=1)[0]["error"]


def test_a_line_through_a_heading_or_by_a_rule_is_told():
    by_rule = with_xml(
        "<dxfs><dxf><font><strike/></font></dxf></dxfs>", "xl/styles.xml", "</styleS"
    )
    heading = sheet_of(["path", "rules"], ["a1-d4", "normal"], struck=["rules"])
    for content, said in (
        (by_rule, "conditional format"),
        (heading, "'rules' has text that is struck"),
    ):
        assert said in run("outcome", "--input", "-", input=content).stderr


def test_a_line_through_text_can_be_switched_off():
    run_of_text = '<r><rPr><strike val="0"/></rPr><t>a1-b1</t></r>'
    xml = f'<row><c t="inlineStr"><is>{run_of_text}</is></c></row>'
    assert answers(with_xml(xml, before="</sheetData>"))[1]["path"] == "a1-b1"
