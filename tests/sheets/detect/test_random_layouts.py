"""Random games in random layouts get the right answers or a message, never a wrong answer."""

import csv
import io
import json
import random
import re
from collections import Counter
from itertools import zip_longest

import xlsxwriter
from click.testing import CliRunner
from plain_solver import PlainGame

from holdline_cli import Game
from holdline_cli._commands.main import main

GAME, SOLVED = PlainGame(4, 4), Game()
NAMES = ["Ann", "Lee, Al", "Zoë", "P1", "R2D2", "g7", "12", 'Bo "B" Ek']
NOTES = ["", "", "good game", "2,5", "7B", '"', '"quick', 'a 4" grid', "won; easily", "01-02-03"]
EXAMPLE = "a1-c3 c3-c4"
TITLES = ["Class 7, week 2", "Q1-Q2", f"Example:|{EXAMPLE}", "Teacher:|Kim", "# our games", ""]
REMARKS = [" resigns", " (ran out of time)", " 1-0", "!", " {better was b2-c3}"]


def numbers(dot):
    return f"{ord(dot[0]) - ord('a')}", f"{int(dot[1]) - 1}"


def every_dot(start, stop):
    (x, y), (far_x, far_y) = map(int, numbers(start)), map(int, numbers(stop))
    steps = max(abs(far_x - x), abs(far_y - y))
    return "-".join(
        f"{chr(ord('a') + x + (far_x - x) // steps * step)}{1 + y + (far_y - y) // steps * step}"
        for step in range(steps + 1)
    )


SPELLINGS = [
    *[lambda start, stop: f"{start}-{stop}"] * 4,
    lambda start, stop: f"{start}{stop}".upper(),
    lambda start, stop: f"{start} to {stop}",
    lambda start, stop: f"{start},{stop}",
    lambda start, stop: "({},{})-({},{})".format(*numbers(start), *numbers(stop)),
    lambda start, stop: ",".join(numbers(start) + numbers(stop)),
    lambda start, stop: "{}{}-{}{}".format(*numbers(start), *numbers(stop)),
    every_dot,
]


def typed_moves(rng, path, spelling):
    """The moves as typed, and whether one of them has a slip that no reader could put right."""
    moves = [spelling(*move.split("-")) for move in path.split()]
    if has_slip := rng.random() < 0.1:
        place = rng.randrange(len(moves))
        digit = rng.choice(list(re.finditer("[0-9]", moves[place]))).start()
        moves[place] = moves[place][:digit] + rng.choice("z9") + moves[place][digit + 1 :]
    return moves, has_slip


def grid_of(rng, games, spelling):
    """A header, and a row for each game."""
    between = rng.choice([" ", " ", ", ", ",", "; ", " / ", " then "])
    has_names, has_notes = rng.random() < 0.7, rng.random() < 0.5
    if is_spread := rng.random() < 0.15:
        heading = [f"move {number + 1}" for number in range(max(2, *map(len, games)))]
    else:
        heading = [rng.choice(["path", "Moves", "played", "Partie"])]
    rows = [["name"] * has_names + heading + ["note"] * has_notes]
    for moves in games:
        if is_spread:
            cells = moves + [""] * (len(heading) - len(moves))
        else:
            is_numbered = spelling is every_dot or rng.random() < 0.1
            moves = [f"{n}. " * is_numbered + move for n, move in enumerate(moves, start=1)]
            cells = [between.join(moves) + (rng.choice(REMARKS) * (rng.random() < 0.1))]
        rows.append([rng.choice(NAMES)] * has_names + cells + [rng.choice(NOTES)] * has_notes)
    return rows


def as_text(rng, rows):
    delimiter, text = rng.choice(",,;\t|"), io.StringIO()
    match rng.choice(["standard", "all", "backslash", "none"]):
        case "standard":
            csv.writer(text, delimiter=delimiter).writerows(rows)
        case "all":
            csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
        case "backslash":
            style = {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"}
            csv.writer(text, delimiter=delimiter, **style).writerows(rows)
        case "none":
            text.writelines(delimiter.join(row) + "\n" for row in rows)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def as_workbook(rng, rows):
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        worksheet, left = book.add_worksheet(), rng.randrange(2)
        for index, row in enumerate(rows):
            worksheet.write_row(index, left, row)
    return stream.getvalue()


def as_json(rng, header, rows):
    records = [dict(zip(header, row, strict=True)) for row in rows]
    by_column = {name: {f"{i}": each[name] for i, each in enumerate(records)} for name in header}
    split = {"columns": header, "index": list(range(len(rows))), "data": rows}
    return json.dumps(rng.choice([records, {"games": records}, by_column, split])).encode()


def random_file(rng):
    """A file, and for each of its games the path, or None if that is mistyped."""
    paths = [GAME.random_path(rng, rng.randint(1, 6)) for _ in range(rng.randint(1, 6))]
    spelling = rng.choice(SPELLINGS)
    games, slips = zip(*(typed_moves(rng, path, spelling) for path in paths), strict=True)
    header, *rows = grid_of(rng, games, spelling)
    if rng.random() < 0.15:
        content = as_json(rng, header, rows)
    else:
        titles = [title.split("|") for title in rng.sample(TITLES, rng.choice([0, 0, 1, 2]))]
        top = [*titles, header] if rng.random() < 0.7 else []
        content = rng.choice([as_text] * 5 + [as_workbook])(rng, top + rows)
    return content, [
        None if has_slip else path for path, has_slip in zip(paths, slips, strict=True)
    ]


def verdict_on(content, paths):
    arguments = ["outcome", "--input", "-", "--format", "json"]
    result = CliRunner().invoke(main, arguments, content, catch_exceptions=False)
    found = json.loads(result.stdout or "[]")
    if not found:
        return "message" if result.exit_code and "Error: " in result.stderr else "wrong"
    answered = [None if row["error"] else row["path"] for row in found]
    if answered == paths:
        found = [(row["winner"], row["moves_left"]) for row in found if not row["error"]]
        alone = [SOLVED.outcome(path) for path in paths if path]
        return "right" if found == [(each.winner, each.moves_left) for each in alone] else "wrong"
    # A title may have become a bad row, so the rows are matched from the last.
    pairs = zip_longest(answered[::-1], paths[::-1])
    is_safe = result.exit_code and all(path in (None, meant, EXAMPLE) for path, meant in pairs)
    return (
        "message"
        if is_safe or re.search("Took every dot|by its quotes", result.stderr)
        else "wrong"
    )


def test_no_layout_is_misread_and_most_are_read():
    rng, verdicts = random.Random(12), Counter()
    for _ in range(300):
        content, paths = random_file(rng)
        verdicts[verdict := verdict_on(content, paths)] += 1
        assert verdict != "wrong", (content, paths)
    assert verdicts["right"] > 0.85 * verdicts.total()
