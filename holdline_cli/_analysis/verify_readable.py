"""Checking the columns of a table that people read, by replaying each path with the plain rules."""

from holdline_cli._analysis.table_oracle import TableOracle
from holdline_cli._game.bitboard.classes import class_of
from holdline_cli._game.bitboard.keys import pack
from holdline_cli._game.bitboard.rules import mover_wins
from holdline_cli._game.history import History, read_path
from holdline_cli._game.notation import move_name, player, winner
from holdline_cli._store.table import READABLE_COLUMNS, Table
from holdline_cli._support.errors import PathError
from holdline_cli._support.progress import progress


def verify_readable(table: Table) -> None:
    oracle = TableOracle(table)
    with progress("replaying paths", table.file.rows, "rows") as advance:
        for number, first_row in enumerate(table.file.block_starts[:-1]):
            block, texts = table.block(number), table.file.texts(number, READABLE_COLUMNS)
            histories = [_replayed(table, path) for path in texts["path"]]
            best_moves = oracle.best_moves([history.position for history in histories])
            for row, (history, best) in enumerate(zip(histories, best_moves, strict=True)):
                played, left = len(history.moves), int(block.moves_left[row])
                expected = {
                    "to_move": player(played) if left else None,
                    "winner": winner(played, mover_wins(left, table.variant.misere)),
                    "best_move": move_name(best) if best else None,
                }
                wrong = [name for name, text in expected.items() if texts[name][row] != text]
                if pack(class_of(history.position), table.variant.frame) != block.keys[row]:
                    wrong = ["path"]
                if wrong:
                    raise table.file.failed(f"row {first_row + row + 1:,} has a wrong {wrong[0]}")
            advance(len(histories))


def _replayed(table: Table, path: str | None) -> History:
    try:
        history = read_path(path or "", table.variant)
    except PathError as error:
        raise table.file.failed(f"a row has a wrong path: {error}") from error
    if not history.moves:
        raise table.file.failed("a row has no path")
    return history
