"""`export`: many positions with their answers. They are a random sample, or else a full listing."""

from collections.abc import Iterator

from holdline_cli._analysis.report import (
    EXPORTED,
    Cells,
    Report,
    cells_of,
    columns_of,
    with_game,
)
from holdline_cli._analysis.sample import Labelled, how_few_exist, labelled_sample
from holdline_cli._analysis.session import Session, chosen_seed, whole_number
from holdline_cli._game.notation import path_name
from holdline_cli._sheets.sheet import Row, Sheet
from holdline_cli._solver.answer import Wanted
from holdline_cli._support.errors import CancelledError, LimitError, OptionError


def export(
    session: Session,
    *,
    depth: int | None = None,
    classes: bool = False,
    moves_left: int | None = None,
    yes: bool = False,
    sample: int | None = None,
    seed: int | None = None,
) -> Report:
    """A sample, every sequence of up to `depth` moves, every class, or else every position."""
    session.refuse_diagram("`export`")
    if moves_left is not None and not classes:
        raise OptionError("--moves-left goes with --classes, which was not given")
    if seed is not None and sample is None:
        raise OptionError("--seed goes with --sample, which was not given")
    if classes + (depth is not None) + (sample is not None) > 1:
        raise OptionError("give only one of --depth, --classes and --sample")
    if sample is not None:
        return _sample(session, whole_number(sample, "the size of the sample"), seed)
    from holdline_cli._analysis import listing  # which loads the engine

    if classes:
        sheet = listing.every_class(session, moves_left, yes)
    elif depth is None:
        sheet = listing.every_position(session, yes)
    else:
        depth = min(whole_number(depth, "the depth"), session.start.variant.dot_count - 1)
        sheet = listing.every_sequence(session, depth, yes)
    return Report(with_game(sheet, session.start))


def _sample(session: Session, size: int, seed: int | None) -> Report:
    """The rows are a stream. After a limit or Ctrl-C, those that are ready are kept."""
    used_seed = chosen_seed(seed)
    columns = columns_of([*EXPORTED, "winning_moves"], session.start.variant)
    labelled = labelled_sample(session, used_seed, Wanted.LENGTH, size)

    def rows() -> Iterator[Row]:
        found = 0
        try:
            with session.budget.progress("labelling", size, "positions") as advance:
                while found < size and (each := next(labelled, None)):
                    cells = _cells(each, session.answer_notation)
                    yield [cells[column.name] for column in columns]
                    found += 1
                    advance(1)
        except (LimitError, CancelledError) as error:
            extent = f"the sample has only {found:,} of {size:,} positions"
            report.deferred_error = type(error)(f"{extent}, because {error}")
        if found < size and not report.deferred_error:
            few = how_few_exist(session, found, "in which the game is not over")
            report.warnings.append(f"{few}, and the sample has them all.")
        if found and seed is None:
            report.warnings.append(f"For the same sample again, add --seed {used_seed}.")

    sheet = with_game(Sheet(columns, rows()), session.start)
    report = Report(sheet, while_writing=session.cancelling_on_ctrl_c())
    return report


def _cells(labelled: Labelled, notation: str) -> Cells:
    position, answer, moves = labelled
    return cells_of(answer) | {
        "path": position.path(notation),
        "to_move": position.to_move,
        "best_move": next(iter(moves)).name(notation),
        "winning_moves": path_name(labelled.winning_moves, notation),
    }
