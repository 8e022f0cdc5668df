"""Gives a force the minimums that an option sets for the whole force or roster, such as one General.

The option's holder has such a minimum too, but that says nothing of an army that has no holder at all.
"""

from collections.abc import Iterator
from contextlib import suppress

from orbat.base.numbers import Exact

from .conversion_log import UnconvertibleError
from .convert_constraints import bound_as_rule, bound_of
from .convert_entries import EntryConverter
from .convert_scopes import QueryContext
from .plan_layout import PlannedBody, PlannedEntry
from .read_nodes import DataNode, Nodes, children_of, modifies
from .text_conditions import any_of


class ForceMinimums:
    """Only a minimum that no modifier can change or hide is taken, as any other depends on its holder."""

    def __init__(self, entries: EntryConverter) -> None:
        self._entries, self._plan = entries, entries.plan
        options = (each for each in self._plan.layout.entries if not (each.is_root or each.is_force))
        self._minimums = [(option, minimum) for option in options for minimum in _minimums_of(option)]

    def rules(self, body: PlannedBody) -> list[str]:
        """The rules for the block of the forces that take the root entries of this body."""
        nesting, module = self._plan.nesting, body.module
        roots = [
            each.entry for each in body.top.all_members() if each.entry.is_root and _is_shown(each.nodes)
        ]
        rules: list[str] = []
        for option, minimum in self._minimums:
            holders = [each for each in roots if nesting.below(each.bit) & option.bit]
            has_slot = any_of(*(self._entries.slots.has_slot_for(each, module) for each in holders))
            if has_slot is False:
                continue
            at = QueryContext(self._plan, module, nesting.forces, option.bit)
            # The holder's own rule reports what cannot be converted.
            with suppress(UnconvertibleError):
                if (bound := bound_of(minimum, [(option.source.node, at)])) and isinstance(
                    bound.amount, Exact
                ):
                    counted = self._entries.counted_by(option, minimum)
                    rules += bound_as_rule(bound, counted, option.source.node.name, at, has_slot)
        return list(dict.fromkeys(rules))


def _minimums_of(option: PlannedEntry) -> Iterator[DataNode]:
    node = option.source.node
    for constraint in children_of(option.nodes, "constraint"):
        is_wide = constraint.get("scope") in ("force", "roster") and constraint.flag("shared")
        if not (constraint.is_minimum and is_wide):
            continue
        # In data for BattleScribe, a minimum on one unit's own option can mean "if this unit is taken".
        is_on_shared_entry = constraint.parent is node and node.parent is node.file.root
        is_meant = constraint.file.is_for_new_recruit or is_on_shared_entry
        if is_meant and _is_shown(option.nodes) and not modifies(option.nodes, constraint.id):
            yield constraint


def _is_shown(nodes: Nodes) -> bool:
    """Whether nothing can hide the entry."""
    return not modifies(nodes, "hidden") and not any(each.flag("hidden") for each in nodes)
