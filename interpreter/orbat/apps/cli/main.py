"""Puts the commands together. Only the one that is called is imported, which keeps `orbat check` quick."""

import gc
import sys
from importlib import import_module

import click

from orbat.apps.cli.console import abandon, prepare_streams, refuse, stop_with
from orbat.base.problems import RulebookError
from orbat.base.version import LANGUAGE_VERSION, VERSION
from orbat.formats.text import UnreadableError

# Each command's module in this package, and its function there.
_COMMANDS = {
    "check": ("check", "check"),
    "print": ("print", "print_sheet"),
    "get": ("get", "get"),
    "list": ("list", "list_books"),
    "show": ("show", "show"),
    "new": ("new", "new"),
    "test": ("test", "test"),
    "diff": ("diff", "diff"),
    "import": ("import_", "import_data"),
    "fmt": ("fmt", "fmt"),
    "lint": ("lint", "lint"),
    "lsp": ("lsp", "lsp"),
    "fix": ("solve", "fix"),
    "fill": ("solve", "fill"),
    "serve": ("serve", "serve"),
    "site": ("site", "site"),
}
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, function = _COMMANDS[cmd_name]
        command: click.Command = getattr(import_module(f"orbat.apps.cli.{module}"), function)
        return command

    def invoke(self, ctx: click.Context) -> object:
        """A rulebook that does not load, or a file that cannot be read, ends any command with status 2."""
        try:
            try:
                return super().invoke(ctx)
            except RulebookError as error:
                stop_with(str(error))
            except UnreadableError as error:
                refuse(error.full_message)
            finally:
                sys.stdout.flush()
        except OSError as error:
            abandon(sys.stdout, error)
            ctx.exit(2)
        except KeyboardInterrupt:
            # click would end with 1, which here means "illegal".
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message=f"orbat %(version)s (language {LANGUAGE_VERSION})")
def orbat() -> None:
    """Army lists as text, and rosters checked against them.

    \b
    Examples:
      orbat list
      orbat check my-army.roster -r nippon --points 2000
    """


def main() -> None:
    # Imports make many objects and no garbage. Searching them for some would take a fifth of a whole check.
    gc.set_threshold(50_000)
    prepare_streams()
    try:
        orbat(prog_name="orbat")
    finally:
        # Python searches once more as it exits, except among frozen objects.
        gc.freeze()
