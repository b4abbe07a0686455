"""The `holdline` command, and how each kind of failure ends it."""

import contextlib
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NoReturn

import click

from holdline_cli._commands import options, play, programs, queries, serve, whole_game
from holdline_cli._game.notation import DOT_NAME
from holdline_cli._support.errors import CancelledError, HoldlineError, LimitError
from holdline_cli._support.files import check_standard_output, is_closed_pipe, reason
from holdline_cli._support.listener import Console
from holdline_cli._support.text import printable
from holdline_cli._support.version import VERSION


@contextlib.contextmanager
def _ending_cleanly() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        if isinstance(error, click.exceptions.NoArgsIsHelpError):
            raise
        # Click echoes some arguments as they came, and lists choices on lines of their own.
        message = printable(error.format_message().replace("\n\t", " "))
        if re.search(rf"extra arguments? \({DOT_NAME}", message, re.IGNORECASE):
            message += '. Put all the moves in quotes after --path: --path "a1-d4 d4-d2"'
            if error.ctx and error.ctx.params.get("diagram"):
                message += ". A diagram goes in quotes together with its lines"
        raise click.UsageError(message, error.ctx) from error
    except CancelledError as error:
        _end(f"Interrupted: {error}.", error.exit_status)
    except HoldlineError as error:
        _end(f"Error: {error}", error.exit_status)
    except MemoryError:
        advice = "Free some, or set a lower --memory"
        _end(f"Error: the machine ran out of memory. {advice}", LimitError.exit_status)
    except KeyboardInterrupt:
        _end("Interrupted.", CancelledError.exit_status)
    except OSError as error:
        if is_closed_pipe(error):
            raise click.exceptions.Exit(0) from error
        place = f": {error.filename}" if error.filename else ""
        _end(f"Error: {reason(error)}{place}", HoldlineError.exit_status)


def _end(message: str, status: int) -> NoReturn:
    Console().say(message)
    raise click.exceptions.Exit(status)


class _Holdline(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _ending_cleanly():  # --help and --version write from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _ending_cleanly():
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{each.name:{width}}", each.get_short_help_str(80)) for each in commands]
                )


@click.group(
    "holdline",
    cls=_Holdline,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": options.unaccented,
    },
)
@click.version_option(VERSION, message="holdline %(version)s")
def main() -> None:
    """Solve Hold That Line, the pencil game by Sid Sackson.

    Two players extend one path across a grid of dots with straight lines, from either end, never
    touching or crossing it. Whoever draws the last line loses. a1 is the top left dot.

    \b
    Examples:
      holdline solve
      holdline best-move --path a1-b1
      holdline openings --distinct
    """


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands in a shell.

    Have your shell's start-up file run it, as in: eval "$(holdline completion bash)"

    \b
    Example:
      holdline completion bash
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    script = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    check_standard_output()
    click.echo(script(main, {}, "holdline", "_HOLDLINE_COMPLETE").source())


@click.command("help")
@click.argument("command", required=False)
@click.pass_context
def help_(context: click.Context, command: str | None) -> None:
    """Show the options and examples of a command.

    \b
    Example:
      holdline help review
    """
    context = context.find_root()
    if command is not None:
        name, found, _ = main.resolve_command(context, [command])
        context = click.Context(found or main, context, name)
    check_standard_output()
    click.echo(context.get_help())


_GROUPS = {
    "Solve and prove": [whole_game.solve, whole_game.prove, whole_game.verify, whole_game.tables],
    "Ask about a game": [
        queries.outcome,
        queries.best_move,
        queries.moves,
        queries.review,
        queries.show,
        queries.describe,
    ],
    "Play and learn": [serve.serve, serve.page, play.play, whole_game.strategy, whole_game.puzzles],
    "Study a board": [whole_game.openings, whole_game.stats, whole_game.export],
    "Test your own version": [programs.crosscheck, programs.match, programs.score, programs.count],
    "Set up and help": [completion, help_],
}
for _command in chain.from_iterable(_GROUPS.values()):
    main.add_command(_command)
