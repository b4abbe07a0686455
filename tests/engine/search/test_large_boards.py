"""Boards with a side of 9 to 11, against the plain solver."""

import random

import numpy as np
import pytest
from forging import check, edited, facts_of, forged, refusal, strategy_of
from plain_solver import PlainGame, name_order, turns_and_mirrors
from running import CASES, error, row, rows, run

from holdline_cli import Game
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant

PROOF = CASES / "format-2" / "11x11-proof.parquet"

each_rule = pytest.mark.parametrize("rules", ["misere", "normal"])


class PlainWinners(PlainGame):
    """Stops at the first win, and knows a position by what is in reach, wherever that lies."""

    def mover_wins(self, state):
        return self._wins(state, self.what_matters(state))

    def _wins(self, state, key):
        if key not in self.known:
            after = {self.what_matters(child): child for child in self.moves(state).values()}
            order = sorted(after, key=lambda each: (each not in self.known, len(each)))
            wins = (
                not all(self._wins(after[each], each) for each in order) if after else self.misere
            )
            self.known |= dict.fromkeys(turns_and_mirrors(key), wins)
        return self.known[key]


@each_rule
@pytest.mark.parametrize(
    ("size", "max_length", "fewest_dots"), [("11x2", None, 2), ("2x9", 2, 2), ("3x11", None, 6)]
)
def test_whole_thin_boards(home, size, rules, max_length, fewest_dots):
    """After shorter openings, the plain solver would take too long."""
    plain = PlainWinners(*Variant.parse(size)[:2], rules == "misere", max_length)
    openings = plain.moves(plain.play(""))
    expected = {
        move: "second" if plain.mover_wins(state) else "first"
        for move, state in sorted(openings.items(), key=lambda pair: -len(pair[1].used))
        if len(state.used) >= fewest_dots
    }
    game = Game(size, rules=rules, max_length=max_length, time_limit=1000)
    found = game.openings()
    assert list(found.move) == sorted(openings, key=name_order)
    assert dict(zip(found.move, found.winner, strict=True)).items() >= expected.items()
    assert game.outcome().winner == min(expected.values())


@each_rule
@pytest.mark.parametrize(("size", "max_length"), [("11x11", None), ("9x10", 2), ("1x11", None)])
def test_late_positions(size, rules, max_length):
    variant = Variant.parse(size, rules, max_length)
    plain, rng = PlainGame(*variant), random.Random(size)
    game, seen = Game(size, rules=rules, max_length=max_length), []
    for _ in range(12):
        stages = GameState.start(variant).play(plain.random_path(rng)).stages()
        path = next(stage for stage in stages if stage.dots_in_reach <= 11).path()
        expected, found = plain.answer(path), game.best_move(path)
        assert {name: getattr(found, name) for name in expected} == expected
        assert game.prove(path).winner[0] == expected["winner"]
        seen.append(expected["winner"])
    assert size == "1x11" or len(set(seen)) == 2


def test_counts_and_legal_moves():
    plain = PlainGame(11, 10)
    first = plain.moves(plain.play(""))
    counted = rows("count", "--size", "11x10", "--depth", 2)
    assert [int(each["sequences"]) for each in counted] == [
        len(first),
        sum(len(plain.moves(state)) for state in first.values()),
    ]
    legal = rows("moves", "--legal", "--size", 11, "--path", "K11-A11")
    assert [each["move"] for each in legal[:3]] == ["a11-a1", "a11-a2", "a11-a3"]


@pytest.mark.parametrize(
    "path",
    [
        "a10-k10 k10-k11",
        "K10A10;k10k11",
        "1. a10 to k10 2. k10 to k11 (ran out of time)",
        "a10 k10 k11",
        "(0,9)-(10,9) (10,9)-(10,10)",
        '[{"from":"a10","to":"k10"},{"start":{"x":10,"y":9},"end":{"x":10,"y":10}}]',
    ],
)
def test_names_with_two_digits(path):
    assert rows("moves", "--legal", "--size", 11, "--path", path)[0]["path"] == "a10-k10 k10-k11"


