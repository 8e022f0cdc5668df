"""Converts New Recruit's associations, which join one pick to others, such as a leader to a unit.

A roster's text does not say what is joined to what. So it is checked as if only the required associations
were made, each with any partner that would do. If those could break a maximum, the roster is undecided.
"""

from collections.abc import Iterator

from orbat.base.numbers import format_number
from orbat.model.operators import Sign

from ..quoting import quoted
from .conversion_log import UnconvertibleError
from .convert_conditions import picks_that_pass, value_of
from .convert_queries import CountedPicks, select_picks
from .convert_scopes import QueryContext
from .plan_associations import JoinMaximum
from .read_nodes import DataNode
from .text_conditions import BoolExpr, CompareExpr, all_of, any_of, format_union
from .text_statements import format_say, undecided_rule


def association_as_rule(association: DataNode, at: QueryContext) -> Iterator[str]:
    """A rule that there are enough partners, and one for the maximums that joining them could break."""
    if (minimum := value_of(association, "min", "0")) <= 0:
        return
    id = association.get("childId", "")
    if not (id and association.get("scope")):
        raise UnconvertibleError(association, "an association without a scope and a target")
    if any(each.flag("queryFromSelf") for each in association.descendants()):
        raise UnconvertibleError(association, "a required association with a condition on its own entry")
    # The data often leaves out the flag for nested picks where the partner is a nested entry.
    partners = select_picks(
        association, picks_that_pass(association, at), at.scope(association), at, deep=True
    )
    if partners is None:
        raise UnconvertibleError(association, "an association with something that cannot be in its scope")
    target = at.plan.game.by_id.get(id)
    partner = target.name if target else id.replace("any", "selection")
    owner = association.parent.name if association.parent else ""
    suitable = "suitable " if association.children else ""
    why = f"{owner} needs at least {format_number(minimum)} {suitable}{partner} to be associated with."
    name = quoted(f"{owner} association")
    yield f"rule {name}: {partners.count} ≥ {format_number(minimum)}{format_say(why)}"
    doubts = (
        _can_have_too_many(each, partners, at) if each.is_of_associations else _can_hold_too_much(each, at)
        for each in at.plan.associations.maximums
    )
    if (doubt := any_of(*doubts)) is not False:
        has_partners = CompareExpr(partners.count, Sign.AT_LEAST, format_number(minimum))
        what = f"a maximum for associated units, and Orbat cannot tell whether {owner} keeps to it"
        yield undecided_rule(what, all_of(has_partners, doubt))


def _can_have_too_many(maximum: JoinMaximum, partners: CountedPicks, at: QueryContext) -> BoolExpr:
    """It cannot happen if the joiners are few, or if each can have a partner to itself."""
    if not at.plan.associations.join_in_pairs or partners.is_number or maximum.lowest < 1:
        return True
    joiners = _joiners(at)
    return all_of(
        CompareExpr(f"count of {joiners}", Sign.MORE, format_number(maximum.lowest)),
        CompareExpr(f"count of (({partners.text}) except {joiners})", Sign.LESS, f"count of {joiners}"),
    )


def _can_hold_too_much(maximum: JoinMaximum, at: QueryContext) -> BoolExpr:
    """Associated picks hold no more than the army does, nor more than the joiners and one other unit."""
    plan, nesting, lowest = at.plan, at.nesting, format_number(maximum.lowest)
    if not maximum.counted or maximum.counted in plan.sized_units_by_id:
        return True
    if not (counted := plan.matching(maximum.counted) & nesting.selections):
        return False
    names = format_union(plan.selector(counted, nesting.everything, at.module, "Limited when associated"))
    in_army = CompareExpr(f"count of {names} in army", Sign.MORE, lowest)
    if counted & nesting.roots or not (plan.associations.join_in_pairs and maximum.is_within_unit):
        return in_army
    in_one_unit = f"greatest (count of {names} in this) in ((any unit, any item) in army)"
    return all_of(
        in_army, CompareExpr(f"count of {names} in {_joiners(at)} + {in_one_unit}", Sign.MORE, lowest)
    )


def _joiners(at: QueryContext) -> str:
    names = at.plan.selector(
        at.plan.associations.joiners, at.nesting.everything, at.module, "Needs a partner"
    )
    return f"({format_union(names)} in army)"
