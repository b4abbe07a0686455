"""The page, driven in Chromium. $CHROMIUM names the browser if it is not on the path."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import matplotlib.image
import pytest
from plain_solver import PlainGame
from playwright.sync_api import expect, sync_playwright
from running import rows, run
from serving import Served

NAMES = ["chromium", "chromium-browser", "chromium-headless-shell", "google-chrome"]
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
FINISHED = "a3-c1 c1-c4 c4-d4 a3-a4 d4-d1 a4-b4 b4-b3"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the page's tests need Chromium")
expect.set_options(timeout=120_000)  # the engine may have to compile


@pytest.fixture(scope="module")
def server():
    with Served("--time-limit", 0.5) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class Visit:
    def __init__(self, page):
        self.page = page

    def __getitem__(self, id):
        return self.page.locator(f"#{id}")

    def dot(self, name):
        return self.page.get_by_role("button", name=re.compile(rf"^{name}\b"))

    def click(self, dots):
        for name in re.findall(r"\w+", dots):
            self.dot(name).click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def is_at(self, path):
        expect(self["path"]).to_have_value(path)

    def drawn(self, kind):
        return self.page.locator(f"#drawing {kind}")

    @property
    def query(self):
        return {name: text for name, (text,) in parse_qs(urlsplit(self.page.url).query).items()}


@pytest.fixture
def visit(server, browser):
    """Opens the page. A script's error, a broken policy or a foreign request fails the test."""
    contexts, faults = [], []

    def open_page(at=server, screen=None, **query):
        contexts.append(browser.new_context(base_url=at.address, **screen or {}))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
        page.on("request", lambda r: r.url.startswith((at.address, "data:")) or faults.append(r))
        page.goto(f"/?{urlencode(query)}")
        expect(page.locator("#dots button").first).to_be_visible()
        return Visit(page)

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def test_a_first_visit_has_the_rules_and_a_game_against_the_solver(visit):
    at = visit()
    expect(at.page.get_by_text("Never touch or cross the path")).to_be_visible()
    expect(at["headline"]).to_have_text("First (you) to move")
    expect(at["values"]).to_be_hidden()
    at.click("a1-b1")
    at.is_at(re.compile(r"a1-b1 \S+$"))
    path = at["path"].input_value()
    assert rows("outcome", "--path", path)[0]["moves_left"] == 7
    expect(at["detail"]).to_have_text(f"Second drew {path[6:]}.")
    at.press("Undo")
    at.is_at("")
    at.press("Redo")
    at.is_at(path)
    at.page.reload()
    at.is_at(path)
    expect(at.page.get_by_text("Never touch or cross the path")).to_be_hidden()


def test_selecting_previewing_and_drawing(visit):
    at, game = visit(opponent="none"), PlainGame(4, 4)
    at.click("d4")
    expect(at.dot("d4")).to_have_attribute("aria-pressed", "true")
    expect(at.drawn(".target")).to_have_count(9)
    at.click("d4")
    expect(at.drawn(".end, .target")).to_have_count(0)
    at.click("d4-a1 d4-d2 a1 d2")
    expect(at.dot("d2")).to_have_attribute("aria-pressed", "true")
    at.is_at("a1-d4 d4-d2")
    stops = [move[3:] for move in game.moves(game.play("a1-d4 d4-d2")) if move.startswith("d2")]
    reached = at.page.get_by_role("button", name="in reach").all()
    assert sorted(dot.get_attribute("data-key") for dot in reached) == sorted(stops)
    at.dot("c1").hover()
    expect(at.drawn(".preview")).to_have_count(1)
    at.dot("a4").hover()
    expect(at.drawn(".preview")).to_have_count(0)
    expect(at.drawn(".end")).to_have_count(2)
    expect(at.drawn(".halo")).to_have_class("halo second")
    expect(at.drawn(".drawn.first")).to_have_css("stroke-dasharray", "none")
    expect(at.drawn(".drawn.second")).not_to_have_css("stroke-dasharray", "none")