@pytest.mark.parametrize("path", ["0,0 10,0", "10,0,10,10", "0 0 10 10", "0,0-0,9 0,9-10,9"])
def test_a_bare_10_is_never_taken_for_two_digits(path):
    assert "(10,0)" in error("moves", "--legal", "--size", 11, "--path", path, status=2)


def test_a_review_and_a_sheet(tmp_path):
    path = "a10-k10 k10-k11 a10-a11 k11-h11 a11-c11 h11-g11"
    plain, moves = PlainGame(11, 11), path.split()
    (tmp_path / "games.csv").write_text(f"size,path\n11x11,{path}\n")
    found = rows("review", "--input", tmp_path / "games.csv", "--time-limit", 0.2, status=3)
    for played in range(3, len(moves) + 1):
        expected = plain.answer(" ".join(moves[:played]))["winner"]
        assert found[played - 1]["winner_after"] == expected


@pytest.mark.parametrize("size", ["11x11", "10 x 3", "4x10"])
def test_a_size_beside_a_path_is_no_move(size):
    result = run("moves", "--legal", "--input", "-", input=f"path,size\na1-b1,{size}\n")
    assert (result.stderr, "a1-b1 a1-a2" in result.stdout) == ("", True)


def test_a_label_before_dots_with_two_digits_is_no_dot():
    command = ["moves", "--legal", "--size", 11, "--input", "-"]
    found = rows(*command, input="g1,g10 h10\ng2,g10 f10\n")
    assert {each["path"] for each in found} == {"g10-h10", "f10-g10"}


def test_the_rows_of_a_text_board_line_up():
    head, *lines = run("show", "--size", "2x11", "--path", "a9-a11", "--ascii").stdout.splitlines()
    assert (head, lines[0], lines[16:21]) == (
        "    a   b",
        " 1  .   .",
        [" 9  @   .", "    |", "10  o   .", "    |", "11  @   ."],
    )


@pytest.mark.parametrize("command", ["solve", "stats", "export --classes"])
@pytest.mark.parametrize("size", ["9x2", "9x9"])
def test_tables_keep_their_limits(home, command, size):
    message = error(*command.split(), "--size", size, status=3 if command == "solve" else 1)
    assert "36 dots, and 8 on a side" in message
    assert f"`holdline prove --size {size}`" in message


def test_an_export_of_everything_gives_advice_that_works():
    assert "`holdline prove --size 9x3`" in error("export", "--all", "--size", "9x3", status=3)


def test_a_proof_of_format_2_opens_whole():
    checked = row("verify", PROOF)
    assert (checked["size"], checked["winner"], checked["rows"]) == ("11x11", "first", 489)
    line = row("best-move", "--table", PROOF, "--path", "a9-k9 k9-j10")["line"]
    plain = PlainGame(11, 11)
    assert (plain.moves(plain.play(f"a9-k9 k9-j10 {line}")), len(line.split()) % 2) == ({}, 0)


@pytest.mark.parametrize(("size", "version"), [("8x3", 1), ("9x3", 2), ("3x9", 2)])
def test_only_a_large_board_gets_format_2(tmp_path, size, version):
    run("prove", "--size", size, "-o", tmp_path / "proof.parquet")
    assert facts_of(tmp_path / "proof.parquet")["format_version"] == str(version)
    other = edited(tmp_path / "proof.parquet", tmp_path / "copy", format_version=str(3 - version))
    assert "is damaged" in error("verify", other, status=1)


def test_a_proof_of_format_2_with_any_fault_is_refused(tmp_path):
    strategy, copy, rng = strategy_of(PROOF), tmp_path / "copy.parquet", random.Random(2)
    assert len(check(forged(PROOF, copy)).rows) == len(strategy)
    assert strategy[-1, 0], "the last row has to use its high limb"
    for place in rng.sample(range(len(strategy)), 6):
        assert "reply" in refusal(forged(PROOF, copy, np.delete(strategy, place, axis=0)))
    for column in range(6):
        for bit in (3, 60):
            changed = strategy.copy()
            changed[-1, column] ^= 1 << bit
            refusal(forged(PROOF, copy, changed))
