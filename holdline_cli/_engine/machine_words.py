"""Words in kernels: an int64 on the narrow grid, and a pair of them on the wide one.

Numba has no integer of 128 bits. LLVM has, but does not vectorise loops over it. So a wide word is
two limbs, the high one first, and each operator that the rules use is written out here.

In a row or a key, a word's limbs follow each other. In the field of a batch all the high limbs come
first, as a loop over lanes needs.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils, typing

from holdline_cli._game.bitboard.grid import GRIDS, LIMB_BITS, NARROW, WIDE, Grid

_Value = TypeVar("_Value", bound=tuple[int, ...])

LIMB = ir.IntType(LIMB_BITS)
_PAIR = types.UniTuple(types.int64, 2)
_GRIDS = {grid.side: grid for grid in GRIDS}


# ---- Between Python and kernels


class Halves(NamedTuple):
    high: int
    low: int


def for_kernel(grid: Grid, words: _Value) -> _Value:
    """A class or a position, as a kernel takes it."""
    limbs = grid.limbs_of(words)
    return type(words)(*(limbs if grid is NARROW else map(Halves, limbs[::2], limbs[1::2])))


# ---- The types


class _WideType(types.Type):  # type: ignore[misc]
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return typing.context.Conversion.safe if isinstance(other, types.Integer) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Integer) else None


class _GridType(types.Type):  # type: ignore[misc]
    """Each grid has a type of its own, so the rules are compiled for each."""

    def __init__(self, side: int) -> None:
        super().__init__(f"grid{side}")
        self.side = side


WIDE_WORD = _WideType("wide_word")


def _word_type(grid: Grid) -> Any:
    return types.int64 if grid is NARROW else WIDE_WORD


def grid_among(kinds: Iterable[Any]) -> Grid:
    """The grid that arguments of these types belong to."""

    def is_wide(kind: Any) -> bool:
        if isinstance(kind, types.Record):
            return tuple(kind.fields) == Halves._fields or is_wide(kind.members[0][1])
        if isinstance(kind, types.BaseTuple):
            return any(map(is_wide, kind))
        if isinstance(kind, types.Array):
            return is_wide(kind.dtype)
        return kind in (WIDE_WORD, _GridType(WIDE.side))

    return WIDE if any(map(is_wide, kinds)) else NARROW


extending.typeof_impl.register(Halves)(lambda value, context: WIDE_WORD)
extending.typeof_impl.register(Grid)(lambda grid, context: _GridType(grid.side))
extending.register_model(_WideType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, ir.ArrayType(LIMB, 2))
)
extending.register_model(_GridType)(extending.models.OpaqueModel)
extending.unbox(_WideType)(lambda kind, value, context: context.unbox(_PAIR, value))
imputils.lower_constant(_GridType)(lambda context, *_: context.get_dummy_value())


@extending.lower_cast(types.Integer, _WideType)  # type: ignore[untyped-decorator]
def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    low = context.cast(builder, value, source, types.int64)
    return Emitted(builder, [builder.ashr(low, LIMB(LIMB_BITS - 1)), low]).value


@extending.infer_getattr
class _GridAttributes(typing.templates.AttributeTemplate):  # type: ignore[misc]
    key = _GridType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return types.int64 if name in Grid.NUMBERS else _word_type(_GRIDS[kind.side])


@extending.lower_getattr_generic(_GridType)  # type: ignore[untyped-decorator]
def _grid_attribute(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    grid = _GRIDS[kind.side]
    limbs = (NARROW if name in Grid.NUMBERS else grid).limbs_of([getattr(grid, name)])
    return Emitted(builder, list(map(LIMB, limbs))).value


@extending.intrinsic  # type: ignore[untyped-decorator]
def grid_of(typing: Any, holder: Any) -> Any:
    """The grid of a class, or of a record whose first field holds words."""
    kind = _GridType(grid_among([holder]).side)
    return kind(holder), lambda context, *_: context.get_dummy_value()


@extending.intrinsic  # type: ignore[untyped-decorator]
def for_grid_of(typing: Any, holder: Any, choices: Any) -> Any:
    """Of a tuple with an item for each grid, the narrow one's first, the item for a class's."""
    place = grid_among([holder]).limbs - 1

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_value(values[1], place)

    return choices[place](holder, choices), generate


# ---- Instructions


class Emitted:
    """A word or a number while it is being compiled. Its operators emit instructions."""

    def __init__(self, builder: Any, limbs: list[Any]) -> None:
        self.builder = builder
        self.limbs = limbs

    @classmethod
    def of(cls, builder: Any, value: Any) -> "Emitted":
        return cls(builder, [value] if value.type == LIMB else cgutils.unpack_tuple(builder, value))

    @property
    def value(self) -> Any:
        is_wide = len(self.limbs) > 1
        return cgutils.pack_array(self.builder, self.limbs) if is_wide else self.limbs[0]

    def each(self, emit: Callable[..., Any], *others: "Emitted | int") -> "Emitted":
        """Apply an instruction limb by limb."""
        grid = WIDE if len(self.limbs) > 1 else NARROW
        operands = (
            map(LIMB, grid.limbs_of([other])) if isinstance(other, int) else other.limbs
            for other in others
        )
        return Emitted(self.builder, list(map(emit, self.limbs, *operands)))

    def __and__(self, other: "Emitted | int") -> "Emitted":
        return self.each(self.builder.and_, other)

    def __or__(self, other: "Emitted") -> "Emitted":
        return self.each(self.builder.or_, other)

    def __xor__(self, other: "Emitted") -> "Emitted":
        return self.each(self.builder.xor, other)

    def __invert__(self) -> "Emitted":
        return self.each(self.builder.not_)

    def __sub__(self, other: "Emitted") -> "Emitted":
        """The borrow comes from the top bits: a comparison would not be vectorised."""
        builder = self.builder
        unborrowed = self.each(self.builder.sub, other)
        borrows = ~self & other | ~(self ^ other) & unborrowed
        high, low = unborrowed.limbs
        borrow = builder.lshr(borrows.limbs[1], LIMB(LIMB_BITS - 1))
        return Emitted(builder, [builder.sub(high, borrow), low])

    def __lshift__(self, places: "Emitted | int") -> "Emitted":
        return Emitted(self.builder, self._shifted(self.limbs, places, "shl", "fshl"))

    def __rshift__(self, places: "Emitted | int") -> "Emitted":
        return Emitted(self.builder, self._shifted(self.limbs[::-1], places, "lshr", "fshr")[::-1])

    def _shifted(self, limbs: list[Any], by: "Emitted | int", shift: str, funnel: str) -> list[Any]:
        """Towards the first of the limbs."""
        builder = self.builder
        places = LIMB(by) if isinstance(by, int) else by.value
        if len(limbs) == 1:
            return [getattr(builder, shift)(*limbs, places)]
        leading = call(builder, f"llvm.{funnel}.i64", *self.limbs, places)
        trailing = getattr(builder, shift)(limbs[1], builder.and_(places, LIMB(LIMB_BITS - 1)))
        is_far = builder.icmp_unsigned(">=", places, LIMB(LIMB_BITS))
        return [
            builder.select(is_far, trailing, leading),
            builder.select(is_far, LIMB(0), trailing),
        ]

    def compared_with_zero(self, comparison: str) -> Any:
        either = self.builder.or_(self.limbs[0], self.limbs[-1])
        return self.builder.icmp_unsigned(comparison, either, LIMB(0))


def flattened(builder: Any, value: Any) -> list[Any]:
    if value.type == LIMB:
        return [value]
    parts = cgutils.unpack_tuple(builder, value, len(value.type))
    return [limb for part in parts for limb in flattened(builder, part)]


def call(builder: Any, name: str, *limbs: Any) -> Any:
    shape = ir.FunctionType(LIMB, [LIMB] * len(limbs))
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), limbs)


def define(function: Any, shape: str, emit: Callable[..., Any], only_wide: bool = False) -> None:
    """Have kernels run `emit` where the source calls `function`.

    The shape is such as "word number -> word". `emit` gets a grid as it is, and the rest `Emitted`.
    """
    *takes, _, gives = shape.split()

    def signature(grid: Grid) -> Any:
        kinds = {"grid": _GridType(grid.side), "word": _word_type(grid), "number": types.int64}
        kinds |= {"truth": types.boolean, "numbers": types.UniTuple(types.int64, 2)}
        return kinds[gives](*(kinds[name] for name in takes))

    grids = (WIDE,) if only_wide else GRIDS

    @typing.templates.infer_global(function)
    class Template(typing.templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, kinds: Any, keywords: Any) -> Any:
            is_ours = all(isinstance(k, _WideType | _GridType | types.Integer) for k in kinds)
            grid = grid_among(kinds)
            return signature(grid) if is_ours and grid in grids else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = (
            _GRIDS[kind.side] if isinstance(kind, _GridType) else Emitted.of(builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        result = emit(*operands)
        return result.value if isinstance(result, Emitted) else result

    for grid in grids:
        extending.lower_builtin(function, *signature(grid).args)(lower)


for _name in ("and", "or", "xor", "sub", "lshift"):
    _shape = f"word {'number' if _name == 'lshift' else 'word'} -> word"
    _operator = getattr(operator, f"__{_name}__")
    define(_operator, _shape, _operator, only_wide=True)
    define(getattr(operator, f"i{_name}"), _shape, _operator, only_wide=True)
define(operator.invert, "word -> word", operator.invert, only_wide=True)
define(operator.ne, "word word -> truth", lambda a, b: (a ^ b).compared_with_zero("!="), True)
define(bool, "word -> truth", lambda word: word.compared_with_zero("!="), only_wide=True)
define(operator.not_, "word -> truth", lambda word: word.compared_with_zero("=="), only_wide=True)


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
    field = signature.args[0]
    first = builder.bitcast(values[0], LIMB.as_pointer())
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
