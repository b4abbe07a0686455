"""What was released keeps working. These tests use public names only.

The files in `cases/release/` are what the release printed. Add to them, but never change them.
"""

import doctest
import inspect
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import holdline_cli

CASES = Path(__file__).parent / "cases"
NAMES = json.loads((CASES / "release" / "names.json").read_text())
SCRIPTS = (CASES / "release" / "commands.txt").read_text("utf-8").split("## ")[1:]


@pytest.fixture(autouse=True)
def folder_of_old_files(tmp_path, monkeypatch):
    shutil.copytree(CASES / "format-1", tmp_path, dirs_exist_ok=True)
    shutil.copy(CASES / "release" / "games.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOLDLINE_HOME", "home")
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")


def shell(line):
    holdline = shlex.join([sys.executable, "-m", "holdline_cli"])
    script = f'holdline() {{ {holdline} "$@"; }}; {line}'
    return subprocess.run(script, shell=True, capture_output=True, encoding="utf-8")


def holds(released, found):
    """`...` is a figure that may vary. A row may have gained columns, and prose a sentence."""
    if record := re.fullmatch(r"( *\{.*)(\},?)", released):
        return re.fullmatch(f"{re.escape(record[1])}(, .*)?{record[2]}", found) is not None
    pattern = "[0-9]+".join(map(re.escape, released.split("...")))
    gained = " .*" if released.endswith(".") else ",.*|  .*"
    return re.fullmatch(f"{pattern}({gained})?", found) is not None


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.partition("\n")[0])
def test_commands_print_what_they_did(script):
    for step in re.split(r"^\$ ", script, flags=re.MULTILINE)[1:]:
        line, *released, status = step.rstrip("\n").split("\n")
        done = shell(line)
        assert f"[exit {done.returncode}]" == status, f"{line}\n{done.stderr}"
        assert "Traceback" not in done.stderr
        found = done.stdout.splitlines()
        while len(found) > len(released) and re.match(r"\w+: ", found[-1]):
            found.pop()  # a new column, in a row that is written as a line for each
        assert len(found) == len(released), f"{line}\n{done.stdout}"
        assert [pair for pair in zip(released, found, strict=True) if not holds(*pair)] == [], line


@pytest.mark.parametrize("command", NAMES["flags"])
def test_every_flag_is_still_there(command):
    offered = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", shell(f"holdline {command} --help").stdout)
    assert set(NAMES["flags"][command]) <= set(offered)


@pytest.mark.parametrize("name", NAMES["arguments"])
def test_every_function_takes_the_arguments_that_it_did(name):
    function = holdline_cli
    for part in name.split("."):
        function = getattr(function, part)
    now = inspect.signature(function).parameters.values()
    written = [f"{each.kind.name} {each.replace(annotation=each.empty)}" for each in now]
    released = NAMES["arguments"][name]
    assert written[: len(released)] == released
    assert all("=" in added for added in written[len(released) :])


def test_the_api_gives_what_it_did():
    failed, attempted = doctest.testfile(str(CASES / "release" / "api.txt"), module_relative=False)
    assert attempted > 0 == failed
