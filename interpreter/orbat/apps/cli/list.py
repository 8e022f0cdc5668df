"""`orbat list`."""

from pathlib import Path

import click

from orbat.apps.cli.console import Console, counted
from orbat.base.problems import RulebookError
from orbat.base.text import listed
from orbat.workspace.game_origin import read_origin
from orbat.workspace.imported.index import GameIndex
from orbat.workspace.installed_games import games_folder, installed_names
from orbat.workspace.lookup import Reference, bundled, find
from orbat.workspace.uncached_load import parse_source


@click.command("list")
def list_books() -> None:
    """Name the games that you have, and the bundled rulebooks and house rules.

    \b
    Example:
      orbat list
    """
    headings = {
        name: heading
        for name in bundled()
        if (heading := parse_source(find(Reference(name, None)).source).heading)
    }
    console, width = Console(), max(map(len, headings))
    for word, title in (
        ("rulebook", "Rulebooks, for -r or `Rulebook:`"),
        ("variant", "House rules, for --with or `House rules:`"),
    ):
        console.line((title, "bold"))
        for name, heading in headings.items():
            if heading.word == word:
                serves = f" (for {listed(base.text for base in heading.bases)})" if heading.bases else ""
                console.line(f"  {name:<{width}}  {heading.title}", (serves, "dim"))
        console.line()
    _print_games(console)


def _print_games(console: Console) -> None:
    console.line(("Games, for -r or `Rulebook:`", "bold"))
    names = installed_names()
    for name in names:
        console.line(f"  {name:<{max(map(len, names))}}  ", *_about(games_folder() / name))
    if names:
        console.line(f"They are kept in {games_folder()}.")
    else:
        console.line("  None yet. `orbat get GAME` fetches one, and `orbat get --names` lists them.")


def _about(folder: Path) -> tuple[str, tuple[str, str]]:
    try:
        index = GameIndex(str(folder))
    except RulebookError:
        return "", (f"damaged; run `orbat get {folder.name} --force`", "bad")
    origin = read_origin(folder)
    titles = listed(each.title for each in index.files if each.id == each.game)
    source = f", from {origin.version} of {origin.source}" if origin else ""
    pinned = f", kept at {origin.pinned}" if origin and origin.pinned else ""
    return titles, (f" ({counted(len(index.books), 'rulebook')}{source}{pinned})", "dim")
