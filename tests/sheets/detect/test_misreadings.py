"""Files that invite a wrong reading get the right rows, or a message that names the way out."""

import io
import json
import re
from itertools import chain, pairwise

import openpyxl
import pandas as pd
import pytest
from running import CASES, error, rows, run
from workbooks import SHEET, packed, parts_of, workbook_made_by

from holdline_cli import FileError, Game, OptionError

INPUTS = CASES / "inputs"
EXPECTED = [
    (folder, case)
    for folder in (INPUTS, CASES / "sheets")
    for case in json.loads((folder / "expected.json").read_text("utf-8"))
]
# These cannot be told from others that mean something else. Each has its exit status.
TOLD = {
    **dict.fromkeys(["shift_jis.csv", "cp1250.csv", "two-turns.txt"], 0),
    **dict.fromkeys(
        ["struck-move.xlsx", "struck-cell.xlsx", "tagged-game.txt", "curly-quotes.json"], 1
    ),
    **dict.fromkeys(
        ["move-per-row.csv", "wrapped-game.txt", "branching-form.csv", "scoresheet.csv"], 2
    ),
    **dict.fromkeys(
        ["a1-d4 d4-d2 (a1-a2)", "a1-d4 d4-d2 (a1-a2) a1-a3", "а1-d4 d4-d2 а1-а3 а3-b3"], 2
    ),
}
PATHS = ["a1-d4 d4-d2", "a1-b1 b1-d1"]


def answers(content, *options, status=0):
    return rows("outcome", "--input", "-", *options, input=content, status=status)


def paths_in(content, *options, status=0):
    found = answers(content, *options, status=status)
    return [None if answer["error"] else answer["path"] for answer in found]


def messages(content, *options, status=0):
    return run("outcome", "--input", "-", *options, input=content, status=status).stderr


def has_the_rows(case, found):
    return [{name: str(row[name]) for name in case["rows"][0]} for row in found] == case["rows"]


@pytest.mark.parametrize(("folder", "case"), EXPECTED, ids=[str(c["options"]) for _, c in EXPECTED])
def test_the_sample_files(folder, case, monkeypatch):
    monkeypatch.chdir(folder)
    given = case["options"][-1]
    if given in TOLD:
        said = run("outcome", *case["options"], status=TOLD[given]).stderr.replace(given, "")
        assert re.search(case["or_message"], said)
    else:
        assert has_the_rows(case, rows("outcome", *case["options"]))


@pytest.mark.parametrize("name", ["wrapped-game.txt", "two-turns.txt", "scoresheet.csv"])
def test_the_way_out_that_a_message_names_gives_the_right_rows(name):
    (case,) = [case for _, case in EXPECTED if case["options"][1] == name]
    assert has_the_rows(case, rows("outcome", "--input", CASES / "sheets" / name, "--move-per-row"))


@pytest.mark.parametrize(
    "content",
    [
        "1. a1-d4 2. d4-d2 3. a1-a3\n4. a3-b3\n",
        "1. a1-d4 d4-d2 2. a1-a3\n\na3-b3 3. b3-b4\n",
        "1) a1-d4, 2) d4-d2,\n3) a1-a3, 4) a3-b3\n",
        "name,path\nAnn,1. a1-d4 2. d4-d2\n,3. a1-a3\n",
        "1. a1-b1 2. b1-d1\n" * 1500 + "3. a1-a3\n",
    ],
    ids=range(5),
)
def test_a_numbered_game_over_several_lines_is_not_several_games(content):
    assert "each game on one line" in messages(content, status=2)


@pytest.mark.parametrize(
    "content",
    [
        "1. a1-d4 d4-d2\n2. a1-a3 a3-b3\n",
        "1. a1-d4 2. d4-d2 3.\na1-a3\n",
        "1. a1-d4 d4-d2\n3. a1-a3\n",
        "name,path\nAnn,1. a1-d4 2. d4-d2\n,a1-a3\n",
        "turn,player 1,player 2\n1,a1-d4,d4-d2\n2,a1-a3,a3-b3\n",
    ],
)
def test_rows_that_may_be_the_turns_of_one_game_are_told(content):
    assert re.search("one game|--move-per-row", messages(content))
    assert paths_in(content, "--move-per-row")[0].startswith("a1-d4 d4-d2 a1-a3")


