"""Paths as people write them."""

import random

import pytest
from running import error, row, run

from holdline_cli import PathError
from holdline_cli._game.game_state import GameState
from holdline_cli._game.parsing import parse_path
from holdline_cli._game.variant import Variant
from holdline_cli._sheets.detect.evidence import holds_path

FORMS = [
    *("a1-d4 d4-d2", "A1-D4, D4-D2", "a1d4;d4d2", "1. a1-d4 2. d4-d2", "1.a1-d4 2)d4-d2."),
    *("a1–d4 d4—d2", "a1 -> d4, d4 → d2", "a1 - d4, d4 - d2", "a1 to d4, d4 to d2"),
    *("d4-a1 d2-d4", "a1-d4-d2", "a1 d4 d2", "a1,d4,d2", "a1d4d2", "a1 d4 d4 d2"),
    *("(0,0)-(3,3) (3,3)-(3,1)", "[[[0,0],[3,3]],[[3,3],[3,1]]]", "[[0, 0], [3, 3], [3, 1]]"),
    *("[((0, 0), (3, 3)), ((3, 3), (3, 1))]", "(0,0) (3,3) (3,1)", '["a1-d4", "d4-d2"]'),
    *("00 33 33 31", "0033 3331", "1. 00-33 2. 33-31.", "00 33 31.", "0,0,3,3 3,3,3,1"),
    *("0,0 3,3 3,1", "0 0 3 3 3 3 3 1", "[[0,0,3,3],[3,3,3,1]]", "d4 a1 d2 d4", "a1/d4 d4/d2"),
    *("a1-d4 / d4-d2", "a1 then d4 then d2", "a1-d4 to d4-d2", "from a1 to d4 and from d4 to d2"),
    *(
        "a1-d4! {not b2-c3} d4-d2?? *",
        "a1-d4 d4-d2 1/2-1/2",
        "00 33 31 0-1",
        "1. a1-d4 {12s} 1... d4-d2 ?",
        "a1-d4 d4-d2 P1 wins",
    ),
    *(
        "a1-d4. d4-d2.",
        "a1-d4.d4-d2",
        "1. a1-d4. 2. d4-d2.",
        "00 33. 33 31.",
        "(0,0)-(3,3). (3,3)-(3,1)",
    ),
    *("\u200fa1\u200e-d4 \u2067d4-d2\u2069", "a1-d4。d4-d2。", "`a1-d4 d4-d2`", "(a1-d4) (d4-d2)"),
    *("1. a1-d4 2. d4-d2 3. resigns", "a1-d4 d4-d2. Good game!", "a1-d4 d4-d2 (after 5 min) 1-0"),
    *("1. a1-b2-c3-d4 2. d4-d3-d2", "a1-b2-c3-d4, d4-d3-d2", "1. a1 b2 c3 d4 2. d4 d3 d2"),
    *('[{"start": {"x": 0, "y": 0}, "end": {"x": 3, "y": 3}}, {"from": "d4", "to": "d2"}]',),
    *(
        "\ta1-d4\r\nd4-d2\n",
        "\ufeffa1-d4\u00a0d4-d2",
        "ａ１－ｄ４ d4−d2",
        "[['a1','d4'],['d2','d4']]",
    ),
]


@pytest.mark.parametrize("text", FORMS)
def test_every_form_is_the_same_path(text):
    assert holds_path(text)
    assert row("outcome", "--path", text)["path"] == "a1-d4 d4-d2"


def test_a_path_read_from_end_to_end_keeps_its_position():
    variant = Variant.parse()
    chain, played = (
        GameState.start(variant).play("d2-d4-a1-d1"),
        GameState.start(variant).play("a1-d4 d4-d2 a1-d1"),
    )
    assert chain.bitboard == played.bitboard
    assert chain.path() == "d2-d4 d4-a1 a1-d1"


