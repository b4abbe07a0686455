"""Playbooks, puzzles and the rule to remember, each checked with the plain solver."""

import json
import re
from functools import cache

import pytest
from matplotlib.figure import Figure
from plain_solver import PlainGame, State, name
from running import ROOT, error, read_csv, rows, run

from holdline_cli import Game
from holdline_cli._analysis import playbook
from holdline_cli._analysis.playbook import playbook_pages
from holdline_cli._analysis.puzzles import find_puzzles, puzzle_pages
from holdline_cli._analysis.session import Session
from holdline_cli._game.variant import Variant
from holdline_cli._solver.answer import Wanted
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import FileError

plain_game = cache(PlainGame)


def game_of(size, rules="misere", max_length=None):
    limit = ["--max-length", max_length] if max_length else []
    plain = plain_game(int(size[0]), int(size[2]), rules == "misere", max_length)
    return plain, ["--size", size, "--rules", rules, *limit]


def games_won(plain, choose, path):
    """Play `choose` against every reply, from a path with the other player to move."""
    if not (replies := plain.moves(plain.play(path))):
        assert not plain.misere, path
        return 1
    games = 0
    for later in (f"{path} {reply}".strip() for reply in replies):
        if plain.moves(plain.play(later)):
            games += games_won(plain, choose, f"{later} {choose(later)}")
        else:
            assert plain.misere, later
            games += 1
    return games


def check_is_whole(plain, book, path=""):
    """It wins every game, and each row is met once."""
    moves = {step["path"]: step["move"] for step in book}
    assert len(moves) == len(book)
    if plain.moves(plain.play(path)):
        games_won(plain, moves.pop, f"{path} {moves.pop(path)}".strip() if path in moves else path)
    assert moves == {}


def fewest_rows(plain, path):
    @cache
    def to_move(state):
        lost = [after for after in plain.moves(state).values() if not plain.value(after).mover_wins]
        return 1 + min(map(waiting, lost)) if lost else 0

    def waiting(state):
        return sum(map(to_move, plain.moves(state).values()))

    start = plain.play(path)
    return to_move(start) if plain.value(start).mover_wins else waiting(start)


def test_the_playbook_of_the_classic_board():
    book = rows("strategy")
    assert (len(book), book[0]) == (37, {"path": "", "move": "a1-d4", "moves_left": 6})
    check_is_whole(PlainGame(4, 4), book)
    assert [len(rows("strategy", "--path", path)) + 1 for path in ("a2-d2", "a1-a4")] == [181, 183]


@pytest.mark.parametrize(
    "game",
    [("3x3",), ("3x3", "normal"), ("4x3",), ("5x2", "normal", 2), ("2x2",), ("2x1",)],
    ids=str,
)
def test_a_playbook_is_whole_and_the_least(game):
    plain, chosen = game_of(*game)
    for path in ("", *sorted(plain.moves(State()))[::7]):
        book = rows("strategy", *chosen, "--path", path)
        check_is_whole(plain, book, path)
        assert len(book) == fewest_rows(plain, path)
        assert all(step["moves_left"] == plain.answer(step["path"])["moves_left"] for step in book)


def test_a_search_gives_a_playbook_as_small_as_a_tables(searching):
    result = run("strategy", "--size", "5x4", "--format", "json", "--time-limit", "inf")
    assert "the smallest playbook for first, in 177 rows" in result.stderr
    book = json.loads(result.stdout)
    check_is_whole(PlainGame(5, 4), book)
    assert (len(book), book[0]["moves_left"], book[-1]["moves_left"] > 0) == (177, 8, True)


@pytest.mark.parametrize("path", ["", "a1-b1"])
def test_a_proof_gives_a_playbook(tmp_path, path):
    run("prove", "--size", "4x3", "--path", path, "-o", proof := tmp_path / "proof.parquet")
    check_is_whole(PlainGame(4, 3), rows("strategy", "--table", proof, "--path", path), path)
    assert "smallest" not in run("strategy", "--table", proof, "--path", path).stderr
    assert "does not cover" in error("strategy", "--table", proof, "--path", "b2-c2", status=1)
    assert "is a proof" in error("puzzles", "--table", proof, status=1)


@pytest.mark.parametrize("positions", [0, 300, 3000])
def test_a_playbook_is_whole_wherever_improving_it_stops(monkeypatch, positions):
    monkeypatch.setattr(playbook, "_MOST_POSITIONS_TO_IMPROVE", positions)
    result = run("strategy", "--size", "5x4", "--format", "json")
    book = json.loads(result.stdout)
    check_is_whole(PlainGame(5, 4), book)
    assert f"This is a playbook for first, in {len(book):,} rows" in result.stderr


