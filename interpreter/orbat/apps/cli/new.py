"""`orbat new`."""

import os
import shlex
from pathlib import Path

import click

from orbat.apps.cli.console import Console
from orbat.apps.cli.output_files import refuse_output
from orbat.base.text import printable
from orbat.tools.scaffold.new_files import rulebook_text, variant_text
from orbat.tools.test.runner import draft_passes
from orbat.workspace.installed_games import installed_game
from orbat.workspace.lookup import SUFFIX, bundled


@click.command("new")
@click.argument("name")
@click.option(
    "--of", "book", metavar="BOOK", help="Start house rules for this rulebook, or for a whole game."
)
def new(name: str, book: str | None) -> None:
    """Start a rulebook, or house rules for one, that already works and has a test.

    It writes NAME.orbat, and never over a file that is there.

    \b
    Examples:
      orbat new my-army
      orbat new our-club --of nippon
      orbat new our-club --of old-world/skaven
      orbat new winter-gt --of old-world
    """
    path = _free_path(name)
    _create(path, rulebook_text(path) if book is None else variant_text(path, book, draft_passes))
    _print_next_steps(path, book)


def _free_path(name: str) -> Path:
    stem = name[: -len(SUFFIX)] if name.lower().endswith(SUFFIX) else name
    base = os.path.basename(stem)
    if not base.strip(". ") or printable(name) != name:
        raise click.BadParameter("it must be a name for a file, such as my-army.", param_hint="NAME")
    path = Path(stem + SUFFIX)
    if os.path.lexists(path):
        refuse_output(path, "it exists already. Choose another name")
    if base.casefold() in bundled():
        refuse_output(path, f"it would hide the bundled {base.casefold()}. Choose another name")
    if installed_game(base):
        refuse_output(path, f"it would hide your game {base}. Choose another name")
    if path.parts[0] == "std":
        refuse_output(path, "names that start with std/ mean the standard library. Choose another folder")
    if not os.path.isdir(path.parent):
        refuse_output(path, f"there is no folder called {path.parent}")
    return path


def _create(path: Path, text: str) -> None:
    created = False
    try:
        with path.open("x", encoding="utf-8") as stream:
            created = True
            stream.write(text)
    except OSError as error:
        if created:
            path.unlink()
        refuse_output(path, str(error.strerror or error))


def _print_next_steps(path: Path, book: str | None) -> None:
    console, name = Console(), shlex.quote(str(path))
    steps = {f"orbat test {name}": "run its tests"}
    if book is not None:
        steps[f"orbat diff {shlex.quote(book)} {name}"] = "see what it changes"
    steps[f"orbat check ROSTER -r {name}"] = "check a roster against it"
    console.line(f"Wrote {path}. Open it in a text editor and make it your own. Then:")
    width = max(map(len, steps))
    for command, purpose in steps.items():
        console.line(f"  {command:<{width}}  ", (purpose, "dim"))
