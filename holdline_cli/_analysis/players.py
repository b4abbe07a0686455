"""`review --players`: a row for each player of a sheet of games."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from holdline_cli._analysis.batch import Batch, is_bad, is_no_game
from holdline_cli._analysis.report import WHY_CUT, WHY_UNSETTLED, Cells, columns_of
from holdline_cli._game.notation import PLAYERS, Player
from holdline_cli._sheets.cells import cell_text, columns_named, numbered
from holdline_cli._sheets.inputs import InputSheet
from holdline_cli._sheets.sheet import Column, Sheet
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import as_it_looks, counted, quoted

_PLAYER = ("games", "wins", "chances", "blunders", "unfinished")
_MOST_TOLD = 5
_NO_LETTERS = ("P", "Z", "Sk", "Lm")  # Unicode's punctuation, spaces and modifiers
_OF_A_ROW_FOR_EACH_MOVE = ({"move", "verdict", "error"}, {"move", "result", "error"})


def player_totals(batch: Batch, players: str, budget: Budget) -> Sheet:
    """These rows have no `error` column, so each game that is left out gets a warning."""
    given = batch.input
    if any(ours <= set(given.names) for ours in _OF_A_ROW_FOR_EACH_MOVE):
        raise OptionError(
            "this sheet has a row for each move, so --players would count each game many times: "
            "give it the sheet of games"
        )
    columns = _columns_of_players(given, players)
    listener = budget.listener
    tally = _PlayerTally()
    nameless = 0
    bad = 0
    spellings: dict[str, str] = {}
    for number, (game, start, (cells,)) in enumerate(batch.answered_games(), 1):
        budget.check_cancelled()  # as totals of some of the games would pass for those of all
        why = cells[WHY_UNSETTLED] if is_bad(cells) else cells.get(WHY_CUT)
        if why and (bad := bad + 1) <= _MOST_TOLD:
            fate = "is left out" if is_bad(cells) else "counts as far as it is legal"
            listener.say(f"Game {number:,} {fate}: {why}.")
        if is_bad(cells) or is_no_game(cells):
            continue
        names = [as_it_looks(cell_text(game.cells[index])) for index in columns]
        nameless += not all(names)
        for name, side in zip(names, PLAYERS, strict=True):
            if name:
                tally.add(name, side, cells, start.cells)
            if (other := spellings.setdefault(_bare_letters(name), name)) != name:
                listener.say_once(f"{quoted(other)} and {quoted(name)} count as two players.")
    if nameless:
        listener.say(f"A player has no name in {counted(nameless, 'game')}, and gets no row.")
    return tally.sheet(batch.setting_columns)


def _bare_letters(name: str) -> str:
    """A name without the case, accents, spaces and apostrophes that vary between keyboards."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    kept = (each for each in letters if not unicodedata.category(each).startswith(_NO_LETTERS))
    return "".join(each for each in kept if not unicodedata.combining(each))


def _columns_of_players(given: InputSheet, wanted: str) -> tuple[int, int]:
    """The two columns that "A,B" names. A column's name may itself hold a comma."""
    parts = wanted.split(",")
    pairs: set[tuple[int, int]] = set()
    for cut in range(1, len(parts)):
        halves = (",".join(half).strip() for half in (parts[:cut], parts[cut:]))
        first, second = (set(columns_named(half, given.names)) for half in halves)
        pairs.update(product(first - {*given.path_columns}, second - {*given.path_columns}))
    if len(pairs) != 1 or len(set(*pairs)) != 2:
        raise OptionError(
            "--players takes the columns of the first and the second player, such as A,B, and "
            f"{quoted(wanted)} does not name two. The columns are {numbered(given.names)}"
        )
    return pairs.pop()


class _PlayerTally:
    """Adds up the rows of WITH_CHANCES. A total is empty if any of its parts is unsettled."""

    def __init__(self) -> None:
        self._totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unsettled: set[tuple[str, str]] = set()
        self._settings: dict[str, Mapping[str, Any]] = {}  # those that all a player's games share

    def add(self, name: str, side: Player, game: Cells, settings: Mapping[str, Any]) -> None:
        self._settings[name] = dict(self._settings.get(name, settings).items() & settings.items())
        totals = self._totals[name]
        is_finished = game.get("finished")
        parts = {
            "games": 1,
            "wins": is_finished and game["winner"] == side,
            "chances": game.get(f"{side}_chances"),
            "blunders": game.get(f"{side}_blunders"),
            "unfinished": None if is_finished is None else not is_finished,
        }
        for column, part in parts.items():
            if isinstance(part, int):
                totals[column] += part
            else:
                self._unsettled.add((name, column))

    def sheet(self, settings: Sequence[str]) -> Sheet:
        rows = [
            [name, *self._counts(name), *map(self._settings[name].get, settings)]
            for name in sorted(self._totals, key=_for_sorting)
        ]
        return Sheet([Column("player", "input"), *columns_of([*_PLAYER, *settings])], rows)

    def _counts(self, name: str) -> list[int | None]:
        totals = self._totals[name]
        return [None if (name, each) in self._unsettled else totals[each] for each in _PLAYER]


def _for_sorting(name: str) -> str:
    """A sort key that puts Émile before Farah."""
    return unicodedata.normalize("NFKD", name.casefold())
