"""The games of a document, whichever way it holds them."""

from collections.abc import Iterator, Sequence
from typing import Any

from holdline_cli._finding.choices import Choices
from holdline_cli._finding.evidence import holds_path
from holdline_cli._finding.logs import check_is_no_log, joined_moves
from holdline_cli._finding.nested import games_in_values
from holdline_cli._finding.own_output import checked_against_its_source
from holdline_cli._finding.verdict import NoPathColumnError, choose
from holdline_cli._game.structures import path_text
from holdline_cli._support.column_names import unique_names
from holdline_cli._support.errors import FileError
from holdline_cli._support.inputs import Document, GameRow, InputSheet, RawTable, empty_file, sample
from holdline_cli._support.listener import Listener
from holdline_cli._support.text import listed, quoted


def find_games(document: Document, choices: Choices, listener: Listener) -> InputSheet:
    if document.values is not None:
        sheet = games_in_values(document.values, document.name, choices, listener)
    elif all(table.worksheet for table in document.tables):
        sheet = _games_in_worksheets(document, choices, listener)
    else:
        sheet = choose(document.tables, choices, listener).sheet(listener)
    sheet = sheet._replace(losses=[*document.losses, *sheet.losses])
    return _finished(sheet, document.name, choices, listener)


def games_in_list(paths: Sequence[Any], choices: Choices, listener: Listener) -> InputSheet:
    """There is nothing to work out in a list, and even None keeps its row."""
    games = [GameRow([path], path_text(path)) for path in paths]
    sheet = InputSheet(["path"], games.__iter__, len(games), 0, (0,))
    return _finished(sheet, "the list", choices, listener)


def _finished(sheet: InputSheet, name: str, choices: Choices, listener: Listener) -> InputSheet:
    if choices.move_per_row:
        return joined_moves(sheet, choices, name, listener)
    check_is_no_log(sheet, choices, name, listener)
    return checked_against_its_source(sheet, choices)


def _games_in_worksheets(document: Document, choices: Choices, listener: Listener) -> InputSheet:
    tables = {table.worksheet: table for table in document.tables if next(table.rows(), None)}
    with_paths = {title for title, table in tables.items() if _has_paths(table)}
    found, heard, refusals = {}, {title: Listener() for title in tables}, list[Exception]()
    for title, table in tables.items():
        try:
            found[title] = choose([table], choices, heard[title]).sheet(heard[title])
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
    losses += {loss for sheet in chosen.values() for loss in sheet.losses}
    captions = [caption for sheet in chosen.values() for caption in sheet.captions]
    sheet = _joined(chosen) if len(chosen) > 1 else chosen.popitem()[1]
    return sheet._replace(losses=losses, captions=captions)


def _has_paths(table: RawTable) -> bool:
    return any(holds_path(cell) for _, row in sample(table.rows()) for cell in row)


def _by_name(sheet: InputSheet) -> list[int]:
    return sorted(range(len(sheet.names)), key=lambda index: sheet.names[index].casefold())


def _columns_of(sheet: InputSheet) -> tuple[tuple[str, bool], ...]:
    """Each one's name and whether it holds the paths, whatever their order."""
    return tuple((sheet.names[i].casefold(), i in sheet.path_columns) for i in _by_name(sheet))


def _joined(found: dict[str, InputSheet]) -> InputSheet:
    """They gain a column that tells them apart."""
    first, *_ = sheets = found.values()

    def games() -> Iterator[GameRow]:
        for title, each in found.items():
            order = [own for _, own in sorted(zip(_by_name(first), _by_name(each), strict=True))]
            for cells, path, problem in each.games():
                yield GameRow([*(cells[index] for index in order), title], path, problem)

    names = unique_names([*first.names, "worksheet"])
    sizes = sum(each.length for each in sheets), max(each.longest_row for each in sheets)
    return InputSheet(names, games, *sizes, first.path_columns, has_worksheets=True)
