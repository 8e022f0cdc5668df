"""Plans one game, and names its entries, kinds and currencies, and each set of entries that a rule means."""

import re
from collections import defaultdict
from functools import cache, cached_property
from typing import Any

from attrs import define

from orbat.base.text import fold
from orbat.formats.xml import number
from orbat.model.symbols import POINTS, Sort

from ..quoting import format_name
from .conversion_log import ConversionLog
from .plan_associations import AssociationPlan
from .plan_currencies import CurrencyPlan
from .plan_layout import EntryLayout, PlannedEntry, SourceEntry
from .plan_modules import ModulePlan, OutputModule
from .plan_names import NameRegistry, describe_entries, digest, source_name
from .plan_nesting import EntryNesting, set_of
from .plan_sized_units import EACH_MODEL
from .read_nodes import DataNode, GameData, children_of, modifiers_of
from .text_lines import QUOTED
from .text_simplify import ForceNames, Simplifier

# A set that needs more names than this gets a kind of its own.
_MAX_NAMES = 4
_SORTS: dict[str, Sort] = {"unit": "unit", "model": "model", "upgrade": "item"}
_WHOLE_ARITHMETIC = ("set", "increment", "decrement", "multiply", "floor", "ceil")
_MENTIONS_CATEGORIES = (
    "categoryEntry",
    "categoryLink",
    "modifier",
    "condition",
    "repeat",
    "constraint",
    "association",
)

# Names, as they are written, that together mean a set of entries.
Selector = tuple[str, ...]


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


