"""How kernels are compiled."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
from numba.core import codegen, compiler, event
from numba.extending import register_jitable

from holdline_cli._engine.code_cache import keep_between_runs
from holdline_cli._support.listener import Listener

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts (`_nrt`), and without a check for
# division by zero their loops can be vectorised.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_compiled_helpers: dict[object, Any] = {}


class _Unfinished(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a kernel, and is optimised there."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def with_callees(self) -> list[Any]:
        """This and all that it needs. Callers go first, as the linker drops what is not called."""
        return list(dict.fromkeys([self, *self._linking_libraries]))


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    """Numba would make machine code of every helper, and again of it within each that calls it."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        # Numba asks again for each kind of caller, though the function's own options decide.
        if (job := (function, tuple(self.state.args))) not in _compiled_helpers:
            _compiled_helpers[job] = self._unfinished(function)
        return _compiled_helpers[job]._replace(metadata={})  # which Numba adds its timings to

    def _unfinished(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        self.state.library = _Unfinished(context.codegen(), function.__qualname__)
        result = super().compile_extra(function)
        # Numba files each function under its entry point. Ours is never called, so it only has to
        # be a built-in that no other helper has.
        entry_point = object().__sizeof__
        context.insert_user_function(entry_point, result.fndesc, result.library.with_callees())
        return result._replace(entry_point=entry_point)


_HELPER_OPTIONS = _OPTIONS | {"pipeline_class": _HelperCompiler, "no_rewrites": True}


def inlined(function: _Function) -> _Function:
    """Let kernels call a function. Python still calls it as it stands."""
    return _helper(function, forceinline=True)


def subroutine(function: _Function) -> _Function:
    """Like `inlined`, for a function too large to be worth copying into its callers."""
    return _helper(function)


def recursive(function: _Function) -> _Function:
    """A subroutine that calls itself. Python cannot call it."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_HELPER_OPTIONS)(function))


def _helper(function: _Function, **options: bool) -> _Function:
    register = register_jitable(**options, **_HELPER_OPTIONS)
    return cast(_Function, register(function))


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
