"""Workbooks for tests, whose XML may then be edited as no library would write it."""

import io
import zipfile

import xlsxwriter

SHEET = "xl/worksheets/sheet1.xml"


def workbook_made_by(fill):
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        fill(book)
    return stream.getvalue()


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def packed(parts):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return stream.getvalue()


def with_xml(xml, part=SHEET, before="</row>"):
    """A sheet of `path,note` and one game, with more XML before the last such mark in a part."""

    def fill(book):
        worksheet = book.add_worksheet()
        worksheet.write_row("A1", ["path", "note"])
        worksheet.write("A2", "a1-d4")

    parts = parts_of(workbook_made_by(fill))
    start, mark, end = parts[part].rpartition(before)
    assert mark
    return packed(parts | {part: start + xml + mark + end})
