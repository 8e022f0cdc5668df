"""Finds the associations that a roster must make, and the maximums that making one could break."""

from attrs import frozen

from orbat.base.numbers import Exact
from orbat.formats.xml import number

from .plan_nesting import EntryNesting
from .read_nodes import DataNode, GameData, children_of


@frozen
class JoinMaximum:
    """A maximum on a pick's associations, or across associated picks. `lowest` is the least that it can be.

    `counted` is the id of what it counts, and is empty for anything but a plain number of picks.
    """

    is_of_associations: bool
    counted: str
    lowest: Exact
    is_within_unit: bool


class AssociationPlan:
    """`joiners` are the entries that must be associated.

    If they `join_in_pairs`, each is a root entry that needs only one partner.
    """

    def __init__(self, game: GameData, nesting: EntryNesting) -> None:
        constraints = [each for each in game.all("constraint") if _is_join_maximum(each)]
        modified = {each.get("field") for each in game.all("modifier")} if constraints else set()
        maximums = (_maximum(each, each.id in modified) for each in constraints)
        self.maximums = list(dict.fromkeys(filter(None, maximums)))
        self.joiners, self.join_in_pairs = 0, True
        for entry in nesting.each(nesting.selections) if self.maximums else ():
            minimums = (number(each.get("min")) or 0 for each in children_of(entry.nodes, "association"))
            if needed := sum(each for each in minimums if each > 0):
                self.joiners |= entry.bit
                self.join_in_pairs &= entry.is_root and needed == 1


def _is_join_maximum(constraint: DataNode) -> bool:
    spans_picks = constraint.get("field") == "associations" or constraint.flag("traverseAssociationGroup")
    return spans_picks and constraint.get("type") == "max"


def _maximum(constraint: DataNode, is_modified: bool) -> JoinMaximum | None:
    """None if it sets no limit."""
    lowest = 0 if is_modified or constraint.is_percent else number(constraint.get("value")) or 0
    if lowest == -1 and not constraint.flag("negative"):
        return None
    field, scope = constraint.get("field", "selections"), constraint.get("scope")
    counted = constraint.get("childId", "any")
    if counted == "any" and scope != "self" and (owner := constraint.parent):
        counted = "" if owner.is_group else owner.get("targetId") or owner.id
    is_within_unit = scope in ("self", "root-entry")
    return JoinMaximum(
        field == "associations", counted if field == "selections" else "", lowest, is_within_unit
    )
