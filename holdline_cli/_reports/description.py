"""The row of `describe`: what a position is made of. It never searches for a winner."""

from collections.abc import Sequence

from holdline_cli._game.anatomy import class_diagram, regions, table_key
from holdline_cli._game.game_state import GameState
from holdline_cli._reports.columns import Cells
from holdline_cli._reports.questions import Asked, Question
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget

_REGIONS = ("region_1", "region_2")
_KEY = ("key_board", "key_ends")
_GRUNDIES = ("grundy", "grundy_1", "grundy_2")
_COLUMNS = ("path", "to_move", "position", "class", "dots_in_reach", *_REGIONS, *_KEY, *_GRUNDIES)


def _parts(solver: Solver, position: GameState, budget: Budget) -> Cells:
    apart = regions(position)
    cells: Cells = {
        "position": str(position.as_diagram()),
        "class": str(class_diagram(position)),
        "dots_in_reach": position.dots_in_reach,
    }
    cells.update(zip(_REGIONS, (str(class_diagram(each)) for each in apart), strict=False))
    cells.update(zip(_KEY, table_key(position) or (), strict=False))
    if not position.variant.misere:
        grundies = (solver.grundy(each, budget) for each in (position, *apart))
        cells.update(zip(_GRUNDIES, grundies, strict=False))
    return cells


def _descriptions(solver: Solver, positions: Sequence[GameState], budget: Budget) -> list[Cells]:
    return [_parts(solver, position, budget) for position in positions]


def _rows(asked: Asked, parts: Cells) -> list[Cells]:
    position = asked.position
    return [{"path": position.path(asked.notation), "to_move": position.to_move, **parts}]


DESCRIBE = Question(_COLUMNS, _descriptions, _rows, is_solved=False)
