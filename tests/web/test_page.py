"""The served page, driven in Chromium."""

import re

import matplotlib.image
import pytest
from browsing import FINISHED
from plain_solver import PlainGame
from playwright.sync_api import expect
from running import read_csv, rows, run


def test_a_first_visit_has_the_rules_and_a_game_against_the_solver(visit):
    at = visit()
    expect(at.page.get_by_text("Never touch or cross the path")).to_be_visible()
    expect(at["rules"]).to_contain_text("a straight line of any length:")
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
    expect(at["rules"]).to_contain_text("a straight line of up to 2 steps:")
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
    assert query == chosen | {"opponent": "beginner", "as": "second", "by": "s"}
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
    expect(at["path-message"]).to_be_in_viewport(ratio=0.9)
    at.press("Copy path")
    expect(at["path-message"]).to_have_text("Copied.")
    assert at.page.evaluate("navigator.clipboard.readText()") == "a1-b2 b2-c2"
    at.paste("a1-a2")
    expect(at["players-note"]).to_have_text("You play second in this game, and first in a new one.")
    at.press("New game")
    expect(at["headline"]).to_have_text("First (you) to move")
    expect(at["prompt"]).to_contain_text("Back has the moves that you left")


def test_a_pasted_game_has_no_authors(visit):
    at = visit()
    at.paste(FINISHED)
    expect(at["headline"]).to_have_text("Second wins")
    at.has_authors(*[None] * 7)
    expect(at["first-player"]).to_have_text("First")
    at.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    at.press("Move 2 c1-c4 by second, a blunder")
    at["path"].fill("something else")
    at.press("Copy path")
    expect(at["path-message"]).to_have_text("Copied.")
    assert at.page.evaluate("navigator.clipboard.readText()") == "a3-c1 c1-c4"


def test_an_address_of_the_page_can_be_pasted(visit):
    at, other = visit(), visit(size="5x2", path="a1-e1", later="e1-e2", opponent="none")
    at.paste(other.page.url.replace("a1-e1", "a1-e2"))
    expect(at["path-message"]).to_contain_text("not straight")
    expect(at["headline"]).to_have_text("First (you) to move")
    at.paste(at.page.url.partition("?")[0] + "elsewhere?page=1")
    expect(at["path-message"]).to_contain_text("Cannot read the path")
    at.paste(other.page.url)
    at.is_at("a1-e1")
    assert at.query == other.query


def test_the_remarks_on_the_path_of_an_address(visit):
    at = visit(path="a1 b1 c1")
    doubt = run("outcome", "--path", "a1 b1 c1").stderr.strip()
    expect(at["remarks"]).to_contain_text(f"{doubt}. A list of dots does not tell in what order")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"path": "a1-d4 d4-b3"}, "move 2 (d4-b3) is not straight"),
        ({"size": "4x3", "path": "(0,0)-(0,2)"}, "say which, under Path"),
        ({"rules": "sudden"}, "for rules, 'sudden' is not one of"),
        ({"max_length": "two"}, "for max_length, 'two' is not a valid integer"),
        ({"opponent": "god"}, "no known opponent"),
    ],
)
def test_a_damaged_address_stays_though_the_solver_is_to_move(visit, query, said):
    asked = []
    at = visit(before=lambda page: page.on("request", asked.append), **query, **{"as": "second"})
    at["shows-values"].check()
    expect(at["verdict"]).to_contain_text("wins in")
    expect(at["message"]).to_contain_text(said)
    expect(at["message"]).not_to_contain_text("--")
    at.is_at(query.get("path", ""))
    assert at.query == query | {"as": "second"}
    assert not any("/api/reply" in request.url for request in asked)


@pytest.mark.parametrize("name", ["path", "size", "later"])
def test_a_wrong_address_is_explained_as_text(visit, name):
    at = visit(**{name: "<img/src=x>"})
    expect(at["message"]).to_contain_text("'<img/src=x>'")
    expect(at.page.locator("#message img")).to_have_count(0)
    assert at.query == {name: "<img/src=x>"}
    at.click("a1-d4")
    at.is_at(re.compile("a1-d4"))


def test_a_browser_that_cannot_run_the_page_is_told_what_it_needs(browser, server):
    with browser.new_context(java_script_enabled=False) as context:
        (page := context.new_page()).goto(server.address)
        expect(page.get_by_text("as new as Safari 15")).to_be_visible()
        expect(page.get_by_text("slow to arrive")).to_be_hidden()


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
    name, file = at.saved("Save review")
    assert name == "holdline-4x4-review.csv"
    assert file.read_text() == run("review", "--path", FINISHED).stdout


