"""What a picture's file can be. This is checked before any work, and needs no Matplotlib."""

from pathlib import Path

from holdline_cli._support.errors import OptionError
from holdline_cli._support.files import check_writable

_ENDINGS = (".png", ".svg", ".pdf")
_MOST_PAGES_IN_AN_IMAGE = 5


def check_picture(file: Path) -> None:
    if file.suffix.lower() not in _ENDINGS:
        raise OptionError(f"a picture's name ends in {', '.join(_ENDINGS)}, and {file} does not")
    check_writable(file)


def check_pages(file: Path, pages: int) -> None:
    if pages > _MOST_PAGES_IN_AN_IMAGE and file.suffix.lower() != ".pdf":
        raise OptionError(f"{pages:,} pages are too many for one image: name a PDF file")
