"""The outer shape of a JSON file: values on its lines, in an array, or in an object."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.evidence import holds_path
from holdline_cli._sheets.readers.input_sheet import sample
from holdline_cli._sheets.readers.json_values import REMARK, JsonStream, decode
from holdline_cli._support.tabular import FORMAT_OF_ENDING

_ENDINGS = [ending for ending, name in FORMAT_OF_ENDING.items() if name.startswith("json")]
_START_CHARACTERS = 1 << 18
_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[\[\]{"]|null|-?\d+\s*,\s*["\[])')
_LINE_OF_PAIRS = re.compile(r'(?:\[ *){1,3}\d[^"{]*[^,\s"{]')


def is_json(file: TextFile) -> bool:
    lines = first_lines(file)
    first, *others = lines or [""]
    if _LINE_OF_PAIRS.fullmatch(first):
        # A path in number pairs is JSON too, but its text is to come back as it was typed.
        return file.ending in _ENDINGS and not others and not holds_path(first)
    if first.startswith('"'):
        return file.ending in _ENDINGS and _is_one_value(first, file)
    is_named_so = file.ending in _ENDINGS and first.startswith(("[", "{", "/*"))
    return is_named_so or bool(_JSON_START.match("".join(lines)))


def first_lines(file: TextFile) -> list[str]:
    return list(islice(_content(re.split("[\r\n]", file.start(_START_CHARACTERS))), 2))


def _content(lines: Iterable[str]) -> Iterator[str]:
    return (text for text in map(str.strip, lines) if text and not REMARK.match(text))


def has_a_value_a_line(lines: list[str], file: TextFile) -> bool:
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


def line_values(file: TextFile) -> Iterator[Any]:
    return (_line_value(line, file) for line in _content(file.lines()))


def top_values(file: TextFile) -> Iterator[Any]:
    with file.open() as text:
        stream = JsonStream(text, file.name)
        while stream.peek():
            yield stream.value()


def array_items(file: TextFile) -> Iterator[Any]:
    with file.open() as text:
        stream = JsonStream(text, file.name)
        # Arrays follow one another where a program has appended to the file.
        while stream.peek():
            yield from stream.items()


def wrapped_items(file: TextFile, wanted: str) -> Iterator[Any]:
    with file.open() as text:
        stream = JsonStream(text, file.name)
        for key in stream.member_names():
            items = stream.items() if stream.peek() == "[" else iter([stream.value()])
            yield from (item for item in items if key == wanted)


def outer_members(file: TextFile) -> dict[str, Any]:
    """The outer object, with only the start of each array. Empty if other values follow it."""
    members: dict[str, Any] = {}
    with file.open() as text:
        stream = JsonStream(text, file.name)
        for key in stream.member_names():
            if stream.peek() == "[":
                items = stream.items()
                members[key] = list(sample(items))
                deque(items, maxlen=0)
            else:
                members[key] = stream.value()
        return {} if stream.peek() else members
