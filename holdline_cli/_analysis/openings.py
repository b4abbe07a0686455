"""The first lines of a game, grouped by the turns and mirrors of the board."""

from holdline_cli._analysis.questions import Answer, judged_moves, sheet_of, value_of
from holdline_cli._analysis.table_oracle import TableOracle
from holdline_cli._game.history import History
from holdline_cli._game.notation import move_name
from holdline_cli._game.symmetry import standard_opening
from holdline_cli._store.table import Table
from holdline_cli._support.sheet import Sheet


def openings(table: Table, distinct: bool, notation: str) -> Sheet:
    variant = table.variant
    (verdicts,) = judged_moves(TableOracle(table), [History.empty(variant)])
    answers: list[Answer] = [
        {
            "move": move_name(move, notation),
            "same_as": move_name(standard_opening(move, variant), notation),
            **value_of(verdict, 1),
        }
        for move, verdict in verdicts.items()
        if not distinct or move == standard_opening(move, variant)
    ]
    return sheet_of(("move", "winner", "moves_left", "same_as", "grundy"), answers, variant)