class GamePlan:
    """All that is known of one game before any clause is converted, and the kinds that conversion adds."""

    def __init__(self, game: GameData, modules: ModulePlan, log: ConversionLog, *, simplifies: bool) -> None:
        self.game, self.modules, self.log = game, modules, log
        self.layout = layout = EntryLayout(game, modules, log)
        self.nesting, self.names = EntryNesting(layout.entries), NameRegistry()
        self.associations = AssociationPlan(game, self.nesting)
        self.currency_plan = CurrencyPlan(game, lambda name: self.names.name_currency(name, modules.system))
        self.currencies = self.currency_plan.by_id
        self.names.name_entries(layout, game)
        self.categories = self._plan_categories()
        self.any_force = format_name(self.names.name_kind("Any Force", modules.system))
        self._name_shared_kinds()

        self._by_type, self._by_name = defaultdict[str, int](int), defaultdict[str, int](int)
        self._by_sort = defaultdict[Sort, int](int)
        for entry in layout.entries:
            entry.sort = self._sort_of(entry)
            self._by_type["force" if entry.is_force else entry.source.node.entry_type] |= entry.bit
            self._by_sort[entry.sort] |= entry.bit
            self._by_name[fold(entry.name)] |= entry.bit
            self._record_categories(entry)
        self.units = self._by_sort["unit"]

        # By id, the sized units whose models it counts. And the options that each of those models takes.
        self.sized_units_by_id, self.options_of_each_model = defaultdict[str, int](int), 0
        for unit, model in layout.sized_units.items():
            types = ("model", "model-or-unit") if model.entry_type == "model" else (model.entry_type,)
            for id in (model.id, *types, "any"):
                self.sized_units_by_id[id] |= self.nesting.by_node[unit]
            groups = layout.sources[unit].body.top.groups
            options = next(each for each in groups if each.nodes[0].get(EACH_MODEL)).all_members()
            self.options_of_each_model |= set_of(each.entry for each in options if not each.is_shared)

        # These are declared only once a clause needs them.
        self.added_kinds = defaultdict[OutputModule, list[str]](list)
        self.force_kinds: dict[OutputModule, str] = {}
        self.subforce_filter = ""
        self._kind_by_set: dict[tuple[int, OutputModule], str] = {}
        # Many entries link to the same conditions, and most of those mean the same for many of them.
        self.converted_queries: dict[object, Any] = {}
        self.selector = cache(self._selector)
        self.primary_categories = cache(self._primary_categories)
        self.simplifier = Simplifier(self._force_names(), is_on=simplifies)
        # The sources whose kind says `is one unit`, and the further kinds that say so for several sources.
        self.one_unit_sources: set[SourceEntry] = set()
        self.one_unit_kinds = defaultdict[OutputModule, list[str]](list)
        self._plan_copies()

    def _force_names(self) -> ForceNames:
        nesting, inside = self.nesting, dict[str, tuple[str, ...]]()
        forces = list(nesting.each(nesting.forces))
        for force in forces:
            below = nesting.below(self._by_name[fold(force.name)] & nesting.forces) & nesting.forces
            inside[format_name(force.name)] = tuple(format_name(each.name) for each in nesting.each(below))
        if len(inside) > len(set(map(fold, inside))):
            # Two spellings of one name would be taken for two forces.
            return ForceNames()
        return ForceNames(inside, all(each.module is self.modules.system for each in forces))

    def _plan_copies(self) -> None:
        """A unit is one unit however many links lead to it, and so are a catalogue's units of one name."""
        namesakes = defaultdict[object, list[SourceEntry]](list)
        for source in self.layout.sources.values():
            if units := [each for each in source.entries if each.sort == "unit"]:
                is_root = any(each.is_root for each in units)
                namesakes[(source.module, fold(source_name(units[0]))) if is_root else source].append(source)
        for first, *others in namesakes.values():
            if others:
                name = self.names.name_kind(f"Any {source_name(first.entries[0])}", first.module, "unit")
                self.one_unit_kinds[first.module].append(format_name(name))
                for entry in (entry for source in (first, *others) for entry in source.entries):
                    entry.added_kinds.append(format_name(name))
            else:
                self.one_unit_sources.add(first)

    def name_of_copies(self, source: SourceEntry) -> str:
        """The name that selects the same picks as `copies of this` does for the source's entries, if any."""
        name = source.kind or source.entries[0].name
        return format_name(name) if source in self.one_unit_sources else ""

    @cached_property
    def has_whole_points(self) -> bool:
        """Whether everything in the game costs a whole number of points, whatever modifies its cost."""
        ids = {id for id, currency in self.currencies.items() if currency == POINTS}
        costs = [node for node in self.game.all("cost") if node.get("typeId") in ids]
        modifiers = [node for node in self.game.all("modifier") if node.get("field") in ids]
        values = [each.get("value", "0") for each in (*costs, *modifiers)]
        values += [guard.get("repeats", "1") for each in modifiers for guard in each.guards()]
        keeps_whole = all(each.get("type") in _WHOLE_ARITHMETIC for each in modifiers)
        return keeps_whole and all(isinstance(number(value), int) for value in set(values))

    def _plan_categories(self) -> dict[str, PlannedCategory]:
        """By id. Each is declared once, in a module that all of its users can see."""
        declared, users = dict[str, DataNode](), defaultdict[str, set[OutputModule]](set)
        for node in (each for each in self.game.all("categoryEntry") if each.id):
            declared.setdefault(node.id, node)
        for node in (each for each in self.game.nodes if each.tag in _MENTIONS_CATEGORIES):
            words = (node.id, *map(node.get, ("targetId", "childId", "scope", "value")), *node.affects)
            for id in declared.keys() & words:
                # A modifier of other entries is written in their modules, which can be any.
                is_anywhere = any(each.tag == "modifier" and each.is_cross_entry for each in node.upwards())
                users[str(id)].add(self.modules.system if is_anywhere else self.modules.shared[node.file])
        categories = {}
        for id, node in declared.items():
            module = self.modules.visible_to_all(self.modules.shared[node.file], users[id])
            categories[id] = PlannedCategory(module, self.names.name_kind(node.name, module, "category"))
        return categories

    def _record_categories(self, entry: PlannedEntry) -> None:
        for link in entry.category_links:
            if category := self.categories.get(link.get("targetId", "")):
                category.always |= entry.bit
                category.maybe |= entry.bit
                category.takes_points |= entry.is_root and link.flag("primary")
        for node in (*entry.groups, *entry.nodes):
            for modifier in node.own_modifiers("category"):
                if category := self.categories.get(modifier.get("value", "")):
                    category.record_modifier(modifier, entry.bit, entry.is_root)

    def _sort_of(self, entry: PlannedEntry) -> Sort:
        """A root entry that costs something or holds models is a unit to a player, whatever its type."""
        sort = "force" if entry.is_force else _SORTS.get(entry.source.node.get("type", ""), "item")
        if entry.is_root and sort == "item":
            with_children = self.nesting.each(entry.bit | self.nesting.children(entry.bit))
            has_models = any(each.source.node.get("type") in ("model", "unit") for each in with_children)
            has_cost = any(cost.get("value", "0").strip("0.") for cost in children_of(entry.nodes, "cost"))
            return "unit" if has_models or has_cost else sort
        return "unit" if entry.is_root else sort

    def _name_shared_kinds(self) -> None:
        for source in self.layout.sources.values():
            if len(source.entries) > 1:
                wanted = f"Any {source_name(source.entries[0])}"
                source.kind = self.names.name_kind(wanted, source.module, *_qualifiers(source.node))
        for body in self.layout.shared_bodies.values():
            body.kind = self.names.name_kind(body.node.name, body.module, "group", *_qualifiers(body.node))

    def is_shadowed(self, entry: PlannedEntry, alias: str) -> bool:
        """Whether the alias is useless, being another entry's name in every place that offers this one."""
        namesakes = self.nesting.each(self._by_name[fold(alias)] & ~entry.bit)
        return bool(entry.holders) and any(set(entry.holders) <= set(each.holders) for each in namesakes)

    def matching(self, id: str) -> int:
        """The entries that a `childId` or a scope can mean."""
        if category := self.categories.get(id):
            return category.maybe
        if id == "any":
            return self.nesting.selections
        if id == "model-or-unit":
            return self._by_type["model"] | self._by_type["unit"]
        return self.nesting.by_id.get(id) or self._by_type.get(id, 0)

    def _primary_categories(self, roots: int) -> list[PlannedCategory]:
        """All that a link or a modifier can make the primary category of one of these root entries."""
        ids: list[str] = []
        for entry in self.nesting.each(roots):
            ids += (link.get("targetId", "") for link in entry.category_links if link.flag("primary"))
            setting = (each for each in modifiers_of(entry.nodes) if each.get("type") == "set-primary")
            ids += (each.get("value", "") for each in setting)
        return [self.categories[id] for id in dict.fromkeys(ids) if id in self.categories]

    def selector_for_id(self, id: str, among: int, module: OutputModule) -> Selector:
        if category := self.categories.get(id):
            return (format_name(category.name),)
        node = self.game.find(id, module.file) or self.game.by_id.get(id)
        return self.selector(self.matching(id), among, module, node or f"{id.capitalize()} entry")

    def _selector(self, entries: int, among: int, module: OutputModule, title: DataNode | str) -> Selector:
        """The fewest names that tell the entries from the others `among` which they are looked for.

        If existing names cannot do that, it adds a kind that is named after `title`.
        """
        wanted, others, sorts = entries & among, among & ~entries, list[str]()
        if isinstance(title, str):
            for sort, of_sort in self._by_sort.items():
                if wanted & of_sort and not others & of_sort:
                    sorts.append(f"any {sort}")
                    wanted, entries = wanted & ~of_sort, entries & ~of_sort
        names = self._entry_names(wanted, others, module)
        if names is not None and len(names) < 2:
            return (*sorts, *names)
        kinds: list[str] = []
        while wanted and len(kinds) < _MAX_NAMES:
            kind, covered = self._widest_name(self.nesting.first(wanted), others, module)
            if not covered:
                break
            kinds.append(kind)
            wanted &= ~covered
        if not wanted and (names is None or len(kinds) < len(names)):
            return (*sorts, *kinds)
        if names is not None:
            return (*sorts, *names)
        members = entries if isinstance(title, DataNode) else entries & among
        return (*sorts, self._add_kind(members, module, title))

    def _entry_names(self, wanted: int, others: int, module: OutputModule) -> Selector | None:
        """The entries' own names. None if they are too many or not visible, or mean one of the others too."""
        visible, names = self.nesting.visible(module), list[str]()
        if wanted & ~visible:
            return None
        while wanted:
            name = self.nesting.first(wanted).name
            namesakes = self._by_name[fold(name)] & visible
            if namesakes & others or len(names) == _MAX_NAMES:
                return None
            names.append(format_name(name))
            wanted &= ~namesakes
        return tuple(names)

    def _widest_name(self, entry: PlannedEntry, others: int, module: OutputModule) -> tuple[str, int]:
        """The widest name for the entry that means none of the others, and all the entries that it means."""
        home, source = entry.home, entry.source
        kinds = [(source.kind, source.module, source.entries)]
        if not isinstance(home, OutputModule) and home.shared_in:
            kinds.insert(0, (home.kind, home.module, home.declared))
        for kind, declared_in, members in kinds:
            if kind and declared_in in module.visible and not (covered := set_of(members)) & others:
                return format_name(kind), covered
        if names := self._entry_names(entry.bit, others, module):
            return names[0], self._by_name[fold(entry.name)] & self.nesting.visible(module)
        return "", 0

    def _add_kind(self, entries: int, user: OutputModule, title: DataNode | str) -> str:
        members = list(self.nesting.each(entries))
        preferred = members[0].module if members[0].module in user.visible else user
        module = self.modules.visible_to_all(preferred, {each.module for each in members})
        if (entries, module) not in self._kind_by_set:
            kind = self._kind_by_set[entries, module] = format_name(
                self._name_set(members, module, user, title)
            )
            self.added_kinds[module].append(kind)
            for entry in members:
                entry.added_kinds.append(kind)
        return self._kind_by_set[entries, module]

    def _name_set(
        self, members: list[PlannedEntry], module: OutputModule, user: OutputModule, title: DataNode | str
    ) -> str:
        described, last_resort = describe_entries(members), digest(*sorted(it.nodes[-1].id for it in members))
        if isinstance(title, str):
            books = [] if user is self.modules.system else [user.file.title]
            return self.names.name_kind(title, module, *books, described, last_resort)
        wanted = title.name or source_name(members[0])
        if any(title in each.nodes for each in members) and len(set(map(source_name, members))) > 1:
            # Catalogues that began as copies of each other give one id to quite different entries.
            wanted = f"Same id as {wanted}"
        holders = [each.name for each in title.upwards() if each.name and each is not title]
        return self.names.name_kind(wanted, module, *holders, described, last_resort)

    def drop_unused_kinds(self, statements: set[str]) -> None:
        """A kind that was added for a query is needless if the query was then simplified away."""
        text = "\n".join(statements)
        in_quotes = set(re.findall(QUOTED, text))
        for (entries, module), kind in self._kind_by_set.items():
            if kind not in (in_quotes if kind.startswith('"') else text):
                self.added_kinds[module].remove(kind)
                for entry in self.nesting.each(entries):
                    entry.added_kinds.remove(kind)

    def force_kind(self, rulebook: OutputModule) -> str:
        """The kind that a rulebook gives its forces, so that a shared entry can ask whose army it is in."""
        if rulebook not in self.force_kinds:
            kind = format_name(self.names.name_kind(f"{rulebook.file.title} Force", self.modules.system))
            self.force_kinds[rulebook] = kind
            self.simplifier.forces.of_rulebooks.add(kind)
            self.added_kinds[self.modules.system].append(kind)
        return self.force_kinds[rulebook]

    @cached_property
    def category_of_forces(self) -> PlannedCategory:
        """Takes the points that a force itself costs."""
        name = self.names.name_kind("Forces", self.modules.system)
        # No id of the data begins with a space.
        self.categories[" forces"] = PlannedCategory(self.modules.system, name, takes_points=True)
        return self.categories[" forces"]

    def in_this_force(self, picks: str) -> str:
        """Calls a `define` that selects the nearest force's picks, less those of the forces inside it."""
        if not self.subforce_filter:
            self.subforce_filter = format_name(self.names.name_kind("In This Force", self.modules.system))
        return f"{self.subforce_filter}({picks})"


def _qualifiers(node: DataNode) -> list[str]:
    """What tells a node from its namesakes: the entries around it, its file, and at last its id."""
    return [*(each.name for each in node.upwards() if each is not node), digest(node.id)]
