"""One row about a file: what a solve gave, what is stored, what passed its checks."""

from holdline_cli._analysis.questions import Answer, sheet_of
from holdline_cli._analysis.source import Source
from holdline_cli._game.notation import winner
from holdline_cli._game.rules import mover_wins
from holdline_cli._support.errors import FileError
from holdline_cli._support.sheet import Sheet
from holdline_cli._table.container import Container
from holdline_cli._table.home import home_folder
from holdline_cli._table.proof import Proof
from holdline_cli._table.table import Table

_SOLVED = ("size", "rules", "winner", "moves_left", "rows", "games", "table")


def solution(file: Container) -> Sheet:
    names = (*_SOLVED, *(["max_length"] if file.variant.limit else []), "grundy")
    return sheet_of(names, [_facts(file)], file.variant)


def stored_tables() -> Sheet:
    answers: list[Answer] = []
    for path in sorted(home_folder().glob("*.parquet")):
        try:
            answers.append(_facts(Container(path)))
        except FileError as error:
            answers.append({"table": str(path), "error": str(error)})
    names = ("size", "rules", "max_length", "winner", "moves_left", "rows", "bytes", "table")
    return sheet_of((*names, "error"), answers)


def verified(source: Source) -> Sheet:
    """Check a table or a proof for damage and for logic. A fault is raised as an error."""
    file = source.file
    if file.kind == "proof":
        from holdline_cli._analysis.verify_proof import verify_proof

        verify_proof(Proof(file))
    else:
        from holdline_cli._analysis.verify_table import verify_table

        verify_table(Table(file), source.threads, source.memory)
    names = ("file", "kind", "size", "rules", "max_length", "path", "winner", "rows", "result")
    facts = _facts(file) | {"file": str(file.path), "kind": file.kind, "result": "ok"}
    return sheet_of(names, [facts])


def _facts(file: Container) -> Answer:
    variant = file.variant
    facts: Answer = {"size": variant.size, "rules": variant.rules, "max_length": variant.limit}
    facts |= {"rows": file.rows, "bytes": file.path.stat().st_size, "table": str(file.path)}
    if file.kind == "proof":
        claim = Proof(file).claims[0]
        return facts | {"path": claim.path, "winner": claim.winner}
    summary = Table(file).summary
    who = winner(0, mover_wins(summary.moves_left, variant.misere))
    return facts | summary._asdict() | {"winner": who}
