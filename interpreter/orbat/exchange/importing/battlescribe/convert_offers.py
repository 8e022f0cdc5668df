"""Converts a body of options into its holder's offers and defaults, and rules for what those cannot say."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from attrs import define, evolve, field

from orbat.base.numbers import Exact
from orbat.formats.xml import number
from orbat.model.operators import Sign

from ..quoting import format_name, quoted
from . import text_statements
from .conversion_log import UnconvertibleError
from .convert_constraints import ConstraintBound, bound_as_rule, bound_of, bounds_as_offers
from .convert_entries import EntryConverter, is_about_contents
from .convert_modifiers import Modified, effect_of, when_shown
from .convert_queries import QueryTarget, is_taken
from .convert_scopes import QueryContext
from .plan_layout import PlacedEntry, PlacedGroup, PlannedBody
from .plan_sized_units import EACH_MODEL
from .read_nodes import DataNode, Nodes, children_of, has_minimum, modifies
from .text_amounts import compare, exclude_values
from .text_conditions import BoolExpr, all_of, any_of, format_test, format_when, negated
from .text_statements import ANY_NUMBER, HAS, MAY_TAKE, MUST_TAKE, BlockText, OfferText, undecided_rule


@define
class _HolderBlock:
    """The block of one body so far. `prices` holds, by a choice's name, the price that its link gives it."""

    body: PlannedBody
    holders: int
    block: BlockText = field(factory=BlockText)
    prices: dict[str, str] = field(factory=dict)


@define
class _Enclosing:
    """What the groups around an option say: when they are shown, and the most picks that they ever allow.

    If `is_offered`, one of their own offers already lists the option.
    """

    shown: BoolExpr = True
    is_offered: bool = False
    maximum: Exact | None = None


