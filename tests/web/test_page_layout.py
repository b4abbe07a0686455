"""On a small screen, the board is whole, and whatever changes is in sight."""

import pytest
from browsing import FINISHED, PHONE
from playwright.sync_api import expect

# With nothing over it, the middle of each dot's button is that button's to click.
IS_UNCOVERED = """(dots) => dots.every((dot) => {
    const { x, y, width, height } = dot.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === dot;
})"""

on_each_phone = pytest.mark.parametrize(
    "screen",
    [
        PHONE | {"viewport": {"width": w, "height": h}}
        for w, h in [(375, 553), (360, 640), (844, 340)]
    ],
    ids=lambda screen: "{width}x{height}".format(**screen["viewport"]),
)


def shows(at, *parts):
    for part in parts:
        expect(at[part]).to_be_in_viewport(ratio=0.99)
    assert at["dots"].get_by_role("button").evaluate_all(IS_UNCOVERED)


@on_each_phone
def test_from_a_first_visit_to_the_review(visit, screen):
    at = visit(screen=screen, opponent="none")
    expect(at.page.get_by_text("Never touch or cross the path")).to_be_visible()
    shows(at, "headline", "board", "prompt")
    at.click(FINISHED)
    expect(at["review-summary"]).to_contain_text("decided at move 5")
    shows(at, "headline", "board", "new-game", "review-summary")
    at["blunders"].get_by_role("button").last.tap()
    shows(at, "headline", "board", "prompt", "punish")
    at.button("Move 2 c1-c4 by second, a blunder").tap()
    at.is_at("a3-c1 c1-c4")
    shows(at, "board")
    at["shows-values"].check()
    at["ranked"].get_by_role("button").last.tap()
    at.after_moves(3)
    shows(at, "board")


@on_each_phone
def test_each_task_and_verdict_of_a_puzzle_comes_into_sight(visit, screen):
    at = visit(screen=screen, puzzle=1, seed=1, moves_left=2)
    expect(at["detail"]).to_contain_text("Puzzle 1")
    for button, said in [("Show the answer", "is right"), ("Next puzzle", "Puzzle 2")]:
        at.page.evaluate("scrollTo(0, 150)")
        expect(at["headline"]).not_to_be_in_viewport()
        at.press(button)
        expect(at["detail"]).to_contain_text(said)
        shows(at, "turn", "board", "next-puzzle")


def test_on_its_side_a_phone_scrolls_back_to_each_refusal(visit):
    at = visit(screen=PHONE | {"viewport": {"width": 844, "height": 340}}, path="a1-d4")
    for dot in ("b1", "c1"):  # which get the same words
        at["save-picture"].scroll_into_view_if_needed()
        expect(at["said"]).not_to_be_in_viewport()
        at.page.touchscreen.tap(*at.centre_of(dot))
        expect(at["message"]).to_contain_text("First choose an end")
        shows(at, "board", "message")


def test_a_refusal_below_the_screen_comes_into_sight(visit):
    at = visit(screen=PHONE | {"viewport": {"width": 320, "height": 380}}, path="a1-d4")
    expect(at["said"]).not_to_be_in_viewport(ratio=0.99)
    at.page.touchscreen.tap(*at.centre_of("b1"))
    shows(at, "board", "message")


@pytest.mark.parametrize(("width", "height"), [(360, 560), (800, 700), (683, 650), (844, 340)])
def test_a_small_window_shows_why_a_move_was_refused(visit, width, height):
    at = visit(screen={"viewport": {"width": width, "height": height}}, max_length=2)
    at.click("a1-c2")
    expect(at["message"]).to_contain_text("not straight")
    expect(at["terms"]).to_contain_text("longest line 2")
    for part in ("message", "keys", "terms", "headline"):
        expect(at[part]).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(("size", "move"), [("8x8", "a1-h8"), ("1x8", "a1-a8"), ("2x1", "a1-b1")])
def test_by_touch_on_a_dark_phone(visit, size, move):
    at = visit(screen=PHONE, opponent="none", size=size)
    for name in move.split("-"):
        at.dot(name).tap()
        assert min(at.dot(name).bounding_box()[side] for side in ("width", "height")) >= 36
    at.is_at(move)
    assert at.page.evaluate("document.documentElement.scrollWidth") == 360
    assert at["settings"].bounding_box()["y"] < at["moves"].bounding_box()["y"]
    expect(at.page.locator("body")).to_have_css("background-color", "rgb(20, 23, 27)")
