"""Reading a path as people type it or as programs nest it, with no regard yet for the rules."""

import contextlib
import json
import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from string import ascii_lowercase
from typing import Any, NamedTuple

from holdline_cli._game.notation import DASH, DOT_NAME, Dot, Move, dot_named
from holdline_cli._game.remarks import (
    COMMENT,
    LINKING_WORD,
    PLAYER,
    VARIATION,
    hidden_cause,
    is_comment,
    is_remark,
)
from holdline_cli._support.errors import UnreadablePathError
from holdline_cli._support.text import quoted, visible

LONGEST_PATH = 10_000

_DEEPEST_BRACKET = 20  # as each open one costs time at every dot
_EXAMPLE = "write moves like a1-d4 d4-d2"
_PLAIN_MOVE = re.compile(f"{DOT_NAME}-{DOT_NAME}", re.ASCII | re.IGNORECASE)
_PLAIN_PATH = re.compile(
    f"{_PLAIN_MOVE.pattern}(?:[,; ]+{_PLAIN_MOVE.pattern})*", _PLAIN_MOVE.flags
)
_NAME = rf"(?!{PLAYER})(?-i:[a-zA-Z])[0-9]{{1,6}}(?![0-9])"
_PAIR = r"[(\[]\s*-?[0-9]{1,6}\s*,\s*-?[0-9]{1,6}\s*[)\]]"
# 03, 0,3 or 0 3. Two may run together as a move, but not as the year of a date.
_DIGITS = r"[0-9](?:\s*,\s*|\ )?[0-9](?![0-9])|(?<![-/0-9])[0-9]{2}(?=[0-9]{2}(?![-/0-9]))"
_NAME_OR_PAIR = re.compile(rf"(?<![a-z]{{2}}){_NAME}|{_PAIR}", re.IGNORECASE)
_FULL_STOP = r"(?<=[0-9)\]])\.(?![.0-9])"  # after a move, unlike an ellipsis or a decimal point
_MOVE_NUMBER = r"(?i)(?:^|(?<=[\s;])|(?<=[a-z][0-9],))([0-9]{1,3})[.):](?![.0-9])"
_OTHER_TOKENS = rf"""
    | (?P<dash>{DASH}|to(?=[\s(\[]))
    | (?P<gap>[\s,;|/"'`‘’“”、。\u200b\ufeff]+|\.\s*$|{_FULL_STOP}|{LINKING_WORD})
    | (?P<comment>{COMMENT}) | (?P<mark>[!?]+)
    | (?P<open>[(\[]) | (?P<close>[)\]])
    | (?P<other>.)
"""

_Chain = list[Dot]

_KEYS_OF_A_LINE = (("from", "to"), ("start", "end"), ("start", "stop"))
_KEYS_OF_A_DOT = (("x", "y"), ("column", "row"), ("col", "row"))


class TypedPath(NamedTuple):
    """Moves in the order written, which may be illegal or backwards."""

    moves: list[Move]
    in_pairs: bool  # of numbers, which are taken as (x,y)
    lists_dots: bool = False  # from end to end, which does not tell the order of the moves
    doubt: str | None = None  # how something was taken that may have been meant otherwise

    @property
    def notation(self) -> str:
        """The notation that echoes how it was typed."""
        return "xy" if self.in_pairs else "a1"


def parse_path(text: str) -> TypedPath:
    if len(text) > LONGEST_PATH:
        raise UnreadablePathError(f"the path is longer than {LONGEST_PATH:,} characters")
    if _PLAIN_PATH.fullmatch(text):  # the commonest in long files, and quick to read
        return TypedPath(list(map(_move_named, _PLAIN_MOVE.findall(text))), in_pairs=False)
    if "{" in text and text.lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            text = structure_text(json.loads(text.replace("'", '"')))  # or as Python prints it
    scan = _Scan(unicodedata.normalize("NFKC", visible(text)))
    moves = _moves_of(scan)
    dots = sum(map(len, scan.chains))
    lists_dots = dots < 2 * len(moves)
    doubt = scan.remark and f"Took {quoted(scan.remark)} for a remark."
    if scan.repeats_a_number:
        doubt = f"Took every move in {quoted(text)} as played, though their numbers do not rise."
    is_marked = scan.counts > 1 or scan.has_brackets
    if dots > 2 * len(moves) and not is_marked:
        doubt = f"Took {quoted(text)} to name every dot that its lines pass, and not their stops."
    elif lists_dots and (line := _line_through_stops(moves)):
        doubt = (
            f"Took every dot in {quoted(text)} for a place where a move stopped. "
            f"Write one longer line by its ends alone: {line.name(scan.notation)}"
        )
    return TypedPath(moves, scan.notation == "xy", lists_dots, doubt)


