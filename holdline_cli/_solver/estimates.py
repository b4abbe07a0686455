"""How large a game is, roughly, before any of it has been worked out.

Each formula is fitted to the logarithms of counts from solved boards. A limit on the
length of a line changes neither count, as short lines can draw whatever a long one can.
"""

import math

from holdline_cli._game.variant import Variant

# The most by which `class_estimate` is out, on boards of 18 to 36 dots that are three or more wide.
ERROR = 0.15


def class_estimate(variant: Variant) -> float:
    # A square board has twice the symmetry.
    return _fit(variant, 0.7247, 0.9535, 6.057) / (2 if variant.width == variant.height else 1)


def position_estimate(variant: Variant) -> float:
    return _fit(variant, 1.175, 0.97, 3.37)


def rounded(estimate: float) -> int:
    """An estimate to two digits, so that it does not pass for a count."""
    return round(round(estimate), 1 - int(math.log10(max(estimate, 1))))


def _fit(variant: Variant, per_dot: float, per_side: float, base: float) -> float:
    sides = variant.width + variant.height
    return math.exp(per_dot * variant.dot_count - per_side * sides + base)
