"""`--odds`: the replies to each move, those that win, and the chance between random players."""

import json
import random
import re
from fractions import Fraction
from functools import cache

import openpyxl
import pyarrow.parquet as pq
import pytest
from diagrams import random_diagram
from plain_solver import PlainGame
from running import CASES, error, read_csv, rows, run

from holdline_cli import Game, LimitError, OptionError
from holdline_cli._engine.retrograde.random_play import RandomPlay
from holdline_cli._support.errors import CancelledError

ODDS = ("replies", "winning_replies", "random_win")


def odds_by_move(found):
    return {row["move"]: [row[name] for name in ODDS] for row in found}


def plain_odds(plain):
    """Gives the odds of each move after a path, with the chances as exact fractions."""

    @cache
    def chance_of_last_mover(state):
        if replies := plain.moves(state).values():
            return 1 - sum(map(chance_of_last_mover, replies)) / len(replies)
        return Fraction(not plain.misere)

    def odds(state):
        replies = plain.moves(state).values()
        winning = sum(not plain.value(reply).mover_wins for reply in replies)
        return [len(replies), winning, pytest.approx(chance_of_last_mover(state), abs=5.01e-7)]

    return lambda path: {move: odds(after) for move, after in plain.moves(plain.play(path)).items()}


def test_the_known_odds_of_the_openings(tmp_path):
    run("openings", "--odds", "-o", tmp_path / "odds.csv")
    known = read_csv(CASES / "odds-4x4.csv")
    assert odds_by_move(read_csv(tmp_path / "odds.csv")) == odds_by_move(known)


@pytest.mark.parametrize("source", ["home", "searching"])
@pytest.mark.parametrize(
    ("width", "height", "rules", "max_length"),
    [(3, 3, "misere", None), (2, 4, "normal", None), (5, 2, "misere", 2), (3, 3, "normal", 1)],
)
def test_odds_match_the_plain_solver(request, source, width, height, rules, max_length):
    request.getfixturevalue(source)
    plain, rng = PlainGame(width, height, rules == "misere", max_length), random.Random(1)
    game = Game(f"{width}x{height}", rules=rules, max_length=max_length)
    expected = plain_odds(plain)
    assert odds_by_move(game.openings(odds=True).to_dict("records")) == expected("")
    for path in [plain.random_path(rng, rng.randint(1, 6)) for _ in range(20)]:
        assert odds_by_move(game.moves(path, odds=True).to_dict("records")) == expected(path)


def test_each_diagram_of_a_sheet_has_its_own_odds():
    diagrams = ["E../.../..E", ".../.o./...", "E../.../...", ".../.../...", "E../.../..E"]
    sheet = "game,diagram\n" + "".join(f"{n},{each}\n" for n, each in enumerate(diagrams))
    found = rows("moves", "--odds", "--input", "-", input=sheet)
    for number, diagram in enumerate(diagrams):
        own = [row for row in found if row["game"] == str(number)]
        assert odds_by_move(own) == plain_odds(PlainGame.from_diagram(diagram))("")


@pytest.mark.parametrize("ends", [0, 1, 2])
@pytest.mark.parametrize(("width", "height"), [(5, 5), (8, 3), (2, 7)])
def test_random_diagrams_match_the_plain_solver(width, height, ends):
    rng, game = random.Random(ends), Game()
    for diagram in [random_diagram(rng, width, height, ends, 7) for _ in range(8)]:
        found = game.moves(diagram=diagram, odds=True).to_dict("records")
        assert odds_by_move(found) == plain_odds(PlainGame.from_diagram(diagram))("")


def test_odds_change_no_other_column():
    for command in (["moves", "--path", "a1-b1"], ["openings", "--distinct", "--size", 3]):
        found = rows(*command, "--odds")
        assert [{k: row[k] for k in row if k not in ODDS} for row in found] == rows(*command)
    assert list(found[0])[-4:] == [*ODDS, "size"]


def test_a_sheet_keeps_its_finished_and_its_bad_rows():
    found = Game("3x1").batch("moves", ["a1-b1", "a1-c1", "a1-a2"], odds=True)
    assert found[list(ODDS)].iloc[0].tolist() == [0, 0, 0]
    assert found[list(ODDS)].iloc[1:].isna().all(axis=None)
    assert found.error.isna().tolist() == [True, True, False]


