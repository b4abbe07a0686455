"""`score`: how often a program keeps a win, in positions where it could go wrong."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from holdline_cli._analysis.bots import SECONDS_TO_MOVE, Trials, Word
from holdline_cli._analysis.report import Cells, Report, report_of
from holdline_cli._analysis.sample import Labelled, how_few_exist, labelled_sample
from holdline_cli._analysis.session import Session, chosen_seed, whole_number
from holdline_cli._game.notation import path_name
from holdline_cli._solver.answer import Wanted
from holdline_cli._support.errors import IllegalMoveError, ProgramError
from holdline_cli._support.text import counted

if TYPE_CHECKING:
    from holdline_cli._analysis.program import Program

POSITIONS = 500
SEED = 0  # fixed, so that two programs sit the same test

_COLUMNS = ("path", "moves_left", "choices", "winning_moves", "move", "result", "error")
_OUTLINE = "{:>10}  {:>9}  {:>6}  {:>8}  {:>9}"


def score(
    session: Session,
    command: Word | Sequence[Word],
    *,
    positions: int = POSITIONS,
    seed: int = SEED,
    summary: bool = False,
    move_time: float = SECONDS_TO_MOVE,
) -> Report:
    """A row for each position, or one for all. After Ctrl-C, those that were answered count."""
    from holdline_cli._analysis.program import Program  # which is slow to load

    session.refuse_diagram("`score`")
    positions = whole_number(positions, "the number of positions")
    seed = chosen_seed(seed)
    with Program(command, move_time, session.answer_notation, session.budget) as program:
        test = _test(session, positions, seed)
        trials = Trials.run(session, "position", len(test), lambda at: _row(program, test[at]))
    marks = [_Mark.of(*each) for each in zip(test, trials.rows, strict=False)]
    total = _Total.of(marks)
    if summary:
        report = report_of(_Total._fields, [total._asdict()], session.start)
    else:
        report = report_of(_COLUMNS, trials.rows, session.start)
        report.sheet = report.sheet._replace(outline=list(_outline(marks)))
    if len(test) < positions:
        few = how_few_exist(session, len(test), "in which the player to move wins but can go wrong")
        report.warnings.append(f"{few}.")
    result = f"The program kept {total.kept:,} of {counted(total.positions, 'win')}"
    odds = f": {total.accuracy:.1%}, where chance would keep {total.by_chance:.1%}" if marks else ""
    trials.conclude(report, f"{result}{odds}.")
    return report


def _test(session: Session, positions: int, seed: int) -> list[Labelled]:
    """The first positions of a seed's sample that have both winning and losing moves."""
    test: list[Labelled] = []
    sample = labelled_sample(session, seed, Wanted.WINNER, positions)
    with session.budget.progress("labelling", positions, "positions") as advance:
        while len(test) < positions and (labelled := next(sample, None)):
            if 0 < len(labelled.winning_moves) < len(labelled.moves):
                test.append(labelled)
                advance(1)
    return test


def _row(program: "Program", labelled: Labelled) -> Cells:
    position, answer, moves = labelled
    row: Cells = {
        "path": position.path(program.notation),
        "moves_left": answer.moves_left,
        "choices": len(moves),
        "winning_moves": path_name(labelled.winning_moves, program.notation),
    }
    try:
        move = program.move(position).moves[-1]
    except (ProgramError, IllegalMoveError) as error:
        return row | {"result": "loss", "error": str(error)}
    result = "win" if move in labelled.winning_moves else "loss"
    return row | {"move": move.name(program.notation), "result": result, "error": None}


class _Mark(NamedTuple):
    moves_left: int
    is_kept: bool
    chance: float  # that a random move keeps the win

    @classmethod
    def of(cls, labelled: Labelled, row: Cells) -> "_Mark":
        assert labelled.answer.moves_left
        chance = len(labelled.winning_moves) / len(labelled.moves)
        return cls(labelled.answer.moves_left, row["result"] == "win", chance)


class _Total(NamedTuple):
    """Its fields are the columns of `--summary`."""

    positions: int = 0
    kept: int = 0
    accuracy: float | None = None
    by_chance: float | None = None

    @classmethod
    def of(cls, marks: Sequence[_Mark]) -> "_Total":
        if not marks:
            return cls()
        kept = sum(mark.is_kept for mark in marks)
        by_chance = sum(mark.chance for mark in marks) / len(marks)
        return cls(len(marks), kept, round(kept / len(marks), 6), round(by_chance, 6))


def _outline(marks: Sequence[_Mark]) -> Iterator[str]:
    """For a person: the accuracy by `moves_left`, in place of hundreds of rows."""
    if not marks:
        return
    yield _OUTLINE.format("moves_left", *_Total._fields)
    for moves_left, own in groupby(sorted(marks), lambda mark: mark.moves_left):
        positions, kept, *shares = _Total.of(list(own))
        yield _OUTLINE.format(moves_left, positions, kept, *(f"{share:.0%}" for share in shares))
    yield "For a row about each position, add -o FILE.csv."
