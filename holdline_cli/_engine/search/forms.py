"""Canonical forms: small regions that play the same in any sum share one representative.

A region's options are the forms of the regions that its moves leave. Under normal rules its form is
its Grundy value. Under misère rules it is Conway's canonical form (On Numbers and Games, chapter
12): its set of options, unless it is a simpler form with some reversible moves added. The first
region found with a form represents the others. That keeps the winner, though not the length of the
game, and the search goes on with a real position.

Forms are of regions on the narrow grid, whatever the board, so both grids use the same ones.
Threads share them without a lock. Each writes a form's row before it gives the row a slot.
"""

from typing import Any, NamedTuple

import numpy as np

import holdline_cli._engine.compiled_rules  # noqa: F401
from holdline_cli._engine.compiler import inlined, subroutine
from holdline_cli._engine.hashing import EMPTY, home_slot, mixed
from holdline_cli._engine.instructions import count_up, exchange_if, load_shared
from holdline_cli._engine.machine_words import grid_of, read_like, write_at
from holdline_cli._engine.search.transposition import (
    NO_ENTRY,
    key_of,
    new_table,
    probe_position,
    store,
)
from holdline_cli._game.bitboard.bits import count, lowest
from holdline_cli._game.bitboard.classes import CanonicalPosition, bitboard_of, class_of
from holdline_cli._game.bitboard.layout import longest_line
from holdline_cli._game.bitboard.rules import after, grundy_before, stops
from holdline_cli._game.variant import Variant
from holdline_cli._support.arrays import Array

# Larger regions take longer to work out than they save. No region has more moves than free dots.
MOST_FREE_DOTS = 8
TABLE_BYTES = 8 << 20

# Forms are numbered from 1, each after its options. A region that finds no room has none.
_FINISHED, _NO_FORM = 1, (1 << 16) - 1
_MOST_ROWS = _NO_FORM

Options = Any  # an array of MOST_FREE_DOTS numbers of forms, the highest first, and then zeros


class Forms(NamedTuple):
    of_regions: Array  # a transposition table, whose entries are numbers of forms
    rows: Array
    slots: Array  # a hash table of the rows, and at its end the next number
    max_length: int
    misere: bool


def new_forms(variant: Variant) -> Forms:
    # The value is the least that no option has, and is 0 if the player to move loses.
    fields = [("region", np.int64, 3), ("value", np.int64)]
    rows = np.zeros(_MOST_ROWS, np.dtype([*fields, ("options", np.int32, MOST_FREE_DOTS)]))
    slots = np.zeros(2 * _MOST_ROWS, np.int64)
    rows[_FINISHED]["value"] = variant.misere
    slots[-1] = _FINISHED + 1
    return Forms(new_table(TABLE_BYTES), rows, slots, longest_line(variant), variant.misere)


def new_scratch() -> Array:
    """A thread's options for a region of each size, while they are being collected."""
    return np.zeros((MOST_FREE_DOTS + 2, MOST_FREE_DOTS), np.int32)


@inlined
def is_small(region: CanonicalPosition) -> bool:
    return (count(region.ends) == 1) & (count(region.dots) <= MOST_FREE_DOTS + 1)


@inlined
def representative(forms: Forms, scratch: Array, region: CanonicalPosition) -> CanonicalPosition:
    """A small region's representative. It never has more dots, so a search still ends."""
    number = probe_position(forms.of_regions, region)
    if number == NO_ENTRY:
        number = _form_of(forms, scratch, region)
    if number == _NO_FORM:
        return region
    other: CanonicalPosition = read_like(forms.rows[number].region, 0, region)
    return other if count(other.dots) <= count(region.dots) else region


@subroutine
def _form_of(forms: Forms, scratch: Array, region: CanonicalPosition) -> int:
    grid = grid_of(region)
    position = bitboard_of(region)
    start = lowest(region.ends)
    options = scratch[count(region.dots)]
    targets = stops(grid, position, start, forms.max_length)
    for place in range(MOST_FREE_DOTS):
        options[place] = 0
    while targets:
        child = class_of(grid, after(grid, position, start, lowest(targets)))
        option = probe_position(forms.of_regions, child) if child.dots else _FINISHED
        _add(options, option if option != NO_ENTRY else _form_of(forms, scratch, child))
        targets &= targets - 1
    number = _NO_FORM if options[0] == _NO_FORM else _form_with(forms, options, region)
    store(forms.of_regions, key_of(region), number)
    return number


@subroutine
def _form_with(forms: Forms, options: Options, region: CanonicalPosition) -> int:
    values = 0
    for option in options:
        values |= (option != 0) << forms.rows[option].value
    value = grundy_before(values)
    if forms.misere:
        # Options that can move to a simpler form have higher numbers than that form's own.
        for simpler in forms.rows[options[0]].options:
            # To equal the finished game, it must also be a win for the player to move.
            is_eligible = value != 0 if simpler == _FINISHED else simpler != 0
            if is_eligible and _reverses_to(forms, options, simpler):
                return int(simpler)
    elif value == 0:
        return _FINISHED
    return _find_or_add(forms, options, value, region)


@inlined
def _reverses_to(forms: Forms, options: Options, simpler: int) -> bool:
    """Whether the options are all those of a simpler form, and others that can move to it."""
    kept = forms.rows[simpler].options
    holds = True
    for place in range(MOST_FREE_DOTS):
        option = options[place]
        holds &= kept[place] == 0 or _has(options, kept[place])
        holds &= option == 0 or _has(kept, option) or _has(forms.rows[option].options, simpler)
    return holds


@inlined
def _find_or_add(forms: Forms, options: Options, value: int, region: CanonicalPosition) -> int:
    """Under normal rules the value alone tells forms apart."""
    telling = MOST_FREE_DOTS if forms.misere else 0
    digest = value
    slots = len(forms.slots) - 1
    for place in range(telling):
        digest = mixed(digest) + options[place]
    slot = home_slot(digest, slots)
    while True:
        number: int = load_shared(forms.slots, slot)
        if number == EMPTY:
            number = _new_row(forms, options, value, region)
            if number == _NO_FORM or exchange_if(forms.slots, slot, EMPTY, number):
                return number
            continue  # another thread was first, perhaps with this very form
        is_same = forms.rows[number].value == value
        for place in range(telling):
            is_same &= forms.rows[number].options[place] == options[place]
        if is_same:
            return number
        slot = (slot + 1) % slots


@inlined
def _new_row(forms: Forms, options: Options, value: int, region: CanonicalPosition) -> int:
    number: int = count_up(forms.slots, len(forms.slots) - 1)
    if number >= len(forms.rows):
        return _NO_FORM
    form = forms.rows[number]
    write_at(form.region, 0, region)
    form.value = value
    for place in range(MOST_FREE_DOTS):
        form.options[place] = options[place]
    return number


@inlined
def _add(options: Options, number: int) -> None:
    for place in range(MOST_FREE_DOTS):
        if options[place] == number:
            return
        options[place], number = max(options[place], number), min(options[place], number)


@inlined
def _has(options: Options, number: int) -> bool:
    found = False
    for place in range(MOST_FREE_DOTS):
        found |= options[place] == number
    return found
