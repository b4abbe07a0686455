"""What was released keeps working. What these tests ask uses public names only.

Each folder of `cases/releases/` is what one release offered and printed. Never change them.
Where a release knew no lengths, and so not the best move, `filled-in.txt` has what a table prints.
"""

import csv
import doctest
import inspect
import json
import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from click.testing import CliRunner
from serving import Served

import holdline_cli
from holdline_cli._commands.main import main

CASES = Path(__file__).parent / "cases"
RELEASES = sorted((CASES / "releases").iterdir())


def of_each_release(entries):
    """A test for each name and value that `entries` finds in a release's folder."""
    cases = [
        pytest.param(name, value, id=f"{release.name} {name}")
        for release in RELEASES
        for name, value in entries(release)
    ]
    return pytest.mark.parametrize(("name", "released"), cases)


def scripts_in(release):
    scripts = (release / "commands.txt").read_text("utf-8").split("## ")[1:]
    return [script.split("\n", 1) for script in scripts]


def steps_in(script):
    steps = re.split(r"^\$ ", script, flags=re.MULTILINE)[1:]
    return [step.rstrip("\n").split("\n") for step in steps]


FILLED_IN = {step[0]: step for step in steps_in((CASES / "filled-in.txt").read_text("utf-8"))}


def names_in(release, kind):
    return json.loads((release / "names.json").read_text())[kind].items()


@pytest.fixture(autouse=True)
def folder_of_old_files(tmp_path, monkeypatch):
    for pattern in ("format-*/*", "releases/*/*.csv", "releases/*/*.py"):
        for file in CASES.glob(pattern):
            shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOLDLINE_HOME", "home")
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")


def shell(line):
    """The exit status, the output and the messages. A plain command needs no new interpreter."""
    if (
        re.fullmatch(r"""holdline( +([\w.,/=:-]+|"[^"$`\\]*"|'[^']*'))*""", line)
        and " -- " not in line
    ):
        done = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
        return done.exit_code, done.stdout, done.stderr
    python = shlex.quote(sys.executable)
    script = f"""
        PATH={shlex.quote(str(Path(sys.executable).parent))}:$PATH
        holdline() {{ {python} -m holdline_cli "$@"; }}
        check_proof() {{ {python} -m check_proof "$@"; }}
        {line}"""
    ended = subprocess.run(script, shell=True, capture_output=True, encoding="utf-8")
    return ended.returncode, ended.stdout, ended.stderr


def in_released_columns(printed, found):
    """Columns go by name, so both tables are cut down to those that the release had."""
    header = re.fullmatch(r"\w+([,\t])[\w,\t]+", printed[0]) if printed else None
    if not header or not found:
        return printed, found
    old, new = (list(csv.reader(lines, delimiter=header[1])) for lines in (printed, found))
    places = [new[0].index(name) for name in old[0]]
    length = len(list(takewhile(lambda row: len(row) == len(old[0]), old)))
    cut = [[row[place] for place in places] for row in new[:length]]
    # What follows is the output of a second command on the same line.
    later_printed, later_found = in_released_columns(printed[length:], found[length:])
    return [*map("|".join, old[:length]), *later_printed], [*map("|".join, cut), *later_found]


def holds(released, found):
    """`...` is a figure that may vary. A row may have gained columns, and prose a sentence."""
    if re.fullmatch(r" *\{.*\},?", released):
        old, new = (json.loads(line.rstrip(",")) for line in (released, found))
        return old.items() <= new.items()
    pattern = "[0-9]+".join(map(re.escape, released.split("...")))
    gained = " .*" if released.endswith(".") else "  .*"
    return found == released or re.fullmatch(f"{pattern}({gained})?", found) is not None


@of_each_release(scripts_in)
def test_commands_print_what_they_did(name, released):
    for step in steps_in(released):
        line, *printed, status = FILLED_IN.get(step[0], step)
        code, output, messages = shell(line)
        assert f"[exit {code}]" == status, f"{line}\n{messages}"
        assert "Traceback" not in messages
        printed, found = in_released_columns(printed, output.splitlines())
        while len(found) > len(printed) and re.match(r"\w+: ", found[-1]):
            found.pop()  # a new column, in a row that is written as a line for each
        assert len(found) == len(printed), f"{line}\n{output}"
        assert [pair for pair in zip(printed, found, strict=True) if not holds(*pair)] == [], line


@of_each_release(lambda release: names_in(release, "flags"))
def test_every_flag_is_still_there(name, released):
    """A flag counts where the help declares it, and not where another's help mentions it."""
    options = shell(f"holdline {name} --help")[1].partition("\nOptions:\n")[2]
    declared = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)", options, re.MULTILINE)
    assert set(released) <= set(", ".join(declared).split(", "))


@of_each_release(lambda release: names_in(release, "arguments"))
def test_every_function_takes_the_arguments_that_it_did(name, released):
    function = holdline_cli
    for part in name.split("."):
        function = getattr(function, part)
    now = inspect.signature(function).parameters.values()
    written = [f"{each.kind.name} {each.replace(annotation=each.empty)}" for each in now]
    assert written[: len(released)] == released
    assert all("=" in added for added in written[len(released) :])


class FillingIn(doctest.OutputChecker):
    def check_output(self, want, got, flags):
        if "path_after=" not in want:
            got = re.sub(r", path_after='[^']*'", "", got)
        unknown = re.sub(r"moves_left=\d+", "moves_left=None", got)
        return any(doctest.OutputChecker().check_output(want, it, flags) for it in (got, unknown))


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_the_api_gives_what_it_did(release):
    text = (release / "api.txt").read_text("utf-8")
    # The first two releases were recorded with a check on the order of columns.
    text = re.sub(r"^\.\.\. +assert list\(frame.columns\).*\n", "", text, flags=re.MULTILINE)
    # CHANGELOG.md has this: where an option overrules a cell, the row names the option's game.
    text = text.replace(
        "Ann,a1-c3,3x3,normal,a1-c3,second,second", "Ann,a1-c3,4x4,normal,a1-c3,second,second"
    )
    examples = doctest.DocTestParser().get_doctest(text, {}, release.name, "api.txt", 0)
    failed, attempted = doctest.DocTestRunner(FillingIn()).run(examples)
    assert attempted > 0 == failed


def json_holds(released, found):
    """An object may have gained keys, and a null a value."""
    if isinstance(released, dict):
        return all(key in found and json_holds(released[key], found[key]) for key in released)
    if isinstance(released, list):
        return len(released) == len(found) and all(map(json_holds, released, found))
    return released is None or released == found


def test_the_routes_answer_as_they_did():
    files = sorted(CASES.glob("releases/*/routes.json"))
    routes = [each for file in files for each in json.loads(file.read_text()).items()]
    assert routes
    with Served() as server:
        for address, (status, released) in routes:
            route, _, query = address.partition("?")
            response = server.when_ready(route, **dict(parse_qsl(query)))
            assert response.status == status, address
            assert json_holds(released, response.json), address
