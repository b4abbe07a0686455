"""A diagram: a board that is set up with holes, ends and drawn lines, for a game to start from."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from holdline_cli._game.notation import Dot, Move

FREE, USED, END = ".", "o", "E"


class Diagram(NamedTuple):
    """Each is written in one way only, so two are equal if they look the same."""

    rows: tuple[str, ...]  # of signs, from the top
    lines: tuple[Move, ...] = ()

    @classmethod
    def of(
        cls,
        width: int,
        height: int,
        free: Collection[Dot],
        ends: Collection[Dot] = (),
        lines: Iterable[Move] = (),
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
    """The same strokes, by name, with those that carry on each other joined."""
    starts: dict[tuple[Dot, int, int], Dot] = {}  # by the stop and the heading
    for step in sorted({Move(*pair) for line in lines for pair in pairwise(sorted(line.dots))}):
        heading = step.across, step.down
        starts[step.stop, *heading] = starts.pop((step.start, *heading), step.start)
    return tuple(sorted(Move(start, stop) for (stop, *_), start in starts.items()))


@lru_cache(maxsize=16)
def _symmetries(diagram: Diagram) -> list[dict[Dot, Dot]]:
    """The turns and mirrors that leave its signs and its diagonals as they are."""
    dots, right, bottom = (
        diagram.dots_with(FREE + USED + END),
        diagram.width - 1,
        diagram.height - 1,
    )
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
