"""The rules, the classes and the keys, against the plain solver and against each other."""

import random
from itertools import product

import pytest
from plain_solver import PlainGame, name_order

from holdline_cli import IllegalMoveError, OptionError
from holdline_cli._game.bitboard import bits
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    CanonicalPosition,
    bitboard_of,
    class_of,
    is_symmetric,
)
from holdline_cli._game.bitboard.grid import NARROW, WIDE
from holdline_cli._game.bitboard.keys import NO_KEY, layer_of, pack, unpack
from holdline_cli._game.bitboard.layout import dots_in, frame_of
from holdline_cli._game.bitboard.rules import Bitboard
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Dot, Move
from holdline_cli._game.variant import Variant

SIZES = [size for size in product(range(1, 12), repeat=2) if size != (1, 1)]


def word_of(dots, grid=NARROW):
    return sum(1 << grid.side * column + row for column, row in dots)


def random_games(width, height, max_length=None, games=3):
    variant, plain = (
        Variant.parse(f"{width}x{height}", None, max_length),
        PlainGame(width, height, True, max_length),
    )
    rng = random.Random(f"{variant}")
    for _ in range(games):
        yield plain, GameState.start(variant).play(plain.random_path(rng))


@pytest.mark.parametrize("max_length", [None, 1, 3, 8])
def test_moves_match_the_plain_solver_on_every_size(max_length):
    for width, height in SIZES:
        for plain, game in random_games(width, height, max_length, games=2):
            state = plain.play("")
            for stage, played in zip(game.stages(), [*game.moves, None], strict=True):
                expected = plain.moves(state)
                assert [move.name() for move in stage.legal_moves] == sorted(
                    expected, key=name_order
                )
                assert stage.is_over == (not expected)
                state = played and expected[played.name()]


@pytest.mark.parametrize(
    ("width", "height", "max_length"), [(4, 4, None), (5, 3, 2), (2, 8, None), (2, 11, 9)]
)
def test_a_typed_line_is_accepted_exactly_when_it_is_legal(width, height, max_length):
    points = [Dot(*point) for point in product(range(width), range(height))]
    for _, game in random_games(width, height, max_length):
        for stage in game.stages():
            accepted = set()
            for line in product(points, repeat=2):
                try:
                    accepted.add(stage.play(Move(*line)).moves[-1])
                except IllegalMoveError as refusal:
                    assert refusal.move_number == len(stage.moves) + 1
            assert accepted == set(stage.legal_moves)


@pytest.mark.parametrize("whole", [Variant(8, 8), Variant(11, 11)], ids=str)
def test_turns_mirrors_and_shifts_of_a_game_have_the_same_classes(whole):
    def stages_of(game, swap, across, down):
        def image(dot):
            x, y = dot[:: -1 if swap else 1]
            return Dot(whole.width - 1 - x if across else x, whole.width - 1 - y if down else y)

        free = word_of(map(image, game.variant.dots), whole.grid)
        stage = GameState(whole, (), Bitboard(free, 0, 0))
        return [(stage := stage.play(Move(*map(image, move)))).class_key for move in game.moves]

    for side in (3, 5, whole.width):
        for _, game in random_games(side, side, games=5):
            first, *others = (stages_of(game, *way) for way in product((False, True), repeat=3))
            assert others == [first] * 7
            assert len(set(first)) == len(game.moves)


def test_every_key_unpacks_to_its_class_on_every_size_that_has_tables():
    for width, height in SIZES:
        for _, game in (
            random_games(width, height, 1, games=8) if Variant(width, height).fits_a_table else ()
        ):
            for stage in game.stages()[1:]:
                member, frame = class_of(NARROW, stage.bitboard), frame_of(game.variant)
                assert class_of(NARROW, bitboard_of(member)) == member or member == FINISHED
                assert 0 <= pack(member, frame) < 2**63
                assert unpack(pack(member, frame), frame) == member
                assert layer_of(pack(member, frame)) == member.dots.bit_count()


def test_a_class_with_too_many_crossings_gets_no_key_rather_than_a_shared_one():
    frame = frame_of(Variant(6, 6))
    chequered = word_of(dot for dot in dots_in(NARROW, frame) if sum(dot) % 2)
    assert pack(CanonicalPosition(chequered, 0b10, word_of([Dot(4, 4)])), frame) == NO_KEY


def test_a_mirror_reply_leaves_a_symmetric_class():
    variant = Variant.parse("5x5")
    assert is_symmetric(
        NARROW, class_of(NARROW, GameState.start(variant).play("b3-d3 b3-a2 d3-e4").bitboard)
    )
    assert not is_symmetric(
        NARROW, class_of(NARROW, GameState.start(variant).play("b3-d3 b3-a2 d3-e3").bitboard)
    )


def test_word_operations_match_their_meaning_on_strings():
    rng = random.Random(1)
    for _ in range(300):
        word, mask = rng.getrandbits(64), rng.getrandbits(64)
        digits = f"{word:064b}"
        under = [digit for digit, kept in zip(digits, f"{mask:064b}", strict=True) if kept == "1"]
        assert bits.gather(word, mask) == int("".join(under), 2)
        assert bits.scatter(bits.gather(word, mask), mask) == word & mask
        assert (bits.highest(word), bits.lowest(word)) == (
            63 - digits.index("1"),
            63 - digits.rindex("1"),
        )


@pytest.mark.parametrize("grid", [NARROW, WIDE], ids=["narrow", "wide"])
def test_turning_a_word_takes_each_dot_to_its_place(grid):
    for x, y in product(range(grid.side), repeat=2):
        word = word_of([(x, y)], grid)
        assert dots_in(grid, bits.mirror(grid, word)) == [(grid.last - x, y)]
        assert dots_in(grid, bits.half_turn(grid, word)) == [(grid.last - x, grid.last - y)]
        assert dots_in(grid, bits.transpose(grid, word)) == [(y, x)]


@pytest.mark.parametrize("size", ["5", "5x5", "5X5", "5×5", " 5 x 5 ", 5])
def test_sizes_are_read_as_people_write_them(size):
    assert Variant.parse(size).size == "5x5"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("1x1",), "a line needs two dots"),
        (("12x2",), "1 to 11 dots, not 12x2"),
        (("3x12",), "1 to 11"),
        (("0x4",), "1 to 11"),
        (("big",), "columns by rows"),
        (("4x4x4",), "columns by rows"),
        (("4", "sudden death"), "misere or normal"),
        (("4", "normal", 0), "1 step or more"),
    ],
)
def test_a_senseless_variant_is_refused(options, cause):
    with pytest.raises(OptionError, match=cause):
        Variant.parse(*options)


def test_a_limit_that_no_line_can_reach_is_no_limit():
    assert Variant.parse("4x3", None, 3) == Variant.parse("4x3") != Variant.parse("4x3", None, 2)
    assert Variant.parse("8x8", None, 7).max_length is None