def test_a_row_that_starts_with_a_reply_is_no_game_of_its_own():
    content = "1. a1-d4 d4-d2 2. a1-a3\n2... a3-b3\n"
    assert "missing before 'a3-b3'" in messages(content, status=1)
    assert paths_in(content, "--move-per-row") == ["a1-d4 d4-d2 a1-a3 a3-b3"]


def test_a_numbered_list_of_games_is_no_wrapped_game():
    for content in (
        "1. a1-d4 d4-d2\n2. b1-b3 b3-c3\n",
        "1) 1. a1-d4 2. d4-d2\n2) 1. b1-b3 2. b3-c3",
    ):
        assert (paths_in(content), messages(content)) == (["a1-d4 d4-d2", "b1-b3 b3-c3"], "")


def test_a_scoresheet_may_end_on_either_move_but_not_skip_one():
    content = "game,Ann,Bo\n1,a1-d4,d4-d2\n1,a1-a3,\n2,a1-b1,\n2,b1-d1,a1-a2\n"
    options = ("--move-per-row", "--game-column", "game")
    assert paths_in(content, *options, status=1) == ["a1-d4 d4-d2 a1-a3", None]


def test_a_log_says_what_other_moves_it_leaves_out():
    content = "turn,move,reply\n1,a1-d4,d4-d2\n2,a1-a2,d2-c2\n"
    assert "Left out the moves in 'reply'" in messages(content, "--move-per-row")


@pytest.mark.parametrize(
    "tag", ['[Board-Size "5x5"]', "[Size 5x5]", '[Event "Club, week 3"] [Round "2"]']
)
def test_a_tag_is_no_header_but_may_be_in_a_note(tag):
    assert "tags are not read" in messages(f"{tag}\n1. a1-d4 2. d4-d2\n", status=1)
    note = f"see\n{tag}\nthere".replace('"', '""')
    assert paths_in(f'path,note\na1-d4,"{note}"\n', "--size", 4) == ["a1-d4"]


def test_prose_under_a_markdown_table_is_not_the_empty_board():
    assert paths_in("|n|path|\n|-|-|\n|1|a1-d4|\n\nThat is all.\n", status=1) == ["a1-d4", None]


def test_marks_of_direction_hide_no_name_and_no_size():
    content = "\u200esize,reply,\u202apath\u202c\n\u200f3x3,a1-b1,\u2066a1-c3\u2069\n"
    assert answers(content)[0]["moves_left"] == Game(3).outcome("a1-c3").moves_left


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *[("shift_jis", "表ソ"), ("gbk", "张伟"), ("euc_kr", "민준")],
        *[("cp1250", "Michał"), ("cp1251", "Иван"), ("mac_roman", "René"), ("mac_roman", "Zoë")],
    ],
)
def test_another_encoding_is_asked_for(encoding, name):
    content = f"name,path\n{name},a1-d4\n".encode(encoding)
    is_refused = "\ufffd" in content.decode("cp1252", "replace")
    assert "--encoding" in messages(content, status=int(is_refused))
    assert answers(content, "--encoding", encoding.upper())[0]["name"] == name
    assert messages(content, "--encoding", encoding) == ""


@pytest.mark.parametrize("name", ["Conceição", "„Größe“ 4×4", "d’Aragó – 5 €", "¿Qué? 25°C, 3 m²"])
def test_western_text_is_read_with_a_message(name):
    content = f"name;path\n{name};a1-d4\n".encode("cp1252")
    assert answers(content)[0]["name"] == name
    assert re.search("Windows-1252.*--encoding", messages(content))


