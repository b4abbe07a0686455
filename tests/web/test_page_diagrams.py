"""The routes and the page, from a diagram."""

import re

from diagrams import EXAMPLE, NO_MOVE, RING
from plain_solver import PlainGame
from playwright.sync_api import expect
from running import error, row, rows


def test_the_routes(server):
    """The diagram's size takes the place of the server's."""
    plain = PlainGame.from_diagram(RING)
    for path in ("", "a1-a3", "a1-a2 a2-b3"):
        found = server.ask("position", diagram=RING, path=path)
        assert found.items() >= (plain.answer(path) | {"diagram": RING}).items()
        reply = server.ask("reply", diagram=RING, path=path)["move"]
        assert plain.answer(f"{path} {reply}")["moves_left"] == found["moves_left"] - 1
    assert server.ask("review", diagram=RING, path=path) == rows(
        "review", "--diagram", RING, "--path", path
    )
    whole, set_up = (server.ask("position", path="a1-b1", diagram=text) for text in ("", EXAMPLE))
    assert (whole["moves_left"], "diagram" in whole) == (8, False)
    assert (
        set_up["moves_left"]
        == row("outcome", "--diagram", EXAMPLE, "--path", "a1-b1")["moves_left"]
    )
    for query in ({"diagram": "E../.."}, {"diagram": RING, "size": "4"}):
        said = error("outcome", *(f"--{name}={text}" for name, text in query.items()), status=2)
        for route in ("/", "/api/position", "/api/review", "/api/reply"):
            response = server.get(route, **query)
            assert (response.status, f"Error: {response.json['error']}\n") == (400, said)


def test_a_game_from_the_address(visit):
    page = visit(diagram=EXAMPLE, values="on")
    for dot, state in (("c1", "missing"), ("b2", "used"), ("a1", "end of the path")):
        expect(page.dot(dot)).to_have_accessible_name(re.compile(f"^{dot}, {state}"))
    expect(page.drawn(".missing")).to_have_count(1)
    expect(page.drawn(".set")).to_have_count(1)
    expect(page["verdict"]).to_have_text("First wins in 10 moves.")
    page.click("a1 c1")
    expect(page["message"]).to_contain_text("lands on c1, a missing dot")
    page.click("b1")
    path = page.after_moves(2)
    assert (page.query["diagram"], page.query["path"]) == (EXAMPLE, path)
    page.press("Copy diagram")
    expect(page["path-message"]).to_have_text("Copied.")
    copied = row("describe", "--diagram", page["path"].input_value())["position"]
    assert copied == row("describe", "--diagram", EXAMPLE, "--path", path)["position"]
    page["last-line"].select_option("normal")
    expect(page["terms"]).to_have_text("4x4 normal, from a diagram")
    page.press("Leave the diagram")
    expect(page.drawn(".missing")).to_have_count(0)
    assert "diagram" not in page.query
    page.page.go_back()
    expect(page.drawn(".missing")).to_have_count(1)


def test_a_pasted_diagram(visit):
    page = visit(opponent="none", values="on")
    page.paste("E../..")
    expect(page["path-message"]).to_contain_text("Row 2 of the diagram has 2 dots")
    expect(page["path"]).to_have_attribute("placeholder", re.compile("or a diagram"))
    page.paste(f'diagram: "{RING}"')
    expect(page["path-message"]).to_contain_text("a diagram, which goes under Path by itself")
    page.paste(f'"{RING}"')
    expect(page["dots"].get_by_role("button")).to_have_count(9)
    expect(page.drawn(".label")).to_have_count(8)
    page.click("b2")
    expect(page["message"]).to_have_text("First choose a free dot.")
    page.paste("a1-d4")
    expect(page["path-message"]).to_contain_text("which is 3x3. The path was read on the diagram.")
    page.paste("a1-a3 a3-c3")
    expect(page["detail"]).to_contain_text("Second drew a3-c3")
    assert page.query["diagram"] == RING
    page.paste(NO_MOVE)
    expect(page["headline"]).to_have_text("First wins")
    page["columns"].select_option("4")
    expect(page["terms"]).to_have_text("4x3 misère")


def test_puzzles_from_a_diagram(visit):
    options = ["--diagram", EXAMPLE, "--count", 1, "--moves-left", 4, "--seed", 1]
    page = visit(diagram=EXAMPLE, puzzle=1, moves_left=4, seed=1)
    page.is_at(row("puzzles", *options)["path"])
    expect(page["detail"]).to_contain_text("only one move wins")


def test_the_page_in_one_file_copies_a_diagram_but_plays_none(visit, page_file):
    page = visit(page_file.as_uri(), diagram=EXAMPLE)
    expect(page["message"]).to_contain_text("a diagram needs holdline serve")
    page.paste("a1-d4")
    expect(page["detail"]).to_contain_text("First drew a1-d4")
    page.press("Copy diagram")
    page.is_at("E.../.o../..o./...E a1-d4")
    expect(page["path-message"]).to_contain_text("first and second swap names")
