"""Installs a published game, or brings an installed one up to date."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from attrs import evolve, frozen

from orbat.base import limits
from orbat.base.advice import advice
from orbat.base.progress import Progress, Step, unwatched
from orbat.base.version import VERSION
from orbat.exchange.importing.battlescribe.conversion import Conversion
from orbat.exchange.importing.published import download, github
from orbat.exchange.importing.published.sources import (
    Address,
    GameSource,
    Repository,
    known_games,
    source_of,
    usual_name,
)
from orbat.exchange.importing.write_game import convert_game, write_game
from orbat.formats.text import UnreadableError
from orbat.tools.diff.releases import ReleaseChange, compare_releases, release_report
from orbat.workspace.data_files import Download
from orbat.workspace.files import replacing
from orbat.workspace.folder_update import content_of
from orbat.workspace.game_origin import ORIGIN, Origin, read_origin
from orbat.workspace.import_output import written_files
from orbat.workspace.imported_folders import is_imported_folder
from orbat.workspace.installed_games import games_folder, installed_game, plain_name
from orbat.workspace.lookup import bundled

CHANGES = "last-update.txt"
# The version that stands for no version in particular.
LATEST = "latest"
_WEB_PAGE = re.compile(rb"\s*<(!doctype )?html", re.IGNORECASE)


@frozen
class FetchedGame:
    """`before` is None for a new game. `conversion` is None if the game was up to date."""

    name: str
    folder: Path
    origin: Origin
    before: Origin | None
    conversion: Conversion | None = None
    changes: tuple[ReleaseChange, ...] = ()


class _Offer(NamedTuple):
    """What the source has now. `content` downloads it, unless that had to be done already."""

    origin: Origin
    file_name: str
    content: Callable[[], bytes]


def get_game(
    game: str, name: str = "", version: str = "", force: bool = False, progress: Progress = unwatched
) -> FetchedGame:
    """`game` is an installed game's name, a short name, `OWNER/REPO` or an address.

    `version` is kept to in later updates, until it is given as `LATEST`. With `force`, the game is imported
    afresh, over any edits and over a game from another source. Raises `UnreadableError` or `RulebookError`.
    """
    source, name = _source_and_name(game, name)
    folder = games_folder() / name
    before = read_origin(folder) if is_imported_folder(str(folder)) else None
    if before and before.source.lower() != str(source).lower():
        if not force:
            hint = advice(
                "Give this one another name with --as NAME, or replace that one with --force.",
                "Download this one as a zip, and drop that on the page.",
            )
            raise UnreadableError(f"You already have a game called {name}, from {before.source}.", hint)
        before = evolve(before, pinned="")
    is_intact = all((folder / each).exists() for each in written_files(folder))
    usable = before if before and before.importer == VERSION and is_intact and not force else None

    progress(Step("Looking for the latest data"))
    if isinstance(source, Repository):
        offer = _from_github(source, version or source.version or (before.pinned if before else ""), progress)
    elif version:
        raise UnreadableError("Only a repository has versions to choose from, and this is a file's address.")
    else:
        offer = _from_address(source, usable, progress)
    origin = offer.origin
    if usable and origin.has_data_of(usable):
        if origin != usable:
            with replacing(folder / ORIGIN) as stream:
                stream.write(origin.text().encode())
        return FetchedGame(name, folder, origin, before)

    done = _convert(offer, progress)
    added, changes = {ORIGIN: origin.text()}, list[ReleaseChange]()
    if before and not origin.has_data_of(before):
        progress(Step("Comparing"))
        changes = compare_releases(_texts_in(folder), done.files)
        added[CHANGES] = release_report(f"{before.version} → {origin.version}", changes)
    progress(Step("Saving"))
    # A folder with no origin was imported by hand, and its books cannot be fetched again.
    write_game(evolve(done, files=done.files | added), folder, force, is_whole_game=before is not None)
    return FetchedGame(name, folder, origin, before, done, tuple(changes))


def name_here(game: str) -> str:
    """What a game is called once it is fetched, if it is given as a repository or an address."""
    return usual_name(source_of(game)) if "/" in game else game


def how_to_get(name: str) -> str | None:
    """The `game` that fetches this installed one on another computer, under the same name, if any does."""
    if not (origin := read_origin(games_folder() / name)):
        return None
    source = source_of(origin.source)
    if usual_name(source) != name:
        return None
    if origin.pinned:
        return f"github.com/{source}/tree/{origin.pinned}"
    return name if any(game.name == name for game in known_games()) else str(source)


def _source_and_name(game: str, chosen: str) -> tuple[GameSource, str]:
    installed = installed_game(game)
    if installed and (origin := read_origin(Path(installed))):
        source, name = source_of(origin.source), Path(installed).name
    else:
        source = source_of(game)
        name = usual_name(source)
    name = plain_name(chosen) if chosen else name
    if not name or name == "std" or name in bundled():
        reason = "is a name that Orbat already uses" if name else "has no letters or digits"
        raise UnreadableError(
            f"{name or chosen} {reason}.",
            advice(
                "Give the game another name with --as NAME.",
                "Download it as a zip, and drop that on the page.",
            ),
        )
    return source, name


def _from_github(repository: Repository, version: str, progress: Progress) -> _Offer:
    """As in New Recruit, the latest release is used if there is one, and otherwise the latest commit."""
    path, pinned = repository.path, "" if version == LATEST else version
    release = "" if pinned else github.latest_release(path)
    commit = github.commit_of(path, pinned or release)
    origin = Origin(path, pinned, release, commit, importer=VERSION)
    return _Offer(origin, f"{usual_name(repository)}.zip", lambda: github.archive(path, commit, progress))


def _from_address(address: Address, usable: Origin | None, progress: Progress) -> _Offer:
    name = str(address)
    headers = {"If-None-Match": usable.etag} if usable and usable.etag.isascii() and usable.etag else {}
    with download.opened(address.url, headers) as reply:
        if usable and reply.status_code == 304:
            return _Offer(usable, "", bytes)
        content = download.body(reply, name, limits.DATA_SET_BYTES, progress)
    if _WEB_PAGE.match(content):
        hint = "Give the address of a GitHub repository, or of a .zip or .bsr file."
        raise UnreadableError(f"{name} is a web page, and not a game's data.", hint)
    sha256, etag = hashlib.sha256(content).hexdigest(), reply.headers.get("etag", "")
    file_name = f"{usual_name(address)}.{plain_name(address.file_name.suffix)[:4] or 'zip'}"
    return _Offer(Origin(name, sha256=sha256, etag=etag, importer=VERSION), file_name, lambda: content)


def _convert(offer: _Offer, progress: Progress) -> Conversion:
    content = offer.content()
    try:
        return convert_game([Download(offer.file_name, content)], progress)
    except UnreadableError as error:
        raise UnreadableError(
            f"{offer.origin.source} cannot be imported. {error.message}", error.hint
        ) from None


def _texts_in(folder: Path) -> dict[str, str]:
    contents = {name: content_of(folder / name) for name in written_files(folder)}
    return {name: content.decode(errors="replace") for name, content in contents.items() if content}