def test_a_byte_order_mark_outranks_the_option():
    content = "name,path\nŁódź,a1-d4\n".encode("utf-8-sig")
    assert answers(content, "--encoding", "cp1250")[0]["name"] == "Łódź"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Ann:a1-d4 d4-d2\nBo:a1-b1 b1-d1\n", ["--delimiter", ":"]),
        ("Ann\ta1-d4, d4-d2\nBo\ta1-b1, b1-d1\n", ["--delimiter", "tab"]),
        ("Games, week 3\nA1-D4, D4-D2\nA1-B1, B1-D1\n", ["--delimiter", "none"]),
        ("x,a1-c3\n\nwer,was\nAnn,a1-d4 d4-d2\nBo,a1-b1 b1-d1\n", ["--header-row", 3]),
        ("path,a1-d4 d4-d2\nBo,a1-b1 b1-d1\n", ["--header-row", 0]),
        ("\n" * 1500 + "name;path\nAnn;a1-d4, d4-d2\nBo;a1-b1, b1-d1\n", []),
        ("Ann,a1-d4,d4-d2,good,21-12\nBo,a1-b1 b1-d1,01-02-03\n", []),
        ("Ann,a1-d4 d4-d2,B2\nBo,a1-b1 b1-d1,C3\n", []),
        ("Class 7, week 2\nname;Partie\nAnn;a1-d4, d4-d2\nBo;a1-b1, b1-d1\n", []),
        ("G1,a1 d4 d2\nG2,a1 b1 d1\n", []),
        ("name,path,moves\nAnn,a1-d4,d4-d2,2\nBo,a1-b1,b1-d1,2\n", []),
        ("move 1,move 2,move 3\na1-d4,d4-d2,NA\na1-b1,b1-d1,-\n", []),
        ("move 1,move 2,idea\na1-d4,d4-d2,a1-a3\na1-b1,b1-d1,a1-a3\n", ["--column", "move"]),
        ("played,move 1,move 2\na1-d4 d4-d2,12,3\na1-b1 b1-d1,10,5\n", []),
        ('path,note\na1-d4 d4-d2,"better:\na1-b2, then win"\na1-b1 b1-d1,\n', []),
        ("name,1,2\nAnn,a1-d4,d4-d2\nBo,a1-b1,b1-d1\n", []),
        ("Model game,a1-c3 c3-c4\nname,path\nAnn,a1-d4 d4-d2\nBo,a1-b1 b1-d1\n", []),
        ('note\tpath\n"two\nlines"\ta1-d4 d4-d2\n\ta1-b1 b1-d1\n', []),
        ("| path |\n|---|\n| `a1-d4, d4-d2` |\n| `a1-b1, b1-d1` |\n", []),
        ("# id,game\n1,a1-d4 d4-d2\n2,a1-b1 b1-d1\n", []),
        ("R2D2,a1-d4 d4-d2\nC3PO,a1-b1 b1-d1\n", []),
        ("date,played\n01-02-03,a1-d4 d4-d2\n01-02-12,a1-b1 b1-d1\n", []),
        ("10,00 33 33 31\n11,00 10 10 30\n", []),
        ("name,path,note\nAnn,a1-d4,d4-d2,good\nBo,a1-b1,b1-d1,\n", []),
        ("name,Game (e.g. a1-c3)\nAnn,a1-d4 d4-d2\nBo,a1-b1 b1-d1\n", []),
        ("Write it like a1-c3\nname,played\nAnn,a1-d4 d4-d2\nBo,a1-b1 b1-d1\n", []),
        ("wer,Zug 2,Zug 1\nAnn,d4-d2,a1-b2-c3-d4\nBo,b1-d1,a1-b1\n", []),
        ('a,b,path\n","x, y",a1-d4 d4-d2\n"C:\\dir\\",z,a1-b1 b1-d1\n', []),
        ('note,path\n"two\nlines, b2-c3",a1-d4 d4-d2\n"said ""hi""",a1-b1 b1-d1\n', []),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_layouts_that_have_one_reading(content, options):
    assert paths_in(content, *options) == PATHS


