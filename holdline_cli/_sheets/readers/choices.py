"""What the user has settled about a file, so that the reader need not work it out."""

import codecs
from typing import NamedTuple

from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import quoted

# Text has no such character, so splitting at it leaves each line whole.
NO_DELIMITER = "\0"

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "none": NO_DELIMITER}


class Choices(NamedTuple):
    column: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    move_per_row: bool = False
    game_column: str | None = None
    replaced_by: str | None = None  # the format of the answers, if they take the file's place

    def made(self) -> list[str]:
        """The options that were given, by their names on the command line."""
        given = [
            name
            for name, value in self._asdict().items()
            if value is not None and value is not False
        ]
        return list(map(option_for, given))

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


def option_for(name: str) -> str:
    """The command line's spelling of a keyword or a column."""
    return f"--{name.replace('_', '-')}"


def _encoding(name: str) -> str:
    try:
        "a".encode(name)  # which also refuses a codec that is not for text
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise OptionError(
            f"{quoted(name)} is no encoding: name one such as utf-8, cp1250 or shift_jis"
        ) from None


def _delimiter(name: str) -> str:
    delimiter = _DELIMITER_NAMES.get(name.lower(), name)
    if len(delimiter) != 1 or delimiter in '"\r\n' or delimiter.isalnum():
        raise OptionError(
            f"the delimiter is a character such as ';', or tab, space or none, not {quoted(name)}"
        )
    return delimiter
