"""Pictures in colour: a board, a board for each opening, and the counts of `stats`."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import PLAYERS, Dot, Move, column_name, player_after, row_name
from holdline_cli._game.variant import Variant
from holdline_cli._render.canvas import (
    DOTS_LAYER,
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
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._solver.answer import Answer

_INCHES_PER_STEP = 1.15
_BOARD_MARGIN = 0.45
_WIN_COLOUR = "#12703a"

_HATCHES = {"first": "", "second": "////"}
_LABEL_LOOKS = {"weight": "bold", "ha": "center", "va": "center", "zorder": 5}

# The chart of openings is laid out in inches.
_BOARD, _RIM, _GAP, _LABEL = 1.15, 0.08, 0.42, 0.77


def board_picture(position: GameState, notation: str, hints: Hints) -> Figure:
    if hints and not position.ends:
        # First lines lie on top of each other, so each gets a board of its own.
        return openings_chart(position, hints, notation, "every opening")
    variant = position.variant
    width = _INCHES_PER_STEP * (variant.width - 1 + 2 * _BOARD_MARGIN)
    height = _INCHES_PER_STEP * (variant.height - 1 + 2 * _BOARD_MARGIN)
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1))
    board = position.starting_board
    draw_starting_board(axes, board, lambda dot: dot, INK, dot_size=7, line_width=5)
    _draw_grid(axes, variant, notation)
    for move, after in hints.items():
        _draw_hint(axes, move, hint_mark(position, after), after.winner == position.to_move)
    for played, move in enumerate(position.moves):
        _draw_move(axes, move, played)
    for end in position.ends:
        axes.add_line(_end_ring([end]))
    axes.set_title(f"{variant.title}. {state_of(position)}", fontsize=13, color=INK, pad=30)
    _draw_key(axes, hints, has_holes=bool(board.holes))
    return figure


def _draw_grid(axes: Axes, variant: Variant, notation: str) -> None:
    columns, rows = range(variant.width), range(variant.height)
    axes.set_xticks(columns, [column_name(column, notation) for column in columns])
    axes.set_yticks(rows, [row_name(row, notation) for row in rows])
    axes.set(
        xlim=(-_BOARD_MARGIN, columns[-1] + _BOARD_MARGIN),
        ylim=(rows[-1] + _BOARD_MARGIN, -_BOARD_MARGIN),
    )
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
    axes.text(*place_of_number(move), str(played + 1), _LABEL_LOOKS, color=INK, size=11, bbox=box)


def _draw_hint(axes: Axes, move: Move, mark: str, wins: bool) -> None:
    """Draw a legal move. Its label lies short of the dot, as both ends may reach that."""
    axes.plot(*zip(*move, strict=True), color=FAINT, linewidth=1, linestyle=":", zorder=1)
    place = short_of_stop(move, 0.26 if move.across and move.down else 0.3)
    fill, edge, ink = (_WIN_COLOUR, _WIN_COLOUR, "white") if wins else ("white", FAINT, INK)
    box = {"boxstyle": "round,pad=0.2", "fc": fill, "ec": edge}
    axes.text(*place, mark, _LABEL_LOOKS, color=ink, size=8.5, bbox=box)


def _draw_key(axes: Axes, hints: Hints, has_holes: bool) -> None:
    handles = [*(_player_line(who, []) for who in PLAYERS), _end_ring([])]
    if has_holes:
        handles.append(Line2D([], [], color=INK, ls="none", marker="x", ms=10, label="missing"))
    axes.legend(
        handles=handles,
        title=hint_key(hints).replace("; ", ";\n").replace(". ", ".\n") if hints else None,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=4,
        frameon=False,
        handlelength=2.9,
        fontsize=11,
        labelspacing=1,
    )


def openings_chart(start: GameState, openings: Hints, notation: str, title: str) -> Figure:
    """A small board for each opening, in the order given."""
    variant = start.variant
    step = _BOARD / max(variant.width - 1, variant.height - 1, 3)
    width, height = _BOARD + _GAP, step * (variant.height - 1) + _LABEL
    across = min(len(openings), math.ceil(math.sqrt(1.5 * len(openings) * height / width)))
    down = math.ceil(len(openings) / across)
    figure = Figure(figsize=(across * width, down * height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, across * width), ylim=(down * height, -2 * _RIM))
    axes.set_axis_off()
    is_exact = all(answer.moves_left is not None for answer in openings.values() if answer.winner)
    caveat = "" if is_exact else "\nWith no number of moves left, only the winner is proved."
    axes.set_title(f"{variant.title}: {title}{caveat}", color=INK, pad=14)
    for place, opening in enumerate(openings.items()):
        row, column = divmod(place, across)
        _draw_opening(axes, start, opening, notation, step, ((column + 0.5) * width, row * height))
    return figure


def _draw_opening(
    axes: Axes,
    start: GameState,
    opening: tuple[Move, Answer],
    notation: str,
    step: float,
    top: tuple[float, float],
) -> None:
    """Draw one small board, with the middle of its top row at `top`."""
    width, height = step * (start.variant.width - 1), step * (start.variant.height - 1)
    x, y = top[0] - width / 2, top[1]

    def place(dot: Dot) -> tuple[float, float]:
        return x + step * dot.column, y + step * dot.row

    move, answer = opening
    who = answer.winner
    colour, dashes = (PLAYER_COLOURS[who], PLAYER_DASHES[who]) if who else (INK, ":")
    sides = (width + 2 * _RIM, height + 2 * _RIM)
    axes.add_patch(Rectangle((x - _RIM, y - _RIM), *sides, color="#f1f1f1"))
    draw_starting_board(axes, start.starting_board, place, FAINT, dot_size=2.5, line_width=2)
    for end in start.ends:
        axes.plot(*place(end), "o", mec=INK, mfc="white", ms=7)
    line = zip(*map(place, move), strict=True)
    axes.plot(*line, "o", color=colour, lw=3 if who else 1, ls=dashes, ms=4, zorder=DOTS_LAYER)
    left = "" if answer.moves_left is None else f", {answer.moves_left} left"
    outcome = f"{who} wins{left}" if who else "? unsettled"
    weight = "bold" if who == "first" else "normal"
    label = axes.text(top[0], y + height + 2 * _RIM, f"{move.name(notation)}\n{outcome}")
    label.set(ha="center", va="top", size=9, color=colour, weight=weight)


def stats_chart(variant: Variant, stats: Sheet) -> Figure:
    rows = stats.records()
    by_move = [row for row in rows if row["by"] == "move_number"]
    by_moves_left = [row for row in rows if row["by"] == "moves_left"]
    figure = Figure(figsize=(11, 7.5), layout="constrained")
    if rows[-1]["positions"] is None:
        extent = f"the first {by_move[-1]['number']} moves, and all classes"
    else:
        extent = "the whole game"
    figure.suptitle(f"{variant.title}: {extent}", color=INK, size=14)
    panels = figure.subplots(2, 2).flat
    _shares(panels[0], by_move, "move number")
    _games(panels[1], by_move)
    _shares(panels[2], by_moves_left, "moves left")
    classes = [row["classes"] for row in by_moves_left]
    panels[3].bar([row["number"] for row in by_moves_left], classes, color=FAINT)
    _finish(panels[3], "Classes (rows of the table)", "moves left", "classes")
    players = [Patch(label=who, **_bar_look(who)) for who in PLAYERS]
    figure.legend(handles=players, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _shares(axes: Axes, rows: Sequence[dict[str, Any]], by: str) -> None:
    """Counts grow tenfold with a move, so only as shares can they show who wins."""
    counted = [row for row in rows if row["positions"]]
    numbers = [row["number"] for row in counted]
    first, second = ([row[f"{who}_wins"] / row["positions"] for row in counted] for who in PLAYERS)
    axes.bar(numbers, first, **_bar_look("first"))
    axes.bar(numbers, second, bottom=first, **_bar_look("second"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _finish(axes, f"Who wins with perfect play, by {by}", by, "share of positions")


def _games(axes: Axes, rows: Sequence[dict[str, Any]]) -> None:
    for who in PLAYERS:
        won = {row["number"]: float(row[f"{who}_games"]) for row in rows if row[f"{who}_games"]}
        axes.bar(list(won), list(won.values()), **_bar_look(who))
    _finish(axes, "Finished games, by who won", "move number", "sequences of moves")


def _bar_look(who: str) -> dict[str, Any]:
    return {"fc": PLAYER_COLOURS[who], "hatch": _HATCHES[who], "ec": "white", "lw": 0}


def _finish(axes: Axes, title: str, by: str, counted: str) -> None:
    axes.set(title=title, xlabel=by, ylabel=counted)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    if not axes.patches:
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "too many to count", ha="center", color=FAINT, transform=axes.transAxes)
