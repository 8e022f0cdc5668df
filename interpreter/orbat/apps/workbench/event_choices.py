"""What the organiser can choose from: the events in the workbench's folder, and games and packs for one."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path, PurePosixPath

from orbat.apps.workbench.event_types import EventChoice, EventsReply
from orbat.apps.workbench.folder import BUNDLED, Folder, list_files
from orbat.apps.workbench.games import listed_game
from orbat.base.problems import RulebookError
from orbat.formats.text import UnreadableError
from orbat.workspace.event_files import EVENT_FILE
from orbat.workspace.events.folder import EventFolder
from orbat.workspace.imported_folders import is_imported_folder
from orbat.workspace.installed_games import games_folder, installed_names
from orbat.workspace.lookup import SUFFIX

# Events are looked for in the folder itself, and two levels below it.
_DEPTH = 3
_WHOLE_GAMES = "Whole games"
_OWN = "In your folder"
_BUNDLED = "Bundled with Orbat"
_OWN_IN_SITE = "Your own"
_PUBLISHED = "From the club"


def event_choices(folder: Folder, home: Path) -> EventsReply:
    """`home` is the event's folder, from which games and packs are named."""

    def choice(path: str, title: str) -> EventChoice:
        if path.startswith(BUNDLED):
            return EventChoice(PurePosixPath(path).stem, title, _PUBLISHED if folder.is_site else _BUNDLED)
        name = Path(os.path.relpath(folder.root / path, home)).as_posix().removesuffix(SUFFIX)
        in_site = _PUBLISHED if path in folder.published else _OWN_IN_SITE
        return EventChoice(name, title or path, in_site if folder.is_site else _OWN)

    files, _ = list_files(folder)
    books = [each for each in files if each.kind == "rulebook"]
    own = Counter(os.path.dirname(each.path) for each in books if (folder.root / each.path).is_file())
    imported = {path for path in own if is_imported_folder(str(folder.root / path))}
    games = [_game(name, games_folder() / name) for name in installed_names()]
    games += [
        _game(choice(path, "").name, folder.root / path)
        for path, count in own.items()
        if path in imported or (path and count > 1)
    ]
    games += [
        choice(each.path, each.title)
        for each in books
        if each.path.startswith(BUNDLED)
        or (os.path.dirname(each.path) in own and os.path.dirname(each.path) not in imported)
    ]
    packs = [choice(each.path, each.title) for each in files if each.kind == "variant"]
    found = (each.parent for depth in range(_DEPTH) for each in folder.root.glob("*/" * depth + EVENT_FILE))
    events = [_event(folder, folder.path_of(place)) for place in sorted(found) if folder.holds(place)]
    return EventsReply(events, games, packs)


def _game(name: str, place: Path) -> EventChoice:
    title = place.name
    # A hand-written game has no index, and goes by its folder's name.
    with suppress(RulebookError):
        title = listed_game(place.name, str(place)).title
    return EventChoice(name, title, _WHOLE_GAMES)


def _event(folder: Folder, path: str) -> EventChoice:
    """One that cannot be read is listed all the same, and says why when it is opened."""
    with suppress(UnreadableError):
        return EventChoice(path, EventFolder(folder.root / path).record.name)
    return EventChoice(path, path)
