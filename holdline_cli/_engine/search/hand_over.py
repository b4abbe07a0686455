"""The hand-over: a class that fits the narrow grid is searched there, where a node costs far less.

A class fits if it lies in the wide grid's top left corner, which is where `set_apart` puts regions
if it can. All that follows a class that fits, fits too, so nothing is ever handed back.
"""

from holdline_cli._engine.compiler import inlined
from holdline_cli._engine.machine_words import grid_of, limbs_in
from holdline_cli._game.bitboard.bits import shift_down
from holdline_cli._game.bitboard.classes import CanonicalPosition
from holdline_cli._game.bitboard.grid import NARROW, Grid

_SIDE = NARROW.side
_COLUMN = NARROW.rectangle(1, _SIDE)


@inlined
def fits_narrow(canonical: CanonicalPosition) -> bool:
    return not canonical.dots & ~grid_of(canonical).narrow_corner


@inlined
def is_handed_over(canonical: CanonicalPosition) -> bool:
    return grid_of(canonical).limbs > 1 and fits_narrow(canonical)


@inlined
def to_narrow(canonical: CanonicalPosition) -> CanonicalPosition:
    """A class that fits, on the narrow grid. Its bits keep their order, so it stays canonical."""
    grid = grid_of(canonical)
    dots, ends, crossed = canonical
    return CanonicalPosition(
        _closed_up(grid, dots), _closed_up(grid, ends), _closed_up(grid, crossed)
    )


@inlined
def from_narrow(grid: Grid, canonical: CanonicalPosition) -> CanonicalPosition:
    dots, ends, crossed = canonical
    return CanonicalPosition(_spread(grid, dots), _spread(grid, ends), _spread(grid, crossed))


@inlined
def _closed_up(grid: Grid, word: int) -> int:
    narrow = 0
    for column in range(_SIDE):
        bits = limbs_in((shift_down(word, grid.side * column),))[-1] & _COLUMN
        narrow |= bits << _SIDE * column
    return narrow


@inlined
def _spread(grid: Grid, narrow: int) -> int:
    word = grid.nothing
    for column in range(_SIDE):
        bits = shift_down(narrow, _SIDE * column) & _COLUMN
        word |= (grid.nothing | bits) << grid.side * column
    return word
