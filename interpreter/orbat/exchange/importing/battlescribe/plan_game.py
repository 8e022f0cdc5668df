"""Plans one game, and names its entries, kinds and currencies, and each set of entries that a rule means."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import count

from attrs import define

from orbat.base.text import fold
from orbat.formats.text import tidy
from orbat.model.symbols import Sort

from ..quoting import format_name
from .conversion_log import ConversionLog
from .plan_currencies import CurrencyPlan
from .plan_layout import EntryLayout, PlannedBody, PlannedEntry
from .plan_modules import ModulePlan, OutputModule
from .plan_nesting import EntryNesting, set_of
from .plan_sized_units import EACH_MODEL
from .read_nodes import DataNode, GameData, children_of, modifiers_of

# A set that needs more names than this gets a kind of its own.
_MAX_NAMES = 4
_SORTS: dict[str, Sort] = {"unit": "unit", "model": "model", "upgrade": "item"}
_MENTIONS_CATEGORIES = ("categoryLink", "modifier", "condition", "repeat", "constraint", "association")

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

    def __init__(self, game: GameData, modules: ModulePlan, log: ConversionLog) -> None:
        self.game, self.modules, self.log = game, modules, log
        self.layout = layout = EntryLayout(game, modules, log)
        self.nesting, self.names = EntryNesting(layout.entries), NameRegistry()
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
        self.selector = cache(self._selector)
        self.primary_categories = cache(self._primary_categories)

    def _plan_categories(self) -> dict[str, PlannedCategory]:
        """By id. Each is declared once, in a module that all of its users can see."""
        declared, users = dict[str, DataNode](), defaultdict[str, set[OutputModule]](set)
        for node in self.game.nodes:
            if node.tag == "categoryEntry" and node.id:
                declared.setdefault(node.id, node)
            elif node.tag not in _MENTIONS_CATEGORIES:
                continue
            # A modifier of other entries is written in their modules, which can be any.
            is_anywhere = any(each.tag == "modifier" and each.is_cross_entry for each in node.upwards())
            mentioned = (node.id, *map(node.get, ("targetId", "childId", "scope", "value")), *node.affects)
            for id in filter(None, mentioned):
                users[id].add(self.modules.system if is_anywhere else self.modules.shared[node.file])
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
                source.kind = self.names.name_kind(f"Any {source_name(source.entries[0])}", source.module)
        for body in self.layout.shared_bodies.values():
            body.kind = self.names.name_kind(body.node.name, body.module, "group")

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
            if isinstance(title, DataNode):
                holder = next((each.name for each in title.upwards() if each.name and each is not title), "")
                name = self.names.name_kind(title.name or source_name(members[0]), module, holder)
            else:
                name = self.names.name_kind(title, module)
            kind = self._kind_by_set[entries, module] = format_name(name)
            self.added_kinds[module].append(kind)
            for entry in members:
                entry.added_kinds.append(kind)
        return self._kind_by_set[entries, module]

    def force_kind(self, rulebook: OutputModule) -> str:
        """The kind that a rulebook gives its forces, so that a shared entry can ask whose army it is in."""
        if rulebook not in self.force_kinds:
            kind = format_name(self.names.name_kind(f"{rulebook.file.title} Force", self.modules.system))
            self.force_kinds[rulebook] = kind
            self.added_kinds[self.modules.system].append(kind)
        return self.force_kinds[rulebook]

    @cached_property
    def category_of_forces(self) -> PlannedCategory:
        """Takes the points that a force itself costs."""
        name = self.names.name_kind("Forces", self.modules.system)
        # No id of the data begins with a space.
        self.categories[" forces"] = PlannedCategory(self.modules.system, name, takes_points=True)
        return self.categories[" forces"]

    def without_subforces(self, picks: str, force: str) -> str:
        """Calls a `define` that selects a force's picks, less those of the forces inside it."""
        if not self.subforce_filter:
            self.subforce_filter = format_name(self.names.name_kind("Only", self.modules.system))
        return f"{self.subforce_filter}({picks}, {force})"


