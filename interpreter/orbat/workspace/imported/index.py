"""Reads an imported game's index: which books it has, and which entries their BattleScribe ids stand for."""

import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from attrs import frozen

from orbat.base import limits
from orbat.formats.text import UnreadableError
from orbat.workspace.files import read_text
from orbat.workspace.imported_folders import IDS, INDEX
from orbat.workspace.lookup import unreadable_rulebook

_BOOKS_KEPT = 8
IMPORT_AGAIN = "Get or import the game again."

# For each path of BattleScribe ids, the entries that it can stand for: each one's name and its owner's.
NamesById = dict[str, list[list[str]]]


@frozen
class ImportedFile:
    """A game system or a catalogue. `file` has no suffix, and `uses` are all the files that it takes in."""

    id: str
    title: str
    revision: str
    game: str
    file: str
    uses: tuple[str, ...]
    playable: bool


class GameIndex:
    """`books` are the files that an army can be made from. Raises `RulebookError` if the index is damaged."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        path = os.path.join(folder, INDEX)
        try:
            index = read_json(path)
            self.files = [ImportedFile(**each | {"uses": tuple(each["uses"])}) for each in index["volumes"]]
            self.currencies: dict[str, dict[str, str]] = dict(index["currencies"])
        except (KeyError, RecursionError, TypeError, ValueError, UnreadableError):
            raise unreadable_rulebook(f"{path} is damaged.", IMPORT_AGAIN) from None
        self.books = [each for each in self.files if each.playable]
        self.names = lru_cache(_BOOKS_KEPT)(self._names)

    def book_at(self, path: str) -> ImportedFile | None:
        """The book whose rulebook is this file of the folder."""
        return next((each for each in self.books if each.file == Path(path).stem), None)

    def key(self, book: ImportedFile) -> str:
        """Identifies the book across releases: by its id, and also by its title if another has that id."""
        is_unique = sum(each.id == book.id for each in self.books) <= 1
        return book.id if is_unique else book.id + book.title

    def _names(self, book: ImportedFile) -> NamesById:
        """The entries of the book and of all the files that it uses."""
        names: NamesById = {}
        for file in (book.file, *book.uses):
            for key, entries in self.names_in_file(file).items():
                names[key] = names[key] + entries if key in names else entries
        return names

    def names_in_file(self, file: str) -> NamesById:
        path = os.path.join(self.folder, IDS.format(os.path.basename(file)))
        try:
            by_id = read_json(path).items()
            return {key: [[str(name), str(owner)] for name, owner in entries] for key, entries in by_id}
        except (AttributeError, RecursionError, TypeError, ValueError):
            raise UnreadableError(f"{path} is damaged.", IMPORT_AGAIN) from None


def read_json(path: str) -> Any:
    return json.loads(read_text(Path(path), path, limits.RULEBOOK_BYTES))