def test_the_largest_board(visit):
    at = visit(opponent="none", size="11")
    at.click("k10-a10 k10-k11 a10-a1")
    at.is_at("a10-k10 k10-k11 a10-a1")
    expect(at.dot("a1")).to_have_attribute("aria-label", "a1, end of the path")
    expect(at.dot("a11")).to_have_attribute("aria-label", "a11, free")


def test_an_illegal_click_says_why_and_changes_nothing(visit):
    at = visit(opponent="none", path="a1-c3 c3-c2", max_length=2)
    for dots, why in [
        ("d4", "First choose an end of the path: a1 or c2."),
        ("c2 a1", None),
        ("b3", "is not straight"),
        ("d4", "passes through b2"),
        ("a4", "is 3 steps long, and the longest line is 2"),
        ("c2 b3", "crosses the line a1-c3"),
    ]:
        at.click(dots)
        expect(at["message"]).to_have_text(re.compile(why) if why else "")
    assert at.query["path"] == "a1-c3 c3-c2"
    expect(at.dot("c2")).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize(
    ("rules", "winner", "why"), [("misere", "First", "loses"), ("normal", "Second", "wins")]
)
def test_the_end_says_who_won_and_why(visit, rules, winner, why):
    at = visit(opponent="none", size="3x1", rules=rules)
    at.click("a1-b1 b1-c1")
    expect(at["headline"]).to_have_text(f"{winner} wins")
    expect(at["detail"]).to_contain_text(re.compile(f"Second drew b1-c1.* last line {why}"))
    at.click("a1")
    expect(at["message"]).to_contain_text("The game is over")
    at.press("New game")
    at.is_at("")


def test_the_settings_choose_the_game_and_the_opponent(visit):
    at = visit()
    for label, choice in [("Columns", "5"), ("Rows", "2"), ("The last line", "normal")]:
        at.page.get_by_role("combobox", name=label).select_option(choice)
    at["longest"].select_option("1")
    at["opponent"].select_option("beginner")
    with at.page.expect_request("**/api/reply?*level=beginner"):
        at["side"].select_option("second")
    expect(at["headline"]).to_have_text("Second (you) to move")
    expect(at["detail"]).to_have_text(re.compile(r"First drew \S+$"))
    game = PlainGame(5, 2, False, 1)
    assert (query := at.query).pop("path") in game.moves(game.play(""))
    chosen = {"size": "5x2", "rules": "normal", "max_length": "1"}
    assert query == chosen | {"opponent": "beginner", "as": "second"}
    expect(at["undo"]).to_be_disabled()


def test_values_on_the_board_and_in_the_list(visit):
    path = "a1-d4 d4-d2 a1-a3"
    at, moves = visit(opponent="none", path=path), rows("moves", "--path", path)
    at.page.get_by_role("switch", name="Values").check()
    expect(at["verdict"]).to_have_text("Second wins in 6 moves.")
    marks = [f"{move['result'][0].upper()}{move['moves_left']}" for move in moves]
    expect(at["ranked"].locator("b")).to_have_text([move["move"] for move in moves])
    expect(at["ranked"].locator(".mark")).to_have_text(marks)
    assert sorted(at.drawn(".label").all_text_contents()) == sorted(marks)
    expect(at.dot("b3")).to_have_accessible_name("b3, free, from a3 wins, 5 moves left")
    at["ranked"].get_by_role("button").first.click()
    at.is_at(f"{path} a3-b3")
    at.press("New game")
    expect(at.drawn(".ray.win")).to_have_count(24)
    at.click("d4")
    expect(at.dot("a1")).to_have_accessible_name(re.compile("from d4 wins, 5 moves left"))


def test_stepping_back_and_links(visit):
    at = visit(opponent="none")
    at.click("a1-d4 d4-d2 a1-a3")
    at.is_at("a1-d4 d4-d2 a1-a3")
    at.page.go_back()
    at.is_at("a1-d4 d4-d2")
    at.page.go_forward()
    at.press("Move 1 a1-d4 by first")
    at.is_at("a1-d4")
    shared = visit(**at.query)
    shared.is_at("a1-d4")
    shared.press("One move on")
    shared.is_at("a1-d4 d4-d2")
    shared.click("a1-a2")
    expect(shared["moves"].get_by_role("button").last).to_have_text("3 a1-a2")
    expect(shared["redo"]).to_be_disabled()


