"""The package works once installed, away from its checkout."""

import os
import shutil
import subprocess
import sys

import pytest
from running import ROOT
from serving import Served


def quietly(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pip(*arguments):
    quietly(
        sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-build-isolation", "--no-index"
    )


@pytest.fixture
def site(tmp_path_factory):
    """The same place for each install, so that the second finds the engine compiled."""
    yield (folder := tmp_path_factory.getbasetemp() / "site")
    for path in [folder, *folder.rglob("*")] if folder.exists() else []:
        path.chmod(0o755)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_main_job_runs_from_a_read_only_install(tmp_path, home, site, origin):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT / "holdline_cli", source / "holdline_cli", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("setup.cfg", "pyproject.toml", "README.md", "check_proof.py"):
        shutil.copy(ROOT / name, source)
    if origin == "wheel":
        pip("wheel", source, "--wheel-dir", tmp_path)
        pip("install", *tmp_path.glob("*.whl"), "--target", site)
    elif shutil.which("git"):
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "-m", "all"]):
            quietly(*git, *step)
        pip("install", f"git+{source.as_uri()}", "--target", site)
    else:
        pytest.skip("git is not installed")
    installed = sorted(site.rglob("*"))
    for path in [site, *installed]:
        path.chmod(0o555)
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    place = quietly(
        sys.executable, "-c", "import holdline_cli; print(holdline_cli.__file__)", **options
    )
    assert place.startswith(str(site))
    assert "second,8,b1-d1" in quietly(
        site / "bin" / "holdline", "best-move", "--path", "a1-b1", **options
    )
    assert not home.exists()
    assert (site / "check_proof.py").exists()
    assert ",first,6,8488," in quietly(site / "bin" / "holdline", "solve", **options)
    with Served(**options) as server:
        for file in (web := ROOT / "holdline_cli" / "_web").glob("static/**/*.*"):
            assert server.get(f"/{file.relative_to(web)}").body == file.read_bytes()
    # The superuser can write anywhere, so check that nothing tried to.
    assert sorted(site.rglob("*")) == installed
    assert (site / "holdline_cli" / "py.typed").exists()
