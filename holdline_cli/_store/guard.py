"""Keeping a slip of `-o` from replacing a user's sheet, or a file that took long to make."""

from pathlib import Path

from holdline_cli._support.errors import FileError, OptionError

SHEET_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".txt")


def check_replaceable(path: Path, by: str) -> None:
    """A table may give way to a table, a proof to a proof, and a sheet to rows."""
    if by != "rows" and (path.suffix.lower() in SHEET_ENDINGS or path == Path("-")):
        raise OptionError(
            f"-o names the {by}, a Parquet file, so it cannot be {path}. "
            "For the rows, use --format and `> FILE`"
        )
    try:
        if not path.is_file():
            return
        with path.open("rb") as stream:
            if stream.read(4) != b"PAR1":
                return
        from holdline_cli._store.container import Container

        kind = Container(path).kind
    except (OSError, FileError):
        return
    if kind != by:
        raise OptionError(f"-o would write over the {kind} {path}: delete it, or name another file")
