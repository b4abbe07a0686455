"""Caps on memory. The benchmark measures that they are kept."""

import math
import random
import re

import pytest
from plain_solver import PlainGame
from running import CASES, ROOT, error, run

from holdline_cli._engine.search import local
from holdline_cli._solver.sources import table_source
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


def test_a_proof_that_outgrows_the_cap_names_one_that_it_fits(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_COPIES_OF_A_PROOF", 1250)
    command = ["prove", "--size", 6, "--threads", 1, "-o", tmp_path / "proof.parquet", "--memory"]
    message = error(*command, "340MB", status=3)
    assert message.startswith("Error: the proof needs")
    run(*command, figure_in(message))


@pytest.mark.parametrize("cap", ["130MB", "275MB"])
@pytest.mark.parametrize("command", ["best-move", "moves", "review"])
def test_a_sheet_gets_the_same_answers_under_a_low_cap(monkeypatch, command, cap):
    monkeypatch.setattr(table_source, "_WORTH_THE_ENGINE", 0)
    monkeypatch.setattr(table_source, "_POSITIONS_PER_KERNEL_CALL", 100)
    plain, chance = PlainGame(4, 4), random.Random(9)
    paths = "\n".join(plain.random_path(chance, 1 + number % 9) for number in range(400))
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
