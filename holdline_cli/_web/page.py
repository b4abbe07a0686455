"""The page's files and what the rules tell it. In one file, it holds the whole game as well."""

import base64
import json
import re
from collections.abc import Iterable
from graphlib import TopologicalSorter
from pathlib import Path

from holdline_cli._analysis.bots import LEVELS
from holdline_cli._analysis.puzzles import find_puzzles
from holdline_cli._analysis.session import Session, chosen_seed, whole_number
from holdline_cli._game.anatomy import class_graph
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import Dot, column_name, player_after, row_name
from holdline_cli._game.variant import Variant
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError
from holdline_cli._support.files import check_writable, replacing
from holdline_cli._support.machine import ENGINE_MEMORY, PLAIN_MEMORY

STATIC = Path(__file__).with_name("static").resolve()

_MOST_DOTS = 20
_MEMORY_PER_SET_OF_DOTS = 200  # the classes about double with each dot
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)


def game_data(position: GameState) -> dict[str, object]:
    variant = position.variant
    board = position.starting_board
    return {
        "size": variant.size,
        "rules": variant.rules,
        "max_length": variant.max_length,
        "columns": [column_name(column) for column in range(variant.width)],
        "rows": [row_name(row) for row in range(variant.height)],
        "dots": [{"name": dot.name(), **dot._asdict()} for dot in variant.dots],
        "diagram": position.diagram and str(position.diagram),
        "missing": _names(board.holes),
        "set_lines": [{"name": line.name(), "dots": _names(line.dots)} for line in board.lines],
    }


def track_data(position: GameState) -> dict[str, object]:
    """Every stage of a game, so that the page can step through it without asking again."""
    lines = [
        {"name": move.name(), "player": player_after(played), "dots": _names(move.dots)}
        for played, move in enumerate(position.moves)
    ]
    stages = [
        {
            "ends": _names(stage.ends),
            "legal": [move.name() for move in stage.legal_moves],
            "to_move": stage.to_move,
            "winner": stage.winner,
        }
        for stage in position.stages()
    ]
    return {"game": game_data(position), "lines": lines, "stages": stages}


def _names(dots: Iterable[Dot]) -> list[str]:
    return [dot.name() for dot in dots]


def write_page(session: Session, target: Path, *, puzzles: int, seed: int | None) -> None:
    """The work of `page`: one file with the page's scripts, its styles and the whole game."""
    session.refuse_diagram("a page")
    variant = session.start.variant
    if variant.dot_count > _MOST_DOTS:
        raise OptionError(
            f"a page in one file holds a board of up to {_MOST_DOTS} dots, and {variant.size} has "
            f"{variant.dot_count}. `holdline serve {variant.options}` plays it"
        )
    if target.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"a page's name ends in .html, so it cannot be {target}")
    check_writable(target)
    besides = ENGINE_MEMORY if puzzles else PLAIN_MEMORY
    session.solver.resources.spare_memory(
        besides + _MEMORY_PER_SET_OF_DOTS * 2**variant.dot_count, "this page"
    )
    data = _puzzle_data(session, puzzles, chosen_seed(seed)) | _graph_data(variant, session.budget)
    page = _page_with(data)
    with replacing(target) as stream:
        stream.write(page.encode())
    session.listener.say(f"Wrote {target}. Open it in a browser, or put it on a website.")


def _puzzle_data(session: Session, count: int, seed: int) -> dict[str, object]:
    whole_number(count, "the number of puzzles", least=0)
    found, stopped_by = find_puzzles(session, count, None, seed) if count else ([], None)
    if stopped_by:
        raise stopped_by
    listed = [{"path": each.position.path(), "moves_left": each.moves_left} for each in found]
    return {"puzzles": listed, "seed": str(seed)}


def _graph_data(variant: Variant, budget: Budget) -> dict[str, object]:
    with budget.progress("writing", None, "classes") as advance:
        graph = class_graph(variant, advance)
    lengths = range(variant.dot_count)
    return {
        **graph._asdict(),
        "game": game_data(GameState.start(variant)),
        "settings": GameState.start(variant).unusual_settings,
        "levels": {level: min(dots, variant.dot_count) for level, dots in LEVELS.items()},
        "winner_after": list(map(variant.winner_after, lengths)),
        "move_scores": list(map(variant.move_score, lengths)),
    }


def _page_with(data: dict[str, object]) -> str:
    """The served page, with each of its links replaced by what it links to."""
    page = _read("index.html")
    icon = base64.b64encode((STATIC / "icon.svg").read_bytes()).decode()
    page = page.replace("/static/icon.svg", f"data:image/svg+xml;base64,{icon}")
    page = re.sub(
        r'<link rel="stylesheet" href="/static/(.+)" />',
        lambda link: f"<style>{_read(link[1])}</style>",
        page,
    )
    text = json.dumps(data, separators=(",", ":"))
    scripts = (
        f'<script type="module">{_joined_modules(STATIC / "without_server.js")}</script>\n'
        f'<script type="application/json" id="whole-game">{text}</script>\n'
    )
    page = page.replace('<script type="module" src="/static/main.js"></script>', "")
    return page.replace("</body>", f"{scripts}</body>")


def _joined_modules(entry: Path) -> str:
    """A module and all that it imports, as one. No two of them may declare the same name."""
    imports: dict[Path, list[Path]] = {}
    waiting = [entry]
    for file in waiting:
        if file not in imports:
            imports[file] = [(file.parent / it).resolve() for it in _IMPORT.findall(_read(file))]
            waiting += imports[file]
    in_order = TopologicalSorter(imports).static_order()
    return "".join(_IMPORT.sub("", _read(file)) for file in in_order)


def _read(file: Path | str) -> str:
    return (STATIC / file).read_text("utf-8")
