"""The core, as the commands and the API see it: positions, answers, budgets and threads."""

import contextlib
import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest
from plain_solver import PlainGame
from running import CASES, FakeClock, row, run

from holdline_cli import IllegalMoveError, LimitError
from holdline_cli._analysis import tablebase
from holdline_cli._analysis.session import Session
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.notation import Dot, Move
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import Answer, Wanted, best_first
from holdline_cli._solver.solver import Solver
from holdline_cli._store.places import open_file, shipped_table
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError, NotCoveredError
from holdline_cli._support.listener import Listener
from holdline_cli._support.locking import RankedLock

TOO_HARD_ON_8X8 = "b2-c2"


class Watcher(Listener):
    """Calls `on_progress` at each step that a call reports."""

    def __init__(self, on_progress):
        super().__init__()
        self.on_progress = on_progress

    def progress(self, phase, total, unit):
        return contextlib.nullcontext(lambda amount: self.on_progress())


def test_a_position_is_a_value():
    start = GameState.start(Variant(3, 1))
    opened = start.play("b1-a1")
    assert (start.moves, start.to_move, start.winner) == ((), "first", None)
    assert {opened} == {start.play(Move(Dot(0, 0), Dot(1, 0)))}
    assert (opened.path(), opened.path("rc"), opened.ends) == (
        "a1-b1",
        "(0,0)-(0,1)",
        [(0, 0), (1, 0)],
    )
    (last,) = opened.legal_moves
    over = opened.play(last)
    assert (over.is_over, over.to_move, over.winner, over.legal_moves) == (True, None, "first", [])
    assert over.stages() == [start, opened, over]
    with pytest.raises(IllegalMoveError, match="move 2"):
        opened.play(opened.moves[0])
    with pytest.raises(AttributeError):
        opened.moves = ()


def test_what_the_time_does_not_reach_is_unsettled_and_the_rest_is_right():
    solver, plain = Solver(Variant(8, 8)), PlainGame(8, 8)
    late = " ".join(plain.random_path(random.Random(1)).split()[:-2])
    positions = [solver.start.play(path) for path in (TOO_HARD_ON_8X8, late)]
    hard, easy = solver.answers(positions, Budget(0.01))
    assert (hard.winner, hard.moves_left, type(hard.why_unsettled)) == (None, None, LimitError)
    assert easy[:2] == (plain.answer(late)["winner"], plain.answer(late)["moves_left"])
    with pytest.raises(LimitError):
        solver.best_move(positions[0], Budget(0.01))


def test_what_a_proof_does_not_cover_is_unsettled_and_ranks_after_the_wins():
    proof = open_file(CASES / "format-1" / "4x4-proof.parquet")
    solver, table = Solver(proof.variant, file=proof), Solver(proof.variant)
    found, true = solver.moves(solver.start, Budget()), table.moves(table.start, Budget())
    assert all(answer.winner in (None, true[move].winner) for move, answer in found.items())
    winners = [answer.winner for answer in found.values()]
    assert winners == sorted(winners, key=["first", None, "second"].index)
    assert next(iter(found)) == solver.best_move(solver.start, Budget())
    assert {type(a.why_unsettled) for a in found.values() if not a.winner} == {NotCoveredError}


def test_a_hard_search_holds_up_no_other_call_and_can_be_cancelled():
    solver, is_searching = Solver(Variant(8, 8)), threading.Event()
    endless = Budget(listener=Watcher(is_searching.set))
    with ThreadPoolExecutor(1) as pool:
        hard = pool.submit(solver.answer, solver.start.play(TOO_HARD_ON_8X8), endless)
        try:
            assert is_searching.wait(200)
            other = solver.start.play("a3-h3 h3-h1 a3-a2")
            assert (
                solver.answer(other, Budget(200)).winner
                == row("prove", "--size", 8, "--path", other.path())["winner"]
            )
            assert not hard.done()
        finally:
            endless.cancel()
    assert isinstance(hard.result().why_unsettled, CancelledError)


def test_a_cancelled_solve_stops_and_resumes(tmp_path):
    solver, target = Solver(Variant(4, 3)), tmp_path / "table.parquet"
    budget = Budget(listener=Watcher(lambda: budget.cancel()))
    with pytest.raises(CancelledError):
        solver.solve(target, budget)
    assert not target.exists()
    solver.solve(target, again := Budget())
    assert "Resuming" in again.listener.messages[0]


@pytest.mark.parametrize("size", ["4x3", "7x4"], ids=["a table", "a search"])
def test_threads_that_share_a_solver_get_what_each_would_alone(home, size):
    variant, rng = Variant.parse(size), random.Random(8)
    plain, shared, alone = PlainGame(*variant[:2]), Solver(variant), Solver(variant)
    positions = [shared.start.play(plain.random_path(rng, n % 5)) for n in range(40)]
    budgets = [Budget() for _ in positions]

    def ask(solver, position, budget):
        return list(solver.moves(position, budget).items()), solver.principal_variations(
            [position], budget
        )

    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(ask, [shared] * len(positions), positions, budgets))
    assert found == [ask(alone, position, Budget()) for position in positions]
    said = [message for budget in budgets for message in budget.listener.messages]
    assert sum("table for" in message for message in said) == 1


