"""`python -m holdline_cli` is the `holdline` command."""

from holdline_cli._commands.main import main

main(prog_name="holdline")
