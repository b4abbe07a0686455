"""The page in Chromium. $CHROMIUM names the browser if it is not on the path."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

_NAMES = ["chromium", "chromium-browser", "chromium-headless-shell", "google-chrome"]
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
FINISHED = "a3-c1 c1-c4 c4-d4 a3-a4 d4-d1 a4-b4 b4-b3"
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "color_scheme": "dark"}

expect.set_options(timeout=120_000)  # the engine may have to compile


class Visit:
    def __init__(self, page):
        self.page = page

    def __getitem__(self, id):
        return self.page.locator(f"#{id}")

    def dot(self, name):
        return self["dots"].get_by_role("button", name=re.compile(rf"^{name}\b"))

    def click(self, dots):
        for name in re.findall(r"\w+", dots):
            self.dot(name).click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def paste(self, text):
        self["path"].fill(text)
        self["path"].press("Enter")

    def is_at(self, path):
        expect(self["path"]).to_have_value(path)

    def after_moves(self, count):
        """The path, once it has so many moves."""
        self.is_at(re.compile(rf"^(\w+-\w+\b ?){{{count}}}$"))
        return self["path"].input_value()

    def play_to_the_end(self, plain_game):
        """Draw best moves against the solver."""
        while move := plain_game.answer(path := self["path"].input_value())["best_move"]:
            self.click(move)
            self.is_at(re.compile(f"^{path} ?{move}"))
            expect(self["headline"]).not_to_contain_text("(solver) to move")

    def centre_of(self, name):
        box = self.dot(name).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def has_authors(self, *authors):
        buttons = self["moves"].get_by_role("button", name=re.compile("^Move"))
        expect(buttons).to_have_count(len(authors))
        for button, author in zip(buttons.all(), authors, strict=True):
            label = rf"by \w+ \({author}\)" if author else r"by \w+(, |$)"
            expect(button).to_have_accessible_name(re.compile(label))

    def drawn(self, kind):
        return self.page.locator(f"#drawing {kind}")

    def saved(self, button):
        """The name and the place of the file that a button saves."""
        with self.page.expect_download() as download:
            self.press(button)
        return download.value.suggested_filename, Path(download.value.path())

    def hold(self, address):
        """Leave requests unanswered. What it gives waits for the next of them."""
        held = []
        self.page.route(address, lambda route: held.append(route))

        def next_held():
            while not held:
                self.page.wait_for_timeout(10)
            return held.pop(0)

        return next_held

    @property
    def query(self):
        return {name: text for name, (text,) in parse_qs(urlsplit(self.page.url).query).items()}
