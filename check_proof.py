"""Check a proof of who wins Hold That Line:  python check_proof.py FILE

It exits with 0 only if every claim in the file is true. It follows the rules and docs/formats.md,
shares no code with the program that wrote the proof, and needs only NumPy and pyarrow.

THE GAME. Two players take turns to draw a level, upright or diagonal line from dot to dot. The
first line goes anywhere, and each later one starts at an end of the path so far. No line may touch
or cross the path elsewhere, and the file may set a longest line. Whoever draws the last line loses
(misère rules) or wins (normal rules).

Such lines can meet only on a dot, or in the middle of a cell, the square between four dots. So a
position is three sets: the free dots, the path's ends, and the cells that it crosses. A *step* goes
to a neighbouring free dot, though not through a crossed cell. A *move* takes one end some steps in
one direction, no more than the longest line has. The dots that it steps on stop being free, and the
cells on its way become crossed. The first move makes any dot both ends, and then moves one of them.

CLASSES. After the first move, these four changes leave the tree of moves, and so the winner, alone:

1. Drop the free dots that no series of steps leads to from an end. Every later move is part of
   such a series, as dots never become free again and cells never become uncrossed.
2. Drop an end that has no step. For the same reason it will never have one.
3. Uncross a cell unless one of its diagonals joins a free dot to a free dot or an end. A step
   along a diagonal needs such a pair, and no new pair appears, as each new end was a free dot.
4. Shift, turn or mirror all three sets. The rules of a move name no place and no direction. They
   name no edge either, as a place off the board is just one more that is not free.

A position's class is what 1 to 3 leave, as the least of its eight images in the grid's corner. It
is itself a position, with no more free dots. The empty board has no class.

THE PROOF has rows, each a class and a move. Call a position *won* if its class has a row, and
*lost* if it has moves and each leads to a won position. A finished game is won under misère rules
and lost under normal rules. We check that each row's move is legal and leads to a position whose
class is lost. Every move uses up a free dot, so by induction on their number the player to move
can force a win from each won position, and cannot from a lost one.

A claim names a path and its winner. The position after it must be won if that player is to move,
and otherwise lost. To claim the empty board for the first player, it gives an opening as the path.

THE ARRAYS. A set is a grid of booleans. For speed we handle many positions at once, so that
`grid[x, y, n]` says whether the dot in column x and row y is in the set of the nth position. A cell
goes by its top left dot, and the grid of cells is one shorter each way.
"""

import json
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow.parquet as pq

Array = np.ndarray[Any, Any]
# Like `map`, with a few words on what the work is. It may use threads, and show progress.
Spread = Callable[[Callable[[Array], Array], list[Array], str], Iterable[Array]]

DIRECTIONS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
SETS = ("dots", "ends", "crossed")
# For each format version: the side of its grid, and the columns that hold a class.
FORMATS = {"1": (8, [*SETS]), "2": (11, [*map("_".join, product(SETS, ("high", "low")))])}
ROWS_AT_ONCE, LOST_AT_ONCE = 8192, 1024  # fewer of these, as each has many replies


class RefusedError(Exception):
    """The file does not prove its claims."""


def require(truth: Any, complaint: str) -> None:
    if not truth:
        raise RefusedError(complaint)


def require_of_rows(truths: Array, rows: Array, complaint: str) -> None:
    if not truths.all():
        raise RefusedError(complaint.format(f"row {rows[~truths].min() + 1:,}"))


# ---- The rules


class PositionStack(NamedTuple):
    free: Array
    ends: Array
    crossed: Array

    def pick(self, places: Array) -> "PositionStack":
        return PositionStack(*(grid.take(places, axis=2) for grid in self))


def joined(parts: Iterable[PositionStack]) -> PositionStack:
    return PositionStack(*(np.concatenate(grids, axis=2) for grids in zip(*parts, strict=True)))


def has_any(grid: Array) -> Array:
    return np.asarray(grid.any(axis=(0, 1)))


