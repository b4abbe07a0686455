"""Openings, exports and counts."""

from collections import Counter, defaultdict

import pyarrow.parquet as pq
import pytest
from plain_solver import PlainGame, State
from running import error, rows, run

from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver


def test_distinct_openings_stand_for_their_turns_and_mirrors():
    every, distinct = rows("openings"), {r["move"]: r for r in rows("openings", "--distinct")}
    assert (len(every), len(distinct)) == (76, 15)
    assert all(
        opening | dict.fromkeys(["move", "path"], opening["same_as"])
        == distinct[opening["same_as"]]
        for opening in every
    )
    corners = [opening["move"] for opening in every if opening["same_as"] == "a1-a2"]
    assert corners == ["a1-a2", "a1-b1", "a3-a4", "a4-b4", "c1-d1", "c4-d4", "d1-d2", "d3-d4"]


def test_an_oblong_board_has_no_quarter_turn():
    distinct = [opening["move"] for opening in rows("openings", "--distinct", "--size", "3x2")]
    assert distinct == ["a1-a2", "a1-b1", "a1-b2", "a1-c1", "b1-b2"]


def test_export_to_a_depth():
    lengths = Counter(len(answer["path"].split()) for answer in rows("export", "--depth", 3))
    assert lengths == {1: 76, 2: 1128, 3: 13368}


def test_export_past_the_end_of_the_game_gives_every_sequence():
    plain = PlainGame(3, 2, misere=False)

    def sequences(path):
        return [
            p
            for move in plain.moves(plain.play(path))
            for p in [f"{path} {move}".strip(), *sequences(f"{path} {move}")]
        ]

    found = rows("export", "--depth", 10**30, "--size", "3x2", "--rules", "normal")
    assert sorted(answer["path"] for answer in found) == sorted(sequences(""))
    assert all(
        answer == {"path": answer["path"]} | plain.answer(answer["path"]) | plain.settings
        for answer in found
    )


def test_export_of_every_position(tmp_path):
    run("export", "--all", "-o", tmp_path / "all.parquet")
    paths = pq.read_table(tmp_path / "all.parquet")["path"]
    assert (paths[0].as_py(), len(paths[1:]), len(paths.unique())) == ("", 1_815_410, len(paths))


def test_a_huge_export_says_how_large_it_is():
    assert "42,476,524 rows" in error("export", "--depth", 7, status=2)
    assert "positions" in error("export", "--all", "--size", "6x6", status=3)
    assert "about" in error("export", "--all", "--size", "7x3", "--memory", "1TB", status=2)


def test_known_counts():
    stats = rows("stats")
    assert [r["positions"] for r in stats[:6]] == [1, 76, 1128, 13368, 125440, 982144]
    total = [stats[-1][name] for name in ("by", "classes", "games", "first_games")]
    assert total == ["total", 8488, 7_825_654_560, 3_912_098_112]


@pytest.mark.parametrize("rules", ["misere", "normal"])
def test_counts_match_the_plain_solver(rules):
    plain, expected = PlainGame(3, 3, rules == "misere"), defaultdict(Counter)
    level, played = Counter([State()]), 0
    while level:
        later = Counter()
        for state, ways in level.items():
            value = plain.value(state)
            who = ("first", "second")[(played + (not value.mover_wins)) % 2]
            names = [
                "positions",
                f"{who}_wins",
                *([] if value.moves_left else ["games", f"{who}_games"]),
            ]
            for group in (
                ("move_number", played),
                ("moves_left", value.moves_left),
                ("total", None),
            ):
                expected[group].update(dict.fromkeys(names, ways))
            for child in plain.moves(state).values():
                later[child] += ways
        level, played = later, played + 1
    found = {
        (r.pop("by"), r.pop("number")): Counter(
            {k: r[k] for k in r.keys() - plain.settings} | {"classes": 0}
        )
        for r in rows("stats", "--size", "3x3", "--rules", rules)
    }
    assert found == expected


def test_counts_that_do_not_fit_are_empty_and_never_partial():
    whole, result = rows("stats"), run("stats", "--memory", "300.2MB")
    cut = rows("stats", "--memory", "300.2MB")
    by_move = [r for r in cut if r["by"] == "move_number"]
    assert 2 < len(by_move) < 16
    assert by_move == whole[: len(by_move)]
    assert f"up to move {len(by_move) - 1}" in result.stderr
    assert {r["positions"] for r in cut[len(by_move) :]} == {None}
    assert [r["classes"] for r in cut[len(by_move) :]] == [r["classes"] for r in whole[16:]]
    assert cut[-1]["games"] == whole[-1]["games"]


def test_one_kind_of_counts():
    whole = rows("stats")
    kinds = {by: rows("stats", "--by", by) for by in ("move_number", "moves_left", "total")}
    assert [row for own in kinds.values() for row in own] == whole
    assert {sum(row["positions"] for row in own) for own in kinds.values()} == {
        whole[-1]["positions"]
    }


@pytest.mark.parametrize(
    ("size", "rules"), [("4x3", "misere"), ("3x3", "normal"), ("2x1", "misere")]
)
def test_export_of_each_class(home, monkeypatch, size, rules):
    """The table has no paths, and many blocks in a layer, as a large one has."""
    monkeypatch.setattr("holdline_cli._solver.build.MOST_READABLE_ROWS", 0)
    monkeypatch.setattr("holdline_cli._store.table.ROWS_PER_BLOCK", 7)
    game, start = ["--size", size, "--rules", rules], Solver(Variant.parse(size)).start
    plain = PlainGame(int(size[0]), int(size[2]), rules == "misere")
    (solved,), found = rows("solve", *game), rows("export", "--classes", *game)
    assert "path" not in pq.read_schema(solved["table"]).names
    assert len({start.play(r["path"]).class_key for r in found}) == len(found) == solved["rows"]
    assert all(r == {"path": r["path"]} | plain.answer(r["path"]) | plain.settings for r in found)
    for left in (0, 3, 99):
        chosen = rows("export", "--classes", "--moves-left", left, *game)
        assert chosen == [r for r in found if r["moves_left"] == left]
