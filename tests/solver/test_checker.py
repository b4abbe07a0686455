"""`check_proof.py`: that it stands alone, has the right rules, and catches a faulty engine."""

import ast
import random
import shutil
import subprocess
import sys
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from forging import NONSENSE, PROOF, check, edited, facts_of, forged, refusal, strategy_of
from plain_solver import PlainGame, name
from running import CASES, ROOT, error, finish, spawn

import check_proof
from holdline_cli._game.bitboard import classes, rules
from holdline_cli._game.bitboard.grid import NARROW
from holdline_cli._game.bitboard.layout import empty_board, move_of
from holdline_cli._game.game_state import GameState
from holdline_cli._game.variant import Variant
from holdline_cli._solver.verify_proof import check_proof as verify_proof
from holdline_cli._store.places import open_file
from holdline_cli._store.proof import Claim, write_proof
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import CancelledError
from holdline_cli._support.machine import Resources

SCRIPT = ROOT / "check_proof.py"


def test_it_imports_only_python_numpy_and_pyarrow():
    nodes = list(ast.walk(ast.parse(SCRIPT.read_text("utf-8"))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    tops = {module.partition(".")[0] for module in modules}
    assert tops - (sys.stdlib_module_names - {"importlib", "subprocess"}) == {"numpy", "pyarrow"}


def test_it_runs_by_itself_and_exits_with_0_only_for_a_true_proof(tmp_path):
    shutil.copy(SCRIPT, tmp_path)
    for package in ("holdline_cli", "numba", "pandas"):
        (tmp_path / f"{package}.py").write_text("raise SystemExit('it must not be needed')")

    def alone(*arguments):
        command = [sys.executable, "check_proof.py", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        return done.returncode, done.stdout + done.stderr

    status, words = alone(PROOF)
    assert status == 0
    assert words.startswith("Proved on 4x4 under misere rules:\nfirst wins from the empty board")
    false = forged(PROOF, tmp_path / "false.parquet", claims=[Claim("", "second")])
    for file in (false, CASES / "format-1" / "3x3-normal.parquet", SCRIPT, tmp_path, "missing"):
        status, words = alone(file)
        assert (status, words[:9]) == (1, "Refused: ")
    assert alone()[0] == alone(PROOF, PROOF)[0] == 2


def grids_of(game, state, side):
    def grid(dots, length):
        rows = [[[(x, y) in dots] for y in range(length)] for x in range(length)]
        return np.array(rows)

    cells = {(x // 2, y // 2) for x, y in state.crossings}
    return check_proof.PositionStack(
        grid(game.dots - state.used, side), grid(state.ends, side), grid(cells, side - 1)
    )


@pytest.mark.parametrize(
    ("width", "height", "longest", "side"), [(8, 8, 8, 8), (5, 7, 2, 8), (11, 10, 11, 11)]
)
def test_its_moves_are_the_plain_solvers_on_a_grid_of_any_size(width, height, longest, side):
    game = PlainGame(width, height, max_length=longest)
    path = game.random_path(random.Random(side + longest)).split()
    for played in range(len(path) + 1):
        state, found = game.play(" ".join(path[:played])), {}
        for _, starts, stops, after in check_proof.moves(grids_of(game, state, side), longest):
            for start, stop, names in zip(starts, stops, check_proof.names_of(after), strict=True):
                if played or start < stop:
                    found[f"{name(divmod(start, side))}-{name(divmod(stop, side))}"] = names
        assert found == {
            move: check_proof.names_of(grids_of(game, after, side))[0]
            for move, after in game.moves(state).items()
        }


@pytest.mark.parametrize("size", [(4, 4), (3, 8), (8, 8), (10, 3), (11, 11)], ids=str)
def test_its_classes_are_the_engines(size):
    game, rng = PlainGame(*size, max_length=2), random.Random(size[0])
    paths = [game.random_path(rng, rng.randint(1, 25)) for _ in range(150)]
    start = GameState.start(Variant(*size))
    grid = start.variant.grid
    grids = check_proof.joined(grids_of(game, game.play(path), grid.side) for path in paths)
    found, expected = check_proof.classes(grids), [start.play(path).class_key for path in paths]
    assert found.view(">i8").reshape(len(paths), -1).tolist() == list(map(grid.limbs_of, expected))
    assert any(crossed for _, _, crossed in expected)
    assert (check_proof.names_of(check_proof.named(found, grid.side)) == found).all()


def prove_plainly(path):
    """A proof of every 4x4 opening, by whatever the engine's rules are at the moment."""
    variant, rows, claims = Variant(4, 4), {}, []

    @cache
    def options(member):
        return classes.classes_after(NARROW, classes.bitboard_of(member), 7)

    @cache
    def wins(member):
        children = options(member)
        return not all(map(wins, children)) if children else rules.mover_wins(0, True)

    @cache
    def follow(member):
        if not wins(member):
            for child in options(member):
                follow(child)
        elif options(member):
            child, (rows[member], *_) = next(o for o in options(member).items() if not wins(o[0]))
            follow(child)

    for member, moves in classes.classes_after(NARROW, empty_board(variant), 7).items():
        claims.append(
            Claim(move_of(NARROW, moves[0]).name(), "second" if wins(member) else "first")
        )
        follow(member)
    write_proof(path, variant, claims, np.array([[*each, *rows[each]] for each in sorted(rows)]))
    return path


FAULTS = {
    "no diagonal blocks": (classes, "blockable", lambda right, *each: 0),
    "only the first cell blocks": (classes, "blockable", lambda right, *each: right(*each) & 1),
    "no dot is reached diagonally": (
        classes,
        "neighbours",
        lambda right, *each: right(*each[:2], -1),
    ),
    "reach ends after two steps": (
        classes,
        "reachable",
        lambda _, grid, start: classes.widened(
            NARROW, start, classes.widened(NARROW, start, start.ends)
        ),
    ),
    "a mirror forgets the cells": (
        classes,
        "_mirrored",
        lambda right, *each: right(*each)._replace(crossed=0),
    ),
    "no line is longer than two": (rules, "stops", lambda right, *each: right(*each[:3], 2)),
    "no line stops on a2": (rules, "stops", lambda right, *each: right(*each) & ~2),
    "lines may cross": (
        rules,
        "stops",
        lambda right, grid, at, *rest: right(grid, at._replace(crossed=0), *rest),
    ),
    "a line crosses no cell": (rules, "line_between", lambda right, *each: (right(*each)[0], 0)),
    "the last line wins": (rules, "mover_wins", lambda right, *each: not right(*each)),
}


def test_a_proof_by_the_right_rules_passes(tmp_path):
    assert len(check(prove_plainly(tmp_path / "proof.parquet")).claims) == 15


@pytest.mark.parametrize("fault", FAULTS)
def test_a_proof_by_faulty_rules_is_refused(tmp_path, monkeypatch, fault):
    module, function, faulty = FAULTS[fault]
    right = getattr(module, function)
    with monkeypatch.context() as patch:
        patch.setattr(module, function, lambda *arguments: faulty(right, *arguments))
        patch.setattr(classes, "canonicalize", cache(classes.canonicalize))  # only for speed
        prove_plainly(tmp_path / "proof.parquet")
    assert "cannot be read" not in refusal(tmp_path / "proof.parquet")


def test_a_faulty_engine_cannot_pass_its_own_verify(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "holdline_cli", tmp_path / "holdline_cli")
    source = tmp_path / "holdline_cli" / "_game" / "bitboard" / "classes.py"
    source.write_text(source.read_text().replace("(falling | rising) & grid.cells", "falling & 0"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_OPT", "0")  # which compiles sooner
    finish(spawn("prove", "-o", "proof.parquet"))
    assert "fails its check" in finish(spawn("verify", "proof.parquet"), status=1)[1]


@pytest.mark.parametrize(
    "claims",
    [
        [],
        [Claim("", "first")],
        [Claim("", "second", "a2-d2")],
        [Claim("a2-d2", "first", "a2-d2")],
        [Claim("", "first", "a2-d2 a2-a1 d2-d1")],
        [Claim("a2-d2 ", "first")],
        [Claim("a2-e2", "first")],
        [Claim("a2-a2", "first")],
        [Claim("a2-d2 b2-b1", "first")],
        [Claim("a2-d2", "First")],
        [Claim(None, "first")],
    ],
    ids=str,
)
def test_a_claim_that_is_not_well_formed_is_refused(tmp_path, claims):
    assert "claim" in refusal(forged(PROOF, tmp_path / "copy.parquet", claims=claims))


def test_rows_must_be_classes_in_order(tmp_path):
    rows, copy = strategy_of(PROOF), tmp_path / "copy.parquet"
    assert "order" in refusal(forged(PROOF, copy, rows[::-1]))
    assert "order" in refusal(forged(PROOF, copy, np.vstack([rows, rows[-1:]])))
    # A dot with no end, and a game that is over, must not be taken for empty boards.
    for extra, cause in (([3, 0, 0, 0, 1], "not a class"), ([0, 0, 0, 0, 1], "not legal")):
        assert cause in refusal(forged(PROOF, copy, np.vstack([extra, rows])))
    assert "fails its check: the move of row 1" in error("verify", copy, status=1)


def test_other_metadata_is_refused(tmp_path):
    copy = tmp_path / "copy.parquet"
    assert len(check(edited(PROOF, copy)).claims) == 1
    for key in facts_of(PROOF).keys() - {"checksum", "columns"}:
        for text in {None, *NONSENSE} - {facts_of(PROOF)[key]}:
            refusal(edited(PROOF, copy, **{key: text}))
    for change in [{"size": "5x4"}, {"size": "9x4"}, {"rules": "normal"}, {"max_length": "1"}]:
        refusal(edited(PROOF, copy, **change))
    assert "format" in refusal(edited(PROOF, copy, format_version="3"))
    assert "columns" in refusal(edited(PROOF, copy, format_version="2"))


def test_a_check_that_is_stopped_does_not_condemn_the_proof():
    (budget := Budget()).cancel()
    with pytest.raises(CancelledError):
        verify_proof(open_file(PROOF), Resources(), budget)


def test_damage_is_refused(tmp_path):
    table, copy = pq.read_table(PROOF), tmp_path / "copy.parquet"
    pq.write_table(table, copy, row_group_size=7)
    assert len(check(copy).rows) == len(table)
    for column in (table["start"], pa.nulls(len(table), pa.int8())):
        pq.write_table(table.set_column(4, "stop", column), copy)
        refusal(copy)
    pq.write_table(table.replace_schema_metadata(table.schema.metadata | {b"holdline.x": ""}), copy)
    assert "damaged" in refusal(copy)
