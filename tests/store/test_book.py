"""The opening book: that it is right, answers with no engine, and is never taken for proof."""

import subprocess
import sys

import pytest
from running import ROOT, read_csv, row, rows, run

from holdline_cli import Game
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._store import book
from holdline_cli._support.budget import Budget

NO_TIME = ("--time-limit", 1e-9)


@pytest.mark.parametrize("size", ["2x2", "3x2", "2x7", "4x4", "3x6", "5x4", "4x5", "6x4", "5x5"])
def test_whatever_it_says_is_what_a_fresh_table_does(size):
    solver = Solver(Variant.parse(size))
    own, start = book.book_for(solver.variant), solver.start
    early = [start, *start.children()]
    positions = [*early, *(child for opened in start.children() for child in opened.children())]
    winners = {
        each: answer.winner
        for each, answer in zip(positions, solver.answers(positions, Budget()), strict=True)
    }
    assert all(own.winner(each) in (None, winner) for each, winner in winners.items())
    for position in early:
        assert own.winner(position) == winners[position]
        move = own.winning_move(position)
        assert (winners[position.after(move)] if move else None) == (
            position.to_move if winners[position] == position.to_move else None
        )
        assert own.has_every_move(position) <= all(map(own.winner, position.children()))


@pytest.mark.parametrize("size", ["7x7", "7x6"])
def test_openings_need_no_time(home, size):
    published = [r for r in read_csv(ROOT / "data" / "openings.csv") if r["size"] == size]
    found = rows("openings", "--size", size, *NO_TIME)
    assert [(r["move"], r["winner"]) for r in found] == [
        (r["move"], r["winner"]) for r in published
    ]


def test_a_quarter_turn_of_the_board_has_the_same_openings(home):
    def winners(size, step):
        solver = Solver(Variant.parse(size))
        found = solver.moves(solver.start, Budget(1e-9))
        return {frozenset(dot[::step] for dot in move): found[move].winner for move in found}

    assert winners("6x7", 1) == winners("7x6", -1)


def test_the_first_moves_load_no_engine(home):
    script = (
        "import sys, holdline_cli; game = holdline_cli.Game('7x7'); game.openings();"
        "print(game.reply('a2-b3'), game.outcome('b3-b4').winner, 'numba' in sys.modules)"
    )
    reply, *rest = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert rest == ["first", "False"]
    assert Game("7x7", time_limit=1e-9).outcome(["a2-b3", reply]).winner == "second"


def test_play_answers_the_hardest_opening_from_the_book(home):
    played = run("play", "--size", 7, *NO_TIME, input="a2-b3\nquit\n").stdout
    assert "The solver plays" in played
    assert "unproved" not in played
    assert "Move 1" in played


@pytest.mark.parametrize("options", [["--rules", "normal"], ["--max-length", 3]], ids=str)
def test_it_says_nothing_of_another_game(home, options):
    assert None in {
        r["winner"] for r in rows("openings", "--size", 7, *options, *NO_TIME, status=3)
    }


def test_proving_and_checking_never_read_it(home, tmp_path, monkeypatch):
    monkeypatch.setattr(book, "BOOK_FILE", tmp_path / "missing.csv")
    book.book_for.cache_clear()
    assert row("prove", "--size", "7x6", "-o", tmp_path / "proof.parquet")["nodes"] > 1000
    assert row("verify", tmp_path / "proof.parquet")["result"] == "ok"
    assert rows("prove", "--size", "7x4", "--all-openings")
    with pytest.raises(FileNotFoundError):
        book.book_for(Variant(7, 6))
