"""Reviews of each move, each game and each player, against the plain solver."""

import csv
import io
import random
from collections import Counter, defaultdict
from functools import partial

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from plain_solver import PlainGame
from running import CASES, error, row, rows, run

from holdline_cli import Game, OptionError, UnreadablePathError
from holdline_cli._engine.search.depth_first import SmallSearch
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError

PLAYERS = ("first", "second")
PLAIN = {"misere": PlainGame(4, 3), "normal": PlainGame(3, 3, misere=False)}
OPTIONS = {"misere": ["--size", "4x3"], "normal": ["--size", "3x3", "--rules", "normal"]}
GAMUT = "a3-c1 c1-c4 c4-d4 a3-a4 d4-d2 a4-b3 d2-d1 b3-b4"


def plain_review(plain, path):
    moves = path.split()
    for played, move in enumerate(moves):
        path_before, path_after = " ".join(moves[:played]), " ".join(moves[: played + 1])
        before, after = plain.answer(path_before), plain.answer(path_after)
        values = {m: plain.value(s) for m, s in plain.moves(plain.play(path_before)).items()}
        wins = {m: value.moves_left for m, value in values.items() if not value.mover_wins}
        is_blunder = bool(wins) and move not in wins
        fits = {
            "forced": len(values) == 1,
            "blunder": is_blunder,
            "lost": not wins,
            "slower": wins.get(move, 0) > min(wins.values(), default=0),
            "best": True,
        }
        line = []
        while is_blunder and (best := plain.answer(" ".join([path_after, *line]))["best_move"]):
            line.append(best)
        yield {
            "number": played + 1,
            "player": PLAYERS[played % 2],
            "move": move,
            "winner_before": before["winner"],
            "winner_after": after["winner"],
            "verdict": "blunder" if is_blunder else "ok",
            "best_move": before["best_move"],
            "quality": next(name for name in fits if fits[name]),
            "refutation": " ".join(line) or None,
            "is_chance": 0 < len(wins) < len(values),
        }


def random_games(plain, number):
    rng = random.Random(number)
    return [
        {"A": a, "B": b, "game": plain.random_path(rng, rng.choice([0, 3, 99, 99, 99]))}
        for a, b in (rng.sample(["Ann", "Bo", "Cy", "Di"], 2) for _ in range(number))
    ]


def as_csv(games):
    return pd.DataFrame(games).to_csv(index=False)


@pytest.fixture(params=["table", "search"])
def source(request):
    if request.param == "search":
        request.getfixturevalue("searching")


@pytest.mark.parametrize("rules", PLAIN)
def test_every_move(rules, source):
    plain, seen = PLAIN[rules], set()
    for game in random_games(plain, 25):
        expected = [each | plain.settings for each in plain_review(plain, game["game"])]
        found = rows("review", "--path", game["game"], *OPTIONS[rules])
        assert [r | {"is_chance": 0} for r in found] == [r | {"is_chance": 0} for r in expected]
        seen |= {each["quality"] for each in found}
    assert seen == {"forced", "blunder", "lost", "slower", "best"}


@pytest.mark.parametrize("rules", PLAIN)
def test_every_game_and_player(rules, source):
    plain, summaries, totals = PLAIN[rules], [], defaultdict(Counter)
    for game in (games := random_games(plain, 60)):
        review, end = list(plain_review(plain, game["game"])), plain.answer(game["game"])
        blunders = [each["number"] for each in review if each["verdict"] == "blunder"]
        summary = {"path": game["game"], "moves": len(review), "finished": not end["to_move"]}
        summary |= {"winner": end["winner"], "decided_at": max(blunders, default=None)}
        for side, (player, column) in enumerate(zip(PLAYERS, "AB", strict=True)):
            summary[f"{player}_blunders"] = own = sum(n % 2 != side for n in blunders)
            if not review:
                summary = dict.fromkeys(summary) | {"path": "", "moves": 0}
                continue
            totals[game[column]].update(
                games=1,
                wins=int(summary["finished"] and end["winner"] == player),
                chances=sum(each["is_chance"] for each in review[side::2]),
                blunders=own,
                unfinished=int(not summary["finished"]),
            )
        summaries.append(
            game | summary | plain.settings | {"error": None, "game": game["game"] or None}
        )
    ask = partial(rows, "review", "--input", "-", *OPTIONS[rules], input=as_csv(games))
    assert ask("--summary") == summaries
    players = [{"player": name, **totals[name], **plain.settings} for name in sorted(totals)]
    assert ask("--players", "A,B") == players


