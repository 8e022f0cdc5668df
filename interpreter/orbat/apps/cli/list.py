"""`orbat list`."""

import click

from orbat.apps.cli.console import Console
from orbat.base.text import listed
from orbat.workspace.lookup import Reference, bundled, find
from orbat.workspace.uncached_load import parse_source


@click.command("list")
def list_books() -> None:
    """Name the bundled rulebooks and house rules.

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
        if word == "rulebook":
            console.line()
