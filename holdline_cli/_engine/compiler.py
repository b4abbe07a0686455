"""How kernels are compiled.

Numba links all of a process's machine code by name, and tells two versions of a function apart by
counters, which another process may have counted otherwise. Cached code could then call a stranger
of the same name. So no function is left to be shared: a helper is either inlined, or compiled anew
under a name that only one kernel has, for one set of argument types.
"""

import contextlib
import functools
import gc
import threading
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from holdline_cli._engine import code_cache
from holdline_cli._engine.machine_words import grid_among
from holdline_cli._game.bitboard.grid import WIDE
from holdline_cli._support.errors import HoldlineError
from holdline_cli._support.listener import Listener

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts (`_nrt`), and without a check for
# division by zero their loops can be vectorised.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS = {"no_cpython_wrapper": True, "no_rewrites": True}

_is_inlined: dict[Callable[..., Any], bool] = {}  # of every helper
_one_compile_at_a_time = threading.Lock()


def inlined(function: _Function) -> _Function:
    """Let kernels call a function by its plain name. Python still calls it as it stands."""
    _is_inlined[function] = True
    return function


def subroutine(function: _Function) -> _Function:
    """Like `inlined`, for a function that calls itself or is too large to copy into its callers."""
    _is_inlined[function] = False
    return function


def kernel(function: _Function) -> _Function:
    """Compile a function for Python to call. It runs without the GIL."""
    return cast(_Function, Kernel(cast(FunctionType, function)))


def on_narrow_grid(function: _Function) -> _Function:
    """A second name for a kernel, by which it calls itself with a class of the narrow grid.

    Numba cannot cache a function that calls itself with other types. So for the wide grid, this
    name stands for a second copy.
    """
    return cast(_Function, _NarrowKernel(cast(Kernel, function).function))


class _NarrowKernel:
    def __init__(self, function: FunctionType) -> None:
        self.function = function


class Kernel:
    """A function with its machine code, compiled separately for each set of argument types."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.versions: dict[tuple[Any, ...], Any] = {}  # by Numba's types of the arguments
        self._by_kind: dict[object, Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        if (kind := _kind_of(arguments)) not in self._by_kind:
            self._by_kind[kind] = self.version_for(*arguments)
        return self._by_kind[kind](*arguments)

    def version_for(self, *arguments: Any) -> Any:
        """Numba's dispatcher for arguments like these, and for no others."""
        if numba.config.DISABLE_JIT:
            raise HoldlineError("the engine has to be compiled, so unset NUMBA_DISABLE_JIT")
        with _one_compile_at_a_time:
            if (signature := tuple(map(numba.typeof, arguments))) not in self.versions:
                name = code_cache.name_for(self.function, signature)
                owner = _Owner(name, is_wide=grid_among(signature) is WIDE)
                version = _own_copy(self.function, owner, {}, nogil=True)
                code_cache.load_or_compile(version, signature)
                version.disable_compile()
                self.versions[signature] = version
            return self.versions[signature]


def _kind_of(value: Any) -> object:
    """What decides Numba's type for an array, a number or a tuple. Asking Numba is too slow."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return (type(value), *map(_kind_of, value)) if isinstance(value, tuple) else type(value)


class _Owner(NamedTuple):
    """The version of a kernel that copies are made for."""

    name: str
    is_wide: bool = False


def _own_copy(
    function: FunctionType, owner: _Owner, copies: dict[FunctionType, Any], **options: object
) -> Any:
    """A dispatcher for a copy of a function that is named for its owner.

    A callee that vanishes is shared, and LLVM inlines it. The owner gets its own copy of any other.
    If that is `inlined`, Numba inlines it, as LLVM would first compile all that it calls once more.
    """
    scope = dict(function.__globals__)
    copy = FunctionType(function.__code__, scope)
    copy.__qualname__ = f"{function.__name__}_{owner.name}"
    copies[function] = numba.njit(**_OPTIONS, **options)(copy)
    for name, callee in _callees(function).items():
        if _vanishes(callee):
            scope[name] = _shared_copy(callee)
        elif callee in copies:
            scope[name] = copies[callee]
        else:
            inline = "always" if _is_inlined.get(callee) else "never"
            scope[name] = _own_copy(callee, owner, copies, inline=inline, **_HELPER_OPTIONS)
    for name in function.__code__.co_names:
        if owner.is_wide and isinstance(narrow := function.__globals__.get(name), _NarrowKernel):
            # It shares the helpers, so that what is narrow on both grids is compiled once.
            second = _Owner(f"{owner.name}_narrow")
            scope[name] = _own_copy(narrow.function, second, dict(copies), **_HELPER_OPTIONS)
    return copies[function]


@functools.cache
def _shared_copy(function: FunctionType) -> Any:
    return _own_copy(function, _Owner("shared"), {}, forceinline=True, **_HELPER_OPTIONS)


def _callees(function: FunctionType) -> dict[str, FunctionType]:
    """The helpers and the kernels that a function names."""
    callees = {}
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, Kernel | _NarrowKernel):
            callees[name] = value.function
        elif isinstance(value, FunctionType) and value in _is_inlined:
            callees[name] = value
    return callees


@functools.cache
def _vanishes(function: FunctionType) -> bool:
    """Whether it and all its callees are inlined. Then it leaves no symbol, and can be shared."""
    return _is_inlined.get(function, False) and all(map(_vanishes, _callees(function).values()))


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
        gc.collect(1)  # a compile leaves cycles, which would add a tenth to the peak of memory
