"""Caps on memory. The benchmark measures that they are kept."""

import json
import math
import random
import re
import tracemalloc

import pytest
from forging import PROOF, edited
from plain_solver import PlainGame
from running import CASES, ROOT, error, read_csv, run

from holdline_cli._engine.search import local
from holdline_cli._game.variant import Variant
from holdline_cli._solver import build
from holdline_cli._solver.sources import table as table_source
from holdline_cli._support.machine import Resources
from holdline_cli._support.text import in_bytes

GAMES = ROOT / "data" / "example-games.csv"


def figure_in(message):
    need, limit = re.search(r"needs about (.*) of memory, and the limit is (.*):", message).groups()
    assert need != limit
    return need


@pytest.mark.parametrize(
    "command",
    [
        "outcome",
        f"review --input {GAMES.name} -o out.parquet",
        f"moves --input {GAMES.name} -o out.xlsx",
        "show --hints -o out.png",
        "show -o out.png",
        "export --depth 3",
        "export --all --size 3",
        "export --classes --size 3",
        "strategy --size 3",
        "puzzles --count 1 --plot out.pdf",
        "stats",
        "verify",
        "verify proof.parquet",
        "best-move --table proof.parquet",
        "solve --size 5 -o out.parquet",
        "solve --size 7x3 -o out.parquet",
        "prove --size 6x5",
    ],
)
def test_a_refusal_names_a_figure_that_works(tmp_path, home, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / GAMES.name).write_bytes(GAMES.read_bytes())
    (tmp_path / "proof.parquet").write_bytes(
        (CASES / "format-1" / "4x4-proof.parquet").read_bytes()
    )
    run(
        *command.split(),
        "--memory",
        figure_in(error(*command.split(), "--memory", "50MB", status=3)),
    )


def test_the_least_cap_of_a_search_is_not_spent_on_threads(tmp_path, many_cores):
    command = ["prove", "--size", 5, "-o", tmp_path / "proof.parquet", "--memory"]
    for_the_search = figure_in(error(*command, "50MB", status=3))
    run(*command, for_the_search)


def test_a_proof_that_outgrows_the_cap_names_one_that_it_fits(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_COPIES_OF_A_PROOF", 1250)
    command = ["prove", "--size", 6, "--threads", 1, "-o", tmp_path / "proof.parquet", "--memory"]
    message = error(*command, "340MB", status=3)
    assert message.startswith("Error: the proof needs")
    run(*command, figure_in(message))


@pytest.mark.parametrize("cap", ["165MB", "285MB"])
@pytest.mark.parametrize("command", ["best-move", "moves", "review"])
def test_a_sheet_gets_the_same_answers_under_a_low_cap(monkeypatch, command, cap):
    monkeypatch.setattr(table_source, "_WORTH_THE_ENGINE", 0)
    monkeypatch.setattr(table_source, "_POSITIONS_PER_KERNEL_CALL", 100)
    plain, rng = PlainGame(4, 4), random.Random(9)
    paths = "\n".join(plain.random_path(rng, 1 + number % 9) for number in range(400))
    free = run(command, "--input", "-", input=paths).stdout
    assert run(command, "--input", "-", "--memory", cap, input=paths).stdout == free


def test_an_export_gets_the_same_rows_under_a_low_cap():
    assert (
        run("export", "--depth", 3, "--memory", "305MB").stdout
        == run("export", "--depth", 3).stdout
    )


@pytest.mark.parametrize(
    ("size", "down", "up"),
    [
        (340_200_000, "340 MB", "341 MB"),
        (999_600, "999 kB", "1 MB"),
        (1_234_000_001, "1.23 GB", "1.24 GB"),
        (12, "12 bytes", "12 bytes"),
    ],
)
def test_sizes_round_either_way(size, down, up):
    assert (in_bytes(size, math.floor), in_bytes(size, math.ceil)) == (down, up)


def test_the_refusal_of_a_solve_names_little_more_than_its_true_count_of_classes_needs():
    boards = {row["size"]: int(row["classes"]) for row in read_csv(ROOT / "data" / "tables.csv")}
    assert "5x5" in boards
    for size, classes in boards.items():
        number, unit = figure_in(error("solve", "--size", size, "--memory=50MB", status=3)).split()
        named, need = (
            float(number) * {"MB": 1e6, "GB": 1e9}[unit],
            build._memory_for(classes),
        )
        assert need <= named < 1.35 * need, size


def test_no_more_threads_run_than_have_a_core(monkeypatch):
    monkeypatch.setattr("holdline_cli._support.machine._cores", lambda: 3)
    for asked, running in [(1024, 3), (None, 3), (2, 2)]:
        assert len(local.LocalSearch(Variant(8, 8), Resources(asked))._workspaces) == running


def test_the_threads_of_a_search_fit_in_the_cap(many_cores):
    search = local.LocalSearch(Variant(11, 11), Resources(1024, 400 * 10**6))
    own = [(*each.plies, each.expensive_entries, each.options) for each in search._workspaces]
    assert 2 < len(own) < 64
    assert sum(array.nbytes for arrays in own[1:] for array in arrays) + search._spare < 101 * 10**6


def with_claims(count, tmp_path):
    claims = json.dumps([{"path": "", "winner": "second", "opening": None}] * count)
    return edited(PROOF, tmp_path / "claims.parquet", size="8x8", claims=claims)


def test_many_claims_take_little_more_memory_than_one(tmp_path):
    def peak(count):
        tracemalloc.start()
        try:
            assert "does not answer every reply" in error(
                "verify", with_claims(count, tmp_path), status=1
            )
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # which imports what the others need
    assert peak(500) < peak(1) + 10 * 10**6


def test_claims_beyond_the_cap_are_refused_before_they_are_played(tmp_path):
    many = with_claims(20_000, tmp_path)
    assert "needs about" in error("verify", many, "--memory", "130MB", status=3)
    assert "footer cannot be read" in error("verify", with_claims(10**5, tmp_path), status=1)
