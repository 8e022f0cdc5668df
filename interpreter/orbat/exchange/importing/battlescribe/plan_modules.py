"""Decides which Orbat files a game becomes, and which of them can see each other."""

from attrs import define, field

from .read_nodes import DataFile, GameData


@define(eq=False)
class OutputModule:
    """One Orbat file, which holds all or part of the data `file`."""

    file: DataFile
    slug: str
    uses: list["OutputModule"] = field(factory=list)
    # This module and all that it uses, directly or not.
    visible: set["OutputModule"] = field(factory=set)
    # The modules that can be loaded together with this one. Its names must not clash with theirs.
    loaded_with: set["OutputModule"] = field(factory=set)
    is_rulebook: bool = False

    def use(self, others: list["OutputModule"]) -> None:
        for other in others:
            if other not in self.visible:
                self.uses.append(other)
                self.visible |= other.visible


class ModulePlan:
    """The files of one game.

    Orbat's `use` takes in a whole file, while a catalogue may link to another without importing its root
    entries. So a catalogue that others link to is split into up to three modules, each using the one before:
    its `shared` entries, its `roots`, and the `playable` rulebook. Otherwise all three are one module.
    """

    def __init__(self, game: GameData, taken_slugs: set[str]) -> None:
        self._taken_slugs = taken_slugs
        self.all: list[OutputModule] = []
        self.shared: dict[DataFile, OutputModule] = {}
        self.roots: dict[DataFile, OutputModule] = {}
        self.playable: dict[DataFile, OutputModule] = {}
        for file in game.files:
            self._split(file, game)
        self.system = self.shared[game.system]
        self.rulebooks = [module for module in self.all if module.is_rulebook]
        self.rulebook_ids = {module.file.root.id for module in self.rulebooks}
        for user in self.all:
            for module in user.visible:
                module.loaded_with |= user.visible

    def _split(self, file: DataFile, game: GameData) -> None:
        linkers = [each for each in game.files if each is not file and file in each.visible]
        importers = linkers if file is game.system else [each for each in linkers if file in each.imports]
        is_linked_book = file.is_playable and bool(linkers)
        used = [self.shared[each] for each in file.visible[1:]]
        last = self.shared[file] = self._add(file, "shared" if is_linked_book else "", used)
        if len(importers) < len(linkers):
            last = self._add(file, "units" if importers or not is_linked_book else "", [last])
        self.roots[file] = last
        last.use([self.roots[each] for each in file.imports[1:]])
        if is_linked_book and importers:
            last = self._add(file, "", [last])
        if file.is_playable:
            self.playable[file], last.is_rulebook = last, True

    def _add(self, file: DataFile, suffix: str, uses: list[OutputModule]) -> OutputModule:
        slug = file.slug
        while suffix and slug in self._taken_slugs:
            slug += f"-{suffix}"
        self._taken_slugs.add(slug)
        module = OutputModule(file, slug)
        module.visible.add(module)
        module.use(uses)
        self.all.append(module)
        return module

    def visible_to_all(self, preferred: OutputModule, users: set[OutputModule]) -> OutputModule:
        """Where to declare a name: in `preferred` if every user can see that, or else in the game system."""
        return preferred if all(preferred in user.visible for user in users) else self.system
