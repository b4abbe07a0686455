import gc
import os
import signal

import pytest
from filelock import FileLock

from holdline_cli._store.book import NO_BOOK

# The plain solver and the compiler make many objects and little garbage.
gc.set_threshold(200_000)
pytest.register_assert_rewrite("browsing", "forging", "running", "serving")


# Under `nohup` or in the background, these are ignored, and the commands that tests start would
# inherit that. They do not inherit a handler that does nothing.
for number in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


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
    monkeypatch.setattr("holdline_cli._solver.answer.MOST_DOTS_UNASKED", 0)


@pytest.fixture
def searching(home, without_book, monkeypatch):
    """No table is built unasked, so that small boards are searched."""
    monkeypatch.setattr("holdline_cli._solver.sources.locator._SOLVED_UNASKED_DOTS", 0)


@pytest.fixture
def small_searches(monkeypatch):
    """For a test that starts hundreds of searches, and would spend its time clearing memory."""
    for name in (
        "local._FIRST_TABLE_BYTES",
        "grundy.TABLE_BYTES",
        "forms.TABLE_BYTES",
        "depth_first.SMALL_TABLE_BYTES",
    ):
        monkeypatch.setattr(f"holdline_cli._engine.search.{name}", 1 << 16)


@pytest.fixture(scope="module", autouse=True)
def small_heap():
    """The product collects garbage at times. That is slow if it visits what all tests have left."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def kernels_compiled_once(shared_home, tmp_path_factory):
    """Each worker compiles some of the kernels, and later loads the others from the cache."""
    import running  # only now, so that its assertions are rewritten

    jobs = {
        "gw0": ["prove --size 9x2"],
        "gw1": ["prove --size 4"],
        "gw2": ["solve --size 3", "prove --size 4"],  # which waits for gw1, as most tests search
    }
    for job in jobs.get(os.environ.get("PYTEST_XDIST_WORKER"), []):
        with FileLock(tmp_path_factory.getbasetemp().parent / f"{job}.lock"):
            running.run(*job.split(), "-o", tmp_path_factory.mktemp("kernels") / "file.parquet")
