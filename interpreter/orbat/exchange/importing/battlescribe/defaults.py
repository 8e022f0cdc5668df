"""What the apps choose for a player where something must be taken, as `default` clauses."""

from collections.abc import Iterator
from contextlib import suppress

from orbat.exchange.importing.battlescribe import convert_modifiers
from orbat.exchange.importing.battlescribe.categories import is_remote
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.plan_types import Group, Member
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.phrases import Test, all_of, any_of, name, negated, when
from orbat.formats.xml import number

_AMOUNT, _CHOICE = "defaultAmount", "defaultSelectionEntryId"


def of_group(group: Group, at: Standpoint) -> Iterator[str]:
    """For a group with a minimum. Entries with an amount come first, and its own choice fills the rest."""
    members = list(_members(group))
    if len(members) < 2:
        return
    for member in members:
        yield from of_member(member, at, 0)
    for id, test in _values(group.nodes, _CHOICE, at).items():
        for member in (each for each in members if any(node.id == id for node in each.nodes)):
            yield from _clause(member, 1, test, at)


def of_member(member: Member, holder: Standpoint, minimum: int) -> Iterator[str]:
    """The amount that an entry starts with, where that is more than its minimum gives anyway."""
    for text, test in _values(member.nodes, _AMOUNT, _standpoint(member, holder)).items():
        # `1,1,3` is five models on three rows. An option of theirs has its own amount for each row.
        rows = [number(part) or 0 for part in text.split(",")]
        if (amount := int(sum(rows) if member.entry.sort == "model" else min(rows))) > minimum:
            yield from _clause(member, amount, test, holder)


def _members(group: Group) -> Iterator[Member]:
    for each in group.with_inner():
        yield from each.members
        yield from _members(each.pool.top) if each.pool else ()


def _standpoint(member: Member, holder: Standpoint) -> Standpoint:
    return Standpoint(holder.words, holder.part, holder.entries, member.entry.bit)


def _values(nodes: tuple[Node, ...], field: str, at: Standpoint) -> dict[str, Test]:
    """Each value that the attribute can have, and when it has it. A link's value replaces its target's."""
    values: dict[str, Test] = {text: True for node in nodes if (text := node.get(field))}
    values = dict(list(values.items())[-1:])
    for modifier in (each for node in nodes for each in node.modifiers()):
        if (modifier.get("field"), modifier.get("type")) != (field, "set") or is_remote(modifier):
            continue
        try:
            applies = convert_modifiers.effect(modifier, at, is_counted=False).applies
        except Unconvertible:
            # Without a default, the reader of a roster asks which entry was taken.
            return {}
        text = modifier.get("value", "")
        either = any_of(values.get(text, False), applies)
        values = {old: all_of(test, negated(applies)) for old, test in values.items()} | {text: either}
    return values


def _clause(member: Member, amount: int, test: Test, holder: Standpoint) -> Iterator[str]:
    """The apps do not choose an entry that is hidden."""
    with suppress(Unconvertible):
        at = _standpoint(member, holder)
        test = all_of(test, negated(convert_modifiers.hidden([(node, at) for node in member.nodes])))
        if test is not False:
            yield f"default {f'{amount} ' * (amount > 1)}{name(member.entry.name)}{when(test)}"