def move_numbers(text: str) -> list[int]:
    """The numbers that seem to count moves, in text that need not be a whole path."""
    bare = re.sub(f"{COMMENT}|{_PAIR}", " ", visible(text[:LONGEST_PATH]))
    return list(map(int, re.findall(_MOVE_NUMBER, bare)))


@lru_cache(maxsize=256)
def is_in_digits(text: str) -> bool:
    """Whether the text's dots, if it has any, are bare digits."""
    return not _NAME_OR_PAIR.search(re.sub(COMMENT, "", text))


@cache
def _token_pattern(in_digits: bool, is_past_nine: bool) -> re.Pattern[str]:
    """The tokenizer's pattern. Among bare digits, "12." is a dot until nine moves are numbered."""
    if in_digits:
        number = "[0-9]{1,2}" if is_past_nine else "[0-9]"
        own = rf"(?P<count>{number}(?:\.+|[):])(?!$)) | (?P<pair>{_DIGITS})"
    else:
        own = rf"(?P<name>{_NAME}) | (?P<pair>{_PAIR}) | (?P<count>[0-9]{{1,3}}\s?(?:\.+|[):]))"
    return re.compile(own + _OTHER_TOKENS, re.VERBOSE | re.DOTALL | re.IGNORECASE)


class _Scan:
    """The text's chains: runs of dots that are joined by dashes, by brackets or by nothing."""

    def __init__(self, text: str) -> None:
        self.chains: list[_Chain] = []
        self.joints: list[str] = []  # what stands between each dot and the next
        self.counts = 0  # of numbers such as "1." before a move
        self.has_brackets = False  # like numbers, they set moves apart
        self.remark: str | None = None
        self.repeats_a_number = False
        self._text = text
        self._kinds: set[str] = set()
        self._brackets: list[tuple[str, int]] = []  # each open one, and the chains before it
        self._enclosures = set[str]()  # the brackets that were open at each dot
        self._counted = 0  # the number of chains before the last count
        self._last_number = 0
        self._lacks_a_move = False
        self._starts_late = False
        self._joined_by: str | None = None
        self._end_of_dot = self._end_of_moves = 0
        self._read()
        self._check()
        self.notation = "xy" if self._kinds - {"name"} else "a1"

    def _read(self) -> None:
        place = 0
        in_digits = is_in_digits(self._text)
        while place < len(self._text):
            token = _token_pattern(in_digits, self.counts >= 9).match(self._text, place)
            if not (token and self._take(token)):
                self._take_remark(place)
                break
            place = token.end()
        self._join_counted()

    def _take(self, token: re.Match[str]) -> bool:
        """False if the token has no place here."""
        kind = token.lastgroup
        if kind in ("name", "pair"):
            self._take_dot(token)
            self._kinds.add("digits" if token[0].isdecimal() else kind)
        elif self._joined_by == "dash":
            return kind == "gap"
        elif kind == "other" or (kind == "comment" and not is_comment(token[0])):
            return False
        elif kind == "mark" and self._brackets:
            return False  # a move that was thought of, as in "(d4-d2?)"
        else:
            self._joined_by = "dash" if kind == "dash" else None
        if kind == "count":
            self._take_count(int(token[0].rstrip(".):").strip()), is_reply=".." in token[0])
        elif kind == "mark":
            self._lacks_a_move |= "!" not in token[0] and token.start() > self._end_of_moves
        elif kind == "open":
            if len(self._brackets) == _DEEPEST_BRACKET:
                return False
            self._brackets.append((token[0], len(self.chains)))
        elif kind == "close":
            self._close_bracket()
        if kind in ("name", "pair", "close", "mark"):
            self._end_of_moves = token.end()
        return bool(self.chains) or kind not in ("dash", "mark")

    def _take_dot(self, token: re.Match[str]) -> None:
        if self._lacks_a_move:
            rest = quoted(self._text[token.start() :])
            raise UnreadablePathError(f"a move seems to be missing before {rest}")
        if self.chains:
            self.joints.append(self._text[self._end_of_dot : token.start()].strip())
        if not self._joined_by:
            self.chains.append([])
        self.chains[-1].append(_dot_written(token[0]))
        self._enclosures.add("".join(bracket for bracket, _ in self._brackets))
        self._joined_by = "dot"
        self._end_of_dot = token.end()

    def _take_count(self, number: int, is_reply: bool) -> None:
        since = len(self.chains) - self._counted
        if not self.chains:
            self._starts_late = number > 1
            self._lacks_a_move |= is_reply
        elif since and self.counts:
            self.repeats_a_number |= number + is_reply <= self._last_number  # as in "2... d4-d2"
        self._lacks_a_move |= self.counts > 0 and number - self._last_number > since
        self._join_counted()
        self.counts += 1
        self._counted = len(self.chains)
        self._last_number = number

    def _take_remark(self, place: int) -> None:
        rest = self._text[self._end_of_moves :]
        is_amid_moves = any(first < len(self.chains) for _, first in self._brackets)
        if is_amid_moves or not (self.chains and is_remark(rest, "name" not in self._kinds)):
            raise self._unreadable_at(place)
        self._brackets = []
        self._joined_by = None
        self.remark = rest.strip(" ,;")

    def _close_bracket(self) -> None:
        """Dots in a bracket of their own belong together, as in [[0,0],[3,3]]."""
        if not self._brackets:
            raise UnreadablePathError("the path closes a bracket that it did not open")
        _, first = self._brackets.pop()
        if dots := self._lone_dots_from(first):
            self.chains[first:] = [dots]
            self.has_brackets = True

    def _join_counted(self) -> None:
        """The dots of one straight line after a move's number belong together too."""
        if self.counts and _is_line(dots := self._lone_dots_from(self._counted)):
            self.chains[self._counted :] = [dots]

    def _lone_dots_from(self, first: int) -> _Chain:
        dots = [dot for chain in self.chains[first:] for dot in chain]
        return dots if len(dots) == len(self.chains) - first > 1 else []

    def _check(self) -> None:
        if self._joined_by == "dash":
            raise UnreadablePathError(f"the path ends in a dash with no dot after it: {_EXAMPLE}")
        if self._brackets:
            raise UnreadablePathError("the path opens a bracket that it does not close")
        if len(self._enclosures) > 1:
            raise UnreadablePathError(VARIATION)
        if self._starts_late and self.counts > 1:
            raise UnreadablePathError("the first moves seem to be missing: number them from 1")
        if len(self._kinds) > 1:
            has_names = "name" in self._kinds
            kinds = "dot names with number pairs" if has_names else "pairs like 03 and 0,3"
            raise UnreadablePathError(f"the path mixes {kinds}: use one kind{self._hint}")
        # A ditto mark, or a comment alone, does not stand for the empty board.
        if not self.chains and re.search(r'[\w{/]|^\s*["“”]\s*$', self._text):
            raise self._unreadable_at(0)

    def _unreadable_at(self, place: int) -> UnreadablePathError:
        word_start = max(self._text.rfind(gap, 0, place) for gap in " \t\n;") + 1
        rest = self._text[word_start:]
        advice = hidden_cause(self._text, word_start) or _EXAMPLE + self._hint
        return UnreadablePathError(f"cannot read the path at {quoted(rest)}: {advice}")

    @property
    def _hint(self) -> str:
        """Advice for a bare 10, which reads as the pair 1,0."""
        has_ten = is_in_digits(self._text) and re.search(r"\b10\b", self._text)
        return ". A pair with 10 in it needs brackets, as in (10,0)" if has_ten else ""