class OfferConverter:
    """A shared group is offered in one of two ways.

    If its entries all have the same simple bounds, a holder offers their kind, as in `may take Relics`.
    Otherwise its offers are written in a second kind, `Allowed Relics`, and each holder is of that kind.
    """

    def __init__(self, entries: EntryConverter) -> None:
        self._entries, self._plan, self._log = entries, entries.plan, entries.plan.log
        names = entries.plan.names
        self.block = cache(self._block)
        self.simple_opening = cache(_simple_opening)
        self._has_same_bounds_everywhere = cache(self._compare_bounds_at_links)
        self.offering_kind = cache(lambda body: names.name_kind(f"Allowed {body.kind}", body.module))

    def _block(self, body: PlannedBody) -> BlockText:
        holder = _HolderBlock(body, self._plan.nesting.holders(body))
        group, enclosing = body.top, _Enclosing()

        def convert_hiding() -> list[str]:
            enclosing.shown = when_shown([(body.node, self._context(holder, group))])
            return []

        if body.shared_in and self._has_same_bounds_everywhere(body):
            group = evolve(group, nodes=(body.node,))
        elif body.shared_in:
            # Each link converts the group's own constraints, and so reports a failure here too.
            self._log.attempt(convert_hiding)
        offers = self._group(holder, group, enclosing)
        holder.block.clauses[:0] = text_statements.format_offers(offers, holder.prices)
        return holder.block

    def _compare_bounds_at_links(self, shared: PlannedBody) -> bool:
        """Whether no link changes the shared group's own constraints, so that they can be written once."""
        ids = [each.id for each in shared.node.all("constraint")]
        if shared.linked_from and self.simple_opening(shared):
            return False
        return not any(
            (can_hide and has_minimum([shared.node]))
            or group.members
            or group.groups
            or modifies(group.nodes[1:], "hidden", *ids)
            for _, group, can_hide in shared.linked_from
        )

    def _context(self, holder: _HolderBlock, option: PlacedGroup | PlacedEntry) -> QueryContext:
        plan, module = self._plan, holder.body.module
        if isinstance(option, PlacedGroup):
            return QueryContext(plan, module, holder.holders, plan.nesting.in_group(option), is_group=True)
        return QueryContext(plan, module, holder.holders, option.entry.bit)

    def _group(self, holder: _HolderBlock, group: PlacedGroup, enclosing: _Enclosing) -> list[OfferText]:
        """Returns the offers of the group and of all inside it, and adds their rules to the holder."""
        block, at, nodes = holder.block, self._context(holder, group), group.nodes
        if group.shared_body and self._has_same_bounds_everywhere(group.shared_body):
            nodes = nodes[1:]
        modified, choices = [(node, at) for node in nodes], list(_choices(group)) if nodes else []
        target = QueryTarget("", at.subject, group.nodes[0]) if nodes else QueryTarget("", at.subject)
        title = group.nodes[0].name if nodes else ""
        shown: BoolExpr = True
        bounds: list[ConstraintBound] = []

        def convert_constraints() -> Iterator[str]:
            nonlocal shown
            shown = when_shown(modified)
            for constraint in children_of(nodes, "constraint"):
                if not (bound := bound_of(constraint, modified)):
                    continue
                guard = all_of(enclosing.shown, shown) if bound.is_minimum else True
                if choices and constraint.fits_offer(of_group=True) and not holder.body.root_in:
                    bounds.append(bound)
                elif choices:
                    yield from bound_as_rule(bound, target, title, at, guard)
                elif bound.is_minimum:
                    self._log.broken(nodes[0], "a group from which to choose, with nothing in it")
                    yield from _minimum_of_empty_group(title, bound, guard)

        block.clauses += self._log.attempt(convert_constraints, lambda: _when_it_matters(nodes, target, at))
        if any(each.is_minimum for each in bounds):
            block.clauses += _group_defaults(group, at)
        for node in nodes:
            self._entries.notes.add(block, node, at)
        block.clauses += _required_dangling_links(group)

        maximums = [each.amount for each in bounds if each.is_maximum_count and each.test is True]
        maximum = min((it for it in (enclosing.maximum, *maximums) if isinstance(it, Exact)), default=None)
        inside = _Enclosing(all_of(enclosing.shown, shown), enclosing.is_offered or bool(bounds), maximum)
        inner = self._contents(holder, group, inside)

        own_offers = partial(bounds_as_offers, choices, bounds, is_group=True)
        offers = own_offers(enclosing.shown, enclosing.is_offered) + inner if bounds else inner
        if shown is True:
            return offers
        # A group that can be hidden gets a condition on its offer if it has only one, and otherwise a rule.
        if (
            shown is not False
            and _can_restrict_offer(holder, enclosing, choices)
            and len(list(text_statements.format_offers(offers, {}))) == 1
            and all(self.simple_opening(each.shared_body) for each in group.all_groups() if each.shared_body)
        ):
            return _only_when(offers, shown)
        block.clauses += _availability_rule(title, target, shown, at)
        return own_offers(inside.shown, enclosing.is_offered) + inner if bounds else inner

    def _contents(self, holder: _HolderBlock, group: PlacedGroup, enclosing: _Enclosing) -> list[OfferText]:
        offers: list[OfferText] = []
        if (shared := group.shared_body) and (opening := self.simple_opening(shared)):
            # Nothing of this block is written, but converting it logs the constraints of its entries.
            self.block(shared)
            is_implied = enclosing.maximum == 1 if opening == MAY_TAKE else enclosing.is_offered
            if not is_implied:
                offers.append(OfferText(opening, (format_name(shared.kind),)))
        elif shared:
            holder.block.kinds.append(format_name(self.offering_kind(shared)))
        for member in group.members:
            offers += self._member(holder, member, enclosing)
        for inner in group.groups:
            made = self._group(holder, inner, enclosing)
            is_for_each_model = inner.nodes[0].get(EACH_MODEL)
            offers += [evolve(each, is_for_each_model=True) for each in made] if is_for_each_model else made
        return offers

    def _member(self, holder: _HolderBlock, member: PlacedEntry, enclosing: _Enclosing) -> list[OfferText]:
        """Returns the offers of one entry, and adds its rules to the holder."""
        entry, entries, at = member.entry, self._entries, self._context(holder, member)
        modified, choice = [(node, at) for node in member.nodes], format_name(entry.name)
        target, offers = QueryTarget("", entry.bit, entry.nodes[-1]), list[OfferText]()

        def convert() -> Iterator[str]:
            if member.is_shared and (price := entries.price_in_offer(member, holder.body)):
                holder.prices[choice] = price
            can_restrict = _can_restrict_offer(holder, enclosing, [choice]) and not entry.is_force
            # When the entry is shown, as far as its own block does not say so.
            shown: BoolExpr = True
            if member.is_shared:
                shown = when_shown(modified[1:])
            elif can_restrict and entries.can_hide_by_offer(entry):
                shown = when_shown(modified)
                entries.hidden_by_offer.add(entry)
            minimum_guard: BoolExpr = True
            if has_minimum(member.nodes):
                minimum_guard = all_of(enclosing.shown, when_shown(modified))
                if entry.is_root:
                    minimum_guard = all_of(minimum_guard, entries.slots.has_slot_for(entry, at.module))
            bounds, rules = self._member_constraints(holder, member, modified, minimum_guard)
            yield from rules
            if entry.is_root:
                return
            yield from _entry_defaults(member, bounds, at)
            if can_restrict:
                shown, bounds = _close_at_zero(shown, bounds)
                if not isinstance(shown, bool):
                    guard = True if minimum_guard == shown else minimum_guard
                    made = bounds_as_offers([choice], bounds, guard, is_offered=False, is_group=False)
                    offers.extend(_only_when(made, shown))
                    return
            if shown is not True:
                yield from _availability_rule(entry.name, target, shown, at)
            if enclosing.maximum is not None:
                bounds = list(_not_implied(bounds, enclosing.maximum))
            made = bounds_as_offers([choice], bounds, minimum_guard, enclosing.is_offered, is_group=False)
            is_compulsory = made == [OfferText(MUST_TAKE, (choice,))]
            if can_restrict and is_compulsory and entries.can_be_included(member, holder.body):
                made = [OfferText(HAS, (choice,))]
            offers.extend(made)

        holder.block.clauses += self._log.attempt(convert, lambda: _when_it_matters(member.nodes, target, at))
        is_offered = offers or enclosing.is_offered or (holder.body.root_in and not entry.is_force)
        return offers if is_offered else [OfferText(ANY_NUMBER, (choice,))]

    def _member_constraints(
        self, holder: _HolderBlock, member: PlacedEntry, modified: Modified, minimum_guard: BoolExpr
    ) -> tuple[list[ConstraintBound], list[str]]:
        """The bounds for the entry's offer, and the rules for its other constraints that the holder has."""
        entry, entries, at = member.entry, self._entries, modified[0][1]
        bounds, rules = list[ConstraintBound](), list[str]()
        for constraint in children_of(member.nodes, "constraint"):
            is_for_offer, is_minimum = constraint.fits_offer() and not entry.is_root, constraint.is_minimum
            if not is_for_offer and (not is_minimum or is_about_contents(entry, constraint)):
                continue
            entries.refuse_cross_entry_change(entry, constraint)
            if not (bound := bound_of(constraint, modified)):
                continue
            counts_more = is_for_offer and entries.counts_beyond_offer(entry, constraint, holder.holders)
            if is_for_offer and not (counts_more and is_minimum):
                bounds.append(bound)
            if not is_for_offer or (counts_more and (is_minimum or member.is_shared)):
                guard = minimum_guard if is_minimum else True
                rules += bound_as_rule(bound, entries.counted_by(entry, constraint), entry.name, at, guard)
        return bounds, rules


