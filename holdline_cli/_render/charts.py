"""Pictures of the whole game: its openings and its counts."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from holdline_cli._game.notation import PLAYERS, Point, move_name
from holdline_cli._game.rules import each_dot
from holdline_cli._game.variant import Variant
from holdline_cli._render.canvas import FAINT, INK, PLAYER_COLOURS
from holdline_cli._render.words import Hint
from holdline_cli._support.sheet import Sheet

_PANEL_INCHES = 1.15
_LABEL_INCHES = 0.62
_GAP_INCHES = 0.42
_HATCHES = {"first": "", "second": "////"}


def openings_chart(variant: Variant, openings: Sequence[Hint], notation: str, title: str) -> Figure:
    """A small board for each opening, the first player's wins first."""
    step = _PANEL_INCHES / max(variant.width - 1, variant.height - 1, 3)
    board_width, board_height = step * (variant.width - 1), step * (variant.height - 1)
    width, height = (
        max(board_width, _PANEL_INCHES) + _GAP_INCHES,
        board_height + _LABEL_INCHES + 0.15,
    )
    across = min(len(openings), math.ceil(math.sqrt(1.5 * len(openings) * height / width)))
    down = math.ceil(len(openings) / across)
    figure = Figure(figsize=(across * width, down * height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, across * width), ylim=(down * height, 0))
    axes.set_axis_off()
    board = [Point.of(dot) for dot in each_dot(variant.empty_board.free)]
    for place, hint in enumerate(sorted(openings, key=lambda hint: not hint.wins)):
        middle, top = (place % across + 0.5) * width, place // across * height + 0.1

        def placed(
            points: Sequence[Point], left: float = middle - board_width / 2, top: float = top
        ) -> Any:
            return [left + step * p.column for p in points], [top + step * p.row for p in points]

        who = PLAYERS[not hint.wins]
        colour, dashes = PLAYER_COLOURS[who], "-" if hint.wins else (0, (1.6, 0.7))
        axes.plot(*placed(board), "o", color=FAINT, markersize=2.5)
        axes.plot(
            *placed([*map(Point.of, hint.move)]),
            color=colour,
            linewidth=3,
            linestyle=dashes,
            marker="o",
            markersize=4,
        )
        left = "" if hint.moves_left is None else f", {hint.moves_left} left"
        label = f"{move_name(hint.move, notation)}\n{who} wins{left}"
        weight = "bold" if hint.wins else "normal"
        axes.text(
            middle,
            top + board_height + 0.12,
            label,
            ha="center",
            va="top",
            size=9,
            color=colour,
            weight=weight,
        )
    axes.set_title(f"{variant}: {title}", color=INK, pad=14)
    return figure


def stats_chart(variant: Variant, stats: Sheet) -> Figure:
    names = [column.name for column in stats.columns]
    rows = [dict(zip(names, row, strict=True)) for row in stats.rows]
    by_move = [row for row in rows if row["by"] == "move_number"]
    by_moves_left = [row for row in rows if row["by"] == "moves_left"]
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    figure.suptitle(f"{variant}: the whole game in numbers", color=INK, size=14)
    panels = figure.subplots(2, 2).flat
    _bars(panels[0], by_move, "wins", "Positions, by who wins with perfect play", "move number")
    _bars(panels[1], by_move, "games", "Finished games, by who won", "move number")
    _bars(
        panels[2], by_moves_left, "wins", "Positions, by who wins with perfect play", "moves left"
    )
    classes = [row["classes"] for row in by_moves_left]
    panels[3].bar([row["number"] for row in by_moves_left], classes, color=FAINT, log=True)
    _finish(panels[3], "Classes (rows of the table)", "moves left")
    return figure


def _bars(axes: Axes, rows: Sequence[dict[str, Any]], count: str, title: str, by: str) -> None:
    if not any(row[f"{who}_{count}"] for row in rows for who in PLAYERS):
        axes.set(title=title, xticks=[], yticks=[])
        axes.text(0.5, 0.5, "too many to count", ha="center", color=FAINT, transform=axes.transAxes)
        return
    for who, offset in zip(PLAYERS, (-0.2, 0.2), strict=True):
        heights = [float(row[f"{who}_{count}"] or 0) for row in rows]
        places = [row["number"] + offset for row in rows]
        look: dict[str, Any] = {
            "color": PLAYER_COLOURS[who],
            "hatch": _HATCHES[who],
            "edgecolor": "white",
        }
        axes.bar(places, heights, 0.4, label=who, linewidth=0, **look)
    axes.legend(frameon=False)
    _finish(axes, title, by)


def _finish(axes: Axes, title: str, by: str) -> None:
    axes.set(title=title, xlabel=by, ylabel="count (log scale)", yscale="log")
    axes.set_ylim(0.5, max(axes.get_ylim()[1], 10))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
