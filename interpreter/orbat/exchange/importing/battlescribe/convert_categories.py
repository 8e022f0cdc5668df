"""Converts categories: which ones an entry is in, and the slots that a force has for them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from orbat.base.numbers import Exact

from ..quoting import format_name
from .conversion_log import UnconvertibleError
from .convert_constraints import bound_as_rule, bound_of
from .convert_modifiers import Modified, ModifierEffect, effect_of, when_shown
from .convert_queries import QueryTarget
from .convert_scopes import QueryContext
from .plan_game import GamePlan, PlannedCategory
from .plan_layout import PlannedEntry
from .plan_modules import OutputModule
from .plan_nesting import union
from .read_nodes import DataNode, Nodes, children_of
from .text_conditions import BoolExpr, MemberExpr, all_of, any_of, format_when, negated
from .text_statements import ANY_NUMBER, BlockText, format_list

_FORCE_SCOPES = ("force", "roster", "primary-catalogue", "self")
_DANGLING_LINK = "a link to a category that does not exist"


class EntryCategories:
    """Works out when one entry is in each category, and when each is its primary, which takes its points."""

    def __init__(self, plan: GamePlan, links: list[DataNode]) -> None:
        self._categories, self._simplified = plan.categories, plan.simplifier.test
        self._is_in: dict[str, BoolExpr] = {}
        self._is_primary: dict[str, BoolExpr] = {}
        for link in links:
            if (id := link.get("targetId", "")) not in plan.categories:
                plan.log.broken(link, _DANGLING_LINK)
                continue
            self._is_in[id] = True
            if link.flag("primary"):
                self._is_primary = {id: True}
        self._usual_primary = next(iter(self._is_primary), "")
        # The conditions under which a primary is taken away, and those under which another is given.
        self._removals: list[BoolExpr] = []
        self._replacements: list[BoolExpr] = [False]

    def apply_modifiers(self, modified: Modified, from_others: Iterable[ModifierEffect]) -> None:
        own = [(modifier, at) for node, at in modified for modifier in node.own_modifiers("category")]
        changed = [modifier.get("value", "") for modifier, _ in own]
        for modifier, at in own:
            # A condition on a category that is still being worked out would be circular, so it is filled in.
            self._apply(effect_of(modifier, at, {id: self._is_in.get(id, False) for id in changed}))
        for effect in from_others:
            self._apply(effect)

    def _apply(self, effect: ModifierEffect) -> None:
        type, id, test = effect.modifier.get("type"), effect.modifier.get("value", ""), effect.applies
        if type not in ("add", "remove", "set-primary", "unset-primary"):
            raise UnconvertibleError(effect.modifier, f"a modifier of the type {type} on a category")
        if id not in self._categories:
            return
        if type == "remove":
            self._is_in[id] = all_of(self._is_in.get(id, False), negated(test))
        elif type != "unset-primary":
            self._is_in[id] = any_of(self._is_in.get(id, False), test)
        if type == "set-primary":
            self._replacements.append(test)
            if test is True:
                self._usual_primary = id
            is_primary = any_of(self._is_primary.get(id, False), test)
            self._is_primary = {other: all_of(was, negated(test)) for other, was in self._is_primary.items()}
            self._is_primary[id] = is_primary
        elif type != "add" and id in self._is_primary:
            self._removals.append(test)
            self._is_primary[id] = all_of(self._is_primary[id], negated(test))

    def write(self, block: BlockText, is_root: bool) -> PlannedCategory | None:
        """Returns the category that goes in the heading, and so applies whenever no `in` clause does.

        An entry that can be left with no primary has none there.
        """
        tests = {id: self._simplified(test) for id, test in self._is_primary.items() if is_root}
        primary: dict[str, BoolExpr] = {id: test for id, test in tests.items() if test is not False}
        always_has_one = all(each in self._replacements for each in self._removals)
        heading = self._usual_primary if self._usual_primary in primary and always_has_one else ""
        if certain := [id for id, test in primary.items() if test is True]:
            heading, primary = certain[0], {certain[0]: True}
        for id, test in primary.items():
            name = format_name(self._categories[id].name)
            if id == heading:
                block.category = name
            else:
                block.clauses.append(f"in {name}{format_when(test)}")
        for id, test in self._is_in.items():
            is_in = self._simplified(test)
            if is_in is False or primary.get(id) == is_in:
                continue
            name = format_name(self._categories[id].name)
            if is_in is True:
                block.kinds.append(name)
            else:
                block.clauses.append(f"is {name}{format_when(is_in)}")
        return self._categories.get(heading)


class ForceSlots:
    """Works out which forces offer which root entries. A slot is a force's link to a category."""

    def __init__(self, plan: GamePlan) -> None:
        self._plan, self._nesting = plan, plan.nesting
        self._forces_with_slot = defaultdict[PlannedCategory, int](int)
        self._forces_without_slots = 0
        self.army_rules = defaultdict[OutputModule, list[str]](list)
        # The category in the heading of each root unit. It is filled in as the entries are converted.
        self.heading_category: dict[PlannedEntry, PlannedCategory] = {}
        for force in self._nesting.each(self._nesting.forces):
            if not children_of(force.nodes, "categoryLink"):
                self._forces_without_slots |= force.bit
            for category in self._slots_of(force.nodes):
                self._forces_with_slot[category] |= force.bit

    def _slots_of(self, force: Nodes) -> list[PlannedCategory]:
        ids = dict.fromkeys(link.get("targetId", "") for link in children_of(force, "categoryLink"))
        return [self._plan.categories[id] for id in ids if id in self._plan.categories]

    def _forces_for(self, entry: PlannedEntry) -> int:
        """The forces with a slot for a category that can be the entry's primary."""
        return union(self._forces_with_slot[each] for each in self._plan.primary_categories(entry.bit))

    def _this_is_one_of(self, forces: int, module: OutputModule) -> BoolExpr:
        possible = self._nesting.forces & self._nesting.loaded_with(module)
        if not possible & ~forces or not possible & forces:
            return bool(possible & forces)
        return MemberExpr("this", "is", self._plan.selector(forces, possible, module, "Fitting Force"))

    def has_slot_for(self, entry: PlannedEntry, module: OutputModule) -> BoolExpr:
        """A test for a force's block. A root entry's minimum binds only in a force with a slot for it."""
        return self._this_is_one_of(self._forces_for(entry), module)

    def offers_by_category(self, force: Nodes) -> list[str]:
        names = [format_name(each.name) for each in self._slots_of(force) if each.takes_points]
        return [format_list(ANY_NUMBER, names)] if names else []

    def offers_by_name(self, roots: list[PlannedEntry], module: OutputModule) -> Iterator[str]:
        """For the root entries that some force allows, but does not offer by their category."""
        by_test = defaultdict[BoolExpr, list[str]](list)
        for entry in roots:
            category = self.heading_category.get(entry)
            offering = self._forces_with_slot[category] if category else 0
            with_slot = self._forces_for(entry) or self._nesting.forces
            allowing = with_slot | self._forces_without_slots | offering
            if self._this_is_one_of(allowing & ~offering, module) is not False:
                by_test[self._this_is_one_of(allowing, module)].append(format_name(entry.name))
        for test, names in by_test.items():
            yield format_list(ANY_NUMBER, names) + format_when(test)

    def rules(self, node: DataNode, forces: QueryContext) -> list[str]:
        """Converts the constraints of a slot or of a category, for the block of the given forces."""
        id, log = node.get("targetId") or node.id, self._plan.log
        if not (category := self._plan.categories.get(id)):
            log.broken(node, _DANGLING_LINK)
            return []
        at = QueryContext(self._plan, forces.module, forces.entries, category.maybe, is_group=True)
        rules: list[str] = []
        for constraint in node.all("constraint"):
            rules += log.attempt(partial(self._rule, constraint, node, id, at))
        # Hiding a category lifts its minimums. Apart from that, it changes only how a list is shown.
        for modifier in node.own_modifiers("hidden"):
            log.converted(modifier)
        return rules

    def _rule(self, constraint: DataNode, node: DataNode, id: str, at: QueryContext) -> Iterator[str]:
        plan, category, scope = self._plan, self._plan.categories[id], constraint.get("scope", "")
        parent_is_force = node.tag == "categoryLink" or not category.maybe & ~self._nesting.roots
        names_a_force = scope in plan.game.by_id and plan.game.by_id[scope].tag == "forceEntry"
        is_per_force = scope in _FORCE_SCOPES or (scope == "parent" and parent_is_force) or names_a_force
        if not is_per_force:
            at = QueryContext(plan, at.module, category.maybe)
        if not (bound := bound_of(constraint, [(node, at)])):
            return
        target = QueryTarget(id)
        shown = when_shown([(node, at)]) if bound.is_minimum else True
        is_fixed = shown is True and bound.test is True and isinstance(bound.amount, Exact)
        is_in_only_force = self._nesting.forces.bit_count() == 1 and at.module is plan.modules.system
        if is_fixed and scope == "roster" and is_in_only_force:
            # Every roster has the game's only force, so this is simply a rule of the army.
            army = QueryContext(plan, at.module, 0)
            self.army_rules[at.module] += bound_as_rule(bound, target, category.name, army, guard=True)
        else:
            each = "" if is_per_force else f"each pick in {format_name(category.name)}: "
            yield from bound_as_rule(bound, target, category.name, at, shown, each)
