"""Compiled code is kept between runs, and is never stale, torn or indispensable."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from holdline_cli._engine import code_cache

# One small kernel, as each run compiles. It prints the answer, and whether it had to.
PROGRAM = """
import numpy as np
from holdline_cli._engine.solve.keyset import _copy_keys
print(_copy_keys(np.array([0, 5, 0, 7]), np.zeros(4, np.int64)), bool(_copy_keys._cache_misses))
"""
COMPILED, LOADED = "2 True\n", "2 False\n"


def python(code, cache):
    own = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output([sys.executable, "-c", code], env=own, text=True)


def test_whatever_a_full_disk_leaves_is_compiled_again(tmp_path):
    assert [python(PROGRAM, tmp_path), python(PROGRAM, tmp_path)] == [COMPILED, LOADED]
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    whole = file.read_bytes()
    for torn in (b"", whole[:-9], whole[:1000] + bytes(500) + whole[1500:]):
        file.write_bytes(torn)
        assert python(PROGRAM, tmp_path) == COMPILED
    assert python(PROGRAM, tmp_path) == LOADED


@pytest.mark.parametrize("part", ["_reduce", "_rebuild"])
def test_a_numba_without_the_private_parts_still_compiles(tmp_path, part):
    code = f"import numba.core.compiler as numbas; del numbas.CompileResult.{part}\n{PROGRAM}"
    assert [python(code, tmp_path), python(code, tmp_path)] == [COMPILED, COMPILED]


def test_the_digest_covers_every_function_that_is_compiled():
    code = """
import importlib, inspect, pkgutil, holdline_cli, numba, numba.extending
def spying(decorator):
    def spy(*arguments, **options):
        def decorate(function):
            print(inspect.getfile(function))
            return decorator(*arguments, **options)(function)
        return decorate
    return spy
numba.njit = spying(numba.njit)
numba.extending.register_jitable = spying(numba.extending.register_jitable)
for module in pkgutil.walk_packages(holdline_cli.__path__, "holdline_cli."):
    importlib.import_module(module.name)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    compiled = {Path(file) for file in printed if "holdline_cli" in file}
    assert {"rules.py", "keyset.py", "depth_first.py"} <= {file.name for file in compiled}
    assert compiled <= set(code_cache.compiled_sources())


def test_another_source_numba_or_processor_gets_another_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(code_cache, "_PACKAGE", tmp_path)
    monkeypatch.setattr(code_cache, "source_digest", code_cache.source_digest.__wrapped__)
    (source := tmp_path / "_engine" / "deep" / "deeper" / "kernel.py").parent.mkdir(parents=True)
    changes = [
        lambda: source.write_text("one = 1"),
        lambda: source.write_text("one = 2"),
        lambda: monkeypatch.setattr(numba, "__version__", "0.0"),
        lambda: monkeypatch.setattr(numba.config, "CPU_NAME", "another"),
        lambda: monkeypatch.setattr(numba.config, "CPU_FEATURES", "+another"),
    ]
    names = set()
    for change in changes:
        change()
        names.add(code_cache.folder_name())
    assert len(names) == len(changes)
