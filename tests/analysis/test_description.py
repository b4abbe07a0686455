"""What `describe` says of a position reads back to the same game."""

import random
from itertools import product

import pandas as pd
import pytest
from diagrams import EXAMPLE, RING, random_diagram, written
from plain_solver import PlainGame, name
from running import row, rows, run

from holdline_cli import Game

COLUMNS = "path,to_move,position,class,dots_in_reach,region_1,region_2,key_board,key_ends"


def late_paths(size, most_in_reach, count):
    plain, game, rng = PlainGame(*map(int, size.split("x"))), Game(size), random.Random(1)
    games = (plain.random_path(rng).split() for _ in range(count))
    stages = [" ".join(moves[:played]) for moves in games for played in range(len(moves) + 1)]
    described = game.batch("describe", stages)
    return list(described.path[described.dots_in_reach <= most_in_reach])


def test_the_columns():
    assert (
        run("describe").stdout
        == f"{COLUMNS}\n,first,{'/'.join(['....'] * 4)},{'/'.join(['....'] * 4)},16,,,,\n"
    )
    header = run("describe", "--rules", "normal", "--diagram", RING).stdout.splitlines()[0]
    assert header == f"{COLUMNS},grundy,grundy_1,grundy_2,size,rules,diagram"
    found = row("describe", "--path", "a2-d2 a2-a1 d2-d3")
    assert found["position"] == "E.../oooo/...E/.... a1-a2 a2-d2 d2-d3"
    assert (found["region_1"], found["region_2"]) == ("E/././.", "E./../../..")


@pytest.mark.parametrize("rules", ["misere", "normal"])
@pytest.mark.parametrize(("size", "most_in_reach"), [("4x4", 16), ("7x6", 20), ("11x9", 20)])
def test_the_position_and_the_class_read_back(small_searches, size, most_in_reach, rules):
    paths, game, anywhere = (
        late_paths(size, most_in_reach, 5),
        Game(size, rules=rules),
        Game(rules=rules),
    )
    described, expected = game.batch("describe", paths), game.batch("outcome", paths)
    for column in ("position", "class"):
        diagrams = pd.DataFrame({"diagram": described[column]})
        assert (
            anywhere.batch("outcome", diagrams).moves_left.tolist() == expected.moves_left.tolist()
        )
        again = anywhere.batch("describe", diagrams)
        assert again[["class", "dots_in_reach"]].equals(described[["class", "dots_in_reach"]])
    decomposed = described.dropna(subset="region_1")
    assert 0 < len(decomposed) < len(described)
    free = decomposed.region_1.str.count(r"\.") + decomposed.region_2.str.count(r"\.")
    assert free.tolist() == decomposed.dots_in_reach.tolist()
    if rules == "normal":
        known = described.grundy.notna()
        assert known[described.dots_in_reach <= 16].all()
        assert described.grundy[known].equals(expected.grundy[known])
        assert (decomposed.grundy_1 ^ decomposed.grundy_2).equals(decomposed.grundy)


@pytest.mark.parametrize("ends", [0, 1, 2])
def test_regions_and_their_values_are_the_plain_solvers(ends):
    rng, game, decomposed = random.Random(ends), Game(rules="normal"), 0
    for _ in range(25):
        diagram = random_diagram(rng, 9, 2, ends, 9)
        found, plain = (
            game.describe(diagram=diagram).iloc[0],
            PlainGame.from_diagram(diagram, False),
        )
        assert found.grundy == plain.value(plain.start).grundy
        alone = [plain.start._replace(ends=frozenset([end])) for end in sorted(plain.start.ends)]
        reaches = [dots_touched(plain, state) for state in alone]
        assert found.dots_in_reach == len(dots_touched(plain, plain.start))
        if len(reaches) == 2 and all(reaches) and not reaches[0] & reaches[1]:
            values = [plain.value(state).grundy for state in alone]
            assert [found.grundy_1, found.grundy_2] == values
            assert [
                game.outcome(diagram=d).grundy for d in (found.region_1, found.region_2)
            ] == values
            decomposed += 1
        else:
            assert found[["region_1", "region_2", "grundy_1", "grundy_2"]].isna().all()
    assert bool(decomposed) == (ends == 2)


def dots_touched(plain, start):
    """By any game from there."""
    seen, waiting = {start}, [start]
    for state in waiting:
        waiting += (fresh := set(plain.moves(state).values()) - seen)
        seen |= fresh
    return frozenset().union(*(state.used for state in seen)) - start.used


@pytest.mark.parametrize("ends", [0, 1, 2])
def test_a_class_is_the_same_after_turns_mirrors_shifts_and_dots_out_of_reach(ends):
    rng, game, classes = random.Random(ends), Game(), set()
    dots = {name(dot): dot for dot in product(range(5), range(4))}
    for _ in range(15):
        diagram = random_diagram(rng, 5, 4, ends, 14)
        (grid, *lines), own = diagram.split(), game.describe(diagram=diagram)["class"][0]
        classes.add(own)
        for flip_x, flip_y, is_turned, side in product((0, 4), (0, 3), (False, True), (8, 11)):
            left, top = rng.randrange(2, side - 4), rng.randrange(side - 4)
            image = {}
            for x, y in dots.values():
                across, down = (abs(flip_x - x), abs(flip_y - y))[:: -1 if is_turned else 1]
                image[x, y] = left + across, top + down
            signs = dict.fromkeys(product(range(side), repeat=2), "o") | {(0, 0): "."}
            signs |= {image[x, y]: grid.split("/")[y][x] for x, y in image}
            moved = [[image[dots[end]] for end in line.split("-")] for line in lines]
            assert game.describe(diagram=written(signs, moved))["class"][0] == own, diagram
    assert len(classes) > 10


@pytest.mark.parametrize(("size", "rules"), [("4x3", "misere"), ("2x5", "normal")])
def test_the_key_leads_to_the_row_of_every_class(size, rules, tmp_path):
    game = Game(size, rules=rules)
    table = pd.read_parquet(game.solve(tmp_path / "table.parquet").table[0])
    described = game.batch("describe", list(table.path))
    assert described.key_board.tolist() == table.board.tolist()
    assert described.key_ends.tolist() == table.ends.tolist()
    assert described["class"].is_unique


def test_there_is_no_key_where_no_table_could_have_a_row():
    for options in (["--size", 7, "--path", "a1-a2"], ["--diagram", RING], []):
        found = row("describe", *options)
        assert found["key_board"] is found["key_ends"] is None
    assert row("describe", "--diagram", EXAMPLE)["key_board"] > 0


def test_a_large_position_is_described_without_a_search():
    found = row("describe", "--size", 11, "--rules", "normal", "--path", "a2-k2 a2-a1 k2-k3")
    assert (found["grundy"], found["grundy_1"], found["grundy_2"]) == (None, 10, None)


def test_a_column_of_rules_brings_the_grundy_values():
    sheet = "rules,path\nnormal,a2-d2 a2-a1 d2-d3\nmisere,a1-a2\n"
    normal, misere = rows("describe", "--input", "-", input=sheet)
    assert list(normal)[-5:] == ["grundy", "grundy_1", "grundy_2", "rules", "error"]
    assert (normal["grundy"], normal["grundy_1"], misere["grundy"]) == (6, 3, None)
