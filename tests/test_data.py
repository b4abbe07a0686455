"""The published results are current, agree with each other, and are what the manual says."""

import re
import shutil
import subprocess
import sys

import pytest
from plain_solver import PlainGame
from running import CASES, ROOT, read_csv, run

from holdline_cli._store.book import BOOK_FILE

DATA = ROOT / "data"


def sides(row):
    return tuple(map(int, row["size"].split("x")))


def published(name, most_dots=121):
    return [row for row in read_csv(name) if sides(row)[0] * sides(row)[1] <= most_dots]


def build(what, folder, *options):
    script = [sys.executable, ROOT / "scripts" / "build_data.py", what, *map(str, options)]
    command = [*script, "--folder", folder, "--work", folder / "work"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def without(rows, *columns):
    return [{name: row[name] for name in row if name not in columns} for row in rows]


def test_the_small_files_are_current(tmp_path):
    commands = re.findall(r"`holdline (\w+) -o data/(\S+)`", (DATA / "README.md").read_text())
    assert len(commands) == 2
    for command, name in commands:
        run(command, "-o", tmp_path / name)
        assert (tmp_path / name).read_bytes() == (DATA / name).read_bytes()


@pytest.mark.parametrize(
    ("what", "most_dots", "varying"),
    [
        ("tables", 12, []),
        ("proofs", 36, []),
        ("middle-rows", 48, ["nodes"]),
        ("openings", 25, ["second_opinion"]),
    ],
)
def test_the_small_boards_of_the_large_files_are_current(tmp_path, what, most_dots, varying):
    build(what, tmp_path, "--most-dots", most_dots)
    expected = published(DATA / f"{what}.csv", most_dots)
    assert without(read_csv(tmp_path / f"{what}.csv"), *varying) == without(expected, *varying)


def test_the_book_is_the_published_openings(tmp_path):
    shutil.copy(DATA / "openings.csv", tmp_path)
    assert build("openings", tmp_path) == ""
    assert (tmp_path / BOOK_FILE.name).read_bytes() == BOOK_FILE.read_bytes()


def test_a_board_that_runs_out_of_time_stays_open_and_its_effort_adds_up(tmp_path):
    efforts = []
    for _ in range(2):
        build("middle-rows", tmp_path, "11x11", "--time-limit", 0.3)
        (row,) = read_csv(tmp_path / "middle-rows.csv")
        assert (row["move"], row["winner"]) == ("a6-k6", "")
        efforts.append(int(row["nodes"]))
    assert 0 < efforts[0] < efforts[1]


def test_every_opening_to_7x7_or_36_dots_is_listed():
    listed = {}
    for row in read_csv(DATA / "openings.csv"):
        listed.setdefault(sides(row), set()).add(row["move"])
        assert row["winner"] in ("first", "second")
    assert len(listed) == 41
    for size, moves in listed.items():
        game = PlainGame(*size)
        assert moves == set(game.moves(game.play("")))


def test_the_files_agree_with_the_known_results_and_each_other():
    tables = {(r["size"], r["rules"]): r for r in read_csv(DATA / "tables.csv")}
    for known in read_csv(CASES / "boards.csv"):
        if not known["max_length"]:
            given = {name: value for name, value in known.items() if value}
            assert tables[known["size"], known["rules"]].items() >= given.items()
    openings = {(r["size"], r["move"]): r["winner"] for r in read_csv(DATA / "openings.csv")}
    middle_rows = {(r["size"], r["move"]): r["winner"] for r in read_csv(DATA / "middle-rows.csv")}
    assert all(openings.get(key, winner) == winner for key, winner in middle_rows.items())
    for row in read_csv(DATA / "proofs.csv"):
        size, opening = row["size"], (row["size"], row["winning_opening"])
        assert {openings.get(opening), middle_rows.get(opening)} <= {"first", None}
        if table := tables.get((size, "misere")):
            assert table["winner"] == row["winner"]
            winners = [winner for key, winner in openings.items() if key[0] == size]
            assert not winners or winners.count("first") == int(table["winning_openings"])


def table_under(heading):
    """The cells of the first table after a heading of the page of results."""
    text = (ROOT / "docs" / "results.md").read_text("utf-8").partition(f"## {heading}\n")[2]
    lines = re.search(r"(?:^\|.*\n)+", text, re.MULTILINE)[0].splitlines()[2:]
    return [[cell.strip(" `*") for cell in line.split("|")[1:-1]] for line in lines]


def test_the_page_of_results_follows_the_data():
    marks = {r["size"]: "●○"[r["winner"] == "second"] for r in read_csv(DATA / "proofs.csv")}
    assert [row[1:] for row in table_under("Who wins")] == [
        [(marks | {"1x1": ""}).get(f"{w}x{h}", "?") for w in range(1, 12)] for h in range(1, 12)
    ]
    assert table_under("What is open") == [
        [row["size"], row["move"], str(round(int(row["nodes"]) / 1e6))]
        for row in read_csv(DATA / "middle-rows.csv")
        if not row["winner"]
    ]
    openings = read_csv(DATA / "openings.csv")
    for size, *counts in table_under("Openings"):
        cells = [cell for row in openings if row["size"] == size for cell in row.values()]
        assert counts == [str(cells.count(each)) for each in (size, "first", "proof", "agrees")]


def test_the_conjecture_has_a_checked_proof_wherever_it_is_said_to_hold():
    proved = {(r["size"], r["winning_opening"]) for r in read_csv(DATA / "proofs.csv")}
    proved |= {
        (row["size"], row["move"])
        for row in read_csv(DATA / "openings.csv")
        if (row["winner"], row["evidence"]) == ("first", "proof")
    }
    rows = [row for row in read_csv(DATA / "middle-rows.csv") if sides(row)[1] > 1]
    wins = {(row["size"], row["move"]) for row in rows if row["winner"] == "first"}
    assert (len(wins), wins - proved) == (50, set())
    assert [row["size"] for row in rows if row["winner"] == "second"] == ["2x2"]
