"""Puzzles on the served page."""

import re

from plain_solver import PlainGame
from playwright.sync_api import expect
from running import rows

PLAIN = PlainGame(4, 4)


def losing_move(path):
    """The one that lasts longest."""
    moves = rows("moves", "--path", path)
    return next(each["move"] for each in moves if each["result"] == "loss")


def test_a_puzzle_is_failed_explained_solved_and_followed_by_the_next(visit):
    at = visit(values="on")
    at["puzzle-length"].select_option("4")
    at.press("Start puzzles")
    expect(at["detail"]).to_have_text(re.compile("Puzzle 1: only one .* in 4 moves"))
    expect(at["values"]).to_be_hidden()
    at.page.go_back()
    expect(at["puzzle-controls"]).to_be_hidden()
    at.page.go_forward()
    first, second = rows("puzzles", "--moves-left", 4, "--count", 2, "--seed", at.query["seed"])
    at.is_at(path := first["path"])
    at.click(wrong := losing_move(path))
    expect(at["badge"]).to_have_text("✗ Wrong")
    expect(at["board"]).to_have_css("outline-style", "dashed")
    at.page.reload()
    expect(at["detail"]).to_contain_text(f"{wrong} loses")
    at.button("Try again").dblclick()
    at.is_at(path)
    expect(at["badge"]).to_be_empty()
    at.click(first["solution"])
    expect(at["detail"]).to_contain_text(f"{first['solution']} is right")
    expect(at["badge"]).to_have_text("✓ Right")
    expect(at["board"]).to_have_css("outline-style", "solid")
    at.press("Next puzzle")
    expect(at["detail"]).to_contain_text("Puzzle 2")
    at.is_at(second["path"])
    at.press("Show the answer")
    expect(at["detail"]).to_contain_text(f"{second['solution']} is right")
    expect(at["badge"]).to_be_empty()
    at.press("New game")
    expect(at["headline"]).to_have_text("First (you) to move")
    expect(at["puzzle-controls"]).to_be_hidden()


def test_the_solver_defends_and_the_words_follow_the_game(visit):
    at = visit(puzzle=1, seed=1757, moves_left=4, opponent="none")
    (puzzle,) = rows("puzzles", "--count", 1, "--seed", 1757, "--moves-left", 4)
    at.is_at(puzzle["path"])
    played = len(puzzle["path"].split())
    at.click(puzzle["solution"])
    path = at.after_moves(played + 2)
    assert PLAIN.answer(path)["moves_left"] == 2
    expect(at["detail"]).to_contain_text(re.compile(f"is right.* drew {path.split()[-1]}"))
    at.click(wrong := losing_move(path))
    expect(at["detail"]).to_contain_text(f"{wrong} loses")
    expect(at["badge"]).to_have_text("✗ Wrong")
    at.press("Undo")
    at.click(best := PLAIN.answer(path)["best_move"])
    expect(at["headline"]).to_have_text(f"{puzzle['to_move'].capitalize()} (you) wins")
    expect(at["detail"]).to_contain_text(f"{best} keeps the win")
    expect(at["prompt"]).to_contain_text("Solved")


def test_a_puzzle_waits_while_a_side_line_is_shown(visit):
    at = visit(puzzle=1, seed=1757, moves_left=4)
    path = at.after_moves(8)
    at.click(losing_move(path))
    at.after_moves(10)
    at.press("Review so far")
    at["blunders"].get_by_role("button").first.click()
    at.press("Play it out")
    expect(at["puzzle-controls"]).to_be_hidden()
    at = visit(**at.query)
    at.press("Back to the game")
    at.press("Try again")
    at.is_at(path)
    expect(at["review"]).to_be_hidden()
    at.press("Show the answer")
    at.after_moves(10)


