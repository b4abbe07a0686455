"""A game stays what it was: in its address, in a picture, and in who is said to have won."""

from urllib.parse import urlencode

import pytest
from browsing import FINISHED
from playwright.sync_api import expect
from running import run

NOTE_THE_CAPTION = """() => {
    const pen = CanvasRenderingContext2D.prototype;
    const { fillText } = pen;
    pen.fillText = function (text, ...place) {
        window.caption = text;
        fillText.call(this, text, ...place);
    };
}"""


def test_a_side_line_stays_one(visit):
    own = visit(path=FINISHED, by="ysysysy", **{"as": "first"})
    expect(own["headline"]).to_have_text("Second (solver) wins")
    own["blunders"].get_by_role("button").nth(3).click()
    own.press("Play it out")
    expect(own["moves-title"]).to_have_text("Side line")
    own["moves"].get_by_role("button").last.click()
    at = visit(**own.query)
    expect(at["headline"]).to_have_text("First wins")
    expect(at["moves-title"]).to_have_text("Side line")
    at.page.evaluate(NOTE_THE_CAPTION)
    at.saved("Save picture")
    assert at.page.evaluate("caption") == "4x4 misère. Side line. First wins."
    assert at.saved("Save review")[1].read_text() == run("review", "--path", FINISHED).stdout
    at.press("Back to the game")
    at.is_at("a3-c1 c1-c4 c4-d4")
    at.has_authors(*["you", "solver"] * 3, "you")


def test_a_win_that_two_drew_is_credited_to_neither(visit):
    at = visit(path="a3-c1 c1-c4", by="ys", **{"as": "first"})
    at["opponent"].select_option("")
    at.click(FINISHED.removeprefix("a3-c1 c1-c4"))
    at.has_authors("you", "solver", *[None] * 5)
    expect(at["headline"]).to_have_text("Second wins")


def test_the_authors_are_those_of_the_path_that_they_came_with(visit):
    at = visit(path="a1-d4 d4-d2", later="a1-a3", by="yun", opponent="none")
    at.has_authors("you", "solver, unproved", None)
    assert at.query["by"] == "yun"
    visit(**at.query | {"later": "a1-a3 d2-c1"}).has_authors(*[None] * 4)


def test_a_list_of_dots_gets_no_review(visit):
    at = visit(opponent="none")
    at.paste("b3 b4 a4 a3 c1 c4 d4 d1")
    expect(at["headline"]).to_have_text("Second wins")
    for each in (at, linked := visit(**at.query)):
        expect(each["review-summary"]).to_contain_text("a list of dots does not tell in what order")
        expect(each.drawn(".mistaken")).to_have_count(0)
        expect(each["save-review"]).to_be_hidden()
    for played, move, said in [(2, "a4-a3 a3-a2", "no review"), (0, "a1-b1", "So far the game")]:
        linked["moves"].get_by_role("button").nth(played).click()
        linked.click(move)
        linked.press("Review so far")
        expect(linked["review-summary"]).to_contain_text(said)


def test_later_moves_are_read_as_the_path_is(visit):
    at = visit(size="4x3", notation="rc", path="(0,0)-(0,3)", later="(0,3)-(2,3)")
    at.press("One move on")
    at.is_at("a1-d1 d1-d3")
    listed = visit(later="a1 b1 c2", review="on")
    expect(listed["review-summary"]).to_contain_text("no review")


@pytest.mark.parametrize("ampersand", ["&amp;", "&amp%3B"])
def test_an_address_from_the_source_of_a_page(visit, ampersand):
    at, query = visit(), urlencode({"opponent": "none", "path": "a1-c3", "size": 3})
    address = f"{at.page.url.partition('?')[0]}?{query.replace('&', ampersand)}"
    at.paste(address)
    expect(at["terms"]).to_have_text("3x3 misère")
    at.is_at("a1-c3")
    at.page.goto(address)
    expect(at["terms"]).to_have_text("3x3 misère")
    at.is_at("a1-c3")
