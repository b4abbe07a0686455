"""The page in Firefox, and in WebKit as Safari has it. Selenium drives Debian's builds."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from browsing import FINISHED
from PIL import Image
from running import run
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


def program(name):
    return shutil.which(name) or pytest.skip(f"this test needs {name}")


@contextmanager
def firefox(home):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox") or program("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(home))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    service = webdriver.FirefoxService(program("geckodriver"), env=os.environ | {"HOME": str(home)})
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def webkit(home):
    """It has no headless mode, so it gets a screen of its own."""
    driver_program = program("WebKitWebDriver")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x1024x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            own = {"DISPLAY": f":{screen.stdout.readline().strip()}", "HOME": str(home)}
            service = webdriver.WebKitGTKService(driver_program, env=os.environ | own)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


class Window:
    def __init__(self, driver):
        self.driver = driver
        self.until = WebDriverWait(driver, 120, poll_frequency=0.05).until

    def find(self, selector):
        return self.until(lambda driver: driver.find_element(By.CSS_SELECTOR, selector))

    def dots(self, move):
        return [self.find(f"#dots [data-key={name}]") for name in move.split("-")]

    def click(self, move):
        for dot in self.dots(move):
            dot.click()

    def drag(self, move):
        webdriver.ActionChains(self.driver, duration=20).drag_and_drop(*self.dots(move)).perform()

    def says(self, id, text):
        self.until(lambda _: text in self.find(f"#{id}").text)

    def is_at(self, path):
        self.until(lambda _: self.find("#path").get_property("value") == path)

    def saved(self, button, folder, name):
        self.find(f"#{button}").click()
        return self.until(lambda _: [it for it in folder.rglob(name) if it.stat().st_size])[0]


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium's WebKit does that
@pytest.mark.parametrize("start", [firefox, webkit])
def test_a_game_is_played_reloaded_and_saved(start, server, page_file, tmp_path):
    with start(tmp_path) as driver:
        at, moves = Window(driver), FINISHED.split()
        driver.set_window_size(1200, 900)
        driver.get(f"{server.address}?opponent=none")
        for played, move in enumerate(moves, 1):
            (at.click if played % 2 else at.drag)(move)
            at.is_at(" ".join(moves[:played]))
        driver.refresh()
        at.is_at(FINISHED)
        at.says("review-summary", "decided at move 5")
        review = at.saved("save-review", tmp_path, "holdline-4x4-review.csv")
        assert review.read_text() == run("review", "--path", FINISHED).stdout
        with Image.open(at.saved("save-picture", tmp_path, "holdline-4x4.png")) as picture:
            pixels = {colour: count for count, colour in picture.convert("RGB").getcolors(1 << 24)}
        for colour in ("1763b0", "bd5408"):
            assert pixels[tuple(bytes.fromhex(colour))] > 3000

        driver.get(page_file.as_uri())
        at.click("a1-b3")
        at.says("message", "45 degrees")
        at.drag("a1-b1")
        at.says("detail", "Second drew")
        path = at.find("#path").get_property("value")
        driver.refresh()
        at.is_at(path)
        at.says("second-player", "solver")