@pytest.mark.parametrize(
    "row",
    [
        *("Bo,a1-b1,b1-dz", "Bo,a1,b1,dz", "Bo,a1-b1,,b1-d1", "Bo,,a1-b1", "Bo;a1-b1", 'Bo,"'),
        *("Lee, Al,a1-b1", "Bo,0,0,1,0,1", "Bo,A1B1,BzD1 resigns", "Bo,a1-b1,Al played b1-d1"),
    ],
)
def test_a_row_with_moves_left_over_is_not_answered(row):
    content = f"name,path\nAnn,a1-d4\n{row}\n"
    assert paths_in(content, status=1) == ["a1-d4", None]
    written = run("outcome", "--input", "-", input=content, status=1).stdout
    assert paths_in(written, status=1) == ["a1-d4", None]


@pytest.mark.parametrize(
    ("content", "paths"),
    [
        ("moves,comment\na1-d4 d4-dw,a1-a3\n", [None]),
        ("moves,score\na1xd4 d4xd2,11-10\n", [None]),
        ("Ann,a1-d4\nBo,b1-b2\nname,path\nCy,c1-c3\n", ["a1-d4", "b1-b2", None, "c1-c3"]),
        ("sample 1,a1-d4\nsample 2,none\nsample 3,b1-b2\n", ["a1-d4", None, "b1-b2"]),
        *[
            (f"Ann,{slip}\nBo,b1-b2\n", [None, "b1-b2"])
            for slip in ("а1-с3", "1a to 4d", "cz to d1 (lost)")
        ],
        ("Ann,a1-d4 (I like d4-d1)\nBo,b1-b2\n", [None, "b1-b2"]),
    ],
)
def test_a_bad_row_costs_no_other_and_is_not_replaced(content, paths):
    assert paths_in(content, status=1) == paths


def test_a_spill_beside_a_column_of_moves_could_belong_to_either():
    content = "path,reply\na1-c3,c3-c2\na1-c3,c3-c2,c2-b1\n"
    assert "more cells than the header" in answers(content, status=1)[1]["error"]


def test_a_missing_move_is_not_passed_over():
    content = "move 1,move 2,move 3\na1-d4,?,a1-a3\na1-d4,d4-d2,-\n"
    assert paths_in(content, status=1) == [None, "a1-d4 d4-d2"]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("name,game 1,game 2\nAnn,a1-d4 d4-d2,a1-b1 b1-d1\n", "--column"),
        ("mine,yours\na1-d4,b1-b2\nb2-c3,b1-b9\n", "--column"),
        ("10,00 33\n", "--delimiter"),
        ("n,move\n1,a1-d4\n2,d4-d2\n3,a1-a3\n4,a3-b3\n", "--move-per-row"),
        ("move 1,move 2,last move\na1-d4,d4-d2,a1-a3\n", "--column move"),
        ("record,reply\na1-d4 d4-d1 d1-a2,a1-a3\n", "--column"),
        ("name,score\nAnn,11-10\nBo,21-12\n", "--column"),
        (
            "1,a1-d4\n2,a1-b1\n1,d4-d2\n2,b1-d1\n1,a1-a3\n",
            "--move-per-row --game-column 'column_1'",
        ),
    ],
)
def test_two_good_readings_name_the_option_that_settles_it(content, option):
    assert option in messages(content, status=2)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("Ann;a1-d4\n", "';' between cells, no header and the paths in column 2"),
        ("Ann,oops\nBo,a1-d4\n", "the header in row 1 and the paths in 'oops'"),
        ("Week 3\nname,path\nAnn,a1-d4\n", "Left out 1 title at the top, from 'Week 3'"),
        ("name,path\nAnn,a1-d4,d4-d2\n", "spread over, first in row 2"),
        ("path,note\na1-d4,d4-d2\n", "'note' holds a move that could carry on the path"),
        ('path,note\na1-d4,"\na1-b1,"\n', "Line 2 of standard input opens a quotation mark"),
        ("a1-b1 b1-c1-d1\n", "to name every dot that its lines pass"),
        ("a1-d4 d4-d2\ta1-a3\n", "one path a line"),
        ("1. a1-b1 b1-c1\n2. c1-d1 d1-d2\n3. d2-d3 d3-d4\n", "add --move-per-row"),
        ("name,path\nAnn,a1-b1\nAnn,a1-a2\nBo,a1-b2\nBo,a1-d1\n", "add --move-per-row"),
        ("a1-d4 resigns\n", "Took 'resigns' for a remark"),
    ],
)
def test_a_guess_is_told(content, said):
    assert said in messages(content)


