"""Reading xlsx: finding the worksheets that hold paths."""

import contextlib
from collections.abc import Iterator
from operator import itemgetter

from holdline_cli._sheets.cells import is_blank
from holdline_cli._sheets.readers.finder import Finder, sample
from holdline_cli._sheets.readers.grid import InputSheet, from_grid, input_sheet
from holdline_cli._sheets.readers.input_file import InputFile, empty_file
from holdline_cli._sheets.readers.path_column import NoPathColumnError
from holdline_cli._sheets.readers.workbook import beyond_values, worksheets
from holdline_cli._sheets.spool import Spool, spooled
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.listener import Listener
from holdline_cli._support.sheet import Row
from holdline_cli._support.text import quoted


def read_xlsx(
    source: InputFile, finder: Finder, stack: contextlib.ExitStack, listener: Listener
) -> InputSheet:
    """The games in a workbook. Its XML is parsed once, into files that `stack` closes."""
    found: dict[str, InputSheet] = {}
    refusals, titles, with_paths = [], [], set()
    for title, rows in worksheets(source):
        spool = stack.enter_context(spooled(row for row in rows if not all(map(is_blank, row))))
        if next(spool.rows(), None) is None:
            continue
        titles.append(title)
        if _has_paths(spool, finder):
            with_paths.add(title)
        place = f"worksheet {quoted(title)} of {source.name}"
        try:
            found[title] = from_grid(spool.rows, finder._replace(file_name=place))
        except NoPathColumnError as refusal:
            refusals.append((title not in with_paths, refusal))
    if not found:
        raise min(refusals, key=itemgetter(0))[1] if refusals else empty_file(source.name)
    # A worksheet whose paths are all mistyped still counts, if it is laid out like the others.
    layouts = [_layout(found[title]) for title in with_paths & set(found) or found]
    chosen = {title: sheet for title, sheet in found.items() if _layout(sheet) in layouts}
    left_out = [title for title in titles if title not in chosen]
    if finder.will_be_replaced:
        _check_nothing_is_lost(source, left_out)
    if left_out:
        listener.say(
            f"Found no column of paths in {_listed(left_out)} of {source.name}, so left that out."
        )
    return _joined(chosen, source.name)


def _has_paths(spool: Spool, finder: Finder) -> bool:
    return any(finder.holds_path(cell) for row in sample(spool.rows()) for cell in row)


def _check_nothing_is_lost(source: InputFile, left_out: list[str]) -> None:
    if lost := _listed(left_out) if left_out else beyond_values(source):
        raise OptionError(
            f"writing the answers over {source.name} would lose its {lost}: "
            "name another file with -o"
        )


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

    def rows() -> Iterator[Row]:
        for title, each in found.items():
            places = dict(zip(_by_name(first), _by_name(each), strict=True))
            order = [places[index] for index in range(len(places))]
            yield from ((*(row[index] for index in order), title) for row in each.sheet.rows)

    names = [column.name for column in first.sheet.columns]
    length = sum(sheet.length or 0 for sheet, _ in found.values())
    return input_sheet([*names, "worksheet"], rows(), length, first.path_index)


def _by_name(found: InputSheet) -> list[int]:
    """The indexes of the columns, in the order of their names."""
    columns = found.sheet.columns
    return sorted(range(len(columns)), key=lambda index: columns[index].name.casefold())


def _layout(found: InputSheet) -> list[tuple[str, bool]]:
    """Each column's name and whether it holds the paths, whatever the order of the columns."""
    columns = found.sheet.columns
    return [(columns[i].name.casefold(), i == found.path_index) for i in _by_name(found)]
