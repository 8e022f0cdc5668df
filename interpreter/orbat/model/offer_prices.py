"""Puts the prices that offers set with `at` in order with an entry's own."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from orbat.model.clauses import Choice, Cost, Offer, ignores_usual
from orbat.model.expressions import at_parent
from orbat.model.ruleset import Tiers


def set_by_offers(listings: Iterable[tuple[Offer, Choice]]) -> list[Cost]:
    """As clauses of the pick that is taken."""
    return [
        Cost(
            choice.span, choice.price, when=offer.when and at_parent(offer.when), house_rule=offer.house_rule
        )
        for offer, choice in listings
        if choice.price is not None
    ]


def in_order(offered: Sequence[Cost], own: Tiers[Cost]) -> Tiers[Cost]:
    """An offer's price comes first, except after `each costs` and a later cost with `no exceptions`."""
    tiers: list[tuple[Cost, ...]] = [(cost,) for cost in offered]
    rest = []
    for tier in own:
        cost = tier[0]
        is_firm = cost.house_rule and cost.house_rule.exceptions == "no exceptions"
        if cost.each:
            tiers.insert(len(tiers) - len(offered), tier)
        elif is_firm and (exception := next(_hiding(cost, offered), None)):
            tiers.insert(tiers.index((exception,)), tier)
        else:
            rest.append(tier)
    return (*tiers, *rest)


def hidden_costs(offered: Sequence[Cost], own: Tiers[Cost]) -> Iterator[tuple[Cost, Cost]]:
    """Each new cost that says nothing about exceptions, with the older offer's price that hides it."""
    for cost in (cost for tier in own for cost in tier if _is_unsettled(cost)):
        if exception := next(_hiding(cost, offered), None):
            yield cost, exception


def with_no_exceptions(own: Tiers[Cost]) -> Tiers[Cost]:
    """The costs as they would be if each that says nothing about exceptions allowed none."""

    def settled(cost: Cost) -> Cost:
        if cost.house_rule and _is_unsettled(cost):
            return evolve(cost, house_rule=evolve(cost.house_rule, exceptions="no exceptions"))
        return cost

    return tuple(tuple(map(settled, tier)) for tier in own)


def _is_unsettled(cost: Cost) -> bool:
    return bool(cost.house_rule and not cost.house_rule.exceptions and not cost.each)


def _hiding(cost: Cost, offered: Sequence[Cost]) -> Iterator[Cost]:
    assert cost.house_rule
    for each in offered:
        if ignores_usual(each.price):
            if not each.house_rule or each.house_rule.order < cost.house_rule.order:
                yield each
            elif not each.when:
                return
