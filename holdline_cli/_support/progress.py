"""Messages and progress bars, which go to standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from holdline_cli._support.text import printable

Advance = Callable[[int], object]


def say(message: str) -> None:
    if "tqdm" in sys.modules:
        from tqdm import tqdm

        tqdm.write(printable(message), file=sys.stderr)  # steps around an open bar
    else:
        print(printable(message), file=sys.stderr)


@contextlib.contextmanager
def progress(phase: str, total: int | None, unit: str) -> Iterator[Advance]:
    """A bar on a terminal, and nothing elsewhere. Call what it gives with each amount done."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    scaled = total is None or total >= 10_000
    # Most searches are over at once, and a bar for each would only flicker.
    delay = 0.2 if total is None else 0
    with tqdm(
        desc=phase, total=total, unit=f" {unit}", unit_scale=scaled, leave=False, delay=delay
    ) as bar:
        yield bar.update
