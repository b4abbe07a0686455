"""Where tables and proofs are kept, opening one, and what a new file may be written over."""

import contextlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from holdline_cli._game.variant import Variant
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.files import check_writable, is_parquet, reason

if TYPE_CHECKING:
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table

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


def saved_entries_file(variant: Variant) -> Path:
    """Where searches keep the results that took long."""
    return stored_table(variant).with_suffix(".notes")


def shipped_table(variant: Variant) -> Path:
    """Where the package has a table, which spares the first query a compile."""
    return Path(__file__).with_name(stored_table(variant).name)


def check_target(path: Path, kind: str) -> None:
    """Keep a slip of `-o` from replacing a file that took long to make.

    A table may give way to a table, a proof to a proof, and a sheet to rows.
    """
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


def open_file(path: Path) -> "Table | Proof":
    # These load Arrow, which is slow, and which the book and a search do without.
    from holdline_cli._store.container import Container
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table

    # A new format adds a reader. None is ever taken away.
    readers_of: dict[str, dict[int, Callable[[Container], Table | Proof]]] = {
        "table": {1: Table},
        "proof": {1: Proof, 2: Proof},
    }
    file = Container(path)
    try:
        if not (readers := readers_of.get(file.kind)):
            raise file.damaged("its metadata calls it neither a table nor a proof")
        if file.version > max(readers):
            raise file.too_new(max(readers))
        if file.version not in readers:
            raise file.damaged("its metadata has no known format version")
        file.check_metadata()
        with file.reading():
            return readers[file.version](file)
    except BaseException:
        file.close()
        raise
