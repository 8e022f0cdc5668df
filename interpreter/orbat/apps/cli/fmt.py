"""`orbat fmt`."""

import os
import sys
from pathlib import Path

import click

from orbat.apps.cli.console import Console
from orbat.apps.cli.output_files import write_output
from orbat.base import limits
from orbat.base.problems import RulebookError
from orbat.formats.text import UnreadableError
from orbat.tools.format.formatter import formatted
from orbat.workspace.files import read_text
from orbat.workspace.lookup import files_under, unreadable_rulebook


@click.command("fmt")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Only name the files that would change.")
def fmt(files: tuple[str, ...], check: bool) -> None:
    """Tidy the layout of rulebook files, without changing what they say. A FILE may be a folder of them.

    The exit status is 1 if --check finds a file to change, and 2 if a file cannot be read or has a
    syntax error. Such a file is left as it is.

    \b
    Examples:
      orbat fmt my-army.orbat
      orbat fmt --check my-rulebooks/
    """
    console, changed, unchanged, failed = Console(), 0, 0, False
    for name in files:
        try:
            paths = _paths(name)
        except RulebookError as error:
            Console(sys.stderr).lines(f"{error}\n")
            failed = True
            continue
        for path in paths:
            try:
                if _format(path, write=not check):
                    changed += 1
                    console.line(f"{path} ", ("would be formatted", "doubt") if check else "is formatted now")
                else:
                    unchanged += 1
            except RulebookError as error:
                Console(sys.stderr).lines(f"{error}\n")
                failed = True
            except SystemExit:
                # The file could not be written, which has been reported. The others may still work.
                failed = True
    if changed or unchanged:
        console.line(f"{changed} {'to format' if check else 'formatted'}, {unchanged} unchanged")
    if failed:
        sys.exit(2)
    sys.exit(1 if check and changed else 0)


def _paths(name: str) -> list[str]:
    """Here a name never means a bundled book, since those are not the user's to change."""
    if not os.path.isdir(name):
        return [name]
    return [os.path.join(path.parent, path.name) for path in files_under(os.path.join(name, ""))]


def _format(path: str, write: bool) -> bool:
    """Returns whether formatting changes the file."""
    try:
        if path.lower().endswith(".roster"):
            raise UnreadableError(f"{path} is a roster, and only rulebook files are formatted.")
        text = read_text(Path(path), path, limits.RULEBOOK_BYTES)
        result = formatted(text, path)
        if len(result.encode()) > limits.RULEBOOK_BYTES:
            maximum = limits.RULEBOOK_BYTES // 1_000_000
            hint = "Split it into several files."
            raise UnreadableError(f"{path} would grow past the limit of {maximum} MB.", hint)
    except UnreadableError as error:
        raise unreadable_rulebook(error.message, error.hint) from None
    if write and result != text:
        write_output(path, result)
    return result != text
