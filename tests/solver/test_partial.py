"""Searches that are cut short. Budgets are counted in nodes, so nothing here is timed."""

import csv
import json
import os
import random
import signal
from functools import partial

import pexpect
import pytest
from plain_solver import PlainGame
from running import COMMAND, read_csv, rows, run

from holdline_cli import Game, LimitError
from holdline_cli._engine.search import depth_first, forms, local
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._solver.sources.one_by_one import SearchSource
from holdline_cli._support import budget as budgets
from holdline_cli._support.budget import Budget
from holdline_cli._support.machine import Resources

pytestmark = pytest.mark.usefixtures("without_book")

GAME_ON_7X7 = (
    "c3-d4 c3-a3 a3-b4 d4-f6 f6-f2 f2-b2 b2-c1 c1-e1 b4-a5 a5-d5 d5-d7 d7-f7 f7-e6 e1-f1 f1-g2 "
    "g2-g6 g6-g7"
)
# Each command, with the column that an unsettled row lacks.
MANY_ROWS = {
    "moves --path a1-d1 --size 6x5": "result",
    "review --size 6x5 --path b2-c3,c3-c4,c4-f4,f4-f1,f1-a1,a1-a5": "verdict",
    "openings --size 6x5": "winner",
    "prove --size 6x5 --all-openings": "winner",
}


@pytest.fixture
def allow(home, monkeypatch):
    """Sets how many nodes the commands and the API may search."""

    def set_nodes(nodes):
        limited = partial(Budget, most_nodes=nodes)
        monkeypatch.setattr("holdline_cli._analysis.session.Budget", limited)

    return set_nodes


@pytest.mark.parametrize(
    "variant", [Variant(4, 3), Variant(4, 3, misere=False), Variant(6, 2, max_length=2)], ids=str
)
def test_a_cut_off_answer_never_holds_a_wrong_value(
    searching, small_searches, monkeypatch, variant
):
    monkeypatch.setattr(depth_first.SmallSearch, "most_free_dots", 3)
    monkeypatch.setattr(budgets, "_FIRST_SHARE", 4)
    monkeypatch.setattr(budgets, "_LEAST_SHARE", 2)
    monkeypatch.setattr(forms, "_MOST_ROWS", 1 << 10)
    plain, rng, seen = PlainGame(*variant), random.Random(10), set()

    def check(position, answer):
        true = plain.answer(position.path())
        assert answer.winner in (None, true["winner"])
        assert answer.moves_left in (None, true["moves_left"])
        assert answer.grundy in (None, true.get("grundy"))
        assert bool(answer.winner) != isinstance(answer.why_unsettled, LimitError)
        seen.add(answer.winner)
        return true["winner"]

    for _ in range(60):
        nodes, threads = int(2 ** rng.uniform(0, 8)), rng.choice([1, 2])
        fresh = partial(Solver, variant, Resources(threads))
        game = fresh().start.play(plain.random_path(rng))
        stages = game.stages()
        (review,) = fresh().reviews([game], Budget(most_nodes=nodes), with_refutations=True)
        for each in review:
            before = stages[each.number - 1]
            winners = check(before, each.before), check(stages[each.number], each.after)
            assert each.is_blunder in (None, winners[0] != winners[1])
            assert bool(each.why_unsettled) == (each.is_blunder is None or not each.best_move)
            if each.before.moves_left is not None and each.best_move:
                assert each.best_move.name() == plain.answer(before.path())["best_move"]
            if each.best_move:
                assert plain.answer(before.after(each.best_move).path())["winner"] == winners[0]
        early = rng.choice(stages[:2])
        moves = fresh().moves(early, Budget(most_nodes=nodes))
        assert {move.name() for move in moves} == set(plain.moves(plain.play(early.path())))
        for move, answer in moves.items():
            check(early.after(move), answer)
        move, answer, _ = fresh().reply(early, rng, Budget(most_nodes=nodes))
        check(early.after(move), answer)
        if answer.winner not in (None, early.to_move):  # a known loss is the last resort
            assert plain.answer(early.path())["winner"] == answer.winner
    assert seen == {"first", "second", None}


def test_an_expensive_task_starves_no_cheap_one():
    budget, needs = Budget(most_nodes=10**6), {"dear": 10**9, "dearer": 10**10, "cheap": 50_000}

    def work(task):
        while needs[task] > 0:
            budget.check()
            budget.spend(100)
            needs[task] -= 100
        return "done"

    found = dict(budget.in_rounds(work, list(needs)))
    assert [type(found[task]) for task in needs] == [LimitError, LimitError, str]
    assert budget.nodes == 10**6


