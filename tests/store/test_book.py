"""The opening book: that it is right, answers with no engine, and is never taken for proof."""

import subprocess
import sys

import pytest
from running import ROOT, error, read_csv, row, rows, run

from holdline_cli import FileError, Game
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import MOST_DOTS_UNASKED
from holdline_cli._solver.solver import Solver
from holdline_cli._solver.sources.locator import SourceLocator
from holdline_cli._store import book
from holdline_cli._support.budget import Budget

NO_TIME = ("--time-limit", 1e-9)
WHOLE_BOOK = book.BOOK_FILE.read_bytes()


@pytest.mark.parametrize("size", ["2x2", "3x2", "2x7", "4x4", "3x6", "5x4", "4x5", "6x4", "5x5"])
def test_whatever_it_says_is_what_a_fresh_table_does(size):
    solver = Solver(Variant.parse(size))
    own, start = book.book_for(solver.variant), solver.start
    early = [start, *start.children()]
    positions = [*early, *(child for opened in start.children() for child in opened.children())]
    known = (each for each in positions if len(each.moves) == 2 and own.winner(each))
    positions += [child for each in list(known)[::7] for child in each.children()]
    winners = {
        each: answer.winner
        for each, answer in zip(positions, solver.answers(positions, Budget()), strict=True)
    }
    assert all(own.winner(each) in (None, winner) for each, winner in winners.items())
    for position in early:
        assert own.winner(position) == winners[position]
        after = solver.moves(position, Budget())
        left = solver.answer(position, Budget()).moves_left
        assert own.moves_left(position) == left
        assert own.best_moves(position) == [m for m in after if after[m].moves_left == left - 1]
        move = own.winning_move(position)
        assert (winners[position.after(move)] if move else None) == (
            position.to_move if winners[position] == position.to_move else None
        )
        assert own.has_every_move(position) <= all(map(own.winner, position.children()))


@pytest.mark.parametrize("size", ["7x7", "7x6", "6x6", "9x4"])
def test_openings_need_no_time(home, size):
    published = [r for r in read_csv(ROOT / "data" / "openings.csv") if r["size"] == size]
    start = GameState.start(Variant.parse(size))
    for opening in published:
        if start.play(opening["move"]).dots_in_reach > MOST_DOTS_UNASKED:
            opening["moves_left"] = ""
    found = rows("openings", "--size", size, *NO_TIME)
    assert [(r["move"], r["winner"], str(r["moves_left"] or "")) for r in found] == [
        (r["move"], r["winner"], r["moves_left"]) for r in published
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
        "holdline_cli.Game('6x6').openings(); holdline_cli.Game('6x6').reply('b2-c3');"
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


@pytest.fixture
def own_book(tmp_path, monkeypatch):
    """Where the book is looked for. Nothing is there yet."""
    monkeypatch.setattr(book, "BOOK_FILE", tmp_path / "book.csv")
    book.book_for.cache_clear()
    yield book.BOOK_FILE
    book.book_for.cache_clear()


@pytest.mark.parametrize(
    "harm",
    [
        lambda whole: whole.replace(b"7x7,a4-g4,,", b"7x7,a4-g4,a4-a1,"),
        lambda whole: whole.replace(b"7x7,a4-g4,,,\n", b""),
        lambda whole: whole[: whole.index(b"7x7,a4-g4")],
        lambda whole: whole[: whole.index(b"checksum")],
        lambda whole: whole[:-20] + b"\xff" + whole[-19:],
        lambda whole: b"",
    ],
    ids=["a wrong winner", "a row gone", "cut", "cut at the end", "not text", "empty"],
)
def test_damage_is_noticed(home, own_book, harm):
    own_book.write_bytes(harm(WHOLE_BOOK))
    for command in ("openings", "outcome --path a4-g4", "best-move"):
        assert f"{own_book} is damaged" in error(*command.split(), "--size", 7, status=1)


def test_the_line_ends_of_windows_are_no_damage(home, own_book):
    own_book.write_bytes(WHOLE_BOOK.replace(b"\n", b"\r\n"))
    assert row("outcome", "--size", 7, "--path", "a4-g4", *NO_TIME)["winner"] == "first"


def test_the_best_move_is_drawn_before_the_search_for_its_line(home, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    asked = ["best-move", "--size", 7, "--path", "a1-b1"]
    move = row(*asked, *NO_TIME)["best_move"]
    monkeypatch.setattr(SourceLocator, "source", interrupt)
    assert f"A winning move (*) is {move};" in run(*asked, "--format", "text", status=130).stdout


def test_proving_and_checking_never_read_it(home, tmp_path, own_book):
    assert row("prove", "--size", "7x6", "-o", tmp_path / "proof.parquet")["nodes"] > 1000
    assert row("verify", tmp_path / "proof.parquet")["result"] == "ok"
    assert rows("prove", "--size", "7x4", "--all-openings")
    with pytest.raises(FileError, match="cannot read"):
        book.book_for(Variant(7, 6))


def test_every_move_loses_after_the_books_refutation(home):
    lost = ["--size", 7, "--path", "b2-c3 c3-f6", *NO_TIME]
    assert {move["result"] for move in rows("moves", *lost)} == {"loss"}
    assert row("best-move", *lost)["winner"] == "second"
    assert "every move loses to perfect play" in run("play", *lost, input="hint\n").stdout


def test_a_hint_tells_of_a_win_that_it_cannot_find(home):
    won = ["--size", 7, "--path", "b2-c3 c3-f6 b2-a1", *NO_TIME]
    assert "Hint: Some move wins here. " in run("play", *won, input="hint\n").stdout
