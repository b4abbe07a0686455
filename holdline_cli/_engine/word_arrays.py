"""Words in arrays, for kernels that serve both grids.

In a row or a key, a word's limbs follow each other. In the field of a batch all the high limbs come
first, as a loop over lanes needs.
"""

import operator
from typing import Any

import numpy as np
from numba import extending, types
from numba.core import cgutils, typing

from holdline_cli._engine.machine_words import LIMB, WIDE_WORD, Emitted, Halves, flattened
from holdline_cli._game.bitboard.grid import Grid


def words_field(grid: Grid, length: int) -> np.dtype[Any]:
    """A record's field that kernels index as an array of words, and never from its end.

    A plain array would be tested for a negative index, which keeps a loop from being vectorised.
    """
    return np.dtype([(name, np.int64, length) for name in Halves._fields[-grid.limbs :]])


def _word_in(field: Any) -> Any:
    """The type of the words in a `words_field`, or None for anything else."""
    names = tuple(field.fields) if isinstance(field, types.Record) else ()
    return {Halves._fields: WIDE_WORD, Halves._fields[-1:]: types.int64}.get(names)


def _limb_count(kind: Any) -> int:
    if isinstance(kind, types.BaseTuple):
        return sum(map(_limb_count, kind))
    return 2 if kind == WIDE_WORD else 1


@extending.intrinsic  # type: ignore[untyped-decorator]
def limbs_in(typing: Any, words: Any) -> Any:
    """The int64s of a tuple of words."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.pack_array(builder, flattened(builder, values[0]))

    return types.UniTuple(types.int64, _limb_count(words))(words), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    if signature.args[0].layout != "C":
        raise TypeError("the limbs of a word have to follow each other in memory")
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), values[2].type.as_pointer())


@extending.intrinsic  # type: ignore[untyped-decorator]
def read_like(typing: Any, array: Any, index: Any, example: Any) -> Any:
    """A tuple of words like `example`, from the limbs at `index` of a flat array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), typ=values[2].type)

    return example(array, types.int64, example), generate


@extending.intrinsic  # type: ignore[untyped-decorator]
def write_at(typing: Any, array: Any, index: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values))

    return types.none(array, types.int64, words), generate


def _lane_addresses(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    field, first = signature.args[0], builder.bitcast(values[0], LIMB.as_pointer())
    starts = (LIMB(field.offset(name) // 8) for name in field.fields)  # a limb has eight bytes
    return [builder.gep(first, [builder.add(values[1], start)], True) for start in starts]


@typing.templates.infer_global(operator.getitem)
class _GetWord(typing.templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, kinds: Any, keywords: Any) -> Any:
        word = _word_in(kinds[0])
        return word and word(kinds[0], types.int64)


@typing.templates.infer_global(operator.setitem)
class _SetWord(typing.templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, kinds: Any, keywords: Any) -> Any:
        word = _word_in(kinds[0])
        return word and types.none(kinds[0], types.int64, word)


@extending.lower_builtin(operator.getitem, types.Record, types.int64)  # type: ignore[untyped-decorator]
def _get_word(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    addresses = _lane_addresses(context, builder, signature, values)
    return Emitted(builder, [builder.load(address, typ=LIMB) for address in addresses]).value


@extending.lower_builtin(operator.setitem, types.Record, types.int64, types.Any)  # type: ignore[untyped-decorator]
def _set_word(context: Any, builder: Any, signature: Any, values: Any) -> None:
    addresses = _lane_addresses(context, builder, signature, values)
    for limb, address in zip(flattened(builder, values[2]), addresses, strict=True):
        builder.store(limb, address)
