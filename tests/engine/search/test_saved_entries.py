"""What searches remember between runs, and that losing it loses only time."""

import errno
import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from running import finish, row, run, spawn

from holdline_cli._engine.search import local, saved_entries
from holdline_cli._engine.search.saved_entries import SavedEntries
from holdline_cli._game.variant import Variant
from holdline_cli._solver import build, prove
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError
from holdline_cli._support.listener import Listener
from holdline_cli._support.machine import Resources

PROVE = ["prove", "--size", "6x5", "--path", "b2-c3", "--threads", 1]


@pytest.fixture(autouse=True)
def keeping_short_searches(without_book, monkeypatch):
    monkeypatch.setattr(local, "_WORTH_A_FILE", 5000)


def some_notes(first, count, note=24):
    return np.array([[number, -number, note] for number in range(first, first + count)])


def test_asking_again_costs_next_to_nothing(home, tmp_path):
    first, again = row(*PROVE), row(*PROVE)
    assert again["nodes"] < first["nodes"] / 10
    assert again | {"nodes": 0} == first | {"nodes": 0}
    run(*PROVE, "-o", tmp_path / "proof.parquet")
    assert row("verify", tmp_path / "proof.parquet")["winner"] == first["winner"] == "second"


def test_notes_of_the_wide_grid_are_kept_too(home):
    first, again = (row("prove", "--size", "9x7", "--threads", 1) for _ in range(2))
    assert again["nodes"] < first["nodes"] / 10
    assert again["best_move"] == first["best_move"] == "a4-i4"


def test_runs_that_are_each_too_short_finish_between_them(home):
    def winner():
        solver = Solver(Variant(6, 6), Resources(threads=1))
        return solver.answer(solver.start.play("a1-d4"), Budget(most_nodes=15_000)).winner

    runs = next(number for number in range(1, 30) if winner())
    found = winner()
    (home / "6x6-misere.notes").unlink()
    assert winner() is None
    assert (runs > 2, found) == (True, row("prove", "--size", 6, "--path", "a1-d4")["winner"])


def test_a_quick_search_leaves_no_file(home):
    run("prove")
    assert not home.exists()


def test_notes_are_read_only_under_their_own_rules_and_engine(tmp_path, monkeypatch):
    path = tmp_path / "notes"
    SavedEntries(path, Variant(7, 7)).add(some_notes(0, 5), Listener())
    assert SavedEntries(path, Variant(7, 7)).entries().tolist() == some_notes(0, 5).tolist()
    for other in (Variant(7, 7, misere=False), Variant(7, 7, max_length=2)):
        assert len(SavedEntries(path, other).entries()) == 0
    monkeypatch.setattr(saved_entries, "SOURCE_DIGEST", "another")
    assert len(SavedEntries(path, Variant(7, 7)).entries()) == 0


def test_damage_loses_notes_and_never_makes_one(tmp_path):
    path, rng = tmp_path / "notes", random.Random(3)
    book = SavedEntries(path, Variant(7, 7))
    for first in range(0, 100, 10):
        book.add(some_notes(first, 10), Listener())
    whole, true = path.read_bytes(), set(map(tuple, some_notes(0, 110).tolist()))
    for _ in range(200):
        damaged, place = bytearray(whole), rng.randrange(1, len(whole))
        damaged[place] ^= 1 << rng.randrange(8)
        path.write_bytes(rng.choice([damaged, whole[:place], whole[:place] + whole[place + 1 :]]))
        book.add(some_notes(100, 10), Listener())
        found = set(map(tuple, book.entries().tolist()))
        assert (105, -105, 24) in found
        assert found <= true


@pytest.mark.parametrize("harm", ["noise", "a folder"])
def test_a_useless_file_changes_no_answer(home, harm):
    expected, notes = row(*PROVE), home / "6x5-misere.notes"
    notes.unlink()
    notes.mkdir() if harm == "a folder" else notes.write_bytes(random.Random(1).randbytes(10**5))
    assert row(*PROVE) == expected


def test_writers_at_once_keep_the_bound_and_the_dearest_and_latest_notes(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_entries, "_MOST_BYTES", 20_000)
    path, dear = tmp_path / "notes", some_notes(-20, 20, note=60)

    def write(first):
        book = SavedEntries(path, Variant(7, 7))
        for number in range(first, first + 3000, 30):
            book.add(some_notes(number, 30), Listener())

    SavedEntries(path, Variant(7, 7)).add(dear, Listener())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(0, 12_000, 3000)))
    write(12_000)
    found = SavedEntries(path, Variant(7, 7)).entries()
    assert path.stat().st_size <= 20_000
    assert (found[:, 0] == -found[:, 1]).all()
    assert {*dear[:, 0], *range(14_900, 15_000)} <= set(found[:, 0])


def test_a_pipe_in_place_of_the_file_is_not_waited_on(home):
    home.mkdir()
    for name in ("6x6-misere.notes", "6x6-misere.openings"):
        os.mkfifo(home / name)
    with spawn("prove", "--size", 6, "--all-openings") as process:
        try:
            output, messages = finish(process)
        finally:
            process.kill()
    assert output.count(",first,") == 38
    assert messages.count("it is not an ordinary file") == 2


def refuse(monkeypatch, *modes):
    """Imitate a file or a folder that is read-only, which for the superuser none is."""
    opened = Path.open

    def refusing(path, mode="r", *rest, **options):
        if mode in modes and "6x5" in path.name:
            raise PermissionError(errno.EACCES, "")
        return opened(path, mode, *rest, **options)

    monkeypatch.setattr(Path, "open", refusing)


@pytest.mark.parametrize(
    "modes", [["ab"], ["xb"], ["ab", "xb"], []], ids=["the file", "the folder", "both", "neither"]
)
def test_a_full_file_from_another_engine_never_grows_whatever_is_read_only(
    home, monkeypatch, modes
):
    expected, notes = row(*PROVE), home / "6x5-misere.notes"
    notes.write_bytes(full := b"\n%b 123" % (b"A" * 895) * 10**4)
    refuse(monkeypatch, *modes)
    assert row(*PROVE) == expected
    assert notes.read_bytes() == full if "xb" in modes else notes.stat().st_size < 10**5


def test_in_a_read_only_folder_the_file_stops_at_its_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_entries, "_MOST_BYTES", 20_000)
    refuse(monkeypatch, "xb")
    book, listener = SavedEntries(path := tmp_path / "6x5.notes", Variant(6, 5)), Listener()
    for first in range(0, 3000, 30):
        book.add(some_notes(first, 30), listener)
    assert 18_000 < path.stat().st_size <= 20_000
    assert len(listener.messages) == 1


def test_openings_that_another_engine_decided_are_decided_again(home, monkeypatch):
    def resumes():
        with monkeypatch.context() as patch:
            patch.setattr(prove.Journal, "discard", lambda journal: None)
            return "Resuming" in run("prove", "--all-openings").stderr

    assert [resumes(), resumes()] == [False, True]
    monkeypatch.setattr(prove, "SOURCE_DIGEST", "another")
    assert not resumes()


def test_the_checkpoint_of_another_engine_is_not_resumed(tmp_path, monkeypatch):
    def cancel(*_):
        raise CancelledError("for the test")

    def solve():
        return run("solve", "--size", 3, "-o", tmp_path / "table.parquet", status=130).stderr

    monkeypatch.setattr(build, "_write", cancel)
    assert ["Resuming" in solve(), "Resuming" in solve()] == [False, True]
    monkeypatch.setattr(build, "SOURCE_DIGEST", "another")
    assert "starts afresh" in solve()
