"""Decides which Orbat entries the data becomes, where each entry is declared, and what it offers.

BattleScribe tells picks apart by the links that lead to them, and Orbat by their entry. So a link that says
more than an offer can becomes an entry of its own, and what such entries have in common becomes their kind.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from attrs import define, field

from orbat.base import limits
from orbat.base.text import fold
from orbat.formats.text import UnreadableError
from orbat.model.symbols import Sort

from .conversion_log import ConversionLog
from .plan_modules import ModulePlan, OutputModule
from .plan_sized_units import SizedUnits
from .read_nodes import GROUP, LINKS, DataFile, DataNode, GameData, Nodes, children_of, has_minimum, modifies

# Real data has about one place for each entry and link, but links to links can multiply without end.
_MAX_PLACES_PER_NODE = 20
_MAX_ENTRIES = 150_000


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

    @cached_property
    def is_force(self) -> bool:
        return self.source.node.tag == "forceEntry"

    @property
    def is_root(self) -> bool:
        """Whether it is taken directly by a force."""
        return not self.is_force and bool(self.holders and self.holders[0].root_in)

    @cached_property
    def category_links(self) -> list[DataNode]:
        """The links that put the entry in a category. A force has none: its links are its slots."""
        return [] if self.is_force else children_of((*self.groups, *self.nodes), "categoryLink")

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


class EntryLayout:
    """Walks the data from its root entries. Two parameters are handed down through nested groups.

    `enclosing` are the groups that affect their entries, which therefore cannot be shared with other places.
    `can_hide` is whether one of the groups can be hidden.
    """

    def __init__(self, game: GameData, modules: ModulePlan, log: ConversionLog) -> None:
        self._modules, self._log = modules, log
        sized = SizedUnits(game)
        self.sized_units = sized.models
        self.sources: dict[DataNode, SourceEntry] = {}
        self.shared_bodies: dict[DataNode, PlannedBody] = {}
        self.entries: list[PlannedEntry] = []
        self.bodies: list[PlannedBody] = []

        absorbed = set(sized.models.values())
        nodes = [node for node in (*game.nodes, *sized.option_groups) if node not in absorbed]
        self._routes = {node: game.route(node) for node in nodes if node.is_option}
        self._uses = Counter(route[0] for node, route in self._routes.items() if route and not node.shared)
        self._queried_ids = {id for node in nodes for id in (node.get("childId"), node.get("scope")) if id}
        self._queried_ids |= {id for node in nodes if node.get("affects") for id in node.affects}
        self._cost_types = {node.id for node in game.all("costType")}
        self._places_left = _MAX_PLACES_PER_NODE * len(nodes)
        self._trail: list[DataNode] = []
        self._visited: set[DataNode] = set()
        self._has_minimum_inside = cache(self._find_minimum_inside)
        # Who has each name at the top of a file. Root entries come first, and claim theirs as None.
        self._claims = defaultdict[str, list[tuple[DataNode | None, OutputModule]]](list)
        for file in game.files:
            module = modules.playable.get(file, modules.roots[file])
            for route in filter(None, map(self._routes.get, self._options(file.root))):
                self._claims[fold(route[0].name)].append((None, module))

        self.roots = [body for file in game.files for body in self._root_bodies(file)]
        # What nothing links to is written all the same, so that a house rule can offer it.
        targets = [node for node in self._routes if node.tag not in LINKS]
        for node in sorted(targets, key=lambda each: bool(self._uses[each] and each.shared)):
            if node not in self._visited and node.tag == GROUP:
                self._shared_body(node)
            elif node not in self._visited:
                self._add_entry((node,), modules.shared[node.file], ())

    def _root_bodies(self, file: DataFile) -> list[PlannedBody]:
        """The file's forces and its root entries, in one body for each module that they are written in."""
        bodies: dict[tuple[OutputModule, bool], PlannedBody] = {}
        for child in self._options(file.root):
            is_force = child.tag.startswith("force")
            module = self._modules.shared[file] if is_force else self._modules.roots[file]
            if child.get("import") == "false" and not is_force:
                if not file.is_playable:
                    self._log.broken(child, "its import is turned off, so no army can take it")
                    continue
                module = self._modules.playable[file]
            if (module, is_force) not in bodies:
                bodies[module, is_force] = self._add_body(PlannedBody(file.root, module, is_army=is_force))
            body = bodies[module, is_force]
            self._place(body, body.top, child, (), False)
        return list(bodies.values())

    def _options(self, node: DataNode) -> list[DataNode]:
        """The entries, groups and links that the node offers."""
        return [child for child in node.children if child in self._routes and not child.shared]

    def _add_body(self, body: PlannedBody) -> PlannedBody:
        self.bodies.append(body)
        return body

    def _source(self, node: DataNode) -> SourceEntry:
        if node not in self.sources:
            body = self._add_body(PlannedBody(node))
            self._fill(body, body.top, node, (), False)
            self.sources[node] = SourceEntry(node, body, self._modules.shared[node.file])
        return self.sources[node]

    def _shared_body(self, group: DataNode) -> PlannedBody:
        if group not in self.shared_bodies:
            body = self._add_body(PlannedBody(group, shared_in=self._modules.shared[group.file]))
            self._fill(body, body.top, group, (group,) if self._affects_entries(group) else (), False)
            self.shared_bodies[group] = body
        return self.shared_bodies[group]

    def _fill(
        self, body: PlannedBody, group: PlacedGroup, node: DataNode, enclosing: Nodes, can_hide: bool
    ) -> None:
        """Places all of the node's options in the group."""
        if node in self._trail:
            chain = " → ".join(each.name for each in (*self._trail[self._trail.index(node) :], node))
            raise UnreadableError(f"{node.file.file_name} has a cycle of links: {chain}.")
        if len(self._trail) >= limits.NESTING - 4:
            raise UnreadableError(
                f"The links in {node.file.file_name} go past the limit of {limits.NESTING} deep."
            )
        self._trail.append(node)
        self._visited.add(node)
        for child in self._options(node):
            self._place(body, group, child, enclosing, can_hide)
        self._trail.pop()

    def _place(
        self, body: PlannedBody, group: PlacedGroup, option: DataNode, enclosing: Nodes, can_hide: bool
    ) -> None:
        self._places_left -= 1
        if self._places_left < 0 or len(self.entries) > _MAX_ENTRIES:
            raise UnreadableError(
                f"The links in {option.file.file_name} multiply into more entries than can be written."
            )
        if not (route := self._routes[option]):
            self._log.broken(option, "a link to an entry that does not exist")
            group.dangling_links.append(option)
        elif route[0].tag == GROUP:
            group.groups.append(self._place_group(body, route, enclosing, can_hide))
        else:
            source = self._source(route[0])
            can_share = not (enclosing or body.root_in or body.shared_in or source.node in body.offered)
            if can_share and self._is_plain_link(route) and self._claim_name(source):
                entry = source.shared_entry or self._add_entry(route[:1], source.module, ())
                source.shared_entry = entry
            else:
                entry = self._add_entry(route, body.root_in or body, enclosing)
            group.members.append(PlacedEntry(entry, route))
            entry.holders.append(body)
            body.offered.add(source.node)

    def _place_group(self, body: PlannedBody, route: Nodes, enclosing: Nodes, can_hide: bool) -> PlacedGroup:
        group, (node, *links) = PlacedGroup(route), route
        enclosing = (*enclosing, *filter(self._affects_entries, links))
        can_hide = can_hide or any(map(_can_hide, links))
        is_copied = enclosing or body.root_in or self._uses[node] < 2
        # Hiding lifts the minimums inside a group, which a body that other places share cannot do.
        if not (is_copied or (can_hide and self._has_minimum_inside(node))):
            shared = self._shared_body(node)
            reached = {shared, *shared.shared_bodies}
            # A holder that reaches one group twice must count each by itself, so the second is a copy.
            if body.shared_bodies.isdisjoint(reached):
                group.shared_body = shared
                shared.linked_from.append((body, group, can_hide))
                body.shared_bodies |= reached
        enclosing = (*enclosing, *filter(self._affects_entries, [node]))
        can_hide = can_hide or _can_hide(node)
        for each in links if group.shared_body else route:
            self._fill(body, group, each, enclosing, can_hide)
        return group

    def _add_entry(self, route: Nodes, home: PlannedBody | OutputModule, groups: Nodes) -> PlannedEntry:
        source, link_body = self._source(route[0]), None
        if any(map(self._options, route[1:])):
            offered, shared_bodies = set(source.body.offered), set(source.body.shared_bodies)
            link_body = self._add_body(PlannedBody(route[-1], offered=offered, shared_bodies=shared_bodies))
            for link in route[1:]:
                self._fill(link_body, link_body.top, link, (), False)
        entry = PlannedEntry(source, route, home, groups, 1 << len(self.entries), link_body)
        self.entries.append(entry)
        source.entries.append(entry)
        for body in entry.bodies:
            body.owners.append(entry)
        if isinstance(home, PlannedBody):
            home.declared.append(entry)
        return entry

    def _claim_name(self, source: SourceEntry) -> bool:
        """Whether the entry can have its name at the top of a file. If not, each holder declares its own."""
        claims = self._claims[fold(source.node.name)]
        if any(node is not source.node and module in source.module.loaded_with for node, module in claims):
            return False
        if (source.node, source.module) not in claims:
            claims.append((source.node, source.module))
        return True

    def _is_plain_link(self, route: Nodes) -> bool:
        """Whether an offer can express all that the link says: bounds, a price, and when it is hidden."""
        node, link = route[0], route[-1]
        if len(route) != 2 or link.tag != "entryLink" or link.id in self._queried_ids:
            return False
        if link.get("step") or (link.flag("hidden") and _can_hide(node)):
            return False
        constraints = children_of(route, "constraint")
        beyond_offer = [each for each in constraints if not each.fits_offer()]
        if not all(each.parent is node and each.flag("shared") for each in beyond_offer):
            return False
        fields = {each.id for each in constraints if each.fits_offer()} | self._cost_types
        for modifier in link.modifiers():
            # An offer can hide an entry, but it cannot show one that hides itself.
            field = modifier.get("field")
            hides = field == "hidden" and (modifier.get("value") == "true" or not _can_hide(node))
            if modifier.get("scope") or modifier.get("affects") or not (hides or field in fields):
                return False
        categories = {each.get("targetId") for each in node.all("categoryLink")}
        return all(
            each.tag in ("constraint", "cost", "modifier", "modifierGroup")
            or (each.tag == "categoryLink" and each.get("targetId") in categories and not each.children)
            for each in link.children
        )

    def _affects_entries(self, group: DataNode) -> bool:
        """Whether a group gives its entries a category or a price, or they are counted from outside it."""
        return (
            group.id in self._queried_ids
            or bool(group.all("categoryLink"))
            or not all(each.fits_offer(of_group=True) for each in group.all("constraint"))
            or modifies([group], "category", *self._cost_types)
        )

    def _find_minimum_inside(self, group: DataNode, depth: int = 0) -> bool:
        routes = [self._routes[child] for child in self._options(group)]
        if any(map(has_minimum, routes)):
            return True
        inner = [node for route in routes if route and route[0].tag == GROUP for node in route]
        return depth < limits.NESTING and any(self._has_minimum_inside(node, depth + 1) for node in inner)


def _can_hide(node: DataNode) -> bool:
    return node.flag("hidden") or modifies([node], "hidden")