def test_pasting_and_copying(visit):
    at = visit(size="4x3")
    at.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    at["path"].fill("(0,0)-(0,3)")
    at["path"].press("Enter")
    expect(at["path-message"]).to_contain_text("could be (x,y) or (row,column)")
    at["notation"].select_option("rc")
    at.press("Load path")
    at.is_at("a1-d1")
    expect(at["headline"]).to_have_text("Second (you) to move")
    at["path"].fill("A1 B2 C2")
    at["path"].press("Enter")
    at.is_at("a1-b2 b2-c2")
    expect(at["path-message"]).to_contain_text("does not tell in what order")
    at.press("Copy path")
    expect(at["path-message"]).to_have_text("Copied.")
    assert at.page.evaluate("navigator.clipboard.readText()") == "a1-b2 b2-c2"
    at["path"].fill("a1-a2")
    at["path"].press("Enter")
    at.press("New game")
    expect(at["headline"]).to_have_text("First (you) to move")
    expect(at["prompt"]).to_contain_text("Back has the moves that you left")


@pytest.mark.parametrize("name", ["path", "size", "later"])
def test_a_wrong_address_is_explained_as_text(visit, name):
    at = visit(**{name: "<img/src=x>"})
    expect(at["message"]).to_contain_text("'<img/src=x>'")
    expect(at.page.locator("#message img")).to_have_count(0)
    assert at.query == {name: "<img/src=x>"}
    at.click("a1-d4")
    at.is_at(re.compile("a1-d4"))


def test_the_review_shows_each_blunder_and_can_be_saved(visit):
    at = visit(opponent="none", path=FINISHED)
    blunders = [row for row in rows("review", "--path", FINISHED) if row["verdict"] == "blunder"]
    expect(at["review-summary"]).to_contain_text("decided at move 5")
    expect(at.drawn(".mistaken")).to_have_text([f"{row['number']}??" for row in blunders])
    for row, button in zip(blunders, at["blunders"].get_by_role("button").all(), strict=True):
        button.click()
        at.is_at(" ".join(FINISHED.split()[: row["number"] - 1]))
        for move, kind in [(row["move"], "blunder"), (row["best_move"], "better")]:
            expect(at.dot(move[3:])).to_have_accessible_name(re.compile(f"{kind} from {move[:2]}"))
            expect(at.drawn(f".label.{kind}")).to_have_text(kind)
    with at.page.expect_download() as saved:
        at.press("Save review")
    assert Path(saved.value.path()).read_text() == run("review", "--path", FINISHED).stdout


def test_the_review_names_each_quality_and_plays_out_a_refutation(visit):
    at, review = visit(opponent="none", path=FINISHED), rows("review", "--path", FINISHED)
    expect(at["moves"].locator(".quality")).to_have_text([row["quality"] for row in review])
    at["blunders"].get_by_role("button").first.click()
    expect(at["prompt"]).to_contain_text(f"After a3-c1, second wins by {review[0]['refutation']}.")
    at.press("Play it out")
    at.is_at(review[0]["move"])
    assert at.query["later"] == review[0]["refutation"]
    at.page.go_back()
    expect(at["review-summary"]).to_contain_text("decided at move 5")


def test_a_puzzle_is_failed_explained_solved_and_followed_by_the_next(visit):
    at, plain = visit(values="on"), PlainGame(4, 4)
    at["puzzle-length"].select_option("4")
    at.press("Start puzzles")
    expect(at["detail"]).to_have_text(re.compile("Puzzle 1: .* in 4 moves"))
    expect(at["values"]).to_be_hidden()
    path = at["path"].input_value()
    solution = plain.answer(path)["best_move"]
    wrong = [move for move in plain.moves(plain.play(path)) if move != solution]
    answers = [plain.answer(f"{path} {move}") for move in wrong]
    assert all(answer["winner"] != plain.answer(path)["winner"] for answer in answers)
    move, answer = max(zip(wrong, answers, strict=True), key=lambda pair: pair[1]["moves_left"])
    at.click(move)
    expect(at["detail"]).to_have_text(f"{move} loses to {answer['best_move']}.")
    at.press("One move on")
    at.is_at(f"{path} {move} {answer['best_move']}")
    at.page.reload()
    at.press("Try again")
    at.is_at(path)
    at.click(solution)
    expect(at["detail"]).to_contain_text(f"{solution} is right")
    at.press("Next puzzle")
    expect(at["detail"]).to_contain_text("Puzzle 2")
    (_, second) = rows("puzzles", "--moves-left", 4, "--count", 2, "--seed", at.query["seed"])
    at.is_at(second["path"])
    at.press("Show the answer")
    expect(at["detail"]).to_contain_text(f"{second['solution']} is right")
    at.press("New game")
    expect(at["headline"]).to_have_text("First (you) to move")
    expect(at["puzzle-controls"]).to_be_hidden()


