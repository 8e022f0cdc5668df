"""Finds words for a set of entries: their own names if those mean no others, or else a kind made for it."""

from collections import defaultdict
from functools import cache, cached_property

from orbat.base.text import fold
from orbat.exchange.importing.battlescribe.categories import Category, categories, primary_ids
from orbat.exchange.importing.battlescribe.conversion_log import Tally
from orbat.exchange.importing.battlescribe.plan_entries import Layout
from orbat.exchange.importing.battlescribe.plan_modules import Part, Parts
from orbat.exchange.importing.battlescribe.plan_names import Names, called
from orbat.exchange.importing.battlescribe.plan_nesting import Reach, bits
from orbat.exchange.importing.battlescribe.plan_sized_units import EACH_MODEL
from orbat.exchange.importing.battlescribe.plan_types import Entry
from orbat.exchange.importing.battlescribe.read_nodes import Game, Node
from orbat.exchange.importing.phrases import name, tidy
from orbat.model.symbols import MODELS, POINTS, UNITS

_MOST_NAMES = 4
_SORTS = {"unit": "unit", "model": "model", "upgrade": "item"}

Words = tuple[str, ...]


class Vocabulary:
    """All that is known of one game before any of it is written. `labels` are the kinds made on the way."""

    def __init__(self, game: Game, parts: Parts, tally: Tally) -> None:
        self.game, self.parts, self.tally = game, parts, tally
        self.layout = layout = Layout(game, parts, tally)
        self.reach, self.names = Reach(layout), Names()
        self.currencies = self._currencies()
        self.names.name_entries(layout, game)
        self.categories = categories(game, parts, layout, self.names)
        self.any_force = name(self.names.for_kind("Any Force", parts.system))
        self.labels = defaultdict[Part, list[str]](list)
        self.armies: dict[Part, str] = {}
        self.apart = ""
        self.types, self._sorts = defaultdict[str, int](int), defaultdict[str, int](int)
        self._called = defaultdict[str, int](int)
        for entry in layout.entries:
            entry.sort = self._sort(entry)
            self.types["force" if entry.is_force else entry.shape.node.entry_type] |= entry.bit
            self._sorts[entry.sort] |= entry.bit
            self._called[fold(entry.name)] |= entry.bit
        self.units = self._sorts["unit"]
        # The sized units whose own models an id counts, and the options that those models take.
        self.sized, self.per_model = defaultdict[str, int](int), 0
        for unit, model in layout.models.items():
            types = ("model", "model-or-unit") if model.entry_type == "model" else (model.entry_type,)
            for id in (model.id, *types, "any"):
                self.sized[id] |= self.reach.by_node[unit]
            group = next(
                each for each in layout.shapes[unit].body.top.groups if each.nodes[0].get(EACH_MODEL)
            )
            self.per_model |= bits(each.entry for each in group.all_members() if not each.is_common)
        self._name_kinds()
        self._labels: dict[tuple[int, Part], str] = {}
        self.words = cache(self._words)
        self.primary_categories = cache(self._primary_categories)

    def _currencies(self) -> dict[str, str]:
        """By id. Cost types of one name are one currency if they are in different files."""
        found: dict[str, str] = {}
        by_name: dict[str, tuple[str, Node]] = {}
        for node in (node for file in self.game.files for node in file.root.all("costType")):
            wanted = POINTS if fold(node.name) in ("pts", POINTS) else tidy(node.name)
            currency, first = by_name.get(fold(wanted), ("", None))
            if node.id not in found and (first is None or first.file in node.file.sees):
                wanted = wanted.capitalize() if wanted in (MODELS, UNITS) else wanted
                currency = self.names.for_currency(wanted, self.parts.system)
                by_name.setdefault(fold(wanted), (currency, node))
            found.setdefault(node.id, currency)
        return found

    def _sort(self, entry: Entry) -> str:
        """At the root, whatever costs something or holds models is what a player calls a unit."""
        sort = "force" if entry.is_force else _SORTS.get(entry.shape.node.get("type", ""), "item")
        if entry.is_root and sort == "item":
            below = self.reach.each(entry.bit | self.reach.children(entry.bit))
            is_troops = any(each.shape.node.get("type") in ("model", "unit") for each in below)
            costs = (cost.get("value", "0") for node in entry.nodes for cost in node.all("cost"))
            return "unit" if is_troops or any(cost.strip("0.") for cost in costs) else sort
        return "unit" if entry.is_root else sort

    def _name_kinds(self) -> None:
        for shape in self.layout.shapes.values():
            if len(shape.entries) > 1:
                shape.name = self.names.for_kind(f"Any {called(shape.entries[0])}", shape.part)
        for pool in self.layout.pools.values():
            pool.name = self.names.for_kind(pool.node.name, pool.part, "group")

    def is_outranked(self, entry: Entry, alias: str) -> bool:
        """Whether the alias is another entry's name wherever this one stands, and so is of no use."""
        namesakes = self.reach.each(self._called[fold(alias)] & ~entry.bit)
        return bool(entry.holders) and any(set(entry.holders) <= set(each.holders) for each in namesakes)

    def matching(self, id: str) -> int:
        """The entries that a `childId` or a scope can mean."""
        if category := self.categories.get(id):
            return category.maybe
        if id == "any":
            return self.reach.selections
        if id == "model-or-unit":
            return self.types["model"] | self.types["unit"]
        return self.reach.by_id.get(id) or self.types.get(id, 0)

    def _primary_categories(self, roots: int) -> list[Category]:
        """All that can be the primary category of one of these root entries."""
        ids = dict.fromkeys(id for entry in self.reach.each(roots) for id in primary_ids(entry))
        return [self.categories[id] for id in ids if id in self.categories]

    def words_for(self, id: str, among: int, part: Part) -> Words:
        if category := self.categories.get(id):
            return (name(category.name),)
        node = self.game.find(id, part.file) or self.game.everywhere.get(id)
        return self.words(self.matching(id), among, part, node or f"{id.capitalize()} entry")

    def _words(self, entries: int, among: int, part: Part, about: Node | str) -> Words:
        """Names that tell these entries from the others `among` which they are looked for."""
        wanted, others, found = entries & among, among & ~entries, list[str]()
        if isinstance(about, str):
            for sort, of_sort in self._sorts.items():
                if wanted & of_sort and not others & of_sort:
                    found.append(f"any {sort}")
                    wanted, entries = wanted & ~of_sort, entries & ~of_sort
        if (plain := self._plainly(wanted, others, part)) is not None and len(plain) < 2:
            return (*found, *plain)
        kinds: list[str] = []
        while wanted and len(kinds) < _MOST_NAMES:
            first = next(self.reach.each(wanted & -wanted))
            kind, covered = self._kind_of(first, others, part)
            if not covered:
                break
            kinds.append(kind)
            wanted &= ~covered
        if not wanted and (plain is None or len(kinds) < len(plain)):
            return (*found, *kinds)
        if plain is not None:
            return (*found, *plain)
        return (*found, self._label(entries if isinstance(about, Node) else entries & among, part, about))

    def _plainly(self, wanted: int, others: int, part: Part) -> Words | None:
        visible, found = self.reach.visible(part), list[str]()
        if wanted & ~visible:
            return None
        while wanted:
            first = next(self.reach.each(wanted & -wanted))
            same = self._called[fold(first.name)] & visible
            if same & others or len(found) == _MOST_NAMES:
                return None
            found.append(name(first.name))
            wanted &= ~same
        return tuple(found)

    def _kind_of(self, entry: Entry, others: int, part: Part) -> tuple[str, int]:
        """The widest name for the entry that means none of the others, and all that it means."""
        home, shape = entry.home, entry.shape
        choices = (
            [] if isinstance(home, Part) or not home.pool_in else [(home.name, home.part, home.declared)]
        )
        for kind, declared_in, members in (*choices, (shape.name, shape.part, shape.entries)):
            if kind and declared_in in part.sees and not (covered := bits(members)) & others:
                return name(kind), covered
        plain = self._plainly(entry.bit, others, part)
        return (plain[0], self._called[fold(entry.name)] & self.reach.visible(part)) if plain else ("", 0)

    def _label(self, entries: int, user: Part, about: Node | str) -> str:
        members = list(self.reach.each(entries))
        homes = (each for each in (members[0].part, user) if each in user.sees)
        part = self.parts.seen_by_all(next(homes), {each.part for each in members})
        if (entries, part) not in self._labels:
            if isinstance(about, Node):
                holder = next((each.name for each in about.upwards() if each.name and each is not about), "")
                wanted = about.name or called(members[0])
                label = self.names.for_kind(wanted, part, holder)
            else:
                label = self.names.for_kind(about, part)
            self._labels[entries, part] = name(label)
            self.labels[part].append(name(label))
            for entry in members:
                entry.labels.append(name(label))
        return self._labels[entries, part]

    def army(self, book: Part) -> str:
        """The kind that a book gives its forces, so that shared entries can ask whose they are."""
        if book not in self.armies:
            self.armies[book] = name(self.names.for_kind(f"{book.file.title} Force", self.parts.system))
            self.labels[self.parts.system].append(self.armies[book])
        return self.armies[book]

    @cached_property
    def for_forces(self) -> Category:
        """Takes the points that a force itself costs."""
        category = Category([], self.parts.system, self.names.for_kind("Forces", self.parts.system), True)
        self.categories[" forces"] = category
        return category

    def without_subforces(self, picks: str, force: str) -> str:
        self.apart = self.apart or name(self.names.for_kind("Only", self.parts.system))
        return f"{self.apart}({picks}, {force})"