def test_neither_a_review_nor_the_address_gives_the_answer_away(visit):
    at = visit(puzzle=1, seed=1757, moves_left=4)
    path = at.after_moves(8)
    expect(at["undo"]).to_be_disabled()
    at.press("Review so far")
    for each in (at, visit(**at.query)):
        expect(each["review-summary"]).to_contain_text("would give the answer away")
        expect(each["blunders"]).to_be_hidden()
    at.click(PLAIN.answer(path)["best_move"])
    tried = at.after_moves(10)
    at.press("Undo")
    at.is_at(path)
    expect(at["detail"]).to_contain_text("Puzzle 1")
    expect(at["undo"]).to_be_disabled()
    assert (at.query["path"], at.query.get("later")) == (path, None)
    at.press("Redo")
    at.is_at(tried)


def test_a_win_with_help_is_no_solution(visit):
    at = visit(puzzle=1, seed=1757, moves_left=4)
    at.after_moves(8)
    at.press("Show the answer")
    at.after_moves(10)
    at.play_to_the_end(PLAIN)
    expect(at["headline"]).to_have_text("First wins")
    expect(at["prompt"]).to_contain_text("Won, but with help. Try again")


def test_a_length_that_has_no_puzzles_gives_way_to_any(visit):
    at = visit(size=3, puzzle=1, moves_left=12)
    expect(at["prompt"]).to_contain_text("This game has no such puzzles. Try other puzzles")
    at.press("Next puzzle")
    expect(at["detail"]).to_contain_text("Puzzle 1: only one move wins")


def test_a_puzzle_outlasts_steps_back_through_its_game(visit):
    at = visit(puzzle=1, seed=1, moves_left=4)
    (puzzle,) = rows("puzzles", "--count", 1, "--seed", 1, "--moves-left", 4)
    at.is_at(puzzle["path"])
    at.press("Empty board")
    at.is_at("")
    expect(at["detail"]).not_to_contain_text("Puzzle")
    expect(at["prompt"]).to_contain_text("This is before puzzle 1")
    at.press("One move on")
    at.is_at(puzzle["path"].split()[0])
    at.page.go_back()
    at.is_at("")
    at.press("Try again")
    at.is_at(puzzle["path"])
    at.click(puzzle["solution"])
    expect(at["detail"]).to_contain_text("is right")


def test_a_late_puzzle_of_a_large_board_is_found_and_then_held_by_its_address(visit):
    puzzle = rows("puzzles", "--size", 11, "--count", 14, "--seed", 783, "--moves-left", 8)[-1]
    at = visit(size=11, puzzle=14, seed=783, moves_left=8)
    at.is_at(puzzle["path"])
    shared = visit(before=lambda page: page.route("**/page/puzzle?*", lambda _: None), **at.query)
    expect(shared["detail"]).to_have_text(re.compile("Puzzle 14: only one .* in 8 moves"))
    shared.click(puzzle["solution"])
    expect(shared["badge"]).to_have_text("✓ Right")


def test_a_hunt_that_takes_long_has_a_way_on(visit):
    never = re.compile("/page/puzzle.*puzzle=500")
    at = visit(
        before=lambda page: page.route(never, lambda route: route.fulfill(json={})),
        puzzle=500,
        moves_left=6,
    )
    expect(at["prompt"]).to_have_text("The search has stopped for now.")
    at.press("Search on")
    expect(at["prompt"]).to_have_text("Searching…")
    at.press("Next puzzle")
    expect(at["detail"]).to_have_text(re.compile("Puzzle 1: .* in 6 moves"))


def test_puzzles_that_run_out_say_so_and_start_again(visit):
    at = visit(puzzle=1, moves_left=1, size="3x1", rules="normal")
    expect(at["detail"]).to_contain_text("Puzzle 1")
    at.press("Next puzzle")
    expect(at["prompt"]).to_have_text("This game has no more such puzzles.")
    at.press("Next puzzle")
    expect(at["prompt"]).to_have_text("Choose a dot to start from.")
    expect(visit(puzzle="<b>")["prompt"]).to_contain_text("is a number from 1, not '<b>'")
    expect(visit(puzzle=1, size=8, moves_left=40)["prompt"]).to_contain_text("too hard to find")
    expect(visit(puzzle=1, path="a1-b1", start=2)["message"]).to_contain_text("puzzle starts at no")
