"""Every command and method that takes a path takes a diagram."""

import pickle

import pandas as pd
import pytest
from diagrams import EXAMPLE, NO_MOVE, RING
from plain_solver import PlainGame
from running import error, row, rows, run

from holdline_cli import Game, OptionError, PathError

PLAIN = PlainGame.from_diagram(EXAMPLE)
PATH = "c3-a3 a1-b1"
ASKED = {
    f"outcome --path {PATH}": lambda game, **diagram: game.outcome(PATH, **diagram),
    f"best-move --path {PATH}": lambda game, **diagram: game.best_move(PATH, **diagram),
    f"moves --path {PATH}": lambda game, **diagram: game.moves(PATH, **diagram),
    "moves --legal": lambda game, **diagram: game.moves(legal=True, **diagram),
    f"review --path {PATH}": lambda game, **diagram: game.review(PATH, **diagram),
    f"describe --path {PATH}": lambda game, **diagram: game.describe(PATH, **diagram),
    f"strategy --path {PATH}": lambda game, **diagram: game.strategy(PATH, **diagram),
    "count --depth 3": lambda game, **diagram: game.count(depth=3, **diagram),
    "openings": lambda game, **diagram: game.openings(**diagram),
    "puzzles --count 3 --seed 1": lambda game, **diagram: game.puzzles(3, seed=1, **diagram),
    f"prove --path {PATH}": lambda game, **diagram: game.prove(PATH, **diagram),
    "prove --all-openings": lambda game, **diagram: game.prove_openings(**diagram),
}


def arguments_of(command):
    words, _, path = command.partition(" --path ")
    return [*words.split(), *(["--path", path] if path else [])]


@pytest.mark.parametrize("command", ASKED)
def test_rows_end_with_the_diagram_and_the_api_gives_the_same(command):
    expected = rows(*arguments_of(command), "--diagram", EXAMPLE.upper())
    assert {list(each.items())[-1] for each in expected} == {("diagram", EXAMPLE)}
    names = [name for name in expected[0] if name != "nodes"]
    for game, diagram in ((Game(diagram=EXAMPLE), {}), (Game(diagram=RING), {"diagram": EXAMPLE})):
        found = ASKED[command](game, **diagram)
        frame = (
            found
            if isinstance(found, pd.DataFrame)
            else pd.DataFrame([vars(found) | {"diagram": EXAMPLE}])
        )
        cells = frame[names].astype(object).where(frame[names].notna(), None)
        assert cells.to_numpy().tolist() == [[each[name] for name in names] for each in expected]


def test_counts_and_proved_openings():
    level = [PLAIN.start]
    for found in rows("count", "--depth", 3, "--diagram", EXAMPLE):
        level = [after for state in level for after in PLAIN.moves(state).values()]
        assert found["sequences"] == len(level)
    ring = PlainGame.from_diagram(RING)
    proved = {
        each["path"]: each["winner"] for each in rows("prove", "--all-openings", "--diagram", RING)
    }
    assert proved == {move: ring.answer(move)["winner"] for move in ring.moves(ring.start)}


@pytest.mark.parametrize("diagram", [RING, "E../.o./...", "E.o/.../..E"])
def test_a_playbook_wins_against_every_reply(diagram):
    plain = PlainGame.from_diagram(diagram)
    book = {each["path"]: each["move"] for each in rows("strategy", "--diagram", diagram)}
    side, waiting = ["first", "second"].index(plain.answer("")["winner"]), [[]]
    for played in waiting:
        moves = plain.moves(plain.play(path := " ".join(played)))
        is_own_turn = len(played) % 2 == side
        assert moves or is_own_turn
        waiting += [[*played, move] for move in moves if not is_own_turn or move == book[path]]
    assert f"from {diagram}:" in run("strategy", "--diagram", diagram, "--format", "text").stdout


def test_puzzles_have_one_winning_move():
    found = rows("puzzles", "--diagram", "..../.oo./....", "--count", 15, "--seed", 2)
    plain = PlainGame.from_diagram("..../.oo./....")
    assert len(found) == 15
    for puzzle in found:
        moves = plain.moves(plain.play(puzzle["path"]))
        assert [m for m in moves if not plain.value(moves[m]).mover_wins] == [puzzle["solution"]]


