"""A column of diagrams gives each row a board of its own."""

import json

import pandas as pd
import pytest
from diagrams import EXAMPLE, RING
from running import row, rows, run

from holdline_cli import Game

CROSSED = "Eo./o../..E a2-b1"


def alone(diagram, path="", *options):
    found = row("outcome", "--path", path, *(["--diagram", diagram] if diagram else []), *options)
    return found["winner"], found["moves_left"]


def values(found):
    return [(each["winner"], each["moves_left"]) for each in found]


def answered(sheet, *options, status=0):
    result = run(
        "outcome", "--input", "-", "--format", "json", *options, input=sheet, status=status
    )
    return json.loads(result.stdout), result.stderr


def test_rows_of_many_boards():
    games = [(EXAMPLE, "a1-b1 c3-d4"), ("", "a1-d4"), (RING, ""), ("E" + "." * 10, "a1-c1")]
    found, said = answered("Diagram,path\n" + "".join(f"{d},{path}\n" for d, path in games))
    assert values(found) == [alone(*game) for game in games]
    assert list(found[0]) == [
        "input_path",
        "path",
        "to_move",
        "winner",
        "moves_left",
        "size",
        "diagram",
        "error",
    ]
    assert all(line.startswith("Compiling") for line in said.splitlines())


@pytest.mark.parametrize(
    "sheet",
    [
        f"diagram\n{EXAMPLE}\n{CROSSED}\n",
        f"name;diagram\nAnn, A;{EXAMPLE}\nBo;{CROSSED}\n",
        f"Puzzles\n\nid,date,diagram\ng1,2026-01-02,{EXAMPLE}\ng2,2026-01-03,{CROSSED}\n",
        f"diagram,note\n{EXAMPLE},try c3-d4\n{CROSSED},\n",
        f"diagram,moves\n{EXAMPLE},\n{CROSSED},\n",
        json.dumps([{"diagram": EXAMPLE}, {"diagram": CROSSED, "name": "Bo"}]),
    ],
)
def test_a_sheet_of_diagrams_needs_no_paths(sheet):
    assert values(answered(sheet)[0]) == [alone(EXAMPLE), alone(CROSSED)]


def test_other_columns_are_played_when_they_are_named():
    sheet = f"diagram,solution,path\n{EXAMPLE},c3-d4,a1-b1\n"
    for column, path in (("solution", "c3-d4"), ("path", "a1-b1"), ("diagram", ""), ("1", "")):
        assert values(answered(sheet, "--column", column)[0]) == [alone(EXAMPLE, path)]
    log = f"diagram,move\n{EXAMPLE},a1-b1\n,c3-d4\n"
    assert values(answered(log, "--move-per-row")[0]) == [alone(EXAMPLE, "a1-b1 c3-d4")]


def test_moves_and_diagrams_are_not_passed_over_in_silence():
    assert "moves in 'solution' (2)" in answered_badly(f"diagram,solution\n{EXAMPLE},c3-d4\n")
    assert "moves in 'played' (2)" in answered_badly(f"diagram,played\n{RING},\n,a1-d4\n")
    review = run("review", "--diagram", EXAMPLE, "--path", "a1-b1 c3-d4").stdout
    assert "--move-per-row" in answered_badly(review)
    assert "under the header 'diagram'" in answered_badly(f"board\n{EXAMPLE}\n")
    assert "named 'diagram'" in answered(f"Board,path\n{RING},a1-a3\n", status=1)[1]
    assert answered(run("describe", "--path", "a1-a3").stdout)[1] == ""


def answered_badly(sheet):
    return run("outcome", "--input", "-", input=sheet, status=2).stderr


def test_a_bad_diagram_is_a_bad_row():
    cells = ["E../..,", "E.x/...,", "EEE/...,", f"{RING},4x4", "E./.. a1-b2,", f"{RING},3x3"]
    found, said = answered("diagram,size,path\n" + "".join(f"{c},\n" for c in cells), status=1)
    causes = ["row 2", "'x' at c1", "third end", "the size is 4x4", "b2, a free dot"]
    for each, cause in zip(found, causes, strict=False):
        assert cause in each["error"]
        assert each["winner"] is None
    assert values(found[-1:]) == [alone(RING)]
    assert "5 rows had no answer" in said


@pytest.mark.parametrize(
    ("header", "before", "after"), [("diagram", "", ""), ("path,diagram,name", ",", ",Bo")]
)
def test_a_line_that_a_comma_has_cut_off_is_not_dropped(header, before, after):
    sheet = f"id,{header}\n1,{before}{RING}{after}\n2,{before}Eo./o.o/.oE a2-b1, b3-c2{after}\n"
    (_, cut), _ = answered(sheet, status=1)
    assert "put a whole path or diagram in one cell" in cut["error"]


def test_other_text_in_the_column_is_carried_on():
    sheet = "diagram,name,path\nfig1.png,Ann,a1-d4\n"
    found, said = answered(sheet)
    assert values(found) == [alone(None, "a1-d4")]
    assert (found[0]["input_diagram"], found[0]["diagram"], said) == ("fig1.png", None, "")
    assert "input_diagram" not in answered(sheet, "--keep", "name")[0][0]
    log = "diagram,move\n1.png,a1-d4\n2.png,d4-d2\n"
    assert values(answered(log, "--move-per-row")[0]) == [alone(None, "a1-d4 d4-d2")]


def test_the_option_is_for_the_rows_that_have_no_diagram():
    found, _ = answered(
        f"diagram,path\n,a1-b1\n{RING},a1-b1\n=x/../..,\n", "--diagram", EXAMPLE, status=1
    )
    assert values(found[:2]) == [alone(EXAMPLE, "a1-b1"), alone(RING, "a1-b1")]
    assert [each["diagram"] for each in found] == [EXAMPLE, RING, "=x/../.."]
    assert list(found[0])[-2:] == ["diagram", "error"]
    frame = Game().batch("outcome", ["a1-b1"], diagram=RING)
    assert (frame.moves_left[0], frame.diagram[0]) == (alone(RING, "a1-b1")[1], RING)
    hostile = run(
        "outcome", "--input", "-", "--diagram", RING, input="diagram\n=x/../..\n", status=1
    )
    assert hostile.stdout.count(",'=x/../..,") == 1


@pytest.mark.parametrize("keep", [[], ["--keep", ""]])
def test_a_diagram_goes_down_a_pipe(keep):
    moves = run("moves", "--diagram", EXAMPLE).stdout
    after = run("best-move", "--input", "-", "--column", "path_after", *keep, input=moves).stdout
    expected = values(rows("moves", "--diagram", EXAMPLE))
    assert values(answered(after)[0]) == expected


def test_a_long_diagram_is_read_whole(tmp_path):
    lines = " ".join(f"a{number}-k{number}" for number in range(1, 10))
    diagram = "/".join(["o" * 11] * 9 + ["oooooooooo.", "oooooooooEo"]) + f" {lines} j10-k11"
    pd.DataFrame({"diagram": [diagram]}).to_excel(file := tmp_path / "sheet.xlsx", index=False)
    assert row("outcome", "--input", file)["moves_left"] == 0
    assert row("outcome", "--diagram", diagram.removesuffix(" j10-k11"))["moves_left"] == 1