def _simple_opening(shared: PlannedBody) -> str | None:
    """The words that offer a shared group's kind, if its entries may all be taken once, or all freely."""
    top, openings = shared.top, set()
    for member in top.members:
        constraints = children_of(member.nodes, "constraint")
        bounds = [each for each in constraints if each.fits_offer() or each.get("type") != "max"]
        if not all(map(_is_at_most_one, bounds)) or modifies(member.nodes, *(each.id for each in bounds)):
            return None
        openings.add(MAY_TAKE if bounds else ANY_NUMBER)
    is_simple = len(openings) == 1 and shared.linked_from and not (top.groups or top.dangling_links)
    return openings.pop() if is_simple else None


def _is_at_most_one(constraint: DataNode) -> bool:
    get = constraint.get
    return get("type") == "max" and get("field") == "selections" and get("value") in ("1", "1.0")


def _choices(group: PlacedGroup) -> Iterator[str]:
    """The names of the entries in a group, and of the kinds of the shared groups in it."""
    for each in group.all_groups():
        yield from (format_name(member.entry.name) for member in each.members)
        yield from _shared_kinds(each.shared_body) if each.shared_body else ()


def _shared_kinds(shared: PlannedBody) -> Iterator[str]:
    if shared.declared:
        yield format_name(shared.kind)
    for group in shared.top.all_groups():
        yield from _shared_kinds(group.shared_body) if group.shared_body else ()


def _can_restrict_offer(holder: _HolderBlock, enclosing: _Enclosing, choices: list[str]) -> bool:
    """Whether a condition on the offer is enough to forbid the choices, and changes no price."""
    is_priced = any(each in holder.prices for each in choices)
    return not (enclosing.is_offered or holder.body.shared_in or holder.body.root_in or is_priced)


def _only_when(offers: list[OfferText], shown: BoolExpr) -> list[OfferText]:
    return [evolve(each, test=all_of(shown, each.test)) for each in offers]


def _availability_rule(title: str, target: QueryTarget, shown: BoolExpr, at: QueryContext) -> Iterator[str]:
    if (taken := is_taken(target, at)) is not False:
        test = format_test(negated(taken)) if shown is False else format_test(shown) + format_when(taken)
        yield f"rule {quoted(f'{title} availability')}: {test}"


def _when_it_matters(nodes: Nodes, target: QueryTarget, at: QueryContext) -> BoolExpr:
    """An option that cannot be converted matters only once it is taken, unless it may have a minimum."""
    return any(each.get("type") != "max" for each in children_of(nodes, "constraint")) or is_taken(target, at)


