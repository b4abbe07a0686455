"""A page to hand back for each game: its moves, and its blunders with the better moves."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg

from holdline_cli._game.game_state import ParsedPath
from holdline_cli._render.canvas import (
    PAGE_HEIGHT,
    PAGE_MARGIN,
    PAGE_WIDTH,
    own_style,
    save_pages,
    with_page_numbers,
)
from holdline_cli._render.handouts import PrintedBoard, print_board
from holdline_cli._render.phrases import goal_of, review_summary, state_of
from holdline_cli._solver.answer import Review, ReviewedMove
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import as_it_looks, counted, printable

# In inches: the width, the side of the game's board, and how far down each part starts.
_WIDTH, _SIDE = PAGE_WIDTH - 2 * PAGE_MARGIN, 3.7
_GAME, _BLUNDERS = 1.6, 5.3
# In letters.
_LONGEST_CELL = 60
_HEADING_LINE = 75
_NOTES_LINE = 50
_HEADING_LINES = 3
_KEY = "On each board below, the hatched line was played, and the arrow would have kept the win."

# Matplotlib brings the first. Linux, Windows and macOS have others, for the scripts that it lacks.
_FONTS = """DejaVu Sans, Noto Sans CJK JP, Noto Sans Devanagari, Noto Sans Thai, Microsoft YaHei,
Yu Gothic, Malgun Gothic, Nirmala UI, Leelawadee UI, Arial Unicode MS"""


class ReviewPage(NamedTuple):
    parsed: ParsedPath | None  # None if the game has no review, and then `error` says why
    review: Review
    cells: Sequence[tuple[str, str]] = ()  # the row's other cells, each with its column's name
    typed: str = ""  # the path as it was written
    error: object = None


class Lettering:
    def __init__(self, listener: Listener) -> None:
        installed = font_manager.get_font_names()
        self._listener = listener
        self._names = [name for name in map(str.strip, _FONTS.split(",")) if name in installed]
        self._fonts = [font_manager.get_font(font_manager.findfont(name)) for name in self._names]

    def legible(self, text: str) -> str:
        """The text on one line. A letter that no font has is spelled out as an escape."""
        return "".join(map(self._drawable, printable(as_it_looks(text))))

    def write(
        self,
        axes: Axes,
        corner: tuple[float, float],
        room: tuple[float, float],
        text: str,
        **looks: Any,
    ) -> None:
        """Draw `legible` text, made smaller if it does not fit its room, which is in inches."""
        looks |= {"family": self._names, "va": "top", "linespacing": 1.4}
        drawn = axes.text(*corner, text, parse_math=False, **looks)
        # Left to itself, each measurement would take a canvas as large as the whole figure.
        width, height = drawn.get_window_extent(RendererAgg(1, 1, axes.figure.dpi)).size
        if (excess := max(width / room[0], height / room[1]) / axes.figure.dpi) > 1:
            drawn.set_fontsize(looks["size"] / excess)

    def _drawable(self, letter: str) -> str:
        if any(font.get_char_index(ord(letter)) for font in self._fonts):
            return letter
        self._listener.say_once(
            "Some letters are drawn as codes such as \\u4e2d, as holdline found no font for them."
        )
        return ascii(letter)[1:-1]


@own_style()
def save_reviews(games: Iterable[ReviewPage], file: Path, listener: Listener) -> None:
    lettering = Lettering(listener)
    pages = [
        partial(_draw_page, game, _heading(game.cells, lettering, listener), lettering)
        for game in games
    ]
    save_pages(with_page_numbers(pages), file, listener)


def _draw_page(game: ReviewPage, heading: str, lettering: Lettering, axes: Axes) -> None:
    lettering.write(
        axes, (PAGE_MARGIN, PAGE_MARGIN), (_WIDTH, _GAME), heading, size=12, weight="bold"
    )
    if game.parsed is None:
        notes = [f"This game has no review: {game.error}.", f"It was written as: {game.typed}"]
        text = _paragraphs(notes, 2 * _NOTES_LINE, lettering)
        lettering.write(axes, (PAGE_MARGIN, _GAME), (_WIDTH, _SIDE), text, size=10)
        return
    position, notation = game.parsed.position, game.parsed.notation
    title = f"Hold That Line, {position.variant.title}"
    key = "First’s numbers are in circles."
    board = PrintedBoard(position, title, key, numbers_moves=True)
    print_board(axes, board, (PAGE_MARGIN, _GAME), (_SIDE, _SIDE), notation)
    text = _paragraphs(_notes(game, game.parsed), _NOTES_LINE, lettering)
    lettering.write(axes, (PAGE_MARGIN + _SIDE, _GAME), (_WIDTH - _SIDE, _SIDE - 0.2), text, size=9)
    _draw_blunders(axes, [each for each in game.review if each.is_blunder], notation)


def _heading(cells: Sequence[tuple[str, str]], lettering: Lettering, listener: Listener) -> str:
    """The row's cells as a heading. A long one is cut short, to leave room for the names."""

    def short(text: str) -> str:
        return lettering.legible(text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL))

    text = "  ·  ".join(f"{short(name)}: {short(cell)}" for name, cell in cells)
    lines = textwrap.wrap(text, _HEADING_LINE)
    if lines[_HEADING_LINES:]:
        listener.say_once("Some cells do not fit at the head of a page: choose them with --keep.")
        lines[_HEADING_LINES - 1] += " …"
    return "\n".join(lines[:_HEADING_LINES])


def _notes(game: ReviewPage, parsed: ParsedPath) -> list[str]:
    position, notation = parsed.position, parsed.notation
    blunders = sum(bool(each.is_blunder) for each in game.review)
    return [
        game.typed if parsed.cut_at else position.path(notation),
        f"{goal_of(position.variant)} {state_of(position)}",
        *([f"The review stops early: {parsed.cut_at.error}."] if parsed.cut_at else []),
        *review_summary(position, game.review, notation),
        *([f"{counted(blunders, 'blunder')}. {_KEY}"] if blunders else []),
    ]


def _paragraphs(notes: Iterable[str], letters: int, lettering: Lettering) -> str:
    fill = partial(textwrap.fill, width=letters, max_lines=12, break_on_hyphens=False)
    return "\n\n".join(fill(lettering.legible(note), placeholder=" …") for note in notes)


def _draw_blunders(axes: Axes, blunders: Sequence[ReviewedMove], notation: str) -> None:
    """A small board for each blunder. The more there are, the smaller they are drawn."""
    across = max(round(math.sqrt(2 * len(blunders))), 3)
    down = max(math.ceil(len(blunders) / across), 2)
    room = _WIDTH / across, (PAGE_HEIGHT - PAGE_MARGIN - _BLUNDERS) / down
    for place, blunder in enumerate(blunders):
        row, column = divmod(place, across)
        better = blunder.best_move
        board = PrintedBoard(
            blunder.position_before,
            f"{blunder.number}. {blunder.player.capitalize()}: {blunder.move.name(notation)}",
            f"Better: {better.name(notation) if better else 'not found in time'}",
            better,
            mistake=blunder.move,
        )
        corner = PAGE_MARGIN + column * room[0], _BLUNDERS + row * room[1]
        print_board(axes, board, corner, room, notation)
