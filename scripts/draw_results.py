"""Redraw the picture of the winning 7x7 openings in docs/, from the opening book."""

from functools import partial
from pathlib import Path

from holdline_cli._analysis.query import distinct_openings
from holdline_cli._game.variant import Variant
from holdline_cli._render.canvas import save
from holdline_cli._render.charts import openings_chart
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget

solver = Solver(Variant(7, 7))
openings = distinct_openings(solver.moves(solver.start, Budget()), solver.start)
longest_first = sorted(openings, key=lambda move: (-move.steps, move))
wins = {move: openings[move] for move in longest_first if openings[move].winner == "first"}
chart = partial(openings_chart, solver.start, wins, "a1", "the distinct openings that win")
save(chart, Path(__file__).parent.parent / "docs" / "openings-7x7.png")
