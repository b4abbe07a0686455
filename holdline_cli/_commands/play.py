"""The command that plays a game in the terminal."""

import contextlib
import importlib
import sys
from functools import reduce

import click

from holdline_cli._analysis.bots import Opponent
from holdline_cli._analysis.review import BY_MOVE
from holdline_cli._analysis.session import Session
from holdline_cli._commands import options
from holdline_cli._game.game_state import GameState, ParsedPath
from holdline_cli._game.notation import PLAYERS, player_after
from holdline_cli._game.parsing import parse_path
from holdline_cli._render.board import draw_board
from holdline_cli._render.phrases import advice, blunder_note, goal_of, review_summary
from holdline_cli._solver.answer import Review, Wanted, last_possible_blunder
from holdline_cli._support.errors import LimitError, NotCoveredError, PathError
from holdline_cli._support.text import printable


@options.command
@click.option(
    "--as",
    "side",
    type=click.Choice(PLAYERS),
    help="Which player you are.  [default: the one to move]",
)
@options.opponent
@click.option("--two-players", is_flag=True, help="Two people play, and the solver only advises.")
@options.position
@options.ascii_only
@options.notation
@options.with_session(options.table, options.exact, options.time_limit(options.SECONDS_TO_THINK))
def play(
    session: Session,
    side: str | None,
    level: str,
    two_players: bool,
    seed: int | None,
    path: str | None,
) -> None:
    """Play a game against the solver, or against a friend.

    Type a move such as a1-c3, or hint, undo or quit. Type why to see how the last blunder is
    punished.

    Unless you give --time-limit, the solver takes the time that a proved move needs wherever 49
    dots or fewer are in reach. Ctrl-C then makes it move now.

    \b
    Example:
      holdline play --as second --level easy --seed 1
    """
    with contextlib.suppress(ImportError):
        importlib.import_module("readline")  # gives `input` its arrow keys
    start = session.parse_path(path)
    people = PLAYERS if two_players else (side or player_after(len(start.position.moves)),)
    opponent = Opponent.of_command(session, level, seed)
    _TerminalGame(session, start, people, opponent).run()


