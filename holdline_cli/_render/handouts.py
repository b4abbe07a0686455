"""Pages of boards to print, in black and white."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Move, column_name, player_after, row_name
from holdline_cli._render.canvas import (
    NUMBER_BOXES,
    PAGE_HEIGHT,
    PAGE_MARGIN,
    PAGE_WIDTH,
    Page,
    Placer,
    draw_starting_board,
    place_of_number,
)
from holdline_cli._support.batches import batches

_CAPTION, _NAMES, _GAP = 0.42, 0.2, 0.16  # in inches
_TITLE_POINTS = 115  # the size of type in which a letter is about an inch wide
_PALE = "#8c8c8c"
_DASHES = (0, (1.6, 1))

_HEADING = 0.95  # in inches


class PrintedBoard(NamedTuple):
    position: GameState
    title: str
    caption: str
    answer: Move | None = None
    marks_last_move: bool = False
    mistake: Move | None = None  # which was played in place of the answer
    numbers_moves: bool = False


def print_board(
    axes: Axes,
    board: PrintedBoard,
    corner: tuple[float, float],
    room: tuple[float, float],
    notation: str,
) -> None:
    variant = board.position.variant
    fitting = _TITLE_POINTS * room[0] / len(board.title)
    type_size = min(6 + 1.35 * room[0], fitting, 10.5)
    axes.text(*corner, board.title, size=type_size, va="top", weight="bold")
    axes.text(corner[0], corner[1] + type_size / 58, board.caption, size=type_size, va="top")
    above = (_CAPTION if board.caption else _CAPTION / 2) * type_size / 10.5 + _NAMES
    step = min(
        (room[0] - _NAMES - 2 * _GAP) / max(variant.width - 1, 2),
        (room[1] - above - room[1] / 7) / max(variant.height - 1, 2),
    )
    left, top = corner[0] + _NAMES + _GAP / 2, corner[1] + above + _GAP / 4
    names = {"size": 0.8 * type_size, "ha": "center", "va": "center"}
    for column in range(variant.width):
        axes.text(left + step * column, top - 0.8 * _NAMES, column_name(column, notation), names)
    for row in range(variant.height):
        axes.text(left - 0.9 * _NAMES, top + step * row, row_name(row, notation), names)
    weight = min(1.1 + 3.5 * step, 3)  # of a line, in points

    def place(dot: tuple[float, float]) -> tuple[float, float]:
        return left + step * dot[0], top + step * dot[1]

    _draw_path(axes, board, place, weight)
    for played, move in enumerate(board.position.moves if board.numbers_moves else ()):
        box = {"boxstyle": NUMBER_BOXES[player_after(played)], "fc": "white", "lw": weight / 3}
        looks = names | {"size": min(20 * step, 10), "bbox": box, "zorder": 5}
        axes.text(*place(place_of_number(move)), str(played + 1), looks)


def _draw_path(axes: Axes, board: PrintedBoard, place: Placer, weight: float) -> None:
    position = board.position
    lines = [list(map(place, move)) for move in position.moves]
    if board.marks_last_move:
        axes.plot(*zip(*lines.pop(), strict=True), color="black", lw=weight, ls=_DASHES)
    ink = _PALE if board.answer else "black"
    axes.add_collection(LineCollection(lines, color=ink, lw=weight, capstyle="round"))
    for end in position.ends:
        axes.plot(
            *place(end), "o", ms=4 * weight, mec="black", mfc="white", mew=weight / 2.5, zorder=3
        )
    draw_starting_board(
        axes, position.starting_board, place, "black", dot_size=1.3 * weight, line_width=weight
    )
    if board.mistake:  # wide, so that it shows beside an answer that runs the same way
        ends = zip(*map(place, board.mistake), strict=True)
        axes.plot(*ends, color=_PALE, lw=3.5 * weight, ls=(0, (0.2, 0.3)))
    if board.answer:
        arrow = {"arrowstyle": "-|>", "color": "black", "lw": weight, "shrinkA": 0, "shrinkB": 0}
        start, stop = map(place, board.answer)
        axes.annotate("", stop, start, arrowprops=arrow, size=5.5 * weight, zorder=4)


def board_pages(
    heading: str, key: str, boards: Sequence[PrintedBoard], across: int, down: int, notation: str
) -> list[Page]:
    """Pages of `across` by `down` boards. Each has the heading and the key at its top."""
    width = (PAGE_WIDTH - 2 * PAGE_MARGIN) / across
    height = (PAGE_HEIGHT - 2 * PAGE_MARGIN - _HEADING) / down

    def draw(own: list[PrintedBoard], axes: Axes) -> None:
        axes.text(PAGE_MARGIN, PAGE_MARGIN, heading, size=13, weight="bold", va="top")
        axes.text(PAGE_MARGIN, PAGE_MARGIN + 0.32, key, size=9.5, va="top", linespacing=1.5)
        for place, board in enumerate(own):
            row, column = divmod(place, across)
            corner = (PAGE_MARGIN + column * width, PAGE_MARGIN + _HEADING + row * height)
            print_board(axes, board, corner, (width, height), notation)

    return [partial(draw, own) for own in batches(boards, across * down)]
