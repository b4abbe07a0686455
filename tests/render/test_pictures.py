"""Boards and charts."""

import subprocess

import pytest
from running import COMMAND, error, rows, run

from holdline_cli._analysis.session import Session
from holdline_cli._analysis.stats import stats
from holdline_cli._game.variant import Variant
from holdline_cli._render.charts import board_picture, openings_chart, stats_chart
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget

PATH = "a3-c1 c1-c4 a3-a4 c4-d4"
SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}


def test_the_board_in_plain_characters():
    assert run("show", "--path", f"{PATH} a4-b3", "--ascii").stdout.splitlines() == [
        "   a   b   c   d",
        "1  .   .   o   .",
        "         / |",
        "2  .   o   o   .",
        "     /     |",
        "3  o   @   o   .",
        "   | /     |",
        "4  o   .   o---@",
        "",
        "Second to move. The ends (@) are b3 and d4.",
    ]


def test_a_terminal_without_unicode_gets_plain_characters(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    output = subprocess.check_output([*COMMAND, "best-move", "--path", "a1-b2", "--format", "text"])
    assert b"     \\\n" in output
    assert b"\\u" not in output


def test_best_move_shows_the_board_and_the_move():
    output = run("best-move", "--path", "a1-b1", "--format", "text").stdout
    assert "1  ◎───◎   *   *" in output
    assert "best_move: b1-d1" in output


def test_hints_mark_every_move():
    solver, moves = Solver(Variant.parse()), rows("moves", "--path", PATH)
    marks = [f"{move['result'][0].upper()}{move['moves_left']}" for move in moves]
    text = run("show", "--path", PATH, "--hints").stdout
    assert all(f"{move['move']} {mark}" in text for move, mark in zip(moves, marks, strict=True))
    position = solver.start.play(PATH)
    (axes,) = board_picture(position, "a1", solver.moves(position, Budget())).axes
    assert [label.get_text() for label in axes.texts] == [*marks, "1", "2", "3", "4"]
    assert axes.get_title().startswith("4x4 misère. ")
    assert len({label.get_position() for label in axes.texts}) == len(axes.texts)
    styles = {
        (line.get_label(), line.get_linestyle()) for line in axes.lines if line.get_linewidth() > 3
    }
    assert styles == {("first", "-"), ("second", "--")}


def test_the_chart_of_openings_names_each_winner():
    solver = Solver(Variant(3, 2))
    hints = solver.moves(solver.start, Budget())
    (axes,) = openings_chart(solver.start, hints, "a1", "").axes
    assert sorted(label.get_text() for label in axes.texts) == [
        f"{opening['move']}\n{opening['winner']} wins, {opening['moves_left']} left"
        for opening in rows("openings", "--size", "3x2")
    ]


def test_the_chart_of_stats_shows_who_wins():
    sheet = stats(Session.open()).sheet
    panels = stats_chart(Variant(4, 4), sheet).axes
    assert len({panel.get_title() for panel in panels}) == 4
    assert {panel.get_yscale() for panel in panels} == {"linear"}
    first, second = ([bar.get_height() for bar in bars] for bars in panels[0].containers)
    assert (first[1], second[1]) == pytest.approx((24 / 76, 52 / 76))


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        *((["show", "--path", PATH, "--hints", "-o"], ending) for ending in SIGNATURES),
        (["show", "--size", "2x1", "--hints", "-o"], "svg"),
        (["show", "--size", "1x8", "--notation", "xy", "--plot"], "png"),
        (["openings", "--size", "2x5", "--plot"], "pdf"),
        (["strategy", "--size", "3x2", "--notation", "rc", "--plot"], "pdf"),
        (["strategy", "--size", "1x4", "--plot"], "svg"),
        (["puzzles", "--seed", 1, "--count", 1, "--plot"], "png"),
        (["stats", "--size", "2x1", "--plot"], "png"),
        (["stats", "--memory", "300.2MB", "--plot"], "svg"),
    ],
)
def test_pictures_are_written_and_repeat(tmp_path, command, ending):
    one, two = tmp_path / f"one.{ending}", tmp_path / f"two.{ending.upper()}"
    run(*command, one)
    run(*command, two)
    assert one.read_bytes().startswith(SIGNATURES[ending])
    assert one.read_bytes() == two.read_bytes()


def test_an_unknown_kind_of_picture(tmp_path):
    assert ".png, .svg, .pdf" in error("show", "-o", tmp_path / "board.gif", status=2)