@pytest.mark.parametrize(("command", "column"), MANY_ROWS.items())
def test_every_row_is_written_and_what_it_holds_is_right(allow, without_lengths, command, column):
    arguments = [*command.split(), "--threads", 1, "--format", "json"]
    allow(6000)
    result = run(*arguments, status=3)
    allow(10**9)
    found, whole = json.loads(result.stdout), json.loads(run(*arguments).stdout)
    unsettled = [row for row in found if row[column] is None or row.get("best_move", 1) is None]
    assert 0 < len(unsettled) < len(found)
    assert f"{len(unsettled)} of {len(whole)} rows" in result.stderr
    assert "--time-limit" in result.stderr
    assert "time limit of" not in result.stderr  # as nobody set one
    found, whole = ({(r.get("path"), r.get("move")): r for r in each} for each in (found, whole))
    assert found.keys() == whole.keys()
    for key, row in found.items():
        assert all(row[name] in (None, whole[key][name]) for name in row.keys() - {"nodes"})


@pytest.mark.parametrize(("command", "column"), MANY_ROWS.items())
@pytest.mark.parametrize("limit", ["--memory=50MB", "--time-limit=1e-9"])
def test_the_limit_that_ends_a_search_is_named(home, command, column, limit):
    result = run(*command.split(), limit, status=3)
    assert "" in [row[column] for row in csv.DictReader(result.stdout.splitlines())]
    assert f"with {limit.partition('=')[0]}" in result.stderr.partition("unsettled, because")[2]


@pytest.mark.parametrize(
    ("command", "nodes"), [("moves --path a1-d1", 160_000), ("openings --distinct", 500_000)]
)
def test_replies_are_counted_in_the_time_that_is_left(allow, without_lengths, command, nodes):
    arguments = [*command.split(), "--odds", "--size", "6x5", "--threads", 1, "--format", "json"]
    allow(nodes)
    result = run(*arguments, status=3)
    allow(10**9)
    found, whole = json.loads(result.stdout), json.loads(run(*arguments).stdout)
    unsettled = [row for row in found if row["winning_replies"] is None]
    assert f"{len(unsettled)} of {len(whole)} rows" in result.stderr
    assert "--time-limit" in result.stderr
    assert any(row["winning_replies"] for row in found)
    assert any(row["winner"] for row in unsettled)
    whole = {row["move"]: row for row in whole}
    for row in found:
        assert row["replies"] == whole[row["move"]]["replies"]
        assert row["winning_replies"] in (None, whole[row["move"]]["winning_replies"])


def test_the_error_holds_the_frame(allow):
    allow(6000)
    game = Game("6x5", threads=1)
    for ask, length in (
        (partial(game.moves, "b2-c3"), 27),
        (partial(game.review, "b2-c2 c2-d2"), 2),
        (game.openings, 215),
        (game.prove_openings, 215),
    ):
        with pytest.raises(LimitError) as raised:
            ask()
        assert len(raised.value.partial) == length
        assert raised.value.partial.filter(like="winner").isna().any(axis=None)
    with pytest.raises(LimitError) as raised:
        game.outcome("c3-d3")
    assert raised.value.partial is None


def test_a_review_starts_from_the_end(allow, without_lengths):
    allow(400_000)
    review = ["review", "--size", 7, "--path", GAME_ON_7X7, "--threads", 1]
    text = run(*review, "--format", "text", status=3).stdout
    assert "decided at move 5: f6-f2 gave the win to second, where f6-b6 kept it" in text
    assert "The review is complete from move 5 on." in text
    assert "Up to move 12, the length of the game is not known" in text
    result = run(*review, status=3)
    assert result.stdout.splitlines()[4] == "4,second,d4-f6,,first,,,,,7x7"
    assert "complete from move 5 on" in result.stderr


def test_boards_and_pictures_say_only_what_is_known(allow, without_lengths, tmp_path):
    allow(6000)
    show, picture = ["show", "--size", "6x5", "--hints", "--threads", 1], tmp_path / "board.svg"
    result = run(*show, "--path", "a1-d1", status=3)
    assert "only the winner is proved. ? is unsettled." in result.stdout
    assert f"{result.stdout.count('?') - 1} of " in result.stderr
    for command in ([*show, "--path", "a1-d1", "-o"], ["openings", "--size", "6x5", "--plot"]):
        run(*command, picture, status=3)
        assert "unsettled" in picture.read_text()
        assert "only the winner is proved" in picture.read_text()
        picture.unlink()
    allow(10**9)
    for path, claim in (("", "A winning move (*) is"), ("a3-f3", "Every move loses, and one to")):
        text = run("best-move", "--size", "6x5", "--path", path, "--format", "text").stdout
        assert (claim in text, "only the winner" in text, "Best" in text) == (True, True, False)


