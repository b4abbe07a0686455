"""Folders that cannot be written, streams that are full, runs that are killed, and Windows."""

import errno
import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from plain_solver import PlainGame
from running import COMMAND, error, finish, read_csv, row, rows, run, spawn, wait_until

from holdline_cli import FileError, Game
from holdline_cli._commands.main import main
from holdline_cli._store import container
from holdline_cli._support import files

needs_a_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


def shell(line):
    return subprocess.run(
        f"{shlex.join(COMMAND)} {line}", shell=True, capture_output=True, text=True
    )


@pytest.fixture
def unwritable(tmp_path):
    """A folder that not even the superuser can write to."""
    (tmp_path / "file").touch()
    return tmp_path / "file" / "folder"


@pytest.mark.parametrize("has_temporary_folder", [True, False])
def test_a_small_board_needs_no_home(unwritable, tmp_path, monkeypatch, has_temporary_folder):
    monkeypatch.setenv("HOLDLINE_HOME", str(unwritable))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path if has_temporary_folder else unwritable))
    for path in ("", "a1-b2"):
        found = row("best-move", "--size", 3, "--rules", "normal", "--path", path)
        assert found.items() >= PlainGame(3, 3, misere=False).answer(path).items()
    if has_temporary_folder:
        assert len(rows("openings", "--size", 3)) == 28
    else:
        assert "Set HOLDLINE_HOME" in error("stats", "--size", 3, status=1)


def test_a_table_that_cannot_be_kept_leaves_nothing_behind(unwritable, tmp_path):
    places = os.environ | {"HOLDLINE_HOME": str(unwritable), "TMPDIR": str(tmp_path)}
    assert "without keeping" in finish(spawn("outcome", "--size", 3, env=places))[1]
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_the_next_run_removes_a_killed_draft_but_not_a_living_one(tmp_path):
    target = tmp_path / "out.jsonl"

    def drafts():
        return list(tmp_path.glob(".*.part"))

    process = spawn("export", "--depth", 9, "--yes", "-o", target)
    try:
        wait_until(lambda: any(size_of(draft) for draft in drafts()), process)
        run("outcome", "-o", target)
        assert len(drafts()) == 1
    finally:
        process.kill()
        process.communicate()
    run("outcome", "-o", target)
    assert list(tmp_path.iterdir()) == [target]


def size_of(file):
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


@needs_a_full_device
@pytest.mark.parametrize("stream", ["> /dev/full", ">&-"], ids=["full", "closed"])
@pytest.mark.parametrize("command", ["outcome", "show", "play < /dev/null", "completion zsh"])
def test_an_answer_that_cannot_be_written_is_an_error(command, stream):
    done = shell(f"{command} {stream}")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert ("No space left" if "full" in stream else "closed") in done.stderr


@needs_a_full_device
@pytest.mark.parametrize("command", ["--help", "--version", "solve --help"])
def test_help_that_cannot_be_written_is_an_error(command):
    done = shell(f"{command} > /dev/full")
    assert (done.returncode, done.stderr) == (1, "Error: No space left on device\n")


@needs_a_full_device
def test_messages_that_cannot_be_written_cost_neither_the_answer_nor_the_status():
    done = shell("review --path 'a1-d4 d4-d2 resigns' 2> /dev/full")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 3)
    assert [
        shell(f"outcome {wrong} 2> /dev/full").returncode for wrong in ("--size 0", "--no")
    ] == [2, 2]


def test_messages_for_a_closed_stream_reach_no_file(tmp_path):
    """The next file to be opened takes the number of the closed stream, unless that is held."""
    code = "from holdline_cli import __main__ as m; from holdline_cli._commands import main as c\n"
    code += "c.main = lambda **_: (kept := open('out', 'w'), m.os.write(2, b'message'))\n"
    line = shlex.join([sys.executable, "-c", f"{code}m.run()"])
    subprocess.run(f"{line} 2>&-", shell=True, check=True, cwd=tmp_path)
    assert (tmp_path / "out").read_text() == ""


def test_a_home_under_an_unknown_user(monkeypatch):
    monkeypatch.setenv("HOLDLINE_HOME", "~no-such-user/tables")
    assert row("outcome")["winner"] == "first"


def test_the_api_answers_when_its_messages_cannot_be_written(home, monkeypatch):
    monkeypatch.setattr(sys, "stderr", closed := io.StringIO())
    closed.close()
    assert Game(2).outcome().winner == "second"