@pytest.mark.parametrize(
    "content",
    [
        "name,path\nAnn,a1-d4\n",
        "name;played\nAnn;a1-d4\n",
        "a1,d4,d2\n",
        "path,reply\na1-d4,d4-d2\n",
    ],
)
def test_a_plain_file_is_read_in_silence(content):
    assert messages(content) == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--encoding", "klingon"], "is no encoding"),
        (["--encoding", "base64"], "is no encoding"),
        (["--delimiter", "::"], "the delimiter is a character"),
        (["--header-row", -1], "number from 1"),
        (["--header-row", 9], "row 9 of standard input is empty"),
        (["--game-column", "name"], "goes with --move-per-row"),
        (["--move-per-row", "--game-column", "match"], "no one column 'match'"),
    ],
)
def test_an_option_that_makes_no_sense(options, cause):
    assert cause in messages("name,path\nAnn,a1-d4\n", *options, status=2)


def test_options_about_a_file_need_one():
    assert "--header-row is about" in error("outcome", "--header-row", 0, status=2)


LOG = "game,by,turn,move\n1,Ann,1,a1-b2-c3-d4\n2,Bo,1,a1-b1\n,Bo,2,b1-d1\n1,Ann,2,d4-d2\n"


def test_a_log_gives_a_row_for_each_game_with_its_constant_columns():
    found = answers(LOG, "--move-per-row", "--game-column", "Game")
    assert [list(answer.values())[:3] for answer in found] == [
        ["1", "Ann", PATHS[0]],
        ["2", "Bo", PATHS[1]],
    ]
    assert paths_in("a1-d4\nd4-d2\n", "--move-per-row") == PATHS[:1]


def test_a_log_may_give_a_games_size_once():
    content = "game,move,size\n1,a1-c3,3x3\n1,c3-c2,\n2,a1-c3,3x3\n2,c3-c2,4x4\n"
    once, twice = answers(content, "--move-per-row", "--game-column", "game", status=1)
    assert (once["size"], once["winner"], once["moves_left"]) == ("3x3", "first", 2)
    assert twice["error"] == "'size' changes during the game"


@pytest.mark.parametrize("command", [["openings"], ["export", "--depth", 1]])
def test_openings_are_no_log(command):
    column = pd.read_csv(io.StringIO(run(*command).stdout)).iloc[:, 0]
    assert "--move-per-row" not in messages("opening\n" + "\n".join(column))


def test_the_api_takes_the_options_as_keywords(tmp_path):
    (file := tmp_path / "log.txt").write_bytes(("Łódź\n" + LOG.replace(",", ":")).encode("cp1250"))
    log = {"move_per_row": True, "game_column": "game"}
    found = Game().batch("outcome", file, encoding="cp1250", delimiter=":", header_row=2, **log)
    assert list(found.path) == PATHS
    assert list(Game().batch("outcome", pd.read_csv(io.StringIO(LOG)), **log).path) == PATHS
    with pytest.raises(OptionError, match="no encoding"):
        Game().batch("outcome", file, encoding="")


def test_a_lone_surrogate_in_a_key(tmp_path):
    (file := tmp_path / "games.json").write_text('[{"\\ud800": 1, "path": "a1-d4"}]')
    with pytest.raises(FileError, match="surrogate"):
        Game().batch("outcome", file)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("index", [None, ["Ann", "Bo"], [7, 3]])