@pytest.mark.parametrize("text", ["", "  ", "[]"])
def test_nothing_is_the_empty_board(text):
    assert row("outcome", "--path", text) == row("outcome")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a1-e1", "move 1 (a1-e1) goes off the board, which is 4x4"),
        ("a1-a2 a1-a0", "move 2 (a1-a0) goes off the board"),
        ("(0,0)-(-1,0)", "move 1 ((0,0)-(-1,0)) goes off the board"),
        ("a1-b3", "move 1 (a1-b3) is not straight"),
        ("a1-a1", "move 1 (a1-a1) is no line"),
        (
            "a1-c1 b1-b2",
            "move 2 (b1-b2) does not start from an end of the path: the ends are a1 and c1",
        ),
        ("b1-c1 b1-d1", "move 2 (b1-d1) passes through c1, a dot already used"),
        ("a1 b1 b2 a1", "move 3 (b2-a1) lands on a1, a dot already used"),
        ("a1-b2 b2-b1 b1-a2", "move 3 (b1-a2) crosses the line a1-b2"),
        ("a3-a4 a4-b3 b3-b1 b1-a2 a2-a1 a3-b4", "move 6 (a3-b4) comes after the game's end"),
        ("a1", "a1 is one dot"),
        ("a1-d4 d2", "could be joined to either end"),
        ("a1-d4 (3,3)-(3,1)", "mixes dot names with number pairs"),
        ("a1-d4 d4-", "ends in a dash"),
        ("a1-d4 oops d4-d2", "cannot read the path at 'oops d4-d2'"),
        ("[[0,0],[3,3]", "opens a bracket"),
        ("1.", "cannot read"),
        *[(f"1. a1-d4 {gap} 3. d4-d2", "a move seems to be missing") for gap in ("", "2.", "2. ?")],
        ("a1-d4 ??? d4-d2", "a move seems to be missing before 'd4-d2'"),
        ("a1-d4 (d4-d2?)", "cannot read"),
        ("a1-d4 (d4-d2 wins)", "cannot read"),
        ("12 1,1,3,1", "mixes pairs like 03 and 0,3"),
        ("{no moves}", "cannot read"),
        ('"', "cannot read"),
        ("a1-b2-c3 a1-a2", "'a1-b2-c3' could be one line or several moves"),
        ("1. a1-b2-c2 2. c2-c3", "'a1-b2-c2' is set apart as one move"),
        ("0,0,1,1 2,2,3,3", "move 2 ((2,2)-(3,3)) does not start from an end"),
        ("a1 b2, c3 d4", "move 2 (c3-d4) does not start from an end"),
        ("a1-d4 " * 2000, "longer than 10,000 characters"),
        ("a1-d4 \x1b[2J", "cannot read the path at '\\x1b[2J'"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_path_gets_its_cause(text, message):
    assert message in error("outcome", "--path", text, status=2)


@pytest.mark.parametrize(
    "slip",
    [
        *("d4-dz", "dd-dz", "al-a3", "aldl", "d4d", "4d-2d", "dz", "а1-а3", "33", "d 4 - d 2"),
        *("{d4-d2}", "{oops d4-d2", "(better d4-d2)", "oops d4-d2", "d4-", "- d", "d4-two"),
    ],
)
@pytest.mark.parametrize("remark", ["", " resigns", " (lost) 1-0"])
def test_a_remark_never_swallows_a_mistyped_move(slip, remark):
    for start in ("a1-d4", "a1 d4", "(0,0)-(3,3)"):
        with pytest.raises(PathError):
            parse_path(f"{start} {slip}{remark}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[
            (f"a1-d4 {aside} d4-d2", "variation")
            for aside in (
                "(a1-a2)",
                "[a1-a2 a2-a3]",
                "(2. a1-a2)",
                "(or a1-a2)",
                "(a1-a2?)",
                "{a1-a2}",
            )
        ],
        ("[a1-d4, d4-d2, [a1-a2]]", "variation"),
        ("(0,0)-(3,3) ((0,0)-(0,1))", "variation"),
        ("00 33 (33 31)", "variation"),
        ("a1-d4 ~~d4-d2~~", "struck out"),
        ("a1-d4 d\u03364\u0336-\u0336d\u03362\u0336", "struck out"),
        ("3. a1-a3 4. a3-b3", "first moves seem to be missing"),
        ("a1-d4... a1-a3", "cannot read"),
        ("a1-с3", "Cyrillic small letter es"),
        ("a1-aЗ", "Cyrillic capital letter ze"),
        ("Α1-D4", "Greek capital letter alpha"),
        ('[Size "5x5"] 1. a1-d4', "tags are not read"),
        ("[{“from”: “a1”, “to”: “d4”}]", "curly"),
    ],
)
def test_text_that_could_change_the_game_is_neither_played_nor_dropped(text, cause):
    with pytest.raises(PathError, match=cause):
        parse_path(text)


