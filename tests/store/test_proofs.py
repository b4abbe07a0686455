"""Proofs: that true ones pass, that false ones fail, and that they can answer."""

import subprocess
import sys

import numpy as np
import pytest
from forging import forged, strategy_of
from plain_solver import PlainGame
from running import error, row, rows, run

from holdline_cli import Game
from holdline_cli._engine.search import local
from holdline_cli._game.bitboard.classes import CanonicalPosition, bitboard_of, class_of
from holdline_cli._game.bitboard.grid import NARROW
from holdline_cli._game.bitboard.rules import after, legal_moves
from holdline_cli._store.places import open_file
from holdline_cli._store.proof import Claim


@pytest.fixture(scope="module")
def proof(tmp_path_factory):
    path = tmp_path_factory.mktemp("proofs") / "5x4.parquet"
    run("prove", "--size", "5x4", "-o", path)
    return path


@pytest.mark.parametrize(
    "options",
    [
        *(["--size", size] for size in ("2x1", "1x3", "2x2", "3x3", "4x6", "7x7")),
        *(["--size", size] for size in ("11x1", "2x11", "11x5")),
        ["--size", "10x3", "--rules", "normal", "--max-length", "2"],
        ["--size", "11x11", "--path", "a10-k10 k10-k11 a10-a11"],
        ["--size", "2x1", "--rules", "normal"],
        ["--size", "5x5", "--rules", "normal", "--max-length", "2"],
        ["--size", "8x8", "--path", "a3-h3 h3-h1 a3-a2"],
        ["--path", "a1-b1"],
        ["--path", "a1-d4"],
        ["--path", "a3-a4 a4-b3 b3-b1 b1-a2 a2-a1"],
    ],
    ids=" ".join,
)
def test_a_proof_passes_and_answers_as_the_search_did(tmp_path, options):
    path = tmp_path / "proof.parquet"
    proved, checked = row("prove", *options, "-o", path), row("verify", path)
    assert (checked["kind"], checked["winner"], proved["proof"]) == (
        "proof",
        proved["winner"],
        str(path),
    )
    answer = row("best-move", "--table", path, "--path", proved["path"])
    assert answer["winner"] == proved["winner"] == row("outcome", *options)["winner"]


def test_a_proof_is_finished_however_often_its_search_is_stopped(tmp_path, home, monkeypatch):
    for name, value in (("_MOST_ALLOWANCE", 200), ("_FIRST_TABLE_BYTES", 1 << 14), ("_GROWTH", 1)):
        monkeypatch.setattr(local, name, value)
    run("prove", "--size", "7x6", "--threads", 1, "-o", tmp_path / "proof.parquet")
    assert row("verify", tmp_path / "proof.parquet")["rows"] > 2000


def test_one_proof_covers_every_opening(tmp_path, home):
    path = tmp_path / "openings.parquet"
    proved = rows("prove", "--all-openings", "-o", path)
    run("verify", path)
    winners = {move["move"]: move["winner"] for move in rows("moves", "--table", path)}
    assert winners == {opening["path"]: opening["winner"] for opening in proved}


def test_the_strategy_beats_every_reply_under_the_plain_solvers_rules(proof):
    game, plain, seen = Game(table=proof), PlainGame(5, 4), set()

    def first_wins(path):
        if (state := plain.play(path)) in seen or not plain.moves(state):
            return True
        seen.add(state)
        path += f" {game.best_move(path).best_move}"
        replies = plain.moves(plain.play(path))
        return bool(replies) and all(first_wins(f"{path} {reply}") for reply in replies)

    assert first_wins("")
    assert len(seen) >= len(strategy_of(proof))


def test_a_proof_with_any_row_missing_fails(proof, tmp_path):
    strategy = strategy_of(proof)
    assert row("verify", forged(proof, tmp_path / "copy.parquet"))["rows"] == len(strategy)
    for missing in range(len(strategy)):
        copy = forged(proof, tmp_path / "copy.parquet", np.delete(strategy, missing, axis=0))
        assert " reply" in error("verify", copy, status=1)


def test_a_proof_with_a_losing_or_illegal_move_fails(proof, tmp_path):
    strategy, changed = strategy_of(proof), 0
    won = {CanonicalPosition(*words[:3]) for words in strategy.tolist()}
    for number, words in enumerate(strategy.tolist()):
        position = bitboard_of(CanonicalPosition(*words[:3]))
        losing = [
            m
            for m in legal_moves(NARROW, position, 7)
            if class_of(NARROW, after(NARROW, position, *m)) in won
        ]
        for move in [*losing[:1], (words[3], words[3])] if number % 2 == 0 else ():
            copy = strategy.copy()
            copy[number, 3:] = move
            message = error("verify", forged(proof, tmp_path / "copy.parquet", copy), status=1)
            assert f"row {number + 1} {'loses' if move in losing else 'is not legal'}" in message
            changed += move in losing
    assert changed > 3


@pytest.mark.parametrize(
    "claims",
    [
        [],
        [Claim("", "second")],
        [Claim("", "first")],
        [Claim("", "first", "a1-b1")],
        [Claim("", "nobody", "a2-e2")],
        [Claim("a2-e2", "second")],
        [Claim("a1-b3", "first")],
        [Claim("", "first", "a2-e2"), Claim("a1-a2", "first")],
    ],
    ids=str,
)
def test_a_proof_with_a_wrong_claim_fails(proof, tmp_path, claims):
    assert open_file(proof).claims == [Claim("", "first", "a2-e2")]
    message = error("verify", forged(proof, tmp_path / "copy.parquet", claims=claims), status=1)
    assert "it claims that" in message or "impossible `claims`" in message


def test_a_damaged_proof_is_refused(proof, tmp_path):
    damaged = bytearray(proof.read_bytes())
    damaged[100] ^= 4
    (tmp_path / "copy.parquet").write_bytes(damaged)
    assert "is damaged" in error("verify", tmp_path / "copy.parquet", status=1)


def test_a_proof_says_what_it_does_not_cover(proof):
    assert "does not cover" in error("outcome", "--table", proof, "--path", "b2-c2", status=1)
    assert "is a proof" in error("openings", "--table", proof, status=1)
    covered, other = rows(
        "outcome", "--table", proof, "--input", "-", input="a2-e2\nb2-c2", status=1
    )
    assert (covered["winner"], other["winner"]) == ("first", None)


def test_checking_a_proof_never_loads_the_engine(proof):
    script = (
        "import sys, holdline_cli; holdline_cli.Game(table=sys.argv[1]).verify();"
        "print([name for name in sys.modules if name in ('numba', 'holdline_cli._engine')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, proof], text=True) == "[]\n"


def test_a_failed_search_leaves_the_old_proof(proof, tmp_path):
    (copy := tmp_path / "copy.parquet").write_bytes(proof.read_bytes())
    run("prove", "--size", 8, "--path", "b2-c2", "--time-limit", 0.1, "-o", copy, status=3)
    assert copy.read_bytes() == proof.read_bytes()
    assert list(tmp_path.iterdir()) == [copy]
