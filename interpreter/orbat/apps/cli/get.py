"""`orbat get`."""

import sys
from pathlib import Path

import click

from orbat.apps.cli.console import Console, counted
from orbat.apps.cli.import_ import print_conversion
from orbat.apps.cli.progress import progress_bar
from orbat.exchange.importing.published.get_game import CHANGES, LATEST, FetchedGame, get_game
from orbat.exchange.importing.published.sources import known_games
from orbat.exchange.importing.write_game import REPORT
from orbat.formats.text import UnreadableError
from orbat.tools.diff.releases import Topic, topic_lines
from orbat.workspace.game_origin import read_origin
from orbat.workspace.installed_games import games_folder, installed_names

_MAX_CHANGES = {Topic.BOOKS: 10, Topic.PRICES: 20, Topic.ENTRIES: 10, Topic.RULES: 10, Topic.TEXTS: 0}
_MAX_LEFT_OUT = 3


@click.command("get")
@click.argument("game", required=False)
@click.option("--as", "name", default="", metavar="NAME", help="What to call the game on this computer.")
@click.option(
    "--at",
    "version",
    default="",
    metavar="VERSION",
    help=f"Stay at this release, branch or commit, or `{LATEST}`.",
)
@click.option("--force", is_flag=True, help="Import it afresh, even over files that you have edited.")
@click.option("--names", is_flag=True, help="List the short names, and fetch nothing.")
def get(game: str | None, name: str, version: str, force: bool, names: bool) -> None:
    """Fetch a published game, or update it and say what changed.

    GAME is a short name, OWNER/REPO on GitHub, or the address of a repository or a zip. Without GAME, every
    game that you have is updated.

    The exit status is 0 if the game is now up to date, and otherwise 2.

    \b
    Examples:
      orbat get old-world
      orbat get BSData/wh40k-10e --at v10.6.0 --as spring-open
      orbat get --names
    """
    if names:
        _print_short_names(Console())
    elif game is not None:
        _get(game, name, version, force)
    elif name or version:
        raise click.UsageError("--as and --at are for one game, so name it.")
    else:
        _update_all(force)


def _print_short_names(console: Console) -> None:
    width = max(len(game.name) for game in known_games())
    for game in known_games():
        console.line(f"{game.name:<{width}}  {game.title}  ", (game.repository, "dim"))


def _update_all(force: bool) -> None:
    games = [name for name in installed_names() if read_origin(games_folder() / name)]
    if not games:
        raise UnreadableError("You have no games to update.", "`orbat get --names` lists some to fetch.")
    has_failed = False
    for game in games:
        try:
            _get(game, "", "", force)
        except UnreadableError as error:
            Console(sys.stderr).line(("error", "bad"), f": {game}: {error.full_message}")
            has_failed = True
    sys.exit(2 if has_failed else 0)


def _get(game: str, name: str, version: str, force: bool) -> None:
    with progress_bar() as progress:
        fetched = get_game(game, name, version, force, progress)
    console, origin, before, name = Console(), fetched.origin, fetched.before, fetched.name
    if fetched.conversion is None:
        state = "is still at" if origin.pinned else "is up to date, at"
        console.line((name, "bold"), f" {state} {origin.version} of {origin.source}.")
    elif before and not origin.has_data_of(before):
        console.line((f"Updated {name}", "bold"), f" from {before.version} to {origin.version}.")
        print_conversion(fetched.conversion.log, fetched.folder / REPORT, console, _MAX_LEFT_OUT)
        _print_changes(fetched, console)
    else:
        books = counted(len(fetched.conversion.books), "rulebook")
        console.line((f"Got {name}", "bold"), f": {books}, from {origin.version} of {origin.source}.")
        print_conversion(fetched.conversion.log, fetched.folder / REPORT, console, _MAX_LEFT_OUT)
        console.line(f"See what it has:  orbat show {name}")
        console.line(f"Check a roster:   orbat check ROSTER -r {name}")
    if origin.pinned:
        console.line(f"It is kept at {origin.pinned}. For new releases: orbat get {name} --at {LATEST}")


def _print_changes(fetched: FetchedGame, console: Console) -> None:
    if not fetched.changes:
        console.line("No price or rule changed.")
        return
    if fetched.before and fetched.before.importer != fetched.origin.importer:
        console.line("Orbat has been upgraded too, so some of these changes may be only in the wording.")
    for topic, most in _MAX_CHANGES.items():
        for line in topic_lines(topic, fetched.changes, most):
            console.line((line, "" if line.startswith(" ") else "bold"))
    console.line(f"Every change is listed in {Path(fetched.folder, CHANGES)}.")
