"""Where a JSON file keeps its games: on its lines, in an array, or in an array in an object."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.finder import Finder, folded, sample
from holdline_cli._sheets.readers.json_values import REMARK, JsonStream, decode
from holdline_cli._support.errors import FileError
from holdline_cli._support.sheet import FORMAT_OF_ENDING
from holdline_cli._support.text import quoted

_ENDINGS = [ending for ending, name in FORMAT_OF_ENDING.items() if name.startswith("json")]
_START_CHARACTERS = 1 << 18
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[\[\]{"]|null|-?\d+\s*,\s*["\[])')
_LINE_OF_PAIRS = re.compile(r'(?:\[ *){1,3}\d[^"{]*[^,\s"{]')
_NAMES_OF_LISTS = ("games", "paths")


def is_json(file: TextFile, finder: Finder) -> bool:
    lines = _first_lines(file)
    first, *others = lines or [""]
    if _LINE_OF_PAIRS.fullmatch(first):
        # A path in number pairs is JSON too, but its text is to come back as it was typed.
        return file.ending in _ENDINGS and not others and not finder.holds_path(first)
    if first.startswith('"'):
        return file.ending in _ENDINGS and _is_one_value(first, file)
    is_named_so = file.ending in _ENDINGS and first.startswith(("[", "{", "/*"))
    return is_named_so or bool(_JSON_START.match("".join(lines)))


def find_games(file: TextFile, finder: Finder) -> Callable[[], Iterator[Any]]:
    """A function that goes through the values that stand for rows, anew at each call."""
    lines = _first_lines(file)
    if _has_a_value_a_line(lines, file):
        return partial(_line_values, file)
    if lines[0].startswith("["):
        is_one_path = _is_path_in_pairs(sample(_array_items(file)))
        return partial(_top_values if is_one_path else _array_items, file)
    key = _key_of_games(file, finder) if lines[0].startswith("{") else None
    return partial(_top_values, file) if key is None else partial(_wrapped_items, file, key)


def _first_lines(file: TextFile) -> list[str]:
    return list(islice(_content(re.split("[\r\n]", file.start(_START_CHARACTERS))), 2))


def _content(lines: Iterable[str]) -> Iterator[str]:
    return (text for text in map(str.strip, lines) if text and not REMARK.match(text))


def _has_a_value_a_line(lines: list[str], file: TextFile) -> bool:
    if len(lines) < 2:
        return False
    if _is_one_value(lines[0], file):
        return True
    # The first line may be the damaged one.
    goes_on = lines[0].endswith(("[", "{", ",", ":")) or not lines[0].startswith("{")
    return not goes_on and lines[1].startswith("{") and _is_one_value(lines[1], file)


def _is_one_value(line: str, file: TextFile) -> bool:
    return _line_value(line, file) is not line


def _line_value(line: str, file: TextFile) -> Any:
    """The line's value. A damaged line stays text, and so keeps its place as a bad path."""
    try:
        value, end = decode(line, 0, file.name)
    except json.JSONDecodeError:
        return line
    return value if line[end:].strip() in ("", ",") else line


def _line_values(file: TextFile) -> Iterator[Any]:
    return (_line_value(line, file) for line in _content(file.lines()))


def _top_values(file: TextFile) -> Iterator[Any]:
    with file.open() as text:
        stream = JsonStream(text, file.name)
        while stream.peek():
            yield stream.value()


def _array_items(file: TextFile) -> Iterator[Any]:
    with file.open() as text:
        stream = JsonStream(text, file.name)
        # Arrays follow one another where a program has appended to the file.
        while stream.peek():
            yield from stream.items()


def _wrapped_items(file: TextFile, wanted: str) -> Iterator[Any]:
    with file.open() as text:
        stream = JsonStream(text, file.name)
        for key in stream.member_names():
            items = stream.items() if stream.peek() == "[" else iter([stream.value()])
            yield from (item for item in items if key == wanted)


def _key_of_games(file: TextFile, finder: Finder) -> str | None:
    """The key of the array that the outer object wraps, or None if the object is itself a game."""
    members = _outer_members(file)
    arrays = {key: items for key, items in members.items() if isinstance(items, list)}
    if any(_is_own_path(key, value, finder) for key, value in members.items()):
        if len(arrays) == len(members) > 1 and len(set(map(len, arrays.values()))) == 1:
            raise FileError(
                f"the arrays in {file.name} could be columns or the parts of one game: "
                'write an array with an object for each game, as in [{"path": "a1-d4"}]'
            )
        return None
    keys = [key for key, items in arrays.items() if _holds_paths(items, finder)]
    if len(keys) > 1:
        raise FileError(
            f"{file.name} has more than one array of games ({', '.join(map(quoted, keys[:10]))}): "
            "keep one, or join them"
        )
    is_game = any(finder.is_sure_name(key) or finder.holds_path(members[key]) for key in members)
    if not keys and len(arrays) == 1 and not is_game:
        keys = list(arrays)
    return next(iter(keys), None)


def _outer_members(file: TextFile) -> dict[str, Any]:
    """The outer object, with only the start of each array. Empty if other values follow it."""
    members: dict[str, Any] = {}
    with file.open() as text:
        stream = JsonStream(text, file.name)
        for key in stream.member_names():
            if stream.peek() == "[":
                items = stream.items()
                members[key] = sample(items)
                deque(items, maxlen=0)
            else:
                members[key] = stream.value()
            limits.check_width(len(members), file.name)
        return {} if stream.peek() else members


def _is_own_path(key: str, value: Any, finder: Finder) -> bool:
    if folded(key) in _NAMES_OF_LISTS or not finder.is_likely_name(key):
        return False
    return finder.meant_as_path(value) and not _has_games(value)


def _has_games(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and item.keys() != {"from", "to"} for item in value
    )


def _holds_paths(items: list[Any], finder: Finder) -> bool:
    for item in islice(items, 100):
        cells = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
        if any(map(finder.holds_path, [item, *cells])):
            return True
    return False


def _is_path_in_pairs(items: list[Any]) -> bool:
    """Whether the items of the outer array are the dots or the moves of a single path."""
    if all(map(_is_dot, items)):
        return bool(items)
    return all(isinstance(item, list) and list(map(_is_dot, item)) == [True] * 2 for item in items)


def _is_dot(value: Any) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [int, int]
