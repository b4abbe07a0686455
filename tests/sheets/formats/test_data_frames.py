"""Data frames hold the same rows as files do."""

import numpy as np
import pandas as pd
import pytest

from holdline_cli._sheets.formats.frames import read_frame, to_frame
from holdline_cli._sheets.inputs import ReadOptions
from holdline_cli._sheets.load import find_games
from holdline_cli._sheets.sheet import Column, Sheet
from holdline_cli._support.errors import OptionError
from holdline_cli._support.listener import Listener

COLUMNS = [Column("path"), Column("moves_left", "integer"), Column("games", "count")]


def from_frame(frame, column):
    return find_games(read_frame(frame, lambda cell: cell), ReadOptions(column), Listener())


def test_integers_are_exact_and_may_be_missing():
    frame = to_frame(Sheet(COLUMNS, iter([("a1-d4", None, 10**30 + 1), (None, 2**62 + 1, 1)])))
    assert list(frame.columns) == ["path", "moves_left", "games"]
    assert frame["moves_left"].dtype == "Int64"
    assert frame["moves_left"].tolist() == [pd.NA, 2**62 + 1]
    assert frame["games"].tolist() == [10**30 + 1, 1]
    assert frame["path"].isna().tolist() == [False, True]


def test_no_rows_still_have_their_columns():
    frame = to_frame(Sheet(COLUMNS, []))
    assert frame.shape == (0, 3)
    assert list(frame.dtypes[1:]) == ["Int64", "Int64"]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", None],
        [1, 0.5],
        [2**60 + 1, None],
        [True, None],
        [0.5, None],
        [[1], [2]],
        ["\ud800", "x"],
        [pd.Timestamp("2024-01-05", tz="UTC"), None],
    ],
)
def test_users_cells_come_back_unchanged(cells):
    rows = [(cell, "a1-d4") for cell in cells]
    frame = to_frame(Sheet([Column("mine", "input"), Column("played", "input")], rows))
    sheet = from_frame(frame, None)
    found = [tuple(game.cells) for game in sheet.games()]
    assert (repr(found), sheet.length, sheet.path_columns) == (repr(rows), 2, (1,))


def test_repeated_and_numbered_columns():
    frame = pd.DataFrame([[1, 2, np.array(["a1-d4", "d4-d2"])]], columns=["x", "x", 0])
    sheet = from_frame(frame, None)
    assert sheet.names == ["x", "x_2", "0"]
    assert [game.path for game in sheet.games()] == ["a1-d4 d4-d2"]


def test_the_column_of_paths_can_be_named():
    frame = pd.DataFrame({"before": ["a1-d4"], "After": ["a1-b2"]})
    assert from_frame(frame, "after").path_columns == (1,)
    with pytest.raises(OptionError, match=r"'before' \(1\), 'After' \(2\)"):
        from_frame(frame, None)
    with pytest.raises(OptionError, match="no columns"):
        from_frame(pd.DataFrame(), None)
