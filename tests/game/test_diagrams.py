"""Reading and writing diagrams, and the rules on them."""

import random

import pytest
from diagrams import EXAMPLE, RING, random_diagram
from plain_solver import PlainGame, name_order
from running import error, row, rows

from holdline_cli import Game, IllegalMoveError, OptionError
from holdline_cli._game.diagram import is_like_diagram, parse_diagram
from holdline_cli._game.game_state import GameState


@pytest.mark.parametrize(
    "typed",
    [
        EXAMPLE,
        "e.O./.O../..e./.... A1-C3",
        " E.o. / .o.. / ..E. / ....\n c3-a1\n",
        "E.o./.o../..E./…. a1–c3",
        "E.o./.o../..E./....\u200e\xa0a1c3",
        "E.o./.o../..E./.... b2-c3, a1-b2, a1-c3",
        f'"{EXAMPLE}"\n',
        f"‘ {EXAMPLE} ’",
    ],
)
def test_a_diagram_as_people_type_it(typed):
    assert str(parse_diagram(typed)) == EXAMPLE
    assert is_like_diagram(typed)


BAD = {
    "E.o./.o./....": "row 2 of the diagram has 3 dots, but row 1 has 4",
    "E../.../": "row 3 of the diagram is empty: put a slash ('/') only between two rows",
    "/": "row 1 of the diagram is empty",
    "E.E/.../.E.": "a third end at c1, besides a1 and b3",
    "E../.@./...": "has '@' at b2",
    "xxx/x0x/xx.": "has 'x' at a1",
    "E.\x1b/...": r"has '\x1b' at c1",
    "E../.../..E a1-c3": "line a1-c3 is drawn through b2, a free dot",
    "Eo./.../... a1-c1": "line a1-c1 is drawn through c1, a free dot",
    "Eoo/ooo/... a1-c2": "line a1-c2 is not straight",
    "Eoo/ooo/... a1-d1": "line a1-d1 goes off the board, which is 3x3",
    "Eoo/ooo/... a1-a0": "line a1-a0 goes off the board",
    "Eoo/ooo/... a1-a1": "line a1-a1 is no line",
    "E../.o./..Ea1-c3": "has 'a' at d3",
    "E./oo;a2-b2": "has ';' at c2",
    ".oo1/....": "has '1' at d1",
    "E . . / . . .": "cannot read the diagram at '.'",
    "Puzzle 3: E../...": "has 'P' at a1",
    "a1-b1 Eo/..": "has 'a' at a1",
    "E.. ... ...": "cannot read the diagram at '...': put / between its rows",
    "Eoo/... (0,0)-(2,0)": "cannot read the diagram at '(0'",
    "/".join([".."] * 12): "the diagram has 12 rows, and a board has at most 11",
    "../" + "." * 12: "row 2 of the diagram has 12 dots, and a board has at most 11",
    "Eo/.." + " a1-b1" * 1000: "longer than 5,000 characters",
}


@pytest.mark.parametrize(("text", "cause"), BAD.items(), ids=range(len(BAD)))
def test_a_bad_diagram_is_refused_with_the_place(text, cause):
    assert cause in error("outcome", "--diagram", text, status=2)
    assert is_like_diagram(text) or text == "/"


def test_other_refusals():
    assert "the diagram is empty" in error("show", "--diagram", " ", status=2)
    assert "1x1 board has no game" in error("show", "--diagram", ".", status=2)
    assert "diagram is 3x3, but the size is 4x4" in error(
        "count", "--depth", 1, "--diagram", RING, "--size", 4, status=2
    )
    assert row("outcome", "--diagram", RING, "--size", 3) == row("outcome", "--diagram", RING)
    assert "looks like a diagram" in error("outcome", "--path", EXAMPLE, status=2)
    assert "together with its lines" in error("outcome", "--diagram", *EXAMPLE.split(), status=2)
    with pytest.raises(OptionError, match="a diagram is text"):
        Game(diagram=["E..", "..."])


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "no",
        "see figure 3",
        "one.png",
        "img/board.png",
        "n/a",
        "3.1",
        "1/1/11",
        "-",
        7,
        "../img/x.png",
        "a1-d4/d4-d2/a1-a2",
    ],
)
def test_other_cells_are_no_diagrams(cell):
    assert not is_like_diagram(cell)


@pytest.mark.parametrize(
    ("diagram", "move", "cause"),
    [
        (RING, "a1-c3", "passes through b2, a missing dot"),
        (RING, "a1-b2", "lands on b2, a missing dot"),
        (RING, "b2-c3", "starts on b2, a missing dot"),
        (EXAMPLE, "c3-b2", "lands on b2, a dot already used"),
        ("Eo/o. a2-b1", "a1-b2", "comes after the game's end"),
        ("Eo./o../... a2-b1", "a1-b2", "comes after the game's end"),
        ("Eo./o.E a2-b1", "a1-b2", "crosses the line a2-b1"),
        ("E../...", "b1-c1", "does not start from an end of the path: the end is a1"),
    ],
)
def test_an_illegal_move_names_its_cause(diagram, move, cause):
    with pytest.raises(IllegalMoveError, match=cause):
        Game().position(move, diagram=diagram)


@pytest.mark.parametrize("ends", [0, 1, 2])
def test_the_moves_are_the_plain_solvers_on_every_size(ends):
    rng = random.Random(ends)
    for _ in range(60):
        width, height, limit = (
            rng.randint(2, 11),
            rng.randint(1, 11),
            rng.choice([2, None]),
        )
        diagram = random_diagram(rng, width, height, ends, width * height)
        plain, start = (
            PlainGame.from_diagram(diagram, True, limit),
            GameState.parse(max_length=limit, diagram=diagram),
        )
        for stage in start.play(plain.random_path(rng, 6)).stages():
            expected = sorted(plain.moves(plain.play(stage.path())), key=name_order)
            assert [move.name() for move in stage.legal_moves] == expected, diagram
            assert stage.is_over == (not expected)
            again = GameState.parse(max_length=limit, diagram=str(stage.as_diagram()))
            assert (again.bitboard, again.as_diagram()) == (stage.bitboard, stage.as_diagram())


@pytest.mark.parametrize(
    ("diagram", "distinct"),
    [
        (RING, "a1-a2 a1-a3 a2-b1"),
        (
            "o../.../...",
            "a2-a3 a2-b1 a2-b2 a2-b3 a2-c2 a3-b2 a3-b3 a3-c1 a3-c3 b2-b3 b2-c3 b3-c2 b3-c3",
        ),
        ("E.E/...", "a1-a2 a1-b1 a1-b2"),
        ("E../..E", "a1-a2 a1-b1 a1-b2 a1-c1"),
        (".o./o.o", "a1-b2"),
        (".o./o.o/...", "a1-b2 a1-c3 a3-b2 a3-b3 a3-c3 b2-b3"),
        (".o./o.o/... a2-b1", "a3-b2 a3-b3 a3-c1 a3-c3 b2-b3 b2-c1 b2-c3 b3-c3"),
    ],
)
def test_openings_are_alike_only_by_the_diagrams_own_symmetries(diagram, distinct):
    found = {each["move"]: each for each in rows("openings", "--diagram", diagram)}
    listed = rows("openings", "--diagram", diagram, "--distinct")
    assert [each["move"] for each in listed] == distinct.split()
    for each in found.values():
        assert each["moves_left"] == found[each["same_as"]]["moves_left"]
