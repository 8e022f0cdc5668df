"""Puts the commands together. Only the one that is called is imported, which keeps `orbat check` quick."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from orbat.cli.console import prepare_streams
from orbat.common.version import LANGUAGE_VERSION, VERSION

# Each command's module in this package, and its function there.
_COMMANDS = {
    "check": ("check", "check"),
    "list": ("listing", "list_books"),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"orbat {VERSION} (language {LANGUAGE_VERSION})")
        raise typer.Exit


def _orbat(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Army lists as text, and rosters checked against them.

    \b
    Examples:
      orbat list
      orbat check my-army.roster -r nippon --points 2000
    """


def application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_orbat)
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        module, function = _COMMANDS[name]
        app.command(name)(getattr(import_module(f"orbat.cli.{module}"), function))
    return app


def main() -> None:
    prepare_streams()
    application(sys.argv[1:])(prog_name="orbat")