def test_a_puzzle_outlasts_steps_back_through_its_game(visit):
    at = visit(puzzle=1, seed=1, moves_left=4)
    (puzzle,) = rows("puzzles", "--count", 1, "--seed", 1, "--moves-left", 4)
    at.is_at(puzzle["path"])
    at.press("Empty board")
    at.is_at("")
    expect(at["detail"]).not_to_contain_text("Puzzle")
    at.press("One move on")
    at.is_at(puzzle["path"].split()[0])
    at.page.go_back()
    at.is_at("")
    at.press("Try again")
    at.is_at(puzzle["path"])
    at.click(puzzle["solution"])
    expect(at["detail"]).to_contain_text("is right")


def test_puzzles_that_run_out_say_so(visit):
    at = visit(puzzle=1, moves_left=1, size="3x1", rules="normal")
    expect(at["detail"]).to_contain_text("Puzzle 1")
    at.press("Next puzzle")
    expect(at["prompt"]).to_have_text("This game has no more such puzzles.")
    expect(at["next-puzzle"]).to_be_disabled()
    expect(visit(puzzle="<b>")["prompt"]).to_contain_text("is a number from 1, not '<b>'")


def test_the_picture_has_both_players_lines(visit):
    at = visit(opponent="none", path="a1-d4 d4-d2")
    with at.page.expect_download() as saved:
        at.press("Save picture")
    with Path(saved.value.path()).open("rb") as stream:
        pixels = (matplotlib.image.imread(stream)[..., :3] * 255).round()
    for colour in ("1763b0", "bd5408"):
        assert (pixels == list(bytes.fromhex(colour))).all(axis=2).sum() > 3000


def test_values_fill_in_and_a_late_answer_is_dropped(visit, server):
    at, held = visit(opponent="none", path="a1-d4 d4-d2"), []
    whole = server.ask("position", path="a1-d4 d4-d2")
    blank = [{"move": m["move"], "result": None, "moves_left": None} for m in whole["moves"]]

    def next_round():
        while not held:
            at.page.wait_for_timeout(10)
        return held.pop()

    at.page.route("**/api/position?*d4-d2&*", lambda route: held.append(route))
    at["shows-values"].check()
    next_round().fulfill(json={"winner": None, "moves_left": None, "moves": blank})
    expect(at["verdict"]).to_have_text("Who wins is unsettled.")
    expect(at.drawn(".label")).to_have_text(["?"] * 9)
    next_round().fulfill(json=whole | {"moves_left": None, "moves": whole["moves"][:1] + blank[1:]})
    expect(at["values-progress"]).to_have_text("8 of 9 moves unsettled. Searching…")
    expect(at.drawn(".label.win")).to_have_text("W1")
    next_round().fulfill(json={"winner": None, "moves_left": None, "moves": blank})
    late = next_round()
    expect(at.drawn(".label.win")).to_have_text("W1")
    with at.page.expect_event("requestfailed", lambda request: request == late.request):
        at.click("a1-a3")
    expect(at["verdict"]).to_have_text("Second wins in 6 moves.")


