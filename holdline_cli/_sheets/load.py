"""From a user's file to its games: its format gives cells, and the games are found among them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from holdline_cli._game.game_state import DEFAULT_SETTINGS
from holdline_cli._sheets.cells import unique_names
from holdline_cli._sheets.detect.evidence import holds_path, is_attempt, path_text
from holdline_cli._sheets.detect.layout_detection import NoPathColumnError, detect_layout
from holdline_cli._sheets.detect.move_logs import check_is_not_move_per_row, joined_moves
from holdline_cli._sheets.detect.nested import games_in_values
from holdline_cli._sheets.detect.own_output import flag_edited_output
from holdline_cli._sheets.formats.delimited import read_delimited
from holdline_cli._sheets.formats.input_file import (
    SAVE_AS,
    ZIP_SIGNATURES,
    InputFile,
    TextFile,
    open_input,
)
from holdline_cli._sheets.formats.json_values import is_json, read_json
from holdline_cli._sheets.inputs import (
    Document,
    GameRow,
    InputSheet,
    RawTable,
    ReadOptions,
    SheetRequest,
    empty_file,
    sample,
)
from holdline_cli._support.errors import FileError
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import listed, quoted

_BINARY_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet")


def load_games(request: SheetRequest, room: int, listener: Listener) -> InputSheet:
    """`room` is the bytes of memory that reading may take."""
    options = request.options.checked()
    if isinstance(request.source, str):
        return read_sheet(request.source, options, room, listener)
    if isinstance(request.source, Document):
        return find_games(request.source, options, listener)
    return _games_in_list(request.source, options, listener)


def read_sheet(source: str, options: ReadOptions, room: int, listener: Listener) -> InputSheet:
    """All of the file, or of standard input for "-". Its content tells its format."""
    with open_input(source, room) as file:
        # Workbooks and Parquet are imported late: their libraries take longer than most files.
        if file.head.startswith(ZIP_SIGNATURES):
            from holdline_cli._sheets.formats.xlsx_reader import read_workbook

            return find_games(read_workbook(file, listener), options, listener)
        if re.match(rb"PAR1(\x15|$)", file.head):
            return _read_parquet(file, options, listener)
        text = TextFile(file, options.encoding, listener)
        return _read_text(text, Path(source).suffix.lower(), options, listener)


def _read_parquet(file: InputFile, options: ReadOptions, listener: Listener) -> InputSheet:
    """Read a Parquet file. One of our own tables names its game in its footer."""
    from holdline_cli._sheets.formats.parquet import read_parquet
    from holdline_cli._store.container import facts_in

    document = read_parquet(file)
    facts = facts_in(document.footer)
    settings = {
        name: facts[name]
        for name, default in DEFAULT_SETTINGS.items()
        if name in facts and facts[name] != (default or "null")
    }
    return find_games(document, options, listener).with_columns(settings)


def _read_text(text: TextFile, ending: str, options: ReadOptions, listener: Listener) -> InputSheet:
    if is_json(text, ending):
        document = read_json(text)
    else:
        document = read_delimited(text, options.delimiter, is_attempt)
    try:
        sheet = find_games(document, options, listener)
    except NoPathColumnError:
        if ending in _BINARY_ENDINGS and options.column is None:
            cause = f"is damaged, or is not the {ending} file that its name says"
            raise FileError(f"{text.name} {cause}: {SAVE_AS}") from None
        raise
    return sheet._replace(dialect=sheet.dialect._replace(encoding=text.encoding))


def find_games(document: Document, options: ReadOptions, listener: Listener) -> InputSheet:
    if document.values is not None:
        sheet = games_in_values(document.values, document.name, options, listener)
    elif all(table.worksheet for table in document.tables):
        sheet = _games_in_worksheets(document, options, listener)
    else:
        sheet = detect_layout(document.tables, options, listener).sheet(listener)
    sheet = sheet._replace(losses=[*document.losses, *sheet.losses])
    return _checked(sheet, document.name, options, listener)


def _games_in_list(paths: Sequence[Any], options: ReadOptions, listener: Listener) -> InputSheet:
    """Each item of a list is a path, even None."""
    games = [GameRow([path], path_text(path)) for path in paths]
    sheet = InputSheet(["path"], games.__iter__, len(games), 0, (0,))
    return _checked(sheet, "the list", options, listener)


def _checked(sheet: InputSheet, name: str, options: ReadOptions, listener: Listener) -> InputSheet:
    """Make sure that each row is one whole game, and not a move or our own output gone stale."""
    if options.move_per_row:
        return joined_moves(sheet, options, name, listener)
    check_is_not_move_per_row(sheet, options, name, listener)
    return flag_edited_output(sheet, options)


def _games_in_worksheets(
    document: Document, options: ReadOptions, listener: Listener
) -> InputSheet:
    tables = {table.worksheet: table for table in document.tables if next(table.rows(), None)}
    with_paths = {title for title, table in tables.items() if _has_paths(table)}
    found = {}
    heard = {title: Listener() for title in tables}
    refusals: list[Exception] = []
    for title, table in tables.items():
        try:
            found[title] = detect_layout([table], options, heard[title]).sheet(heard[title])
        except NoPathColumnError as refusal:
            refusals.insert(0 if title in with_paths else len(refusals), refusal)
    if not found:
        raise refusals[0] if refusals else empty_file(document.name)
    # A worksheet whose paths are all mistyped still counts, if it is laid out like the others.
    layouts = {_columns_of(found[title]) for title in with_paths & set(found) or found}
    chosen = {title: sheet for title, sheet in found.items() if _columns_of(sheet) in layouts}
    if len(layouts) > 1:
        raise FileError(
            f"{document.name} has paths on worksheets {listed(list(map(quoted, chosen)))}, whose "
            "columns differ: save each as a file of its own"
        )
    for title, table in tables.items():
        left_out = [f"Found no column of paths in {table.name}, so left that out."]
        for message in heard[title].messages if title in chosen else left_out:
            listener.say_once(message)
    losses = [f"worksheet {quoted(title)}" for title in tables if title not in chosen]
    losses += sorted({loss for sheet in chosen.values() for loss in sheet.losses})
    captions = [caption for sheet in chosen.values() for caption in sheet.captions]
    sheet = _joined(chosen) if len(chosen) > 1 else chosen.popitem()[1]
    return sheet._replace(losses=losses, captions=captions)


def _has_paths(table: RawTable) -> bool:
    return any(holds_path(cell) for _, row in sample(table.rows()) for cell in row)


def _by_name(sheet: InputSheet) -> list[int]:
    return sorted(range(len(sheet.names)), key=lambda index: sheet.names[index].casefold())


def _columns_of(sheet: InputSheet) -> tuple[tuple[str, bool], ...]:
    """Each column's name and whether it holds the paths, sorted by name."""
    return tuple((sheet.names[i].casefold(), i in sheet.path_columns) for i in _by_name(sheet))


def _joined(found: dict[str, InputSheet]) -> InputSheet:
    """The games of several worksheets, with a column that says which each came from."""
    first, *_ = sheets = found.values()

    def games() -> Iterator[GameRow]:
        for title, each in found.items():
            order = [own for _, own in sorted(zip(_by_name(first), _by_name(each), strict=True))]
            for cells, path, problem in each.games():
                yield GameRow([*(cells[index] for index in order), title], path, problem)

    names = unique_names([*first.names, "worksheet"])
    sizes = sum(each.length for each in sheets), max(each.longest_row for each in sheets)
    return InputSheet(names, games, *sizes, first.path_columns, has_worksheets=True)
