"""One row about a file: what a solve gave, and what is stored."""

from holdline_cli._analysis.questions import Answer, sheet_of
from holdline_cli._game.bitboard.rules import mover_wins
from holdline_cli._game.notation import winner
from holdline_cli._game.variant import Variant
from holdline_cli._store.container import Container
from holdline_cli._store.home import home_folder, stored_table
from holdline_cli._store.proof import Proof
from holdline_cli._store.table import Table
from holdline_cli._support.errors import FileError
from holdline_cli._support.sheet import Sheet

_SOLVED = ("size", "rules", "winner", "moves_left", "rows", "games", "table")


def solution(file: Container) -> Sheet:
    names = (*_SOLVED, *(["max_length"] if file.variant.limit else []), "grundy")
    return sheet_of(names, [facts_of(file)], file.variant)


def stored_tables(only: Variant | None) -> Sheet:
    answers: list[Answer] = []
    for path in sorted(home_folder().glob(stored_table(only).name if only else "*.parquet")):
        try:
            answers.append(facts_of(Container(path)))
        except FileError as error:
            answers.append({"table": str(path), "error": str(error)})
    names = ("size", "rules", "max_length", "winner", "moves_left", "rows", "bytes", "table")
    return sheet_of((*names, "error"), answers)


def facts_of(file: Container) -> Answer:
    variant = file.variant
    facts: Answer = {"size": variant.size, "rules": variant.rules, "max_length": variant.limit}
    facts |= {"rows": file.rows, "bytes": file.path.stat().st_size, "table": str(file.path)}
    if file.kind == "proof":
        claim = Proof(file).claims[0]
        return facts | {"path": claim.path, "winner": claim.winner}
    summary = Table(file).summary
    who = winner(0, mover_wins(summary.moves_left, variant.misere))
    return facts | summary._asdict() | {"winner": who}
