"""Noticing text that may name a game, such as 5x5 in a column `board` or in a title.

A mention never chooses a row's game. It only keeps the row from being answered for another.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from holdline_cli._game.diagram_text import DIAGRAM
from holdline_cli._support.text import quoted, visible

# Columns whose names say that they may hold a setting.
_NAMED_FOR = {
    "size": "size|board|grid|dimension|variant",
    "rules": "rule|variant|version|mode|convention|misere|normal|(^|_)(play|game_?type)$",
    "max_length": r"(max|longest|limit).*(len|line|step)|(len|line|step).*(max|limit)"
    r"|^(max|maximum|longest|limit)$",
}
# A bare number in a column `board` or `class size` is no side of a board.
_NAMED_FOR_A_SIDE = (
    r"^(size|grid|dimensions?|width|height|rows|columns|cols)(_\d+)?$"
    r"|(board|grid|dots).*(size|width|height)|size.*(board|grid|dots)"
)
_NAMED_FOR_PUPILS = ("class", "form", "group", "set")  # which schools call 7x1 or 10x3
_LONGEST_NAME = 100
_PLAIN_SPELLING = str.maketrans({"×": "x", "è": "e", "é": "e"})
_SIDE = r"([1-9]\d?)"


class _Sign(NamedTuple):
    """A pattern for text, and the value of the setting that a match stands for."""

    setting: str
    pattern: str
    value: str


# These count in any text. Each is tried only where its key is found, which is far quicker.
_SIGNS_BY_WORD = {
    "x": _Sign("size", rf"(?<![^\W_]){_SIDE}[ -]?x[ -]?{_SIDE}(?![^\W_])", r"\1x\2"),
    "by": _Sign("size", rf"\b{_SIDE}[ -]?by[ -]?{_SIDE}\b", r"\1x\2"),
    '"size"': _Sign("size", rf'"size": ?"?{_SIDE}"?[,}}]', r"\1x\1"),  # in a nested value
    "misere": _Sign("rules", r"\bmisere\b", "misere"),
    "normal": _Sign(
        "rules",
        r"\bnormal[ -](rules?|play|variant|version)|(\brules?|\dx\d+)\W{1,4}normal",
        "normal",
    ),
    "wins": _Sign("rules", r"\blast (\w+ ){1,3}wins\b", "normal"),
    "len": _Sign("max_length", rf"\bmax(?:imum)?[ _-]?len(?:gth)?\W{{1,4}}{_SIDE}\b", r"\1"),
    "longest": _Sign("max_length", rf"\blongest line\W{{1,4}}{_SIDE}\b", r"\1"),
    "/": _Sign(DIAGRAM, r"(?m)^(?=\S*\.)[.oe]+(?:/[.oe]+)+(?!\S)", r"\g<0>"),
}
# These count only in a column whose name fits their key.
_SIGNS_BY_NAME = {
    _NAMED_FOR["size"]: _Sign("size", rf"^\D*{_SIDE}[^\d.]+{_SIDE}\D*$", r"\1x\2"),
    _NAMED_FOR_A_SIDE: _Sign("size", r"^([1-9]|1[01])(?:\.0+)?$", r"\1x\1"),
    _NAMED_FOR["rules"]: _Sign("rules", r"\bnormal\b", "normal"),
    "misere": _Sign("rules", "^(false|no|n|0)$", "normal"),
    "normal": _Sign("rules", "^(true|yes|y|x|1)$", "normal"),
    _NAMED_FOR["max_length"]: _Sign("max_length", rf"^{_SIDE}(?:\.0+| steps?)?$", r"\1"),
}


class Mention(NamedTuple):
    setting: str
    value: str
    name: str  # of the column, or of the title or the key, that has the text
    text: str

    def __str__(self) -> str:
        return f"{quoted(self.name)} says {quoted(self.text)}"

    @property
    def is_named_for_it(self) -> bool:
        """If so, it counts even beside a row's own cell for the setting. A note does not."""
        pattern = _NAMED_FOR.get(self.setting)
        return bool(pattern and re.search(pattern, _bare(self.name)))


def plainly(text: str) -> str:
    """Without the spelling that people vary."""
    text = visible(text).strip().lower()
    return (
        text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN_SPELLING)
    )


def mentions_in(name: str, text: str) -> list[Mention]:
    """`name` is that of the text's column, in lower case and with _ for spaces."""
    if _bare(name) in _NAMED_FOR_PUPILS:
        return []
    text, found = plainly(text), {}
    signs = [sign for word, sign in _SIGNS_BY_WORD.items() if word in text]
    for sign in [*signs, *_signs_under(name)]:
        for match in re.finditer(sign.pattern, text):
            found[sign.setting, match.expand(sign.value)] = match[0]
    return [Mention(setting, value, name, words) for (setting, value), words in found.items()]


def mentions_in_column(name: str, cells: Collection[str]) -> Iterable[Mention]:
    """Unless its name gives each cell a meaning, a column is searched as one text, for speed."""
    texts = set(cells) if _signs_under(name) else ["\n".join(map(str.strip, cells))]
    return (mention for text in texts for mention in mentions_in(name, text))


@lru_cache(maxsize=1024)
def _signs_under(name: str) -> list[_Sign]:
    return [sign for names, sign in _SIGNS_BY_NAME.items() if re.search(names, _bare(name))]


def _bare(name: str) -> str:
    return plainly(name[:_LONGEST_NAME]).replace("input_", "")
