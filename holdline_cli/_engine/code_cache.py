"""What Numba's cache of machine code cannot do by itself.

It notices a change in one source file only, runs whatever is left of a damaged file, and can mix up
two versions of a function that two processes save at once. So each version of a kernel has a folder
of its own, under a digest of all the source, and Numba reads it only if it matches its seal.
"""

import contextlib
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding
import numba
import platformdirs

from holdline_cli._support.errors import FileError
from holdline_cli._support.files import check_writable

_PACKAGE = Path(__file__).parent.parent
_COMPILED_FOLDERS = ("_game", "_engine")
_NUMBAS_FILES = "*.nb[ic]"  # an index, and the code


def compiled_sources() -> list[Path]:
    """Every file that a kernel may take code or constants from."""
    return sorted(file for name in _COMPILED_FOLDERS for file in (_PACKAGE / name).rglob("*.py"))


def _digest(parts: list[Any]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


# Taken as the engine is imported, so that an upgrade cannot lend its digest to the old code.
SOURCE_DIGEST = _digest([source.read_text("utf-8") for source in compiled_sources()])


@cache
def processor() -> tuple[str, str]:
    """The name and the features of the processor that Numba compiles for."""
    name, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    if features is None:
        features = ""
        with contextlib.suppress(RuntimeError):  # LLVM cannot tell on every system
            features = "" if name else llvmlite.binding.get_host_cpu_features().flatten()
    return name or llvmlite.binding.get_host_cpu_name(), features


def name_for(function: Callable[..., Any], signature: tuple[Any, ...]) -> str:
    """A name for one version of a kernel, which is the same in every process."""
    return _digest([function.__module__, function.__name__, str(signature)])


def load_or_compile(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    """Give a dispatcher its code. A cache that cannot be used costs only a compile."""
    is_covered = dispatcher.__module__.startswith(f"{__package__}.")
    folder = _cache_for(dispatcher) if is_covered else None
    try:
        dispatcher.compile(signature)
        if folder and dispatcher.stats.cache_misses:
            _seal_of(folder).touch()
    except OSError:
        if not dispatcher.signatures:  # so it was not just the saving that failed
            raise


def _cache_for(dispatcher: Any) -> Path | None:
    """Turn caching on, in the first folder that can be written and be cleared of any damage."""
    tools = numba.__version__, llvmlite.__version__, sys.implementation.cache_tag, sys.platform
    engine = f"engine-{_digest([SOURCE_DIGEST, _PACKAGE, tools, processor()])}"
    roots = [numba.config.CACHE_DIR, platformdirs.user_cache_dir("holdline")]
    for root in filter(None, [*roots, os.environ.get("HOLDLINE_HOME")]):
        folder = Path(os.path.expanduser(root), engine, dispatcher.__qualname__).absolute()  # noqa: PTH111
        with contextlib.suppress(OSError, FileError, RuntimeError):
            folder.mkdir(parents=True, exist_ok=True)
            # Numba's own check of this would loop almost without end on Windows.
            check_writable(folder / "probe")
            if not _seal_of(folder).exists():
                for file in folder.rglob(_NUMBAS_FILES):
                    file.unlink(missing_ok=True)
            with _caching_only_in(folder):
                dispatcher.enable_caching()
            return folder
    return None


def _seal_of(folder: Path) -> Path:
    """The seal: an empty file whose name is a checksum of all that Numba has saved there."""
    digest = hashlib.sha256()
    for file in sorted(folder.rglob(_NUMBAS_FILES)):
        digest.update(hashlib.sha256(file.read_bytes() if file.is_file() else b"").digest())
    return folder / f"{digest.hexdigest()[:32]}.seal"


@contextlib.contextmanager
def _caching_only_in(folder: Path) -> Iterator[None]:
    """The settings are put back, as they are also those of the program that imports us."""
    config = numba.config
    before = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), "UserProvidedCacheLocator"
    try:
        yield
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before
