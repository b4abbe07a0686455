"""Where nested values keep their games, which may be objects, arrays of cells or bare paths."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from holdline_cli._game.parsing import is_line, parse_path
from holdline_cli._game.variant import SETTINGS
from holdline_cli._sheets.cells import cell_at, cell_text, folded
from holdline_cli._sheets.detect.evidence import (
    PATH,
    PATH_NAMES,
    evidence_of,
    holds_path,
    is_attempt,
    path_text,
)
from holdline_cli._sheets.detect.layout_detection import detect_layout
from holdline_cli._sheets.inputs import (
    MOST_COLUMNS,
    InputSheet,
    RawTable,
    ReadOptions,
    check_width,
    checked_size,
    sample,
)
from holdline_cli._sheets.sheet import Row
from holdline_cli._support.errors import FileError, UnreadablePathError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import listed, quoted

_NAMES_OF_LISTS = {"games", "paths"}
_NAMES_OF_A_GAME = {"game", "game_id", "gameid", "match", "name", "student"}

_Rows = Callable[[], Iterable[Row]]


def games_in_values(values: Any, name: str, options: ReadOptions, listener: Listener) -> InputSheet:
    if not isinstance(values, dict):
        return _games_among(values, name, options, listener)
    if tables := _frame_tables(values, name):
        return detect_layout(tables, options, listener).sheet(listener)
    if (key := _key_of_games(values, name, options)) is None:
        return _games_among((values,), name, options, listener)
    beside = {each: value for each, value in values.items() if each != key}
    settings = {each: value for each, value in beside.items() if folded(each) in SETTINGS}
    sheet = _games_among(tuple(values[key]), name, options, listener).with_columns(settings)
    others = [(each, cell_text(value)) for each, value in beside.items() if each not in settings]
    losses = [*sheet.losses, *(f"key {quoted(each)}" for each in beside)]
    return sheet._replace(losses=losses, captions=[*sheet.captions, *others])


def _games_among(values: Any, name: str, options: ReadOptions, listener: Listener) -> InputSheet:
    first = list(sample(values))
    header = [PATH]
    path_key = None

    def records() -> Iterator[Row]:
        for value in values:
            # Anything else among objects stands for a path, to be answered or refused in place.
            yield list(map((_as_object(value) or {path_key: value or None}).get, header))

    for value in first:
        checked_size([value], name)
    could_be_steps = isinstance(values, list) or all(map(is_line, first))
    if could_be_steps and not options.move_per_row and _are_steps(first):
        table = _table(name, header, lambda: [[list(values)]])
        if len(first) > 1:
            listener.say(f"Read all of {name} as one game.")
    elif any(isinstance(game, dict) and game for game in first):
        table = _table(name, header := _keys_of(map(_as_object, values), name), records)
    elif _are_rows_of_cells(first):
        table = _table(name, None, lambda: map(_as_list, values))
    else:
        table = _table(name, header, lambda: ([value] for value in values if value != {}))
    layout = detect_layout([table], options, listener)
    path_key = cell_at(header, layout.columns[0])
    return layout.sheet(listener)


def _keys_of(objects: Iterable[dict[str, Any] | None], name: str) -> list[str]:
    keys: dict[str, None] = {}
    for each in objects:
        keys.update(dict.fromkeys(each or ()))
        check_width(len(keys), name)
    return list(keys)


def _table(name: str, header: Row | None, rows: _Rows, labels: Row = ()) -> RawTable:
    """A table of rows. Their labels become a column, unless they only count from 0."""
    if all(str(label) == str(number) for number, label in enumerate(labels)):
        return RawTable(name, lambda: enumerate(rows(), start=1), header)
    labelled = ["index", *(header or ())]
    return _table(name, labelled, lambda: ([cell_at(labels, i), *r] for i, r in enumerate(rows())))


def _frame_tables(members: dict[str, Any], name: str) -> list[RawTable]:
    """The tables that an object could be if pandas wrote it, with columns or rows outermost."""
    are_objects = [isinstance(value, dict) and not is_line(value) for value in members.values()]
    if {"columns", "data"} <= members.keys() <= {"columns", "data", "index"}:
        header, rows = _as_list(members["columns"]), _as_list(members["data"])
        if not all(isinstance(row, list) and len(row) == len(header) for row in rows):
            raise FileError(f"a row of {name} has no cell for each column")
        return [_table(name, header, lambda: rows, _as_list(members.get("index", [])))]
    if members and all(map(str.isdecimal, members)) and not any(are_objects):
        return [_table(name, [PATH], lambda: zip(members.values()), list(members))]
    if not all(are_objects) or is_line(members):
        return []
    inverted: dict[str, dict[str, Any]] = {}
    for key, cells in members.items():
        for inner_key, cell in cells.items():
            inverted.setdefault(inner_key, {})[key] = cell
    tables = [*_keyed(name, list(members), inverted), *_keyed(name, list(inverted), members)]
    # Numbers label rows, unless they label both.
    return [each for each in tables if not (each.header or "")[-1].isdecimal()] or tables


def _keyed(name: str, keys: list[str], rows: dict[str, dict[str, Any]]) -> Iterator[RawTable]:
    if rows and 0 < len(keys) < MOST_COLUMNS:
        yield _table(name, keys, lambda: ([*map(r.get, keys)] for r in rows.values()), list(rows))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_object(value: Any) -> dict[Any, Any] | None:
    if _is_move_object(value):
        return {**value, "line" if "move" in value else "move": path_text(value)}
    return value if isinstance(value, dict) else None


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
    """Whether an object is one move, and not a game with a start time and an end time."""
    if not is_line(value) or any(map(holds_path, value.values())):
        return False
    return evidence_of(value).worth > 0


def _are_rows_of_cells(games: list[Any]) -> bool:
    """Whether the arrays are rows of a table, rather than each the moves of one path."""
    arrays = [game for game in games if isinstance(game, list) and game]
    if arrays and all(isinstance(cell, str) and not is_attempt(cell) for cell in arrays[0]):
        return True  # a header
    paths = (all(isinstance(c, list) or is_attempt(c) or _is_pair(c) for c in a) for a in arrays)
    return 2 * sum(paths) < len(arrays)


def _key_of_games(members: dict[str, Any], name: str, options: ReadOptions) -> str | None:
    """The key of the array that the outer object wraps, or None if the object is itself a game."""
    arrays = {key: list(sample(each)) for key, each in members.items() if isinstance(each, list)}
    members = members | arrays
    names = {*PATH_NAMES, folded(options.column)} - _NAMES_OF_LISTS
    own = [value for key, value in members.items() if folded(key) in names]
    if any(is_attempt(value) and not _has_games(value) for value in own):
        if len(arrays) == len(members) > 1 and len(set(map(len, arrays.values()))) == 1:
            raise FileError(
                f"the arrays in {name} could be columns or the parts of one game: "
                'write an array with an object for each game, as in [{"path": "a1-d4"}]'
            )
        return None
    keys = [key for key, items in arrays.items() if any(map(_holds_paths, items[:100]))]
    if len(keys) > 1:
        found = listed(list(map(quoted, keys)))
        raise FileError(
            f"{name} has more than one array of games ({found}): keep one, or join them"
        )
    is_game = PATH in map(folded, members) or any(map(holds_path, members.values()))
    keys = keys or (list(arrays) if len(arrays) == 1 and not is_game else [])
    is_one_game = keys and folded(keys[0]) not in _NAMES_OF_LISTS and _are_steps(arrays[keys[0]])
    return keys[0] if keys and not is_one_game else None


def _has_games(value: Any) -> bool:
    objects = (item for item in _as_list(value) if isinstance(item, dict) and item is not value)
    return not all(_is_move_object(each) or _is_pair(each) for each in objects)


def _holds_paths(item: Any) -> bool:
    cells = item.values() if isinstance(item, dict) else _as_list(item)
    return any(map(holds_path, [item, *cells]))
