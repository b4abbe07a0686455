"""`solve`, `prove`, `verify` and `tables`: making, checking and listing tables and proofs."""

import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from holdline_cli._analysis.report import WHY_UNSETTLED, Cells, Report, columns_of, report_of
from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._sheets.sheet import format_named_by
from holdline_cli._solver.answer import Wanted
from holdline_cli._store.places import home_folder, open_file, stored_table
from holdline_cli._support.errors import FileError, OptionError

if TYPE_CHECKING:
    from holdline_cli._solver.prove import Proved, Prover
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table

_SOLVED = ("size", "rules", "winner", "moves_left", "rows", "games", "table")
_STORED = ("size", "rules", "max_length", "winner", "moves_left", "rows", "bytes", "table", "error")
_VERIFIED = ("file", "kind", "size", "rules", "max_length", "path", "winner", "rows", "result")
_PROVED = ("path", "winner", "best_move", "nodes", "proof")


def solve(session: Session, output: Path | None = None) -> Report:
    session.refuse_diagram("a table", ". `outcome` and `moves` answer one without it")
    _check_is_no_sheet(output, "table")
    table = cast("Table", open_file(session.solver.solve(output, session.budget)))
    names = (*_SOLVED, *(["max_length"] if table.variant.max_length else []), "grundy")
    report = report_of(columns_of(names, table.variant), [_described(table)])
    report.warnings += _about_the_rows(table, output)
    return report


def _about_the_rows(table: "Table", output: Path | None) -> list[str]:
    """People open a table and look for their own path, which is seldom there."""
    named_by = (
        "one of their paths" if table.is_readable else "a key, as it is too large to hold paths"
    )
    game = f"--table {shlex.quote(str(output))}" if output else table.variant.options
    return [
        f"The table has one row for each class of positions that play alike, named by {named_by}.",
        f"`holdline export {game} --depth 3 -o paths.parquet` writes a row for each position up "
        "to move 3, under its own path.",
    ]


def prove(
    session: Session,
    parsed: ParsedPath,
    *,
    output: Path | None = None,
    scheduler: str | None = None,
) -> Report:
    prover = _prover(session, output, scheduler)
    with session.cancelling_on_ctrl_c():
        # The budget is renewed so that its time counts from when the libraries are loaded.
        proved = prover.prove(parsed.position, session.budget.renewed(), session.wanted)
    row = _proved_cells(proved, parsed.notation, output)
    return report_of(_proved_columns(session), [row], parsed.position)


def prove_openings(
    session: Session, *, output: Path | None = None, scheduler: str | None = None
) -> Report:
    """A row for each first line. Until they are all written, a later call can resume the work."""
    start = session.start
    notation = session.answer_notation
    prover = _prover(session, output, scheduler)
    with session.cancelling_on_ctrl_c():
        proved, error = prover.prove_openings(start, session.budget.renewed(), session.wanted)
    rows: dict[GameState, Cells] = {
        position: {"path": position.path(notation), WHY_UNSETTLED: error}
        for position in start.children()
    }
    written = None if error else output
    rows |= {each.position: _proved_cells(each, notation, written) for each in proved}
    report = report_of(_proved_columns(session), list(rows.values()), start)
    if error and not report.deferred_error:
        cause = f"every row is settled, but there is no proof, because {error}"
        report.deferred_error = type(error)(cause)
    if not report.deferred_error:
        report.after_writing.append(partial(prover.forget_openings, start))
    return report


def verify(session: Session) -> Report:
    session.refuse_diagram("`verify`")
    checked = session.solver.verify(session.budget)
    passed = {"file": str(checked.parquet.path), "kind": checked.parquet.kind, "result": "ok"}
    return report_of(_VERIFIED, [_described(checked) | passed])


def tables(session: Session) -> Report:
    """Every stored table, or only that of the session's game if the user chose one."""
    pattern = stored_table(session.start.variant).name if session.chosen_settings else "*.parquet"
    rows: list[Cells] = []
    for path in sorted(home_folder().glob(pattern)):
        try:
            rows.append(_described(open_file(path)))
        except FileError as error:
            rows.append({"table": str(path), "error": str(error)})
    return report_of(_STORED, rows)


def _prover(session: Session, proof: Path | None, scheduler: str | None) -> "Prover":
    if proof:
        session.refuse_diagram("a proof file", ". Without -o, `prove` finds its winner")
    _check_is_no_sheet(proof, "proof")
    return session.solver.prover(proof, scheduler)


def _check_is_no_sheet(output: Path | None, kind: str) -> None:
    """Elsewhere `-o` names the rows, so a slip here could replace a user's sheet."""
    if output and (format_named_by(output.name) not in (None, "parquet") or output == Path("-")):
        raise OptionError(
            f"-o names the {kind}, a Parquet file, so it cannot be {output}. "
            "For the rows, use --format and `> FILE`"
        )


def _described(opened: "Table | Proof") -> Cells:
    """The cells that describe a table or a proof. The file is then closed."""
    from holdline_cli._store.proof import Proof

    variant = opened.variant
    file = opened.parquet
    file.close()
    cells: Cells = {"size": variant.size, "rules": variant.rules, "max_length": variant.max_length}
    cells |= {"rows": file.rows, "bytes": file.size, "table": str(file.path)}
    if isinstance(opened, Proof):
        return cells | {"path": opened.claims[0].path, "winner": opened.claims[0].winner}
    summary = opened.summary
    return cells | summary._asdict() | {"winner": variant.winner_after(summary.moves_left)}


def _proved_columns(session: Session) -> tuple[str, ...]:
    return (*_PROVED, "moves_left") if session.wanted is Wanted.LENGTH else _PROVED


def _proved_cells(proved: "Proved", notation: str, proof: Path | None) -> Cells:
    return {
        "path": proved.position.path(notation),
        "winner": proved.winner,
        "best_move": proved.best_move and proved.best_move.name(notation),
        "nodes": proved.nodes,
        "proof": str(proof) if proof else None,
        "moves_left": proved.moves_left,
        WHY_UNSETTLED: proved.why_unsettled,
    }
