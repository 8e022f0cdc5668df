"""`orbat site`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from orbat.apps.cli.console import Console, counted, require_extra, screen_width, warn
from orbat.apps.cli.flags import points_flag, variants_flag
from orbat.apps.cli.progress import progress_bar
from orbat.base.numbers import Exact
from orbat.base.text import joined, listed
from orbat.exchange.importing.published.get_game import name_here
from orbat.workspace.lookup import named_variants

if TYPE_CHECKING:
    from orbat.apps.site.contents import Selection
    from orbat.apps.workbench.fixed_terms import FixedTerms

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_KINDS = {
    "rulebook": "Rulebooks",
    "variant": "House rules",
    "library": "Libraries",
    "roster": "Example lists",
}


@click.command("site")
@click.argument("folder", metavar="[FOLDER]", default=".", type=_FOLDER)
@click.option(
    "-o",
    "--output",
    "out",
    metavar="OUT",
    required=True,
    type=click.Path(path_type=Path),
    help="The folder to write.",
)
@click.option("--title", metavar="TEXT", default="", help="What the site is called.")
@click.option(
    "--game", "games", metavar="GAME", multiple=True, help="Also publish this fetched game or bundled book."
)
@click.option(
    "--lists",
    metavar="PATH",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Also publish this list, or the lists in this folder.",
)
@click.option("-r", "--rulebook", metavar="BOOK", help="Check every army against this rulebook or game.")
@variants_flag("Check every army under this pack, and no other. May be repeated; `none` is none.")
@points_flag
@click.option(
    "--no-solver", is_flag=True, help="Leave out Fix and Fill, which take a 105 MB download to add."
)
@click.option(
    "--runtime", metavar="DIR", type=_FOLDER, help="The npm package pyodide, in place of a download."
)
@click.option("--solver", metavar="DIR", type=_FOLDER, help="The npm package or-tools-wasm, likewise.")
def site(
    folder: Path,
    out: Path,
    title: str,
    games: tuple[str, ...],
    lists: tuple[Path, ...],
    rulebook: str | None,
    variants: tuple[str, ...],
    points: Exact | None,
    no_solver: bool,
    runtime: Path | None,
    solver: Path | None,
) -> None:
    """Write a web site on which players build and check armies, with nothing to install.

    It has the rulebooks, house rules and games in FOLDER, or in this folder, and the games that they are
    for. A list is published only if its name starts with `example`. Put OUT on any static host.

    -r, --with and --points make it an event's own page, where players cannot change those terms.

    \b
    Examples:
      orbat site our-club -o public
      orbat site -o public --game old-world --title "North End Wargamers"
      orbat site -o public --with spring-open --points 2000
    """
    require_extra("site", "A site")
    if no_solver and solver:
        raise click.UsageError("Pass --solver or --no-solver, but not both.")
    # Imported here, because they need the extra.
    from orbat.apps.site import npm_packages, out_folder
    from orbat.apps.site.contents import Choices, select
    from orbat.apps.site.writing import write_site
    from orbat.apps.workbench.rulebooks import HeaderOverrides

    out_folder.ensure_usable(out, folder)
    terms = HeaderOverrides(rulebook, named_variants(variants) if variants else None, points)
    selection = select(folder, Choices(title, list(map(name_here, games)), lists, terms))
    warnings: list[str] = []
    with progress_bar() as progress:
        runtime = npm_packages.folder_of(npm_packages.RUNTIME, runtime, progress)
        solver = None if no_solver else npm_packages.folder_of(npm_packages.SOLVER, solver, progress)
        earlier = out_folder.assets_of_site(out) or set()
        index = write_site(selection.contents, runtime, solver, out, progress, warnings.append)
    out_folder.remove_assets(out, earlier - index.assets.keys())
    console = Console()
    _print_selection(selection, console)
    for warning in warnings:
        warn(warning)
    size = sum(asset.bytes for asset in index.assets.values()) / 1_000_000
    console.line(
        (f"Wrote “{index.title}” to {out}", "bold"), f", {size:.0f} MB. Put that folder on any static host."
    )


def _print_selection(selection: "Selection", console: Console) -> None:
    from orbat.apps.site.published_files import EXAMPLE, Reason
    from orbat.apps.workbench.folder import BUNDLED

    def item(label: str, text: str) -> None:
        if text:
            console.paragraph(f"{label}: {text}", screen_width(), "  ", "    ")

    console.line(("Published", "bold"))
    games = [f"{game.title} ({counted(len(game.books), 'rulebook')})" for game in selection.games]
    item("Games", ", ".join(games))
    own = [each for each in selection.listed if not each.path.startswith(BUNDLED)]
    for kind, label in _KINDS.items():
        item(label, ", ".join(each.path for each in own if each.kind == kind))
    bundled = [each for each in selection.listed if each.path.startswith(BUNDLED)]
    names = [each.title for each in bundled if each.kind != "roster"]
    if examples := len(bundled) - len(names):
        names.append(counted(examples, "example list"))
    item("From Orbat", ", ".join(names))
    if selection.left_out:
        console.line(("Left out", "bold"))
    for reason in Reason:
        paths = [path for path, why in selection.left_out.items() if why is reason]
        item(reason.value, listed(paths) if paths else "")
    if Reason.LIST in selection.left_out.values():
        console.line(f"To publish a list, start its name with `{EXAMPLE}`, or pass --lists.")
    if terms := selection.contents.terms:
        console.line(f"Every army is checked with {_in_words(terms)}.")


def _in_words(terms: "FixedTerms") -> str:
    fixed = [terms.rulebook] if terms.rulebook else []
    if terms.variants is not None:
        fixed += terms.titles or ["no house rules"]
    if terms.points:
        fixed.append(f"{terms.points} points")
    return joined(fixed, "and")
