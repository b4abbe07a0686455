"""Sheets with one move in each row: making games of them, and noticing when they are not."""

import contextlib
from collections.abc import Sequence
from functools import reduce
from itertools import chain, compress, pairwise
from typing import Any

from holdline_cli._game.diagram import DIAGRAM, is_like_diagram
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move
from holdline_cli._game.parsing import move_numbers
from holdline_cli._game.variant import SETTINGS
from holdline_cli._sheets.cells import cell_text, columns_named, folded, is_blank, numbered
from holdline_cli._sheets.detect.evidence import ANY_BOARD, LEGAL, PATH, evidence_of, only_move
from holdline_cli._sheets.detect.layout import game_of_moves
from holdline_cli._sheets.inputs import GameRow, InputSheet, ReadOptions, sample
from holdline_cli._support.errors import OptionError, PathError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import quoted

# Now and then, an opening carries on the one before it by chance.
_LEAST_SHARE_CARRIED_ON = 2 / 3
_TOO_MANY_FOR_CHANCE = 3
_MOST_COLUMNS_TRIED = 20
_NAMES_OF_A_GAME = ("game", "game_id", "match")
_IF_REPLIES = "If they are the second player's, name the columns of moves 'first' and 'second'."


def joined_moves(
    sheet: InputSheet, options: ReadOptions, name: str, listener: Listener
) -> InputSheet:
    """Join rows of one move into games. Columns that vary within a game are left out.

    This holds every move in memory.
    """
    wanted = options.game_column
    game_column = None if wanted is None else _game_column(sheet, wanted, name)
    settings = {index for index in range(len(sheet.names)) if _is_setting(sheet, index)}
    games: dict[tuple[str, str], list[GameRow]] = {}
    label = ""
    varying = set(sheet.path_columns)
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
        rows.append(row)
    first_game = next(iter(games.values()), [])
    for index in sorted(varying - {*sheet.path_columns}):
        if game_column is None and folded(sheet.names[index]) in _NAMES_OF_A_GAME:
            listener.say("Took all the rows for one game. For several, add --game-column.")
        if any(evidence_of(row.cells[index]).worth == LEGAL for row in first_game):
            listener.say(f"Left out the moves in {quoted(sheet.names[index])}. {_IF_REPLIES}")
    kept = [index for index in range(len(sheet.names)) if index not in varying]

    def whole_game(rows: list[GameRow]) -> GameRow:
        moves = [row.cells[index] for row in rows for index in sheet.path_columns]
        game = game_of_moves([rows[0].cells[index] for index in kept], moves)
        return game._replace(problem=next((r.problem for r in [*rows, game] if r.problem), None))

    whole = list(map(whole_game, games.values()))
    names = [sheet.names[index] for index in kept]
    # A cell that is left out may still name its game.
    left_out = {
        (sheet.names[index], cell_text(row.cells[index])): None
        for index in sorted(varying)
        for row in chain.from_iterable(games.values())
    }
    joined = InputSheet(names, whole.__iter__, len(whole), sheet.longest_row, (), ["rows of moves"])
    return joined._replace(captions=[*sheet.captions, *left_out])


def _is_setting(sheet: InputSheet, column: int) -> bool:
    """Whether a column chooses the game. One named `diagram` may just name pictures."""
    if (name := folded(sheet.names[column])) == DIAGRAM:
        return any(is_like_diagram(game.cells[column]) for game in sheet.games())
    return name in SETTINGS


def check_is_not_move_per_row(
    sheet: InputSheet, options: ReadOptions, name: str, listener: Listener
) -> None:
    """Refuse or warn if the rows look like the moves of one game, and not a game each."""
    names = list(map(folded, sheet.names))
    first = list(sample(sheet.games()))
    if DIAGRAM in names:  # a row with a board of its own carries on no other
        first = [game for game in first if not is_like_diagram(game.cells[names.index(DIAGRAM)])]
    if {"moves_left", "verdict", "path_after", "decided_at"} & set(names):
        return  # our own output
    if is_numbered := any(move_numbers(game.path) for game in first):
        _check_is_not_wrapped(sheet, name, listener)
    steps = [(move,) if (move := only_move(g.path)) else evidence_of(g.path).moves for g in first]
    rows = list(compress(first, steps))
    steps = list(filter(None, steps))
    if (longest := max(map(len, steps), default=1)) > 2:
        return
    least = 1 if is_numbered or "turn" in names or len(sheet.path_columns) == 2 else longest
    others = [i for i, n in enumerate(names) if i not in sheet.path_columns and n not in SETTINGS]
    for column in [*others[:_MOST_COLUMNS_TRIED], None]:
        labels = [None if column is None else cell_text(row.cells[column]) for row in rows]
        count = _rows_carried_on(labels, steps)
        games = len(set(labels))
        if count < max(_LEAST_SHARE_CARRIED_ON * (len(rows) - games), len(rows) / 3, least):
            continue
        flags = "--move-per-row"
        own = sheet.names[sheet.path_columns[0]]
        label = ""
        if column is not None and games > 1:
            flags = f"{flags} --game-column {quoted(sheet.names[column])}"
            label = names[column]
        is_beyond_chance = count + (label in _NAMES_OF_A_GAME) >= _TOO_MANY_FOR_CHANCE
        is_list = folded(own) == PATH and not label.startswith(("column_", *_NAMES_OF_A_GAME))
        if is_beyond_chance and longest == 1 and options.column is None and not is_list:
            raise OptionError(
                f"each row of {name} is one move, and they carry on from each other: add {flags} "
                f"to join them, or --column {quoted(own)} to take each as an opening"
            )
        each = "one move" if longest == 1 else "its own"
        listener.say(f"Each row was taken as a game of {each}. For a log of moves, add {flags}.")
        return


def _check_is_not_wrapped(sheet: InputSheet, name: str, listener: Listener) -> None:
    """Refuse a numbered game that runs on over several lines.

    One number in each row may count games, but several in a row count moves.
    """
    others = [index for index in range(len(sheet.names)) if index not in sheet.path_columns]
    games = ((game, move_numbers(game.path)) for game in sheet.games())
    for (above, before), ((cells, path, _), numbers) in pairwise(games):
        run = [*before[-2:], *numbers]
        if before and numbers and len(run) > 2 and run == list(range(run[0], run[0] + len(run))):
            raise OptionError(
                f"in {name}, {quoted(path)} carries on the numbered game above it: put each game "
                "on one line, or add --move-per-row if all the lines are one game"
            )
        is_new = any(cells[index] not in (None, above.cells[index]) for index in others)
        could_be_the_rest = before and path and numbers[:1] != [1] and not is_new
        if could_be_the_rest and evidence_of(f"{above.path} {path}").moves:
            listener.say_once("Took each line as one game, though some could carry on the last.")


def _game_column(sheet: InputSheet, wanted: str, name: str) -> int:
    if len(matches := {*columns_named(wanted, sheet.names)} - {*sheet.path_columns}) != 1:
        advice = f"its columns are {numbered(sheet.names)}"
        raise OptionError(f"{name} has no one column {quoted(wanted)} beside the moves: {advice}")
    return matches.pop()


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
