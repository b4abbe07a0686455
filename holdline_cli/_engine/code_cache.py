"""Keeping the kernels' machine code between runs.

Numba's own cache notices a change in one source file only, and trusts whatever a full disk left of
its files. This one stands in for it through private parts of Numba. If they are missing, or
anything else goes wrong, a kernel is simply compiled again.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding
import numba
import platformdirs

from holdline_cli._support.files import replacing

_PACKAGE = Path(__file__).parent.parent
_COMPILED_FOLDERS = ("_game", "_engine")


def keep_between_runs(compiled: Any, function: Callable[..., Any]) -> None:
    is_covered = function.__module__.startswith(f"{__package__}.")
    if is_covered and hasattr(compiled, "_cache") and (folder := _cache_folder()):
        compiled._cache = _KernelCache(folder, function)


def compiled_sources() -> list[Path]:
    """Every file that a kernel may take code or constants from."""
    return sorted(file for name in _COMPILED_FOLDERS for file in (_PACKAGE / name).rglob("*.py"))


@cache
def source_digest() -> str:
    return _digest([source.read_text("utf-8") for source in compiled_sources()])


def processor() -> tuple[str, str]:
    """The name and the features of the processor that Numba compiles for."""
    name, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    if features is None:
        features = ""
        with contextlib.suppress(RuntimeError):  # LLVM cannot tell on every system
            features = "" if name else llvmlite.binding.get_host_cpu_features().flatten()
    return name or llvmlite.binding.get_host_cpu_name(), features


def folder_name() -> str:
    tools = numba.__version__, llvmlite.__version__, sys.implementation.cache_tag
    return f"engine-{_digest([source_digest(), tools, sys.platform, processor()])}"


class _KernelCache:
    """A file for each of a kernel's signatures: a checksum, and then the pickled code."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self.cache_path, self._function = folder, function

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            from numba.core.compiler import CompileResult

            checksum, _, pickled = self._file(signature, context).read_bytes().partition(b"\n")
            if checksum != _checksum(pickled):
                return None
            return CompileResult._rebuild(context, *pickle.loads(pickled))
        except Exception:
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            from numba.core.serialize import dumps

            if not result.library.has_dynamic_globals:  # addresses, which die with the process
                pickled = dumps(result._reduce())
                with replacing(self._file(signature, result.target_context)) as stream:
                    stream.write(_checksum(pickled) + b"\n" + pickled)

    def _file(self, signature: Any, context: Any) -> Path:
        key = _digest([self._function.__module__, str(signature), context.codegen().magic_tuple()])
        return self.cache_path / f"{self._function.__name__}-{key}.nbc"


@cache
def _cache_folder() -> Path | None:
    roots = [numba.config.CACHE_DIR, platformdirs.user_cache_dir("holdline")]
    for root in filter(None, [*roots, os.environ.get("HOLDLINE_HOME")]):
        with contextlib.suppress(OSError):
            folder = Path(os.path.expanduser(root), folder_name()).absolute()  # noqa: PTH111
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _digest(parts: list[Any]) -> str:
    return _checksum(repr(parts).encode())[:16].decode()
