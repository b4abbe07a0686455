"""Each row's own game, from the columns `size`, `rules`, `max_length` and `diagram`.

Other text may *mention* a game, such as 5x5 in a column `board` or in a title. A mention never
chooses a row's game. It only keeps the row from being answered for another.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from holdline_cli._game.diagram import DIAGRAM, EXAMPLE_DIAGRAM, LONGEST_DIAGRAM, is_like_diagram
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import RULES, SETTINGS, Variant
from holdline_cli._sheets.cells import NO_VALUE, cell_text, folded, option_for
from holdline_cli._sheets.inputs import InputSheet
from holdline_cli._sheets.sheet import ROWS_AT_ONCE, Row
from holdline_cli._support.batches import batches
from holdline_cli._support.errors import OptionError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import quoted, visible

_VALUES = {
    "size": re.compile(r"([0-9]{1,9})\s*(?:x|\*|by)\s*([0-9]{1,9})"),
    "rules": re.compile(f"({'|'.join(RULES)})(?: rules| play)?"),
    "max_length": re.compile(r"([0-9]{1,9})(?:\.0+)?"),
}
# The size of a class, and a picture's file or address.
_NOT_A_SETTING = {
    "size": re.compile(r"[0-9]+(\.0+)?"),
    DIAGRAM: re.compile(r".*\w\.[a-z]{3,4}|https?:.*"),
}
_EXAMPLES = {
    "size": "5x5",
    "rules": "misere or normal",
    "max_length": "2",
    DIAGRAM: EXAMPLE_DIAGRAM,
}
_LONGEST_SETTING = LONGEST_DIAGRAM + 1  # so that one that is cut short is refused
_IN_DOUBT = "?"  # as a setting, it has the row refused again further down a pipe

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


class Mention(NamedTuple):
    setting: str
    value: str
    name: str  # of the column, or of the title or the key, that has the text
    text: str

    def __str__(self) -> str:
        return f"{quoted(self.name)} says {quoted(self.text)}"

    @property
    def is_named_for_it(self) -> bool:
        """Whether its column is named for the setting. Then it counts beside a row's own cell."""
        pattern = _NAMED_FOR.get(self.setting)
        return bool(pattern and re.search(pattern, _bare(self.name)))


class RowSettings(NamedTuple):
    """What a row says of its game. Many rows say the same."""

    own: tuple[str, ...]  # its cells in the columns of the settings
    mentions: tuple[Mention, ...]


class RowStart(NamedTuple):
    """A row's game, or else why it has none, and the cells that say so in the answer."""

    position: GameState | None
    cells: Mapping[str, Any]
    refusal: str = ""
    overruled: Sequence[Mention] = ()


