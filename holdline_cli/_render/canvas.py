"""What all pictures share: their colours, the bare board, and how they are saved."""

import contextlib
import gc
import io
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import LineStyleType

from holdline_cli._game.diagram import END, FREE, USED, Diagram
from holdline_cli._game.notation import Dot, Move
from holdline_cli._render.picture_files import check_pages
from holdline_cli._support.files import replacing
from holdline_cli._support.listener import Listener

# Draws on axes that count inches from the top left of the paper.
Page = Callable[[Axes], None]
Placer = Callable[[Dot], tuple[float, float]]

PAGE_WIDTH, PAGE_HEIGHT = 8.27, 11.0  # which fits both A4 and US Letter
PAGE_MARGIN = 0.6

DOTS_LAYER = 4  # above the lines, and the rings of the ends

INK, FAINT = "#222222", "#9a9a9a"
# Blue and orange stay apart for colour-blind readers. Shapes and dashes say the same in print.
PLAYER_COLOURS = {"first": "#0b62a4", "second": "#d2600a"}
PLAYER_DASHES: dict[str, LineStyleType] = {"first": "solid", "second": (0, (1.6, 0.7))}
NUMBER_BOXES = {"first": "circle,pad=0.25", "second": "square,pad=0.3"}

# Without these, two runs would write different bytes.
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE_LOCK = threading.RLock()  # as Matplotlib has one style for all threads


def draw_starting_board(
    axes: Axes, board: Diagram, place: Placer, ink: str, dot_size: float, line_width: float
) -> None:
    """A board before any move: its dots, a cross for each that is missing, and its lines."""
    holes = board.holes
    dots = [dot for dot in board.dots_with(FREE + USED + END) if dot not in holes]
    for line in board.lines:
        ends = zip(*map(place, line), strict=True)
        axes.plot(*ends, color=FAINT, linewidth=line_width, solid_capstyle="round")
    for own, marker, size in ((dots, "o", 1), (holes, "x", 1.4)):
        if own:
            places = zip(*map(place, own), strict=True)
            axes.plot(*places, marker, color=ink, markersize=size * dot_size, zorder=DOTS_LAYER)


def short_of_stop(move: Move, steps: float) -> tuple[float, float]:
    share = steps / move.steps
    return move.stop.column - share * move.across, move.stop.row - share * move.down


def place_of_number(move: Move) -> tuple[float, float]:
    """Where a move's number goes: near its middle, but never on a dot, which it would hide."""
    return short_of_stop(move, move.steps // 2 + 0.5)


def with_page_numbers(pages: Sequence[Page]) -> list[Page]:
    def draw(number: int, axes: Axes) -> None:
        pages[number - 1](axes)
        place = (PAGE_WIDTH / 2, PAGE_HEIGHT - 0.7 * PAGE_MARGIN)
        axes.text(*place, f"{number} of {len(pages)}", size=8, ha="center")

    return [partial(draw, number) for number in range(1, len(pages) + 1)]


@contextlib.contextmanager
def own_style() -> Iterator[None]:
    """Matplotlib's defaults, whatever a user's matplotlibrc says. Their own plots keep that."""
    fonts_log = logging.getLogger(font_manager.__name__)
    with _STYLE_LOCK, mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams["svg.hashsalt"] = "holdline"
        fonts_log.addFilter(_is_worth_telling)
        try:
            yield
        finally:
            fonts_log.removeFilter(_is_worth_telling)


def _is_worth_telling(record: logging.LogRecord) -> bool:
    """Drop warnings about font weights: a font for another script may have no bold face."""
    return "font weight" not in record.getMessage()


@own_style()
def save(draw: Callable[[], Figure], path: Path, is_trimmed: bool = True) -> None:
    with replacing(path) as stream:
        _write(draw(), stream, path.suffix.lower().lstrip("."), is_trimmed)


@own_style()
def as_png(draw: Callable[[], Figure]) -> bytes:
    stream = io.BytesIO()
    _write(draw(), stream, "png", is_trimmed=True)
    return stream.getvalue()


def _write(figure: Figure, stream: BinaryIO, kind: str, is_trimmed: bool) -> None:
    figure.savefig(
        stream,
        format=kind,
        dpi=130,
        bbox_inches="tight" if is_trimmed else None,
        pad_inches=0.2,
        metadata=_UNDATED[kind],
    )


@own_style()
def save_pages(pages: Sequence[Page], path: Path, listener: Listener) -> None:
    """Save pages as a PDF, or as one image with each page below the last."""
    check_pages(path, len(pages))
    if not pages:
        listener.say(f"There is no board to draw, so {path} was not written.")
    elif path.suffix.lower() == ".pdf":
        from matplotlib.backends.backend_pdf import PdfPages

        with (
            replacing(path) as stream,
            PdfPages(stream, metadata=_UNDATED["pdf"]) as document,
            listener.progress("drawing", len(pages), "pages") as advance,
        ):
            for page in pages:
                document.savefig(_stacked([page]))
                gc.collect()  # a figure is full of cycles
                advance(1)
    else:
        save(partial(_stacked, pages), path, is_trimmed=False)


def _stacked(pages: Sequence[Page]) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, PAGE_HEIGHT * len(pages)))
    share = 1 / len(pages)
    for number, page in enumerate(pages, 1):
        place = (0, 1 - number * share, 1, share)
        axes = figure.add_axes(place, xlim=(0, PAGE_WIDTH), ylim=(PAGE_HEIGHT, 0))
        axes.set_axis_off()
        if number > 1:
            axes.axhline(0, color=FAINT, linestyle="dashed", clip_on=False)
        page(axes)
    return figure