def test_a_playbook_that_a_limit_kept_from_shrinking_says_so(monkeypatch):
    monkeypatch.setattr(playbook, "_MEMORY_PER_CLASS", 10**6)
    said = run("strategy", "--memory", "300MB").stderr
    assert re.match("There may be a smaller playbook, but .* --memory.\nThis is a playbook", said)


def test_wrong_answers_give_no_playbook(monkeypatch):
    monkeypatch.setattr(Solver, "best_move", lambda self, position, *_: position.legal_moves[-1])
    with pytest.raises(FileError, match="answers are wrong"):
        Game(3).strategy()


def test_a_huge_playbook_says_how_large_it_is(monkeypatch, tmp_path):
    monkeypatch.setattr(playbook, "_MOST_ROWS_UNCONFIRMED", 36)
    assert "has 37 rows: add --yes" in error("strategy", status=2)
    assert len(rows("strategy", "--yes")) == 37
    too_many = ["--yes", "--path", "b2-c3", "--plot", tmp_path / "book.pdf"]
    assert "has 2,682 rows, and --plot" in error("strategy", *too_many, status=2)


@pytest.mark.parametrize(("option", "limit"), [("--memory", "200MB"), ("--time-limit", 1e-9)])
def test_a_playbook_that_is_stopped_says_how_far_it_got(monkeypatch, option, limit):
    monkeypatch.setattr(playbook, "_MEMORY_PER_CLASS", 10**7)
    message = error("strategy", option, limit, status=3)
    assert re.search(rf"had reached \d+ rows? when .* {option}", message)


def test_the_text_of_a_playbook_is_a_tree_of_its_rows():
    for start in ("", "a1-b1 b1-d1"):
        lines = run("strategy", "--path", start, "--format", "text").stdout.splitlines()[3:]
        paths, steps = {-1: start}, []
        for line in lines:
            indent, reply, move = re.fullmatch(r"( *)(?:if (\S+), )?play (\S+)", line).groups("")
            depth = len(indent) // 4
            steps.append((path := f"{paths[depth - 1]} {reply}".strip(), move))
            paths[depth] = f"{path} {move}"
        assert steps == [(r["path"], r["move"]) for r in rows("strategy", "--path", start)]


def test_the_mirror_rule_wins_all_64_games():
    plain = PlainGame(4, 4)

    def mirrored(dot):
        """In the diagonal from a4 to d1."""
        return "dcba"[int(dot[1]) - 1] + "4321"["abcd".index(dot[0])]

    def allowed(path):
        moves = plain.moves(plain.play(path))
        replies = {move: plain.moves(after).values() for move, after in moves.items()}
        finishing = [m for m in moves if replies[m] and not any(map(plain.moves, replies[m]))]
        return finishing or ["-".join(map(mirrored, path.split()[-1].split("-")))]

    def by_the_rule(path):
        """Where it leaves a choice, each choice has to win."""
        first, *others = sorted(allowed(path))
        for move in others:
            games_won(plain, by_the_rule, f"{path} {move}")
        return first

    assert games_won(plain, by_the_rule, "a1-d4") == 64
    opening, *steps = rows("strategy")
    assert opening["move"] == "a1-d4"
    assert [step for step in steps if step["move"] not in allowed(step["path"])] == []


def test_only_the_playbook_that_follows_the_mirror_rule_states_it():
    assert "mirror" in run("strategy", "--format", "text").stdout.splitlines()[1]
    assert "mirror" in run("strategy", "--format", "csv").stderr
    for other in (["--path", "a2-d2"], ["--size", "3x3"], ["--rules", "normal"]):
        assert "mirror" not in run("strategy", "--format", "text", *other).output


def dots_before(plain, state, end):
    """The free dots that one end can still get to, or at least three of them."""
    found, edge = set(), [end]
    while edge and len(found) <= 2:
        for after in plain.moves(state._replace(ends=frozenset([edge.pop()]))).values():
            edge += after.ends - found
            found |= after.ends
    return found


def loose_dots_and_open_rows(plain, state):
    reaches = [dots_before(plain, state, end) for end in state.ends]
    return set().union(*(d for d in reaches if len(d) <= 2)), any(len(d) > 2 for d in reaches)


