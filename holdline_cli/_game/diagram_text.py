"""Reading a diagram as people type it, and telling one from other text."""

import re
import unicodedata
from typing import Any

from holdline_cli._game.bitboard.layout import why_misshapen
from holdline_cli._game.diagram import END, FREE, USED, Diagram
from holdline_cli._game.notation import LONGEST_SIDE, Dot, Move, dot_named
from holdline_cli._game.remarks import DASH
from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import counted, quoted, visible

DIAGRAM = "diagram"  # as an option and as a column
EXAMPLE_DIAGRAM = "E.o./.o../..E./.... a1-c3"
LONGEST_DIAGRAM = 5000  # in characters.

_SIGNS = {spelling: sign for sign in (FREE, USED, END) for spelling in (sign, sign.swapcase())}
_TWO_ROWS = re.compile("[.oe]{3}/[.oe]{3}", re.IGNORECASE)
_LINE = re.compile(rf"([a-z][0-9]{{1,2}})(?:{DASH})?([a-z][0-9]{{1,2}})", re.IGNORECASE | re.ASCII)


def parse_diagram(text: str) -> Diagram:
    if not isinstance(text, str):
        raise OptionError(f"a diagram is text such as '{EXAMPLE_DIAGRAM}', not {text!r}")
    if len(text) > LONGEST_DIAGRAM:
        raise OptionError(f"the diagram is longer than {LONGEST_DIAGRAM:,} characters")
    grid, *words = _words_in(text)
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
    """Whether it was meant as one, with a slip or without. A caption or a file's name was not."""
    words = _words_in(_LINE.sub("", cell[:LONGEST_DIAGRAM]) if isinstance(cell, str) else "")
    signs = [char for char in words[0] if char in _SIGNS]
    strangers = set(words[0]) - {*_SIGNS, "/"}
    if _TWO_ROWS.search("".join(words)) or (len(signs) > 1 and not strangers):
        return True
    # A wrong sign is likely to be repeated, while a word has many letters.
    marks = len(signs) + words[0].count("/")
    return bool(signs) and marks > len(strangers) > 0 and bool({".", "/"} & set(words[0]))


def _words_in(text: str) -> list[str]:
    """Normal form gives back the three dots of which a word processor has made an ellipsis."""
    plain = unicodedata.normalize("NFKC", visible(text)).replace(",", " ")
    return re.sub(" ?/ ?", "/", " ".join(plain.split())).split(" ")


def _rows_in(grid: str) -> tuple[str, ...]:
    rows, limit = grid.split("/"), f"and a board has at most {LONGEST_SIDE}"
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
    if cause := why_misshapen(board, line, "a1"):
        raise OptionError(f"the diagram's line {line.name()} {cause}")
    if touched := [dot.name() for dot in line.dots if dot in free]:
        raise OptionError(
            f"the diagram's line {line.name()} is drawn through {touched[0]}, a free dot: "
            f"make that {USED} or {END}, or give the line as a move of the path"
        )
    return line