def test_the_review_names_each_quality_and_plays_out_a_refutation(visit):
    at, review = visit(opponent="none", path=FINISHED), rows("review", "--path", FINISHED)
    expect(at["moves"].locator(".quality")).to_have_text([row["quality"] for row in review])
    at["blunders"].get_by_role("button").first.click()
    expect(at["prompt"]).to_contain_text(f"After a3-c1, second wins by {review[0]['refutation']}.")
    at.press("Play it out")
    at.is_at(review[0]["move"])
    assert at.query["later"] == review[0]["refutation"]
    at.page.reload()
    expect(at["moves-title"]).to_have_text("Side line")
    at.press("One move on")
    expect(at["review-summary"]).to_contain_text("decided at move 5")
    assert at.saved("Save review")[1].read_text() == run("review", "--path", FINISHED).stdout
    at.press("Back to the game")
    at.is_at("")
    assert at.query["later"] == FINISHED
    at.page.go_back()
    expect(at["moves-title"]).to_have_text("Side line")


def test_a_review_so_far_outlasts_back_and_a_reload(visit):
    at = visit(opponent="none")
    at.click("a1-b1 b1-d1 a1-a3")
    at.after_moves(3)
    at.press("Review so far")
    at["blunders"].get_by_role("button").first.click()
    at.is_at("")
    for step, path in [
        (at.page.reload, ""),
        (at.page.go_back, "a1-b1 b1-d1 a1-a3"),
        (at.page.go_back, "a1-b1 b1-d1"),
    ]:
        step()
        at.is_at(path)
        expect(at["review-summary"]).to_contain_text("So far the game was decided")
    at.click("a1-a2")
    expect(at["review"]).to_be_hidden()


def test_a_partial_review_is_saved_as_one(visit):
    at = visit(size=8, opponent="none", path="c3-d4", review="on")
    name, file = at.saved("Save partial review")
    assert name == "holdline-8x8-partial-review.csv"
    assert [row["note"] for row in read_csv(file)] == ["partial review: this move is not settled"]


def test_the_picture_has_both_players_lines(visit):
    at = visit(opponent="none", path="a1-d4 d4-d2")
    with at.saved("Save picture")[1].open("rb") as stream:
        pixels = (matplotlib.image.imread(stream)[..., :3] * 255).round()
    for colour in ("1763b0", "bd5408"):
        assert (pixels == list(bytes.fromhex(colour))).all(axis=2).sum() > 3000


def test_a_winner_shows_before_its_length(visit):
    at = visit(size=6, opponent="none", path="a3-f3 a3-a1")
    next_held = at.hold(re.compile(r"/api/position\?(?!.*winners_first)"))
    at["shows-values"].check()
    expect(at["verdict"]).to_have_text("First wins.")
    expect(at.drawn(".label.win").first).to_have_text("W")
    next_held().continue_()
    at.page.unroute_all()
    expect(at["verdict"]).to_have_text(re.compile(r"First wins in \d+ moves"))
    expect(at.drawn(".label.win").first).to_have_text(re.compile(r"W\d+"))
    at.press("Review so far")
    expect(at["moves"].locator(".quality")).to_have_text(["best", "lost"])


def test_the_list_of_values_starts_at_the_top_and_holds_still(visit, server):
    at = visit(opponent="none", values="on")
    buttons, names = at["ranked"].get_by_role("button"), at["ranked"].locator("b")
    next_held = at.hold("**/api/position?*path=c*")
    last = server.ask("position")["moves"]
    move = next(each["move"] for each in reversed(last) if each["move"][0] == "c")
    buttons.filter(has_text=move).dblclick()
    at.is_at(move)
    whole = server.ask("position", path=move)
    best_first = [each["move"] for each in whole["moves"]]
    blank = [{"move": name, "result": None, "moves_left": None} for name in best_first[::-1]]
    next_held().fulfill(json={"winner": None, "moves_left": None, "moves": blank})
    expect(names).to_have_text(best_first[::-1])
    assert at["ranked"].evaluate("list => list.scrollTop") == 0
    next_held().continue_()
    expect(at["verdict"]).to_contain_text("wins in")
    expect(names).to_have_text(best_first[::-1])
    at["headline"].hover()
    expect(names).to_have_text(best_first)


