"""The solver as an opponent, at several levels, and `match`, which plays it against a program."""

import contextlib
import math
import os
from collections.abc import Callable, Sequence
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from holdline_cli._analysis.report import WHY_UNSETTLED, Cells, Report, report_of
from holdline_cli._analysis.review import WITH_CHANCES
from holdline_cli._analysis.session import Session, chosen_seed, whole_number
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.notation import PLAYERS, Player, player_after
from holdline_cli._solver.answer import Answer, Reply, Wanted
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

if TYPE_CHECKING:
    from holdline_cli._analysis.program import Program

# A program's command line.
Word = str | os.PathLike[str]

# A level plays at random until this few dots are in reach, and as well as it can from there.
LEVELS = {"beginner": 0, "easy": 4, "medium": 8, "hard": 12, "expert": 20, "perfect": math.inf}

# With up to so many dots in reach, a move is proved within a wait that people will accept.
MOST_DOTS_WORTH_A_WAIT = 49

SECONDS_TO_MOVE = 10
GAMES = 20
SIDES = (*PLAYERS, "both")

_COLUMNS = ("game", "plays", "path", "winner", "result", "chances", "blunders", "error")


def plays_at_random(level: str, position: GameState) -> bool:
    return position.dots_in_reach > LEVELS[level]


def is_worth_more_time(position: GameState, reply: Reply, budget: Budget) -> bool:
    """Whether a reply is a guess only because time ran out, and a proved one is not far off."""
    is_cut_short = reply.after.why_unsettled is not None and budget.is_out_of_time
    return is_cut_short and position.dots_in_reach <= MOST_DOTS_WORTH_A_WAIT


class Opponent:
    """One that `is_patient` goes past the time limit where that is worth it, so as not to guess."""

    def __init__(
        self,
        solver: Solver,
        level: str,
        seed: int | None,
        wanted: Wanted = Wanted.CHEAP_LENGTH,
        *,
        is_patient: bool = False,
    ) -> None:
        if level not in tuple(LEVELS):
            raise OptionError(f"the level is one of {', '.join(LEVELS)}, not {level!r}")
        self._solver = solver
        self._level = level
        self._wanted = wanted
        self._is_patient = is_patient
        self._rng = Random(seed)

    @classmethod
    def of_command(cls, session: Session, level: str, seed: int | None) -> "Opponent":
        """It keeps to a time limit that the user set, and not to the command's default."""
        is_patient = not session.budget.is_users
        return cls(session.solver, level, seed, session.wanted, is_patient=is_patient)

    @property
    def is_always_random(self) -> bool:
        return LEVELS[self._level] == 0

    def reply(self, position: GameState, budget: Budget) -> Reply:
        """The opponent's move. For one that is played at random, the answer is empty."""
        if position.is_over:
            raise PathError(f"there is no move to play. The game is over: {position.winner} wins.")
        if plays_at_random(self._level, position):
            return Reply(self._rng.choice(position.legal_moves), Answer())
        rng_before = self._rng.getstate()
        reply = self._solver.reply(position, self._rng, budget, self._wanted)
        if not (self._is_patient and is_worth_more_time(position, reply, budget)):
            return reply
        budget.listener.say("The solver is thinking until its move is proved.")
        if self._wanted is Wanted.LENGTH:
            budget.listener.say_once("A move may not be the best, as it waits for no length.")
        self._rng.setstate(rng_before)  # so that the wait does not change what a seed picks
        return self._solver.reply(position, self._rng, budget.without_time_limit(), Wanted.WINNER)


def reply(
    session: Session, parsed: ParsedPath, *, level: str, seed: int | None, is_patient: bool = False
) -> Reply:
    """One move of the opponent. If it is unproved, the listener is told."""
    solver = session.solver
    opponent = Opponent(solver, level, chosen_seed(seed), session.wanted, is_patient=is_patient)
    played = opponent.reply(parsed.position, session.budget)
    if why := played.after.why_unsettled:
        name = played.move.name(parsed.notation)
        session.listener.say(f"The reply {name} is unproved, because {why}.")
    return played


