"""Finds the files of a whole game: an imported folder, an installed game, or a folder of several rulebooks.

Nothing here parses a file, because a repeated check must not wait for the parser.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from attrs import frozen

from orbat.base.problems import RulebookError
from orbat.base.spans import Source
from orbat.compiler.syntax.tokens import STRING, unquoted
from orbat.workspace import lookup
from orbat.workspace.headings import heading_of
from orbat.workspace.imported_folders import is_imported_folder
from orbat.workspace.lookup import SUFFIX, Finder, FoundFile, Reference

_FILE_NAMED = re.compile(rf"(?:^(use)|\bfrom)[ \t]*({STRING})|{STRING}|#.*", re.MULTILINE)


def names_in(file: FoundFile, only_use: bool = False) -> Iterator[Reference]:
    """What the file names after `use` and `from`."""
    for use, name in _FILE_NAMED.findall(file.source.text):
        if name and (use or not only_use):
            yield file.beside(unquoted(name))


@frozen(slots=False, eq=False)
class Game:
    """`reference` names it as `-r` would. `files` are those in its folder, by name."""

    reference: Reference
    folder: str
    files: dict[str, FoundFile]
    is_imported: bool
    _find: Finder

    @cached_property
    def books(self) -> dict[str, str]:
        """The title of each rulebook, by the name of its file."""
        headings = {name: heading_of(file.source) for name, file in self.files.items()}
        return {name: each.title for name, each in headings.items() if each.word == "rulebook"}

    def book(self, name: str) -> Reference:
        return self.files[name].beside(name + SUFFIX)

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        """Its rulebooks and all that they lead to, even outside the folder."""
        own = [file for name, file in self.files.items() if name in self.books or file.source.imported]
        return tuple(self._reached(own, only_use=False).values())

    def books_using(self, source: Source) -> list[str]:
        """A book that only borrows from another's files comes after that one."""
        found = [name for name, places in self._used_by_book.items() if source.place in places]
        return sorted(found, key=lambda name: (not Path(source.place).stem.startswith(name), len(name)))

    @cached_property
    def _used_by_book(self) -> dict[str, dict[str, Source]]:
        return {name: self._reached([self.files[name]], only_use=True) for name in self.books}

    def _reached(self, files: list[FoundFile], only_use: bool) -> dict[str, Source]:
        found = {file.source.place: file.source for file in files}
        for file in files:
            for other in self._used(file) if only_use else self._named(file):
                if other.source.place not in found:
                    found[other.source.place] = other.source
                    files.append(other)
        return found

    def _named(self, file: FoundFile) -> Iterator[FoundFile]:
        """An imported file names only others in its folder, and is too long to search at every check."""
        return self._opened(() if file.source.imported else names_in(file))

    def _used(self, file: FoundFile) -> list[FoundFile]:
        if file.source.place not in self._uses:
            self._uses[file.source.place] = list(self._opened(names_in(file, only_use=True)))
        return self._uses[file.source.place]

    @cached_property
    def _uses(self) -> dict[str, list[FoundFile]]:
        return {}

    def _opened(self, references: Iterable[Reference]) -> Iterator[FoundFile]:
        for reference in references:
            # A missing file is reported when the book that names it is loaded.
            with suppress(RulebookError):
                yield self._find(reference)


def books_of(covered: Game | Reference) -> list[Reference]:
    """The rulebooks of a game, or else the one rulebook."""
    return [covered.book(name) for name in covered.books] if isinstance(covered, Game) else [covered]


def find_game(reference: Reference, find: Finder = lookup.find) -> Game | None:
    """None if the name stands for one file, or for nothing."""
    name = reference.name.replace("\\", "/")
    if not name or "\0" in name or name.startswith("std/"):
        return None
    folder = None if reference.folder is None else os.path.normpath(os.path.join(reference.folder, name))
    if folder and not (os.path.isdir(folder) and lookup.may_read(reference, Path(folder))):
        folder = None
    if folder and is_imported_folder(folder):
        return _game(Reference(folder), folder, reference.confined_to, find)
    if installed := lookup.game_folder(reference):
        return _game(Reference(name, None), installed, installed, find)
    is_file = name.casefold() in lookup.bundled() or any(
        map(os.path.isfile, lookup.candidate_paths(reference))
    )
    game = _game(reference, folder, reference.confined_to, find) if folder and not is_file else None
    return game if game and len(game.books) > 1 else None


def _game(reference: Reference, folder: str, confined_to: str | None, find: Finder) -> Game:
    paths = sorted(Path(folder).glob(f"[!.]*{SUFFIX}"))
    files = {}
    for path in paths:
        # A file that cannot be read is no book of the game, so a roster cannot be checked against it.
        with suppress(RulebookError):
            files[path.stem] = find(Reference(path.name, folder, confined_to))
    return Game(reference, folder, files, is_imported_folder(folder), find)
