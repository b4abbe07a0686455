"""Importing this lets kernels call the rules, with instructions for each bit trick."""

import inspect
import operator
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from holdline_cli._engine.code_cache import processor
from holdline_cli._engine.compiler import inlined
from holdline_cli._engine.machine_words import LIMB, Emitted, call, define, flattened
from holdline_cli._game.bitboard import bits, classes, keys, ordering, regions, rules
from holdline_cli._game.bitboard.grid import LIMB_BITS, NARROW, Grid

_SHORT = ir.IntType(16)


def _count(word: Emitted) -> Any:
    return reduce(word.builder.add, word.each(word.builder.ctpop).limbs)


def _zeros(builder: Any, count_zeros: Any, limbs: list[Any]) -> Any:
    """The clear bits before the first that is set, from the first of the limbs on."""
    first, *rest = limbs
    zeros = count_zeros(first, cgutils.false_bit)
    if not rest:
        return zeros
    later = builder.add(_zeros(builder, count_zeros, rest), LIMB(LIMB_BITS))
    return builder.select(cgutils.is_null(builder, first), later, zeros)


def _lowest(word: Emitted) -> Any:
    return _zeros(word.builder, word.builder.cttz, word.limbs[::-1])


def _lowest_alone(word: Emitted) -> Emitted:
    """Limb by limb, as the borrow of a wide negation would not be vectorised."""
    builder = word.builder
    *highs, low = (word & word.each(builder.neg)).limbs
    kept = [builder.select(cgutils.is_null(builder, low), high, LIMB(0)) for high in highs]
    return Emitted(builder, [*kept, low])


def _highest(word: Emitted) -> Any:
    top = LIMB(LIMB_BITS * len(word.limbs) - 1)
    return word.builder.sub(top, _zeros(word.builder, word.builder.ctlz, word.limbs))


def _column_and_row(grid: Grid, place: Emitted) -> Any:
    """In 16 bits, as vectors have no quick way to divide larger numbers."""
    builder = place.builder
    short = builder.trunc(place.value, _SHORT)
    parts = (divide(short, _SHORT(grid.side)) for divide in (builder.udiv, builder.urem))
    return cgutils.pack_array(builder, [builder.zext(part, LIMB) for part in parts])


def _mirror(grid: Grid, word: Any) -> Any:
    return word.each(word.builder.bswap) if grid is NARROW else bits.mirror(grid, word)


def _half_turn(grid: Grid, word: Emitted) -> Emitted:
    turned = Emitted(word.builder, word.each(word.builder.bitreverse).limbs[::-1])
    return turned >> grid.spare_bits


def _on_limbs(instruction: str, word: Emitted, mask: Emitted) -> Emitted:
    return word.each(partial(call, word.builder, instruction), mask)


def _least(context: Any, builder: Any, signature: Any, triples: Any) -> Any:
    """Compare unsigned and choose limb by limb: a branch would stop vectorising."""
    less = cgutils.false_bit
    for first, second in reversed([*zip(*(flattened(builder, it) for it in triples), strict=True)]):
        tied = builder.and_(builder.icmp_unsigned("==", first, second), less)
        less = builder.or_(builder.icmp_unsigned("<", first, second), tied)
    firsts, seconds = (
        [Emitted.of(builder, word) for word in cgutils.unpack_tuple(builder, triple)]
        for triple in triples
    )
    chosen = [
        first.each(partial(builder.select, less), second).value
        for first, second in zip(firsts, seconds, strict=True)
    ]
    return context.make_tuple(builder, signature.return_type, chosen)


define(bits.count, "word -> number", _count)
define(bits.lowest, "word -> number", _lowest)
define(bits.lowest_alone, "word -> word", _lowest_alone)
define(bits.highest, "word -> number", _highest)
define(bits.shift_down, "word number -> word", operator.rshift)
define(bits.column_and_row, "grid number -> numbers", _column_and_row)
define(bits.mirror, "grid word -> word", _mirror)
define(bits.half_turn, "grid word -> word", _half_turn)
define(bits.transpose, "grid word -> word", bits.transpose)
type_callable(bits.least)(lambda context: lambda first, second: first)
lower_builtin(bits.least, types.BaseTuple, types.BaseTuple)(_least)
# AMD's first two Zens have these instructions, but take a step for every bit of the mask.
if "+bmi2" in processor()[1] and processor()[0] not in ("znver1", "znver2"):
    define(bits.gather, "number number -> number", partial(_on_limbs, "llvm.x86.bmi.pext.64"))
    define(bits.scatter, "number number -> number", partial(_on_limbs, "llvm.x86.bmi.pdep.64"))
else:
    inlined(bits.gather)
    inlined(bits.scatter)

for _module in (rules, classes, regions, keys, ordering):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            inlined(_function)
