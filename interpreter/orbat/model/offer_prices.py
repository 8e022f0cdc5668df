"""Puts the prices that offers set with `at`, and those of `each costs`, in order with an entry's own.

An older price of those two sorts is an exception to a house rule that sets or changes a price behind it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from orbat.model.clauses import Choice, Cost, HouseRule, Offer, may_ignore_usual, order_of
from orbat.model.expressions import at_parent
from orbat.model.ruleset import Tiers

_Tier = tuple[Cost, ...]


class HiddenCost(NamedTuple):
    """A new price, the house rule that is responsible for it, and the older price that hides it."""

    cost: Cost
    house_rule: HouseRule
    exception: Cost


def written_in_offers(listings: Iterable[tuple[Offer, Choice]]) -> list[Cost]:
    """Their conditions are about the holder."""
    return [
        Cost(
            choice.span, choice.price, when=offer.when, house_rule=offer.house_rule, redefined=offer.redefined
        )
        for offer, choice in listings
        if choice.price is not None
    ]


def set_by_offers(listings: Iterable[tuple[Offer, Choice]]) -> list[Cost]:
    """As clauses of the pick that is taken."""
    costs = written_in_offers(listings)
    return [evolve(cost, when=at_parent(cost.when)) if cost.when else cost for cost in costs]


def in_order(offered: Sequence[Cost], own: Tiers[Cost], assumes_no_exceptions: bool = False) -> Tiers[Cost]:
    """`each costs` comes first and then an offer's price, except after a new one with `no exceptions`.

    If it `assumes_no_exceptions`, a house rule that says nothing about them allows none.
    """
    tiers = _as_written(offered, own)
    for tier, (_, house_rule, exception) in list(_hidden(tiers, offered)):
        if house_rule.exceptions == "no exceptions" or (assumes_no_exceptions and not house_rule.exceptions):
            place = next(place for place, each in enumerate(tiers) if exception in each)
            if place < tiers.index(tier):
                tiers.remove(tier)
                tiers.insert(place, tier)
    return tuple(tiers)


def hidden_costs(offered: Sequence[Cost], own: Tiers[Cost]) -> list[HiddenCost]:
    """Those whose house rule says nothing about exceptions."""
    found = _hidden(_as_written(offered, own), offered)
    return [hidden for _, hidden in found if not hidden.house_rule.exceptions]


def _as_written(offered: Sequence[Cost], own: Tiers[Cost]) -> list[_Tier]:
    on_top = (tier for tier in own if tier[0].each)
    return [*on_top, *((cost,) for cost in offered), *(tier for tier in own if not tier[0].each)]


def _hidden(tiers: list[_Tier], offered: Sequence[Cost]) -> Iterator[tuple[_Tier, HiddenCost]]:
    ahead: list[Cost] = []
    special_cases: list[Cost] = []
    for tier in tiers:
        for cost in tier if ahead else ():
            for house_rule in dict.fromkeys(_house_rules_of(cost, special_cases)):
                if exception := _hiding(house_rule, ahead):
                    yield tier, HiddenCost(cost, house_rule, exception)
        if tier[0].each or tier[0] in offered:
            ahead += tier
        else:
            special_cases += (cost for cost in tier if cost.when)


def _house_rules_of(cost: Cost, special_cases: list[Cost]) -> Iterator[HouseRule]:
    """A price also applies where a special case before it has a new condition, which no longer holds."""
    if cost.house_rule:
        yield cost.house_rule
    for each in cost.redefined.by if cost.redefined else ():
        if each.order > order_of(cost.house_rule) and each.has_part_in(cost.when, *cost.price.values()):
            yield each
    for other in special_cases:
        for each in other.redefined.by if other.redefined else ():
            if each.order > order_of(cost.house_rule) and each.has_part_in(other.when):
                yield each


def _hiding(house_rule: HouseRule, ahead: list[Cost]) -> Cost | None:
    """The first older price that replaces what is behind it, unless a newer one always does so before it."""
    for each in (each for each in ahead if may_ignore_usual(each.price)):
        if order_of(each.house_rule) < house_rule.order and not house_rule.has_part_in(*each.price.values()):
            return each
        if not each.when:
            break
    return None
