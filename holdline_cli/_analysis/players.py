"""A row for each player of a sheet of games."""

import unicodedata
from itertools import product

from holdline_cli._analysis.batch import AnsweredSheet, is_bad
from holdline_cli._analysis.report import WHY_CUT, WHY_UNSETTLED
from holdline_cli._analysis.review import PlayerTally, is_no_game
from holdline_cli._game.notation import PLAYERS
from holdline_cli._sheets.cells import cell_text, columns_named, numbered
from holdline_cli._sheets.inputs import InputSheet
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import OptionError
from holdline_cli._support.text import as_it_looks, counted, quoted

_MOST_TOLD = 5
_NO_LETTERS = ("P", "Z", "Sk", "Lm")  # Unicode's punctuation, spaces and modifiers
_OF_A_ROW_FOR_EACH_MOVE = ({"move", "verdict", "error"}, {"move", "result", "error"})


def players_sheet(answered: AnsweredSheet, given: InputSheet, wanted: str, budget: Budget) -> Sheet:
    """The rows have no place for an error, so what is left out of them is said."""
    if any(ours <= set(given.names) for ours in _OF_A_ROW_FOR_EACH_MOVE):
        raise OptionError(
            "this sheet has a row for each move, so --players would count each game many times: "
            "give it the sheet of games"
        )
    columns, listener, tally = _columns_of_players(given, wanted), budget.listener, PlayerTally()
    nameless, bad, spellings = 0, 0, dict[str, str]()
    for number, (game, variant, (cells,)) in enumerate(answered.answers(), 1):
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
                tally.add(name, side, cells, variant.cells)
            if (other := spellings.setdefault(_bare_letters(name), name)) != name:
                listener.say_once(f"{quoted(other)} and {quoted(name)} count as two players.")
    if nameless:
        listener.say(f"A player has no name in {counted(nameless, 'game')}, and gets no row.")
    return tally.sheet(answered.settings)


def _bare_letters(name: str) -> str:
    """Without the case, accents, spaces and apostrophes that vary from one keyboard to another."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    kept = (each for each in letters if not unicodedata.category(each).startswith(_NO_LETTERS))
    return "".join(each for each in kept if not unicodedata.combining(each))


def _columns_of_players(given: InputSheet, wanted: str) -> tuple[int, int]:
    """A column's name may itself hold a comma."""
    parts, pairs = wanted.split(","), set[tuple[int, int]]()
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
