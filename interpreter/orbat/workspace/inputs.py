"""The files that one load reads, described by their content and not by where they are."""

import hashlib
from collections.abc import Callable, Sequence

from orbat.base.spans import Source
from orbat.workspace.lookup import Found, Reference

# The number of a file, in the order of opening, and a name by which it asks for another.
Link = tuple[int, str]


class Inputs:
    """`files` holds each file once, by its place, in the order of opening."""

    def __init__(self, finder: Callable[[Reference], Found]) -> None:
        self._find = finder
        self._found: dict[Reference, Found] = {}
        self._numbers: dict[str, int] = {}
        self._digests: list[str] = []
        self._roots: list[tuple[int, bool]] = []
        self.files: list[Found] = []
        self.links: dict[Link, int] = {}

    def open(self, reference: Reference) -> Source:
        """Opens a book, variant or companion that the caller names."""
        number = self._number(reference)
        self._roots.append((number, reference.companion))
        return self.files[number].source

    def open_from(self, name: str, user: Source) -> Source:
        """Opens a file that `user` names."""
        return self.files[self._follow((self._numbers[user.place], name))].source

    def follow(self, links: Sequence[Link]) -> bool:
        """Repeats the links of an earlier load. False if one starts from a file that is not open."""
        for link in links:
            if link[0] >= len(self.files):
                return False
            self._follow(link)
        return True

    def key(self) -> str:
        """Holds all that resolving can learn from the files opened so far, except how they are named."""
        sources = [found.source for found in self.files]
        self._digests += (digest(source) for source in sources[len(self._digests) :])
        names = [source.name for source in sources]
        # Warnings skip the standard library, and those of files with equal names are sorted together.
        traits = [(each.imported, each.name.startswith("std/"), names.index(each.name)) for each in sources]
        return repr((self._roots, self.links, self._digests, traits))

    def _follow(self, link: Link) -> int:
        user, name = link
        number = self.links[link] = self._number(self.files[user].beside(name))
        return number

    def _number(self, reference: Reference) -> int:
        if reference not in self._found:
            self._found[reference] = self._find(reference)
        found = self._found[reference]
        if found.source.place not in self._numbers:
            self._numbers[found.source.place] = len(self.files)
            self.files.append(found)
        return self._numbers[found.source.place]


def digest(source: Source) -> str:
    return hashlib.sha256(source.text.encode(errors="surrogatepass")).hexdigest()
