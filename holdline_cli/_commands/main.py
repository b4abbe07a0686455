"""The `holdline` command, and how each kind of failure ends it."""

import os
import re
import sys
from typing import Any

import click

from holdline_cli._commands import files, play, queries, show, whole_game
from holdline_cli._support.errors import HoldlineError, LimitError
from holdline_cli._support.files import reason
from holdline_cli._support.progress import say
from holdline_cli._support.version import VERSION

_INTERRUPTED = 130


class _Holdline(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if re.search(r"extra arguments? \([a-h][1-8]", error.message, re.IGNORECASE):
                advice = 'Put all the moves in quotes after --path: --path "a1-d4 d4-d2"'
                raise click.UsageError(f"{error.message}. {advice}", error.ctx) from error
            raise
        except HoldlineError as error:
            say(f"Error: {error}")
            ctx.exit(error.exit_status)
        except MemoryError:
            say("Error: the machine ran out of memory. Free some, or set a lower --memory")
            ctx.exit(LimitError.exit_status)
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(_INTERRUPTED)
        except OSError as error:
            # Python would try to flush again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)
            say(f"Error: {reason(error)}" + (f": {error.filename}" if error.filename else ""))
            ctx.exit(HoldlineError.exit_status)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    "holdline",
    cls=_Holdline,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": lambda word: word.replace("è", "e"),
    },
)
@click.version_option(VERSION, message="holdline %(version)s")
def main() -> None:
    """Solve Hold That Line, the pencil game by Sid Sackson.

    Two players extend one path across a grid of dots with straight lines, from either end, never
    touching or crossing it. Whoever draws the last line loses. a1 is the top left dot.

    \b
    Examples:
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
    click.echo(script(main, {}, "holdline", "_HOLDLINE_COMPLETE").source())


for _command in (
    *(queries.outcome, queries.best_move, queries.moves, queries.review, show.show, play.play),
    *(whole_game.openings, whole_game.stats, whole_game.export),
    *(files.solve, files.prove, files.verify, files.tables, completion),
):
    main.add_command(_command)
