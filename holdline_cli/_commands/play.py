"""The command that plays a game in the terminal."""

import contextlib
import importlib
import sys

import click

from holdline_cli._analysis import questions
from holdline_cli._analysis.opponent import LEVELS, Opponent
from holdline_cli._analysis.questions import Asked, read_asked
from holdline_cli._analysis.source import Source
from holdline_cli._commands import options
from holdline_cli._game.bitboard.rules import is_over, legal_moves
from holdline_cli._game.history import History, extended
from holdline_cli._game.notation import PLAYERS, move_name, path_name, player
from holdline_cli._game.parsing import parse_path
from holdline_cli._render.board import Style, draw_board
from holdline_cli._render.words import blunder_notes, decision_of
from holdline_cli._support.errors import LimitError, NotCoveredError, PathError
from holdline_cli._support.text import counted, printable

_NO_ANSWER = (LimitError, NotCoveredError)
_SECONDS_TO_REVIEW_ON_LEAVING = 2


@click.command()
@click.option(
    "--as",
    "side",
    type=click.Choice(PLAYERS),
    help="Which player you are.  [default: the one to move]",
)
@click.option(
    "--level",
    type=click.Choice(list(LEVELS)),
    default="perfect",
    show_default=True,
    help="How well the solver plays.",
)
@click.option("--two-players", is_flag=True, help="Two people play, and the solver only advises.")
@click.option("--seed", type=int, metavar="N", help="Make the solver's random moves repeatable.")
@options.path
@options.ascii_only
@options.notation
@options.answering_source
def play(
    source: Source,
    side: str | None,
    level: str,
    two_players: bool,
    seed: int | None,
    path: str | None,
    ascii_only: bool,
    notation: str | None,
) -> None:
    """Play a game against the solver, or against a friend.

    Type a move such as a1-c3, or hint, undo or quit.

    \b
    Example:
      holdline play --as second --level easy --seed 1
    """
    with contextlib.suppress(ImportError):
        importlib.import_module("readline")  # gives `input` its arrow keys
    start = read_asked(path or "", source.variant, notation, as_typed=True)
    people = PLAYERS if two_players else (side or player(len(start.history.moves)),)
    style = options.terminal_style(start.notation, ascii_only)
    _Match(source, start.history, people, Opponent(source, level, seed), style).run()


class _Match:
    def __init__(
        self,
        source: Source,
        start: History,
        people: tuple[str, ...],
        opponent: Opponent,
        style: Style,
    ) -> None:
        self._source, self._people, self._opponent, self._style = source, people, opponent, style
        self._history = start
        self._before_each_turn: list[History] = []

    def run(self) -> None:
        variant = self._source.variant
        click.echo(
            f"Hold That Line, {variant}. The last line {'loses' if variant.misere else 'wins'}."
        )
        click.echo(self._instructions)
        try:
            while not is_over(self._history.position):
                if player(len(self._history.moves)) in self._people:
                    self._take_turn()
                else:
                    self._let_solver_move()
            self._draw()
        except EOFError:
            click.echo("\nStopped.")
            deadline = self._source.deadline
            deadline.seconds = min(deadline.seconds, _SECONDS_TO_REVIEW_ON_LEAVING)
        except KeyboardInterrupt:
            # The solver was cut short, perhaps while loading, so it cannot be asked for a review.
            click.echo("\nStopped.")
            self._print_path()
            return
        self._print_path()
        self._review()

    @property
    def _instructions(self) -> str:
        first = legal_moves(self._source.variant.empty_board, max_length=1)[0]
        return (
            f"Type a move such as {move_name(first, self._style.notation)}, or hint, undo or quit."
        )

    def _draw(self) -> None:
        click.echo("\n" + draw_board(self._history, self._style), nl=False)

    def _take_turn(self) -> None:
        """Ask until the position changes. Quitting counts as the end of input."""
        self._draw()
        before = self._history
        while self._history is before:
            typed = self._prompt()
            if typed in ("quit", "q", "exit", "resign"):
                raise EOFError
            if typed == "hint":
                self._hint()
            elif typed == "undo":
                self._undo()
            elif typed in ("", "help", "?"):
                click.echo(self._instructions)
            else:
                self._try_move(typed)

    def _prompt(self) -> str:
        try:
            line = input(f"{player(len(self._history.moves))}> ").strip()
        except UnicodeDecodeError:
            return "?"
        except KeyboardInterrupt:
            return "quit"
        if not sys.stdin.isatty():
            click.echo(printable(line))  # so that a scripted game reads like a typed one
        return line.lower()

    def _try_move(self, text: str) -> None:
        try:
            typed = parse_path(text)
            if len(typed.lines) != 1:
                click.echo(f"One move at a time, please. {self._instructions}")
                return
            moved = extended(self._history, typed, self._style.notation)
        except PathError as error:
            click.echo(f"No: {error}. Try again.")
            return
        self._before_each_turn.append(self._history)
        self._history = moved

    def _undo(self) -> None:
        if self._before_each_turn:
            self._history = self._before_each_turn.pop()
        else:
            click.echo("There is no move of yours to undo.")

    def _hint(self) -> None:
        try:
            (answer,) = questions.BEST_MOVE.ask(self._source.oracle, self._asked)
        except _NO_ANSWER as error:
            click.echo(printable(f"No hint: {error}."))
            return
        wins = answer["winner"] == answer["to_move"]
        outlook = "wins" if wins else "resists best, though every move loses to perfect play"
        left = answer["moves_left"]
        length = f" ({counted(left - 1, 'move')} left after it)" if isinstance(left, int) else ""
        click.echo(f"Hint: {answer['best_move']} {outlook}{length}.")

    def _let_solver_move(self) -> None:
        try:
            move = self._opponent.move(self._history.position)
        except _NO_ANSWER as error:
            click.echo(printable(f"The solver has to guess: {error}."))
            move = self._opponent.any_move(self._history.position)
        self._history = self._history.then(move)
        click.echo(f"The solver plays {move_name(move, self._style.notation)}.")

    def _print_path(self) -> None:
        if self._history.moves:
            click.echo(f"\nPath: {path_name(self._history.moves, self._style.notation)}")

    def _review(self) -> None:
        if not self._history.moves:
            return
        try:
            review = questions.REVIEW.ask(self._source.oracle, self._asked)
        except _NO_ANSWER as error:
            click.echo(printable(f"No review: {error}."))
            return
        click.echo("\n".join([*blunder_notes(review), decision_of(self._history, review)]))

    @property
    def _asked(self) -> Asked:
        return Asked(self._history, self._style.notation)
