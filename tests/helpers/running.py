"""Ways to run the command, and the files that tests share."""

import csv
import json
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner

from holdline_cli._commands.main import main

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "holdline_cli"]
# A pattern for all that `solve` says, if it has nothing to compile or to resume.
ABOUT_THE_ROWS = r"The table has one row for each class .*\n`holdline export .* its own path\.\n"


def run(*arguments, status=0, input=None):
    """Run in this process. An exception that would show a traceback fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(*arguments, **options):
    command, *rest = arguments
    return json.loads(run(command, "--format", "json", *rest, **options).stdout)


def row(*arguments):
    (only,) = rows(*arguments)
    return only


def error(*arguments, status):
    result = run(*arguments, status=status)
    assert result.stdout == ""
    return result.stderr


def spawn(*arguments, command=COMMAND, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([*command, *map(str, arguments)], **options)


def finish(process, status=0):
    output, messages = process.communicate(timeout=300)
    assert process.returncode == status, messages
    assert "Traceback" not in messages
    return output, messages


def wait_until(condition, process):
    """Wait for something that a running process is to bring about."""
    give_up = time.monotonic() + 200
    while not condition():
        assert process.poll() is None, "the process ended first"
        assert time.monotonic() < give_up
        time.sleep(0.005)


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def options_of(board):
    """The options for a row with the columns size, rules and max_length."""
    limit = ["--max-length", board["max_length"]] if board["max_length"] else []
    return ["--size", board["size"], "--rules", board["rules"], *limit]


def planted(width, height, fault=None, *flags):
    """The command of a program whose rules have that fault."""
    return [
        sys.executable,
        ROOT / "tests/helpers/planted.py",
        *map(str, (width, height, fault)),
        *flags,
    ]


def script(code):
    """The command of a program that quickly starts, and buffers its output as Python would."""
    return [sys.executable, "-I", "-S", "-c", f"import os, sys, time\n{code}"]


class FakeClock:
    """A clock for a budget. It stands still until `skip` moves it on."""

    now = 0

    def __call__(self):
        return self.now

    def skip(self, seconds):
        self.now += seconds
