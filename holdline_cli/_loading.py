"""From a user's file to its games: its format gives cells, and the games are found among them."""

import re
from pathlib import Path

from holdline_cli._finding.choices import Choices
from holdline_cli._finding.documents import find_games
from holdline_cli._finding.evidence import is_attempt
from holdline_cli._finding.verdict import NoPathColumnError
from holdline_cli._formats.delimited import read_delimited
from holdline_cli._formats.input_file import SAVE_AS, InputFile, TextFile, open_input
from holdline_cli._formats.json_values import is_json, read_json
from holdline_cli._game.game_state import DEFAULT_SETTINGS
from holdline_cli._support.errors import FileError
from holdline_cli._support.inputs import InputSheet
from holdline_cli._support.listener import Listener

_BINARY_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet")


def read_sheet(source: str, choices: Choices, room: int, listener: Listener) -> InputSheet:
    """All of the file, or of standard input for "-". Its content tells its format."""
    with open_input(source, room) as file:
        # Workbooks and Parquet are imported late: their libraries take longer than most files.
        if file.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            from holdline_cli._formats.workbook import read_workbook

            return find_games(read_workbook(file, listener), choices, listener)
        if re.match(rb"PAR1(\x15|$)", file.head):
            return _read_parquet(file, choices, listener)
        return _read_text(file, Path(source).suffix.lower(), choices, listener)


def _read_parquet(file: InputFile, choices: Choices, listener: Listener) -> InputSheet:
    """One of our own tables names its game in its footer, and not in its rows."""
    from holdline_cli._formats.parquet import read_parquet
    from holdline_cli._store.container import facts_in

    document = read_parquet(file)
    facts = facts_in(document.footer)
    settings = {
        name: facts[name]
        for name, default in DEFAULT_SETTINGS.items()
        if name in facts and facts[name] != (default or "null")
    }
    return find_games(document, choices, listener).with_columns(settings)


def _read_text(file: InputFile, ending: str, choices: Choices, listener: Listener) -> InputSheet:
    text = TextFile(file, choices.encoding, listener)
    if is_json(text, ending):
        document = read_json(text, file.room)
    else:
        document = read_delimited(text, choices.delimiter, is_attempt)
    try:
        sheet = find_games(document, choices, listener)
    except NoPathColumnError:
        if ending in _BINARY_ENDINGS and choices.column is None:
            cause = f"is damaged, or is not the {ending} file that its name says"
            raise FileError(f"{file.name} {cause}: {SAVE_AS}") from None
        raise
    return sheet._replace(dialect=sheet.dialect._replace(encoding=text.encoding))
