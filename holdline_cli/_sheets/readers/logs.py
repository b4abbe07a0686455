"""Sheets with one move in each row: making games of them, and noticing when they are not."""

from collections.abc import Iterator, Sequence
from typing import Any

from holdline_cli._game.notation import Move
from holdline_cli._game.position import Position
from holdline_cli._sheets.cells import cell_text, is_blank
from holdline_cli._sheets.readers.choices import Choices
from holdline_cli._sheets.readers.evidence import ANY_BOARD, holds_path, only_move
from holdline_cli._sheets.readers.layout import game_of_moves
from holdline_cli._sheets.readers.names import PATH, columns_named, folded, listed
from holdline_cli._sheets.readers.table import Game, InputSheet, sample
from holdline_cli._support.errors import OptionError, PathError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import quoted

# An opening carries on the one before it by chance about one time in five.
_LEAST_SHARE_CARRIED_ON = 2 / 3
_TOO_MANY_FOR_CHANCE = 3
_MOST_COLUMNS_TRIED = 20


def joined_moves(sheet: InputSheet, choices: Choices, name: str, listener: Listener) -> InputSheet:
    """A row for each game, with the columns that do not vary in any. This holds every move."""
    game_column = _game_column(sheet, choices.game_column, name)
    games: dict[tuple[str, str], list[Game]] = {}
    label, varying = "", set(sheet.path_columns)
    for row in sheet.games():
        if game_column is not None and is_blank(row.cells[game_column]):
            listener.say_once(
                f"A row with no {quoted(sheet.names[game_column])} goes with the one above."
            )
        elif game_column is not None:
            label = cell_text(row.cells[game_column]).strip()
        rows = games.setdefault((label, row.cells[-1] if sheet.has_worksheets else ""), [])
        if rows:
            pairs = enumerate(zip(rows[0].cells, row.cells, strict=True))
            varying.update(i for i, (first, own) in pairs if i != game_column and first != own)
        rows.append(row._replace(cells=()) if rows else row)
    kept = [index for index in range(len(sheet.names)) if index not in varying]
    if game_column is None and any(
        folded(sheet.names[index]) == "game" for index in varying - {*sheet.path_columns}
    ):
        listener.say(
            "Took all the rows for one game. If `game` tells games apart, add --game-column game."
        )

    def whole_games() -> Iterator[Game]:
        for rows in games.values():
            game = game_of_moves(
                [rows[0].cells[index] for index in kept], [row.path for row in rows]
            )
            yield game._replace(
                problem=next(filter(None, (row.problem for row in [*rows, game])), None)
            )

    names = [sheet.names[index] for index in kept]
    return InputSheet(names, whole_games, len(games), sheet.longest_row, path_columns=())


def check_is_no_log(sheet: InputSheet, choices: Choices, name: str, listener: Listener) -> None:
    """Rows of one move each are openings, unless they carry on from each other."""
    if "moves_left" in sheet.names or len(sheet.path_columns) > 1:
        return  # our own list of openings, or games with a column for each move
    rows = []
    for game in sample(sheet.games()):
        if holds_path(game.path):
            if (move := only_move(game.path)) is None:
                return
            rows.append((game.cells, move))
    others = [index for index in range(len(sheet.names)) if index not in sheet.path_columns]
    for column in [*others[:_MOST_COLUMNS_TRIED], None]:
        labels = [None if column is None else cell_text(cells[column]) for cells, _ in rows]
        carried_on = _moves_carried_on(labels, [move for _, move in rows])
        enough = max(_LEAST_SHARE_CARRIED_ON * (len(rows) - len(set(labels))), len(rows) / 3)
        if not carried_on or carried_on < enough:
            continue
        has_games = column is not None and len(set(labels)) > 1
        options = "--move-per-row"
        if column is not None and has_games:
            options += f" --game-column {quoted(sheet.names[column])}"
        own = sheet.names[sheet.path_columns[0]]
        is_meant = choices.column is not None or (folded(own) == PATH and not has_games)
        if is_meant or carried_on + has_games < _TOO_MANY_FOR_CHANCE:
            listener.say(
                f"Each row was taken as a game of one move. For a log of moves, add {options}."
            )
            return
        raise OptionError(
            f"each row of {name} is one move, and they carry on from each other: add {options} "
            f"to join them, or --column {quoted(own)} to take each as an opening"
        )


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


def _moves_carried_on(labels: Sequence[Any], moves: Sequence[Move]) -> int:
    """How many moves are legal after the earlier ones with their label. Any other starts anew."""
    positions: dict[Any, Position] = {}
    count = 0
    for label, move in zip(labels, moves, strict=True):
        for before in (positions.pop(label, ANY_BOARD), ANY_BOARD):
            try:
                positions[label] = before.play(move)
            except PathError:
                continue
            count += before is not ANY_BOARD
            break
    return count
