"""JSON and JSON Lines, in and out, with every digit and every key kept."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from operator import add
from typing import Any, BinaryIO

import rapidjson

from holdline_cli._sheets.cells import json_text, unique_names
from holdline_cli._sheets.formats.input_file import TextFile
from holdline_cli._sheets.inputs import LONGEST_CELL, Document, check_room, past_limit
from holdline_cli._sheets.sheet import FORMAT_OF_ENDING, Sheet, Spool
from holdline_cli._support.errors import FileError
from holdline_cli._support.text import in_bytes

LARGEST_JSON = 200 * 10**6  # bytes

_DEEPEST_NESTING = 100
_BYTES_PER_CHARACTER = 8  # for the copies of the text, and the strings in it
_BYTES_PER_VALUE = 100  # and twice that for an object
_USE_LINES = "write it as JSON Lines, with a row on each line, which may have any size"
_START = re.compile(r'\{\s*["“„}]|\[\s*(?:[\[\]{"“„]|null|-?\d+\s*,\s*["\[])')
_NUMBERS_ALONE = re.compile(r'(?:\[ *){1,3}\d[^"{]*[^,\s"{]')
_FENCE = re.compile("^```.*", re.MULTILINE)  # as Markdown puts around text
_NEXT_VALUE = re.compile(r"(?<=[]}])(?=\s*?^[\[{])", re.MULTILINE)  # as jq prints several
# JSON allows these in a string, but a terminal obeys them, or a reader of lines splits at them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class _Decoder(rapidjson.Decoder):
    """Gives a repeated key a number, where rapidjson would drop its first value."""

    def start_object(self) -> list[tuple[str, Any]]:
        return []

    def end_object(self, members: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(by_key := dict(members)) == len(members):
            return by_key
        keys, values = zip(*members, strict=True)
        return dict(zip(unique_names(keys), values, strict=True))


_decode = _Decoder(
    number_mode=rapidjson.NM_DECIMAL | rapidjson.NM_NAN,
    parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS,
)


def is_json(file: TextFile, ending: str) -> bool:
    """Whether to read it as JSON. Lines of number pairs are valid JSON, but are kept as text."""
    first, *others = lines = _first_lines(file) or [""]
    is_named_so = FORMAT_OF_ENDING.get(ending, "").startswith("json")
    if _NUMBERS_ALONE.fullmatch(first):
        return is_named_so and not others
    if first.startswith('"'):
        return is_named_so and _line_value(first, file) is not first
    starts_so = bool(_START.match("".join(lines)))
    return starts_so or (is_named_so and first.startswith(("[", "{", "/*")))


def read_json(file: TextFile) -> Document:
    if _has_a_value_a_line(file):
        values = Spool()
        for line in _content(file.lines()):
            check_room(_memory_for(line), file.room, file.name)
            values.add(_line_value(line, file), len(line))
        return Document(file.name, values=values)
    if file.size > LARGEST_JSON:
        raise FileError(f"{file.name} is over the limit of {in_bytes(LARGEST_JSON)}: {_USE_LINES}")
    check_room(_BYTES_PER_CHARACTER * file.size, file.room, file.name, _USE_LINES)
    text = _NEXT_VALUE.sub(",", _FENCE.sub("", file.whole()))
    check_room(_memory_for(text), file.room, file.name, _USE_LINES)
    try:
        tops = _decoded(f"[{text}\n]", file)
    except ValueError as error:
        raise _damaged(text.encode(), error, file) from None
    losses = ["comments"] if re.search(r"(?:^|[\s,])/[*/]", text) else []
    if all(isinstance(top, list) for top in tops):  # several, where a program has appended
        tops = [list(chain.from_iterable(tops))]
    is_alone = len(tops) == 1 and isinstance(tops[0], list | dict)
    return Document(file.name, values=tops[0] if is_alone else tuple(tops), losses=losses)


def _memory_for(text: str) -> int:
    containers, items = 2 * text.count("{") + text.count("["), text.count(",")
    return _BYTES_PER_CHARACTER * len(text) + _BYTES_PER_VALUE * (containers + items)


def _first_lines(file: TextFile) -> list[str]:
    return list(islice(_content(re.split("[\r\n]", file.start())), 2))


def _content(lines: Iterable[str]) -> Iterator[str]:
    return (text for text in map(str.strip, lines) if text and not text.startswith(("//", "```")))


def _has_a_value_a_line(file: TextFile) -> bool:
    """Whether the file is JSON Lines, even if its first line is damaged."""
    if len(lines := _first_lines(file)) < 2:
        return False
    is_value = [_line_value(line, file) is not line for line in lines]
    is_cut = all(line.startswith("{") for line in lines) and lines[0][-1] not in "[{,:"
    return is_value[0] or (is_cut and is_value[1])


def _line_value(line: str, file: TextFile) -> Any:
    """A damaged line stays text, and so keeps its place."""
    try:
        return _decoded(line.removesuffix(","), file)
    except ValueError:
        return line


def _decoded(text: str, file: TextFile) -> Any:
    try:
        return _settled(_decode(text), 0, file.name)
    except RecursionError:
        raise past_limit(file.name, "values nested deeper", _DEEPEST_NESTING, "levels") from None


def _settled(value: Any, depth: int, place: str) -> Any:
    """Check a value's limits, and turn each decimal into a float where that loses nothing."""
    if depth > _DEEPEST_NESTING:
        raise RecursionError
    if isinstance(value, list | dict):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            value[key] = _settled(value[key], depth + 1, place)
    elif isinstance(value, str) and len(value) > LONGEST_CELL:
        raise past_limit(place, "a cell longer", LONGEST_CELL)
    elif isinstance(value, Decimal) and str(Decimal(repr(float(value)))) == str(value):
        return float(value)
    return value


def _damaged(text: bytes, error: ValueError, file: TextFile) -> FileError:
    found = re.search(r"offset (\d+): (.*?)\.?$", str(error))
    offset, cause = (int(found[1]), found[2].lower()) if found else (0, str(error))
    before, rest = text[:offset].splitlines(), text[offset:].partition(b"\n")[0]
    cause = "it ends too soon" if offset > len(text) else cause
    cause = cause.replace("invalid encoding", "a bare tab or line break")
    is_curly = re.search("[“”„‘’]", b"".join([*before[-1:], rest]).decode(errors="ignore"))
    advice = "make its curly quotation marks straight" if is_curly else "correct it"
    return FileError(f"{file.name} is not valid JSON at line {len(before):,} ({cause}): {advice}")


def write_json(sheet: Sheet, stream: BinaryIO, as_lines: bool) -> None:
    """An object for each row, on a line of its own."""
    keys = [f"{json_text(column.name)}: " for column in sheet.columns]
    is_empty = True
    for batch in sheet.batches():
        objects = [f"{{{', '.join(map(add, keys, map(json_text, row)))}}}" for row in batch]
        if as_lines:
            text = "\n".join(objects) + "\n"
        else:
            text = ("[\n  " if is_empty else ",\n  ") + ",\n  ".join(objects)
        text = _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
        is_empty = False
        # Python's escape for a lone surrogate is also JSON's.
        stream.write(text.encode("utf-8", "backslashreplace"))
    if not as_lines:
        stream.write(b"[]\n" if is_empty else b"\n]\n")
