"""Supplies a unit's switches: free items that make an app show further options, and that it never prints."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from orbat.engine.picks import Pick, Unworkable
from orbat.engine.plans import Plan, Planner
from orbat.model import expressions
from orbat.model.symbols import Thing
from orbat.roster.items import Order

# The name that `orbat import` gives to a rule that hides an entry, and the end of one that hides a group.
AVAILABILITY = "Availability"
# The category by which data keeps an entry out of exports.
_UNPRINTED = "NO EXPORT"


class Switches:
    def __init__(self, planner: Planner) -> None:
        self._books = planner.ruleset.books
        self.of = cache(self._of)

    def turn_on(self, pick: Pick) -> bool:
        """Adds one that an option of the pick needs, to the order that may take it. Gives whether it did."""
        with suppress(Unworkable):
            for switch in self._needed(pick) if self.of(pick.plan) else ():
                holder: Pick | None = pick
                while holder and holder.unit and (switch, None) not in holder.plan.options:
                    holder = holder.parent
                if holder and holder.unit and isinstance(order := holder.origin, Order):
                    option = holder.plan.options[switch, None]
                    if option.prices[0] == 0 and not any(each.option is option for each in order.orders):
                        order.orders.append(Order(option, order.line, implied=True))
                        return True
        return False

    def _needed(self, pick: Pick) -> Iterator[Thing]:
        switches = self.of(pick.plan)
        for rule, when, test in pick.plan.rules:
            if rule.test in switches and (not when or when(pick, pick.frame)) and not test(pick, pick.frame):
                yield from switches[rule.test]
        for terms in (terms for inner in pick.children if inner.bought for terms in inner.option.offered_by):
            if terms.when and terms.offer.when in switches and not terms.when(pick, pick.frame):
                yield from switches[terms.offer.when]

    def _of(self, plan: Plan) -> dict[expressions.Condition, list[Thing]]:
        """The conditions of the entry's rules and offers that ask for switches."""
        sheets = self._books[plan.sheet.book].sheets
        conditions = [rule.test for rule, _, _ in plan.rules if rule.name.endswith(AVAILABILITY.lower())]
        conditions += [terms.offer.when for terms in plan.terms if terms.offer.when]
        switches = {
            condition: [
                thing
                for thing in things_in(condition)
                if thing.span.source.imported and thing.sort == "item" and thing in sheets
                if any(kind.name == _UNPRINTED for kind in sheets[thing].kinds)
            ]
            for condition in conditions
        }
        return {condition: things for condition, things in switches.items() if things}


def things_in(*nodes: expressions.Node | None) -> list[Thing]:
    """All that the expressions name, in the order of their names."""
    parts = expressions.everything_in(*nodes)
    things = {thing for part in parts if isinstance(part, expressions.Named) for thing in part.things}
    return sorted(things, key=lambda thing: thing.name)