def test_messages_go_to_the_caller_alone(home, capsys):
    solver, first, second = Solver(Variant(3, 2)), Budget(), Budget()
    for budget in (first, second):
        solver.answer(solver.start, budget)
    assert "Building the table" in first.listener.messages[0]
    assert (second.listener.messages, capsys.readouterr()) == ([], ("", ""))


def test_a_search_gives_way_to_the_table_that_its_solver_makes(searching, without_lengths):
    solver = Solver(Variant(7, 3))
    assert solver.answer(solver.start, Budget()).moves_left is None
    solver.solve(None, Budget())
    assert (
        solver.answer(solver.start, Budget()).moves_left
        == row("outcome", "--size", "7x3")["moves_left"]
        > 0
    )


def test_the_shipped_table_is_a_fresh_solve(home):
    """If this fails, run scripts/build_shipped_table.py."""
    fresh, shipped = row("solve")["table"], shipped_table(Variant(4, 4))
    assert fresh == str(home / "4x4-misere.parquet")
    assert pq.read_table(shipped).equals(pq.read_table(fresh))
    assert pq.read_metadata(shipped).metadata == pq.read_metadata(fresh).metadata


def test_the_first_query_needs_no_home_and_a_stored_table_comes_first(home):
    assert run("best-move", "--path", "a1-b1").stderr == ""
    assert not home.exists()
    assert row("verify")["file"] == str(shipped_table(Variant(4, 4)))
    assert row("solve")["table"] == row("verify")["file"]


def test_time_spent_before_a_proof_starts_is_not_counted():
    solver, clock = Solver(Variant(3, 3)), FakeClock()
    session = Session(solver, solver.start, Budget(1000, clock=clock))
    clock.skip(2000)
    (proved,) = tablebase.prove(session, ParsedPath(solver.start)).sheet.records()
    assert proved["winner"] == "first"


def test_a_budget_runs_out_by_its_clock_except_while_it_is_paused():
    clock = FakeClock()
    budget = Budget(10, clock=clock)
    with budget.paused():
        clock.skip(100)
    clock.skip(9)
    budget.check()
    clock.skip(2)
    budget.renewed().check()
    with pytest.raises(LimitError, match="time limit of 10 s"):
        budget.check()


def test_a_length_is_searched_for_only_if_it_is_wanted(home):
    solver, budget = Solver(Variant(7, 6)), Budget()
    far, near = (solver.start.play(path) for path in ("a3-d3 a3-a2", "a3-g3 a3-a1 g3-g4"))
    assert near.dots_in_reach <= 36 < far.dots_in_reach
    has_length = {
        wanted: [
            each.moves_left is not None for each in solver.answers([near, far], budget, wanted)
        ]
        for wanted in Wanted
    }
    assert has_length == {
        Wanted.WINNER: [False, False],
        Wanted.CHEAP_LENGTH: [True, False],
        Wanted.LENGTH: [True, True],
    }


def test_turns_go_by_rank_and_then_by_order():
    turns, served, waiting = RankedLock(), [], threading.Semaphore(0)

    def take(name, rank):
        has_asked = iter([waiting.release])
        with turns.taken(lambda: next(has_asked, lambda: None)(), rank):
            served.append(name)

    with ThreadPoolExecutor(3) as pool, turns.taken(lambda: None):
        assert turns.lowest_rank_waiting == math.inf
        for name, rank in [("rich", 9), ("poor", 1), ("as poor, but later", 1)]:
            pool.submit(take, name, rank)
            assert waiting.acquire(timeout=200)
        assert (turns.lowest_rank_waiting, served) == (1, [])
    assert served == ["poor", "as poor, but later", "rich"]


def test_what_follows_from_the_moves_is_true_whatever_is_unsettled():
    game, solver, rng = PlainGame(3, 3), Solver(Variant.parse(3)), random.Random(1)
    for _ in range(300):
        position = solver.start.play(path := game.random_path(rng, rng.randrange(6)))
        known = {
            move: rng.choice([answer, answer, Answer(answer.winner), Answer()])
            for move, answer in solver.moves(position, Budget()).items()
        }
        found = Answer.from_moves(position, [*best_first(position, known).values()])
        winners, truth = [answer.winner for answer in known.values()], game.answer(path)
        follows = all(winners) or position.to_move in winners
        assert found.winner == (truth["winner"] if follows else None)
        is_exact = all(answer.moves_left is not None for answer in known.values())
        assert found.moves_left == (truth["moves_left"] if is_exact else None)
