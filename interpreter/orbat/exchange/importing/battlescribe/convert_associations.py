"""Converts New Recruit's associations, which join one pick to others, such as a leader to a unit.

A roster's text does not say what is joined to what. So it is checked as if only the required associations
were made, each with any partner that would do.
"""

from collections.abc import Iterator

from orbat.base.numbers import format_number

from ..quoting import quoted
from .conversion_log import UnconvertibleError
from .convert_conditions import picks_that_pass, value_of
from .convert_queries import QueryContext, select_picks
from .read_nodes import DataNode
from .text_statements import format_say


def association_as_rule(association: DataNode, at: QueryContext) -> Iterator[str]:
    """A rule that there are enough partners."""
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
