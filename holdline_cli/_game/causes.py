"""Why a path cannot be read, where a person who looks at it would not see that."""

import re
import unicodedata

from holdline_cli._game.diagram_text import is_like_diagram
from holdline_cli._game.notation import DOT_NAME

# As chess has above a game. Here and below, a bound on each repeat keeps a search linear in time.
TAG = (
    r"""\[(?:[\w -]{1,40}\s["'“][^\]]{0,200}["'”]|(?i:size|board|rules|variant)\b[^\]]{0,200})\]"""
)
NO_TAGS = "tags are not read, and one could change the game: remove them, or make them columns"
VARIATION = "some moves are in brackets, as a variation would be: remove them, or the brackets"

_CAUSES = {
    TAG: NO_TAGS,
    r"[“”„]\s*:": "JSON needs straight quotation marks, not curly ones",
    r"~~|[\u0335\u0336]": "some text is struck out: delete it, or take the line off it",
    rf"(?i){DOT_NAME}\W{{0,9}}[(\[<][^)\]>]{{0,200}}\b{DOT_NAME}": VARIATION,
    rf"(?i)\{{\W{{0,9}}{DOT_NAME}": VARIATION,
}
_LONE_FOREIGN_LETTER = r"(?<![^\W\d_]{2})[^\W\0-\x7f](?![^\W\d_])"


def hidden_cause(text: str, place: int) -> str | None:
    """The word at `place` is the first that could not be read."""
    if "/" in text and is_like_diagram(text):
        return "it looks like a diagram, which goes in --diagram, or in a column named 'diagram'"
    if letter := re.search(_LONE_FOREIGN_LETTER, text[place:].partition(" ")[0]):
        name = unicodedata.name(letter[0], "a letter").capitalize()
        return f"'{letter[0]}' is {name}, and dots are named in Latin letters"
    return next((cause for sign, cause in _CAUSES.items() if re.search(sign, text)), None)
