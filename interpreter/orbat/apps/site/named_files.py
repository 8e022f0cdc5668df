"""Follows the names in a club's files, to the other files, games and bundled books that its site needs."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from orbat.apps.site.published_files import SortedFiles, is_rules
from orbat.apps.workbench.folder import Folder, shipped
from orbat.base.problems import RulebookError
from orbat.formats.text import UnreadableError
from orbat.workspace import lookup
from orbat.workspace.games import find_game, names_in
from orbat.workspace.headings import heading_of
from orbat.workspace.imported_folders import has_ids
from orbat.workspace.installed_games import installed_name
from orbat.workspace.lookup import FoundFile, Reference


class NamedFiles:
    """Adds to `files` what is named in the folder. Methods raise `UnreadableError` if that cannot be done.

    `games` are fetched games. `bundled` are the bundled books and packs that the club plays by.
    """

    def __init__(self, folder: Folder, files: SortedFiles) -> None:
        self._folder, self._files = folder, files
        self._bundled_paths = {str(place): path for path, place in shipped().items()}
        self._followed: set[str] = set()
        self.games: set[str] = set()
        self.bundled: set[str] = set()

    def follow_published(self) -> None:
        for path in filter(is_rules, list(self._files.published)):
            self._follow_own(path)

    def add(self, reference: Reference, named_by: str, is_played: bool = True) -> None:
        """A bundled book is not `is_played` if it only lends units. A missing file is left to the load."""
        if game := find_game(reference):
            if game.reference.folder is None:
                self.games.add(os.path.basename(game.folder))
            else:
                self._add_game(self._path_of(game.folder, reference, named_by))
        elif file := _found(reference):
            if installed := installed_name(file.source.place):
                self.games.add(os.path.dirname(installed))
            elif file.source.place not in self._bundled_paths:
                self._add_own(self._path_of(file.source.name, reference, named_by), named_by)
            elif is_played:
                self.add_bundled(self._bundled_paths[file.source.place])

    def add_unless_own(self, reference: Reference) -> None:
        """A list's header can bring a fetched game or a bundled book, but not a draft."""
        file = _found(reference)
        if lookup.installed_folder(reference) or (file and file.source.place in self._bundled_paths):
            self.add(reference, reference.name)

    def add_bundled(self, path: str) -> None:
        """A bundled pack brings the books that it is for."""
        self.bundled.add(path)
        file = lookup.find(Reference(str(shipped()[path])))
        for base in heading_of(file.source).bases:
            self.add(file.beside(base), path)

    def _path_of(self, found_at: str, reference: Reference, named_by: str) -> str:
        """The name has to lead to the same file when the folder is somewhere else."""
        start = os.path.relpath(reference.folder or "", self._folder.root)
        way = Path(os.path.normpath(os.path.join(start, reference.name.replace("\\", "/"))))
        if way.anchor or way.parts[:1] == ("..",):
            raise UnreadableError(
                f"{named_by} names {reference.name}, which leads outside the folder that is published.",
                "Keep it in the folder, and name it from there.",
            )
        return self._folder.path_of(found_at)

    def _add_game(self, game: str) -> None:
        """A game that was left out whole, as one in an event's folder is, is published whole."""

        def inside(paths: Iterable[str]) -> list[str]:
            return sorted(each for each in paths if PurePosixPath(each).is_relative_to(game))

        if not inside(self._files.published):
            for path in inside(self._files.on_request):
                self._files.include(path)
            self.follow_published()

    def _add_own(self, path: str, named_by: str) -> None:
        if has_ids(str(self._folder.root / path)):
            self._add_game(str(PurePosixPath(path).parent))
        if path in self._files.on_request:
            self._files.include(path)
        if path not in self._files.published:
            raise UnreadableError(
                f"{named_by} needs {path}, which is hidden or behind a link, and so is not published.",
                "Put a copy of it in the folder.",
            )
        self._follow_own(path)

    def _follow_own(self, path: str) -> None:
        place = self._folder.root / path
        if path in self._followed or has_ids(str(place)):
            return
        self._followed.add(path)
        if file := _found(Reference(place.name, str(place.parent))):
            for base in heading_of(file.source).bases:
                self.add(file.beside(base), path)
            for reference in names_in(file):
                self.add(reference, path, is_played=False)


def _found(reference: Reference) -> FoundFile | None:
    with suppress(RulebookError):
        return lookup.find(reference)
    return None
