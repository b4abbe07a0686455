"""Words for messages, and users' text made safe to show."""

from collections.abc import Callable

_LONGEST_QUOTE = 40


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a terminal only shows them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: str) -> str:
    """A short, safe quotation of a user's text."""
    shortened = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
    return f"'{printable(shortened)}'"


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