def test_a_long_list_of_values_is_narrowed_by_a_dot(visit):
    at = visit(size=11, opponent="none", values="on")
    expect(at["values-cut"]).to_contain_text("120 of 1,980 moves are listed")
    at.click("k11")
    expect(at["ranked"].get_by_role("button")).to_have_count(30)
    at["ranked"].get_by_role("button", name="a1-k11").click()
    at.is_at("a1-k11")


def test_an_unproved_reply_stays_marked(visit):
    at = visit(size=8)
    at.click("c3-d4")
    expect(at["detail"]).to_contain_text("which is unproved")
    at["opponent"].select_option("")
    at.page.get_by_role("button", name="end of the path").first.click()
    at.page.get_by_role("button", name="in reach").first.click()
    at.after_moves(3)
    visit(**at.query).has_authors("you", "solver, unproved", None)
    at.page.reload()
    at.has_authors("you", "solver, unproved", None)
    expect(at["moves"].locator(".author").last).to_have_text("solver, unproved")
    at.press("One move back")
    expect(at["detail"]).to_contain_text("which is unproved")


def test_the_solver_thinks_on_until_it_is_told_to_move_now(visit):
    def guess(route):
        seeds.append(re.search("seed=([0-9]*)", route.request.url)[1])
        reply = {"move": "a1-a2", "proved": False, "at_random": False, "go_on_with_seed": "7"}
        route.fulfill(json=reply)

    seeds = []
    at = visit(before=lambda page: page.route("**/api/reply?*", guess))
    expect(at["move-now"]).to_be_hidden()
    at.click("a1-b1")
    expect(at["prompt"]).to_contain_text("thinking until its move is proved")
    while len(seeds) < 2:
        at.page.wait_for_timeout(50)
    at.press("Move now")
    at.is_at("a1-b1 a1-a2")
    at.has_authors("you", "solver, unproved")
    expect(at["move-now"]).to_be_hidden()
    assert seeds[:2] == ["", "7"]


def test_whoever_is_to_move_can_and_each_line_keeps_its_author(visit):
    at = visit()
    at.click("a1-d4")
    at.after_moves(2)
    at.press("One move back")
    at.click("a1-a2")
    at.has_authors("you", "you")
    at.press("One move back")
    at.press("Let the solver move")
    at.has_authors("you", "solver")
    at.press("Undo")
    at["side"].select_option("second")
    at.has_authors("solver")
    expect(at["headline"]).to_have_text("Second (you) to move")


def test_another_side_is_for_the_next_game_once_this_one_has_begun(visit):
    at = visit(size="4x1", rules="normal")
    at.click("a1-b1")
    expect(at["headline"]).to_have_text("Second (solver) wins")
    at["side"].select_option("second")
    at.page.reload()
    expect(at["players-note"]).to_have_text("You play first in this game, and second in a new one.")
    expect(at["headline"]).to_have_text("Second (solver) wins")
    at.press("New game")
    expect(at["headline"]).to_have_text("First (solver) wins")
    at.page.reload()
    at["longest"].select_option("1")
    expect(at["headline"]).to_have_text("Second (you) to move")
    at.has_authors("solver")
    at["side"].select_option("first")
    expect(at["headline"]).to_have_text("Second (you) to move")
    at.has_authors("solver")


def test_a_step_back_frees_the_side_that_was_chosen_too_late(visit):
    at = visit()
    at.click("a1-d4")
    at.after_moves(2)
    at["side"].select_option("second")
    expect(at["side"]).to_have_value("second")
    at.press("Undo")
    expect(at["headline"]).to_have_text("First (you) to move")
    expect(at["side"]).to_have_value("first")
    at["side"].select_option("second")
    at.has_authors("solver")
    expect(at["headline"]).to_have_text("Second (you) to move")


def test_another_side_leaves_a_finished_game_in_the_list(visit):
    at = visit(path=FINISHED, by="ysysysy", **{"as": "first"})
    at.press("Undo")
    at["side"].select_option("second")
    expect(at["headline"]).to_have_text("First (solver) to move")
    expect(at["solver-moves"]).to_be_visible()
    at.has_authors(*["you", "solver"] * 3, "you")


def test_a_double_click_is_one_click_but_on_the_buttons_that_step(visit):
    at = visit(opponent="none", path="a1-d4 d4-d2")
    at.dot("a1").dblclick()
    expect(at.dot("a1")).to_have_attribute("aria-pressed", "true")
    at.dot("a3").dblclick()
    at.after_moves(3)
    expect(at.drawn(".selection")).to_have_count(0)
    at.button("One move back").dblclick()
    at.is_at("a1-d4")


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
