"""Reading xlsx: finding the worksheets that hold paths."""

import contextlib
from collections.abc import Iterator

from holdline_cli._formats.cells import is_blank
from holdline_cli._formats.readers.path_column import NoPathColumnError
from holdline_cli._formats.readers.search import Search, sample
from holdline_cli._formats.readers.source import Source, empty_file
from holdline_cli._formats.readers.tables import InputSheet, from_grid, input_sheet
from holdline_cli._formats.readers.workbook import worksheets
from holdline_cli._formats.spool import Spool, spooled
from holdline_cli._support.errors import FileError, OptionError
from holdline_cli._support.sheet import Row
from holdline_cli._support.text import quoted


def read_xlsx(source: Source, search: Search, stack: contextlib.ExitStack) -> InputSheet:
    """The games in a workbook. Its XML is parsed once, into files that `stack` closes."""
    found: dict[str, InputSheet] = {}
    with_paths: dict[str, InputSheet] = {}
    refusals, titles = [], []
    for title, rows in worksheets(source):
        spool = stack.enter_context(spooled(row for row in rows if not all(map(is_blank, row))))
        if next(spool.rows(), None) is None:
            continue
        titles.append(title)
        place = f"worksheet {quoted(title)} of {source.name}"
        try:
            found[title] = from_grid(spool.rows, search._replace(file_name=place))
        except NoPathColumnError as refusal:
            refusals.append((not _has_paths(spool, search), refusal))
            continue
        if _has_paths(spool, search):
            with_paths[title] = found[title]
    if found:
        left_out = [title for title in titles if title not in (with_paths or found)]
        if left_out and search.will_be_replaced:
            raise OptionError(
                f"writing the answers over {source.name} would lose its worksheet "
                f"{quoted(left_out[0])}: name another file with -o"
            )
        return _joined(with_paths or found, source.name)
    if refusals:
        raise min(refusals, key=lambda refusal: refusal[0])[1]
    raise empty_file(source.name)


def _has_paths(spool: Spool, search: Search) -> bool:
    return any(search.holds_path(cell) for row in sample(spool.rows()) for cell in row)


def _joined(found: dict[str, InputSheet], file_name: str) -> InputSheet:
    """Worksheets with the same columns as one sheet, with a column that tells them apart."""
    first, *others = found.values()
    if not others:
        return first
    if any(_layout(other) != _layout(first) for other in others):
        raise FileError(
            f"{file_name} has paths on worksheets with different columns "
            f"({', '.join(map(quoted, list(found)[:10]))}): save each as a file of its own"
        )

    def rows() -> Iterator[Row]:
        for title, (sheet, _) in found.items():
            yield from ((*row, title) for row in sheet.rows)

    names = [column.name for column in first.sheet.columns]
    length = sum(sheet.length or 0 for sheet, _ in found.values())
    return input_sheet([*names, "worksheet"], rows(), length, first.path_index)


def _layout(found: InputSheet) -> tuple[list[str], int]:
    return [column.name.casefold() for column in found.sheet.columns], found.path_index
