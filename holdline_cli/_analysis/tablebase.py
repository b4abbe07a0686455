"""The rows of the commands that make, check and list tables and proofs."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from holdline_cli._analysis.query import ParsedPath
from holdline_cli._analysis.report import WHY_UNSETTLED, Cells, sheet_of, with_game
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._sheets.sheet import Sheet, format_named_by
from holdline_cli._solver.solver import Solver
from holdline_cli._store.places import home_folder, open_file, stored_table
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError, OptionError

if TYPE_CHECKING:
    from holdline_cli._solver.prove import Proved
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table

_SOLVED = ("size", "rules", "winner", "moves_left", "rows", "games", "table")
_STORED = ("size", "rules", "max_length", "winner", "moves_left", "rows", "bytes", "table", "error")
_VERIFIED = ("file", "kind", "size", "rules", "max_length", "path", "winner", "rows", "result")
_PROVED = ("path", "winner", "best_move", "nodes", "proof")


def check_whole_board(start: GameState, work: str, instead: str = "") -> None:
    if start.diagram:
        raise OptionError(f"{work} is for a whole board, and takes no diagram{instead}")


def solve(solver: Solver, target: Path | None, budget: Budget) -> Sheet:
    check_whole_board(solver.start, "a table", ". `outcome` and `moves` answer one without it")
    _check_is_no_sheet(target, "table")
    names = (*_SOLVED, *(["max_length"] if solver.variant.max_length else []), "grundy")
    return sheet_of(
        names, [_described(open_file(solver.locator.solve(target, budget)))], solver.variant
    )


def prove(
    solver: Solver, asked: ParsedPath, proof: Path | None, scheduler: str | None, budget: Budget
) -> Sheet:
    """The time counts from when the libraries are loaded."""
    _check_proof_fits(asked.position, proof)
    from holdline_cli._solver import prove as proof_making

    proved = proof_making.prove(solver, asked.position, proof, scheduler, budget.renewed())
    sheet = sheet_of(_proved_columns(budget), [_proved_cells(proved, asked.notation, proof)])
    return with_game(sheet, asked.position)


@contextlib.contextmanager
def prove_openings(
    solver: Solver, notation: str, proof: Path | None, scheduler: str | None, budget: Budget
) -> Iterator[Sheet]:
    """A row for each first line. The work is kept until the block has delivered them."""
    _check_proof_fits(solver.start, proof)
    from holdline_cli._solver import prove as proof_making

    with proof_making.prove_openings(solver, proof, scheduler, budget.renewed()) as (proved, error):
        written = None if error else proof
        rows: dict[GameState, Cells] = {
            position: {"path": position.path(notation), WHY_UNSETTLED: error}
            for position in solver.start.children()
        }
        rows |= {each.position: _proved_cells(each, notation, written) for each in proved}
        sheet = sheet_of(_proved_columns(budget), list(rows.values()))
        if error and not sheet.shortfall:
            unwritten = type(error)(f"every row is settled, but there is no proof, because {error}")
            sheet = sheet._replace(shortfall=unwritten)
        yield with_game(sheet, solver.start)


def _check_proof_fits(position: GameState, proof: Path | None) -> None:
    if proof:
        check_whole_board(position, "a proof file", ". Without -o, `prove` finds its winner")
    _check_is_no_sheet(proof, "proof")


def _check_is_no_sheet(output: Path | None, kind: str) -> None:
    """Elsewhere `-o` names the rows, so a slip here could replace a user's sheet."""
    if output and (format_named_by(output.name) not in (None, "parquet") or output == Path("-")):
        raise OptionError(
            f"-o names the {kind}, a Parquet file, so it cannot be {output}. "
            "For the rows, use --format and `> FILE`"
        )


def verify(solver: Solver, budget: Budget) -> Sheet:
    # As it is now, and not as it was first read.
    opened = open_file(solver.locator.file(budget).file.path)
    from holdline_cli._store.proof import Proof

    # Each check is imported alone, so that a proof's has nothing to do with the engine.
    if isinstance(opened, Proof):
        from holdline_cli._solver.verify_proof import check_proof

        check_proof(opened, solver.resources, budget)
    else:
        from holdline_cli._solver.verify_table import check_table

        check_table(opened, solver.resources, budget)
    passed = {"file": str(opened.file.path), "kind": opened.file.kind, "result": "ok"}
    return sheet_of(_VERIFIED, [_described(opened) | passed])


def tables(only: Variant | None) -> Sheet:
    rows: list[Cells] = []
    for path in sorted(home_folder().glob(stored_table(only).name if only else "*.parquet")):
        try:
            rows.append(_described(open_file(path)))
        except FileError as error:
            rows.append({"table": str(path), "error": str(error)})
    return sheet_of(_STORED, rows)


def _described(opened: "Table | Proof") -> Cells:
    """What a file says of itself. It is then closed."""
    from holdline_cli._store.proof import Proof

    variant, file = opened.variant, opened.file
    file.close()
    cells: Cells = {"size": variant.size, "rules": variant.rules, "max_length": variant.max_length}
    cells |= {"rows": file.rows, "bytes": file.size, "table": str(file.path)}
    if isinstance(opened, Proof):
        return cells | {"path": opened.claims[0].path, "winner": opened.claims[0].winner}
    summary = opened.summary
    return cells | summary._asdict() | {"winner": variant.winner_after(summary.moves_left)}


def _proved_columns(budget: Budget) -> tuple[str, ...]:
    return (*_PROVED, "moves_left") if budget.is_exact else _PROVED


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