@pytest.mark.parametrize("diagram", [[], ["--diagram", "E.../..../..../...."]])
def test_a_row_with_no_moves_is_no_game(diagram):
    sheet = "A,B,game,mark\nAnn,Bo,a1-b1,3\nCy,Ann, ,\nTotal,,,3\n"
    ask = partial(run, "review", "--input", "-", *diagram, input=sheet)
    for option in ([], ["--summary"], ["--players", "A,B"]):
        assert ask(*option).stderr == (
            "The path is empty in 2 rows, and a row with no moves is no game.\n"
        )
    games = [row["games"] for row in csv.DictReader(io.StringIO(ask("--players", "A,B").stdout))]
    assert games == ["1", "1"]
    _, *blanks = csv.DictReader(io.StringIO(ask("--summary").stdout))
    assert [(r["A"], r["winner"], r["finished"]) for r in blanks] == [
        ("Cy", "", ""),
        ("Total", "", ""),
    ]


@pytest.mark.parametrize("option", [[], ["--summary"], ["--players", "A,B"]])
def test_the_legal_part_of_a_game_is_reviewed_as_if_it_stood_alone(option):
    legal = [game for game in random_games(PLAIN["misere"], 30) if game["game"]]
    spoilt = [game | {"game": f"{game['game']} d1-b2 a1-a2"} for game in legal]
    asked = ["review", "--input", "-", *OPTIONS["misere"], *option]
    refused = run(*asked, input=as_csv(spoilt), status=1)
    assert refused.stderr.count("add --keep-legal") == 1
    assert refused.stdout.count("add --keep-legal") == len(spoilt) * ("--players" not in option)
    assert rows(*asked, "--keep-legal", input=as_csv(legal)) == rows(*asked, input=as_csv(legal))
    found = rows(*asked, "--keep-legal", input=as_csv(spoilt), status=1)
    expected, lengths = rows(*asked, input=as_csv(legal)), [len(g["game"].split()) for g in legal]
    if "--players" not in option:
        cuts = [row for row in found if row["error"]]
        assert [row["error"].split(")")[0] for row in cuts] == [
            f"move {n + 1} (d1-b2" for n in lengths
        ]
    if not option:
        assert [(r["number"], r["player"], r["move"], r["verdict"]) for r in cuts] == [
            (n + 1, PLAYERS[n % 2], "d1-b2", None) for n in lengths
        ]
        found = [row for row in found if not row["error"]]
    unlike = {"game": 0, "error": 0}
    assert [row | unlike for row in found] == [row | unlike for row in expected]


def test_a_game_with_no_legal_part_counts_for_nobody():
    games = pd.DataFrame({"A": ["x", "y"], "B": ["z", "z"], "game": ["a1-b3 b3-c3", "a1-d4 zz9"]})
    ask = partial(Game().batch, "review", games, keep_legal=True)
    assert ask().loc[0, ["number", "move"]].tolist() == [1, "a1-b3"]
    assert ask(summary=True).winner.isna().all()
    assert ask(summary=True).error.notna().all()
    assert ask(players=("A", "B")).empty
    assert "--keep-legal" not in run("review", "--input", "-", input="a1-b3", status=1).stderr
    assert (
        "--keep-legal" not in run("outcome", "--input", "-", input="a1-a2 b1-b2", status=1).stderr
    )
    assert "--input" in error("review", "--path", "a1-b1", "--keep-legal", status=2)
    with pytest.raises(OptionError):
        Game().batch("outcome", games, keep_legal=True)


def test_a_win_of_unknown_length_has_no_quality(searching, without_lengths, monkeypatch):
    monkeypatch.setattr(SmallSearch, "most_free_dots", 5)
    plain, unknown = PLAIN["misere"], 0
    for game in random_games(plain, 12):
        asked = ["review", "--path", game["game"], *OPTIONS["misere"]]
        for found, right in zip(rows(*asked), plain_review(plain, game["game"]), strict=True):
            if found["quality"] != right["quality"]:
                assert (found["quality"], right["quality"]) in [(None, "best"), (None, "slower")]
                assert "has no `quality`" in run(*asked).stderr
                unknown += 1
            if found["verdict"] == "blunder":
                is_best = found["refutation"] == right["refutation"]
                assert is_best or "may not be best play" in run(*asked).stderr
                path = game["game"].split()[: found["number"]]
                for move in (found["refutation"] or "").split():
                    path.append(move)
                    assert plain.answer(" ".join(path))["winner"] == found["winner_after"]
                assert plain.answer(" ".join(path))["to_move"] is None
    assert unknown


