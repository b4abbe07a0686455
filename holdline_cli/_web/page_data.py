"""Where the page's files are, and what the rules tell it, whether it is served or in one file."""

from collections.abc import Iterable
from pathlib import Path

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Dot, column_name, player_after, row_name

STATIC = Path(__file__).with_name("static").resolve()


def game_data(position: GameState) -> dict[str, object]:
    variant, board = position.variant, position.starting_board
    return {
        "size": variant.size,
        "rules": variant.rules,
        "max_length": variant.max_length,
        "columns": [column_name(column) for column in range(variant.width)],
        "rows": [row_name(row) for row in range(variant.height)],
        "dots": [{"name": dot.name(), **dot._asdict()} for dot in variant.dots],
        "diagram": position.diagram and str(position.diagram),
        "missing": _names(board.holes),
        "set_lines": [{"name": line.name(), "dots": _names(line.dots)} for line in board.lines],
    }


def track_data(position: GameState) -> dict[str, object]:
    """Every stage of a game, so that the page can step through it without asking again."""
    lines = [
        {"name": move.name(), "player": player_after(played), "dots": _names(move.dots)}
        for played, move in enumerate(position.moves)
    ]
    stages = [
        {
            "ends": _names(stage.ends),
            "legal": [move.name() for move in stage.legal_moves],
            "to_move": stage.to_move,
            "winner": stage.winner,
        }
        for stage in position.stages()
    ]
    return {"game": game_data(position), "lines": lines, "stages": stages}


def _names(dots: Iterable[Dot]) -> list[str]:
    return [dot.name() for dot in dots]
