"""Importing this lets kernels call the rules, with an instruction for each bit trick."""

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from holdline_cli._engine.code_cache import processor
from holdline_cli._engine.compiler import inlined
from holdline_cli._game.bitboard import bits, classes, keys, regions, rules

_WORD = ir.IntType(64)
_Emit = Callable[..., Any]


def _replace(function: Callable[..., int], emit: _Emit) -> None:
    """Have kernels run `emit(builder, *words)` where the source calls `function`."""
    arity = len(inspect.signature(function).parameters)
    signature = types.int64(*[types.int64] * arity)
    typer = (lambda word: signature) if arity == 1 else (lambda word, other: signature)
    type_callable(function)(lambda context: typer)
    lower_builtin(function, *signature.args)(lambda _, builder, __, words: emit(builder, *words))


def _call(name: str) -> _Emit:
    def emit(builder: Any, *words: Any) -> Any:
        shape = ir.FunctionType(_WORD, [_WORD] * len(words))
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), words)

    return emit


def _type_least(first: Any, second: Any) -> Any:
    return first


def _emit_least(context: Any, builder: Any, signature: Any, triples: Any) -> Any:
    """Compare unsigned and choose word by word: a branch would stop vectorising."""
    pairs = list(zip(*(cgutils.unpack_tuple(builder, triple) for triple in triples), strict=True))
    less = cgutils.false_bit
    for first, second in reversed(pairs):
        tied = builder.and_(builder.icmp_unsigned("==", first, second), less)
        less = builder.or_(builder.icmp_unsigned("<", first, second), tied)
    chosen = [builder.select(less, first, second) for first, second in pairs]
    return context.make_tuple(builder, signature.return_type, chosen)


_replace(bits.count, lambda builder, word: builder.ctpop(word))
_replace(bits.lowest, lambda builder, word: builder.cttz(word, cgutils.false_bit))
_replace(bits.highest, lambda b, word: b.sub(_WORD(63), b.ctlz(word, cgutils.false_bit)))
_replace(bits.shift_down, lambda builder, word, places: builder.lshr(word, places))
_replace(bits.reverse_bytes, lambda builder, word: builder.bswap(word))
_replace(bits.reverse_bits, lambda builder, word: builder.bitreverse(word))
type_callable(bits.least)(lambda context: _type_least)
lower_builtin(bits.least, types.BaseTuple, types.BaseTuple)(_emit_least)
# AMD's first two Zens have these instructions, but take a step for every bit of the mask.
if "+bmi2" in processor()[1] and processor()[0] not in ("znver1", "znver2"):
    _replace(bits.gather, _call("llvm.x86.bmi.pext.64"))
    _replace(bits.scatter, _call("llvm.x86.bmi.pdep.64"))
else:
    inlined(bits.gather)
    inlined(bits.scatter)

for _module in (rules, classes, regions, keys):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            inlined(_function)
