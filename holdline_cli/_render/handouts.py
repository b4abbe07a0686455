"""Pages to print, in black and white: a playbook, and puzzles with their answers."""

import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from matplotlib.axes import Axes

from holdline_cli._game.notation import Move
from holdline_cli._render.canvas import (
    PAGE_HEIGHT,
    PAGE_MARGIN,
    PAGE_WIDTH,
    Page,
    with_page_numbers,
)
from holdline_cli._render.phrases import goal_of, playbook_title
from holdline_cli._render.printed_board import PrintedBoard, print_board
from holdline_cli._solver.playbook import Playbook
from holdline_cli._solver.puzzles import Puzzle
from holdline_cli._support.tabular import batches
from holdline_cli._support.text import counted

_HEADING = 0.95  # in inches
_LETTERS_PER_LINE = 105


def playbook_pages(book: Playbook, notation: str) -> list[Page]:
    variant, numbers, boards = book.start.variant, dict[tuple[Move, ...], int](), []
    for number, (position, move, _) in enumerate(book.steps(), 1):
        numbers[(*position.moves, move)] = number
        is_reply, title = position != book.start, f"{number}."
        if is_reply:
            after = (
                f"After {earlier}, if" if (earlier := numbers.get(position.moves[:-1])) else "If"
            )
            title += f" {after} {position.moves[-1].name(notation)},"
        caption = f"{'play' if is_reply else 'Play'} {move.name(notation)}."
        boards.append(PrintedBoard(position, title, caption, move, is_reply))
    key = (
        f"{goal_of(variant)} The dashed line is your opponent’s, and the arrow is your answer.\n"
        + ("A line that has no board here ends the game, and you win." if variant.misere else "")
    )
    across = 4 if max(variant.width, variant.height) <= 6 and notation == "a1" else 3
    heading = f"{variant.title}: {playbook_title(book)}"
    return with_page_numbers(list(_pages(heading, key, boards, across, across + 1, notation)))


def puzzle_pages(puzzles: Sequence[Puzzle], options: str, notation: str) -> list[Page]:
    if not puzzles:
        return []
    variant, questions, answers = puzzles[0].position.variant, [], []
    for number, (position, solution, moves_left, choices) in enumerate(puzzles, 1):
        title = f"{number}. Only one of your {choices} moves wins."
        length = f"With best play, the game ends in {counted(moves_left, 'move')}."
        questions.append(PrintedBoard(position, title, length))
        answers.append(PrintedBoard(position, f"{number}. {solution.name(notation)}", "", solution))
    limit = f" of up to {counted(variant.max_length, 'step')}" if variant.max_length else ""
    or_holes = ", or a missing dot (×)" * bool(puzzles[0].position.starting_board.holes)
    rules = (
        f"It is your turn. Draw a straight line{limit} from a ringed end: level, upright or at "
        f"45°.\nNever touch or cross the path{or_holes}. {goal_of(variant)}"
    )
    name = f"Hold That Line, {variant.title}"
    recipe = textwrap.fill(
        f"Made by: holdline puzzles {options}",
        _LETTERS_PER_LINE,
        max_lines=2,
        break_on_hyphens=False,
    )
    key = f"The arrow is the only move that wins.\n{recipe}"
    pages = chain(
        _pages(f"{name}: puzzles", rules, questions, 2, 3, notation),
        _pages(f"{name}: answers", key, answers, 3, 4, notation),
    )
    return with_page_numbers(list(pages))


def _pages(
    heading: str, key: str, boards: Sequence[PrintedBoard], across: int, down: int, notation: str
) -> Iterator[Page]:
    width = (PAGE_WIDTH - 2 * PAGE_MARGIN) / across
    height = (PAGE_HEIGHT - 2 * PAGE_MARGIN - _HEADING) / down

    def draw(own: list[PrintedBoard], axes: Axes) -> None:
        axes.text(PAGE_MARGIN, PAGE_MARGIN, heading, size=13, weight="bold", va="top")
        axes.text(PAGE_MARGIN, PAGE_MARGIN + 0.32, key, size=9.5, va="top", linespacing=1.5)
        for place, board in enumerate(own):
            row, column = divmod(place, across)
            corner = (PAGE_MARGIN + column * width, PAGE_MARGIN + _HEADING + row * height)
            print_board(axes, board, corner, (width, height), notation)

    return (partial(draw, own) for own in batches(boards, across * down))
