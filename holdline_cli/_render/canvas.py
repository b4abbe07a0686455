"""What all pictures share: their colours and how they are saved."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.typing import LineStyleType

from holdline_cli._support.files import replacing

INK, FAINT = "#222222", "#9a9a9a"
# Blue and orange stay apart for colour-blind readers. Shapes and dashes say the same in print.
PLAYER_COLOURS = {"first": "#0b62a4", "second": "#d2600a"}
PLAYER_DASHES: dict[str, LineStyleType] = {"first": "solid", "second": (0, (1.6, 0.7))}

# Without these, two runs would write different bytes.
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save(figure: Figure, path: Path) -> None:
    kind = path.suffix.lower().lstrip(".")
    with replacing(path) as stream, mpl.rc_context({"svg.hashsalt": "holdline"}):
        figure.savefig(
            stream,
            format=kind,
            dpi=130,
            bbox_inches="tight",
            pad_inches=0.2,
            metadata=_UNDATED[kind],
        )
