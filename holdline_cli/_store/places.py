"""Where tables are kept, and what a new file may be written over."""

import contextlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path

from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.files import check_writable, is_parquet, reason
from holdline_cli._support.tabular import format_named_by

_removals: list[Callable[[], object]] = []


def home_folder() -> Path:
    if chosen := os.environ.get("HOLDLINE_HOME"):
        return Path(os.path.expanduser(chosen))  # noqa: PTH111  (Path would raise for an unknown user)
    import platformdirs

    return platformdirs.user_data_path("holdline", appauthor=False)


def make_home_folder() -> None:
    try:
        home_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(
            f"cannot make the folder {home_folder()}: {reason(error)}. "
            "Set HOLDLINE_HOME to a folder that you can write to"
        ) from error


def stored_table(variant: Variant) -> Path:
    """Where queries find a table from any folder."""
    limit = f"-max{variant.max_length}" if variant.max_length else ""
    return home_folder() / f"{variant.size}-{variant.rules}{limit}.parquet"


def temporary_table(variant: Variant, owner: object) -> Path:
    """A place for a table that cannot be stored. It lasts as long as `owner`."""
    folder = tempfile.mkdtemp(prefix="holdline-")
    _removals.append(weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True))
    return Path(folder, stored_table(variant).name)


def remove_temporary_tables() -> None:
    """For a process that is to end without Python's own tidying."""
    for remove in _removals:
        remove()


def search_notes(variant: Variant) -> Path:
    """Where searches keep the results that took long."""
    return stored_table(variant).with_suffix(".notes")


def shipped_table(variant: Variant) -> Path:
    """Where the package has a table, which spares the first query a compile."""
    return Path(__file__).with_name(stored_table(variant).name)


def check_target(path: Path, kind: str) -> None:
    """Keep a slip of `-o` from replacing a user's sheet, or a file that took long to make.

    A table may give way to a table, a proof to a proof, and a sheet to rows.
    """
    if kind != "rows" and (
        format_named_by(path.name) not in (None, "parquet") or path == Path("-")
    ):
        raise OptionError(
            f"-o names the {kind}, a Parquet file, so it cannot be {path}. "
            "For the rows, use --format and `> FILE`"
        )
    check_writable(path)
    if (found := _kind_of(path)) in {"table", "proof"} - {kind}:
        raise OptionError(
            f"-o would write over the {found} {path}: delete it, or name another file"
        )


def _kind_of(path: Path) -> str | None:
    with contextlib.suppress(OSError, FileError):
        if path.is_file() and is_parquet(path):
            from holdline_cli._store.container import Container

            with contextlib.closing(Container(path)) as file:
                return file.kind
    return None
