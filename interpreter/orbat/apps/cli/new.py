"""`orbat new`."""

import os
import shlex
from pathlib import Path

import click

from orbat.apps.cli.console import Console, refuse
from orbat.apps.cli.output_files import refuse_output
from orbat.base.text import printable
from orbat.tools.scaffold.club_folder import WORKFLOW, workflow_text
from orbat.tools.scaffold.new_files import rulebook_text, title_of, variant_text
from orbat.tools.test.runner import draft_passes
from orbat.workspace.games import find_game
from orbat.workspace.installed_games import installed_game
from orbat.workspace.lookup import SUFFIX, Reference, bundled, find, installed_folder


@click.command("new")
@click.argument("name")
@click.option(
    "--of", "book", metavar="BOOK", help="Start house rules for this rulebook, or for a whole game."
)
@click.option("--club", is_flag=True, help="Start a club's folder, which GitHub publishes as a site.")
def new(name: str, book: str | None, club: bool) -> None:
    """Start a rulebook, or house rules for one, that already works and has a test.

    It writes NAME.orbat, and never over a file that is there. With --club, NAME is a folder. It gets that
    file, and a workflow that tests the rules and publishes them on GitHub Pages.

    \b
    Examples:
      orbat new my-army
      orbat new our-club --of nippon
      orbat new our-club --of old-world/skaven
      orbat new winter-gt --of old-world
      orbat new north-end --club --of old-world
    """
    if club:
        return _start_club(Path(name), book)
    path = _free_path(name)
    _create(path, rulebook_text(path) if book is None else variant_text(path, book, draft_passes))
    _print_next_steps(path, book)


def _start_club(folder: Path, book: str | None) -> None:
    """A folder that has rules already gets only the workflow, unless house rules are asked for."""
    workflow, is_new = folder / WORKFLOW, not os.path.lexists(folder)
    if os.path.lexists(workflow):
        refuse_output(workflow, "it exists already")
    games = _games_to_fetch(book, folder) if book else ""
    path, rules = Path(folder, Path(os.path.abspath(folder)).name + SUFFIX), ""
    folder.mkdir(exist_ok=True)
    try:
        if book or not any(folder.rglob(f"*{SUFFIX}")):
            path = _free_path(str(path))
            rules = rulebook_text(path) if book is None else variant_text(path, book, draft_passes)
    finally:
        if is_new and not rules:
            folder.rmdir()
    workflow.parent.mkdir(parents=True, exist_ok=True)
    _create(workflow, workflow_text(title=title_of(path), games=games))
    if rules:
        _create(path, rules)
    console = Console()
    console.line(
        f"Wrote {path} and {workflow}." if rules else f"Wrote {workflow}.", " To publish the folder:"
    )
    console.line("  1. Put Orbat's own zip in it, as orbat.zip.")
    console.line("  2. Make it a repository on GitHub.")
    console.line("  3. There, under Settings and Pages, set the Source to GitHub Actions.")
    console.line(f"To build the site yourself: orbat site {shlex.quote(str(folder))} -o public")


def _games_to_fetch(book: str, folder: Path) -> str:
    """What the workflow has to give `orbat get`. It has nothing else but the folder and the bundled books."""
    # Imported here, because the importer is slow to load.
    from orbat.exchange.importing.published.get_game import how_to_get

    reference = Reference(book)
    if installed := installed_folder(reference):
        name = os.path.basename(installed)
        if not (source := how_to_get(name)):
            refuse(f"The workflow could not fetch a game called {name}. Copy {installed} into {folder}.")
        return source
    game = find_game(reference)
    place = Path(os.path.realpath(game.folder if game else find(reference).source.place))
    if not (place.is_relative_to(os.path.realpath(folder)) or place in map(Path.resolve, bundled().values())):
        refuse(f"{book} is outside {folder}, so it would not be published. Move it there first.")
    return ""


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
