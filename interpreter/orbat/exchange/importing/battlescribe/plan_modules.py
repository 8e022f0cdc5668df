"""Which Orbat files a game comes to.

`use` takes in all of a file, while a catalogue may link to another without its root entries, and never
becomes the other's army. So a catalogue that others link to is written in up to three parts.
"""

from attrs import define, field

from orbat.exchange.importing.battlescribe.read_nodes import File, Game


@define(eq=False)
class Part:
    """`sees` is itself and all that it takes in. `company` can be loaded with it, and so shares its names."""

    file: File
    slug: str
    uses: list["Part"] = field(factory=list)
    sees: set["Part"] = field(factory=set)
    company: set["Part"] = field(factory=set)
    is_book: bool = False


class Parts:
    def __init__(self, game: Game, slugs: set[str]) -> None:
        self._slugs = slugs
        self.all: list[Part] = []
        self.shared: dict[File, Part] = {}
        self.roots: dict[File, Part] = {}
        self.fronts: dict[File, Part] = {}
        for file in game.files:
            self._split(file, game)
        self.system = self.shared[game.system]
        self.books = [part for part in self.all if part.is_book]
        for user in self.all:
            for part in user.sees:
                part.company |= user.sees

    def _split(self, file: File, game: Game) -> None:
        others = [each for each in game.files if each is not file and file in each.sees]
        importers = others if file is game.system else [each for each in others if file in each.imports]
        has_front = file.is_playable and bool(others)
        used = [self.shared[each] for each in file.sees[1:]]
        last = self.shared[file] = self._part(file, "shared" if has_front else "", used)
        if len(importers) < len(others):
            last = self._part(file, "units" if importers or not has_front else "", [last])
        self.roots[file] = last
        self._take_in(last, [self.roots[each] for each in file.imports[1:]])
        if has_front and importers:
            last = self._part(file, "", [last])
        if file.is_playable:
            self.fronts[file], last.is_book = last, True

    def _part(self, file: File, suffix: str, uses: list[Part]) -> Part:
        slug = file.slug
        while suffix and slug in self._slugs:
            slug += f"-{suffix}"
        self._slugs.add(slug)
        part = Part(file, slug)
        part.sees.add(part)
        self._take_in(part, uses)
        self.all.append(part)
        return part

    def _take_in(self, part: Part, others: list[Part]) -> None:
        for other in others:
            if other not in part.sees:
                part.uses.append(other)
                part.sees |= other.sees

    def seen_by_all(self, first: Part, users: set[Part]) -> Part:
        """Where to declare a name: in `first` if each user sees that, and otherwise in the game system."""
        return first if all(first in user.sees for user in users) else self.system
