"""Records which files one load reads, and makes a cache key from their content."""

import hashlib
from collections.abc import Sequence

from orbat.base.spans import Source
from orbat.workspace.lookup import Finder, FoundFile, Reference

# One file naming another, as `use` and `of` do: the first file's position in `Inputs.files`, and the name.
Link = tuple[int, str]


class Inputs:
    """`files` holds each file once, in the order in which they were opened."""

    def __init__(self, finder: Finder) -> None:
        self._find = finder
        self._found: dict[Reference, FoundFile] = {}
        self._numbers: dict[str, int] = {}
        self._digests: list[str] = []
        self._roots: list[tuple[int, bool]] = []
        self.files: list[FoundFile] = []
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
        """Opens the files that an earlier load did. Returns False if the links do not fit these files."""
        for link in links:
            if link[0] >= len(self.files):
                return False
            self._follow(link)
        return True

    def key(self) -> str:
        """Covers all that the resolver can learn from the open files, except their names and paths."""
        sources = [found.source for found in self.files]
        self._digests += (digest(source) for source in sources[len(self._digests) :])
        names = [source.name for source in sources]
        # Names matter in two ways: `std/` files get no warnings, and warnings are sorted by file name.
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
