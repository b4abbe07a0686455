"""The benchmark's part `page`: how long a person waits in Chromium. It needs the `test` extra."""

import os
import shutil
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmark_server import Figure, serving

RUNS = 11

# Both give milliseconds until the frame after the change has been drawn.
NOTE_WHEN_READY = """
    window.ready = new Promise((done) => new MutationObserver(() => {
      if (document.querySelector("#dots button"))
        requestAnimationFrame(() => setTimeout(() => done(performance.now())));
    }).observe(document, { childList: true, subtree: true }));
"""
TIME_A_CLICK = """(dot) => new Promise((done) => {
    const began = performance.now();
    dot.click();
    const stop = () => done(performance.now() - began);
    setTimeout(() => requestAnimationFrame(() => setTimeout(stop)));
})"""


def page_figures(command: Sequence[str], files: Sequence[Path]) -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    found = map(shutil.which, ["chromium", "chromium-headless-shell"])
    chromium = os.environ.get("CHROMIUM") or next(filter(None, found), None)
    with serving(command) as (_, port), sync_playwright() as playwright:
        browser, served = (
            playwright.chromium.launch(executable_path=chromium),
            f"http://127.0.0.1:{port}/",
        )
        for name, address in [("served", served), *((it.name, it.as_uri()) for it in files)]:
            waits = []
            for _ in range(RUNS):
                with browser.new_page() as page:
                    page.add_init_script(NOTE_WHEN_READY)
                    page.goto(address)
                    waits.append(page.evaluate("ready"))
            yield f"{name}, until the board is drawn", f"{statistics.median(waits):.0f} ms"
        page = browser.new_page()
        page.goto(f"{served}?size=11&values=on")
        page.locator("#drawing .label").first.wait_for(timeout=120_000)
        waits = [page.locator("#dots button").first.evaluate(TIME_A_CLICK) for _ in range(2 * RUNS)]
        note = f"{statistics.median(waits):.0f} ms, and at most {max(waits):.0f}"
        yield "a click on an empty 11x11 with values", note
