"""Puts the prices that offers set with `at`, and those of `each costs`, in order with an entry's own.

An older price of those two sorts is an exception to a house rule that sets or changes a price behind it.
"""

from collections.abc import Iterable, Iterator, Sequence

from orbat.model.clauses import Choice, Cost, HouseRule, Offer, may_ignore_usual, order_of
from orbat.model.expressions import at_parent
from orbat.model.ruleset import Tiers

_Tier = tuple[Cost, ...]
# A new price, the house rule that is responsible for it, and the older price that hides it.
HiddenCost = tuple[Cost, HouseRule, Cost]


def set_by_offers(listings: Iterable[tuple[Offer, Choice]]) -> list[Cost]:
    """As clauses of the pick that is taken."""
    return [
        Cost(
            choice.span,
            choice.price,
            when=offer.when and at_parent(offer.when),
            house_rule=offer.house_rule,
            redefined=offer.redefined,
        )
        for offer, choice in listings
        if choice.price is not None
    ]


def in_order(offered: Sequence[Cost], own: Tiers[Cost], unsettled_too: bool = False) -> Tiers[Cost]:
    """`each costs` comes first and then an offer's price, except after a new one with `no exceptions`.

    With `unsettled_too`, a house rule that says nothing about exceptions is taken to allow none.
    """
    tiers = _as_written(offered, own)
    for tier, (_, house_rule, exception) in list(_hidden(tiers, offered)):
        if house_rule.exceptions == "no exceptions" or (unsettled_too and not house_rule.exceptions):
            place = next(place for place, each in enumerate(tiers) if exception in each)
            if place < tiers.index(tier):
                tiers.remove(tier)
                tiers.insert(place, tier)
    return tuple(tiers)


def hidden_costs(offered: Sequence[Cost], own: Tiers[Cost]) -> list[HiddenCost]:
    """Those whose house rule says nothing about exceptions."""
    found = (hidden for _, hidden in _hidden(_as_written(offered, own), offered))
    return [
        (cost, house_rule, exception) for cost, house_rule, exception in found if not house_rule.exceptions
    ]


def _as_written(offered: Sequence[Cost], own: Tiers[Cost]) -> list[_Tier]:
    on_top = (tier for tier in own if tier[0].each)
    return [*on_top, *((cost,) for cost in offered), *(tier for tier in own if not tier[0].each)]


def _hidden(tiers: list[_Tier], offered: Sequence[Cost]) -> Iterator[tuple[_Tier, HiddenCost]]:
    ahead: list[Cost] = []
    for tier in tiers:
        for cost in tier if ahead else ():
            for house_rule in _house_rules_of(cost):
                if exception := _hiding(house_rule, ahead):
                    yield tier, (cost, house_rule, exception)
        if tier[0].each or tier[0] in offered:
            ahead += tier


def _house_rules_of(cost: Cost) -> Iterator[HouseRule]:
    if cost.house_rule:
        yield cost.house_rule
    for each in cost.redefined.by if cost.redefined else ():
        if each.order > order_of(cost.house_rule) and each.has_part_in(cost.when, *cost.price.values()):
            yield each


def _hiding(house_rule: HouseRule, ahead: list[Cost]) -> Cost | None:
    for each in (each for each in ahead if may_ignore_usual(each.price)):
        if order_of(each.house_rule) < house_rule.order and not house_rule.has_part_in(*each.price.values()):
            return each
        if not each.when:
            break
    return None