class _TerminalGame:
    def __init__(
        self, session: Session, start: ParsedPath, people: tuple[str, ...], opponent: Opponent
    ) -> None:
        self._solver = session.solver
        self._budget = session.budget
        self._wanted = session.wanted
        self._style = session.board_style(start.notation)
        self._start = start
        self._people = people
        self._opponent = opponent
        self._position = start.position
        self._before_each_turn: list[GameState] = []

    def run(self) -> None:
        variant = self._solver.variant
        click.echo(f"Hold That Line, {variant}. {goal_of(variant)}")
        if not self._position.origin.is_over:
            click.echo(self._instructions)
        try:
            # Load the solver now, so that no reply waits for it, unless the book can start at once.
            is_in_book = self._solver.has_reply_in_book(self._position, Wanted.WINNER)
            if self._has_thinking_opponent and not is_in_book:
                with contextlib.suppress(LimitError):  # each reply will say so
                    self._solver.prepare(self._budget, self._position)
            while not self._position.is_over:
                if self._position.to_move in self._people:
                    self._take_turn()
                else:
                    self._let_solver_move()
            self._draw()
        except EOFError:
            click.echo("\nStopped.")
            self._budget = self._budget.renewed(at_most=options.SECONDS_TO_THINK)
        except KeyboardInterrupt:
            # The solver was cut short, perhaps while loading, so it cannot be asked for a review.
            click.echo("\nStopped.")
            self._print_path()
            return
        self._print_path()
        self._review()

    @property
    def _has_thinking_opponent(self) -> bool:
        return len(self._people) == 1 and not self._opponent.is_always_random

    @property
    def _instructions(self) -> str:
        first = self._start.position.origin.legal_moves[0].name(self._style.notation)
        return f"Type a move such as {first}, or hint, undo or quit. Type why after a blunder."

    def _draw(self) -> None:
        click.echo("\n" + draw_board(self._position, self._style), nl=False)

    def _take_turn(self) -> None:
        """Ask until the position changes. Quitting counts as the end of input."""
        self._draw()
        before = self._position
        while self._position is before:
            typed = self._prompt()
            if typed in ("quit", "q", "exit", "resign"):
                raise EOFError
            if typed == "hint":
                self._hint()
            elif typed in ("why", "why?"):
                self._why()
            elif typed == "undo":
                self._undo()
            elif typed in ("", "help", "?"):
                click.echo(self._instructions)
            else:
                self._try_move(typed)

    def _prompt(self) -> str:
        try:
            line = input(f"{self._position.to_move}> ").strip()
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
            if len(typed.moves) != 1:
                click.echo(f"One move at a time, please. {self._instructions}")
                return
            moved = self._position.play(typed, self._style.notation)
        except PathError as error:
            click.echo(f"No: {error}. Try again.")
            return
        self._before_each_turn.append(self._position)
        self._position = moved

    def _undo(self) -> None:
        if self._before_each_turn:
            self._position = self._before_each_turn.pop()
        else:
            click.echo("There is no move of yours to undo.")

    def _hint(self) -> None:
        position = self._position
        budget = self._budget.renewed()
        reply = self._solver.reply(position, None, budget, self._wanted)
        # If no move is proved in time, the book or an earlier search may still know who wins.
        winner = reply.after.winner or self._solver.answer(position, budget, Wanted.WINNER).winner
        click.echo(printable(f"Hint: {advice(position, winner, reply, self._style.notation)}"))

    def _let_solver_move(self) -> None:
        budget = self._budget.renewed()
        try:
            move, after, _ = self._opponent.reply(self._position, budget)
        except KeyboardInterrupt:
            if not budget.is_out_of_time:
                raise
            # It was thinking past its limit. With the spent budget, it moves on what it has found.
            move, after, _ = self._solver.reply(self._position, None, budget, Wanted.WINNER)
        self._position = self._position.after(move)
        click.echo(f"The solver plays {move.name(self._style.notation)}.")
        if after.why_unsettled:
            click.echo(printable(f"That move is unproved, because {after.why_unsettled}."))

    def _print_path(self) -> None:
        if self._position.moves:
            click.echo(f"\nPath: {self._position.path(self._style.notation)}")
            if self._position.diagram:
                click.echo(f"Diagram: {self._position.diagram}")

    def _why(self) -> None:
        """Draw the game as the last blunder's refutation would end it."""
        if (review := self._reviewed()) is None:
            return
        last = last_possible_blunder(review)
        if last is None:
            click.echo("Nobody has blundered.")
        elif not last.is_blunder:
            click.echo(printable(f"Move {last.number} is unsettled, because {last.why_unsettled}."))
        else:
            click.echo(blunder_note(last, self._style.notation))
            if last.refutation:
                end = reduce(GameState.after, last.refutation, self._position.stages()[last.number])
                click.echo(f"That would end like this:\n\n{draw_board(end, self._style)}")
                click.echo("Your game goes on from here:")
                self._draw()

    def _review(self) -> None:
        if not self._position.moves or (review := self._reviewed()) is None:
            return
        notation = self._style.notation
        notes = [blunder_note(each, notation) for each in review if each.is_blunder]
        notes += review_summary(self._position, review, notation)
        if any(each.why_unsettled for each in review):
            notes.append("`holdline review` of that path can go further.")
        click.echo("\n".join(notes))

    def _reviewed(self) -> Review | None:
        try:
            BY_MOVE.check(self._start)
            budget = self._budget.renewed()
            games = [self._position]
            return self._solver.reviews(games, budget, self._wanted, with_refutations=True)[0]
        except (NotCoveredError, PathError) as error:
            click.echo(printable(f"No review: {error}."))
            return None
