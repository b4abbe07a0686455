"""Telling a file's kind from its first bytes."""

import codecs
import re
from typing import Literal

from holdline_cli._support.errors import FileError

Container = Literal["text", "zip", "parquet"]

SAVE_AS = "save the games as CSV or xlsx"

_FOREIGN = {
    rb"\xd0\xcf\x11\xe0": (
        "an old Excel file (.xls), or one with a password",
        f"{SAVE_AS}, with no password",
    ),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*": ("a picture", SAVE_AS),
    rb"%PDF-": ("a PDF document", SAVE_AS),
    rb"\{\\rtf": ("a rich text document", "save it as plain text"),
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": (
        "compressed",
        "unpack it first",
    ),
    rb"SQLite format 3\0": ("a database", SAVE_AS),
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|svg|table)": ("a web page or XML", SAVE_AS),
}
# The mark of UTF-32 starts like that of UTF-16, so it comes first.
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL_CHARACTERS = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")


def container_of(head: bytes, file_name: str) -> Container:
    """The kind of the file that starts with `head`, if it is one that can hold a sheet."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if re.match(rb"PAR1(\x15|$)", head):
        return "parquet"
    for signature, (kind, advice) in _FOREIGN.items():
        if re.match(signature, head, re.DOTALL):
            raise FileError(f"{file_name} is {kind}: {advice}")
    text = head.decode(wide_encoding(head) or "latin-1", "replace")
    if len(_CONTROL_CHARACTERS.findall(text)) > max(len(text) // 20, 8):
        raise FileError(f"{file_name} is damaged, or is not text, xlsx or Parquet: {SAVE_AS}")
    return "text"


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark or by the zero bytes that pad its Latin letters."""
    for mark, encoding in _WIDE_MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
