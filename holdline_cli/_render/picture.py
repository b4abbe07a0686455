"""The board as a picture."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from holdline_cli._game.bitboard.rules import Move, each_dot
from holdline_cli._game.history import History
from holdline_cli._game.notation import PLAYERS, Point, player
from holdline_cli._game.variant import Variant
from holdline_cli._render.canvas import FAINT, INK, PLAYER_COLOURS, PLAYER_DASHES
from holdline_cli._render.words import Hint, hint_key, state_of

_INCHES_PER_STEP = 1.15
_MARGIN = 0.45
_NUMBER_BOXES = {"first": "circle,pad=0.25", "second": "square,pad=0.3"}
_WIN_COLOUR = "#12703a"


def board_picture(history: History, notation: str, hints: Sequence[Hint] = ()) -> Figure:
    variant = history.variant
    size = [_INCHES_PER_STEP * (side - 1 + 2 * _MARGIN) for side in (variant.width, variant.height)]
    figure = Figure(figsize=(size[0], size[1]))
    axes = figure.add_axes((0, 0, 1, 1))
    _draw_grid(axes, variant, notation)
    for hint in hints:
        _draw_hint(axes, hint)
    for played, move in enumerate(history.moves):
        _draw_move(axes, move, played)
    for end in each_dot(history.position.ends):
        axes.add_line(_end_ring([Point.of(end)]))
    axes.set_title(f"{variant}. {state_of(history)}", fontsize=13, color=INK, pad=30)
    _draw_key(axes, hints)
    return figure


def _draw_grid(axes: Axes, variant: Variant, notation: str) -> None:
    points = map(Point.of, each_dot(variant.empty_board.free))
    axes.plot(*zip(*points, strict=True), "o", color=INK, markersize=7, zorder=4)
    columns, rows, in_pairs = range(variant.width), range(variant.height), notation != "a1"
    axes.set_xticks(columns, [str(n) if in_pairs else chr(ord("a") + n) for n in columns])
    axes.set_yticks(rows, [str(n + (not in_pairs)) for n in rows])
    axes.set(xlim=(-_MARGIN, columns[-1] + _MARGIN), ylim=(rows[-1] + _MARGIN, -_MARGIN))
    axes.tick_params(length=0, labelsize=13, labeltop=True, labelbottom=False, colors=INK)
    axes.set_frame_on(False)


def _player_line(who: str, points: Sequence[Point]) -> Line2D:
    return Line2D(
        [point.column for point in points],
        [point.row for point in points],
        color=PLAYER_COLOURS[who],
        linestyle=PLAYER_DASHES[who],
        linewidth=5,
        label=who,
        zorder=3,
    )


def _end_ring(points: Sequence[Point]) -> Line2D:
    ring = Line2D([p.column for p in points], [p.row for p in points], label="end", zorder=3.5)
    ring.set(linestyle="none", marker="o", markersize=17, markeredgewidth=2)
    ring.set(markerfacecolor="white", markeredgecolor=INK)
    return ring


def _draw_move(axes: Axes, move: Move, played: int) -> None:
    who = player(played)
    axes.add_line(_player_line(who, [Point.of(move.start), Point.of(move.stop)]))
    # The middle of a line of even length is a dot, which the number would hide.
    place = _short_of_stop(move, _steps(move) // 2 + 0.5)
    box = {"boxstyle": _NUMBER_BOXES[who], "fc": "white", "ec": PLAYER_COLOURS[who], "lw": 1.8}
    _label(axes, place, str(played + 1), INK, 11, box)


def _draw_hint(axes: Axes, hint: Hint) -> None:
    """The label lies on the way in, as both ends may reach the same dot."""
    start, stop = map(Point.of, hint.move)
    axes.plot(*zip(start, stop, strict=True), color=FAINT, linewidth=1, linestyle=":", zorder=1)
    diagonal = start.column != stop.column and start.row != stop.row
    place = _short_of_stop(hint.move, 0.26 if diagonal else 0.3)
    fill, edge, ink = (_WIN_COLOUR, _WIN_COLOUR, "white") if hint.wins else ("white", FAINT, INK)
    _label(axes, place, hint.mark, ink, 8.5, {"boxstyle": "round,pad=0.2", "fc": fill, "ec": edge})


def _steps(move: Move) -> int:
    start, stop = map(Point.of, move)
    return max(abs(start.column - stop.column), abs(start.row - stop.row))


def _short_of_stop(move: Move, steps: float) -> tuple[float, float]:
    (start, stop), share = map(Point.of, move), steps / _steps(move)
    return (
        stop.column + share * (start.column - stop.column),
        stop.row + share * (start.row - stop.row),
    )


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


def _draw_key(axes: Axes, hints: Sequence[Hint]) -> None:
    axes.legend(
        handles=[*(_player_line(who, []) for who in PLAYERS), _end_ring([])],
        title=hint_key(hints).replace("; ", ";\n") if hints else None,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=3,
        frameon=False,
        handlelength=2.9,
        fontsize=11,
        labelspacing=1,
    )
