"""The examples in the manual and in --help are true."""

import doctest
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from running import ROOT, row, run
from serving import Served

from holdline_cli._commands import options
from holdline_cli._commands.main import main

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "data" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    shutil.copy(ROOT / "data" / "example-games.csv", tmp_path / "games.csv")
    (tmp_path / "docs").mkdir()
    mine, bot = blocks(ROOT / "docs" / "programs.md", "python")
    wrong = mine.replace("range(2 * steps + 1)", "range(0, 2 * steps + 1, 2)")
    for name, program in {"mine.py": mine, "bot.py": bot, "wrong.py": wrong}.items():
        (tmp_path / name).write_text(program)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "(?:console|pycon)")], ids=lambda page: page.name
)
def test_examples(page, monkeypatch):
    """The commands go first, so that Python may read what they write."""
    check_console_examples(page, monkeypatch)
    failed, attempted = doctest.testfile(
        str(page), module_relative=False, optionflags=doctest.ELLIPSIS
    )
    assert (failed, attempted > 0) == (0, bool(blocks(page, "pycon")))


def check_console_examples(page, monkeypatch):
    choose = options.choose_format
    monkeypatch.setattr(
        options,
        "choose_format",
        lambda asked, file: choose(asked or (None if file else "text"), file),
    )
    for example in "".join(blocks(page, "console")).split("$ holdline ")[1:]:
        command, _, expected = example.partition("\n")
        result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
        fails = expected.startswith("Error") or "the program is wrong" in expected
        assert (result.exit_code != 0) == fails, result.output
        assert not expected.startswith("..."), f"{command} has to show something"
        shown = result.stdout + result.stderr * (fails or " -- " in command)
        pattern = ".*".join(map(re.escape, expected.split("...")))
        assert re.fullmatch(pattern, shown, re.DOTALL), f"{command}\n{shown}"


@pytest.mark.parametrize("name", ["", *main.commands])
def test_every_help_has_examples_that_run(name):
    examples = re.findall(r"^    holdline (.*)", run(*name.split(), "--help").stdout, re.MULTILINE)
    assert examples
    for example in examples:
        assert example.startswith(name)
        if name == "serve":
            with Served(*shlex.split(example)[1:]) as server:
                assert server.get("/").status == 200
        else:
            run(*shlex.split(example))


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(
        (ROOT / "docs" / f"{page}.md").read_text()
        for page in ("commands", "spreadsheets", "programs", "teaching")
    )
    for name, command in main.commands.items():
        assert f"### {name}\n" in manual
        flags = [option.opts[0] for option in command.params if option.opts[0].startswith("-")]
        assert [flag for flag in flags if not re.search(rf"[` ]{flag}(?![\w-])", manual)] == []


def test_the_forms_in_the_table_of_notations():
    table = re.findall(
        r"^\|.*\| (`.*`) \|$", (ROOT / "docs" / "notation.md").read_text(), re.MULTILINE
    )
    forms = re.findall("`(.*?)`", " ".join(table))
    assert len(forms) > 10
    assert {row("outcome", "--path", form)["path"] for form in forms} == {"a1-d4 d4-d2"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    local = r'(?:\]\(|src=")(?!https://)([^)"#]*)#?([^)"]*)'
    for name, heading in re.findall(local, page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not heading or heading in headings_of(target), f"{name}#{heading}"


def headings_of(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_ci_runs_the_readmes_test_command():
    (command,) = [block.strip() for block in blocks(ROOT / "README.md", "sh") if "pytest" in block]
    assert command in (ROOT / ".ci" / "run").read_text()
