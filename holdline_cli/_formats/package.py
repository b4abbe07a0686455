"""The zip archive that a workbook is: its parts, their links, and their XML a piece at a time."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, XMLPullParser

from defusedxml import ElementTree as guarded

from holdline_cli._formats.input_file import SAVE_AS
from holdline_cli._support.errors import FileError
from holdline_cli._support.limits import LONGEST_CELL, check_width, past_limit
from holdline_cli._support.text import in_bytes

LARGEST_WORKBOOK = 10**9  # bytes, unpacked

_LARGEST_ELEMENT = 3 * LONGEST_CELL  # in bytes of XML, such as a row's
_DEEPEST_ELEMENT = 100
_EXCEL_COLUMNS = 16_384  # of which the empty ones do not count against our limit
_CHUNK_BYTES = 1 << 16
_WRAPPERS = ("AlternateContent", "Fallback")  # whose children stand in their place
_OTHER_ARCHIVES = {
    "content.xml": "an OpenDocument file, such as .ods",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "index/document.iwa": "a Numbers or Pages document",
}


class Package:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._name = archive, name
        self.parts = {_part_name(part.filename): part for part in archive.infolist()}
        for part in _OTHER_ARCHIVES.keys() & self.parts:
            raise FileError(f"{name} is {_OTHER_ARCHIVES[part]}: {SAVE_AS}")
        if not any(part.startswith(("xl/", "_rels/")) for part in self.parts):
            raise FileError(f"{name} is a zip archive, not a workbook: unpack it first")
        # zipfile stops at the size that a part declares, so the sum can be trusted.
        if (size := sum(part.file_size for part in self.parts.values())) > LARGEST_WORKBOOK:
            raise FileError(
                f"{name} unpacks to {in_bytes(size)}, over the limit of "
                f"{in_bytes(LARGEST_WORKBOOK)}: save the games as CSV"
            )

    def linked(self, part: str, kind: str) -> dict[str, str]:
        """The parts of this kind that a part links to, by the names of the links."""
        folder, name = posixpath.split(part)
        links = self.elements(posixpath.join(folder, "_rels", f"{name}.rels"), {"Relationship"})
        return {
            link.attrib["Id"]: _part_name(folder, link.attrib["Target"])
            for link in links
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    def elements(self, part: str, wanted: set[str]) -> Iterator[Element]:
        """Those named `tag` or `parent/tag`, without namespaces. No other is kept in memory."""
        parser: Any = XMLPullParser(("start", "end"))
        around = [Element("")]  # the open elements, down to the one that is wanted
        is_wanted, held = False, 0  # and the bytes read since the last element was let go
        with self._archive.open(self.parts[part]) as xml:
            # Entities are declared before the first element, so the quick parser can do the rest.
            start = io.BytesIO(first := xml.read(_CHUNK_BYTES))
            next(guarded.iterparse(start, ("start",), forbid_dtd=True))
            for chunk in chain([first], iter(partial(xml.read, _CHUNK_BYTES), b""), [b""]):
                if chunk:
                    parser.feed(chunk)
                else:
                    parser.close()  # from Expat 2.6, some events come no sooner than this
                for event, element in parser.read_events():
                    if event == "start":
                        tag = element.tag = element.tag.rpartition("}")[2]
                        if tag in _WRAPPERS:
                            element.tag = around[-1].tag
                        if not is_wanted:
                            is_wanted = bool({tag, f"{around[-1].tag}/{tag}"} & wanted)
                            around.append(element)
                    elif element is around[-1]:
                        if is_wanted:
                            yield element
                        around.pop()
                        del around[-1][:]
                        is_wanted, held = False, 0
                self._check_open(around, held := held + len(chunk))

    def _check_open(self, around: list[Element], held: int) -> None:
        if len(around[-1]) > _EXCEL_COLUMNS and around[-1].tag == "row":
            check_width(len(around[-1]), self._name)
        if held > _LARGEST_ELEMENT or len(around) > _DEEPEST_ELEMENT:
            raise past_limit(self._name, "a cell or a row longer", _LARGEST_ELEMENT, "bytes of XML")


def _part_name(*steps: str) -> str:
    """Letter case and escapes make no difference, and some programs write backslashes."""
    name = posixpath.join(*(unquote(step).replace("\\", "/") for step in steps))
    return posixpath.normpath(name).lstrip("/").lower()
