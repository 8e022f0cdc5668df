"""Converts what the apps choose for a player, where something must be taken, into `default` clauses."""

from collections.abc import Iterator
from contextlib import suppress

from orbat.base.numbers import Exact
from orbat.formats.xml import number

from ..quoting import format_name
from .conversion_log import UnconvertibleError
from .convert_constraints import ConstraintBound
from .convert_modifiers import effect_of, when_shown
from .convert_scopes import QueryContext
from .plan_types import PlacedEntry, PlacedGroup
from .read_nodes import Nodes
from .text_conditions import BoolExpr, all_of, any_of, format_when, negated


def group_defaults(group: PlacedGroup, at: QueryContext) -> Iterator[str]:
    """For a group with a minimum. Entries with a default amount come first, and its choice fills the rest."""
    members = list(_members(group))
    if len(members) < 2:
        return
    for member in members:
        yield from _default_amounts(member, at, 0)
    for id, test in _values_of(group.nodes, "defaultSelectionEntryId", at).items():
        for member in (each for each in members if any(node.id == id for node in each.nodes)):
            yield from _default(member, 1, test, at)


def entry_defaults(member: PlacedEntry, bounds: list[ConstraintBound], at: QueryContext) -> Iterator[str]:
    """An entry that must be taken needs a default only if the player can choose how many."""
    minimums = [each.amount for each in bounds if each.is_minimum and not each.currency]
    if minimums and not any(each.amount in minimums for each in bounds if not each.is_minimum):
        fixed = (int(each) for each in minimums if isinstance(each, Exact))
        yield from _default_amounts(member, at, max(fixed, default=1))


def _default_amounts(member: PlacedEntry, holder: QueryContext, minimum: int) -> Iterator[str]:
    for text, test in _values_of(member.nodes, "defaultAmount", _context(member, holder)).items():
        # `1,1,3` is five models on three rows. An option of theirs has its own amount for each row.
        rows = [number(part) or 0 for part in text.split(",")]
        if (amount := int(sum(rows) if member.entry.sort == "model" else min(rows))) > minimum:
            yield from _default(member, amount, test, holder)


def _members(group: PlacedGroup) -> Iterator[PlacedEntry]:
    for each in group.all_groups():
        yield from each.members
        yield from _members(each.shared_body.top) if each.shared_body else ()


def _context(member: PlacedEntry, holder: QueryContext) -> QueryContext:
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
        at = _context(member, holder)
        # The apps do not choose an entry that is hidden.
        if (test := all_of(test, when_shown([(node, at) for node in member.nodes]))) is not False:
            count = f"{amount} " if amount > 1 else ""
            yield f"default {count}{format_name(member.entry.name)}{format_when(test)}"
