"""Positions from diagrams have the plain solver's values, from whichever source."""

import random

import pytest
from diagrams import EXAMPLE, NO_MOVE, RING, random_diagram
from plain_solver import PlainGame
from running import error, row, rows, run

from holdline_cli import Game
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._solver.sources.locator import SourceLocator
from holdline_cli._support.budget import Budget

BOTH_RULES = pytest.mark.parametrize("rules", ["misere", "normal"])


def check_answers(game, plain, diagram, path):
    expected, found = plain.answer(path), game.best_move(path, diagram=diagram)
    assert {name: getattr(found, name) for name in expected} == expected, (diagram, path)
    assert len((found.line or "").split()) == expected["moves_left"]
    assert not plain.moves(plain.play(f"{path} {found.line or ''}"))


@BOTH_RULES
@pytest.mark.parametrize("ends", [0, 1, 2])
@pytest.mark.parametrize(
    ("width", "height", "limit"), [(4, 4, None), (8, 8, 2), (11, 3, None), (9, 11, None)]
)
def test_random_diagrams(rules, ends, width, height, limit):
    """On 4x4, the table holds some of them."""
    game, rng = Game(f"{width}x{height}", rules=rules, max_length=limit), random.Random(ends)
    if width == 4:
        game.outcome()
    for _ in range(8):
        diagram = random_diagram(rng, width, height, ends, 9 if ends else 8)
        plain = PlainGame.from_diagram(diagram, rules == "misere", limit)
        played = plain.random_path(rng).split()
        for path in ("", " ".join(played[:2])):
            check_answers(game, plain, diagram, path)
        for move in game.moves(diagram=diagram).itertuples():
            after = plain.answer(move.move)
            assert (move.winner, move.moves_left) == (after["winner"], after["moves_left"])
        review = game.review(played, diagram=diagram)
        before = [plain.answer(" ".join(played[:number])) for number in range(len(played))]
        assert review.winner_before.tolist() == [each["winner"] for each in before]
        assert review.best_move.tolist() == [each["best_move"] for each in before]
        proved = game.prove(diagram=diagram, exact=True) if rng.random() < 0.2 else None
        assert proved is None or proved.moves_left[0] == plain.answer("")["moves_left"]


def test_the_table_answers_what_it_holds_and_the_search_the_rest(monkeypatch):
    loads, load = [], SourceLocator._load_search
    monkeypatch.setattr(SourceLocator, "_load_search", lambda *a: loads.append(1) or load(*a))
    solver = Solver(Variant(4, 4))
    unreached = ["E..E/..../..../....", "E.../..../..../...."]
    for diagram in ("EooE/..../..../....", "oooo/oooo/oooo/E...", "oooo/oooo/oooo/o..."):
        solver.answer(GameState.parse(diagram=diagram), Budget())
        assert not loads
    mixed = [solver.start, *(GameState.parse(diagram=each) for each in unreached), solver.start]
    assert solver.answers(mixed, Budget()) == [solver.answer(each, Budget()) for each in mixed]
    assert loads == [1]


def test_no_table_is_built_for_a_diagram(home):
    assert row("outcome", "--diagram", RING)["moves_left"] == 6
    assert not list(home.glob("*.parquet"))


@BOTH_RULES
def test_large_diagrams_have_the_values_of_a_table(rules, tmp_path, home):
    """Each is a position of a 5x4 game, which with no table is searched."""
    Game("5x4", rules=rules).solve(file := tmp_path / "table.parquet")
    table, search = Game(table=file), Game(rules=rules)
    for path in ("a1-a2", "b2-c3", "a1-b2 b2-b1", "c1-c4", "b2-c2 c2-c3"):
        diagram = table.describe(path).position[0]
        found, expected = search.best_move(diagram=diagram), table.best_move(path)
        for name in ("moves_left", "grundy", "best_move", "line"):
            assert getattr(found, name) == getattr(expected, name), (path, name)


def test_a_board_with_no_ends_has_the_values_of_the_smaller_board_that_it_leaves():
    for rules in ("misere", "normal"):
        whole = Game("5x4", rules=rules).openings()
        padded = Game(diagram="/".join(["....."] * 4 + ["ooooo"]), rules=rules).openings()
        apart = ["same_as", "size"]
        assert padded.drop(columns=[*apart, "diagram"]).equals(whole.drop(columns=apart))


def test_the_book_knows_whole_boards_only():
    diagram = "/".join(["..oooo", "...ooo", "o...oo", "oo.o.o", "oooo.o", "ooooo."])
    game, plain = Game("6x6"), PlainGame.from_diagram(diagram)
    for path in ("", *plain.moves(plain.start)):
        check_answers(game, plain, diagram, path)
    blank = "/".join(["......."] * 7)
    solver = Solver(Variant(7, 7))
    assert solver.answer(GameState.parse(diagram=blank), Budget(most_nodes=0)).winner == "first"


def test_a_proof_answers_only_the_diagrams_that_it_covers(tmp_path):
    run("prove", "--size", 3, "-o", proof := tmp_path / "proof.parquet")
    opening = row("best-move", "--table", proof)["best_move"]
    after = row("describe", "--size", 3, "--path", opening)["position"]
    assert row("outcome", "--table", proof, "--diagram", after)["winner"] == "second"
    for diagram in (RING, "E../.../..."):
        assert "does not cover" in error(
            "outcome", "--table", proof, "--diagram", diagram, status=1
        )
    assert "proof.parquet is for 3x3" in error(
        "outcome", "--table", proof, "--diagram", EXAMPLE, status=2
    )


@pytest.mark.parametrize("diagram", [NO_MOVE, ".o/oo", "oo", "oo" + "o" * 9])
def test_a_diagram_with_no_move_is_a_finished_game(diagram):
    for rules, winner in (("misere", "first"), ("normal", "second")):
        found = row("best-move", "--diagram", diagram, "--rules", rules)
        assert (found["to_move"], found["winner"], found["moves_left"]) == (None, winner, 0)
        assert row("prove", "--diagram", diagram, "--rules", rules)["winner"] == winner


def test_parted_regions_give_a_grundy_value_past_16_dots(without_lengths):
    """The first region is small enough for the plain solver."""
    path, game = "a3-h3 h3-h2 a3-a4 a4-a5 a5-h5", Game("8x5", rules="normal")
    found = game.describe(path).iloc[0]
    assert found.dots_in_reach == 22
    alone = Game(rules="normal").outcome(diagram=found.region_2).grundy
    assert found.grundy_1 == PlainGame.from_diagram(found.region_1, False).answer("")["grundy"]
    assert game.outcome(path).grundy == found.grundy == found.grundy_1 ^ alone != 0
    for move in rows("moves", "--size", "8x5", "--rules", "normal", "--path", path):
        assert (move["grundy"] == 0) == (move["result"] == "win")
        assert move["grundy"] not in (None, found.grundy)
