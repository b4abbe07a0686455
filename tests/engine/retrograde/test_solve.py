"""Solves that are repeated, stopped, starved or run side by side."""

import errno
import resource
import signal
import subprocess
import sys

import numpy as np
import pytest
from running import error, finish, row, rows, run, spawn

from holdline_cli._engine.retrograde import discover
from holdline_cli._engine.retrograde.checkpoint import Checkpoint
from holdline_cli._solver import build
from holdline_cli._support import machine
from holdline_cli._support.listener import Listener
from holdline_cli._support.machine import Resources

# The command, with a signal arriving while the checkpoint's array `name` is written.
SIGNALLING = """
import contextlib, os
from holdline_cli.__main__ import run
from holdline_cli._engine.retrograde.checkpoint import Checkpoint

@contextlib.contextmanager
def writing(self, name, replaces="", writing=Checkpoint.writing):
    with writing(self, name, replaces) as append:
        yield append
        if name == "{name}":
            os.kill(os.getpid(), {sign})

Checkpoint.writing = writing
run()
"""


def solved(folder, *options):
    run("solve", *options, "-o", folder / "table.parquet")
    return (folder / "table.parquet").read_bytes()


@pytest.fixture(scope="module")
def whole_5x5(tmp_path_factory):
    return solved(tmp_path_factory.mktemp("5x5"), "--size", "5x5")


def stop_before(name, monkeypatch):
    """Fill the disk just as the checkpoint's array `name` is to be written."""
    writing = Checkpoint.writing

    def failing(self, written, replaces=""):
        if written == name:
            raise OSError(errno.ENOSPC, "full")
        return writing(self, written, replaces)

    monkeypatch.setattr(Checkpoint, "writing", failing)
    monkeypatch.setattr(discover, "_LEAST_SECONDS_PER_SAVE", 0)
    monkeypatch.setattr(discover, "_WORK_PER_SAVE", 0)


@pytest.mark.parametrize("threads", [1, 3, 8])
def test_the_bytes_do_not_depend_on_the_threads(tmp_path, whole_5x5, many_cores, threads):
    assert solved(tmp_path, "--size", "5x5", "--threads", threads) == whole_5x5
    assert [path.name for path in tmp_path.iterdir()] == ["table.parquet"]


def test_games_counted_backwards_and_forwards_agree_past_the_width_of_a_word(home):
    games = row("solve", "--size", "5x5")["games"]
    by_move = [r["games"] for r in rows("stats", "--size", "5x5") if r["by"] == "move_number"]
    assert games == sum(by_move) > 2**53


@pytest.mark.parametrize("name", ["keys-24", "waiting-9", "words-0", "words-25"])
def test_a_solve_resumes_after_a_full_disk(tmp_path, whole_5x5, monkeypatch, name):
    target = tmp_path / "table.parquet"
    target.write_text("an older table")
    with monkeypatch.context() as patch:
        stop_before(name, patch)
        assert "No space left" in error("solve", "--size", "5x5", "-o", target, status=1)
    assert target.read_text() == "an older table"
    assert "Resuming" in run("solve", "--size", "5x5", "-o", target).stderr
    assert target.read_bytes() == whole_5x5


def test_a_stop_while_a_layer_is_redone_keeps_the_rest(tmp_path):
    checkpoint = Checkpoint(tmp_path, "stamp", Listener())
    for name in ("kept", "redone"):
        with checkpoint.writing(name) as append:
            append(np.arange(5))
    with pytest.raises(KeyboardInterrupt), checkpoint.writing("redone"):
        raise KeyboardInterrupt
    resumed = Checkpoint(tmp_path, "stamp", Listener())
    assert ("kept" in resumed, "redone" in resumed) == (True, False)


def test_threads_give_way_to_a_memory_limit(tmp_path, whole_5x5, many_cores, monkeypatch):
    started, workers = [], build.Workers
    monkeypatch.setattr(build, "Workers", lambda n: started.append(n) or workers(n))
    assert solved(tmp_path, "--size", "5x5", "--threads", 64, "--memory", "400MB") == whole_5x5
    assert 2 < max(started) <= 5