@lru_cache(maxsize=1024)
def _dot_written(name: str) -> Dot:
    if name[0].isalpha():
        return dot_named(name)
    return Dot(*map(int, re.findall("[0-9]" if name[0].isdigit() else "-?[0-9]+", name)))


@cache
def _move_named(name: str) -> Move:
    return Move(*map(_dot_written, name.split("-")))


def _moves_of(scan: _Scan) -> list[Move]:
    chains = scan.chains
    lone = [chain[0] for chain in chains if len(chain) == 1]
    if len(lone) == len(chains) != 1:
        return _moves_in_list(lone, scan.joints)
    if lone:
        name = lone[0].name(scan.notation)
        if len(chains) == 1:
            raise UnreadablePathError(f"{name} is one dot, and a move needs two: {_EXAMPLE}")
        raise UnreadablePathError(
            f"{name} stands alone among moves, so it could be joined to either end: {_EXAMPLE}"
        )
    if len(chains) == 1 and not (scan.counts and _is_line(chains[0])):
        return _moves_in_list(chains[0], scan.joints)
    if _is_each_one_move(scan):
        return [Move(chain[0], chain[-1]) for chain in chains]
    return [Move(*pair) for chain in chains for pair in pairwise(chain)]


def _moves_in_list(dots: _Chain, joints: list[str]) -> list[Move]:
    """Dots from end to end, unless they go two by two, as moves without their dashes."""
    if len(dots) >= 4 and len(dots) % 2 == 0:
        within, between = set(joints[::2]), set(joints[1::2])
        if (len(within) == 1 and not within & between) or _starts_anew(dots):
            return list(map(Move, dots[::2], dots[1::2]))
    return list(map(Move, dots, dots[1:]))


