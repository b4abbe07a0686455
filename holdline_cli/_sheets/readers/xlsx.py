"""Reading xlsx: finding the worksheets that hold paths."""

from collections.abc import Iterator
from operator import itemgetter
from typing import IO

from holdline_cli._sheets.readers.choices import Choices
from holdline_cli._sheets.readers.evidence import holds_path
from holdline_cli._sheets.readers.input_file import InputFile, empty_file
from holdline_cli._sheets.readers.input_sheet import GameRow, InputSheet, RawTable, sample
from holdline_cli._sheets.readers.names import unique_names
from holdline_cli._sheets.readers.verdict import NoPathColumnError, choose, would_lose
from holdline_cli._sheets.readers.workbook import open_workbook
from holdline_cli._sheets.spool import Spool
from holdline_cli._support.errors import FileError
from holdline_cli._support.tabular import batches
from holdline_cli._support.text import quoted


def read_xlsx(
    source: InputFile, choices: Choices, scratch: IO[bytes]
) -> tuple[InputSheet, list[str]]:
    """The games in a workbook, and what to say of them. Its XML is parsed once, into `scratch`."""
    tables, hidden = _tables(source, choices, scratch)
    with_paths = {title for title, table in tables.items() if _has_paths(table)}
    found, messages, refusals = {}, {}, []
    for title, table in tables.items():
        try:
            verdict = choose([table], choices)
        except NoPathColumnError as refusal:
            refusals.append((title not in with_paths, refusal))
        else:
            found[title], messages[title] = verdict.read()
    if hidden and not with_paths and not found:
        raise FileError(
            f"{source.name} shows no paths: to answer its hidden {_listed(hidden)}, unhide that"
        )
    if not found:
        raise min(refusals, key=itemgetter(0))[1] if refusals else empty_file(source.name)
    # A worksheet whose paths are all mistyped still counts, if it is laid out like the others.
    layouts = [_layout(found[title]) for title in with_paths & set(found) or found]
    chosen = {title: sheet for title, sheet in found.items() if _layout(sheet) in layouts}
    left_out = [title for title in tables if title not in chosen]
    if choices.replaced_by and (left_out or hidden):
        raise would_lose(source.name, _listed(left_out + hidden))
    said = list(dict.fromkeys(message for title in chosen for message in messages[title]))
    if left_out:
        said.append(
            f"Found no column of paths in {_listed(left_out)} of {source.name}, so left that out."
        )
    if hidden:
        said.append(f"Left out the hidden {_listed(hidden)} of {source.name}.")
    return _joined(chosen, source.name), said


def _tables(
    source: InputFile, choices: Choices, scratch: IO[bytes]
) -> tuple[dict[str, RawTable], list[str]]:
    """The worksheets that show something, and the titles of those that hide something."""
    tables, hidden = {}, []
    with open_workbook(source) as workbook:
        if choices.replaced_by and (lost := workbook.beyond_values()):
            raise would_lose(source.name, lost)
        for title, is_hidden, rows in workbook.worksheets():
            if is_hidden:
                hidden += [title] * (next(rows, None) is not None)
                continue
            table = RawTable(
                f"worksheet {quoted(title)} of {source.name}", Spool(scratch, batches(rows)).rows
            )
            if next(table.rows(), None):
                tables[title] = table
    return tables, hidden


def _has_paths(table: RawTable) -> bool:
    return any(holds_path(cell) for _, row in sample(table.rows()) for cell in row)


def _listed(titles: list[str]) -> str:
    return f"worksheet{'s' * (len(titles) > 1)} {', '.join(map(quoted, titles[:10]))}"


def _joined(found: dict[str, InputSheet], file_name: str) -> InputSheet:
    """Worksheets with the same columns as one sheet, with a column that tells them apart."""
    first, *others = found.values()
    if not others:
        return first
    if any(_layout(other) != _layout(first) for other in others):
        raise FileError(
            f"{file_name} has paths on {_listed(list(found))}, whose columns differ: "
            "save each as a file of its own"
        )

    def games() -> Iterator[GameRow]:
        for title, each in found.items():
            places = dict(zip(_by_name(first), _by_name(each), strict=True))
            order = [places[index] for index in range(len(places))]
            for cells, path, problem in each.games():
                yield GameRow([*(cells[index] for index in order), title], path, problem)

    return first._replace(
        names=unique_names([*first.names, "worksheet"]),
        games=games,
        length=sum(sheet.length for sheet in found.values()),
        longest_row=max(sheet.longest_row for sheet in found.values()),
        has_worksheets=True,
    )


def _by_name(sheet: InputSheet) -> list[int]:
    """The indexes of the columns, in the order of their names."""
    return sorted(range(len(sheet.names)), key=lambda index: sheet.names[index].casefold())


def _layout(sheet: InputSheet) -> list[tuple[str, bool]]:
    """Each column's name and whether it holds the paths, whatever the order of the columns."""
    return [(sheet.names[i].casefold(), i in sheet.path_columns) for i in _by_name(sheet)]
