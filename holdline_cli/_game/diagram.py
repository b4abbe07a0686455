"""A diagram: a board that is set up with holes, ends and drawn lines, for a game to start from."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from holdline_cli._game.bitboard.layout import why_misshapen
from holdline_cli._game.notation import DASH, LONGEST_SIDE, Dot, Move, dot_named
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import counted, quoted, visible

FREE, USED, END = ".", "o", "E"

DIAGRAM = "diagram"  # as an option and as a column
EXAMPLE_DIAGRAM = "E.o./.o../..E./.... a1-c3"
LONGEST_DIAGRAM = 5000  # in characters.

_SIGNS = {spelling: sign for sign in (FREE, USED, END) for spelling in (sign, sign.swapcase())}
_QUOTES = "\"'`‘’“”„«» "  # which a shell would have taken off
_TWO_ROWS = re.compile("[.oe]{3}/[.oe]{3}", re.IGNORECASE)
_LINE = re.compile(rf"([a-z][0-9]{{1,2}})(?:{DASH})?([a-z][0-9]{{1,2}})", re.IGNORECASE | re.ASCII)


class Diagram(NamedTuple):
    """A board as signs and lines. There is one way to write each, so equal boards compare equal."""

    rows: tuple[str, ...]  # of signs, from the top
    lines: tuple[Move, ...] = ()

    @classmethod
    def of(
        cls,
        width: int,
        height: int,
        free: Collection[Dot],
        ends: Collection[Dot],
        lines: Iterable[Move],
    ) -> "Diagram":
        signs = dict.fromkeys(free, FREE) | dict.fromkeys(ends, END)
        rows = (
            "".join(signs.get(Dot(column, row), USED) for column in range(width))
            for row in range(height)
        )
        return cls(tuple(rows), _longest_lines(lines))

    def __str__(self) -> str:
        return " ".join(["/".join(self.rows), *(line.name() for line in self.lines)])

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def is_blank(self) -> bool:
        """Whether it is the whole empty board."""
        return not any(row.strip(FREE) for row in self.rows)

    @property
    def is_own_transpose(self) -> bool:
        """Whether it is the same game with its rows and columns swapped."""
        corner, far_corner = Dot(0, 0), Dot(self.width - 1, 0)
        return self.width == self.height and any(
            image[corner] == corner and image[far_corner] == Dot(0, self.height - 1)
            for image in _symmetries(self)
        )

    @property
    def holes(self) -> list[Dot]:
        """The dots that are not to be used, and lie on no line."""
        on_lines = {dot for line in self.lines for dot in line.dots}
        return [dot for dot in self.dots_with(USED) if dot not in on_lines]

    def dots_with(self, signs: str) -> list[Dot]:
        places = product(range(self.width), range(self.height))
        return [Dot(column, row) for column, row in places if self.rows[row][column] in signs]

    def standard_opening(self, move: Move) -> Move:
        """Of a first move's images in the board's symmetries, the one whose name sorts first."""
        images = (Move(image[move.start], image[move.stop]) for image in _symmetries(self))
        has_ends = any(END in row for row in self.rows)
        return min(images if has_ends else map(_forwards, images))


def _forwards(line: Move) -> Move:
    return Move(*sorted(line))


def _longest_lines(lines: Iterable[Move]) -> tuple[Move, ...]:
    """The same lines in the order of their names, with those that continue each other joined."""
    starts: dict[tuple[Dot, int, int], Dot] = {}  # by the stop and the heading
    for step in sorted({Move(*pair) for line in lines for pair in pairwise(sorted(line.dots))}):
        heading = step.across, step.down
        starts[step.stop, *heading] = starts.pop((step.start, *heading), step.start)
    return tuple(sorted(Move(start, stop) for (stop, *_), start in starts.items()))


@lru_cache(maxsize=16)
def _symmetries(diagram: Diagram) -> list[dict[Dot, Dot]]:
    """The turns and mirrors that leave its signs and its diagonals as they are."""
    dots = diagram.dots_with(FREE + USED + END)
    right = diagram.width - 1
    bottom = diagram.height - 1
    images = [
        {dot: Dot(abs(column - dot.column), abs(row - dot.row)) for dot in dots}
        for column, row in product((0, right), (0, bottom))
    ]
    if right == bottom:
        images += [{dot: Dot(*image[dot][::-1]) for dot in dots} for image in images]
    diagonals = [line for line in diagram.lines if line.across and line.down]

    def look_in(image: dict[Dot, Dot]) -> object:
        signs = {image[dot]: diagram.rows[dot.row][dot.column] for dot in dots}
        return signs, {_forwards(Move(image[start], image[stop])) for start, stop in diagonals}

    return [image for image in images if look_in(image) == look_in(images[0])]


def parse_diagram(text: str) -> Diagram:
    if not isinstance(text, str):
        raise OptionError(f"a diagram is text such as '{EXAMPLE_DIAGRAM}', not {text!r}")
    if len(text) > LONGEST_DIAGRAM:
        raise OptionError(f"the diagram is longer than {LONGEST_DIAGRAM:,} characters")
    grid, *words = _words_in(text.strip().strip(_QUOTES))
    if not grid:
        raise OptionError(f"the diagram is empty: write it like '{EXAMPLE_DIAGRAM}'")
    bare = Diagram(_rows_in(grid))
    free, ends = bare.dots_with(FREE), bare.dots_with(END)
    if len(ends) > 2:
        first, second, third, *_ = (end.name() for end in ends)
        raise OptionError(f"the diagram has a third end at {third}, besides {first} and {second}")
    lines = [_line_in(word, Variant(bare.width, bare.height), free) for word in words]
    return Diagram.of(bare.width, bare.height, free, ends, lines)


def is_like_diagram(cell: Any) -> bool:
    """Whether a cell was meant as a diagram, even a mistyped one, and not as a caption."""
    words = _words_in(_LINE.sub("", cell[:LONGEST_DIAGRAM]) if isinstance(cell, str) else "")
    signs = [char for char in words[0] if char in _SIGNS]
    strangers = set(words[0]) - {*_SIGNS, "/"}
    if _TWO_ROWS.search("".join(words)) or (len(signs) > 1 and not strangers):
        return True
    # A wrong sign is likely to be repeated, while a word has many letters.
    marks = len(signs) + words[0].count("/")
    return bool(signs) and marks > len(strangers) > 0 and bool({".", "/"} & set(words[0]))


def _words_in(text: str) -> list[str]:
    """Split at spaces. Normalising also turns a word processor's ellipsis back into three dots."""
    plain = unicodedata.normalize("NFKC", visible(text)).replace(",", " ")
    return re.sub(" ?/ ?", "/", " ".join(plain.split())).split(" ")


