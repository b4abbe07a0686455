"""The server's answers are the plain solver's, and its messages are the command line's."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from plain_solver import PlainGame
from running import error, row, rows
from serving import Served

from holdline_cli._analysis.bots import LEVELS
from holdline_cli._analysis.session import Session
from holdline_cli._game.variant import Variant
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import LimitError
from holdline_cli._web.puzzle_cache import PuzzleCache

ROUTES = ["/", "/api/position", "/api/review", "/api/reply"]
HARD = {"size": 8, "path": "c3-d4", "time_limit": 0.05}


@pytest.fixture(scope="module")
def server():
    with Served() as served:
        yield served


def plain_position(game, path):
    answer, moves = game.answer(path), []
    for move in game.moves(game.play(path)):
        after = game.answer(f"{path} {move}")
        result = "win" if after["winner"] == answer["to_move"] else "loss"
        moves.append({"move": move, "result": result})
        moves[-1] |= {name: after[name] for name in ("winner", "moves_left")}
    sign = {"win": 1, "loss": -1}
    moves.sort(key=lambda m: (-sign[m["result"]], sign[m["result"]] * m["moves_left"], m["move"]))
    answer.pop("grundy", None)
    return {"path": path, **answer, "moves": moves, **game.settings}


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (PlainGame(3, 3), {"size": 3}),
        (PlainGame(3, 3, False), {"size": "3X3", "rules": "Normal"}),
        (PlainGame(4, 2, True, 2), {"size": "4x2", "rules": "misère", "max_length": 2}),
    ],
)
def test_positions_from_tables_for_many_clients_at_once(server, game, options):
    rng = random.Random(1)
    paths = [game.random_path(rng, rng.randrange(7)) for _ in range(60)]
    with ThreadPoolExecutor(8) as clients:
        found = list(clients.map(lambda path: server.ask("position", path=path, **options), paths))
    assert found == [plain_position(game, path) for path in paths]


@pytest.mark.parametrize("path", ["a3-f3 f3-f1 a3-a1", "a3-f3 f3-e2 a3-b2 b2-d2"])
def test_positions_from_a_search(server, path):
    expected = plain_position(PlainGame(6, 5), path)
    assert server.ask("position", size="6x5", path=path) == expected


def test_the_book_answers_with_no_time(server):
    found = server.ask("position", size=7, time_limit=1e-9)
    results = [move["result"] for move in found["moves"]]
    assert (found["best_move"], results.count("win"), results.count("loss")) == ("a4-g4", 60, 416)
    assert server.ask("reply", size=7, path="a2-b3", time_limit=1e-9)["proved"]


@pytest.mark.parametrize(("size", "path"), [("8x7", "a4-h4"), ("11x5", "a3-k3")])
def test_only_the_winner_of_a_large_position_is_given(server, size, path):
    while not (found := server.ask("position", size=size, path=path, time_limit=0.5))["winner"]:
        assert found["best_move"] is None
    assert (found["winner"], found["moves_left"]) == ("first", None)
    assert {move["result"] for move in found["moves"]} == {"loss"}


def test_lengths_come_unasked_up_to_36_dots_and_past_that_with_exact(server):
    asked = {"size": "7x6", "path": "a3-g3 a3-a1"}
    early = server.ask("position", winners_first="", **asked)
    assert (early["winner"], early["moves_left"], early["lengths_due"] > 0) == ("first", None, True)
    while "lengths_due" in (found := server.ask("position", **asked)):
        pass
    assert (
        found["moves_left"]
        == row("outcome", "--size", "7x6", "--path", asked["path"])["moves_left"]
    )
    asked = {"size": "8x6", "path": "a3-h3"}
    assert server.ask("position", **asked)["moves_left"] is None
    while "lengths_due" in (found := server.ask("position", exact="true", **asked)):
        pass
    assert found["moves_left"] == 17


def test_what_is_unsettled_is_null(server):
    found = server.ask("position", **HARD)
    assert [found[name] for name in ("winner", "moves_left", "best_move")] == [None] * 3
    game = PlainGame(8, 8)
    assert sorted(move["move"] for move in found["moves"]) == sorted(game.moves(game.play("c3-d4")))
    assert {move["result"] for move in found["moves"]} == {None}
    assert [row["verdict"] for row in server.ask("review", **HARD)] == [None]
    reply = server.ask("reply", **HARD)
    assert (reply["proved"], reply["at_random"]) == (False, False)
    assert reply["move"] in game.moves(game.play("c3-d4"))


@pytest.mark.parametrize("path", ["", "A3C1; c1 - c4, c4-d4", "(0,0)-(3,3) (3,3)-(3,1)"])
def test_a_review_has_the_commands_rows(server, path):
    assert server.ask("review", path=path) == rows("review", "--path", path)


def test_a_notation_is_read_and_written(server):
    found = server.ask("position", size="3x2", notation="rc", path="(0,0)-(0,2)")
    assert (found["path"], found["best_move"][:3]) == ("(0,0)-(0,2)", "(0,")


def test_replies_at_each_level(server):
    game = PlainGame(3, 3)
    best = plain_position(game, "a1-b1")["moves"][0]
    for level, sight in LEVELS.items():
        replies = [server.ask("reply", size=3, path="a1-b1", level=level, seed=n) for n in range(9)]
        assert replies[4] == server.ask("reply", size=3, path="a1-b1", level=level, seed=4)
        lengths = {game.answer(f"a1-b1 {reply['move']}")["moves_left"] for reply in replies}
        thinks = sight >= 7
        assert (lengths == {best["moves_left"]}) == thinks
        assert {(r["proved"], r["at_random"]) for r in replies} == {(thinks, not thinks)}


class SoonOut(Budget):
    """Its time runs out after a few looks at the clock."""

    looks = 0

    def check(self):
        self.looks += 1
        if self.looks > 5:
            raise LimitError


@pytest.mark.parametrize("most_classes", [10**6, 1])
def test_a_search_for_a_puzzle_goes_on_from_where_its_time_ran_out(monkeypatch, most_classes):
    monkeypatch.setattr("holdline_cli._web.puzzle_cache._MOST_CLASSES", most_classes)
    searches, solver = PuzzleCache(), Solver(Variant.parse(4))
    sessions = (Session(solver, solver.start, SoonOut()) for _ in range(100))
    answers = [searches.answer(40, 6, 1, session) for session in sessions]
    path = " ".join(line["name"] for line in answers[-1]["track"]["lines"])
    assert path == rows("puzzles", "--seed", 1, "--moves-left", 6, "--count", 40)[-1]["path"]
    assert answers[0] == {}


def test_a_finished_game_has_no_reply(server):
    response = server.get("/api/reply", size="2x1", path="a1-b1")
    assert response.status == 400
    assert "The game is over: second wins" in response.json["error"]


@pytest.mark.parametrize(
    "query",
    [
        {"size": "12x12"},
        {"size": "<b>\x1b"},
        {"rules": "sudden death"},
        {"max_length": "two"},
        {"max_length": "0"},
        {"path": "a1-b3"},
        {"path": "a1-d4 <script>"},
        {"path": "a1-b1 " * 2000},
        {"path": ["a1-b1", "b1-c1"]},
        {"path": "(0,0)-(1,1)", "size": "3x4"},
        {"level": "god"},
        {"time_limit": "nan"},
    ],
    ids=lambda query: str(query)[:30],
)
def test_bad_input_gets_the_command_lines_message(server, query):
    given = [(name, text) for name, texts in query.items() for text in listed(texts)]
    said = error("play", *(f"--{name.replace('_', '-')}={text}" for name, text in given), status=2)
    for route in ROUTES:
        response = server.get(route, **query)
        assert (response.status, response.headers["Content-Type"]) == (400, "application/json")
        assert f"Error: {response.json['error']}" == said.splitlines()[-1]


def listed(texts):
    return texts if isinstance(texts, list) else [texts]


@pytest.mark.parametrize("name", ["table", "input", "output", "memory", "max-length", "help"])
def test_the_api_refuses_any_other_name(server, name):
    response = server.get("/api/position", **{name: "2"})
    assert response.status == 400
    assert f"not '{name}'" in response.json["error"]


def test_the_options_are_the_defaults():
    with Served("--size", 3, "--rules", "normal", "--max-length", 1) as server:
        for query, game in [
            ({}, PlainGame(3, 3, False, 1)),
            ({"size": "", "max_length": ""}, PlainGame(3, 3, False)),
            ({"size": "4x1", "rules": "misere"}, PlainGame(4, 1, True, 1)),
        ]:
            assert server.ask("position", **query) == plain_position(game, "")


def test_a_damaged_table_is_named_in_the_terminal_only(home):
    home.mkdir()
    (home / "3x3-misere.parquet").write_text("not a table")
    with Served() as server:
        while (response := server.get("/api/position", size=3)).status == 200:
            assert "Retry-After" in response.headers
        assert response.status == 500
        assert "parquet" not in response.json["error"]
        assert "3x3-misere.parquet" in server.stop()


@pytest.mark.parametrize("route", [*ROUTES, "/static/main.js", "/nowhere"])
def test_every_route_has_a_policy_and_refuses_a_foreign_host(server, route):
    policy = server.get(route).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    for host in ("example.com", f"localhost.example.com:{server.port}", "localhost:x", ""):
        assert "--host" in server.get(route, {"Host": host}).json["error"]
    for host in ("LocalHost", f"[::1]:{server.port}"):
        assert server.get(route, {"Host": host}).status == server.get(route).status != 400


@pytest.mark.parametrize("route", ["/static/../app.py", "/static/%2e%2e/app.py", "/static/%00"])
def test_only_the_pages_files_are_served(server, route):
    assert server.get(route).status == 404


@pytest.mark.parametrize(
    ("route", "query", "cause"),
    [
        ("/api/review", {"path": "b3-a3-a2-a1-d4-c4-a4"}, "in what order"),
        ("/page/review", {"path": "b3 a3 a2"}, "in what order"),
        ("/api/position", {"diagram": "..oo/..../..../o...", "path": "(1,0)-(1,1)"}, "--notation"),
        ("/api/position", {"size": ["4x4", "3x3"]}, "give it once"),
    ],
)
def test_what_could_mean_two_games_is_refused(server, route, query, cause):
    response = server.when_ready(route, **query)
    assert response.status == 400
    assert cause in response.json["error"]
