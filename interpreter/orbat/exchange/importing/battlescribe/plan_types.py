"""What the planning stage produces: the Orbat files and entries to write, and where each entry is offered."""

from collections.abc import Iterator
from functools import cached_property

from attrs import define, field

from orbat.model.symbols import Sort

from .read_nodes import DataFile, DataNode, GameData, Nodes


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
    """Decides which Orbat files a game becomes.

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


@define(eq=False, slots=False)
class SourceEntry:
    """One entry of the data. If it becomes several Orbat `entries`, what they share is their `kind`."""

    node: DataNode
    body: "PlannedBody"
    module: OutputModule
    entries: list["PlannedEntry"] = field(factory=list)
    # The one entry, at the top of a file, for all the links that say no more than an offer can.
    shared_entry: "PlannedEntry | None" = None
    kind: str = ""


@define(eq=False, slots=False)
class PlannedEntry:
    """One Orbat entry. It is declared in its `home`, and offered by its `holders`."""

    source: SourceEntry
    # The source's node, and then the links that lead to it.
    nodes: Nodes
    home: "PlannedBody | OutputModule"
    # The groups around it that give it a category or a price, or whose entries are counted from outside.
    groups: Nodes
    # A set of entries is an int, in which this bit stands for this entry.
    bit: int
    # The options that its links add to those of its source.
    link_body: "PlannedBody | None"
    holders: list["PlannedBody"] = field(factory=list)
    name: str = ""
    sort: Sort = "item"
    # Kinds that were made up so that a rule can name a set of entries.
    added_kinds: list[str] = field(factory=list)

    @property
    def bodies(self) -> tuple["PlannedBody", ...]:
        return (self.source.body, self.link_body) if self.link_body else (self.source.body,)

    @property
    def is_force(self) -> bool:
        return self.source.node.tag == "forceEntry"

    @property
    def is_root(self) -> bool:
        """Whether it is taken directly by a force."""
        return not self.is_force and bool(self.holders and self.holders[0].root_in)

    @cached_property
    def module(self) -> OutputModule:
        return self.home if isinstance(self.home, OutputModule) else self.home.module


@define(eq=False)
class PlacedEntry:
    """An entry in one place where it is offered. `nodes` are its source's node and the links to it here."""

    entry: PlannedEntry
    nodes: Nodes

    @property
    def is_shared(self) -> bool:
        return self.entry is self.entry.source.shared_entry


@define(eq=False)
class PlacedGroup:
    """A group in one place. If it has a `shared_body`, its `members` are only those that its links add."""

    nodes: Nodes
    members: list[PlacedEntry] = field(factory=list)
    groups: list["PlacedGroup"] = field(factory=list)
    shared_body: "PlannedBody | None" = None
    dangling_links: list[DataNode] = field(factory=list)

    def all_groups(self) -> Iterator["PlacedGroup"]:
        """This group and those nested in it."""
        yield self
        for group in self.groups:
            yield from group.all_groups()

    def all_members(self) -> Iterator[PlacedEntry]:
        """The members at any depth, except those in shared bodies."""
        return (member for group in self.all_groups() for member in group.members)


@define(eq=False, slots=False)
class PlannedBody:
    """The options under an entry or a link, the root entries of a catalogue, or a shared group's contents."""

    node: DataNode
    # Set for a catalogue's root entries, and for its forces, which the army takes.
    root_in: OutputModule | None = None
    is_army: bool = False
    # Set for a group that several places link to. It is written once, and its entries are of one `kind`.
    shared_in: OutputModule | None = None
    kind: str = ""
    # Each place that links to such a group, and whether something around the group can hide it there.
    linked_from: list[tuple["PlannedBody", PlacedGroup, bool]] = field(factory=list)
    top: PlacedGroup = field(factory=lambda: PlacedGroup(()))
    # The entries whose options these are, and the entries that are declared here.
    owners: list[PlannedEntry] = field(factory=list)
    declared: list[PlannedEntry] = field(factory=list)
    # The source entries and the shared groups that it offers so far.
    offered: set[DataNode] = field(factory=set)
    shared_bodies: set["PlannedBody"] = field(factory=set)

    @cached_property
    def module(self) -> OutputModule:
        """A body with one owner is written inside that entry, and one with several inside their kind."""
        if module := self.root_in or self.shared_in:
            return module
        return self.owners[0].module if len(self.owners) == 1 else self.owners[0].source.module


@define(eq=False)
class PlannedCategory:
    """It is an Orbat category if it `takes_points`, as the primary category of a unit, and else a kind."""

    module: OutputModule
    name: str
    takes_points: bool = False
    # The set of entries that are sure to be in it, and the set of all that can be.
    always: int = 0
    maybe: int = 0

    def record_modifier(self, modifier: DataNode, entries: int, has_root: bool) -> None:
        """Records that a modifier may put these entries into the category, or take them out."""
        if modifier.get("type") == "remove":
            self.always &= ~entries
        elif modifier.get("type") != "unset-primary":
            self.maybe |= entries
            self.takes_points |= has_root and modifier.get("type") == "set-primary"
