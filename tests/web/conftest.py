import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest
from browsing import CHROMIUM, Visit
from playwright.sync_api import expect, sync_playwright
from running import run
from serving import Served

# What Safari 15.0 lacks and the type check cannot tell, as it knows no versions of the DOM.
AS_IN_AN_OLD_BROWSER = """
    delete AbortSignal.timeout; delete AbortSignal.any; delete AbortSignal.prototype.reason;
    delete HTMLFormElement.prototype.requestSubmit; delete Array.prototype.toSorted;
    delete window.reportError; delete window.structuredClone; delete window.DecompressionStream;
"""


@pytest.fixture(scope="module")
def server():
    with Served("--time-limit", 0.5) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("the page's tests need Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(request, browser):
    """Opens the page. A script's error, a broken policy or a foreign request fails the test."""
    contexts, faults = [], []

    def open_page(address=None, screen=None, before=lambda page: None, **query):
        address = address or request.getfixturevalue("server").address
        contexts.append(browser.new_context(**screen or {}))
        page = contexts[-1].new_page()
        page.add_init_script(AS_IN_AN_OLD_BROWSER)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
        page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r))
        before(page)
        page.goto(f"{address}?{urlencode(query)}")
        expect(page.locator("#dots button").first).to_be_visible()
        return Visit(page)

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def page_file(tmp_path_factory):
    """The page for 4x4 in one file."""
    file = tmp_path_factory.mktemp("page") / "game.html"
    run("page", "-o", file, "--seed", 1, "--puzzles", 9)
    return file


@pytest.fixture
def node():
    """Runs a script of this folder on a page in one file, and gives what it prints."""
    if not shutil.which("node"):
        pytest.skip("the tests of the page's state and sources need Node.js")

    def run_script(name, file, text=""):
        command = ["node", Path(__file__).with_name(name), file]
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run_script