def by_the_long_way(plain, path):
    """The moves that the rule for low boards allows."""
    *earlier, last = path.split()
    moves, (start, stop) = plain.moves(plain.play(path)), last.split("-")

    def is_count_right(move):
        loose, is_open = loose_dots_and_open_rows(plain, moves[move])
        return len(loose) % 2 == (0 if is_open else 1)

    loose, _ = loose_dots_and_open_rows(plain, plain.play(" ".join(earlier)))
    if stop in map(name, loose):
        loose, _ = loose_dots_and_open_rows(plain, plain.play(path))
        return [move for move in moves if move.split("-")[1] in map(name, loose)]
    along = sorted(m for m in moves if m.startswith(f"{stop}-") and m.endswith(stop[1:]))
    farthest_first = along[::-1] if start[0] == "a" else along
    return [farthest_first[0 if is_count_right(farthest_first[0]) else 1]]


@pytest.mark.parametrize("height", [2, 3, 4, 5])
def test_the_long_way_wins_every_game_and_takes_no_longer_than_perfect_play(height):
    perfect = {row["size"]: int(row["moves_left"]) for row in read_csv(ROOT / "data/lengths.csv")}

    def longest_game(plain, path):
        """Every defence, and every choice that the rule leaves."""
        replies, lengths = plain.moves(plain.play(path)), [len(path.split()) + 1]
        assert replies, f"{path} draws the last line"
        for later in (f"{path} {reply}" for reply in replies if plain.moves(replies[reply])):
            allowed = by_the_long_way(plain, later)
            assert allowed, later
            lengths += [longest_game(plain, f"{later} {move}") for move in allowed]
        return max(lengths)

    for width in range(4 if height < 4 else 6, 12):
        middle = (height - 1) // 2
        opening = f"{name((0, middle))}-{name((width - 1, middle))}"
        assert longest_game(PlainGame(width, height), opening) == perfect[f"{width}x{height}"]


def test_on_4x4_every_line_of_three_steps_wins_and_every_line_of_two_loses():
    found = {(steps_of(opening["move"]), opening["winner"]) for opening in rows("openings")}
    assert found - {(1, "first"), (1, "second")} == {(3, "first"), (2, "second")}


def test_the_table_of_openings_in_how_to_win():
    page = (ROOT / "docs" / "how-to-win.md").read_text()
    boards = re.findall(r"^\| (\dx\d) \| (.*) \|$", page, re.MULTILINE)
    small = [(size, cells) for size, cells in boards if int(size[0]) * int(size[2]) <= 25]
    assert len(small) > 5
    for size, cells in small:
        openings, book = rows("openings", "--size", size), rows("strategy", "--size", size)
        middle = (int(size[2]) + 1) // 2
        whole_row = f"a{middle}-{'abcdefgh'[int(size[0]) - 1]}{middle}"
        assert [r["winner"] for r in openings if r["move"] == whole_row] == ["first"]
        longest = [r for r in openings if steps_of(r["move"]) == int(size[0]) - 1]
        wins = [
            f"{sum(r['winner'] == 'first' for r in own)} of {len(own)}"
            for own in (openings, longest)
        ]
        assert cells.split(" | ") == [*wins, f"`{book[0]['move']}`", f"{len(book):,}"]


def steps_of(move):
    return max(abs(ord(move[at]) - ord(move[at + 3])) for at in (0, 1))


def is_puzzle(plain, state):
    after = plain.moves(state).values()
    return len(after) >= 3 and sum(not plain.value(each).mover_wins for each in after) == 1


def check_puzzles(plain, variant, puzzles):
    """Gives their classes."""
    for number, puzzle in enumerate(puzzles, 1):
        state, answer = plain.play(puzzle["path"]), plain.answer(puzzle["path"])
        assert is_puzzle(plain, state)
        assert puzzle == {
            "number": number,
            "path": puzzle["path"],
            "to_move": answer["winner"],
            "moves_left": answer["moves_left"],
            "solution": answer["best_move"],
            "choices": len(plain.moves(state)),
            **plain.settings,
        }
    classes = {Solver(variant).start.play(puzzle["path"]).class_key for puzzle in puzzles}
    assert len(classes) == len(puzzles)
    return classes


