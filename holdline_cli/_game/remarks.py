"""Telling a remark from a mistyped move. Passing over one of those would give a wrong answer."""

import re

from holdline_cli._game.notation import DOT_NAME

COMMENT = r"\{[^{}]*\}"
DASH = r"[-‐-―−]+>?|=?>|[→⇒➔➜➝⟶]"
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
