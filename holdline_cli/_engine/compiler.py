"""How kernels are compiled."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from holdline_cli._engine.code_cache import keep_between_runs
from holdline_cli._support.listener import Listener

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
    keep_between_runs(compiled, function)
    return cast(_Function, compiled)


@contextlib.contextmanager
def explaining_compiles(listener: Listener) -> Iterator[None]:
    """Tell a caller why it waits, if a kernel is compiled during the block."""
    with event.install_listener("numba:compile", _CompileNotice(listener)):
        yield


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].__module__.startswith(__package__):
            self._listener.say_once(
                "Compiling part of the engine for this machine. Each part is compiled only once."
            )

    def on_end(self, ended: Any) -> None:
        """Nothing to add."""
