"""Checking a file for damage and for logic. A fault is raised as an error."""

from holdline_cli._analysis.inventory import facts_of
from holdline_cli._analysis.questions import sheet_of
from holdline_cli._analysis.source import Source
from holdline_cli._store.container import Container
from holdline_cli._store.proof import Proof
from holdline_cli._store.table import Table
from holdline_cli._support.sheet import Sheet

_NAMES = ("file", "kind", "size", "rules", "max_length", "path", "winner", "rows", "result")


def verify(source: Source) -> Sheet:
    file = Container(source.file.path)  # as it is now, not as it was first read
    # Each check is imported alone, so that a proof's has nothing to do with the engine.
    if file.kind == "proof":
        from holdline_cli._analysis.verify_proof import verify_proof

        verify_proof(Proof(file), source.memory)
    else:
        from holdline_cli._analysis.verify_table import verify_table

        verify_table(Table(file), source.threads, source.memory)
    passed = {"file": str(file.path), "kind": file.kind, "result": "ok"}
    return sheet_of(_NAMES, [facts_of(file) | passed])