class SheetSettings:
    """Works out the game of each row. A row that names none starts from `default`.

    Making one reads every row once, and warns of what the options overrule.

    The size, rules and longest line in `options` overrule a row's cells. The default's diagram does
    not overrule a row's own, as that row's path would make no sense on it.
    """

    def __init__(
        self, sheet: InputSheet, default: GameState, options: Mapping[str, Any], listener: Listener
    ) -> None:
        self._default = default
        self._options = dict(options)
        self._listener = listener
        self._names = list(map(folded, sheet.names))
        self._own = {name: self._names.index(name) for name in SETTINGS if name in self._names}
        captions = (mentions_in(folded(name), text) for name, text in sheet.captions)
        self._in_captions = RowSettings((), tuple(dict.fromkeys(chain.from_iterable(captions))))
        self._with_mentions: list[int] = []  # columns
        self.start_of = lru_cache(maxsize=1024)(self._start_of)

        # Reading the rows fills these in, as the answer's columns depend on all of them.
        self._variants: set[Variant] = set()
        self._named = {*self._own, *default.unusual_settings}
        self._not_copied: set[str] = set()  # settings whose column has a cell that ours lacks
        self._overruled: set[str] = set()  # the names of columns
        self._told: set[str] = set()  # the settings for which that was said
        for games in batches(sheet.games(), min(ROWS_AT_ONCE, sheet.most_rows_held)):
            self._survey([game.cells for game in games])

    @property
    def columns(self) -> list[str]:
        """The settings that the answer's rows have to name."""
        return [name for name in SETTINGS if name in self._named]

    @property
    def replaced_columns(self) -> set[int]:
        """The user's columns that hold nothing but what the answer's own will."""
        return {index for name, index in self._own.items() if name not in self._not_copied}

    @property
    def overruled_columns(self) -> set[int]:
        """The user's columns that must not be taken for settings when the answer is read back."""
        names = {*self._own, *self._overruled}
        return {index for index, name in enumerate(self._names) if name in names}

    @property
    def has_normal(self) -> bool:
        return not all(variant.misere for variant in self._variants)

    def settings_of(self, row: Row) -> RowSettings:
        if not (self._own or self._with_mentions):
            return self._in_captions
        own = [cell_text(row[index])[:_LONGEST_SETTING] for index in self._own.values()]
        mentions = self._in_captions.mentions
        for index in self._with_mentions:
            mentions += tuple(mentions_in(self._names[index], cell_text(row[index])))
        return RowSettings(tuple(own), mentions)

    @property
    def has_one_start(self) -> bool:
        return DIAGRAM not in self._own and self.has_one_variant

    @property
    def most_moves(self) -> int:
        """A bound on the legal moves of any row's position. An empty board has the most."""
        boards = {self._default.variant, *self._variants}
        return max(each.dot_count * (each.width + each.height) for each in boards)

    @property
    def has_one_variant(self) -> bool:
        return self._variants <= {self._default.variant}

    def _survey(self, rows: Sequence[Row]) -> None:
        for index, name in enumerate(self._names):
            is_known = index in self._own.values() or index in self._with_mentions
            if not is_known and not name.endswith("error"):  # as our messages give examples
                cells = [cell_text(row[index]) for row in rows]
                if any(map(self._counts, mentions_in_column(name, cells))):
                    self._with_mentions.append(index)
        for settings in dict.fromkeys(map(self.settings_of, rows)):
            self._note(settings, self.start_of(settings))

    def _note(self, settings: RowSettings, found: RowStart) -> None:
        if found.position:
            self._variants.add(found.position.variant)
            self._named.update(found.position.unusual_settings)
        else:
            self._named.update(name for name, cell in found.cells.items() if cell is not None)
        for name, text in zip(self._own, settings.own, strict=True):
            cell = found.cells[name]
            if not _is_empty(text) and cell not in (text, _value_in(name, text) or text):
                self._not_copied.add(name)
        for mention in found.overruled:
            self._named.add(mention.setting)
            if mention.is_named_for_it:
                self._overruled.add(mention.name)
            if mention.setting not in self._told:
                self._told.add(mention.setting)
                self._listener.say(
                    f"{mention}, but an option overrules it. Ask about those rows with "
                    f"{option_for(mention.setting)} {mention.value}."
                )

    def _start_of(self, settings: RowSettings) -> RowStart:
        texts = dict(zip(self._own, settings.own, strict=True))
        chosen = {name: text for name, text in texts.items() if _is_setting(name, text)}
        if self._default.diagram:
            chosen.setdefault(DIAGRAM, str(self._default.diagram))
        as_written = dict.fromkeys(SETTINGS) | chosen | self._options
        try:
            free = (name for name in chosen if name not in self._options)
            values = {name: _value_of(name, chosen[name]) for name in free}
            start = GameState.parse(**values | self._options)
        except OptionError as error:
            return RowStart(None, as_written, str(error))
        others = list(self._of_other_games(start, texts, settings.mentions))
        overruled = [each for each in others if each.setting in self._options]
        settled = {*chosen, *(["size"] if DIAGRAM in chosen else [])}
        doubts = [
            each
            for each in others
            if each not in overruled and (each.is_named_for_it or each.setting not in settled)
        ]
        if doubts:
            in_doubt = {each.setting: _IN_DOUBT for each in doubts}
            return RowStart(None, as_written | in_doubt, _why_in_doubt(doubts[0]), overruled)
        return RowStart(start, start.settings, overruled=overruled)

    def _of_other_games(
        self, start: GameState, own: Mapping[str, str], mentions: Sequence[Mention]
    ) -> Iterator[Mention]:
        in_own = (each for name, text in own.items() for each in mentions_in(name, text))
        longest = max(start.variant.width, start.variant.height) - 1
        for mention in filter(self._counts, [*in_own, *mentions]):
            if mention.setting == "max_length":
                if min(int(mention.value), longest) != (start.variant.max_length or longest):
                    yield mention
            elif mention.value != start.settings[mention.setting]:
                yield mention

    def _counts(self, mention: Mention) -> bool:
        """False for the overruled cells and the diagrams that our own output has."""
        if mention.name.startswith("input_") and mention.setting in self._own:
            return False
        return mention.setting != DIAGRAM or "dots_in_reach" not in self._names


def _is_empty(text: str) -> bool:
    return bool(NO_VALUE.fullmatch(plainly(text)))


def _is_setting(name: str, text: str) -> bool:
    """Whether a cell in this setting's column is meant to choose the game."""
    if _value_in(name, text) is not None:
        return True
    is_other = name in _NOT_A_SETTING and _NOT_A_SETTING[name].fullmatch(plainly(text))
    return not (is_other or _is_empty(text))


def _value_in(name: str, text: str) -> str | int | None:
    if name == DIAGRAM:
        return text if is_like_diagram(text) else None
    if not (match := _VALUES[name].fullmatch(plainly(text))):
        return None
    return int(match[1]) if name == "max_length" else "x".join(match.groups())


def _value_of(name: str, text: str) -> Any:
    if (value := _value_in(name, text)) is None:
        raise OptionError(
            f"the column {quoted(name)} holds {quoted(text)}: write it like {_EXAMPLES[name]}, "
            "or rename the column if it is about something else"
        )
    return value


def _why_in_doubt(mention: Mention) -> str:
    option = option_for(mention.setting)
    return (
        f"{mention}, which may mean another game: write {quoted(mention.value)} in just one "
        f"column, named {quoted(mention.setting)}, or choose the game of all the rows with {option}"
    )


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


def plainly(text: str) -> str:
    """The text in lower case, without the accents and signs that people vary."""
    text = visible(text).strip().lower()
    return (
        text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PLAIN_SPELLING)
    )


def mentions_in(name: str, text: str) -> list[Mention]:
    """The mentions in a text. `name` is its column's, in lower case and with _ for spaces."""
    if _bare(name) in _NAMED_FOR_PUPILS:
        return []
    text = plainly(text)
    found = {}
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
