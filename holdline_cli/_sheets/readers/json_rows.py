"""Reading JSON and JSON Lines, whose games may be objects, arrays of cells or bare paths."""

from collections.abc import Callable, Iterator
from typing import Any

from holdline_cli._sheets.readers import limits
from holdline_cli._sheets.readers.decoding import TextFile
from holdline_cli._sheets.readers.finder import PATH, Finder, sample
from holdline_cli._sheets.readers.grid import (
    InputSheet,
    from_grid,
    from_records,
    has_content,
    input_sheet,
)
from holdline_cli._sheets.readers.json_layout import find_games
from holdline_cli._sheets.readers.path_column import choose_path_column
from holdline_cli._support.sheet import Row

_Games = Callable[[], Iterator[Any]]


def read_json(file: TextFile, finder: Finder) -> InputSheet:
    games = find_games(file, finder)
    first_games = sample(games())
    if any(isinstance(game, dict) and game for game in first_games):
        return _from_objects(games, first_games, finder)
    if _are_rows_of_cells(first_games, finder):
        return from_grid(lambda: (_as_cells(game) for game in games()), finder)
    return from_records([PATH], lambda: ([game] for game in games() if game != {}), finder)


def _from_objects(games: _Games, first_games: list[Any], finder: Finder) -> InputSheet:
    keys: dict[str, None] = {}
    for game in games():
        if isinstance(game, dict):
            keys.update(dict.fromkeys(game))
            limits.check_width(len(keys), finder.file_name)
    header = list(keys)
    first_rows = [list(map(game.get, header)) for game in first_games if isinstance(game, dict)]
    path_index = choose_path_column(header, first_rows, finder)

    def rows() -> Iterator[Row]:
        for game in games():
            # Anything else among objects stands for a path, to be answered or refused in place.
            cells = game if isinstance(game, dict) else {header[path_index]: game}
            if has_content(list(cells.values())):
                yield tuple(map(cells.get, header))

    return input_sheet(header, rows(), sum(1 for _ in rows()), path_index)


def _are_rows_of_cells(games: list[Any], finder: Finder) -> bool:
    """Whether the arrays are rows of a table, rather than each the moves of one path."""
    arrays = [game for game in games if isinstance(game, list) and game]
    if not arrays:
        return False
    if all(isinstance(cell, str) and not finder.meant_as_path(cell) for cell in arrays[0]):
        return True  # A header.
    paths = sum(all(_is_step(cell, finder) for cell in array) for array in arrays)
    return 2 * paths < len(arrays)


def _is_step(cell: Any, finder: Finder) -> bool:
    return isinstance(cell, list) or finder.meant_as_path(cell)


def _as_cells(game: Any) -> Row:
    return game if isinstance(game, list) else [game]
