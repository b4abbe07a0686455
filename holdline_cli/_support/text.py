"""Words for messages, and users' text made safe to show."""

import re
import unicodedata
from collections.abc import Callable, Sequence

_LONGEST_QUOTE = 40
_MOST_LISTED = 20
# Marks of direction, joiners and soft hyphens, which come along unseen with copied text.
_INVISIBLE = re.compile("[\xad\u061c\u200c-\u200f\u202a-\u202e\u2060\u2066-\u2069]")


def visible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def as_it_looks(text: str) -> str:
    """On one line, and written so that texts which look the same are equal."""
    return unicodedata.normalize("NFC", " ".join(visible(text).split()))


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a terminal only shows them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: str) -> str:
    """A short, safe quotation of a user's text."""
    shortened = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
    return f"'{printable(shortened)}'"


def listed(entries: Sequence[str]) -> str:
    more = len(entries) - _MOST_LISTED
    return ", ".join(entries[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def counted(number: int, noun: str) -> str:
    """A number with its noun: "1 move", "1,128 moves"."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"


def in_bytes(size: float, rounding: Callable[[float], int] = round) -> str:
    """A size in decimal units, to three digits: "12 kB", "1.5 GB"."""
    step = 10 ** max(len(str(int(size))) - 3, 0)
    size = rounding(size / step) * step
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 1000:
            return f"{size:g} {unit}"
        size /= 1000
    return f"{size:,.0f} PB"


def width_of(text: str) -> int:
    """The room that text takes, in widths of a Latin letter."""
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
