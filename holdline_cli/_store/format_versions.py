"""Opening a table or a proof of any released format version."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from holdline_cli._store.proof import Proof
    from holdline_cli._store.table import Table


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