def test_a_board_shows_its_holes_and_lines():
    assert run("show", "--diagram", "E.o/.o./..o a1-c3", "--path", "a1-a2", "--ascii").stdout == (
        "   a   b   c\n1  o   .   x\n   | \\\n2  @   o   .\n         \\\n3  .   .   o\n\n"
        "Second to move. The end (@) is a2. A missing dot is x.\n"
    )


@pytest.mark.parametrize(
    ("command", "diagram"),
    [
        ("show --hints -o", EXAMPLE),
        ("show --hints -o", RING),
        ("show --hints -o", "oo"),
        ("openings --plot", "E.o/.o./..o a1-c3"),
        ("strategy --plot", RING),
        ("puzzles --count 1 --plot", EXAMPLE),
    ],
)
def test_pictures_mark_the_missing_dots(command, diagram, tmp_path, monkeypatch):
    from matplotlib.figure import Figure

    drawn = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: drawn.append(figure))
    run(*command.split(), tmp_path / "picture.png", "--diagram", diagram)
    crosses = [line for line in drawn[0].axes[0].lines if line.get_marker() == "x"]
    assert {len(line.get_xdata()) for line in crosses} == {2 if diagram == "oo" else 1}


def test_a_game_in_the_terminal():
    output = run("play", "--diagram", "E../ooo/...", "--ascii", input="a1-a3\na1-b1\n").stdout
    assert "Type a move such as a1-b1" in output
    assert "passes through a2, a missing dot" in output
    assert "Path: a1-b1 b1-c1\nDiagram: E../ooo/...\n" in output
    assert "first wins" in output


@pytest.mark.parametrize(
    "command",
    ["moves", "review", "strategy", "openings --plot none.png", "puzzles", "prove --all-openings"],
)
def test_a_diagram_with_no_move_has_no_rows(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert rows(*command.split(), "--diagram", NO_MOVE) == []
    assert "The game is over" in run("play", "--diagram", NO_MOVE).stdout


def test_files_are_for_whole_boards(tmp_path, home):
    file = tmp_path / "file.parquet"
    for command in (
        ["solve"],
        ["solve", "-o", file],
        ["prove", "-o", file],
        ["prove", "--all-openings", "-o", file],
    ):
        assert "is for a whole board" in error(*command, "--diagram", RING, status=2)
    game = Game(diagram=RING)
    for call in (
        game.solve,
        game.stats,
        game.export,
        game.verify,
        lambda: game.page(file.with_suffix(".html")),
    ):
        with pytest.raises(OptionError, match="is for a whole board"):
            call()
    assert list(tmp_path.iterdir()) == []


def test_a_position_knows_its_start():
    game, whole = Game(), Game().position()
    position = game.position(diagram=EXAMPLE).play("c3-a3").play("a1-b1")
    assert (position.path, position.diagram, whole.diagram) == (PATH, EXAMPLE, None)
    assert game.outcome(position) == Game(diagram=EXAMPLE).outcome(PATH)
    assert game.outcome(position).moves_left == PLAIN.answer(PATH)["moves_left"]
    assert game.reply(position, seed=1) in position.legal_moves
    assert game.position(diagram=EXAMPLE) != whole
    assert pickle.loads(pickle.dumps(Game(diagram=RING))).outcome() == game.outcome(diagram=RING)
    for call in (
        lambda: Game(diagram=EXAMPLE).outcome(whole),
        lambda: game.outcome(position, diagram="E.../..../..../...."),
        lambda: game.batch("outcome", [position]),
    ):
        with pytest.raises(PathError, match="the position starts from"):
            call()
    with pytest.raises(OptionError, match="the size is 4x4"):
        Game("4x4").outcome(diagram=RING)


def test_the_longest_line_holds_on_a_larger_diagram():
    """On the default board, a limit of 3 is none."""
    assert Game(max_length=3).position(diagram="E.....").legal_moves == ("a1-b1", "a1-c1", "a1-d1")
    assert row("count", "--depth", 1, "--max-length", 3, "--diagram", "E.....")["sequences"] == 3
