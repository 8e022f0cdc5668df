"""The imported games that the workbench can use, and which of them a saved roster was made with."""

from contextlib import suppress

from orbat.apps.workbench.folder import Folder
from orbat.base.problems import RulebookError
from orbat.formats.text import UnreadableError
from orbat.workspace.imported.index import GameIndex
from orbat.workspace.imported.saved_rosters import SavedRoster, parse_roster
from orbat.workspace.imported_folders import is_imported_folder
from orbat.workspace.installed_games import games_folder, installed_names
from orbat.workspace.lookup import SUFFIX


def imported_games(folder: Folder) -> dict[str, str]:
    """The place of each, by what a header calls it. One in the folder hides a fetched one of its name."""
    homes = {(folder.root / path).parent for path in folder.paths() if path.endswith(SUFFIX)}
    own = {folder.path_of(home): str(home) for home in sorted(homes) if is_imported_folder(str(home))}
    return own | {name: str(games_folder() / name) for name in installed_names() if name not in own}


def game_of_saved(text: str, games: dict[str, str]) -> str:
    """The name of the release that it was made with, or else of the newest. Raises `UnreadableError`."""
    root = parse_roster(text)
    fits: dict[str, tuple[bool, int]] = {}
    lacking = None
    for name, place in games.items():
        # A damaged game must not keep a roster from another.
        with suppress(RulebookError):
            index = GameIndex(place)
            if any(each.id == root.get("gameSystemId") for each in index.files):
                try:
                    fits[name] = _fit(SavedRoster(text, index), index)
                except UnreadableError as error:
                    lacking = error
    if fits:
        return max(fits, key=fits.__getitem__)
    game = root.get("gameSystemName") or root.get("gameSystemId") or "a game that it does not name"
    hint = "Get that game under New, or drop the zip of its data on the page."
    raise lacking or UnreadableError(f"This roster is for {game}, which you do not have yet.", hint)


def _fit(roster: SavedRoster, index: GameIndex) -> tuple[bool, int]:
    games = {book.game for book in roster.books}
    used = [each for each in index.files if each.id in games or each in roster.books]
    revisions = sum(int(each.revision) for each in used if each.revision.isdecimal())
    return not roster.is_of_another_release, revisions