def test_a_refutation_that_is_not_reached_costs_no_verdict(monkeypatch):
    def out_of_time(*arguments):
        raise LimitError("the search ran out of time")

    monkeypatch.setattr(Solver, "principal_variations", out_of_time)
    assert "`refutation` is empty" in run("review", "--path", "a1-b1").stderr
    found = row("review", "--path", "a1-b1")
    assert (found["quality"], found["refutation"]) == ("blunder", None)


def test_totals_that_are_unsettled_are_empty(home, monkeypatch):
    monkeypatch.setattr("holdline_cli._analysis.session.Budget", partial(Budget, most_nodes=100))
    ask = partial(rows, "review", "--size", 8, "--input", "-", status=3)
    (game,) = ask("--summary", input="b2-c2 c2-d2")
    assert list(game.values())[2:-1] == [2, False, None, None, None, None, "8x8"]
    (ann, _) = ask("--players", "A,B", input="A,B,game\nAnn,Bo,b2-c2 c2-d2")
    assert list(ann.values()) == ["Ann", 1, 0, None, None, 1, "8x8"]


def test_what_the_players_rows_leave_out_is_said():
    sheet = f'"One, A",B,game\n=Ann, Bo ,{GAMUT}\nbo,,{GAMUT}\nCy,Di,a1-b3\n'
    result = run("review", "--input", "-", "--players", "one, a, b", input=sheet, status=1)
    assert result.stdout.splitlines()[1:] == ["'=Ann,1,1,3,2,0", "Bo,1,0,2,2,0", "bo,1,1,3,2,0"]
    for said in ("'Bo' and 'bo'", "no name in 1 game", "Game 3 is left out: move 1 (a1-b3)"):
        assert said in result.stderr


@pytest.mark.parametrize("players", ["A", "A,A", "A,C", "A,game", "A,B,game", ""])
def test_players_are_two_columns(players):
    result = run(
        "review", "--input", "-", "--players", players, input="A,B,game\nx,y,a1-d4", status=2
    )
    assert "The columns are 'A' (1), 'B' (2), 'game' (3)" in result.stderr


def test_players_never_take_the_place_of_their_games(tmp_path):
    (sheet := tmp_path / "class.csv").write_text(text := "A,B,game\nx,y,a1-d4\n")
    asked = ["review", "--input", sheet, "--players", "A,B"]
    assert "would lose its games" in error(*asked, "-o", sheet, status=2)
    assert "not both" in error(*asked, "--summary", status=2)
    assert "--input" in error("review", "--players", "A,B", status=2)
    assert sheet.read_text() == text


@pytest.mark.parametrize("command", ["review", "moves"])
def test_players_are_not_counted_from_a_row_for_each_move(command):
    answered = run(command, "--input", "-", input="A,B,path\nx,y,a1-b1 b1-c2\n").stdout
    result = run("review", "--input", "-", "--players", "A,B", input=answered, status=2)
    assert "count each game many times" in result.stderr


def test_a_proof_counts_all_but_the_chances():
    proof = CASES / "format-1" / "4x4-proof.parquet"
    path = row("best-move", "--table", proof)["line"]
    asked = ["review", "--table", proof, "--input", "-", "--players", "A,B"]
    result = run(*asked, input=f"A,B,game\nx,y,{path}\n")
    assert result.stdout.splitlines()[1:] == ["x,1,1,,0,0", "y,1,0,0,0,0"]
    assert "`chances` has gaps" in result.stderr


def test_players_of_a_log_and_of_a_frame():
    log = [{"game": 1, "A": "Ann", "B": "Bo", "move": move} for move in GAMUT.split()]
    how = {"move_per_row": True, "game_column": "game"}
    frame = Game().batch("review", pd.DataFrame(log), players=("A", "B"), **how)
    assert frame.to_numpy().tolist() == [["Ann", 1, 1, 3, 2, 0], ["Bo", 1, 0, 2, 2, 0]]


def test_finished_is_true_or_false_in_every_format(tmp_path):
    asked = ["review", "--summary", "--path", GAMUT]
    assert next(csv.DictReader(io.StringIO(run(*asked).stdout)))["finished"] == "true"
    run(*asked, "-o", tmp_path / "game.parquet")
    assert pq.read_table(tmp_path / "game.parquet")["finished"].to_pylist() == [True]
    assert Game().review(GAMUT, summary=True).finished.dtype == "boolean"


