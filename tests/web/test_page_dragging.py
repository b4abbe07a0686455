"""A drag draws the line that was meant or says why not, and nothing else draws one."""

import re

import pytest
from browsing import FINISHED, PHONE
from playwright.sync_api import expect

STEPS = 6


def drag(at, move):
    start, stop = move.split("-")
    at.dot(start).drag_to(at.dot(stop))


class Fingers:
    """Real touches, so that the browser decides whether the page scrolls."""

    def __init__(self, at):
        self._session = at.page.context.new_cdp_session(at.page)

    def send(self, kind, *spots):
        points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(spots)]
        self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def slide(self, start, stop):
        self.send("touchStart", start)
        for share in ((step + 1) / STEPS for step in range(STEPS)):
            self.send("touchMove", [a + share * (b - a) for a, b in zip(start, stop, strict=True)])

    def lift(self):
        self.send("touchEnd")


def scrolled(at):
    return at.page.evaluate("scrollY")


def draws_next(at, move, path):
    """A move that was not meant would have come before this one."""
    at.page.keyboard.press("Escape")
    at.click(move)
    at.is_at(path)


def test_a_drag_goes_from_an_end_or_towards_one(visit):
    at = visit(opponent="none")
    for move, path, why in [
        ("d4-a1", "a1-d4", ""),
        ("b4-b3", "a1-d4", "First choose an end of the path: a1 or d4."),
        ("d2-d4", "a1-d4 d4-d2", ""),
        ("a1-c2", "a1-d4 d4-d2", "Move 3 (a1-c2) is not straight"),
        ("b4-d2", "a1-d4 d4-d2", "Move 3 (b4-d2) passes through c3"),
        ("a1-a3", "a1-d4 d4-d2 a1-a3", ""),
    ]:
        drag(at, move)
        at.is_at(path)
        expect(at["message"]).to_have_text(re.compile(re.escape(why)) if why else "")


def test_a_drag_out_of_turn_gets_the_reason_that_a_tap_does(visit):
    over = visit(path=FINISHED)
    drag(over, "b3-b2")
    expect(over["message"]).to_contain_text("The game is over")
    at = visit()
    next_board, _ = at.hold("**/page/track?*"), at.hold("**/api/reply?*")
    drag(at, "a1-b1")
    board = next_board()
    drag(at, "b1-c1")  # before the board of the first has come
    board.continue_()
    expect(at["message"]).to_have_text("It is the solver's turn.")


def test_neither_a_slip_nor_a_drag_that_escape_drops_is_a_line(visit):
    at = visit(opponent="none")
    mouse, (left, y), (right, _) = at.page.mouse, at.centre_of("a1"), at.centre_of("b1")
    border = (left + right) / 2
    mouse.move(border - 3, y)
    mouse.down()
    mouse.move(border + 3, y)
    mouse.up()
    mouse.move(left, y)
    mouse.down()
    mouse.move(right, y)
    expect(at.drawn(".preview")).to_have_count(1)
    at.page.keyboard.press("Escape")
    expect(at.drawn(".preview, .selection")).to_have_count(0)
    mouse.up()
    draws_next(at, "d3-d4", "d3-d4")


@pytest.mark.parametrize(
    ("path", "chosen", "move", "after"),
    [
        ("", "", "a1-d4", "a1-d4"),
        ("", "", "d2-a2", "a2-d2"),
        ("", "b4", "b4-b1", "b1-b4"),
        ("a1-d4", "", "d4-d2", "a1-d4 d4-d2"),
        ("a1-d4", "", "a4-d4", "a1-d4 d4-a4"),
    ],
)
def test_a_finger_draws_without_scrolling(visit, path, chosen, move, after):
    at = visit(screen=PHONE, opponent="none", path=path)
    at.click(chosen)
    fingers = Fingers(at)
    fingers.slide(*map(at.centre_of, move.split("-")))
    expect(at.drawn(".preview")).to_have_count(1)
    fingers.lift()
    at.is_at(after)
    assert scrolled(at) == 0


@pytest.mark.parametrize(
    ("path", "start", "aside", "stop"),
    [
        ("", "b4", 0, "b1"),
        ("", "b4", 0, "c1"),
        ("a1-d4", "a4", 0, "a1"),
        ("a1-d4", "d4", -32, "d2"),
    ],
    ids=["an empty board", "at a slant", "towards an end", "beside an end"],
)
def test_a_swipe_scrolls_and_draws_nothing(visit, path, start, aside, stop):
    at = visit(screen=PHONE, opponent="none", path=path)
    fingers, (x, y) = Fingers(at), at.centre_of(start)
    fingers.slide((x + aside, y), at.centre_of(stop))
    fingers.lift()
    expect(at.page.get_by_role("heading", level=1)).not_to_be_in_viewport()
    expect(at.drawn(".preview, .selection")).to_have_count(0)
    expect(at["message"]).to_be_empty()
    draws_next(at, "a1-b1", f"{path} a1-b1".strip())


@pytest.mark.parametrize("is_dragging", [False, True])
def test_two_fingers_draw_nothing(visit, is_dragging):
    at = visit(screen=PHONE, opponent="none")
    fingers, first, second = Fingers(at), at.centre_of("c2"), at.centre_of("a4")
    if is_dragging:
        fingers.slide(at.centre_of("a2"), first)
    else:
        fingers.send("touchStart", first)
    fingers.send("touchStart", first, second)
    fingers.lift()
    expect(at.drawn(".preview, .selection")).to_have_count(0)
    draws_next(at, "d3-d4", "d3-d4")