def test_the_layouts_of_pandas(orient, index):
    frame = pd.DataFrame({"score": [1, 2], "played": PATHS}, index=index)
    found = answers(frame.to_json(orient=orient))
    assert [(answer["score"], answer["path"]) for answer in found] == [(1, PATHS[0]), (2, PATHS[1])]
    if index and orient != "records":
        assert [str(answer["index"]) for answer in found] == list(map(str, index))


LINES = [
    {"start": {"x": 0, "y": 0}, "end": {"x": 2, "y": 0}, "player": 1},
    {"start": {"row": 0, "col": 2}, "end": {"row": 1, "col": 2}, "player": 2},
]


@pytest.mark.parametrize(
    "content",
    [
        *map(json.dumps, [LINES, [LINES], {"name": "Ann", "lines": LINES}, {"moves": LINES}]),
        "\n".join(map(json.dumps, LINES)),
        '[["a1", "b1", "c1"], ["c1", "c2"]]',
        '[{"start": "a1", "end": "c2", "played": "a1-c1 c1-c2"}]',
        pd.DataFrame({"lines": [LINES]}).to_csv(index=False),
        pd.DataFrame({"lines": [json.dumps(LINES)]}).to_csv(index=False),
    ],
    ids=range(9),
)
def test_lines_as_programs_write_them_need_no_notation(content):
    assert paths_in(content, "--size", "4x3") == ["a1-c1 c1-c2"]


def test_each_row_has_its_own_game_unless_an_option_is_given():
    content = "Size,rules,max length,path\n3 × 3,Normal,,a1-b1\n4x3,,1,a1-b1\n28,,,a1-b1\n"

    def alone(*options):
        (found,) = rows("outcome", "--path", "a1-b1", *options)
        return found["winner"], found["moves_left"], found.get("grundy")

    own = [{"--size": 3, "--rules": "normal"}, {"--size": "4x3", "--max-length": 1}, {}]
    for given in ([], ["--size", 3], ["--max-length", 2], ["--memory", "1GB"]):
        found = [
            (row["winner"], row["moves_left"], row["grundy"]) for row in answers(content, *given)
        ]
        assert found == [
            alone(*chain(*dict([*each.items(), *pairwise(given)]).items())) for each in own
        ]
    assert "--size 4x3" in messages(content, "--size", 3)
    assert "not 99x9" in answers("size,path\n99x9,a1-b1\n", status=1)[0]["error"]


def test_a_hidden_worksheet_is_left_out():
    def fill(book):
        book.add_worksheet("Games").write_column("A1", ["path", *PATHS])
        (old := book.add_worksheet("Old")).write_column("A1", ["path", "b2-c3"])
        old.hide()
        book.add_worksheet("Scores").write_column("A1", ["score", "10-12"])

    assert paths_in(workbook_made_by(fill)) == PATHS
    assert "hidden worksheet 'Old'" in messages(workbook_made_by(fill))


def test_empty_cells_far_away_and_text_in_runs():
    def fill(book):
        worksheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        worksheet.write_column("A1", ["path", PATHS[0]])
        worksheet.write_rich_string("A3", "a1-b1 ", bold, "b1-d1")
        for row in (*range(2000), 1_048_575):
            worksheet.write_blank(row, 16_383, None, bold)

    assert paths_in(workbook_made_by(fill)) == PATHS


def test_many_worksheets_need_few_open_files():
    resource = pytest.importorskip("resource")
    book = openpyxl.Workbook()
    for number in range(300):
        book.create_sheet(f"{number}").append(["a1-d4 d4-d2"])
    book.save(stream := io.BytesIO())
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        assert len(paths_in(stream.getvalue())) == 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_workbook_may_not_declare_entities():
    parts = parts_of((INPUTS / "strict.xlsx").read_bytes())
    parts[SHEET] = (
        '<!DOCTYPE x [<!ENTITY e "e">]>' + parts[SHEET][parts[SHEET].index("<worksheet") :]
    )
    assert "damaged workbook" in messages(packed(parts), status=1)