def _starts_anew(dots: _Chain) -> bool:
    """Whether the dots are pairs for moves, as a repeated dot shows: a path never returns to one.

    The exception is "a1 b1 b2 a1", which is more likely a path that tries to.
    """
    if len(dots) == 4 and dots[3] == dots[0] and dots[2] != dots[1]:
        return not all(map(float.is_integer, _heading(Move(dots[1], dots[2]))))
    return bool({*dots[:2]} & {*dots[2:4]})


def _is_each_one_move(scan: _Scan) -> bool:
    """Whether a-b-c among other chains names the dots that one line passes, or is two moves."""
    long = [chain for chain in scan.chains if len(chain) > 2]
    if scan.counts or scan.has_brackets:
        doubtful = [chain for chain in long if not _is_line(chain)]
        cause = "is set apart as one move, but is not one straight line"
    else:
        doubtful = [chain for chain in long if _is_dot_by_dot(chain)]
        if not doubtful:
            return False
        # A list of stops would have no reason to break off and go on from the same dot.
        breaks_off = any(chain[-1] == after[0] for chain, after in pairwise(scan.chains))
        if all(map(_is_dot_by_dot, scan.chains)) and (breaks_off or len(long) > 1):
            return True
        cause = "could be one line or several moves"
    if doubtful:
        name = "-".join(dot.name(scan.notation) for dot in doubtful[0])
        raise UnreadablePathError(f"{quoted(name)} {cause}: write each move by its two ends")
    return True


def _line_through_stops(moves: list[Move]) -> Move | None:
    """Where every move is of one step, the first two that might be meant as one."""
    if all(move.steps == 1 for move in moves):
        for move, after in pairwise(moves):
            if move.stop == after.start and _heading(move) == _heading(after):
                return Move(move.start, after.stop)
    return None


def _is_dot_by_dot(chain: _Chain) -> bool:
    return _is_line(chain) and Move(chain[0], chain[-1]).steps == len(chain) - 1


def _is_line(chain: _Chain) -> bool:
    return len({_heading(Move(*pair)) for pair in pairwise(chain)}) == 1


def _heading(move: Move) -> tuple[float, float]:
    steps = move.steps or 1
    return move.across / steps, move.down / steps


def structure_text(path: Sequence[Any] | dict[Any, Any]) -> str:
    """Nested dots and lines as a path. Anything else stays JSON, for an error to quote."""
    given = [path] if isinstance(path, dict) else path
    steps = list(map(_plain, given))
    if all(isinstance(step, str) for step in steps):
        return " ".join(steps)
    # A line keeps its brackets beside others that have theirs, or they would look like variations.
    steps = [
        [s] if isinstance(s, str) and s is not g else s for s, g in zip(steps, given, strict=True)
    ]
    return json.dumps(steps, ensure_ascii=False, separators=(",", ":"), default=str, skipkeys=True)


def is_line(value: Any) -> bool:
    """Whether this is an object with the two ends of a line."""
    return _members(value, _KEYS_OF_A_LINE) is not None


def _plain(step: Any) -> Any:
    """One item of a path as text, or else as nested lists."""
    if hasattr(step, "tolist"):
        step = step.tolist()
    match _members(step, _KEYS_OF_A_DOT):
        # The keys tell which number is which, so unlike a pair this needs no --notation.
        case [int(column), int(row)] if 0 <= column < len(ascii_lowercase) and row >= 0:
            return Dot(column, row).name()
    step = _members(step, _KEYS_OF_A_LINE) or step
    if not isinstance(step, list | tuple):
        return step
    parts = [_plain(part) for part in step]
    if len(parts) == 2 and all(isinstance(part, str) for part in parts):
        return "-".join(parts)
    return parts


def _members(value: Any, spellings: Sequence[tuple[str, str]]) -> list[Any] | None:
    if not isinstance(value, dict):
        return None
    members = {str(key).lower(): member for key, member in value.items()}
    for keys in spellings:
        if all(key in members for key in keys):
            return [members[key] for key in keys]
    return None
