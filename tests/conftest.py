import gc
import os

import pytest

from holdline_cli._store.book import NO_BOOK

# The plain solver and the compiler make many objects and little garbage.
gc.set_threshold(200_000)
pytest.register_assert_rewrite("browsing", "forging", "running", "serving")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SKIP_NOTHING"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """Small tables are built once for all tests, and never in the user's own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOLDLINE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # many tests start the command
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A folder for tables that does not exist yet."""
    monkeypatch.setenv("HOLDLINE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def many_cores(monkeypatch):
    """So that as many threads run as a test asks for."""
    monkeypatch.setattr("holdline_cli._support.machine._cores", lambda: 64)


@pytest.fixture
def without_book(monkeypatch):
    monkeypatch.setattr("holdline_cli._solver.sources.locator.book_for", lambda variant: NO_BOOK)


@pytest.fixture
def without_lengths(monkeypatch):
    """Positions that are not small get no length unasked, as on a large board."""
    monkeypatch.setattr("holdline_cli._solver.lengths.MOST_DOTS_UNASKED", 0)


@pytest.fixture
def searching(home, without_book, monkeypatch):
    """No table is built unasked, so that small boards are searched."""
    monkeypatch.setattr("holdline_cli._solver.sources.locator._SOLVED_UNASKED_DOTS", 0)
