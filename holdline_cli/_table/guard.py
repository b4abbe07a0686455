"""Keeping a slip of `-o` from replacing a table or a proof that took long to make."""

from pathlib import Path

from holdline_cli._support.errors import FileError, OptionError


def check_replaceable(path: Path, by: str) -> None:
    """A table may give way to a table, a proof to a proof, and any other file to anything."""
    try:
        if not path.is_file():
            return
        with path.open("rb") as stream:
            if stream.read(4) != b"PAR1":
                return
        from holdline_cli._table.container import Container

        kind = Container(path).kind
    except (OSError, FileError):
        return
    if kind != by:
        raise OptionError(f"-o would write over the {kind} {path}: delete it, or name another file")