def sides(dx: int, dy: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """The parts of a grid that go to a neighbour in this direction, and that they come to."""
    part = {-1: slice(1, None), 0: slice(None), 1: slice(None, -1)}
    return (part[dx], part[dy]), (part[-dx], part[-dy])


def across(dots: Array, dx: int, dy: int, crossed: Array) -> Array:
    """The neighbours of these dots in one direction, except through a crossed cell."""
    source, target = sides(dx, dy)
    neighbours = np.zeros_like(dots)
    neighbours[target] = dots[source] & ~crossed if dx and dy else dots[source]
    return neighbours


def around(dots: Array, crossed: Array) -> Array:
    return np.asarray(np.any([across(dots, *way, crossed) for way in DIRECTIONS], axis=0))


def moves(
    positions: PositionStack, longest: int
) -> Iterator[tuple[Array, Array, Array, PositionStack]]:
    """Every move, in lots: whose it is, its first and last dot, and the position after it.

    A dot's number is `x * side + y`. A position with no ends is an empty board.
    """
    side = len(positions.free)
    x, y, owners = np.nonzero(positions.ends | positions.free & ~has_any(positions.ends))
    before = positions.pick(owners)
    pens = np.zeros_like(before.free)
    pens[x, y, np.arange(len(owners))] = True
    # An end that moves stops being one, and the dot where a first line starts becomes one.
    other_ends = before.ends ^ pens
    for dx, dy in DIRECTIONS:
        going, line = (
            np.arange(len(owners)),
            PositionStack(before.free & ~pens, pens, before.crossed),
        )
        for length in range(1, longest + 1):
            pen = across(line.ends, dx, dy, line.crossed) & line.free
            crossed = line.crossed | line.ends[sides(dx, dy)[0]] if dx and dy else line.crossed
            (able,) = np.nonzero(has_any(pen))
            going, line = going[able], PositionStack(line.free & ~pen, pen, crossed).pick(able)
            start = x[going] * side + y[going]
            after = line._replace(ends=line.ends | other_ends.take(going, axis=2))
            yield owners[going], start, start + length * (dx * side + dy), after
            if not len(going):
                break


def play(
    positions: PositionStack, starts: Array, stops: Array, longest: int
) -> tuple[Array, PositionStack]:
    """Whether the move given for each position is legal, and the position after it if it is."""
    legal, played = np.zeros(len(starts), bool), PositionStack(*map(np.copy, positions))
    for owners, start, stop, after in moves(positions, longest):
        given = (start == starts[owners]) & (stop == stops[owners])
        legal[owners[given]] = True
        for grid, new in zip(played, after, strict=True):
            grid[:, :, owners[given]] = new[:, :, given]
    return legal, played


# ---- Classes


def trimmed(positions: PositionStack) -> PositionStack:
    """Changes 1 to 3."""
    free, ends, crossed = positions
    reached, fresh = np.zeros_like(free), ends
    while fresh.any():
        fresh = around(fresh, crossed) & free & ~reached
        reached |= fresh
    ends = ends & around(reached, crossed)
    wanted = np.zeros_like(crossed)
    for source, target in (sides(dx, dy) for dx, dy in DIRECTIONS if dx and dy):
        wanted |= (reached | ends)[source] & reached[target]
    return PositionStack(reached, ends, crossed & wanted)


def mirrored(positions: PositionStack) -> PositionStack:
    return PositionStack(*(grid[::-1] for grid in positions))


def transposed(positions: PositionStack) -> PositionStack:
    return PositionStack(*(grid.swapaxes(0, 1) for grid in positions))


def pushed_left(positions: PositionStack) -> PositionStack:
    """Trimmed positions, each shifted until its first column holds a free dot or an end."""
    gaps = (positions.free | positions.ends).any(axis=1).argmax(axis=0)
    pushed = PositionStack(*map(np.zeros_like, positions))
    for gap in range(gaps.max(initial=0) + 1):
        for grid, old in zip(pushed, positions, strict=True):
            grid[: len(grid) - gap] |= old[gap:] & (gaps == gap)
    return pushed


def images(positions: PositionStack) -> Iterator[PositionStack]:
    """Change 4: the eight turns and mirrors, each in the corner."""
    for level in map(pushed_left, (positions, mirrored(positions))):
        for image in map(pushed_left, (transposed(level), mirrored(transposed(level)))):
            yield from (image, transposed(image))


def classes(positions: PositionStack) -> Array:
    least, *others = map(names_of, images(trimmed(positions)))
    for names in others:
        least = np.where(names < least, names, least)
    return least


def names_of(positions: PositionStack) -> Array:
    """A string of bytes for each position: the format's three words, highest bit first."""
    free, ends, crossed = positions
    grids = np.array([free | ends, ends, np.pad(crossed, [(0, 1), (0, 1), (0, 0)])])
    words = grids[:, ::-1, ::-1].reshape(3, len(free) ** 2, -1)
    bits = np.pad(words, [(0, 0), (-(len(free) ** 2) % 64, 0), (0, 0)]).view(np.uint8)
    # As np.packbits would, which is slow along any axis but the last.
    packed = np.concatenate(reduce(np.add, (bits[:, at::8] * (128 >> at) for at in range(8))))
    return np.ascontiguousarray(packed.T).view(f"S{len(packed)}")[:, 0]


def named(names: Array, side: int) -> PositionStack:
    """The inverse of `names_of`."""
    packed = np.ascontiguousarray(names).view(np.uint8).reshape(len(names), 3, -1)
    bits = np.unpackbits(packed, axis=2)[:, :, -(side**2) :].astype(bool)
    dots, ends, crossed = bits.transpose(1, 2, 0).reshape(3, side, side, -1)[:, ::-1, ::-1].copy()
    return PositionStack(dots & ~ends, ends, crossed[:-1, :-1])


# ---- The proof


class ReplayedClaim(NamedTuple):
    position: PositionStack
    winner_is_to_move: bool
    words: str


class Strategy:
    def __init__(self, facts: dict[str, str], columns: dict[str, Array]) -> None:
        (self.side, of_class), self.rules = FORMATS[facts["format_version"]], facts["rules"]
        self.width, self.height = size = [*map(int, facts["size"].split("x"))]
        self.max_length = json.loads(facts["max_length"])
        self.longest = self.side if self.max_length is None else self.max_length
        require(self.rules in ("misere", "normal"), "its rules are unknown")
        require(type(self.longest) is int and self.longest > 0, "its longest line is impossible")
        require(min(size) > 0 and max(size) <= self.side, "its board does not fit its grid")
        words = np.stack([columns[name] for name in of_class], 1, dtype=">i8")
        self.rows = words.view(f"S{8 * len(of_class)}")[:, 0]
        self.starts, self.stops = columns["start"], columns["stop"]
        require((self.rows[:-1] < self.rows[1:]).all(), "its rows are out of order")
        self.claims = [*map(self.replayed, json.loads(facts["claims"]))]
        require(self.claims, "it makes no claim")

    def check_rows(self, spread: Spread) -> None:
        if not len(self.rows):
            return
        batches = in_batches(np.arange(len(self.rows)), ROWS_AT_ONCE)
        results = np.concatenate([*spread(self.after_rows, batches, "1/2 playing the moves")])
        # Many rows lead to one class, which is checked once.
        distinct, rows = np.unique(results, return_index=True)
        lost = spread(self.are_lost, in_batches(distinct, LOST_AT_ONCE), "2/2 playing every reply")
        complaint = "the move of {} loses, or a reply to it has no row"
        require_of_rows(np.concatenate([*lost]), rows, complaint)

    def after_rows(self, rows: Array) -> Array:
        """The class after the move of each of these rows."""
        positions = named(self.rows[rows], self.side)
        require_of_rows(classes(positions) == self.rows[rows], rows, "{} is not a class")
        legal, after = play(positions, self.starts[rows], self.stops[rows], self.longest)
        require_of_rows(legal, rows, "the move of {} is not legal")
        return classes(after)

    def are_lost(self, names: Array) -> Array:
        return self.lost(named(names, self.side))

    def won(self, positions: PositionStack) -> Array:
        """This means nothing for an empty board, which has no class."""
        names = classes(positions)
        has_row = self.rows.searchsorted(names, "right") > self.rows.searchsorted(names, "left")
        is_over = names == b""  # NumPy leaves out the zeros at the end of a string
        return np.where(is_over, self.rules == "misere", has_row)

    def lost(self, positions: PositionStack) -> Array:
        lots, _, _, afters = zip(*moves(positions, self.longest), strict=True)
        owners, everyone = np.concatenate(lots), np.arange(positions.free.shape[2])
        can_escape = np.isin(everyone, owners[~self.won(joined(afters))])
        return np.where(np.isin(everyone, owners), ~can_escape, self.rules == "normal")

    def check_claims(self) -> None:
        """One at a time, as an empty board has many moves."""
        for position, winner_is_to_move, words in self.claims:
            (is_true,) = self.won(position) if winner_is_to_move else self.lost(position)
            require(is_true, f"it claims that {words}, but does not answer every reply")

    def replayed(self, claim: Any) -> ReplayedClaim:
        path, winner, opening = claim["path"], claim["winner"], claim["opening"]
        require(winner in ("first", "second"), "a claim names no player")
        if (path, winner) == ("", "first"):
            require(isinstance(opening, str), "a claim for the first player has no opening")
            lines, words = [opening], f"first wins from the empty board with {opening}"
        else:
            require(isinstance(path, str) and opening is None, "a claim must have only a path")
            lines = path.split(" ") if path else []
            words = f"{winner} wins " + (f"after {path}" if path else "from the empty board")
        return ReplayedClaim(
            self.after(lines), winner == ("first", "second")[len(lines) % 2], words
        )

    def after(self, lines: list[str]) -> PositionStack:
        free = np.zeros((self.side, self.side, 1), bool)
        free[: self.width, : self.height] = True
        position = PositionStack(free, np.zeros_like(free), np.zeros_like(free[1:, 1:]))
        dots = {
            f"{chr(ord('a') + x)}{y + 1}": np.array([x * self.side + y])
            for x, y in product(range(self.width), range(self.height))
        }
        for line in lines:
            start, _, stop = line.partition("-")
            require(start in dots and stop in dots, f"a claim has {line!a}, which is no move")
            legal, position = play(position, dots[start], dots[stop], self.longest)
            require(legal[0], f"a claim has {line}, which is not legal")
        return position


def in_batches(values: Array, size: int) -> list[Array]:
    return [values[first : first + size] for first in range(0, len(values), size)]


# ---- The file


def read(path: Path) -> tuple[dict[str, str], dict[str, Array]]:
    """The metadata and the columns. The argument needs no checksum, but damage is refused."""
    with path.open("rb") as stream:
        file = pq.ParquetFile(stream, page_checksum_verification=True, pre_buffer=False)
        facts = {
            key.removeprefix(b"holdline.").decode(): text.decode()
            for key, text in (file.metadata.metadata or {}).items()
            if key.startswith(b"holdline.")
        }
        require(facts.get("kind") == "proof", "it is not a Holdline proof")
        require(facts["format_version"] in FORMATS, "its format is not one that this file reads")
        lines = "".join(f"{key}={facts[key]}\n" for key in sorted(facts) if key != "checksum")
        require(facts["checksum"] == str(zlib.crc32(lines.encode())), "its metadata is damaged")
        table = file.read(use_threads=False)
    types = dict.fromkeys(FORMATS[facts["format_version"]][1], "int64")
    types |= {"start": "int8", "stop": "int8"}
    found = [(field.name, str(field.type)) for field in table.schema]
    require(found == [*types.items()], "its columns are not those of a proof")
    require(not any(column.null_count for column in table.columns), "it has empty cells")
    columns = {name: np.from_dlpack(table[name].combine_chunks()) for name in sorted(types)}
    first = 0
    for length, checksum in json.loads(facts["blocks"]):
        block = b"".join(column[first : first + length].tobytes() for column in columns.values())
        require(zlib.crc32(block) == checksum, f"the block from row {first + 1:,} is damaged")
        first += length
    require(first == len(table), "it has other rows than its metadata lists")
    return facts, columns


def check(path: Path, spread: Spread) -> Strategy:
    """The proof in a file, if it is true. Anything else raises a RefusedError."""
    try:
        proof = Strategy(*read(path))
    except (RefusedError, MemoryError):
        raise
    except Exception as error:  # a file can be ill formed in too many ways to list
        raise RefusedError(f"it cannot be read as a proof ({error!a})") from error
    proof.check_claims()
    proof.check_rows(spread)
    return proof


def main(arguments: list[str]) -> int:
    if len(arguments) != 1 or arguments[0] in ("-h", "--help"):
        print("usage: python check_proof.py FILE", file=sys.stderr)
        return 2
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            proof = check(Path(arguments[0]), lambda work, batches, _: pool.map(work, batches))
    except RefusedError as refusal:
        print(f"Refused: {refusal}.", file=sys.stderr)
        return 1
    limit = "" if proof.max_length is None else f", with a longest line of {proof.max_length}"
    print(f"Proved on {proof.width}x{proof.height} under {proof.rules} rules{limit}:")
    print(*(claim.words for claim in proof.claims), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