@pytest.mark.parametrize("ending", ["csv", "json", "xlsx", "parquet"])
@pytest.mark.parametrize("command", ["openings", "moves --path a1-d4"])
def test_rows_with_odds_read_back(tmp_path, command, ending):
    def read_back(*flags):
        run(*command.split(), *flags, "-o", file := tmp_path / f"rows.{ending}")
        return [row["path"] for row in rows("outcome", "--input", file)]

    assert read_back("--odds") == read_back()


def test_a_chance_is_a_number_in_every_format(tmp_path):
    run("openings", "--odds", "-o", tmp_path / "odds.xlsx")
    run("openings", "--odds", "-o", tmp_path / "odds.parquet")
    assert openpyxl.load_workbook(tmp_path / "odds.xlsx").active["H2"].value == 0.494833
    assert pq.read_table(tmp_path / "odds.parquet")["random_win"][0].as_py() == 0.494833


@pytest.mark.parametrize(("size", "path"), [("6x5", "a3-f3 a3-a1 a1-f1"), ("9x2", "a1-h1")])
def test_a_large_board_has_replies_and_no_chances(tmp_path, size, path):
    command = ["moves", "--odds", "--size", size, "--path", path]
    assert "up to 25 dots" in run(*command, "-o", tmp_path / "odds.parquet").stderr
    assert pq.read_schema(tmp_path / "odds.parquet").field("random_win").type == "double"
    found = (game := Game(size)).moves(path, odds=True)
    assert (found.random_win.dtype, found.random_win.count()) == ("float64", 0)
    for row in found.itertuples():
        results = game.moves(row.path_after).result.tolist()
        assert (row.replies, row.winning_replies) == (len(results), results.count("win"))


def test_chances_that_do_not_fit_leave_the_rest_and_name_a_cap_that_is_enough():
    result = run("openings", "--odds", "--format", "json", "--memory", "200MB", status=3)
    whole = rows("openings", "--odds")
    assert json.loads(result.stdout) == [row | {"random_win": None} for row in whole]
    (cap,) = re.findall("`random_win` needs about ([0-9]+) MB", result.stderr)
    assert rows("openings", "--odds", "--memory", f"{cap}MB") == whole
    with pytest.raises(LimitError) as raised:
        Game(memory="200MB").moves(odds=True)
    assert raised.value.partial.winning_replies.count() == 76


def test_a_time_limit_does_not_stop_the_chances():
    assert rows("openings", "--odds", "--time-limit", 1e-9) == rows("openings", "--odds")


def test_stopped_chances_are_not_kept(monkeypatch):
    def stop(*arguments):
        raise CancelledError("stopped")

    game = Game("3x3")
    with monkeypatch.context() as patch, pytest.raises(CancelledError):
        patch.setattr(RandomPlay, "_average", stop)
        game.openings(odds=True)
    expected = plain_odds(PlainGame(3, 3))("")
    assert odds_by_move(game.openings(odds=True).to_dict("records")) == expected


def test_a_proof_does_not_cover_every_reply(tmp_path):
    run("prove", "-o", proof := tmp_path / "proof.parquet")
    command = ["moves", "--table", proof, "--path", "a1-d4"]
    assert {row["result"] for row in rows(*command)} == {"loss"}
    assert "Leave out --table" in error(*command, "--odds", status=1)


def test_odds_go_with_solved_moves_only():
    assert "--legal or --odds" in error("moves", "--legal", "--odds", status=2)
    with pytest.raises(OptionError, match="the question moves"):
        Game().batch("outcome", ["a1-d4"], odds=True)


def test_the_help_of_stats_tells_the_share_of_sequences_from_the_chance():
    (total,) = rows("stats", "--by", "total")
    chances = [row["random_win"] for row in rows("openings", "--odds")]
    said = " ".join(run("stats", "--help").stdout.split())
    assert f"{total['first_games'] / total['games']:.2%} of the sequences" in said
    assert f"{sum(chances) / len(chances):.2%} of games between random players" in said
    assert "--odds" in said
