"""Where a JSON file keeps its games, which may be objects, arrays of cells or bare paths."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from holdline_cli._game.parsing import parse_path
from holdline_cli._game.structures import is_line
from holdline_cli._sheets.cells import path_text
from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.choices import Choices, option_for
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.evidence import evidence_of, holds_path, is_attempt
from holdline_cli._sheets.readers.input_sheet import RawTable, sample
from holdline_cli._sheets.readers.json_frames import frame_tables
from holdline_cli._sheets.readers.json_layout import (
    array_items,
    first_lines,
    has_a_value_a_line,
    line_values,
    outer_members,
    top_values,
    wrapped_items,
)
from holdline_cli._sheets.readers.names import PATH, PATH_SYNONYMS, VARIANT_COLUMNS, folded
from holdline_cli._sheets.readers.verdict import Verdict, choose, would_lose
from holdline_cli._support.errors import FileError, UnreadablePathError
from holdline_cli._support.tabular import Row
from holdline_cli._support.text import quoted

_NAMES_OF_LISTS = {"games", "paths"}
_NAMES_OF_A_GAME = {"game", "game_id", "gameid", "match", "name", "student"}

_Values = Callable[[], Iterator[Any]]


def read_json(file: TextFile, choices: Choices) -> Verdict:
    lines = first_lines(file)
    if has_a_value_a_line(lines, file):
        return _read_values(partial(line_values, file), file.name, choices)
    if lines[0].startswith("["):
        return _read_values(partial(array_items, file), file.name, choices, is_whole_array=True)
    members = outer_members(file) if lines[0].startswith("{") else {}
    if tables := frame_tables(file, members):
        return choose(tables, choices)
    if (key := _key_of_games(file.name, members, choices)) is None:
        return _read_values(partial(top_values, file), file.name, choices)
    if choices.replaced_by and (others := [quoted(each) for each in members if each != key]):
        raise would_lose(file.name, f"key{'s' * (len(others) > 1)} {', '.join(others[:10])}")
    verdict = _read_values(partial(wrapped_items, file, key), file.name, choices)
    for name in sorted(set(map(folded, members)) & set(VARIANT_COLUMNS)):
        option = option_for(name)
        verdict.messages.append(f"Left out the key '{name}' beside the games: give it as {option}.")
    return verdict


def _read_values(
    values: _Values, name: str, choices: Choices, is_whole_array: bool = False
) -> Verdict:
    first = list(sample(values()))
    could_be_steps = (is_whole_array or all(map(is_line, first))) and not choices.move_per_row
    if could_be_steps and _are_steps(first):
        verdict = choose([RawTable.of(name, lambda: [[list(values())]], [PATH])], choices)
        if len(first) > 1:
            verdict.messages.append(f"Read all of {name} as one game.")
        return verdict
    if any(isinstance(game, dict) and game for game in first):
        return _read_objects(values, name, choices)
    if _are_rows_of_cells(first):
        return choose([RawTable.of(name, lambda: map(_as_cells, values()), None)], choices)
    return choose([RawTable.of(name, lambda: ([v] for v in values() if v != {}), [PATH])], choices)


def _read_objects(values: _Values, name: str, choices: Choices) -> Verdict:
    keys: dict[str, None] = {}
    for game in map(_as_object, values()):
        keys.update(dict.fromkeys(game or ()))
        limits.check_width(len(keys), name)
    header, path_key = list(keys), None

    def rows() -> Iterator[Row]:
        for value in values():
            # Anything else among objects stands for a path, to be answered or refused in place.
            yield list(map((_as_object(value) or {path_key: value or None}).get, header))

    verdict = choose([RawTable.of(name, rows, header)], choices)
    path_key = header[verdict.layout.columns[0]]
    return verdict


def _as_object(value: Any) -> dict[Any, Any] | None:
    if not isinstance(value, dict):
        return None
    return (
        value | {"line" if "move" in value else "move": path_text(value)}
        if _is_move_object(value)
        else value
    )


def _as_cells(value: Any) -> Row:
    return value if isinstance(value, list) else [value]


def _are_steps(items: list[Any]) -> bool:
    """Whether the items are the dots or the lines of a single path, and not each a game."""
    if all(map(_is_pair, items)):
        return bool(items)
    if all(map(_is_move_object, items)):
        return not _NAMES_OF_A_GAME.intersection(map(folded, items[0]))
    if not all(isinstance(item, list) and len(item) > 1 for item in items):
        return False
    if all(len(item) == 2 and all(map(_is_pair, item)) for item in items):
        return True
    dots = sum(map(len, items))
    try:
        is_a_line_each = len(parse_path(path_text(items)).moves) == len(items) > 1
    except UnreadablePathError:
        return False
    return is_a_line_each and (dots > 2 * len(items) or bool(evidence_of(items).moves))


def _is_pair(value: Any) -> bool:
    if isinstance(value, dict):
        return value.keys() == {"x", "y"}
    return isinstance(value, list) and list(map(type, value)) == [int, int]


def _is_move_object(value: Any) -> bool:
    """A game may have a start and an end too: its times, or its first and last dots."""
    if not is_line(value) or any(map(holds_path, value.values())):
        return False
    return evidence_of(value).worth > 0


def _are_rows_of_cells(games: list[Any]) -> bool:
    """Whether the arrays are rows of a table, rather than each the moves of one path."""
    arrays = [game for game in games if isinstance(game, list) and game]
    if arrays and all(isinstance(cell, str) and not is_attempt(cell) for cell in arrays[0]):
        return True  # a header
    return 2 * sum(all(map(_is_step, array)) for array in arrays) < len(arrays)


def _is_step(cell: Any) -> bool:
    return isinstance(cell, list) or is_attempt(cell) or _is_pair(cell)


def _key_of_games(name: str, members: dict[str, Any], choices: Choices) -> str | None:
    """The key of the array that the outer object wraps, or None if the object is itself a game."""
    arrays = {key: items for key, items in members.items() if isinstance(items, list)}
    names = {PATH, *PATH_SYNONYMS, folded(choices.column)} - _NAMES_OF_LISTS
    own = [value for key, value in members.items() if folded(key) in names]
    if any(is_attempt(value) and not _has_games(value) for value in own):
        if len(arrays) == len(members) > 1 and len(set(map(len, arrays.values()))) == 1:
            raise FileError(
                f"the arrays in {name} could be columns or the parts of one game: "
                'write an array with an object for each game, as in [{"path": "a1-d4"}]'
            )
        return None
    keys = [key for key, items in arrays.items() if _holds_paths(items)]
    if len(keys) > 1:
        raise FileError(
            f"{name} has more than one array of games ({', '.join(map(quoted, keys[:10]))}): "
            "keep one, or join them"
        )
    is_game = PATH in map(folded, members) or any(map(holds_path, members.values()))
    keys = keys or (list(arrays) if len(arrays) == 1 and not is_game else [])
    is_one_game = keys and folded(keys[0]) not in _NAMES_OF_LISTS and _are_steps(arrays[keys[0]])
    return keys[0] if keys and not is_one_game else None


def _has_games(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and not (_is_move_object(item) or _is_pair(item)) for item in value
    )


def _holds_paths(items: list[Any]) -> bool:
    for item in islice(items, 100):
        cells = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
        if any(map(holds_path, [item, *cells])):
            return True
    return False
