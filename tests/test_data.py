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
        ("openings", 20, ["second_opinion"]),
        ("lengths", 36, ["second_opinion"]),
    ],
)
def test_the_small_boards_of_the_large_files_are_current(tmp_path, what, most_dots, varying):
    build(what, tmp_path, "--most-dots", most_dots)
    expected = published(DATA / f"{what}.csv", most_dots)
    assert without(read_csv(tmp_path / f"{what}.csv"), *varying) == without(expected, *varying)


def test_the_book_is_the_published_openings(tmp_path):
    shutil.copy(DATA / "openings.csv", tmp_path)
    assert build("openings", tmp_path, "--most-dots", 36) == ""
    assert (tmp_path / BOOK_FILE.name).read_bytes() == BOOK_FILE.read_bytes()


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    if not (compiler := shutil.which("g++")):
        pytest.skip("there is no g++")
    built = tmp_path_factory.mktemp("peer") / "wide"
    source = ROOT / "scripts" / "wide.cpp"
    subprocess.run([compiler, "-std=c++17", "-Wno-psabi", source, "-o", built], check=True)
    return built


@pytest.mark.parametrize(
    ("what", "right", "wrong"),
    [
        ("lengths", "4x3,first,6,a2-d2,agrees", "4x3,first,8,a2-d2,"),
        ("lengths", "4x3,first,6,a2-d2,agrees", "4x3,first,6,a1-a2,"),
        (
            "openings",
            "4x3,a2-d2,first,,a2-d2,proof,agrees,5,.*",
            "4x3,a2-d2,second,,a2-d2,proof,,,",
        ),
    ],
)
def test_the_peer_stops_a_wrong_row_and_agrees_with_a_right_one(tmp_path, peer, what, right, wrong):
    file, text = tmp_path / f"{what}.csv", (DATA / f"{what}.csv").read_text()
    file.write_text(re.sub(right, wrong, text))
    with pytest.raises(subprocess.CalledProcessError) as stopped:
        build(what, tmp_path, "4x3", "--peer", peer)
    assert "and the peer" in stopped.value.stderr
    assert wrong in file.read_text().splitlines()
    file.write_text(re.sub(right, lambda row: row[0].replace("agrees", ""), text))
    build(what, tmp_path, "4x3", "--peer", peer)
    assert file.read_text() == text


def test_every_result_is_backed_twice():
    for row in read_csv(DATA / "openings.csv"):
        assert row["second_opinion"] == "agrees"
        if sides(row)[0] * sides(row)[1] <= 36:
            assert (row["evidence"], row["moves_left"].isdecimal()) == ("proof", True)
    assert {row["second_opinion"] for row in read_csv(DATA / "lengths.csv")} == {"agrees"}


def test_the_lengths_agree_with_the_tables_the_proofs_and_the_openings():
    lengths = {row["size"]: row for row in read_csv(DATA / "lengths.csv")}
    for row in read_csv(DATA / "tables.csv"):
        assert row["rules"] == "normal" or lengths[row["size"]]["moves_left"] == row["moves_left"]
    winners = {row["size"]: row["winner"] for row in read_csv(DATA / "proofs.csv")}
    assert all(row["winner"] == winners[size] for size, row in lengths.items())
    for row in filter(lambda row: row["moves_left"], read_csv(DATA / "openings.csv")):
        whole, own = lengths[row["size"]], 1 + int(row["moves_left"])
        assert row["winner"] == ("second" if own % 2 else "first")
        if row["move"] == whole["best_move"]:
            assert own == int(whole["moves_left"])
        elif row["winner"] == "first":
            assert own >= int(whole["moves_left"])


def test_the_file_of_tables_has_the_boards_that_it_is_said_to():
    boards = {(w, h) for w in range(2, 9) for h in range(1, w + 1) if w * h <= 36}
    assert set(map(sides, read_csv(DATA / "tables.csv"))) == boards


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
    lengths = {sides(row): row["moves_left"] for row in read_csv(DATA / "lengths.csv")}
    assert [row[1:] for row in table_under("How long a game lasts")] == [
        [lengths.get((w, h), "?" if w >= max(h, 2) else "") for w in range(1, 12)]
        for h in range(1, 1 + max(h for _, h in lengths))
    ]
    openings = read_csv(DATA / "openings.csv")
    for size, *counts in table_under("Openings"):
        own = [row for row in openings if row["size"] == size]
        cells = [cell for row in own for cell in row.values()]
        expected = [
            *map(cells.count, (size, "first", "proof")),
            sum(r["moves_left"] != "" for r in own),
        ]
        assert counts == list(map(str, expected))


def test_the_conjecture_has_a_checked_proof_wherever_it_is_said_to_hold():
    proved = {(r["size"], r["winning_opening"]) for r in read_csv(DATA / "proofs.csv")}
    proved |= {
        (row["size"], row["move"])
        for row in read_csv(DATA / "openings.csv")
        if (row["winner"], row["evidence"]) == ("first", "proof")
    }
    rows = [row for row in read_csv(DATA / "middle-rows.csv") if sides(row)[1] > 1]
    wins = {(row["size"], row["move"]) for row in rows if row["winner"] == "first"}
    assert len(wins & proved) == 50
    assert wins - proved == {("11x9", "a5-k5")}  # the manual says that it has no proof
    assert [row["size"] for row in rows if row["winner"] == "second"] == ["2x2"]
