"""Processor instructions for kernels, and the rules of `_game` made callable from them."""

import inspect
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from holdline_cli._engine.compiler import inlined
from holdline_cli._game import bits, classes, keys, rules

MATCH_WIDTH = 32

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


def _has_bmi2() -> bool:
    if numba.config.CPU_NAME or numba.config.CPU_FEATURES is not None:
        return "+bmi2" in (numba.config.CPU_FEATURES or "")
    return bool(llvmlite.binding.get_host_cpu_features().get("bmi2"))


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
if _has_bmi2():
    _replace(bits.gather, _call("llvm.x86.bmi.pext.64"))
    _replace(bits.scatter, _call("llvm.x86.bmi.pdep.64"))
else:
    inlined(bits.gather)
    inlined(bits.scatter)

for _module in (rules, classes, keys):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            inlined(_function)


@intrinsic  # type: ignore[untyped-decorator]
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice between two words that never becomes a branch, for conditions like coin tosses."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), generate


def _on_word(result: Any, emit: _Emit) -> Callable[..., Any]:
    """An operation on one word of a flat array: `operation(array, index, *words)`."""

    def define(typing: Any, array: Any, index: Any, *words: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            data = context.make_array(array)(context, builder, values[0]).data
            operands = cgutils.unpack_tuple(builder, values[2])
            return emit(builder, builder.gep(data, [values[1]]), *operands)

        operands = types.StarArgTuple.from_types([types.int64] * len(words))
        return result(array, types.int64, operands), generate

    operation: Callable[..., Any] = intrinsic(define)
    return operation


def _emit_prefetch(builder: Any, address: Any) -> Any:
    flag, address = ir.IntType(32), builder.bitcast(address, cgutils.voidptr_t)
    shape = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    for_reading, in_every_cache, as_data = flag(0), flag(3), flag(1)
    builder.call(function, [address, for_reading, in_every_cache, as_data])
    return _WORD(0)


def _emit_matches(builder: Any, address: Any, wanted: Any) -> Any:
    number = ir.IntType(32)
    vector = ir.VectorType(number, MATCH_WIDTH)
    loaded = builder.load(builder.bitcast(address, vector.as_pointer()), typ=vector, align=4)
    single = builder.insert_element(vector(None), builder.trunc(wanted, number), number(0))
    equal = builder.icmp_unsigned(
        "==", loaded, builder.shuffle_vector(single, single, vector(None))
    )
    return builder.zext(builder.bitcast(equal, ir.IntType(MATCH_WIDTH)), _WORD)


def _emit_store(builder: Any, address: Any, word: Any) -> Any:
    builder.store_atomic(word, address, "release", 8)
    return word


def _emit_exchange(builder: Any, address: Any, expected: Any, word: Any) -> Any:
    return builder.extract_value(builder.cmpxchg(address, expected, word, "acq_rel", "acquire"), 1)


prefetch = _on_word(types.int64, _emit_prefetch)
load_shared = _on_word(types.int64, lambda b, address: b.load_atomic(address, "acquire", 8))
# matches(array, index, wanted) has a bit for each of the next MATCH_WIDTH int32s that is `wanted`.
matches = _on_word(types.int64, _emit_matches)
store_shared = _on_word(types.int64, _emit_store)
# exchange_if(array, index, expected, word) stores only over `expected`, and says if it did.
exchange_if = _on_word(types.boolean, _emit_exchange)
