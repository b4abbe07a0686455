"""The page when answers are slow, fail or never come, and when its server is restarted."""

import re
import signal

import pytest
from browsing import Visit
from playwright.sync_api import expect
from serving import Served


def with_own_clock(page):
    """So that a test can skip a wait."""
    page.clock.install()


def test_values_fill_in_and_a_late_answer_is_dropped(visit, server):
    at = visit(opponent="none", path="a1-d4 d4-d2")
    whole = server.ask("position", path="a1-d4 d4-d2")
    blank = [{"move": m["move"], "result": None, "moves_left": None} for m in whole["moves"]]
    next_round = at.hold("**/api/position?*d4-d2&*")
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


def test_undo_drops_the_reply_that_is_on_its_way(visit):
    at = visit()
    next_held = at.hold("**/api/reply?*a1-b1*")
    at.click("a1-b1")
    next_held()
    at.click("b1")
    expect(at["message"]).to_have_text("It is the solver's turn.")
    with at.page.expect_event("requestfailed", lambda request: "/api/reply" in request.url):
        at.press("Undo")
    at.click("d4-d3")
    at.is_at(re.compile(r"d3-d4 \S+$"))


def test_clicks_that_come_before_a_slow_board_are_not_lost(visit):
    at = visit(before=with_own_clock, opponent="none")
    at.page.clock.pause_at(at.page.evaluate("Date.now()") / 1000 + 60)
    next_held = at.hold("**/page/track?*")
    at.click("a1-d4 d4-d2")
    at["headline"].hover()
    expect(at.drawn(".preview")).to_have_count(1)
    for path in ("a1-d4", "a1-d4 d4-d2"):
        next_held().continue_()
        at.is_at(path)


def test_a_reply_that_hangs_is_told_of_and_asked_for_again(visit):
    at = visit(before=with_own_clock)
    next_held = at.hold("**/api/reply?*")
    at.click("a1-d4")
    hanging = next_held()
    at.page.clock.run_for(5000)
    expect(at["offline"]).to_contain_text("slow to answer")
    with at.page.expect_event("requestfailed", lambda request: request == hanging.request):
        at.page.clock.run_for(6000)
    next_held().continue_()
    at.has_authors("you", "solver")
    expect(at["offline"]).to_be_empty()


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        ({"status": 503, "body": "Service Unavailable"}, "The server is busy"),
        ({"status": 500, "json": {"error": "its terminal says why"}}, "Its terminal says why."),
        ({"status": 429, "json": {"message": "slow down"}}, "The server is busy"),
        ({"status": 404, "body": "<h1>Not Found</h1>"}, "status 404. Still trying"),
        ({"status": 200, "body": '{"cut": '}, "not answering"),
    ],
)
def test_every_request_that_fails_is_made_again(visit, failure, said):
    at = visit(before=with_own_clock, path="a1-d4 d4-d2", values="on", review="on")
    next_held = at.hold(re.compile("/page/track|/api/reply"))
    at.click("a1-a3")
    for _ in ("the move", "the reply", "its board"):
        next_held().fulfill(**failure)
        expect(at["offline"]).to_contain_text(said)
        at.page.clock.run_for(1500)
        next_held().continue_()
    at.has_authors(None, None, "you", "solver")
    expect(at["offline"]).to_be_empty()


def test_a_page_starts_though_its_first_request_fails(visit):
    def fail_at_first(page):
        page.route("**/page/choices?*", lambda route: route.abort(), times=1)

    visit(before=fail_at_first, path="a1-d4").is_at("a1-d4")


def test_a_request_that_is_too_long_is_not_made_again(visit):
    at = visit()
    at.page.route("**/page/track?*", lambda route: route.fulfill(status=414))
    at.paste("a1-d4")
    expect(at["path-message"]).to_have_text("The server answered with status 414.")


@pytest.mark.parametrize(
    ("slow", "said"), [("**/main.js", "slow to arrive"), ("**/page/choices?*", "slow to answer")]
)
def test_a_slow_start_is_not_blamed_on_the_browser(browser, server, slow, said):
    with browser.new_context() as context:
        at = Visit(context.new_page())
        next_held = at.hold(slow)
        at.page.goto(server.address, wait_until="commit")
        expect(at.page.get_by_text(said)).to_be_visible()
        expect(at.page.get_by_text("as new as Safari 15")).to_be_hidden()
        expect(at["settings"]).to_be_hidden()
        next_held().continue_()
        expect(at["detail"]).to_have_text("Whoever draws the last line loses.")
        expect(at["settings"]).to_be_visible()


def test_the_game_and_the_settings_outlast_the_server(visit):
    with Served() as own:
        at = visit(own.address, opponent="none")
        at.click("a1-d4 d4-d2")
        at.is_at("a1-d4 d4-d2")
        at.page.reload()
        at.is_at("a1-d4 d4-d2")
        own.process.send_signal(signal.SIGSTOP)
        try:
            expect(at["offline"]).to_contain_text("slow to answer")
        finally:
            own.process.send_signal(signal.SIGCONT)
        expect(at["offline"]).to_be_empty()
    at.click("a1-a2")
    expect(at["offline"]).to_contain_text("not answering")
    at["headline"].click()  # which fails if anything covers it
    at["shows-values"].check()
    at.page.go_back()
    at.is_at("a1-d4")
    at.page.go_forward()
    at.is_at("a1-d4 d4-d2")
    at["columns"].select_option("3")
    at["opponent"].select_option("easy")
    at["rows"].select_option("3")
    at["side"].select_option("second")
    at.press("Empty board")
    at.press("One move on")
    at.is_at("a1-d4")
    with Served("--size", 5, "--max-length", 1, port=own.port):
        expect(at["terms"]).to_have_text("3x3 misère")
        at.has_authors("solver")
        expect(at["verdict"]).to_contain_text("wins in")
        expect(at["offline"]).to_be_empty()
        assert at.query.items() >= {"opponent": "easy", "as": "second", "values": "on"}.items()
