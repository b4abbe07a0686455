"""Users' own text in a picture: as it was written, and never as Matplotlib's mathematics."""

from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg

from holdline_cli._support.listener import Listener
from holdline_cli._support.text import as_it_looks, printable

# Matplotlib brings the first. Linux, Windows and macOS have others, for the scripts that it lacks.
_FONTS = """DejaVu Sans, Noto Sans CJK JP, Noto Sans Devanagari, Noto Sans Thai, Microsoft YaHei,
Yu Gothic, Malgun Gothic, Nirmala UI, Leelawadee UI, Arial Unicode MS"""


class Lettering:
    def __init__(self, listener: Listener) -> None:
        installed, self._listener = font_manager.get_font_names(), listener
        self._names = [name for name in map(str.strip, _FONTS.split(",")) if name in installed]
        self._fonts = [font_manager.get_font(font_manager.findfont(name)) for name in self._names]

    def legible(self, text: str) -> str:
        """On one line. A letter that no font has is spelled out, as a terminal would have it."""
        return "".join(map(self._drawable, printable(as_it_looks(text))))

    def write(
        self,
        axes: Axes,
        corner: tuple[float, float],
        room: tuple[float, float],
        text: str,
        **looks: Any,
    ) -> None:
        """Lines that are `legible`, made smaller if they need more room, in inches."""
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
