"""New Recruit's associations. A roster's text does not say what is linked to what, so the rule that is
written asks only that there are enough picks to link to.
"""

from collections.abc import Iterator

from orbat.base.numbers import format_number
from orbat.exchange.importing.battlescribe import convert_queries
from orbat.exchange.importing.battlescribe.conversion_log import Unconvertible
from orbat.exchange.importing.battlescribe.convert_conditions import value_of
from orbat.exchange.importing.battlescribe.convert_scopes import Standpoint
from orbat.exchange.importing.battlescribe.read_nodes import Node
from orbat.exchange.importing.phrases import quoted


def rule(association: Node, at: Standpoint) -> Iterator[str]:
    """`at` is the block of the entry that has the association."""
    if (minimum := value_of(association, "min", "0")) <= 0:
        return
    id = association.get("childId", "")
    if association.children or not (id and association.get("scope")):
        raise Unconvertible(association, "an association with conditions, or without a scope and a target")
    # The data often leaves out "child selections" where the partner is a nested entry.
    partners = convert_queries.picks(
        association, convert_queries.asked_for(association), at.scope(association), at, True
    )
    if partners is None:
        raise Unconvertible(association, "an association with something that cannot be in its scope")
    target = at.words.game.everywhere.get(id)
    partner = target.name if target else id.replace("any", "selection")
    owner = association.parent.name if association.parent else ""
    yield (
        f"rule {quoted(f'{owner} association')}: {partners.count} ≥ {format_number(minimum)}\n"
        f"  say {quoted(f'{owner} needs at least {format_number(minimum)} {partner} to be associated with.')}"
    )
