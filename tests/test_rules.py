"""The rules, the classes and the keys, against the plain solver and against each other."""

import random
from itertools import product

import pytest
from plain_solver import PlainGame

from holdline_cli import IllegalMoveError, OptionError
from holdline_cli._game.bitboard import bits
from holdline_cli._game.bitboard.classes import (
    FINISHED,
    PositionClass,
    class_of,
    is_symmetric,
    position_of,
)
from holdline_cli._game.bitboard.keys import NO_KEY, layer_of, pack, unpack
from holdline_cli._game.bitboard.rules import each_dot, is_over, legal_moves
from holdline_cli._game.history import extended, read_path
from holdline_cli._game.notation import Point, move_name
from holdline_cli._game.parsing import TypedPath
from holdline_cli._game.variant import Variant

SIZES = [size for size in product(range(1, 9), repeat=2) if size != (1, 1)]


def random_games(width, height, max_length=None, games=3):
    variant, plain = (
        Variant.parse(f"{width}x{height}", None, max_length),
        PlainGame(width, height, True, max_length),
    )
    chance = random.Random(f"{variant}")
    for _ in range(games):
        yield plain, read_path(plain.random_path(chance), variant)


@pytest.mark.parametrize("max_length", [None, 1, 3])
def test_moves_match_the_plain_solver_on_every_size(max_length):
    for width, height in SIZES:
        for plain, game in random_games(width, height, max_length):
            state = plain.play("")
            for stage, played in zip(game.stages(), [*game.moves, None], strict=True):
                expected = plain.moves(state)
                moves = legal_moves(stage.position, game.variant.max_length)
                assert [move_name(move) for move in moves] == sorted(expected)
                assert is_over(stage.position) == (not expected)
                state = played and expected[move_name(played)]


@pytest.mark.parametrize(("width", "height", "max_length"), [(4, 4, None), (5, 3, 2), (2, 8, None)])
def test_a_typed_line_is_accepted_exactly_when_it_is_legal(width, height, max_length):
    points = [Point(*point) for point in product(range(width), range(height))]
    for _, game in random_games(width, height, max_length):
        for stage in game.stages():
            accepted = set()
            for line in product(points, repeat=2):
                try:
                    accepted.add(extended(stage, TypedPath([line], False)).moves[-1])
                except IllegalMoveError as refusal:
                    assert refusal.move_number == len(stage.moves) + 1
            assert accepted == set(legal_moves(stage.position, game.variant.max_length))


def test_turns_mirrors_and_shifts_of_a_game_have_the_same_classes():
    whole = Variant.parse("8x8")
    for side in (3, 5, 8):
        for _, game in random_games(side, side, games=5):
            expected = [class_of(stage.position) for stage in game.stages()[1:]]
            for swap, across, down in product((False, True), repeat=3):

                def image(dot, swap=swap, across=across, down=down):
                    x, y = Point.of(dot)[:: -1 if swap else 1]
                    return Point(7 - x if across else x, 7 - y if down else y)

                free = sum(1 << image(dot).dot for dot in each_dot(game.variant.empty_board.free))
                start = game.stages()[0]._replace(variant=whole)
                start = start._replace(position=start.position._replace(free=free))
                lines = [(image(move.start), image(move.stop)) for move in game.moves]
                stages = [
                    extended(start, TypedPath(lines[:n], False)) for n in range(1, len(lines) + 1)
                ]
                assert [class_of(stage.position) for stage in stages] == expected


def test_every_key_unpacks_to_its_class_on_every_size_that_has_tables():
    for width, height in SIZES:
        for _, game in random_games(width, height, 1, games=8) if width * height <= 36 else ():
            for stage in game.stages()[1:]:
                member, frame = class_of(stage.position), game.variant.frame
                assert class_of(position_of(member)) == member or member == FINISHED
                assert 0 <= pack(member, frame) < 2**63
                assert unpack(pack(member, frame), frame) == member
                assert layer_of(pack(member, frame)) == member.dots.bit_count()


def test_a_class_with_too_many_crossings_gets_no_key_rather_than_a_shared_one():
    frame = Variant.parse("6x6").frame
    chequered = sum(1 << dot for dot in each_dot(frame) if sum(Point.of(dot)) % 2)
    assert pack(PositionClass(chequered, 0b10, 1 << Point(4, 4).dot), frame) == NO_KEY


def test_a_mirror_reply_leaves_a_symmetric_class():
    variant = Variant.parse("5x5")
    assert is_symmetric(class_of(read_path("b3-d3 b3-a2 d3-e4", variant).position))
    assert not is_symmetric(class_of(read_path("b3-d3 b3-a2 d3-e3", variant).position))


def test_word_operations_match_their_meaning_on_strings():
    chance = random.Random(1)
    for _ in range(300):
        word, mask = chance.getrandbits(64), chance.getrandbits(64)
        digits = f"{word:064b}"
        under = [digit for digit, kept in zip(digits, f"{mask:064b}", strict=True) if kept == "1"]
        assert bits.reverse_bits(word) == int(digits[::-1], 2)
        assert bits.gather(word, mask) == int("".join(under), 2)
        assert bits.scatter(bits.gather(word, mask), mask) == word & mask
        assert (bits.highest(word), bits.lowest(word)) == (
            63 - digits.index("1"),
            63 - digits.rindex("1"),
        )


@pytest.mark.parametrize("size", ["5", "5x5", "5X5", "5×5", " 5 x 5 ", 5])
def test_sizes_are_read_as_people_write_them(size):
    assert Variant.parse(size).size == "5x5"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("1x1",), "a line needs two dots"),
        (("9x2",), "1 to 8"),
        (("0x4",), "1 to 8"),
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
