"""What the user has settled about a file, so that the reader need not work it out."""

import codecs
from typing import NamedTuple

from holdline_cli._support.errors import OptionError
from holdline_cli._support.inputs import NO_DELIMITER
from holdline_cli._support.text import quoted

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "none": NO_DELIMITER}


class Choices(NamedTuple):
    column: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    move_per_row: bool = False
    game_column: str | None = None

    def checked(self) -> "Choices":
        """The same, with the encoding and the delimiter spelt in one way."""
        row = self.header_row
        if row is not None and (type(row) is not int or row < 0):
            raise OptionError(f"the header's row is a number from 1, or 0 for none, not {row!r}")
        if self.game_column is not None and not self.move_per_row:
            raise OptionError("--game-column goes with --move-per-row, which was not given")
        return self._replace(
            encoding=None if self.encoding is None else _encoding(str(self.encoding)),
            delimiter=None if self.delimiter is None else _delimiter(str(self.delimiter)),
        )


def _encoding(name: str) -> str:
    try:
        "a".encode(name)  # which also refuses a codec that is not for text
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise OptionError(f"{quoted(name)} is no encoding, such as utf-8 or cp1250") from None


def _delimiter(name: str) -> str:
    delimiter = _DELIMITER_NAMES.get(name.lower(), name)
    if len(delimiter) != 1 or delimiter in '"\r\n' or delimiter.isalnum():
        raise OptionError(
            f"the delimiter is a character such as ';', or tab, space or none, not {quoted(name)}"
        )
    return delimiter
