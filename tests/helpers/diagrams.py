"""Diagrams to test with."""

from itertools import product

from plain_solver import name

EXAMPLE = "E.o./.o../..E./.... a1-c3"
RING = ".../.o./..."
NO_MOVE = "Eo./ooo/.oE"


def random_diagram(rng, width, height, ends, most_free):
    """A patch of mostly free dots anywhere on a board, with some of the diagonals that fit."""
    centre = rng.randrange(width), rng.randrange(height)

    def distance(dot):
        return max(abs(dot[0] - centre[0]), abs(dot[1] - centre[1])) + 2.5 * rng.random()

    dots = sorted(product(range(width), range(height)), key=distance)
    kept = dots[:ends] + [dot for dot in dots[ends:] if rng.random() < 0.8]
    patch = kept[: ends + rng.randint(most_free // 2, most_free)]
    rng.shuffle(patch)
    signs = dict.fromkeys(dots, "o") | dict.fromkeys(patch, ".") | dict.fromkeys(patch[:ends], "E")
    steps = (((x, y), (x + 1, y + down)) for x, y in sorted(dots) for down in (-1, 1))
    lines = [s for s in steps if all(signs.get(dot, ".") != "." for dot in s)]
    return written(signs, [line for line in lines if rng.random() < 0.4])


def written(signs, lines):
    width, height = (1 + last for last in max(signs))
    grid = "/".join("".join(signs[x, y] for x in range(width)) for y in range(height))
    return " ".join([grid, *(f"{name(start)}-{name(stop)}" for start, stop in lines)])