def test_a_sheet_marks_each_unsettled_row(allow):
    allow(6000)
    found = rows("moves", "--size", "6x5", "--input", "-", input="a1-d1\n", status=3)
    assert {(row["result"] is None, bool(row["error"])) for row in found} == {
        (True, True),
        (False, False),
    }


def test_a_sheet_keeps_its_rows_where_no_search_fits_unless_its_writing_does_not(home, tmp_path):
    command = ["review", "--size", 7, "--input", "-", "--memory", "185MB"]
    found = rows(*command, input="a4-g4 a4-a7\n", status=3)
    assert ["--memory" in row["error"] for row in found] == [True, True]
    run(*command, "-o", tmp_path / "out.parquet", input="a4-g4\n", status=3)
    assert list(tmp_path.iterdir()) == []


def test_all_openings_are_written_though_their_proof_does_not_fit(home, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "_COPIES_OF_A_PROOF", 10**12)
    result = run("prove", "--all-openings", "-o", tmp_path / "proof.parquet", status=3)
    found = list(csv.DictReader(result.stdout.splitlines()))
    assert {(bool(row["winner"]), row["proof"]) for row in found} == {(True, "")}
    assert "there is no proof, because the proof needs" in result.stderr


@pytest.fixture
def ctrl_c(home, monkeypatch):
    """Presses it once a question has taken 200,000 nodes."""
    spend = Budget.spend

    def spend_and_press(self, nodes):
        spend(self, nodes)
        if self.nodes > 200_000 and not self.is_cancelled:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(Budget, "spend", spend_and_press)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.parametrize("command", ["openings", "prove --all-openings"])
def test_ctrl_c_keeps_the_rows_that_are_ready(ctrl_c, command):
    found = rows(*command.split(), "--size", 7, "--threads", 1, status=130)
    winners = {row.get("move", row.get("path")): row["winner"] for row in found}
    assert (len(winners), winners["a4-g4"], winners["c3-d4"]) == (476, "first", None)


@pytest.fixture
def after_move_3(searching, without_lengths, monkeypatch):
    """Has the search for a line meet some trouble once it has found the game's third move."""
    best_moves = SearchSource.best_moves

    def bring(trouble):
        def troubled(self, positions, budget):
            if len(positions[0].moves) == 3:
                trouble(budget)
                budget.check()
            return best_moves(self, positions, budget)

        monkeypatch.setattr(SearchSource, "best_moves", troubled)

    return bring


def test_ctrl_c_keeps_the_best_move_if_it_comes_before_the_end_of_the_line(after_move_3):
    after_move_3(Budget.cancel)
    (found,) = rows("best-move", "--size", "6x5", "--path", "a3-f3 a3-a1", status=130)
    assert (found["winner"], found["line"]) == ("first", None)
    assert Game("6x5").outcome(found["path_after"]).winner == "first"


def test_a_sheet_is_told_once_that_lines_ran_out_of_time(after_move_3, allow):
    allow(10**9)
    after_move_3(lambda budget: budget.spend(10**9))
    result = run("best-move", "--size", "6x5", "--input", "-", input="a3-f3 a3-a1\na3-f3 a3-a2\n")
    assert result.stderr.count("`line` is empty") == 1


@pytest.mark.parametrize("is_piped", [False, True])
def test_ctrl_c_keeps_the_ready_rows_of_a_sheet_and_all_rows_of_a_file(ctrl_c, tmp_path, is_piped):
    sheet, games = tmp_path / "games.csv", "game\na4-g4\na4-g4 a4-a7\nc3-d4\nb2-c2\n"
    sheet.write_text(games)
    command = ["outcome", "--size", 7, "--input", "-" if is_piped else sheet]
    found = rows(*command, input=games, status=130)
    assert [row["winner"] for row in found] == ["first", "first", None]
    run(*command, "-o", sheet, input=games, status=130)
    kept = [(row["game"], bool(row["error"])) for row in read_csv(sheet)]
    assert kept == [("a4-g4", False), ("a4-g4 a4-a7", False), ("c3-d4", True), ("b2-c2", True)]


def test_a_terminal_shows_progress_and_then_the_rows():
    arguments = [*COMMAND[1:], "moves", "--size", "8", "--path", "b2-c2", "--time-limit", "inf"]
    terminal = pexpect.spawn(COMMAND[0], arguments, encoding="utf-8", timeout=200)
    terminal.expect("searching: .* nodes")
    terminal.expect(r"settling: .* \d+/\d+")
    terminal.sendintr()
    terminal.expect("b2-c2 +c2-h2")
    terminal.expect(r"Interrupted: \d+ of \d+ rows are unsettled")
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 130