def match(
    session: Session,
    command: Word | Sequence[Word],
    *,
    games: int = GAMES,
    as_: str = "both",
    level: str = "perfect",
    seed: int | None = None,
    move_time: float = SECONDS_TO_MOVE,
) -> Report:
    """A row for each game. After Ctrl-C, the rows are those of the games that were finished."""
    from holdline_cli._analysis.program import Program  # which is slow to load

    session.refuse_diagram("`match`")
    games = whole_number(games, "the games")
    if as_ not in SIDES:
        raise OptionError(f"the program plays as first, second or both, not {as_!r}")
    opponent = Opponent.of_command(session, level, chosen_seed(seed))
    with Program(command, move_time, session.answer_notation, session.budget) as program:

        def game_row(played: int) -> Cells:
            plays = player_after(played if as_ == "both" else SIDES.index(as_))
            position, error = _play(program, plays, session.start, opponent, session.budget)
            row = _game_row(session, ParsedPath(position, program.notation), plays)
            return row | {"game": played + 1, "error": error}

        trials = Trials.run(session, "game", games, game_row)
    report = report_of(_COLUMNS, trials.rows, session.start)
    wins = sum(row["result"] == "win" for row in trials.rows)
    trials.conclude(report, f"The program won {wins:,} of {counted(len(trials.rows), 'game')}.")
    whole = [(row["plays"], row["path"]) for row in trials.rows if not row["error"]]
    if repeats := len(whole) - len(set(whole)):
        report.warnings.append(
            f"{counted(repeats, 'game')} only repeated an earlier one. To compare bots, use "
            "`holdline score`, which never asks the same thing twice."
        )
    return report


class Trials(NamedTuple):
    """The games or the positions that a program was set, with a row for each that was finished."""

    noun: str
    planned: int
    rows: list[Cells]
    is_cancelled: bool

    @classmethod
    def run(
        cls, session: Session, noun: str, planned: int, row_of: Callable[[int], Cells]
    ) -> "Trials":
        """The first error is told at once, as the rest may be a long wait for more of the same."""
        rows: list[Cells] = []
        with (
            session.cancelling_on_ctrl_c(),
            contextlib.suppress(CancelledError),
            session.budget.progress("playing", planned, f"{noun}s") as advance,
        ):
            for row in map(row_of, range(planned)):
                if row["error"] and not any(earlier["error"] for earlier in rows):
                    number = len(rows) + 1
                    session.listener.say(f"{noun.title()} {number:,} is lost: {row['error']}.")
                rows.append(row)
                advance(1)
        return cls(noun, planned, rows, session.budget.is_cancelled)

    def conclude(self, report: Report, result: str) -> None:
        """Say the result, and give the report the status of any errors, or of Ctrl-C."""
        errors = sum(row["error"] is not None for row in self.rows)
        report.warnings.append(result + (f" It lost {errors:,} by an error." if errors else ""))
        if self.is_cancelled:
            extent = f"{len(self.rows):,} of {counted(self.planned, self.noun)}"
            report.deferred_error = CancelledError(f"the rows are those of {extent}")
        elif errors:
            report.status = ProgramError.exit_status


def _play(
    program: "Program", plays: Player, position: GameState, opponent: Opponent, budget: Budget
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


def _game_row(session: Session, parsed: ParsedPath, plays: Player) -> Cells:
    """A game's row. One that is not over is lost by the program, as it failed to move."""
    (game,) = WITH_CHANCES.rows(parsed, WITH_CHANCES.ask(session.renewed(), parsed))
    winner = parsed.position.winner or player_after(len(parsed.position.moves) + 1)
    marks = {name: game[f"{plays}_{name}"] for name in ("chances", "blunders")}
    return {
        "plays": plays,
        "path": game["path"],
        "winner": winner,
        "result": "win" if winner == plays else "loss",
        **marks,
        WHY_UNSETTLED: game[WHY_UNSETTLED] if None in marks.values() else None,
    }
