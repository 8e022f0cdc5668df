"""What a site's player thinks of as one thing: an army, a file of rules, or a game's or an event's folder."""

import os
from collections.abc import Callable
from pathlib import PurePosixPath

from orbat.apps.workbench.folder import Folder
from orbat.workspace.event_files import EVENT_FILE
from orbat.workspace.imported_folders import INDEX
from orbat.workspace.installed_games import installed_game
from orbat.workspace.lookup import SUFFIX, bundled

GAME_INDEX = INDEX.replace(os.sep, "/")


def item_of(path: str, is_file: Callable[[str], bool]) -> str:
    """The game's or event's folder that the file is in, or else its own path."""
    folders = map(str, reversed(PurePosixPath(path).parents[:-1]))
    whole = (each for each in folders if is_file(f"{each}/{GAME_INDEX}") or is_file(f"{each}/{EVENT_FILE}"))
    return next(whole, path)


def own_items(folder: Folder) -> list[str]:
    clubs = {str(parent) for path in folder.published for parent in PurePosixPath(path).parents}
    paths = [*folder.paths(), *map(folder.path_of, folder.root.rglob(EVENT_FILE))]
    items = []
    for path in paths:
        if path not in folder.published:
            item = item_of(path, lambda each: (folder.root / each).is_file())
            # A file that was saved inside the club's game is no part of it.
            items.append(path if item in clubs else item)
    return [item for item in dict.fromkeys(items) if PurePosixPath(item).name != EVENT_FILE]


def hides_other_rules(item: str, is_folder: bool) -> bool:
    """Whether a header that names a bundled book or the club's fetched game would get this instead."""
    if not (is_folder or item.endswith(SUFFIX)):
        return False
    name = PurePosixPath(item).name.removesuffix(SUFFIX).casefold()
    return name == "std" or name in bundled() or bool(installed_game(name))
