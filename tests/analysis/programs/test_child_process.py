"""However another program misbehaves, that is named, and nothing of it is left running."""

import contextlib
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest
from running import error, finish, run, script, spawn

from holdline_cli._analysis import program as programs

RIGHT = "for path in sys.stdin: print('a1-b1' * (path == '\\n'), flush=True)"
CHECK = ["crosscheck", "--size", "2x1"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit(7)", "empty board (an empty line), the program exited with status 7"),
        ("input(), print('a1-b1')", "about a1-b1, the program exited with status 0"),
        ("while input(): pass", "status 0 without an answer. An empty line is a question too"),
        ("os.kill(os.getpid(), 9)", "died of signal 9"),
        ("os.close(1), time.sleep(60)", "closed its output"),
        ("while True: print('a1-b1')", "flooded its output with lines"),
        ("while True: sys.stdout.write('a1-b1 ')", "flooded its output, with a line of"),
        (f"print('Welcome!')\n{RIGHT}", "too many lines: 'Welcome!', and then 'a1-b1'"),
        ("for path in sys.stdin: print('a1-b1\\n' * 2, flush=True)", "too many lines"),
        ("os.write(1, b'\\xff\\x1b[2J\\n'), input(), input()", r"'\xff\x1b[2J', which is not"),
        ("print('a1-b1-c1', flush=True), input(), input()", "not a move such as a1-b2"),
    ],
)
def test_what_it_did_in_place_of_answering(code, cause):
    assert cause in error(*CHECK, "--", *script(code), status=1)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (
            "input(), print('a1-b1', flush=True), time.sleep(60)",
            "silent for 0.5 s. Write and flush",
        ),
        ("for path in sys.stdin: path.strip() and print()", "silent for 0.5 s. An empty line is"),
        (RIGHT.replace("True", "False"), "held back 'a1-b1' for over 0.5 s"),
        (RIGHT.replace("flush", "end='', flush"), "with a line break and flush it"),
    ],
)
def test_silence(code, cause):
    assert cause in error(*CHECK, "--move-time", 0.5, "--", *script(code), status=1)


@pytest.mark.parametrize("command", ["crosscheck", "match"])
def test_there_is_no_shell(command, tmp_path):
    assert "No such file" in error(command, "--", f"touch {tmp_path}/made", status=1)
    assert "Permission denied" in error(command, "--", tmp_path, status=1)
    assert list(tmp_path.iterdir()) == []


def test_its_arguments_and_its_standard_error_pass_through(capfd):
    """It has time to finish, and what it writes after the last question does not count."""
    last = "time.sleep(0.1), print('bye'), print(sys.argv[1:], file=sys.stderr)"
    run(*CHECK, "--move-time", "inf", "--", *script(f"{RIGHT}\n{last}"), "--size", "$HOME *")
    assert capfd.readouterr().err == "['--size', '$HOME *']\n"


def with_a_helper(then):
    """Both ignore polite signals and the end of their input. Their numbers go to standard error."""
    return script(f"""
import signal
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
if not (helper := os.fork()):
    os.close(2), time.sleep(600)
print(os.getpid(), helper, file=sys.stderr)
{then}""")


def assert_gone(numbers):
    assert len(numbers.split()) == 2
    give_up = time.monotonic() + 20
    for number in map(int, numbers.split()):
        with contextlib.suppress(psutil.NoSuchProcess):
            while psutil.Process(number).status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < give_up
                time.sleep(0.01)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_nothing_outlives_a_signal(how):
    process = spawn(*CHECK, "--", *with_a_helper("os.close(2), time.sleep(600)"))
    numbers = process.stderr.readline()
    process.send_signal(how)
    finish(process, status=128 + how)
    assert_gone(numbers)


SLOW_TO_START_A_PROGRAM = """
import subprocess, time
from holdline_cli.__main__ import run

class SlowPopen(subprocess.Popen):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        time.sleep(1)

subprocess.Popen = SlowPopen
run()
"""


def test_nothing_outlives_a_signal_that_comes_as_it_starts():
    program = with_a_helper("os.close(2), time.sleep(600)")
    command = [sys.executable, "-c", SLOW_TO_START_A_PROGRAM, *CHECK, "--", *program]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    numbers = process.stderr.readline()
    process.terminate()
    finish(process, status=128 + signal.SIGTERM)
    assert_gone(numbers)


def test_nothing_outlives_its_parent(capfd):
    said = error(*CHECK, "--move-time", 0.5, "--", *with_a_helper("sys.exit(3)"), status=1)
    assert "exited with status 3" in said
    assert_gone(capfd.readouterr().err)


def test_nothing_is_left_where_there_are_no_groups_of_processes(capfd, monkeypatch):
    monkeypatch.setattr(programs, "sys", SimpleNamespace(platform="win32"))
    run(*CHECK, "--", *with_a_helper(RIGHT))
    assert_gone(capfd.readouterr().err)


@pytest.mark.parametrize(
    "answer",
    [
        "time.sleep(0.2), print(moves, flush=True), print(flush=True)",
        "time.sleep(0.5 * (moves != 'a1-b1 a1-c1 b1-c1')), print(moves + '\\n', flush=True)",
        "print(flush=True), time.sleep(0.2), print(moves, flush=True)",
    ],
)
def test_a_slow_program_with_a_line_too_many_is_not_called_wrong(answer):
    listed = {"": "a1-b1 a1-c1 b1-c1", "a1-b1": "b1-c1", "b1-c1": "b1-a1"}
    code = f"for path in sys.stdin: moves = {listed}.get(path.strip(), ''); {answer}"
    said = error("crosscheck", "--size", "3x1", "--", *script(code), status=1)
    assert "wrote too many lines" in said


def test_a_program_is_looked_for_on_the_path(tmp_path, monkeypatch):
    """Given a bare name, Windows would take the base interpreter and not the environment's."""
    (tmp_path / "mine").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", str(tmp_path))
    started, start = [], subprocess.Popen

    def noting(command, **options):
        started.append(command[0])
        return start(command, **options)

    monkeypatch.setattr(subprocess, "Popen", noting)
    run(*CHECK, "--", "mine", *script(RIGHT)[1:])
    assert started == [str(tmp_path / "mine")]


def test_a_file_in_this_folder_needs_its_dot_and_slash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "needs ./" not in error(*CHECK, "--", "my-bot", status=1)
    (tmp_path / "my-bot").touch(0o755)
    assert "needs ./ in front, as in `./my-bot`" in error(*CHECK, "--", "my-bot", status=1)