@pytest.mark.parametrize("harm", ["flip", "cut", "manifest", "other rules"])
def test_a_checkpoint_that_cannot_be_trusted_is_not(tmp_path, whole_5x5, monkeypatch, harm):
    target, folder = tmp_path / "table.parquet", tmp_path / "table.parquet.checkpoint"
    with monkeypatch.context() as patch:
        stop_before("words-13", patch)
        rules = "normal" if harm == "other rules" else "misere"
        run("solve", "--size", "5x5", "--rules", rules, "-o", target, status=1)
    saved = (folder / "words-9.words").read_bytes()
    if harm == "flip":
        (folder / "words-9.words").write_bytes(saved[:6] + bytes([saved[6] ^ 8]) + saved[7:])
    elif harm == "cut":
        (folder / "words-9.words").write_bytes(saved[:-8])
    elif harm == "manifest":
        (folder / "manifest.json").write_text("[")
    assert "starts afresh" in run("solve", "--size", "5x5", "-o", target).stderr
    assert target.read_bytes() == whole_5x5


@pytest.mark.parametrize(
    ("sign", "status", "name"),
    [
        (signal.SIGKILL, -9, "keys-17"),
        (signal.SIGKILL, -9, "words-12"),
        (signal.SIGINT, 130, "words-12"),
    ],
)
def test_a_solve_resumes_after_a_signal(tmp_path, whole_5x5, sign, status, name):
    command = ["solve", "--size", "5x5", "-o", tmp_path / "table.parquet"]
    code = SIGNALLING.format(name=name, sign=int(sign))
    done = subprocess.run([sys.executable, "-c", code, *command], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert not (tmp_path / "table.parquet").exists()
    assert "Resuming" in run(*command).stderr
    assert (tmp_path / "table.parquet").read_bytes() == whole_5x5
    assert [path.name for path in tmp_path.iterdir()] == ["table.parquet"]


def test_a_real_failure_to_write_leaves_the_good_table(tmp_path, monkeypatch):
    good = solved(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # as Python would keep a file cut short

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2, len(good) // 2))

    process = spawn("solve", "-o", tmp_path / "table.parquet", preexec_fn=limit_file_size)
    assert "File too large" in finish(process, 1)[1]
    assert (tmp_path / "table.parquet").read_bytes() == good


def test_solves_of_one_file_take_turns(tmp_path, whole_5x5):
    processes = [
        spawn("solve", "--size", "5x5", "-o", tmp_path / "table.parquet") for _ in range(3)
    ]
    assert any("Waiting" in messages for _, messages in [finish(p) for p in processes])
    assert (tmp_path / "table.parquet").read_bytes() == whole_5x5
    assert [path.name for path in tmp_path.iterdir()] == ["table.parquet"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--size", "8x8"], "up to 36 dots"), (["--size", "6x6", "--memory", "1GB"], "needs about")],
)
def test_a_board_that_cannot_fit_is_refused_early(tmp_path, options, cause):
    message = error("solve", *options, "-o", tmp_path / "table.parquet", status=3)
    assert cause in message
    assert f"`holdline prove --size {options[1]}`" in message
    assert list(tmp_path.iterdir()) == []


def test_a_place_that_cannot_hold_a_table(tmp_path, monkeypatch):
    assert "No such file" in error("solve", "-o", tmp_path / "no" / "table.parquet", status=1)
    assert "not an ordinary file" in error("solve", "-o", tmp_path, status=1)
    assert "a Parquet file" in error("solve", "-o", tmp_path / "table.csv", status=2)
    (tmp_path / "file").touch()
    monkeypatch.setenv("HOLDLINE_HOME", str(tmp_path / "file" / "home"))
    assert "Set HOLDLINE_HOME" in error("solve", status=1)


@pytest.mark.parametrize(
    ("text", "size"), [("4GB", 4 * 10**9), ("1.5g", 15 * 10**8), ("512 MiB", 2**29), (10**9, 10**9)]
)
def test_amounts_of_memory(text, size):
    assert Resources.parse(None, text).memory_limit() == size


@pytest.mark.parametrize(
    "files",
    [
        {"box/job/memory.max": "max", "box/memory.max": 10**8, "box/cpu.max": "50000 100000"},
        {
            "memory/box/memory.limit_in_bytes": 10**8,
            "cpu/box/job/cpu.cfs_quota_us": -1,
            "cpu/box/job/cpu.cfs_period_us": 100000,
            "cpu/box/cpu.cfs_quota_us": 50000,
            "cpu/box/cpu.cfs_period_us": 100000,
        },
    ],
    ids=["cgroup v2", "cgroup v1"],
)
def test_a_container_sets_the_defaults(tmp_path, monkeypatch, files):
    for name, content in ({"own": "0::/box/job"} | files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUP", tmp_path / "own")
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert (Resources().memory_limit(), Resources().thread_count()) == (90_000_000, 1)