def _minimum_of_empty_group(title: str, minimum: ConstraintBound, shown: BoolExpr) -> Iterator[str]:
    is_positive = isinstance(minimum.amount, Exact) or compare(minimum.amount, Sign.MORE, 0)
    if (binds := all_of(shown, minimum.test, is_positive)) is not False:
        yield undecided_rule(f"nothing left in the group {title}, from which something must be taken", binds)


def _required_dangling_links(group: PlacedGroup) -> Iterator[str]:
    for link in group.dangling_links:
        if any(each.is_minimum and each.get("value", "0").strip("0.") for each in link.all("constraint")):
            yield undecided_rule(f"a link to {link.name}, which must be taken and does not exist")


def _close_at_zero(shown: BoolExpr, bounds: list[ConstraintBound]) -> tuple[BoolExpr, list[ConstraintBound]]:
    """Turns a maximum that is 0 under some condition into a condition on the offer."""
    if len(bounds) == 1 and bounds[0].is_maximum_count and bounds[0].test is True:
        is_open, amount = exclude_values(bounds[0].amount, lambda value: value == 0)
        if is_open is not False:
            return all_of(shown, is_open), [evolve(bounds[0], amount=amount)]
    return shown, bounds


def _not_implied(bounds: list[ConstraintBound], group_maximum: Exact) -> Iterator[ConstraintBound]:
    """Leaves out a maximum wherever the enclosing group allows no more than that anyway."""
    for bound in bounds:
        if not bound.is_maximum_count:
            yield bound
            continue
        binds, amount = exclude_values(bound.amount, lambda value: value >= group_maximum)
        if binds is not False:
            yield evolve(bound, amount=amount, test=all_of(bound.test, binds))


def _group_defaults(group: PlacedGroup, at: QueryContext) -> Iterator[str]:
    """What the apps choose in a group with a minimum: each default amount, then its choice for the rest."""
    members = list(_members(group))
    if len(members) < 2:
        return
    for member in members:
        yield from _default_amounts(member, at, 0)
    for id, test in _values_of(group.nodes, "defaultSelectionEntryId", at).items():
        for member in (each for each in members if any(node.id == id for node in each.nodes)):
            yield from _default(member, 1, test, at)


def _entry_defaults(member: PlacedEntry, bounds: list[ConstraintBound], at: QueryContext) -> Iterator[str]:
    """An entry that must be taken needs a default only if the player can choose how many."""
    minimums = [each.amount for each in bounds if each.is_minimum and not each.currency]
    if minimums and not any(each.amount in minimums for each in bounds if not each.is_minimum):
        fixed = (int(each) for each in minimums if isinstance(each, Exact))
        yield from _default_amounts(member, at, max(fixed, default=1))


def _default_amounts(member: PlacedEntry, holder: QueryContext, minimum: int) -> Iterator[str]:
    for text, test in _values_of(member.nodes, "defaultAmount", _member_context(member, holder)).items():
        # `1,1,3` is five models on three rows. An option of theirs has its own amount for each row.
        rows = [number(part) or 0 for part in text.split(",")]
        if (amount := int(sum(rows) if member.entry.sort == "model" else min(rows))) > minimum:
            yield from _default(member, amount, test, holder)


def _members(group: PlacedGroup) -> Iterator[PlacedEntry]:
    for each in group.all_groups():
        yield from each.members
        yield from _members(each.shared_body.top) if each.shared_body else ()


def _member_context(member: PlacedEntry, holder: QueryContext) -> QueryContext:
    return QueryContext(holder.plan, holder.module, holder.entries, member.entry.bit)


def _values_of(nodes: Nodes, attribute: str, at: QueryContext) -> dict[str, BoolExpr]:
    """Each value that the attribute can have, and when it has it. A link's value replaces its target's."""
    values: dict[str, BoolExpr] = {text: True for node in nodes if (text := node.get(attribute))}
    values = dict(list(values.items())[-1:])
    for modifier in (each for node in nodes for each in node.own_modifiers(attribute)):
        if modifier.get("type") != "set":
            continue
        try:
            applies = effect_of(modifier, at, is_logged=False).applies
        except UnconvertibleError:
            # Without a default, the roster reader asks which entry was taken.
            return {}
        text = modifier.get("value", "")
        has_value = any_of(values.get(text, False), applies)
        values = {old: all_of(test, negated(applies)) for old, test in values.items()} | {text: has_value}
    return values


def _default(member: PlacedEntry, amount: int, test: BoolExpr, holder: QueryContext) -> Iterator[str]:
    with suppress(UnconvertibleError):
        at = _member_context(member, holder)
        # The apps do not choose an entry that is hidden.
        if (test := all_of(test, when_shown([(node, at) for node in member.nodes]))) is not False:
            count = f"{amount} " if amount > 1 else ""
            yield f"default {count}{format_name(member.entry.name)}{format_when(test)}"
