"""How kernels are compiled, and where their machine code is kept between runs."""

import contextlib
import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from holdline_cli._support.progress import say

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts (`_nrt`), and without a check for
# division by zero their loops can be vectorised.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inlined(function: _Function) -> _Function:
    """Let kernels call a function. Python still calls it as it stands."""
    return cast(_Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def subroutine(function: _Function) -> _Function:
    """Like `inlined`, for a function too large to be worth copying into its callers."""
    return cast(_Function, register_jitable(**_OPTIONS)(function))


def kernel(function: _Function) -> _Function:
    """Compile a function for Python to call. It runs without the GIL."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if folder := _cache_folder():
        # Numba reads this setting as it makes a cache, so other users of Numba keep their own.
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled._cache = _ForgivingCache(function)
        finally:
            numba.config.CACHE_DIR = theirs
    return cast(_Function, compiled)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A torn file or a full disk only means compiling again. Numba's own cache would raise."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError, OSError):
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError, OSError):
            super().save_overload(signature, result)


@cache
def _cache_folder() -> Path | None:
    """A writable folder named after the source: Numba notices changes in one file only."""
    package = Path(__file__).parent.parent
    sources = sorted([*package.glob("_game/**/*.py"), *package.glob("_engine/**/*.py")])
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    roots = [numba.config.CACHE_DIR, platformdirs.user_cache_dir("holdline")]
    for root in filter(None, [*roots, os.environ.get("HOLDLINE_HOME")]):
        folder = Path(root, f"engine-{digest[:16]}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says why the first run waits."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith(__package__):
            self.said = True
            say("Compiling part of the engine for this machine. Each part is compiled only once.")

    def on_end(self, ended: Any) -> None:
        """Nothing to add."""


event.register("numba:compile", _CompileNotice())