class NameRegistry:
    """Gives out unique names, as close as possible to those in the data.

    Entries in different blocks may have the same name, but a kind's name must differ from all others.
    """

    def __init__(self) -> None:
        # By folded name: the modules that declare it at the top of the file, and those that do at any depth.
        self._at_top = defaultdict[str, set[OutputModule]](set)
        self._anywhere = defaultdict[str, set[OutputModule]](set)
        self._currencies: set[str] = set()

    def name_currency(self, wanted: str, module: OutputModule) -> str:
        name = self.name_kind(wanted, module, "cost")
        self._currencies.add(fold(name))
        return name

    def name_kind(self, wanted: str, module: OutputModule, *qualifiers: str) -> str:
        return self._take_at_top(_candidates(wanted, qualifiers), module, self._anywhere)

    def name_entries(self, layout: EntryLayout, game: GameData) -> None:
        """Forces and root entries choose first, since players look for those. Then come shared entries."""
        at_top = [entry for entry in layout.entries if isinstance(entry.home, OutputModule)]
        for entry in sorted(at_top, key=lambda each: (not each.is_force, not each.is_root, not each.holders)):
            links = [link for link in children_of(entry.nodes, "categoryLink") if link.flag("primary")]
            primary = filter(None, (game.by_id.get(link.get("targetId", "")) for link in links[-1:]))
            qualifiers = [*(each.name for each in primary), entry.module.file.title]
            candidates = _candidates(source_name(entry), qualifiers)
            entry.name = self._take_at_top(candidates, entry.module, self._at_top)
        # What a link adds goes into the same block as what its target has, so the target chooses first.
        for body in sorted(layout.bodies, key=lambda it: bool(it.owners and it.owners[0].link_body is it)):
            if body.declared:
                self._name_nested(body)

    def _take_at_top(
        self, candidates: Iterator[str], module: OutputModule, taken: dict[str, set[OutputModule]]
    ) -> str:
        name = next(each for each in candidates if module.loaded_with.isdisjoint(taken[fold(each)]))
        self._anywhere[fold(name)].add(module)
        self._at_top[fold(name)].add(module)
        return name

    def _name_nested(self, body: PlannedBody) -> None:
        siblings = [each for owner in body.owners[:1] for each in owner.bodies if each is not body]
        taken = self._currencies | {fold(name) for each in (body, *siblings) for name in _shared_names(each)}
        taken |= {fold(entry.name) for each in siblings for entry in each.declared}
        for group in body.top.all_groups():
            for entry in (member.entry for member in group.members if not member.is_shared):
                candidates = _candidates(source_name(entry), [each.name for each in group.nodes[:1]])
                entry.name = next(each for each in candidates if fold(each) not in taken)
                self._anywhere[fold(entry.name)].add(body.module)
                taken.add(fold(entry.name))


def source_name(entry: PlannedEntry) -> str:
    """The entry's name in the data, where a link shows the name of its target."""
    return _usable(next((node.name for node in entry.nodes if node.name), ""))


def _usable(name: str) -> str:
    return tidy(name) if fold(name) else "Unnamed"


def _candidates(wanted: str, qualifiers: Iterable[str]) -> Iterator[str]:
    """`Lance`, then `Lance (Knights)` for each qualifier, then `Lance (2)`, `Lance (3)` and so on."""
    yield (wanted := _usable(wanted))
    yield from (f"{wanted} ({tidy(each)})" for each in qualifiers if fold(each) not in ("", fold(wanted)))
    yield from (f"{wanted} ({number})" for number in count(2))


def _shared_names(body: PlannedBody) -> Iterator[str]:
    """The shared entries that this block and those inside it offer. A name declared here would hide them."""
    yield from (member.entry.name for member in body.top.all_members() if member.is_shared)
    for inner in (inner for entry in body.declared for inner in entry.bodies if len(inner.owners) == 1):
        yield from _shared_names(inner)


def printed_names(entry: PlannedEntry) -> list[str]:
    """The names that the apps may print for an entry: as it is, as modifiers leave it, and its aliases.

    Conditional modifiers are tried one at a time, since their combinations can be very many.
    """
    modifiers = [each for node in entry.nodes for each in node.own_modifiers("name")]
    modifiers.sort(key=DataNode.rank)
    # The roster reader ignores a bracket after a name, and some games add one to every unit.
    optional = [each for each in modifiers if each.guards() and not _adds_bracket(each)]
    names = [source_name(entry)]
    for tried in (None, *optional):
        text = names[0]
        for modifier in (each for each in modifiers if each is tried or not each.guards()):
            text = _modified_name(text, modifier)
        names.append(tidy(text))
    return names + [tidy(alias.text) for alias in children_of(entry.nodes, "alias")]


def _adds_bracket(modifier: DataNode) -> bool:
    text = modifier.get("value", "").strip()
    return modifier.get("type") == "append" and text.startswith("(") and text.endswith(")")


def _modified_name(text: str, modifier: DataNode) -> str:
    value, separator = modifier.get("value", ""), modifier.get("join", " ")
    match modifier.get("type"):
        case "set":
            return value
        case "append":
            return text + separator + value
        case "prepend":
            return value + separator + text
        case "replace" if old := modifier.get("arg"):
            return text.replace(old, value)
    return text
