"""Sheets with one move in each row: making games of them, and noticing when they are not."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.readers.choices import Choices
from holdline_cli._sheets.readers.evidence import ANY_BOARD, evidence_of, only_move
from holdline_cli._sheets.readers.input_sheet import GameRow, InputSheet, sample
from holdline_cli._sheets.readers.names import PATH, VARIANT_COLUMNS, columns_named, folded, listed
from holdline_cli._sheets.readers.sheet_layout import game_of_moves
from holdline_cli._support.errors import OptionError, PathError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import quoted

# Now and then, an opening carries on the one before it by chance.
_LEAST_SHARE_CARRIED_ON = 2 / 3
_TOO_MANY_FOR_CHANCE = 3
_MOST_COLUMNS_TRIED = 20
_NAMES_OF_A_GAME = ("game", "game_id", "match")


def joined_moves(sheet: InputSheet, choices: Choices, name: str, listener: Listener) -> InputSheet:
    """A row for each game, with the columns that do not vary in any. This holds every move."""
    game_column = _game_column(sheet, choices.game_column, name)
    settings = {index for index, each in enumerate(sheet.names) if folded(each) in VARIANT_COLUMNS}
    games: dict[tuple[str, str], list[GameRow]] = {}
    label, varying = "", set(sheet.path_columns)
    for row in sheet.games():
        if game_column is not None and is_blank(row.cells[game_column]):
            listener.say_once("A row with a blank for its game goes with the one above.")
        elif game_column is not None:
            label = cell_text(row.cells[game_column]).strip()
        rows = games.setdefault((label, row.cells[-1] if sheet.has_worksheets else ""), [])
        first = rows[0].cells if rows else row.cells
        changed = {i for i, cell in enumerate(row.cells) if cell != first[i] and i != game_column}
        varying |= changed - settings
        for index in changed & settings:
            if not is_blank(row.cells[index]):
                row = row._replace(problem=f"{quoted(sheet.names[index])} changes during the game")
        rows.append(row._replace(cells=()) if rows else row)
    if game_column is None and any(
        folded(sheet.names[i]) in _NAMES_OF_A_GAME for i in varying - {*sheet.path_columns}
    ):
        listener.say("Took all the rows for one game. For several, add --game-column.")
    kept = [index for index in range(len(sheet.names)) if index not in varying]

    def whole_games() -> Iterator[GameRow]:
        for rows in games.values():
            game = game_of_moves(
                [rows[0].cells[index] for index in kept], [row.path for row in rows]
            )
            problems = (row.problem for row in [*rows, game] if row.problem)
            yield game._replace(problem=next(problems, None))

    names = [sheet.names[index] for index in kept]
    return InputSheet(names, whole_games, len(games), sheet.longest_row, path_columns=())


def check_is_no_log(sheet: InputSheet, choices: Choices, name: str, listener: Listener) -> None:
    """Rows of one move, or of one for each player, are games unless they carry on each other."""
    names = list(map(folded, sheet.names))
    if {"moves_left", "verdict", "path_after", "decided_at"} & set(names):
        return  # our own output
    rows = []
    for cells, path, _ in sample(sheet.games()):
        moves = (move,) if (move := only_move(path)) else evidence_of(path).moves
        if len(moves) > 2:
            return
        rows += [(cells, moves)] if moves else []
    steps = [moves for _, moves in rows]
    others = [
        i
        for i, each in enumerate(names)
        if i not in sheet.path_columns and each not in VARIANT_COLUMNS
    ]
    for column in [*others[:_MOST_COLUMNS_TRIED], None]:
        labels = [None if column is None else cell_text(cells[column]) for cells, _ in rows]
        count, games = _rows_carried_on(labels, steps), len(set(labels))
        least = max(map(len, steps), default=1)
        if count < max(_LEAST_SHARE_CARRIED_ON * (len(rows) - games), len(rows) / 3, least):
            continue
        options, own, label = "--move-per-row", sheet.names[sheet.path_columns[0]], ""
        if column is not None and games > 1:
            options, label = f"{options} --game-column {quoted(sheet.names[column])}", names[column]
        is_beyond_chance = count + (label in _NAMES_OF_A_GAME) >= _TOO_MANY_FOR_CHANCE
        is_list_of_paths = folded(own) == PATH and not label.startswith(
            ("column_", *_NAMES_OF_A_GAME)
        )
        if is_beyond_chance and least == 1 and choices.column is None and not is_list_of_paths:
            raise OptionError(
                f"each row of {name} is one move, and they carry on from each other: add {options} "
                f"to join them, or --column {quoted(own)} to take each as an opening"
            )
        each = "one move" if least == 1 else "its own"
        listener.say(f"Each row was taken as a game of {each}. For a log of moves, add {options}.")
        return


def _game_column(sheet: InputSheet, wanted: str | None, name: str) -> int | None:
    if wanted is None:
        return None
    matches = [
        index for index in columns_named(wanted, sheet.names) if index not in sheet.path_columns
    ]
    if len(matches) != 1:
        raise OptionError(
            f"{name} has no one column {quoted(wanted)} beside the moves: its columns are "
            f"{listed(sheet.names)}"
        )
    return matches[0]


def _rows_carried_on(labels: Sequence[Any], steps: Sequence[Sequence[Move]]) -> int:
    """How many rows are legal after the earlier ones with their label. Any other starts anew."""
    positions: dict[Any, GameState] = {}
    count = 0
    for label, moves in zip(labels, steps, strict=True):
        for before in (positions.pop(label, ANY_BOARD), ANY_BOARD):
            with contextlib.suppress(PathError):
                positions[label] = reduce(GameState.play, moves, before)
                count += before is not ANY_BOARD
                break
    return count