@pytest.mark.parametrize("command", ["prove", "solve", "outcome", "openings", "show"])
@pytest.mark.parametrize("fault", ["no folder", "long name", "not ours", "protected"])
def test_a_target_is_refused_before_the_work(tmp_path, home, monkeypatch, command, fault):
    ending = ".png" if command == "show" else ".parquet"
    target = tmp_path / {"no folder": "no/out", "long name": "x" * 300}.get(fault, "out")
    target = target.with_suffix(ending)
    if fault == "not ours":
        target.touch()
        tmp_path.chmod(0o1777)
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    elif fault == "protected":
        target.touch()
        monkeypatch.setattr(Path, "open", refusing_to_update(target, Path.open))
    monkeypatch.setattr("holdline_cli._solver.prove.LocalSearch", None)
    hints = ["--hints"] if command == "show" else []
    message = error(command, *hints, "--size", 3, "-o", target, status=1)
    assert message.startswith("Error: cannot write")
    assert not home.exists()


def refusing_to_update(target, open_):
    def refusing(path, mode="r", *rest, **options):
        if path == target and "+" in mode:
            raise PermissionError(errno.EPERM, "")
        return open_(path, mode, *rest, **options)

    return refusing


@pytest.fixture
def like_windows(monkeypatch):
    """No file that is open can be replaced, and tables stay open, as large ones do."""
    replace = Path.replace

    def refusing(draft, target):
        if {str(draft), str(target)} & {file.path for file in psutil.Process().open_files()}:
            raise PermissionError(errno.EACCES, "in use")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(files, "_ON_WINDOWS", True)
    monkeypatch.setattr(container, "_READ_WHOLE_BELOW", 0)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_on_windows_the_answers_can_replace_their_input(tmp_path, like_windows, ending):
    run("export", "--depth", 1, "-o", sheet := tmp_path / f"games.{ending}")
    with sheet.open(), pytest.raises(FileError, match="denied"), files.replacing(sheet):
        pass
    run("outcome", "--input", sheet, "-o", sheet)
    run("outcome", "--input", sheet, "--column", "path", "-o", tmp_path / "again.csv")
    assert "input_input_path" in read_csv(tmp_path / "again.csv")[0]


def test_on_windows_a_game_can_replace_its_own_file(tmp_path, home, like_windows):
    stored = Game("4x3")
    before = stored.best_move()
    table = shutil.copy(stored.solve().table[0], tmp_path / "table.parquet")
    named = Game(table=table)
    assert named.best_move() == stored.best_move() == before
    named.solve(table)
    assert named.best_move() == before
    stored.prove("a1-b1", output=(proof := tmp_path / "proof.parquet"))
    proved = Game(table=proof)
    proved.outcome("a1-b1")
    proved.prove(output=proof)
    assert proved.outcome().winner == before.winner


@pytest.mark.parametrize(("on_windows", "status"), [(True, 0), (False, 1)])
@pytest.mark.parametrize("command", ["outcome", "show"])
def test_on_windows_a_closed_pipe_is_an_invalid_argument(monkeypatch, on_windows, status, command):
    class Closed(io.RawIOBase):
        def writable(self):
            return True

        def write(self, data):
            if data:
                raise OSError(errno.EINVAL, "")
            return 0

    monkeypatch.setattr(files, "_ON_WINDOWS", on_windows)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed(), "utf-8"))
    assert main([command], standalone_mode=False) == status


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_file_system_without_locks(tmp_path, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "")

    monkeypatch.setattr("fcntl.flock", unsupported)
    assert row("solve", "--size", 3, "-o", tmp_path / "table.parquet")["rows"] == 128
    assert [path.name for path in tmp_path.iterdir()] == ["table.parquet"]


def test_a_disk_without_locks_gets_advice(home, tmp_path, monkeypatch):
    def no_locks(*arguments):
        raise OSError(errno.ENOLCK, "")

    monkeypatch.setattr("fcntl.flock", no_locks)
    said = error("solve", "--size", 3, "-o", tmp_path / "table.parquet", status=1)
    assert "No locks available" in said
    assert "local disk" in said
    assert row("outcome", "--size", 3)["moves_left"] == 4


@pytest.mark.parametrize(
    "command",
    [
        "outcome --input {games}",
        "outcome --input - < {games}",
        "export --depth 3 --format xlsx",
        "export --depth 3 --format parquet",
    ],
)
def test_a_temporary_file_that_fails_is_not_blamed_on_the_users(tmp_path, monkeypatch, command):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # as Python would keep a file cut short
    (games := tmp_path / "games.csv").write_text("path\n" + "a1-d4 d4-d2\n" * 20_000)
    run("export", "--depth", 3)  # so that the engine is compiled
    line = f"ulimit -f 20; {shlex.join(COMMAND)} {command.format(games=games)}"
    done = subprocess.run(line, shell=True, capture_output=True)
    assert done.returncode == 1
    (said,) = done.stderr.decode().splitlines()
    assert said.startswith("Error: cannot write a temporary file: File too large")
