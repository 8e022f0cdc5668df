"""Converts what an entry says of itself: its categories, its price, its limits, and when it is hidden."""

from collections.abc import Iterator
from functools import cache, partial

from orbat.base.text import fold
from orbat.model.symbols import MODELS

from ..quoting import format_name
from .conversion_log import UnconvertibleError
from .convert_categories import EntryCategories, ForceSlots
from .convert_conditions import value_of
from .convert_constraints import bound_as_rule, bound_of, step_as_rule
from .convert_cross_entry import CrossEntryModifiers
from .convert_modifiers import Modified, ModifierEffect, effects_on, modified_amount, when_shown
from .convert_notes import NoteConverter
from .convert_queries import QueryTarget, format_currency
from .convert_scopes import QueryContext
from .plan_game import GamePlan
from .plan_layout import PlacedEntry, PlannedBody, PlannedEntry, SourceEntry
from .plan_names import printed_names, source_name
from .plan_nesting import set_of
from .plan_sized_units import is_option_of_each_model
from .read_nodes import DataNode, children_of, modifies
from .text_amounts import format_amount, format_sum, format_term
from .text_conditions import format_test, format_when
from .text_statements import BlockText, format_say, hoist_common_lines


class EntryConverter:
    """Where a method's `entry` is None, it converts the kind that all the entries of a source share."""

    def __init__(self, plan: GamePlan) -> None:
        self.plan, self._nesting = plan, plan.nesting
        self._cross_entry = CrossEntryModifiers(plan)
        self.slots, self.notes = ForceSlots(plan), NoteConverter(plan)
        # The entries whose holder's offer says when they are hidden. So a holder must be converted first.
        self.hidden_by_offer: set[PlannedEntry] = set()
        self._kind_context = cache(lambda source: QueryContext(plan, source.module, set_of(source.entries)))
        self._entry_context = cache(lambda entry: QueryContext(plan, entry.module, entry.bit))

    def blocks(self, source: SourceEntry) -> tuple[BlockText, list[BlockText]]:
        """The block of the source's kind, and that of each of its entries."""
        own = [self._block(source, entry) for entry in source.entries]
        if len(own) == 1:
            return BlockText(), own
        kind = self._block(source, None)
        hoist_common_lines(kind, own)
        return kind, own

    def _modified(self, source: SourceEntry, entry: PlannedEntry | None) -> Modified:
        """The source's own node is converted alike for all of its entries, so that it can be hoisted."""
        at = self._kind_context(source) if len(source.entries) > 1 else self._entry_context(source.entries[0])
        links = entry.nodes[1:] if entry else ()
        return [(source.node, at), *((link, self._entry_context(entry)) for link in links)]

    def _from_others(self, entry: PlannedEntry | None, field: str) -> Iterator[ModifierEffect]:
        if entry and self._cross_entry.can_change(entry, field):
            return self._cross_entry.effects_on(field, entry, self._entry_context(entry))
        return iter(())

    def _block(self, source: SourceEntry, entry: PlannedEntry | None) -> BlockText:
        block, modified, attempt = BlockText(), self._modified(source, entry), self.plan.log.attempt
        groups = [(group, self._entry_context(entry)) for group in (entry.groups if entry else ())]
        is_force, model = source.node.tag == "forceEntry", self.plan.layout.sized_units.get(source.node)

        def convert_categories_and_price() -> Iterator[str]:
            if not is_force:
                links = entry.category_links if entry else source.node.all("categoryLink")
                categories = EntryCategories(self.plan, links)
                categories.apply_modifiers([*groups, *modified], self._from_others(entry, "category"))
                heading = categories.write(block, bool(entry and entry.is_root))
                if entry and heading and entry.sort == "unit":
                    self.slots.heading_category[entry] = heading
            block.cost = self._price([*modified, *groups], entry)
            if model:
                block.cost = f"{block.cost or 'free'} per model"
            if is_force and block.cost:
                yield f"charged to {format_name(self.plan.category_of_forces.name)}"

        block.clauses += self._aliases(entry) if entry else ()
        block.clauses += attempt(convert_categories_and_price)
        if model:
            block.clauses += attempt(partial(self._size_rules, model, modified[0][1]))
        if entry and (stepped := [node for node in entry.nodes if node.get("step")]):
            own = self._entry_context(entry)
            block.clauses += attempt(partial(step_as_rule, stepped[-1], entry.nodes, source_name(entry), own))
        if entry not in self.hidden_by_offer:
            block.clauses += attempt(partial(self._availability, source, entry, modified))
        for node, at in modified:
            for constraint in node.all("constraint"):
                convert = partial(self._constraint, constraint, block, source, entry, modified)
                block.clauses += attempt(convert)
            for slot in node.all("categoryLink") if is_force else ():
                block.clauses += self.slots.rules(slot, at)
                self.notes.add(block, slot, at)
            block.clauses += self._cross_entry.failures.get(node, ())
            self.notes.add(block, node, at, with_profile=True)
        for group, _ in groups:
            block.clauses += self._cross_entry.failures.get(group, ())
        if is_force:
            block.clauses[:0] = self.slots.offers_by_category(tuple(node for node, _ in modified))
        return block

    def _aliases(self, entry: PlannedEntry) -> Iterator[str]:
        seen = {"", fold(entry.name)}
        for alias in printed_names(entry):
            if fold(alias) not in seen and not self.plan.is_shadowed(entry, alias):
                seen.add(fold(alias))
                yield f"aka {format_name(alias)}"

    def _size_rules(self, model: DataNode, unit: QueryContext) -> Iterator[str]:
        at = QueryContext(self.plan, unit.module, unit.entries, is_group=True)
        for constraint in model.all("constraint"):
            if bound := bound_of(constraint, [(model, at)]):
                title = "Minimum size" if bound.is_minimum else "Maximum size"
                size = format_term(bound.amount, MODELS)
                yield f'rule "{title}": unit {bound.sign.value} {size}{format_when(bound.test)}'

    def _price(self, modified: Modified, entry: PlannedEntry | None) -> str:
        """Empty if the entry is free. A link's cost replaces its target's."""
        nodes = [node for node, _ in modified if not node.is_group]
        costs = [_costs_by_type(nodes), *map(_costs_by_type, self._slots_of(nodes))]
        amounts = []
        changed = {modifier.get("field") for node, _ in modified for modifier in node.modifiers()}
        priced = changed.union(*costs)
        for id, currency in self.plan.currencies.items():
            if id not in priced and not (entry and self._cross_entry.can_change(entry, id)):
                continue
            base = sum(value_of(each[id], default="0") for each in costs if id in each)
            own = effects_on(modified, id) if id in changed else ()
            amount = modified_amount(base, (*own, *self._from_others(entry, id)))
            if (amount := self.plan.simplifier.amount(amount)) != 0:
                amounts.append((amount, format_currency(currency)))
        if len(amounts) > 1:
            return format_sum([format_term(*each) for each in amounts])
        return format_amount(*amounts[0]) if amounts else ""

    def _slots_of(self, nodes: list[DataNode]) -> Iterator[list[DataNode]]:
        """A force pays for each of its categories that has a cost. Yields each category with its link."""
        for link in children_of(nodes, "categoryLink") if nodes[0].tag == "forceEntry" else ():
            category = self.plan.game.find(link.get("targetId", ""), link.file)
            yield [category, link] if category else []

    def price_in_offer(self, member: PlacedEntry, body: PlannedBody) -> str:
        """What follows `at` in the offer of a shared entry. Empty if the link leaves its price as it is."""
        entry, link = member.entry, member.nodes[-1]
        if not link.all("cost") and not modifies([link], *self.plan.currencies):
            return ""
        usual = self._modified(entry.source, entry)
        here = QueryContext(self.plan, body.module, entry.bit, parents=self._nesting.holders(body))
        price = self._price([*usual, (link, here)], entry)
        return "" if price == self._price(usual, entry) else price or "free"

    def _availability(
        self, source: SourceEntry, entry: PlannedEntry | None, modified: Modified
    ) -> Iterator[str]:
        if (shown := when_shown(modified, self._from_others(entry, "hidden"))) is not True:
            # BattleScribe does not call a hidden force an error.
            keyword = "advice" if source.node.tag == "forceEntry" else "rule"
            why = f"{source_name(source.entries[0])} cannot be chosen here."
            yield f'{keyword} "Availability": {format_test(shown)}{format_say(why) if shown is False else ""}'

    def _constraint(
        self,
        node: DataNode,
        block: BlockText,
        source: SourceEntry,
        entry: PlannedEntry | None,
        modified: Modified,
    ) -> Iterator[str]:
        """Converts a constraint into a `limit` or a rule, unless it belongs in the holder's block."""
        first, is_on_source = entry or source.entries[0], node.parent is source.node
        is_shared = node.flag("shared") and is_on_source
        if entry is None and not is_shared and not is_about_contents(first, node):
            return
        at = modified[0][1] if is_on_source and (is_shared or not entry) else self._entry_context(first)
        if self._belongs_in_holder(node, first):
            if first.holders:
                return
            if node.is_minimum and node.get("scope") == "parent":
                # Nothing offers the entry, so no parent is bound. The constraint is only logged.
                bound_of(node, modified)
                return
        if not (bound := bound_of(node, modified, self._from_others(entry, node.id))):
            return
        target = self.counted_by(first, node)
        can_be_limit = not bound.is_minimum and not any(each.startswith("limit") for each in block.clauses)
        if can_be_limit and target.entries == first.bit and _is_army_wide(node, modified):
            yield f"limit {format_amount(bound.amount, bound.currency)}{format_when(bound.test)}"
        else:
            # Entries of other files can have the same id, and then the name means those too.
            is_own = not target.entries & self._nesting.visible(at.module) & ~set_of(source.entries)
            copies = self.plan.name_of_copies(source) if is_own else ""
            yield from bound_as_rule(bound, target, source_name(first), at, guard=True, copies=copies)

    def _belongs_in_holder(self, constraint: DataNode, entry: PlannedEntry) -> bool:
        """A holder has the bounds of its offers, and each minimum that is broken by not taking the entry."""
        if constraint.is_minimum:
            return not is_about_contents(entry, constraint)
        if not constraint.fits_offer() or entry.is_root:
            return False
        holders = self._nesting.parents(entry.bit)
        return entry is entry.source.shared_entry or not self.counts_beyond_offer(entry, constraint, holders)

    def counted_by(self, entry: PlannedEntry, constraint: DataNode) -> QueryTarget:
        """A `shared` constraint counts the entry through any link, and another only through its own link."""
        node, nesting = entry.source.node, self._nesting
        if constraint.flag("shared") or entry.is_force:
            return QueryTarget("", nesting.by_id[node.id] if node.id else nesting.by_node[node], node)
        return QueryTarget("", entry.bit, entry.nodes[-1])

    def counts_beyond_offer(self, entry: PlannedEntry, constraint: DataNode, holders: int) -> bool:
        """Whether the constraint counts other picks in the holder than the entry's offer does."""
        direct = self._nesting.children(holders)
        nested = self._nesting.below(direct) if constraint.flag("includeChildSelections") else 0
        counted = self.counted_by(entry, constraint).entries
        return constraint.parent is entry.source.node and bool(counted & (direct & ~entry.bit | nested))

    def refuse_cross_entry_change(self, entry: PlannedEntry, constraint: DataNode) -> None:
        """Such an effect is worded for the entry's own block, so it cannot go in the holder's."""
        if effect := next(self._from_others(entry, constraint.id), None):
            raise UnconvertibleError(effect.modifier, "a modifier of another entry's minimum or maximum")

    def can_hide_by_offer(self, entry: PlannedEntry) -> bool:
        has_shared_modifiers = len(entry.source.entries) > 1 and any(entry.source.node.modifiers())
        return not has_shared_modifiers and not self._cross_entry.can_change(entry, "hidden")

    def can_be_included(self, member: PlacedEntry, body: PlannedBody) -> bool:
        """Whether `has` can replace `must take`. It makes an item free, so the item must be free anyway."""
        entry, currencies, sized_units = member.entry, self.plan.currencies, self.plan.layout.sized_units
        return (
            entry.sort == "item"
            # In a sized unit, every model has what the unit `has`.
            and (body.node in sized_units) == is_option_of_each_model(member.nodes[-1])
            and not any(each.source.node in sized_units and each.link_body is body for each in body.owners)
            and not any(self._cross_entry.can_change(entry, each) for each in currencies)
            and not modifies(member.nodes, *currencies)
            and not any(value_of(each, default="0") for each in children_of(member.nodes, "cost"))
            and not entry.groups
        )


def _costs_by_type(nodes: list[DataNode]) -> dict[str, DataNode]:
    return {each.get("typeId", ""): each for each in children_of(nodes, "cost")}


def is_about_contents(entry: PlannedEntry, constraint: DataNode) -> bool:
    """Whether a constraint is checked on a pick of the entry, and not on how many such picks there are."""
    field, scope = constraint.get("field", "selections"), constraint.get("scope")
    is_about_force = entry.is_force and (scope == "force" or field not in ("forces", "selections"))
    return scope == "self" or is_about_force or (constraint.is_of_limit and not constraint.is_percent)


def _is_army_wide(constraint: DataNode, modified: Modified) -> bool:
    """Whether a `limit` can express it. A limit is evaluated once for the army, and not at each pick."""
    modifiers = [each for node, _ in modified for each in node.modifiers_on(constraint.id)]
    queries = [query for each in modifiers for query in each.guards()]
    for query in queries:
        queries += query.children
    return (
        (constraint.get("scope"), constraint.get("childId", "any")) == ("roster", "any")
        and not (constraint.is_percent or constraint.is_of_limit or constraint.get("message"))
        and all(it.tag == "conditionGroup" or it.get("scope") == "roster" or it.is_of_limit for it in queries)
    )
