"""The files that one load reads. Their content is its key in the cache."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from orbat.base.spans import Source
from orbat.workspace.games import Game, find_game
from orbat.workspace.imported_folders import RECORD, recorded_digests
from orbat.workspace.lookup import Finder, FoundFile, Reference

# One file naming another, as `use` and `of` do: the first file's position in `Inputs.sources`, and the name.
Link = tuple[int, str]

_DIGESTS: WeakKeyDictionary[Source, str] = WeakKeyDictionary()
_UNEDITED: WeakKeyDictionary[Source, bool] = WeakKeyDictionary()


class Inputs:
    """`sources` has each file once, as it was opened. `is_lazy` is whether the load may use indexes."""

    def __init__(self, finder: Finder, references: Sequence[Reference] = (), is_lazy: bool = False) -> None:
        self._is_lazy = is_lazy
        self._find = finder
        self._found: dict[Reference, FoundFile] = {}
        self._numbers: dict[str, int] = {}
        self._roots: list[tuple[int, bool]] = []
        self._files: list[FoundFile] = []
        self.sources: list[Source] = []
        self.links: dict[Link, int] = {}
        # By the place of the source that stands for each.
        self.games: dict[str, Game] = {}
        for reference in references:
            self.open(reference)

    def open(self, reference: Reference) -> Source:
        """Opens a book, variant or companion that the caller names."""
        number = self._number(reference)
        self._roots.append((number, reference.companion))
        return self.sources[number]

    def open_from(self, name: str, user: Source) -> Source:
        """Opens a file that `user` names."""
        return self.sources[self._follow((self._numbers[user.place], name))]

    def follow(self, links: Sequence[Link]) -> bool:
        """Opens the files that an earlier load did. Returns False if the links do not fit these files."""
        for link in links:
            if link[0] >= len(self.sources):
                return False
            self._follow(link)
        return True

    def key(self) -> str:
        """Covers all that the resolver can learn from the open files, except their names and paths."""
        sources = self.sources
        names = [source.name for source in sources]
        # Names matter in two ways: `std/` files get no warnings, and warnings are sorted by file name.
        traits = [(each.imported, each.name.startswith("std/"), names.index(each.name)) for each in sources]
        contents = [(digest(each), self.may_be_indexed(each)) for each in sources]
        return repr((self._roots, self.links, contents, traits))

    def may_be_indexed(self, source: Source) -> bool:
        return self._is_lazy and is_as_imported(source)

    def _follow(self, link: Link) -> int:
        user, name = link
        reference = self._files[user].beside(name)
        if reference not in self._found and (game := find_game(reference, self._find)):
            self._found[reference] = file = _as_one_file(game)
            self.games[file.source.place] = game
        number = self.links[link] = self._number(reference)
        return number

    def _number(self, reference: Reference) -> int:
        if reference not in self._found:
            self._found[reference] = self._find(reference)
        found = self._found[reference]
        if found.source.place not in self._numbers:
            self._numbers[found.source.place] = len(self.sources)
            self._files.append(found)
            self.sources.append(found.source)
        return self._numbers[found.source.place]


def digest(source: Source) -> str:
    if source not in _DIGESTS:
        _DIGESTS[source] = hashlib.sha256(source.text.encode(errors="surrogatepass")).hexdigest()
    return _DIGESTS[source]


def _as_one_file(game: Game) -> FoundFile:
    """A load depends on every file of the game, even on those that it does not parse."""
    text = "\n".join(sorted(map(digest, game.sources)))
    place = os.path.realpath(game.folder)
    return FoundFile(Source(os.path.basename(place), text, place), None, None)


def is_as_imported(source: Source) -> bool:
    """Whether the import's record has this text's digest. The answer for one source never changes."""
    if not source.imported:
        return False
    if source not in _UNEDITED:
        folder, name = os.path.split(source.place)
        recorded = recorded_digests(Path(folder, RECORD)).get(name)
        _UNEDITED[source] = recorded is not None and digest(source).startswith(recorded)
    return _UNEDITED[source]
