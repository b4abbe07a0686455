"""Compiled code is kept between runs, and is never stale, torn, mixed up or indispensable."""

import importlib
import os
import pickle
import pkgutil
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm
import pytest
from running import ROOT, finish, run, spawn

import holdline_cli._engine
from holdline_cli._engine import code_cache, compiler

# One small kernel, as each run compiles. It prints the answer, and whether it had to.
PROGRAM = """
import numpy as np
from holdline_cli._engine.retrograde.discover import _copy_keys
arguments = np.array([0, 5, 5, 0, 7]), np.zeros(5, np.int64)
print(_copy_keys(*arguments), bool(_copy_keys.version_for(*arguments).stats.cache_misses))
"""
COMPILED, LOADED = "3 True\n", "3 False\n"


def python(code, cache, *arguments, settings=(), **options):
    own = os.environ | {
        "NUMBA_CACHE_DIR": str(cache),
        "HOLDLINE_HOME": str(cache),
        **dict(settings),
    }
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.check_output(command, env=own, text=True, timeout=300, **options)


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_whatever_is_left_of_a_damaged_file_is_compiled_again(tmp_path, ending):
    assert [python(PROGRAM, tmp_path), python(PROGRAM, tmp_path)] == [COMPILED, LOADED]
    (file,) = tmp_path.rglob(f"*.{ending}")
    whole = file.read_bytes()
    for torn in (b"", whole[:-9], whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]):
        file.write_bytes(torn)
        assert python(PROGRAM, tmp_path) == COMPILED
    file.unlink()
    os.mkfifo(file)
    assert [python(PROGRAM, tmp_path), python(PROGRAM, tmp_path)] == [COMPILED, LOADED]


def test_a_full_disk_costs_only_the_compile(tmp_path):
    def full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    code = f"import sys; sys.dont_write_bytecode = True\n{PROGRAM}"
    assert python(code, tmp_path, preexec_fn=full) == COMPILED
    assert [python(PROGRAM, tmp_path), python(PROGRAM, tmp_path)] == [COMPILED, LOADED]


def test_a_folder_that_cannot_be_written_is_never_probed_with_a_temporary_file(tmp_path):
    """On Windows that takes almost for ever."""
    code = """
import os, pathlib, tempfile
def refusing(path, mode="r", *rest, opened=pathlib.Path.open, **options):
    if "x" in mode or "w" in mode:
        raise PermissionError
    return opened(path, mode, *rest, **options)
pathlib.Path.open, tempfile.TemporaryFile = refusing, lambda **_: os._exit(9)
"""
    assert python(code + PROGRAM, tmp_path, settings={"XDG_CACHE_HOME": tmp_path}) == COMPILED


def test_a_change_in_another_file_or_processor_is_noticed(tmp_path):
    shutil.copytree(ROOT / "holdline_cli", tmp_path / "holdline_cli")
    cache, hashing = tmp_path / "cache", tmp_path / "holdline_cli" / "_engine" / "hashing.py"
    assert [python(PROGRAM, cache, cwd=tmp_path) for _ in range(2)] == [COMPILED, LOADED]
    assert python(PROGRAM, cache, cwd=tmp_path, settings={"NUMBA_CPU_NAME": "generic"}) == COMPILED
    hashing.write_text(hashing.read_text().replace("EMPTY = 0", "EMPTY = 7"))
    assert python(PROGRAM, cache, cwd=tmp_path) == "4 True\n"


def test_the_settings_of_a_program_that_uses_numba_itself_are_left_alone(tmp_path):
    code = (
        f"{PROGRAM}import numba; print(numba.config.CACHE_DIR, numba.config.CACHE_LOCATOR_CLASSES)"
    )
    settings = {"NUMBA_CACHE_LOCATOR_CLASSES": "InTreeCacheLocator"}
    assert python(code, tmp_path, settings=settings) == f"{COMPILED}{tmp_path} InTreeCacheLocator\n"
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("command", ["solve --size 3", "prove --size 9x2", "outcome --size 8"])
def test_with_compiling_turned_off_one_line_names_the_variable(home, command):
    process = spawn(*command.split(), env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    output, messages = finish(process, status=1)
    assert output == ""
    assert "NUMBA_DISABLE_JIT" in messages.splitlines()[-1]


def engine_kernels():
    engine = holdline_cli._engine
    names = (each.name for each in pkgutil.walk_packages(engine.__path__, f"{engine.__name__}."))
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    return {value for value in values if isinstance(value, compiler.Kernel)}


def test_the_digest_covers_every_function_that_is_compiled():
    functions = [*(kernel.function for kernel in engine_kernels()), *compiler._is_inlined]
    files = {Path(function.__code__.co_filename) for function in functions}
    assert {"rules.py", "discover.py", "depth_first.py"} <= {file.name for file in files}
    assert {file for file in files if ROOT / "tests" not in file.parents} <= set(
        code_cache.compiled_sources()
    )


def saved_module(version):
    """The code of a kernel as it lies in the cache."""
    (file,) = Path(version.stats.cache_path).glob("*.nbc")
    (_, _, (_, bitcode)), *_ = pickle.loads(file.read_bytes())
    return llvm.parse_bitcode(bitcode)


def test_no_kernel_has_a_name_in_common_with_another_or_calls_out_to_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("solve", "--size", 3, "-o", "table.parquet")
    for size in ("5x4", "9x2"):
        run("prove", "--size", size, "-o", "proof.parquet")
        run("prove", "--size", size, "--path", "a1-b2 b2-c1 c1-d2")
    versions = [version for kernel in engine_kernels() for version in kernel.versions.values()]
    assert len({version.__qualname__ for version in versions}) == len(versions) > 15
    for version in versions:
        module, owner = saved_module(version), version.__qualname__.rpartition("_")[2]
        for function in module.functions:
            if function.is_declaration:
                assert not function.name.startswith("_Z"), "only C functions come from outside"
            else:
                assert owner in function.name
        assert [each.name for each in module.global_variables if "unresolved" in each.name] == []


# Numba numbers each record type by what its process did before. Here the numbers all agree.
ASKING_BOTH_GRIDS = """
import sys, numba
numba.types.Record.mangling_args = property(lambda self: ("Record", (1,)))
from holdline_cli import Game
PATHS = {"7x7": ["a5-g5 a5-a7 g5-f6", "a5-g5 a5-a6 g5-g6", "a5-g5 a5-b6 g5-e7"],
         "9x4": ["e1-e4 e1-f1 e4-f4", "e1-e4 e1-g3 e4-h4", "f1-f4 f1-h1 f4-g3"]}
for size in sys.argv[1:]:
    for path in PATHS[size]:
        print(size, Game(size).outcome(path))
"""


def test_code_that_several_processes_have_saved_gives_the_answers_of_each(tmp_path):
    def after_a_cut_compile(size):
        python(ASKING_BOTH_GRIDS, tmp_path, size)
        max(tmp_path.rglob("*.nbc"), key=os.path.getmtime).unlink()
        return python(ASKING_BOTH_GRIDS, tmp_path, size)

    apart = after_a_cut_compile("7x7") + after_a_cut_compile("9x4")
    assert len(apart.splitlines()) == 6
    assert python(ASKING_BOTH_GRIDS, tmp_path, "7x7", "9x4") == apart