def test_a_winner_shows_before_its_length(visit):
    at, held = visit(size=6, opponent="none", path="a3-f3 a3-a1"), []
    at.page.route(re.compile(r"/api/position\?(?!.*winners_first)"), lambda r: held.append(r))
    at["shows-values"].check()
    expect(at["verdict"]).to_have_text("First wins.")
    expect(at.drawn(".label.win").first).to_have_text("W")
    while not held:
        at.page.wait_for_timeout(10)
    held.pop().continue_()
    at.page.unroute_all()
    expect(at["verdict"]).to_have_text(re.compile(r"First wins in \d+ moves"))
    expect(at.drawn(".label.win").first).to_have_text(re.compile(r"W\d+"))
    at.press("Review so far")
    expect(at["moves"].locator(".quality")).to_have_text(["best", "lost"])


def test_undo_drops_the_reply_that_is_on_its_way(visit):
    at, held = visit(), []
    at.page.route("**/api/reply?*a1-b1*", lambda route: held.append(route))
    at.click("a1-b1 b1")
    expect(at["message"]).to_have_text("It is the solver's turn.")
    with at.page.expect_event("requestfailed", lambda request: "/api/reply" in request.url):
        at.press("Undo")
    at.click("d4-d3")
    at.is_at(re.compile(r"d3-d4 \S+$"))


def test_an_unproved_reply_says_so(visit):
    at = visit(size=8)
    at.click("c3-d4")
    expect(at["detail"]).to_contain_text("which is unproved")
    at.page.reload()
    expect(at["detail"]).to_contain_text("which is unproved")


def test_the_game_outlasts_the_server(visit):
    with Served() as own:
        at = visit(own, opponent="none")
        at.click("a1-d4 d4-d2")
        at.is_at("a1-d4 d4-d2")
        at.page.reload()
        at.is_at("a1-d4 d4-d2")
    at.click("a1-a2")
    expect(at["offline"]).to_be_visible()
    at["shows-values"].check()
    at.is_at("a1-d4 d4-d2")
    at.page.go_back()
    expect(at["message"]).to_contain_text("not answering")
    with Served("--size", 5, "--max-length", 1, port=own.port):
        expect(at["offline"]).to_be_hidden()
        expect(at["verdict"]).to_have_text("First wins in 5 moves.")
        expect(at["message"]).to_be_empty()
        at.click("d4-d1")
        at.is_at("a1-d4 d4-d1")


def test_by_keyboard_alone(visit):
    at = visit(opponent="none", values="on")
    expect(at["verdict"]).to_have_text("First wins in 6 moves.")
    keys = "Tab Tab ArrowLeft Enter Escape ArrowRight Space ArrowDown ArrowDown ArrowRight"
    for key in [*keys.split(), "ArrowRight", "ArrowRight", "Enter"]:
        at.page.keyboard.press(key)
    at.is_at("b1-d3")
    expect(at.dot("d3")).to_be_focused()
    expect(at.dot("d3")).to_have_accessible_name("d3, end of the path")
    expect(at["verdict"]).to_contain_text("wins in")
    for key in ["Tab"] * 7 + ["ArrowDown", "Enter"]:
        at.page.keyboard.press(key)
    at.is_at(f"b1-d3 {rows('moves', '--path', 'b1-d3')[1]['move']}")
    expect(at["ranked"].locator(":focus")).to_have_count(1)


def test_the_focus_goes_to_the_board_when_its_button_is_gone(visit):
    at = visit(opponent="none", values="on", size="2x1")
    at["ranked"].get_by_role("button").press("Enter")
    expect(at["headline"]).to_have_text("Second wins")
    expect(at.dot("a1")).to_be_focused()


def test_a_short_screen_shows_why_a_tap_was_refused(visit):
    at = visit(screen={"viewport": {"width": 360, "height": 560}})
    at.click("a1-c2")
    expect(at["message"]).to_contain_text("not straight")
    expect(at["message"]).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(("size", "move"), [("8x8", "a1-h8"), ("1x8", "a1-a8"), ("2x1", "a1-b1")])
def test_by_touch_on_a_dark_phone(visit, size, move):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "color_scheme": "dark"}
    at = visit(screen=phone, opponent="none", size=size)
    for name in move.split("-"):
        at.dot(name).tap()
        assert min(at.dot(name).bounding_box()[side] for side in ("width", "height")) >= 36
    at.is_at(move)
    assert at.page.evaluate("document.documentElement.scrollWidth") == 360
    expect(at.page.locator("body")).to_have_css("background-color", "rgb(20, 23, 27)")