@pytest.mark.parametrize(
    "game", [("3x3",), ("3x3", "normal"), ("5x2", "misere", 2), ("3x1", "normal")], ids=str
)
def test_asking_for_too_many_puzzles_gives_all_that_exist(game):
    (plain, chosen), variant = game_of(*game), Variant.parse(*game)
    paths, waiting = {State(): ""}, [State()]
    for state in waiting:
        for move, after in plain.moves(state).items():
            if after not in paths:
                paths[after] = f"{paths[state]} {move}"
                waiting.append(after)
    lengths = {
        Solver(variant).start.play(path).class_key: plain.value(state).moves_left
        for state, path in paths.items()
        if is_puzzle(plain, state)
    }
    for length in (None, *set(lengths.values())):
        asked = ["puzzles", *chosen, "--count", 999, *(["--moves-left", length] if length else [])]
        expected = {key for key, left in lengths.items() if length in (None, left)}
        assert check_puzzles(plain, variant, rows(*asked)) == expected
        assert f"Only {len(expected)} such puzzle" in run(*asked).stderr


@pytest.mark.parametrize("size", ["4x4", "6x5", "8x8"])
def test_a_seed_repeats_puzzles_from_a_table_or_a_search(size, home):
    asked = ["puzzles", "--size", size, "--moves-left", 2, "--count", 5, "--time-limit", "inf"]
    puzzles = rows(*asked, "--seed", 1)
    assert puzzles == rows(*asked, "--seed", 1) != rows(*asked, "--seed", 2)
    assert len(check_puzzles(game_of(size)[0], Variant.parse(size), puzzles)) == 5


def test_puzzles_without_a_seed_name_the_one_that_repeats_them():
    result = run("puzzles")
    assert run("puzzles", "--seed", re.search(r"--seed (\d+)", result.stderr)[1]).stdout == (
        result.stdout
    )


@pytest.mark.parametrize(
    ("asked", "status", "cause"),
    [
        ("--moves-left 3", 0, "an even number"),
        ("--moves-left 2 --rules normal --size 3", 0, "an odd number"),
        ("--moves-left 40", 0, "No such puzzle exists on 4x4"),
        ("--size 7 --moves-left 38", 2, "without a table"),
        ("--size 7 --time-limit 1e-9", 3, "only 0 of 12 were found"),
        ("--count 0", 2, "1 or more"),
        ("--moves-left -2", 2, "1 or more"),
    ],
)
def test_no_puzzles_and_why(tmp_path, asked, status, cause):
    result = run("puzzles", *asked.split(), "--plot", tmp_path / "none.pdf", status=status)
    assert cause in result.stderr
    assert (result.stdout.splitlines()[1:], list(tmp_path.iterdir())) == ([], [])


def drawn(page):
    """A page's words, and how many arrows it has."""
    page(axes := Figure().add_axes((0, 0, 1, 1)))
    return "\n".join(text.get_text() for text in axes.texts), sum(
        hasattr(text, "arrow_patch") for text in axes.texts
    )


def test_a_handout_keeps_the_answers_to_a_page_of_their_own(tmp_path):
    found, _ = find_puzzles(Session.open(), 7, 4, seed=1)
    pages = list(map(drawn, puzzle_pages(found, "", "a1")))
    assert [(words.count("Only one of"), arrows) for words, arrows in pages] == [
        (6, 0),
        (1, 0),
        (0, 7),
    ]
    names = [puzzle.solution.name() for puzzle in found]
    assert [re.findall(r"\w\d-\w\d", words) for words, _ in pages] == [[], [], names]
    assert all("4x4 misère" in words for words, _ in pages)
    run("puzzles", "--count", 7, "--plot", tmp_path / "handout.pdf")
    assert b"/Count 3" in (tmp_path / "handout.pdf").read_bytes()
    assert "name a PDF" in error("puzzles", "--count", 30, "--plot", tmp_path / "a.png", status=2)


def test_each_board_of_a_printed_playbook_names_the_one_before_it():
    solver = Solver(Variant(4, 4))
    pages = playbook_pages(
        playbook.find_playbook(solver, solver.start, Budget(), Wanted.WINNER), "a1"
    )
    words = "\n".join(drawn(page)[0] for page in pages)
    paths, steps = {"1": "a1-d4"}, [("", "a1-d4")]
    for number, earlier, reply, move in re.findall(
        r"(\d+)\. After (\d+), if (\S+),\nplay (\S+)\.", words
    ):
        steps.append((f"{paths[earlier]} {reply}", move))
        paths[number] = " ".join(steps[-1])
    assert steps == [(step["path"], step["move"]) for step in rows("strategy")]
