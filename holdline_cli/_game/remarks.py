"""What else people type in a path: remarks, which are passed over, and slips, which are named.

Taking a mistyped move for a remark would give a wrong answer.
"""

import re
import unicodedata

from holdline_cli._game.diagram import is_like_diagram
from holdline_cli._game.notation import DASH, DOT_NAME

COMMENT = r"\{[^{}]*\}"
LINKING_WORD = r"\b(?:then|and|from)\b"
PLAYER = r"\bP[12](?=\s+(?!to\b|then\b)[^\W\d_]{3})"  # as in "P1 wins"

# Patterns stay text, so that `re` compiles each at its first use, and not as every command starts.
_LETTER = r"[^\W\d_]"
# Two characters are enough in Chinese, Japanese and Korean.
_WORD = rf"(?:{_LETTER}{{3}}|[\u3040-\ud7a3]{{2}}|\b(?:ok|gg)\b)"
_RESULT = r"(?<![\w/-])(?:1[-–:]0|0[-–:]1|1[/⁄]2[-–]1[/⁄]2)(?![\w/-])|\*"
_NO_DOT = rf"(?i){PLAYER}|\b\d+(?:st|nd|rd|th|s|min)\b|\b\d+x\d+\b"
_SLIP = rf"""(?ix)
    {_LETTER}\d | \d{_LETTER} | \b[b-k]\ \d\b | \d\ ?,\ ?\d
    | \b\w{{1,2}} \s* (?:{DASH}) \s* \w{{1,2}}\b
    | \b(?:[a-k][lio]){{2}}\b  # the letters that look like 1 and 0
"""
_START_OF_REMARK = rf"""(?ixs)
    (?:[\s,;|.:…] | \d+[.):] | (?<=\s)[-–—]+\s | {LINKING_WORD})*+
    (?: (?:[(\[\#]|//).*?{_WORD} | (?<=\W)["'‘“]?(?:(?:I|he|we|no)\s+)?{_WORD} )
"""

_DOT = rf"(?i)(?<![a-z]){DOT_NAME}|[(\[]\s*\d+\s*,|\b\d[a-z]\W+\d[a-z]\b"
_MOVE = rf"""(?ix)
    (?<![a-z]){DOT_NAME} \W* (?:to\W+)? {DOT_NAME}
    | \b(?:{_LETTER}\d | \d[a-z]) \s* (?:{DASH}|to(?=\ \w\w\b)) \s* \w{{0,2}}\b
    | \b\w{{1,2}} \s* (?:{DASH}|\sto\s) \s* [a-z]\d\b
    | \d\) \s* (?:{DASH}) \s* \(\d
    | \b[a-k]\w (?:{DASH}) [a-k]\w\b | \b[a-k]\w[a-k]\d\b | \b[a-k]\d[a-k]\w\b
"""
_LONGEST_LOOK = 200

# As chess has above a game. Here and below, a bound on each repeat keeps a search linear in time.
TAG = (
    r"""\[(?:[\w -]{1,40}\s["'“][^\]]{0,200}["'”]|(?i:size|board|rules|variant)\b[^\]]{0,200})\]"""
)
NO_TAGS = "tags are not read, and one could change the game: remove them, or make them columns"
WHERE_A_DIAGRAM_GOES = "in --diagram, or in a column named 'diagram'"
VARIATION = "some moves are in brackets, as a variation would be: remove them, or the brackets"

_CAUSES = {
    TAG: NO_TAGS,
    r"[“”„]\s*:": "JSON needs straight quotation marks, not curly ones",
    r"~~|[\u0335\u0336]": "some text is struck out: delete it, or take the line off it",
    rf"(?i){DOT_NAME}\W{{0,9}}[(\[<][^)\]>]{{0,200}}\b{DOT_NAME}": VARIATION,
    rf"(?i)\{{\W{{0,9}}{DOT_NAME}": VARIATION,
}
_LONE_FOREIGN_LETTER = r"(?<![^\W\d_]{2})[^\W\0-\x7f](?![^\W\d_])"


def is_comment(text: str) -> bool:
    """Whether text in braces is prose, which may speak of moves, and neither a move nor data."""
    is_data = re.search(r"""["']\s*:|[:=]\s*(?:\d+\s*,|[a-z]\d)""", text)
    return not is_data and (has_word(text) or not re.search(_SLIP, re.sub(_NO_DOT, "", text)))


def is_remark(rest: str, after_pairs: bool) -> bool:
    """Whether what follows the last move is a result or words, with no trace of another move."""
    if not all(map(is_comment, re.findall(COMMENT, rest))):
        return False
    words = re.sub(_NO_DOT, "word", re.sub(COMMENT, " ", rest))
    words, results = re.subn(_RESULT, " ", words)
    if re.search(_SLIP, words) or (after_pairs and re.search(r"\d\D{0,2}\d", words)):
        return False
    is_only_a_result = results and re.fullmatch(r"(?:[\s,;.()]|\d+\.)*", words)
    return bool(is_only_a_result or re.match(_START_OF_REMARK, words))


def is_move_like(text: str) -> bool:
    """Whether the text holds a move, or dots and no words, as a mistyped path does."""
    text = text[:_LONGEST_LOOK]
    return bool(re.search(_MOVE, text) or (re.search(_DOT, text) and not has_word(text)))


def has_word(text: str) -> bool:
    return bool(re.search(_WORD, text, re.IGNORECASE))


def hidden_cause(text: str, place: int) -> str | None:
    """Why a path cannot be read from `place` on, where that is not plain to see."""
    if "/" in text and is_like_diagram(text):
        return f"it looks like a diagram, which goes {WHERE_A_DIAGRAM_GOES}"
    if letter := re.search(_LONE_FOREIGN_LETTER, text[place:].partition(" ")[0]):
        name = unicodedata.name(letter[0], "a letter").capitalize()
        return f"'{letter[0]}' is {name}, and dots are named in Latin letters"
    return next((cause for sign, cause in _CAUSES.items() if re.search(sign, text)), None)
