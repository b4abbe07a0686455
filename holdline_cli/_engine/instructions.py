"""Processor instructions that Numba does not offer: for memory, for threads and for choosing."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

MATCH_WIDTH = 32

_WORD = ir.IntType(64)


@intrinsic  # type: ignore[untyped-decorator]
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice between two words that never becomes a branch, for conditions like coin tosses."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), generate


def _on_word(emit: Callable[..., Any], result: Any = types.int64) -> Callable[..., Any]:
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
    flag = ir.IntType(32)
    address = builder.bitcast(address, cgutils.voidptr_t)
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
    repeated = builder.shuffle_vector(single, single, vector(None))
    equal = builder.icmp_unsigned("==", loaded, repeated)
    return builder.zext(builder.bitcast(equal, ir.IntType(MATCH_WIDTH)), _WORD)


def _emit_store(builder: Any, address: Any, word: Any) -> Any:
    builder.store_atomic(word, address, "release", 8)
    return word


def _emit_exchange(builder: Any, address: Any, expected: Any, word: Any) -> Any:
    return builder.extract_value(builder.cmpxchg(address, expected, word, "acq_rel", "acquire"), 1)


prefetch = _on_word(_emit_prefetch)
load_shared = _on_word(lambda builder, address: builder.load_atomic(address, "acquire", 8))
# matches(array, index, wanted) has a bit for each of the next MATCH_WIDTH int32s that is `wanted`.
matches = _on_word(_emit_matches)
store_shared = _on_word(_emit_store)
# count_up(array, index) adds one, and gives what was there.
count_up = _on_word(
    lambda builder, address: builder.atomic_rmw("add", address, _WORD(1), "acq_rel")
)
# exchange_if(array, index, expected, word) stores only over `expected`, and says if it did.
exchange_if = _on_word(_emit_exchange, result=types.boolean)
