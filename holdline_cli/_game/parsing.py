"""Reading a path as people type it, with no regard yet for the rules."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from holdline_cli._game.notation import DOT_NAME, Dot, Move
from holdline_cli._support.errors import UnreadablePathError
from holdline_cli._support.text import quoted

LONGEST_PATH = 10_000

_EXAMPLE = "write moves like a1-d4 d4-d2"
_TOKEN = re.compile(
    r"""
    (?P<name>(?-i:[a-zA-Z])[0-9]{1,6})(?![0-9])
    | (?P<pair>[(\[] \s* -?[0-9]{1,6} \s* , \s* -?[0-9]{1,6} \s* [)\]])
    | (?P<dash>[-‐-―−]+>?|=?>|[→⇒➔➜➝⟶]|to(?=[\s(\[]))
    | (?P<count>[0-9]{1,3}\s?(?:\.+|[):]))
    | (?P<gap>[\s,;|"'‘’“”\u200b\ufeff]+|\.\s*$)
    | (?P<open>[(\[]) | (?P<close>[)\]])
    | (?P<other>.)
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_OUR_OWN_FORM = re.compile(f"{DOT_NAME}-{DOT_NAME}(?: {DOT_NAME}-{DOT_NAME})*")

_Chain = list[Dot]


class TypedPath(NamedTuple):
    """Moves in the order written, which may be illegal or backwards."""

    moves: list[Move]
    in_pairs: bool  # of numbers, which are taken as (x,y)
    lists_dots: bool = False  # from end to end, which does not tell the order of the moves

    @property
    def notation(self) -> str:
        """The notation that answers in kind."""
        return "xy" if self.in_pairs else "a1"


def parse_path(text: str) -> TypedPath:
    if len(text) > LONGEST_PATH:
        raise UnreadablePathError(f"the path is longer than {LONGEST_PATH:,} characters")
    if _OUR_OWN_FORM.fullmatch(text):  # the commonest in long files, and quick to read
        return TypedPath([_move_named(name) for name in text.split()], in_pairs=False)
    chains, in_pairs = _read_chains(text)
    moves = _moves_of(chains, "xy" if in_pairs else "a1")
    return TypedPath(moves, in_pairs, lists_dots=sum(map(len, chains)) < 2 * len(moves))


def is_path(text: str) -> bool:
    """Whether the text reads as one move or more, legal or not."""
    try:
        return bool(parse_path(text).moves)
    except UnreadablePathError:
        return False


def _read_chains(text: str) -> tuple[list[_Chain], bool]:
    """The runs of dots that are joined by dashes, by brackets or by nothing at all."""
    text = unicodedata.normalize("NFKC", text)
    chains: list[_Chain] = []
    brackets: list[int] = []
    kinds, joined_by = set(), None
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind in ("name", "pair"):
            kinds.add(kind)
            if not joined_by:
                chains.append([])
            chains[-1].append(_dot_named(token[0]))
            joined_by = "dot"
        elif kind == "gap":
            joined_by = "dash" if joined_by == "dash" else None
        elif kind == "dash" and chains and joined_by != "dash":
            joined_by = "dash"
        elif kind in ("count", "open", "close") and joined_by != "dash":
            joined_by = None
            if kind == "open":
                brackets.append(len(chains))
            elif kind == "close":
                _close_bracket(chains, brackets)
        else:
            raise _unreadable_at(text, token.start())
    if joined_by == "dash":
        raise UnreadablePathError(f"the path ends in a dash with no dot after it: {_EXAMPLE}")
    if brackets:
        raise UnreadablePathError("the path opens a bracket that it does not close")
    if len(kinds) > 1:
        raise UnreadablePathError("the path mixes dot names with number pairs: use one kind")
    if not chains and re.search("[0-9]", text):
        raise _unreadable_at(text, 0)
    return chains, "pair" in kinds


@lru_cache(maxsize=1024)
def _dot_named(name: str) -> Dot:
    if name[0].isalpha():
        return Dot(ord(name[0].lower()) - ord("a"), int(name[1:]) - 1)
    return Dot(*map(int, re.findall("-?[0-9]+", name)))


@cache
def _move_named(name: str) -> Move:
    return Move(*map(_dot_named, name.split("-")))


def _close_bracket(chains: list[_Chain], brackets: list[int]) -> None:
    """Two dots in a bracket of their own are one move, as in [[0,0],[3,3]]."""
    if not brackets:
        raise UnreadablePathError("the path closes a bracket that it did not open")
    first = brackets.pop()
    if [len(chain) for chain in chains[first:]] == [1, 1]:
        chains[first] += chains.pop()


def _unreadable_at(text: str, place: int) -> UnreadablePathError:
    word_start = max(text.rfind(gap, 0, place) for gap in " \t\n;") + 1
    return UnreadablePathError(f"cannot read the path at {quoted(text[word_start:])}: {_EXAMPLE}")


def _moves_of(chains: list[_Chain], notation: str) -> list[Move]:
    lone = [chain[0] for chain in chains if len(chain) == 1]
    if not lone:
        return [Move(*pair) for chain in chains for pair in pairwise(chain)]
    name = lone[0].name(notation)
    if len(chains) == 1:
        raise UnreadablePathError(f"{name} is one dot, and a move needs two: {_EXAMPLE}")
    if len(lone) < len(chains):
        raise UnreadablePathError(
            f"{name} stands alone among moves, so it could be joined to either end: {_EXAMPLE}"
        )
    # No path returns to a dot, so "a1 d4 d4 d2" can only be moves without their dashes.
    if len(lone) >= 4 and len(lone) % 2 == 0 and lone[2] in lone[:2]:
        return list(map(Move, lone[::2], lone[1::2]))
    return list(map(Move, lone, lone[1:]))