def test_a_move_with_the_number_of_an_earlier_one_is_told():
    assert "do not rise" in parse_path("1. a1-d4 2. d4-d2 2. a1-a2").doubt
    assert parse_path("1. a1-d4 1... d4-d2 2. a1-a2").doubt is None


def test_what_may_have_been_meant_otherwise_is_told():
    assert "by its ends alone: a1-c3" in run("outcome", "--path", "a1-b2-c3").stderr
    assert row("outcome", "--path", "a1-b2-c3")["path"] == "a1-b2 b2-c3"
    assert "Took 'oops' for a remark" in run("show", "--path", "a1-d4 oops").stderr
    assert run("outcome", "--path", "a1-b2-d4").stderr == ""


def test_a_line_past_the_limit_gets_its_cause():
    assert "3 steps long" in error("outcome", "--path", "a1-d1", "--max-length", 2, status=2)


def test_pairs_on_an_oblong_board_need_a_notation():
    options = ["outcome", "--size", "4x3", "--path", "(0,0)-(2,0)"]
    assert "--notation xy or --notation rc" in error(*options, status=2)
    for notation, path in (("xy", "a1-c1"), ("rc", "a1-a3")):
        expected = row("outcome", "--size", "4x3", "--path", path) | {"path": "(0,0)-(2,0)"}
        assert row(*options, "--notation", notation) == expected


def test_the_notation_of_the_answer():
    assert (
        "best_move: (1,0)-(3,0)"
        in run("best-move", "--path", "(0,0)-(1,0)", "--format", "text").stdout
    )
    assert row("best-move", "--path", "a1-b1", "--notation", "rc")["best_move"] == "(0,1)-(0,3)"


@pytest.mark.parametrize("text", ["", "q1", "2024-01-02", "1,a1-d4", "007", "Ann", "3.5"])
def test_other_cells_are_not_paths(text):
    assert not holds_path(text)


def test_mangled_paths_are_read_or_refused_but_never_crash():
    rng, variant, refused = random.Random(3), Variant.parse(), 0
    for _ in range(4000):
        letters = list(rng.choice(FORMS))
        for _ in range(rng.randint(1, 3)):
            letters[rng.randrange(len(letters))] = rng.choice(["", *"az09-,.([])> \0é²"])
        try:
            position = GameState.start(variant).play("".join(letters))
        except PathError:
            refused += 1
        else:
            assert GameState.start(variant).play(position.path()) == position
    assert 0 < refused < 4000


def test_the_short_cut_for_plain_moves_reads_what_the_parser_does():
    rng = random.Random(5)
    for _ in range(200):
        dots = [rng.choice("abcdefgh") + rng.choice("12345678") for _ in range(8)]
        path = rng.choice([" ", ", ", ";"]).join(
            map("-".join, zip(dots[::2], dots[1::2], strict=True))
        )
        assert parse_path(path) == parse_path(f" {path}") == parse_path(path.upper())


def test_an_error_quotes_the_text_as_it_was_typed():
    assert "'D4-Dz'" in error("outcome", "--path", "A1-D4 D4-Dz", status=2)