def test_a_review_workbook_is_set_up_to_print(tmp_path):
    run("review", "--input", "-", "-o", tmp_path / "a.xlsx", input=f"name,game\n=Ann,{GAMUT}\n")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert (sheet.print_title_rows, sheet.page_setup.orientation) == ("$1:$1", "landscape")
    assert (sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight) == (True, 0)
    assert max(column.width for column in sheet.column_dimensions.values()) < 33
    header, *moves = sheet.iter_rows()
    verdict = [cell.value for cell in header].index("verdict")
    for cells in moves:
        looks = {(c.font.bold, c.fill.fill_type) for c in cells if c.value or c.fill.fill_type}
        is_blunder = cells[verdict].value == "blunder"
        assert looks == {(True, "solid") if is_blunder else (False, None)}
        assert sheet.row_dimensions[cells[0].row].height >= 30  # the game takes two lines
        assert (cells[0].data_type, cells[1].alignment.wrap_text) == ("s", True)


def test_why_shows_how_the_last_blunder_is_punished():
    def why(path):
        return run("play", "--two-players", "--ascii", "--path", path, input="why\n").stdout

    assert "why\nNobody has blundered." in why("a1-d4 d4-d2")
    path = " ".join(GAMUT.split()[:5])
    blunder = rows("review", "--path", path)[3]
    said = why(path).split("> why\n")[1]
    assert said.startswith(
        "Move 4, a3-a4 by second, was a blunder: d4-d3 kept the win. "
        f"After a3-a4, first wins by {blunder['refutation']}."
    )
    end = f"{path[:-6]} {blunder['refutation']}"
    assert run("show", "--ascii", "--path", end).stdout in said
    assert f"Path: {path}\n" in said


DRAWING = "b3-a3-a2-a1-d4-c4-a4"


@pytest.mark.parametrize("path", [DRAWING, "a3 a1 d4", "a1-d4 a1-a3-b3", "[[0,0],[3,3],[3,1]]"])
def test_a_list_of_dots_has_an_outcome_but_no_review(path):
    assert row("outcome", "--path", path)["winner"]
    for option in ([], ["--summary"]):
        assert "as in a1-d4 d4-d2" in error("review", "--path", path, *option, status=2)
    for given in (path, Game().position(path)):
        with pytest.raises(UnreadablePathError, match="in what order"):
            Game().review(given)
    assert "in what order" in Game().batch("review", [path], keep_legal=True).error[0]
    assert "No review: a list" in run("play", "--path", path, "--two-players", input="").stdout


@pytest.mark.parametrize("is_answered_first", [False, True])
def test_no_pupil_is_charged_for_an_invented_order(is_answered_first):
    sheet = f"A,B,game\nAnn,Bo,{DRAWING}\nCy,Di,a1-d4 d4-d2\n"
    if is_answered_first:  # which writes the list out as moves
        sheet = run("outcome", "--input", "-", input=sheet).stdout
    ask = partial(rows, "review", "--input", "-", input=sheet, status=1)
    assert [each["player"] for each in ask("--players", "A,B")] == ["Cy", "Di"]
    refused, *others = ask()
    assert (refused["verdict"], len(others)) == (None, 2)
    assert "in what order" in refused["error"]


def test_a_list_from_an_end_of_a_diagram_has_only_one_order():
    ask = partial(rows, "review", "--diagram", "E../.../..E", "--path")
    assert ask("a1-c1-b2") == ask("a1-c1 c1-b2")
    run("review", "--diagram", "E../.../..E", "--path", "a1-c1-b2 c3-a3", status=2)


@pytest.mark.parametrize(
    ("name", "other"),
    [("D'Arcy", "D’Arcy"), ("D'Arcy", "DʼArcy"), ("Zoë", "Zoe"), ("Jo-Ann", "Jo Ann")],
)
def test_names_that_may_be_one_players_are_told(name, other):
    sheet = f"A,B,game\n{name},Bo,a1-d4\n{other},Cy,b1-c1\n"
    said = run("review", "--input", "-", "--players", "A,B", input=sheet).stderr
    assert said == f"'{name}' and '{other}' count as two players.\n"


def test_a_players_row_names_the_game_that_all_of_theirs_share():
    sheet = "A,B,size,game\nAnn,Bo,3x3,a1-c3\nAnn,Cy,4x4,a1-b1\n"
    found = rows("review", "--input", "-", "--players", "A,B", input=sheet)
    assert {each["player"]: each["size"] for each in found} == {
        "Ann": None,
        "Bo": "3x3",
        "Cy": "4x4",
    }
