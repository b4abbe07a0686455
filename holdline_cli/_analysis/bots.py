"""An opponent to play against."""

import math
import random

from holdline_cli._analysis.program import Program
from holdline_cli._analysis.query import ParsedPath
from holdline_cli._analysis.report import WHY_UNSETTLED, Cells, sheet_of, whole_number, with_game
from holdline_cli._analysis.review import CHANCES
from holdline_cli._game.game_state import GameState
from holdline_cli._game.notation import PLAYERS, Player, player_after
from holdline_cli._sheets.sheet import Sheet
from holdline_cli._solver.answer import Answer, Reply
from holdline_cli._solver.solver import Solver
from holdline_cli._support.budget import Budget
from holdline_cli._support.errors import (
    CancelledError,
    IllegalMoveError,
    OptionError,
    PathError,
    ProgramError,
)
from holdline_cli._support.text import counted

# A level plays at random until this few dots are in reach, and as well as it can from there.
LEVELS = {"beginner": 0, "easy": 4, "medium": 8, "hard": 12, "perfect": math.inf}

GAMES = 20
SIDES = (*PLAYERS, "both")

_COLUMNS = ("game", "plays", "path", "winner", "result", "chances", "blunders", "error")


def plays_at_random(level: str, position: GameState) -> bool:
    return position.dots_in_reach > LEVELS[level]


class Opponent:
    def __init__(self, solver: Solver, level: str, seed: int | None) -> None:
        if level not in tuple(LEVELS):
            raise OptionError(f"the level is one of {', '.join(LEVELS)}, not {level!r}")
        self._solver, self._level = solver, level
        self._random = random.Random(seed)

    @property
    def is_always_random(self) -> bool:
        return LEVELS[self._level] == 0

    def reply(self, position: GameState, budget: Budget) -> Reply:
        """Nothing is known of a move that is played at random."""
        if position.is_over:
            raise PathError(f"there is no move to play. The game is over: {position.winner} wins.")
        if plays_at_random(self._level, position):
            return Reply(self._random.choice(position.legal_moves), Answer())
        return self._solver.reply(position, self._random, budget)


def match(
    program: Program, solver: Solver, opponent: Opponent, games: int, side: str, budget: Budget
) -> Sheet:
    """A row for each game. If the budget is cancelled, those that were played to the end."""
    games, rows = whole_number(games, "the games"), list[Cells]()
    if side not in SIDES:
        raise OptionError(f"the program plays as first, second or both, not {side!r}")
    stopped = None
    try:
        with budget.progress("playing", games, "games") as advance:
            for played in range(games):
                plays = player_after(played if side == "both" else SIDES.index(side))
                position, error = _play(program, plays, solver.start, opponent, budget)
                if error and not any(row["error"] for row in rows):
                    budget.listener.say(f"Game {played + 1:,} is lost: {error}.")
                row = _marked(ParsedPath(position, program.notation), plays, solver, budget)
                rows.append(row | {"game": played + 1, "error": error})
                advance(1)
    except CancelledError:
        stopped = CancelledError(f"the rows are those of {len(rows):,} of {counted(games, 'game')}")
    sheet = with_game(sheet_of(_COLUMNS, rows), solver.start)
    return sheet._replace(shortfall=stopped or sheet.shortfall)


def _play(
    program: Program, plays: Player, position: GameState, opponent: Opponent, budget: Budget
) -> tuple[GameState, str | None]:
    """The game as far as it was legal, and what ended it early."""
    while not position.is_over:
        if position.to_move == plays:
            try:
                position = program.move(position)
            except (ProgramError, IllegalMoveError) as error:
                return position, str(error)
        else:
            move, after, _ = opponent.reply(position, budget.renewed())
            budget.check_cancelled()
            if after.why_unsettled:
                budget.listener.say_once(f"Some replies are unproved, as {after.why_unsettled}.")
            position = position.after(move)
    return position, None


def _marked(asked: ParsedPath, plays: Player, solver: Solver, budget: Budget) -> Cells:
    """A game that is not over is lost by the program, whose turn it is."""
    (game,) = CHANCES.rows(asked, CHANCES.ask(solver, asked, budget.renewed()))
    winner = asked.position.winner or player_after(len(asked.position.moves) + 1)
    marks = {name: game[f"{plays}_{name}"] for name in ("chances", "blunders")}
    return {
        "plays": plays,
        "path": game["path"],
        "winner": winner,
        "result": "win" if winner == plays else "loss",
        **marks,
        WHY_UNSETTLED: game[WHY_UNSETTLED] if None in marks.values() else None,
    }
