"""The board as a picture."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import PLAYERS, Dot, Move, column_name, player_after, row_name
from holdline_cli._game.variant import Variant
from holdline_cli._render.canvas import (
    FAINT,
    INK,
    NUMBER_BOXES,
    PLAYER_COLOURS,
    PLAYER_DASHES,
    draw_starting_board,
    place_of_number,
    short_of_stop,
)
from holdline_cli._render.phrases import Hints, hint_key, hint_mark, state_of

_INCHES_PER_STEP = 1.15
_MARGIN = 0.45
_WIN_COLOUR = "#12703a"


def board_picture(position: GameState, notation: str, hints: Hints) -> Figure:
    variant = position.variant
    size = [_INCHES_PER_STEP * (side - 1 + 2 * _MARGIN) for side in (variant.width, variant.height)]
    figure = Figure(figsize=(size[0], size[1]))
    axes = figure.add_axes((0, 0, 1, 1))
    draw_starting_board(
        axes, position.starting_board, lambda dot: dot, INK, dot_size=7, line_width=5
    )
    _draw_grid(axes, variant, notation)
    for move, after in hints.items():
        _draw_hint(axes, move, hint_mark(position, after), after.winner == position.to_move)
    for played, move in enumerate(position.moves):
        _draw_move(axes, move, played)
    for end in position.ends:
        axes.add_line(_end_ring([end]))
    axes.set_title(f"{variant.title}. {state_of(position)}", fontsize=13, color=INK, pad=30)
    _draw_key(axes, hints, has_holes=bool(position.starting_board.holes))
    return figure


def _draw_grid(axes: Axes, variant: Variant, notation: str) -> None:
    columns, rows = range(variant.width), range(variant.height)
    axes.set_xticks(columns, [column_name(column, notation) for column in columns])
    axes.set_yticks(rows, [row_name(row, notation) for row in rows])
    axes.set(xlim=(-_MARGIN, columns[-1] + _MARGIN), ylim=(rows[-1] + _MARGIN, -_MARGIN))
    axes.tick_params(length=0, labelsize=13, labeltop=True, labelbottom=False, colors=INK)
    axes.set_frame_on(False)


def _player_line(who: str, dots: Sequence[Dot]) -> Line2D:
    return Line2D(
        [dot.column for dot in dots],
        [dot.row for dot in dots],
        color=PLAYER_COLOURS[who],
        linestyle=PLAYER_DASHES[who],
        linewidth=5,
        label=who,
        zorder=3,
    )


def _end_ring(dots: Sequence[Dot]) -> Line2D:
    ring = Line2D([dot.column for dot in dots], [dot.row for dot in dots], label="end", zorder=3.5)
    ring.set(linestyle="none", marker="o", markersize=17, markeredgewidth=2)
    ring.set(markerfacecolor="white", markeredgecolor=INK)
    return ring


def _draw_move(axes: Axes, move: Move, played: int) -> None:
    who = player_after(played)
    axes.add_line(_player_line(who, move))
    box = {"boxstyle": NUMBER_BOXES[who], "fc": "white", "ec": PLAYER_COLOURS[who], "lw": 1.8}
    _label(axes, place_of_number(move), str(played + 1), INK, 11, box)


def _draw_hint(axes: Axes, move: Move, mark: str, wins: bool) -> None:
    """The label lies on the way in, as both ends may reach the same dot."""
    axes.plot(*zip(*move, strict=True), color=FAINT, linewidth=1, linestyle=":", zorder=1)
    place = short_of_stop(move, 0.26 if move.across and move.down else 0.3)
    fill, edge, ink = (_WIN_COLOUR, _WIN_COLOUR, "white") if wins else ("white", FAINT, INK)
    _label(axes, place, mark, ink, 8.5, {"boxstyle": "round,pad=0.2", "fc": fill, "ec": edge})


def _label(
    axes: Axes, place: tuple[float, float], text: str, ink: str, size: float, box: object
) -> None:
    axes.text(
        *place,
        text,
        color=ink,
        size=size,
        weight="bold",
        ha="center",
        va="center",
        bbox=box,
        zorder=5,
    )


def _draw_key(axes: Axes, hints: Hints, has_holes: bool) -> None:
    holes = [Line2D([], [], color=INK, linestyle="none", marker="x", ms=10, label="missing")]
    axes.legend(
        handles=[*(_player_line(who, []) for who in PLAYERS), _end_ring([]), *holes * has_holes],
        title=hint_key(hints).replace("; ", ";\n").replace(". ", ".\n") if hints else None,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=4,
        frameon=False,
        handlelength=2.9,
        fontsize=11,
        labelspacing=1,
    )
