"""The board as text. Colour only repeats what the characters say."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Dot, Move, column_name, describe_ends, row_name
from holdline_cli._render.phrases import Hints, hint_key, hint_mark, state_of, suggestion
from holdline_cli._solver.answer import Answer
from holdline_cli._support.batches import batches

_ACROSS, _DOWN = 4, 2  # characters from one dot to the next
_COLOURS = ("bright_blue", "yellow")
_HINTS_PER_LINE = 5


class _Glyphs(NamedTuple):
    free: str
    used: str
    end: str
    missing: str
    level: str
    upright: str
    falling: str
    rising: str


_UNICODE, _ASCII = _Glyphs(*"·●◎×─│╲╱"), _Glyphs(*".o@x-|\\/")
_SUGGESTED = "*"


class Style(NamedTuple):
    notation: str = "a1"
    unicode: bool = False
    colour: bool = False


class BoardView(NamedTuple):
    """A board with any hints, to print or to draw. Only drawing loads Matplotlib."""

    position: GameState
    notation: str
    hints: Hints

    def text(self, style: Style) -> str:
        board = draw_board(self.position, style)
        return board + _list_hints(*self) if self.hints else board

    def save(self, file: Path) -> None:
        from holdline_cli._render import canvas, charts

        canvas.save(partial(charts.board_picture, *self), file)

    def png(self) -> bytes:
        from holdline_cli._render import canvas, charts

        return canvas.as_png(partial(charts.board_picture, *self))


def can_show_unicode(encoding: str | None) -> bool:
    try:
        "".join(_UNICODE).encode(encoding or "ascii")
    except (UnicodeEncodeError, LookupError):
        return False
    return True


def draw_board(position: GameState, style: Style, best: tuple[Answer, Move] | None = None) -> str:
    """The board with its coordinates and a line that explains it, ending in a newline.

    `best` is the position's answer and the move to mark.
    """
    glyphs = _UNICODE if style.unicode else _ASCII
    variant = position.variant
    marks = {_place(dot): glyphs.free for dot in variant.dots}
    marks |= {_place(dot): glyphs.missing for dot in position.starting_board.holes}
    for line in position.starting_board.lines:
        marks |= _line_marks(line, glyphs)
    for played, move in enumerate(position.moves):
        for place, glyph in _line_marks(move, glyphs).items():
            marks[place] = click.style(glyph, fg=_COLOURS[played % 2]) if style.colour else glyph
    if best:
        marks |= {_place(dot): _SUGGESTED for dot in best[1].dots}
    for end in position.ends:
        marks[_place(end)] = click.style(glyphs.end, bold=True) if style.colour else glyphs.end
    heads = [column_name(column, style.notation) for column in range(variant.width)]
    margin = len(row_name(variant.height - 1, style.notation))
    lines = [" " * (margin + 2) + "".join(head.ljust(_ACROSS) for head in heads)]
    for y in range(_DOWN * (variant.height - 1) + 1):
        label = " " if y % _DOWN else row_name(y // _DOWN, style.notation)
        row = (marks.get((x, y), " ") for x in range(_ACROSS * (variant.width - 1) + 1))
        lines.append(f"{label:>{margin}}  {''.join(row)}")
    lines += ["", _caption(position, style, glyphs, best)]
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _list_hints(position: GameState, notation: str, hints: Hints) -> str:
    cells = [f"{move.name(notation)} {hint_mark(position, hints[move]):<3}" for move in hints]
    lines = ["   ".join(row).rstrip() for row in batches(cells, _HINTS_PER_LINE)]
    return "\n".join(["", *lines, hint_key(hints), ""])


def _place(dot: Dot) -> tuple[int, int]:
    return _ACROSS * dot.column, _DOWN * dot.row


def _line_marks(move: Move, glyphs: _Glyphs) -> dict[tuple[int, int], str]:
    (left, top), (right, bottom) = sorted(map(_place, move))
    if top == bottom:
        marks = {(x, top): glyphs.level for x in range(left, right)}
    elif left == right:
        marks = {(left, y): glyphs.upright for y in range(top, bottom)}
    else:
        step, glyph = (1, glyphs.falling) if bottom > top else (-1, glyphs.rising)
        rows = range(top, bottom, step)
        marks = {(left + gone * _ACROSS // _DOWN, y): glyph for gone, y in enumerate(rows)}
    return marks | {_place(dot): glyphs.used for dot in move.dots}


def _caption(
    position: GameState, style: Style, glyphs: _Glyphs, best: tuple[Answer, Move] | None
) -> str:
    parts = [state_of(position)]
    if ends := position.ends:
        parts.append(f"{describe_ends(ends, style.notation, f' ({glyphs.end})').capitalize()}.")
    if position.starting_board.holes:
        parts.append(f"A missing dot is {glyphs.missing}.")
    if best:
        answer, move = best
        parts.append(suggestion(position, answer, move.name(style.notation), _SUGGESTED))
    return " ".join(parts)