def _rows_in(grid: str) -> tuple[str, ...]:
    rows = grid.split("/")
    limit = f"and a board has at most {LONGEST_SIDE}"
    if "" in rows:
        raise OptionError(
            f"row {rows.index('') + 1:,} of the diagram is empty: put a slash ('/') only between "
            "two rows"
        )
    if len(rows) > LONGEST_SIDE:
        raise OptionError(f"the diagram has {len(rows):,} rows, {limit}")
    for row, signs in enumerate(rows):
        for column, sign in enumerate(signs[:LONGEST_SIDE]):
            if sign not in _SIGNS:
                raise OptionError(
                    f"the diagram has {quoted(sign)} at {Dot(column, row).name()}: write {FREE} "
                    f"for a free dot, {USED} for a used or missing one, and {END} for an end"
                )
        length = f"row {row + 1} of the diagram has {counted(len(signs), 'dot')}"
        if len(signs) > LONGEST_SIDE:
            raise OptionError(f"{length}, {limit}")
        if len(signs) != len(rows[0]):
            raise OptionError(f"{length}, but row 1 has {len(rows[0])}")
    return tuple("".join(map(_SIGNS.__getitem__, signs)) for signs in rows)


def _line_in(word: str, board: Variant, free: list[Dot]) -> Move:
    if not (names := _LINE.fullmatch(word)):
        raise OptionError(
            f"cannot read the diagram at {quoted(word)}: put / between its rows, and after a "
            "space only lines like a1-c3"
        )
    line = Move(*map(dot_named, names.groups()))
    if broken := why_misshapen(board, line, "a1"):
        raise OptionError(f"the diagram's line {line.name()} {broken.cause}")
    if touched := [dot.name() for dot in line.dots if dot in free]:
        raise OptionError(
            f"the diagram's line {line.name()} is drawn through {touched[0]}, a free dot: "
            f"make that {USED} or {END}, or give the line as a move of the path"
        )
    return line
