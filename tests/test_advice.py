"""What the manual says of rules of thumb is what their script measures."""

import hashlib
import runpy
import subprocess
import sys

import pytest
from PIL import Image
from running import ROOT, read_csv

from holdline_cli._game.game_state import GameState

SCRIPT = ROOT / "scripts" / "measure_advice.py"
DATA = ROOT / "data" / "advice.csv"
BEST_RULE = "look ahead, mirror, shorten, cramp"


def test_the_data_the_table_and_the_picture_are_current(tmp_path):
    """The rows of 6x6 take over a minute, so they are taken as published."""
    for folder in ("data", "docs"):
        (tmp_path / folder).mkdir()
    command = [sys.executable, SCRIPT, "4x4 classes", "4x4", "5x5", "--folder", tmp_path]
    table = subprocess.check_output(command, text=True)
    assert f"|---:|\n{table}\n" in (ROOT / "docs" / "how-to-win.md").read_text("utf-8")
    assert (tmp_path / "data" / DATA.name).read_bytes() == DATA.read_bytes()
    for folder in (tmp_path, ROOT):
        with Image.open(folder / "docs" / "advice.png") as picture:
            assert picture.info["Comment"] == hashlib.sha256(DATA.read_bytes()).hexdigest()


def test_what_the_manual_concludes():
    found = [row for row in read_csv(DATA) if row["sample"] in ("5x5", "6x6")]
    after_one_step = [
        row
        for row in found
        if (row["sample"], row["dots_in_reach"]) in {("5x5", "23"), ("6x6", "34")}
    ]
    assert [float(row["cramp"]) for row in after_one_step] == [0, 0]
    for row in found:
        gain = (float(row["count"]) - float(row["random"])) / int(row["positions"])
        assert (gain > 0.1) == (3 <= int(row["dots_in_reach"]) <= 5)


@pytest.mark.parametrize(
    ("size", "path", "rule", "allowed"),
    [
        ("5x5", "a2-e2 a2-b3 b3-d3 e2-e5", BEST_RULE, "e5-b5"),
        ("5x5", "a2-e2 a2-b3 b3-d3 e2-e5", "cramp", "d3-d5"),
        ("4x4", "a1-d4 a1-a2", "mirror", "d4-a4 d4-c4 d4-d3"),
        ("4x4", "a1-d4 a1-a2 d4-c4 a2-a3", "look ahead", "c4-a4"),
    ],
)
def test_the_rules_choose_the_moves_of_the_manuals_examples(size, path, rule, allowed):
    script, position = runpy.run_path(SCRIPT), GameState.parse(size).play(path)
    for name in allowed.split():
        moves = [(position.after(move), move.name() == name) for move in position.legal_moves]
        assert script["share_kept"](script["RULES"][rule], moves) == 1 / len(allowed.split())
